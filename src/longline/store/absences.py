"""Queries on stored pages that their sources have stopped giving, and on how those sites answer otherwise."""

from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, func, literal_column, select, true, union

from longline.model import HIDDEN, Outcome, PageKind, Presence, Sign
from longline.store.page_rows import PageRow
from longline.store.pages import PAGE_ROWS, Pages
from longline.store.schema import packed_records, pages
from longline.store.sql import Tables

_IS_ABSENT = pages.c.absent_since.is_not(None)  # spelled out in each query, for the partial index
_HAS_DOCUMENT = pages.c.fingerprint.is_not(None)
_CRAWLED = (Outcome.KEPT, Outcome.OFF_TOPIC, Outcome.NOINDEX, Outcome.EMPTY, Outcome.FEED, Outcome.UNPACKED)
# A stored page gets one of these from the topic's settings or its own markup, and not from an absence.
_EXCLUDING = (Outcome.OUT_OF_SCOPE, Outcome.EXCLUDED, Outcome.BLACKLISTED, Outcome.NOINDEX)


class Absences(Tables):
    """The read-only queries by which a page's presence is judged and reported."""

    def to_judge(self, since: float, signs: Collection[Sign], host: str | None = None) -> list[PageRow]:
        """Return the absent pages whose last sign is one of `signs`, and which may need a new presence.

        Those are the ones that are missing or held, and any other whose sign came at or after `since`.
        """
        is_open = pages.c.presence.in_((Presence.MISSING, Presence.HELD)) | (pages.c.sign_at >= since)
        query = self._absent().where(pages.c.sign.in_(signs), is_open)
        return self._rows(query if host is None else query.where(pages.c.host == host))

    def count_answers(self, host: str, since: float) -> tuple[Counter[str], int]:
        """Count a site's crawled pages that answered since a time, by kind, and those that failed since then."""
        answered = func.count().filter(pages.c.sign.is_(None), pages.c.fetched_at >= since)
        failing = func.count().filter(pages.c.sign.in_((Sign.SILENCE, Sign.ERROR)), pages.c.sign_at >= since)
        query = select(pages.c.kind, answered, failing).where(*self._crawled_at(host)).group_by(pages.c.kind)
        rows = self._connection.execute(query).all()
        return Counter({kind: count for kind, count, _ in rows}), sum(count for *_, count in rows)

    def witness_candidates(
        self, host: str, since: float, limit: int, kinds: Collection[str], referrer: int | None
    ) -> list[PageRow]:
        """Return candidates for witnesses: a site's pages with no bad sign, last fetched before `since`.

        Pages of the given `kinds` come first, then those that `referrer` led to. Ids are hashes, so the order
        is otherwise a fair sample.
        """
        query = PAGE_ROWS.where(*self._crawled_at(host), pages.c.sign.is_(None), pages.c.fetched_at < since)
        is_sibling = func.coalesce(pages.c.referrer, 0) == (referrer or -1)
        return self._rows(query.order_by(pages.c.kind.not_in(kinds), ~is_sibling, pages.c.id).limit(limit))

    def _crawled_at(self, host: str) -> list[ColumnElement[bool]]:
        place = pages.c.topic == self._topic, pages.c.outcome.in_(_CRAWLED), pages.c.host == host
        return [*place, pages.c.due_at.is_not(None), pages.c.kind != PageKind.LIST_DATA]

    def soft_errors(self, host: str) -> dict[int, int]:
        """Return, by page id, the hash of the soft error that each of a site's pages last showed."""
        query = select(pages.c.id, pages.c.soft_error).where(
            pages.c.topic == self._topic, pages.c.host == host, pages.c.soft_error.is_not(None)
        )
        return dict(self._connection.execute(query).all())

    def unlisted(self, presence: Presence, before: float) -> Sequence[int]:
        """Return the unlisted files, members and rows with this presence that went absent by `before`."""
        ordinary, packed = (
            self._absent_in(table)
            .with_only_columns(table.c.id)
            .where(table.c.presence == presence, table.c.absent_since <= before)
            for table in (pages, packed_records)
        )
        return array(
            "q", self._connection.scalars(ordinary.where(pages.c.sign == Sign.UNLISTED).union_all(packed))
        )

    def held(self, limit: int, only_crawled: bool = False) -> tuple[int, list[PageRow]]:
        """Return how many documents wait for the owner to confirm that they are gone, and the latest."""
        query = self._absent_in(pages).where(pages.c.presence == Presence.HELD, _HAS_DOCUMENT)
        packed = self._absent_in(packed_records).where(packed_records.c.presence == Presence.HELD)
        return self._counted([query.where(~pages.c.added)] if only_crawled else [query, packed], limit)

    def hidden(self, limit: int, offset: int = 0) -> tuple[int, list[PageRow]]:
        """Return how many documents are out of search though not for being off topic, and the latest."""
        queries = []
        for table, is_stored in ((pages, _HAS_DOCUMENT), (packed_records, true())):
            queries += [
                self._absent_in(table).where(table.c.presence.in_(HIDDEN), is_stored),
                self._listed(table).where(
                    table.c.outcome.is_not(None), table.c.outcome.in_(_EXCLUDING), is_stored
                ),
            ]
        return self._counted(queries, limit, offset)

    def _counted(
        self, queries: list[Select[*tuple[Any, ...]]], limit: int, offset: int = 0
    ) -> tuple[int, list[PageRow]]:
        """Return how many pages the queries list, and some of them with the latest absence first."""
        listed = union(*queries).subquery()
        count = self._connection.scalar(select(func.count()).select_from(listed)) or 0
        latest_first = select(listed.c.id).order_by(listed.c.since.desc(), listed.c.url, listed.c.id)
        ids = (
            self._connection.scalars(latest_first.limit(limit).offset(offset)).all()
            if count and limit
            else []
        )
        rows = Pages(self._connection, self._topic).get(ids)
        return count, [rows[page] for page in ids if page in rows]

    def _listed(self, table: Table) -> Select[*tuple[Any, ...]]:
        """Select the topic's pages or packed records, with what `_counted` orders them by."""
        url = table.c.url if "url" in table.c else literal_column("''").label("url")
        since = func.coalesce(table.c.absent_since, 0).label("since")
        return select(table.c.id, since, url).where(table.c.topic == self._topic)

    def _absent_in(self, table: Table) -> Select[*tuple[Any, ...]]:
        return self._listed(table).where(table.c.absent_since.is_not(None))

    def _absent(self) -> Select[*tuple[Any, ...]]:
        return PAGE_ROWS.where(pages.c.topic == self._topic, _IS_ABSENT)

    def _rows(self, query: Select[*tuple[Any, ...]]) -> list[PageRow]:
        return list(map(PageRow._make, self._connection.execute(query)))

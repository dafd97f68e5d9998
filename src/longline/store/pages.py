"""The table of every URL that a topic has met, and what became of it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, exists, func, literal_column, select

from longline.messages import Message
from longline.model import HIDDEN, Outcome, PageKind, Presence, Sign
from longline.store.packed_records import PackedRecord, PackedRecords
from longline.store.page_rows import ContainedPage, FailureGroup, PagePosition, PageRow
from longline.store.schema import pages
from longline.store.sql import Tables, Values, among_ids
from longline.urls import host_of, page_id

NO_HASH = 0  # in place of a stored page's hash, so that its next response cannot count as unchanged
MAX_HOPS = 10  # of redirects that are traced
UNPACKED_AT_ONCE = 5000  # records, whose blocks are then in memory


# The columns of a page whose source has just given it.
ANSWERED: dict[str, Any] = {
    "presence": Presence.PRESENT,
    **dict.fromkeys(("absent_since", "sign", "sign_at", "redirect", "soft_error", "problem")),
}

PAGE_ROWS = select(*(pages.c[name] for name in PageRow._fields))
_BY_ID = PAGE_ROWS.where(among_ids(pages.c.id))
_URLS = select(pages.c.id, pages.c.url).where(among_ids(pages.c.id))
_CONTAINED = select(*(pages.c[name] for name in ContainedPage._fields))
_CONTAINED_IN = _CONTAINED.where(
    pages.c.container == bindparam("container"), pages.c.id > bindparam("after")
).order_by(pages.c.id)
_FETCH_TIMES = select(pages.c.id, pages.c.fetched_at).where(among_ids(pages.c.id))
_CONTAINED_BY_ID = _CONTAINED.where(among_ids(pages.c.id))

# The columns of a page that no link led to, and that is not queued.
_UNLINKED: dict[str, Any] = {
    "depth": 1,
    "tunnel": 0,
    "score": 1.0,
    "priority": 0.0,
    "anchor": "",
    "waiting": False,
}
_PACKED_ROW = PageRow._make([None] * len(PageRow._fields))._replace(
    **_UNLINKED,
    kind=PageKind.PAGE,
    attempts=0,
    redirects=0,
    failures=0,
    idle=0,
    added=True,
    fingerprint=NO_HASH,
)


def _row_of(record: PackedRecord) -> PageRow:
    row, block, url = record.row, record.block, record.url
    return _PACKED_ROW._replace(
        id=row.id,
        url=url,
        host=host_of(url),
        found_at=row.first_seen,
        outcome=row.outcome or Outcome.KEPT,
        reason=record.reason,
        problem=row.problem,
        fetched_at=block.fetched_at,
        container=block.container,
        is_new=block.is_new,
        presence=row.presence or Presence.PRESENT,
        absent_since=row.absent_since,
        sign=row.absent_since and Sign.UNLISTED,
    )


def as_contained(record: PackedRecord) -> ContainedPage:
    row = record.row
    outcome, presence = row.outcome or Outcome.KEPT, row.presence or Presence.PRESENT
    return ContainedPage(row.id, record.url, outcome, row.stamp, row.content_hash, presence, row.first_seen)


class Pages(Tables):
    """A topic's pages, with the records that are packed in blocks."""

    @property
    def _records(self) -> PackedRecords:
        return PackedRecords(self._connection, self._topic)

    def get(self, ids: Collection[int]) -> dict[int, PageRow]:
        rows = self._for_ids(_BY_ID, ids) if ids else ()
        found = {row[0]: PageRow._make(row) for row in rows}
        packed = self._records.get([page for page in ids if page not in found])
        return found | {page: _row_of(record) for page, record in packed.items()}

    def urls(self, ids: Collection[int]) -> dict[int, str]:
        found = dict(self._for_ids(_URLS, ids)) if ids else {}
        packed = self._records.get([page for page in ids if page not in found])
        return found | {page: record.url for page, record in packed.items()}

    def fetch_times(self, ids: Collection[int]) -> dict[int, float | None]:
        """Return when each of these pages was last fetched or read."""
        return {**self._records.fetch_times(ids), **dict(self._for_ids(_FETCH_TIMES, ids))}

    def parts_of(self, wholes: Collection[int]) -> list[PageRow]:
        query = PAGE_ROWS.where(
            pages.c.topic == self._topic, pages.c.outcome == Outcome.PART, self._among(pages.c.parent, wholes)
        )
        return list(map(PageRow._make, self._connection.execute(query))) if wholes else []

    def unfetched_attachments(self, outcomes: Collection[Outcome]) -> list[PageRow]:
        """Return the pages with these outcomes that a notice links to in its text."""
        query = PAGE_ROWS.where(
            pages.c.topic == self._topic, pages.c.outcome.in_(outcomes), pages.c.parent.is_not(None)
        )
        return list(map(PageRow._make, self._connection.execute(query.order_by(pages.c.url))))

    def orphaned_parts(self) -> list[PageRow]:
        """Return the pages that are part of another, which is no longer stored or is hidden."""
        whole = pages.alias()
        is_shown = (
            whole.c.id == pages.c.parent,
            whole.c.fingerprint.is_not(None),
            whole.c.presence.not_in(HIDDEN),
        )
        query = PAGE_ROWS.where(
            pages.c.topic == self._topic, pages.c.outcome == Outcome.PART, ~exists().where(*is_shown)
        )
        return list(map(PageRow._make, self._connection.execute(query)))

    def places(self, ids: Collection[int]) -> list[PagePosition]:
        query = select(
            *(pages.c[name] for name in PagePosition._fields[:-1]), pages.c.fingerprint.is_not(None)
        )
        return list(
            map(PagePosition._make, self._connection.execute(query.where(self._among(pages.c.id, ids))))
        )

    def contained_in(self, container: int) -> list[ContainedPage]:
        return [*self.unpacked_in(container), *(each for _, each in self._packed_in([container]))]

    def unpacked_in(self, container: int, after: int = -1, limit: int | None = None) -> list[ContainedPage]:
        """Return a container's pages apart from its packed records, in the order of their ids."""
        query = _CONTAINED_IN if limit is None else _CONTAINED_IN.limit(limit)
        return list(
            map(
                ContainedPage._make, self._connection.execute(query, {"container": container, "after": after})
            )
        )

    def unpacked_among(self, ids: Collection[int]) -> list[ContainedPage]:
        """Return those of these pages that are known, and are not packed records."""
        return list(map(ContainedPage._make, self._for_ids(_CONTAINED_BY_ID, ids)))

    def count_contained(self, container: int) -> int:
        """Count a container's documents that are not hidden."""
        query = select(func.count()).where(pages.c.container == container, pages.c.content_hash.is_not(None))
        return (self._connection.scalar(query) or 0) + self._records.count(container)

    def _packed_in(self, containers: Collection[int]) -> Iterator[tuple[int, ContainedPage]]:
        """Yield the packed records of these containers, each with its container."""
        ids = iter(list(self._records.contained_in(containers)))
        while some := list(islice(ids, UNPACKED_AT_ONCE)):
            yield from (
                (each.block.container, as_contained(each)) for each in self._records.get(some).values()
            )

    def inside(self, containers: Collection[int]) -> list[PageRow]:
        """Return the members and earlier versions of these pages."""
        query = PAGE_ROWS.where(self._among(pages.c.container, containers), pages.c.container != pages.c.id)
        return list(map(PageRow._make, self._connection.execute(query))) if containers else []

    def contained_under(self, prefix: str) -> dict[str, list[ContainedPage]]:
        """Return, by URL, each container under a folder's prefix with the pages in it, itself included."""
        files = {page_id(self._topic, url): url for url in self.containers_under(prefix)}
        query = select(pages.c.container, *(pages.c[name] for name in ContainedPage._fields))
        held: dict[str, list[ContainedPage]] = {}
        for container, *row in self._connection.execute(query.where(self._among(pages.c.container, files))):
            held.setdefault(files[container], []).append(ContainedPage._make(row))
        for container, record in self._packed_in(files):
            held.setdefault(files[container], []).append(record)
        return held

    def end_of_redirects(self, page: PageRow) -> PageRow | None:
        """Return the page at which a page's redirects end, or None for a loop or an unknown page."""
        end: PageRow | None = page
        for _ in range(MAX_HOPS):
            if end is None or end.redirect is None:
                return end
            end = self.get([end.redirect]).get(end.redirect)
        return None

    def containers_under(self, prefix: str) -> list[str]:
        """Return the URLs of the files that were added from the folder with this URL prefix."""
        below = pages.c.url >= prefix, pages.c.url < f"{prefix}\U0010ffff"
        query = select(pages.c.url).where(
            pages.c.topic == self._topic, pages.c.container == pages.c.id, *below
        )
        return list(self._connection.scalars(query))

    def add_missing(self, urls: Mapping[int, str], now: float) -> None:
        """Add rows for those of the pages that have none. No link led to them, and they are not queued."""
        blank = _UNLINKED | {
            "topic": self._topic,
            "found_at": now,
            "outcome": Outcome.EMPTY,
            "reason": Message.of(""),
        }
        rows = [
            {"id": page, "url": urls[page], "host": host_of(urls[page]), **blank} for page in sorted(urls)
        ]
        if rows:
            self._connection.execute(self._insert(pages).on_conflict_do_nothing(), rows)

    def forget(self, ids: Collection[int]) -> None:
        """Delete these pages' rows."""
        if ids:
            self._connection.execute(delete(pages).where(self._among(pages.c.id, ids)))

    def seeds_at(self, host: str) -> list[PageRow]:
        # A literal, or the planner could not use the partial index.
        query = PAGE_ROWS.where(
            pages.c.topic == self._topic, pages.c.host == host, pages.c.depth == literal_column("0")
        )
        return list(map(PageRow._make, self._connection.execute(query)))

    def nearest_at(self, host: str, depth: int, limit: int) -> list[int]:
        """Return a host's stored pages that lie at most `depth` links from a seed, the nearest first."""
        near = pages.c.host == host, pages.c.depth <= depth, pages.c.fingerprint.is_not(None)
        query = select(pages.c.id).where(pages.c.topic == self._topic, *near)
        return list(self._connection.scalars(query.order_by(pages.c.depth).limit(limit)))

    def kept_at(self, host: str | None) -> list[str]:
        """Return the URLs of the kept pages at one host, or at all of them."""
        query = select(pages.c.url).where(pages.c.topic == self._topic, pages.c.outcome == Outcome.KEPT)
        if host is not None:
            return list(self._connection.scalars(query.where(pages.c.host == host)))
        return [
            *self._connection.scalars(query),
            *self.urls(list(self._records.ids(only_kept=True))).values(),
        ]

    def update(self, changes: Mapping[int, Values]) -> None:
        """Set columns by page id. A page that is to start waiting goes through Frontier.requeue."""
        self._update(pages, changes)
        self._records.update(changes)

    def give_own_rows(self, rows: Collection[PageRow], now: float) -> None:
        """Give the packed records among these pages a row here, which stays when their content is deleted."""
        packed = self._records.places([row.id for row in rows])
        if rows := [row for row in rows if row.id in packed]:
            self.add_missing({row.id: row.url for row in rows}, now)
            self._update(pages, {row.id: {"container": row.container, "added": True} for row in rows})

    def after(self, last: int, limit: int) -> list[PageRow]:
        """Return the pages whose ids follow `last`, for going through all of them in short transactions."""
        # "+ 0" keeps the planner on the primary key, where it can stop at the limit without sorting.
        query = PAGE_ROWS.where(pages.c.topic + 0 == self._topic, pages.c.id > last).order_by(pages.c.id)
        return list(map(PageRow._make, self._connection.execute(query.limit(limit))))

    def due(self, now: float) -> Sequence[int]:
        """Return the pages that are not waiting, but whose time to be fetched again has come."""
        return self._ids(pages.c.due_at <= now, ~pages.c.waiting)

    def visited(self) -> Sequence[int]:
        """Return the pages that are not waiting, and that a crawl has tried to fetch."""
        return self._ids(pages.c.due_at.is_not(None), ~pages.c.waiting)

    def with_outcome(self, outcome: Outcome, limit: int | None) -> list[PageRow]:
        query = PAGE_ROWS.where(pages.c.topic == self._topic, pages.c.outcome == outcome).limit(limit)
        return list(map(PageRow._make, self._connection.execute(query)))

    def failures(self, outcomes: Collection[Outcome], limit: int) -> list[FailureGroup]:
        """Return the commonest reasons for these outcomes, and for kept pages' failed last fetches."""
        cause = func.coalesce(pages.c.problem, pages.c.reason)
        query = select(pages.c.outcome, cause, func.count(), func.min(pages.c.url)).where(
            pages.c.topic == self._topic,
            pages.c.outcome.in_(outcomes)
            | ((pages.c.outcome == Outcome.KEPT) & pages.c.problem.is_not(None)),
        )
        rows = self._connection.execute(
            query.group_by(pages.c.outcome, cause).order_by(func.count().desc()).limit(limit)
        )
        # A migrated reason may have its numbers stored as text, so one sentence can have two stored forms.
        groups: dict[tuple[str, Message], FailureGroup] = {}
        for outcome, reason, count, example in rows:
            if same := groups.get((outcome, reason)):
                count, example = count + same.pages, min(example, same.example)
            groups[outcome, reason] = FailureGroup(outcome, reason, count, example)
        return sorted(groups.values(), key=lambda group: -group.pages)

    def outcomes(self) -> Counter[Outcome]:
        """Count the pages by outcome, leaving out guessed sitemaps that do not exist."""
        query = select(pages.c.outcome, func.count()).where(pages.c.topic == self._topic)
        rows = self._connection.execute(query.group_by(pages.c.outcome))
        counts = Counter(
            {Outcome(outcome): count for outcome, count in rows if outcome != Outcome.NO_SITEMAP}
        )
        return counts + self._records.outcomes()

    def _ids(self, *conditions: ColumnElement[Any]) -> Sequence[int]:
        return self._id_list(select(pages.c.id).where(pages.c.topic == self._topic, *conditions))

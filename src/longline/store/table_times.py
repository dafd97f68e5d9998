"""Which documents have data tables, and when those last changed."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from longline.model import PageKind
from longline.store.packing import TablesStamp
from longline.store.schema import documents, pages
from longline.store.sql import Tables


class NewTables(NamedTuple):
    """The tables of a document that is about to be saved."""

    stamp: TablesStamp | None
    is_news: bool  # its source has changed the document
    is_dated: bool


class TableFacts(NamedTuple):
    """All that a document's rows depend on, apart from its tables' text."""

    id: int
    url: str
    is_list: bool
    gist: int | None
    tables: int
    day: int | None
    first_seen: float
    changed_at: float


class TableTimes(Tables):
    """The columns of `documents` that describe tables.

    For a dated document, `tables_changed_at` is later than `first_seen` only if Longline has seen the tables change.
    """

    def columns(self, new: Mapping[int, NewTables], now: float) -> dict[int, dict[str, float | None]]:
        """Return those columns for each document, as they are to be after it is saved."""
        having = [page for page, each in new.items() if each.stamp]
        query = select(
            documents.c.id, documents.c.tables, documents.c.tables_changed_at, documents.c.first_seen
        )
        found = self._connection.execute(query.where(self._among(documents.c.id, having))) if having else ()
        stored = {page: rest for page, *rest in found}
        columns: dict[int, dict[str, float | None]] = {}
        for page, (stamp, is_news, is_dated) in new.items():
            old_hash, changed_at, first_seen = stored.get(page, (None, None, now))
            if stamp and page in stored and is_news and stamp.hash != old_hash:
                changed_at = now
            elif stamp and changed_at is None:
                changed_at = min(stamp.modified_at, first_seen) if is_dated else stamp.modified_at
            columns[page] = {"tables": stamp and stamp.hash, "tables_changed_at": changed_at}
        return columns

    def having_tables(self, among: Collection[int] | None = None) -> Sequence[int]:
        """Return the kept documents that have data tables: all of them, or those `among` the given ones."""
        chosen = documents.c.topic == self._topic if among is None else self._among(documents.c.id, among)
        query = select(documents.c.id).where(chosen, documents.c.tables.is_not(None), documents.c.kept)
        return self._id_list(query) if among is None else sorted(self._connection.scalars(query))

    def facts(self, ids: Collection[int]) -> list[TableFacts]:
        """Return the facts of those of the documents that have data tables."""
        query = (
            select(
                documents.c.id, pages.c.url, pages.c.kind == PageKind.LIST, pages.c.gist, documents.c.tables
            )
            .add_columns(func.coalesce(documents.c.day, documents.c.listed_day))
            .add_columns(documents.c.first_seen, documents.c.tables_changed_at)
            .join(pages, pages.c.id == documents.c.id)
            .where(self._among(documents.c.id, ids), documents.c.tables.is_not(None))
        )
        return list(map(TableFacts._make, self._connection.execute(query)))

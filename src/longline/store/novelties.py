"""What sources have added and changed, as against what Longline has only caught up with."""

import time
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import delete, func, select, update
from sqlalchemy.exc import InterfaceError, OperationalError

from longline.errors import StoreError
from longline.model import Document
from longline.store.changes import Change, ChangeLog
from longline.store.packed_records import IN_BLOCK, PackedRecords
from longline.store.packing import pack_text, unpack_document
from longline.store.schema import (
    changes,
    contents,
    documents,
    earlier_documents,
    packed_records,
    pages,
    record_blocks,
)
from longline.store.sql import Tables
from longline.store.subscriptions import Subscriptions

# A verdict may wait for vectors or for the next fit. One that comes later follows the settings, and not the site.
VERDICT_SECONDS = 3 * 86400.0
# The driver's errors become StoreError only as they leave a transaction.
BACKEND_ERRORS = (StoreError, OperationalError, InterfaceError, OSError)

_UNPLACED = 2**62  # a position that no consumer reaches


class Novelty(NamedTuple):
    """Where in the change log a document arrived or changed, and when."""

    position: int
    at: float


class Novelties(Tables):
    """The queries for new and changed documents, and the table of what the changed ones said before."""

    def arrivals(self, after: int, until: int) -> dict[int, Novelty]:
        """Return the new documents that came into search in a stretch of the change log, and are still there."""
        stretch = changes.c.topic == self._topic, changes.c.position > after, changes.c.position <= until
        ordinary = (
            select(documents.c.id, documents.c.arrival, changes.c.at)
            .select_from(changes.join(pages, pages.c.id == changes.c.page))
            .join(documents, documents.c.id == changes.c.page)
            .where(*stretch, pages.c.is_new, documents.c.kept, documents.c.archived.is_(None))
            .where((changes.c.position == documents.c.arrival) | (changes.c.kind == Change.RETURNED))
            .where(changes.c.at < documents.c.first_seen + VERDICT_SECONDS)
        )
        first_block = select(func.min(changes.c.page)).where(*stretch, changes.c.kind == Change.BLOCK)
        packed = (
            select(packed_records.c.id, packed_records.c.arrival, packed_records.c.first_seen)
            .select_from(record_blocks.join(packed_records, IN_BLOCK))
            .where(record_blocks.c.topic == self._topic, record_blocks.c.is_new, packed_records.c.kept)
            .where(
                record_blocks.c.id >= first_block.scalar_subquery()
            )  # a record that has changed since is in a later one
            .where(packed_records.c.arrival > after, packed_records.c.arrival <= until)
        )
        rows = self._connection.execute(ordinary.union_all(packed))
        return {page: Novelty(position, at) for page, position, at in rows}

    def departures(self, after: int, limit: int) -> list[int]:
        """Return the documents that were the last to leave search, since a position in the change log."""
        query = select(changes.c.page).where(
            changes.c.topic == self._topic, changes.c.position > after, changes.c.kind == Change.LEFT
        )
        return list(self._connection.scalars(query.order_by(changes.c.position.desc()).limit(limit)))

    def keep_earlier(self, ids: Collection[int]) -> None:
        """Keep what these documents say now, before their sources' changes are saved, if anyone has subscribed."""
        if not (ids and Subscriptions(self._connection, self._topic).follow_documents()):
            return
        query = select(contents.c.id, contents.c.document).where(self._among(contents.c.id, ids))
        texts = dict(self._connection.execute(query).all())
        records = PackedRecords(self._connection, self._topic).get(set(ids).difference(texts))
        texts |= {page: pack_text(each.document) for page, each in records.items()}
        own = {"topic": self._topic, "position": _UNPLACED, "changed_at": time.time()}
        rows = [own | {"id": page, "document": text} for page, text in texts.items()]
        self._upsert(earlier_documents, rows, keep=["document"])
        self.place(texts)

    def place(self, ids: Collection[int]) -> None:
        """Note that the next entries of the change log are those that change these documents."""
        if postponed := self._postponed:
            postponed.revised += ids
        elif ids:
            position = ChangeLog(self._connection, self._topic).head() + 1
            self._connection.execute(
                update(earlier_documents)
                .where(self._among(earlier_documents.c.id, ids))
                .values(position=position)
            )

    def changed(self) -> dict[int, Novelty]:
        """Return the documents whose earlier versions are kept."""
        table = earlier_documents.c
        rows = self._connection.execute(
            select(table.id, table.position, table.changed_at).where(table.topic == self._topic)
        )
        return {page: Novelty(position, at) for page, position, at in rows}

    def earlier(self, page: int) -> Document:
        query = select(earlier_documents.c.document).where(earlier_documents.c.id == page)
        return unpack_document(self._connection.scalars(query).one())

    def remove(self, ids: Collection[int]) -> None:
        """Delete the earlier versions of these documents."""
        self._connection.execute(delete(earlier_documents).where(self._among(earlier_documents.c.id, ids)))

    def withdrawn_groups(self, groups: Collection[int]) -> set[int]:
        """Return those of the groups of copies that have a member which was once in search, and is not now."""
        query = select(documents.c.duplicate_group).where(
            documents.c.topic == self._topic,
            self._among(documents.c.duplicate_group, groups),
            documents.c.arrival.is_not(None),
            ~documents.c.kept | (documents.c.archived == "withdrawn"),
        )
        return set(self._connection.scalars(query))

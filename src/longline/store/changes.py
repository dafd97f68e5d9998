"""The change log: what came into search, changed there, left and came back, in order.

An entry is committed with its change: at once, or as a postponed write. One transaction at a time gives out
positions, so they become visible in order, and a consumer that has read up to one has missed nothing before it.
"""

import time
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from pydantic_core import to_json
from sqlalchemy import ColumnElement, bindparam, case, delete, exists, func, select, update

from longline.store.schema import changes, cursors, documents, record_blocks
from longline.store.sql import Tables, among_ids

HISTORY_SECONDS = 90 * 86400.0  # news stays in the log this long, even once every consumer has read it


class Change(StrEnum):
    """The kinds of entry in the change log."""

    ARRIVED = "arrived"  # it is in search for the first time
    CHANGED = "changed"  # its source says something else now
    LEFT = "left"
    RETURNED = "returned"
    # Only what Longline derives from the page has changed, such as its anchor text. This is not news.
    REFRESHED = "refreshed"
    # Its `page` is a block of records, which `PackedRecords.in_blocks` lists. Those of them that are new have
    # arrived, at the positions that were left free before this entry. The others have entries of their own.
    BLOCK = "block"


class LogEntry(NamedTuple):
    """One change to one page. `kind` is the value of a `Change`."""

    position: int
    page: int
    kind: str
    at: float


_OF_TOPIC = changes.c.topic == bindparam("topic")
_HEAD = select(func.coalesce(func.max(changes.c.position), 0)).where(_OF_TOPIC)
_LATER = changes.alias("later")
_IS_PAGES_LATEST = ~exists().where(_LATER.c.page == changes.c.page, _LATER.c.position > changes.c.position)
_ARRIVAL = select(func.min(changes.c.position)).where(
    changes.c.page == documents.c.id,
    changes.c.position > bindparam("after"),
    changes.c.kind == Change.ARRIVED,
)
_NOTE_ARRIVALS = (
    update(documents)
    .where(among_ids(documents.c.id), documents.c.arrival.is_(None))
    .values(
        arrival=_ARRIVAL.scalar_subquery(),
        arrived_at=bindparam("now"),
    )
)


class ChangeLog(Tables):
    """A topic's change log, and how far each consumer has read it."""

    def append(self, made: Mapping[int, Change]) -> None:
        """Log a change for each page id, in the order given."""
        self.append_in_order([(page, str(kind)) for page, kind in made.items()])

    def append_in_order(self, made: Sequence[tuple[int, str]]) -> None:
        """Log pages' changes, and note where in the log the documents among them first arrived."""
        if postponed := self._postponed:
            postponed.changes += made
        elif made:
            now, head = time.time(), self.head()
            rows = [(self._topic, at, page, kind, now) for at, (page, kind) in enumerate(made, head + 1)]
            self._insert_many(changes, ("topic", *LogEntry._fields), rows)
            if arrived := [page for page, kind in made if kind == Change.ARRIVED]:
                values = {"ids": to_json(arrived).decode(), "after": head, "now": now}
                self._connection.execute(_NOTE_ARRIVALS, values)

    def append_blocks(self, positions: Mapping[int, int]) -> None:
        """Log the arrival of blocks of records, each at the position of its last new record."""
        assert not self._postponed, "their positions were taken from the head"
        now = time.time()
        rows = [(self._topic, at, block, str(Change.BLOCK), now) for block, at in positions.items()]
        self._insert_many(changes, ("topic", *LogEntry._fields), rows)

    def head(self) -> int:
        """Return the position of the latest entry, or 0 if there is none."""
        return int(self._connection.scalars(_HEAD, {"topic": self._topic}).one())

    def read(self, after: int, limit: int, latest_only: bool = False) -> list[LogEntry]:
        """Return the entries that follow a position. `latest_only` skips those whose page has a later one."""
        query = select(*(changes.c[name] for name in LogEntry._fields)).where(
            *self._after(after, latest_only)
        )
        return list(
            map(LogEntry._make, self._connection.execute(query.order_by(changes.c.position).limit(limit)))
        )

    def count_pages(self, after: int) -> int:
        """Count the pages that have entries after a position."""
        size = select(record_blocks.c.size).where(record_blocks.c.id == changes.c.page).scalar_subquery()
        pages = func.sum(case((changes.c.kind == Change.BLOCK, size), else_=1))
        return int(self._connection.scalar(select(pages).where(*self._after(after, True))) or 0)

    def _after(self, position: int, latest_only: bool) -> list[ColumnElement[bool]]:
        return [
            changes.c.topic == self._topic,
            changes.c.position > position,
            *[_IS_PAGES_LATEST] * latest_only,
        ]

    def cursor(self, consumer: str) -> int:
        """Return the position up to which a consumer has dealt with the log."""
        mine = cursors.c.topic == self._topic, cursors.c.consumer == consumer
        return self._connection.scalar(select(cursors.c.position).where(*mine)) or 0

    def cursors(self) -> dict[str, int]:
        """Return every consumer's `cursor`, by its name."""
        query = select(cursors.c.consumer, cursors.c.position).where(cursors.c.topic == self._topic)
        return dict(self._connection.execute(query).all())

    def advance(self, consumer: str, position: int) -> None:
        """Move a consumer's cursor to `position`."""
        self._upsert(cursors, [{"topic": self._topic, "consumer": consumer, "position": position}])

    def forget(self, consumer: str) -> None:
        """Delete a consumer's cursor, which would otherwise keep the log from being pruned."""
        self._connection.execute(
            delete(cursors).where(cursors.c.topic == self._topic, cursors.c.consumer == consumer)
        )

    def prune(self, now: float) -> None:
        """Delete what every consumer has read, apart from recent news. The head stays, for its position."""
        slowest = select(func.min(cursors.c.position)).where(cursors.c.topic == self._topic)
        is_spent = (changes.c.kind == Change.REFRESHED) | (changes.c.at < now - HISTORY_SECONDS)
        is_read = changes.c.position < (self._connection.scalar(slowest) or 0)
        self._connection.execute(delete(changes).where(changes.c.topic == self._topic, is_read, is_spent))

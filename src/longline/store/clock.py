"""The repair of times that were stored while the machine's clock was ahead."""

from sqlalchemy import case, exists, select, update

from longline.store.changes import Change
from longline.store.documents import Documents
from longline.store.holders import MAX_SKEW
from longline.store.schema import changes, documents, packed_records, pages, record_blocks, runs
from longline.store.sql import Tables

_TIMES = (
    *(runs.c.started_at, runs.c.ended_at, changes.c.at),
    *(pages.c.fetched_at, pages.c.found_at, pages.c.sign_at, pages.c.absent_since),
    *(documents.c.first_seen, documents.c.arrived_at, documents.c.archived_at, documents.c.tables_changed_at),
    *(packed_records.c.first_seen, packed_records.c.absent_since, record_blocks.c.fetched_at),
)


class Clock(Tables):
    """The check for stored times that lie in the future, and their repair."""

    def was_ahead(self, now: float) -> bool:
        """Return whether a run is dated in the future, by more than machines' clocks may differ."""
        last_seen = case((runs.c.ended_at.is_(None), runs.c.started_at), else_=runs.c.ended_at)
        return bool(
            self._connection.scalar(
                select(exists().where(runs.c.topic == self._topic, last_seen > now + MAX_SKEW))
            )
        )

    def set_back(self, now: float) -> None:
        """Bring every time that lies ahead to the present, and make the pages that were fetched then due."""
        visited = (pages.c.fetched_at > now) | (pages.c.sign_at > now)
        scheduled = pages.c.topic == self._topic, pages.c.due_at > now
        self._connection.execute(update(pages).where(*scheduled, visited).values(due_at=now, interval=None))
        misdated = select(documents.c.id).where(
            documents.c.topic == self._topic, documents.c.arrived_at > now
        )
        packed = select(packed_records.c.id).where(
            packed_records.c.topic == self._topic, packed_records.c.first_seen > now
        )
        refreshed = dict.fromkeys(self._connection.scalars(misdated.union_all(packed)), Change.REFRESHED)
        for column in _TIMES:
            ahead = column.table.c.topic == self._topic, column > now
            self._connection.execute(update(column.table).where(*ahead).values({column.name: now}))
        Documents(self._connection, self._topic).log(refreshed)

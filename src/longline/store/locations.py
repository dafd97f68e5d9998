"""The tables that say where each page's original lies, and which segments are no longer needed."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import bindparam, delete, exists, func, select, update

from longline.errors import OutageError
from longline.messages import Message
from longline.model import HIDDEN, Presence
from longline.store.documents import is_of_type
from longline.store.originals import Location
from longline.store.pages import NO_HASH, Pages
from longline.store.schema import contents, documents, records, segments, stale_records
from longline.store.schema import pages as page_table
from longline.store.sql import Tables

ANY_PAGE = 0  # for a segment that does not say whose earlier originals it holds
LOST = Message(
    "original-lost",
    "its stored original is missing or damaged; it is stored anew when it is next fetched or added",
)

_FORFEIT = -1.0  # in place of a stray's time: it has been deleted, and must not be committed
_LOCATIONS = select(records.c.id, records.c.segment, records.c.start, records.c.length)


class Locations(Tables):
    """The locations of a topic's originals, and the state of its segments.

    An original is stale once no location points to it. A segment is a stray if it was written but never
    committed, because its batch crashed or is still under way.
    """

    def save(self, locations: Mapping[int, Location], only: Collection[int]) -> None:
        """Commit a segment, and point the pages in `only` to their originals in it. The rest are stale."""
        unwanted = locations.keys() - set(only)
        self._note_stale([*self.of_pages(only).items(), *((page, locations[page]) for page in unwanted)])
        self._upsert(
            records, [{"id": page, "topic": self._topic, **locations[page]._asdict()} for page in only]
        )
        self.commit_segments({at.segment for at in locations.values()})

    def remove(self, pages: Collection[int]) -> None:
        """Forget these pages' locations, which makes their originals stale."""
        if pages:
            self._note_stale(self.of_pages(pages).items())
            self._connection.execute(delete(records).where(self._among(records.c.id, pages)))

    def _note_stale(self, stale: Iterable[tuple[int, Location]]) -> None:
        """Remember which segments hold stale originals of these pages, and condemn removed pages' ones."""
        if places := sorted({(page, at.segment) for page, at in stale}):
            rows = [{"topic": self._topic, "page": p, "segment": s, "must_go": False} for p, s in places]
            self._connection.execute(self._insert(stale_records).on_conflict_do_nothing(), rows)
            is_removed = page_table.c.presence == Presence.REMOVED
            listed = self._among(page_table.c.id, (page for page, _ in places))
            self.condemn(self._connection.scalars(select(page_table.c.id).where(listed, is_removed)).all())

    def condemn(self, pages: Collection[int]) -> None:
        """Mark the stale originals of these pages to be deleted from the disk at the next purge."""
        if pages:
            theirs = (
                stale_records.c.topic == self._topic,
                self._among(stale_records.c.page, [*pages, ANY_PAGE]),
            )
            self._connection.execute(update(stale_records).where(*theirs).values(must_go=True))

    def condemned(self) -> dict[str, set[int]]:
        """Return the segments that hold originals which must be deleted, each with those pages' ids."""
        query = select(stale_records.c.segment, stale_records.c.page).where(
            stale_records.c.topic == self._topic, stale_records.c.must_go
        )
        found: dict[str, set[int]] = {}
        for segment, page in self._connection.execute(query):
            found.setdefault(segment, set()).add(page)
        return found

    def forget_stale(self, names: Collection[str]) -> None:
        """Forget the stale originals that these segments held."""
        theirs = stale_records.c.topic == self._topic, self._among(stale_records.c.segment, names)
        self._connection.execute(delete(stale_records).where(*theirs))

    def note_lost(self, pages: Collection[int]) -> list[str]:
        """Mark pages whose originals cannot be read to be stored anew. Return the newly marked URLs.

        Their locations stay: the segment may only be on a disk that is not mounted.
        """
        table, now = Pages(self._connection, self._topic), time.time()
        lost = [
            row for row in table.get(pages).values() if row.problem != LOST and row.presence not in HIDDEN
        ]
        containers = table.get({row.container for row in lost if row.container}).values()
        for rows in (containers, lost):
            due = {row.id: {"due_at": now if row.due_at else None} for row in rows}
            table.update(
                {page: {"validators": None, "stamp": None, **values} for page, values in due.items()}
            )
        table.update({row.id: {"problem": LOST} for row in lost})
        table.update({row.id: {"fingerprint": NO_HASH} for row in lost if row.has_document})
        table.update(
            {row.id: {"content_hash": NO_HASH} for row in lost if row.has_document and row.container}
        )
        return [row.url for row in lost]

    def extents(self) -> dict[str, int]:
        """Return the least size in bytes that each segment in use must have."""
        query = select(records.c.segment, func.max(records.c.start + records.c.length))
        return dict(
            self._connection.execute(
                query.where(records.c.topic == self._topic).group_by(records.c.segment)
            ).all()
        )

    def pages(self, are_html: bool | None = None, only_kept: bool = False) -> Sequence[int]:
        """Return the pages that have an original, in the order in which these lie on disk."""
        query = select(records.c.id).where(records.c.topic == self._topic)
        if are_html is not None:
            is_html = exists().where(contents.c.id == records.c.id, is_of_type("html"))
            query = query.where(is_html if are_html else ~is_html)
        if only_kept:
            query = query.where(exists().where(documents.c.id == records.c.id, documents.c.kept))
        return self._id_list(query.order_by(records.c.segment, records.c.start))

    def of_pages(self, pages: Collection[int]) -> dict[int, Location]:
        rows = self._connection.execute(_LOCATIONS.where(self._among(records.c.id, pages)))
        return {page: Location(*location) for page, *location in rows}

    def in_segments(self, names: Collection[str]) -> dict[int, Location]:
        query = _LOCATIONS.where(records.c.topic == self._topic, self._among(records.c.segment, names))
        rows = self._connection.execute(query.order_by(records.c.segment, records.c.start))
        return {page: Location(*location) for page, *location in rows}

    def live_bytes(self) -> dict[str, int]:
        """Return, for each segment in use, how many of its bytes a location points to."""
        query = select(records.c.segment, func.sum(records.c.length)).where(records.c.topic == self._topic)
        return {
            segment: int(size)
            for segment, size in self._connection.execute(query.group_by(records.c.segment))
        }

    def repoint(self, old: Mapping[int, Location], new: Mapping[int, Location]) -> None:
        """Point pages to their originals' new locations, except those that got a newer one meanwhile."""
        statement = update(records).where(
            records.c.id == bindparam("page"), records.c.segment == bindparam("was")
        )
        rows = [{"page": page, "was": old[page].segment, **new[page]._asdict()} for page in sorted(new)]
        if rows:
            self._connection.execute(statement, rows)
        self._note_stale(new.items() - self.of_pages(new).items())
        self.commit_segments({at.segment for at in new.values()})

    def commit_segments(self, names: Collection[str]) -> None:
        """Mark segments as committed.

        Raise OutageError if one was deleted as a stray meanwhile; its batch must then be done again.
        """
        forfeit = segments.c.topic == self._topic, segments.c.stray_since == _FORFEIT
        if names and self._connection.scalar(
            select(segments.c.segment).where(*forfeit, self._among(segments.c.segment, names))
        ):
            raise OutageError(
                Message(
                    "originals-deleted-before-commit",
                    "a batch's originals were deleted before it was committed; run the command again",
                )
            )
        self._upsert(
            segments, [{"topic": self._topic, "segment": name, "stray_since": None} for name in names]
        )

    def not_pointed_to(self, names: Collection[str]) -> set[str]:
        listed = self._elements(names, records.c.segment)
        is_used = exists().where(records.c.topic == self._topic, records.c.segment == listed.c.value)
        return set(self._connection.scalars(select(listed.c.value).where(~is_used)))

    def unused(self, present: Collection[str], now: float) -> dict[str, float | None]:
        """Return those of the `present` segments that no location points to.

        Each comes with the time at which it was first seen as a stray, or None if it was committed.
        """
        mine, unused = segments.c.topic == self._topic, self.not_pointed_to(present)
        if unused:
            rows = [{"topic": self._topic, "segment": name, "stray_since": now} for name in sorted(unused)]
            self._connection.execute(self._insert(segments).on_conflict_do_nothing(), rows)
        query = select(segments.c.segment, segments.c.stray_since).where(
            mine, self._among(segments.c.segment, unused)
        )
        return dict(self._connection.execute(query).all())

    def bar_from_commit(self, strays: Collection[str]) -> list[str]:
        """Bar these segments from being committed. Return those still uncommitted, which may be deleted."""
        uncommitted = segments.c.topic == self._topic, segments.c.stray_since.is_not(None)
        statement = update(segments).where(*uncommitted, self._among(segments.c.segment, strays))
        return list(
            self._connection.scalars(statement.values(stray_since=_FORFEIT).returning(segments.c.segment))
        )

    def forget_segments(self, names: Collection[str]) -> None:
        """Drop what is known of deleted segments, apart from the bar on committing a stray."""
        committed = segments.c.topic == self._topic, segments.c.stray_since.is_(None)
        self._connection.execute(delete(segments).where(*committed, self._among(segments.c.segment, names)))
        self.forget_stale(names)

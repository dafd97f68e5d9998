"""The tables of marks, barren sites, rejected suggestions and readers' proposals."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import NamedTuple

from sqlalchemy import Delete, Update, delete, select, update

from longline.store.list_members import ListMembers
from longline.store.notes import Notes
from longline.store.schema import barren, marks, proposals, rejections
from longline.store.sql import Tables

_LIFTS = "blacklist-lifts"


class Mark(NamedTuple):
    """The owner's statement that a page or file is on or off topic."""

    id: int
    source: str  # a URL or a file's path
    on_topic: bool
    marked_at: float


class Marks(Tables):
    """A topic's marks."""

    def set(self, mark: Mark, document: bytes) -> None:
        """Store a mark with a copy of its document, so that it outlives the page or file."""
        self._upsert(marks, [{**mark._asdict(), "topic": self._topic, "document": document}])

    def remove(self, ids: Collection[int]) -> None:
        self._connection.execute(delete(marks).where(self._among(marks.c.id, ids)))

    def all(self) -> list[Mark]:
        query = select(*(marks.c[name] for name in Mark._fields)).where(marks.c.topic == self._topic)
        return list(map(Mark._make, self._connection.execute(query.order_by(marks.c.marked_at))))

    def documents(self, ids: Collection[int]) -> dict[int, bytes]:
        query = select(marks.c.id, marks.c.document).where(self._among(marks.c.id, ids))
        return dict(self._connection.execute(query).all())


class Barren(Tables):
    """The automatic blacklist: hosts and folders that gave no page on topic."""

    def entries(self) -> dict[str, int]:
        """Return the entries in force, each with the number of off-topic pages that it gave."""
        query = select(barren.c.entry, barren.c.pages).where(barren.c.topic == self._topic, ~barren.c.cleared)
        return dict(self._connection.execute(query.order_by(barren.c.entry)).all())

    def add(self, entries: Mapping[str, int]) -> None:
        """Add entries with their numbers of pages, except on a host that the owner wants.

        That is one where they have cleared an entry, or where a seed's list has items.
        """
        if not entries:
            return
        cleared = select(barren.c.entry).where(barren.c.topic == self._topic, barren.c.cleared)
        spared = {entry.partition("/")[0] for entry in self._connection.scalars(cleared)}
        spared |= ListMembers(self._connection, self._topic).seeded_hosts()
        listed = {entry: pages for entry, pages in entries.items() if entry.partition("/")[0] not in spared}
        self._upsert(
            barren,
            [{"topic": self._topic, "entry": e, "pages": n, "cleared": False} for e, n in listed.items()],
        )

    def clear(self, entries: Collection[str]) -> None:
        """Lift entries for good, at the owner's request."""
        self._lift(update(barren).values(cleared=True), entries)

    def forget(self, entries: Collection[str]) -> None:
        """Drop entries that no longer hold; they may be found barren again."""
        self._lift(delete(barren), entries)

    def _lift(self, statement: Update | Delete, entries: Collection[str]) -> None:
        listed = barren.c.topic == self._topic, ~barren.c.cleared, self._among(barren.c.entry, entries)
        if entries and self._connection.execute(statement.where(*listed)).rowcount:
            Notes(self._connection, self._topic).set(_LIFTS, self.lifts() + 1)

    def lifts(self) -> int:
        """Return how many times entries have been lifted, each time freeing pages that were held back."""
        return Notes(self._connection, self._topic).get(_LIFTS) or 0


class Rejections(Tables):
    """Suggestions that the owner has turned down."""

    def add(self, values: Collection[str]) -> None:
        if values:
            rows = [{"topic": self._topic, "value": value} for value in values]
            self._connection.execute(self._insert(rejections).on_conflict_do_nothing(), rows)

    def all(self) -> frozenset[str]:
        return frozenset(
            self._connection.scalars(select(rejections.c.value).where(rejections.c.topic == self._topic))
        )


@dataclass(frozen=True, slots=True)
class Proposal:
    """A site that a reader has suggested, with the reader's note."""

    url: str
    note: str
    at: float


class Proposals(Tables):
    """Sites that readers have suggested."""

    def add(self, proposal: Proposal) -> None:
        self._connection.execute(
            self._insert(proposals).on_conflict_do_nothing(), [{"topic": self._topic, **asdict(proposal)}]
        )

    def all(self) -> list[Proposal]:
        query = select(proposals.c.url, proposals.c.note, proposals.c.at).where(
            proposals.c.topic == self._topic
        )
        return [Proposal(*row) for row in self._connection.execute(query.order_by(proposals.c.at))]

    def remove(self, urls: Collection[str]) -> None:
        self._connection.execute(
            delete(proposals).where(proposals.c.topic == self._topic, self._among(proposals.c.url, urls))
        )

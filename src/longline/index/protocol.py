"""The interfaces of an index backend, for one topic."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from longline.index.clauses import Clause
from longline.index.fields import Entry, IndexSchema
from longline.messages import Message

DAMAGED = Message("index-damaged", "the index is damaged, and will be built again from the store")


class SortOrder(NamedTuple):
    """An order by a label or a number field. Documents that lack the field come last."""

    field: str
    descending: bool


class Counts(NamedTuple):
    """The total and the facet counts of all of a query's matches."""

    total: int
    values: dict[str, dict[str | float, int]]  # for each field asked for, its commonest values
    days: list[int]  # between each two of the cuts asked for
    rough: Collection[str] = ()  # fields with so many values that their counts may be too low


class Snapshot(Protocol):
    """A read-only view of the index at one commit."""

    @property
    def schema(self) -> IndexSchema:
        """The schema that the index was built for."""

    @property
    def size(self) -> int:
        """The number of documents in the index."""

    def best(self, query: Clause, limit: int) -> dict[int, float]:
        """Return the ids and scores of the best matches, best first."""

    def first(self, query: Clause, limit: int, order: SortOrder) -> dict[int, str | float | None]:
        """Return the ids of the first matches in an order, each with the value that it is sorted by."""

    def count(self, query: Clause, sizes: Mapping[str, int] = {}, day_cuts: Sequence[int] = ()) -> Counts:
        """Count a query's matches: in all, by field value, and between each two `day_cuts`.

        `sizes` says for which fields the commonest values are wanted, and how many.
        """

    def columns(self, query: Clause, names: Sequence[str]) -> list[list[Any]]:
        """Return, for each name, that value of every match: its id, group, profile, cells or a number."""

    def count_each(self, pages: Collection[int], conditions: Sequence[Clause]) -> list[int]:
        """Return, for each condition, how many of the pages meet it."""

    def frequency(self, field: str, token: str) -> int:
        """Return how many documents have a token in a field."""

    def frequencies(self, field: str, tokens: Sequence[str]) -> dict[str, int]:
        """Return the `frequency` of several tokens at once."""

    def starting_with(self, field: str, prefix: str, limit: int) -> dict[str, int]:
        """Return a field's commonest tokens with a prefix, and how many documents have each."""


class Index(Protocol):
    """One topic's index. Callers of `update` and `rebuild` hold its index lock; searches need none."""

    kind: str

    def snapshot(self) -> Snapshot | None:
        """Return the latest commit, or None if the index is missing, damaged or of another format."""

    def update(self, changed: Collection[int], entries: Iterable[Entry]) -> None:
        """Take the `changed` pages out and put `entries` in, durably."""

    def rebuild(self, schema: IndexSchema, entries: Iterable[Entry]) -> None:
        """Build a new generation beside the old, which answers searches until the new is whole."""

    def discard_if_damaged(self) -> bool:
        """Check the whole index, unless the backend does that itself, and return whether it is damaged.

        If it is, `snapshot` returns None from then on.
        """

    def erase(self) -> None:
        """Delete the index with all of its generations."""

    def health(self) -> Message:
        """Describe the backend's state. Raise OutageError if it cannot answer in full."""


@runtime_checkable
class SharedIndex(Protocol):
    """An `Index` to which many processes may send at once, for the one that holds its lock."""

    def send(self, generation: str | None, changed: Collection[int], entries: Iterable[Entry]) -> None:
        """Do what `update` does, in a new generation or else the current one, but commit nothing."""

    def commit(self) -> None:
        """Make what has been sent to the current generation durable and searchable."""

    def new_generation(self) -> str:
        """Make an empty generation, and return its name."""

    def swap_in(self, generation: str, schema: IndexSchema) -> None:
        """Commit a new generation, and put it in place of the current one."""


# Given a serial number, it yields the id and the packed vectors of each page that was embedded after that.
VectorSource = Callable[[int], Iterable[tuple[int, bytes]]]


class VectorIndex(Protocol):
    """One topic's index of vectors, of one byte for each dimension. A `basis` names the model that made them.

    It only proposes pages, which are then checked and scored from the store. So it may keep outdated vectors.
    """

    def reached(self, basis: int) -> int:
        """Return the serial number up to which it has a model's vectors, or 0 if it is missing or damaged."""

    def update(self, basis: int, dimensions: int, serial: int, source: VectorSource) -> None:
        """Take in the vectors up to a serial number, durably. Callers hold the topic's vector index lock."""

    def nearest(self, basis: int, vector: bytes, limit: int) -> list[int]:
        """Return the page of each of the `limit` vectors that are nearest to this one, the nearest first."""

    def erase(self) -> None:
        """Delete the index."""


@runtime_checkable
class SharedVectorIndex(Protocol):
    """A `VectorIndex` to which many processes may send at once. These are the three steps of its `update`."""

    def generation_for(self, basis: int, dimensions: int) -> str:
        """Return the generation that takes a model's vectors, which is new unless it has some already."""

    def send(self, generation: str, dimensions: int, pages: Iterable[tuple[int, bytes]]) -> None:
        """Add pages' packed vectors, but commit nothing."""

    def commit(self, generation: str, basis: int, serial: int) -> None:
        """Make the generation searchable, and note that it has the vectors up to a serial number."""

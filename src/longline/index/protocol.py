"""What an index backend provides, for one topic."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

from longline.index.clauses import Clause
from longline.index.fields import Entry


@dataclass(frozen=True, slots=True)
class Matches:
    total: int
    scores: dict[int, float]  # of the best matches, by page id, best first
    facets: dict[str, dict[str, int]]  # over all matches


class Index(Protocol):
    """Callers of `update` and `rebuild` hold the topic's index lock; searches need none."""

    def exists(self) -> bool:
        """False if it was never built, is gone, is damaged or has another format."""

    def update(self, changed: Collection[int], entries: Iterable[Entry]) -> None:
        """Take the `changed` pages out and put `entries` in, all at once and durably."""

    def rebuild(self, entries: Iterable[Entry]) -> None:
        """Build a new generation beside the old, which answers searches until the new is whole."""

    def search(self, query: Clause, limit: int, facets: Collection[str] = ()) -> Matches: ...

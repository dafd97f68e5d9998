"""Cuts the console's long lists short, in such a way that the page says so and offers the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from longline.web.visitor import Visitor

GROWTH = 5  # times as many entries, at each press of "Show more"
MAX_SHOWN = 5000

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class LongList(Generic[T]):
    """The start of a list. The macro `more` in parts.html goes under it."""

    name: str  # the query parameter that lengthens it, and the id of its part of the page
    entries: Sequence[T]
    is_cut: bool
    is_lengthened: bool

    @property
    def next_size(self) -> int | None:
        """How many entries the link to more of them asks for, or None if no more can be shown."""
        return min(MAX_SHOWN, GROWTH * len(self.entries)) if len(self.entries) < MAX_SHOWN else None


def long_list(visitor: Visitor, name: str, size: int, first: Callable[[int], Sequence[T]]) -> LongList[T]:
    """Return `size` entries of a list, or as many as the visitor asked for. `first` gives at least so many."""
    asked = visitor.request.query_params.get(name, "")
    if is_lengthened := asked.isdecimal() and len(asked) <= len(str(MAX_SHOWN)):
        size = min(MAX_SHOWN, max(size, int(asked)))
    entries = first(size + 1)
    return LongList(name, entries[:size], len(entries) > size, is_lengthened)

"""The query clauses that every index backend takes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

SCORE_BITS = 24  # a score in single precision holds this many bits exactly


@dataclass(frozen=True, slots=True)
class Tokens:
    """Matches one token, or several in a row, in one field. It scores `boost` times its BM25."""

    field: str
    tokens: tuple[str, ...]
    boost: float = 1.0
    slop: int = 0  # by how many positions in all the tokens may stand out of their places


@dataclass(frozen=True, slots=True)
class Prefix:
    """Matches any token of one field that begins with `start`. It scores 1."""

    field: str
    start: str


@dataclass(frozen=True, slots=True)
class Range:
    """Matches a number from `low` to `high`, both included. An open end is infinite."""

    field: str
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class PageIds:
    """Matches these pages."""

    ids: Collection[int]


@dataclass(frozen=True, slots=True)
class CopyGroups:
    """Matches the members of these groups of copies."""

    groups: Collection[int]


@dataclass(frozen=True, slots=True)
class Group:
    """Matches what meets `all_of`, one of `any_of` if there are any, and nothing in `none_of`.

    Its score is the sum of the `any_of` and `bonuses` that match.
    """

    all_of: Sequence["Clause"] = ()
    any_of: Sequence["Clause"] = ()
    none_of: Sequence["Clause"] = ()
    bonuses: Sequence["Clause"] = ()


@dataclass(frozen=True, slots=True)
class Worth:
    """Matches what `clause` does, with the same `score` for every match."""

    clause: "Clause"
    score: float


Clause = Tokens | Prefix | Range | PageIds | CopyGroups | Group | Worth

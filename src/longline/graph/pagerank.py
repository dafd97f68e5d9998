"""PageRank by power iteration, over a graph in parts. Nothing holds more than one part's ids or ranks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

DAMPING = 0.85
TOLERANCE = 1e-11  # on the sum of all changes in one round
MAX_ROUNDS = 300  # the error shrinks by DAMPING each round, so this is never reached

Ids = NDArray[np.int64]
Ranks = NDArray[np.float64]


def link_matrix(size: int, sources: NDArray[np.integer], targets: NDArray[np.integer]) -> csr_array:
    """Return the adjacency matrix. Repeated links count once, and self-links never."""
    outward = sources != targets
    return _ones(sources[outward], targets[outward], (size, size))


def _ones(rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]) -> csr_array:
    matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
    matrix.data[:] = 1
    return matrix


@dataclass(frozen=True, slots=True)
class Part:
    """The pages of one range of ids, and their links."""

    ids: Ids
    links: csr_array  # a row for each page, and a column for each page of `targets`
    targets: list[Ids]  # for each part: those of its pages that these link to


def part_of_graph(ids: Ids, sources: NDArray[np.integer], targets: Ids, firsts: Sequence[int]) -> Part:
    """Return a part from its links, each a position in `ids` and a target's id. All parts begin at `firsts`."""
    outward = ids[sources] != targets
    distinct, columns = np.unique(targets[outward], return_inverse=True)
    links = _ones(sources[outward].astype(np.int32), columns.astype(np.int32), (len(ids), len(distinct)))
    return Part(ids, links, np.split(distinct, distinct.searchsorted(firsts[1:])))


class _Round(NamedTuple):
    """A part's ranks after a round."""

    ranks: Ranks
    change: float
    gifts: list[Ranks]  # what it passes on to each part's `targets` in the next round


def pagerank(
    parts: Sequence[Any], submit: Callable[..., Any], gather: Callable[[Sequence[Any]], list[Any]]
) -> tuple[list[Any], int]:
    """Return each part's ranks, which together sum to 1, and the number of pages.

    Parts and ranks are handles that `submit` takes and gives. A page with no links shares its rank among all.
    """
    numbers = range(len(parts))
    if not (size := sum(gather([submit(_size, part) for part in parts]))):
        return [], 0
    inlets = [submit(_inlets, parts[to], [submit(_targets, part, to) for part in parts]) for to in numbers]
    rounds = [submit(_first_round, part, size) for part in parts]
    for _ in range(MAX_ROUNDS):
        change, passed = np.sum(gather([submit(_totals, each) for each in rounds]), axis=0)
        if change < TOLERANCE:
            break
        rounds = [
            submit(
                _next_round,
                parts[to],
                rounds[to],
                inlets[to],
                [submit(_gift, each, to) for each in rounds],
                (1 - passed) / size,
            )
            for to in numbers
        ]
    return [submit(_ranks, each) for each in rounds], size


def _size(part: Part) -> int:
    return len(part.ids)


def _targets(part: Part, to: int) -> Ids:
    return part.targets[to]


def _inlets(part: Part, targets: Sequence[Ids]) -> list[NDArray[np.int32]]:
    """Return where each part's gifts go. A page that is newer than this part has the place after its last."""
    return [
        np.where(np.isin(each, part.ids), part.ids.searchsorted(each), len(part.ids)).astype(np.int32)
        for each in targets
    ]


def _first_round(part: Part, size: int) -> _Round:
    return _passing_on(part, np.full(len(part.ids), 1 / size), 1.0)


def _next_round(
    part: Part, last: _Round, inlets: Sequence[NDArray[np.int32]], gifts: Sequence[Ranks], shared: float
) -> _Round:
    ranks = np.full(len(part.ids) + 1, shared)
    for places, gift in zip(inlets, gifts, strict=True):
        ranks[places] += gift
    return _passing_on(part, ranks[:-1], float(np.abs(ranks[:-1] - last.ranks).sum()))


def _passing_on(part: Part, ranks: Ranks, change: float) -> _Round:
    degrees = np.diff(part.links.indptr)
    passed = part.links.T @ np.divide(DAMPING * ranks, degrees, out=np.zeros(len(ranks)), where=degrees > 0)
    ends = np.cumsum([0, *map(len, part.targets)])
    return _Round(ranks, change, [passed[start:end] for start, end in pairwise(ends)])


def _totals(last: _Round) -> tuple[float, float]:
    return last.change, float(sum(gift.sum() for gift in last.gifts))


def _gift(last: _Round, to: int) -> Ranks:
    return last.gifts[to]


def _ranks(last: _Round) -> Ranks:
    return last.ranks

"""The cells that a page's rules enclose."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from longline.extract.pdf.lines import Box
from longline.structure import Merge

SNAP = 3.0  # points: rules that are this close are one, or touch
MIN_RULE_LENGTH = 6.0  # points
MAX_RULES = 1500  # in one direction, after those in line are joined
MAX_POSITIONS = 30_000  # in the lattices of one page


class Rule(NamedTuple):
    """A straight line. A level one's `at` is its distance downwards, as is an upright one's extent."""

    at: float
    start: float
    end: float


class Lattice:
    """Rules that touch one another, and the cells between them. Its outer sides may be open."""

    def __init__(self, level: list[Rule], upright: list[Rule]) -> None:
        self.xs, self.ys = _edges(upright, level), _edges(level, upright)
        self._level, self._upright = level, upright
        self.rows, self.columns = len(self.ys) - 1, len(self.xs) - 1
        self.cells: dict[tuple[int, int], Merge] = {}  # for each row and column, the cell that covers it

    def find_cells(self) -> None:
        """Extend each cell to the right and down until it meets a rule."""
        floors = set(_walls(self._level, self.ys, self.xs))
        walls = {(row, column) for column, row in _walls(self._upright, self.xs, self.ys)}
        for top, left in product(range(self.rows), range(self.columns)):
            if (top, left) in self.cells:
                continue
            right, bottom = left + 1, top + 1
            while right < self.columns and (top, right) not in walls and (top, right) not in self.cells:
                right += 1
            while bottom < self.rows and not any(
                (bottom, column) in floors or (column > left and (bottom, column) in walls)
                for column in range(left, right)
            ):
                bottom += 1
            cell = Merge(top, left, bottom - top, right - left)
            self.cells |= dict.fromkeys(product(range(top, bottom), range(left, right)), cell)

    def cell_at(self, x: float, y: float) -> Merge | None:
        return self.cells.get((bisect_left(self.ys, -y) - 1, bisect_left(self.xs, x) - 1))


def lattices(boxes: Iterable[Box]) -> list[Lattice]:
    """Return the lattices of two columns or more, the smallest first, since one may lie inside another."""
    level, upright = [], []
    for left, bottom, right, top in boxes:
        if right - left >= top - bottom:
            level.append(Rule(-(bottom + top) / 2, left, right))
        else:
            upright.append(Rule((left + right) / 2, -top, -bottom))
    level, upright = _joined(level), _joined(upright)
    if max(len(level), len(upright)) > MAX_RULES:
        return []
    found = [each for each in _connected(level, upright) if each.columns > 1 and each.rows]
    if sum(each.rows * each.columns for each in found) > MAX_POSITIONS:
        return []
    for each in found:
        each.find_cells()
    return sorted(found, key=lambda each: (each.xs[-1] - each.xs[0]) * (each.ys[-1] - each.ys[0]))


def _joined(rules: list[Rule]) -> list[Rule]:
    """Join the rules that are in line and touch, as many programs draw each cell's borders apart."""
    in_line: list[list[Rule]] = []
    for rule in sorted(rules):
        if not in_line or rule.at - in_line[-1][0].at > SNAP:
            in_line.append([])
        in_line[-1].append(rule)
    joined: list[Rule] = []
    for group in in_line:
        at = group[0].at
        for start, end in sorted(rule[1:] for rule in group):
            if joined and joined[-1].at == at and start <= joined[-1].end + SNAP:
                joined[-1] = Rule(at, joined[-1].start, max(end, joined[-1].end))
            else:
                joined.append(Rule(at, start, end))
    return [rule for rule in joined if rule.end - rule.start >= MIN_RULE_LENGTH]


def _connected(level: list[Rule], upright: list[Rule]) -> Iterator[Lattice]:
    heights = [rule.at for rule in level]
    crossing: dict[tuple[bool, Rule], list[tuple[bool, Rule]]] = {}  # the flag tells an upright rule
    for post in upright:
        for rail in level[bisect_left(heights, post.start - SNAP) : bisect_right(heights, post.end + SNAP)]:
            if rail.start - SNAP <= post.at <= rail.end + SNAP:
                crossing.setdefault((True, post), []).append((False, rail))
                crossing.setdefault((False, rail), []).append((True, post))
    while crossing:
        first, pending = crossing.popitem()
        group = [first]
        while pending:
            if (each := pending.pop()) in crossing:
                group.append(each)
                pending += crossing.pop(each)
        yield Lattice(*([rule for flag, rule in group if flag == wanted] for wanted in (False, True)))


def _edges(rules: list[Rule], across: list[Rule]) -> list[float]:
    """Return where rules divide rows or columns, and where the rules across them end on an open side."""
    edges = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in across), max(rule.end for rule in across)
    return [first] * (first < edges[0] - 2 * SNAP) + edges + [last] * (last > edges[-1] + 2 * SNAP)


def _walls(rules: list[Rule], edges: list[float], across: list[float]) -> Iterator[tuple[int, int]]:
    """Yield the number of each rule's edge, with each row or column whose middle it passes."""
    middles = [(low + high) / 2 for low, high in pairwise(across)]
    for rule in rules:
        passed = range(bisect_left(middles, rule.start), bisect_right(middles, rule.end))
        yield from product([bisect_left(edges, rule.at)], passed)

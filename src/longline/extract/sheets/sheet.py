"""The form in which every spreadsheet parser gives a sheet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from longline.errors import UnreadableError
from longline.messages import Message
from longline.structure import Merge

MAX_CELLS = 100_000_000  # of a sheet's grid, as in calamine

Cells = Mapping[int, Mapping[int, str]]  # texts by row, then by column


@dataclass(slots=True)
class Sheet:
    """A grid of texts, with what floats above it."""

    name: str
    rows: list[list[str]]  # a row may end early
    merges: list[Merge] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # text boxes and comments

    @classmethod
    def of_cells(cls, name: str, cells: Cells, merges: list[Merge], notes: list[str]) -> "Sheet":
        """Return a sheet of scattered cells, in which each run of empty rows or columns shrinks to one."""
        rows = closed_up([*cells, *(at for each in merges for at in (each.row, each.row + each.rows - 1))])
        corners = (at for each in merges for at in (each.column, each.column + each.columns - 1))
        columns = closed_up({at for row in cells.values() for at in row}.union(corners))
        check_size(sum(columns[max(row)] + 1 for row in cells.values() if row))
        grid: list[list[str]] = [[] for _ in range(max(rows.values(), default=-1) + 1)]
        for number, row in cells.items():
            line = grid[rows[number]] = [""] * (columns[max(row)] + 1 if row else 0)
            for at, text in row.items():
                line[columns[at]] = text
        moved = [
            between(rows[top], columns[left], rows[top + height - 1], columns[left + width - 1])
            for top, left, height, width in merges
        ]
        return cls(name, grid, moved, notes)


def between(top: int, left: int, bottom: int, right: int) -> Merge:
    """Return the merged cell with these corners."""
    return Merge(top, left, max(bottom - top, 0) + 1, max(right - left, 0) + 1)


def closed_up(positions: Iterable[int]) -> dict[int, int]:
    """Number positions afresh from 0, leaving one free wherever there is a gap."""
    numbers: dict[int, int] = {}
    number = -2
    for position in sorted(set(positions)):
        number = numbers[position] = number + (1 if position - 1 in numbers else 2)
    return numbers


def check_size(cells: int) -> None:
    """Raise UnreadableError if a grid of so many cells would exhaust the memory."""
    if cells > MAX_CELLS:
        raise UnreadableError(
            Message(
                "sheet-too-large",
                "one of its sheets spreads over more than {cells} cells; split the sheet",
                cells=MAX_CELLS,
            )
        )

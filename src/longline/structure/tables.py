"""A data table as a grid, with its merged cells and header rows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile, zip_longest
from typing import NamedTuple

MAX_HEADER_ROWS = 4
MAX_COLUMN_SPAN = 1000  # as in browsers
MAX_COVERED_CELLS = 1_000_000  # by one table's merges; further merges are ignored

_FIGURE = re.compile(r"[\W\d]*\d[\W\d年月日]*")
_PERIOD_OR_SIZE = re.compile(r"(?:(?:19|20)\d\d ?年? ?)?(?:\d\d?(?:-\d\d?)? ?月)?|\d\d['’′]")


class Cell(NamedTuple):
    """A cell as markup gives it, which takes the next free position in its row."""

    text: str
    rows: int = 1
    columns: int = 1
    is_header: bool = False


class Merge(NamedTuple):
    """A cell that covers several positions of a grid, from its top left one."""

    row: int
    column: int
    rows: int
    columns: int


@dataclass(frozen=True, slots=True)
class Table:
    """A grid of texts. A merged cell's text stands in its top left position, and its others are empty."""

    rows: list[list[str]]  # a row may end early
    header_rows: int = 0
    merges: list[Merge] = field(default_factory=list)
    caption: str = ""

    @classmethod
    def of_grid(cls, rows: list[list[str]], merges: Iterable[Merge] = (), caption: str = "") -> "Table":
        """Return a table whose header rows are inferred from its texts."""
        merges = list(merges)
        return cls(rows, _inferred_header_rows(rows, merges), merges, caption)

    @classmethod
    def of_cells(cls, cells: Sequence[Sequence[Cell]], caption: str = "") -> "Table":
        """Place cells on a grid. The header rows are inferred unless the first rows' cells claim to be headers."""
        if not caption and _opens_with_title(cells):
            caption, cells = cells[0][0].text, cells[1:]
        rows, merges = _placed(cells)
        claimed = sum(1 for _ in takewhile(_is_all_headers, cells))
        if 0 < claimed < len(rows):
            return cls(rows, claimed, merges, caption)
        # Header cells that begin the rows label them, as in a table of one thing's properties.
        is_labelled = not claimed and all(row[0].is_header for row in cells if row)
        return cls(rows, 0, merges, caption) if is_labelled else cls.of_grid(rows, merges, caption)

    def grid(self) -> list[list[str]]:
        """Return rows of equal length, with a merged cell's text in every position that it covers."""
        width = max([*map(len, self.rows), *(each.column + each.columns for each in self.merges)], default=0)
        grid = [row + [""] * (width - len(row)) for row in self.rows]
        for top, left, rows, columns in self.merges:
            for row in grid[top : top + rows]:
                row[left : left + columns] = [grid[top][left]] * columns
        return grid

    def cells(self) -> list[list[Cell]]:
        """Return each row's cells as markup gives them: a merged cell once, and nothing where it reaches."""
        width = max(map(len, self.rows), default=0)
        spans = {(each.row, each.column): each for each in self.merges}
        covered = {
            (row, column)
            for top, left, rows, columns in self.merges
            for row in range(top, top + rows)
            for column in range(left, left + columns)
        } - spans.keys()
        return [
            [
                Cell(text, *spans.get((row, column), (0, 0, 1, 1))[2:], row < self.header_rows)
                for column, text in enumerate(texts + [""] * (width - len(texts)))
                if (row, column) not in covered
            ]
            for row, texts in enumerate(self.rows)
        ]

    def headers(self) -> list[str]:
        """Return each column's name, with the texts of several header rows joined."""
        columns = zip_longest(*self.grid()[: self.header_rows])
        return [" ".join(dict.fromkeys(" ".join(text.split()) for text in each if text)) for each in columns]


def _opens_with_title(cells: Sequence[Sequence[Cell]]) -> bool:
    """Return whether a table's first row is one cell that spans the next row."""
    if len(cells) < 3 or len(cells[0]) != 1 or cells[0][0].rows > 1:
        return False
    return cells[0][0].columns >= sum(cell.columns for cell in cells[1]) > 1


def _is_all_headers(row: Sequence[Cell]) -> bool:
    written = [cell for cell in row if cell.text]
    return bool(written) and all(cell.is_header for cell in written)


def _placed(cells: Sequence[Sequence[Cell]]) -> tuple[list[list[str]], list[Merge]]:
    rows: list[list[str]] = []
    merges: list[Merge] = []
    free_from: dict[int, int] = {}  # for each column, the first row that no merge covers
    covered = 0
    for number, own in enumerate(cells):
        row: list[str] = []
        for cell in own:
            while free_from.get(len(row), 0) > number:
                row.append("")
            height = max(1, min(cell.rows, len(cells) - number))
            width = max(1, min(cell.columns, MAX_COLUMN_SPAN))
            if height * width > 1 and (covered := covered + height * width) <= MAX_COVERED_CELLS:
                merges.append(Merge(number, len(row), height, width))
                free_from.update(dict.fromkeys(range(len(row), len(row) + width), number + height))
                row += [cell.text, *[""] * (width - 1)]
            else:
                row.append(cell.text)
        rows.append(row)
    return rows, merges


def _inferred_header_rows(rows: list[list[str]], merges: list[Merge]) -> int:
    """Count the first row if it holds words, and the rows under it into which its merged cells divide."""
    count, wanted = 0, 1
    while count < min(wanted, MAX_HEADER_ROWS, len(rows) - 1) and _holds_names(rows[count]):
        ends = (each.row + max(each.rows, 1 + (each.columns > 1)) for each in merges if each.row == count)
        count, wanted = count + 1, max(wanted, *ends, 1)
    return count


def _holds_names(row: list[str]) -> bool:
    """Return whether a row could name columns: it has no figures, apart from periods and the sizes of containers."""
    written = [text for text in row if text]
    return bool(written) and not any(
        _FIGURE.fullmatch(text) and not _PERIOD_OR_SIZE.fullmatch(text) for text in written
    )

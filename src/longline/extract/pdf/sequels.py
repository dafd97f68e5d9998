"""A table with its sequels on later pages."""

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate, pairwise, takewhile

from longline.extract.pdf.layer import finished
from longline.extract.pdf.lines import FIGURE, Grid, unwrapped
from longline.structure import Cell, Element, Paragraph, Place, Table
from longline.structure.tables import MAX_HEADER_ROWS

MAX_SHIFT = 3.0  # points, by which the width of a ruled column may differ between pages
MIN_SPLIT_LENGTH = 6  # characters, of a cell that may go on after a page break


class LongTable:
    """A table whose rows are gathered from one page or several."""

    def __init__(self, first: Grid, page: int) -> None:
        self.page, self.caption = page, ""
        self._first, self._rows = first, list(first.cells)
        self._places: list[Place] = []
        self._lowest: dict[int, tuple[int, int]] = {}  # by column, the row and index of its last cell
        self._header_rows = 0  # that a later page repeats
        self._placed = 0  # rows that `_lowest` has taken in

    def extend(self, sequel: Grid, page: int) -> bool:
        """Append the table that begins a page, without its repeated header, if it has the same columns."""
        pairs = zip(self._rows[:MAX_HEADER_ROWS], sequel.cells[:-1], strict=False)
        repeated = 0
        for own, _ in takewhile(lambda pair: pair[0] == pair[1], pairs):
            repeated += 1
            # A header goes on only under merged or blank cells. Rows of data that happen to recur are kept.
            if all(cell.text and cell.rows * cell.columns == 1 for cell in own):
                break
        if not (repeated or self._has_columns_of(sequel)):
            return False
        self._header_rows = self._header_rows or repeated
        rows = sequel.cells[repeated:]
        rows = self._mend(rows) if sequel.is_ruled else rows
        self._places.append(Place(str(page), len(self._rows)))
        self._rows += rows
        return True

    def _has_columns_of(self, sequel: Grid) -> bool:
        own, other = self._first.edges, sequel.edges
        if len(own) != len(other) or self._first.is_ruled != sequel.is_ruled:
            return False
        if sequel.is_ruled:  # facing pages may have other margins
            return all(abs(a - own[0] - b + other[0]) <= MAX_SHIFT for a, b in zip(own, other, strict=True))
        middles = ((left + right) / 2 for left, right in pairwise(other))
        return all(bisect_left(own, middle) == column for column, middle in enumerate(middles, 1))

    def _mend(self, rows: list[list[Cell]]) -> list[list[Cell]]:
        """Join to the cells above the break those below it that continue them, and return the other rows."""
        above = self._cells_at_foot()
        first, columns = rows[0], list(accumulate((cell.columns for cell in rows[0]), initial=0))
        pairs = [above.get((column, cell.columns)) for column, cell in zip(columns, first, strict=False)]
        if not first or len(places := [pair for pair in pairs if pair]) < len(first):
            return rows
        cells = [self._rows[row][at] for row, at in places]
        written = [(cell, rest) for cell, rest in zip(cells, first, strict=True) if rest.text]
        # A row that was split has nothing in its short cells, and goes on in its long ones.
        is_split = len(written) < sum(bool(cell.text) for cell in cells) and all(
            len(cell.text) >= MIN_SPLIT_LENGTH and not FIGURE.fullmatch(rest.text) for cell, rest in written
        )
        kept = []
        is_leading = True
        for (row, at), cell, rest in zip(places, cells, first, strict=True):
            # Empty cells that begin the row are the rest of cells that are merged downwards.
            is_leading = is_leading and not rest.text and max(cell.rows, rest.rows) > 1
            if is_split or is_leading:
                text = "".join((*unwrapped(cell.text, rest.text), rest.text)) if rest.text else cell.text
                self._rows[row][at] = cell._replace(text=text, rows=cell.rows + rest.rows - is_split)
            else:
                kept.append(rest)
        return rows[1:] if is_split else [kept, *rows[1:]]

    def _cells_at_foot(self) -> dict[tuple[int, int], tuple[int, int]]:
        """Return the row and index of each cell that reaches the last row, by its column and its width."""
        for number in range(self._placed, len(self._rows)):
            column = 0
            for at, cell in enumerate(self._rows[number]):
                while (over := self._lowest.get(column)) and over[0] + self._cell(over).rows > number:
                    column += self._cell(over).columns
                for covered in range(column, column + cell.columns):
                    self._lowest.pop(covered, None)
                self._lowest[column] = number, at
                column += cell.columns
        self._placed = len(self._rows)
        return {
            (column, self._cell(place).columns): place
            for column, place in self._lowest.items()
            if place[0] + self._cell(place).rows >= len(self._rows)
        }

    def _cell(self, place: tuple[int, int]) -> Cell:
        return self._rows[place[0]][place[1]]

    def elements(self) -> list[Element]:
        rows = [[cell._replace(text=finished(cell.text)) for cell in row] for row in self._rows]
        if len(rows) == 1:  # boxes side by side
            return [Paragraph(self.caption), *(Paragraph(cell.text) for cell in rows[0]), *self._places]
        table = Table.of_cells(rows, self.caption)
        titles = len(rows) - len(table.rows)  # a row that spans the table may have become its caption
        table = replace(table, header_rows=max(table.header_rows, self._header_rows - titles))
        return [table, *(replace(place, within=max(1, place.within - titles)) for place in self._places)]

"""The grouping of pieces of text into the cells and rows of a table that has no rules."""

from collections.abc import Iterator
from dataclasses import dataclass

from longline.extract.pdf.lines import FIRST_WIDE, Line

# Lengths are in ems.
MAX_LEADING = 0.75  # between the lines of one cell
MAX_ROW_GAP = 3.0
MAX_LETTER_GAP = 2.1  # in a spaced-out Chinese word
MAX_COLUMNS = 60

Span = tuple[float, float]


@dataclass(slots=True)
class Stack:
    """Lines one below another, which may be a cell."""

    lines: list[Line]
    left: float
    right: float

    @classmethod
    def of(cls, lines: list[Line]) -> "Stack":
        return cls(lines, min(line.left for line in lines), max(line.right for line in lines))

    def add(self, line: Line) -> None:
        self.lines.append(line)
        self.left, self.right = min(self.left, line.left), max(self.right, line.right)


Row = list[Stack]


def rows_of(pieces: list[Line]) -> list[Row]:
    """Group pieces that come cell by cell. Prose becomes rows of one cell."""
    rows: list[Row] = []
    for piece in pieces:
        row = rows[-1] if rows else []
        if row and (_is_next_line(piece, row) or _is_next_letter(piece, row[-1].lines[-1])):
            row[-1].add(piece)
        elif len(row) == 1 and (count := _lines_of_first_cell(row[0].lines, piece)):
            above, own = row[0].lines[:-count], row[0].lines[-count:]
            rows[-1:] = [*([[Stack.of(above)]] if above else []), [Stack.of(own), Stack.of([piece])]]
        elif 1 < len(row) < MAX_COLUMNS and _is_next_cell(piece, row):
            row.append(Stack.of([piece]))
        else:
            rows.append([Stack.of([piece])])
    return rows


def _is_next_line(piece: Line, row: Row) -> bool:
    last = row[-1].lines[-1]
    return (
        -piece.size / 2 < last.bottom - piece.top < MAX_LEADING * piece.size
        and piece.left < last.right
        and piece.right > last.left
        and (len(row) == 1 or piece.left > row[-2].right)
    )


def _is_next_letter(piece: Line, last: Line) -> bool:
    is_letters = len(piece.text) == len(last.text) == 1 and min(piece.text, last.text) >= FIRST_WIDE
    return is_letters and 0 < piece.left - last.right < MAX_LETTER_GAP * piece.size and piece.is_beside(last)


def _is_next_cell(piece: Line, row: Row) -> bool:
    bottom, top = extent(row)
    return piece.left > row[-1].right and piece.top > bottom and piece.bottom < top + MAX_ROW_GAP * piece.size


def _lines_of_first_cell(lines: list[Line], second: Line) -> int:
    """Count the last of some lines that are one cell, to the left of another. The rest stand above its row."""
    if second.top < lines[-1].bottom or second.bottom > lines[0].top + MAX_ROW_GAP * second.size:
        return 0
    count = 0
    for line in reversed(lines):
        if line.right > second.left:
            break
        is_above = line.bottom > second.top - second.size / 4
        is_centred = abs((line.top + lines[-1].bottom) / 2 - second.middle) < second.size / 3
        is_wrapped = count and line.width >= lines[-count].width and second.left - line.right < 3 * line.size
        if count and is_above and not (is_centred or is_wrapped):
            break
        count += 1
    return count


def extent(row: Row) -> Span:
    """Return a row's bottom and top."""
    return min(stack.lines[-1].bottom for stack in row), max(stack.lines[0].top for stack in row)


def runs_of(rows: list[Row]) -> Iterator[list[Row]]:
    """Yield all rows, in runs that may be tables. A short line between two rows of cells is a row too."""
    run: list[Row] = []
    for row, following in zip(rows, [*rows[1:], []], strict=True):
        is_inner = bool(run) and len(run[-1]) > 1 and len(following) > 1 and len(row[0].lines) <= 2
        is_row = len(row) > 1 or (
            is_inner and _is_below(following, row) and row[0].right - row[0].left < _width(run[-1]) / 2
        )
        if run and not (is_row and len(run[0]) > 1 and _is_below(row, run[-1])):
            yield run
            run = []
        run.append(row)
    yield run


def _width(row: Row) -> float:
    return row[-1].right - row[0].left


def _is_below(row: Row, above: Row) -> bool:
    size = row[0].lines[0].size
    return -size < extent(above)[0] - extent(row)[1] < MAX_ROW_GAP * size

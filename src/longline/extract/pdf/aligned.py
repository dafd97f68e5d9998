"""The tables that only the alignment of their text shows.

Text is taken in the order in which it is drawn. A table is drawn row by row, and prose column by column, so two
columns of prose make no rows.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from longline.extract.pdf.layer import TextLayer
from longline.extract.pdf.lines import FIGURE, FIRST_WIDE, Block, Grid, Line, cell_text
from longline.structure import Cell

# Lengths are in ems.
MIN_GUTTER = 0.8  # between cells
MAX_LEADING = 0.75  # between the lines of one cell
MAX_ROW_GAP = 3.0
MIN_PROSE_WIDTH = 11  # of a column whose lines may be prose
MIN_ROWS = 3
MIN_FITTING_SHARE = 0.75  # of the rows, which have each cell in one column
MAX_COLUMNS = 60
REACH = 6  # lines before and after a sign of a table, which are looked at closely

_MARKER = re.compile(r"\W{1,2}|[(（\[]?(?:\d{1,3}|[a-zA-Z]|[ivx]+|[一二三四五六七八九十]+)[.)）\]、]|o|第.{1,5}[条章节]|[\d.]+")
_LEADERS = re.compile(r"(?:[.·…] ?){5}")
_CODE = re.compile(r"[;{}]$|^(?:/\*|//)")

Span = tuple[float, float]


@dataclass(slots=True)
class _Stack:
    """Lines one below another, which may be a cell."""

    lines: list[Line]
    left: float
    right: float

    @classmethod
    def of(cls, lines: list[Line]) -> "_Stack":
        return cls(lines, min(line.left for line in lines), max(line.right for line in lines))

    def add(self, line: Line) -> None:
        self.lines.append(line)
        self.left, self.right = min(self.left, line.left), max(self.right, line.right)


Row = list[_Stack]


def with_aligned_tables(blocks: list[Block], layer: TextLayer) -> list[Block]:
    """Replace each run of lines whose parts stand in columns by a table."""
    result: list[Block] = []
    for is_text, run in groupby(blocks, lambda block: isinstance(block, Line)):
        own = list(run)
        result += _in_lines([each for each in own if isinstance(each, Line)], layer) if is_text else own
    return result


def _in_lines(lines: list[Line], layer: TextLayer) -> list[Block]:
    signs = [at for at, line in enumerate(lines) if _may_be_row(line, lines[at - 1])]
    if len(signs) < MIN_ROWS - 1:
        return list(lines)
    # A sign is a guess from a line's width, so it is checked before its neighbours are cut up.
    pieces = {at: layer.pieces(lines[at], MIN_GUTTER * lines[at].size) for at in signs}
    signs = [at for at in signs if len(pieces[at]) > 1 or _is_further_right(lines[at], lines[at - 1])]
    signs = [at for pair in pairwise(signs) if pair[1] - pair[0] <= 2 * REACH for at in pair]
    if not signs:
        return list(lines)
    for at in {near for at in signs for near in range(max(0, at - REACH), min(len(lines), at + REACH + 1))}:
        if at not in pieces:
            pieces[at] = layer.pieces(lines[at], MIN_GUTTER * lines[at].size)
    whole = {id(piece): lines[at] for at in range(len(lines)) for piece in pieces.setdefault(at, [lines[at]])}
    blocks: list[Block] = []
    for rows in _runs(_rows([piece for at in range(len(lines)) for piece in pieces[at]])):
        if grid := _grid(rows):
            blocks.append(grid)
        else:
            blocks += (line for row in rows for stack in row for line in stack.lines)
    return list(_mended(blocks, whole))


def _mended(blocks: list[Block], whole: dict[int, Line]) -> Iterator[Block]:
    """Put together again the lines that were cut up, if no table took any part of them."""
    total = Counter(map(id, whole.values()))
    for _, group in groupby(blocks, lambda block: id(whole.get(id(block), block))):
        parts = list(group)
        line = whole.get(id(parts[0]))
        yield from [line] if line and total[id(line)] == len(parts) else parts


def _may_be_row(line: Line, previous: Line) -> bool:
    """Return whether a line is wider than its characters need, or stands to the right of the one before."""
    text = line.text
    ems = len(text) / 2 if text.isascii() else (len(text) + len(text.encode(errors="replace"))) / 4
    is_loose = line.right - line.left > (ems + MIN_GUTTER) * line.size and " " in text
    return (is_loose and not _LEADERS.search(text)) or _is_further_right(line, previous)


def _is_further_right(line: Line, previous: Line) -> bool:
    return line.left > previous.right and previous.bottom - line.size < line.top < previous.top + 6 * line.size


def _rows(pieces: list[Line]) -> list[Row]:
    rows: list[Row] = []
    for piece in pieces:
        row = rows[-1] if rows else []
        if row and _is_next_line(piece, row):
            row[-1].add(piece)
        elif len(row) == 1 and (count := _lines_of_first_cell(row[0].lines, piece)):
            above, own = row[0].lines[:-count], row[0].lines[-count:]
            rows[-1:] = [*([[_Stack.of(above)]] if above else []), [_Stack.of(own), _Stack.of([piece])]]
        elif 1 < len(row) < MAX_COLUMNS and _is_next_cell(piece, row):
            row.append(_Stack.of([piece]))
        else:
            rows.append([_Stack.of([piece])])
    return rows


def _is_next_line(piece: Line, row: Row) -> bool:
    last = row[-1].lines[-1]
    return (
        -piece.size / 2 < last.bottom - piece.top < MAX_LEADING * piece.size
        and piece.left < last.right
        and piece.right > last.left
        and (len(row) == 1 or piece.left > row[-2].right)
    )


def _is_next_cell(piece: Line, row: Row) -> bool:
    bottom, top = _extent(row)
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


def _extent(row: Row) -> Span:
    return min(stack.lines[-1].bottom for stack in row), max(stack.lines[0].top for stack in row)


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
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
    return -size < _extent(above)[0] - _extent(row)[1] < MAX_ROW_GAP * size


def _columns(rows: list[Row]) -> list[Span]:
    """Return the columns of the most usual rows, with any that fuller rows have between them."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    usual = max(counts, key=lambda count: (counts[count], count))
    columns: list[Span] = []
    # From the bottom up, since a header fits worst.
    for row in (row for row in reversed(rows) if len(row) == usual):
        own = [(stack.left, stack.right) for stack in row]
        wider = [(min(a[0], b[0]), max(a[1], b[1])) for a, b in zip(own, columns or own, strict=True)]
        if all(before[1] < after[0] for before, after in pairwise(wider)):
            columns = wider
    for stack in (stack for row in rows if len(row) > usual for stack in row):
        is_letter = len(stack.lines[0].text) == 1 and stack.lines[0].text >= FIRST_WIDE  # of a spaced-out word
        if not (is_letter or _overlapped(stack, columns)) and len(columns) < max(counts):
            columns = sorted([*columns, (stack.left, stack.right)])
    return columns


def _overlapped(stack: _Stack, columns: list[Span]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if stack.left < right and stack.right > left]


def _placed(row: Row, columns: list[Span]) -> dict[int, tuple[int, list[Line]]]:
    """Return a row's cells by their first column, each with its number of columns and its lines."""
    cells: dict[int, tuple[int, list[Line]]] = {}
    first = end = 0
    for stack in row:
        own = _overlapped(stack, columns) or [
            min(range(len(columns)), key=lambda at: max(columns[at][0] - stack.right, stack.left - columns[at][1]))
        ]
        first, end = own[0] if own[0] >= end else first, max(end, own[-1] + 1)
        cells[first] = end - first, [*cells.get(first, (0, []))[1], *stack.lines]
    return cells


def _grid(rows: list[Row]) -> Grid | None:
    if sum(len(row) > 1 for row in rows) < MIN_ROWS:
        return None
    columns = _columns(rows)
    placed = [_placed(row, columns) for row in rows]
    fitting = sum(
        len(cells) == len(row) > 1 and all(span == 1 for span, _ in cells.values())
        for row, cells in zip(rows, placed, strict=True)
    )
    if fitting < max(MIN_ROWS - 1, MIN_FITTING_SHARE * sum(len(row) > 1 for row in rows[1:])):
        return None
    if _is_other_than_table(rows, columns):
        return None
    edges = [columns[0][0], *((a[1] + b[0]) / 2 for a, b in pairwise(columns)), columns[-1][1]]
    cells = [list(_cells(row, columns)) for row in _with_wrapped_rows_joined(placed)]
    return Grid(cells, edges, _extent(rows[-1])[0], _extent(rows[0])[1], rows[-1][0].lines[0].size, False)


def _is_other_than_table(rows: list[Row], columns: list[Span]) -> bool:
    """Return whether aligned text is a list, a table of contents, a program, or prose in columns."""
    rows = [row for row in rows if len(row) > 1]
    firsts, lasts = ([row[at].lines[0] for row in rows] for at in (0, -1))
    half = len(rows) / 2
    if len(columns) == 2 and sum(bool(_MARKER.fullmatch(line.text)) for line in firsts) > half:
        return sum(bool(FIGURE.fullmatch(line.text)) for line in lasts) <= half
    texts = [[stack.lines[-1].text for stack in row] for row in rows]
    if sum(any(_LEADERS.search(text) or _CODE.search(text) for text in row) for row in texts) > half:
        return True
    return median(min(each.lines[0].width / each.lines[0].size for each in row) for row in rows) > MIN_PROSE_WIDTH


def _with_wrapped_rows_joined(
    rows: list[dict[int, tuple[int, list[Line]]]],
) -> list[dict[int, tuple[int, list[Line]]]]:
    """Join to the row above each row that only continues its cells, as when a table is drawn line by line."""
    joined = rows[:1]
    for row in rows[1:]:
        above = joined[-1]
        is_sequel = len(row) < len(above) and all(
            column in above and _goes_on(above[column][1][-1], lines[0]) for column, (_, lines) in row.items()
        )
        if is_sequel:
            for column, (_, lines) in row.items():
                above[column][1].extend(lines)
        else:
            joined.append(row)
    return joined


def _goes_on(above: Line, line: Line) -> bool:
    return (
        above.bottom - line.top < MAX_LEADING * line.size
        and above.width > max(5 * line.size, line.width - line.size)
        and not (FIGURE.fullmatch(line.text) or line.text[0].isupper())
    )


def _cells(row: dict[int, tuple[int, list[Line]]], columns: list[Span]) -> Iterator[Cell]:
    at = 0
    while at < len(columns):
        span, lines = row.get(at, (1, []))
        yield Cell(cell_text(lines, columns[at + span - 1][1] - columns[at][0]), 1, span)
        at += span

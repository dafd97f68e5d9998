"""The tables that a page's rules show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from longline.extract.pdf.lattice import Lattice
from longline.extract.pdf.layer import TextLayer
from longline.extract.pdf.lines import FIGURE, Block, Grid, Line, cell_text
from longline.structure import Cell, Merge

MAX_LATTICES = 100  # on one page
MIN_FILLED_SHARE = 0.2  # of its cells: an emptier lattice is a chart, unless one of its rows is all written
MAX_LAYOUT_ROWS = 2  # a lattice of so few rows with a long text in one cell only frames the page
MIN_LAYOUT_LINES = 20
MIN_UNRULED_ROWS = 3  # lines in one row of a lattice, from which each may be a row
MAX_UNRULED_ROWS = 300
TOUCHING = 0.05  # of an em

Contents = dict[Merge, list[Line]]


def with_ruled_tables(blocks: list[Block], lattices: list[Lattice], layer: TextLayer) -> list[Block]:
    """Replace the text inside each lattice by a table, which stands where the first of that text stood."""
    for lattice in lattices[-MAX_LATTICES:]:
        contents: Contents = defaultdict(list)
        others: list[Block] = []
        position = 0
        for block in blocks:
            for cell, part in _parts(block, lattice, layer):
                if cell and isinstance(part, Line):
                    position = position if contents else len(others)
                    contents[cell].append(part)
                else:
                    others.append(part)
        if contents and _is_table(rows := _rows(lattice, contents), contents):
            size = median(lines[0].size for lines in contents.values())
            others.insert(position, Grid(rows, lattice.xs, -lattice.ys[-1], -lattice.ys[0], size, True))
            blocks = others
    return blocks


def _parts(block: Block, lattice: Lattice, layer: TextLayer) -> Iterator[tuple[Merge | None, Block]]:
    """Cut a line where it passes from one cell to another, and yield each part with its cell."""
    is_apart = -block.top > lattice.ys[-1] or -block.bottom < lattice.ys[0]
    if is_apart or isinstance(block, Grid) or layer.is_slanted(block):
        yield None, block
        return
    if block.start < 0:
        yield lattice.cell_at((block.left + block.right) / 2, block.middle), block
        return
    start, end, edge, current = block.start, block.start, 0.0, None
    for at, (left, bottom, right, top) in layer.glyphs(block):
        cell = lattice.cell_at((left + right) / 2, (bottom + top) / 2)
        # Text that overflows its cell, as in a sheet, stays whole.
        if at == block.start:
            current = cell
        elif cell != current and (at > end or abs(left - edge) > TOUCHING * block.size):
            yield current, layer.part(block, start, end)
            start, current = at, cell
        end, edge = at + 1, right
    yield current, layer.part(block, start, end)


def _rows(lattice: Lattice, contents: Contents) -> list[list[Cell]]:
    cells = sorted(set(lattice.cells.values()))
    by_row = {row: list(own) for row, own in groupby(cells, lambda cell: cell.row)}
    rows: list[list[Cell]] = []
    for number in range(lattice.rows):
        own = by_row.get(number, [])
        texts = [_in_order(contents.get(cell, [])) for cell in own]
        is_whole = all(cell.rows == 1 for cell in own) and sum(c.columns for c in own) == lattice.columns
        widths = [lattice.xs[cell.column + cell.columns] - lattice.xs[cell.column] for cell in own]
        rows += (
            [
                Cell(cell_text(lines, width), cell.rows, cell.columns)
                for cell, width, lines in zip(own, widths, row, strict=True)
            ]
            for row in (_unruled_rows(texts) if is_whole else [texts])
        )
    return rows


def _in_order(lines: list[Line]) -> list[Line]:
    """Return a cell's lines from the top down. Those at one height stay as they were drawn."""
    is_upside_down = any(below.bottom > above.top - above.size / 2 for above, below in pairwise(lines))
    if not is_upside_down or all(len(line.text) == 1 for line in lines):  # or it is written downwards
        return lines
    return sorted(lines, key=lambda line: -line.middle // line.size)


def _unruled_rows(cells: list[list[Line]]) -> list[list[list[Line]]]:
    """Divide a row that has no rules inside it, if a column of figures and the first column show its rows."""
    figures = max(
        (lines for lines in cells[1:] if all(FIGURE.fullmatch(line.text) for line in lines)),
        key=len,
        default=[],
    )
    if not MIN_UNRULED_ROWS <= len(figures) <= MAX_UNRULED_ROWS or not _is_stack(figures):
        return [cells]
    if not all(any(map(figure.is_beside, cells[0])) for figure in figures):
        return [cells]
    rows: list[list[list[Line]]] = [[[] for _ in cells] for _ in figures]
    for column, lines in enumerate(cells):
        for line in lines:
            rows[max(0, sum(figure.top > line.middle for figure in figures) - 1)][column].append(line)
    return rows


def _is_stack(lines: Sequence[Line]) -> bool:
    return all(above.middle > below.top for above, below in pairwise(lines))


def _is_table(rows: list[list[Cell]], contents: Contents) -> bool:
    if len(rows) <= MAX_LAYOUT_ROWS and max(map(len, contents.values())) >= MIN_LAYOUT_LINES:
        return False
    written = [sum(bool(cell.text) for cell in row) for row in rows]
    if len(rows) == 1:  # it may end the table of the page before
        return len(rows[0]) > 1
    is_filled = (
        sum(written) >= MIN_FILLED_SHARE * sum(map(len, rows)) and sum(count > 1 for count in written) > 1
    )
    return is_filled or any(count == len(row) > 1 for count, row in zip(written, rows, strict=True))

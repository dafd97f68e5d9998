"""The data tables of an HTML page, told from the tables that only lay it out."""

import re
from collections import defaultdict
from functools import cached_property

from longline.extract.layout import Box, Layout, collapse_spaces, lay_out
from longline.structure import Cell, Table

MAX_CELL_LENGTH = 400  # characters: a longer cell that is also most of its table is a column of the page
MAX_CELL_BLOCKS = 40

_DIGITS = re.compile(r"\s*(\d{1,5})")
_NOT_IN_DATA = "table table tr + tr, h1, h2, article, nav, form, iframe"


class DataTables:
    """Reads the tables of one layout, each when it is asked for."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    @cached_property
    def _rows(self) -> dict[Box, dict[Box, list[tuple[Box, str | None]]]]:
        """The cells of each row of each table."""
        tables: defaultdict[Box, dict[Box, list[tuple[Box, str | None]]]] = defaultdict(dict)
        for cell in self._layout.cells:
            if (row := cell[0].parent) and (section := row.parent):
                tables[section.parent or section].setdefault(row, []).append(cell)
        return tables

    def read(self, box: Box) -> Table | None:
        """Return the table that a box is, or None if it only lays out the page."""
        rows = self._rows.get(box, {})
        if sum(len(cells) > 1 for cells in rows.values()) < 2:
            return None
        is_headed = any(cell.tag == "th" for cells in rows.values() for cell, _ in cells)
        if box.attributes.get("role") in ("presentation", "none") and not is_headed:
            return None
        holders = (cell for cells in rows.values() for cell, text in cells if text is None)
        if any(_holds_a_page(cell, is_headed) for cell in holders):
            return None
        cells = [[_cell(cell, text, row) for cell, text in own] for row, own in rows.items()]
        lengths = [len(cell.text) for row in cells for cell in row]
        if not is_headed and max(lengths) > max(MAX_CELL_LENGTH, sum(lengths) / 2):
            return None
        if sum(sum(bool(cell.text) for cell in row) > 1 for row in cells) < (1 if is_headed else 2):
            return None
        caption = next((_text_of(each) for each in self._captions if each.parent is box), "")
        return Table.of_cells(cells, caption)

    @cached_property
    def _captions(self) -> list[Box]:
        return [box for box in self._layout.boxes if box.tag == "caption"]


def _holds_a_page(cell: Box, is_headed: bool) -> bool:
    """Return whether a cell holds what belongs to a page and not to a datum, such as a headline or a table."""
    if cell.end - cell.start > MAX_CELL_BLOCKS:
        return True
    return not is_headed and cell.node is not None and cell.node.css_first(_NOT_IN_DATA) is not None


def _cell(box: Box, text: str | None, row: Box) -> Cell:
    text = _text_of(box) if text is None else collapse_spaces(text).strip()
    is_header = box.tag == "th" or (row.parent is not None and row.parent.tag == "thead")
    attributes = box.attributes
    if "rowspan" not in attributes and "colspan" not in attributes:
        return Cell(text, 1, 1, is_header)
    return Cell(text, _span(attributes.get("rowspan")), _span(attributes.get("colspan")), is_header)


def _span(attribute: str | None) -> int:
    return int(found[1]) if (found := _DIGITS.match(attribute or "")) else 1


def _text_of(box: Box) -> str:
    return "\n".join(block.text for block in lay_out(box.node).blocks) if box.node else ""

"""A document's data tables, with every cell under its header."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from operator import itemgetter
from typing import NamedTuple

from longline.model import Document
from longline.structure import Element, Heading, Paragraph, Place, Table
from longline.structure.labels import is_label
from longline.structure.rows import SAMPLE_ROWS, filled
from longline.tabular.body import Body, bodies_of, is_calendar
from longline.tabular.names import GROUP_NAMES, distinct_names, is_chinese
from longline.tabular.properties import properties_of

MAX_NOTE_LENGTH = 120  # characters, of a line beside a table that may be about it
NOTE_REACH = 3  # lines above a table, and under it
MAX_POSITIONS_PER_CELL = 100  # a grid that is emptier than this is no table
MIN_UNHEADED_ROWS = 2
MAX_DATUM_LENGTH = 40  # characters, of the cells that show a table with no header to hold data

_DIGIT = re.compile(r"\d")


class DataTable(NamedTuple):
    """The rows of one table, with merged cells filled in, and where the table stands in its document."""

    headers: list[str]  # distinct, and none is blank
    rows: list[list[str]]  # each as long as the headers
    caption: str = ""
    heading: str = ""  # of the section that it is in
    anchor: str = ""  # of that heading
    place: str | None = None  # the page or sheet on which it begins
    above: tuple[str, ...] = ()  # the short lines just before it, the nearest first
    notes: tuple[str, ...] = ()  # its rows that are notes, and the short lines just after it
    is_properties: bool = False  # its one row is made of labels and values


def data_tables(document: Document) -> list[DataTable]:
    """Return those of a document's tables that hold data, in order."""
    if not any(mark.kind == "table" for mark in document.marks):
        return []
    elements = document.elements
    tables: list[DataTable] = []
    heading, place = Heading(""), None
    names: list[str] = []  # of the last table, which one with no header may go on with
    for at, element in enumerate(elements):
        if isinstance(element, Heading):
            heading, names = element, []
        elif isinstance(element, Place):
            place = element.name
            if document.place_kind == "sheet":
                heading, names = Heading(""), []
        elif isinstance(element, Table):
            above = _short_lines(elements[max(0, at - NOTE_REACH) : at][::-1])
            below = _short_lines(elements[at + 1 : at + 1 + NOTE_REACH])
            is_sequel = at > 0 and isinstance(elements[at - 1], Place | Table) and not element.caption
            for body in _data_in(element, names if is_sequel else []):
                names = body.names
                headers, rows = _arranged(body)
                caption = body.title or element.caption
                table = DataTable(
                    headers, rows, caption, heading.text, heading.anchor, place, above, (*body.notes, *below)
                )._replace(is_properties=body.is_properties)
                # A grid with frozen columns is drawn twice.
                if not (tables and tables[-1][:6] == table[:6]):
                    tables.append(table)
    return tables


def _short_lines(elements: Sequence[Element]) -> tuple[str, ...]:
    texts = (each.text if isinstance(each, Paragraph) else "" for each in elements)
    return tuple(takewhile(lambda text: 0 < len(text) <= MAX_NOTE_LENGTH, texts))


def _data_in(table: Table, earlier_names: list[str]) -> Iterator[Body]:
    """Yield the parts of a table that hold data. One with no header takes the earlier names if they fit."""
    width = max(map(len, table.rows))
    if width * len(table.rows) > MAX_POSITIONS_PER_CELL * sum(map(len, table.rows)):
        return
    goes_on = not table.header_rows and len(earlier_names) == width > 2
    if not (table.header_rows or goes_on) and (pairs := properties_of(table)):
        yield Body([label for label, _ in pairs], rows=[[value for _, value in pairs]], is_properties=True)
        return
    for body in bodies_of(table):
        if goes_on and not any(body.names):
            body.names = earlier_names
        if body.rows and _is_data(body):
            yield body


def _is_data(body: Body) -> bool:
    sample = body.rows[:SAMPLE_ROWS]
    if len(body.names) == 1:
        return is_label(body.names[0])
    if any(body.names):
        # A blank form has at most its rows' numbers or labels.
        return not is_calendar(body.names, sample) and any(filled(row) > 1 for row in body.rows)
    has_figures = any(
        4 * sum(1 for text in column if len(text) <= MAX_DATUM_LENGTH and _DIGIT.search(text))
        >= 3 * len(sample)
        for column in list(zip(*sample, strict=True))[len(body.names) == 2 :]
    )
    full = [row for row in sample if 2 * filled(row) > len(row)]
    return has_figures and len(full) >= max(MIN_UNHEADED_ROWS, len(sample) / 2)


def _arranged(body: Body) -> tuple[list[str], list[list[str]]]:
    """Return the headers and the rows, without idle columns, with each row's group, and one thing to a row."""
    names, rows = body.names, body.rows
    kept = [at for at in range(len(names)) if not _is_idle(at, names, rows)]
    if 1 < len(kept) < len(names):
        pick = itemgetter(*kept)
        names, rows = list(pick(names)), [list(pick(row)) for row in rows]
    if (period := _period(names)) < len(names):
        parts = (row[left : left + period] for left in range(0, len(names), period) for row in rows)
        return distinct_names(names[:period]), [part for part in parts if any(part)]
    if len(set(body.bands.values())) > 1 and 0 in body.bands:
        names = [*names, GROUP_NAMES[is_chinese("".join(names))]]
        for start, end in pairwise([*body.bands, len(rows)]):
            for row in rows[start:end]:
                row.append(body.bands[start])
    return distinct_names(names), rows


def _is_idle(at: int, names: list[str], rows: list[list[str]]) -> bool:
    """Return whether a column is mere spacing, or the rest of the cells that are merged from its left."""
    if at and names[at] in ("", names[at - 1]):
        return all(row[at] in ("", row[at - 1]) for row in rows)
    return not names[at] and not any(row[at] for row in rows)


def _period(names: list[str]) -> int:
    """Return after how many columns the same names begin again, as in a long list that is set in two halves."""
    period = names.index(names[0], 1) if names[0] and names[0] in names[1:] else len(names)
    return period if period > 1 and names == names[:period] * (len(names) // period) else len(names)

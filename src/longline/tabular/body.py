"""A table's rows of data, told from the bands, notes and repeated headers among them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from longline.structure import Merge, Table
from longline.structure.labels import are_labels
from longline.structure.rows import FOOTNOTE, SAMPLE_ROWS, has_figures, header_evidence, is_figure, is_note
from longline.tabular.names import tidy_name

MAX_BAND_LENGTH = 60  # characters: a longer line across a table is a note
MAX_FILLED_LENGTH = 20_000_000  # characters that one table's merged cells may add

_NUMBERED = re.compile(r"[(（]?[一二三四五六七八九十]+[、)）.]|[IVX]+\. |第.{1,3}[类部章]")
_WEEKDAY = re.compile(
    r"(?:星期|周)?[一二三四五六日天]|[mtwfs]|(?:mo|tu|we|th|fr|sa|su)[a-z]{0,7}\.?", re.IGNORECASE
)
_TOTAL = re.compile("[合总小共]计|total", re.IGNORECASE)
_PAGER = re.compile(
    r"[上下]一?页|[首尾末]页|\b(?:next|prev|previous|page \d+)\b|^\W*+1\s++2\b", re.IGNORECASE
)


@dataclass(slots=True)
class Body:
    """Rows of equal length under one header. A table has another wherever a new header follows a band."""

    names: list[str]  # as written: they may be blank or repeated
    title: str = ""  # the band above a header that is not the table's first
    rows: list[list[str]] = field(default_factory=list)
    bands: dict[int, str] = field(default_factory=dict)  # by the index of the row that follows
    notes: list[str] = field(default_factory=list)
    is_properties: bool = False  # its one row is made of labels and values, such as a notice's number


def bodies_of(table: Table) -> Iterator[Body]:
    """Yield a table's rows with their merged cells filled in."""
    width = max(map(len, table.rows))
    merges = list(_affordable(table, width))
    grid = Table(table.rows, 0, merges).grid()
    header = grid[: table.header_rows]
    body, header_end = Body(_names(header) or [""] * width), table.header_rows
    starting: defaultdict[int, list[Merge]] = defaultdict(list)
    for merge in merges:
        starting[merge.row].append(merge)
    spans = {each.row: each.columns for each in merges if each.rows == 1}
    covered = {at for each in merges for at in range(each.row, each.row + each.rows) if each.rows > 1}
    is_numbered = _is_numbered(grid[table.header_rows :])
    for at in range(table.header_rows, len(grid)):
        row, own = grid[at], table.rows[at]
        if at < header_end or row in header:
            continue
        if width > 1 and at not in covered and (line := _line(own, spans.get(at, 1), width, is_numbered)):
            if _is_remark(line):
                body.notes.append(line)
            else:
                body.bands[len(body.rows)] = line
        elif (
            body.rows
            and len(body.rows) in body.bands
            and (count := _new_header_rows(table, at, starting, body.names))
        ):
            title = body.bands.pop(len(body.rows))
            yield body
            header = grid[at : (header_end := at + count)]
            body = Body(_names(header), title)
        elif at == len(grid) - 1 and header and is_note(own) and not _TOTAL.search(own[0]):
            body.notes.append(" ".join(filter(None, own)))
        else:
            body.rows.append(row)
    if last := body.bands.pop(len(body.rows), None):
        body.notes.append(last)
    yield body


def is_calendar(names: list[str], rows: list[list[str]]) -> bool:
    """Return whether a table is the days of a month under those of the week."""
    is_week = len(names) == 7 and all(map(_WEEKDAY.fullmatch, names))
    return is_week and all(text[0].isdigit() and ":" not in text for row in rows[:2] for text in row if text)


def _affordable(table: Table, width: int) -> Iterator[Merge]:
    """Yield the merged cells, cut to the columns that hold text, for as long as filling them in costs little."""
    length = 0
    for merge in table.merges:
        merge = merge._replace(columns=min(merge.columns, width - merge.column))
        length += merge.rows * merge.columns * len(table.rows[merge.row][merge.column])
        if length <= MAX_FILLED_LENGTH:
            yield merge


def _names(header: list[list[str]]) -> list[str]:
    return [
        " ".join(dict.fromkeys(filter(None, map(tidy_name, texts)))) for texts in zip(*header, strict=True)
    ]


def _is_remark(line: str) -> bool:
    """Return whether a line across a table is a note or a pager, and so names no group of rows."""
    if len(line) > MAX_BAND_LENGTH or line.endswith("。") or not any(map(str.isalnum, line)):
        return True
    return bool(FOOTNOTE.match(line) or _PAGER.search(line))


def _is_numbered(rows: list[list[str]]) -> bool:
    """Return whether the rows begin with figures, so that one that begins with words is none of them."""
    sample = [row[0] for row in rows[:SAMPLE_ROWS] if any(row[1:]) and row[0] != row[-1]]
    return bool(sample) and all(map(is_figure, sample))


def _line(row: list[str], span: int, width: int, is_numbered: bool) -> str:
    """Return a row's text if it is a line across the table, and not a row of which only one cell is known."""
    if row.count("") != len(row) - 1:
        return ""
    text = max(row)
    if (span > 1 and (2 * span > width or row[0])) or not any(map(str.isalnum, text)):
        return text
    is_set_off = (
        FOOTNOTE.match(text) or _NUMBERED.match(text) or is_note(row) or (is_numbered and not is_figure(text))
    )
    return text if row[0] and is_set_off else ""


def _new_header_rows(table: Table, at: int, starting: dict[int, list[Merge]], earlier: list[str]) -> int:
    """Count the rows of a header that begins at a row and takes the earlier one's place. Mostly there is none."""
    rows = table.rows[at : at + SAMPLE_ROWS]
    names = set(rows[0]) - {""}
    if len(names) < 2 or has_figures(rows[0]) or not are_labels(names):
        return 0
    if header_evidence(rows, 0) <= 0 and names.isdisjoint(earlier):
        return 0
    merges = [each._replace(row=row) for row in range(len(rows)) for each in starting.get(at + row, ())]
    return Table.of_grid(rows, merges).header_rows

"""The parser of .xlsb workbooks, whose parts are the binary records of [MS-XLSB].

Calamine gives no formats or comments, and refuses the files of early versions of Excel 2007.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import IntEnum
from struct import Struct, pack, unpack, unpack_from
from typing import Any

from longline.extract.sheets.number_formats import BUILT_IN
from longline.extract.sheets.package import Package
from longline.extract.sheets.sheet import Sheet, between
from longline.extract.sheets.values import Display, one_line, plain


class Record(IntEnum):
    """The kinds of record that are read, other than cells."""

    ROW = 0
    SHARED_STRING = 19
    FORMAT = 44
    STYLE = 47
    WORKBOOK_PROPERTIES = 153
    SHEET = 156
    MERGE = 176
    CELL_STYLES = 617
    COMMENT_AUTHOR = 632
    COMMENT = 635
    COMMENT_TEXT = 637


# The kinds of cell, where the second of a pair is a formula's result.
_PACKED, _SHARED, _RICH = 2, 7, 62
_REAL, _TEXT, _BOOLEAN = (5, 9), (6, 8), (4, 10)
_LAST_CELL = 11
# These leave out the column, and follow the cell before them. Each is the kind of cell that is 11 lower.
_SHORT_CELLS = range(12, 19)
_COLUMN_AND_STYLE = Struct("<IH")


def read_xlsb(package: Package, display: Display) -> Iterator[Sheet]:
    workbook, relations = list(_records(package.read(package.workbook))), package.relations(package.workbook)
    display.is_from_1904 = any(kind == Record.WORKBOOK_PROPERTIES and body[0] & 1 for kind, body in workbook)
    strings = [
        one_line(_text(body, 1))
        for part in package.related(package.workbook, "sharedStrings")[:1]
        for kind, body in _records(package.read(part))
        if kind == Record.SHARED_STRING
    ]
    shows = dict(enumerate(map(display.by, _format_codes(package))))
    names = {}
    for body in (body for kind, body in workbook if kind == Record.SHEET):
        at = 8 if body[14:16] != b"\0\0" else 12  # early versions have one more number before the id
        if relation := relations.get(key := _text(body, at)):
            names[relation.part] = _text(body, at + 4 + 2 * len(key))
    if not names:
        raise ValueError("no sheets")
    for part, name in names.items():
        sheet = _read_sheet(name, package.read(part), strings, shows)
        sheet.notes = [*package.drawn_texts(part), *_comments(package, part)]
        yield sheet


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each record's kind and body. The kind and the length take seven bits from each of their bytes."""
    at, end = 0, len(data)
    while at < end:
        if (kind := data[at]) > 127:
            at += 1
            kind = kind & 127 | data[at] << 7
        at += 1
        length, shift = data[at] & 127, 7
        while data[at] > 127 and shift < 28:
            at += 1
            length, shift = length | (data[at] & 127) << shift, shift + 7
        at += 1 + length
        if at > end:
            raise ValueError("a record is cut short")
        yield kind, data[at - length : at]


def _text(body: bytes, at: int) -> str:
    return body[at + 4 : at + 4 + 2 * unpack_from("<I", body, at)[0]].decode("utf-16-le", "replace")


def _format_codes(package: Package) -> Iterator[str]:
    """Yield the format code of each style that a cell can have."""
    codes, is_of_cells = dict(BUILT_IN), False
    for part in package.related(package.workbook, "styles")[:1]:
        for kind, body in _records(package.read(part)):
            is_of_cells |= kind == Record.CELL_STYLES
            if kind == Record.FORMAT:
                codes[unpack_from("<H", body)[0]] = _text(body, 2)
            elif kind == Record.STYLE and is_of_cells:
                yield codes.get(unpack_from("<H", body, 2)[0], "")


def _read_sheet(name: str, data: bytes, strings: list[str], shows: dict[int, Callable[[Any], str]]) -> Sheet:
    cells: dict[int, dict[int, str]] = defaultdict(dict)
    merges, row, column = [], 0, -1
    for kind, body in _records(data):
        if kind in _SHORT_CELLS:
            kind, body = kind - _LAST_CELL, pack("<I", column + 1) + body
        if 0 < kind <= _LAST_CELL or kind == _RICH:
            column, style = _COLUMN_AND_STYLE.unpack_from(body)
            if text := _cell_text(kind, body, strings, shows.get(style, plain)):
                cells[row][column] = text
        elif kind == Record.ROW:
            row, column = unpack_from("<I", body)[0], -1
        elif kind == Record.MERGE:
            top, bottom, left, right = unpack_from("<4I", body)
            merges.append(between(top, left, bottom, right))
    return Sheet.of_cells(name, cells, merges, [])


def _cell_text(kind: int, body: bytes, strings: list[str], show: Callable[[Any], str]) -> str:
    if kind == _SHARED:
        return strings[int.from_bytes(body[8:12], "little")]
    if kind == _PACKED:
        (bits,) = unpack_from("<i", body, 8)
        number = float(bits >> 2) if bits & 2 else unpack("<d", pack("<ii", 0, bits & ~3))[0]
        return show(number / 100 if bits & 1 else number)
    if kind in _REAL:
        return show(unpack_from("<d", body, 8)[0])
    if kind in _TEXT or kind == _RICH:
        return one_line(_text(body, 8 + (kind == _RICH)))
    return plain(bool(body[8])) if kind in _BOOLEAN else ""


def _comments(package: Package, sheet: str) -> Iterator[str]:
    yield from (threaded := package.threaded_comments(sheet))
    for part in package.unread(sheet, "comments"):
        authors, is_stand_in = [], False
        for kind, body in _records(package.read(part)):
            if kind == Record.COMMENT_AUTHOR:
                authors.append(_text(body, 0))
            elif kind == Record.COMMENT and threaded:
                is_stand_in = authors[unpack_from("<I", body)[0]].startswith("tc=")
            elif kind == Record.COMMENT_TEXT and not is_stand_in:
                yield _text(body, 1)

"""The parser of .xls workbooks. Calamine reads the values, and the rest is taken from the records of [MS-XLS]."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from struct import error as StructError
from struct import iter_unpack, unpack_from
from typing import Any

import olefile
from python_calamine import CalamineWorkbook

from longline.extract.sheets.grids import FormattedCell, read_grid
from longline.extract.sheets.number_formats import BUILT_IN
from longline.extract.sheets.sheet import Sheet, between
from longline.extract.sheets.values import Display, plain
from longline.structure import Merge

_BEGIN, _END, _CONTINUE = 0x809, 0x0A, 0x3C
_FROM_1904, _SHEET, _FORMAT, _STYLE = 0x22, 0x85, 0x41E, 0xE0
_NUMBERS = (0x203, 0x27E, 0x06)  # a real number, a packed one, and a formula's result
_RUN_OF_NUMBERS, _MERGES, _TEXT_OBJECT = 0xBD, 0xE5, 0x1B6
_EXCEL_97 = b"\x00\x06"


@dataclass(slots=True)
class _Look:
    """What a sheet shows besides its values."""

    formatted: list[FormattedCell] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_xls(data: bytes, display: Display) -> Iterator[Sheet]:
    with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
        looks = {}
        # Calamine accepts some containers that olefile does not, and those of Excel 95 have no such stream.
        with suppress(OSError, StructError, IndexError), olefile.OleFileIO(BytesIO(data)) as container:
            looks = _looks(container.openstream("Workbook").read(), display)
        for name in book.sheet_names:
            look = looks.get(name) or _Look()
            sheet = read_grid(book, name, look.formatted, look.merges)
            sheet.notes = look.notes
            yield sheet


def _records(stream: bytes, at: int, end: int) -> Iterator[tuple[int, bytes]]:
    """Yield the kind and body of each record of the workbook's or a sheet's part, without its charts' records."""
    depth = 0
    while at + 4 <= end:
        kind, length = unpack_from("<HH", stream, at)
        at += 4 + length
        if kind == _BEGIN:
            depth += 1
        elif kind == _END:
            if (depth := depth - 1) <= 0:
                return
        elif depth == 1:
            yield kind, stream[at - length : at]


def _text(flagged: bytes, length: int) -> str:
    """Decode characters whose first byte says whether they take two bytes each or one."""
    if flagged[0] & 1:
        return flagged[1 : 1 + 2 * length].decode("utf-16-le", "replace")
    return flagged[1 : 1 + length].decode("latin-1")


def _looks(stream: bytes, display: Display) -> dict[str, _Look]:
    if stream[4:6] != _EXCEL_97:
        return {}
    codes, styles, names = dict(BUILT_IN), [], {}
    for kind, body in _records(stream, 0, len(stream)):
        if kind == _FROM_1904:
            display.is_from_1904 = bool(body[0])
        elif kind == _FORMAT:
            number, length = unpack_from("<HH", body)
            codes[number] = _text(body[4:], length)
        elif kind == _STYLE:
            styles.append(unpack_from("<H", body, 2)[0])
        elif kind == _SHEET:
            names[unpack_from("<I", body)[0]] = _text(body[7:], body[6])
    every = enumerate(display.by(codes.get(number, "")) for number in styles)
    shows = {style: show for style, show in every if show is not plain}
    starts = sorted(names)
    return {
        names[start]: _look(_records(stream, start, min(end, len(stream))), shows)
        for start, end in zip(starts, [*starts[1:], len(stream)], strict=False)
    }


def _look(records: Iterator[tuple[int, bytes]], shows: dict[int, Callable[[Any], str]]) -> _Look:
    look, awaited = _Look(), 0
    for kind, body in records:
        if kind in _NUMBERS:
            row, column, style = unpack_from("<3H", body)
            if style in shows:
                look.formatted.append((row, column, shows[style]))
        elif kind == _RUN_OF_NUMBERS:
            row, first = unpack_from("<HH", body)
            run = enumerate(iter_unpack("<H4x", body[4:-2]), first)
            look.formatted += [(row, column, shows[style]) for column, (style,) in run if style in shows]
        elif kind == _MERGES:
            corners = iter_unpack("<4H", body[2:])
            look.merges += [between(top, left, bottom, right) for top, bottom, left, right in corners]
        elif kind == _TEXT_OBJECT:  # a text box or a comment, whose characters are in the records that follow
            (awaited,) = unpack_from("<H", body, 10)
            look.notes.append("")
        elif kind == _CONTINUE and awaited > 0 and body:
            look.notes[-1] += _text(body, awaited)
            awaited -= (len(body) - 1) >> (body[0] & 1)
    return look

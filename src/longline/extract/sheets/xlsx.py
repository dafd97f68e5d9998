"""The parser of .xlsx workbooks.

Calamine reads the values. Formats and merged cells are picked out of a sheet's XML with patterns, which is
several times as fast as parsing it again.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from longline.extract import xml
from longline.extract.properties import MAX_PART_BYTES
from longline.extract.sheets.grids import FormattedCell, read_grid
from longline.extract.sheets.number_formats import BUILT_IN
from longline.extract.sheets.package import Package
from longline.extract.sheets.sheet import Sheet, between, closed_up
from longline.extract.sheets.values import Display, plain

SMALL_GRID = 500_000  # cells, which cost little even if nearly all are empty

_Shows = dict[bytes, Callable[[Any], str]]

_CELL = re.compile(rb"<(?:\w+:)?(c|row)\b([^<>]*)>")
_ATTRIBUTE = re.compile(rb"""\s([rs])=["']([A-Z]{0,3})(\d{1,7})["']""")
_USUAL_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})" s="(\d+)"(?: t="n")?>')
_UNUSUAL_CELL = re.compile(rb'<c (?!r="\w+"(?: s="\d+")?(?: t="\w+")? ?/?>)')
_MERGE = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})""")
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d')
_ROW = re.compile(rb' r="[A-Z]{0,3}(\d{1,7})"')
_REFERENCE = re.compile(rb'( r="|mergeCell ref=")([A-Z]{0,3})(\d{1,7})(?::([A-Z]{1,3})(\d{1,7}))?"')
_ESCAPE = re.compile(r"_x([0-9A-F]{4})_")


def read_xlsx(data: bytes, package: Package, display: Display) -> Iterator[Sheet]:
    workbook, relations = package.parse(package.workbook), package.relations(package.workbook)
    display.is_from_1904 = any(
        each.get("date1904") in ("1", "true") for each in xml.named(workbook, "workbookPr")
    )
    parts = {
        each.get("name"): relations.get(xml.attribute(each, "id")) for each in xml.named(workbook, "sheet")
    }
    shows = _shows(package, display)
    with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
        for name in book.sheet_names:
            if relation := parts.get(name):
                sheet = _read_sheet(book, name, package, relation.part, shows)
                sheet.notes = [*package.drawn_texts(relation.part), *_comments(package, relation.part)]
                yield sheet
            else:
                yield read_grid(book, name, [], [])


def _shows(package: Package, display: Display) -> _Shows:
    """Return what shows the values of each style that has a format, by the style's number."""
    for styles in map(package.parse_extra, package.related(package.workbook, "styles")):
        codes = {str(number): code for number, code in BUILT_IN.items()}
        for listed in xml.named(styles, "numFmts"):
            codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in listed}
        used = (each.get("numFmtId", "") for listed in xml.named(styles, "cellXfs") for each in listed)
        shows = (display.by(codes.get(number, "")) for number in used)
        return {b"%d" % style: show for style, show in enumerate(shows) if show is not plain}
    return {}


def _read_sheet(book: CalamineWorkbook, name: str, package: Package, part: str, shows: _Shows) -> Sheet:
    if package.archive.getinfo(package.name_of(part)).file_size > MAX_PART_BYTES:
        return read_grid(book, name, [], [])  # calamine needs no copy in memory
    markup = package.read(part)
    if _is_sparse(markup):
        markup = _closed_up(markup)
        book = _workbook_with(package, part, markup)
    merges = [
        between(int(top) - 1, _column(left), int(bottom) - 1, _column(right))
        for left, top, right, bottom in _MERGE.findall(markup, markup.rfind(b"sheetData"))
    ]
    return read_grid(book, name, _formatted(markup, shows) if shows else [], merges)


@lru_cache(maxsize=2**15)
def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _letters(column: int) -> bytes:
    return b"" if column < 0 else _letters(column // 26 - 1) + bytes([ord("A") + column % 26])


def _formatted(markup: bytes, shows: _Shows) -> Iterator[FormattedCell]:
    if b"<c r=" in markup and b"0" not in shows and not _UNUSUAL_CELL.search(markup):
        for found in _USUAL_CELL.finditer(markup):
            letters, number, style = found.groups()
            if style in shows:
                yield int(number) - 1, _column(letters), shows[style]
        return
    # A cell or row that does not say where it is follows the one before it.
    row = column = -1
    for found in _CELL.finditer(markup):
        attributes = {key: (letters, number) for key, letters, number in _ATTRIBUTE.findall(found[2])}
        letters, number = attributes.get(b"r", (b"", b""))
        if found[1] == b"row":
            row, column = int(number) - 1 if number else row + 1, -1
            continue
        row, column = (int(number) - 1, _column(letters)) if letters else (row, column + 1)
        if show := shows.get(attributes.get(b"s", (b"", b"0"))[1]):
            yield row, column, show


def _is_sparse(markup: bytes) -> bool:
    """Return whether a sheet's grid, all of which calamine allocates, has more cells than its XML has bytes."""
    last = _ROW.match(markup, max(markup.rfind(b' r="'), 0))
    width = max(map(_column, set(_FAR_COLUMN.findall(markup))), default=25) + 1
    return last is not None and int(last[1]) * width > max(SMALL_GRID, len(markup))


def _closed_up(markup: bytes) -> bytes:
    """Return a sheet's XML with each run of unused rows or columns shrunk to one."""
    found = _REFERENCE.findall(markup)
    rows = closed_up(int(number) for each in found for number in each[2::2] if number)
    columns = closed_up(_column(letters) for each in found for letters in each[1::2] if letters)

    def moved(letters: bytes, number: bytes) -> bytes:
        return b"%s%d" % (letters and _letters(columns[_column(letters)]), rows[int(number)] + 1)

    def rewritten(reference: re.Match[bytes]) -> bytes:
        end = b":" + moved(reference[4], reference[5]) if reference[4] else b""
        return b'%s%s%s"' % (reference[1], moved(reference[2], reference[3]), end)

    return _REFERENCE.sub(rewritten, markup)


def _workbook_with(package: Package, part: str, markup: bytes) -> CalamineWorkbook:
    """Open a copy of a workbook that holds one sheet, with this XML."""
    folder, _, name = package.workbook.rpartition("/")
    needed = ["_rels/.rels", package.workbook, f"{folder}/_rels/{name}.rels".lstrip("/")]
    with ZipFile(copy := BytesIO(), "w") as archive:
        for each in {*needed, *package.related(package.workbook, "styles", "sharedStrings")}:
            archive.writestr(each, package.read(each))
        archive.writestr(part, markup)
    return CalamineWorkbook.from_filelike(BytesIO(copy.getvalue()))


def _comments(package: Package, sheet: str) -> Iterator[str]:
    yield from (threaded := package.threaded_comments(sheet))
    for root in map(package.parse_extra, package.unread(sheet, "comments")):
        # Each thread has a stand-in for older versions of Excel, by an author named "tc=" and its id.
        authors = enumerate(xml.named(root, "author"))
        stand_ins = {str(at) for at, each in authors if threaded and (each.text or "").startswith("tc=")}
        for comment in xml.named(root, "comment"):
            if comment.get("authorId") not in stand_ins:
                runs = (run for text in comment for run in text if xml.name_of(run) != "rPh")
                text = "".join(each.text or "" for run in runs for each in xml.named(run, "t"))
                yield _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)

"""The parser of OpenDocument spreadsheets, which store the text that each cell shows beside its value."""

from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from longline.errors import UnreadableError
from longline.extract.properties import read_part
from longline.extract.reasons import ENCRYPTED
from longline.extract.sheets.sheet import Sheet, check_size
from longline.extract.sheets.values import Display, one_line
from longline.structure import Merge

# A repeated cell takes a few bytes of the file, and far more memory than an empty one.
REPEATED_CELL_COST = 20

_TABLE, _TEXT, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text", "office")
)
_SHEET, _ROW, _SHAPES = (_TABLE + name for name in ("table", "table-row", "shapes"))
_REPEATED, _HEIGHT, _WIDTH = (
    f"{_TABLE}number-{name}" for name in ("columns-repeated", "rows-spanned", "columns-spanned")
)
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}
_NUMBER, _DATE = f"{_OFFICE}value", f"{_OFFICE}date-value"


def read_ods(archive: ZipFile, display: Display) -> Iterator[Sheet]:
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in read_part(archive, manifest):
        raise UnreadableError(ENCRYPTED)
    reader = _SheetReader(display)
    for _, element in iterparse(BytesIO(read_part(archive, "content.xml"))):
        if (tag := element.tag) == _ROW:
            reader.add_row(element)
            element.clear()
        elif tag == _SHAPES:
            reader.notes += map(_floating_text, element)
        elif tag == _SHEET:
            yield Sheet.of_cells(element.get(f"{_TABLE}name", ""), reader.cells, reader.merges, reader.notes)
            reader = _SheetReader(display, reader.repeated)
            element.clear()


class _SheetReader:
    def __init__(self, display: Display, repeated: int = 0) -> None:
        self.cells: dict[int, dict[int, str]] = {}
        self.merges: list[Merge] = []
        self.notes: list[str] = []
        self.repeated = repeated
        self._stored = display.stored
        self._row = 0

    def add_row(self, row: Element) -> None:
        texts: dict[int, str] = {}
        column = 0
        for cell in row:
            attributes = cell.attrib
            count = max(int(attributes.get(_REPEATED, 1)), 1) if _REPEATED in attributes else 1
            if text := self._cell_text(cell):
                texts[column] = text
                if count > 1:
                    self._count_repeats(count)
                    texts |= dict.fromkeys(range(column, column + count), text)
                if _HEIGHT in attributes or _WIDTH in attributes:
                    height, width = (max(int(attributes.get(each, 1)), 1) for each in (_HEIGHT, _WIDTH))
                    self.merges.append(Merge(self._row, column, height, width))
            column += count
        count = max(int(row.get(f"{_TABLE}number-rows-repeated", 1)), 1)
        if texts:
            self._count_repeats((count - 1) * len(texts))
            self.cells |= dict.fromkeys(range(self._row, self._row + count), texts)
        self._row += count

    def _count_repeats(self, cells: int) -> None:
        self.repeated += cells
        check_size(self.repeated * REPEATED_CELL_COST)

    def _cell_text(self, cell: Element) -> str:
        shown = ""
        for child in cell:
            if child.tag in _PARAGRAPHS:
                shown += " " + (_text(child) if len(child) else child.text or "")
            else:
                self.notes.append(_floating_text(child))
        shown = one_line(shown)
        stored = cell.get(_NUMBER) or cell.get(_DATE, "").removesuffix("T00:00:00").replace("T", " ")
        if shown and stored and stored != shown:
            self._stored[stored] = None
        return shown or stored or cell.get(f"{_OFFICE}string-value", "")


def _text(element: Element) -> str:
    inner = ((_SPACES.get(child.tag) or _text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def _floating_text(shape: Element) -> str:
    """Return the text of a comment, a text box or another shape."""
    return _text(shape) if shape.tag in _PARAGRAPHS else "\n".join(filter(None, map(_floating_text, shape)))

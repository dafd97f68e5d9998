"""The parsers of spreadsheets, which keep the name of each sheet."""

from io import BytesIO
from xml.etree.ElementTree import Element

from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from longline.errors import UnreadableError
from longline.extract import xml
from longline.extract.assembly import ParsedFile, table_of
from longline.extract.properties import OLE, properties_of
from longline.extract.reasons import ENCRYPTED, damaged
from longline.structure import Place, Table


def read_workbook(data: bytes, kind: str) -> ParsedFile:
    try:
        with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
            opened = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
            sheets = [(sheet.name, table_of(sheet.to_python())) for sheet in opened]
    except PasswordError:
        raise UnreadableError(ENCRYPTED) from None
    except CalamineError as error:
        raise UnreadableError(damaged(error)) from None
    return _contents("xls" if data.startswith(OLE) else kind, sheets, data)


def _contents(kind: str, sheets: list[tuple[str, Table]], data: bytes) -> ParsedFile:
    elements = [each for name, table in sheets for each in (Place(name), table)]
    return ParsedFile(kind, properties_of(data), [*elements], "sheet")


def read_spreadsheet_ml(root: Element) -> ParsedFile:
    """Parse Excel 2003's XML, which many sites export under the name .xls."""

    def table(sheet: Element) -> Table:
        return table_of(
            ["".join(cell.itertext()) for cell in xml.named(row, "Data")] for row in xml.named(sheet, "Row")
        )

    contents = _contents(
        "xls", [(xml.attribute(each, "Name"), table(each)) for each in xml.named(root, "Worksheet")], b""
    )
    contents.properties = xml.properties_in(root)
    return contents

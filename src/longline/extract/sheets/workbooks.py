"""The choice of a parser for a workbook in a ZIP or OLE container."""

import struct
import zlib
from collections.abc import Iterable
from io import BytesIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, PasswordError

from longline.errors import UnreadableError
from longline.extract.assembly import ParsedFile
from longline.extract.properties import OLE, properties_of
from longline.extract.reasons import ENCRYPTED, damaged
from longline.extract.sheets.layout import parsed_workbook
from longline.extract.sheets.ods import read_ods
from longline.extract.sheets.package import Package
from longline.extract.sheets.sheet import Sheet
from longline.extract.sheets.values import Display
from longline.extract.sheets.xls import read_xls
from longline.extract.sheets.xlsb import read_xlsb
from longline.extract.sheets.xlsx import read_xlsx
from longline.messages import Message

MAX_NAMED_PARTS = 5

_DAMAGE = (
    CalamineError,
    BadZipFile,
    ParseError,
    zlib.error,
    struct.error,
    EOFError,
    LookupError,
    ValueError,
    RuntimeError,
)


def read_workbook(data: bytes, kind: str) -> ParsedFile:
    """Parse a workbook whose `kind` is "ods", or "xlsx" for any of Excel's formats."""
    display = Display()
    try:
        kind, lazy_sheets, passed_over = _opened(data, kind, display)
        sheets = list(lazy_sheets)
    except PasswordError:
        raise UnreadableError(ENCRYPTED) from None
    except _DAMAGE as error:
        raise UnreadableError(damaged(error)) from None
    parsed = parsed_workbook(kind, properties_of(data), sheets, display)
    if passed_over:
        parsed.unread.append(
            Message(
                "sheet-parts-damaged",
                "its cells were read, but not these damaged parts: {parts}; open it and save it again",
                parts=list(dict.fromkeys(passed_over))[:MAX_NAMED_PARTS],
            )
        )
    return parsed


def _opened(data: bytes, kind: str, display: Display) -> tuple[str, Iterable[Sheet], list[str]]:
    """Return a workbook's format, its sheets, and a list that gains its damaged parts as the sheets are read."""
    if data.startswith(OLE):
        return "xls", read_xls(data, display), []
    archive = ZipFile(BytesIO(data))
    if kind == "ods":
        return kind, read_ods(archive, display), []
    package = Package(archive)
    if package.workbook.endswith(".bin"):
        return "xlsb", read_xlsb(package, display), package.damaged
    return kind, read_xlsx(data, package, display), package.damaged

"""The parser of HTML under a spreadsheet's name, which is how many sites export a table."""

import re
from html import unescape

from longline.extract.assembly import ParsedFile, Properties
from longline.extract.html import is_html
from longline.extract.html_structure import elements_in
from longline.model import Response

_TAG = re.compile(r"\s*<(?!\?|Workbook\b)[a-zA-Z!]")
_CELL = re.compile(r"<t[dh][\s>]", re.IGNORECASE)
_TABLE_PART = re.compile(r"<(table|caption|col|colgroup|thead|tbody|tr|td|th)[\s>]", re.IGNORECASE)
_TITLE = re.compile(r"<title>([^<]*)", re.IGNORECASE)


def is_markup(response: Response, media_type: str) -> bool:
    """Return whether a response with a spreadsheet's name or type, and no binary signature, is exported HTML."""
    is_download = (
        not response.is_from_web or "html" not in media_type or response.header("content-disposition")
    )
    if not is_download and is_html(response):
        return False  # a page in place of the file, such as a login form
    text = response.text
    part = _TABLE_PART.search(text)
    if part is None or not _CELL.search(text, part.start()):
        return bool(_TAG.match(text)) and not is_html(response) and "</" in text and "<Workbook" not in text
    # Delimited text may hold a table's markup in one of its cells.
    return bool(_TAG.match(text)) or not (
        "\t" in text[: part.start()].strip() or text[: part.start()].endswith((",", ',"'))
    )


def read_markup(text: str) -> ParsedFile:
    """Parse a page or a fragment, all of which is content."""
    part = _TABLE_PART.search(text)
    if part and part[1].lower() != "table":  # an HTML parser ignores rows and cells outside a table
        text = f"{text[: part.start()]}<table>{text[part.start() :]}"
    title = _TITLE.search(text)
    return ParsedFile("xls", Properties(unescape(title[1]) if title else ""), elements_in(text))

"""The parser of OFD (GB/T 33190), China's format for official documents, which is a ZIP of XML pages."""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element
from zipfile import BadZipFile, ZipFile

from longline.errors import UnreadableError
from longline.extract import xml
from longline.extract.assembly import ParsedFile
from longline.extract.properties import read_part
from longline.messages import Message
from longline.structure import Paragraph, Place

ENTRY = "OFD.xml"
LINE_HEIGHT = 2.0  # millimetres: text that moves up or down by less is on the same line
WORD_GAP = 1.0  # millimetres: a wider gap between runs is a space
CELL_GAP = 8.0  # millimetres: a wider gap ends a table cell


def read_ofd(data: bytes) -> ParsedFile:
    try:
        with ZipFile(BytesIO(data)) as package:
            entry = xml.parse(read_part(package, ENTRY))
            texts = [_page_text(page) for page in _pages(package, entry)]
    except (BadZipFile, KeyError, ValueError) as error:
        raise UnreadableError(
            Message("ofd-damaged", "it is a damaged OFD file: {cause}", cause=error)
        ) from None
    if not any(texts):
        raise UnreadableError(Message("ofd-no-text", "it has no text; it may be a scan"))
    pages = [(Place(str(number)), Paragraph(text)) for number, text in enumerate(texts, 1)]
    return ParsedFile("ofd", xml.properties_in(entry), [each for page in pages for each in page], "page")


def _pages(package: ZipFile, entry: Element) -> Iterator[Element]:
    def part_path(base: str, reference: str) -> str:
        return posixpath.normpath(
            posixpath.join(posixpath.dirname(base), reference.strip().replace("\\", "/"))
        ).lstrip("/")

    for root in xml.named(entry, "DocRoot"):
        document = part_path(ENTRY, root.text or "")
        for page in xml.named(xml.parse(read_part(package, document)), "Page"):
            yield xml.parse(read_part(package, part_path(document, page.get("BaseLoc", ""))))


def _page_text(page: Element) -> str:
    """Return a page's text, with line, word and cell breaks inferred from positions.

    Programs place text in runs as short as one character, so only the runs' boxes show the breaks.
    """
    pieces: list[str] = []
    right = top = 0.0
    for run in xml.named(page, "TextObject"):
        x, y, width, _ = map(float, run.get("Boundary", "0 0 0 0").split())
        gap = x - right
        pieces.append(
            "\n" if abs(y - top) > LINE_HEIGHT else "\t" if gap > CELL_GAP else " " if gap > WORD_GAP else ""
        )
        pieces += (code.text or "" for code in xml.named(run, "TextCode"))
        right, top = x + width, y
    return "".join(pieces).strip()

"""The parsers of text documents and slides: Word, PowerPoint, their WPS twins, RTF, OpenDocument and EPUB."""

from anydoc import Format

from longline.extract.assembly import ParsedFile
from longline.extract.office.converted import read_converted
from longline.extract.office.docx import read_docx, read_word_xml

__all__ = ["read_office", "read_word_xml"]


def read_office(data: bytes, kind: Format) -> ParsedFile:
    return read_docx(data) if kind == "docx" else read_converted(data, kind)

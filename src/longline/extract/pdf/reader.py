"""The reading of a whole PDF, and the naming of the pages that could not be read."""

import re
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from longline.errors import UnreadableError
from longline.extract.assembly import ParsedFile, Properties
from longline.extract.pdf import headings
from longline.extract.pdf.embedded import ReadFile, read_embedded
from longline.extract.pdf.flow import elements_of
from longline.extract.pdf.margins import separate_margins
from longline.extract.pdf.pages import PdfPage, read_page
from longline.extract.reasons import ENCRYPTED, page_ranges
from longline.messages import Message, joined, plural
from longline.structure import Element, Paragraph, Place

_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_DAMAGED = Message("pdf-damaged", "it is a damaged PDF")
_SCAN = Message(
    "pdf-scan", "it is a scan, with no text to extract; installing longline[ocr] reads such files"
)
_DYNAMIC_FORM = Message(
    "pdf-dynamic-form", "its XFA form was not read; print it to a new PDF from Adobe Reader, and add that"
)
_CAUSES = {
    "scan": Message(
        "pdf-pages-scanned",
        "scanned, with the text in a picture; install longline[ocr], then run `longline reindex`",
    ),
    "garbled": Message(
        "pdf-pages-garbled",
        "set in fonts that do not name their characters; install longline[ocr], then run `longline reindex`",
    ),
    "illegible": Message(
        "pdf-pages-illegible",
        "only a picture, in which OCR found no text; if it has some, add a clearer scan",
    ),
    "damaged": Message("pdf-pages-damaged", "damaged; get another copy of the file"),
}


def read_pdf(data: bytes, read_file: ReadFile) -> ParsedFile:
    """Parse a PDF. `read_file` parses the files that are embedded in it."""
    # PDFium would read what it can of a cut-off file, and the rest would be missed unnoticed.
    end = data.rfind(b"%%EOF")
    if end < 0 or data.find(b" obj", end) >= 0:
        raise UnreadableError(
            Message("pdf-cut-off", "it is cut off or damaged: the end of the PDF is missing")
        )
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            return _read(pdf, read_file)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError(ENCRYPTED if is_locked else _DAMAGED) from None


def _read(pdf: pdfium.PdfDocument, read_file: ReadFile) -> ParsedFile:
    form_type = pdf.get_formtype()
    if form_type in (raw.FORMTYPE_ACRO_FORM, raw.FORMTYPE_XFA_FOREGROUND):
        pdf.init_forms()
    pages = [read_page(pdf, number) for number in range(len(pdf))]
    body_size = headings.body_size(pages)
    is_bookmarked = headings.mark_bookmarked(pdf, pages)
    separate_margins(pages, body_size)
    if not is_bookmarked:
        headings.mark_large(pages, body_size)
    elements = elements_of(pages, body_size)
    embedded = read_embedded(pdf, [file for page in pages for file in page.files], read_file)
    if embedded.elements:
        elements += (Place(""), *embedded.elements)  # they are on no page
    unread = [
        *_unread_pages(pages),
        *[_DYNAMIC_FORM] * (form_type == raw.FORMTYPE_XFA_FULL),
        *embedded.unread,
    ]
    if not any(_says_something(each, bool(unread)) for each in elements):
        raise UnreadableError(_why_empty(pages, unread))
    return ParsedFile("pdf", _properties(pdf), elements, "page", unread)


def _says_something(element: Element, needs_letters: bool) -> bool:
    """Return whether an element has text. A figure that is stamped on a scan does not count."""
    if isinstance(element, Paragraph):
        return any(map(str.isalpha if needs_letters else str.isprintable, element.text))
    return not isinstance(element, Place)


def _why_empty(pages: list[PdfPage], unread: list[Message]) -> Message:
    causes = {page.unread_as for page in pages}
    if causes & {"scan", "garbled"}:
        return _SCAN
    if "damaged" in causes:
        return _DAMAGED
    return joined(unread) if unread else Message("pdf-no-text", "it has no text")


def _unread_pages(pages: list[PdfPage]) -> list[Message]:
    return [
        plural(
            "pdf-pages-unread",
            "page {pages} of {total:,} was not read: {cause}",
            "pages {pages} of {total:,} were not read: {cause}",
            count=len(numbers),
            pages=page_ranges(numbers),
            total=len(pages),
            cause=cause,
        )
        for kind, cause in _CAUSES.items()
        if (numbers := [number for number, page in enumerate(pages, 1) if page.unread_as == kind])
    ]


def _properties(pdf: pdfium.PdfDocument) -> Properties:
    info = pdf.get_metadata_dict()
    created = _DATE.match(info["CreationDate"] or info["ModDate"])
    day = "-".join(created.groups()) if created else ""
    return Properties(info["Title"], info["Author"], day, info["Subject"], info["Keywords"])

"""The PDF parser, which extracts the text of each page and falls back on OCR for scans."""

import re
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from longline.errors import UnreadableError
from longline.extract import ocr
from longline.extract.assembly import ParsedFile, Properties
from longline.extract.reasons import ENCRYPTED
from longline.messages import Message
from longline.structure import Element, Paragraph, Place

MAX_GARBLED_SHARE = 0.3  # of a page's characters: with more, its fonts do not say what their glyphs mean
MIN_PAGE_LENGTH = 12  # characters: a scan may still carry a page number as text

_GARBLED = re.compile("[\x00-\x01\x03-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_HYPHEN_AT_LINE_END = re.compile("[\x02\ufffe]")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")


def read_pdf(data: bytes) -> ParsedFile:
    # PDFium would read what it can of a cut-off file, and the rest would be missed unnoticed.
    end = data.rfind(b"%%EOF")
    if end < 0 or data.find(b" obj", end) >= 0:
        raise UnreadableError(
            Message("pdf-cut-off", "it is cut off or damaged: the end of the PDF is missing")
        )
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            texts = [_page_text(pdf, number) for number in range(len(pdf))]
            info = pdf.get_metadata_dict()
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError(
            ENCRYPTED if is_locked else Message("pdf-damaged", "it is a damaged PDF")
        ) from None
    if not any(text and text.strip() for text in texts):
        if None in texts:
            raise UnreadableError(
                Message(
                    "pdf-scan",
                    "it is a scan, with no text to extract; installing longline[ocr] reads such files",
                )
            )
        raise UnreadableError(Message("pdf-no-text", "it has no text"))
    created = _DATE.match(info["CreationDate"] or info["ModDate"])
    day = "-".join(created.groups()) if created else ""
    properties = Properties(info["Title"], info["Author"], day, info["Subject"], info["Keywords"])
    elements: list[Element] = []
    for number, text in enumerate(texts, 1):
        elements += (Place(str(number)), Paragraph(text or ""))
    return ParsedFile("pdf", properties, elements, "page")


def _page_text(pdf: pdfium.PdfDocument, number: int) -> str | None:
    """Return a page's text, or None if it needs OCR and that is not installed."""
    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
        text: str = _HYPHEN_AT_LINE_END.sub("", layer.get_text_bounded())
        length = len("".join(text.split()))
        is_garbled = len(_GARBLED.findall(text)) > MAX_GARBLED_SHARE * length
        if not is_garbled and (length >= MIN_PAGE_LENGTH or not _has_picture(page)):
            return text.replace("\t\r", "").replace("\t", " ")  # a tab would read as the end of a cell
        if ocr.is_available():
            return ocr.read_picture(page.render(scale=ocr.MAX_SIDE / max(page.get_size())).to_pil())
        return text if not is_garbled and any(map(str.isalpha, text)) else None


def _has_picture(page: pdfium.PdfPage) -> bool:
    return any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))

"""The choice of a parser for each response.

The bytes decide, since file names and servers mislabel files in every way. Parsers are imported when first
needed, because most crawls meet few of these formats.
"""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import IO
from zipfile import BadZipFile, ZipFile

from longline.decoding import decode_with_name
from longline.errors import UnreadableError, UnsupportedFormatError
from longline.extract import list_format, row_format
from longline.extract.assembly import ParsedFile, assemble
from longline.extract.html import is_html, read_html
from longline.extract.lists import dated_items
from longline.extract.mail.recognition import mail_kind
from longline.extract.names import best_title, file_name, suffix_of
from longline.extract.reasons import ENCRYPTED
from longline.extract.rules import rule_for
from longline.extract.scripts import markup_in_cdata
from longline.messages import Message
from longline.model import MAIL_TYPES, Document, Link, Page, PageKind, Response
from longline.plugins import hook
from longline.settings.rules import Rule
from longline.settings.topic import TopicSettings

_SIGNATURES = {
    "pdf": rb"(?:\xef\xbb\xbf)?[\s\0]*%PDF-",
    "package": rb"PK\x03\x04|\xd0\xcf\x11\xe0|(?:\xef\xbb\xbf)?\s*\{\\rtf",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0",
    "audio": rb"ID3[\x02-\x04]|fLaC|OggS|RIFF....WAVE|FORM....AIF|....ftypM4[AB]|\xff[\xfb\xf3\xf2]|\x30\x26\xb2\x75",
    "mhtml": rb"(?:\xef\xbb\xbf)?\s*(?:[\w-]+:[^\n]*\n|[ \t][^\n]*\n)*?(?i:content-type:\s*multipart/related)",
}
_SIGNATURE = re.compile(b"|".join(b"(?P<%s>%s)" % (k.encode(), v) for k, v in _SIGNATURES.items()), re.DOTALL)
_XML = re.compile(r"\s*<(?:\?xml|Workbook\b)")
_WORD_XML = re.compile(
    r"(?:\s*+<[?!][^>]*>)*+\s*<(?:\w+:)?(?:wordDocument\b|package\b(?=(?s:.*)word/document))"
)
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_XML_LIST = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?<(?:datastore|recordset|record)\b")
_EXCEL_TYPE = "application/vnd.ms-excel"
_TABLE_SUFFIXES = ("csv", "tsv", "xls", "et")
_TEXT_SUFFIXES = ("txt", "text", "md", "markdown", "xml", *_TABLE_SUFFIXES)
_BINARY_SUFFIXES = (
    "pdf doc docx wps xlsx ppt pptx dps odt ods odp ofd epub rtf zip gz tar 7z rar jpg jpeg png mp3".split()
)
SIGNATURE_BYTES = 4096  # the start of a body, in which its signature is looked for
TEXT_SAMPLE_LENGTH = 8192  # characters that are checked to tell text from binary data
MAX_NOT_TEXT_SHARE = 0.02  # with more control or undecodable characters than this, the sample is binary


class Formats:
    """The built-in plugin that parses HTML and every supported file format, after other plugins decline."""

    def __init__(self, topic: TopicSettings) -> None:
        self._rules = topic.rules
        self._is_signed_in = bool(topic.logins)

    @hook(trylast=True)
    def parse(self, response: Response, link_text: str) -> Page:
        return read(response, rule_for(response.url, self._rules), link_text, self._is_signed_in)


def read(
    response: Response, rule: Rule | None = None, link_text: str = "", is_signed_in: bool = False
) -> Page:
    """Detect a response's format and parse it. Raises UnreadableError or its subclass, with the cause."""
    media_type = (response.header("content-type") or "").partition(";")[0].strip().lower()
    if media_type == row_format.CONTENT_TYPE and not response.is_from_web:
        return Page(row_format.read_row(response.body), [])
    if media_type == list_format.CONTENT_TYPE and response.is_from_web:
        return list_format.read_items(response)
    if response.is_from_web and _XML_LIST.match(response.body.removeprefix(BOM_UTF8)):
        # This XML is a list of links, which a script would show.
        links = _links_in_cdata(response)
        return Page(Document(type="feed"), links, PageKind.FEED, items=dated_items(links))
    if (kind := mail_kind(BytesIO(response.body), response.url)) in MAIL_TYPES:
        from longline.extract.mail.document import read_mail

        mail = read_mail(response.body, str(kind))
        named = _with_file_name(mail, response, link_text)
        return Page(
            replace(named, title=mail.title or named.title), []
        )  # any subject will do, even "Fw: a.pdf"
    signature = _SIGNATURE.match(response.body, 0, SIGNATURE_BYTES)
    if signature is None and (
        media_type == _EXCEL_TYPE or suffix_of(file_name(response)) in ("xls", "xlsx", "et")
    ):
        from longline.extract.sheets import is_markup, read_markup

        if is_markup(response, media_type):
            return Page(_with_file_name(assemble(read_markup(response.text)), response, link_text), [])
    is_named_xml = not response.is_from_web and response.url.lower().endswith(".xml")
    if signature is None and not is_named_xml and is_html(response):
        page = read_html(response, rule, is_signed_in=is_signed_in)
        is_file = not response.is_from_web or response.header("content-disposition")
        return (
            replace(page, document=_with_file_name(page.document, response, link_text)) if is_file else page
        )
    if signature and signature.lastgroup == "mhtml":
        from longline.extract.mhtml import read_mhtml

        return Page(_with_file_name(read_mhtml(response), response, link_text), [])
    contents = (
        _read_binary(str(signature.lastgroup), response.body)
        if signature
        else _read_text(response, media_type)
    )
    links = _links_in_cdata(response) if contents.type == "xml" and response.is_from_web else []
    return Page(_with_file_name(assemble(contents), response, link_text), links)


def _links_in_cdata(response: Response) -> list[Link]:
    encoding, text = decode_with_name(response.body, response.header("content-type"), response.url)
    body = markup_in_cdata(text).encode(encoding, "xmlcharrefreplace")
    headers = (("Content-Type", f"text/html; charset={encoding}"),)
    return read_html(replace(response, headers=headers, body=body)).links


def _with_file_name(document: Document, response: Response, link_text: str) -> Document:
    """Give a file's document its name, and a better title if its own is useless."""
    name = file_name(response)
    title = best_title(document.title, link_text, name)
    return replace(document, title=title, site_name=name.removeprefix(title), file_name=name)


def is_document_package(data: IO[bytes]) -> bool:
    """Return whether a ZIP is one document, such as a .docx, and not an archive."""
    with suppress(BadZipFile), ZipFile(data) as package:
        return not {"[Content_Types].xml", "mimetype", "OFD.xml", "ofd.xml", "word/document.xml"}.isdisjoint(
            package.namelist()
        )
    return False


def _read_binary(signature: str, data: bytes) -> ParsedFile:
    if signature == "pdf":
        from longline.extract.pdf import read_pdf

        return read_pdf(data, _read_embedded)
    if signature in ("image", "audio"):
        from longline.extract.media import read_audio, read_image

        return read_image(data) if signature == "image" else read_audio(data)

    import anydoc

    from longline.extract import ofd, office, sheets

    if kind := anydoc.format_from_bytes(data):
        return sheets.read_workbook(data, kind) if kind in ("xlsx", "ods") else office.read_office(data, kind)
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise UnreadableError(ENCRYPTED)
    if data.startswith(b"PK") and (b"OFD.xml" in data or b"ofd.xml" in data.lower()):
        return ofd.read_ofd(data)
    raise UnreadableError(
        Message(
            "format-office-unknown", "it is damaged, or an office file of a kind that Longline does not read"
        )
    )


def _read_embedded(name: str, data: bytes) -> Document:
    return read(Response(f"file:///{name}", 200, (), data, 0)).document


def _read_text(response: Response, media_type: str) -> ParsedFile:
    from longline.extract import plain, sheets, xml

    suffix = suffix_of(file_name(response))
    if not response.body:
        raise UnreadableError(Message("format-empty-file", "it is empty"))
    text = response.text
    is_text = len(_NOT_TEXT.findall(opening := text[:TEXT_SAMPLE_LENGTH])) <= MAX_NOT_TEXT_SHARE * len(
        opening
    )
    if is_text and _WORD_XML.match(opening):
        from longline.extract.office import read_word_xml

        return read_word_xml(response.body)
    if is_text and (_XML.match(text) or suffix == "xml"):
        root = xml.parse(response.body)
        return sheets.read_spreadsheet_ml(root) if xml.name_of(root) == "Workbook" else xml.read_xml(root)
    is_table = suffix in _TABLE_SUFFIXES or media_type in (
        "text/csv",
        "text/tab-separated-values",
        _EXCEL_TYPE,
    )
    if suffix in _BINARY_SUFFIXES or (
        suffix in ("xls", "xlsb", "et") and not (is_text and re.search("[\t,;]", opening))
    ):
        raise UnreadableError(
            Message(
                "format-wrong-signature",
                "it is damaged: it does not begin as a .{suffix} file does",
                suffix=suffix,
            )
        )
    # On the web, other text is mostly scripts, styles and data for them.
    is_wanted = (
        is_table
        or suffix in _TEXT_SUFFIXES
        or media_type in ("text/plain", "text/markdown")
        or not response.is_from_web
    )
    if not (is_text and is_wanted):
        raise UnsupportedFormatError(_unknown_format(response, media_type))
    if suffix == "json":
        return plain.read_json(text)
    if is_table:
        return plain.read_delimited(text, "xls" if suffix in ("xls", "et") else "csv")
    return (
        plain.read_markdown(text)
        if suffix in ("md", "markdown") or media_type == "text/markdown"
        else plain.read_plain(text)
    )


def _unknown_format(response: Response, media_type: str) -> Message:
    if not response.is_from_web:
        return Message("format-unknown", "its format is unknown")
    if not media_type:
        return Message("format-unknown-untyped", "its format is unknown (no type given)")
    return Message("format-unknown-type", "its format is unknown ({media_type})", media_type=media_type)

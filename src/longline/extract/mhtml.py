"""The parser of MHTML, the format of saved web pages, which many sites also export as .doc and .xls."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage

from longline.errors import UnreadableError
from longline.extract.html import read_html
from longline.messages import Message
from longline.model import Document, Response


def _message(data: bytes) -> EmailMessage:
    return message_from_bytes(data.removeprefix(BOM_UTF8).lstrip(), policy=policy.default)


def html_parts(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the content type and the body of each web page in a MIME message."""
    for part in _message(data).walk():
        if part.get_content_type() == "text/html" and isinstance(
            body := part.get_payload(decode=True), bytes
        ):
            # Office labels its parts us-ascii or unicode, and leaves the truth to their meta tags.
            charset = part.get_content_charset("").replace("us-ascii", "").replace("unicode", "")
            yield f"text/html; charset={charset}" if charset else "text/html", body


def read_mhtml(response: Response) -> Document:
    """Return one document with the text of all the HTML parts."""
    documents = [
        read_html(replace(response, headers=(("Content-Type", content_type),), body=body)).document
        for content_type, body in html_parts(response.body)
    ]
    if not documents:
        raise UnreadableError(Message("mhtml-no-page", "it is a MIME message with no web page in it"))
    # A workbook has a page for each sheet.
    whole = documents[0].with_elements(element for document in documents for element in document.elements)
    rest = "\n\n".join(filter(None, (document.rest for document in documents)))
    title = documents[0].title or str(_message(response.body)["Subject"] or "")
    return replace(whole, title=title, rest=rest, type="mhtml")

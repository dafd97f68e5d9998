"""The parser of MHTML, the format of saved web pages, which many sites also export as .doc and .xls."""

from codecs import BOM_UTF8
from dataclasses import replace
from email import message_from_bytes, policy

from longline.errors import UnreadableError
from longline.extract.html import read_html
from longline.messages import Message
from longline.model import Document, Response


def read_mhtml(response: Response) -> Document:
    """Return one document with the text of all the HTML parts."""
    message = message_from_bytes(response.body.removeprefix(BOM_UTF8).lstrip(), policy=policy.default)
    documents = []
    for part in message.walk():
        if part.get_content_type() == "text/html" and isinstance(
            body := part.get_payload(decode=True), bytes
        ):
            # Office labels its parts us-ascii or unicode, and leaves the truth to their meta tags.
            charset = part.get_content_charset("").replace("us-ascii", "").replace("unicode", "")
            headers = (("Content-Type", f"text/html; charset={charset}" if charset else "text/html"),)
            documents.append(read_html(replace(response, headers=headers, body=body)).document)
    if not documents:
        raise UnreadableError(Message("mhtml-no-page", "it is a MIME message with no web page in it"))
    # A workbook has a page for each sheet.
    whole = documents[0].with_elements(element for document in documents for element in document.elements)
    rest = "\n\n".join(filter(None, (document.rest for document in documents)))
    title = documents[0].title or str(message["Subject"] or "")
    return replace(whole, title=title, rest=rest, type="mhtml")

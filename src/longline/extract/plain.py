"""Plain text."""

import re

from w3lib.encoding import html_to_unicode

from longline.extract.title import MAX_TITLE_LENGTH
from longline.model import Document, Response

_LINE_END = re.compile(r"\r\n?")


def is_plain(response: Response) -> bool:
    return (response.header("content-type") or "").lower().startswith(("text/plain", "text/markdown"))


def read_plain(response: Response) -> Document:
    _, text = html_to_unicode(response.header("content-type"), response.body, url=response.url)
    text = _LINE_END.sub("\n", text).strip()
    first_line = text.partition("\n")[0].strip("# \t")
    return Document(
        title=first_line if len(first_line) <= MAX_TITLE_LENGTH // 3 else "", text=text, type="text"
    )

"""The form in which file parsers return their results, and its conversion to a Document."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from longline.messages import Message
from longline.model import Document
from longline.structure import Element, Heading, Place, Table, flatten
from longline.text.dates import find_date

EARLIEST_YEAR = 1971  # before this, a file's date is a blank that was never filled in

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c]")


@dataclass(slots=True)
class Properties:
    """The metadata that a file holds about itself."""

    title: str = ""
    author: str = ""
    date: str = ""  # in any spelling
    subject: str = ""
    keywords: str = ""


@dataclass(slots=True)
class ParsedFile:
    """The text and metadata that a parser found in a file, before they are cleaned."""

    type: str
    properties: Properties = field(default_factory=Properties)
    elements: list[Element] = field(default_factory=list)
    place_kind: Literal["page", "sheet"] | None = None
    unread: list[Message] = field(default_factory=list)  # parts that could not be read, though the rest was
    rest: str = ""  # which is searched, but is no part of the text


def clean(text: str) -> str:
    """Normalise line ends, and remove control characters and surrounding space."""
    return _CONTROL.sub("", _LINE_END.sub("\n", text)).strip()


def _cleaned(element: Element) -> Element:
    if isinstance(element, Place):
        return element
    if not isinstance(element, Table):
        return replace(element, text=clean(element.text))
    rows = [list(map(clean, row)) if _CONTROL.search("".join(row)) else row for row in element.rows]
    return replace(element, rows=rows, caption=clean(element.caption))


def assemble(contents: ParsedFile) -> Document:
    """Build a Document from a parsed file, noting where each page or sheet begins."""
    text, marks, places = flatten(elements := list(map(_cleaned, contents.elements)))
    sheets = [name for _, name in places] if contents.place_kind == "sheet" else []
    headings = [each.text for each in elements if isinstance(each, Heading)]
    title, author, day, subject, keywords = (
        clean(getattr(contents.properties, name)) for name in Properties.__slots__
    )
    found = find_date(day)
    is_dated = found and date(EARLIEST_YEAR, 1, 1) <= found[0]
    return Document(
        title=title,
        text=text,
        marks=marks,
        rest=clean(contents.rest),
        date=found[0].isoformat() if found and is_dated else None,
        author=author or None,
        description=subject,
        keywords=[word.strip() for word in re.split("[,，;；、]", keywords) if word.strip()],
        headings=list(filter(None, [*map(clean, sheets), *headings])),
        type=contents.type,
        places=places,
        place_kind=contents.place_kind,
        unread=contents.unread,
    )

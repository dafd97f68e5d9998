"""The parser of XML files, and helpers for the XML inside other formats."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from longline.decoding import decode
from longline.errors import UnreadableError
from longline.extract.assembly import ParsedFile, Properties
from longline.messages import Message
from longline.structure import Paragraph

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def parse(data: bytes) -> Element:
    """Return the root element of an XML document, or raise UnreadableError.

    Expat fetches no external entity and refuses runaway ones. It cannot decode GBK, so it is given text.
    """
    return parse_text(decode(data))


def parse_text(text: str) -> Element:
    try:
        return fromstring(_DECLARATION.sub("", text, count=1))
    except ParseError as error:
        raise UnreadableError(Message("xml-damaged", "its XML is damaged: {cause}", cause=error)) from None


def name_of(element: Element) -> str:
    """Return an element's tag without its namespace."""
    return element.tag.rpartition("}")[2]


def named(root: Element, name: str) -> Iterator[Element]:
    """Yield the elements with this name, in any namespace and any case."""
    return (element for element in root.iter() if name_of(element).lower() == name.lower())


def attribute(element: Element, name: str) -> str:
    """Return the value of an attribute in any namespace, or an empty string."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def first_text(root: Element, *names: str) -> str:
    """Return the first text found in elements with these names, trying the names in order."""
    texts = ("".join(element.itertext()).strip() for name in names for element in named(root, name))
    return next(filter(None, texts), "")


def properties_in(root: Element) -> Properties:
    """Return the properties under Dublin Core's names, or their like in Office, OpenDocument and OFD."""
    return Properties(
        title=first_text(root, "title", "标题"),
        author=first_text(root, "initial-creator", "author", "creator", "作者"),
        date=first_text(root, "created", "creation-date", "creationdate", "date", "pubdate", "日期"),
        subject=first_text(root, "subject", "abstract", "description"),
        keywords=", ".join(
            filter(None, ((e.text or "").strip() for n in ("keywords", "keyword") for e in named(root, n)))
        ),
    )


def read_xml(root: Element) -> ParsedFile:
    """Extract each element's text as a block. Where text and elements mix, the elements are inline."""
    blocks, pending = [], [root]
    while pending:
        element = pending.pop()
        if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
            blocks.append(" ".join("".join(element.itertext()).split()))
        else:
            blocks.append("\t".join(value for key, value in element.items() if "}" not in key))
            pending += reversed(element)
    return ParsedFile("xml", properties_in(root), [Paragraph(block) for block in blocks])

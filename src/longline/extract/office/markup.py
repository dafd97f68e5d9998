"""The parsing of Word's XML, with short names for its namespaces, which are the same in every edition."""

import re
from xml.etree.ElementTree import Element

from longline.decoding import decode
from longline.extract import xml

_OPEN_XML = r"(?:schemas\.openxmlformats\.org/{0}/2006|purl\.oclc\.org/ooxml/{0})/{1}"
_NAMESPACES = {
    "w": _OPEN_XML.format("wordprocessingml", "main") + r"|schemas\.microsoft\.com/office/word/2003/wordml",
    "r": _OPEN_XML.format("officeDocument", "relationships"),
    "m": _OPEN_XML.format("officeDocument", "math"),
    "a": _OPEN_XML.format("drawingml", "main"),
    "c": _OPEN_XML.format("drawingml", "chart"),
    "dgm": _OPEN_XML.format("drawingml", "diagram"),
    "wp": _OPEN_XML.format("drawingml", "wordprocessingDrawing"),
    "mc": r"schemas\.openxmlformats\.org/markup-compatibility/2006",
    "aml": r"schemas\.microsoft\.com/aml/2001/core",
}
_NAMESPACE = re.compile(
    r"""(xmlns(?::[\w.-]+)?\s*=\s*["'])http://(?:{})(?=["'])""".format(
        "|".join(f"(?P<{name}>{address})" for name, address in _NAMESPACES.items())
    )
)
# These say only how text looks. They are half of a part, and cost less to cut out than to parse.
_LOOKS = re.compile(
    r"<w:(?:rFonts|sz|szCs|lang|color|kern|spacing|ind|jc|shd|tcW|lsdException|top|left|bottom|right) [^<>]*+(?<=/)>"
)


def parse(data: bytes) -> Element:
    """Return the root of a part, whose tags read like "{w}p"."""
    text = _LOOKS.sub("", decode(data))
    return xml.parse_text(_NAMESPACE.sub(lambda found: f"{found[1]}{found.lastgroup}", text))


def value(parent: Element | None, tag: str) -> str | None:
    """Return the value of a property, which is empty if it has none, or None if the property is absent."""
    child = None if parent is None else parent.find(tag)
    return None if child is None else child.get("{w}val", "")


def is_on(parent: Element | None, tag: str) -> bool:
    return value(parent, tag) not in (None, "0", "false", "off")


def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and len(text) < 10 and text.isdecimal() else default

"""Extraction of the HTML that a page or a response carries inside XML."""

import re

_XML_ISLAND = re.compile(
    r"""<script\s[^<>]*?type\s*=\s*['"]?(?:text|application)/xml[^<>]*>""", re.IGNORECASE
)
_SCRIPT_END = re.compile(r"</script\s*>", re.IGNORECASE)


def markup_in_cdata(xml: str) -> str:
    """Return the HTML inside an XML text's CDATA sections, each in a <div>."""
    sections = (section.partition("]]>")[0] for section in xml.split("<![CDATA[")[1:])
    return "".join(f"<div>{section}</div>" for section in sections if "<" in section)


def with_xml_islands_inlined(source: str) -> str:
    """Replace each script element that holds XML with the HTML in its CDATA sections.

    Some sites send their lists that way, for a script to copy into the page.
    """
    if "<![CDATA[" not in source:
        return source
    first, *others = _XML_ISLAND.split(source)
    parts = (_SCRIPT_END.split(other, maxsplit=1) for other in others)
    return first + "".join(markup_in_cdata(island) + "".join(after) for island, *after in parts)

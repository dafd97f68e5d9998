"""What a Word document's styles say about structure: headings, numbering, and raised or hidden text."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from longline.extract.office.markup import integer, is_on, value

BODY_TEXT = 9  # the outline level of a paragraph that is no heading
MAX_INHERITANCE = 20

_HEADING = re.compile(r"(?:heading|标题|標題) ?([1-9])|title", re.IGNORECASE)


class Format(NamedTuple):
    """The properties of a paragraph or a run, with those that it inherits."""

    outline_level: int = BODY_TEXT
    list_id: str = ""
    list_level: int | None = None
    list_style: str = ""  # the style that brought the list, which one of its levels may name
    is_raised: bool = False
    is_hidden: bool = False

    def for_paragraph(self, properties: Element | None, style_id: str = "") -> "Format":
        result = self
        if (level := value(properties, "{w}outlineLvl")) is not None:
            result = result._replace(outline_level=integer(level, BODY_TEXT))
        if properties is not None and (numbering := properties.find("{w}numPr")) is not None:
            if list_id := value(numbering, "{w}numId"):
                result = result._replace(list_id=list_id, list_style=style_id)
            if level := value(numbering, "{w}ilvl"):
                result = result._replace(list_level=integer(level))
        return result

    def for_run(self, properties: Element) -> "Format":
        result = self
        if (alignment := properties.find("{w}vertAlign")) is not None:
            result = result._replace(is_raised=alignment.get("{w}val") == "superscript")
        if properties.find("{w}vanish") is not None:
            result = result._replace(is_hidden=is_on(properties, "{w}vanish"))
        return result


PLAIN = Format()


class Styles:
    """A document's styles, which are parsed only if it uses any."""

    def __init__(self, load: Callable[[], Element]) -> None:
        self._load = load
        self._formats: dict[str | None, Format] = {None: PLAIN}

    @cached_property
    def _definitions(self) -> dict[str, Element]:
        return {style.get("{w}styleId", ""): style for style in self._load().findall("{w}style")}

    def format_of(self, style_id: str | None, depth: int = 0) -> Format:
        if style_id not in self._formats:
            self._formats[style_id] = self._resolved(style_id or "", depth)
        return self._formats[style_id]

    def _resolved(self, style_id: str, depth: int) -> Format:
        style = self._definitions.get(style_id)
        base = value(style, "{w}basedOn") if depth < MAX_INHERITANCE else None
        result = self.format_of(base, depth + 1)
        if heading := _HEADING.fullmatch(value(style, "{w}name") or style_id):
            result = result._replace(outline_level=int(heading[1] or 1) - 1)
        if style is None:
            return result
        result = result.for_paragraph(style.find("{w}pPr"), style_id)
        return result if (run := style.find("{w}rPr")) is None else result.for_run(run)

"""Word's automatic numbering. A file holds only the lists' definitions, so the numbers are counted here."""

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

from longline.extract.office.markup import integer, is_on, value
from longline.extract.office.numerals import FORMAT_CODES, spelled
from longline.extract.office.styles import Format

LEVELS = 9
MAX_TEMPLATE_LENGTH = 100

_PLACEHOLDER = re.compile(r"%([1-9])")


class Number(NamedTuple):
    label: str  # empty for a bullet
    depth: int


class _Level(NamedTuple):
    start: int = 1
    form: str = "bullet"
    template: str = ""
    restarts_after: int = LEVELS  # an item of one of this many top levels restarts the count
    is_legal: bool = False  # it shows every level in digits
    style: str | None = None


class _List(NamedTuple):
    levels: list[_Level]
    counts: dict[int, int]  # by level; the lists of one definition share them, and so continue each other
    restarts: set[int]  # the levels that start anew at their first item in this list


class Numbering:
    """The lists of one document, with how far each has counted."""

    def __init__(self, root: Element) -> None:
        definitions = {each.get("{w}abstractNumId"): each for each in root.findall("{w}abstractNum")}
        by_style = {value(each, "{w}styleLink"): each for each in definitions.values()}
        self._definitions = {
            key: by_style.get(value(each, "{w}numStyleLink") or "", each) for key, each in definitions.items()
        }
        self._instances = {each.get("{w}numId"): each for each in root.findall("{w}num")}
        self._lists: dict[str, _List | None] = {"0": None}
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)

    def advance(self, paragraph: Format) -> Number | None:
        """Count a paragraph, and return its number if it is in a list."""
        if paragraph.list_id not in self._lists:
            self._lists[paragraph.list_id] = self._list(paragraph.list_id)
        if (own := self._lists[paragraph.list_id]) is None:
            return None
        levels, counts, restarts = own
        depth = paragraph.list_level
        if depth is None:
            depth = next((at for at, each in enumerate(levels) if each.style == paragraph.list_style), 0)
        level = levels[depth := min(depth, LEVELS - 1)]
        counts[depth] = counts[depth] + 1 if depth in counts and depth not in restarts else level.start
        restarts.discard(depth)
        for above in range(depth):
            counts.setdefault(above, levels[above].start)
        for below in [each for each in counts if each > depth and depth < levels[each].restarts_after]:
            del counts[below]

        def shown(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            is_digits = level.is_legal and levels[at].form != "decimalZero"
            return spelled(counts.get(at, levels[at].start), "decimal" if is_digits else levels[at].form)

        return Number(
            "" if level.form == "bullet" else _PLACEHOLDER.sub(shown, level.template).strip(), depth
        )

    def _list(self, list_id: str) -> _List | None:
        instance = self._instances.get(list_id)
        definition = self._definitions.get(value(instance, "{w}abstractNumId"))
        if instance is None or definition is None:
            return None
        levels = {
            integer(each.get("{w}ilvl")): _level(each) for each in definition.findall("{w}lvl")[:LEVELS]
        }
        restarts = set()
        for override in instance.findall("{w}lvlOverride"):
            depth = integer(override.get("{w}ilvl"))
            if (level := override.find("{w}lvl")) is not None:
                levels[depth] = _level(level)
            if start := value(override, "{w}startOverride"):
                levels[depth] = levels.get(depth, _Level())._replace(start=integer(start))
                restarts.add(depth)
        return _List([levels.get(at, _Level()) for at in range(LEVELS)], self._counts[definition], restarts)


def _level(level: Element) -> _Level:
    # A format of a later Word is wrapped, and followed by one for older readers.
    forms = [each.get("{w}val", "") for each in level.iter("{w}numFmt")]
    return _Level(
        start=integer(value(level, "{w}start")),
        form=forms[-1] if forms else FORMAT_CODES.get(integer(value(level, "{w}nfc")), "decimal"),
        template=(value(level, "{w}lvlText") or "")[:MAX_TEMPLATE_LENGTH],
        restarts_after=integer(value(level, "{w}lvlRestart"), LEVELS),
        is_legal=is_on(level, "{w}isLgl"),
        style=value(level, "{w}pStyle"),
    )

"""Deciding which of a page's controls may be pressed, and which list each belongs to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from importlib.resources import files
from itertools import takewhile
from typing import Any, NamedTuple

from longline.extract import controls as labels
from longline.focus.commands import is_command_label
from longline.gather.explore.groups import Element, Group, lists_in

SCRIPT = files(__package__).joinpath("survey.js").read_text("utf-8")

MAX_PAGE_NUMBERS = 15  # side by side: more are a calendar's days
MAX_CHOICES = 30  # of a drop-down of years that are tried

_RATING = re.compile(r"打分|[评評][分价價]|满意|投票|score|\brat(?:e|ing)|\bstars?\b|vote", re.IGNORECASE)
_NEXT_NAME = re.compile(r"(?<![a-z])(?<!jump-)next(?![a-z])|(?:btn|page)next|next(?:page|btn)|[a-z]Next")
_YEAR = re.compile(r"(?:19|20)\d\d\s*年?度?(?:\W?\d\d?月?)?")
_HARMLESS = re.compile(
    r"\W*(?:首\s*页|first|go|跳转|确定|前往|重\s*置|reset|clear|打印|print|关闭|close|返回\w*|back|top|无障碍\w*|长者\w*|[简繁]体\w*|english|分享\w*|\w*收藏|设为首页"
    r"|登录|注册|log ?in|sign \w+|\d+ ?(?:条)? ?/ ?(?:页|page))\W*|\W*",
    re.IGNORECASE,
)


class Way(Enum):
    """A way to bring a list's next rows."""

    PRESS = auto()
    CHOOSE = auto()
    SCROLL = auto()


class Move(NamedTuple):
    """One thing that a person would do."""

    way: Way
    element: Element
    option: int = 0
    is_link: bool = False  # an ordinary one, which a crawler can follow for itself


@dataclass(frozen=True, slots=True)
class Control:
    """Something with a short label, which may be a control. survey.js says what the fields are."""

    element: Element
    path: tuple[int, ...]
    label: str
    facts: dict[str, Any]

    @property
    def is_in_pager(self) -> bool:
        return labels.names_a_pager(self.facts["around"]) or "分页" in self.facts["around"]

    @property
    def fields(self) -> list[labels.FormField]:
        """The fields of the form that it stands in."""
        return [labels.FormField(*each) for each in self.facts["fields"]]

    def move(self, option: int = 0) -> Move:
        return Move(
            Way.CHOOSE if self.facts["options"] else Way.PRESS, self.element, option, bool(self.facts["url"])
        )


class Survey:
    """The lists and controls that a page shows at one moment, in all its frames."""

    def __init__(self, reports: Sequence[dict[str, Any]], wanted: str | None = None) -> None:
        self.groups = lists_in(reports, wanted)
        controls = (
            Control(Element(frame, each["element"]), tuple(each["path"]), each["label"], each)
            for frame, report in enumerate(reports)
            for each in report["controls"]
        )
        self._controls = [
            each
            for each in controls
            if not any(group.frame == each.element.frame and group.holds(each.path) for group in self.groups)
        ]

    def group(self, key: str) -> Group | None:
        return next((each for each in self.groups if each.key == key), None)

    def _controls_of(self, group: Group) -> list[Control]:
        """Return the controls that are no nearer to another list than to this one, the nearest first."""
        near = [
            each
            for each in self._controls
            if each.element.frame == group.frame and not each.facts["isDisabled"]
        ]
        titles = {row.shown.title for row in group.rows}
        # A table's frozen columns are a copy of it.
        others = [
            each
            for each in self.groups
            if each.frame == group.frame and titles.isdisjoint(row.shown.title for row in each.rows)
        ]
        own = [
            control
            for control in near
            if all(_shared(control.path, group.path) >= _shared(control.path, other.path) for other in others)
        ]
        return sorted(own, key=lambda control: -_shared(control.path, group.path))

    def moves_onward(self, group: Group, number: int) -> Iterator[Move]:
        """Yield the controls that may turn a list on from page `number`, the surest first."""
        own = [
            each
            for each in self._controls_of(group)
            if not (is_command_label(each.label) or labels.is_questionnaire(each.fields))
        ]
        buttons = [each for each in own if not each.facts["options"]]
        yield from _first(
            each for each in buttons if any(map(labels.is_next_page, (each.label, each.facts["tip"])))
        )
        yield from _first(
            each
            for each in buttons
            if labels.page_number(each.label) == number + 1 and self._is_among_page_numbers(each, group)
        )
        yield from _first(
            each
            for each in buttons
            if (
                labels.is_onward(each.label)
                or (not any(map(str.isalnum, each.label)) and _NEXT_NAME.search(each.facts["names"]))
            )
            and (each.is_in_pager or self._is_beside_pager(each))
        )
        yield from _first(
            each for each in buttons if labels.is_load_more(each.label) and not each.facts["url"]
        )
        yield from _first(
            each
            for each in buttons
            if labels.is_more(each.label) and not (each.facts["url"] or each.facts["isInMenu"])
        )
        for select in own:
            numbers = [labels.page_number(option.partition("/")[0]) for option in select.facts["options"]]
            if numbers[:2] == [1, 2] and number + 1 in numbers:
                yield select.move(numbers.index(number + 1))

    def has_pager(self, group: Group) -> bool:
        """Return whether a list has a pager, even one that has reached its end, and so does not scroll on."""
        depth = max(1, len(group.path) - 3)
        near = (
            each
            for each in self._controls
            if each.element.frame == group.frame and _shared(each.path, group.path) >= depth
        )
        return any(
            labels.names_a_page(each.label) or (each.is_in_pager and labels.page_number(each.label))
            for each in near
        )

    def _siblings(self, control: Control) -> list[Control]:
        stem = control.path[:-2]
        return [
            each
            for each in self._controls
            if each.element.frame == control.element.frame and each.path[: len(stem)] == stem
        ]

    def _is_among_page_numbers(self, control: Control, group: Group) -> bool:
        """Return whether a number is a page's, and not a calendar's day or a rating's stars."""
        if control.is_in_pager:
            return True
        siblings = self._siblings(control)
        numbers = {labels.page_number(each.label) for each in siblings} - {None}
        if not 2 <= len(numbers) <= MAX_PAGE_NUMBERS or _RATING.search(control.facts["setting"]):
            return False
        return control.path > group.path or any(labels.names_a_page(each.label) for each in siblings)

    def _is_beside_pager(self, control: Control) -> bool:
        """Return whether an arrow has a page count or another part of a pager beside it, as a wizard's has not."""
        beside = [each.label for each in self._siblings(control) if each is not control]
        return any(
            labels.is_pager(each) or each in ("<", "‹", "«") or re.search(r"\d\s*(?:/|of)\s*\d", each)
            for each in beside
        )

    def query_button(self) -> Move | None:
        """Return the button of the page's query form, if it has one."""
        buttons = (
            each
            for each in self._controls
            if each.facts["isPressable"]
            and not (each.facts["url"] or each.facts["isInMenu"] or each.facts["isDisabled"])
        )
        return next(
            (each.move() for each in buttons if labels.is_query_button(each.label, each.fields)), None
        )

    def other_periods(self) -> list[Move]:
        """Return the choices in a drop-down of years or months, apart from the one that is shown."""
        for select in self._controls:
            options = select.facts["options"]
            periods = [at for at, option in enumerate(options) if _YEAR.fullmatch(option)]
            if len(periods) >= max(2, len(options) - 1) and select.facts["chosen"] in periods:
                return [select.move(at) for at in periods if at != select.facts["chosen"]][:MAX_CHOICES]
        return []

    def unknown_controls(self, with_menus: bool = True) -> list[str]:
        """Return the labels of the controls that are no links, and that Longline does not know the use of."""

        def is_unknown(control: Control) -> bool:
            label, facts = control.label, control.facts
            is_known = (
                control.is_in_pager
                or labels.is_pager(label)
                or labels.is_load_more(label)
                or labels.is_more(label)
                or labels.is_query_label(label)
                or _YEAR.fullmatch(label)
                or _HARMLESS.fullmatch(label)
            )
            return (
                facts["isPressable"]
                and (with_menus or not facts["isInMenu"])
                and not (facts["url"] or facts["isJumpMenu"] or facts["isDisabled"] or is_known)
            )

        unknown = sorted(filter(is_unknown, self._controls), key=lambda control: control.facts["isInMenu"])
        return list(dict.fromkeys(control.label for control in unknown))


def _first(controls: Iterator[Control]) -> Iterator[Move]:
    return (each.move() for each, _ in zip(controls, range(1), strict=False))


def _shared(one: Sequence[int], other: Sequence[int]) -> int:
    """Return the depth of the nearest element that holds both paths."""
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))

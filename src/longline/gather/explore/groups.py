"""Deciding which of the repeated things on a page are lists, and what their rows say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from longline.extract import controls as labels
from longline.extract.layout import size_of
from longline.focus.commands import is_command_label
from longline.gather.inference.sources import ShownRow
from longline.text.dates import find_date

MIN_HEADLINE_BYTES = 15  # on average, for undated rows to be a list and not a menu
MIN_UNDATED_ROWS = 3
MIN_TABLE_CELLS = 3
MAX_ROW_LINKS = 5  # with more, or with more dates, a "row" is a column of the page that holds a list
MAX_ROW_DATES = 3

_SHORT_DATE = re.compile(
    r"\W*(?:\d{4}[-/.年]\d\d?月?|\d\d?[-/.月]\d\d?日?|\d+ ?(?:分钟|小时|天)前|\d+ \w+ ago)(?: \d\d:\d\d)?\W*"
)


class Element(NamedTuple):
    """An element that the latest survey has numbered."""

    frame: int
    number: int


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a list or a table."""

    shown: ShownRow
    is_dated: bool
    openers: list[Element]  # what a person would press to open it, the likeliest first
    looks_pressable: bool
    markup: str  # if it is a table's


@dataclass(frozen=True)
class Group:
    """Rows of one kind, which are a list or a table."""

    key: str  # the same on each of its pages
    frame: int
    path: tuple[int, ...]
    parent: Element
    row_paths: frozenset[tuple[int, ...]]
    rows: list[Row]
    is_table: bool

    @cached_property
    def has_links(self) -> bool:
        return 2 * sum(row.shown.url is not None for row in self.rows) > len(self.rows)

    @cached_property
    def is_dated(self) -> bool:
        return 2 * sum(row.is_dated for row in self.rows) > len(self.rows)

    @cached_property
    def has_headlines(self) -> bool:
        return sum(size_of(row.shown.title) for row in self.rows) >= MIN_HEADLINE_BYTES * len(self.rows)

    @cached_property
    def may_open(self) -> bool:
        """Whether its rows look as if pressing one would open it."""
        looks_so = 2 * sum(row.looks_pressable for row in self.rows) > len(self.rows)
        return looks_so or (self.is_dated and (self.has_headlines or not self.is_table))

    def holds(self, path: Sequence[int]) -> bool:
        return any(tuple(path[:end]) in self.row_paths for end in range(1, len(path) + 1))


def lists_in(reports: Sequence[dict[str, Any]], wanted: str | None) -> list[Group]:
    """Return the lists that survey.js has reported. The one with the key `wanted` counts however few its rows."""
    groups = [_group(frame, each) for frame, report in enumerate(reports) for each in report["groups"]]
    return _outermost([each for each in groups if each and (each.key == wanted or _is_list(each))], wanted)


def _group(frame: int, report: dict[str, Any]) -> Group | None:
    rows = [row for each in report["rows"] if (row := _row(frame, each))]
    if 2 * len(rows) <= len(report["rows"]):
        return None
    is_table = 2 * sum(each["cells"] >= MIN_TABLE_CELLS for each in report["rows"]) > len(report["rows"])
    paths = frozenset(tuple(each["path"]) for each in report["rows"])
    return Group(
        f"{frame} {report['key']}",
        frame,
        tuple(report["path"]),
        Element(frame, report["parent"]),
        paths,
        rows,
        is_table,
    )


def _row(frame: int, report: dict[str, Any]) -> Row | None:
    pieces = report["pieces"]
    dates = [found for each in pieces if (found := find_date(each["text"]))]
    is_column = len({each["url"] for each in pieces}) > MAX_ROW_LINKS or len(dates) > MAX_ROW_DATES
    words = [
        each
        for each in pieces
        if not (_is_date(each["text"]) or each["isButton"] or labels.opens_item(each["text"]))
    ]
    if not words or (is_column and not report["cells"]):
        return None
    # A summary is longer than its headline, and a label such as [通知] shorter.
    longest = max(len(each["text"]) for each in words)
    fitting = [
        each for each in words if size_of(each["text"]) >= MIN_HEADLINE_BYTES or len(each["text"]) == longest
    ]
    piece = max(
        fitting,
        key=lambda each: (
            each["url"] is not None,
            each["isHeading"],
            bool(report["cells"]) * len(each["text"]),
        ),
    )
    title = piece["tip"] if piece["tip"].startswith(piece["text"].rstrip(".…")) else piece["text"]
    bare_dates = [
        found[0] for each in pieces if _is_date(each["text"]) and (found := find_date(each["text"]))
    ]
    day = next(iter(bare_dates), dates[-1][0] if dates else None)
    buttons = [each for each in pieces if each["isPressable"] and labels.opens_item(each["text"])]
    # Where the whole row is one control, and says "Book now", pressing its title books.
    acts = is_command_label(title) or (
        not piece["isOwnControl"]
        and any(_is_action(each["text"]) and not each["isOwnControl"] for each in pieces)
    )
    openers = [*([] if acts else [piece]), *buttons[:1]]
    url = (
        piece["url"]
        or next((each["url"] for each in buttons), None)
        or (None if report["cells"] else report["url"])
    )
    return Row(
        ShownRow(title, tuple(each["text"] for each in pieces), url, day.toordinal() if day else None),
        bool(dates) or any(_SHORT_DATE.fullmatch(each["text"]) for each in pieces),
        [Element(frame, each["element"]) for each in openers],
        any(each["isPressable"] for each in openers),
        report["markup"],
    )


def _is_action(text: str) -> bool:
    return labels.offers_action(text) or is_command_label(text)


def _is_date(text: str) -> bool:
    """Return whether a text is a date, with at most a short label and a time beside it."""
    if found := find_date(text):
        return sum(map(str.isalpha, text[: found[1]] + text[found[2] :])) <= (5 if not text.isascii() else 10)
    return bool(_SHORT_DATE.fullmatch(text))


def _is_list(group: Group) -> bool:
    rows = group.rows
    if group.is_table:
        return any(map(str.isdigit, "".join(rows[-1].shown.texts)))
    if group.is_dated:
        return group.has_links or len(rows) > 1 or rows[0].looks_pressable
    return len(rows) >= MIN_UNDATED_ROWS and group.has_headlines and (group.has_links or group.may_open)


def _outermost(groups: list[Group], wanted: str | None) -> list[Group]:
    """Of groups that lie in one another's rows, keep the one whose rows are the items. The largest come first."""

    def rank(group: Group) -> tuple[int, ...]:
        dated, linked = (
            sum(row.is_dated for row in group.rows),
            len({row.shown.url for row in group.rows} - {None}),
        )
        return group.key == wanted, group.is_table * len(group.rows), dated, linked, -len(group.path)

    kept: list[Group] = []
    for group in sorted(groups, key=rank, reverse=True):
        overlaps = (
            each.frame == group.frame
            and (each.holds(min(group.row_paths)) or group.holds(min(each.row_paths)))
            for each in kept
        )
        if not any(overlaps):
            kept.append(group)
    return kept

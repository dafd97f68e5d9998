"""The dates that a page's blocks show, each with its label, and whether they belong to entries of a list."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from longline.extract.byline import MAX_LINE_LENGTH
from longline.extract.date_labels import Label, is_only_a_label, label_of
from longline.extract.headline import COLUMN_NAME
from longline.extract.layout import Block
from longline.text.dates import find_date

NEAR = 6  # blocks between a date and what it belongs to
LINKED_HEADLINE_SIZE = 24  # bytes: a link this long names another page

_YEAR = re.compile(r"[12１２][09０９]\d\d|年")


class Shown(NamedTuple):
    """A date in the text of a page."""

    day: date
    label: Label
    block: int
    beside: str  # the rest of its line


def may_hold_a_year(text: str) -> bool:
    """Return False for most texts that hold no date, much faster than a search for one."""
    return "20" in text or "19" in text or "年" in text or "２０" in text


class ShownDates:
    """Reads the dates in a page's blocks as they are asked for."""

    def __init__(self, blocks: list[Block], headline: int | None) -> None:
        self._blocks, self._headline = blocks, headline
        self._read_already: dict[int, list[Shown]] = {}
        self.times: dict[str, str] = {}  # what the texts of <time> elements stand for, such as "3 days ago"

    def at(self, index: int) -> list[Shown]:
        """Return the dates in a block."""
        if not self.times and not may_hold_a_year(self._blocks[index].text):
            return []
        if index not in self._read_already:
            self._read_already[index] = list(self._read(index))
        return self._read_already[index]

    def is_entry(self, index: int) -> bool:
        """Return whether a dated block belongs to a link to another page, as others like it do."""
        tag = self._blocks[index].tag
        if not self._is_by_a_link(index):
            return False
        if index - 1 == self._headline and tag not in ("li", "tr") and not self._is_column():
            return False
        others = range(max(0, index - 2 * NEAR), min(index + 2 * NEAR, len(self._blocks)))
        return self._blocks[index].link_size >= 2 * LINKED_HEADLINE_SIZE * self._blocks[
            index
        ].links > 0 or any(
            other != index and self._blocks[other].tag == tag and self.at(other) and self._is_by_a_link(other)
            for other in others
        )

    def _is_column(self) -> bool:
        return self._headline is not None and bool(COLUMN_NAME.fullmatch(self._blocks[self._headline].text))

    def _is_by_a_link(self, index: int) -> bool:
        title = "\0" if self._headline is None else self._blocks[self._headline].text
        start = max(0, index - 2)
        if self._headline is not None and self._headline <= index:
            start = max(start, self._headline + 1)
        return any(
            (block.link_size >= LINKED_HEADLINE_SIZE * block.links > 0 or (block.is_heading and block.links))
            and 3 * block.link_size > block.size
            and title not in block.text
            and not ((found := find_date(block.text)) and 2 * (found[2] - found[1]) > len(block.text) - 8)
            for block in self._blocks[start : index + 2]
        )

    def _read(self, index: int) -> Iterator[Shown]:
        text = self._blocks[index].text
        if len(text) > MAX_LINE_LENGTH and (
            self._blocks[index].tag == "pre" or ("\n" not in text and "\t" not in text)
        ):
            return
        for spelling, value in self.times.items():
            if spelling in text and not find_date(spelling) and (found := find_date(value)):
                text = text.replace(spelling, f" {found[0]} ", 1)
                break
        if not _YEAR.search(text, 0, NEAR * MAX_LINE_LENGTH):
            return
        previous = self._blocks[index - 1].text if index else ""
        for line in text.split("\n", NEAR)[:NEAR]:
            if len(line) <= MAX_LINE_LENGTH * (1 + ("\t" in line)):
                yield from _dates_on(line, previous, index)
            previous = line


def _dates_on(line: str, previous: str, index: int) -> Iterator[Shown]:
    """Yield a line's dates. A label may stand on the `previous` line, or in the cell over the date."""
    at = 0
    while found := find_date(line[at:]):
        day, start, end = found[0], at + found[1], at + found[2]
        before = line[at:start]
        if "\t" in line and previous.count("\t") == line.count("\t") and not _YEAR.search(previous):
            if not before.rpartition("\t")[2].strip() and label_of(before, "") in (Label.NONE, Label.OTHER):
                over = previous.split("\t")[line.count("\t", 0, start)]
                before = over if is_only_a_label(over) else before
        elif not line[:start].strip() and is_only_a_label(previous):
            before = previous
        yield Shown(day, label_of(before, line[end:]), index, line[:start] + line[end:])
        at = end

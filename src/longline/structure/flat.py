"""The conversion between a document's elements and its stored form: plain text, with marks.

In the text, a blank line ends a block and a tab ends a cell. Each row of a table is a block. Text that no mark
covers is paragraphs.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from longline.structure.elements import Element, Heading, ListItem, Paragraph, Place
from longline.structure.tables import Merge, Table

BREAK = "\n\n"

_PLAIN_NUMBER = re.compile(r"\d+\.")
_BREAK_IN_CELL = re.compile(r"\s*\n\s*")


class Mark(NamedTuple):
    """A range of a text, and what it is. A table's mark comes after its caption's, and before its other marks."""

    start: int
    end: int
    kind: Literal["heading", "item", "caption", "table", "header", "merge"]
    level: int = 0  # a heading's level, or an item's depth
    label: str = ""  # a heading's anchor, or an item's number
    rows: int = 0  # that a merged cell covers
    columns: int = 0


class FlatText(NamedTuple):
    """A text with its marks, and with the offset at which each page or sheet begins."""

    text: str
    marks: list[Mark]
    places: list[tuple[int, str]]


def flatten(elements: Iterable[Element]) -> FlatText:
    """Return the stored form of elements. Those without text are left out."""
    blocks: list[str] = []
    marks: list[Mark] = []
    places: list[tuple[int, str]] = []
    start = 0
    row_starts: list[int] | None = None  # if the latest element is a table
    for element in elements:
        if isinstance(element, Place):
            at = start
            if element.within and row_starts:
                at = row_starts[min(element.within, len(row_starts) - 1)]
            elif element.within and blocks:
                at = start - len(BREAK) - max(0, len(blocks[-1]) - element.within)
            if places and places[-1][0] == at:
                places.pop()
            places.append((at, element.name))
            continue
        row_starts = None
        if isinstance(element, Table):
            text = _table_text(element, start, marks, row_starts := [])
        elif not (text := element.text):
            continue
        elif isinstance(element, Heading):
            marks.append(Mark(start, start + len(text), "heading", element.level, element.anchor))
        elif isinstance(element, ListItem):
            text = _prefix(element.number) + text
            marks.append(Mark(start, start + len(text), "item", element.depth, element.number))
        if text:
            blocks.append(text)
            start += len(text) + len(BREAK)
    return FlatText(BREAK.join(blocks), marks, [each for each in places if each[0] < start])


def _prefix(number: str) -> str:
    """Return what an item's number adds to the text. People cite 第三条, but a plain "3." only looks like a figure."""
    return "" if not number or _PLAIN_NUMBER.fullmatch(number) else f"{number} "


def _table_text(table: Table, start: int, marks: list[Mark], row_starts: list[int]) -> str:
    """Return the text of a table's caption and its rows that are not blank, and append their marks and offsets."""
    lines = list(map(_row_text, table.rows))
    kept = [number for number, line in enumerate(lines) if line]
    if not kept:
        return table.caption
    opening = f"{table.caption}{BREAK}" if table.caption else ""
    if opening:
        marks.append(Mark(start, start + len(table.caption), "caption"))
    starts = list(
        accumulate((len(lines[number]) + len(BREAK) for number in kept), initial=start + len(opening))
    )
    row_starts += accumulate((len(line) + len(BREAK) if line else 0 for line in lines), initial=starts[0])
    marks.append(Mark(starts[0], starts[-1] - len(BREAK), "table"))
    if header_rows := bisect_right(kept, table.header_rows - 1):
        marks.append(Mark(starts[0], starts[header_rows] - len(BREAK), "header"))
    for merge in sorted(table.merges):
        first, end = bisect_right(kept, merge.row - 1), bisect_right(kept, merge.row + merge.rows - 1)
        cells = lines[merge.row].split("\t") if merge.row < len(lines) else []
        if merge.column < len(cells) and cells[merge.column] and (end - first) * merge.columns > 1:
            at = starts[first] + sum(map(len, cells[: merge.column])) + merge.column
            marks.append(Mark(at, at + len(cells[merge.column]), "merge", 0, "", end - first, merge.columns))
    return opening + BREAK.join(lines[number] for number in kept)


def _row_text(row: list[str]) -> str:
    line = "\t".join(row)
    if "\n" in line or line.count("\t") >= len(row):
        line = "\t".join(_BREAK_IN_CELL.sub("\n", cell.replace("\t", " ").strip()) for cell in row)
    return line.rstrip("\t")


def elements_of(text: str, marks: Sequence[Mark], places: Sequence[tuple[int, str]] = ()) -> list[Element]:
    """Return the elements that a text and its marks stand for."""
    elements: list[Element] = []
    pending = list(reversed(places))
    for start, element in _positioned(text, marks):
        while pending and pending[-1][0] <= start:
            elements.append(Place(pending.pop()[1]))
        elements.append(element)
    return elements


def _positioned(text: str, marks: Sequence[Mark]) -> Iterator[tuple[int, Element]]:
    done, caption = 0, None
    for number, mark in enumerate(marks):
        if mark.start < done or mark.kind in ("header", "merge"):
            continue
        yield from _paragraphs(text, done, mark.start)
        own, done = text[mark.start : mark.end], mark.end
        if mark.kind == "heading":
            yield mark.start, Heading(own, mark.level, mark.label)
        elif mark.kind == "item":
            yield mark.start, ListItem(own.removeprefix(_prefix(mark.label)), mark.label, mark.level)
        elif mark.kind == "table":
            title = text[caption.start : caption.end] if caption else ""
            yield (caption or mark).start, _table(own, mark.start, _inner_marks(marks, number), title)
            caption = None
        elif [each.kind for each in marks[number + 1 : number + 2]] == ["table"]:
            caption = mark
        else:
            yield mark.start, Paragraph(own)
    yield from _paragraphs(text, done, len(text))


def _paragraphs(text: str, start: int, end: int) -> Iterator[tuple[int, Element]]:
    for block in text[start:end].split(BREAK):
        if block.strip():
            yield start, Paragraph(block.strip("\n"))
        start += len(block) + len(BREAK)


def _inner_marks(marks: Sequence[Mark], table: int) -> Iterator[Mark]:
    for number in range(table + 1, len(marks)):
        if marks[number].kind not in ("header", "merge"):
            return
        yield marks[number]


def _table(text: str, start: int, marks: Iterable[Mark], caption: str) -> Table:
    lines = text.removesuffix(BREAK).split(BREAK)
    starts = list(accumulate((len(line) + len(BREAK) for line in lines[:-1]), initial=start))
    header_rows, merges = 0, []
    for mark in marks:
        if mark.kind == "header":
            header_rows = bisect_right(starts, mark.end - 1)
        else:
            row = bisect_right(starts, mark.start) - 1
            column = lines[row].count("\t", 0, mark.start - starts[row])
            merges.append(Merge(row, column, min(mark.rows, len(lines) - row), mark.columns))
    return Table([line.split("\t") for line in lines], header_rows, merges, caption)

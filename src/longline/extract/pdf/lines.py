"""Lines of text with their positions on a page, and the joining of lines that were wrapped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from longline.structure import Cell

BROKEN = "\ufffe"  # PDFium's sign for a hyphen that ends a line inside a word
FIRST_WIDE = "\u2e80"  # characters from here on are an em wide, and are written without spaces
MAX_LINE_GAP = 2.0  # ems, between the lines of a paragraph

FIGURE = re.compile(r"[\W\d]*\d[\W\d]*")


class Box(NamedTuple):
    """A rectangle in points, on a page that is turned so that its text is upright. `top` is the greater."""

    left: float
    bottom: float
    right: float
    top: float


@dataclass(slots=True)
class Line:
    """A line of text, or a part of one."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    size: float  # of its type
    start: int = -1  # its index in the page's text; a form's value has none
    level: int = 0  # if it is of a heading
    opens_heading: bool = False

    @property
    def middle(self) -> float:
        return (self.bottom + self.top) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_beside(self, other: "Line") -> bool:
        """Return whether two lines are at about the same height."""
        return other.bottom < self.middle < other.top or self.bottom < other.middle < self.top


@dataclass(slots=True)
class Grid:
    """A table as one page shows it."""

    cells: list[list[Cell]]
    edges: list[float]  # of its columns, from left to right
    bottom: float
    top: float
    size: float  # of its type
    is_ruled: bool


Block = Line | Grid


def usual_gap(blocks: Sequence[Block]) -> float:
    """Return the gap between a paragraph's lines, which is among the smaller gaps on a page."""
    gaps = (above.bottom - below.top for above, below in pairwise(blocks))
    near = sorted(
        gap for gap, block in zip(gaps, blocks, strict=False) if -1 < gap / block.size < MAX_LINE_GAP
    )
    return near[len(near) // 3] if near else 0


def unwrapped(before: str, after: str) -> tuple[str, str]:
    """Return a wrapped line without its hyphen, and what stands between it and the next line."""
    if before[-1] == BROKEN:
        is_compound = (
            after[0].islower() != before[-2:-1].islower()
            or after[0].isdigit()
            or "-" in before.rpartition(" ")[2]
        )
        return before[:-1] + "-" * is_compound, ""
    if before[-1] in "-\xad" and before[-2:-1].isalpha() and after[0].islower():
        return before[:-1], ""
    is_tight = before[-1] == "-" and before[-2:-1].isalnum()
    return before, "" if is_tight or max(before[-1], after[0]) >= FIRST_WIDE else " "


def first_word_width(line: Line) -> float:
    """Estimate the room that a line's first word would have needed on the line above."""
    if line.text[0] >= FIRST_WIDE:
        return 2 * line.size  # punctuation may not begin a line, and takes a character with it
    return line.size * (1 + 0.6 * len(line.text[:20].partition(" ")[0]))


def cell_text(lines: Sequence[Line], width: float) -> str:
    """Return the text of a cell's lines, which keeps only the breaks that its width did not force."""
    parts: list[str] = []
    for line, following in pairwise(lines):
        if line.is_beside(following):
            is_spaced_out = min(line.text[-1], following.text[0]) >= FIRST_WIDE and len(line.text) == 1
            parts += line.text, "" if is_spaced_out else " "
        elif line.text[-1] == BROKEN or line.width + first_word_width(following) + line.size > width:
            parts += unwrapped(line.text, following.text)
        else:
            parts += line.text, "\n"
    return "".join([*parts, lines[-1].text]).replace(BROKEN, "-") if lines else ""

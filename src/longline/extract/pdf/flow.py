"""The joining of lines into paragraphs, and of paragraphs and tables that go on over pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from longline.extract.assembly import clean
from longline.extract.pdf.layer import finished
from longline.extract.pdf.lines import BROKEN, MAX_LINE_GAP, Block, Grid, Line, first_word_width, unwrapped
from longline.extract.pdf.margins import footnotes
from longline.extract.pdf.pages import PdfPage
from longline.extract.pdf.sequels import LongTable
from longline.structure import Element, Heading, Paragraph, Place

# Lengths are in ems.
MIN_PARAGRAPH_GAP = 0.35  # beyond the page's usual gap between lines
MIN_INDENT = 0.8
MIN_WRAPPED_WIDTH = 8  # of a line that may have been wrapped
MAX_SIZE_RATIO = 1.2  # between the lines of one paragraph
MAX_CAPTION_LENGTH = 100  # characters

_WRAPPED = "wrapped"  # a joint that depends on the characters on its two sides
_ENDS = frozenset("。！？；：.!?:")
_CLOSERS = "”’\"')）】》"
_ITEM = re.compile(
    r"[•●■◆▪◦·\uf000-\uf8ff]|[-–*] |第[一二三四五六七八九十百零\d]+[条章节]\s|[一二三四五六七八九十]+、"
    r"|[(（](?:[一二三四五六七八九十]+|\d\d?|[a-z])[)）]|\d\d?[.、．)](?!\d)"
)
_CAPTION = re.compile(r"(?:附?表|Table)\s*[\dA-Z一二三四五六七八九十]|[^。，：]*表$")


@dataclass(slots=True)
class _Text:
    """A paragraph or a heading, while its lines are gathered."""

    last: Line
    page: int  # on which it begins
    before: Line | None = None  # the line before the last
    earlier: list[str] = field(default_factory=list)  # its text on each page that has ended
    parts: list[str] = field(default_factory=list)  # its lines on this page, apart from the last
    places: list[Place] = field(default_factory=list)

    def add(self, line: Line, joint: str) -> None:
        """Append a line. With `_WRAPPED`, it is the rest of the line before."""
        self.parts += unwrapped(self.last.text, line.text) if joint == _WRAPPED else (self.last.text, joint)
        self.before, self.last = self.last, line

    def begin_page(self, number: int) -> None:
        """Note that the last line is the first of a page."""
        # Cleaned now, so that the offset still holds when it is stored. The full stop guards the last space.
        self.earlier.append(clean(finished("".join(self.parts)) + ".")[:-1])
        offset = len(self.earlier[-1]) + (self.places[-1].within if self.places else 0)
        self.parts = []
        self.places.append(Place(str(number), offset))

    def elements(self) -> list[Element]:
        text = "".join(self.earlier) + finished("".join(self.parts) + self.last.text)
        if self.last.level:
            return [Heading(text, self.last.level, f"page={self.page}")]
        return [Paragraph(text), *self.places]


class _Style(NamedTuple):
    """How a page's text is set."""

    gap: float  # between a paragraph's lines
    right: float  # its margin


_Open = _Text | LongTable


def elements_of(pages: list[PdfPage], body_size: float) -> list[Element]:
    """Return the pages' elements. Headers and footers stand before or after whatever runs on between them."""
    elements: list[Element] = []
    latest: _Open | None = None  # it may go on, and so is not among the elements yet
    after: list[Element] = []  # what follows it
    for number, page in enumerate(pages, 1):
        notes = footnotes(page, body_size)
        above = [Paragraph(finished(text)) for text in page.above]
        blocks, style = page.blocks, _style_of(page)
        if latest and blocks and _run_on(latest, blocks[0], number):
            if latest.page == number - 1:  # so the previous page's footer can stay on its page
                elements += after
                after = []
            blocks = blocks[1:]
            after += above
        else:
            elements += [*(latest.elements() if latest else ()), *after, Place(str(number)), *above]
            latest, after = None, []
        for item in _begun(blocks, latest, number, style):
            if latest and not (isinstance(item, LongTable) and _took_caption(item, latest)):
                elements += latest.elements()
            elements += after
            latest, after = item, []
        for note in list(_begun(list(notes), None, number, style)):
            after += note.elements()
        after += (Paragraph(finished(text)) for text in page.below)
    return [*elements, *(latest.elements() if latest else ()), *after]


def _begun(blocks: list[Block], latest: _Open | None, page: int, style: _Style) -> Iterator[_Open]:
    """Add each line to the paragraph that it continues, and yield each new paragraph or table as it begins."""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if isinstance(block, Grid):
            yield (latest := LongTable(block, page))
        elif isinstance(latest, _Text) and (joint := _joint(latest, block, following, style)):
            latest.add(block, joint)
        else:
            yield (latest := _Text(block, page))


def _style_of(page: PdfPage) -> _Style:
    right = max((block.right for block in page.blocks if isinstance(block, Line)), default=0)
    return _Style(page.gap, right)


def _ends_sentence(line: Line) -> bool:
    return line.text.rstrip(_CLOSERS)[-1:] in _ENDS


def _joint(text: _Text, line: Line, following: Block | None, style: _Style) -> str | None:
    """Return what joins a line to a paragraph, or None if it begins another.

    No search matches across paragraphs, so in doubt the line stays in the paragraph, after a line break.
    """
    last, em = text.last, line.size
    if line.level or last.level:
        return _WRAPPED if line.level == last.level and not line.opens_heading else None
    if last.text[-1] == BROKEN:
        return _WRAPPED
    gap = last.bottom - line.top
    if gap < -em / 2 and line.left > last.left and line.is_beside(last):
        return " "
    if not 1 / MAX_SIZE_RATIO < last.size / em < MAX_SIZE_RATIO and min(last.start, line.start) >= 0:
        return None
    is_ended = _ends_sentence(last)
    if gap < -2 * em:  # the top of the next column
        return None if is_ended or _ITEM.match(line.text) else _WRAPPED if _is_full(text, line) else "\n"
    right = (
        max(line.right, following.right)
        if isinstance(following, Line) and following.left < last.right
        else line.right
    )
    is_full = _is_full(text, line) and last.right + first_word_width(line) > right
    is_spaced = gap > min(style.gap + MIN_PARAGRAPH_GAP * em, MAX_LINE_GAP * em)
    if is_full and not is_ended:
        if gap > max(style.gap, 0) + MAX_LINE_GAP * em or (is_spaced and line.text[0].isupper()):
            return None
        is_sure = (
            text.before or last.right < line.right + em or last.right + first_word_width(line) > style.right
        )
        return _WRAPPED if is_sure and not _ITEM.match(line.text) else "\n"
    is_indented = line.left > last.left + MIN_INDENT * em and (text.before is not None or not is_full)
    if is_spaced or _ITEM.match(line.text) or (is_ended and is_indented):
        return None
    if is_full:
        return _WRAPPED
    return None if is_ended and last.text[-1] not in ":：" else "\n"


def _is_full(text: _Text, following: Line) -> bool:
    """Return whether a paragraph's last line had no room for the next word, judging by the line before it."""
    last, before = text.last, text.before
    if last.right - last.left < MIN_WRAPPED_WIDTH * last.size:
        return False
    return (
        before is None or before.left > last.right or last.right + first_word_width(following) > before.right
    )


def _run_on(latest: _Open, first: Block, page: int) -> bool:
    """Add a page's first block to the paragraph or table that ended the page before, if it continues that."""
    if isinstance(latest, LongTable):
        return isinstance(first, Grid) and latest.extend(first, page)
    last = latest.last
    if not isinstance(first, Line) or first.level or last.level or _ends_sentence(last):
        return False
    if _ITEM.match(first.text) or not 1 / MAX_SIZE_RATIO < last.size / first.size < MAX_SIZE_RATIO:
        return False
    is_full = _is_full(latest, first)
    if first.text[0].isupper() and not (is_full and latest.before) and last.text[-1] not in (BROKEN, "-"):
        return False
    latest.add(first, _WRAPPED if is_full or last.text[-1] in (BROKEN, "-", "\xad") else "\n")
    latest.begin_page(page)
    return True


def _took_caption(table: LongTable, previous: _Open) -> bool:
    """Make the line above a table its caption, if it is worded as one."""
    if (
        not isinstance(previous, _Text)
        or previous.before
        or previous.last.level
        or previous.page != table.page
    ):
        return False
    text = finished(previous.last.text)
    if len(text) <= MAX_CAPTION_LENGTH and _CAPTION.match(text):
        table.caption = text
    return bool(table.caption)

"""The separation of headers, footers, page numbers and footnotes from the text that runs over the pages."""

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from longline.extract.pdf.lines import Grid, Line
from longline.extract.pdf.pages import PdfPage

MARGIN = 0.08  # of a page's height: a line here that stands apart is a header or footer
WIDE_MARGIN = 0.16  # and so is one here, if it is a page number or recurs
MIN_GAP = 0.6  # ems beyond the usual gap, between the body and a line that stands apart
MAX_MARGIN_LINES = 4
FOOTNOTE_SIZE = 0.92  # of the body's type, at most
MAX_FOOTNOTE_SHARE = 0.35  # of a page's height

_PAGE_NUMBER = re.compile(
    r"[-–—·\s]*(?:page|p\.|第)?\s*(\d{1,5})\s*页?\s*(?:[,，]?\s*(?:of|/|共)\s*\d+\s*页?)?[-–—·\s]*",
    re.IGNORECASE,
)
_CONTINUED = re.compile(r"^[(（]?续上?表|[(（](?:续|continued|cont\.)[)）]$", re.IGNORECASE)  # above a table
_DIGITS = re.compile(r"\d+")


def separate_margins(pages: list[PdfPage], body_size: float) -> None:
    """Move what is no part of the running text out of each page's blocks.

    Page numbers are dropped. A header or footer is kept where it first appears.
    """
    outer = [[*_outermost(page, 1), *_outermost(page, -1)] for page in pages]
    recurring = Counter(key for lines in outer for key in {_key(line) for line, _, _ in lines})
    offsets = Counter(
        offset for at, lines in enumerate(outer, 1) for offset in {_offset(line, at) for line, _, _ in lines}
    )
    seen: set[str] = set()
    for number, (page, lines) in enumerate(zip(pages, outer, strict=True), 1):
        taken: set[int] = set()
        stopped = 0  # the side on which a line of the body has been met
        for line, side, is_apart in lines:
            offset = _offset(line, number)
            is_number = offset is not None and (offset == 0 or offsets[offset] > 1)
            is_marginal = _is_in_margin(line, page, side) and line.size <= body_size
            is_running = (side > 0 and _CONTINUED.search(line.text)) or (
                is_apart and (offset is not None or recurring[_key(line)] > 1 or is_marginal)
            )
            if stopped == side or not (is_number or is_running):
                stopped = side
                continue
            taken.add(id(line))
            if not is_number and line.text not in seen:
                seen.add(line.text)
                (page.above if side > 0 else page.below).append(line.text)
        page.blocks = [block for block in page.blocks if id(block) not in taken]


def _is_in_margin(line: Line, page: PdfPage, side: int) -> bool:
    edge = page.box.top if side > 0 else page.box.bottom
    return abs(edge - line.middle) < MARGIN * (page.box.top - page.box.bottom)


def _outermost(page: PdfPage, side: int) -> Iterator[tuple[Line, int, bool]]:
    """Yield the lines at the top (1) or bottom (-1) from the edge in, and whether a gap parts each from the body."""
    limit = (page.box.top if side > 0 else -page.box.bottom) - WIDE_MARGIN * (page.box.top - page.box.bottom)
    blocks = sorted(page.blocks, key=attrgetter("top" if side > 0 else "bottom"), reverse=side > 0)
    lines: list[Line] = []
    apart = 0
    for block, inner in zip(blocks[:MAX_MARGIN_LINES], [*blocks[1:], None], strict=False):
        if not isinstance(block, Line) or side * block.middle < limit or block.level:
            break
        lines.append(block)
        gap = 0 if inner is None else block.bottom - inner.top if side > 0 else inner.bottom - block.top
        # A table or larger type may begin close under a header.
        is_unlike = inner is not None and (isinstance(inner, Grid) or block.size < FOOTNOTE_SIZE * inner.size)
        if gap > MIN_GAP * block.size + max(0, page.gap) or (is_unlike and _is_in_margin(block, page, side)):
            apart = len(lines)
    return ((line, side, at < apart) for at, line in enumerate(lines))


def _key(line: Line) -> tuple[str, float]:
    return _DIGITS.sub("", line.text).strip(), line.middle // line.size


def _offset(line: Line, page: int) -> int | None:
    """Return by how much a line, if it may be a page number, differs from the page's place in the file."""
    found = _PAGE_NUMBER.fullmatch(" ".join(line.text[:80].split()))
    return int(found[1]) - page if found else None


def footnotes(page: PdfPage, body_size: float) -> list[Line]:
    """Take from a page the small lines that end it, if a gap parts them from a line of the body."""
    limit = page.box.bottom + MAX_FOOTNOTE_SHARE * (page.box.top - page.box.bottom)
    for count, block in enumerate(reversed(page.blocks)):
        if not isinstance(block, Line):
            break
        if block.size > FOOTNOTE_SIZE * body_size:
            notes = [each for each in page.blocks[len(page.blocks) - count :] if isinstance(each, Line)]
            if notes and block.bottom > notes[0].top:
                del page.blocks[-count:]
                return notes
            break
        if block.top > limit:
            break
    return []

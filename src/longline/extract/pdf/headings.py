"""The marking of the lines that are headings, by a PDF's bookmarks or else by the size of their type."""

import re
from collections import Counter, defaultdict
from itertools import groupby, islice

import pypdfium2 as pdfium

from longline.extract.pdf.lines import Line
from longline.extract.pdf.pages import PdfPage

MAX_LEVEL = 6
MAX_BOOKMARKS = 20_000
MIN_FOUND_SHARE = 0.3  # of the bookmarks: if fewer are lines of their pages, they are no list of the headings
MIN_SIZE_RATIO = 1.12  # of a heading's type to the body's
MAX_LINES = 3
MAX_LENGTH = 150  # characters
MAX_HEADING_SHARE = 0.2  # of the lines, in one size: a size that has more is of running text
MIN_RUNNING_LINES = 20
MIN_WRAPPED_WIDTH = 20  # ems

_SPACING = re.compile(r"[\W_]+")
_NUMBER = re.compile(
    r"\s*(?:(?:chapter|section|part|appendix)\s+\w+\b|第\w{1,4}[章节]|[A-Z]?[\d.]+|[A-Z]\s)", re.IGNORECASE
)


def body_size(pages: list[PdfPage]) -> float:
    """Return the size of the type in which most of the text is set. A cell counts as one character."""
    lengths: Counter[float] = Counter()
    for page in pages:
        for block in page.blocks:
            if isinstance(block, Line):
                lengths[block.size] += len(block.text)
            else:
                lengths[block.size] += sum(map(len, block.cells))
    return max(lengths, key=lengths.__getitem__, default=0)


def mark_bookmarked(pdf: pdfium.PdfDocument, pages: list[PdfPage]) -> bool:
    """Mark the lines that the bookmarks name, and return whether those are the document's headings."""
    levels: dict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in islice(pdf.get_toc(), MAX_BOOKMARKS):
        number = destination.get_index() if (destination := bookmark.get_dest()) else None
        if number is not None and number < len(pages) and (title := _key(_title(bookmark))):
            levels[number].setdefault(title, min(bookmark.level + 1, MAX_LEVEL))
    found = [each for number, titles in levels.items() for each in _named(pages[number], titles)]
    if not found or len(found) < MIN_FOUND_SHARE * sum(map(len, levels.values())):
        return False
    for lines, level in found:
        for line in lines:
            line.level = level
        lines[0].opens_heading = True
    return True


def _title(bookmark: pdfium.PdfBookmark) -> str:
    try:
        return str(bookmark.get_title())
    except UnicodeDecodeError:
        return ""


def _key(text: str) -> str:
    return _SPACING.sub("", text).casefold()


def _named(page: PdfPage, levels: dict[str, int]) -> list[tuple[list[Line], int]]:
    """Return for each title the largest lines that spell it, with or without a number before it."""
    lines = [block for block in page.blocks if isinstance(block, Line)]
    endings = tuple({title[-1] for title in levels})
    best: dict[str, list[Line]] = {}
    for end, last in enumerate(lines, 1):
        if not _key(last.text[-4:]).endswith(endings):
            continue
        text = ""
        for start in range(end - 1, max(0, end - MAX_LINES) - 1, -1):
            text = f"{lines[start].text} {text}"
            number = _NUMBER.match(text)
            title = key if (key := _key(text)) in levels or not number else _key(text[number.end() :])
            if title in levels and (title not in best or last.size > best[title][-1].size):
                best[title] = lines[start:end]
            if not any(each.endswith(key) for each in levels):
                break
    return [(own, levels[title]) for title, own in best.items()]


def mark_large(pages: list[PdfPage], body: float) -> None:
    """Mark the short runs of lines in type larger than the body's. The largest get the first level."""
    runs: list[list[Line]] = []
    for page in pages:
        for size, same in groupby(page.blocks, lambda block: block.size if isinstance(block, Line) else 0):
            if size >= MIN_SIZE_RATIO * body:
                runs += _stacked([block for block in same if isinstance(block, Line)])
    counts = Counter(line.size for run in runs for line in run)
    most = max(MIN_RUNNING_LINES, MAX_HEADING_SHARE * sum(len(page.blocks) for page in pages))
    runs = [run for run in runs if counts[run[0].size] <= most and _may_be_heading(run)]
    sizes = sorted({run[0].size // 1 for run in runs}, reverse=True)
    for run in runs:
        for line in run:
            line.level = min(sizes.index(line.size // 1) + 1, MAX_LEVEL)
        run[0].opens_heading = True


def _stacked(lines: list[Line]) -> list[list[Line]]:
    """Divide lines where a gap parts them."""
    runs: list[list[Line]] = []
    for line in lines:
        above = runs[-1][-1] if runs else None
        # A long line may have been wrapped, with wide spacing.
        limit = line.size * (1.2 if above and above.width < MIN_WRAPPED_WIDTH * line.size else 2.5)
        if not above or abs(above.bottom - line.top) > limit:
            runs.append([])
        runs[-1].append(line)
    return runs


def _may_be_heading(lines: list[Line]) -> bool:
    text = "".join(line.text for line in lines)
    is_short = len(lines) <= MAX_LINES and len(text) <= MAX_LENGTH
    return is_short and sum(map(str.isalpha, text)) > 1 and not text.endswith(("。", "，", "；", ",", ";"))

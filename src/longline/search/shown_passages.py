"""What a hit shows of its best part: the snippet, the heading, and the fragment that opens its document there."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from longline.model import Document
from longline.search.best_section import SectionFinder, Spot, block_end
from longline.structure import FlatText
from longline.structure.flat import BREAK
from longline.text.definitions import TERM_LEVEL
from longline.text.highlight import SNIPPET_WIDTH, Highlighted
from longline.text.passages import Passage
from longline.text.sections import Section, is_numbered, sections_of, trail_at

MAX_ROW_WIDTH = 2 * SNIPPET_WIDTH  # in columns: of a wider row, only the part that matches is shown
ELLIPSIS = "…"
MAX_QUOTED = 80  # characters of a heading in a text directive

_FRAGMENT_SAFE = "!$&'()*+,;=:@"  # without "/", so that a file's name still ends its address
_FIRST_WORDS = re.compile(r"\s*+(\w{1,40}+(?: [A-Za-z]{1,20}+){0,2})(?!\w)")
_OWN_HEADING = re.compile(r"^|(?<= )(?=第|[A-Z]\w+ \d)")
_LAST_WORD = re.compile(r" [!-~]{0,20}\Z")


class ShownPassage(NamedTuple):
    """A document's best part, as a hit shows it."""

    snippet: Highlighted
    text: str
    place: str | None  # its page or sheet
    heading: str | None = None
    fragment: str = ""


def shown_passage(
    document: Document, passage: Passage, finder: SectionFinder, has_text_before: bool = False
) -> ShownPassage:
    """Return the best part of `passage`, which is a document's text or a piece of it."""
    skipped = _headline_length(document, passage)
    flat = FlatText(passage.text, list(passage.marks), passage.places)
    spot = finder.best_spot(flat, document.title, passage.open_sections, skipped)
    return _shown_at(spot, document, passage, finder, has_text_before or spot.start > skipped)


def shown_chunk(
    document: Document,
    passage: Passage,
    finder: SectionFinder,
    start: int,
    length: int,
    has_text_before: bool,
) -> ShownPassage:
    """Return the part of `passage` that matches by meaning."""
    skipped, end = _headline_length(document, passage), min(len(passage.text), start + length)
    sections = [*passage.open_sections, *sections_of(passage.text, list(passage.marks))]
    trail = trail_at(
        sections, (start + end) // 2
    )  # the middle, as it may begin with the end of another section
    spot = Spot(max(start, skipped, trail[-1].start if trail else 0), end, "chunk", trail)
    return _shown_at(spot, document, passage, finder, has_text_before or spot.start > skipped)


def _headline_length(document: Document, passage: Passage) -> int:
    """Return the length of the title with which a text begins, or 0 if it does not."""
    headline = f"{document.title}{BREAK}"
    return len(headline) if passage.text.startswith(headline) else 0


def _shown_at(
    spot: Spot, document: Document, passage: Passage, finder: SectionFinder, has_text_before: bool
) -> ShownPassage:
    text = passage.text
    snippet = _snippet_of(text, spot, finder)
    at = spot.start + snippet.at * (spot.kind == "prose")
    place_start, place = next((each for each in reversed(passage.places) if each[0] <= at), (0, None))
    plain = str(snippet)
    if has_text_before and not plain.startswith(ELLIPSIS):
        snippet = Highlighted(((ELLIPSIS, False), *snippet.pieces), snippet.at)
    if spot.is_title_enough:
        return ShownPassage(snippet, plain, place)
    trail = _below_title(spot.trail, document.title)
    if document.place_kind == "sheet":  # no section goes on into the next sheet
        heading = _heading_of([each for each in trail if each.start >= place_start])
        return ShownPassage(snippet, plain, place, heading or place)
    fragment = _fragment_of(trail, text) if document.type == "html" else ""
    if document.type == "pdf" and place:
        fragment = f"page={place}"
    return ShownPassage(snippet, plain, place, _heading_of(trail), fragment)


def _snippet_of(text: str, spot: Spot, finder: SectionFinder) -> Highlighted:
    whole = text[spot.start : spot.end].rstrip()
    if spot.kind == "prose":
        return _prose_snippet(whole, finder)
    if spot.kind == "chunk":
        return finder.mark(whole)
    start = _first_columns(whole, MAX_ROW_WIDTH if spot.kind == "row" else SNIPPET_WIDTH)
    if start == whole:
        return finder.mark(whole)
    return finder.snippet(whole) if spot.kind == "row" else finder.mark(_LAST_WORD.sub("", start) + ELLIPSIS)


def _prose_snippet(text: str, finder: SectionFinder) -> Highlighted:
    """Return the best stretch of prose. For a single term, the paragraphs up to its first mention are enough."""
    if len(finder.terms) == 1 and (first := text.find("".join(*finder.terms))) >= 0:
        end = block_end(text, first + SNIPPET_WIDTH, len(text))
        if (snippet := finder.snippet(text[:end])).has_match:
            return snippet
    return finder.snippet(text)


def _first_columns(text: str, width: int) -> str:
    """Return about as much of a text as fills a width, in which a Han character takes two columns."""
    sample = text[:width] or " "
    return text[: width * 2 * len(sample) // (len(sample) + len(sample.encode(errors="replace")))]


def split_heading(snippet: Highlighted, heading: str) -> tuple[Highlighted, Highlighted]:
    """Return a heading and its snippet to show under it. A snippet that begins with the heading gives it up."""
    whole = str(snippet)
    shown = whole.removeprefix(ELLIPSIS)
    # A chapter's heading may have been put before the section's own.
    starts = (each.start() for each in _OWN_HEADING.finditer(heading))
    if (own := next((at for at in starts if shown.startswith(heading[at:])), None)) is None:
        return Highlighted(((heading, False),)), snippet
    start = len(whole) - len(shown)
    end = start + len(heading) - own
    marked = Highlighted(((heading[:own], False), *_pieces(snippet, start, end)))
    return marked, Highlighted(tuple(_pieces(snippet, end, len(whole))))


def _pieces(text: Highlighted, start: int, end: int) -> Iterator[tuple[str, bool]]:
    at = 0
    for piece, is_marked in text.pieces:
        if inside := piece[max(0, start - at) : max(0, end - at)]:
            yield inside, is_marked
        at += len(piece)


def _below_title(trail: Sequence[Section], title: str) -> list[Section]:
    """Return a trail without the heading that is the document's title."""
    return [
        each for each in trail if each.heading != title and not (each.level == 1 and each.heading in title)
    ]


def _heading_of(trail: Sequence[Section]) -> str | None:
    """Return the name of a trail's last section. An article's bare number comes after its chapter's heading."""
    if not trail:
        return None
    is_article = trail[-1].level > TERM_LEVEL and is_numbered(trail[-1].heading)
    named = [each for each in trail[:-1] if is_article and is_numbered(each.heading)][-1:]
    return " ".join(word for each in (*named, trail[-1]) for word in each.heading.split())


def _fragment_of(trail: Sequence[Section], text: str) -> str:
    """Return the fragment that opens a web page at a trail's last section.

    A heading with no anchor is found by its text. Browsers that cannot do so go to the nearest anchor around it.
    """
    anchor = quote(next((each.anchor for each in reversed(trail) if each.anchor), ""), _FRAGMENT_SAFE)
    if not trail or (last := trail[-1]).anchor:
        return anchor
    line = last.heading.partition("\n")[0]
    quoted = line if len(line) <= MAX_QUOTED else line[:MAX_QUOTED].rsplit(" ", 1)[0]
    directive = f"{anchor}:~:text={_escaped(quoted)}"
    # The words that follow tell the heading from a mention of it further up.
    is_mentioned = last.start >= 0 and (
        last.level > TERM_LEVEL or quoted.lower() in text[: last.start].lower()
    )
    following = _FIRST_WORDS.match(text, last.start + len(quoted)) if is_mentioned else None
    return f"{directive},-{_escaped(following[1])}" if following else directive


def _escaped(words: str) -> str:
    return quote(words, "").replace("-", "%2D")

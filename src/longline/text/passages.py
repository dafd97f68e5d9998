"""The cutting of a long text into passages, whose tokens in a row are the same as the whole text's."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from longline.structure import Mark
from longline.text.definitions import defined_names
from longline.text.han import HAN
from longline.text.sections import Section, sections_of, trail_at
from longline.text.tokens import prepare, tokenise

LONG_TEXT = 100_000  # characters: a document with more is also stored in passages
PASSAGE_LENGTH = 8000  # characters, after which a passage ends at the next boundary
MAX_PASSAGES = 30_000  # of one text; past that they grow longer
REACH = 1000  # characters past that length in which a block's end is looked for

_BLOCK_END = re.compile(r"\n\n++")
_CELL_END = re.compile(r"\t")
# No token lies across these. Compiled when it is first used: most texts are short.
_TOKEN_BOUNDARY = (
    rf"[ \n,.;:/，。；、](?!(?<=\d[.:])\d)(?=[^\W_{HAN}])|(?<=[{HAN}])(?P<gap>[，。；、！？]\n?)?(?=[{HAN}])"
)
_HAN_PUNCTUATION = rf"(?<=[{HAN}])(?P<gap>[，。；、！？]\n?)(?=[{HAN}])"


class PassageSpan(NamedTuple):
    """The offsets of a passage in its text."""

    start: int
    end: int
    ends_phrase: bool  # it ends at punctuation between Han characters, a GAP that neither side shows alone


class Passage(NamedTuple):
    """A piece of a long document, which is stored so that it can be loaded alone."""

    text: str
    places: list[tuple[int, str]]  # as a document's, counted from the passage's start
    is_main: bool  # else it is of the document's fields and other prose
    marks: Sequence[Mark] = ()  # counted as its places are
    opening: Sequence[
        tuple[int, str, str]
    ] = ()  # the level, heading and anchor of each section that it begins in

    @property
    def open_sections(self) -> list[Section]:
        """The sections that it begins in, whose headings lie before its start."""
        return [Section(-1, -1, *each) for each in self.opening]


def cuts(text: str) -> Iterator[PassageSpan]:
    """Yield the spans of a text's passages.

    Each ends with a block or a cell if one ends nearby, so that no dictionary word is cut in two.
    """
    start, length = 0, max(PASSAGE_LENGTH, len(text) // MAX_PASSAGES)
    while start < len(text):
        earliest = start + length
        boundary = (
            _BLOCK_END.search(text, earliest, earliest + REACH)
            or _CELL_END.search(text, earliest, earliest + REACH)
            or re.compile(_HAN_PUNCTUATION).search(text, earliest, earliest + REACH)
            or re.compile(_TOKEN_BOUNDARY).search(text, earliest)
        )
        end = boundary.end() if boundary else len(text)
        yield PassageSpan(start, end, bool(boundary and boundary.lastgroup))
        start = end


def places_in(span: PassageSpan, places: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Return the page or sheet that a passage begins on, and those that begin in it."""
    first = max(0, bisect_right(places, span.start, key=itemgetter(0)) - 1)
    inside = places[first : bisect_left(places, span.end, key=itemgetter(0))]
    return [(max(0, start - span.start), name) for start, name in inside]


def with_openings(passages: Sequence[tuple[Passage, str]]) -> list[tuple[Passage, str]]:
    """Tell each of a text's passages which sections it begins in. Each comes with its tokens."""
    told: list[tuple[Passage, str]] = []
    opening: list[tuple[int, str, str]] = []
    for passage, tokens in passages:
        told.append((passage := passage._replace(opening=opening), tokens))
        sections = [*passage.open_sections, *sections_of(passage.text, passage.marks)]
        opening = [each[2:] for each in trail_at(sections, len(passage.text))]
    return told


def heading_key(token: str) -> str:
    """Return what stands in a concordance for a token of a heading."""
    return f"heading={token}"


def section_keys(passage: Passage) -> list[str]:
    """Return the keys of what a passage defines, and of its headings' tokens."""
    headings = "\t".join(each.heading for each in sections_of(passage.text, passage.marks))
    return [*defined_names(passage.text, passage.marks).keys, *map(heading_key, tokenise(prepare(headings)))]

"""The choice of the row, definition or section of a text that best answers a query."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from longline.search.syntax import split
from longline.structure import FlatText
from longline.structure.flat import BREAK
from longline.text.definitions import Definition, Strength, definitions_in, is_code, plain_name
from longline.text.fold import lower_ascii
from longline.text.highlight import Highlighter, Match
from longline.text.sections import Section, mark_at, sections_of, trail_at
from longline.text.tokens import Run

MAX_ASKED_NAMES = 3
MAX_MERGED_ROWS = 100  # for which a merged cell speaks
ENOUGH_MENTIONS = 3  # more do not make a section better

_WORD = re.compile(r"[A-Za-z_][\w.]*+", re.ASCII)


class Spot(NamedTuple):
    """The part of a text that a hit shows."""

    start: int
    end: int
    # A chunk is shown whole, an opening from its start, and prose where it matches.
    kind: Literal["row", "chunk", "opening", "prose"]
    trail: Sequence[Section] = ()  # the sections that it lies in, from the outermost
    is_title_enough: bool = False  # it has nothing of the query that the title lacks


def asked_names(typed: str, operators: Collection[str]) -> list[str]:
    """Return what a query may ask the definition of: all of its words as one name, and each that is code."""
    parts = (part for group in split(typed, operators) for part in group)
    words = " ".join(part.text for part in parts if not (part.operator or part.is_excluded))
    names = [words.partition("(")[0], *filter(is_code, _WORD.findall(words))]
    return [name for name in dict.fromkeys(each.strip(" .") for each in names) if name][:MAX_ASKED_NAMES]


@dataclass(slots=True)
class _Stretch:
    """A table's row, or the prose between two headings or tables, with the query's terms that it has."""

    start: int
    end: int
    is_row: bool
    context: set[Run]  # in its table's caption, its header and the merged cells that reach into it
    blocks: dict[int, set[Run]] = field(default_factory=dict)  # by the offset at which each ends
    mentions: int = 0


class SectionFinder(Highlighter):
    """A highlighter that also finds where in a text its query is best answered."""

    def __init__(self, terms: Iterable[Sequence[str]], names: Sequence[str] = ()) -> None:
        super().__init__(terms)
        self.names = {plain_name(name): name for name in names if plain_name(name)}

    def best_spot(
        self, flat: FlatText, title: str, opening: Sequence[Section] = (), skipped: int = 0
    ) -> Spot:
        """Return the best part of a text past its first `skipped` characters. It begins inside `opening`."""
        text = flat.text
        whole = Spot(skipped, len(text), "prose", opening)
        if not self.terms:
            return whole._replace(is_title_enough=True)
        sections = [*opening, *sections_of(text, flat.marks)]
        if definition := self.definition_in(text, sections):
            trail = trail_at(sections, definition.start)
            least = Strength.MEMBER if is_code(definition.name) else Strength.CERTAIN
            if (definition.strength >= least and trail[-1].heading != title) or self.terms_in(
                title
            ) < self.terms:
                if mark_at([each for each in flat.marks if each.kind == "table"], definition.start):
                    return Spot(definition.start, block_end(text, definition.start, len(text)), "row", trail)
                return _opening(text, sections, definition.start)
        if not (sections or flat.places or any(mark.kind == "table" for mark in flat.marks)):
            return whole
        if not (matches := [each for each in self._matches(text) if each[0][0] >= skipped]):
            return whole._replace(is_title_enough=True)
        return _best_of(flat, sections, matches, self.terms_in(title), skipped)

    def definition_in(self, text: str, sections: Sequence[Section]) -> Definition | None:
        """Return the surest definition of an asked name. One that is spelled in the same case goes first."""
        for plain, typed in self.names.items():
            if "+" in plain or not plain.isascii():
                continue  # a heading's words are matched as any others are
            found = (each for each in definitions_in(text, sections, plain) if each.start >= 0)
            if named := [each for each in found if plain_name(each.name) == plain]:
                return max(named, key=lambda each: (each.strength, each.name == typed))
        return None

    def terms_in(self, text: str) -> set[Run]:
        return {term for _, term in self._find(text)}

    def has_in_one_block(self, text: str, count: int) -> bool:
        """Return whether one paragraph or row of a text has so many different terms."""
        matches = self._matches(text)
        blocks = (each.blocks.values() for each in _stretches(FlatText(text, [], []), [], matches))
        return any(len(terms) >= count for each in blocks for terms in each)

    def _matches(self, text: str) -> list[Match]:
        # Where several terms stand together may come after hundreds of mentions of each.
        whole = len(self.terms) > 1
        found = self._find_in(lower_ascii(text), whole)
        is_enough = text.isascii() or len({term for _, term in found}) == len(self.terms)
        return found if is_enough else self._find(text, whole)


def _opening(text: str, sections: Sequence[Section], start: int) -> Spot:
    """Return the spot from an offset to the next heading that has text before it."""
    trail = trail_at(sections, start)
    reached = max(start, trail[-1].end if trail else 0)
    for section in sections:
        if section.start > reached + len(BREAK):
            return Spot(start, section.start, "opening", trail)
        if section.start > start:
            reached = section.end
    return Spot(start, len(text), "opening", trail)


def _best_of(
    flat: FlatText,
    sections: list[Section],
    matches: list[Match],
    titled: set[Run],
    skipped: int,
) -> Spot:
    """Return the stretch that has the most of the query in one block, counting what its headings say."""
    weights = {term: len(term) / math.log(2 + n) for term, n in Counter(t for _, t in matches).items()}
    headed = _terms_by_heading(sections, matches)

    def weight(terms: set[Run]) -> float:
        return math.fsum(weights.get(term, 0.0) for term in terms)

    answering = [sections[index] for index, terms in headed.items() if len(terms) == len(weights)]
    if answering and not titled.issuperset(weights):
        shortest = min(answering, key=lambda each: len(each.heading))  # it says the least else
        return _opening(flat.text, sections, shortest.start)
    above = _inherited(sections, headed)
    starts = [section.start for section in sections]
    best_score: tuple[float, ...] = ()
    best, best_terms, is_headed = None, titled, False
    for stretch in _stretches(flat, sections, matches):
        index = bisect_right(starts, stretch.start) - 1
        context = titled | stretch.context | above.get(index, set())
        held = set().union(*stretch.blocks.values())
        own_heading = headed.get(index, set()) if index >= 0 and starts[index] == stretch.start else set()
        if best_score and weight(held | context) < best_score[0]:
            continue
        score = (
            max(weight(terms | context) for terms in stretch.blocks.values()),
            weight(held | context),
            weight(own_heading - titled),
            max(map(weight, stretch.blocks.values())),
            ENOUGH_MENTIONS if stretch.is_row and len(held) > 1 else min(stretch.mentions, ENOUGH_MENTIONS),
        )
        if score > best_score:
            best, best_score, best_terms = stretch, score, held
            is_headed = held <= own_heading
            if score[-2:] == (weight(set(weights)), ENOUGH_MENTIONS):
                break
    assert best is not None
    if is_headed:
        spot = _opening(flat.text, sections, best.start)
    else:
        kind: Literal["row", "prose"] = "row" if best.is_row else "prose"
        spot = Spot(max(skipped, best.start), best.end, kind, trail_at(sections, best.start))
    return spot._replace(is_title_enough=best_terms <= titled)


def _terms_by_heading(sections: Sequence[Section], matches: list[Match]) -> dict[int, set[Run]]:
    """Return the terms in each heading that has any, by the index of its section."""
    starts, found = [section.start for section in sections], dict[int, set[Run]]()
    for (at, _), term in matches if sections else ():
        if (index := bisect_right(starts, at) - 1) >= 0 and at < sections[index].end:
            found.setdefault(index, set()).add(term)
    return found


def _inherited(sections: Sequence[Section], headed: dict[int, set[Run]]) -> dict[int, set[Run]]:
    """Return the terms in the heading of each section and of those around it, by its index."""
    inherited: dict[int, set[Run]] = {}
    around: list[int] = []
    for index, section in enumerate(sections if headed else ()):
        while around and sections[around[-1]].level >= section.level:
            around.pop()
        inherited[index] = headed.get(index, set()).union(inherited[around[-1]] if around else ())
        around.append(index)
    return inherited


def _stretches(flat: FlatText, sections: Sequence[Section], matches: list[Match]) -> Iterator[_Stretch]:
    """Yield the stretches that have matches, in order."""
    text = flat.text
    tables = [mark for mark in flat.marks if mark.kind == "table"]
    labels = [mark for mark in flat.marks if mark.kind in ("caption", "header")]
    merges = [mark for mark in flat.marks if mark.kind == "merge" and mark.rows > 1]
    edges = sorted(
        {0, len(text), *(each.start for each in sections), *(at for each in tables for at in each[:2])}
    )
    reaches: dict[
        Run, int
    ] = {}  # the offset up to which each term of a header or merged cell speaks for rows
    stretch, block = None, 0
    for (at, _), term in matches:
        if stretch is None or at >= stretch.end:
            if stretch:
                yield stretch
            edge = bisect_right(edges, at)
            start, end = edges[edge - 1], edges[edge]
            if is_row := mark_at(tables, at) is not None:
                start, end = _block_start(text, start, at), block_end(text, at, end)
            context = {each for each, reach in reaches.items() if at < reach}
            stretch = _Stretch(start, end, is_row, context)
        if at >= block:
            block = block_end(text, at, stretch.end)
        stretch.blocks.setdefault(block, set()).add(term)
        stretch.mentions += 1
        if label := labels and mark_at(labels, at):
            table = mark_at(tables, label.end + len(BREAK))
            reaches[term] = table.end if table else 0
        elif (merge := merges and mark_at(merges, at)) and reaches.get(term, 0) <= block:
            reach = block
            for _ in range(min(merge.rows, MAX_MERGED_ROWS) - 1):
                reach = block_end(text, reach + len(BREAK), len(text))
            reaches[term] = reach
    if stretch:
        yield stretch


def _block_start(text: str, earliest: int, at: int) -> int:
    """Return where the paragraph or row at an offset begins."""
    found = text.rfind(BREAK, earliest, at)
    return earliest if found < 0 else found + len(BREAK)


def block_end(text: str, at: int, latest: int) -> int:
    """Return where the paragraph or row at an offset ends."""
    found = text.find(BREAK, at, latest)
    return latest if found < 0 else found

"""Highlighting, which finds a query's terms in the original text and cuts a snippet around them."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from longline.text.compounds import find_compounds
from longline.text.fold import Span, fold, lower_ascii, unfold_spans
from longline.text.han import is_han
from longline.text.inflections import SINGULARS
from longline.text.tokens import GAP, LETTER, POINTS, STAR, prepare, stem, tokenise

SNIPPET_WIDTH = 220  # in columns: a Han character takes two
_ENOUGH_MATCHES = 300  # to choose a good passage from, once every term has come up
_MARGIN = 8  # characters: enough to see that a word at a passage's edge goes on
_MAX_COUNTED_MATCHES = 3  # more matches of the same terms do not make a snippet better
_MAX_WORD_OVERRUN = 20  # characters by which a snippet may grow to finish its last word
_SPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_PASSAGE_START = re.compile(r"[。！？；\n]\s*|[.!?]\s+")
_IRREGULAR = {stem(singular): plural for plural, singular in SINGULARS.items()}

Match = tuple[Span, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Highlighted:
    """A text in pieces, each with whether it matched the query."""

    pieces: tuple[tuple[str, bool], ...]
    at: int = 0  # where in the whole text its first match lies

    def __str__(self) -> str:
        return "".join(text for text, _ in self.pieces)

    def __html__(self) -> str:
        return "".join(
            f"<mark>{html.escape(text)}</mark>" if matched else html.escape(text)
            for text, matched in self.pieces
        )

    @property
    def has_match(self) -> bool:
        return any(matched for _, matched in self.pieces)


class Highlighter:
    """Highlights a query's terms, each of which is a run of tokens, or a word's start and a star."""

    def __init__(self, terms: Iterable[Sequence[str]]) -> None:
        self.terms = {tuple(term) for term in terms} - {(point,) for point in POINTS}
        self._wildcards = {
            term: _wildcard_pattern(term[0]) for term in self.terms if term and term[0].endswith(STAR)
        }
        longest_first = sorted(self.terms - set(self._wildcards), key=lambda term: (-len(term), term))
        self._candidates = re.compile("|".join(map(_pattern, longest_first)) or "(?!)")
        self._words = {
            term for term in self.terms if len(term) == 1 and term[0].isascii() and term[0].isalpha()
        }

    def mark(self, text: str) -> Highlighted:
        """Return the whole text, with every match marked."""
        return _cut(text, (0, len(text)), [span for span, _ in self._find(text, whole=True)])

    def snippet(self, text: str) -> Highlighted:
        """Return the stretch of `text` that shows the most different terms, with the matches marked."""
        # Folding a long text costs more than all the rest. Most have every term as it was asked for.
        matches = self._find_in(lower_ascii(text))
        if is_folded := len({term for _, term in matches}) < len(self.terms):
            matches = self._find(text)
        sample = text[:SNIPPET_WIDTH] or " "
        width = SNIPPET_WIDTH * 2 * len(sample) // (len(sample) + len(sample.encode(errors="replace")))
        first, last = _densest(matches, width * 3 // 4)
        # Some words lead up to the match; more of them where the text would end too soon.
        reach = max(min(width // 3, width - (last - first)), first + width - len(text), 0)
        start = _passage_start(text, first, reach) if last > width else 0
        end = _word_end(text, max(start + width, last))
        skipped = 0 if is_folded else max(0, start - _MARGIN)
        if not is_folded:
            matches = self._find(text[skipped : end + _MARGIN])
        spans = ((left + skipped, right + skipped) for (left, right), _ in matches)
        return _cut(text, (start, end), [span for span in spans if start <= span[0] and span[1] <= end])

    def _find(self, text: str, whole: bool = False) -> list[Match]:
        found = self._find_in(fold(text), whole)
        spans = unfold_spans(text, [span for span, _ in found])
        return [(span, term) for span, (_, term) in zip(spans, found, strict=True)]

    def _find_in(self, text: str, whole: bool = False) -> list[Match]:
        found: list[Match] = []
        unseen, last_new_term = set(self.terms), 0
        # The pattern only proposes; the tokeniser, which the index also uses, decides.
        for each in self._candidates.finditer(text):
            if (term := _tokens_of(each[0])) not in self.terms:
                continue
            if term in unseen:
                unseen.remove(term)
                last_new_term = each.end()
            elif (
                len(found) >= _ENOUGH_MATCHES
                and not (whole or unseen)
                and each.start() > last_new_term + SNIPPET_WIDTH
            ):
                break
            found.append((each.span(), term))
        limit = None if whole else _ENOUGH_MATCHES
        others = [
            (each.span(), term)
            for term, pattern in self._wildcards.items()
            for each in islice(pattern.finditer(text), limit)
        ]
        # A long text that has every word as it was typed is not read again.
        if self._words and (whole or len(text) <= 2 * SNIPPET_WIDTH or not unseen.isdisjoint(self._words)):
            compounds = ((span, (stem(word),)) for span, word in find_compounds(text))
            others += islice((each for each in compounds if each[1] in self._words), limit)
        return _without_overlaps(found + others) if others else found


def _without_overlaps(matches: list[Match]) -> list[Match]:
    """Put matches in order. Of two that overlap, the earlier or else the longer is kept."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda each: (each[0][0], -each[0][1])):
        if not kept or match[0][0] >= kept[-1][0][1]:
            kept.append(match)
    return kept


def _wildcard_pattern(term: str) -> re.Pattern[str]:
    # The term has only letters and digits. In a code a space may come before a digit.
    start = term[0] + "".join(f"{'[ -]?' if each.isdigit() else '[-.]?'}{each}" for each in term[1:-1])
    letter = "[a-z]" if term.isascii() else LETTER
    before = "[0-9]" if term[0].isdigit() else letter
    return re.compile(rf"(?<!{before}){start}(?:{letter}|[0-9])*+")


@lru_cache(maxsize=10_000)
def _tokens_of(folded: str) -> tuple[str, ...]:
    return tuple(tokenise(prepare(folded)))


def _pattern(term: Sequence[str]) -> str:
    """Return a regular expression that finds every spelling of a term, and some false ones."""
    return r"[\W_]{0,8}".join(_token_pattern(token) for token in term if token != GAP)


def _token_pattern(token: str) -> str:
    if token.isdigit():
        return rf"{token}(?<!\d{token})(?!\d)"
    if is_han(token) or not token.isalpha():
        return re.escape(token)
    # A stem's last letter may not be the word's: "ferri" stands for "ferry".
    opening = re.escape(token[:-1] if len(token) > 2 else token)
    letter = "[a-z]" if token.isascii() else LETTER  # the full class takes a millisecond to compile
    regular = rf"{opening}(?<!{letter}{opening}){letter}*+(?:\+\+|#)?"
    plural = _IRREGULAR.get(token)
    return f"(?:{regular}|{plural}(?<![a-z]{plural})(?![a-z]))" if plural else regular


def _densest(matches: list[Match], width: int) -> Span:
    """Return the span of at most `width` that has the most different terms, and then the most matches."""
    best, best_score = (0, 0), (0, 0)
    inside = dict.fromkeys((term for _, term in matches), 0)
    left, variety, max_score = 0, 0, (sum(map(len, inside)), _MAX_COUNTED_MATCHES)
    for right, ((_, end), term) in enumerate(matches):
        variety += len(term) * (not inside[term])
        inside[term] += 1
        while left < right and end - matches[left][0][0] > width:
            inside[gone := matches[left][1]] -= 1
            variety -= len(gone) * (not inside[gone])
            left += 1
        if (score := (variety, min(right - left + 1, _MAX_COUNTED_MATCHES))) > best_score:
            best, best_score = (matches[left][0][0], end), score
            if score == max_score:
                break
    return best


def _passage_start(text: str, first_match: int, reach: int) -> int:
    earliest = max(0, first_match - reach)
    if earliest == 0:
        return 0
    if sentence := _PASSAGE_START.search(text, earliest, first_match):
        return sentence.end()
    space = text.find(" ", earliest, first_match)
    return earliest if space < 0 or is_han(text[earliest]) else space + 1


def _word_end(text: str, end: int) -> int:
    if end >= len(text):
        return len(text)
    space = text.find(" ", end, end + _MAX_WORD_OVERRUN)
    return end if space < 0 or is_han(text[end]) else space


def _cut(text: str, window: Span, spans: list[Span]) -> Highlighted:
    start, end = window
    pieces = [("…", False)] if start else []
    for left, right in spans:
        if left > start:
            pieces.append((text[start:left], False))
        touches_last = left <= start and pieces and pieces[-1][1]
        pieces.append(((pieces.pop()[0] if touches_last else "") + text[max(left, start) : right], True))
        start = right
    pieces.append((text[start:end] + ("…" if end < len(text) else ""), False))
    return Highlighted(
        tuple((_SPACE.sub(" ", piece), matched) for piece, matched in pieces if piece),
        spans[0][0] if spans else 0,
    )

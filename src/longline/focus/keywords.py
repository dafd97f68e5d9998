"""Measuring the cosine of a text against the topic's keywords.

A text's vector holds the square roots of its weighted term counts. The cosine then depends on how dense and
how varied the keywords are, and not on the text's length.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from longline.focus.terms import Parts
from longline.settings.topic import Keyword
from longline.text.tokens import analyse, is_han, prepare, segment
from longline.text.vocabulary import Vocabulary

TYPICAL_COSINE = 0.15  # of a page that is plainly on topic
# No page holds every word of a long list. The keyword vector's length counts only its heaviest
# entries, so that adding keywords never pushes a page off topic.
KEYWORDS_A_PAGE_COVERS = 8
SHORT_TEXT = 500  # characters; a shorter text is first checked for any keyword's token, which is quicker
PART_CREDIT = 0.2  # for the words of "container terminal" or "港口物流" where they stand apart


class _Entry(NamedTuple):
    text: str
    weight: float
    wholes: list[str]  # the keyword and its synonyms
    parts: list[str]


def _entry(keyword: Keyword, vocabulary: Vocabulary) -> _Entry:
    prepared = prepare(keyword.text)
    words = [word for word in segment(prepared) if len(word) > 1] or prepared.split()
    parts = [_pad(analyse(word).tokens) for word in words] if len(words) > 1 else []
    spellings = [prepared, *vocabulary.synonyms(prepared)]
    return _Entry(keyword.text, keyword.weight, [_pad(analyse(each).tokens) for each in spellings], parts)


def _pad(tokens: str) -> str:
    """Give each token spaces of its own, so that counting substrings counts runs of tokens."""
    return f" {tokens.replace(' ', '  ')} "


def language_of_keyword(text: str) -> str:
    return "zh" if any(map(is_han, text)) else "en"


class Keywords:
    """A topic's weighted keywords and their synonyms, as a vector to compare texts with."""

    def __init__(self, keywords: Iterable[Keyword], vocabulary: Vocabulary) -> None:
        entries = (_entry(keyword, vocabulary) for keyword in keywords)
        self._entries = list({entry.wholes[0]: entry for entry in entries}.values())
        self._tokens = {
            token for entry in self._entries for each in entry.wholes + entry.parts for token in each.split()
        }
        self._lengths = {language: self._length(language) for language in ("zh", "en")}

    def __bool__(self) -> bool:
        return bool(self._entries)

    def _length(self, language: str) -> float:
        """Return the keyword vector's length. A page need not hold the other language's keywords."""
        own = [entry for entry in self._entries if is_han(entry.wholes[0][1]) == (language == "zh")]
        weights = sorted(entry.weight for entry in (own if len(own) > 1 else self._entries))
        return math.hypot(*weights[-KEYWORDS_A_PAGE_COVERS:])

    def shares(self, parts: Parts, size: float, language: str) -> dict[str, float]:
        """Return what each keyword adds to the cosine of a text whose term counts sum to `size`."""
        counts: dict[int, float] = {}
        for (tokens, _), weight in parts:
            # Counted as runs of tokens, so a keyword needs no place in the dictionary.
            padded = _pad(tokens)
            if len(padded) < SHORT_TEXT and self._tokens.isdisjoint(tokens.split()):
                continue  # as the words of nearly every link are
            for at, entry in enumerate(self._entries):
                if count := _count(entry, padded):
                    counts[at] = counts.get(at, 0.0) + count * weight
        size = max(size, sum(counts.values()))
        return {
            self._entries[at].text: self._entries[at].weight
            * math.sqrt(count / size)
            / self._lengths[language]
            for at, count in counts.items()
        }

    def cosine(self, parts: Parts, size: float, language: str) -> float:
        return min(1.0, sum(self.shares(parts, size, language).values()))


def _count(entry: _Entry, padded: str) -> float:
    """Count a keyword's occurrences, with partial credit for its words where they stand apart."""
    whole = sum(map(padded.count, entry.wholes))
    if not entry.parts:
        return whole
    return whole + PART_CREDIT * max(0, sum(map(padded.count, entry.parts)) / len(entry.parts) - whole)

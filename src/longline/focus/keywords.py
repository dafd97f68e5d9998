"""Measuring the cosine of a text against the topic's keywords.

A text's vector holds the square roots of its weighted term counts. The cosine then depends on how dense and
how varied the keywords are, and not on the text's length.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from longline.focus.terms import TermCounts, Texts, hashes_of
from longline.settings.topic import Keyword
from longline.text.arrays import chained, places_in
from longline.text.han import is_han
from longline.text.segmentation import segment
from longline.text.tokens import analyse, prepare
from longline.text.vocabulary import Vocabulary

# No page holds every word of a long list. The keyword vector's length counts only its heaviest
# entries, so that adding keywords never pushes a page off topic.
KEYWORDS_A_PAGE_COVERS = 8
PART_CREDIT = 0.2  # for the words of "container terminal" or "港口物流" where they stand apart


class _Entry(NamedTuple):
    text: str
    weight: float
    wholes: list[str]  # the keyword and its synonyms
    parts: list[str]


def _entry(keyword: Keyword, vocabulary: Vocabulary) -> _Entry:
    prepared = prepare(keyword.text)
    words = [word for word in segment(prepared) if len(word) > 1] or prepared.split()
    parts = [analyse(word).tokens for word in words] if len(words) > 1 else []
    spellings = [prepared, *vocabulary.synonyms(prepared)]
    return _Entry(keyword.text, keyword.weight, [analyse(each).tokens for each in spellings], parts)


class _RunFinder:
    """Finds some runs of tokens in texts, so that a keyword needs no place in the dictionary."""

    def __init__(self, runs: Iterable[str]) -> None:
        beginnings: dict[int, str] = {}  # by their hashes; those that are not whole runs have no name
        for run in filter(None, runs):
            *unfinished, whole = (int(each[0]) for each in accumulate(hashes_of(run)[:, None], chained))
            for each in unfinished:
                beginnings.setdefault(each, "")
            beginnings[whole] = run
        self._hashes = np.array(sorted(beginnings), np.uint64)
        self._runs = [beginnings[each] for each in sorted(beginnings)]

    def counts(self, texts: Texts) -> dict[int, dict[str, int]]:
        """Return how often each run is found in each part that has any."""
        found: Counter[tuple[int, int]] = Counter()
        ends, hashes = np.arange(len(texts.hashes)), texts.hashes
        while (going_on := ((places := places_in(self._hashes, hashes)) >= 0).nonzero()[0]).size:
            found.update(zip(texts.parts[ends[going_on]].tolist(), places[going_on].tolist(), strict=True))
            hashes = chained(hashes[going_on], texts.hashes[ends := ends[going_on] + 1])
        counts: dict[int, dict[str, int]] = {}
        for (part, place), count in found.items():
            if run := self._runs[place]:
                counts.setdefault(part, {})[run] = count
        return counts


def language_of_keyword(text: str) -> str:
    return "zh" if any(map(is_han, text)) else "en"


class Keywords:
    """A topic's weighted keywords and their synonyms, as a vector to compare texts with."""

    def __init__(self, keywords: Iterable[Keyword], vocabulary: Vocabulary) -> None:
        entries = (_entry(keyword, vocabulary) for keyword in keywords)
        self._entries = list({entry.wholes[0]: entry for entry in entries}.values())
        self._entries_with: dict[str, set[int]] = {}
        for at, entry in enumerate(self._entries):
            for run in entry.wholes + entry.parts:
                self._entries_with.setdefault(run, set()).add(at)
        self._finder = _RunFinder(self._entries_with)
        self._lengths = {language: self._length(language) for language in ("zh", "en")}

    def __bool__(self) -> bool:
        return bool(self._entries)

    def _length(self, language: str) -> float:
        """Return the keyword vector's length. A page need not hold the other language's keywords."""
        own = [entry for entry in self._entries if is_han(entry.wholes[0]) == (language == "zh")]
        weights = sorted(entry.weight for entry in (own if len(own) > 1 else self._entries))
        return math.hypot(*weights[-KEYWORDS_A_PAGE_COVERS:])

    def shares(
        self, texts: Texts, terms: TermCounts, languages: Sequence[str]
    ) -> dict[int, dict[str, float]]:
        """Return what each keyword adds to the cosine of each of the texts that has any."""
        counts: dict[int, defaultdict[int, float]] = {}
        for part, found in sorted(self._finder.counts(texts).items()):
            of_text = counts.setdefault(int(texts.text_of_part[part]), defaultdict(float))
            for at in sorted({at for run in found for at in self._entries_with[run]}):
                of_text[at] += _count(self._entries[at], found) * texts.weight_of_part.item(part)
        sizes = np.bincount(terms.texts, terms.counts, texts.count)
        return {text: self._shares(each, sizes.item(text), languages[text]) for text, each in counts.items()}

    def _shares(self, counts: Mapping[int, float], size: float, language: str) -> dict[str, float]:
        scale = math.sqrt(max(size, sum(counts.values()))) * self._lengths[language]
        return {
            self._entries[at].text: self._entries[at].weight * math.sqrt(count) / scale
            for at, count in counts.items()
        }

    def cosines(self, texts: Texts, terms: TermCounts, languages: Sequence[str]) -> list[float]:
        cosines = [0.0] * texts.count
        for text, shares in self.shares(texts, terms, languages).items():
            cosines[text] = min(1.0, sum(shares.values()))
        return cosines


def _count(entry: _Entry, found: Mapping[str, int]) -> float:
    """Count a keyword's occurrences, with partial credit for its words where they stand apart."""
    whole = sum(found.get(run, 0) for run in entry.wholes)
    if not entry.parts:
        return whole
    return whole + PART_CREDIT * max(
        0, sum(found.get(run, 0) for run in entry.parts) / len(entry.parts) - whole
    )

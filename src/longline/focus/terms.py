"""Texts as bags of weighted terms: the vectors that keywords and learned words are measured against."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longline.model import Analysed, Analysis
from longline.settings.topic import TagWeights
from longline.text.arrays import Floats, Groups, Hashes, Indexes, places_in, split_at_spaces
from longline.text.extras import Extras
from longline.text.tokens import COMMON_TERMS

TOKENS_PER_CHINESE_WORD = 10  # a text with more than one Chinese word to this many tokens is Chinese

Parts = Sequence[tuple[Analysed, float]]
TermIds = NDArray[np.uint32]
Terms = NDArray[np.void]  # of TERM, in the order of their ids

TERM = np.dtype([("id", "<u4"), ("weight", "<f2")])
NO_TERMS: Terms = np.empty(0, TERM)

_ID_BITS = np.uint64(32)
_PART_END = " \1 "  # a token that no text has
# By a token's first byte, the bytes that its first character takes. No length makes a number a term.
_SHORTEST = np.array(
    [2**62 if chr(b) in "0123456789" else 1 + (b > 0xBF) + (b > 0xDF) + (b > 0xEF) for b in range(256)]
)


def hashes_of(tokens: str) -> Hashes:
    return split_at_spaces(tokens.encode()).hashes()


def ids_of(terms: Sequence[str]) -> TermIds:
    """Return the numbers that stand for these terms. A few in a million share theirs, which statistics bear."""
    return (hashes_of(" ".join(terms)) >> _ID_BITS).astype(np.uint32)


_COMMON = np.sort(ids_of([term for term in COMMON_TERMS if " " not in term]))


def as_terms(ids: TermIds, weights: Floats) -> Terms:
    terms = np.empty(len(ids), TERM)
    terms["id"], terms["weight"] = ids, weights
    return terms


def weighted_parts(analysis: Analysis, weights: TagWeights) -> Parts:
    """Return a document's non-empty parts, each with the weight that its words count for."""
    parts = {
        "title": weights.title,
        "keywords": weights.meta,
        "description": weights.meta,
        "headings": weights.headings,
        "emphasis": weights.emphasis,
        "body": 1.0,
    }
    return [(analysis[name], weight) for name, weight in parts.items() if weight and analysis[name].tokens]


class TermCounts(NamedTuple):
    """The different terms of each of some texts, in the order of the texts and then of the ids."""

    texts: Indexes
    ids: TermIds
    counts: Floats
    firsts: Indexes  # where each first stands among the tokens


class Texts:
    """The tokens and dictionary words of some texts, each of which has weighted parts."""

    def __init__(self, texts: Sequence[Parts]) -> None:
        self.count = len(texts)
        parts = [part for text in texts for part in text]
        self.text_of_part = np.arange(self.count).repeat(list(map(len, texts)))
        self.weight_of_part = np.array([weight for _, weight in parts], float)
        split = split_at_spaces(
            "".join([f"{_tokens_and_words(each)}{_PART_END}" for each, _ in parts]).encode()
        )
        self.hashes = split.hashes()
        self.parts: Indexes = (split.heads == 1).cumsum()  # of each token
        self._may_be_term = split.lengths > _SHORTEST[split.heads.astype(np.uint8)]

    def terms(self, combine: np.ufunc = np.add) -> TermCounts:
        """Return the tokens that may carry meaning: no single characters, common words or numbers.

        A term's count is the sum of its parts' weights, or what `combine` makes of them.
        """
        parts = self.parts[at := self._may_be_term.nonzero()[0]]
        groups = Groups(self.text_of_part[parts].astype(np.uint64) << _ID_BITS | self.hashes[at] >> _ID_BITS)
        is_rare = places_in(_COMMON, ids := groups.keys.astype(np.uint32)) < 0
        return TermCounts(
            (groups.keys[is_rare] >> _ID_BITS).astype(np.intp),
            ids[is_rare],
            groups.reduced(self.weight_of_part[parts], combine)[is_rare],
            groups.firsts()[is_rare],
        )


def _tokens_and_words(text: Analysed) -> str:
    return f"{text.tokens} {Extras.unpack(text.words).words}" if text.words else text.tokens


def language_of(text: Analysed) -> str:
    """Return "zh" or "en": a rough guess, which is enough to keep the two languages' statistics apart."""
    words = text.words and Extras.unpack(text.words).words
    return "zh" if words and words.count(" ") + 1 > text.tokens.count(" ") / TOKENS_PER_CHINESE_WORD else "en"

"""What a topic has learned: for each language, weights for the words that tell its pages from others."""

import math
from typing import NamedTuple

from longline.focus.terms import Terms


class WordModel(NamedTuple):
    """A linear model over tf-idf vectors, scaled to read like a keyword cosine."""

    words: dict[str, tuple[float, float]]  # each with its idf and its weight
    rare_idf: float  # of a word that is not listed
    baseline: float  # the score of a page with no listed word
    trust: float  # the share of a page's relevance that comes from here rather than from the keywords

    def shares(self, terms: Terms) -> Terms:
        """What each word adds to the score, or takes from it."""
        shares, length, unlisted = {}, 0.0, (self.rare_idf, 0.0)
        for term, count in terms.items():
            idf, weight = self.words.get(term, unlisted)
            value = damp(count) * idf
            length += value * value
            if weight:
                shares[term] = value * weight
        length = math.sqrt(length)
        return {term: share / length for term, share in shares.items()}

    def score(self, terms: Terms) -> float:
        return self.baseline + sum(self.shares(terms).values())


Profile = dict[str, WordModel]  # by language


def damp(count: float) -> float:
    return 1 + math.log(count) if count > 1 else count

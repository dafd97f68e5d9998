"""A topic's learned profile: for each language, weights for the words that tell its pages from others."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from operator import mul, truediv
from typing import NamedTuple

from longline.focus.terms import Terms


class WordModel(NamedTuple):
    """A linear model over tf-idf vectors, scaled to read like a keyword cosine."""

    words: dict[str, tuple[float, float]]  # each with its idf and its weight
    rare_idf: float  # of a word that is not listed
    baseline: float  # the score of a page with no listed word
    trust: float  # the share of a page's relevance that comes from here rather than from the keywords

    def idf(self, term: str) -> float:
        return self.words[term][0] if term in self.words else self.rare_idf

    def shares(self, terms: Terms) -> Terms:
        """Return what each word adds to the score, or takes from it."""
        return {term: share for term, share in zip(terms, self._shares(terms), strict=True) if share}

    def score(self, terms: Terms) -> float:
        """Return the learned relevance of a text with these terms."""
        return self.baseline + sum(self._shares(terms))

    def _shares(self, terms: Terms) -> Iterator[float]:
        """Yield each term's share. It uses `map` for speed, since a crawl scores each page several times."""
        if not terms:
            return iter(())
        idfs, weights = zip(*map(self.words.get, terms, repeat((self.rare_idf, 0.0))), strict=True)
        values = list(map(mul, map(damp, terms.values()), idfs))
        return map(truediv, map(mul, values, weights), repeat(math.hypot(*values) or 1.0))


Profile = dict[str, WordModel]  # by language


@lru_cache(maxsize=4096)
def damp(count: float) -> float:
    """Return the sublinear term frequency for a weighted count."""
    return 1 + math.log(count) if count > 1 else count

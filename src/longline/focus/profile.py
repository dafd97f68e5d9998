"""A topic's learned profile: for each language, weights for the words that tell its pages from others."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from longline.focus.terms import TermIds, Terms
from longline.text.arrays import Floats, Indexes, places_in


@dataclass(frozen=True, slots=True, eq=False)
class WordModel:
    """A linear model over tf-idf vectors, scaled to read like a keyword cosine."""

    ids: TermIds  # of its words, in order
    # A row of their idfs and one of their weights; a last column is for all other words.
    values: NDArray[np.float32]
    baseline: float  # the score of a page with no listed word
    trust: float  # the share of a page's relevance that comes from here rather than from the keywords

    def idfs(self, ids: TermIds) -> NDArray[np.float32]:
        return np.asarray(self.values[0, places_in(self.ids, ids)])

    def shares(self, ids: TermIds, counts: Floats, texts: Indexes | None = None) -> Floats:
        """Return what each term adds to the score, or takes from it. `texts` says whose it is, if there are several."""
        idfs, weights = self.values.take(places_in(self.ids, ids), 1)
        values = counts.astype(float) * idfs
        squares = values @ values if texts is None else np.bincount(texts, values**2)[texts]
        return np.asarray(values * weights / np.sqrt(squares))

    def score(self, terms: Terms) -> float:
        """Return the learned relevance of a text with these terms."""
        return self.baseline + float(self.shares(terms["id"], terms["weight"]).sum())

    def to_json(self) -> list[Any]:
        arrays = self.ids.astype("<u4"), self.values.astype("<f4")
        return [*(b64encode(each.tobytes()).decode() for each in arrays), self.baseline, self.trust]

    @classmethod
    def from_json(cls, ids: str, values: str, baseline: float, trust: float) -> "WordModel":
        rows = np.frombuffer(b64decode(values), "<f4").reshape(2, -1)
        return cls(np.frombuffer(b64decode(ids), "<u4"), rows, baseline, trust)


Profile = dict[str, WordModel]  # by language

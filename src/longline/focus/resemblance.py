"""What a waiting URL gains or loses because its links resemble those of the pages already fetched.

Each function is given some URLs in rows, of which the first are fetched pages: the examples. It returns
log-odds for every row. The weights are round figures near a logistic fit on labelled encyclopedia articles.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from longline.embedding.vectors import Vectors, unit
from longline.focus.link_score import on_topic_share
from longline.focus.terms import TERM
from longline.text.arrays import Floats

USAGE_WEIGHT = 7.0  # for the mean log of how much more the pages on topic use the links' terms
USAGE_PRIOR = 2.0  # uses of a term at the average relevance, which it starts with
MIN_YIELD = 0.01  # added to each, so that no term counts until some example is on topic
WORDING_WEIGHT = 28.0  # for the on-topic share that a fit on the examples' links predicts
WORDING_RIDGE = 4.0
WORDS_LIMIT = 6.0  # the links of a templated site are all alike, and would otherwise outweigh all else

KEYWORD_WEIGHT = 2.0  # for each standard deviation of an anchor's cosine to the keywords
MEANING_WEIGHT = 14.0  # for the on-topic share that a fit on the examples' anchors predicts
MEANING_RIDGE = 0.5
MEANING_DECAY = 1.5  # how fast an example's say falls with its distance from an anchor
MEANING_LIMIT = 10.0

# An example is held to twice the threshold, so that the crawl stays with the subject's core and does not drift.
STRICTNESS = 2.0
KEYWORD_SHARE = 0.75  # of an example's label; the rest is its relevance
MAX_KEYWORD_LEAD = 2.0  # times a page's relevance, so that keywords do not overrule the owner's marks


def labels_of(relevance: Floats, cosines: Floats, threshold: float) -> Floats:
    """Return how far each example counts as on topic, from 0 to 1, by its relevance and its keyword cosine.

    The learned words follow a crawl wherever it strays, and the keywords do not, so those count for more.
    """
    blend = relevance + KEYWORD_SHARE * (np.minimum(cosines, MAX_KEYWORD_LEAD * relevance) - relevance)
    return on_topic_share(blend, STRICTNESS * threshold)


def by_words(links: Sequence[bytes], pages: Sequence[bytes], labels: Floats) -> Floats:
    """Rate URLs by the terms in and around the `links` to each. `pages` has the examples' own. Both are packed `Terms`.

    A term counts by how the examples' texts use it, and by how the links that had it turned out.
    """
    both = _matrix([*links, *pages])
    counts, uses = both[: len(links)].sqrt(), both[len(links) :]
    usual = labels.mean()
    yields = (uses.T @ labels + USAGE_PRIOR * usual) / (uses.sum(axis=0) + USAGE_PRIOR)
    usage = np.log((yields + MIN_YIELD) / (usual + MIN_YIELD))
    sizes = counts.sum(axis=1)
    by_usage = counts @ usage / np.maximum(sizes, 1)
    by_usage -= (sizes > 0) * by_usage.sum() / max(1, np.count_nonzero(sizes))

    idf = np.log1p(len(links) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))
    vectors = counts @ diags_array(idf)
    vectors = diags_array(1 / np.maximum(np.sqrt(vectors.power(2).sum(axis=1)), 1e-9)) @ vectors
    examples = vectors[: len(labels)]
    by_wording = vectors @ (examples.T @ _fit((examples @ examples.T).toarray(), labels, WORDING_RIDGE))
    return _limited(USAGE_WEIGHT * by_usage + WORDING_WEIGHT * by_wording, WORDS_LIMIT)


def by_meaning(anchors: Vectors, keywords: Vectors, labels: Floats) -> Floats:
    """Rate URLs by how near their anchors' vectors lie to the keywords' and to those of the examples on topic.

    Each model has its own range of cosines, so all is measured from the anchors' mean, and in their spread.
    """
    centre = anchors.mean(axis=0)
    anchors = unit(anchors - centre)
    cosines = (anchors @ unit(unit(keywords - centre).sum(axis=0))).astype(float)
    odds = KEYWORD_WEIGHT * (cosines - cosines.mean()) / max(cosines.std(), 1e-3)
    if len(labels):
        similarity = np.exp(MEANING_DECAY * (anchors @ anchors[: len(labels)].T - 1))
        predicted = similarity @ _fit(similarity[: len(labels)], labels, MEANING_RIDGE).astype(np.float32)
        odds += MEANING_WEIGHT * predicted
    return _limited(odds, MEANING_LIMIT)


def _fit(similarity: NDArray[np.floating], labels: Floats, ridge: float) -> Floats:
    """Return each example's weight in a kernel ridge regression on how its label differs from the mean."""
    return np.asarray(np.linalg.solve(similarity + ridge * np.eye(len(labels)), labels - labels.mean()))


def _limited(odds: Floats, limit: float) -> Floats:
    """Squeeze log-odds to within a limit, and keep their order."""
    return np.asarray(limit * np.tanh(odds / limit))


def _matrix(packed: Sequence[bytes]) -> csr_array:
    """Return a row for each of these packed `Terms`, with a column for each term that any has. Repeats add up."""
    terms = np.frombuffer(b"".join(packed), TERM)
    ids, columns = np.unique(terms["id"], return_inverse=True)
    rows = np.arange(len(packed)).repeat([len(each) // TERM.itemsize for each in packed])
    return csr_array((terms["weight"].astype(np.float32), (rows, columns)), (len(packed), len(ids)))

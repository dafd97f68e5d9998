"""Learning a topic's vocabulary from pages that nobody has labelled.

The keywords give each page a first, soft label. Ridge regression on those labels finds the words that go
with them, and the pages are labelled again by keywords and words together. Three things guard against drift:
each fit starts over from the keywords, they keep a share of every label, and a page's new label comes from
a fit that leaves that page out, so that no page vouches for itself.

Pages that have a gist are also labelled by its nearness to the keywords, and a second regression on the gists
shares in each new label.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from longline.embedding.vectors import Vectors, unit
from longline.focus.evidence import Evidence
from longline.focus.meaning import GistModel, Meaning, Scale, fit_scale
from longline.focus.nearness import KeywordVectors
from longline.focus.profile import Profile, WordModel
from longline.focus.relevance import TYPICAL_COSINE
from longline.focus.terms import TERM, TermIds
from longline.text.arrays import Floats

MAX_MARKS = 400  # the latest, which a fit learns from
ROUNDS = 5
RIDGE = 1.0
MARK_RIDGE = 0.1  # a mark is surer than a label from keywords, and is fitted more closely
FIRST_LABELS = (0.5, 1.2)  # between these keyword scores, a page's first label rises from 0 to 1
DENSE_KEYWORDS = (1.25, 2.25)  # between these mean keyword scores, the on-topic side's score rises by half
UNSURE = (0.3, 0.75)  # between these scores a page is labelled as partly on topic
NEAR_MARK_COSINE = 0.6  # a cosine that only pages of one narrow kind reach
# Maps the mean keyword score of the less relevant pages to the score that they get. Where off-topic pages use
# the keywords too, those count for less. Past the threshold the whole site is on topic, these pages included.
LESSER_SIDE_SCORES = (0.0, 0.42, 0.55, 1.0), (0.0, -0.32, 0.35, 0.9)
# The lowest of those scores falls by this times the gists' share, as near subjects look alike.
GIST_LESSER_SIDE = 0.36
BIAS = 0.05  # a constant feature, in place of an intercept
MAX_TRUST = 0.65  # from keywords alone
MAX_TAUGHT_TRUST = 0.9  # with the owner's marks
HALF_TRUST_PAGES = 3  # on the smaller side, on topic or off, at which half of the trust is earned
HALF_TRUST_MARKS = 3
CLEAR_SEPARATION = 0.15  # between the two sides' mean scores; with less, the words tell little
GIST_SHARE = 0.5  # of the learned score, once all examples have a gist


class Example(NamedTuple):
    """A page to learn from."""

    evidence: Evidence
    mark: bool | None = None  # whether the owner marked it on topic or off
    gist: Vectors | None = None


def learn(
    examples: Sequence[Example], vectors: KeywordVectors | None = None
) -> tuple[Profile, Meaning | None]:
    """Fit a word model for each language whose examples can be told apart.

    With the keywords' `vectors`, fit what the examples' gists mean too.
    """
    meaning = vectors and Meaning(vectors, _scale(examples, vectors), {})
    by_language: dict[str, list[Example]] = {}
    for example in examples:
        if example.evidence.terms.size:
            by_language.setdefault(example.evidence.language, []).append(example)
    profile: Profile = {}
    for language, group in sorted(by_language.items()):
        if fitted := _fit(group, meaning):
            profile[language], gist_model = fitted
            if meaning and gist_model:
                meaning.learned[language] = gist_model
    return profile, meaning


def _scale(examples: Sequence[Example], vectors: KeywordVectors) -> Scale:
    """Fit the scale of nearness to the examples in the keywords' languages, as their keywords label them."""
    known = [
        (each.evidence.keywords / TYPICAL_COSINE, vectors.nearness(each.gist))
        for each in examples
        if each.gist is not None and each.mark is None and vectors.coverage[each.evidence.language] == 1
    ]
    keywords, nearness = np.array(known, float).reshape(-1, 2).T
    return fit_scale(nearness, np.minimum(keywords, FIRST_LABELS[1]), _first_labels(keywords))


def _first_labels(keywords: Floats) -> Floats:
    return _ramp(keywords, *FIRST_LABELS) ** 2


class _GistFit:
    """Ridge regression on the gists of the examples that have one, less the mean of those."""

    def __init__(self, examples: Sequence[Example], ridge: Floats) -> None:
        self.rows = [at for at, each in enumerate(examples) if each.gist is not None]
        self.share = GIST_SHARE * len(self.rows) / len(examples)
        gists = np.array([examples[at].gist for at in self.rows])
        self._centre = gists.mean(axis=0)
        self._features = np.column_stack([unit(gists - self._centre), np.full(len(gists), BIAS**0.5)])
        weighted = self._features.T / ridge[self.rows]
        self._solver = np.linalg.solve(weighted @ self._features + np.eye(len(weighted)), weighted)
        self._leverage = np.einsum("ij,ji->i", self._features, self._solver)

    def left_out(self, labels: Floats) -> Floats:
        """Return the score of each of its rows from a fit without that row."""
        own = labels[self.rows]
        return np.asarray(
            (self._features @ (self._solver @ own) - self._leverage * own) / (1 - self._leverage)
        )

    def model(self, labels: Floats, slope: float, offset: float) -> GistModel:
        weights = slope * self._solver @ labels[self.rows]
        baseline = round(float(offset + weights[-1] * BIAS**0.5), 6)
        return GistModel(self._centre, weights[:-1].astype(np.float32), baseline, round(self.share, 4))


def _fit(examples: list[Example], meaning: Meaning | None) -> tuple[WordModel, GistModel | None] | None:
    """Fit one language's models. Return None if its pages do not divide into on topic and off topic."""
    words, idf, vectors = _vectorise([example.evidence for example in examples])
    # From here on, 1 stands for a page that is plainly on topic.
    keywords = (
        np.array(
            [
                meaning.keywords(evidence, gist) if meaning and gist is not None else evidence.keywords
                for evidence, _, gist in examples
            ]
        )
        / TYPICAL_COSINE
    )
    on, off = (np.array([example.mark is side for example in examples]) for side in (True, False))
    ridge = np.where(on | off, MARK_RIDGE, RIDGE)
    similarity = (vectors @ vectors.T).toarray()
    inverse = np.linalg.inv(similarity + BIAS + np.diag(ridge))
    presumed = _near_marks(similarity, on, off) | on
    gists = _GistFit(examples, ridge) if any(each.gist is not None for each in examples) else None
    lesser_keywords, lesser_scores = map(np.array, LESSER_SIDE_SCORES)
    lesser_scores[lesser_scores.argmin()] -= GIST_LESSER_SIDE * (gists.share if gists else 0)

    labels = _first_labels(keywords)
    for _ in range(ROUNDS):
        labels[presumed], labels[off] = 1, 0
        support = min(labels.sum(), (1 - labels).sum())
        if support < 1:
            return None
        fitted, duals = labels, inverse @ labels
        left_out = labels - duals / inverse.diagonal()
        if gists:
            left_out[gists.rows] += gists.share * (gists.left_out(labels) - left_out[gists.rows])
        high, low = np.average(left_out, weights=labels), np.average(left_out, weights=1 - labels)
        separation = min(1.0, (high - low) / CLEAR_SEPARATION)
        if separation <= 0:
            return None
        taught = on.sum() / (on.sum() + HALF_TRUST_MARKS)
        ceiling = MAX_TRUST + taught * (MAX_TAUGHT_TRUST - MAX_TRUST)
        trust = ceiling * separation * support / (support + HALF_TRUST_PAGES)
        floor = float(
            np.interp(np.average(keywords * ~off, weights=1 - labels), lesser_keywords, lesser_scores)
        )
        # Where keywords are dense, a page just like the others is far above the threshold.
        peak = 1 + float(_ramp(np.average(keywords, weights=labels), *DENSE_KEYWORDS)) / 2
        slope = (peak - floor) / (high - low)
        labels = _ramp(trust * (floor + slope * (left_out - low)) + (1 - trust) * keywords, *UNSURE)

    weights = TYPICAL_COSINE * slope * (vectors.T @ duals)
    baseline = TYPICAL_COSINE * (floor + slope * (BIAS * duals.sum() - low))
    values = np.array(
        [np.append(idf, _idf(len(examples), 1)).round(3), np.append(weights, 0).round(6)], np.float32
    )
    return (
        WordModel(words, values, round(baseline, 6), round(trust, 4)),
        gists.model(fitted, TYPICAL_COSINE * slope, TYPICAL_COSINE * (floor - slope * low))
        if gists
        else None,
    )


def _near_marks(similarity: Floats, on: NDArray[np.bool_], off: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return which pages are much like an on-topic mark, and more so than like any off-topic one.

    If they lack keywords, they would otherwise be presumed off topic, and outvote the mark.
    """
    lengths = np.sqrt(np.maximum(similarity.diagonal(), 1e-9))
    nearest_on, nearest_off = (
        (similarity[:, side] / lengths[side]).max(axis=1, initial=0) / lengths for side in (on, off)
    )
    return np.asarray((nearest_on >= NEAR_MARK_COSINE) & (nearest_on > nearest_off))


def _vectorise(pages: list[Evidence]) -> tuple[TermIds, Floats, csr_array]:
    """Return the words that at least two pages have, their idf, and each page's unit tf-idf row."""
    terms = np.frombuffer(b"".join([page.terms.tobytes() for page in pages]), TERM)
    words, columns, frequencies = np.unique(terms["id"], return_inverse=True, return_counts=True)
    rows = np.repeat(np.arange(len(pages)), [len(page.terms) for page in pages])
    idf = _idf(len(pages), frequencies)
    values = terms["weight"] * idf[columns]
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    shared = frequencies > 1
    vectors = csr_array((values, (rows, columns)), (len(pages), len(words)))[:, shared]
    return words[shared], idf[shared], vectors


def _idf(pages: int, document_frequency: NDArray[np.int64] | int) -> Floats:
    return np.asarray(np.log((pages + 1) / (document_frequency + 0.5)) + 0.05)


def _ramp(values: Floats, start: float, end: float) -> Floats:
    """Map values linearly from 0 at `start` to 1 at `end`, and clip them there."""
    return np.clip((values - start) / (end - start), 0, 1)

"""What a page's gist says of its relevance: by its nearness to the keywords, and by what the topic has learned."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longline.embedding.vectors import Vectors, unit
from longline.focus.evidence import Evidence, Sense
from longline.focus.nearness import KeywordVectors
from longline.focus.relevance import TYPICAL_COSINE

# The nearness of pages off topic and on, until the topic's own say otherwise. They weigh as this many pages.
USUAL_NEARNESS = (0.8, 3.9)
USUAL_PAGES = 3
# These hold the two apart where everything or nothing is on topic, or the model does not know the keywords.
MAX_OFF_NEARNESS = 2.5
MIN_ON_NEARNESS = 2.5
MIN_GAP = 1.5

# Scores, where 1 stands for a page that is plainly on topic.
ON_SCORE = 1.2  # for being as near as the pages on topic are
MAX_SCORE = 1.3
NEARNESS_SHARE = 0.4  # in its blend with the keywords
NEARNESS_ALONE = 0.6  # the share of its score that holds for a page in other words
KEYWORDS_ALONE = 0.9  # the share of their score that holds whatever the gist, which sees only a part
AGREEMENT = (0.4, 0.7)  # between these correlations with the keywords, nearness comes to count in full


class Scale(NamedTuple):
    """How to read nearness in one topic."""

    off: float
    on: float
    agreement: float  # with the keywords, from 0 to 1


def fit_scale(
    nearness: NDArray[np.float64], keywords: NDArray[np.float64], labels: NDArray[np.float64]
) -> Scale:
    """Return the scale for pages with this nearness, these keyword scores and these labels from 0 to 1."""
    off, on = (
        float((nearness @ weights + USUAL_PAGES * usual) / (weights.sum() + USUAL_PAGES))
        for weights, usual in zip((1 - labels, labels), USUAL_NEARNESS, strict=True)
    )
    off = min(off, MAX_OFF_NEARNESS)
    is_varied = len(keywords) > 1 and keywords.std() * nearness.std() > 0
    correlation = np.corrcoef(keywords, nearness)[0, 1] if is_varied else 0.0
    agreement = float(np.interp(correlation, AGREEMENT, (0, 1)))
    return Scale(round(off, 4), round(max(on, off + MIN_GAP, MIN_ON_NEARNESS), 4), round(agreement, 4))


class GistModel(NamedTuple):
    """A linear model over one language's gists, scaled to read like a keyword cosine."""

    centre: Vectors
    weights: Vectors
    baseline: float
    share: float  # of the learned relevance, which comes from here rather than from the words


class Meaning(NamedTuple):
    """The part of what a topic has learned that needs its pages' gists."""

    vectors: KeywordVectors
    scale: Scale
    learned: dict[str, GistModel]  # by language

    def keywords(self, evidence: Evidence, gist: Vectors) -> float:
        """Return a page's keyword cosine, corrected by how near in meaning it is to the keywords."""
        off, on, agreement = self.scale
        score = ON_SCORE * (float(self.vectors.nearness(gist)) - off) / (on - off)
        near, cosine = TYPICAL_COSINE * min(MAX_SCORE, max(0.0, score)), evidence.keywords
        both = max(cosine + NEARNESS_SHARE * (near - cosine), NEARNESS_ALONE * near, KEYWORDS_ALONE * cosine)
        corrected = cosine + agreement * (both - cosine)
        # A page cannot be expected to have the keywords of another language.
        return corrected + (1 - self.vectors.coverage[evidence.language]) * max(0.0, near - corrected)

    def sense(self, evidence: Evidence, gist: Vectors) -> Sense:
        keywords = self.keywords(evidence, gist)
        if (model := self.learned.get(evidence.language)) is None:
            return Sense(keywords, 0.0, 0.0)
        return Sense(keywords, model.baseline + float(unit(gist - model.centre) @ model.weights), model.share)

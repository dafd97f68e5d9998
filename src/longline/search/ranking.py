"""The final score: the text score, raised by PageRank, topic relevance and freshness.

These signals are read from the store for a window of the best text matches, so that new ranks and new
weights need no reindexing. Each can add at most its weight, as a share of the text score.
"""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from longline.settings.topic import RankingSettings
from longline.store.documents import Signals

WINDOW = 1000
HALF_LIFE_DAYS = 180
TYPICAL_RELEVANCE = 0.2  # of a page that is plainly on topic: it earns half of the weight


class Score(NamedTuple):
    text: float
    pagerank: float
    topic: float
    freshness: float

    @property
    def total(self) -> float:
        return math.fsum(self)


@dataclass(slots=True)
class Ranked:
    id: int
    score: Score
    partial: bool
    similar: int = 0  # documents folded into this one


class Ranker:
    def __init__(self, weights: RankingSettings) -> None:
        self._weights = weights
        self._today = datetime.now(UTC).toordinal()
        self._groups: dict[int, Ranked] = {}

    def rank(self, text_scores: dict[int, float], signals: dict[int, Signals], partial: bool) -> list[Ranked]:
        """Best first. A duplicate of an earlier result, of this call or another, is folded into that."""
        scored = [
            Ranked(page, self._score(text, signals[page]), partial)
            for page, text in text_scores.items()
            if page in signals
        ]
        scored.sort(key=lambda ranked: (-ranked.score.total, ranked.id))
        results = []
        for ranked in scored:
            first = self._groups.setdefault(signals[ranked.id].duplicate_group, ranked)
            if first is ranked:
                results.append(ranked)
            else:
                first.similar += 1
        return results

    def _score(self, text: float, signals: Signals) -> Score:
        weights = self._weights
        text = text or 1.0  # a query of filters alone is ordered by the other signals
        freshness = 0.5 ** (max(0, self._today - signals.day) / HALF_LIFE_DAYS) if signals.day else 0.0
        return Score(
            text,
            text * weights.pagerank * signals.pagerank / (signals.pagerank + 1),
            text * weights.topic * signals.relevance / (signals.relevance + TYPICAL_RELEVANCE),
            text * weights.freshness * freshness,
        )

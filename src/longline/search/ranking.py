"""The final score: the text score, raised by PageRank, topic relevance and freshness.

These signals are read from the store for a window of the best text matches, so that new ranks and new
weights need no reindexing. Each can add at most its weight, as a share of the text score.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import filterfalse
from weakref import WeakKeyDictionary

from longline.focus.relevance import TYPICAL_COSINE
from longline.settings.topic import RankingSettings
from longline.store.documents import Signals
from longline.store.topic import TopicStore, Transaction

WINDOW = 1000  # the best text matches, which the signals reorder
MAX_REMEMBERED = 200_000  # documents of a topic, at 400 bytes each
HALF_LIFE_DAYS = 180  # of the boost for freshness
SIGNALS = ("pagerank", "topic", "freshness", "archived")
ARCHIVED_SHARE = 0.5  # of its score that a withdrawn page or an earlier version keeps


@dataclass(frozen=True, slots=True)
class Boosts:
    """The function from a document's signals to their shares of its text score, on one day."""

    weights: RankingSettings
    today: int

    def __call__(self, signals: Signals) -> tuple[float, ...]:
        """Return each signal's share. An average page, or one plainly on topic, earns half of the weight."""
        _, relevance, pagerank, day, _, archived, _, _ = signals
        shares = (
            self.weights.pagerank * pagerank / (pagerank + 1),
            self.weights.topic * relevance / (relevance + TYPICAL_COSINE),
            self.weights.freshness * 0.5 ** (max(0, self.today - day) / HALF_LIFE_DAYS) if day else 0.0,
        )
        return (*shares, (ARCHIVED_SHARE - 1) * (1 + sum(shares))) if archived else shares


BoostedSignals = tuple[Signals, float]  # with the factor that they put on a text score

_remembered: WeakKeyDictionary[TopicStore, tuple[object, dict[int, BoostedSignals]]] = WeakKeyDictionary()


class KnownSignals:
    """The signals of a topic's documents as one transaction sees them. They are remembered until any changes."""

    def __init__(self, store: TopicStore, tx: Transaction, boosts: Boosts) -> None:
        self._tx, self._boosts = tx, boosts
        basis = tx.documents.signals_version(), boosts
        known_for, self._known = _remembered.get(store, (None, {}))
        if known_for != basis or len(self._known) > MAX_REMEMBERED:
            self._known = {}
            _remembered[store] = basis, self._known

    def of(self, pages: Collection[int]) -> dict[int, BoostedSignals]:
        """Return the signals and score factors of at least those `pages` that are kept."""
        if missing := list(filterfalse(self._known.__contains__, pages)):
            found = self._tx.documents.signals(missing)
            self._known |= {page: (each, 1 + sum(self._boosts(each))) for page, each in found.items()}
        return self._known

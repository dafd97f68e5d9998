"""Search by meaning in one topic: how near its documents are to a query, and which are near enough to match."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np

from longline.embedding.chunks import ChunkPlace, unpack_places
from longline.embedding.installed import EmbeddingModel
from longline.embedding.vectors import pack_vectors, unit, unpack_vectors
from longline.errors import ModelError
from longline.index.clauses import Clause, Group, PageIds, Worth
from longline.search.meaning_query import Wording, is_whole_word, query_vector, wording_of
from longline.search.query import Query, holds
from longline.search.rows.scope import Scope
from longline.settings.topic import RankingSettings

NEAR_CHUNKS = (200, 1000, 4000)  # asked of the vector index in turn
ENOUGH_PROPOSED = 30  # documents. Long ones and filters leave fewer.
FEW_PAGES = 500  # if filters leave no more, each is compared with the query
MAX_NEIGHBOURS = 100
LONG_QUERY = (4, 8)  # between these numbers of words, a loose match's text score comes to be trusted
NEAR_SHARE = 0.6  # of the nearest document's similarity: a loose match with less is a stray
# Between these shares of the query's words, by rarity, a stray comes to keep its text score.
COVERAGE = (0.45, 0.6)
TFIDF_FULL_SCORE = 0.3  # the cosine of a good match
WHOLE_SHARE = 0.3  # of a document's similarity, for all of its chunks together. The rest is its best chunk's.


class Nearness(NamedTuple):
    """A document's similarity to the query, and that of its best chunk."""

    similarity: float
    best_similarity: float
    best_chunk: int
    places: bytes


class Mix(NamedTuple):
    """What meaning makes of a match's text score."""

    share: float  # of it that stays
    gain: float


def meaning_of(
    scope: Scope, query: Query, model: EmbeddingModel, weights: RankingSettings, rarities: Mapping[str, float]
) -> "MeaningSearch | None":
    """Return a query's meaning, or None if it has none or the topic has no vectors yet."""
    with suppress(ModelError):  # it is logged when the topic is next opened, and `status` names it
        if scope.tx.vectors.serial() and (wording := wording_of(scope.text, scope.filters.operators, model)):
            return MeaningSearch(scope, query, model, wording, weights, rarities)
    return None


class MeaningSearch:
    """One query's vector against those of a topic's documents."""

    def __init__(
        self,
        scope: Scope,
        query: Query,
        model: EmbeddingModel,
        wording: Wording,
        weights: RankingSettings,
        rarities: Mapping[str, float],
    ) -> None:
        # A similarity of 1 is worth as much as having each term once. The best match's score would not do as
        # the measure, since it may share only a figure with the query.
        each_once = math.fsum(weight * rarities[term] for term, weight in query.terms.items())
        self._weight = weights.meaning * (TFIDF_FULL_SCORE if weights.model == "tf-idf" else each_once)
        self._rarities = rarities
        self._scope = scope
        self._query = query
        self._model = model
        self._vector, self._threshold = query_vector(model, wording.text)
        self._codes = scope.parse(text=" ".join(wording.codes)).words if wording.codes else []
        self._known: dict[int, Nearness | None] = {}

    @cached_property
    def neighbours(self) -> list[int]:
        """The documents that are near enough to match without the words. They meet its filters, phrases and codes."""
        conditions = [*self._query.required, *self._codes]
        if not conditions or len(pages := self._meeting(conditions, FEW_PAGES + 1)) > FEW_PAGES:
            pages = self._proposed(conditions)
        found = {
            page: each
            for page, each in self._nearness(pages).items()
            if each.best_similarity >= self._threshold
        }
        return sorted(found, key=lambda page: (-found[page].similarity, page))[:MAX_NEIGHBOURS]

    def _proposed(self, conditions: Sequence[Clause]) -> list[int]:
        """Ask the vector index for more and more chunks, until they are of enough documents that may match."""
        index, vector = self._scope.topic.vector_index, pack_vectors(self._vector)
        for limit in NEAR_CHUNKS:
            chunks = index.nearest(self._model.basis, vector, limit)
            near = list(dict.fromkeys(chunks))
            allowed = set(self._meeting([PageIds(near), *conditions], len(near))) if near else set()
            if len(chunks) < limit or len(allowed) >= ENOUGH_PROPOSED:
                break
        return [page for page in near if page in allowed][:MAX_NEIGHBOURS]

    def mix(self, pages: Sequence[int], partial: bool) -> dict[int, Mix]:
        """Return what meaning makes of these matches' text scores.

        One that lacks a short query's codes is left out, and one whose vectors are still to be made gains as others do.
        """
        if self._codes and pages and len(self._query.words) < LONG_QUERY[1]:
            pages = self._meeting([PageIds(pages), *self._codes], len(pages))
        similarities = self.similarities(pages)
        usual = median(similarities.values()) if similarities else 0.0
        # One word of a few says little, however high it scores. Many words of a long query say much.
        doubt = float(np.interp(len(self._query.words), LONG_QUERY, (1, 0))) if partial else 0.0
        shares = self._shares_of_strays(similarities) if doubt else {}
        return {
            page: Mix(
                1 - doubt * (1 - shares.get(page, 1.0)),
                (1 + doubt) * self._weight * similarities.get(page, usual),
            )
            for page in pages
        }

    def _shares_of_strays(self, similarities: Mapping[int, float]) -> dict[int, float]:
        """Return how much of its text score each loose match keeps that is much further off than the nearest.

        It keeps less the less of the query it has, so that one shared word or character does not outrank a translation.
        """
        near_enough = NEAR_SHARE * max(self.similarities(self.neighbours[:1]).values(), default=0.0)
        strays = {page: each / near_enough for page, each in similarities.items() if each < near_enough}
        runs = list(dict.fromkeys(self._query.typed))
        weights = [math.fsum(self._rarities.get(token, 0.0) for token in run) for run in runs]
        if not (strays and any(weights)):
            return {}
        words = [Worth(holds(run), weight / sum(weights)) for run, weight in zip(runs, weights, strict=True)]
        covered = self._scope.documents.best(Group([PageIds(strays)], bonuses=words), len(strays))
        return {
            page: max(share, float(np.interp(covered.get(page, 0.0), COVERAGE, (0, 1))))
            for page, share in strays.items()
        }

    def knows(self, words: Collection[str]) -> bool:
        """Return whether these are all words in the model's vocabulary, and the query has matches by meaning."""
        return all(is_whole_word(word, self._model) for word in words) and bool(self.neighbours)

    def similarities(self, pages: Collection[int]) -> dict[int, float]:
        """Return how near each of these pages is to the query, from 0 to 1, if it has vectors."""
        return {page: max(0.0, each.similarity) for page, each in self._nearness(pages).items()}

    def best_chunk(self, page: int) -> ChunkPlace | None:
        """Return the part of a document that matches by meaning, if one does."""
        each = self._nearness([page]).get(page)
        is_near = each and each.best_similarity >= self._threshold
        return unpack_places(each.places)[each.best_chunk] if each and is_near else None

    def _meeting(self, conditions: Sequence[Clause], limit: int) -> list[int]:
        self._scope.checkpoint()
        return list(self._scope.documents.best(Group(all_of=conditions, none_of=self._query.excluded), limit))

    def _nearness(self, pages: Collection[int]) -> dict[int, Nearness]:
        """Compare the stored vectors of these pages with the query's. Those that have none are left out."""
        if unknown := [page for page in pages if page not in self._known]:
            self._known |= dict.fromkeys(unknown) | self._compare(unknown)
        return {page: each for page in pages if (each := self._known[page])}

    def _compare(self, pages: Collection[int]) -> dict[int, Nearness]:
        size = self._model.dimensions
        stored = {
            p: each
            for p, each in self._scope.tx.vectors.current(self._model.basis, pages).items()
            if each.vectors
        }
        if not stored:
            return {}
        vectors = unpack_vectors(b"".join(each.vectors for each in stored.values()), size)
        ends = np.cumsum([len(each.vectors) // size for each in stored.values()]).tolist()
        starts = [0, *ends[:-1]]
        by_chunk = (vectors @ self._vector).tolist()
        wholes = (unit(np.add.reduceat(vectors, starts)) @ self._vector).tolist()
        found = {}
        for (page, each), start, end, whole in zip(stored.items(), starts, ends, wholes, strict=True):
            best = max(own := by_chunk[start:end])
            found[page] = Nearness(best + WHOLE_SHARE * (whole - best), best, own.index(best), each.places)
        return found

"""Search by meaning in one topic: how near its documents are to a query, and which are near enough to match."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np

from longline.embedding.chunks import ChunkPlace, unpack_places
from longline.embedding.installed import EmbeddingModel
from longline.embedding.vectors import pack_vectors, unit, unpack_vectors
from longline.errors import ModelError
from longline.index.clauses import Clause, Group, PageIds
from longline.search.meaning_query import Wording, query_vector, wording_of
from longline.search.query import Query
from longline.search.rows.scope import Scope

NEAR_CHUNKS = (200, 1000, 4000)  # asked of the vector index in turn
ENOUGH_PROPOSED = 30  # documents. Long ones and filters leave fewer.
FEW_PAGES = 500  # if filters leave no more, each is compared with the query
MAX_NEIGHBOURS = 100
WHOLE_SHARE = 0.3  # of a document's similarity, for all of its chunks together. The rest is its best chunk's.


class Nearness(NamedTuple):
    """A document's similarity to the query, and that of its best chunk."""

    similarity: float
    best_similarity: float
    best_chunk: int
    places: bytes


def meaning_of(
    scope: Scope, query: Query, model: EmbeddingModel, full_score: Callable[[], float]
) -> "MeaningSearch | None":
    """Return a query's meaning, or None if it has none or the topic has no vectors yet."""
    wording = wording_of(scope.text, scope.filters.operators)
    if not (wording and scope.tx.vectors.serial()):
        return None
    try:
        return MeaningSearch(scope, query, model, wording, full_score())
    except ModelError:  # it is logged when the topic is next opened, and `status` names it
        return None


class MeaningSearch:
    """One query's vector against those of a topic's documents."""

    def __init__(
        self, scope: Scope, query: Query, model: EmbeddingModel, wording: Wording, full_score: float
    ) -> None:
        """Embed the query. `full_score` is the text score that a similarity of 1 is worth.

        It is not the best match's, which may share only a figure with the query.
        """
        self._weight = scope.topic.settings.ranking.meaning * full_score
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
        return [page for page in near if page in allowed][: NEAR_CHUNKS[0]]

    def gains(self, pages: Sequence[int]) -> dict[int, float]:
        """Return what meaning adds to these matches' text scores.

        One that lacks the query's codes gains nothing, and one whose vectors are still to be made gains as others do.
        """
        if self._codes and pages:
            pages = self._meeting([PageIds(pages), *self._codes], len(pages))
        similarities = self.similarities(pages)
        usual = median(similarities.values()) if similarities else 0.0
        return {page: self._weight * similarities.get(page, usual) for page in pages}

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

"""Searches on a Tantivy index."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import Any

import tantivy
from tantivy import Occur, Query

from longline.index import fields
from longline.index.clauses import SCORE_BITS, Clause, PageIds
from longline.index.fields import IndexSchema
from longline.index.protocol import Counts, SortOrder
from longline.index.tantivy_queries import Translator

SEGMENT_FACET_SIZE = 5000  # values taken from each segment: counts are exact for fields with no more
FEW_MATCHES = 2000  # asked for first, since Tantivy sets aside room for as many as it is asked for
MAX_KNOWN_PROFILES = 50_000
MAX_KNOWN_FREQUENCIES = 30_000
PROFILE_HASH = "profile_hash"


class TantivySnapshot:
    """The `Snapshot` of one Tantivy commit."""

    def __init__(
        self, index: tantivy.Index, schema: IndexSchema, guard: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._guard = guard  # wraps each use of the files, to detect damage
        self.schema = schema
        self._searcher = index.searcher()
        self.size = self._searcher.num_docs
        self._frequency = lru_cache(MAX_KNOWN_FREQUENCIES)(self._searcher.doc_freq)
        self._translate = Translator(index.schema, self.size, self._frequency).query
        self._known_profiles: dict[object, str] = {}

    def best(self, query: Clause, limit: int) -> dict[int, float]:
        with self._guard():
            return self._by_id(self._searcher.search(self._translate(query), limit, count=False))

    def first(self, query: Clause, limit: int, order: SortOrder) -> dict[int, str | float | None]:
        direction = tantivy.Order.Desc if order.descending else tantivy.Order.Asc
        with self._guard():
            return self._by_id(
                self._searcher.search(self._translate(query), limit, False, order.field, order=direction)
            )

    def _by_id(self, found: tantivy.SearchResult) -> dict[int, Any]:
        hits = found.hits
        ids: list[Any] = self._searcher.fast_field_values(fields.ID, list(map(itemgetter(1), hits)))
        return dict(zip(ids, map(itemgetter(0), hits), strict=True))

    def count(self, query: Clause, sizes: Mapping[str, int] = {}, day_cuts: Sequence[int] = ()) -> Counts:
        request: dict[str, Any] = {
            name: {"terms": {"field": name, "size": size, "segment_size": SEGMENT_FACET_SIZE}}
            for name, size in sizes.items()
        }
        # Every document has one day, and Tantivy adds a bucket at either end, so these also give the total.
        stretches = [{"from": start, "to": end} for start, end in pairwise(day_cuts or (0, 1))]
        request["days"] = {"range": {"field": fields.DAY, "ranges": stretches}}
        with self._guard():
            counted = self._searcher.aggregate(self._translate(query), request)
        days = {bucket.get("from"): bucket["doc_count"] for bucket in counted["days"]["buckets"]}
        values = {name: {b["key"]: b["doc_count"] for b in counted[name]["buckets"]} for name in sizes}
        rough = [name for name in sizes if counted[name].get("doc_count_error_upper_bound")]
        return Counts(sum(days.values()), values, [days.get(start, 0) for start in day_cuts[:-1]], rough)

    def columns(self, query: Clause, names: Sequence[str]) -> list[list[Any]]:
        with self._guard():
            translated = self._translate(query)
            hits = self._searcher.search(translated, FEW_MATCHES, count=False).hits
            if len(hits) == FEW_MATCHES:
                hits = self._searcher.search(translated, self.size, count=False).hits
            addresses = [address for _, address in hits]
            return [self._column(name, addresses) if hits else [] for name in names]

    def _column(self, name: str, addresses: list[tantivy.DocAddress]) -> list[Any]:
        if name == fields.PROFILE:
            return self._profiles(addresses)
        if name == fields.CELLS:
            return [self._stored(name, address) for address in addresses]
        return self._searcher.fast_field_values(name, addresses)

    def _stored(self, name: str, address: tantivy.DocAddress) -> str:
        return str(self._searcher.doc(address)[name][0], "utf-8")

    def _profiles(self, addresses: list[tantivy.DocAddress]) -> list[Any]:
        """Return documents' profiles through a cache: reading one is slow, and many documents share it."""
        hashes = self._searcher.fast_field_values(PROFILE_HASH, addresses)
        if len(known := self._known_profiles) > MAX_KNOWN_PROFILES:
            known = self._known_profiles = {}
        for key, address in dict(zip(hashes, addresses, strict=True)).items():
            if key not in known:
                known[key] = self._stored(fields.PROFILE, address)
        return list(map(known.__getitem__, hashes))

    def count_each(self, pages: Collection[int], conditions: Sequence[Clause]) -> list[int]:
        """Count the pages that meet each condition. One search serves many, as each scores its own bit."""
        chosen = Occur.Must, Query.const_score_query(self._translate(PageIds(pages)), 0)
        counts: list[int] = []
        for start in range(0, len(conditions), SCORE_BITS):
            bits = [
                (Occur.Should, Query.const_score_query(self._translate(condition), 2**bit))
                for bit, condition in enumerate(conditions[start : start + SCORE_BITS])
            ]
            with self._guard():
                found = self._searcher.search(Query.boolean_query([chosen, *bits]), len(pages), count=False)
            masks = [int(score) for score, _ in found.hits]
            counts += (sum(mask >> bit & 1 for mask in masks) for bit in range(len(bits)))
        return counts

    def frequency(self, field: str, token: str) -> int:
        with self._guard():
            return self._frequency(field, token)

    def frequencies(self, field: str, tokens: Sequence[str]) -> dict[str, int]:
        return {token: self.frequency(field, token) for token in tokens}

    def starting_with(self, field: str, prefix: str, limit: int) -> dict[str, int]:
        # The filter leaves out deleted documents, whose tokens stay until their segment is merged.
        with self._guard():
            return dict(self._searcher.terms_with_prefix(field, prefix, Query.all_query(), limit))

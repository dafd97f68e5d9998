"""Searches on a Solr collection."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from longline.index import fields
from longline.index.clauses import Clause, Group, PageIds, Tokens
from longline.index.fields import IndexSchema
from longline.index.protocol import Counts, SortOrder
from longline.index.solr.generations import Generations
from longline.index.solr.translation import BM25_SCALE, as_query, field_name

ROWS_AT_ONCE = 10_000

_SINGLE = (fields.ID, fields.GROUP, fields.PROFILE, fields.CELLS)  # the schema names these itself


@dataclass(frozen=True, slots=True)
class SolrSnapshot:
    """The `Snapshot` of a Solr collection. Unlike Tantivy's, it sees later commits."""

    generations: Generations
    schema: IndexSchema

    @property
    def size(self) -> int:
        return self.count(Group()).total

    def best(self, query: Clause, limit: int) -> dict[int, float]:
        found = self._select(query, rows=limit, fl="id,score", sort="score desc,id asc")
        return {int(each["id"]): BM25_SCALE * each["score"] for each in found["response"]["docs"]}

    def first(self, query: Clause, limit: int, order: SortOrder) -> dict[int, str | float | None]:
        name = self._name(order.field)
        found = self._select(
            query, rows=limit, fl=f"id,{name}", sort=f"{name} {'desc' if order.descending else 'asc'},id asc"
        )
        keys = {int(each["id"]): each.get(name) for each in found["response"]["docs"]}
        return {page: key[0] if isinstance(key, list) else key for page, key in keys.items()}

    def count(self, query: Clause, sizes: Mapping[str, int] = {}, day_cuts: Sequence[int] = ()) -> Counts:
        facets = {name: _terms(self._name(name), size) for name, size in sizes.items()}
        if day_cuts:
            stretches = [{"from": start, "to": end} for start, end in pairwise(day_cuts)]
            facets["days"] = {"type": "range", "field": self._name(fields.DAY), "ranges": stretches}
        # Not as json.facet, which Solr ignores when macros are off.
        found = self._select(query, rows=0, json=json.dumps({"facet": facets}))
        days = [bucket["count"] for bucket in _buckets(found, "days")] or [0] * len(day_cuts[1:])
        values = {
            name: {bucket["val"]: bucket["count"] for bucket in _buckets(found, name)} for name in sizes
        }
        return Counts(found["response"]["numFound"], values, days)

    def columns(self, query: Clause, names: Sequence[str]) -> list[list[Any]]:
        stored = [name if name in _SINGLE else self._name(name) for name in names]
        rows: list[dict[str, Any]] = []
        asked, mark = {"rows": ROWS_AT_ONCE, "fl": ",".join(stored), "sort": "id asc"}, "*"
        while mark:
            found = self._select(query, **asked, cursorMark=mark)
            rows += (more := found["response"]["docs"])
            mark = found["nextCursorMark"] if len(more) == ROWS_AT_ONCE else ""
        return [
            [int(row[name]) if name in (fields.ID, fields.GROUP) else row.get(name) for row in rows]
            for name in stored
        ]

    def count_each(self, pages: Collection[int], conditions: Sequence[Clause]) -> list[int]:
        return self._count_among(PageIds(pages), conditions)

    def _count_among(self, query: Clause, conditions: Sequence[Clause]) -> list[int]:
        facets = {f"met_{at}": {"type": "query", "q": as_query(each)} for at, each in enumerate(conditions)}
        found = self._select(query, rows=0, json=json.dumps({"facet": facets}))
        return [found.get("facets", {}).get(name, {}).get("count", 0) for name in facets]

    def frequency(self, field: str, token: str) -> int:
        return self.count(Tokens(field, (token,))).total

    def frequencies(self, field: str, tokens: Sequence[str]) -> dict[str, int]:
        counts = self._count_among(Group(), [Tokens(field, (token,)) for token in tokens])
        return dict(zip(tokens, counts, strict=True))

    def starting_with(self, field: str, prefix: str, limit: int) -> dict[str, int]:
        facets = {"tokens": _terms(field_name(field), limit) | {"prefix": prefix}}
        found = self._select(Group(), rows=0, json=json.dumps({"facet": facets}))
        return {bucket["val"]: bucket["count"] for bucket in _buckets(found, "tokens")}

    def _name(self, field: str) -> str:
        return field_name(field, is_number=field in self.schema.numbers)

    def _select(self, query: Clause, **parameters: object) -> dict[str, Any]:
        return self.generations.select(q=as_query(query), **parameters)


def _terms(field: str, limit: int) -> dict[str, Any]:
    return {"type": "terms", "field": field, "limit": limit, "refine": True}


def _buckets(found: dict[str, Any], name: str) -> list[dict[str, Any]]:
    buckets: list[dict[str, Any]] = found.get("facets", {}).get(name, {}).get("buckets", [])
    return buckets

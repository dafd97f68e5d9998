"""Clauses as Tantivy's queries, in the forms that it runs fastest."""

import math
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import tantivy
from tantivy import Occur, Query

from longline.index import fields
from longline.index.clauses import Clause, CopyGroups, Group, PageIds, Prefix, Range, Tokens, Worth

FEW_NUMBERS = 500  # are looked up one by one, since a set query first builds an automaton
# Tantivy scores a union of terms in all documents near a match. Nested one in another, each skips to the match,
# which is faster if under this share of the documents match.
SPARSE_SHARE = 0.02
MAX_NESTED = 60


@dataclass(frozen=True, slots=True)
class Translator:
    """The maker of queries for one commit, of which it knows how many documents have each token."""

    schema: tantivy.Schema
    size: int
    frequency: Callable[[str, str], int]

    def query(self, clause: Clause) -> Query:
        schema = self.schema
        match clause:
            case Tokens():
                if len(tokens := clause.tokens) == 1:  # a phrase query of one term panics
                    query = Query.term_query(schema, clause.field, tokens[0], "freq")
                else:
                    query = Query.phrase_query(schema, clause.field, list(tokens), clause.slop)
                return query if clause.boost == 1 else Query.boost_query(query, clause.boost)
            case Group():
                return self._group(clause)
            case Prefix(field, start):
                return Query.regex_query(schema, field, "".join(f"\\x{{{ord(c):x}}}" for c in start) + ".*")
            case Worth(inner, score):
                return Query.const_score_query(self.query(inner), score)
            case Range(field, low, high):
                ends = (float(min(max(end, -sys.float_info.max), sys.float_info.max)) for end in (low, high))
                return Query.range_query(schema, field, tantivy.FieldType.Float, next(ends), next(ends))
            case PageIds(ids):
                return self._among(fields.ID, ids)
            case CopyGroups(groups):
                return self._among(fields.GROUP, groups)

    def _among(self, field: str, numbers: Collection[int]) -> Query:
        if len(numbers) > FEW_NUMBERS:
            return Query.term_set_query(self.schema, field, list(numbers))
        terms = [(Occur.Should, Query.term_query(self.schema, field, each, "basic")) for each in numbers]
        return Query.const_score_query(Query.boolean_query(terms), 1)

    def _group(self, group: Group) -> Query:
        parts = [(Occur.Must, Query.const_score_query(self.query(part), 0)) for part in group.all_of]
        if group.any_of:
            parts.append((Occur.Must, Query.boolean_query(self._options(group.any_of))))
        if not parts:
            parts.append((Occur.Must, Query.const_score_query(Query.all_query(), 0)))
        parts += [(Occur.MustNot, self.query(part)) for part in group.none_of]
        bonuses = self._options(group.bonuses)
        if 1 < len(bonuses) <= MAX_NESTED and self._share(group) < SPARSE_SHARE:
            while len(bonuses) > 1:
                parts = [(Occur.Must, Query.boolean_query([*parts, bonuses.pop()]))]
        return Query.boolean_query(parts + bonuses)

    def _options(self, clauses: Sequence[Clause]) -> list[tuple[Occur, Query]]:
        """Return optional clauses, without the tokens that no document has. Most fields have few words."""
        possible = (
            each
            for each in clauses
            if not isinstance(each, Tokens) or self.frequency(each.field, each.tokens[0])
        )
        return [(Occur.Should, self.query(each)) for each in possible]

    def _share(self, clause: Clause) -> float:
        """Estimate the share of the documents that match, as if tokens had nothing to do with one another."""
        match clause:
            case Tokens(field, tokens):
                return math.prod(self.frequency(field, token) / max(1, self.size) for token in tokens)
            case PageIds(numbers) | CopyGroups(numbers):
                return len(numbers) / max(1, self.size)
            case Group(all_of, any_of):
                return math.prod(map(self._share, all_of)) * (
                    min(1, sum(map(self._share, any_of))) if any_of else 1
                )
        return 1.0

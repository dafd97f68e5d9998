"""A query as clauses for the index: what matches in full, what matches loosely, and how both score."""

from itertools import pairwise

from longline.index import fields
from longline.index.clauses import Clause, Group, Tokens
from longline.search.query import Query, Run
from longline.settings.topic import RankingSettings
from longline.text.tokens import is_han

MAX_SCORED_TERMS = 256
MAX_SEQUENCE = 40  # tokens: a longer query is a pasted passage, not a title
TITLE_SEQUENCE_WEIGHT = 0.5  # for a title that holds the query as it was typed


def full_matches(query: Query, weights: RankingSettings) -> Clause:
    required = [*_bindings(query), *map(_holds, query.words)]
    return Group(all_of=required, none_of=list(map(_holds, query.excluded)), bonuses=_scores(query, weights))


def loose_matches(query: Query, weights: RankingSettings) -> Clause | None:
    """What lacks some of the words. Phrases, exclusions and filters bind these too."""
    if not query.words:
        return None
    unwanted = [*map(_holds, query.excluded), Group(all_of=list(map(_holds, query.words)))]
    return Group(all_of=_bindings(query), any_of=_scores(query, weights), none_of=unwanted)


def any_match(query: Query, weights: RankingSettings) -> Clause:
    """What holds at least one of the words."""
    return Group(all_of=[Group(any_of=list(map(_holds, query.words)))], bonuses=_scores(query, weights))


def _bindings(query: Query) -> list[Clause]:
    sites = [Tokens(fields.SITE, (site,)) for site in query.sites]
    return [*map(_holds, query.phrases), *([Group(any_of=sites)] if sites else [])]


def _holds(run: Run) -> Clause:
    pairs = [Tokens(fields.PAIRS, (a + b,)) for a, b in pairwise(run) if is_han(a) and is_han(b)]
    if len(run) == 2 and pairs:
        return pairs[0]
    # The pairs are implied, but they rule most documents out before any positions are read.
    return Group(all_of=[*pairs, Tokens(fields.TEXT, run)]) if pairs else Tokens(fields.TEXT, run)


def _scores(query: Query, weights: RankingSettings) -> list[Clause]:
    scores: list[Clause] = [
        Tokens(name, (term,), weight)
        for name in fields.SCORED
        if (weight := getattr(weights, name))
        for term in query.terms[:MAX_SCORED_TERMS]
    ]
    if 1 < len(query.sequence) <= MAX_SEQUENCE:
        scores.append(Tokens("title", query.sequence, weights.title * TITLE_SEQUENCE_WEIGHT))
    return scores

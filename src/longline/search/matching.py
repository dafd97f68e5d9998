"""A query as clauses for the index: what matches in full, what matches loosely, and how both score."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from longline.index import fields
from longline.index.clauses import Clause, Group, PageIds, Tokens, Worth
from longline.search.query import Query
from longline.settings.topic import RankingSettings
from longline.text.fold import fold
from longline.text.han import HAN, is_han

MAX_SCORED_TERMS = 256
# A few words name a page, and its title settles which. A long query describes one, and a title that happens
# to share some of its words says little.
LOOKUP_WORDS = 3
LONG_QUERY_TITLE_SHARE = 1 / 3
MAX_SEQUENCE = 40  # tokens: a longer query is a pasted passage, not a title
TITLE_SEQUENCE_WEIGHT = 0.5  # for a title that holds the query as it was typed


def full_matches(query: Query, scores: Sequence[Clause] = ()) -> Clause:
    """Return the clause for the documents that have all of a query's words."""
    return Group(all_of=query.required + query.words, none_of=query.excluded, bonuses=scores)


def loose_matches(query: Query, scores: Sequence[Clause], near: Collection[int] = ()) -> Clause | None:
    """Return the clause for the documents that lack some of the words, or None if there can be none.

    Those that are `near` in meaning may lack them all. Phrases, exclusions and filters apply to these too.
    """
    if not (query.words and scores):
        return None
    options = [*scores, Worth(PageIds(near), 0.0)] if near else scores
    return Group(all_of=query.required, any_of=options, none_of=[*query.excluded, Group(all_of=query.words)])


def more_than_characters(query: Query, text: str, near: Collection[int]) -> Clause:
    """Return the clause for the documents that share more with a query than scattered Han characters.

    A character that stands alone in the query's `text` is a word. Being `near` in meaning is enough too.
    """
    alone = re.findall(rf"(?<![{HAN}])[{HAN}](?![{HAN}])", fold(text))
    tokens = [term for term in query.terms if not is_han(term) or term in alone]
    pairs = {
        a + b for run in (query.sequence, *query.runs) for a, b in pairwise(run) if is_han(a) and is_han(b)
    }
    words = [word for word in query.words if not (isinstance(word, Tokens) and word.field == fields.TEXT)]
    return Group(
        any_of=[
            PageIds(near),
            *words,
            *(Tokens(fields.TEXT, (token,)) for token in tokens[:MAX_SCORED_TERMS]),
            *(Tokens(fields.PAIRS, (pair,)) for pair in sorted(pairs)[:MAX_SCORED_TERMS]),
        ]
    )


def scoring(query: Query, weights: RankingSettings) -> list[Clause]:
    """Return the weighted clauses whose sum is the text score."""
    return query.ranking(term_scores(query, weights))


def term_scores(query: Query, weights: RankingSettings) -> list[Tokens]:
    """Return a weighted clause for each term in each field, and one for a title that has the query as typed."""
    terms = list(query.terms.items())[:MAX_SCORED_TERMS]
    by_field = {name: getattr(weights, name) for name in fields.SCORED}
    by_field["title"] *= max(LONG_QUERY_TITLE_SHARE, min(1.0, LOOKUP_WORDS / max(1, len(query.words))) ** 2)
    scores = [
        Tokens(name, (term,), weight * share)
        for name, weight in by_field.items()
        if weight
        for term, share in terms
    ]
    if weights.title and 1 < len(query.sequence) <= MAX_SEQUENCE:
        scores.append(Tokens("title", query.sequence, weights.title * TITLE_SEQUENCE_WEIGHT))
    return scores

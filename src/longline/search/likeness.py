"""The operator `like:`, which searches for a document's most particular words."""

import math

from longline.index.clauses import Group, PageIds, Tokens
from longline.search.query import Query
from longline.search.rows.scope import Scope
from longline.text.fold import fold
from longline.text.tokens import stem
from longline.urls import page_id

LIKE_TERMS = 12
MAX_ID_DIGITS = 19  # of a 63-bit page id
MIN_LIKE_SPREAD = 10  # documents: in a small topic, a word that so few have still counts
LIKE_SPREAD = 0.5  # a word that more of the documents have says nothing of this one


def add_likeness(query: Query, url: str, scope: Scope) -> None:
    """Add to a query the words most particular to the document that has this URL or id."""
    page = (
        int(url)
        if url.isascii() and url.isdigit() and len(url) <= MAX_ID_DIGITS
        else page_id(scope.topic.store.id, url)
    )
    index, weights = scope.documents, dict[str, float]()
    found = list(scope.tx.documents.signals([page]))
    for word, count in (scope.tx.documents.top_words(found) or [{}])[0].items():
        scope.checkpoint()
        term = stem(fold(word))
        spread = max(index.frequency(name, term) for name in ("body", "title"))
        if 1 < spread <= max(MIN_LIKE_SPREAD, LIKE_SPREAD * index.size):
            weights[term] = (1 + math.log(count)) * math.log(1 + index.size / spread)
    chosen = sorted(weights, key=lambda term: -weights[term])[:LIKE_TERMS]
    query.terms |= {term: weights[term] / weights[chosen[0]] for term in chosen}
    shares_a_word = [Tokens(name, (term,)) for term in chosen for name in ("body", "title")]
    query.required.append(Group(any_of=shares_a_word or [PageIds(())]))
    query.excluded.append(PageIds(found))

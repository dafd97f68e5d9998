"""One page of results."""

from collections import Counter

from longline.errors import QueryError
from longline.index import fields
from longline.runtime import Topic
from longline.search.matching import full_matches, loose_matches
from longline.search.query import Query, parse
from longline.search.ranking import WINDOW, Ranked, Ranker
from longline.search.results import Hit, Results, TermCount
from longline.store.documents import Stored
from longline.store.topic import Transaction
from longline.text.highlight import Highlighter
from longline.text.tokens import merge_forms
from longline.urls import readable

MAX_TOP_TERMS = 100
TOP_TERMS_FROM = 50  # best results


def search(topic: Topic, text: str, limit: int, offset: int, top_terms: int) -> Results:
    if not (limit >= 1 and offset >= 0 and offset + limit <= WINDOW):
        raise QueryError(f"limit must be 1 or more, and offset plus limit at most {WINDOW:,}")
    if not 0 <= top_terms <= MAX_TOP_TERMS:
        raise QueryError(f"the number of top terms must be from 0 to {MAX_TOP_TERMS}")
    query, weights = parse(text), topic.settings.ranking
    if query.is_empty:
        return Results()

    ranker = Ranker(weights)
    full = topic.index.search(full_matches(query, weights), WINDOW, [fields.SITE])
    with topic.store.read() as tx:
        ranked = ranker.rank(full.scores, tx.documents.signals(full.scores), partial=False)
        total = full.total - (len(full.scores) - len(ranked))
        described = ranked[:TOP_TERMS_FROM]
        if total < offset + limit and (loosely := loose_matches(query, weights)):
            loose = topic.index.search(loosely, WINDOW)
            ranked += ranker.rank(loose.scores, tx.documents.signals(loose.scores), partial=True)
        page = ranked[offset : offset + limit]
        stored = tx.documents.read([each.id for each in page])
        terms = _top_terms(tx, described or page)[:top_terms]
    hits = [_hit(each, stored[each.id], query) for each in page]
    return Results(total, hits, terms, full.facets, has_more=len(ranked) > offset + limit)


def _top_terms(tx: Transaction, ranked: list[Ranked]) -> list[TermCount]:
    counts: Counter[str] = Counter()
    for words in tx.documents.top_words([each.id for each in ranked]):
        counts.update(words)
    return list(map(TermCount._make, merge_forms(counts)))


def _hit(ranked: Ranked, stored: Stored, query: Query) -> Hit:
    url, document = stored
    runs = query.words + query.phrases
    # A loose match may hold only parts of the query's words.
    parts = [(token,) for run in runs for token in run] if ranked.partial else []
    highlighter = Highlighter(runs + parts)
    title = highlighter.mark(document.title or readable(url))
    body = document.text.removeprefix(f"{document.title}\n\n")
    texts = [text for text in (body, document.description, document.rest) if text] or [""]
    snippet = highlighter.snippet(texts[0])
    if not (snippet.has_match or title.has_match):  # then show where the match is, if a text has it
        snippet = next((other for other in map(highlighter.snippet, texts[1:]) if other.has_match), snippet)
    return Hit(
        id=ranked.id,
        url=url,
        marked_title=title,
        marked_snippet=snippet,
        date=document.date,
        source=document.source,
        score_parts=ranked.score,
        partial=ranked.partial,
        similar=ranked.similar,
    )

"""Suggesting seeds from the link graph, from other topics, and from what readers open."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest

import numpy as np

from longline.focus.judge import Judge
from longline.graph.hits import hits
from longline.graph.pagerank import link_matrix
from longline.index.clauses import Group
from longline.learning.model_store import load_topic_model
from longline.learning.suggest import Suggestion
from longline.learning.window import load_window
from longline.messages import Message, plural
from longline.model import Outcome, is_web_page
from longline.runtime import Topic
from longline.search.query import holds
from longline.search.topic_search import snapshot_of
from longline.store.packing import unpack_link_texts
from longline.text.tokens import prepare, token_run
from longline.urls import host_of, page_key

ROOT_PAGES = 2000  # the best kept pages, whose links HITS is run on
CANDIDATES = 100  # from each source
MAX_ON_ONE_HOST = 3  # since one seed opens the whole site to the crawl

# An address with another outcome is dead, forbidden, or known to be off topic.
_WORTH_A_TRY = (Outcome.KEPT, Outcome.QUEUED, Outcome.OUT_OF_SCOPE, Outcome.TOO_DEEP, Outcome.UNPROMISING)


def merge(topic: Topic, sources: Iterable[Iterable[Suggestion]], limit: int) -> list[Suggestion]:
    """Interleave the sources' suggestions, leaving out seeds and what the owner has rejected or excluded.

    On a seed's own site, only a page that leads on to others is worth starting from.
    """
    offered = list(filter(None, chain.from_iterable(zip_longest(*sources))))
    with topic.store.read() as tx:
        seen = set(map(page_key, [*topic.settings.seeds, *tx.rejections.all()]))
        scope = Judge(topic.settings, load_topic_model(tx)).scope
        lists = {page_key(row.url) for row in tx.lists.all()}
    merged, on_host = [], Counter[str]()
    for each in offered:
        url, key = each.value, page_key(each.value)
        if key in seen or not is_web_page(url) or scope.exclusion(url) or scope.barren_refusal(url):
            continue
        leads_on = key in lists or each.reason.code == "suggestion-outward-hub"
        if (leads_on or not scope.in_seed_sites(url)) and on_host[host_of(url)] < MAX_ON_ONE_HOST:
            seen.add(key)
            on_host[host_of(url)] += 1
            merged.append(each)
    return merged[:limit]


def hubs_and_authorities(topic: Topic) -> tuple[list[Suggestion], list[Suggestion]]:
    """Return the best hubs and the best authorities that HITS finds around the most relevant pages."""
    with topic.store.read() as tx:
        roots = tx.documents.by_relevance(kept=True, limit=ROOT_PAGES)
        # A list of links is often off topic by its own words; it comes in as the way to a kept page.
        referrers = [place.referrer for place in tx.pages.places(roots) if place.referrer]
        window = load_window(tx, list(dict.fromkeys([*roots, *referrers])), topic.settings.focus.threshold)
    graph, places = window.graph, window.places
    is_worthy = np.array([place.outcome in _WORTH_A_TRY for place in places], bool)
    in_text = np.array(
        [bool(t.context) for each in window.links.values() for t in unpack_link_texts(each.texts)], bool
    )
    counted = in_text & is_worthy[graph.targets]
    # A site's links to itself confer no authority, where there are any others.
    if (across := counted & (graph.hosts[graph.sources] != graph.hosts[graph.targets])).any():
        counted = across
    links = link_matrix(len(places), graph.sources[counted], graph.targets[counted])
    hubs, authorities = hits(links)
    outward, inward = links.sum(axis=1), links.sum(axis=0)
    return (
        [_hub(places[at].url, round(outward[at]), bool(across.any())) for at in _best(hubs)],
        [_authority(places[at].url, round(inward[at])) for at in _best(authorities)],
    )


def _hub(url: str, pages: int, is_outward: bool) -> Suggestion:
    if is_outward:
        reason = Message(
            "suggestion-outward-hub", "a hub: it links to {pages} likely pages on other sites", pages=pages
        )
        return Suggestion(url, reason)
    return Suggestion(url, Message("suggestion-hub", "a hub: it links to {pages} likely pages", pages=pages))


def _authority(url: str, pages: int) -> Suggestion:
    reason = Message("suggestion-authority", "an authority: {pages} pages link to it", pages=pages)
    return Suggestion(url, reason)


def _best(scores: np.ndarray) -> list[int]:
    return [at for at in np.argsort(-scores, kind="stable")[:CANDIDATES].tolist() if scores[at] > 0]


def opened_by_readers(topic: Topic, days: float) -> Iterator[Suggestion]:
    """Yield the kept pages that readers opened most in the last `days` days."""
    with topic.store.read() as tx:
        opened = tx.query_log.most_opened(time.time() - days * 86400, CANDIDATES)
        pages = tx.pages.get(opened)
    for page, times in opened.items():
        if page in pages and pages[page].outcome == Outcome.KEPT:
            reason = plural(
                "suggestion-opened", "readers opened it once", "readers opened it {count} times", count=times
            )
            yield Suggestion(pages[page].url, reason)


def from_other_topic(topic: Topic, other: Topic, days: float) -> list[Suggestion]:
    """Return another topic's pages that this one would keep: the most opened, then the most relevant."""
    keywords = [holds(token_run(prepare(keyword.text))) for keyword in topic.settings.weighted_keywords]
    if not keywords:
        return []
    with topic.store.read() as tx:
        judge = Judge(topic.settings, load_topic_model(tx))
    matches = snapshot_of(other).best(Group(any_of=keywords), CANDIDATES)
    with other.store.read() as tx:
        opened = tx.query_log.most_opened(time.time() - days * 86400, CANDIDATES)
        stored, analyses = tx.documents.read({*matches, *opened}), tx.documents.analyses({*matches, *opened})
    relevance = {
        page: judge.own_relevance(judge.examine(each.document, analyses[page]))
        for page, each in stored.items()
    }
    fitting = [page for page in relevance if relevance[page] >= judge.focus.threshold]
    return [
        Suggestion(
            stored[page].url,
            Message(
                "suggestion-from-topic",
                "in the topic {topic}, with relevance {relevance} here",
                topic=other.name,
                relevance=format(relevance[page], ".2f"),
            ),
        )
        for page in sorted(fitting, key=lambda page: (-opened.get(page, 0), -relevance[page]))
    ]

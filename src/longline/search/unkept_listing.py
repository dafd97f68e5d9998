"""One query's matches among the unkept pages, and their place among the loose matches of kept ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from longline.index.clauses import Group, PageIds, Worth
from longline.search.counting import Count
from longline.search.entries import is_front_page
from longline.search.listing import RELEVANCE, Listing
from longline.search.matching import full_matches
from longline.search.results import MAX_UNKEPT_COUNT, Hit
from longline.search.topic_search import GROWTH, Candidate, TopicSearch
from longline.store.topic import Transaction
from longline.text.fold import fold

COMPARED = 10  # loose matches of either kind. It is fixed, so that later pages leave the order as it is.
MAX_PROMOTED = 3
MAX_COMPARED_WORDS = 32


class UnkeptListing(Listing):
    """The matches of `UnkeptSearch`es. They have no facets, and every hit is `partial`."""

    @cached_property
    def count(self) -> Count:
        """The number of full matches, as far as MAX_UNKEPT_COUNT."""
        results = set[int]().union(*map(self._results_in, self._topic_searches))
        return Count(min(len(results), MAX_UNKEPT_COUNT), {}, {}, has_copies=self._folds)

    def _results_in(self, topic_search: TopicSearch) -> set[int]:
        """Return the pages that match in full, or their groups if copies are folded, until there are enough."""
        depth = MAX_UNKEPT_COUNT
        while True:
            found = topic_search.index.best(full_matches(topic_search.query), depth)
            known = topic_search.boosted_signals(found)
            results = {known[p][0].duplicate_group if self._folds else p for p in found if p in known}
            if len(found) < depth or len(results) >= MAX_UNKEPT_COUNT:
                return results
            depth *= GROWTH

    def after(self, shown: Sequence[Candidate]) -> list[Candidate]:
        """Return the first full matches that are no copies of those `shown`."""
        if fold(self.sort).partition(":")[0] not in map(fold, self.sorts):
            self.sort = RELEVANCE  # only a topic without unkept pages has that field
        groups = {each.signals.duplicate_group for each in shown if self._folds}
        return [each for each in self.full() if each.signals.duplicate_group not in groups]

    def hits(self, page: Sequence[Candidate]) -> list[Hit]:
        lists: dict[int, str] = {}
        hits = super().hits(page)
        for search in self._topic_searches if hits and self._request.asker == "owner" else ():
            lists |= _list_urls(search.tx, [hit.id for hit in hits if hit.topic == search.topic.name])
        return [replace(hit, partial=True, kept=False, list_url=lists.get(hit.id)) for hit in hits]


def _list_urls(tx: Transaction, pages: Sequence[int]) -> dict[int, str]:
    """Return the URL of a list that each page stands in. A column goes before a front page, which mixes them."""
    lists = tx.list_members.lists_of(pages)
    urls = tx.pages.urls(set[int]().union(*lists.values()))
    known = {page: [urls[each] for each in own if each in urls] for page, own in lists.items()}
    return {page: min(own, key=lambda url: (is_front_page(url), url)) for page, own in known.items() if own}


def merge_loose(kept: Sequence[Candidate], unkept: Sequence[Candidate]) -> list[Candidate]:
    """Put the unkept loose matches last, but for a few that have more of the query than the best kept ones.

    The scores of two indexes cannot be compared.
    """
    if not (kept and unkept):
        return [*kept, *unkept]
    most = max(_query_held(kept[:COMPARED]))
    held = _query_held(unkept[:COMPARED])
    ahead = [at for at, each in enumerate(held) if each > most][:MAX_PROMOTED]
    return [
        *(unkept[at] for at in ahead),
        *kept,
        *(each for at, each in enumerate(unkept) if at not in ahead),
    ]


def _query_held(candidates: Sequence[Candidate]) -> list[tuple[int, float]]:
    """Return how many of the query's words each candidate has, and how near it is in meaning."""
    held, near = dict[int, float](), dict[int, float]()
    for search in {each.topic_search for each in candidates}:
        pages = [each.signals.id for each in candidates if each.topic_search is search]
        points = [Worth(word, 1) for word in search.query.words[:MAX_COMPARED_WORDS]]
        held |= search.index.best(Group([PageIds(pages)], bonuses=points), len(pages))
        near |= search.meaning.similarities(pages) if search.meaning else {}
    return [(round(held.get(each.signals.id, 0)), near.get(each.signals.id, 0.0)) for each in candidates]

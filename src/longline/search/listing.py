"""One query's matches across topics: counted, merged, folded and put in order."""

import heapq
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from operator import attrgetter

from longline.errors import QueryError
from longline.index import fields
from longline.index.protocol import SortOrder
from longline.messages import Message
from longline.search.counting import Count, count
from longline.search.filters import news_after
from longline.search.folding import Fold, Folding, Member, alone, first_of_each_group
from longline.search.hits import make_hits
from longline.search.results import Hit, SearchRequest
from longline.search.rows.leading import leading_records, leading_table_rows
from longline.search.rows.results import LeadingRows
from longline.search.topic_search import GROWTH, Candidate, TopicSearch
from longline.text.fold import fold

TOP_TERMS_FROM = 50  # the top terms are counted in this many of the first results
RELEVANCE = "relevance"


class Listing:
    """The matches of one query in the topics of a request, as far as the page that it asks for."""

    def __init__(self, topic_searches: list[TopicSearch], request: SearchRequest) -> None:
        self._topic_searches = topic_searches
        self._request = request
        for topic_search in topic_searches:
            topic_search.keeps_faint = request.faint
            if request.by_arrival:
                topic_search.query.required.append(news_after(0))
        if request.similar_to is not None:
            self._keep_to_copies_of(request.similar_to)
        self._folds = request.fold and request.similar_to is None
        self._folding = Folding(topic_searches, partial=False)
        # One more than the page's end tells whether there is another page.
        self._wanted = max(request.offset + request.limit + 1, TOP_TERMS_FROM)
        self.sorts = list(
            dict.fromkeys([RELEVANCE, *(name for each in topic_searches for name in each.orders())])
        )
        self.sort = request.sort or (
            RELEVANCE if any(each.query.terms for each in topic_searches) else "date"
        )

    @cached_property
    def count(self) -> Count:
        return count(self._topic_searches, self._folds)

    def _keep_to_copies_of(self, page: int) -> None:
        found = [
            known[0]
            for topic_search in self._topic_searches
            if (known := topic_search.boosted_signals([page]).get(page))
        ]
        for topic_search in self._topic_searches:
            topic_search.keep_to_copies(page, [each.duplicate_group for each in found])

    def full(self) -> list[Candidate]:
        """Return the first full matches, in the order asked for."""
        if self._request.by_arrival:
            return self._latest()
        if fold(self.sort) != RELEVANCE:
            return self._sorted(self.sort)
        return self._best(partial=False) if self.count.total else []

    def loose(self, shown: Sequence[Candidate]) -> list[Candidate]:
        """Return the first loose matches that are not among `shown`, nor copies of those.

        They make sense only in the order of relevance, so any other order has none.
        """
        is_ranked = fold(self.sort) == RELEVANCE and not self._request.by_arrival
        return self._best(partial=True, shown=shown) if is_ranked else []

    def has(self, candidate: Candidate) -> bool:
        """Return whether a candidate comes from this listing."""
        return candidate.topic_search in self._topic_searches

    def hits(self, page: Sequence[Candidate]) -> list[Hit]:
        """Make the hits of those candidates on a page that come from this listing."""
        own = list(filter(self.has, page))
        full, loose = ([each for each in own if each.partial == partial] for partial in (False, True))
        folds = [
            *(self._folding.of(full) if self.count.has_copies else map(alone, full)),
            *(Folding(self._topic_searches, partial=True).of(loose) if self._folds else map(alone, loose)),
        ]
        return make_hits(own, folds, self._request)

    def leading_rows(self, hits: Sequence[Hit]) -> list[LeadingRows]:
        """Return the rows that stand above the first page of `hits`: each topic's from tables, or else records."""
        request = self._request
        if request.offset or request.by_arrival or request.similar_to is not None:
            return []
        return list(filter(None, (_leading_rows(each, hits) for each in self._topic_searches)))

    def _best(self, partial: bool, shown: Sequence[Candidate] = ()) -> list[Candidate]:
        """Return the first candidates by score. A group of copies ranks as its best match does."""
        folds = self._folds if partial else self.count.has_copies
        lists = [
            found
            for topic_search in self._topic_searches
            if (found := topic_search.best(self._wanted + len(shown), partial, folds))
        ]
        merged = lists[0] if len(lists) == 1 else heapq.merge(*lists, key=lambda each: -each.score)
        if self._folds:
            results = first_of_each_group(merged, {each.signals.duplicate_group for each in shown})
        else:
            pages = {each.signals.id for each in shown}
            results = (each for each in merged if each.signals.id not in pages)
        return list(islice(results, self._wanted))

    def _latest(self) -> list[Candidate]:
        """Return the candidates that arrived last. A group of copies arrived when its first member did."""
        lists = (
            self._first(each, SortOrder(fields.ARRIVAL, True), attrgetter("earliest"))
            for each in self._topic_searches
        )
        return list(heapq.merge(*lists, key=lambda each: -((each.key and each.signals.arrived_at) or 0.0)))

    def _sorted(self, sort: str) -> list[Candidate]:
        """Return the first candidates in a named order. A group of copies stands where its leader does."""
        wanted, _, direction = fold(sort).partition(":")
        name = next((name for name in self.sorts[1:] if fold(name) == wanted), None)
        if name is None or direction not in ("", "asc", "desc"):
            raise QueryError(
                Message(
                    "search-unknown-sort",
                    "cannot sort by {sort!r}; use {known}, with :asc or :desc if you like",
                    sort=sort,
                    known=self.sorts,
                )
            )
        orders = [topic_search.orders().get(name) for topic_search in self._topic_searches]
        descending = direction == "desc" if direction else next(filter(None, orders)).descending
        found = [
            each
            for topic_search, order in zip(self._topic_searches, orders, strict=True)
            for each in self._first(
                topic_search, order and order._replace(descending=descending), attrgetter("leader")
            )
        ]
        keyed = [each for each in found if each.key is not None]
        keyed.sort(key=lambda each: (isinstance(each.key, str), each.key), reverse=descending)
        return keyed + [each for each in found if each.key is None]

    def _first(
        self, topic_search: TopicSearch, order: SortOrder | None, placed_by: Callable[[Fold], Member]
    ) -> list[Candidate]:
        """Return a topic's first candidates in an order, with only the `placed_by` member of each group."""
        depth = 2 * self._wanted
        while True:
            found, is_all = topic_search.first(depth, order)
            if self.count.has_copies:
                folds = self._folding.of(found)
                found = [
                    c
                    for c, each in zip(found, folds, strict=True)
                    if placed_by(each).signals.id == c.signals.id
                ]
            if is_all or len(found) >= self._wanted:
                return found
            depth *= GROWTH


def _leading_rows(topic_search: TopicSearch, hits: Sequence[Hit]) -> LeadingRows | None:
    scope, tables = topic_search.scope, topic_search.table_rows
    if tables and (found := leading_table_rows(scope, tables, topic_search.best_rows)):
        return found
    records = [
        hit.id
        for hit in hits
        if hit.type == "record" and hit.fields and hit.topic == scope.topic.name and not hit.partial
    ]
    return leading_records(scope, records) if records else None

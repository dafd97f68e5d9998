"""The latest notices of a topic or a search, for its front page and for portals."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from itertools import chain, pairwise

from longline.index import fields
from longline.index.clauses import Clause, Group, Range
from longline.runtime import Topic
from longline.search.deadline import Checkpoint
from longline.search.entries import IS_UNDATED, as_label
from longline.search.facets import DATE, Facet
from longline.search.filters import news_after
from longline.search.folding import first_of_each_group
from longline.search.interpretation import interpret
from longline.search.listing import Listing
from longline.search.results import Hit, SearchRequest
from longline.search.syntax import with_filters
from longline.search.topic_search import Candidate, TopicSearch
from longline.store.topic import Transaction

RECENT = 200  # arrivals, among which those of one crawl are put in order of date

_CATEGORY = Facet(fields.label("category"), "text")


def category_filter(category: str) -> str:
    """Return the query text that narrows a search to one category."""
    return _CATEGORY.filter("category", as_label(category))


def latest_matches(topic: Topic, request: SearchRequest, checkpoint: Checkpoint) -> list[Hit]:
    """Return the notices with the latest dates among a request's full matches."""
    with topic.store.read() as tx:
        question = interpret([TopicSearch(topic, tx, request.text, checkpoint)], request.query)
        return Latest(topic, tx, with_filters(request.filters, question.text), checkpoint).by_date(
            request.limit
        )


class Latest:
    """The latest full matches of one query, never a list or a front page."""

    def __init__(self, topic: Topic, tx: Transaction, text: str, checkpoint: Checkpoint) -> None:
        self._topic = topic
        self._tx = tx
        self._text = text
        self._checkpoint = checkpoint

    def by_date(self, limit: int) -> list[Hit]:
        """Return the notices with the latest dates up to today, and within a day the last to arrive.

        An undated one counts as of the day on which it arrived. In a backlog it may be of any age, and goes last.
        """
        so_far = Range(fields.DAY, -math.inf, self._topic.today().toordinal())
        # Apart, since a first crawl's undated pages would crowd out every notice.
        listings = [
            self._listing(
                SearchRequest("", limit, sort=DATE), [Group([news_after(0), so_far], none_of=[IS_UNDATED])]
            ),
            self._listing(SearchRequest("", limit, by_arrival=True), [IS_UNDATED]),
        ]
        found = self._notices(list(first_of_each_group(chain(*(each.full() for each in listings)), set())))
        undated = self._tx.pages.get([each.signals.id for each in found if not each.signals.day])

        def recency(candidate: Candidate) -> tuple[str, float]:
            day, at = candidate.signals.day, candidate.signals.arrived_at or 0.0
            if day:
                return date.fromordinal(day).isoformat(), at
            return self._topic.date_of(at) if undated[candidate.signals.id].is_new else "", at

        shown = sorted(found, key=recency, reverse=True)[:limit]
        hits = {each: iter(each.hits(shown)) for each in listings}
        return [next(hits[listing]) for each in shown for listing in listings if listing.has(each)]

    def arrivals(self, limit: int) -> list[Hit]:
        """Return all that arrived last. What one crawl brought, whose order is chance, goes by date."""
        listing, found = self._arrivals(self._crawls())
        return listing.hits(found[:limit])

    def by_arrival(self, limit: int) -> list[Hit]:
        """Return the notices that arrived last since the first crawl, and then those with the latest dates."""
        listing, found = self._arrivals(crawls := self._crawls())
        first_ended = crawls[0][1] if crawls else -math.inf
        later = [each for each in found if (each.signals.arrived_at or 0) > first_ended]
        hits = listing.hits(self._notices(later)[:limit])
        if len(hits) < limit:
            shown = {hit.id for hit in hits}
            hits += [hit for hit in self.by_date(limit) if hit.id not in shown]
        return hits[:limit]

    def _arrivals(self, crawls: Sequence[tuple[float, float]]) -> tuple[Listing, list[Candidate]]:
        listing = self._listing(SearchRequest("", RECENT, by_arrival=True))
        return listing, sorted(listing.full()[:RECENT], key=_by_crawl_and_date(crawls), reverse=True)

    def _notices(self, found: list[Candidate]) -> list[Candidate]:
        """Leave out archived pages, and the attachments of the others."""
        pages = self._tx.pages.get([each.signals.id for each in found if not each.signals.archived])
        return [each for each in found if (page := pages.get(each.signals.id)) and page.parent not in pages]

    def _crawls(self) -> list[tuple[float, float]]:
        """Return when each crawl began and ended, the first first. One that was killed ends at the next."""
        runs = self._tx.runs.with_visits()[::-1]
        starts = pairwise([*(run.started_at for run in runs), math.inf])
        return [(start, run.ended_at or until) for run, (start, until) in zip(runs, starts, strict=True)]

    def _listing(self, request: SearchRequest, conditions: Sequence[Clause] = ()) -> Listing:
        topic_search = TopicSearch(self._topic, self._tx, self._text, self._checkpoint)
        topic_search.query.required += conditions
        return Listing([topic_search], request)


def _by_crawl_and_date(crawls: Sequence[tuple[float, float]]) -> Callable[[Candidate], tuple[float, int]]:
    def key(candidate: Candidate) -> tuple[float, int]:
        at = candidate.signals.arrived_at or 0.0
        began = next((start for start, end in crawls if start <= at <= end), None)
        return (at, 0) if began is None else (began, candidate.signals.day or 0)

    return key

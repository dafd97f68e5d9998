"""What a topic's front page shows: its news, its categories and its tables."""

import math
from collections.abc import Callable, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from longline.index import fields
from longline.index.clauses import Clause, Group
from longline.index.protocol import SortOrder
from longline.runtime import Topic
from longline.search.current_tables import CurrentTable, current_tables
from longline.search.deadline import Checkpoint
from longline.search.entries import IS_UNDATED, as_label
from longline.search.facets import DATE, Facet, FacetValue
from longline.search.filters import ARRIVED_AFTER, news_after
from longline.search.listing import Listing
from longline.search.results import Hit, SearchRequest
from longline.search.topic_search import Candidate, TopicSearch, snapshot_of
from longline.store.topic import TopicStore, Transaction

LATEST = 6  # documents
NEW = 10  # documents, of those that arrived since a reader's last visit
IN_CATEGORY = 3  # latest documents
RECENT = 200  # arrivals, among which those of one crawl are put in order of date

_NEWS = news_after(0)
_CATEGORY = Facet(fields.label("category"), "text")


class Category(NamedTuple):
    """One category, with the number of its results and the latest of them."""

    name: str
    size: int
    filter: str
    this_week: FacetValue | None
    latest: list[Hit]


class Contents(NamedTuple):
    """The part of a front page that is the same for every reader."""

    total: int
    position: int  # in the change log, of the last arrival that a search can find
    latest: list[Hit]
    categories: list[Category]
    tables: list[CurrentTable]
    has_records: bool


class News(NamedTuple):
    """What has arrived since a reader's last visit."""

    total: int
    filter: str  # that gives it all
    hits: list[Hit]


class Front(NamedTuple):
    """One reader's front page of a topic."""

    contents: Contents
    news: News | None  # None if there is none

    @property
    def earlier(self) -> list[Hit]:
        """The latest documents that are not among the news, as many as there is room for beside it."""
        new = {hit.id for hit in self.news.hits} if self.news else set()
        return [hit for hit in self.contents.latest if hit.id not in new][: max(0, LATEST - len(new))]


_remembered: WeakKeyDictionary[TopicStore, tuple[object, Contents]] = WeakKeyDictionary()


def front_of(topic: Topic, since: int | None, checkpoint: Checkpoint) -> Front:
    """Return a topic's front page, with what arrived after the position `since` if one is given.

    Its contents are remembered until the documents, the index, the categories or the day change.
    """
    with topic.store.read() as tx:
        maker, basis = _FrontMaker(topic, tx, checkpoint), _basis(topic, tx)
        known = _remembered.get(topic.store)
        if known is None or known[0] != basis:
            _remembered[topic.store] = known = basis, maker.contents()
        has_news = since is not None and since < known[1].position
        return Front(known[1], maker.news(since or 0) if has_news else None)


def _basis(topic: Topic, tx: Transaction) -> object:
    """Return a value that changes whenever a front page's contents may have."""
    index = snapshot_of(topic).schema.basis, tx.changes.cursors()
    return tx.documents.signals_version(), index, list(topic.settings.categories), topic.today()


class _FrontMaker:
    def __init__(self, topic: Topic, tx: Transaction, checkpoint: Checkpoint) -> None:
        self._topic = topic
        self._tx = tx
        self._checkpoint = checkpoint

    def contents(self) -> Contents:
        everything = self._search("")
        count = Listing([everything], SearchRequest("")).count
        last = everything.index.first(_NEWS, 1, SortOrder(fields.ARRIVAL, True))
        own = map(as_label, self._topic.settings.categories)
        names = dict.fromkeys([*own, *(each.value for each in count.facets["category"])])
        return Contents(
            total=count.total,
            position=int(next(iter(last.values()), 0) or 0),
            latest=_distinct(self._latest("", 2 * LATEST))[:LATEST],
            categories=list(filter(None, map(self._category, names))),
            tables=current_tables(everything),
            has_records=bool(self._tx.own_fields.columns()),
        )

    def news(self, since: int) -> News | None:
        text = f"{ARRIVED_AFTER}:{since}"
        total = self._listing(text).count.total
        return News(total, text, self._latest(text, NEW)) if total else None

    def _category(self, name: str) -> Category | None:
        text = _CATEGORY.filter("category", name)
        if not (count := self._listing(text).count).total:
            return None
        this_week = next((each for each in count.facets[DATE] if each.value == "week"), None)
        latest = _distinct(self._by_date(text, 2 * IN_CATEGORY))[:IN_CATEGORY]
        return Category(name, count.total, text, this_week, latest)

    def _latest(self, text: str, limit: int) -> list[Hit]:
        """Return the last arrivals. Those of one crawl, whose order is chance, go by date."""
        listing = self._listing(text, [_NEWS], RECENT, by_arrival=True)
        crawls = self._crawls()
        backlog_until = crawls[0][1] if crawls else -math.inf
        later = [each for each in listing.full()[:RECENT] if (each.signals.arrived_at or 0) > backlog_until]
        hits = listing.hits(sorted(later, key=_by_crawl_and_date(crawls), reverse=True)[:limit])
        if len(hits) < limit:
            shown = {hit.id for hit in hits}
            hits += [hit for hit in self._by_date(text, limit) if hit.id not in shown]
        return hits[:limit]

    def _crawls(self) -> list[tuple[float, float]]:
        """Return when each crawl began and ended, the first first. One that was killed ends at the next."""
        runs = self._tx.runs.with_visits()[::-1]
        starts = pairwise([*(run.started_at for run in runs), math.inf])
        return [(start, run.ended_at or until) for run, (start, until) in zip(runs, starts, strict=True)]

    def _by_date(self, text: str, limit: int) -> list[Hit]:
        """Return the news with the latest dates, followed by what is undated."""
        kinds = Group([_NEWS], none_of=[IS_UNDATED]), Group([_NEWS, IS_UNDATED])
        listings = (self._listing(text, [each]) for each in kinds)
        return list(islice(chain.from_iterable(each.hits(each.full()[:limit]) for each in listings), limit))

    def _listing(
        self, text: str, conditions: Sequence[Clause] = (), limit: int = 1, by_arrival: bool = False
    ) -> Listing:
        topic_search = self._search(text)
        topic_search.query.required += conditions
        return Listing([topic_search], SearchRequest("", limit, sort=DATE, by_arrival=by_arrival))

    def _search(self, text: str) -> TopicSearch:
        return TopicSearch(self._topic, self._tx, text, self._checkpoint)


def _by_crawl_and_date(crawls: Sequence[tuple[float, float]]) -> Callable[[Candidate], tuple[float, int]]:
    def key(candidate: Candidate) -> tuple[float, int]:
        at = candidate.signals.arrived_at or 0.0
        began = next((start for start, end in crawls if start <= at <= end), None)
        return (at, 0) if began is None else (began, candidate.signals.day or 0)

    return key


def _distinct(hits: list[Hit]) -> list[Hit]:
    """Leave out the attachments that only repeat the title of a notice that is shown."""
    shown = {(hit.url, hit.title) for hit in hits}
    return [hit for hit in hits if not (hit.parent and (hit.parent["url"], hit.title) in shown)]

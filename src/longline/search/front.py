"""What a topic's front page shows: its news, its categories and its tables."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from longline.index import fields
from longline.index.protocol import SortOrder
from longline.runtime import Topic
from longline.search.counting import Count
from longline.search.current_tables import CurrentTable, current_tables
from longline.search.deadline import Checkpoint
from longline.search.entries import as_label
from longline.search.facets import DATE, FacetValue
from longline.search.filters import ARRIVED_AFTER, news_after
from longline.search.latest import Latest, category_filter
from longline.search.listing import Listing
from longline.search.results import Hit, SearchRequest
from longline.search.topic_search import TopicSearch, snapshot_of
from longline.store.topic import TopicStore, Transaction

LATEST = 6  # documents
NEW = 10  # documents, of those that arrived since a reader's last visit
IN_CATEGORY = 3  # latest documents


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
        last = everything.index.first(news_after(0), 1, SortOrder(fields.ARRIVAL, True))
        own = map(as_label, self._topic.settings.categories)
        names = dict.fromkeys([*own, *(each.value for each in count.facets["category"])])
        return Contents(
            total=count.total,
            position=int(next(iter(last.values()), 0) or 0),
            latest=self._latest("").by_arrival(LATEST),
            categories=list(filter(None, map(self._category, names))),
            tables=current_tables(everything),
            has_records=bool(self._tx.own_fields.columns()),
        )

    def news(self, since: int) -> News | None:
        text = f"{ARRIVED_AFTER}:{since}"
        total = self._count(text).total
        return News(total, text, self._latest(text).arrivals(NEW)) if total else None

    def _category(self, name: str) -> Category | None:
        text = category_filter(name)
        if not (count := self._count(text)).total:
            return None
        this_week = next((each for each in count.facets[DATE] if each.value == "week"), None)
        latest = self._latest(text).by_date(IN_CATEGORY)
        return Category(name, count.total, text, this_week, latest)

    def _latest(self, text: str) -> Latest:
        return Latest(self._topic, self._tx, text, self._checkpoint)

    def _count(self, text: str) -> Count:
        return Listing([self._search(text)], SearchRequest("")).count

    def _search(self, text: str) -> TopicSearch:
        return TopicSearch(self._topic, self._tx, text, self._checkpoint)

"""The entry point of every search: from the site, the API, feeds, assistants, the command line and Python."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Protocol, TypeVar

from longline.errors import DamagedIndexError
from longline.runtime import Topic
from longline.search.deadline import (
    MAX_SHORT_QUERY_LENGTH,
    Checkpoint,
    Deadline,
    LongSearchError,
    no_deadline,
    while_short,
)
from longline.search.documents import DocumentPart, read_document
from longline.search.front import Front, front_of
from longline.search.latest import latest_matches
from longline.search.results import Hit, Results, SearchRequest
from longline.search.row_search import export_rows, search_rows
from longline.search.rows.results import Rows
from longline.search.searcher import search
from longline.search.unkept import Audience

if TYPE_CHECKING:  # only a server loads these
    from longline.search.pool import SearchPool
    from longline.search.query_log import QueryLogger, SearchVisit

MAX_SHORT_ROWS = 2000  # a search that goes further into the rows is long from the start

T = TypeVar("T")


class SearchClient(Protocol):
    """Someone who searches through the server, or through an assistant."""

    @property
    def deadline(self) -> Deadline:
        """The time that this request's search may take."""

    @property
    def is_admin(self) -> bool:
        """Whether they see what the owner does."""

    @property
    def audience(self) -> Audience:
        """Which of the pages that were not kept they may open."""

    def visible_url(self, url: str) -> str:
        """Return a URL as they may see it."""

    def topics(self, wanted: Sequence[str]) -> Collection[str]:
        """Return the `wanted` topics, or with none all that they may search.

        Raise UnknownTopicError for a topic that they may not search.
        """


class SearchService:
    """The search with its access check, the server's helpers and the query log around it."""

    def __init__(self, open_topic: Callable[[str], Topic], mend_indexes: Callable[[Topic], None]) -> None:
        self._open_topic = open_topic
        self._mend_indexes = mend_indexes
        # A server sets these for its readers.
        self.searchers: SearchPool | None = None
        self.log: QueryLogger | None = None

    def search(
        self,
        wanted: Sequence[str],
        request: SearchRequest,
        reader: SearchClient | None = None,
        visit: SearchVisit | None = None,
    ) -> Results:
        """Search the `wanted` topics for a reader, and log the search if it is part of a `visit`.

        With no `reader` the search is the owner's: any topic, for as long as it takes.
        """
        names = reader.topics(wanted) if reader else wanted
        request = replace(request, asker="owner" if reader is None or reader.is_admin else "reader")
        results = self._mending(names, lambda topics: self._search(topics, request, reader))
        if visit and self.log and not request.only_unkept:
            self.log.searched(visit, request, results.totals)
        return results

    def rows(self, name: str, request: SearchRequest, reader: SearchClient | None = None) -> Rows:
        """Search one topic's rows, for a reader or else for the owner."""
        is_long = (
            request.offset + request.limit > MAX_SHORT_ROWS or len(request.text) > MAX_SHORT_QUERY_LENGTH
        )
        return self._in_topic(name, reader, is_long, lambda topic, check: search_rows(topic, request, check))

    def front(self, name: str, since: int | None, reader: SearchClient | None = None) -> Front:
        """Return what a topic's front page shows, with what arrived after the position `since` if one is given."""
        return self._in_topic(name, reader, False, lambda topic, check: front_of(topic, since, check))

    def latest(self, name: str, request: SearchRequest, reader: SearchClient | None = None) -> list[Hit]:
        """Return the notices with the latest dates among a request's full matches."""
        is_long = len(request.text) > MAX_SHORT_QUERY_LENGTH
        return self._in_topic(
            name, reader, is_long, lambda topic, check: latest_matches(topic, request, check)
        )

    def export_rows(
        self, name: str, request: SearchRequest, output: IO[bytes], reader: SearchClient | None = None
    ) -> int:
        """Write all the rows that match as CSV, and return how many they are."""
        shown = reader.visible_url if reader else str
        return self._in_topic(
            name, reader, True, lambda topic, check: export_rows(topic, request, output, shown, check)
        )

    def document(
        self,
        wanted: Sequence[str],
        page: int,
        part: int | None = None,
        query: str = "",
        reader: SearchClient | None = None,
    ) -> DocumentPart | None:
        """Return a part of the document that has this id, or None if none of the `wanted` topics shows it."""
        audience = reader.audience if reader else "review"

        def read(topic: Topic, check: Checkpoint) -> DocumentPart | None:
            return read_document(topic, page, audience, part, query, check)

        is_long = len(query) > MAX_SHORT_QUERY_LENGTH
        names = reader.topics(wanted) if reader else wanted
        return next(filter(None, (self._in_topic(name, reader, is_long, read) for name in names)), None)

    def _in_topic(
        self, name: str, reader: SearchClient | None, is_long: bool, work: Callable[[Topic, Checkpoint], T]
    ) -> T:
        if reader is None:
            return self._mending([name], lambda topics: work(topics[0], no_deadline))
        names, deadline = reader.topics([name]), reader.deadline
        if is_long and not deadline.is_long:
            raise LongSearchError
        check = deadline.check if deadline.is_long else while_short(deadline.check)
        return self._mending(names, lambda topics: work(topics[0], check))

    def _mending(self, names: Collection[str], work: Callable[[list[Topic]], T]) -> T:
        """Open the topics and do the work. If it finds an index damaged, build that again and start over."""
        with suppress(DamagedIndexError):
            return work(list(map(self._open_topic, names)))
        for topic in (topics := list(map(self._open_topic, names))):
            self._mend_indexes(topic)
        return work(topics)

    def _search(self, topics: list[Topic], request: SearchRequest, reader: SearchClient | None) -> Results:
        if reader is None:
            return search(topics, request)
        reader.deadline.renew()  # a topic that had to catch up with its settings is not the search's fault
        if self.searchers:
            return self.searchers.search(topics, request, reader.deadline)
        return search(topics, request, reader.deadline.check)

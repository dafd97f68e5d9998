"""The logging of searches and clicks, off the request's path, and their deletion in time."""

import queue
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from longline.errors import LonglineError
from longline.logs import get_logger
from longline.runtime import Topic
from longline.search.results import SearchRequest
from longline.store.query_log import Event

MAX_QUEUED = 10_000  # beyond this, events are dropped: searching matters more than counting it
MAX_QUERY_LENGTH = 200
WRITE_SECONDS = 1.0
EXPIRE_SECONDS = 3600.0
FOLLOW_UP_SECONDS = 1800.0  # a reader who comes back to a query after so long is searching anew
MAX_REMEMBERED = 50_000  # searches, in memory only

_log = get_logger(__name__)


class SearchVisit(NamedTuple):
    """What tells a new search from another look at the results of one."""

    reader: str  # never stored
    may_be_follow_up: bool  # as when it sorts, or switches language


class QueryLogger:
    """A thread that writes searches and clicks to their topics' query logs, and keeps them for `days`."""

    def __init__(
        self, days: float, open_topic: Callable[[str], Topic], names: Callable[[], Iterable[str]]
    ) -> None:
        self._days = days
        self._open_topic = open_topic
        self._names = names
        self._events: queue.Queue[tuple[str, Event]] = queue.Queue(MAX_QUEUED)
        self._recent: OrderedDict[int, float] = OrderedDict()
        self._remembering = threading.Lock()
        self._closed = threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, name="longline-log", daemon=True)
        self._writer.start()

    def searched(self, visit: SearchVisit, request: SearchRequest, totals: Mapping[str, int]) -> None:
        """Log a search in each topic, with that topic's own total. A later or filtered page is not logged."""
        if request.offset or request.filters or request.similar_to or not request.query.strip():
            return
        for topic, total in totals.items():
            is_repeated = self._remember(hash((visit.reader, topic, request.query.strip(), total > 0)))
            if not (is_repeated and visit.may_be_follow_up):
                self._note(topic, request.query, total=total)

    def _remember(self, search: int) -> bool:
        """Remember a search, and return whether it was also made a short while ago."""
        with self._remembering:
            last_at = self._recent.pop(search, None)
            self._recent[search] = now = time.monotonic()
            if len(self._recent) > MAX_REMEMBERED:
                self._recent.popitem(last=False)
        return last_at is not None and now - last_at < FOLLOW_UP_SECONDS

    def opened(self, topic: str, query: str, page: int) -> None:
        """Log that a reader opened a hit."""
        self._note(topic, query, opened=page)

    def _note(self, topic: str, query: str, **facts: int) -> None:
        if self._days:
            with suppress(queue.Full):
                self._events.put_nowait(
                    (topic, Event(time.time(), " ".join(query.split())[:MAX_QUERY_LENGTH], **facts))
                )

    def close(self) -> None:
        """Write the events that are queued, and end the thread."""
        self._closed.set()
        self._writer.join()

    def _write_until_closed(self) -> None:
        expired_at, is_closed = -EXPIRE_SECONDS, False
        while not is_closed:
            is_closed = self._closed.wait(WRITE_SECONDS)
            events: dict[str, list[Event]] = {}
            for name, event in (self._events.get() for _ in range(self._events.qsize())):
                events.setdefault(name, []).append(event)
            if expire := time.monotonic() - expired_at >= EXPIRE_SECONDS:
                expired_at = time.monotonic()
            for name in {*events, *(self._names() if expire else ())}:
                self._write(name, events.get(name, []), expire)

    def _write(self, name: str, events: list[Event], expire: bool) -> None:
        try:
            with self._open_topic(name).store.write_beside() as tx:
                tx.query_log.add(events)
                if expire:
                    tx.query_log.expire(before=time.time() - self._days * 86400)
        except LonglineError as error:
            _log.warning("%s", error)
        except Exception as error:  # the thread must go on; the error's text may quote readers' queries
            _log.error("the query log of %s cannot be written: %s", name, type(error).__name__)

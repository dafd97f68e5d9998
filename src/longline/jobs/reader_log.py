"""Logging searches and clicks, off the request's path, and forgetting them in time."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from longline.errors import LonglineError
from longline.runtime import Topic
from longline.store.reader_log import Event

MAX_QUEUED = 10_000  # beyond this, events are dropped: searching matters more than counting it
MAX_QUERY_LENGTH = 200
WRITE_SECONDS = 1.0
EXPIRE_SECONDS = 3600.0

_log = logging.getLogger(__name__)


class ReaderLogger:
    def __init__(
        self, days: float, open_topic: Callable[[str], Topic], names: Callable[[], Iterable[str]]
    ) -> None:
        self._days = days
        self._open_topic = open_topic
        self._names = names
        self._events: queue.Queue[tuple[str, Event]] = queue.Queue(MAX_QUEUED)
        self._closed = threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, name="longline-log", daemon=True)
        self._writer.start()

    def searched(self, topics: Iterable[str], query: str, total: int) -> None:
        for topic in topics if query.strip() else ():
            self._note(topic, query, total=total)

    def opened(self, topic: str, query: str, page: int) -> None:
        self._note(topic, query, opened=page)

    def _note(self, topic: str, query: str, **facts: int) -> None:
        if self._days:
            with suppress(queue.Full):
                self._events.put_nowait(
                    (topic, Event(time.time(), " ".join(query.split())[:MAX_QUERY_LENGTH], **facts))
                )

    def close(self) -> None:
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
            with self._open_topic(name).store.write() as tx:
                tx.reader_log.add(events)
                if expire:
                    tx.reader_log.expire(before=time.time() - self._days * 86400)
        except LonglineError as error:
            _log.warning("%s", error)

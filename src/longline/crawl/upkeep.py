"""The indexing and compaction that go on while a run fetches."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from longline.crawl.index_throttle import IndexThrottle
from longline.errors import OutageError
from longline.logs import get_logger
from longline.maintenance.compaction import compact
from longline.runtime import Topic

INDEX_SECONDS = 1.0  # between updates of the index, so that new pages show while the crawl runs
COMPACT_SECONDS = 300.0  # between compactions, so that a long run frees the space of replaced originals
COMPACT_SHARE = 1 / 4  # of the time, at most

_log = get_logger(__name__)


class Upkeep:
    """Indexes and compacts a topic during an `async with` block, neither waiting for the other."""

    def __init__(
        self, topic: Topic, should_continue: Callable[[], bool], busy_seconds: Callable[[], float]
    ) -> None:
        """`should_continue` is asked every second, off the event loop."""
        self._topic = topic
        self._should_continue = should_continue
        self._busy_seconds = busy_seconds
        self._index_throttle = IndexThrottle(topic)
        self._compact_at = time.monotonic() + COMPACT_SECONDS
        self._over = asyncio.Event()

    async def __aenter__(self) -> Self:
        self._tasks = [asyncio.create_task(self._repeat(step)) for step in (self._index, self._compact)]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._over.set()
        await asyncio.wait(self._tasks)
        await asyncio.gather(*self._tasks)

    def has_ended(self) -> bool:
        """Return whether it has failed or was told not to continue. The fetchers should then stop."""
        return any(task.done() for task in self._tasks)

    def _index(self) -> bool:
        if goes_on := self._should_continue():
            self._index_throttle.index(self._busy_seconds())
        return goes_on

    def _compact(self) -> bool:
        if (started := time.monotonic()) >= self._compact_at:
            compact(self._topic)
            self._compact_at = started + max(COMPACT_SECONDS, (time.monotonic() - started) / COMPACT_SHARE)
        return True

    async def _repeat(self, step: Callable[[], bool]) -> None:
        is_waiting = False
        while not self._over.is_set():
            try:
                if not await asyncio.to_thread(step):
                    return
                is_waiting = False
            except OutageError as outage:  # the store keeps what is still to be done
                if not is_waiting:
                    _log.warning("%s; indexing waits for it", outage)
                is_waiting = True
            with suppress(TimeoutError):
                await asyncio.wait_for(self._over.wait(), INDEX_SECONDS)

"""Pacing: the gaps between requests to one host."""

import asyncio
import math
import time
from contextlib import suppress

from longline.errors import FetchError

MAX_WAIT = 120.0  # seconds: a host that wants a longer rest is left for the next run
# A host whose Crawl-delay is longer than this gives one page each run, once that time has passed.
MAX_AWAITED_DELAY = 900.0


class HostRestingError(FetchError):
    """The host may not be asked again soon enough to wait for it."""


class Pacer:
    """The timer that spaces the requests to one host.

    It uses wall-clock times, because other processes take the host over and continue from them.
    """

    def __init__(
        self, delay: float, last_request: float, paused_until: float, last_crawl_delay: float = 0.0
    ) -> None:
        """Resume a host's pace. `paused_until` already allows for `last_crawl_delay`, from robots.txt."""
        self.delay = delay
        self.last_request = last_request
        self.paused_until = paused_until
        self.closes_at = math.inf  # unless it is put off: the right to the host may pass to another process
        self._configured_delay = delay
        self._crawl_delay = last_crawl_delay
        self._lock = asyncio.Lock()
        self._closed = asyncio.Event()
        self._was_sent = asyncio.Event()  # set once the last request let through has left or failed
        self._was_sent.set()

    @property
    def next_allowed(self) -> float:
        """The earliest time at which the next request may be sent."""
        if (ahead := self.last_request - time.time()) > 0:  # the clock has been set back
            self.last_request, self.paused_until = self.last_request - ahead, self.paused_until - ahead
        return max(self.last_request + self.delay, self.paused_until)

    async def acquire(self) -> None:
        """Wait until a request may be sent. Raises HostRestingError if that is too far off, or once closed.

        The caller must then call `note_request` as the request leaves, or `note_unsent` if it never does.
        """
        async with self._lock:
            if self.delay:
                await self._was_sent.wait()  # or a slow connect would let the next catch up with it
            while not self.is_closed:
                wait = self.next_allowed - time.time()
                if wait <= 0:
                    self.last_request = time.time()
                    return self._was_sent.clear()
                if wait > MAX_WAIT + max(self._configured_delay, min(self._crawl_delay, MAX_AWAITED_DELAY)):
                    break
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closed.wait(), wait)
            raise HostRestingError

    @property
    def is_closed(self) -> bool:
        if time.time() > self.closes_at:
            self.close()
        return self._closed.is_set()

    def close(self) -> None:
        """Refuse all further requests, including those that are waiting."""
        self._closed.set()

    def obey(self, crawl_delay: float, before_robots: float | None) -> None:
        """Apply the Crawl-delay of the host's robots.txt.

        If robots.txt was fetched just now, `before_robots` is the time of the request before it. A long delay
        is counted from then, or fetching the rules would use up each run's only request.
        """
        self.delay, self._crawl_delay = max(self.delay, crawl_delay), crawl_delay
        if before_robots is not None and crawl_delay > MAX_WAIT:
            self.pause(self._configured_delay)
            self.last_request = before_robots

    def note_request(self) -> None:
        self.last_request = time.time()
        self._was_sent.set()

    def note_unsent(self) -> None:
        self._was_sent.set()

    def pause(self, seconds: float) -> None:
        """Hold back all requests for at least this long."""
        self.paused_until = max(self.paused_until, time.time() + seconds)

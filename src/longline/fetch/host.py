"""Polite requests to one host: robots.txt first, few connections, and a gap between requests."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from longline.fetch import robots
from longline.fetch.client import Client
from longline.fetch.pacing import Pacer
from longline.fetch.results import Failure, Result
from longline.urls import origin_of

MAX_ORIGINS = 5000  # whose robots.txt is remembered


class PoliteHost:
    def __init__(
        self, client: Client, pacer: Pacer, connections: int, known_robots: dict[str, robots.Robots]
    ) -> None:
        """`known_robots` outlives this object, so that a host that is taken up again is not asked twice."""
        self.pacer = pacer
        self._client = client
        self._connections = asyncio.Semaphore(connections)
        self._known_robots = known_robots
        self._reading_robots = asyncio.Lock()

    async def fetch(self, url: str, ready: Callable[[], Awaitable[object]]) -> Result:
        """Fetch `url` once a connection is free and `ready()` returns. May raise HostRestingError."""
        async with self._connections:
            await ready()
            rules = await self._robots(origin_of(url))
            self.pacer.delay = max(self.pacer.delay, rules.crawl_delay)
            return rules.refusal(url) or await self._get(url)

    async def _robots(self, origin: str) -> robots.Robots:
        known = self._known_robots
        async with self._reading_robots:
            if origin not in known or known[origin].expires < time.time():
                get = partial(self._get, cut_at=robots.MAX_BYTES)
                known[origin] = await robots.read_robots(origin, self._client.user_agent, get)
                if len(known) > MAX_ORIGINS:
                    del known[next(oldest for oldest in known if oldest != origin)]
            return known[origin]

    async def _get(self, url: str, cut_at: int | None = None) -> Result:
        await self.pacer.turn()
        result = await self._client.get(url, self.pacer.note_request, cut_at)
        if isinstance(result, Failure) and result.retry_after:
            self.pacer.pause(result.retry_after)
        return result

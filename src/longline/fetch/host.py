"""Polite requests to one host: robots.txt first, few connections, and a gap between requests."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

from yarl import URL

from longline.errors import FetchError, PluginError, RunawayPatternError, UnreadableError
from longline.fetch import failures, robots
from longline.fetch.client import HttpClient
from longline.fetch.login.session import Session
from longline.fetch.pacing import HostRestingError, Pacer
from longline.fetch.responses import interpret, redirect_in
from longline.fetch.results import FailedError, Failure, FetchResult, Redirect
from longline.logs import get_logger
from longline.messages import Message
from longline.model import Decision, Outcome, Request, Response
from longline.plugins.manager import Plugins
from longline.settings.topic import TopicSettings
from longline.urls import host_of, origin_of, resolve

MAX_ORIGINS = 5000  # origins whose robots.txt is remembered
MAX_REDIRECTS = 6  # of a request that a page makes
MAX_SITEMAPS = 100  # sitemaps taken from one robots.txt


_log = get_logger(__name__)


class Cookie(NamedTuple):
    """A cookie that a server has given the crawler."""

    name: str
    value: str
    is_http_only: bool


class SharedAccess(Protocol):
    """What all of a topic's hosts share. `WebAccess` provides it."""

    settings: TopicSettings
    plugins: Plugins
    client: HttpClient
    robots_cache: dict[str, robots.Robots]  # by origin

    def session_for(self, url: str) -> Session | None:
        """Return the login session that covers an address, if one does."""

    def host(self, name: str) -> "PoliteHost":
        """Return the host through which every request to that name must go."""


class PoliteHost:
    """The gate for all requests to one host, which obeys its robots.txt, pace and connection limit."""

    def __init__(self, web: SharedAccess, name: str, pacer: Pacer) -> None:
        self.pacer = pacer
        self._web = web
        self._name = name
        self._connections = asyncio.Semaphore(web.settings.crawl.connections)
        self._robots_lock = asyncio.Lock()

    async def fetch(
        self, request: Request, ready: Callable[[], Awaitable[object]] | None = None, is_guess: bool = False
    ) -> FetchResult:
        """Fetch a page once a connection is free and `ready()` has returned.

        May raise HostRestingError or LoginError. `is_guess` marks a URL that no page links to: if it asks for
        a login, that does not mean that the session has lapsed.
        """
        async with self._connections:
            if ready:
                await ready()
            if refusal := await self.robots_refusal(request.url):
                return refusal
            session = self._web.session_for(request.url)
            requests = PageRequests(self, request.url, session)
            get = partial(self._fetch_through_plugins, request, requests)
            return await (session.fetch(request.url, get, requests, is_guess) if session else get())

    async def fetch_for(self, page: str, request: Request, is_guess: bool = False) -> FetchResult:
        """Fetch something that `page` needs, from any host, and follow its redirects. No plugin is asked."""
        async with self.requests_of(page) as requests:
            get = partial(requests.fetch, request)
            return await (
                requests.session.fetch(request.url, get, requests, is_guess) if requests.session else get()
            )

    @asynccontextmanager
    async def requests_of(self, page: str) -> AsyncIterator["PageRequests"]:
        """Hold one of the host's connections, through which the requests of one of its pages may be sent."""
        async with self._connections:
            yield PageRequests(self, page, self._web.session_for(page))

    def cookies_for(self, url: str, session: Session | None) -> list[Cookie]:
        """Return the cookies that a request to `url` would carry."""
        client = session.client if session and session.login_scope.gets_cookies(url) else self._web.client
        hidden = {each.key for each in client.cookies if each["httponly"]}
        sent = client.cookies.filter_cookies(URL(url, encoded=True))
        return [Cookie(name, each.value, name in hidden) for name, each in sent.items()]

    async def _fetch_through_plugins(self, request: Request, requests: "PageRequests") -> FetchResult:
        try:
            response = await self._web.plugins.fetch(request, requests) or await requests.exchange(request)
        except HostRestingError:
            raise
        except FailedError as error:
            return error.failure
        except RunawayPatternError as error:
            return Failure(Decision(Outcome.UNREADABLE, Message.of(error)), requested=False)
        except (FetchError, UnreadableError) as error:
            return Failure(Decision(Outcome.UNREACHABLE, Message.of(error)))
        except PluginError as error:
            return Failure(Decision(Outcome.PLUGIN_FAILED, Message.of(error)))
        return interpret(request, replace(response, url=request.url))

    async def robots_refusal(self, url: str) -> Failure | None:
        """Return the failure if robots.txt forbids `url` or cannot be read. Rules are fetched when stale."""
        origin, known = origin_of(url), self._web.robots_cache
        async with self._robots_lock:
            before = None
            if origin not in known or not 0 < known[origin].expires - time.time() <= robots.RULES_LIFETIME:
                before = self.pacer.last_request
                known[origin] = await robots.read_robots(
                    origin, self._web.client.user_agent, self._get_robots
                )
                if len(known) > MAX_ORIGINS:
                    del known[next(oldest for oldest in known if oldest != origin)]
            rules = known[origin]
            self.pacer.obey(rules.crawl_delay, before)
        return rules.refusal(url)

    async def _get_robots(self, url: str) -> FetchResult:
        try:
            return interpret(Request(url), await self.exchange(Request(url), None, url, robots.MAX_BYTES))
        except FailedError as error:
            return error.failure

    def sitemaps(self, url: str) -> list[str]:
        """Return the sitemap URLs that the site's robots.txt names, or else /sitemap.xml."""
        rules = self._web.robots_cache.get(origin_of(url))
        named = rules.sitemaps[:MAX_SITEMAPS] if rules else []
        return list(filter(None, (resolve(url, each) for each in named or ["/sitemap.xml"])))

    def host_for(self, url: str) -> "PoliteHost":
        """Return the host through which a request for `url` must go."""
        return self if host_of(url) == self._name else self._web.host(host_of(url))

    async def exchange(
        self, request: Request, session: Session | None, asked_by: str, cut_at: int | None = None
    ) -> Response:
        """Send one request at the host's pace and log it, without consulting robots.txt.

        `asked_by` is the page for which it is sent. With `cut_at`, only that many bytes of the body are read.
        """
        await self.pacer.acquire()
        client = self._web.client
        if session and session.login_scope.gets_cookies(request.url):
            client, request = session.client, session.with_credentials(request)
        was_sent = False

        def note_request() -> None:
            nonlocal was_sent
            was_sent = True
            self.pacer.note_request()

        # On a site with a login, a query may hold a password or a token under any name.
        shown, started = request.url.partition("?")[0] if session else request.url, time.monotonic()
        try:
            response = await client.send(request, note_request, asked_by, cut_at)
        except FailedError as error:
            _log.info("%s %s failed: %s", request.method, shown, error.failure.decision.reason)
            raise
        finally:
            if not was_sent:
                self.pacer.note_unsent()
        seconds = time.monotonic() - started
        _log.info(
            "%s %s %d, %d bytes, %.2f s", request.method, shown, response.status, len(response.body), seconds
        )
        if response.status in (429, 503):
            self.pacer.pause(
                failures.from_status(response.status, response.header("retry-after")).retry_after or 0
            )
        return response


@dataclass(frozen=True, slots=True)
class PageRequests:
    """The `Http` and `LoginTransport` for one page's requests. They carry only its own site's login."""

    host: PoliteHost
    page: str
    session: Session | None

    async def send(self, request: Request) -> Response:
        """Send a request if robots.txt allows it. Its URL may be relative to the page."""
        if (url := resolve(self.page, request.url)) is None:
            raise FetchError(failures.NOT_HTTP)
        if refusal := await self.host.host_for(url).robots_refusal(url):
            raise FailedError(refusal)
        return await self.exchange(replace(request, url=url))

    async def follow(self, request: Request) -> Response:
        """Send a request as `send` does, and follow its redirects."""
        for _ in range(MAX_REDIRECTS):
            response = await self.send(request)
            if not isinstance(redirect := redirect_in(response), Redirect):
                return response
            headers = {
                name: value
                for name, value in request.headers.items()
                if name.lower() in ("accept", "referer")
            }
            is_repeated = response.status in (307, 308) and origin_of(redirect.target) == origin_of(
                response.url
            )
            request = (
                replace(request, url=redirect.target)
                if is_repeated
                else Request(redirect.target, headers=headers)
            )
        raise FetchError(Message("browser-redirects-too-often", "it redirects too often"))

    async def fetch(self, request: Request) -> FetchResult:
        """Follow a request to its end, and return the page or the failure that it amounts to."""
        try:
            return interpret(request, await self.follow(request))
        except HostRestingError:
            raise
        except FailedError as error:
            return error.failure
        except FetchError as error:
            return Failure(Decision(Outcome.UNREACHABLE, Message.of(error)))

    def cookies(self, url: str) -> list[Cookie]:
        """Return the cookies that the crawler holds for `url`."""
        return self.host.cookies_for(url, self.session)

    async def exchange(self, request: Request) -> Response:
        """Send a request without consulting robots.txt, which often forbids the login page."""
        return await self.host.host_for(request.url).exchange(request, self.session, self.page)

    async def exchange_anonymously(self, request: Request) -> Response:
        """Send a request as `exchange` does, but without the login's cookies and headers."""
        return await self.host.host_for(request.url).exchange(request, None, self.page)

"""A tab's requests, each of which the crawler makes for it or refuses."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import BrowserContext, Error, Route

from longline.decoding import decode_with_name
from longline.errors import FetchError
from longline.extract.html import is_html
from longline.extract.names import names_a_file
from longline.fetch.failures import from_status
from longline.fetch.host import PageRequests
from longline.fetch.pacing import HostRestingError
from longline.fetch.responses import interpret
from longline.fetch.results import Exchange, FailedError, Failure
from longline.messages import Message
from longline.model import Link, Outcome, Request, Response
from longline.plugins.manager import plugins_of
from longline.settings.topic import TopicSettings
from longline.urls import origin_of, site_of, without_fragment

MAX_REQUESTS_PER_STEP = 200  # for loading a page, or for one press
MAX_REQUESTS = 2000  # for all that is done in one tab
MAX_REPEATS = 2  # of one request in one step; past that the page is polling, and gets the last answer again
CACHED_ASSETS = 300  # a site's pages share their scripts and styles, and each request costs a delay
CACHE_SECONDS = 3600.0
MAX_CACHED_BYTES = 8 * 2**20

_ASSETS = ("script", "stylesheet")
_DATA = ("xhr", "fetch", "document")
# The crawler sends its own values for these.
_CRAWLER_HEADERS = (
    "cookie",
    "host",
    "user-agent",
    "accept-encoding",
    "accept-language",
    "content-length",
    "sec-",
    "upgrade-",
)
# These would have the browser ask for more, or describe a transfer that is over.
_WITHHELD_HEADERS = (
    "location",
    "refresh",
    "link",
    "alt-svc",
    "connection",
    "keep-alive",
    "content-disposition",
    "report-to",
    "nel",
)


class Network:
    """The gate for all of a tab's requests. It notes those that may have brought data."""

    def __init__(
        self, topic: TopicSettings, http: PageRequests, context: BrowserContext, assets: dict[str, Response]
    ) -> None:
        self.exchanges: list[Exchange] = []  # of the present step
        self.destination: str | None = None  # where the page, or a new window, tried to go in this step
        self.may_leave = (
            False  # whether the page may be replaced by another of its site, as by a form's answer
        )
        self.is_replaying = False  # earlier steps are being repeated, so their answers are given again
        self.forbids: Callable[[Request], bool] = lambda _: False
        self.transient_error: Exception | None = None
        self.refusals: dict[str, Message] = {}  # by URL: what the site's own scripts could not have
        self.failed_status: int | None = None  # of the latest request for the site's data that failed
        self.data_statuses: set[int] = set()  # of the data requests to the page's own site
        self._topic = topic
        self._http = http
        self._context = context
        self._assets = assets
        self._shell: Response | None = None  # the answer to the next navigation
        self._answers: dict[tuple[str, str, bytes | None], Response] = {}
        self._repeats: Counter[tuple[str, str, bytes | None]] = Counter()
        self._given_cookies: set[tuple[str, str]] = set()
        self._one_at_a_time = asyncio.Lock()  # the page holds one of its host's connections
        self._requests = self._step_requests = self._open_requests = 0
        self._last_activity = 0.0

    def begin_step(self, shell: Response | None = None) -> None:
        """Start to note the requests of a press or, with the page's `shell`, of a load."""
        self.exchanges, self.destination, self._shell = [], None, shell
        self._step_requests, self._last_activity = 0, time.monotonic()
        self._repeats.clear()

    @property
    def quiet_seconds(self) -> float:
        """How long no request has been under way."""
        return 0.0 if self._open_requests else time.monotonic() - self._last_activity

    @property
    def is_waiting(self) -> bool:
        return self._open_requests > 0

    @property
    def is_spent(self) -> bool:
        return self._requests >= MAX_REQUESTS

    async def route(self, route: Route) -> None:
        """Answer or abort one request of the browser."""
        with suppress(Error):  # the tab has closed
            await (self._navigate(route) if self._is_top_navigation(route) else self._serve(route))

    def _is_top_navigation(self, route: Route) -> bool:
        with suppress(Error):  # a new window has no frame yet
            return route.request.is_navigation_request() and route.request.frame.parent_frame is None
        return True

    async def _navigate(self, route: Route) -> None:
        """Serve the shell for a load. A later navigation is only noted, unless the page may be left."""
        if shell := self._shell:
            self._shell = None
            await self._share_cookies(shell.url)
            return await _fulfil(route, shell, is_page=True)
        self.destination = route.request.url
        is_own_tab = False
        with suppress(Error):
            is_own_tab = route.request.frame.page is self._context.pages[0]
        if self.may_leave and is_own_tab and self._is_own_site(route.request.url):
            return await self._serve(route)
        return await route.fulfill(status=204)  # the browser stays where it is

    async def _serve(self, route: Route) -> None:
        asked, kind = route.request, route.request.resource_type
        headers = {
            name: value for name, value in asked.headers.items() if not name.startswith(_CRAWLER_HEADERS)
        }
        request = Request(asked.url, asked.method, headers, asked.post_data_buffer)
        if kind not in (*_ASSETS, *_DATA) or (
            kind in _DATA and self._is_refused(request, is_page=kind == "document")
        ):
            return await route.abort("aborted")
        response = self._remembered(request, kind in _ASSETS) or await self._ask(request, kind in _ASSETS)
        if response is None or (kind == "document" and not is_html(response)):
            return await route.abort("aborted")
        if kind == "document" and without_fragment(response.url) != without_fragment(request.url):
            # Playwright does not route a redirect's target, so a script makes that hop.
            self._answers["GET", response.url, None], self._repeats["GET", response.url, None] = (
                response,
                MAX_REPEATS,
            )
            target = json.dumps(response.url).replace("<", "\\u003c")
            return await route.fulfill(
                content_type="text/html", body=f"<script>location.replace({target})</script>"
            )
        return await _fulfil(route, response, is_page=kind == "document")

    def _is_own_site(self, url: str) -> bool:
        return url.startswith("http") and site_of(url) == site_of(self._http.page)

    def _is_refused(self, request: Request, is_page: bool) -> bool:
        """Return whether a request for data may act, or is for a frame that shows a file or another site."""
        refusal = plugins_of(self._topic).refusals([Link(request.url, "")]).get(0)
        is_foreign = is_page and (not self._is_own_site(request.url) or names_a_file(request.url))
        acts = request.method not in ("GET", "HEAD", "POST") or (
            refusal and refusal.outcome is Outcome.ACTION
        )
        return bool(is_foreign or acts or self.forbids(request))

    def _remembered(self, request: Request, is_asset: bool) -> Response | None:
        """Return an earlier answer, if that will do."""
        key = request.method, request.url, request.body
        self._repeats[key] += 1
        cached = self._assets.get(request.url) if is_asset else None
        if cached and cached.fetched_at > time.time() - CACHE_SECONDS:
            self._note(request, cached, is_asset)
            return cached
        if self._repeats[key] > MAX_REPEATS:
            return self._answers.get(key)
        if self.is_replaying and (earlier := self._answers.get(key)):
            self._note(request, earlier, is_asset)
            return earlier
        return None

    def _note(self, request: Request, response: Response, is_asset: bool) -> None:
        self._last_activity = time.monotonic()
        if response.status == 200:
            self.exchanges.append(Exchange(request, response, is_asset))

    async def _ask(self, request: Request, is_asset: bool) -> Response | None:
        """Have the crawler make a request. Return None if it may not, or fails."""
        self._requests, self._step_requests = self._requests + 1, self._step_requests + 1
        if self._requests > MAX_REQUESTS or self._step_requests > MAX_REQUESTS_PER_STEP:
            return None
        self._open_requests += 1
        try:
            async with self._one_at_a_time:
                request = await self._with_script_cookies(request)
                response = await self._http.follow(request)
            # What a bot wall sends is never handed to the browser.
            if (
                isinstance(result := interpret(request, response), Failure)
                and result.decision.outcome is Outcome.BLOCKED
            ):
                raise FailedError(result)
        except FetchError as error:
            self._note_error(request, error)
            return None
        finally:
            self._open_requests, self._last_activity = self._open_requests - 1, time.monotonic()
        await self._share_cookies(request.url)
        if not is_asset and self._is_own_site(request.url):
            self.data_statuses.add(response.status)
            self.failed_status = response.status if response.status >= 400 else self.failed_status
        if response.status >= 500 or response.status == 429:
            self._note_error(request, FailedError(from_status(response.status, None)))
        if is_asset and response.status == 200 and len(response.body) <= MAX_CACHED_BYTES:
            self._assets[request.url] = response
            if len(self._assets) > CACHED_ASSETS:
                del self._assets[next(iter(self._assets))]
        elif len(response.body) <= MAX_CACHED_BYTES:
            self._answers[request.method, request.url, request.body] = response
        self._note(request, response, is_asset)
        return response

    def _note_error(self, request: Request, error: FetchError) -> None:
        """Note why a request to the page's own site failed. It can do without other sites' resources."""
        is_transient = isinstance(error, HostRestingError) or (
            isinstance(error, FailedError) and error.failure.transient
        )
        if is_transient and self._is_own_site(request.url):
            self.transient_error = error
        elif isinstance(error, FailedError) and not is_transient:
            self.refusals.setdefault(request.url, error.failure.decision.reason)

    async def _share_cookies(self, url: str) -> None:
        """Let the page's scripts read the cookies that its server has set for them."""
        fresh = {
            (each.name, each.value) for each in self._http.cookies(url) if not each.is_http_only
        } - self._given_cookies
        self._given_cookies |= fresh
        for name, value in fresh:
            with suppress(Error):  # a value that a browser would refuse
                await self._context.add_cookies([{"name": name, "value": value, "url": f"{origin_of(url)}/"}])

    async def script_cookies(self, url: str) -> str:
        """Return the cookies that scripts have set for a URL, as a header. They last as long as the tab."""
        pairs = ((each["name"], each["value"]) for each in await self._context.cookies(url))
        return "; ".join(
            f"{name}={value}" for name, value in pairs if (name, value) not in self._given_cookies
        )

    async def _with_script_cookies(self, request: Request) -> Request:
        cookies = await self.script_cookies(request.url)
        return replace(request, headers={**request.headers, "cookie": cookies}) if cookies else request


async def _fulfil(route: Route, response: Response, is_page: bool) -> None:
    headers = {
        name.lower(): value
        for name, value in response.headers
        if name.lower() not in _WITHHELD_HEADERS and value.isascii()
    }
    # An error's body is passed on, but not a status that would have the browser ask again.
    status = 502 if 300 <= response.status < 400 else response.status
    is_mislabelled = is_page and "html" not in headers.get("content-type", "")
    # The browser is told the charset that Longline finds, and uses it for the page's forms and scripts too.
    if is_page and (is_mislabelled or "charset" not in headers["content-type"]):
        encoding = decode_with_name(response.body, response.header("content-type"), response.url)[0]
        headers["content-type"] = f"text/html; charset={encoding.replace('_', '-')}"
    await route.fulfill(status=status, headers=headers, body=response.body)

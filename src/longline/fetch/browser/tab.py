"""One page in a browser tab: loading it, waiting for its scripts, and reading what they have built."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import tzinfo

from playwright.async_api import Browser, Error, Frame, Page

from longline.errors import FetchError
from longline.extract.html import built_page, read_html
from longline.extract.script_need import MAX_SHELL_LENGTH
from longline.fetch.browser.network import Network
from longline.fetch.client import MAX_PAGE_BYTES
from longline.fetch.failures import from_status
from longline.fetch.host import PageRequests
from longline.fetch.results import FailedError, Failure
from longline.messages import Message
from longline.model import Decision, Outcome, Response
from longline.settings.topic import TopicSettings
from longline.urls import without_fragment

QUIET_SECONDS = 0.6  # this long without a request, and a page counts as built
QUIET_POLLS = 3  # on a busy machine, a page may be quiet only because it has not had its turn to run
POLL_SECONDS = 0.05
MAX_ERROR_TEXT_LENGTH = 10  # characters, as in 数据加载失败

_CHALLENGE = Failure(
    Decision(
        Outcome.BLOCKED,
        Message(
            "browser-challenge",
            "this site blocks crawlers: its script sets a cookie and asks for the page again",
        ),
    ),
    200,
    host_at_fault=True,
)
# Notes where the page tries to go, with the fragment that a request lacks. It opens no window.
_WATCH_DESTINATIONS = """
const noteDestination = (url) => { try { top.longlineDestination = new URL(url, document.baseURI).href; } catch {} };
window.open = (url) => {
  const place = { set href(to) { noteDestination(to); }, replace: noteDestination, assign: noteDestination };
  if (url && url !== "about:blank") noteDestination(url);
  return { get location() { return place; }, set location(to) { noteDestination(to); }, focus() {}, close() {} };
};
window.navigation?.addEventListener("navigate", ({ destination: to }) => to.sameDocument || noteDestination(to.url));
addEventListener("click", (event) => {
  const link = event.target.closest?.("a[target=_blank]:is([href^=http], [href^='/'], [href^='#/'])");
  if (link && !event.defaultPrevented) { noteDestination(link.href); event.preventDefault(); }
});
"""
_BODY_WITH_WHOLE_ADDRESSES = """() => {
  const body = document.body.cloneNode(true);
  for (const link of body.querySelectorAll("a[href]")) link.setAttribute("href", link.href);
  for (const picture of body.querySelectorAll("img[src]")) picture.setAttribute("src", picture.src);
  for (const script of body.querySelectorAll("script")) script.remove();
  return body.innerHTML;
}"""


@asynccontextmanager
async def open_tab(
    browser: Browser,
    topic: TopicSettings,
    http: PageRequests,
    assets: dict[str, Response],
    zone: tzinfo | None,
) -> AsyncIterator["Tab"]:
    """Open a tab that shares nothing with any other but `assets`. The browser's errors become FetchError."""
    try:
        context = await browser.new_context(
            service_workers="block",
            accept_downloads=False,
            locale=topic.crawl.accept_language.partition(",")[0].partition(";")[0].strip("* ") or None,
            timezone_id=getattr(zone, "key", None),
        )
        try:
            network = Network(topic, http, context, assets)
            await context.route("**/*", network.route)
            await context.route_web_socket("**/*", lambda socket: socket.close())
            await context.add_init_script(f"{{{_WATCH_DESTINATIONS}}}")
            yield Tab(await context.new_page(), network, topic.crawl.timeout)
        finally:
            await context.close()
    except Error as error:
        cause = error.message.splitlines()[0]
        raise FetchError(
            Message("browser-failed", "the browser failed on it: {cause}", cause=cause)
        ) from None


class Tab:
    """A page in the browser. A confirmation that it asks for is always declined."""

    def __init__(self, page: Page, network: Network, timeout: float) -> None:
        self.page = page
        self.network = network
        self.forwarded_to: str | None = None  # where its scripts send the visitor as it loads
        self._timeout = timeout

    @asynccontextmanager
    async def step(self, wait_for: str | None = None) -> AsyncIterator[None]:
        """Limit the time that the page's scripts may take. Waiting for the crawler does not count."""

        def allow(seconds: float) -> None:
            with suppress(RuntimeError):  # the step is over
                deadline.reschedule((deadline.when() or 0) + seconds)

        async def pause_while_waiting() -> None:
            while True:
                await asyncio.sleep(POLL_SECONDS)
                allow(POLL_SECONDS * self.network.is_waiting)

        try:
            async with asyncio.timeout(self._timeout) as deadline:
                pausing = asyncio.create_task(pause_while_waiting())
                try:
                    yield
                finally:
                    pausing.cancel()
        except TimeoutError:
            timed_out = FetchError(_timed_out(wait_for, self._timeout))
            raise self.network.transient_error or self._refusal() or timed_out from None
        if self.network.transient_error:
            raise self.network.transient_error  # half a page must not replace a whole one

    async def load(self, shell: Response, url: str, wait_for: str | None = None) -> None:
        """Show `shell` at `url`, and return once `wait_for` appears or, without that, its requests stop."""
        network = self.network

        async def has_appeared() -> bool:
            return bool(wait_for and await self.page.locator(wait_for).count())

        async with self.step(wait_for):
            if self.page.url != "about:blank":
                await self.page.goto("about:blank")  # or a change of fragment alone would load nothing
            network.begin_step(shell)
            await self.page.goto(url, wait_until="commit", timeout=0)
            await self.settle(has_appeared, None if wait_for else QUIET_SECONDS)
            destination = await self.destination() if network.destination else None
            is_again = destination is not None and without_fragment(destination) == without_fragment(url)
            self.forwarded_to = None if is_again else destination
            refusal = (
                await self._refusal_of(url, is_again) if is_again or not (wait_for or destination) else None
            )
            if refusal and _is_unfilled(shell, await self.page.content()):
                raise refusal

    async def settle(self, is_done: Callable[[], Awaitable[bool]], quiet_seconds: float | None) -> None:
        """Wait until `is_done`, or until the page has loaded and made no request for `quiet_seconds`."""
        network, quiet_polls = self.network, 0
        while not (network.transient_error or (network.destination and not network.may_leave)):
            await asyncio.sleep(POLL_SECONDS)
            with suppress(Error):  # it is between two pages
                if not network.is_waiting and await is_done():
                    return
                is_quiet = quiet_seconds is not None and network.quiet_seconds > quiet_seconds
                is_idle = is_quiet and await self.page.evaluate("document.readyState") == "complete"
                if (quiet_polls := (quiet_polls + 1) * is_idle) >= QUIET_POLLS:
                    return
            if self.page.is_closed():
                raise Error("the page has closed")

    async def destination(self) -> str | None:
        """Return where the page has tried to go in this step, other than within itself."""
        noted = await self.page.evaluate(
            "() => { const url = window.longlineDestination; window.longlineDestination = null; return url; }"
        )
        return noted if isinstance(noted, str) and noted.startswith("http") else self.network.destination

    async def _refusal_of(self, url: str, asks_again: bool) -> FailedError | None:
        return (
            FailedError(_CHALLENGE)
            if asks_again and await self.network.script_cookies(url)
            else self._refusal()
        )

    def _refusal(self) -> FailedError | None:
        """Return an error if the site refused all of the page's data requests.

        One refusal among other answers is normal, since pages ask who is signed in.
        """
        statuses = self.network.data_statuses
        return FailedError(from_status(min(statuses), None)) if statuses and statuses <= {401, 403} else None

    @property
    def frames(self) -> list[Frame]:
        """The page's own frame, and then those in it that have loaded."""
        return [
            self.page.main_frame,
            *(each for each in self.page.main_frame.child_frames if each.url.startswith("http")),
        ]

    async def whole_markup(self) -> str:
        """Return the page's markup, with each frame's content in the frame's place."""
        async with self.step():
            bodies = {}
            for number, frame in enumerate(self.frames[1:]):
                with suppress(Error):  # it has gone meanwhile
                    element = await frame.frame_element()
                    if await element.is_visible():
                        bodies[str(number)] = await frame.evaluate(_BODY_WITH_WHOLE_ADDRESSES)
                        await element.evaluate(
                            "(frame, number) => { frame.dataset.longline = number; }", number
                        )
            markup = await self.page.content()
        markup = re.sub(
            r'<iframe\b[^<>]*\bdata-longline="(\d+)"[^<>]*>',
            lambda found: f"<div>{bodies.get(found[1], '')}</div><iframe>",
            markup,
        )
        if len(markup) > MAX_PAGE_BYTES:
            reason = Message("browser-page-too-large", "its scripts build too large a page")
            raise FailedError(Failure(Decision(Outcome.TOO_LARGE, reason)))
        return markup


def _is_unfilled(shell: Response, markup: str) -> bool:
    """Return whether scripts have added no more text to a shell than a short error message."""
    before, after = (len(read_html(each).document.text) for each in (shell, built_page(shell, markup)))
    return after <= min(MAX_SHELL_LENGTH, before + MAX_ERROR_TEXT_LENGTH)


def _timed_out(wait_for: str | None, timeout: float) -> Message:
    seconds = f"{timeout:g}"
    if wait_for:
        return Message(
            "browser-element-missing",
            "{selector} did not appear within {seconds} s",
            selector=wait_for,
            seconds=seconds,
        )
    return Message(
        "browser-scripts-unfinished", "its scripts did not finish within {seconds} s", seconds=seconds
    )

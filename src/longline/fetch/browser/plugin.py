"""The built-in plugin that owns the browser, and renders the pages for which a site rule asks."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import tzinfo
from typing import TYPE_CHECKING

from longline.extract.html import built_page, is_html
from longline.extract.rules import rule_for
from longline.fetch.browser.chromium import BrowserMissingError, Chromium
from longline.fetch.host import PageRequests
from longline.fetch.responses import interpret
from longline.messages import Message
from longline.model import Request, Response
from longline.plugins import hook
from longline.settings.topic import TopicSettings

if TYPE_CHECKING:
    from longline.fetch.browser.tab import Tab

MAX_TABS = 4  # pages open at once, since each takes a browser process


class Browser:
    """The plugin `browser`, which starts Chromium when a page first needs it."""

    def __init__(self, topic: TopicSettings, program: str | None = None) -> None:
        self._topic = topic
        self._chromium = Chromium(program)
        self._tabs = asyncio.Semaphore(MAX_TABS)
        self._assets: dict[str, Response] = {}

    @hook(trylast=True)
    async def fetch(self, request: Request, http: PageRequests) -> Response | None:
        """Return the page as its scripts build it, or None if no rule asks for rendering."""
        rule = rule_for(request.url, self._topic.rules)
        if not (rule and rule.render):
            return None
        shell = await http.send(request)
        # A challenge is reported as it is, never run.
        if not (isinstance(interpret(request, shell), Response) and is_html(shell)):
            return shell
        try:
            async with self.open_tab(http) as tab:
                await tab.load(shell, request.url, rule.wait_for)
                if tab.forwarded_to:
                    return Response(request.url, 302, (("Location", tab.forwarded_to),), b"", time.time())
                return built_page(shell, await tab.whole_markup())
        except BrowserMissingError as error:
            raise BrowserMissingError(
                Message("browser-rule-unmet", "a rule says render = true; {cause}", cause=error)
            ) from None

    @asynccontextmanager
    async def open_tab(self, http: PageRequests, zone: tzinfo | None = None) -> AsyncIterator["Tab"]:
        """Open a tab whose requests go through `http`. Raises BrowserMissingError, or FetchError if it fails."""
        async with self._tabs:
            chromium = await self._chromium.running()
            from longline.fetch.browser.tab import open_tab

            async with open_tab(chromium, self._topic, http, self._assets, zone) as tab:
                yield tab

    @hook
    async def close(self) -> None:
        await self._chromium.close()

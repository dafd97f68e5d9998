"""Everything that a topic needs to fetch pages: its HTTP client, logins, plugins and per-host state."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Self
from urllib.parse import quote

from longline.fetch.client import HttpClient
from longline.fetch.host import PoliteHost
from longline.fetch.login.authenticator import Authenticator, LoginHistoryStore
from longline.fetch.login.session import Session
from longline.fetch.pacing import Pacer
from longline.fetch.robots import Robots
from longline.fetch.tls import contexts_by_site
from longline.plugins.manager import Plugins
from longline.settings.login_scope import LoginScope
from longline.settings.secrets import Secrets
from longline.settings.topic import TopicSettings
from longline.urls import host_of, origin_of

MAX_HOSTS = 5000  # hosts whose pace is remembered; the oldest is forgotten first


class WebAccess:
    """One topic's clients, login sessions and hosts. Use it with `async with`, which closes them."""

    def __init__(
        self,
        settings: TopicSettings,
        home: Path,
        histories: LoginHistoryStore,
        also_trusted: Sequence[str] = (),
    ) -> None:
        self.settings = settings
        self.plugins = Plugins(settings)
        # An address that the owner gave for a login is trusted as a seed is.
        named = [url for login in settings.logins for url in (login.url, *login.sites)]
        named += [f"{origin_of(each.url)}/" for each in settings.lists if each.url and "://" in each.url]
        proxy = settings.crawl.proxy and Secrets(home).fill(settings.crawl.proxy, partial(quote, safe=""))
        crawl = settings.crawl.model_copy(update={"proxy": proxy})
        trusting = settings.model_copy(
            update={"seeds": [*settings.start_urls, *named, *also_trusted], "crawl": crawl}
        )
        tls = contexts_by_site(settings.crawl, home)
        self.client = HttpClient(trusting, tls)
        self.sessions = []
        for login in settings.logins:
            client, login_scope = (
                HttpClient(trusting, tls, is_signed_in=True),
                LoginScope(login, settings.seeds),
            )
            authenticator = Authenticator(login, login_scope, home, client.cookies, self.plugins, histories)
            self.sessions.append(Session(authenticator, client))
        self.robots_cache: dict[str, Robots] = {}
        self._hosts: dict[str, PoliteHost] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self.plugins.close()
        finally:
            for client in (self.client, *(session.client for session in self.sessions)):
                await client.close()

    def session_for(self, url: str) -> Session | None:
        """Return the session whose cookies go to `url`, preferring one whose secrets go there too."""
        covering = [session for session in self.sessions if session.login_scope.gets_cookies(url)]
        return max(covering, key=lambda session: session.login_scope.gets_secrets(url), default=None)

    def is_public(self, pages: Collection[str]) -> bool:
        """Return whether all that was fetched for these pages came from public addresses, without a login."""
        answers = {self.client.was_public.get(host_of(url)) for url in pages} - {None}
        return answers == {True} and not any(map(self.session_for, pages))

    def open_host(
        self, name: str, last_request: float = 0.0, paused_until: float = 0.0, last_crawl_delay: float = 0.0
    ) -> PoliteHost:
        """Create a host's state afresh, as when a fetcher leases it, keeping any later times known here."""
        if earlier := self._hosts.pop(name, None):
            last_request = max(last_request, earlier.pacer.last_request)
            paused_until = max(paused_until, earlier.pacer.paused_until)
        if len(self._hosts) >= MAX_HOSTS:
            del self._hosts[next(iter(self._hosts))]
        pacer = Pacer(self.settings.crawl.delay, last_request, paused_until, last_crawl_delay)
        self._hosts[name] = PoliteHost(self, name, pacer)
        return self._hosts[name]

    def host(self, name: str) -> PoliteHost:
        """Return the open host of this name, and open it if there is none."""
        known = self._hosts.get(name)
        return known if known and not known.pacer.is_closed else self.open_host(name)

"""The requests of one attempt to sign in."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from json import dumps
from typing import Any, Protocol
from urllib.parse import urlencode

from longline.errors import FetchError, LoginError
from longline.extract.html import is_html, read_html
from longline.fetch.failures import NOT_HTTP
from longline.fetch.login import clues
from longline.fetch.login.forms import best_form
from longline.fetch.responses import redirect_in
from longline.fetch.results import Redirect
from longline.messages import Message, about
from longline.model import Request, Response
from longline.settings.login_scope import LoginScope
from longline.urls import origin_of, resolve

MAX_HOPS = 15  # single sign-on takes many redirects
MAX_FORWARDING_BYTES = 16 * 1024  # a page that only forwards is small

Exchange = Callable[[Request], Awaitable[Response]]


class LoginTransport(Protocol):
    """How a login sends its requests. `PageRequests` provides it."""

    async def exchange(self, request: Request) -> Response:
        """Send one request with the session's cookies. Raises FetchError if no response comes."""

    async def exchange_anonymously(self, request: Request) -> Response:
        """Send one request without the session, to see what a visitor gets."""


@dataclass(slots=True)
class Attempt:
    """One attempt to sign in: the `SignIn` that plugins are given."""

    url: str
    fields: Mapping[str, str] = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    login_scope: LoginScope
    exchange: Exchange
    report: Callable[[Message], None]
    before_sending: Callable[[], Awaitable[None]]  # awaited before each request that may hold the password
    pages: list[Response] = field(default_factory=list, repr=False)
    ended_with_get: bool = False

    def note(self, step: str) -> None:
        self.report(Message.of(step))

    async def get(self, url: str) -> Response:
        return await self._follow(Request(self._absolute(url)), holds_fields=False)

    async def post(self, url: str, form: Mapping[str, str] | None = None, json: Any = None) -> Response:
        kind, body = (
            ("x-www-form-urlencoded", urlencode(form or {})) if json is None else ("json", dumps(json))
        )
        headers = {"Content-Type": f"application/{kind}"}
        return await self._follow(
            Request(self._absolute(url), "POST", headers, body.encode()), holds_fields=True
        )

    async def submit(self, page: Response, fields: Mapping[str, str]) -> Response:
        if (form := best_form(page, fields)) is None:
            raise LoginError(
                Message(
                    "login-no-such-form",
                    "{url} has no form with {fields}",
                    url=_without_query(page.url),
                    fields=list(fields),
                )
            )
        return await self._follow(form.filled_in(fields), holds_fields=True)

    def _absolute(self, url: str) -> str:
        if absolute := resolve(self.url, url):
            return absolute
        raise FetchError(NOT_HTTP)

    async def _follow(self, request: Request, holds_fields: bool) -> Response:
        """Send a request and follow its redirects, never taking the password outside the login's sites."""
        for _ in range(MAX_HOPS):
            if holds_fields:
                if not self.login_scope.gets_secrets(request.url):
                    raise LoginError(
                        Message(
                            "login-password-leaves-site",
                            "the password would go to {origin}, which is another site or not encrypted; "
                            "if it is the site's own, add it to the login's `sites`",
                            origin=origin_of(request.url),
                        )
                    )
                await self.before_sending()
            page = await self.exchange(request)
            self.note(about(f"{request.method} {_without_query(request.url)}", page.status))
            if (target := forwarding_target(page)) is None or (
                page.status == 200 and clues.LoginClues(page).refusal
            ):
                self.pages.append(page)
                self.ended_with_get = not holds_fields
                return page
            holds_fields = holds_fields and page.status in (307, 308)
            request = replace(request, url=target) if holds_fields else Request(target)
        raise LoginError(
            Message("login-too-many-redirects", "it is still redirecting after {hops} hops", hops=MAX_HOPS)
        )


def forwarding_target(page: Response) -> str | None:
    """Return the URL to which a redirect, a meta refresh or a script would send a browser."""
    if isinstance(redirect := redirect_in(page), Redirect):
        return redirect.target
    may_forward = page.status == 200 and len(page.body) <= MAX_FORWARDING_BYTES and is_html(page)
    is_worth_reading = may_forward and any(cue in page.body.lower() for cue in (b"refresh", b"location"))
    return read_html(page).forwards_to if is_worth_reading else None


def _without_query(url: str) -> str:
    """Return a URL without its query and parameters, which may hold a password or a ticket."""
    return url.partition("?")[0].partition(";")[0]

"""Works out who sent a request, in which language, and what they may see."""

import hmac
import os
import re
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import Annotated
from urllib.parse import parse_qs, quote, urlencode

from fastapi import Depends, Request
from fastapi.responses import RedirectResponse

from longline.accounts.accounts import KEY_PREFIX, User
from longline.engine import Longline
from longline.search.deadline import Deadline
from longline.search.query_log import QueryLogger, SearchVisit
from longline.search.results import Hit, Results, SearchRequest
from longline.search.shown_passages import split_heading
from longline.service.rights import Rights
from longline.text.highlight import Highlighted
from longline.web.guards import SAFE_METHODS
from longline.web.language import choose_language

PROPOSALS_FROM_ONE_ADDRESS = 10  # in a quarter of an hour
# On a page that is not found, this asks to sign in and come back. A link with `next` would name the topic, and
# the page of a private topic would then differ from that of an unknown one.
SIGN_IN_PARAMETER = "sign_in"

_VIEW_PARAMETERS = (
    "sort",
    "lang",
    "page",
    "fold",
    "explain",
    "unkept",
)  # they show the same search another way


class Visitor(Rights):
    """The sender of one request, who may be a stranger, a reader or an admin."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.engine: Longline = request.app.state.engine
        prefix = request.scope.get("app_root_path", request.scope["root_path"])  # a mount changes root_path
        super().__init__(quote(prefix))
        self.path = quote(request.scope["path"].removeprefix(prefix))
        self.language = choose_language(request)
        # Browsers share cookies among a host's ports, so each home names its own.
        self.cookie_name = f"longline-{sha256(os.fsencode(self.engine.home.path)).hexdigest()[:8]}"
        self.session = request.cookies.get(self.cookie_name, "")

    @cached_property
    def token(self) -> str:
        """The API token in the Authorization header, or "".

        A feed reader can only send it as a Basic password. A browser would repeat that unasked, so it counts
        only for requests that change nothing.
        """
        scheme, _, value = self.request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic" and self.request.method in SAFE_METHODS:
            with suppress(ValueError):
                password = b64decode(value).decode().partition(":")[2]
                return password if password.startswith(KEY_PREFIX) else ""  # else it is for a proxy in front
        return value.strip() if scheme.lower() == "bearer" else ""

    @cached_property
    def user(self) -> User | None:
        """The user whose token or session the request carries, or None for a stranger."""
        if self.token:
            return self.engine.accounts.user_with_key(self.token, "token", "link")
        return self.engine.accounts.user_with_key(self.session, "session") if self.session else None

    @property
    def member(self) -> User:
        """The user of a route that demands one."""
        assert self.user
        return self.user

    @property
    def csrf_token(self) -> str:
        """The value that this session's forms must send back."""
        return hmac.new(self.session.encode(errors="replace"), b"csrf", "sha256").hexdigest()

    @property
    def client(self) -> str:
        """The client's IP address."""
        return self.request.client.host if self.request.client else ""

    @property
    def root_url(self) -> str:
        """The site's absolute URL, without a slash at its end."""
        public = self.engine.runtime.settings.server.public_url
        return public.rstrip("/") if public else f"{self.request.url.scheme}://{self.request.url.netloc}"

    def redirect(self, path: str, /, **query: object) -> RedirectResponse:
        """Return a 303 redirect within the site, so that a reload does not post a form again."""
        return RedirectResponse(f"{self.base}{path}{'?' * bool(query)}{urlencode(query, doseq=True)}", 303)

    def redirect_to_sign_in(self) -> RedirectResponse:
        """Return a redirect to the sign-in form, which leads back to this page with its query."""
        if self.request.method != "GET":
            return self.redirect("/sign-in")
        asked = [each for each in self.request.query_params.multi_items() if each[0] != SIGN_IN_PARAMETER]
        return self.redirect("/sign-in", next=f"{self.path}{'?' * bool(asked)}{urlencode(asked)}")

    def count_proposal(self) -> None:
        """Count one suggested site against this address, or raise ThrottledError."""
        self.request.app.state.proposal_throttle.count({self.client: PROPOSALS_FROM_ONE_ADDRESS})

    @property
    def query_log(self) -> QueryLogger:
        query_log: QueryLogger = self.request.app.state.query_log
        return query_log

    @property
    def deadline(self) -> Deadline:
        """The deadline that the fair-share middleware gave this request."""
        deadline: Deadline = self.request.state.deadline
        return deadline

    def search(self, topics: Sequence[str], search: SearchRequest, is_logged: bool = True) -> Results:
        """Search the given topics, or else all that this visitor may search."""
        return self.engine.search_service.search(topics, search, self, self._visit() if is_logged else None)

    def _visit(self) -> SearchVisit:
        """Tell the query log who searches, and whether this may repeat their last search.

        Readers can share an address, so the same query from one is a new search unless something says
        otherwise.
        """
        asked, headers = self.request.query_params, self.request.headers
        came_from = parse_qs(headers.get("referer", "").partition("?")[2])
        may_be_follow_up = (
            self.session  # one person, whose Back button asks again
            or any(name in asked for name in _VIEW_PARAMETERS)
            or came_from.get("q") == asked.getlist("q")  # as when a filter is taken off
            or headers.get("cache-control") == "max-age=0"  # a reload
        )
        return SearchVisit(self.session or self.client, bool(may_be_follow_up))

    @staticmethod
    def heading_and_snippet(hit: Hit) -> tuple[Highlighted | None, Highlighted]:
        """Return the heading that a hit shows, if any, and the snippet that goes under it."""
        heading = hit.passage["heading"]
        if not heading or heading == hit.sheet:  # the sheet is among the hit's facts
            return None, hit.marked_snippet
        return split_heading(hit.marked_snippet, heading)


def is_own_path(path: str) -> bool:
    """Return whether a redirect to this path is sure to stay on this server."""
    return re.fullmatch(r"(?:/[\w.%~-]+)+", path, re.ASCII) is not None


async def _visitor(request: Request) -> Visitor:
    return Visitor(request)


AnyVisitor = Annotated[Visitor, Depends(_visitor)]

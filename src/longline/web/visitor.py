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
from longline.errors import SettingsError, UnknownTopicError
from longline.gather.addresses import has_own_page
from longline.messages import Message
from longline.model import is_web_page
from longline.search.deadline import Deadline
from longline.search.query_log import QueryLogger, SearchVisit
from longline.search.results import Hit, Results, SearchRequest
from longline.search.rows.results import Row
from longline.search.rule_notes import Reference
from longline.search.shown_passages import split_heading
from longline.search.unkept import Audience
from longline.settings.topic import TopicSettings
from longline.text.highlight import Highlighted
from longline.web.guards import SAFE_METHODS
from longline.web.language import choose_language

PROPOSALS_FROM_ONE_ADDRESS = 10  # in a quarter of an hour
MAX_LINKED_QUERY = 200  # characters
NO_SUCH_TOPIC = Message("access-no-such-topic", "no such topic")

_VIEW_PARAMETERS = (
    "sort",
    "lang",
    "page",
    "fold",
    "explain",
    "unkept",
)  # they show the same search another way


class Visitor:
    """The sender of one request, who may be a stranger, a reader or an admin."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.engine: Longline = request.app.state.engine
        prefix = request.scope.get("app_root_path", request.scope["root_path"])  # a mount changes root_path
        self.base, self.path = quote(prefix), quote(request.scope["path"].removeprefix(prefix))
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
    def is_admin(self) -> bool:
        return bool(self.user and self.user.is_admin)

    @property
    def audience(self) -> Audience:
        """Which of the pages that were not kept this visitor may open."""
        return "review" if self.is_admin else "reader"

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

    def count_proposal(self) -> None:
        """Count one suggested site against this address, or raise ThrottledError."""
        self.request.app.state.proposal_throttle.count({self.client: PROPOSALS_FROM_ONE_ADDRESS})

    @property
    def query_log(self) -> QueryLogger:
        query_log: QueryLogger = self.request.app.state.query_log
        return query_log

    @property
    def deadline(self) -> Deadline:
        """The deadline that the fair-share middleware gave this GET request."""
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

    def topic(self, name: str) -> TopicSettings:
        """Return a topic's settings, or raise UnknownTopicError if this visitor may not search it."""
        if self.is_admin:
            return self.engine.home.topic(name)
        with suppress(SettingsError):  # a file that cannot be read does not say "public"
            settings = self.engine.home.topic(name)
            if self.user and self.user.may_read(name):
                return settings
            if settings.public and self.engine.runtime.topic(name, settings).is_public():
                return settings
        raise UnknownTopicError(NO_SUCH_TOPIC)

    def original_of(self, hit: Hit) -> str:
        """Return the path that downloads a hit's stored original. It ends with the file's name."""
        name = hit.file_name or hit.url.partition("#version=")[0].rpartition("/")[2]
        return f"{self.base}/topics/{quote(hit.topic)}/originals/{hit.id}/{quote(name, safe='')}"

    def copy_of(self, hit: Hit) -> str:
        """Return the path that shows a hit's stored text."""
        return f"{self.base}/topics/{quote(hit.topic)}/copies/{hit.id}"

    def passage_in_copy(self, hit: Hit, query: str) -> str:
        """Return the path that opens a hit's stored text where it best answers a query."""
        return f"{self.copy_of(hit)}?{urlencode({'q': query[:MAX_LINKED_QUERY]})}#passage"

    def link_to(self, hit: Hit, query: str = "") -> str:
        """Return where a click on a hit leads."""
        if hit.archived or not has_own_page(hit.url):
            return self.passage_in_copy(hit, query) if query else self.copy_of(hit)
        if is_web_page(hit.url):
            return hit.passage["url"] or hit.url
        return hit.link or self.original_of(hit)

    def link_to_section(self, hit: Hit, query: str) -> str:
        """Return where a click on a hit's heading leads: to the stored text, if no address opens the original there."""
        opens_there = is_web_page(hit.url) and hit.passage["url"] != hit.url
        return self.link_to(hit, query) if opens_there else self.passage_in_copy(hit, query)

    def link_to_document(self, topic: str, document: Reference | Row) -> str:
        """Return where a click on a row's source, or on a rule's successor, leads. A file opens as its stored text."""
        url, is_archived = document.url, isinstance(document, Row) and document.archived
        if is_web_page(url) and has_own_page(url) and not is_archived:
            return url
        return f"{self.base}/topics/{quote(topic)}/copies/{document.id}"

    def link_to_row(self, row: Row) -> str:
        """Return where a click on a row's source leads, at its section or page if an address can say that."""
        link = row.link or self.link_to_document(row.topic, row)
        fragment = (
            f"page={row.page}" if row.page and row.type == "pdf" else quote(row.anchor) * (row.type == "html")
        )
        return f"{link}#{fragment}" if fragment and link == row.url and "#" not in link else link

    @staticmethod
    def heading_and_snippet(hit: Hit) -> tuple[Highlighted | None, Highlighted]:
        """Return the heading that a hit shows, if any, and the snippet that goes under it."""
        heading = hit.passage["heading"]
        if not heading or heading == hit.sheet:  # the sheet is among the hit's facts
            return None, hit.marked_snippet
        return split_heading(hit.marked_snippet, heading)

    def visible_url(self, url: str) -> str:
        """Return a URL as this visitor may see it. Only an admin sees the folders of a file on the server."""
        if self.is_admin or not url.startswith("file:"):
            return url
        outer, bang, member = url.partition("!/")
        return f"file:///{outer.rpartition('/')[2]}{bang}{member}"

    def topics(self, wanted: Sequence[str] = ()) -> dict[str, TopicSettings]:
        """Return the settings of the `wanted` topics, or else of all that this visitor may search."""
        if wanted:
            return {name: self.topic(name) for name in wanted}
        visible = {}
        for name in self.engine.topics():
            with suppress(UnknownTopicError, SettingsError):
                visible[name] = self.topic(name)
        return visible


def is_own_path(path: str) -> bool:
    """Return whether a redirect to this path is sure to stay on this server."""
    return re.fullmatch(r"(?:/[\w.%~-]+)+", path, re.ASCII) is not None


async def _visitor(request: Request) -> Visitor:
    return Visitor(request)


AnyVisitor = Annotated[Visitor, Depends(_visitor)]

"""Lets the sites in `server.embed_origins` call the readers' API and frame the readers' pages.

An answer that another site may read or frame is always the one that a stranger gets. That holds for a portal on
a sibling subdomain or another port too, whose requests and frames carry the session's cookie.
"""

import re
from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from longline.errors import LonglineError
from longline.settings.origins import is_listed
from longline.web.guards import content_policy
from longline.web.visitor import Visitor

FRAME_PARAMETER = "embed"  # says that a page is in a frame, where a browser would not: over plain HTTP
PREFLIGHT_SECONDS = 600

# In both patterns, the one group that may match is a topic's name. frame.js is given the first.
FRAMEABLE_PAGES = re.compile(r"/|/search|/topics/([^/]+)(?:/rows|/copies/[^/]+)?")
_CALLABLE_ROUTES = re.compile(
    r"/api/(?:search|complete|topics|documents/.+)|/search/feed|/topics/([^/]+)/feed"
    r"|/api/topics/([^/]+)/(?:search|rows|latest|documents/.+)"
)
_READING_METHODS = ("GET", "HEAD")
_FRAME_DESTINATIONS = ("iframe", "frame", "embed", "object")  # values of Sec-Fetch-Dest


@dataclass(frozen=True, slots=True)
class Framing:
    """What base.html is told of a page that other sites may frame, as `request.state.framing`."""

    is_certain: bool  # that it is in a frame now
    pages: str = FRAMEABLE_PAGES.pattern
    parameter: str = FRAME_PARAMETER


@dataclass(frozen=True, slots=True)
class _Grant:
    """The headers that open an answer to other sites. The default opens nothing."""

    headers: dict[str, str] = field(default_factory=dict)
    hides_not_found: bool = False  # what was not found may be in a private topic


class CrossOrigin:
    """Middleware that adds CORS headers and `frame-ancestors` to the answers about public topics."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") not in (*_READING_METHODS, "OPTIONS"):
            return await self._app(scope, receive, send)
        request, path = Request(scope), scope["path"].removeprefix(scope["root_path"])
        answer, grant = self._app, _Grant()
        if call := _CALLABLE_ROUTES.fullmatch(path):
            if "origin" in request.headers:
                grant = await run_in_threadpool(_grant_call, request, call)
            if grant.headers and request.method == "OPTIONS":
                answer = _preflight_answer(request)
        elif (page := FRAMEABLE_PAGES.fullmatch(path)) and (
            _origins(request) or FRAME_PARAMETER in request.query_params
        ):
            grant = await run_in_threadpool(_grant_frame, request, page)
        if grant.headers:
            _drop_credentials(scope)

        async def send_with_grant(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if not (grant.hides_not_found and message["status"] == 404):
                    headers.update(grant.headers)
                if call:
                    headers.add_vary_header("Origin")
            await send(message)

        return await answer(scope, receive, send_with_grant)


def _origins(request: Request) -> list[str]:
    origins: list[str] = request.app.state.engine.home.last_valid_settings().server.embed_origins
    return origins


def _grant_call(request: Request, route: re.Match[str]) -> _Grant:
    """Let a listed site read an answer of the API, unless the request names a topic that is not public."""
    origin, topics = request.headers["origin"], _named_topics(request, route)
    if not (is_listed(origin, _origins(request)) and _are_public(request, topics)):
        return _Grant()
    return _Grant({"Access-Control-Allow-Origin": origin}, hides_not_found=not any(route.groups()))


def _grant_frame(request: Request, page: re.Match[str]) -> _Grant:
    """Let the listed sites frame a page of public topics, unless it is a user's own view of it."""
    asks_for_frame = FRAME_PARAMETER in request.query_params
    is_framed = asks_for_frame or request.headers.get("sec-fetch-dest") in _FRAME_DESTINATIONS
    if not _are_public(request, _named_topics(request, page)) or not (is_framed or _is_stranger(request)):
        return _Grant()
    request.state.framing = Framing(is_certain=is_framed)
    preview = ["'self'"] if asks_for_frame else []  # in the console
    policy = content_policy([*_origins(request), *preview])
    return _Grant({"Content-Security-Policy": policy, "Vary": "Sec-Fetch-Dest"})


def _named_topics(request: Request, route: re.Match[str]) -> set[str]:
    return {*filter(None, route.groups()), *request.query_params.getlist("topic")}


def _are_public(request: Request, topics: set[str]) -> bool:
    try:
        return all(request.app.state.engine.runtime.topic(name).is_public() for name in topics)
    except (LonglineError, OSError):  # the route will tell of it
        return False


def _is_stranger(request: Request) -> bool:
    try:
        return Visitor(request).user is None
    except LonglineError:  # the route will tell of it
        return False


def _drop_credentials(scope: Scope) -> None:
    """Take the token and the session's cookie out of a request. Its other cookies, such as the language, stay."""
    session_name = Visitor(Request(scope)).cookie_name.encode()
    cookies = [part for name, value in scope["headers"] if name == b"cookie" for part in value.split(b";")]
    harmless = b";".join(each for each in cookies if session_name not in each)
    others = [each for each in scope["headers"] if each[0] not in (b"cookie", b"authorization")]
    scope["headers"] = [*others, (b"cookie", harmless)] if harmless else others


def _preflight_answer(request: Request) -> Response:
    """Allow reading, with any header but a token, which has no place in a page."""
    asked = re.findall(r"[a-z\d-]+", request.headers.get("access-control-request-headers", "").lower())
    headers = {
        "Access-Control-Allow-Methods": "GET",
        "Access-Control-Allow-Headers": ", ".join(name for name in asked if name != "authorization"),
        "Access-Control-Max-Age": str(PREFLIGHT_SECONDS),
    }
    return Response(status_code=204, headers={name: value for name, value in headers.items() if value})

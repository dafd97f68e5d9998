"""The checks that every request passes before it reaches a route, and the headers of every answer."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import cookie_parser
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as AsgiMessage

from longline.messages import Message
from longline.settings.home import ServerSettings

MAX_BODY_BYTES = 2**20  # apart from uploads
VISIT_COOKIES = (
    "longline-visit-"  # begins the names of those that say what is new, which open nothing private
)
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")

_HEADERS = {
    "Referrer-Policy": "same-origin",  # a result's site does not learn the query
    "X-Content-Type-Options": "nosniff",
}


def content_policy(frame_ancestors: Sequence[str] = ()) -> str:
    """Return the Content-Security-Policy of a page that only these sites may frame."""
    ancestors = " ".join(frame_ancestors) or "'none'"
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; "
        f"base-uri 'none'; connect-src 'self'; frame-src 'self'; frame-ancestors {ancestors}"
    )


class Guards:
    """Middleware that refuses unknown hosts, cross-site changes and large bodies.

    It also adds the security headers, and applies the path prefix in `server.public_url`.
    """

    def __init__(self, app: ASGIApp, settings: ServerSettings, host: str) -> None:
        self._app = app
        self._settings = settings
        self._public = urlsplit(settings.public_url or "")
        self._prefix = unquote(self._public.path).rstrip("/")
        names = ["localhost", host, socket.gethostname(), self._public.netloc, *settings.allowed_hosts]
        self._names = {_host_name(name.rpartition("//")[2]) for name in names if name}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: AsgiMessage) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS | {"Cache-Control": self._cache_control(scope)})
                headers.setdefault("Content-Security-Policy", content_policy())
            await send(message)

        if refusal := self._refusal(scope):
            return await refusal(scope, receive, send_with_headers)
        # A proxy may pass the prefix on, or take it off.
        if not f"{scope['path']}/".startswith(f"{self._prefix}/"):
            scope["path"] = self._prefix + scope["path"]
        scope["path"] += "/" * (scope["path"] == self._prefix)
        scope["root_path"] = self._prefix
        return await self._app(scope, self._with_body_limit(scope, receive), send_with_headers)

    def _cache_control(self, scope: Scope) -> str:
        """Return the Cache-Control header.

        A private page is not stored, or Back would show it after signing out.
        """
        headers = Headers(scope=scope)
        cookies = cookie_parser("; ".join(headers.getlist("cookie")))
        may_be_private = "authorization" in headers or not all(n.startswith(VISIT_COOKIES) for n in cookies)
        is_static = scope["path"].startswith(f"{self._prefix}/static/")
        return "no-store" if may_be_private and not is_static else "private, no-cache"

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        if not self._is_allowed_host(headers.get("host", "")):
            advice = "add it to server.allowed_hosts in longline.toml, or set server.public_url"
            return PlainTextResponse(f"Longline does not answer to this host name; {advice}.", 400)
        if scope["method"] not in SAFE_METHODS and self._is_cross_site(headers):
            return PlainTextResponse("A page on another site may not send this request.", 403)
        return None

    def _is_allowed_host(self, host: str) -> bool:
        """Return whether the Host header is an IP address or one of the server's own names.

        This stops DNS rebinding, in which someone else's name for this address makes their pages the same
        origin.
        """
        name = _host_name(host)
        with suppress(ValueError):
            return bool(ip_address(name))
        return name in self._names or name.endswith(".localhost")

    def _is_cross_site(self, headers: Headers) -> bool:
        if site := headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        origin = headers.get("origin")
        return origin is not None and origin.partition("://")[2] not in (
            headers["host"],
            self._public.netloc or None,
        )

    def _with_body_limit(self, scope: Scope, receive: Receive) -> Receive:
        """Wrap `receive` so that a body over the limit raises a 413 error.

        The limit acts when a route reads the body, which the upload routes do only for an admin.
        """
        headers = Headers(scope=scope)
        is_upload = scope["path"].endswith("/uploads") and headers.get("content-type", "").startswith(
            "multipart/"
        )
        limit = self._settings.max_upload_bytes if is_upload else MAX_BODY_BYTES
        announced, received = headers.get("content-length", ""), 0

        async def receive_within_limit() -> AsgiMessage:
            nonlocal received
            if not (announced.isdecimal() and int(announced) > limit):
                message = await receive()
                if (received := received + len(message.get("body", b""))) <= limit:
                    return message
            raise HTTPException(413, _too_large(limit, is_upload))

        return receive_within_limit


def _too_large(limit: int, is_upload: bool) -> Message:
    if is_upload:
        return Message(
            "request-upload-too-large",
            "the request is larger than {limit:,} bytes; see server.max_upload_bytes",
            limit=limit,
        )
    return Message("request-too-large", "the request is larger than {limit:,} bytes", limit=limit)


def _host_name(host: str) -> str:
    with suppress(ValueError):
        return (urlsplit(f"//{host}").hostname or "").rstrip(".")
    return ""

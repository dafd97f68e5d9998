"""One request. Redirects are reported, not followed: each hop meets robots.txt, scope and pacing anew."""

import asyncio
import time
from collections.abc import Callable
from importlib.metadata import version
from types import SimpleNamespace
from typing import Self
from urllib.parse import quote_from_bytes

import aiohttp
from yarl import URL

from longline.fetch import failures
from longline.fetch.guard import AddressGuard
from longline.fetch.proxy import Proxies
from longline.fetch.results import Failure, Redirect, Result
from longline.model import Decision, Outcome, Response
from longline.settings.topic import TopicSettings
from longline.urls import resolve

MAX_PAGE_BYTES = 32 * 2**20  # of HTML; an attachment may be larger
SLOWEST_DOWNLOAD = 100_000  # bytes a second: a body that comes faster than this earns more time
MAX_HEADER_BYTES = 65536

_ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
# These describe the transfer, not the body as it is kept, or would store the crawler's session.
_UNKEPT_HEADERS = frozenset((b"content-encoding", b"content-length", b"transfer-encoding", b"set-cookie"))


class Client:
    def __init__(self, topic: TopicSettings) -> None:
        self._settings = settings = topic.crawl
        self._guard = AddressGuard(topic.seeds, settings.allow_networks)
        self._proxies = Proxies(settings.proxy)
        self.user_agent = (
            settings.user_agent or f"Longline/{version('longline')} (self-hosted search crawler)"
        )
        # unsafe=True only means that hosts named by their IP address keep cookies too.
        cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._trusted = self._session(aiohttp.TCPConnector(limit=0), cookies)
        self._guarded = self._session(
            aiohttp.TCPConnector(limit=0, socket_factory=self._guard.open_socket), cookies
        )

    def _session(self, connector: aiohttp.TCPConnector, cookies: aiohttp.CookieJar) -> aiohttp.ClientSession:
        tracing = aiohttp.TraceConfig()
        tracing.on_request_headers_sent.append(_report_sent)
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=cookies,
            headers={
                "User-Agent": self.user_agent,
                "Accept": _ACCEPT,
                "Accept-Language": self._settings.accept_language,
            },
            timeout=aiohttp.ClientTimeout(),
            trace_configs=[tracing] if self._settings.delay else None,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._trusted.close()
        await self._guarded.close()

    async def get(self, url: str, on_sent: Callable[[], None], cut_at: int | None = None) -> Result:
        """Fetch `url`. A body past `max_bytes` is a failure, unless `cut_at` asks for only its start."""
        proxy, is_trusted = self._proxies.for_url(url), self._guard.trusts(url)
        try:
            if proxy and not is_trusted:
                await self._guard.check_name(url)
            session = self._trusted if proxy or is_trusted else self._guarded
            async with (
                asyncio.timeout(self._settings.timeout) as deadline,
                session.get(
                    URL(url, encoded=True),
                    proxy=proxy,
                    allow_redirects=False,
                    trace_request_ctx={"sent": on_sent},
                ) as answer,
            ):
                if 200 <= answer.status < 300:
                    return await self._read(url, answer, cut_at, deadline)
                if 300 <= answer.status < 400:
                    return _redirect(url, answer)
                return failures.from_status(answer.status, answer.headers.get("Retry-After"))
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return failures.from_error(error, self._settings.timeout)

    async def _read(
        self, url: str, answer: aiohttp.ClientResponse, cut_at: int | None, deadline: asyncio.Timeout
    ) -> Response | Failure:
        is_page = answer.content_type == "text/html" and "Content-Disposition" not in answer.headers
        limit = cut_at or min(
            self._settings.max_bytes, MAX_PAGE_BYTES if is_page else self._settings.max_bytes
        )
        too_large = Failure(
            Decision(Outcome.TOO_LARGE, f"it is larger than {limit:,} bytes; see crawl.max_bytes")
        )
        if not cut_at and (answer.content_length or 0) > limit:
            return too_large
        body = bytearray()
        while len(body) <= limit and (chunk := await answer.content.readany()):
            body += chunk
            deadline.reschedule((deadline.when() or 0) + len(chunk) / SLOWEST_DOWNLOAD)
        if not cut_at and len(body) > limit:
            return too_large
        headers = tuple(
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, value in answer.raw_headers
            if name.lower() not in _UNKEPT_HEADERS
        )
        return Response(url, answer.status, headers, bytes(memoryview(body)[:limit]), time.time())


async def _report_sent(_session: aiohttp.ClientSession, context: SimpleNamespace, _params: object) -> None:
    context.trace_request_ctx["sent"]()


def _redirect(url: str, answer: aiohttp.ClientResponse) -> Redirect | Failure:
    location = next((value for name, value in answer.raw_headers if name.lower() == b"location"), None)
    if location is None:
        return failures.from_status(answer.status, None)
    # Escaped byte for byte, as browsers do, so a Location in raw GBK goes back as the server wrote it.
    written = quote_from_bytes(location, safe=_PRINTABLE_ASCII)
    if target := resolve(url, written):
        return Redirect(target, answer.status)
    return Failure(
        Decision(Outcome.BAD_REDIRECT, f"it redirects to {written[:200]}, which is no web address")
    )

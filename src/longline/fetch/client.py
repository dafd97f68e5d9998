"""The HTTP client, which sends one request at a time.

It does not follow redirects, because each hop must pass robots.txt, the scope and pacing again.
"""

import asyncio
import time
from collections.abc import Callable, Mapping
from importlib.metadata import version
from io import BytesIO
from ssl import SSLContext
from types import SimpleNamespace

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from longline.errors import UnreadableError
from longline.fetch import failures
from longline.fetch.codings import Decoded, codings_in
from longline.fetch.cookies import CookieJar
from longline.fetch.downloads import Downloads
from longline.fetch.guard import AddressGuard, GuardedResolver, has_public_name, is_public
from longline.fetch.proxy import Proxies
from longline.fetch.results import FailedError, Failure
from longline.fetch.tls import usual_trust
from longline.messages import Message
from longline.model import Decision, Outcome, Request, Response
from longline.settings.topic import TopicSettings
from longline.urls import host_of, site_of, without_fragment

MAX_PAGE_BYTES = 32 * 2**20  # of HTML; an attachment may be larger
SLOWEST_DOWNLOAD = 100_000  # bytes a second: a body that comes faster than this earns more time
MAX_ERROR_BYTES = 64 * 1024  # enough to tell a challenge or a login page
MAX_HEADER_BYTES = 65536  # aiohttp's own limit of 8 KB refuses long headers that browsers accept

_DECODED_BY_AIOHTTP = ("gzip", "deflate", "br", "zstd")  # each only if it stands alone
_ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"
# These describe the transfer, not the body as it is kept, or would store the crawler's session.
_DROPPED_HEADERS = frozenset((b"content-encoding", b"content-length", b"transfer-encoding", b"set-cookie"))


class _AddressedResponse(aiohttp.ClientResponse):
    """A response that remembers its server's IP address, since a short one gives up its connection at once."""

    address: str | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        if connection.transport and (peer := connection.transport.get_extra_info("peername")):
            self.address = peer[0]
        return await super().start(connection)


class HttpClient:
    """An HTTP client with its own cookie jar, which applies the address guard, proxy and size limits."""

    def __init__(
        self, topic: TopicSettings, tls: Mapping[str, SSLContext], is_signed_in: bool = False
    ) -> None:
        self._settings = settings = topic.crawl
        self._guard = AddressGuard(topic.seeds, settings.allow_networks)
        self._tls = tls
        self._downloads = Downloads()
        self._proxies = Proxies(settings.proxy)
        self.user_agent = (
            settings.user_agent or f"Longline/{version('longline')} (self-hosted search crawler)"
        )
        self.cookies = CookieJar(topic.seeds, is_signed_in)
        self._trusted = self._session(aiohttp.TCPConnector(limit=0))
        self._guarded = self._session(
            aiohttp.TCPConnector(
                limit=0, resolver=GuardedResolver(self._guard), socket_factory=self._guard.open_socket
            )
        )
        self._through_socks: dict[str, aiohttp.ClientSession] = {}
        # By host: whether every answer for its pages, from whichever host, has come from a public address.
        self.was_public: dict[str, bool] = {}
        self._public_names: dict[str, bool] = {}  # of the hosts that are reached through a proxy

    def _session(self, connector: aiohttp.TCPConnector) -> aiohttp.ClientSession:
        tracing = aiohttp.TraceConfig()
        tracing.on_request_headers_sent.append(_report_sent)
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=self.cookies,
            headers={
                "User-Agent": self.user_agent,
                "Accept": _ACCEPT,
                "Accept-Language": self._settings.accept_language,
            },
            timeout=aiohttp.ClientTimeout(),
            trace_configs=[tracing],
            response_class=_AddressedResponse,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    async def close(self) -> None:
        for session in (self._trusted, self._guarded, *self._through_socks.values()):
            await session.close()

    def _route(self, proxy: str | None, is_trusted: bool) -> tuple[aiohttp.ClientSession, str | None]:
        """Return the aiohttp session for a request, and the HTTP proxy that the request must name."""
        if not proxy:
            return self._trusted if is_trusted else self._guarded, None
        if proxy not in self._through_socks and proxy.lower().startswith("socks"):
            from longline.fetch.socks import SocksConnector

            self._through_socks[proxy] = self._session(SocksConnector(proxy))
        return (self._through_socks[proxy], None) if proxy in self._through_socks else (self._trusted, proxy)

    async def send(
        self, request: Request, on_sent: Callable[[], None], asked_by: str, cut_at: int | None = None
    ) -> Response:
        """Send a request and return the response, whatever its status.

        Raises FailedError if no response comes or it exceeds `max_bytes`; with `cut_at`, the body is
        truncated instead. `on_sent` is called once the request has left. `asked_by` is the page for which it
        is sent, so that an outside page's scripts cannot reach a private seed.
        """
        url = request.url
        proxy, is_trusted = (
            self._proxies.for_url(url),
            self._guard.trusts(url) and self._guard.trusts(asked_by),
        )
        try:
            if proxy and not is_trusted:
                await self._guard.check_name(url)
            session, http_proxy = self._route(proxy, is_trusted)
            async with (
                asyncio.timeout(self._settings.timeout) as deadline,
                session.request(
                    request.method,
                    URL(without_fragment(url), encoded=True),
                    headers=request.headers,
                    data=request.body,
                    proxy=http_proxy,
                    ssl=(self._tls and self._tls.get(site_of(url))) or usual_trust(),
                    allow_redirects=False,
                    trace_request_ctx={"sent": on_sent},
                ) as response,
            ):
                self.cookies.note(response)
                body = await self._read(
                    response, cut_at if response.status < 300 else MAX_ERROR_BYTES, deadline
                )
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise FailedError(failures.from_error(error, self._settings.timeout)) from None
        is_from_public = await self._is_from_public(url, response, bool(proxy))
        self.was_public[host_of(asked_by)] = is_from_public and self.was_public.get(host_of(asked_by), True)
        headers = tuple(
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, value in response.raw_headers
            if name.lower() not in _DROPPED_HEADERS
        )
        return Response(url, response.status, headers, body, time.time())

    async def _is_from_public(self, url: str, response: aiohttp.ClientResponse, is_proxied: bool) -> bool:
        """Return whether a response is known to come from a public address. A proxy's own says nothing."""
        if not is_proxied:
            address = response.address if isinstance(response, _AddressedResponse) else None
            return address is not None and is_public(address)
        if (host := host_of(url)) not in self._public_names:
            self._public_names[host] = await has_public_name(url)
        return self._public_names[host]

    async def _read(
        self, response: aiohttp.ClientResponse, cut_at: int | None, deadline: asyncio.Timeout
    ) -> bytes:
        """Read and decode a body within its size limit, extending the deadline as data arrives."""
        is_page = response.content_type == "text/html" and "Content-Disposition" not in response.headers
        limit = cut_at or min(
            self._settings.max_bytes, MAX_PAGE_BYTES if is_page else self._settings.max_bytes
        )
        is_declared_too_large = not cut_at and (response.content_length or 0) > limit
        with self._downloads.body() as body:
            while (
                not is_declared_too_large
                and body.tell() <= limit
                and (chunk := await response.content.readany())
            ):
                body.write(chunk)
                deadline.reschedule((deadline.when() or 0) + len(chunk) / SLOWEST_DOWNLOAD)
                if self._downloads.must_wait(body):
                    await self._downloads.wait(body, deadline)
            data = body.getvalue()
            if not is_declared_too_large and (cut_at or len(data) <= limit):
                data = await _decoded(data, response, limit + 1)
            if is_declared_too_large or (not cut_at and len(data) > limit):
                reason = Message(
                    "download-too-large",
                    "it is larger than {limit:,} bytes; see crawl.max_bytes",
                    limit=limit,
                )
                raise FailedError(Failure(Decision(Outcome.TOO_LARGE, reason)))
            return data[:limit]


async def _decoded(body: bytes, response: aiohttp.ClientResponse, limit: int) -> bytes:
    """Undo the content encodings that aiohttp leaves: x-gzip, and one over another."""
    first, *others = response.headers.getall("Content-Encoding", [""])
    codings = codings_in(",".join(others if first.lower() in _DECODED_BY_AIOHTTP else [first, *others]))
    if not codings:
        return body
    try:
        return await asyncio.to_thread(Decoded(BytesIO(body), codings).read, limit)
    except UnreadableError as error:
        if response.status >= 300:
            return b""  # its status says enough
        raise FailedError(Failure(Decision(Outcome.UNREADABLE, Message.of(error)))) from None


async def _report_sent(_session: aiohttp.ClientSession, context: SimpleNamespace, _params: object) -> None:
    # aiohttp calls this just before it writes; the time that counts is the one after.
    asyncio.get_running_loop().call_soon(context.trace_request_ctx["sent"])

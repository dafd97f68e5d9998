"""Shares the server fairly among its clients.

A request waits for a permit without holding a thread. A client's requests queue behind its own, not in front
of anyone else's, so a client that asks much is slowed and not refused. A request whose client has
disconnected leaves the queue.
"""

import asyncio
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as AsgiMessage

from longline.logs import get_logger
from longline.messages import Message
from longline.runtime import Runtime
from longline.search.deadline import SEARCH_SECONDS, Deadline, DeadlineError, LongSearchError
from longline.search.pool import long_searches_at_once

WAIT_SECONDS = 30.0  # for a permit, before the request is refused
MIN_SHARE = 4  # requests of one client at once: enough to keep two cores busy
MAX_SHARE = 12  # twice this leaves some of the 40 threads free for requests that need no permit
IPV6_CLIENT_PREFIX = 64  # bits; one client can use every address in such a network

# These are cheap for a stranger, and must answer when the rest is busy.
_EXEMPT_PATHS = ("/health", "/metrics", "/static/", "/admin")
MCP_PATH = "/mcp"  # where assistants search by POST

Permit = asyncio.Future[None]

_log = get_logger(__name__)


class FairShare:
    """A semaphore with `capacity` permits, of which one client may hold `share`.

    A free permit goes to the waiting client that holds the fewest.
    """

    def __init__(self, capacity: int, share: int) -> None:
        self._capacity = capacity
        self._share = share
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, deque[Permit]] = {}

    def acquire(self, client: str) -> Permit:
        """Return a future that is done once the permit is granted. Pass it to `release` in any case."""
        permit: Permit = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(client, deque()).append(permit)
        self._grant()
        return permit

    def release(self, client: str, permit: Permit) -> None:
        """Give a permit back, or stop waiting for it."""
        queue = self._waiting.pop(client, deque())
        if permit.done():
            self._held -= Counter([client])
        else:
            queue.remove(permit)
        if queue:
            self._waiting[client] = queue  # now behind the other clients
        self._grant()

    def _grant(self) -> None:
        while self._waiting and self._held.total() < self._capacity:
            client = min(self._waiting, key=self._held.__getitem__)
            if self._held[client] >= self._share:
                return
            self._waiting[client].popleft().set_result(None)
            self._held[client] += 1
            if not self._waiting[client]:
                del self._waiting[client]


class FairShareMiddleware:
    """Makes each GET request and each MCP call wait for a permit, and gives it a deadline.

    A search that turns out to be long starts again in a separate queue, so that it holds up no short request.
    """

    def __init__(
        self, app: ASGIApp, runtime: Runtime, answer_error: Callable[[Request, Exception], Response]
    ) -> None:
        self._app = app
        self._answer_error = answer_error
        share, helpers = min(max(MIN_SHARE, 2 * runtime.processes), MAX_SHARE), long_searches_at_once(runtime)
        self._short = FairShare(2 * share, share)
        self._long = FairShare(helpers, max(1, helpers - 1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method, path = scope.get("method"), scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if method == "GET" and not path.startswith(_EXEMPT_PATHS):
            return await self._share(scope, b"", receive, send)
        if (method, path) != ("POST", MCP_PATH):
            return await self._app(scope, receive, send)
        try:
            # It is read first, so that a slow sender holds no permit, and a long search can start again.
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return None
        except HTTPException as error:
            response = await run_in_threadpool(self._answer_error, Request(scope), error)
            return await response(scope, receive, send)
        return await self._share(scope, body, receive, send)

    async def _share(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        disconnect = asyncio.create_task(_wait_for_disconnect(receive))
        try:
            with suppress(LongSearchError):
                return await self._answer(scope, body, disconnect, send, is_long=False)
            return await self._answer(scope, body, disconnect, send, is_long=True)
        finally:
            # Cancelling a task that has failed would silence asyncio's own report of it.
            if not disconnect.cancel() and not disconnect.cancelled() and (error := disconnect.exception()):
                _log.error("waiting for a client to disconnect failed: %s", error, exc_info=error)

    async def _answer(
        self, scope: Scope, body: bytes, disconnect: asyncio.Task[None], send: Send, is_long: bool
    ) -> None:
        permits, client = self._long if is_long else self._short, client_key(scope["client"])
        held = [permit := permits.acquire(client)]
        scope["state"]["deadline"] = deadline = Deadline(SEARCH_SECONDS, is_long)
        disconnect.add_done_callback(lambda _: deadline.abandon())
        unread: list[AsgiMessage] = [{"type": "http.request", "body": body}]

        def release_permit() -> None:
            if held:
                permits.release(client, held.pop())

        async def receive() -> AsgiMessage:
            if unread:
                return unread.pop()
            await asyncio.wait([disconnect])
            return {"type": "http.disconnect"}

        async def release_and_send(message: AsgiMessage) -> None:
            release_permit()  # a client that reads slowly must not keep its permit
            await send(message)

        try:
            if not permit.done():
                await asyncio.wait(
                    [permit, disconnect], timeout=WAIT_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
            if not disconnect.done():
                answer = self._app if permit.done() else self._refuse
                await answer(scope, receive, release_and_send)
        finally:
            release_permit()

    async def _refuse(self, scope: Scope, receive: Receive, send: Send) -> None:
        error = DeadlineError(
            Message(
                "server-busy", "the server is busy; send fewer requests at once, or try again in a moment"
            )
        )
        response = await run_in_threadpool(self._answer_error, Request(scope), error)
        response.headers["Retry-After"] = f"{WAIT_SECONDS:.0f}"
        await response(scope, receive, send)


async def _wait_for_disconnect(receive: Receive) -> None:
    """Return when the client has gone. A GET's body means nothing, and is dropped up to the size limit."""
    with suppress(HTTPException):
        while (await receive())["type"] != "http.disconnect":
            pass


def client_key(peer: tuple[str, int] | None) -> str:
    """Return what identifies a client: its IPv4 address, or its IPv6 network."""
    host = peer[0] if peer else ""
    if ":" in host:
        with suppress(ValueError):  # a proxy may name its client by anything
            address = IPv6Address(host)
            return str(address.ipv4_mapped or IPv6Network((int(address), IPV6_CLIENT_PREFIX), strict=False))
    return host

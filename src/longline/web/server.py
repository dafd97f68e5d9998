"""Opens the listening socket, works out the addresses to tell people, and runs Uvicorn."""

import gc
import socket
import sys
from ipaddress import ip_address

import psutil
import uvicorn

from longline.engine import Longline
from longline.errors import LonglineError
from longline.messages import Message
from longline.system.socket_errors import socket_error_words
from longline.web.app import create_app
from longline.web.connections import Connection, connection_capacity

# The backlog is a fraction of the capacity, since the event loop accepts a whole backlog in each round and
# takes a few rounds to close the excess connections.
BACKLOG_DIVISOR = 8


class Server:
    """The HTTP server. It listens as soon as it is made, so that its addresses are known before it runs."""

    def __init__(
        self, engine: Longline, host: str | None = None, port: int | None = None, or_any_port: bool = False
    ) -> None:
        settings = engine.home.settings().server
        host = host or settings.host
        try:
            self._socket = _listen(host, settings.port if port is None else port)
        except LonglineError:
            if not or_any_port:
                raise
            self._socket = _listen(host, 0)
        bound, port = self._socket.getsockname()[:2]
        address = ip_address(bound)
        if address.is_unspecified:
            own, shared = (
                "::1" if address.version == 6 else "127.0.0.1",
                _outward_addresses(self._socket.family),
            )
        else:
            own, shared = host, [] if address.is_loopback else [host]
        self.url = settings.public_url.rstrip("/") if settings.public_url else _url(own, port)
        self.port: int = port
        self.shared_urls = [_url(each, port) for each in shared]
        self._accounts = engine.accounts
        # No access log: it would hold sign-in links and what people searched for.
        config = uvicorn.Config(
            create_app(engine, host),
            log_level="warning",
            access_log=False,
            server_header=False,
            http=Connection.with_capacity(capacity := connection_capacity()),
            ws="none",
            loop="longline.web.windows_loop:new_loop" if sys.platform == "win32" else "auto",
            backlog=capacity // BACKLOG_DIVISOR,
        )
        self._server = uvicorn.Server(config)

    def sign_in_url(self) -> str | None:
        """Return a new link that signs in as an admin, or None once an admin has an account."""
        token = self._accounts.new_link()
        return token and f"{self.url}/sign-in?token={token}"

    def run(self) -> None:
        """Serve until `stop` is called or the process is interrupted."""
        gc.freeze()  # or a search now and then waits 70 ms while every loaded module is scanned for garbage
        self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return. Any thread may call it."""
        self._server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        cause: str = Message("server-no-such-host", "no such host")
        if isinstance(error, OSError) and not isinstance(error, socket.gaierror):
            cause = socket_error_words(error)
        raise LonglineError(
            Message(
                "server-cannot-listen",
                "cannot listen on {host} port {port}: {cause}; see --host and --port",
                host=host,
                port=port,
                cause=cause,
            )
        ) from None
    # Connections inherit this. Without it, each answer on a kept-alive connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _outward_addresses(family: int) -> list[str]:
    """Return the addresses at which other computers may reach this one, or else its host name."""
    found = [
        each.address
        for interface in psutil.net_if_addrs().values()
        for each in interface
        if each.family == family
    ]
    usable = [each for each in found if not (ip_address(each).is_loopback or ip_address(each).is_link_local)]
    return usable or [socket.gethostname()]


def _url(host: str, port: int | None) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

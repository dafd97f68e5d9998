"""Real HTTP servers on loopback, whose answers a test sets and whose requests it reads."""

import socket
import struct
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import parse_qsl

PROBES = ("/robots.txt", "/sitemap.xml")  # a crawler asks every site for these
SO_TIMESTAMP = 29  # the socket module does not name it
PATIENCE = 120 if sys.platform == "win32" else 30  # seconds: only a failing test waits this long


@dataclass
class Reply:
    body: object = b""  # text, bytes, or an iterable of chunks with no length given
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str = "text/html; charset=utf-8"


@dataclass
class Request:
    path: str
    headers: Message
    at: float
    method: str = "GET"
    body: bytes = b""

    @property
    def cookies(self):
        return dict(pair.split("=", 1) for pair in (self.headers["Cookie"] or "").split("; ") if pair)

    def form(self, encoding="utf-8"):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True, encoding=encoding))


def redirect(target, status=302, **headers):
    return Reply(status=status, headers={"Location": target, **headers})


def page(title, text="", links=(), head=""):
    """`links` holds addresses, or maps them to their anchor texts."""
    anchors = links if isinstance(links, dict) else dict.fromkeys(links, "more")
    items = "".join(f'<li><a href="{escape(url)}">{escape(words)}</a></li>' for url, words in anchors.items())
    return (
        f"<html><head><title>{escape(title)}</title>{head}</head><body><p>{text}</p><ul>{items}</ul></body>"
    )


def in_turn(*replies):
    """Answers with each reply once, and with the last from then on."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def wait_until(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


class Site:
    """`pages` maps a path to text, a Reply, or a function of the Request; "*" answers all other paths."""

    def __init__(self, pages, hostname="127.0.0.1", tls=None, address="127.0.0.1"):
        self.pages = pages
        self.requests = []
        self.closing = threading.Event()
        self._server = _Server((address, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"{hostname}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def fetched(self):
        return [request.path for request in self.requests if request.path not in PROBES]

    @property
    def gaps(self):
        times = sorted(request.at for request in self.requests)
        return [later - earlier for earlier, later in pairwise(times)]

    def answer(self, request):
        self.requests.append(request)
        fallback = None if request.path in PROBES else self.pages.get("*")
        reply = self.pages.get(request.path, fallback)
        reply = reply(request) if callable(reply) else reply
        return Reply(status=404) if reply is None else reply if isinstance(reply, Reply) else Reply(reply)

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self):
        if sys.platform == "linux":
            self.socket.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
        super().server_bind()

    def handle_error(self, request, client_address):
        pass  # crawlers hang up, and tests mean them to


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_one_request(self):
        """The kernel's time of arrival: on a busy machine this thread may not run for a tenth of a second."""
        self.arrived_at = None
        if sys.platform == "linux" and type(self.connection) is socket.socket:
            for *_, stamp in self.connection.recvmsg(1, 64, socket.MSG_PEEK)[1]:
                seconds, microseconds = struct.unpack("ll", stamp)
                self.arrived_at = seconds + microseconds / 1e6
        super().handle_one_request()

    def do_GET(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        reply = self.server.site.answer(
            Request(self.path, self.headers, self.arrived_at or time.time(), self.command, sent)
        )
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        framing = {"Content-Length": str(len(body))} if isinstance(body, bytes) else {"Connection": "close"}
        for name, value in {"Content-Type": reply.content_type, **framing, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "HEAD":
            return
        with suppress(OSError):
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_POST = do_PUT = do_HEAD = do_GET

    def log_message(self, *_):
        pass

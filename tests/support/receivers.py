"""Local servers that receive notifications: a webhook, a mail server, and a stand-in for the chat services."""

import asyncio
import email.policy
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver, body = self.server.receiver, self.rfile.read(int(self.headers["Content-Length"]))
        status, answer = receiver.status, receiver.answer
        receiver.requests.append(Request(self.command, self.path, dict(self.headers), body))
        if status < 300:
            receiver.messages.append(json.loads(body))
        receiver.may_answer.wait(60)
        answer = answer(body) if callable(answer) else answer
        answer = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(answer), **receiver.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer)

    do_PUT = do_POST

    def do_CONNECT(self):
        """Play the host that is asked for. Nothing is passed on."""
        self.send_response(200)
        self.end_headers()
        tls = _tls(self.server.receiver.authority, self.path.rpartition(":")[0])
        with tls.wrap_socket(self.connection, server_side=True) as inner:
            _Handler(inner, self.client_address, self.server)

    def log_message(self, *_):
        pass


def _tls(authority, host):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(host).configure_cert(context)
    return context


class JsonReceiver:
    """A webhook at `address`. `messages` has the bodies that got a 2xx status, and `requests` every attempt.

    Set `status`, `answer` and `headers` to change what it says. Clear `may_answer` to have it take a message and
    say nothing. With a trustme `authority` it is also a proxy at `url`, which itself plays every https host.
    """

    def __init__(self, port=0, authority=None):
        self.messages, self.requests, self.authority = [], [], authority
        self.status, self.answer, self.headers = 200, b"", {}
        self.may_answer = threading.Event()
        self.may_answer.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.receiver, self._server.handle_error = self, lambda *_: None
        self.port = self._server.server_port
        self.url, self.address = f"http://127.0.0.1:{self.port}", f"json://127.0.0.1:{self.port}/hook"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()


class MailReceiver:
    """An SMTP server at `address`. `messages` has the parsed mails, and `recipients` who each was for.

    `refused` maps a mailbox to its reply, and `reply` is the one to a whole mail. With a trustme `authority` it
    requires STARTTLS, or speaks TLS from the start if `implicit_tls`. With `login`, it requires that user and password.
    """

    def __init__(self, authority=None, login=None, implicit_tls=False):
        self.messages, self.recipients, self.refused, self.reply = [], [], {}, "250 OK"
        self._tls = authority and _tls(authority, "127.0.0.1")
        self._login, self._implicit_tls = login, implicit_tls

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        tls = self._tls if self._implicit_tls else None
        self._server = self._loop.run_until_complete(
            self._loop.create_server(self._session, "127.0.0.1", 0, ssl=tls)
        )
        self.port = self._server.sockets[0].getsockname()[1]
        self.address = f"mailto://127.0.0.1:{self.port}?from=news@port.example&to=desk@agency.example"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self):
        self._server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for each in sessions:
            each.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    def _session(self):
        from aiosmtpd.smtp import SMTP, AuthResult

        def check(_server, _session, _envelope, _mechanism, given):
            return AuthResult(
                success=(given.login.decode(), given.password.decode()) == self._login, handled=False
            )

        starttls = None if self._implicit_tls else self._tls
        return SMTP(
            self,
            hostname="mail.test",
            tls_context=starttls,
            require_starttls=bool(starttls),
            authenticator=check,
            auth_required=bool(self._login and starttls),
            auth_require_tls=not self._implicit_tls,
        )

    async def handle_RCPT(self, _server, _session, envelope, mailbox, _options):
        if mailbox not in self.refused:
            envelope.rcpt_tos.append(mailbox)
        return self.refused.get(mailbox, "250 OK")

    async def handle_DATA(self, _server, _session, envelope):
        if self.reply.startswith("250"):
            self.recipients.append(envelope.rcpt_tos)
            self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.reply

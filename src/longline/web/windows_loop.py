"""The server's event loop on Windows.

Python's own stops listening for good when a client hangs up before it is accepted (CPython issue 93821). The
selector loop is no way out, since it can start no search processes.
"""

import asyncio
import socket
import sys
from typing import Any

if sys.platform == "win32":
    _CLIENT_HAS_GONE = (59, 64, 1236, 10053, 10054, 10057)  # reset, aborted or no longer connected

    class _Proactor(asyncio.IocpProactor):
        def accept(self, listener: socket.socket) -> "asyncio.Future[Any]":
            return asyncio.ensure_future(self._accept_one_that_stays(listener), loop=self._loop)

        async def _accept_one_that_stays(self, listener: socket.socket) -> Any:
            while True:
                try:
                    return await super().accept(listener)
                except OSError as error:
                    if error.winerror not in _CLIENT_HAS_GONE:
                        raise

    def new_loop() -> asyncio.AbstractEventLoop:
        """Return a loop that goes on listening, and does not log clients that hang up."""
        loop = asyncio.ProactorEventLoop(_Proactor())
        loop.set_exception_handler(_log_unless_client_has_gone)
        return loop

    def _log_unless_client_has_gone(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if getattr(context.get("exception"), "winerror", None) not in _CLIENT_HAS_GONE:
            loop.default_exception_handler(context)

"""Following and stopping long work, such as a crawl, from another thread."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

from longline.logs import get_logger

T = TypeVar("T")

POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not break a wait without a timeout
# Besides Ctrl-C: what a service manager sends. On Windows that is Ctrl-Break.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGBREAK") if hasattr(signal, name)]

_log = get_logger(__name__)


@dataclass(frozen=True, slots=True)
class Progress:
    """How far long work has come in its current stage."""

    stage: str
    done: int = 0
    total: int | None = None
    kept: int | None = None


@dataclass(frozen=True, slots=True)
class Control:
    """The caller's handle on long work: a callback for its progress, and an event that stops it."""

    report: Callable[[Progress], None] = lambda _: None  # called from the work's own thread
    stop: threading.Event = field(default_factory=threading.Event)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Run `work` on a thread of its own, so that a caller with an event loop, like a notebook, can too.

        Ctrl-C asks the work to stop, and is raised once it has; a second Ctrl-C does not wait.
        """
        future = start_thread(lambda: asyncio.run(work))
        try:
            _wait_for(future)
        except KeyboardInterrupt:
            self.stop.set()
            _wait_for(future)
            if error := future.exception():
                _log.warning("the work failed while it was stopping: %s", error)
            raise
        return future.result()


def start_thread(work: Callable[[], T]) -> Future[T]:
    """Run `work` on a daemon thread, and return the future of its result.

    Unlike an executor's thread, it does not keep the process alive: all of Longline's work may be killed.
    """
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="longline-job", daemon=True).start()
    return future


def _wait_for(future: Future[T]) -> None:
    while not future.done():
        wait([future], timeout=POLL_SECONDS)

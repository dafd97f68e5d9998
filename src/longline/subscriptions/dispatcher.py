"""The dispatcher, which sends digests and retries for as long as a server or a watch runs."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from functools import partial

from longline.errors import LonglineError, UnknownTopicError
from longline.logs import get_logger, log_failure
from longline.runner.control import start_thread
from longline.runtime import Runtime
from longline.store.subscriptions import topics_with_news
from longline.subscriptions.registry import CONSUMER
from longline.subscriptions.rounds import send_in_turn

TICK_SECONDS = 5.0
STOP_SECONDS = 5.0  # for a message that is on its way; cutting one off only repeats it

_log = get_logger(__name__)


class Dispatcher:
    """A thread that gives each topic that has news, or `only` one, a round of sending every few seconds."""

    def __init__(self, runtime: Runtime, only: str | None = None) -> None:
        self._runtime = runtime
        self._only = only
        self._rounds: dict[str, Future[None]] = {}
        self._told: dict[
            str, set[str]
        ] = {}  # what the log has been told of each topic, so that it is told once
        self._minute = 0.0  # of the last look
        self._waiting: set[str] = set()  # the topics that then had only digests waiting
        self._closed = threading.Event()
        self._ticking = start_thread(self._run)

    def close(self) -> None:
        self._closed.set()
        self._ticking.result()
        wait(self._rounds.values(), STOP_SECONDS)

    def _run(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            try:
                names = self._names_due()
            except LonglineError as error:
                self._tell("", [str(error)])
                continue
            for name in (name for name in names if self._only in (None, name)):
                # In a thread of its own, or one topic's slow address would hold up another's digest.
                if name not in self._rounds or self._rounds[name].done():
                    self._rounds[name] = start_thread(partial(self._send, name))
                    log_failure(self._rounds[name], _log, f"sending the news of {name}")

    def _names_due(self) -> list[str]:
        """Return the topics that need a round. Digests go by the minute, so one a minute will do for those."""
        with self._runtime.database().read() as connection:
            only_digests = topics_with_news(connection, CONSUMER)
        before, self._minute = self._minute, time.time() // 60
        names = [
            name
            for name in only_digests
            if before != self._minute or not (only_digests[name] and name in self._waiting)
        ]
        self._waiting = {name for name, is_so in only_digests.items() if is_so}
        return names

    def _send(self, name: str) -> None:
        try:
            home = self._runtime.home.last_valid_settings()
            self._tell(name, send_in_turn(self._runtime.topic(name), home, self._closed).failures)
        except UnknownTopicError:
            pass  # its file is gone
        except (LonglineError, OSError) as error:
            self._tell(name, [str(error)])

    def _tell(self, name: str, problems: Sequence[str]) -> None:
        for problem in set(problems) - self._told.get(name, set()):
            _log.warning("%s", f"{name}: {problem}" if name else problem)
        self._told[name] = set(problems)

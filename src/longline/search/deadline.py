"""Deadlines for searches. A search calls a checkpoint between its steps, which raises to end it early."""

import time
from collections.abc import Callable

from longline.errors import LonglineError
from longline.messages import Message

Checkpoint = Callable[[], None]

SEARCH_SECONDS = 15.0  # after which a reader's search is stopped
SHORT_CPU_SECONDS = 0.3  # twenty times what a page of results takes
# Past this a search is long from the start, since no checkpoint can interrupt one call to the index.
MAX_SHORT_QUERY_LENGTH = 200


class DeadlineError(LonglineError):
    """The server gave a request all the time that it can spare."""


class LongSearchError(Exception):
    """The search is too much work to run among the short ones, and must be asked again as a long one."""


def no_deadline() -> None:
    """Do nothing: this is the checkpoint of a search that may take as long as it needs."""


def while_short(checkpoint: Checkpoint) -> Checkpoint:
    """Return a checkpoint that also raises LongSearchError, once this thread has used a short search's CPU time."""
    spent_at = time.thread_time() + SHORT_CPU_SECONDS

    def check() -> None:
        checkpoint()
        if time.thread_time() > spent_at:
            raise LongSearchError

    return check


class Deadline:
    """The time that one request's search may take."""

    def __init__(self, seconds: float, is_long: bool) -> None:
        self.is_long = is_long  # it has a place among the long searches
        self._seconds = seconds
        self._started_at = time.monotonic()
        self._is_abandoned = False

    def renew(self) -> None:
        """Start the time afresh."""
        self._started_at = time.monotonic()

    def abandon(self) -> None:
        """Make the next check fail, because nobody waits for the answer any more."""
        self._is_abandoned = True

    def check(self) -> None:
        """Raise DeadlineError if the time is up or the search was abandoned."""
        if self._is_abandoned or time.monotonic() - self._started_at > self._seconds:
            raise DeadlineError(
                Message(
                    "search-timed-out",
                    "the search took more than {seconds} s; ask for fewer words or fewer results",
                    seconds=format(self._seconds, "g"),
                )
            )

"""A crawler's work on one leased host."""

import asyncio
import time

from longline.fetch.host import PoliteHost
from longline.fetch.results import Failure, Result
from longline.jobs.crawl.ledger import Standing
from longline.store.leases import Pace

# Claims run ahead of commits by a small share of the pages fetched so far. Early on, when each page
# teaches most, the order stays exact; later, batches are large enough to be cheap.
LOOKAHEAD_SHARE = 1 / 16
MAX_LOOKAHEAD = 128
LOOKAHEAD_SECONDS = 2.0
TENURE_SECONDS = 5.0  # after which a host that others want is let go
MAX_FAILURES_IN_A_ROW = 20  # then the host is left for the next run


class Lane:
    def __init__(self, host: PoliteHost, connections: int) -> None:
        self.host = host
        self.tasks: dict[int, asyncio.Task[None]] = {}  # unfinished, by page
        self.finished = 0  # since the last turn
        self.leaving = False
        self._connections = connections
        self._opened = time.monotonic()

    def standing(self, fetched: int) -> Standing:
        pacer = self.host.pacer
        ahead = min(fetched * LOOKAHEAD_SHARE, MAX_LOOKAHEAD)
        if pacer.delay:
            ahead = min(ahead, LOOKAHEAD_SECONDS / pacer.delay - self._connections)
        room = self._connections + max(0, int(ahead)) - len(self.tasks)
        return Standing(
            Pace(pacer.last_request, pacer.paused_until), frozenset(self.tasks), room, self.leaving
        )

    def runs_dry_within(self, seconds: float) -> bool:
        pacer = self.host.pacer
        busy_for = pacer.next_allowed - time.time() + len(self.tasks) * pacer.delay
        return self.finished >= len(self.tasks) and busy_for < seconds

    def yield_if_due(self) -> None:
        self.leaving |= time.monotonic() - self._opened > TENURE_SECONDS

    def abandon(self) -> None:
        """Send no more requests. Pages not yet asked for stay in the frontier."""
        self.leaving = True
        self.host.pacer.close()


class Outages:
    """The hosts that this run has given up on, each with the reason."""

    def __init__(self) -> None:
        self.reasons: dict[str, str] = {}
        self._failures: dict[str, int] = {}

    def note(self, host: str, result: Result) -> None:
        if not (isinstance(result, Failure) and result.host_at_fault):
            self._failures.pop(host, None)
            return
        self._failures[host] = self._failures.get(host, 0) + 1
        if self._failures[host] >= MAX_FAILURES_IN_A_ROW:
            self.reasons[host] = result.decision.reason

    def note_rest(self, host: str, until: float) -> None:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(until))
        self.reasons[host] = f"it asks not to be visited again before {when}"

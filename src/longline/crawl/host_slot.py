"""A crawler's state for each leased host, and the hosts that its run has given up on."""

import asyncio
import time
from collections import Counter
from collections.abc import Coroutine, Mapping
from typing import Any

from longline.crawl.scheduler import SlotState
from longline.fetch.host import PoliteHost
from longline.fetch.results import Failure, FetchResult
from longline.logs import get_logger
from longline.messages import Message
from longline.store.leases import Pace
from longline.store.page_rows import PageRow

LOOKAHEAD_SECONDS = 2.0  # of work that is claimed ahead for one host
MIN_HOLD_SECONDS = 5.0  # after which a host that others want is let go
MAX_FAILURES_IN_A_ROW = 20  # then the host is left for the next run


_log = get_logger(__name__)


class HostSlot:
    """The tasks and the pace of one host whose lease the crawler holds."""

    def __init__(self, host: PoliteHost, connections: int) -> None:
        self.host = host
        self.tasks: dict[int, asyncio.Task[None]] = {}  # unfinished, by page
        self.finished = 0  # since the last commit
        self.leaving = False
        self._connections = connections
        self._delay = host.pacer.delay  # the owner's, before robots.txt may lengthen it
        self._last_claim = (0.0, 0.0)
        self._opened = time.monotonic()

    def start(self, page: PageRow, visit: Coroutine[Any, Any, None]) -> None:
        self.tasks[page.id] = asyncio.create_task(visit)
        self._last_claim = time.monotonic(), page.priority

    def state(self, lookahead: int) -> SlotState:
        """Return what the scheduler needs to know, with room for up to `lookahead` claims in advance."""
        pacer = self.host.pacer
        if pacer.delay:
            lookahead = min(lookahead, int(LOOKAHEAD_SECONDS / pacer.delay) - self._connections)
        room = self._connections + max(0, lookahead) - len(self.tasks)
        claimed_at, priority = self._last_claim
        # A stalled host's priority must not hold other hosts back.
        is_moving = self.tasks and time.monotonic() - claimed_at < LOOKAHEAD_SECONDS + self._delay
        pace = Pace(pacer.last_request, pacer.paused_until, pacer.delay if pacer.delay > self._delay else 0.0)
        return SlotState(pace, frozenset(self.tasks), room, self.leaving, priority if is_moving else 0.0)

    def goes_idle_within(self, seconds: float) -> bool:
        """Return whether half of the host's claims are done, and the rest will be within `seconds`."""
        pacer = self.host.pacer
        busy_for = pacer.next_allowed - time.time() + len(self.tasks) * pacer.delay
        return self.finished >= len(self.tasks) and busy_for < seconds

    def yield_if_due(self) -> None:
        """Start to give up a host that others want, once it has been held for long enough."""
        self.leaving |= time.monotonic() - self._opened > MIN_HOLD_SECONDS

    def abandon(self) -> None:
        """Send no more requests. Pages not yet asked for stay in the frontier."""
        self.leaving = True
        self.host.pacer.close()


def is_refusal(result: FetchResult) -> bool:
    """Return whether the server answered 403."""
    return isinstance(result, Failure) and result.status == 403


class RestingHosts:
    """The hosts that this run has given up on, each with the reason."""

    def __init__(self, known: Mapping[str, Message]) -> None:
        self.reasons = dict(known)
        self.failed_logins: dict[str, Message] = {}
        self._failures: dict[str, int] = {}
        self._refusals: Counter[str] = Counter()

    def note(self, host: str, result: FetchResult) -> None:
        """Count a host's failures in a row, and give it up when they are too many."""
        if not (isinstance(result, Failure) and result.host_at_fault):
            self._failures.pop(host, None)
            return
        self._failures[host] = self._failures.get(host, 0) + 1
        if self._failures[host] >= MAX_FAILURES_IN_A_ROW:
            self._leave(host, result.decision.reason)

    def suspects_ban(self, host: str, result: FetchResult) -> bool:
        """Count a host's 403s in a row, and return whether it is time to check for a ban.

        They may also come from only a closed part of the site.
        """
        self._refusals[host] = self._refusals[host] + 1 if is_refusal(result) else 0
        return self._refusals[host] % MAX_FAILURES_IN_A_ROW == 0 and is_refusal(result)

    def note_ban(self, host: str) -> None:
        reason = Message("host-banned", "it refuses every request with 403; a longer crawl.delay may help")
        self._leave(host, reason)

    def note_failed_login(self, host: str, cause: Message) -> None:
        self.failed_logins[host] = Message("host-login-failed", "the login failed: {cause}", cause=cause)
        self._leave(host, self.failed_logins[host])

    def note_rest(self, host: str, until: float) -> None:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(until))
        reason = Message("host-resting-until", "it asks not to be visited again before {when}", when=when)
        self._leave(host, reason)

    def _leave(self, host: str, reason: Message) -> None:
        if host not in self.reasons:
            _log.warning("%s is left for a later run: %s", host, reason)
        self.reasons[host] = reason

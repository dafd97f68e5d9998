"""The holders of leases. A holder is one fetcher, from its start to its end or to an outage."""

import os
import socket
from collections.abc import Collection
from uuid import uuid4

import psutil
from sqlalchemy import ColumnElement, bindparam, insert, select, tuple_, update

from longline.errors import LostLeaseError
from longline.messages import Message
from longline.store.schema import holders
from longline.store.sql import Tables

LEASE_SECONDS = 30.0
# Seconds by which machines' clocks may differ. A time further ahead was written by a wrong clock.
MAX_SKEW = 600.0
CLOCK_SLACK = 2.0  # seconds by which two readings of one process's start may differ

IS_OPEN = holders.c.lease_until > 0

_ENDED = {"lease_until": 0, "allowance": holders.c.spent}  # what it has not spent goes back to its run
_RENEW = update(holders).where(holders.c.holder == bindparam("name"), IS_OPEN)
_LEASES = select(holders.c.holder, holders.c.lease_until).where(IS_OPEN)


def _machine() -> str:
    # Containers can share a host name, but not their view of process ids.
    namespace = os.stat("/proc/self/ns/pid").st_ino if psutil.LINUX else 0  # noqa: PTH116
    return f"{socket.gethostname()}/{namespace}"


def new_holder() -> str:
    """Return a unique name for a holder, which says in which process and on which machine it runs."""
    return f"{_machine()} {os.getpid()} {psutil.Process().create_time()} {uuid4().hex[:8]}"


def is_dead(holder: str) -> bool:
    """Return True only if a holder's process has certainly ended.

    A holder on another machine cannot be checked, and is replaced when its lease runs out.
    """
    machine, pid, started, _ = holder.rsplit(" ", 3)
    if machine != _machine():
        return False
    try:
        process = psutil.Process(int(pid))
        is_another = abs(process.create_time() - float(started)) > CLOCK_SLACK
        return is_another or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False


class Holders(Tables):
    """The table of holders, which all topics share.

    A lease that has run out lasts until someone ends it. Renewing and ending both lock its row, so a transaction
    that has renewed a lease commits before any of its hosts can be taken.
    """

    def add(self, holder: str, run: int, now: float) -> None:
        row = {
            "topic": self._topic,
            "run": run,
            "lease_until": now + LEASE_SECONDS,
            "allowance": 0,
            "spent": 0,
        }
        self._connection.execute(insert(holders), {"holder": holder, **row})

    def renew(self, holder: str, now: float) -> None:
        """Extend a holder's lease, or raise LostLeaseError if it has been ended."""
        if not self._connection.execute(
            _RENEW, {"name": holder, "lease_until": now + LEASE_SECONDS}
        ).rowcount:
            raise LostLeaseError(
                Message(
                    "lease-lost",
                    "a fetcher was out of touch with the database for too long, and its hosts have gone to others",
                )
            )

    def end(self, holder: str | None) -> None:
        """End one holder's lease or, with None, everyone's."""
        chosen = IS_OPEN if holder is None else holders.c.holder == holder
        self._connection.execute(update(holders).where(chosen).values(_ENDED))

    def live(self, now: float) -> list[str]:
        """Return the topic's holders that are still at work, in order."""
        leases = self._leases(holders.c.topic == self._topic)
        return sorted(holder for holder, until in leases.items() if not _has_lapsed(holder, until, now))

    def end_lapsed(self, now: float, among: Collection[str] | None = None) -> set[str]:
        """End the leases that have run out or whose processes have died, and return the other holders.

        It looks at the topic's holders, or else at the given ones.
        """
        chosen = holders.c.topic == self._topic if among is None else self._among(holders.c.holder, among)
        leases, ended = self._leases(chosen), list[str]()
        if lapsed := [each for each in leases.items() if _has_lapsed(*each, now)]:
            unrenewed = select(holders.c.holder).where(
                tuple_(holders.c.holder, holders.c.lease_until).in_(lapsed)
            )
            ended += self._connection.scalars(unrenewed.with_for_update(skip_locked=True))
            self._connection.execute(
                update(holders).where(self._among(holders.c.holder, ended)).values(_ENDED)
            )
        return set(leases).difference(ended)

    def _leases(self, condition: ColumnElement[bool]) -> dict[str, float]:
        return dict(self._connection.execute(_LEASES.where(condition)).all())


def _has_lapsed(holder: str, lease_until: float, now: float) -> bool:
    return not now < lease_until < now + MAX_SKEW or is_dead(holder)

"""Short leases on hosts. Only a host's holder fetches from it, whatever the topic or machine."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import select, update

from longline.store.holders import MAX_SKEW, Holders
from longline.store.schema import hosts
from longline.store.sql import Tables

WANT_SECONDS = 5.0  # a crawler that asked for a held host is first in the queue for this long

_UNWANTED = {"wanted_by": None, "wanted_at": 0.0}


class Pace(NamedTuple):
    """A host's recent requests and pauses, which its next holder must know to stay polite."""

    last_request: float = 0.0
    paused_until: float = 0.0
    delay: float = 0.0  # the Crawl-delay of its robots.txt


class Leases(Tables):
    """The table of hosts and their holders, which all topics share."""

    def held(self, holder: str, now: float) -> dict[str, bool]:
        """Return a holder's hosts, each with whether another crawler waits for it."""
        query = select(hosts.c.host, hosts.c.wanted_at).where(hosts.c.holder == holder)
        return {host: _is_recent(wanted_at, now) for host, wanted_at in self._connection.execute(query)}

    def holders_of(self, wanted: Collection[str]) -> dict[str, str | None]:
        """Return the last holder of each of these hosts that is known, unless it has let go."""
        query = select(hosts.c.host, hosts.c.holder).where(self._among(hosts.c.host, wanted))
        return dict(self._connection.execute(query).all())

    def take(self, wanted: Collection[str], holder: str, now: float) -> dict[str, Pace]:
        """Lease those of the hosts that are free and return their paces. Queue for the others.

        A host that another transaction is writing is passed over, so this does not wait for it.
        """
        if not wanted:
            return {}
        if unknown := sorted(set(wanted).difference(self.holders_of(wanted))):
            blank = [{"host": host, **Pace()._asdict(), **_UNWANTED} for host in unknown]
            self._connection.execute(self._insert(hosts).on_conflict_do_nothing(), blank)
        query = select(hosts).where(self._among(hosts.c.host, wanted)).with_for_update(skip_locked=True)
        rows = {row.host: row for row in self._connection.execute(query)}
        others = {row.holder for row in rows.values() if row.holder}
        at_work = Holders(self._connection, self._topic).end_lapsed(now, others) if others else ()
        taken, queued = {}, {}
        for row in filter(None, map(rows.get, wanted)):
            if row.wanted_by not in (None, holder) and _is_recent(row.wanted_at, now):
                continue
            if row.holder in at_work:
                queued[row.host] = {"wanted_by": holder, "wanted_at": now}
                continue
            # A holder that never let go may have sent a request just now.
            last_request = min(now, row.last_request) if row.holder is None else now
            asked_until = last_request + row.delay if row.delay else 0.0
            paused_until = row.paused_until - max(0.0, row.last_request - now)  # its clock was ahead
            taken[row.host] = Pace(last_request, max(paused_until, asked_until), row.delay)
        leased = {host: {**pace._asdict(), "holder": holder, **_UNWANTED} for host, pace in taken.items()}
        self._update(hosts, queued | leased)
        return taken

    def note_paces(self, paces: Mapping[str, Pace]) -> None:
        """Store the paces of held hosts, for whoever takes them over after a crash."""
        self._update(hosts, {host: pace._asdict() for host, pace in paces.items()})

    def release(self, paces: Mapping[str, Pace]) -> None:
        """Give these hosts up, and store their paces for the next holder."""
        self._update(hosts, {host: {**pace._asdict(), "holder": None} for host, pace in paces.items()})

    def release_all(self, holder: str, now: float) -> None:
        """Give up every host that a holder still has, and end its lease."""
        Holders(self._connection, self._topic).end(holder)
        self._connection.execute(
            update(hosts).where(hosts.c.holder == holder).values(holder=None, last_request=now)
        )

    def forget_holders(self) -> None:
        """Clear all leases. This is for a copy of the database, which no crawler knows of."""
        Holders(self._connection, self._topic).end(None)
        self._connection.execute(update(hosts).values(holder=None))


def _is_recent(wanted_at: float, now: float) -> bool:
    return now - WANT_SECONDS < wanted_at < now + MAX_SKEW

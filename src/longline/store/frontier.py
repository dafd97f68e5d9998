"""The frontier: the pages that wait to be fetched, in a queue per host."""

import math
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

from sqlalchemy import bindparam, case, delete, func, insert, or_, select, true

from longline.logs import get_logger
from longline.messages import Message
from longline.model import Decision, Outcome, PageKind, Position, ScoredLink
from longline.store.links import Links
from longline.store.packing import unpack_targets
from longline.store.pages import PAGE_ROWS, PageRow, Pages
from longline.store.schema import pages, queues
from longline.store.sql import Tables, Values, among_ids
from longline.urls import host_of

QUEUED = Decision(Outcome.QUEUED, Message("frontier-queued", "it waits to be fetched"))
MATERIAL_CHANGE = 1.1  # a score is rewritten only if it changes by this factor
URGENT = 1e9  # a page with a priority above this goes ahead of the backlog, whatever its position
WITNESS_PRIORITY = 100 * URGENT
# Seconds. A retry waits far less, so a waiting page that is due later was timed by a wrong clock.
MAX_DEFERRAL = 60.0
# These outcomes follow from a page's position alone, and change with it.
BY_POSITION = (Outcome.QUEUED, Outcome.TOO_DEEP, Outcome.UNPROMISING)

_ACTION, _TRAP = Outcome.ACTION, Outcome.TRAP  # looking a member up is slow, and every link needs these
_KNOWN = select(
    pages.c.id, pages.c.depth, pages.c.tunnel, pages.c.score, pages.c.waiting, pages.c.outcome
).where(among_ids(pages.c.id))
_WAITING = pages.c.waiting == true()
_NEXT_UP = (
    PAGE_ROWS.where(pages.c.topic == bindparam("topic"), pages.c.host == bindparam("host"), _WAITING)
    .where(or_(pages.c.due_at.is_(None), ~pages.c.due_at.between(bindparam("soon"), bindparam("late"))))
    .where(pages.c.priority < bindparam("below"))
    .order_by(pages.c.priority.desc(), pages.c.found_at)
    .limit(bindparam("limit"))
)


_log = get_logger(__name__)


class Policy(Protocol):
    """The rules that order the frontier and keep pages out of it."""

    def priority(self, position: Position) -> float:
        """Return the priority of a page at this position. A higher one is fetched first."""

    def refusal(self, position: Position) -> Decision | None:
        """Return why a page at this position is not to be fetched, or None if it may be."""


class Offer(NamedTuple):
    """The links that one page offers to the frontier, with the depth and tunnel at which they lie."""

    referrer: int | None
    depth: int
    tunnel: int
    scored_links: Iterable[ScoredLink]
    is_new: bool = False  # a page that is unknown so far has newly appeared, and is no backlog


@dataclass(slots=True)
class _Candidate:
    scored_link: ScoredLink
    referrer: int | None
    depth: int
    tunnel: int
    is_new: bool


class Frontier(Tables):
    """A topic's waiting pages, and the table of the hosts that have any."""

    def offer(self, offers: Iterable[Offer], policy: Policy) -> None:
        """Add the offered links' pages. A known page is written only for a shorter path or a better score.

        The score must be better by MATERIAL_CHANGE. A known page is also freed when a link to it is no longer
        a trap's, and stopped when one turns out to be an action.
        """
        if not (candidates := _best_of_each(offers)):
            return
        moves: dict[int, Position] = {}
        freed: dict[int, Values] = {}
        actions: dict[int, Decision] = {}
        for page, depth, tunnel, score, waiting, outcome in self._for_ids(_KNOWN, candidates):
            new = candidates.pop(page)
            refusal = new.scored_link.refusal
            if is_freed := outcome == _TRAP and not refusal:
                freed[page] = QUEUED._asdict()
            elif (
                refusal and refusal.outcome is _ACTION and depth and outcome not in (_ACTION, Outcome.REMOVED)
            ):
                actions[page] = refusal
            is_nearer = new.depth < depth or new.tunnel < tunnel
            if is_freed or is_nearer or (waiting and new.scored_link.score > score * MATERIAL_CHANGE):
                moves[page] = Position(
                    min(depth, new.depth), min(tunnel, new.tunnel), max(score, new.scored_link.score)
                )
        self._add(candidates.values(), policy)
        self._update(pages, freed | self._stop_actions(actions))
        self.move(moves, policy)

    def _stop_actions(self, actions: Mapping[int, Decision]) -> dict[int, Values]:
        """Return the columns that stop fetching known pages to which a link now looks like an action.

        A stored list page is spared, since a form's "Cancel" often only leads back to one.
        """
        return {
            page: {"waiting": False, "due_at": None}
            | ({"problem": actions[page].reason} if row.has_document else actions[page]._asdict())
            for page, row in Pages(self._connection, self._topic).get(actions).items()
            if row.kind != PageKind.LIST or not row.has_document
        }

    def _add(self, candidates: Iterable[_Candidate], policy: Policy) -> None:
        now = time.time()
        rows: list[dict[str, Any]] = []
        for order, candidate in enumerate(candidates):
            scored_link = candidate.scored_link
            position = Position(candidate.depth, candidate.tunnel, scored_link.score)
            outcome, reason = scored_link.refusal or policy.refusal(position) or QUEUED
            if outcome is not Outcome.QUEUED:
                _log.info("%s is %s: %s", scored_link.url, outcome, reason)
            rows.append(
                {
                    "id": scored_link.id,
                    "topic": self._topic,
                    "url": scored_link.url,
                    "host": host_of(scored_link.url),
                    "depth": position.depth,
                    "tunnel": position.tunnel,
                    "score": position.score,
                    "priority": policy.priority(position),
                    "found_at": now + order * 1e-6,  # ties go in the order in which the links stand
                    "referrer": candidate.referrer,
                    "parent": candidate.referrer if scored_link.is_attached else None,
                    "anchor": scored_link.anchor,
                    "listed_day": scored_link.day,
                    "kind": str(scored_link.kind),
                    "waiting": outcome is Outcome.QUEUED,
                    "outcome": str(outcome),
                    "reason": reason,
                    "is_new": candidate.is_new,
                }
            )
        if rows:
            self._connection.execute(insert(pages), sorted(rows, key=itemgetter("id")))
        self._update_queues((row["host"], row["priority"]) for row in rows if row["waiting"])

    def move(self, positions: Mapping[int, Position], policy: Policy) -> None:
        """Give pages new positions. A lesser depth is passed on to all that a page leads to."""
        table = Pages(self._connection, self._topic)
        moves = {row: positions[row.id] for row in table.get(positions).values()} if positions else {}
        while moves:
            changes = {row: _columns_at(row, position, policy) for row, position in moves.items()}
            self._update(pages, {row.id: columns for row, columns in changes.items()})
            self._update_queues((row.host, new["priority"]) for row, new in changes.items() if new["waiting"])
            onward = self._onward({row.id: new.depth for row, new in moves.items() if new.depth < row.depth})
            nearer = (
                (row for row in table.get(onward).values() if onward[row.id] < row.depth) if onward else ()
            )
            moves = {row: row.position._replace(depth=onward[row.id]) for row in nearer}

    def _onward(self, depths: Mapping[int, int]) -> dict[int, int]:
        """Return the least depth that these pages, at these depths, give each page they link to."""
        onward: dict[int, int] = {}
        for source in Links(self._connection, self._topic).of_pages(depths) if depths else ():
            depth = depths[source.id] + (not source.is_redirect)
            for target in unpack_targets(source.targets):
                onward[target] = min(depth, onward.get(target, depth))
        return onward

    def requeue(self, changes: Mapping[PageRow, Values]) -> None:
        """Make pages wait again, due at once, and set the given columns."""
        due = {"waiting": True, "due_at": time.time()}
        self._update(pages, {row.id: {**due, **values} for row, values in changes.items()})
        self._update_queues(
            (row.host, values.get("priority", row.priority)) for row, values in changes.items()
        )

    def _update_queues(self, waiting: Iterable[tuple[str, float]]) -> None:
        """Enter the hosts of newly waiting pages in the queues, or raise their best priority."""
        best: dict[str, float] = {}
        for host, rank in waiting:
            best[host] = max(rank, best.get(host, rank))
        if best:
            statement = self._insert(queues)
            higher = case(
                (statement.excluded.best > queues.c.best, statement.excluded.best), else_=queues.c.best
            )
            self._connection.execute(
                statement.on_conflict_do_update(index_elements=["topic", "host"], set_={"best": higher}),
                [{"topic": self._topic, "host": host, "best": best[host]} for host in sorted(best)],
            )

    def next_up(
        self, host: str, limit: int, taken: Collection[int], now: float, below: float = math.inf
    ) -> list[PageRow]:
        """Return a host's best waiting pages that are due, not `taken`, and `below` a priority."""
        values = {"topic": self._topic, "host": host, "limit": limit + len(taken), "below": below}
        values |= {"soon": math.nextafter(now, math.inf), "late": now + MAX_DEFERRAL}
        rows = self._connection.execute(_NEXT_UP, values).all()
        return [PageRow._make(row) for row in rows if row[0] not in taken][:limit]

    def review_queue(self, host: str) -> bool:
        """Bring a host's best priority up to date, and return whether any of its pages waits."""
        best = self._connection.scalar(
            select(func.max(pages.c.priority)).where(
                pages.c.topic == self._topic, pages.c.host == host, _WAITING
            )
        )
        if best is None:
            self._connection.execute(
                delete(queues).where(queues.c.topic == self._topic, queues.c.host == host)
            )
        else:
            self._upsert(queues, [{"topic": self._topic, "host": host, "best": best}])
        return best is not None

    def best_hosts(self, limit: int, apart_from: Collection[str]) -> list[str]:
        """Return the hosts whose best waiting pages have the highest priority."""
        query = select(queues.c.host).where(
            queues.c.topic == self._topic, ~self._among(queues.c.host, apart_from)
        )
        return list(self._connection.scalars(query.order_by(queues.c.best.desc()).limit(limit)))

    def host_count(self) -> int:
        """Count the hosts that have pages waiting."""
        return self._connection.scalar(select(func.count()).where(queues.c.topic == self._topic)) or 0

    def size(self) -> int:
        return (
            self._connection.scalar(select(func.count()).where(pages.c.topic == self._topic, _WAITING)) or 0
        )


def _best_of_each(offers: Iterable[Offer]) -> dict[int, _Candidate]:
    """Merge the offers into one candidate per page, with its shortest path and its best link."""
    candidates: dict[int, _Candidate] = {}
    for referrer, depth, tunnel, scored_links, is_new in offers:
        for scored_link in scored_links:
            if (other := candidates.get(scored_link.id)) is None:
                candidates[scored_link.id] = _Candidate(scored_link, referrer, depth, tunnel, is_new)
                continue
            other.is_new |= is_new
            if depth < other.depth or tunnel < other.tunnel:
                other.depth, other.tunnel = min(other.depth, depth), min(other.tunnel, tunnel)
            if scored_link != other.scored_link and _rank(scored_link) > _rank(other.scored_link):
                other.scored_link, other.referrer = scored_link, referrer
    return candidates


def _rank(scored_link: ScoredLink) -> tuple[bool, bool, float]:
    """Return the key by which one of two links to a page wins: an action always does, and a trap never."""
    outcome = scored_link.refusal and scored_link.refusal.outcome
    return outcome is _ACTION, outcome is not _TRAP, scored_link.score


def priority_at(row: PageRow, position: Position, policy: Policy) -> float:
    """Return a page's priority at a new position. One that is waiting as urgent keeps its place."""
    return row.priority if row.waiting and row.priority > URGENT else policy.priority(position)


def _columns_at(row: PageRow, position: Position, policy: Policy) -> dict[str, Any]:
    columns = {**position._asdict(), "priority": priority_at(row, position, policy), "waiting": row.waiting}
    if row.outcome in BY_POSITION:
        refusal = policy.refusal(position)
        columns |= {"waiting": refusal is None, **(refusal or QUEUED)._asdict()}
    return columns

"""The frontier: the pages that wait to be fetched, in a queue per host."""

import math
import time
from collections.abc import Collection, Iterable, Mapping
from functools import reduce
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

from sqlalchemy import bindparam, func, insert, or_, select, true

from longline.logs import get_logger
from longline.messages import Message
from longline.model import Decision, Outcome, PageKind, Position
from longline.store.inbox import Inbox
from longline.store.links import Links
from longline.store.offers import Candidate, Offer, best_of_each
from longline.store.packing import unpack_targets
from longline.store.page_rows import PageRow
from longline.store.pages import PAGE_ROWS, Pages
from longline.store.queues import Queues
from longline.store.schema import pages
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


class Move(NamedTuple):
    """A page's new position, as it goes through the inbox. Without a score, the page keeps its own."""

    id: int
    depth: int
    tunnel: int
    score: float | None

    def applied_to(self, old: Position) -> Position:
        """Return the new position. A shorter way that has been found meanwhile stands."""
        score = old.score if self.score is None else self.score
        return Position(min(self.depth, old.depth), min(self.tunnel, old.tunnel), score)


class Frontier(Tables):
    """A topic's waiting pages.

    While fetchers commit side by side, what concerns another's hosts goes through the `Inbox`.
    """

    writer: str | None = None  # the fetcher whose transaction this is

    def offer(self, offers: Iterable[Offer], policy: Policy, at_once: Iterable[int] | None = None) -> None:
        """Add the offered links' pages. A known page is written only for a shorter path or a better score.

        The score must be better by MATERIAL_CHANGE. A known page is also freed when a link to it is no longer
        a trap's, and stopped when one turns out to be an action.

        If `at_once` names the pages that this transaction goes on to read, the others may go through the inbox.
        """
        if not (candidates := best_of_each(offers)):
            return
        new_pages = dict(candidates)
        moves: dict[int, Position] = {}
        freed: dict[int, Values] = {}
        actions: dict[int, Decision] = {}
        for page, depth, tunnel, score, waiting, outcome in self._for_ids(_KNOWN, candidates):
            new = new_pages.pop(page)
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
        if at_once is not None and self._postponed:
            needed = set(at_once)
            written = {
                page: candidates[page] for page in (*new_pages, *moves, *actions) if page not in needed
            }
            for page, of_kind in product(self._post(written), (new_pages, moves, freed, actions)):
                of_kind.pop(page, None)  # type: ignore[attr-defined]
        self._add(new_pages.values(), policy)
        self._update(pages, freed | self._stop_actions(actions))
        self._move({row: moves[row.id] for row in self._rows(moves)}, policy)

    def _post(self, candidates: Mapping[int, Candidate]) -> list[int]:
        """Send on those of the candidates that are another fetcher's to write, and return them."""
        inbox = Inbox(self._connection, self._topic)
        hosts = {page: host_of(each.scored_link.url) for page, each in candidates.items()}
        recipients = inbox.recipients(set(hosts.values()), self.writer)
        posted = [page for page, host in hosts.items() if host in recipients]
        inbox.post("links", ((recipients[hosts[page]], candidates[page].to_json()) for page in posted))
        return posted

    def deliver(self, policy: Policy) -> None:
        """Take in the oldest letters that wait for this writer."""
        items = Inbox(self._connection, self._topic).take(self.writer)
        self.offer(map(Offer.from_json, items["links"]), policy, at_once=())
        self.move(map(Move._make, items["moves"]), policy)

    def _rows(self, ids: Collection[int]) -> Iterable[PageRow]:
        return Pages(self._connection, self._topic).get(ids).values() if ids else ()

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

    def _add(self, candidates: Iterable[Candidate], policy: Policy) -> None:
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

    def move(self, moves: Iterable[Move], policy: Policy) -> None:
        """Give pages new positions. A lesser depth is passed on to all that a page leads to."""
        by_page: dict[int, list[Move]] = {}
        for move in moves:
            by_page.setdefault(move.id, []).append(move)
        self._move(self._keep_own({row: by_page[row.id] for row in self._rows(by_page)}), policy)

    def _keep_own(self, moves: Mapping[PageRow, list[Move]]) -> dict[PageRow, Position]:
        """Send on the moves that are another fetcher's to write, and return the positions that the rest give."""
        inbox = Inbox(self._connection, self._topic)
        recipients = inbox.recipients({row.host for row in moves}, self.writer)
        inbox.post(
            "moves",
            ((recipients[row.host], move) for row in moves if row.host in recipients for move in moves[row]),
        )
        return {
            row: reduce(lambda old, move: move.applied_to(old), each, row.position)
            for row, each in moves.items()
            if row.host not in recipients
        }

    def _move(self, moves: Mapping[PageRow, Position], policy: Policy) -> None:
        while moves:
            changes = {row: _columns_at(row, position, policy) for row, position in moves.items()}
            self._update(pages, {row.id: columns for row, columns in changes.items()})
            self._update_queues((row.host, new["priority"]) for row, new in changes.items() if new["waiting"])
            onward = self._onward({row.id: new.depth for row, new in moves.items() if new.depth < row.depth})
            nearer = (row for row in self._rows(onward) if onward[row.id] < row.depth)
            moves = self._keep_own({row: [Move(row.id, onward[row.id], row.tunnel, None)] for row in nearer})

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
        Queues(self._connection, self._topic).enter(waiting)

    def next_up(
        self, host: str, limit: int, taken: Collection[int], now: float, below: float = math.inf
    ) -> list[PageRow]:
        """Return a host's best waiting pages that are due, not `taken`, and `below` a priority."""
        values = {"topic": self._topic, "host": host, "limit": limit + len(taken), "below": below}
        values |= {"soon": math.nextafter(now, math.inf), "late": now + MAX_DEFERRAL}
        rows = self._connection.execute(_NEXT_UP, values).all()
        return [PageRow._make(row) for row in rows if row[0] not in taken][:limit]

    def size(self) -> int:
        return (
            self._connection.scalar(select(func.count()).where(pages.c.topic == self._topic, _WAITING)) or 0
        )


def priority_at(row: PageRow, position: Position, policy: Policy) -> float:
    """Return a page's priority at a new position. One that is waiting as urgent keeps its place."""
    return row.priority if row.waiting and row.priority > URGENT else policy.priority(position)


def _columns_at(row: PageRow, position: Position, policy: Policy) -> dict[str, Any]:
    columns = {**position._asdict(), "priority": priority_at(row, position, policy), "waiting": row.waiting}
    if row.outcome in BY_POSITION:
        refusal = policy.refusal(position)
        columns |= {"waiting": refusal is None, **(refusal or QUEUED)._asdict()}
    return columns

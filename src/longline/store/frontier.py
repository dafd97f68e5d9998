"""The frontier: the pages that wait to be fetched, in a queue per host."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import bindparam, case, delete, func, insert, or_, select, true

from longline.model import Decision, Lead, Outcome
from longline.settings.topic import CrawlSettings
from longline.store.links import Links
from longline.store.packing import unpack_targets
from longline.store.pages import PAGE_ROWS, PageRow, Pages
from longline.store.schema import pages, queues
from longline.store.sql import Tables, Values
from longline.urls import host_of

QUEUED = Decision(Outcome.QUEUED, "it waits to be fetched")
MATERIAL_GAIN = 1.1  # a waiting page's score is rewritten only if it grows by this factor
DEPTH_COST = 1e-6  # of two equally promising pages, the shallower goes first

_WAITING = pages.c.waiting == true()
_NEXT_UP = (
    PAGE_ROWS.where(pages.c.topic == bindparam("topic"), pages.c.host == bindparam("host"), _WAITING)
    .where(or_(pages.c.due_at.is_(None), pages.c.due_at <= bindparam("now")))
    .order_by(pages.c.priority.desc(), pages.c.found_at)
    .limit(bindparam("limit"))
)


class Offer(NamedTuple):
    """The leads that one page gives, and the depth at which they lie."""

    referrer: int | None
    depth: int
    leads: Iterable[Lead]


@dataclass(slots=True)
class _Candidate:
    lead: Lead
    referrer: int | None
    depth: int


def priority(settings: CrawlSettings, score: float, depth: int) -> float:
    if settings.strategy == "best-first":
        return score - DEPTH_COST * depth
    return depth if settings.strategy == "depth-first" else -depth


def too_deep(settings: CrawlSettings, depth: int) -> Decision | None:
    if depth <= settings.depth:
        return None
    return Decision(Outcome.TOO_DEEP, f"it lies more than crawl.depth ({settings.depth}) links from a seed")


class Frontier(Tables):
    def offer(self, offers: Iterable[Offer], settings: CrawlSettings) -> None:
        """Note new pages; of known ones, write only a lesser depth or a materially better score."""
        candidates: dict[int, _Candidate] = {}
        for referrer, depth, leads in offers:
            for lead in leads:
                if (other := candidates.get(lead.id)) is None:
                    candidates[lead.id] = _Candidate(lead, referrer, depth)
                    continue
                other.depth = min(other.depth, depth)
                if lead.score > other.lead.score:
                    other.lead, other.referrer = lead, referrer
        if not candidates:
            return

        known = select(pages.c.id, pages.c.depth, pages.c.score, pages.c.waiting, pages.c.host)
        shallower: dict[int, int] = {}
        better: dict[int, Values] = {}
        raised: list[tuple[str, float]] = []
        for page, depth, score, waiting, host in self._connection.execute(
            known.where(self._among(pages.c.id, candidates))
        ):
            candidate = candidates.pop(page)
            if candidate.depth < depth:
                shallower[page] = candidate.depth
            if waiting and candidate.lead.score > score * MATERIAL_GAIN:
                rank = priority(settings, candidate.lead.score, depth)
                better[page] = {"score": candidate.lead.score, "priority": rank}
                raised.append((host, rank))
        self._update(pages, better)
        self._announce(raised + self._add(candidates.values(), settings))
        self._lift(shallower, settings)

    def _add(self, candidates: Iterable[_Candidate], settings: CrawlSettings) -> list[tuple[str, float]]:
        now = time.time()
        rows: list[dict[str, Any]] = []
        for order, candidate in enumerate(candidates):
            lead, depth = candidate.lead, candidate.depth
            outcome, reason = lead.refusal or too_deep(settings, depth) or QUEUED
            rows.append(
                {
                    "id": lead.id,
                    "topic": self._topic,
                    "url": lead.url,
                    "host": host_of(lead.url),
                    "depth": depth,
                    "score": lead.score,
                    "priority": priority(settings, lead.score, depth),
                    "found_at": now + order * 1e-6,  # ties go in the order in which the links stand
                    "referrer": candidate.referrer,
                    "anchor": lead.anchor,
                    "waiting": outcome is Outcome.QUEUED,
                    "outcome": outcome.value,
                    "reason": reason,
                }
            )
        if rows:
            self._connection.execute(insert(pages), sorted(rows, key=lambda row: row["id"]))
        return [(row["host"], row["priority"]) for row in rows if row["waiting"]]

    def _lift(self, depths: dict[int, int], settings: CrawlSettings) -> None:
        """Give pages a lesser depth, and pass it on to all that they lead to."""
        table, graph = Pages(self._connection, self._topic), Links(self._connection, self._topic)
        while depths:
            lifted = [row for row in table.get(depths).values() if depths[row.id] < row.depth]
            changes: dict[int, dict[str, Any]] = {}
            for row in lifted:
                depth = depths[row.id]
                changes[row.id] = {"depth": depth, "priority": priority(settings, row.score, depth)}
                if row.outcome == Outcome.TOO_DEEP and not too_deep(settings, depth):
                    changes[row.id] |= {"waiting": True, **QUEUED._asdict()}
            self._update(pages, changes)
            self._announce(
                (r.host, changes[r.id]["priority"]) for r in lifted if changes[r.id].get("waiting", r.waiting)
            )
            onward: dict[int, int] = {}
            for source in graph.of_pages(changes):
                depth = depths[source.id] + (not source.is_redirect)
                for target in unpack_targets(source.targets):
                    onward[target] = min(depth, onward.get(target, depth))
            depths = onward

    def requeue(self, changes: Mapping[PageRow, Values]) -> None:
        """Make pages wait again, due at once, and set the given columns."""
        due = {"waiting": True, "due_at": time.time()}
        self._update(pages, {row.id: {**due, **values} for row, values in changes.items()})
        self._announce((row.host, values.get("priority", row.priority)) for row, values in changes.items())

    def _announce(self, waiting: Iterable[tuple[str, float]]) -> None:
        best: dict[str, float] = {}
        for host, rank in waiting:
            best[host] = max(rank, best.get(host, rank))
        if best:
            statement = self._insert(queues)
            higher = case(
                (statement.excluded.best > queues.c.best, statement.excluded.best), else_=queues.c.best
            )
            self._connection.execute(
                statement.on_conflict_do_update(["topic", "host"], set_={"best": higher}),
                [{"topic": self._topic, "host": host, "best": best[host]} for host in sorted(best)],
            )

    def next_up(self, host: str, limit: int, taken: Collection[int], now: float) -> list[PageRow]:
        """The host's best pages that are due, apart from those `taken` already."""
        values = {"topic": self._topic, "host": host, "now": now, "limit": limit + len(taken)}
        rows = self._connection.execute(_NEXT_UP, values)
        return [PageRow._make(row) for row in rows if row[0] not in taken][:limit]

    def review_queue(self, host: str) -> bool:
        """Bring the host's entry up to date. False if no page of it waits."""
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
        query = select(queues.c.host).where(
            queues.c.topic == self._topic, ~self._among(queues.c.host, apart_from)
        )
        return list(self._connection.scalars(query.order_by(queues.c.best.desc()).limit(limit)))

    def size(self) -> int:
        return (
            self._connection.scalar(select(func.count()).where(pages.c.topic == self._topic, _WAITING)) or 0
        )

"""A crawler's dealings with the store: each turn commits a batch, tends the leases and claims more pages."""

import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from longline.focus.scope import Scope
from longline.jobs.crawl.settle import Settled, Settlement, Visit
from longline.runtime import Topic
from longline.store.holders import new_holder
from longline.store.leases import Pace
from longline.store.originals import write_segment
from longline.store.pages import PageRow
from longline.store.topic import Transaction

MAX_HOSTS = 256  # that one crawler works on at once


class Standing(NamedTuple):
    """Where the work on one host stands."""

    pace: Pace
    taken: frozenset[int]  # claimed, and not in this batch or an earlier one
    room: int  # for more claims
    leaving: bool


@dataclass(frozen=True, slots=True)
class Turn:
    settled: list[Settled]
    hosts: dict[str, Pace]  # all that are held now
    claims: list[PageRow]
    contested: set[str]  # held hosts that should be let go soon, for another crawler's or host's sake
    is_over: bool
    budget_left: int


class Ledger:
    def __init__(self, topic: Topic, run: int) -> None:
        self._topic = topic
        self._run = run
        self._scope = Scope(topic.settings)
        self._holder = new_holder()

    def turn(
        self, visits: list[Visit], lanes: Mapping[str, Standing], shunned: Collection[str], claim: bool
    ) -> Turn:
        members = {visit.page.id: visit.original for visit in visits if visit.original}
        addresses = write_segment(self._topic.originals, members)
        with self._topic.store.write() as tx:
            now = time.time()
            held = tx.leases.held(self._holder, now)
            # A host that was lost belongs to another crawler, which fetches these pages itself.
            visits = [visit for visit in visits if visit.page.host in held]
            lanes = {host: lane for host, lane in lanes.items() if host in held}
            settled = (
                Settlement(tx, self._topic, self._scope, now).settle(visits, addresses) if visits else []
            )

            left = tx.runs.spend(self._run, sum(each.counts for each in settled))
            reserved = sum(len(lane.taken) for lane in lanes.values())
            free = (
                left - reserved - tx.leases.reserved_by_others(self._holder, self._run, now) if claim else 0
            )
            lanes = self._release_idle(tx, lanes, is_ending=not claim or left <= 0)
            openings = max(0, min(MAX_HOSTS - len(lanes), free))
            others = tx.frontier.best_hosts(openings + 1, apart_from=[*lanes, *shunned])
            connections = self._topic.settings.crawl.connections
            for host, pace in tx.leases.take(others[:openings], self._holder, self._run, now).items():
                lanes[host] = Standing(pace, frozenset(), connections, leaving=False)

            claims = self._claim(tx, lanes, free, now)
            paces = {host: lane.pace for host, lane in lanes.items()}
            counts = Counter(page.host for page in claims)
            tx.leases.renew(
                paces, {host: len(lane.taken) + counts[host] for host, lane in lanes.items()}, now
            )
        is_full = len(lanes) >= MAX_HOSTS and len(others) > openings
        contested = {host for host in lanes if is_full or held.get(host)}
        is_over = not lanes and (not claim or left <= 0 or not others)
        return Turn(settled, paces, claims, contested, is_over, left)

    def _release_idle(
        self, tx: Transaction, lanes: Mapping[str, Standing], is_ending: bool
    ) -> dict[str, Standing]:
        done = {
            host: lane.pace
            for host, lane in lanes.items()
            if not lane.taken and (not tx.frontier.review_queue(host) or lane.leaving or is_ending)
        }
        tx.leases.release(done)
        return {host: lane for host, lane in lanes.items() if host not in done}

    def _claim(
        self, tx: Transaction, lanes: Mapping[str, Standing], budget: int, now: float
    ) -> list[PageRow]:
        """Each host's best pages; where the budget does not cover them all, the best of those."""
        pages = [
            page
            for host, lane in lanes.items()
            if not lane.leaving and min(lane.room, budget) > 0
            for page in tx.frontier.next_up(host, min(lane.room, budget), lane.taken, now)
        ]
        return sorted(pages, key=lambda page: (-page.priority, page.found_at))[:budget]

    def close(self) -> None:
        with self._topic.store.write() as tx:
            tx.leases.release_all(self._holder, time.time())

"""A fetcher's dealings with the store: committing batches, keeping its leases and claiming pages."""

import math
import random
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from longline.crawl.commit import BatchCommit, CommittedVisit, Visit
from longline.crawl.inbox import deliver_inbox
from longline.crawl.revisits import RevisitPolicy
from longline.focus.policy import FrontierPolicy
from longline.focus.scope import Scope
from longline.model import FileSource, Outcome
from longline.pipeline.parents import source_of
from longline.runner.retry import with_retries_blocking
from longline.runtime import Topic
from longline.store.frontier import URGENT
from longline.store.holders import LEASE_SECONDS, new_holder
from longline.store.leases import Pace
from longline.store.originals import write_segment
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import origin_of, without_fragment

# When the budget will not cover the frontier, a page waits while one with this many times its priority is
# claimed. Otherwise every host would get an equal share of the budget, however barren.
MAX_PRIORITY_RATIO = 4.0
START_SECONDS = 5.0  # within which a cluster's fetchers have usually all started
URGENT_BURST = 10  # due lists that go ahead of a host's backlog; after so many, the two take turns
MAX_UNCOMMITTED_REQUESTS = (
    3  # for one page in a run whose answers were never committed, as when its lease was lost
)


class SlotState(NamedTuple):
    """A snapshot of the fetcher's work on one host, from which the scheduler decides what to claim."""

    pace: Pace
    claimed: frozenset[int]  # claimed, and not committed
    room: int  # for more claims
    leaving: bool
    best_priority: float = 0.0  # the highest priority among its recent claims


class ClaimLimits(NamedTuple):
    """The fetcher's limits on one call to claim."""

    lookahead: int  # the most claims, over all hosts, that may wait for a connection
    resting_hosts: Collection[str]
    is_budget_short: bool  # more pages wait than the run may still fetch


@dataclass(frozen=True, slots=True)
class ClaimResult:
    """The leases that the fetcher holds after it has claimed, and the pages that it is to fetch."""

    hosts: dict[str, Pace]  # all that are held now
    claims: list[PageRow]
    referrers: dict[int, str]  # what each claim's request says of the page that links to it
    contested: set[str]  # held hosts that should be let go soon, for another fetcher's or host's sake
    is_over: bool
    sends_until: float  # without a further claim, since another fetcher may take the hosts soon after


class Scheduler:
    """One fetcher's access to the frontier. Its methods that use the store block."""

    def __init__(self, topic: Topic, run: int, revisits: RevisitPolicy) -> None:
        self._topic = topic
        self._run = run
        self._revisits = revisits
        self._scope = Scope(topic.settings)
        self._policy = FrontierPolicy(topic.settings)
        self._connections = topic.settings.crawl.connections
        self._max_hosts = topic.settings.crawl.max_hosts
        self._holder = ""
        self._all_start_by = time.monotonic() + START_SECONDS
        self._noted_paces: dict[str, Pace] = {}
        self._uncommitted: Counter[int] = Counter()  # requests for each page since it was last committed
        self._urgent_excess: Counter[str] = (
            Counter()
        )  # how far each host's due lists are ahead of its backlog
        with topic.store.read() as tx:
            self._started_at = tx.runs.get(run).started_at

    def open(self) -> None:
        """Begin a new lease, after ending any that an outage has left. Losing it raises LostLeaseError."""
        self.close()
        self._holder = new_holder()
        with self._topic.store.write_beside() as tx:
            tx.holders.add(self._holder, self._run, time.time())

    def close(self) -> None:
        """Release all of this fetcher's hosts, and what is left of its allowance."""
        if self._holder:
            with self._topic.store.write_beside() as tx:
                tx.leases.release_all(self._holder, time.time())
            self._holder = ""

    def topic_under_lease(self) -> Topic:
        """Return the topic with a store that takes no more writes once the present lease is lost."""
        holder = self._holder
        guarded = self._topic.store.guarded(lambda tx: tx.holders.renew(holder, time.time()))
        return replace(self._topic, store=guarded)

    def page(self, page: int) -> PageRow | None:
        with self._topic.store.read() as tx:
            return tx.pages.get([page]).get(page)

    def source_of(self, page: PageRow) -> FileSource:
        with self._topic.store.read() as tx:
            return source_of(tx, tx.pages.get([page.id]).get(page.id, page))

    def note_request(self, page: PageRow) -> None:
        self._uncommitted[page.id] += 1

    def is_given_up(self, page: PageRow) -> bool:
        """Return whether the page has been fetched so often with no commit that this run should leave it."""
        return self._uncommitted[page.id] >= MAX_UNCOMMITTED_REQUESTS

    def commit(self, visits: list[Visit], should_stop: Callable[[], bool]) -> list[CommittedVisit]:
        """Store a batch: its originals in one segment, then all else in one transaction."""
        if not visits:
            return []
        originals = {visit.page.id: visit.original for visit in visits if visit.original}
        # Waited out here, or the batch would be fetched again for as long as the outage lasts.
        locations = with_retries_blocking(
            lambda: write_segment(self._topic.originals, originals), should_stop
        )

        def store(tx: Transaction) -> list[CommittedVisit]:
            now, tx.frontier.writer = time.time(), self._holder
            committed = BatchCommit(
                tx, self._topic, self._scope, self._policy, self._revisits, self._started_at, now
            ).apply(visits, locations)
            ended = [
                (each.visit.page.id, each.decision.outcome, each.costs_budget)
                for each in committed
                if each.decision and each.decision.outcome is not Outcome.NO_SITEMAP
            ]
            tx.runs.observe(self._run, ended, now)
            tx.budgets.spend(self._holder, sum(counted for *_, counted in ended))
            return committed

        committed = self.topic_under_lease().store.write_concurrently(store)
        for visit in visits:
            del self._uncommitted[(visit.via or visit.page).id]
        return committed

    def claim(self, slots: Mapping[str, SlotState], claim_limits: ClaimLimits | None) -> ClaimResult:
        """Release idle hosts, lease others and claim pages. Without `claim_limits`, take nothing new."""
        if self._topic.store.is_shared:
            deliver_inbox(self.topic_under_lease(), self._holder)
        with self._topic.store.write_beside() as tx:
            now = time.time()
            tx.holders.renew(self._holder, now)
            partners = tx.holders.end_lapsed(now) - {self._holder}
            is_wanted, budget = tx.leases.held(self._holder, now), tx.budgets.get(self._run, self._holder)
            limits = claim_limits if budget.left > 0 else None
            done = self._release_idle(tx, slots, is_ending=limits is None)
            kept = {host: slot for host, slot in slots.items() if host not in done}
            self._note_paces(tx, kept)
            open_claims = sum(len(slot.claimed) for slot in kept.values())
            claims, is_crowded, share, fetchers = [], False, self._max_hosts, 1
            if limits:
                if (fetchers := self._count_fetchers(tx, partners)) > 1:
                    share = math.ceil(tx.queues.count(limit=share * fetchers) / fetchers)
                free = max(0, budget.own + budget.unallotted - open_claims)
                openings = max(0, min(share - len(kept), free))
                others = tx.queues.best_hosts(
                    openings * fetchers + 1, [*slots, *limits.resting_hosts], partners
                )
                kept |= self._lease_some(tx, others[: openings * fetchers], openings, now)
                is_crowded = len(kept) >= self._max_hosts and any(host not in kept for host in others)
                claims = self._choose(tx, kept, limits, now)[:free]
            referrers = self._referrers(tx, claims)
            tx.queues.review(done)
            is_over = not (kept or (limits and tx.queues.is_work_left(limits.resting_hosts)))
            covered = tx.budgets.cover(self._run, self._holder, open_claims + len(claims), budget, fetchers)
        del claims[covered - open_claims :]
        self._count_urgent(claims)
        # A partner that has just joined gets what is past this fetcher's share.
        surplus = [host for host, slot in kept.items() if not slot.leaving][share:]
        contested = {host for host in kept if is_crowded or is_wanted.get(host)}.union(surplus)
        paces = {host: slot.pace for host, slot in kept.items()}
        return ClaimResult(paces, claims, referrers, contested, is_over, now + LEASE_SECONDS / 2)

    def _count_fetchers(self, tx: Transaction, partners: Collection[str]) -> int:
        """Return among how many the hosts are shared. A worker that has no lease counts only while all are starting."""
        workers = tx.runs.orders(self._run).crawlers
        return workers if time.monotonic() < self._all_start_by else min(workers, len(partners) + 1)

    def _lease_some(self, tx: Transaction, hosts: list[str], count: int, now: float) -> dict[str, SlotState]:
        """Lease up to `count` of these hosts. They are drawn by lot, or all fetchers would reach for the same."""
        wanted = random.sample(hosts, count) if len(hosts) > count else hosts
        return {
            host: SlotState(pace, frozenset(), self._connections, leaving=False)
            for host, pace in tx.leases.take(wanted, self._holder, now).items()
        }

    def _note_paces(self, tx: Transaction, slots: Mapping[str, SlotState]) -> None:
        before, self._noted_paces = self._noted_paces, {host: slot.pace for host, slot in slots.items()}
        tx.leases.note_paces(dict(self._noted_paces.items() - before.items()))

    def _count_urgent(self, claims: list[PageRow]) -> None:
        for page in claims:
            step = 1 if page.priority > URGENT else -1
            self._urgent_excess[page.host] = min(max(self._urgent_excess[page.host] + step, 0), URGENT_BURST)

    def _referrers(self, tx: Transaction, claims: list[PageRow]) -> dict[int, str]:
        """Return the Referer of each page that has one. No address is told to another site, or over plain HTTP."""
        sources = {page: source for page in claims if page.depth and (source := page.parent or page.referrer)}
        urls, referrers = tx.pages.urls(set(sources.values())), {}
        for page, url in ((page, urls[source]) for page, source in sources.items() if source in urls):
            if origin_of(url) == origin_of(page.url):
                referrers[page.id] = without_fragment(url)
            elif url.startswith("http:") or page.url.startswith("https:"):
                site = self._scope.seed_site_of(url)
                referrers |= (
                    {page.id: f"{origin_of(url)}/"}
                    if site and site == self._scope.seed_site_of(page.url)
                    else {}
                )
        return referrers

    def _release_idle(self, tx: Transaction, slots: Mapping[str, SlotState], is_ending: bool) -> set[str]:
        """Release the hosts that have nothing claimed and nothing more to do, and return them."""
        done = {
            host: slot.pace
            for host, slot in slots.items()
            if not slot.claimed and (slot.leaving or is_ending or tx.queues.best_at(host) is None)
        }
        tx.leases.release(done)
        return set(done)

    def _choose(
        self, tx: Transaction, slots: Mapping[str, SlotState], claim_limits: ClaimLimits, now: float
    ) -> list[PageRow]:
        """Return the pages to claim, best first."""
        offered = [
            page
            for host, slot in slots.items()
            if slot.room > 0 and not slot.leaving
            for page in self._next_up(tx, host, slot, now)
        ]
        offered.sort(key=lambda page: (-page.priority, page.found_at))
        if offered and claim_limits.is_budget_short and self._policy.is_focused:
            priorities = (
                *(page.priority for page in offered),
                *(slot.best_priority for slot in slots.values()),
            )
            best = max((priority for priority in priorities if priority < URGENT), default=0.0)
            offered = [page for page in offered if page.priority >= min(best, best / MAX_PRIORITY_RATIO)]
        busy = Counter({host: len(slot.claimed) for host, slot in slots.items()})
        spare = claim_limits.lookahead - sum(max(0, count - self._connections) for count in busy.values())
        chosen = []
        for page in offered:
            if (is_ahead := busy[page.host] >= self._connections) and spare <= 0:
                continue
            spare -= is_ahead
            busy[page.host] += 1
            chosen.append(page)
        return chosen

    def _next_up(self, tx: Transaction, host: str, slot: SlotState, now: float) -> list[PageRow]:
        """Return a host's best pages, or its backlog's if due lists have gone ahead of it for too long."""
        is_backlogs_turn = self._urgent_excess[host] >= URGENT_BURST
        backlog = tx.frontier.next_up(host, slot.room, slot.claimed, now, URGENT) if is_backlogs_turn else []
        return backlog or tx.frontier.next_up(host, slot.room, slot.claimed, now)

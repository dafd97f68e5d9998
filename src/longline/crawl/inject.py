"""Preparing the frontier for a run: adding seeds, applying changed settings, and queuing what is due."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from longline.crawl.inbox import empty_inbox
from longline.crawl.revisits import RevisitPolicy, is_hub
from longline.extract import ocr
from longline.fetch.browser.chromium import is_installed, program_on_path
from longline.focus.policy import FrontierPolicy
from longline.focus.scope import Scope, UrlPatterns
from longline.gather.saving import ListKeeper
from longline.model import HIDDEN, Decision, Outcome, Position, ScoredLink
from longline.pipeline.parents import free_parts
from longline.runner.batches import ROWS, batches
from longline.runner.spreading import spread
from longline.runtime import Topic
from longline.settings.login_scope import LoginScope, site_with_port
from longline.settings.topic import TopicSettings
from longline.store.frontier import QUEUED, WITNESS_PRIORITY, priority_at
from longline.store.note_names import ADMITTED_WITH
from longline.store.offers import Offer
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import fingerprint, page_id

SEED_SCORE = 1.0

_FETCHED_WITH = "fetched-with"
_GATHERED_WITH = "gathered-with"
_PACE_SETTINGS = {"max_pages", "max_browser_pages", "delay", "connections", "max_hosts", "timeout"}
# A page with one of these outcomes and no document may fare otherwise under other settings.
_RECONSIDERED = {
    Outcome.QUEUED,
    Outcome.OUT_OF_SCOPE,
    Outcome.EXCLUDED,
    Outcome.BLACKLISTED,
    Outcome.TOO_DEEP,
    Outcome.UNPROMISING,
    Outcome.TOO_LARGE,
    Outcome.PRIVATE_ADDRESS,
    Outcome.ROBOTS_DENIED,
    Outcome.BAD_REDIRECT,
    Outcome.PLUGIN_FAILED,
}


def inject(topic: Topic, refresh: bool) -> None:
    """Prepare the frontier for a run. With `refresh`, queue every visited page, due or not."""
    empty_inbox(topic)
    injector = _Injector(topic)
    injector.add_seeds()
    injector.readmit()
    injector.prepare_lists()
    injector.queue_due(None if refresh else time.time())


def queue_due(topic: Topic, until: float) -> None:
    """Queue the visited pages that are due by the time `until`."""
    _Injector(topic).queue_due(until)


def _requeue(topic: Topic, due: Sequence[int]) -> None:
    topic.store.write_concurrently(partial(_Injector(topic).requeue, due=due))


class _FetchModes(NamedTuple):
    """Which pages are rendered or fetched with a login. A page whose mode changes is fetched again."""

    rendered: list[str]  # patterns
    signed_in: list[str]  # sites

    @classmethod
    def of(cls, settings: TopicSettings) -> "_FetchModes":
        sites = {site for login in settings.logins for site in LoginScope(login, settings.seeds).sites}
        return cls([rule.match for rule in settings.rules if rule.render], sorted(sites))

    def for_url(self, url: str) -> tuple[bool, bool]:
        """Return whether the URL is rendered, and whether it is fetched with a login."""
        return UrlPatterns(self.rendered).match_or_none(url) is not None, site_with_port(
            url
        ) in self.signed_in


class _Injector:
    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._store = topic.store
        self._settings = topic.settings
        with topic.store.read() as tx:
            self._scope, self._lifts = Scope(topic.settings, tx.barren.entries()), tx.barren.lifts()
            self._modes = _FetchModes.of(topic.settings)
            self._earlier_modes = _FetchModes(*tx.notes.get(_FETCHED_WITH) or self._modes)
        self._revisits = RevisitPolicy(topic.settings.freshness)
        self._policy = FrontierPolicy(topic.settings)
        self._seeds = {page_id(topic.store.id, seed): seed for seed in topic.settings.seeds}

    def add_seeds(self) -> None:
        scored_links = [ScoredLink(page, seed, "", SEED_SCORE, None) for page, seed in self._seeds.items()]
        with self._store.write() as tx:
            tx.frontier.offer([Offer(None, 0, -1, scored_links)], self._policy)

    def prepare_lists(self) -> None:
        """Start the written lists, and queue the pages whose gaps a newly installed or allowed means may close."""
        crawl = self._settings.crawl
        means = fingerprint(
            is_installed(),
            program_on_path(),
            ocr.is_available(),
            crawl.explore_signed_in,
            self._settings.model_dump(mode="json", include={"plugins", "rules"}),
        )
        with self._store.write() as tx:
            ListKeeper(tx, self._topic, self._scope, self._policy).follow_settings()
            free_parts(tx, tx.pages.orphaned_parts())
            if tx.notes.get(_GATHERED_WITH) != means:
                rows = tx.pages.get([page for page, *_ in tx.gaps.all()]).values()
                tx.frontier.requeue(
                    {
                        row: {"validators": None}
                        for row in rows
                        if row.due_at and not self._refusal(row, row.position)
                    }
                )
                tx.notes.set(_GATHERED_WITH, means)

    def readmit(self) -> None:
        """Decide anew which known URLs may be fetched, if a setting that bears on that has changed."""
        unrelated: Any = dict.fromkeys(
            ("title", "public", "ranking", "meaning", "logins", "schedule", "alerts", "subscriptions"), True
        )
        unrelated["crawl"] = _PACE_SETTINGS
        basis = fingerprint(
            self._settings.model_dump(mode="json", exclude=unrelated), self._lifts, self._modes
        )
        with self._store.read() as tx:
            if tx.notes.get(ADMITTED_WITH) == basis:
                return None
        last = -1
        while True:
            with self._store.write() as tx:
                if not (rows := tx.pages.after(last, ROWS)):
                    tx.notes.set(_FETCHED_WITH, self._modes)
                    return tx.notes.set(ADMITTED_WITH, basis)
                self._readmit(tx, rows)
            last = rows[-1].id

    def _readmit(self, tx: Transaction, rows: list[PageRow]) -> None:
        wanted = {row: self._wanted(row) for row in rows if row.container is None}
        changed = {
            row: new for row, new in wanted.items() if any(getattr(row, k) != v for k, v in new.items())
        }
        tx.pages.update({row.id: new for row, new in changed.items() if not new["waiting"]})
        tx.frontier.requeue({row: new for row, new in changed.items() if new["waiting"]})

    def _wanted(self, row: PageRow) -> dict[str, Any]:
        """Return the columns of `row` that depend on the settings, as they should be now."""
        is_former_seed = row.depth == 0 and row.referrer is None and row.id not in self._seeds
        position = row.position._replace(depth=1, tunnel=0) if is_former_seed else row.position
        refusal = self._refusal(row, position)
        wanted = {**position._asdict(), "priority": priority_at(row, position, self._policy)}
        if row.outcome in _RECONSIDERED and not row.is_stored:
            return {**wanted, "waiting": refusal is None, **(refusal or QUEUED)._asdict()}
        if (
            row.due_at
            and self._modes != self._earlier_modes
            and self._modes.for_url(row.url) != self._earlier_modes.for_url(row.url)
        ):
            return {**wanted, "waiting": refusal is None, "validators": None}
        if (
            row.due_at
            and row.interval
            and row.fetched_at
            and not (row.waiting or row.problem or row.absent_since)
        ):
            wanted["due_at"] = row.fetched_at + self._revisits.bounded(row, row.interval)
        return {**wanted, "waiting": row.waiting and refusal is None}

    def queue_due(self, until: float | None) -> None:
        """Queue the pages that are due by `until`, or with None, every page that has been visited."""
        with self._store.read() as tx:
            was_ahead = tx.clock.was_ahead(time.time())
        if was_ahead:
            with self._store.write() as tx:
                tx.clock.set_back(time.time())
            until = until and max(until, time.time())
        with self._store.read() as tx:
            due = tx.pages.visited() if until is None else tx.pages.due(until)
        spread(self._topic, _requeue, batches(due, ROWS))
        self._store.settle()

    def requeue(self, tx: Transaction, due: Sequence[int]) -> None:
        rows = (row for row in tx.pages.get(due).values() if not self._refusal(row, row.position))
        tx.frontier.requeue(
            {row: {"attempts": 0, "redirects": 0, "priority": self._revisit_priority(row)} for row in rows}
        )

    def _revisit_priority(self, row: PageRow) -> float:
        """Return a due page's priority.

        Hubs go ahead of the backlog, the longest unvisited first, so that none of them starves.
        """
        if is_hub(row) and row.has_document and row.presence not in HIDDEN:
            return WITNESS_PRIORITY / 2 - (row.sign_at or row.fetched_at or 0)
        return self._policy.priority(row.position)

    def _refusal(self, row: PageRow, position: Position) -> Decision | None:
        return self._scope.refusal(row.link, from_seed=position.depth == 0) or self._policy.refusal(position)

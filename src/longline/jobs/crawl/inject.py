"""Before a run: put in the seeds, apply changed limits to known URLs, and queue what is due."""

import time
from typing import Any

from longline.focus.policy import FrontierPolicy
from longline.focus.scope import Scope
from longline.jobs.batches import ROWS, batches
from longline.model import Decision, Lead, Outcome, Position
from longline.runtime import Topic
from longline.store.frontier import QUEUED, Offer
from longline.store.pages import PageRow
from longline.store.topic import Transaction
from longline.urls import fingerprint, page_id

SEED_SCORE = 1.0

_ADMITTED_WITH = "admitted-with"
_PACE_SETTINGS = {"max_pages", "delay", "connections", "timeout"}
# A page with one of these outcomes and no document may fare otherwise under other settings.
_HELD_BACK = {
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
}


def inject(topic: Topic, refresh: bool) -> None:
    injector = _Injector(topic)
    injector.add_seeds()
    injector.readmit()
    injector.queue_due(refresh)


class _Injector:
    def __init__(self, topic: Topic) -> None:
        self._store = topic.store
        self._settings = topic.settings
        with topic.store.read() as tx:
            self._scope, self._lifts = Scope(topic.settings, tx.barren.entries()), tx.barren.lifts()
        self._policy = FrontierPolicy(topic.settings)
        self._seeds = {page_id(topic.store.id, seed): seed for seed in topic.settings.seeds}

    def add_seeds(self) -> None:
        leads = [Lead(page, seed, "", SEED_SCORE, None) for page, seed in self._seeds.items()]
        with self._store.write() as tx:
            tx.frontier.offer([Offer(None, 0, -1, leads)], self._policy)

    def readmit(self) -> None:
        unrelated: Any = {"title": True, "public": True, "ranking": True, "crawl": _PACE_SETTINGS}
        basis = fingerprint(self._settings.model_dump(mode="json", exclude=unrelated), self._lifts)
        with self._store.read() as tx:
            if tx.notes.get(_ADMITTED_WITH) == basis:
                return None
        last = -1
        while True:
            with self._store.write() as tx:
                if not (rows := tx.pages.after(last, ROWS)):
                    return tx.notes.set(_ADMITTED_WITH, basis)
                self._readmit(tx, rows)
            last = rows[-1].id

    def _readmit(self, tx: Transaction, rows: list[PageRow]) -> None:
        wanted = {row: self._wanted(row) for row in rows if row.holder is None}
        changed = {
            row: new for row, new in wanted.items() if any(getattr(row, k) != v for k, v in new.items())
        }
        tx.pages.update({row.id: new for row, new in changed.items() if not new["waiting"]})
        tx.frontier.requeue({row: new for row, new in changed.items() if new["waiting"]})

    def _wanted(self, row: PageRow) -> dict[str, Any]:
        """The columns of `row` that depend on the settings, as they should be now."""
        is_former_seed = row.depth == 0 and row.referrer is None and row.id not in self._seeds
        position = row.position._replace(depth=1, tunnel=0) if is_former_seed else row.position
        refusal = self._refusal(row.url, position)
        wanted = {**position._asdict(), "priority": self._policy.priority(position)}
        if row.outcome in _HELD_BACK and not row.has_document:
            return {**wanted, "waiting": refusal is None, **(refusal or QUEUED)._asdict()}
        return {**wanted, "waiting": row.waiting and refusal is None}

    def queue_due(self, refresh: bool) -> None:
        now = time.time()
        with self._store.read() as tx:
            due = tx.pages.visited() if refresh else tx.pages.due(now)
        afresh = {"attempts": 0, "redirects": 0}
        for batch in batches(due, ROWS):
            with self._store.write() as tx:
                rows = tx.pages.get(batch).values()
                tx.frontier.requeue({row: afresh for row in rows if not self._refusal(row.url, row.position)})

    def _refusal(self, url: str, position: Position) -> Decision | None:
        return self._scope.refusal(url, from_seed=position.depth == 0) or self._policy.refusal(position)

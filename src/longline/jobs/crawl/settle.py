"""What each kind of result does to its page, inside a batch's transaction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from longline.fetch.results import Failure, Redirect
from longline.focus.policy import FrontierPolicy
from longline.focus.scope import Scope
from longline.jobs.crawl import schedule
from longline.jobs.reading import Read, Unchanged, Unread
from longline.jobs.saving import discard, save_readings
from longline.model import Decision, Lead, LinkText, Outcome
from longline.runtime import Topic
from longline.store.frontier import QUEUED, Offer
from longline.store.originals import Address
from longline.store.packing import pack_links
from longline.store.pages import PageRow
from longline.store.topic import Transaction
from longline.urls import page_id

MISSES_TO_WITHDRAW = 2  # one 404 may be a slip of the server's
MASS_SHARE = 0.3
MASS_PAGES = 5

Result = Read | Unchanged | Unread | Redirect | Failure


class Visit(NamedTuple):
    page: PageRow
    result: Result

    @property
    def original(self) -> bytes | None:
        """What is to be stored. Bytes that cannot be read do not replace an original that could."""
        if isinstance(self.result, Unread) and not self.page.has_document:
            return self.result.original
        return self.result.original if isinstance(self.result, Read) else None


class Settled(NamedTuple):
    visit: Visit
    decision: Decision | None  # None: it is to be tried again in this run
    counts: bool  # against the page budget
    is_spared: bool = False  # it is missing, and stays only because so much of its host is


@dataclass(slots=True)
class Settlement:
    """Gathers a batch's changes, so that each table is written once."""

    tx: Transaction
    topic: Topic
    scope: Scope
    policy: FrontierPolicy
    now: float
    _pages: dict[int, dict[str, Any]] = field(default_factory=dict)
    _readings: dict[PageRow, Read] = field(default_factory=dict)
    _redirects: dict[PageRow, Lead] = field(default_factory=dict)
    _mass_removals: dict[str, bool] = field(default_factory=dict)
    _withdrawn: list[int] = field(default_factory=list)

    def settle(self, visits: list[Visit], addresses: Mapping[int, Address]) -> list[Settled]:
        tx = self.tx
        # Read again, because a page may have been found at a lesser depth since it was claimed.
        current = tx.pages.get([visit.page.id for visit in visits])
        current = {key: page for key, page in current.items() if page.outcome != Outcome.REMOVED}
        settled = [
            self._settle(Visit(current[page.id], result)) for page, result in visits if page.id in current
        ]
        tx.pages.update(self._pages)
        members = [held.id for page in self._withdrawn for held in tx.pages.held_by(page)]
        discard(tx, self._withdrawn + members)
        tx.pages.forget(members)
        tx.records.save({page: address for page, address in addresses.items() if page in current})
        save_readings(tx, self._readings, self.policy)
        self._follow_redirects()
        return settled

    def _settle(self, visit: Visit) -> Settled:
        page, result = visit
        match result:
            case Read():
                self._readings[page] = result
                self._finish(page, schedule.after_success(page))
                return Settled(visit, result.verdict.decision, True)
            case Unchanged():
                self._finish(page, schedule.after_success(page))
                return Settled(visit, Decision(Outcome(page.outcome), page.reason), True)
            case Unread():
                self._finish(page, schedule.after_success(page), result.decision)
                return Settled(visit, result.decision, True)
            case Redirect():
                return self._redirect(visit, result)
            case Failure():
                return self._fail(visit, result)

    def _finish(
        self, page: PageRow, due_in: float, setback: Decision | None = None, withdraw: bool = False
    ) -> None:
        """Take a page off the frontier. A setback leaves its document alone, unless it is to be withdrawn."""
        changes: dict[str, Any] = {"waiting": False, "due_at": self.now + due_in, "fetched_at": self.now}
        changes |= {"problem": None, "attempts": 0, "misses": 0}
        self._pages[page.id] = changes
        is_set_back = setback and setback.outcome is not Outcome.UNPACKED and not withdraw
        if setback and is_set_back and (page.has_document or page.outcome == Outcome.UNPACKED):
            changes |= {"problem": setback.reason, "fetched_at": page.fetched_at}
        elif setback:
            changes |= {"fingerprint": None, **setback._asdict()}
            if page.fetched_at and setback.outcome is not Outcome.UNPACKED:
                self._withdrawn.append(page.id)

    def _fail(self, visit: Visit, failure: Failure) -> Settled:
        page = visit.page
        if (pause := schedule.retry_pause(page, failure)) is not None:
            retry = {
                "attempts": page.attempts + 1,
                "due_at": self.now + pause,
                "problem": failure.decision.reason,
            }
            self._pages[page.id] = retry
            return Settled(visit, None, False)
        misses = page.misses + 1 if failure.decision.outcome is Outcome.NOT_FOUND else 0
        is_gone, is_spared = misses >= MISSES_TO_WITHDRAW, False
        if is_gone and page.has_document and self._is_mass_removal(page.host):
            is_gone, is_spared = False, True
        self._finish(page, schedule.after_failure(page, failure), failure.decision, is_gone)
        self._pages[page.id]["misses"] = misses
        if not failure.requested:
            self._pages[page.id]["fetched_at"] = page.fetched_at
        return Settled(visit, failure.decision, failure.requested, is_spared)

    def _is_mass_removal(self, host: str) -> bool:
        """When much of a site is missing at once, a fault of the site's is likelier than a withdrawal."""
        if host not in self._mass_removals:
            missing, total = self.tx.pages.missing_at(host)
            is_mass = missing > MASS_SHARE * total and missing >= min(MASS_PAGES, max(2, total))
            self._mass_removals[host] = is_mass and not self.topic.settings.crawl.mass_removal
        return self._mass_removals[host]

    def _redirect(self, visit: Visit, redirect: Redirect) -> Settled:
        page, limit = visit.page, self.topic.settings.crawl.max_redirects
        if page.redirects >= limit:
            reason = f"it is still redirecting after crawl.max_redirects ({limit}) hops"
            return self._settle(Visit(page, Failure(Decision(Outcome.BAD_REDIRECT, reason))))
        if (
            redirect.is_permanent
            and page.has_document
            and page.depth
            and redirect.target.count("/") == 3
            and redirect.target.endswith("/")
        ):
            # Many sites send every unknown address to their front page.
            return self._settle(
                Visit(page, Failure(Decision(Outcome.NOT_FOUND, "it redirects to the front page")))
            )
        target = page_id(self.topic.store.id, redirect.target)
        refusal = self.scope.refusal(redirect.target, from_seed=page.depth == 0)
        if target == page.id and not refusal:
            # The same page again, now that it has set a cookie or a session id.
            self._pages[page.id] = {"url": redirect.target, "redirects": page.redirects + 1}
            return Settled(visit, None, False)
        decision = Decision(Outcome.REDIRECTED, f"it redirects to {redirect.target}")
        # A temporary redirect, as to a maintenance page, is no evidence that the page is gone.
        self._finish(page, schedule.after_success(page), decision, withdraw=redirect.is_permanent)
        self._redirects[page] = Lead(
            target, redirect.target, page.anchor, page.score, refusal, page.listed_day
        )
        return Settled(visit, decision, False)

    def _follow_redirects(self) -> None:
        if not self._redirects:
            return
        tx, policy, pairs = self.tx, self.policy, self._redirects.items()
        gone = [page for page in self._redirects if not page.has_document or page.id in self._withdrawn]
        tx.links.save(
            {page.id: pack_links([self._redirects[page].id], [0.0], [LinkText("", "", "")]) for page in gone},
            is_redirect=True,
        )
        tx.frontier.offer((Offer(page.id, page.depth, page.tunnel, [lead]) for page, lead in pairs), policy)
        targets = tx.pages.get([lead.id for _, lead in pairs])
        onward: dict[PageRow, dict[str, Any]] = {}
        for page, lead in pairs:
            target = targets[lead.id]
            # A target that redirected before is asked again: the chain may have set the cookie it wanted.
            is_open = target.outcome in (Outcome.QUEUED, Outcome.REDIRECTED, Outcome.EXCLUDED)
            if is_open and not (target.has_document or lead.refusal or policy.refusal(target.position)):
                place = {"found_at": min(page.found_at, target.found_at)}
                onward[target] = {"redirects": page.redirects + 1, **place, **QUEUED._asdict()}
        tx.frontier.requeue(onward)

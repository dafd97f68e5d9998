"""The changes that each kind of fetch result makes to its page, inside a batch's transaction."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from longline.crawl import sitemaps
from longline.crawl.orphaned_lists import is_orphaned
from longline.crawl.redirects import Redirects, is_former_landing
from longline.crawl.revisits import RevisitPolicy, is_hub, retry_pause
from longline.crawl.soft_errors import SoftError, find_soft_errors
from longline.crawl.traps import Traps, without_trap
from longline.fetch.results import Failure, Redirect, Unchanged
from longline.focus.policy import FrontierPolicy
from longline.focus.scope import Scope
from longline.gather.findings import Findings
from longline.gather.saving import ListKeeper
from longline.messages import Message
from longline.model import Decision, Outcome, PageKind, Sign
from longline.pipeline.processor import ProcessedPage, UnreadablePage
from longline.pipeline.saving import note_signed_in, save_pages
from longline.presence.states import Health, Observation
from longline.presence.transitions import (
    Finding,
    accepts_content,
    apply_findings,
    delete_content,
    dependents_of,
)
from longline.runtime import Topic
from longline.store.originals import Location
from longline.store.page_rows import PageRow
from longline.store.pages import ANSWERED
from longline.store.topic import Transaction
from longline.urls import page_id

VisitResult = ProcessedPage | Unchanged | UnreadablePage | Redirect | Failure

_NOT_A_SITEMAP = Message("sitemap-other-content", "it answers with something else")


class Visit(NamedTuple):
    """A claimed page, with the result of fetching and processing it."""

    page: PageRow
    result: VisitResult
    sitemaps: Sequence[str] = ()  # of its site, if it is a seed or a front page
    via: PageRow | None = None  # the temporary URL that was fetched for it, if it is a download
    findings: Findings | None = None  # if it was fetched whole

    @property
    def original(self) -> bytes | None:
        """Return the WARC record to store, if any. Unreadable bytes never replace a readable original."""
        if isinstance(self.result, UnreadablePage) and not self.page.has_document:
            return self.result.original
        return self.result.original if isinstance(self.result, ProcessedPage) else None


class CommittedVisit(NamedTuple):
    """A visit that has been written to the store, with the decision that it led to."""

    visit: Visit
    decision: Decision | None  # None: it is to be tried again in this run
    costs_budget: bool  # whether it counts against crawl.max_pages


@dataclass(slots=True)
class BatchCommit:
    """The commit of one batch of visits. It gathers the changes, so that each table is written once."""

    tx: Transaction
    topic: Topic
    scope: Scope
    policy: FrontierPolicy
    revisits: RevisitPolicy
    run_started_at: float
    now: float
    _pages: dict[int, dict[str, Any]] = field(default_factory=dict)
    _processed_pages: dict[PageRow, ProcessedPage] = field(default_factory=dict)
    _findings: dict[PageRow, Finding] = field(default_factory=dict)  # for stored pages that were missed
    _answered: list[PageRow] = field(default_factory=list)
    _soft_errors: dict[PageRow, SoftError] = field(init=False)
    _redirects: Redirects = field(init=False)
    _traps: Traps = field(init=False)

    def apply(self, visits: list[Visit], locations: Mapping[int, Location]) -> list[CommittedVisit]:
        """Write the visits to the store, and return them without those of pages removed meanwhile.

        `locations` says where each page's original has been written.
        """
        tx = self.tx
        tx.pages.forget([visit.via.id for visit in visits if visit.via])
        # Read again, because a page may have been removed, or found at a lesser depth, since it was claimed.
        current = tx.pages.get([visit.page.id for visit in visits])
        current = {
            key: page
            for key, page in current.items()
            if accepts_content(page) and page.outcome != Outcome.PART
        }
        visits = [visit._replace(page=current[visit.page.id]) for visit in visits if visit.page.id in current]
        processed_pages = {
            visit.page: visit.result for visit in visits if isinstance(visit.result, ProcessedPage)
        }
        self._soft_errors = find_soft_errors(tx, self.topic, processed_pages, self.run_started_at)
        self._traps = Traps(tx, self.topic.store.id, processed_pages, self._soft_errors)
        self._redirects = Redirects(tx, self.topic.store.id)
        committed = [self._apply_visit(visit._replace(result=self._reinterpret(visit))) for visit in visits]
        self._update_archive()
        tx.pages.update(self._pages)
        apply_findings(tx, self._findings, Health.UNKNOWN)
        tx.locations.save(locations, only=[each.visit.page.id for each in committed if each.visit.original])
        save_pages(tx, self._processed_pages, self.policy, at_once=self._items_with_records(visits))
        self._save_findings(committed)
        self._save_exposure(visits)
        if self._answered:
            note_signed_in(tx, self.topic.settings)
        self._redirects.follow(self.policy)
        for visit in visits:
            sitemaps.offer(tx, self.topic, visit.page, visit.sitemaps, self.scope, self.policy)
        sitemaps.queue_changed(tx, self._processed_pages, self.now - self.revisits.shortest, self.policy)
        return committed

    def _items_with_records(self, visits: list[Visit]) -> Iterator[int]:
        found = (each for visit in visits if visit.findings for each in visit.findings.items)
        return (page_id(self.topic.store.id, item.url) for item in found if item.record)

    def _save_findings(self, committed: list[CommittedVisit]) -> None:
        """Store the lists and gaps that the visits have shown, and go on with the walks of lists."""
        keeper = ListKeeper(self.tx, self.topic, self.scope, self.policy)
        gaps: dict[int, list[Message]] = {}
        for (page, result, _, _, findings), decision, _ in committed:
            if isinstance(result, Failure):
                if decision and page.kind == PageKind.LIST_DATA:
                    keeper.note_failure(page, result, self.run_started_at)
            elif findings:
                links = result.scored_links if isinstance(result, ProcessedPage) and findings.step else []
                keeper.save(page, findings, max((link.score for link in links), default=page.score))
                gaps |= {page.id: findings.gaps} if findings.gaps or page.fetched_at else {}
                if findings.is_retried:
                    self.tx.pages.update(
                        {page.id: {"due_at": self.now + self.revisits.while_absent(page, self.now)}}
                    )
        self.tx.gaps.replace(gaps)

    def _save_exposure(self, visits: list[Visit]) -> None:
        """Note of each page that was fetched whole whether anyone could have fetched it."""
        answered = {page.id for page in self._answered}
        self.tx.unkept.set_public(
            {
                each.page.id: each.findings.is_public
                for each in visits
                if each.findings and each.page.id in answered
            }
        )

    def _reinterpret(self, visit: Visit) -> VisitResult:
        """Return the visit's result, or the failure that it amounts to despite its HTTP status."""
        page, result = visit.page, visit.result
        if page.kind == PageKind.SITEMAP and not page.has_document and not sitemaps.is_sitemap(result):
            cause = result.decision.reason if isinstance(result, Failure) else _NOT_A_SITEMAP
            reason = Message("sitemap-not-found", "no sitemap was found there: {cause}", cause=cause)
            return Failure(Decision(Outcome.NO_SITEMAP, reason), requested=False)
        if not isinstance(result, ProcessedPage):
            return result
        if front := self._traps.front_page_behind(page, result):
            reason = Message(
                "soft-error-front-page", "the server answers with its front page, {url}", url=front
            )
            return Failure(Decision(Outcome.NOT_FOUND, reason))
        if (soft_error := self._soft_errors.get(page)) and page.is_stored:
            self._set(page, soft_error=soft_error.hash)
        return soft_error.failure if soft_error else result

    def _update_archive(self) -> None:
        """Reinstate archived pages that are back, and keep the old versions of changed pages if asked to."""
        returned = [page for page in self._answered if page.absent_since]
        self.tx.archive.reinstate([page.id for page in (*returned, *dependents_of(self.tx, returned))])
        superseded = (
            page
            for page, processed in self._processed_pages.items()
            if page.outcome == Outcome.KEPT
            and page.gist != processed.hashes.gist
            and PageKind.PAGE in (page.kind, processed.kind)
        )
        if self.topic.settings.freshness.archive:
            self.tx.archive.keep_versions(superseded, self.now)

    def _set(self, page: PageRow, **columns: Any) -> None:
        self._pages.setdefault(page.id, {}).update(columns)

    def _apply_visit(self, visit: Visit) -> CommittedVisit:
        page, result = visit.page, visit.result
        match result:
            case ProcessedPage():
                return self._accept(visit, result)
            case Unchanged():
                self._note_success(page, has_changed=False)
                self._set(
                    page, validators=page.validators if result.validators is None else result.validators
                )
                return CommittedVisit(
                    visit, Decision(Outcome(page.outcome), page.reason), page.kind != PageKind.SITEMAP
                )
            case UnreadablePage(decision) if decision.outcome is Outcome.UNPACKED:
                self._note_success(page, has_changed=False)
                delete_content(self.tx, [page.id] * page.has_document)  # it was not always an archive
                self._set(page, fingerprint=None, validators=result.validators, **decision._asdict())
                return CommittedVisit(visit, decision, True)
            case UnreadablePage(decision):
                self._note_miss(page, decision, Sign.ERROR, self._reschedule(page, has_changed=False))
                return CommittedVisit(visit, decision, True)
            case Redirect():
                return self._redirect(visit, result)
            case Failure():
                return self._fail(visit, result)

    def _accept(self, visit: Visit, processed: ProcessedPage) -> CommittedVisit:
        page, repeats = visit.page, self._traps.repeats_of(visit.page, processed)
        self._processed_pages[page] = without_trap(page, processed, repeats)
        # An article does not count as changed when only the headlines beside it have.
        has_changed = (
            processed.kind is not PageKind.PAGE or page.depth == 0 or processed.hashes.gist != page.gist
        )
        self._note_success(page._replace(kind=processed.kind), has_changed, processed.document.day)
        self._set(page, validators=processed.validators, idle=repeats)
        referrer = self._traps.referrers.get(page.referrer or 0)
        return CommittedVisit(visit, processed.verdict.decision, sitemaps.costs_budget(processed, referrer))

    def _reschedule(self, page: PageRow, has_changed: bool, day: int | None = None) -> float:
        """Set the page's next revisit interval, and return it."""
        is_dropped = page.interval and is_hub(page) and is_orphaned(self.tx, self.topic, page)
        paced_as = page._replace(kind=PageKind.PAGE, depth=page.depth or 1) if is_dropped else page
        self._set(
            page, interval=(interval := self.revisits.after_success(paced_as, has_changed, self.now, day))
        )
        return interval

    def _note_success(self, page: PageRow, has_changed: bool, day: int | None = None) -> None:
        """Take a page that was fetched off the frontier, and schedule its revisit."""
        due_at = self.now + self._reschedule(page, has_changed, day)
        self._set(page, **ANSWERED, waiting=False, due_at=due_at, fetched_at=self.now, attempts=0, failures=0)
        if page.outcome == Outcome.NOT_FOUND and not page.is_stored:  # it was linked before it was published
            self._set(page, is_new=True)
        if page.kind == PageKind.LIST_DATA and not is_hub(page):
            self._set(page, due_at=None)  # only a walk of its list leads to it again
        self._answered.append(page)

    def _note_miss(self, page: PageRow, decision: Decision, sign: Sign, due_in: float) -> None:
        """Take a page that could not be had off the frontier. What is stored of it stays for now."""
        self._set(page, waiting=False, due_at=self.now + due_in, attempts=0, failures=0)
        self._set(page, sign=sign, sign_at=self.now, redirect=None)
        if page.is_stored and page.kind == PageKind.LIST_DATA:
            self._set(
                page, problem=decision.reason
            )  # its list says so, and its items have signs of their own
        elif page.is_stored:
            self._set(page, problem=decision.reason)
            self._findings[page] = Finding(Observation(sign, self.now), decision)
        else:
            self._set(page, **decision._asdict(), problem=None, fetched_at=self.now, validators=None)
            self.tx.links.remove([page.id] if page.redirect else [])

    def _fail(self, visit: Visit, failure: Failure) -> CommittedVisit:
        """Schedule a retry within this run, or else note the failure as the page's result."""
        page = visit.page
        if is_former_landing(self.tx, self.topic, page):
            visit = visit._replace(page=(page := page._replace(depth=1)))
        if (pause := retry_pause(page, failure)) is not None:
            self._set(
                page, attempts=page.attempts + 1, due_at=self.now + pause, problem=failure.decision.reason
            )
            return CommittedVisit(visit, None, False)
        due_in = self.revisits.after_failure(page, failure, self.now)
        self._note_miss(page, failure.decision, failure.sign, due_in)
        self._set(page, failures=page.failures + 1, depth=page.depth)
        if not failure.requested:
            self._set(page, fetched_at=page.fetched_at)
        return CommittedVisit(visit, failure.decision, failure.requested and page.kind != PageKind.SITEMAP)

    def _redirect(self, visit: Visit, redirect: Redirect) -> CommittedVisit:
        """Note a redirect, and have its target queued."""
        page, limit = visit.page, self.topic.settings.crawl.max_redirects
        if page.redirects >= limit:
            reason = Message(
                "redirect-limit",
                "it is still redirecting after crawl.max_redirects ({limit}) hops",
                limit=limit,
            )
            return self._apply_visit(Visit(page, Failure(Decision(Outcome.BAD_REDIRECT, reason))))
        refusal = self.scope.refusal(page.link._replace(url=redirect.target), from_seed=page.depth == 0)
        if (target := page_id(self.topic.store.id, redirect.target)) == page.id and not refusal:
            # The same page again, now that it has set a cookie or a session id.
            self._set(page, url=redirect.target, redirects=page.redirects + 1)
            return CommittedVisit(visit, None, False)
        reason = Message("redirect-to", "it redirects to {url}", url=redirect.target)
        decision = Decision(Outcome.REDIRECTED, reason)
        # What a stored page's redirect means is judged once its target has been fetched.
        is_as_before = page.redirect == target and page.absent_since is None
        is_open = page.is_stored and not is_as_before
        due_in = self.revisits.while_absent(page, self.now) if is_open else self._reschedule(page, False)
        self._note_miss(page, decision, Sign.MOVED if redirect.is_permanent else Sign.DIVERTED, due_in)
        self._set(page, redirect=target, failures=page.failures + 1 if is_open and page.depth else 0)
        self._redirects.add(page, redirect, refusal)
        return CommittedVisit(visit, decision, False)

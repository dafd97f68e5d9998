"""The crawler: a task for each claimed page, and a loop that commits their results and claims more."""

import asyncio
import sys
from contextlib import suppress
from functools import partial
from typing import Protocol

from longline.crawl.archives import ingest_archive, ingest_members
from longline.crawl.commit import CommittedVisit, Visit, VisitResult
from longline.crawl.host_slot import HostSlot, RestingHosts, is_refusal
from longline.crawl.redirects import is_download, with_lasting_url
from longline.crawl.scheduler import ClaimLimits, ClaimResult, Scheduler
from longline.errors import LoginError
from longline.extract.feeds import is_gzipped_sitemap
from longline.extract.metadata import forbids_indexing
from longline.fetch.access import WebAccess
from longline.fetch.pacing import HostRestingError
from longline.fetch.results import Failure, FetchResult, Redirect, Unchanged
from longline.fetch.validators import conditional
from longline.gather.findings import Findings
from longline.gather.gatherer import Gatherer
from longline.ingest.archives import archive_kind
from longline.logs import get_logger
from longline.messages import Message
from longline.model import MAIL_TYPES, Decision, Outcome, PageKind, Request, Response
from longline.pipeline.items import SourceItem
from longline.pipeline.processor import (
    ClientRedirect,
    PageProcessor,
    Provenance,
    Unfinished,
    UnreadablePage,
    processing_deadline,
    processing_failed,
)
from longline.runner.pool import TaskError, WorkerPool
from longline.runtime import Topic
from longline.store import warc
from longline.store.page_rows import PageRow
from longline.urls import host_of, origin_of

COMMIT_SECONDS = 0.5  # the longest between commits
# Claims run ahead of commits by a small share of the pages fetched so far. Early on, when each page
# teaches most, the order stays exact; later, batches are large enough to be cheap.
LOOKAHEAD_SHARE = 1 / 16
MAX_LOOKAHEAD = 224
STOP_SECONDS = 2.0  # for requests under way to finish after a stop
# Fetching pauses while this much waits for a worker, or while a kill would lose this many pages.
MAX_UNPROCESSED_BYTES = 64 * 2**20
MAX_UNCOMMITTED = 250
PROBED_SEEDS = 3  # of a host that may have banned the crawler

_NEVER_STORED = Decision(
    Outcome.UNREACHABLE,
    Message("crawl-never-stored", "it was fetched several times in one run, and never could be stored"),
)


_log = get_logger(__name__)


class CrawlCallbacks(Protocol):
    """What a crawler asks of, and reports to, the fetcher that runs it."""

    def should_stop(self) -> bool:
        """Return whether the crawler should commit what it has and end. Any thread may call it."""

    def is_budget_short(self) -> bool:
        """Return whether more pages wait than the run may still fetch."""

    def refusal(self, url: str) -> Decision | None:
        """Return why a queued URL should no longer be fetched, or None to fetch it."""

    def is_seed_site(self, url: str) -> bool:
        """Return whether the URL is on one of the seeds' sites."""

    def committed(self, batch: list[CommittedVisit]) -> None:
        """Take note of a committed batch, which may be empty.

        It is called off the event loop and before the next claims, so that it can steer them.
        """


class Crawler:
    """The event loop's side of a crawl: it fetches claimed pages and has the workers process them."""

    def __init__(
        self,
        topic: Topic,
        scheduler: Scheduler,
        web: WebAccess,
        workers: WorkerPool[PageProcessor],
        callbacks: CrawlCallbacks,
        resting_hosts: RestingHosts,
        gatherer: Gatherer,
    ) -> None:
        self._gatherer = gatherer
        self._callbacks = callbacks
        self.resting_hosts = resting_hosts
        self._topic = topic
        self._settings = topic.settings.crawl
        self._scheduler = scheduler
        self._web = web
        self._workers = workers
        self._slots: dict[str, HostSlot] = {}
        self._batch: list[Visit] = []
        self._fetched = 0
        self._unprocessed_bytes = 0
        self._uncommitted = 0
        self._has_room = asyncio.Event()
        self._has_room.set()
        self._commit_wanted = asyncio.Event()
        self._error: BaseException | None = None

    async def run(self) -> None:
        """Crawl until nothing is left to fetch, the budget is spent or the callbacks say to stop."""
        await asyncio.to_thread(self._scheduler.open)
        try:
            while not self._callbacks.should_stop():
                if (await self._commit_and_claim(claim=True)).is_over:
                    return
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._commit_wanted.wait(), COMMIT_SECONDS)
            await self._wind_down(STOP_SECONDS)
            await self._commit_and_claim(claim=False)
        finally:
            await self._wind_down(0)
            if self._error and self._error is not sys.exception():  # it came after the last commit began
                _log.error("the work on a page failed as the crawl ended", exc_info=self._error)
            await asyncio.to_thread(self._scheduler.close)

    async def _commit_and_claim(self, claim: bool) -> ClaimResult:
        """Commit the finished visits, renew the leases, and start a task for each new claim."""
        if self._error:
            raise self._error
        self._commit_wanted.clear()
        batch, self._batch = self._batch, []
        lookahead = int(min(self._fetched * LOOKAHEAD_SHARE, MAX_LOOKAHEAD))
        share = min(lookahead, 2 * lookahead // max(1, len(self._slots)) + 2)  # more would be queried in vain
        slot_states = {host: slot.state(share) for host, slot in self._slots.items()}
        claim_limits = ClaimLimits(
            lookahead, list(self.resting_hosts.reasons), self._callbacks.is_budget_short()
        )
        for slot in self._slots.values():
            slot.finished = 0

        def transact() -> ClaimResult:
            self._callbacks.committed(self._scheduler.commit(batch, self._callbacks.should_stop))
            return self._scheduler.claim(slot_states, claim_limits if claim else None)

        claim_result = await asyncio.to_thread(transact)
        self._count_pending(pages=-len(batch))
        for host in self._slots.keys() - claim_result.hosts.keys():
            self._slots.pop(host).abandon()
        for host, pace in claim_result.hosts.items():
            if host not in self._slots:
                self._slots[host] = HostSlot(self._web.open_host(host, *pace), self._settings.connections)
            self._slots[host].host.pacer.closes_at = claim_result.sends_until
        for host in claim_result.contested:
            self._slots[host].yield_if_due()
        for page in claim_result.claims:
            slot = self._slots[page.host]
            slot.start(page, self._visit(slot, page, claim_result.referrers.get(page.id)))
        return claim_result

    async def _visit(self, slot: HostSlot, page: PageRow, referrer: str | None) -> None:
        """Fetch and process one page, and add its result to the next batch."""
        try:
            visit = await self._fetch_and_process(slot, page, referrer)
            if self._slots.get(page.host) is slot:
                self._batch.append(visit._replace(sitemaps=self._sitemaps(slot, page, visit.result)))
                self._fetched += 1
                self._count_pending(pages=1)
        except HostRestingError:
            if not (slot.leaving or slot.host.pacer.is_closed):
                self.resting_hosts.note_rest(page.host, slot.host.pacer.next_allowed)
            slot.abandon()
        except LoginError as error:
            self.resting_hosts.note_failed_login(page.host, Message.of(error))
            slot.abandon()
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            self._note_error(page, RuntimeError(f"the work on {page.url} was cancelled by no one"))
        except Exception as error:
            self._note_error(page, error)  # a page's own faults have all become results
        finally:
            del slot.tasks[page.id]
        slot.finished += 1
        if slot.goes_idle_within(COMMIT_SECONDS) or len(self._batch) >= MAX_UNCOMMITTED / 2:
            self._commit_wanted.set()

    def _note_error(self, page: PageRow, error: Exception) -> None:
        """Keep the first error for the next commit to raise, and log any later one."""
        if self._error:
            _log.error("the work on %s failed", page.url, exc_info=error)
        else:
            self._error = error

    def _sitemaps(self, slot: HostSlot, page: PageRow, result: VisitResult) -> list[str]:
        """Return the site's sitemap URLs if the page is a seed or a front page that answered."""
        is_front = page.depth == 0 or (
            page.url == f"{origin_of(page.url)}/" and self._callbacks.is_seed_site(page.url)
        )
        return slot.host.sitemaps(page.url) if is_front and not isinstance(result, Failure | Redirect) else []

    async def _fetch_and_process(self, slot: HostSlot, page: PageRow, referrer: str | None) -> Visit:
        if refusal := self._callbacks.refusal(page.url):
            return Visit(page, Failure(refusal, requested=False))
        if self._scheduler.is_given_up(page):
            return Visit(page, Failure(_NEVER_STORED, requested=False))
        findings = Findings()
        by_recipe = await self._gatherer.fetch_by_recipe(slot.host, page, findings) if page.recipe else None
        result = by_recipe or await self._fetch(slot, page, referrer)
        await self._note_answer(slot, page, result)
        self._scheduler.note_request(page)
        if not isinstance(result, Response):
            return Visit(page, result)
        is_file = page.kind not in (PageKind.SITEMAP, PageKind.LIST_DATA) and is_download(result)
        via, source = None, None
        if (
            is_file
            and page.lasting
            and (lasting := await asyncio.to_thread(self._scheduler.page, page.lasting))
        ):
            page, via, result = lasting, page, with_lasting_url(result, lasting.url)
        if is_file and page.depth:
            source = await asyncio.to_thread(self._scheduler.source_of, page)
        provenance = Provenance(
            page.anchor,
            page.added,
            fingerprint=page.fingerprint,
            is_seed=page.depth == 0,
            is_stored=page.is_stored,
            source=source,
            may_explore=by_recipe is None and page.kind != PageKind.SITEMAP,
        )
        process = partial(self._process, page.kind == PageKind.SITEMAP)
        processed = await self._gatherer.complete(slot.host, page, result, provenance, process, findings)
        return Visit(page, processed, via=via, findings=findings)

    async def _fetch(self, slot: HostSlot, page: PageRow, referrer: str | None) -> FetchResult:
        request = conditional(page.url, page.validators if page.is_stored else None, referrer)
        result = await slot.host.fetch(request, self._has_room.wait, is_guess=page.kind == PageKind.SITEMAP)
        if isinstance(result, Unchanged) and result.is_noindex and page.outcome != Outcome.NOINDEX:
            return await slot.host.fetch(conditional(page.url, None, referrer), self._has_room.wait)
        return result

    async def _note_answer(self, slot: HostSlot, page: PageRow, result: FetchResult) -> None:
        """Give the host up if this answer, with those before it, shows that it is failing or has banned the crawler."""
        self.resting_hosts.note(page.host, result)
        if self.resting_hosts.suspects_ban(page.host, result) and await self._is_banned(slot, page):
            self.resting_hosts.note_ban(page.host)
        if page.host in self.resting_hosts.reasons:
            slot.abandon()

    async def _is_banned(self, slot: HostSlot, page: PageRow) -> bool:
        """Return whether the host answers 403 for its seeds and its front page too."""
        seeds = [seed for seed in self._topic.settings.seeds if host_of(seed) == page.host]
        for url in dict.fromkeys([*seeds[:PROBED_SEEDS], f"{origin_of(page.url)}/"]):
            if not is_refusal(await slot.host.fetch(Request(url))):
                return False
        return True

    async def _process(
        self, is_sitemap: bool, response: Response, provenance: Provenance
    ) -> VisitResult | Unfinished:
        size = len(response.body) + sum(len(part.body) for part in response.parts)
        self._count_pending(size, 1)
        try:
            item = SourceItem(response.url, response.body, response.headers)
            kind = None if is_sitemap else archive_kind(item)
            if kind in MAIL_TYPES:
                if not forbids_indexing(response):
                    await ingest_members(
                        self._scheduler.topic_under_lease(), response, self._workers, provenance.source
                    )
            elif kind and not is_gzipped_sitemap(response):
                return await ingest_archive(
                    self._scheduler.topic_under_lease(), response, self._workers, provenance.source
                )
            seconds = processing_deadline(
                size, may_be_scan=response.body.startswith(b"%PDF") or bool(response.parts)
            )
            result = await self._workers.run(seconds, PageProcessor.process_fetched, response, provenance)
        except TaskError as error:
            _log.warning("%s could not be read: %s", response.url, error)
            original = await asyncio.to_thread(warc.to_record, response)
            reason = processing_failed(error)
            return UnreadablePage(Decision(Outcome.UNREADABLE, reason), original)
        finally:
            self._count_pending(-size, -1)
        return Redirect(result.target, response.status) if isinstance(result, ClientRedirect) else result

    def _count_pending(self, size: int = 0, pages: int = 0) -> None:
        """Add to the unprocessed bytes and uncommitted pages, and pause or resume fetching to suit."""
        self._unprocessed_bytes += size
        self._uncommitted += pages
        if self._unprocessed_bytes < MAX_UNPROCESSED_BYTES and self._uncommitted < MAX_UNCOMMITTED:
            self._has_room.set()
        else:
            self._has_room.clear()

    async def _wind_down(self, seconds: float) -> None:
        """Send no more requests, wait up to `seconds` for those under way, and cancel the rest."""
        for slot in self._slots.values():
            slot.abandon()
        if tasks := [task for slot in self._slots.values() for task in slot.tasks.values()]:
            await asyncio.wait(tasks, timeout=seconds)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

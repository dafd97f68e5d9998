"""One run, from the seeds to a ranked, searchable topic. It learns and indexes while its fetchers fetch."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Protocol

from longline.crawl.alerts import update_alerts
from longline.crawl.backlog import Backlog
from longline.crawl.fetcher import Fetcher, RunConfig
from longline.crawl.inbox import empty_inbox
from longline.crawl.inject import inject
from longline.crawl.settings_watcher import SettingsWatcher
from longline.crawl.summary import CrawlStats, CrawlSummary
from longline.crawl.upkeep import Upkeep
from longline.crawl.vector_throttle import embed_in_spare_time
from longline.extract.rules import type_conflicts
from longline.fetch.access import WebAccess
from longline.indexing import indexer
from longline.indexing.link_analysis import rank
from longline.indexing.vector_stage import VectorStage
from longline.learning.gists import judging_model
from longline.learning.learner import Learner, learner_of
from longline.learning.meaning import catch_up
from longline.logs import get_logger
from longline.maintenance.compaction import compact, find_lost_originals, name_first_url
from longline.maintenance.reconciler import rebuild_outdated
from longline.messages import Message, about
from longline.model import Outcome
from longline.pipeline.direct_fetch import open_web
from longline.pipeline.named_lists import queue_named_lists
from longline.presence.listings import delete_expired
from longline.presence.sites import SiteReview
from longline.runner.control import Control, Progress
from longline.runner.retry import with_retries
from longline.runner.spreading import with_workers
from longline.runtime import Topic
from longline.store.locations import LOST
from longline.subscriptions import registry
from longline.subscriptions.rounds import send_after_run

WATCH_EMBEDDING_SECONDS = 300.0  # a watch leaves further vectors to its next run, so that news does not wait


_log = get_logger(__name__)


class FetcherPool(Protocol):
    """A run's fetchers: the one in this process, or one on each worker of a cluster."""

    @property
    def busy_seconds(self) -> float:
        """Return how long this machine's worker processes have been busy so far, on average."""

    async def work(self) -> None:
        """Fetch until nothing is left, the budget is spent or the run says stop. It may be called again."""


async def crawl(load: Callable[[], Topic], refresh: bool, control: Control) -> CrawlSummary:
    """Crawl a topic once, and return the summary. Changed settings are reloaded with `load` on the way."""
    settings_watcher = SettingsWatcher(load)
    settings_watcher.topic.discard_damaged_indexes()
    run = CrawlRun(settings_watcher.topic, control)
    while True:
        async with open_web(topic := settings_watcher.adopt_latest()) as web:
            await run.fetch(topic, web, refresh, lambda: not settings_watcher.has_changed())
        if control.stop.is_set() or not settings_watcher.has_changed():
            break
        refresh = False
    run.stats.summary.warnings += filter(None, [settings_watcher.problem])
    return await run.finish(topic)


class CrawlRun:
    """One run of a crawl. Call `fetch` once for each version of the settings, and then `finish`."""

    def __init__(
        self, topic: Topic, control: Control, resting_hosts: Mapping[str, Message] | None = None
    ) -> None:
        """Prepare a run. Only a watch passes `resting_hosts`, which its earlier runs have given up on."""
        self.stats = CrawlStats(topic.name)
        self.stats.summary.resting_hosts = dict(resting_hosts or {})
        self.control = control
        self._already_resting = resting_hosts
        self._started = time.monotonic()
        control.report(Progress("preparing"))
        topic.index.snapshot()  # a backend that is down at the start is an error; later, it is waited for
        if lost := find_lost_originals(topic):
            self.stats.summary.warnings.append(about(name_first_url(lost), LOST))
        self.number: int | None = None
        self.review = SiteReview(time.time())
        self.vectors = VectorStage(topic, math.inf if resting_hosts is None else WATCH_EMBEDDING_SECONDS)
        self.unembedded = 0  # pages that it has left without their vectors

    async def fetch(
        self, topic: Topic, web: WebAccess, refresh: bool, should_continue: Callable[[], bool]
    ) -> None:
        """Crawl under one version of the settings.

        `should_continue` is asked every second, off the event loop.
        """
        with with_workers(topic) as topic, ExitStack() as locks:
            self.vectors.follow(topic)
            phase = _RunPhase(self, topic, locks, should_continue)
            if phase.learner_if_free():
                await asyncio.to_thread(rebuild_outdated, topic, self.control)
            registry.refresh(topic)
            inject(topic, refresh)
            with topic.store.write() as tx:
                self.number = self.number or tx.runs.start(0, self.review.started_at)
                tx.runs.set_budget(self.number, topic.settings.crawl.max_pages)
            await phase.fetch(
                web,
                RunConfig(self.number, self._already_resting is not None, self.stats.summary.resting_hosts),
            )

    def claim_no_more(self, topic: Topic) -> None:
        """End the run as if its budget were spent: the pages that are already claimed still come in."""
        with topic.store.write() as tx:
            tx.runs.set_budget(self.number or 0, 0)

    async def finish(self, topic: Topic) -> CrawlSummary:
        """Rank, compact, index, embed and send the news, and return the summary. A stopped run only indexes."""
        with with_workers(topic) as topic:
            self.vectors.follow(topic)
            return await self._finish(topic)

    async def _finish(self, topic: Topic) -> CrawlSummary:
        control, summary = self.control, self.stats.summary
        summary.dropped = self.review.dropped
        summary.warnings += type_conflicts(topic.settings.rules)

        async def wrap_up() -> None:
            empty_inbox(topic)
            with topic.store.write() as tx:
                tx.runs.end(self.number or 0, time.time())
            if not control.stop.is_set():
                control.report(Progress("ranking"))
                delete_expired(topic)
                rank(topic)
                compact(topic)
            control.report(Progress("indexing"))
            indexer.drain(topic)
            self.unembedded = await asyncio.to_thread(catch_up, topic, control, self.vectors)
            summary.stopped = control.stop.is_set()
            self.stats.close(topic, self.number or 0, self.review.unwell)

        await with_retries(wrap_up, control.stop.is_set)
        if not summary.stopped:
            given_up = {
                host: why
                for host, why in summary.resting_hosts.items()
                if host not in (self._already_resting or ())
            }
            update_alerts(topic, summary, given_up, self.stats.answering_hosts)
            sending = partial(asyncio.to_thread, send_after_run, topic, control.stop)
            summary.warnings += await with_retries(sending, control.stop.is_set)
        summary.seconds = time.monotonic() - self._started
        _log.info("%s: the run fetched %d pages in %.1f s", topic.name, summary.fetched, summary.seconds)
        return summary


class _RunPhase:
    """The part of a run that has one version of the settings."""

    def __init__(
        self, run: CrawlRun, topic: Topic, locks: ExitStack, should_continue: Callable[[], bool]
    ) -> None:
        self._topic = topic
        self._control = run.control
        self._stats = run.stats
        self._review = run.review
        self._vectors = run.vectors
        self._locks = locks
        self._upkeep = Upkeep(topic, should_continue, lambda: self._fetcher_pool.busy_seconds)
        self._learner: Learner | None = None
        self._backlog = Backlog(topic)

    def learner_if_free(self) -> Learner | None:
        """Return the topic's learner, or None while another process has its lock.

        Each call tries for the lock again, since that process may have ended.
        """
        if self._learner is None:
            with ExitStack() as attempt:
                if learner := attempt.enter_context(learner_of(self._topic)):
                    self._learner = learner
                    self._locks.push(attempt.pop_all())
        return self._learner

    async def fetch(self, web: WebAccess, run_config: RunConfig) -> None:
        self._fetcher_pool: FetcherPool
        if self._topic.cluster:
            from longline.crawl.fetcher_pool import ClusterFetcherPool

            self._fetcher_pool = ClusterFetcherPool(
                self._topic, run_config, self._stats, self._should_stop, self._learn, self._report
            )
        else:
            self._fetcher_pool = Fetcher(
                self._topic, run_config, self._stats, web, self._should_stop, self._learn_and_report
            )
        async with self._upkeep:
            await self._crawl_and_judge()

    async def _crawl_and_judge(self) -> None:
        """Fetch and judge in turn until nothing is left.

        The last verdicts may admit links that earlier ones had refused, and judging may queue witnesses.
        """
        summary, has_more = self._stats.summary, True
        while has_more:
            fetched = summary.fetched
            await self._fetch_and_embed()
            if self._should_stop():
                return
            self._control.report(Progress("judging"))
            judging = partial(asyncio.to_thread, self._judge, has_fetched=summary.fetched != fetched)
            has_more = await with_retries(judging, self._should_stop)

    async def _fetch_and_embed(self) -> None:
        fetched, pool = asyncio.Event(), self._fetcher_pool
        embedding = asyncio.create_task(
            embed_in_spare_time(
                self._vectors, max(1, self._topic.processes - 1), lambda: pool.busy_seconds, fetched
            )
        )
        try:
            await pool.work()
        finally:
            fetched.set()
            await embedding

    def _judge(self, has_fetched: bool) -> bool:
        """Judge the missing and the fetched pages, and return whether there may be more to fetch."""
        empty_inbox(self._topic)
        has_queued_witnesses = self._review.judge(self._topic)
        if has_fetched and (learner := self.learner_if_free()):
            if judging_model(self._topic):
                self._vectors.make_gists(self._control)
            learner.judge_all()
        return queue_named_lists(self._topic) or has_fetched or has_queued_witnesses

    def _should_stop(self) -> bool:
        return self._control.stop.is_set() or self._upkeep.has_ended()

    def _learn(self, processed: int) -> int:
        """Let the learner see how many pages have been processed, and return how many wait."""
        waiting = self._backlog.count()
        if processed and (learner := self.learner_if_free()):
            left = self._topic.settings.crawl.max_pages - self._stats.summary.fetched
            learner.observe(processed, is_budget_short=waiting > left)
        return waiting

    def _report(self) -> None:
        summary = self._stats.summary
        expected = min(summary.fetched + self._backlog.size, self._topic.settings.crawl.max_pages)
        kept = None if self._topic.cluster else summary.outcomes[Outcome.KEPT]
        self._control.report(Progress("crawling", summary.fetched, expected, kept))

    def _learn_and_report(self, processed: int) -> int:
        waiting = self._learn(processed)
        self._report()
        return waiting

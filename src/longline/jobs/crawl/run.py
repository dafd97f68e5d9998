"""One run, from the seeds to a ranked, searchable topic."""

import asyncio
import time
from contextlib import suppress

from longline.fetch.client import Client
from longline.jobs import indexing
from longline.jobs.compaction import compact
from longline.jobs.control import Control, Progress
from longline.jobs.crawl.crawler import Crawler
from longline.jobs.crawl.inject import inject
from longline.jobs.crawl.ledger import Ledger, Turn
from longline.jobs.crawl.summary import CrawlSummary, Tally
from longline.jobs.rank import rank
from longline.jobs.reading import ReaderSpec
from longline.jobs.rejudge import rejudge
from longline.jobs.workers import Workers
from longline.model import Outcome
from longline.runtime import Topic

INDEX_SECONDS = 1.0  # between updates of the index, so that new pages show while the crawl runs
COMPACT_SECONDS = 300.0


async def crawl(topic: Topic, refresh: bool, control: Control) -> CrawlSummary:
    started = time.monotonic()
    control.report(Progress("preparing"))
    rejudge(topic)
    inject(topic, refresh)
    run = _Run(topic, control)
    await run.fetch()
    if not control.stop.is_set():
        control.report(Progress("ranking"))
        rank(topic)
        compact(topic)
    control.report(Progress("indexing"))
    indexing.drain(topic)
    summary = run.tally.close()
    summary.seconds = time.monotonic() - started
    return summary


class _Run:
    def __init__(self, topic: Topic, control: Control) -> None:
        self.tally = Tally(topic)
        self._topic = topic
        self._control = control
        self._waiting = 0
        self._over = asyncio.Event()

    async def fetch(self) -> None:
        topic, stop, summary = self._topic, self._control.stop, self.tally.summary
        with topic.store.write() as tx:
            run = tx.runs.start(topic.settings.crawl.max_pages, time.time())
        upkeep = asyncio.create_task(self._keep_up())
        try:
            spec = ReaderSpec(topic.store.id, topic.settings)
            async with Client(topic.settings) as client, Workers(topic.processes, spec) as workers:
                crawler = Crawler(topic.settings.crawl, Ledger(topic, run), client, workers)
                await crawler.run(lambda: stop.is_set() or upkeep.done(), self._count)
        finally:
            self._over.set()
            await upkeep
        summary.resting_hosts, summary.stopped = crawler.outages.reasons, stop.is_set()
        with topic.store.write() as tx:
            tx.runs.end(run, time.time())

    def _count(self, turn: Turn) -> None:
        for settled in turn.settled:
            self.tally.add(settled)
        summary = self.tally.summary
        expected = summary.fetched + min(self._waiting, turn.budget_left)
        self._control.report(Progress("crawling", summary.fetched, expected, summary.outcomes[Outcome.KEPT]))

    async def _keep_up(self) -> None:
        """Index and compact beside the crawl, never in its way."""
        compacted = time.monotonic()
        while not self._over.is_set():
            self._waiting = await asyncio.to_thread(self._count_waiting)
            await asyncio.to_thread(indexing.drain, self._topic, wait=False)
            if time.monotonic() - compacted > COMPACT_SECONDS:
                await asyncio.to_thread(compact, self._topic)
                compacted = time.monotonic()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._over.wait(), INDEX_SECONDS)

    def _count_waiting(self) -> int:
        with self._topic.store.read() as tx:
            return tx.frontier.size()

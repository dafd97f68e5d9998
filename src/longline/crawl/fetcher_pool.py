"""A run's fetchers on a Dask cluster. They share only the database, so workers may come and go."""

import asyncio
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future as Background
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client, Future, KilledWorker, secede

from longline.crawl.fetcher import Fetcher, RunConfig
from longline.crawl.summary import CrawlStats
from longline.crawl.worker_secrets import WorkerSecrets
from longline.errors import LonglineError, OutageError
from longline.logs import get_logger
from longline.pipeline.direct_fetch import open_web
from longline.runner.cluster import TopicSpec, connect, workers_of
from longline.runner.control import start_thread
from longline.runner.retry import give_up_if_overdue, with_retries
from longline.runtime import Topic
from longline.store.runs import Orders

TICK_SECONDS = 0.5  # between heartbeats
SETTLE_SECONDS = 1.0  # between settlings of the postponed writes, each of which costs a dozen round trips
HEARTBEAT_TIMEOUT = 30.0  # seconds for which fetchers go on without a heartbeat from the coordinator
STOP_SECONDS = 20.0  # for fetchers to commit and report after a stop

_log = get_logger(__name__)


class ClusterFetcherPool:
    """The `FetcherPool` that keeps one fetcher running on each Dask worker."""

    busy_seconds = 0.0  # its processors are on other machines

    def __init__(
        self,
        topic: Topic,
        run_config: RunConfig,
        stats: CrawlStats,
        should_stop: Callable[[], bool],
        learn: Callable[[int], int],
        report: Callable[[], None],
    ) -> None:
        """Prepare to fetch. `learn` is told how many pages have come, may take long, and says how many wait."""
        self.stats = stats
        self._topic = topic
        self._run_config = run_config
        self._should_stop = should_stop
        self._learn = learn
        self._report = report
        self._learned_from, self._waiting = stats.summary.fetched, 0
        self._topic_spec, self._secrets = TopicSpec.of(topic), WorkerSecrets.of(topic)
        self._has_started = False

    async def work(self) -> None:
        await with_retries(
            lambda: asyncio.to_thread(self._coordinate), lambda: self._should_stop() or not self._has_started
        )

    def _coordinate(self) -> None:
        """Keep a fetcher on each worker until one finds the run finished, then wait for the others."""
        assert self._topic.cluster
        fetchers: dict[str, Future[tuple[CrawlStats, bool]]] = {}
        with (
            connect(self._topic.cluster) as client,
            _repeating(self._topic.store.settle, SETTLE_SECONDS) as settling,
            _repeating(self._learn_from_new_pages, TICK_SECONDS) as learning,
        ):
            workers, is_over = workers_of(client), False
            self._has_started, heartbeat_at = True, time.monotonic()
            try:
                while not (self._should_stop() or settling.done() or learning.done()):
                    try:
                        is_crawling = self._heartbeat(len(workers), time.time() + HEARTBEAT_TIMEOUT)
                        heartbeat_at = time.monotonic()
                        if is_over and not (fetchers and is_crawling):  # one that is cut off may never report
                            break
                        for worker in () if is_over else set(workers) - fetchers.keys():
                            fetchers[worker] = self._start_fetcher(client, worker)
                    except OutageError as outage:  # the fetchers wait it out too
                        give_up_if_overdue(outage, heartbeat_at)
                    time.sleep(TICK_SECONDS)
                    is_over |= self._collect(fetchers, present := list(client.nthreads()))
                    workers = present if present or is_over else workers_of(client)
            finally:
                self._stop_fetchers(fetchers)
        self._heartbeat(1, 0.0)

    def _learn_from_new_pages(self) -> None:
        before, self._learned_from = self._learned_from, self.stats.summary.fetched
        self._waiting = self._learn(self._learned_from - before)

    def _start_fetcher(self, client: Client, worker: str) -> Future[tuple[CrawlStats, bool]]:
        run_config = replace(
            self._run_config,
            resting_hosts={**self._run_config.resting_hosts, **self.stats.summary.resting_hosts},
        )
        return client.submit(
            _run_fetcher, self._topic_spec, self._secrets, run_config, workers=[worker], pure=False
        )

    def _collect(
        self, fetchers: dict[str, Future[tuple[CrawlStats, bool]]], present: Collection[str]
    ) -> bool:
        """Merge the statistics of fetchers that have ended. Return whether any found the run finished."""
        is_over = False
        for worker, future in list(fetchers.items()):
            if future.status in ("finished", "error"):
                del fetchers[worker]
                try:
                    stats, saw_end = future.result(STOP_SECONDS)
                except (OutageError, KilledWorker) as error:  # the run outlives a lost worker or backend
                    _log.warning("the fetcher on %s failed: %s", worker, error)
                else:
                    self.stats.merge(stats)
                    is_over |= saw_end
            elif worker not in present or future.done():
                _log.warning("the fetcher on %s was lost or cancelled", worker)
                fetchers.pop(worker).cancel()
        return is_over

    def _heartbeat(self, crawlers: int, wanted_until: float) -> bool:
        """Tell the fetchers how many they are and until when to go on. Return whether any is at work."""
        with self._topic.store.write_beside() as tx:
            tx.runs.set_orders(self._run_config.run, Orders(crawlers, wanted_until, self._waiting))
            self.stats.summary.fetched = tx.runs.get(self._run_config.run).spent
            is_crawling = tx.runs.is_crawling(time.time())
        self._report()
        return is_crawling

    def _stop_fetchers(self, fetchers: dict[str, Future[tuple[CrawlStats, bool]]]) -> None:
        """Tell the fetchers to stop, and collect those that do so in time."""
        deadline = time.monotonic() + STOP_SECONDS
        try:
            self._heartbeat(1, 0.0)
            while fetchers and time.monotonic() < deadline:
                time.sleep(TICK_SECONDS / 5)
                self._collect(fetchers, list(fetchers))
        except LonglineError as error:  # not raised, or it would hide the error that ended the run
            _log.warning("stopping the fetchers failed: %s", error)
        for worker in fetchers:
            _log.warning("the fetcher on %s has not reported its end", worker)


@contextmanager
def _repeating(step: Callable[[], None], pause: float) -> Iterator[Background[None]]:
    """Take a step again and again on a thread, during the block. Its error ends that, and is raised afterwards."""
    is_over = threading.Event()

    def repeat() -> None:
        while not is_over.wait(pause):
            with suppress(OutageError):  # the heartbeat meets it too
                step()

    try:
        yield (repeating := start_thread(repeat))
    finally:
        is_over.set()
        repeating.result()


def _run_fetcher(
    topic_spec: TopicSpec, secrets: WorkerSecrets, run_config: RunConfig
) -> tuple[CrawlStats, bool]:
    """Run a fetcher on a Dask worker. Return its statistics, and whether it ended without being stopped."""
    topic = topic_spec.open()
    secede()  # it mostly waits, and must not keep the worker's thread from other topics and tasks
    is_wanted = True

    def read_orders(_: int) -> int:
        nonlocal is_wanted
        with topic.store.read() as tx:
            orders = tx.runs.orders(run_config.run)
        is_wanted = orders.wanted_until > time.time()
        return orders.waiting

    async def work(with_secrets: Topic) -> CrawlStats:
        async with open_web(with_secrets) as web:
            fetcher = Fetcher(
                with_secrets, run_config, CrawlStats(topic.name), web, lambda: not is_wanted, read_orders
            )
            await fetcher.work()
        return fetcher.stats

    with TemporaryDirectory(prefix="longline-") as folder:
        return asyncio.run(work(secrets.install(topic, Path(folder)))), is_wanted

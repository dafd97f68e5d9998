"""Continuous crawling: a run starts whenever something is due, under the settings as they then are."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from longline.crawl.inject import queue_due
from longline.crawl.revisits import RevisitPolicy
from longline.crawl.run import CrawlRun
from longline.crawl.settings_watcher import SettingsWatcher
from longline.crawl.sleep import Rests, Sleep, basis_of, still_resting
from longline.crawl.summary import CrawlSummary
from longline.fetch.access import WebAccess
from longline.pipeline.direct_fetch import open_web
from longline.runner.control import Control, Progress
from longline.runner.retry import with_retries
from longline.runtime import Topic

MAX_PAUSE = 300.0  # seconds between looks at what is due
PAUSE_SHARE = 0.25  # of the shortest interval
MIN_SLEEP_SECONDS = 30.0  # with a shorter pause, a new process for each run would cost more than it saves
WAKE_SECONDS = 0.2  # between looks at the settings and the stop
# Ranking, alerts and the judging of missing pages come at a run's end, so even a run that still has work is
# ended: after the shortest interval, but late enough for its start and end to take a small share of the time.
MIN_RUN_SECONDS = 5.0
MAX_OVERHEAD_SHARE = 0.1


async def watch(
    load: Callable[[], Topic], refresh: bool, control: Control, on_run: Callable[[CrawlSummary], None]
) -> None:
    """Crawl whenever pages are due, until `control` says to stop. `on_run` gets each run's summary.

    Login sessions and robots.txt last from run to run, until the settings change.
    """
    await watch_from(SettingsWatcher(load), refresh, control, on_run, may_sleep=False, earlier=None)


async def watch_from(
    settings_watcher: SettingsWatcher,
    refresh: bool,
    control: Control,
    on_run: Callable[[CrawlSummary], None],
    *,
    may_sleep: bool,
    earlier: Sleep | None,
) -> Sleep | None:
    """Watch on from an `earlier` sleep, if any. Return the next sleep, or None once it is stopped."""
    if earlier is None:  # it reads the indexes whole
        settings_watcher.topic.discard_damaged_indexes()
    while not control.stop.is_set():
        watcher, earlier = _Watcher(settings_watcher, control, earlier), None
        async with open_web(settings_watcher.topic) as web:
            while True:
                on_run(await with_retries(partial(watcher.run, web, refresh), control.stop.is_set))
                refresh = False
                if may_sleep and (sleep := await with_retries(watcher.fall_asleep, control.stop.is_set)):
                    return sleep
                if not await with_retries(watcher.wait_for_work, control.stop.is_set):
                    break
        settings_watcher.adopt_latest()
    return None


class _Watcher:
    """The runs under one version of the settings."""

    def __init__(self, settings_watcher: SettingsWatcher, control: Control, earlier: Sleep | None) -> None:
        self._settings_watcher = settings_watcher
        self._topic = topic = settings_watcher.topic
        self._control = control
        self._shortest_interval = RevisitPolicy(topic.settings.freshness).shortest
        self._pause = min(MAX_PAUSE, PAUSE_SHARE * self._shortest_interval)
        self._resting: Rests = {}
        self._looked_at = time.monotonic()
        self._reported_problem = settings_watcher.problem  # the first run's summary names it
        self._overhead = 0.0  # seconds that the last run took to finish
        self._was_cut_short = self._lacks_vectors = False
        if earlier and earlier.basis == basis_of(topic.settings, topic.embedding_model):
            self._resting = still_resting(earlier.resting)
            self._looked_at -= self._pause

    async def run(self, web: WebAccess, refresh: bool) -> CrawlSummary:
        """Do one run, which is cut short if it lasts too long, and return its summary."""
        if time.monotonic() - self._looked_at >= self._pause:
            self._queue_due()
        resting = {host: why for host, (why, _) in self._resting.items()}
        run, ends_at = CrawlRun(self._topic, self._control, resting), None
        self._was_cut_short = False

        def should_continue_run() -> bool:
            """Return whether to go on. A new mistake in the file ends the run, whose summary names it."""
            nonlocal ends_at
            seconds = max(self._shortest_interval, MIN_RUN_SECONDS, self._overhead / MAX_OVERHEAD_SHARE)
            ends_at = ends_at or time.monotonic() + seconds
            if time.monotonic() > ends_at and not self._was_cut_short:
                run.claim_no_more(self._topic)
                self._was_cut_short = True
            return self._should_continue() and not self._has_new_problem

        await run.fetch(self._topic, web, refresh, should_continue_run)
        fetched_at = time.monotonic()
        summary = await run.finish(self._topic)
        self._overhead = time.monotonic() - fetched_at
        self._lacks_vectors = run.unembedded > 0
        until = time.time() + self._shortest_interval
        self._resting = {
            host: self._resting.get(host, (why, until)) for host, why in summary.resting_hosts.items()
        }
        self._reported_problem = self._settings_watcher.problem
        summary.warnings += filter(None, [self._reported_problem])
        return summary

    @property
    def _has_new_problem(self) -> bool:
        return self._settings_watcher.problem not in (None, self._reported_problem)

    def _should_continue(self) -> bool:
        if time.monotonic() - self._looked_at >= self._pause:
            self._queue_due()
        return not (self._settings_watcher.has_changed() or self._control.stop.is_set())

    def _queue_due(self) -> float:
        """Queue the pages that are due or will be before the next look, and return the time of that look."""
        self._looked_at = time.monotonic()
        queue_due(self._topic, until := time.time() + self._pause)
        return until

    async def fall_asleep(self) -> Sleep | None:
        """Return what stands for the watch until it has work again, or None if it must stay awake.

        Only this process has its login sessions, and the last valid settings of a file with a mistake.
        """
        is_busy = self._was_cut_short or self._lacks_vectors or self._pause < MIN_SLEEP_SECONDS
        if (
            is_busy
            or self._topic.settings.logins
            or not self._should_continue()
            or self._settings_watcher.problem
        ):
            return None
        return Sleep.of(self._topic, self._pause, await asyncio.to_thread(self._queue_due), self._resting)

    async def wait_for_work(self) -> bool:
        """Wait until a run is called for. Return False if the settings change or it is time to stop."""
        self._control.report(Progress("watching"))
        ends = time.monotonic() + (0 if self._was_cut_short or self._lacks_vectors else self._pause)
        while await asyncio.to_thread(self._should_continue):
            if self._has_new_problem:
                return True  # for a run's summary to name it now
            if time.monotonic() >= ends:
                if await asyncio.to_thread(self._has_work) or self._lacks_vectors:
                    return True
                ends = time.monotonic() + self._pause
            await asyncio.sleep(WAKE_SECONDS)
        return False

    def _has_work(self) -> bool:
        self._queue_due()
        self._resting = still_resting(self._resting)
        with self._topic.store.read() as tx:
            return bool(tx.queues.best_hosts(1, apart_from=self._resting))

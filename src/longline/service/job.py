"""The process that runs one job.

It stops when the job's row says so, or when its standard input closes because the server has ended. A watch also
ends its process when it has nothing to do, and leaves its `Sleep` in the row.
"""

import logging
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from longline.crawl.sleep import Sleep
from longline.engine import Longline
from longline.errors import LonglineError, OutageError
from longline.logs import get_logger, log_failure, rotating_file, send_logs_to
from longline.messages import Message, about, joined
from longline.runner.control import STOP_SIGNALS, Control, Progress, start_thread
from longline.runner.standard_input import take_standard_input
from longline.runner.tuning import tune_process
from longline.service.job_logs import log_path
from longline.service.job_queue import ASLEEP, RUNNABLE, sleep_of
from longline.service.uploads import Uploads, describe_failures
from longline.settings.topic import TopicSettings
from longline.store.jobs import Job

if TYPE_CHECKING:
    from longline.crawl.summary import CrawlSummary

REPORT_SECONDS = 0.5  # between saves of the progress, and so also how soon a pause is noticed
WARNINGS_KEPT = 20  # in a job's result; the log has them all

Result = dict[str, Any]


_log = get_logger("longline.service.job")  # __name__ is "__main__" here


class _JobRunner:
    """Does a job's work in a thread, and keeps the job's row up to date meanwhile."""

    def __init__(self, engine: Longline, job: Job, last_valid: TopicSettings | None) -> None:
        self._last_valid = last_valid
        self._sleep: Sleep | None = None
        self.stop = threading.Event()
        self._engine = engine
        self._job = job
        self._store = engine.runtime.home_store()
        self._progress = Progress("preparing")
        self._result: Result = job.result
        self._is_watching = False
        self._watch_is_over = False

    def run(self) -> None:
        """Run the job until it ends or is stopped. One that was only stopped stays open, and can resume."""
        with self._store.write() as tx:
            if not tx.jobs.change(self._job.id, RUNNABLE, state="running"):
                return
        work, written = start_thread(self._work), None
        while not work.done():
            with suppress(TimeoutError):
                work.exception(REPORT_SECONDS)
            with suppress(OutageError):  # the job's own work waits for the backend, or fails
                written = self._heartbeat(written)
        state = "done"
        try:
            self._result = work.result()
        except (LonglineError, OSError) as error:
            _log.error("the job failed: %s", error)
            state, self._result = "failed", {"error": Message.of(error)}
        if self._sleep and not self.stop.is_set():
            progress = asdict(Progress("watching")) | {ASLEEP: self._sleep.to_json()}
            with self._store.write() as tx:
                tx.jobs.change(self._job.id, ["running"], result=self._result, progress=progress)
        elif state == "failed" or self._watch_is_over or not self.stop.is_set():
            with self._store.write() as tx:
                tx.jobs.change(self._job.id, ["running"], state=state, result=self._result, progress={})

    def _heartbeat(self, written: Result | None) -> Result:
        """Save the progress if it differs from `written`, and return it. Set `stop` if the job should end."""
        values: Result = {"progress": asdict(self._progress), "result": self._result}
        if self._progress.stage == "crawling":  # every page is queued now, so a resumed job must not refresh
            values["options"] = {**self._job.options, "refresh": False}
        with self._store.read() if values == written else self._store.write() as tx:
            job = tx.jobs.get(self._job.id)
            if job is None or job.state != "running":
                self.stop.set()
            elif values != written:
                tx.jobs.change(job.id, ["running"], **values)
        if self._is_watching:
            with suppress(LonglineError):
                settings = self._engine.home.topic(self._job.topic_name)
                if not (settings.schedule.watch and settings.start_urls):
                    self._watch_is_over = True
                    self.stop.set()
        return values

    def _set_progress(self, progress: Progress) -> None:
        self._progress = progress

    def _work(self) -> Result:
        engine, topic, kind = self._engine, self._job.topic_name, self._job.kind
        controls: dict[str, Any] = {"progress": self._set_progress, "stop": self.stop}
        if kind == "model":
            if self._job.options:
                engine.model.get(**self._job.options, **controls)
            else:
                engine.model.catch_up(Control(self._set_progress, self.stop))
            return {}
        if kind == "upload":
            return Uploads(engine).ingest(self._job, Control(self._set_progress, self.stop))
        if kind == "reindex":
            reindexed = engine.reindex(topic, **controls)
            return {"read": reindexed.read, "warnings": describe_failures(reindexed.failures.items())}
        if kind == "sync":
            synced = engine.sync(topic, **self._job.options, **controls)
            if synced.failures and not (synced.handled - len(synced.failures) or synced.spared):
                raise LonglineError(joined(describe_failures(synced.failures)))
            counts = {name: getattr(synced, name) for name in ("added", "updated", "dropped")}
            return counts | {"warnings": describe_failures(synced.failures)}
        settings, earlier = self._last_valid or engine.home.topic(topic), sleep_of(self._job)
        self._is_watching = settings.schedule.watch
        if earlier and not (settings.schedule.watch and settings.start_urls):
            return self._result
        if self._is_watching and not self._job.options.get("mass_removal"):
            self._watch(earlier)
        else:  # `mass_removal` holds for one run only; the schedule then starts the watch again
            self._keep_summary(engine.crawl(topic, **self._job.options, **controls))
        return self._result

    def _watch(self, earlier: Sleep | None) -> None:
        from longline.crawl.settings_watcher import SettingsWatcher, topic_to_crawl
        from longline.crawl.watch import watch_from

        runtime, name, control = (
            self._engine.runtime,
            self._job.topic_name,
            Control(self._set_progress, self.stop),
        )
        last_valid = runtime.topic(name, self._last_valid) if self._last_valid else None
        settings_watcher = SettingsWatcher(partial(topic_to_crawl, runtime, name), last_valid)
        refresh = bool(self._job.options.get("refresh")) and not earlier
        self._sleep = control.run(
            watch_from(
                settings_watcher, refresh, control, self._keep_summary, may_sleep=True, earlier=earlier
            )
        )

    def _keep_summary(self, summary: "CrawlSummary") -> None:
        """Make a crawl's summary the job's result, and log its warnings."""
        resting = (about(host, reason) for host, reason in summary.resting_hosts.items())
        seeds = (about(seed, reason) for seed, reason in summary.failed_seeds.items())
        warnings = [*summary.warnings, *resting, *seeds, *filter(None, [summary.why_nothing_kept])]
        for warning in warnings:
            _log.warning("%s", warning)
        self._result = {
            "fetched": summary.fetched,
            "spared": summary.spared,
            "warnings": warnings[:WARNINGS_KEPT],
        }


def main(home: str, number: int) -> None:
    """Run the job with this number, writing to the log of its topic and kind."""
    with Longline(home) as engine:
        store = engine.runtime.home_store()
        with store.read() as tx:
            job = tx.jobs.get(number)
        if job is None:
            return
        from_server = os.fdopen(take_standard_input(), "rb")
        runner = _JobRunner(engine, job, pickle.load(from_server))
        # A service manager signals every process, not only the server.
        for each in STOP_SIGNALS:
            signal.signal(each, lambda *_: runner.stop.set())
        server_ended = start_thread(lambda: os.read(from_server.fileno(), 1))
        log_failure(server_ended, _log, "reading standard input")
        server_ended.add_done_callback(lambda _: runner.stop.set())
        owner = store if job.kind == "model" else engine.runtime.topic(job.topic_name, TopicSettings()).store
        with owner.lock(f"job-{job.kind}", wait=True):  # a killed server's job may still be winding down
            engine.home.make_data_folder()
            send_logs_to(rotating_file(log_path(engine.home, job.topic_name, job.kind)), logging.INFO)
            _log.info("job %d starts", job.id)
            try:
                runner.run()
            except BaseException:
                _log.exception("job %d crashed", job.id)
                raise
            _log.info("job %d ends", job.id)


if __name__ == "__main__":
    tune_process()
    main(sys.argv[1], int(sys.argv[2]))

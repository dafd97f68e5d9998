"""Runs each job in a process of its own, so that a crawl can neither block searches nor crash the server."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from longline.embedding.installed import usable_model
from longline.engine import Longline
from longline.errors import LonglineError, LostLockError
from longline.logs import get_logger
from longline.messages import Message
from longline.runner.pool import child_options
from longline.service.job_queue import RUNNABLE, JobQueue, sleep_of
from longline.service.schedule import SCHEDULED, next_start
from longline.service.sleepers import Sleeper
from longline.service.topic_files import TopicFiles
from longline.service.uploads import Uploads
from longline.store.jobs import AnyJobKind, Job
from longline.system.busy_files import delete_discarded

TICK_SECONDS = 0.25  # between looks at the queue, so that a job starts as soon as its button is pressed
SCHEDULE_SECONDS = 1.0  # between looks at the schedules and the sleeping watches
STOP_SECONDS = 15.0  # for jobs to stop cleanly before they are killed, which is safe too
# Watches that come due together take turns, to bound the memory. A long run stops counting, so that none starves.
MAX_STARTING_WATCHES = 6
STARTING_SECONDS = 30.0

_log = get_logger(__name__)


class _Child(NamedTuple):
    job: Job
    process: "subprocess.Popen[bytes]"
    started_at: float


class Supervisor:
    """A thread that queues scheduled jobs, starts a process for each that has work, and notices crashes."""

    def __init__(self, engine: Longline) -> None:
        self._engine = engine
        self._store = engine.runtime.home_store()
        self._children: dict[int, _Child] = {}
        self._files = TopicFiles(engine.home)
        self._version: object = None  # of the jobs, when the next three were read
        self._wanted: list[Job] = []  # oldest first
        self._latest: dict[tuple[str, AnyJobKind], Job] = {}
        self._sleepers: dict[int, Sleeper] = {}
        self._scheduled_at = 0.0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="longline-supervisor", daemon=True)
        self._thread.start()

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def close(self) -> None:
        """Stop the jobs' processes. Their rows still say "running", so they resume when a server starts."""
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        delete_discarded(self._engine.home.data / "index")  # what the last server's searches had open
        while not self._closed.is_set():
            # Of several servers on one home, one runs the jobs.
            with self._logging_errors(), self._store.lock("supervisor", False) as is_ours:
                try:
                    while not self._closed.wait(TICK_SECONDS) and is_ours:
                        with self._logging_errors(but=(LostLockError,)):
                            self._tick()
                finally:
                    self._stop_children()

    @contextmanager
    def _logging_errors(self, but: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """Log an error and pause, so that the thread outlives an outage or a full disk."""
        try:
            yield
        except but:
            raise
        except (LonglineError, OSError) as error:
            _log.error("%s", error)
            self._closed.wait(STOP_SECONDS)

    def _tick(self) -> None:
        self._reap()
        self._read_jobs()
        if time.monotonic() - self._scheduled_at >= SCHEDULE_SECONDS:
            self._scheduled_at = time.monotonic()
            self._files.refresh()
            self._queue_due_jobs()
            self._look_at_sleepers()
            Uploads(self._engine).sweep()
            self._read_jobs()
        busy = {(child.job.topic_name, child.job.kind) for child in self._children.values()}
        for job in self._wanted:
            sleeper = self._sleepers.get(job.id)
            if (job.topic_name, job.kind) in busy or (sleeper and not sleeper.is_due):
                continue
            if not self._is_watch(job) or self._count_starting_watches() < MAX_STARTING_WATCHES:
                busy.add((job.topic_name, job.kind))
                self._start(job)

    def _read_jobs(self) -> None:
        """Read the jobs again, if any has changed."""
        with self._store.read() as tx:
            if (version := tx.jobs.version()) == self._version:
                return
            self._wanted = [job for job in reversed(tx.jobs.open()) if job.state in RUNNABLE]
            self._latest, self._version = tx.jobs.latest_of_each(), version
        known, self._sleepers = self._sleepers, {}
        for job in self._wanted:
            if sleep := sleep_of(job):
                is_same = job.id in known and known[job.id].sleep == sleep
                self._sleepers[job.id] = (
                    known[job.id] if is_same else Sleeper(job.topic_name, sleep, sleep.since)
                )

    def _look_at_sleepers(self) -> None:
        model = usable_model(self._engine.home.models) if self._sleepers else None
        for sleeper in self._sleepers.values():
            sleeper.look(self._engine.runtime, self._files.topics.get(sleeper.name), model)

    def _is_watch(self, job: Job) -> bool:
        file = self._files.topics.get(job.topic_name)
        return job.kind == "crawl" and file is not None and file.settings.schedule.watch

    def _count_starting_watches(self) -> int:
        young = (
            each for each in self._children.values() if time.monotonic() - each.started_at < STARTING_SECONDS
        )
        return sum(self._is_watch(each.job) for each in young)

    def _start(self, job: Job) -> None:
        """Start a job's process. A sleeper whose file has a mistake now is sent its last valid settings."""
        home, file = self._engine.home.path, self._files.topics.get(job.topic_name)
        last_valid = file.settings if job.id in self._sleepers and file and not file.is_valid else None
        command = [sys.executable, "-P", "-m", "longline.service.job", str(home), str(job.id)]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, **child_options())
        self._children[job.id] = _Child(job, process, time.monotonic())
        assert process.stdin
        with suppress(OSError):  # it has died already, which is noticed like any crash
            process.stdin.write(pickle.dumps(last_valid))
            process.stdin.flush()

    def _reap(self) -> None:
        """Collect the processes that have ended, and mark the job of any that crashed as failed."""
        for job, process, _ in [each for each in self._children.values() if each.process.poll() is not None]:
            process.communicate()
            del self._children[job.id]
            if process.returncode:
                _log.error("the process of job %d ended with status %d", job.id, process.returncode)
                with self._store.write() as tx:
                    cause = Message(
                        "job-process-died",
                        "its process ended with status {status}; the Log tab may have more",
                        status=process.returncode,
                    )
                    tx.jobs.change(job.id, RUNNABLE, state="failed", result={"error": cause})

    def _queue_due_jobs(self) -> None:
        zone = self._engine.runtime.settings.timezone
        for name, (settings, edited, is_valid) in self._files.topics.items():
            for kind in SCHEDULED if is_valid else ():
                latest = self._latest.get((name, kind))
                if (start := next_start(settings, kind, latest, zone)) is None:
                    continue
                may_be_fixed = (
                    latest and latest.state == "failed" and latest.changed_at < edited <= time.time()
                )
                if start <= time.time() or may_be_fixed:
                    with suppress(LonglineError, FileNotFoundError):  # its file has just changed
                        JobQueue(self._engine).start(name, kind)

    def _stop_children(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        for _, process, _ in self._children.values():
            assert process.stdin
            with suppress(OSError):
                process.stdin.close()
        for _, process, _ in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0.0, deadline - time.monotonic()))
            process.kill()
            process.wait()
        self._children.clear()

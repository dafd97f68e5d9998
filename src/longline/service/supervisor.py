"""Runs each job in a process of its own, so that a crawl can neither block searches nor crash the server."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from longline.engine import Longline
from longline.errors import LonglineError, LostLockError
from longline.logs import get_logger
from longline.messages import Message
from longline.runner.pool import child_options
from longline.service.job_queue import RUNNABLE, JobQueue
from longline.service.schedule import SCHEDULED, next_start
from longline.service.uploads import Uploads
from longline.store.jobs import Job
from longline.system.busy_files import delete_discarded

TICK_SECONDS = 0.25  # between looks at the queue, so that a job starts as soon as its button is pressed
SCHEDULE_SECONDS = 1.0  # between looks at the schedules, which read every topic's file
STOP_SECONDS = 15.0  # for jobs to stop cleanly before they are killed, which is safe too

_log = get_logger(__name__)


class Supervisor:
    """A thread that queues scheduled jobs, starts a process for each queued job, and notices crashes."""

    def __init__(self, engine: Longline) -> None:
        self._engine = engine
        self._store = engine.runtime.home_store()
        self._children: dict[int, tuple[Job, subprocess.Popen[bytes]]] = {}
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
        if time.monotonic() - self._scheduled_at >= SCHEDULE_SECONDS:
            self._scheduled_at = time.monotonic()
            self._queue_due_jobs()
            Uploads(self._engine).sweep()
        with self._store.read() as tx:
            wanted = [job for job in reversed(tx.jobs.open()) if job.state in RUNNABLE]
        for job in wanted:
            if all(
                (job.topic_name, job.kind) != (other.topic_name, other.kind)
                for other, _ in self._children.values()
            ):
                command = [
                    sys.executable,
                    "-P",
                    "-m",
                    "longline.service.job",
                    str(self._engine.home.path),
                    str(job.id),
                ]
                self._children[job.id] = (
                    job,
                    subprocess.Popen(command, stdin=subprocess.PIPE, **child_options()),
                )

    def _reap(self) -> None:
        """Collect the processes that have ended, and mark the job of any that crashed as failed."""
        for job, process in [each for each in self._children.values() if each[1].poll() is not None]:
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
        engine = self._engine
        for name in engine.topics():
            with suppress(LonglineError, FileNotFoundError):  # the console shows a broken file
                settings, edited = engine.home.topic(name), engine.home.topic_path(name).stat().st_mtime
                for kind in SCHEDULED:
                    with self._store.read() as tx:
                        latest = tx.jobs.latest(name, kind)
                    start = next_start(settings, kind, latest, engine.runtime.settings.timezone)
                    may_be_fixed = (
                        latest and latest.state == "failed" and latest.changed_at < edited <= time.time()
                    )
                    if start is not None and (start <= time.time() or may_be_fixed):
                        JobQueue(engine).start(name, kind)

    def _stop_children(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        for _, process in self._children.values():
            assert process.stdin
            process.stdin.close()
        for _, process in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0.0, deadline - time.monotonic()))
            process.kill()
            process.wait()
        self._children.clear()

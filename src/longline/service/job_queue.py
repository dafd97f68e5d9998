"""Starts, pauses, resumes and cancels jobs by changing their rows. The supervisor runs them."""

from typing import Any

from longline.crawl.sleep import Sleep
from longline.engine import Longline
from longline.errors import JobError, UnknownJobError
from longline.messages import Message
from longline.store.jobs import OPEN, Job, JobKind, JobState

RUNNABLE: tuple[JobState, ...] = ("queued", "running")
ASLEEP = "asleep"  # the key of a watch's `Sleep` in its progress
# Why a job in each state refuses an action.
WRONG_STATE: dict[JobState, Message] = {
    "asking": Message("job-is-asking", "the job is asking"),
    "queued": Message("job-is-queued", "the job is queued"),
    "running": Message("job-is-running", "the job is running"),
    "paused": Message("job-is-paused", "the job is paused"),
    "done": Message("job-is-done", "the job is done"),
    "failed": Message("job-is-failed", "the job is failed"),
    "cancelled": Message("job-is-cancelled", "the job is cancelled"),
}

_OPTIONS = {"crawl": ("refresh", "mass_removal"), "sync": ("mass_removal",)}
# For each action, the states in which it is allowed and the state that it leads to.
_TRANSITIONS: dict[str, tuple[tuple[JobState, ...], JobState]] = {
    "pause": (RUNNABLE, "paused"),
    "resume": (("paused",), "queued"),
    "cancel": (OPEN, "cancelled"),
}


def sleep_of(job: Job) -> Sleep | None:
    """Return the sleep of a watch that has no process for now. One that the owner has resumed starts afresh."""
    return (
        Sleep.from_json(job.progress[ASLEEP]) if job.state == "running" and ASLEEP in job.progress else None
    )


class JobQueue:
    """The jobs of a home's topics."""

    def __init__(self, engine: Longline) -> None:
        self._engine = engine
        self._store = engine.runtime.home_store()

    def get(self, topic: str, number: int) -> Job:
        """Return a topic's job, or raise UnknownJobError."""
        with self._store.read() as tx:
            job = tx.jobs.get(number)
        if job is None or job.topic_name != topic:
            raise UnknownJobError(
                Message("job-unknown", "{topic} has no job {number}", topic=topic, number=number)
            )
        return job

    def of_topic(self, topic: str) -> list[Job]:
        """Return a topic's jobs, the newest first."""
        with self._store.read() as tx:
            return tx.jobs.of_topic(topic)

    def current(self, topic: str) -> list[Job]:
        """Return a topic's open jobs, and its latest job of each kind."""
        jobs = self.of_topic(topic)
        latest = {job.kind: job.id for job in reversed(jobs)}
        return [job for job in jobs if job.is_open or latest[job.kind] == job.id]

    def start(self, topic: str, kind: JobKind, **options: Any) -> Job:
        """Queue a job. It replaces the topic's open job of this kind, whose work so far is kept."""
        settings = self._engine.home.topic(topic)
        if kind == "crawl" and not settings.start_urls:
            raise JobError(Message("job-needs-seeds", "the topic has no seeds"))
        options = {name: value for name, value in options.items() if name in _OPTIONS.get(kind, ())}
        if kind == "sync" and not settings.databases:
            raise JobError(Message("job-needs-databases", "the topic has no databases"))
        with self._store.write() as tx:
            return tx.jobs.replace(topic, kind, {name: value for name, value in options.items() if value})

    def apply_action(self, topic: str, number: int, action: str) -> Job:
        """Pause, resume or cancel a job. While one is paused, the schedule starts no other of its kind."""
        if action not in _TRANSITIONS:
            raise JobError(Message("job-unknown-action", "a job can {actions}", actions=list(_TRANSITIONS)))
        job, (sources, target) = self.get(topic, number), _TRANSITIONS[action]
        if action == "cancel" and job.kind == "crawl" and self._engine.home.topic(topic).schedule.watch:
            raise JobError(
                Message(
                    "job-would-restart", "schedule.watch would start it again; pause it, or turn that off"
                )
            )
        with self._store.write() as tx:
            if not tx.jobs.change(number, sources, state=target) and job.state != target:
                raise JobError(WRONG_STATE[job.state])
        return self.get(topic, number)

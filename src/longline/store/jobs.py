"""The table of the server's jobs. They are stored so that they outlast a restart."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from longline.store.schema import jobs
from longline.store.sql import Statements

JOBS_KEPT = 50  # ended jobs that are kept for each topic and kind

JobKind = Literal["crawl", "sync", "reindex", "upload"]
AnyJobKind = JobKind | Literal["model"]  # which is the home's job, not a topic's
WHOLE_HOME = ""  # the topic name of such a job
JobState = Literal["asking", "queued", "running", "paused", "done", "failed", "cancelled"]
OPEN: tuple[JobState, ...] = ("asking", "queued", "running", "paused")


@dataclass(frozen=True, slots=True)
class Job:
    """One piece of work that was ordered through the server."""

    id: int
    topic_name: str
    kind: AnyJobKind
    state: JobState
    options: dict[str, Any]
    progress: dict[str, Any]
    result: dict[str, Any]
    ordered_at: float
    changed_at: float

    @property
    def is_open(self) -> bool:
        return self.state in OPEN


_VERSION = select(func.count(), func.max(jobs.c.id), func.max(jobs.c.changed_at), func.sum(jobs.c.changed_at))


class Jobs(Statements):
    """The jobs of all topics."""

    def add(self, topic: str, kind: AnyJobKind, state: JobState, options: dict[str, Any]) -> Job:
        """Store a new job, and delete the oldest ended ones of its topic and kind."""
        ended = self._where(jobs.c.topic_name == topic, jobs.c.kind == kind, jobs.c.state.not_in(OPEN))
        self._connection.execute(
            delete(jobs).where(self._among(jobs.c.id, [job.id for job in ended[JOBS_KEPT:]]))
        )
        now = time.time()
        row = {
            "topic_name": topic,
            "kind": kind,
            "state": state,
            "options": options,
            "progress": {},
            "result": {},
        }
        statement = insert(jobs).values(**row, ordered_at=now, changed_at=now).returning(*jobs.c)
        return Job(*self._connection.execute(statement).one())

    def replace(self, topic: str, kind: AnyJobKind, options: dict[str, Any]) -> Job:
        """Queue a job, and cancel the open one of its topic and kind."""
        if earlier := self.latest(topic, kind):
            self.change(earlier.id, OPEN, state="cancelled")
        return self.add(topic, kind, "queued", options)

    def get(self, number: int) -> Job | None:
        return next(iter(self._where(jobs.c.id == number)), None)

    def of_topic(self, topic: str) -> list[Job]:
        return self._where(jobs.c.topic_name == topic)

    def open(self) -> list[Job]:
        """Return the jobs that have not ended, newest first."""
        return self._where(jobs.c.state.in_(OPEN))

    def latest_of_each(self) -> dict[tuple[str, AnyJobKind], Job]:
        """Return the latest job of each topic and kind."""
        newest = select(func.max(jobs.c.id)).group_by(jobs.c.topic_name, jobs.c.kind)
        return {(job.topic_name, job.kind): job for job in self._where(jobs.c.id.in_(newest))}

    def version(self) -> object:
        """Return a value that changes whenever any job does."""
        return tuple(self._connection.execute(_VERSION).one())

    def latest(self, topic: str, kind: AnyJobKind) -> Job | None:
        return next(iter(self._where(jobs.c.topic_name == topic, jobs.c.kind == kind, limit=1)), None)

    def change(self, number: int, if_in: Collection[JobState], **values: Any) -> bool:
        """Set a job's columns if its state is one of `if_in`, and return whether it was.

        False means that someone else has changed the job first.
        """
        statement = update(jobs).where(jobs.c.id == number, jobs.c.state.in_(if_in))
        return bool(self._connection.execute(statement.values(**values, changed_at=time.time())).rowcount)

    def forget(self, topic: str) -> None:
        """Delete all of a topic's jobs."""
        self._connection.execute(delete(jobs).where(jobs.c.topic_name == topic))

    def _where(self, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Job]:
        """Return the jobs that meet the conditions, newest first."""
        query = select(jobs).where(*conditions).order_by(jobs.c.id.desc()).limit(limit)
        return [Job(*row) for row in self._connection.execute(query)]

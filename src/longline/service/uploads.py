"""Takes files that are uploaded to the server. They wait in a folder until their job has stored them."""

import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import PurePosixPath
from typing import Any, BinaryIO, Literal
from uuid import uuid4

from longline.engine import Longline
from longline.errors import JobError, SourceError
from longline.messages import Message, about
from longline.model import UPLOADS, Outcome
from longline.runner.control import Control
from longline.runtime import Topic
from longline.service.job_queue import WRONG_STATE
from longline.store.jobs import OPEN, Job, Jobs
from longline.store.page_rows import ContainedPage
from longline.urls import page_id

MAX_NAME_LENGTH = 200
# An archive or a table can have thousands of failures. Past these numbers, the rest are only counted.
FAILURES_SHOWN = 20
FAILURES_SHOWN_OF_FILE = 500
STAGING_SECONDS = 3600.0  # a folder that has no job after this long was left by a crash

Answer = Literal["replace", "keep-both", "skip"]

_SUPERSEDED = Message("upload-superseded", "a later upload has replaced it")
_HOLDS_NOTHING = Message("upload-holds-nothing", "there is no file or row in it")
_REMOVED_EARLIER = Message("upload-member-removed", "it was removed earlier, and is kept out")


class Uploads:
    """A home's uploads. Each is a job with a folder of its own."""

    def __init__(self, engine: Longline) -> None:
        self._engine = engine
        self._store = engine.runtime.home_store()
        self._folder = engine.home.make_data_folder() / "uploads"

    def receive(
        self,
        topic: str,
        files: Iterable[tuple[str, BinaryIO]],
        rows: bool = False,
        answer: Answer | None = None,
    ) -> Job:
        """Save the files, and return their job. With no `answer`, it asks before replacing a file."""
        self._engine.home.topic(topic)
        folder = self._folder / uuid4().hex
        folder.mkdir(parents=True)
        # Files are saved under numbers, so that no name from outside reaches the disk.
        names: dict[str, str] = {}
        for number, (name, stream) in enumerate(files):
            with (folder / str(number)).open("wb") as file:
                shutil.copyfileobj(stream, file)
            names[str(number)] = next(
                each for each in _numbered_names(_safe_name(name)) if each not in names.values()
            )
        if not names:
            folder.rmdir()
            raise SourceError(Message("upload-no-files", "choose at least one file"))
        is_taken = self._name_checker(topic)
        clashes = list(filter(is_taken, names.values()))
        options = {"folder": folder.name, "names": names, "rows": rows, "clashes": clashes}
        with self._store.write() as tx:
            job = tx.jobs.add(topic, "upload", "asking", options)
        return self.answer(job, answer or "replace") if answer or not clashes else job

    def answer(self, job: Job, answer: Answer) -> Job:
        """Queue an upload that is asking, after replacing, renaming or skipping the files that clash.

        The answer applies to the names that are taken now, since the question may have been open for long.
        """
        if job.state != "asking":
            raise JobError(WRONG_STATE[job.state])
        is_taken, names = self._name_checker(job.topic_name, job), dict(job.options["names"])
        clashes = {number: name for number, name in names.items() if is_taken(name)}
        for number, name in clashes.items():
            if answer == "skip":
                del names[number]
            elif answer == "keep-both":
                names[number] = next(
                    each for each in _numbered_names(name) if not (each in names.values() or is_taken(each))
                )
        with self._store.write() as tx:
            options = (tx.jobs.get(job.id) or job).options | {"names": names, "clashes": [*clashes.values()]}
            tx.jobs.change(job.id, ["asking"], state="queued" if names else "cancelled", options=options)
            return tx.jobs.get(job.id) or job

    def _name_checker(self, topic: str, asking_job: Job | None = None) -> Callable[[str], bool]:
        """Return a function that tells whether a stored file, or one in an open upload, has a name."""
        with self._store.read() as tx:
            jobs = _open_uploads(tx.jobs, topic)
        if asking_job:  # a later upload that is still asking has its own question about this one's names
            jobs = [job for job in jobs if job.id < asking_job.id or job.state != "asking"]
        coming = {name for job in jobs for name in job.options["names"].values()}
        opened = self._engine.runtime.topic(topic)
        return lambda name: name in coming or _is_stored(opened, name)

    def ingest(self, job: Job, control: Control) -> dict[str, Any]:
        """Add an upload's files to its topic, and return the job's result."""
        from longline.ingest.files import AddOptions, Listing, add
        from longline.maintenance.removal import undo_removal

        topic, folder = self._engine.open_topic(job.topic_name), self._folder / job.options["folder"]
        names, superseded = job.options["names"], job.options.get("overtaken", [])
        paths = {UPLOADS + name: folder / number for number, name in names.items() if name not in superseded}
        with topic.store.read() as tx:
            known = tx.pages.get([page_id(topic.store.id, url) for url in paths]).values()
        if removed := [page.url for page in known if page.outcome == Outcome.REMOVED]:
            undo_removal(topic, removed)  # uploading a removed file again undoes its removal
        options = AddOptions(rows=job.options["rows"])
        # Replacing an archive or a table approves dropping the members or rows that it no longer has.
        summary = control.run(add([topic.with_crawl(mass_removal=True)], Listing(paths), options, control))
        failed = dict(summary.failures)
        failures = [*summary.failures, *summary.unread, *((url, _REMOVED_EARLIER) for url in summary.removed)]
        failures += [(url, reason) for url, reason in summary.unkept if reason.code != "verdict-marked-off"]
        results = [
            {"name": name, "documents": 0, "failures": [_SUPERSEDED]}
            if name in superseded
            else _result(topic, name, failures, summary.remarks)
            for name in names.values()
        ]
        stored = {name for name in names.values() if UPLOADS + name not in failed and _is_stored(topic, name)}
        self._supersede(job, stored)
        return {
            "files": results,
            "added": summary.added,
            "updated": summary.updated,
            "dropped": summary.dropped,
        }

    def _supersede(self, later: Job, stored: set[str]) -> None:
        """Stop earlier uploads, which are asking or paused, from putting older files under these names."""
        with self._store.write() as tx:
            for job in _open_uploads(tx.jobs, later.topic_name):
                if job.id < later.id and (shared := stored.intersection(job.options["names"].values())):
                    superseded = sorted(shared.union(job.options.get("overtaken", [])))
                    tx.jobs.change(job.id, OPEN, options=job.options | {"overtaken": superseded})

    def discard(self, jobs: Iterable[Job]) -> None:
        """Delete the waiting files of these jobs."""
        for job in jobs:
            shutil.rmtree(self._folder / job.options["folder"], ignore_errors=True)

    def sweep(self) -> None:
        """Delete the waiting files of jobs that have ended, and those that a crash has left."""
        if not (folders := list(self._folder.glob("*"))):
            return
        with self._store.read() as tx:
            jobs = [
                job
                for name in self._engine.topics()
                for job in tx.jobs.of_topic(name)
                if job.kind == "upload"
            ]
        is_open = {job.options["folder"]: job.is_open for job in jobs}
        with self._store.lock("uploads", False) as is_ours:  # a backup may have found their jobs still open
            for folder in folders if is_ours else ():
                if not is_open.get(folder.name, folder.stat().st_mtime > time.time() - STAGING_SECONDS):
                    shutil.rmtree(folder, ignore_errors=True)


def describe_failures(failures: Iterable[tuple[str, Message]], limit: int = FAILURES_SHOWN) -> list[Message]:
    """Return the first failures as messages, each after its place if it has one, and then a count of the rest."""
    rest = iter(failures)
    told = [about(at, cause) if at else Message.of(cause) for at, cause in islice(rest, limit)]
    if untold := sum(1 for _ in rest):
        told.append(Message("failures-untold", "and {count:,} more that are not listed", count=untold))
    return told


def _open_uploads(jobs: Jobs, topic: str) -> list[Job]:
    return [job for job in jobs.of_topic(topic) if job.kind == "upload" and job.is_open]


def _result(
    topic: Topic, name: str, failures: Iterable[tuple[str, Message]], remarks: Iterable[tuple[str, Message]]
) -> dict[str, Any]:
    """Return one uploaded file's entry in the job's result. Its `documents` are those that can be found."""
    stored, causes = _documents_in(topic, name), _told_of(name, failures)
    with topic.store.read() as tx:
        marked_off = {mark.id for mark in tx.marks.all() if not mark.on_topic}
    return {
        "name": name,
        "documents": sum(each.outcome == Outcome.KEPT for each in stored),
        "failures": causes if causes or stored else [_HOLDS_NOTHING],
        "remarks": _told_of(name, remarks),
        "marked_off": [each.url for each in stored if each.id in marked_off],
    }


def _told_of(name: str, causes: Iterable[tuple[str, Message]]) -> list[Message]:
    """Describe the causes that concern one uploaded file. Each names its member or row."""
    url = UPLOADS + name
    own = (
        (at.removeprefix(url).removeprefix("!/"), cause)
        for at, cause in causes
        if re.match(rf"{re.escape(url)}($|!/|#)", at)
    )
    return describe_failures(sorted(own), FAILURES_SHOWN_OF_FILE)


def _is_stored(topic: Topic, name: str) -> bool:
    return bool(_documents_in(topic, name))


def _documents_in(topic: Topic, name: str) -> list[ContainedPage]:
    with topic.store.read() as tx:
        members = tx.pages.contained_in(page_id(topic.store.id, UPLOADS + name))
    return [each for each in members if each.content_hash is not None]


def _safe_name(sent: str) -> str:
    """Return a printable file name without its folders, which some browsers send too."""
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", sent)[-1])).strip()
    return name[-MAX_NAME_LENGTH:] if name.strip(".") else "file"


def _numbered_names(name: str) -> Iterator[str]:
    """Yield "a.txt", "a (2).txt", "a (3).txt" and so on."""
    yield name
    path = PurePosixPath(name)
    yield from (f"{path.stem} ({number}){path.suffix}" for number in count(2))

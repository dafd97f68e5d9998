"""Makes, changes and deletes topics."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import get_args

from longline.engine import Longline
from longline.errors import InvalidSettingsError, JobError, SettingsError, UnknownTopicError
from longline.messages import Message, about
from longline.plugins.manager import Plugins
from longline.runtime import Topic
from longline.service import channels
from longline.service.job_logs import delete_logs
from longline.service.uploads import Uploads
from longline.settings import files
from longline.settings.editing import Patch, TopicFile
from longline.settings.home import NEW_FILE
from longline.settings.templates import templates
from longline.settings.topic import WOULD_PUBLISH, TopicSettings
from longline.store.jobs import JobKind

STOP_SECONDS = 20.0  # for a topic's jobs to stop before it is deleted


def create_topic(
    engine: Longline, name: str, settings: Patch, template: str | None = None, copy_of: str | None = None
) -> None:
    """Make a topic: a blank one, one from a template, or a copy of another.

    It is private and kept fresh unless `settings` say otherwise. A template's seeds are only suggestions, and
    are left out.
    """
    try:
        file = TopicFile(engine.home, name)
    except UnknownTopicError as error:
        raise InvalidSettingsError(Message.of(error), {"name": Message.of(error)}) from None
    engine.runtime.refuse_orphans_name(name)
    text, defaults = NEW_FILE.partition("\n")[0] + "\n", {"public": False}
    if copy_of:
        engine.home.topic(copy_of)
        text = files.read_text(engine.home.topic_path(copy_of))
    elif template:
        if template not in templates():
            raise SettingsError(
                Message(
                    "template-not-found",
                    "there is no template {template!r}; use {known}",
                    template=template,
                    known=list(templates()),
                )
            )
        text, settings = templates()[template].text, {"seeds": [], **settings}
    schedule = settings.get("schedule") or {}
    file.create(
        {
            **defaults,
            **settings,
            "schedule": {"watch": True, **schedule} if isinstance(schedule, dict) else schedule,
        },
        text,
    )


def change_topic(engine: Longline, name: str, patch: Patch, version: str | None = None) -> None:
    """Apply a merge patch to a topic's file, unless it would publish signed-in pages or break a plugin.

    With `version`, the file must not have changed since that version was read.
    """
    file = TopicFile(engine.home, name)
    if patch.get("public"):
        draft = file.draft(patch)
        if draft.public and not engine.runtime.topic(name, draft).is_public():
            raise InvalidSettingsError(WOULD_PUBLISH, {"public": about("public", WOULD_PUBLISH)})
    if patch.get("plugins"):
        draft = file.draft(patch)
        try:
            Plugins(draft)
        except SettingsError as error:
            problem = Message.of(error)  # made by `about`, with the plugin's key as its subject
            key, cause = problem.parameters["subject"], problem.parameters["cause"]
            raise InvalidSettingsError(problem, {key: cause}) from None
    file.change(patch, version)


def delete_topic(engine: Longline, name: str) -> None:
    """Delete a topic's data, its readers' rights and its file.

    The file goes last, so that a crash leaves a topic that can be deleted again.
    """
    file, store = TopicFile(engine.home, name), engine.runtime.home_store()
    if not (file.path.is_file() or name in engine.runtime.orphans()):
        raise UnknownTopicError(Message("topic-not-there-to-delete", "no topic {name!r}", name=name))
    topic = engine.runtime.topic(name, TopicSettings())  # its own file may be broken
    with store.write() as tx:
        stopped = [
            job
            for job in tx.jobs.of_topic(name)
            if tx.jobs.change(job.id, ("queued", "running"), state="paused")
        ]
    with ExitStack() as locks:
        if not _acquire_locks(
            locks, topic, [*(f"job-{kind}" for kind in get_args(JobKind)), "learner", "compaction", "index"]
        ):
            with store.write() as tx:
                for job in stopped:
                    tx.jobs.change(job.id, ["paused"], state="queued")
            raise JobError(Message("topic-in-use", "a command is at work on the topic; stop that first"))
        topic.store.erase()
        for segment in topic.originals.sizes():
            topic.originals.delete(segment)
        topic.erase_indexes()
        engine.accounts.forget_topic(name)
        channels.forget_topic(engine, name)
        with store.read() as tx:
            uploads = [job for job in tx.jobs.of_topic(name) if job.kind == "upload"]
        Uploads(engine).discard(uploads)
        delete_logs(engine.home, name)
        file.delete()
        with store.write() as tx:
            tx.jobs.forget(name)


def _acquire_locks(locks: ExitStack, topic: Topic, purposes: Sequence[str]) -> bool:
    """Take the topic's locks, and return False if some are still held elsewhere after `STOP_SECONDS`."""
    deadline = time.monotonic() + STOP_SECONDS
    for purpose in purposes:
        while not locks.enter_context(topic.store.lock(purpose, wait=False)):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
    return True

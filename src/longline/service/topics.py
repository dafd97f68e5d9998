"""Makes, changes and deletes topics."""

import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from typing import Literal, get_args

from longline.engine import Longline
from longline.errors import InvalidSettingsError, JobError, SettingsError, UnknownTopicError
from longline.logs import MASK
from longline.messages import Message, about
from longline.plugins.manager import Plugins
from longline.runtime import Topic
from longline.service import channels
from longline.service.job_logs import delete_logs
from longline.service.uploads import Uploads
from longline.settings.editing import Patch, TopicFile
from longline.settings.home import NEW_FILE
from longline.settings.templates import templates
from longline.settings.topic import WOULD_PUBLISH, TopicSettings
from longline.store.jobs import JobKind
from longline.urls import page_id

STOP_SECONDS = 20.0  # for a topic's jobs to stop before it is deleted

Copied = Literal["logins", "marks", "webhook"]  # what a copy of a topic may take or leave
USUALLY_COPIED: tuple[Copied, ...] = ("logins", "marks")

LOGIN_ON_PUBLIC_TOPIC = Message(
    "login-on-public-topic",
    "this topic is public, so anyone would see the pages behind a login; first untick Public in its basic "
    "settings, or tick the box under it if you mean to publish those pages",
)


def create_topic(
    engine: Longline,
    name: str,
    settings: Patch,
    template: str | None = None,
    copy_of: str | None = None,
    copy_also: Collection[Copied] = USUALLY_COPIED,
) -> None:
    """Make a topic: a blank one, one from a template, or a copy of another.

    It is private and kept fresh unless `settings` say otherwise. A template's seeds are only suggestions, and
    are left out. A copy never takes the original's subscriptions, whose addresses would get everything twice.
    """
    try:
        file = TopicFile(engine.home, name)
    except UnknownTopicError as error:
        raise InvalidSettingsError(Message.of(error), {"name": Message.of(error)}) from None
    engine.runtime.refuse_orphans_name(name)
    text, defaults = NEW_FILE.partition("\n")[0] + "\n", {"public": False}
    if copy_of:
        engine.home.topic(copy_of)
        text = TopicFile(engine.home, copy_of).text_with(_left_behind(copy_also))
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
    if copy_of and "marks" in copy_also:
        _copy_marks(engine.runtime.topic(copy_of), engine.runtime.topic(name))


def _left_behind(copy_also: Collection[Copied]) -> Patch:
    """Return the patch that takes out of a topic's file what its copy is not to have."""
    optional: dict[Copied, Patch] = {"logins": {"logins": None}, "webhook": {"alerts": {"webhook": None}}}
    left = {
        key: value
        for part, patch in optional.items()
        if part not in copy_also
        for key, value in patch.items()
    }
    return {"subscriptions": None, **left}


def _copy_marks(original: Topic, copy: Topic) -> None:
    """Give a copy the original's marks, and the lists that it keeps whole."""
    with original.store.read() as tx:
        marks, kept_lists = tx.marks.all(), tx.list_members.kept()
        documents = tx.marks.documents([mark.id for mark in marks])
    with copy.store.write() as tx:
        for mark in marks:
            tx.marks.set(mark._replace(id=page_id(copy.store.id, mark.source)), documents[mark.id])
        if kept_lists:
            tx.list_members.set_kept({page_id(copy.store.id, url): url for url in kept_lists.values()})


def change_topic(engine: Longline, name: str, patch: Patch, version: str | None = None) -> None:
    """Apply a merge patch to a topic's file, unless it would publish signed-in pages, or break a plugin or an address.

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
    if patch.get("subscriptions"):
        _check_typed_addresses(engine, patch["subscriptions"])
    try:
        file.change(patch, version)
    except InvalidSettingsError as error:
        if patch.get("logins") and WOULD_PUBLISH in error.problems.values():
            raise InvalidSettingsError(LOGIN_ON_PUBLIC_TOPIC, {"": LOGIN_ON_PUBLIC_TOPIC}) from None
        raise


def _check_typed_addresses(engine: Longline, entries: object) -> None:
    """Check the addresses in a patch of subscriptions, which is a whole list or goes by position.

    A patch of any other shape is refused when it is applied.
    """
    by_position = dict(enumerate(entries)) if isinstance(entries, list) else entries
    for position, entry in by_position.items() if isinstance(by_position, Mapping) else ():
        if isinstance(entry, Mapping) and (to := entry.get("to")) and to != MASK:
            typed = list(map(str, to)) if isinstance(to, list) else [str(to)]
            channels.check_addresses(engine, f"subscriptions.{position}.to", typed)


def decide_categories(
    engine: Longline, name: str, accept: bool, categories: Mapping[str, Sequence[str]]
) -> None:
    """Add suggested categories, each with its words, or reject them for good."""
    if accept and categories:
        engine.add_categories(name, categories)
    elif categories:
        engine.reject(name, categories=list(categories))


def delete_topic(engine: Longline, name: str) -> None:
    """Delete a topic's data, its readers' rights and its file.

    The file goes last, so that a crash leaves a topic that can be deleted again.
    """
    file, store = TopicFile(engine.home, name), engine.runtime.home_store()
    if not (engine.home.has_topic(name) or name in engine.runtime.orphans()):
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

"""The console's front page, and the pages that make and delete topics."""

import re
from dataclasses import dataclass, field
from typing import get_args

from fastapi import APIRouter, Response
from starlette.datastructures import FormData

from longline.crawl.alerts import SiteFailure, failing_sites
from longline.embedding.installed import words_alone, working_model
from longline.errors import InvalidSettingsError, JobError, ModelError, SettingsError, UnknownTopicError
from longline.messages import Message
from longline.reports.status import Status, status
from longline.service import proposals
from longline.service.job_queue import JobQueue
from longline.service.rights import NO_SUCH_TOPIC
from longline.service.topics import USUALLY_COPIED, Copied, create_topic, delete_topic
from longline.settings.templates import templates
from longline.store.jobs import Job
from longline.subscriptions.states import SubscriptionState
from longline.web.access import Admin, PostedForm, lines_in, text_in
from longline.web.console import console_path
from longline.web.console.fields import without_key
from longline.web.rendering import Problem, render
from longline.web.visitor import Visitor

router = APIRouter()


@dataclass(slots=True)
class TopicCard:
    """What the front page shows of one topic."""

    name: str
    state: Status | None = None
    problem: Message | None = None  # the mistake in its file
    jobs: list[Job] = field(default_factory=list)  # the latest of each kind
    site_failures: list[SiteFailure] = field(default_factory=list)
    proposals: int = 0
    unsent: list[SubscriptionState] = field(default_factory=list)  # the subscriptions that have a problem


def _card(visitor: Visitor, name: str) -> TopicCard:
    engine = visitor.engine
    try:
        topic = engine.runtime.topic(name)
    except (SettingsError, UnknownTopicError) as error:
        return TopicCard(name, problem=Message.of(error))
    jobs = JobQueue(engine).current(name)
    unsent = [each for each in engine.subscriptions(name) if each.problems]
    return TopicCard(
        name, status(topic), None, jobs, failing_sites(topic), len(proposals.waiting(engine, name)), unsent
    )


@router.get("")
@router.get("/")
def overview(visitor: Admin) -> Response:
    """Show a card for each topic."""
    try:
        has_model, model_problem = working_model(visitor.engine.home.models) is not None, None
    except ModelError as error:
        has_model, model_problem = False, words_alone(error)
    cards = [_card(visitor, name) for name in visitor.engine.topics()]
    return render(
        visitor,
        "console/overview.html",
        cards=cards,
        sent=FormData(),
        has_model=has_model,
        model_problem=model_problem,
    )


def _new_topic(visitor: Visitor, start: str, form: FormData | None, problems: dict[str, Message]) -> Response:
    kind, _, source = start.partition(":")
    others, template = visitor.topics(), templates().get(source) if kind == "template" else None
    copied = others.get(source) if kind == "copy" else None
    origin = template or copied
    seeds = template.seeds if template else dict.fromkeys(copied.seeds if copied else (), "")
    keywords = origin.keywords if origin else []
    # A template's seeds start unticked, so that no site is crawled unless the owner chose it.
    ticked = (
        [*form.getlist("seeds"), *form.getlist("keywords")]
        if form
        else [*keywords, *(seeds if copied else ())]
    )
    return render(
        visitor,
        "console/new.html",
        400 if problems else 200,
        start=start if origin else "",
        templates=templates(),
        others=others,
        seeds=seeds,
        keywords=keywords,
        ticked=ticked,
        copied=copied,
        copyable=_copyable(visitor, source) if copied else [],
        copy_also=form.getlist("copy_also") if form else USUALLY_COPIED,
        sent=form or {"title": template.title if template else "", "watch": "on"},
        problems=problems,
    )


def _copyable(visitor: Visitor, name: str) -> list[Copied]:
    """Return which of the things that a copy may take or leave a topic has."""
    topic = visitor.engine.runtime.topic(name)
    with topic.store.read() as tx:
        has_marks = tx.marks.all() or tx.list_members.kept()
    has = {"logins": topic.settings.logins, "marks": has_marks, "webhook": topic.settings.alerts.webhook}
    return [part for part in get_args(Copied) if has[part]]


@router.get("/new")
def new_topic(visitor: Admin, start: str = "") -> Response:
    """Show the form for a new topic. `start` is empty, "template:NAME" or "copy:NAME"."""
    return _new_topic(visitor, start, None, {})


@router.post("/new")
def create(visitor: Admin, form: PostedForm, start: str = "") -> Response:
    """Make a topic from the posted form, or show the form again with its problems."""
    kind, _, source = start.partition(":")
    title = text_in(form, "title").strip()
    name = text_in(form, "name").strip() or "-".join(re.findall(r"\w+", title.lower()))[:64]
    settings = {
        key: list(dict.fromkeys(lines_in(form, key) + lines_in(form, f"more_{key}")))
        for key in ("seeds", "keywords")
    }
    choices = {"title": title or None, "public": "public" in form, "schedule": {"watch": "watch" in form}}
    if not name:
        return _new_topic(visitor, start, form, {"title": Message("form-title-missing", "is missing")})
    try:
        create_topic(
            visitor.engine,
            name,
            settings | choices,
            source if kind == "template" else None,
            source if kind == "copy" else None,
            [part for part in get_args(Copied) if part in form.getlist("copy_also")],
        )
    except InvalidSettingsError as error:
        problems = {
            key.partition(".")[0]: without_key(key, message) for key, message in error.problems.items()
        }
        return _new_topic(visitor, start, form, problems)
    except (SettingsError, UnknownTopicError) as error:
        return _new_topic(visitor, start, form, {"": Message.of(error)})
    return visitor.redirect(console_path(name), done="created")


def _deletion(visitor: Visitor, name: str, problem: Problem = None, typed: str = "") -> Response:
    if name not in visitor.engine.topics():
        raise UnknownTopicError(NO_SUCH_TOPIC)
    return render(
        visitor,
        "console/delete.html",
        400 if problem else 200,
        card=_card(visitor, name),
        typed=typed,
        problem=problem,
    )


@router.get("/topics/{name}/delete")
def ask_to_delete(visitor: Admin, name: str) -> Response:
    return _deletion(visitor, name)


@router.post("/topics/{name}/delete")
def delete(visitor: Admin, name: str, form: PostedForm) -> Response:
    """Delete a topic if its name was typed to confirm."""
    if (typed := text_in(form, "name").strip()) != name:
        return _deletion(
            visitor, name, Message("form-wrong-topic-name", "that is not the topic's name"), typed
        )
    try:
        delete_topic(visitor.engine, name)
    except JobError as error:
        return _deletion(visitor, name, error, typed)
    return visitor.redirect("/admin", done="deleted")

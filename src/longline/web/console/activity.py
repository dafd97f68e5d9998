"""A topic's Activity and Log tabs: its jobs, how its crawls have gone, and what became of one page."""

from contextlib import suppress
from typing import Annotated, get_args

from fastapi import APIRouter, Query, Response

from longline.crawl.alerts import failing_sites
from longline.errors import JobError, LonglineError, SettingsError
from longline.messages import Message
from longline.service import diagnostics
from longline.service.job_logs import latest_lines
from longline.service.job_queue import JobQueue
from longline.service.schedule import SCHEDULED, next_start
from longline.store.jobs import JobKind
from longline.web.access import Admin, PostedForm, text_in
from longline.web.api.jobs import Number
from longline.web.console import console_path, topic_page
from longline.web.console.long_lists import long_list
from longline.web.rendering import Problem
from longline.web.visitor import Visitor

LOG_LINES = 300  # shown at once
CAUSES_SHOWN = 30

router = APIRouter()

_START_BUTTONS: dict[str, tuple[JobKind, dict[str, bool]]] = {
    "crawl": ("crawl", {}),
    "refresh": ("crawl", {"refresh": True}),
    "sync": ("sync", {}),
    "reindex": ("reindex", {}),
}


def _show(
    visitor: Visitor, name: str, run: int | None = None, why: str = "", problem: Problem = None
) -> Response:
    engine = visitor.engine
    state, topic, jobs = (
        engine.status(name, sites=True),
        engine.runtime.topic(name),
        JobQueue(engine).current(name),
    )
    latest = {job.kind: job for job in reversed(jobs)}
    failures = diagnostics.failures(engine, name)
    report = explanation = why_problem = None
    with suppress(LonglineError):  # nothing has been fetched yet
        report = engine.report(name, run)
    try:
        explanation = engine.why(name, why.strip()) if why.strip() else None
    except SettingsError as error:
        why_problem = error
    return topic_page(
        visitor,
        name,
        "activity",
        state=state,
        sites=sorted(state.sites, key=lambda site: (not site.silent, not site.gaps)),
        whole_site=visitor.request.query_params.get("site"),  # the one whose lists and gaps are all shown
        latest=latest,
        next_starts={
            kind: next_start(topic.settings, kind, latest.get(kind), topic.zone) for kind in SCHEDULED
        },
        site_failures=failing_sites(topic),
        report=report,
        failures=long_list(visitor, "failures", CAUSES_SHOWN, lambda _: failures),
        failed=sum(each.pages for each in failures),
        why=why,
        explanation=explanation,
        why_problem=why_problem,
        problem=problem,
    )


@router.get("/topics/{name}")
def activity(
    visitor: Admin, name: str, run: Annotated[int | None, Query(ge=1)] = None, why: str = ""
) -> Response:
    """Show the Activity tab, with the report on a `run` and the outcome of the URL in `why`."""
    return _show(visitor, name, run, why)


@router.post("/topics/{name}")
def start_job(visitor: Admin, name: str, form: PostedForm) -> Response:
    if (wanted := _START_BUTTONS.get(text_in(form, "start"))) is None:
        return _show(visitor, name, problem=Message("job-unknown-kind", "there is no such job"))
    try:
        JobQueue(visitor.engine).start(name, wanted[0], **wanted[1])
    except JobError as error:
        return _show(visitor, name, problem=error)
    return visitor.redirect(console_path(name))


@router.post("/topics/{name}/jobs/{number}")
def apply_job_action(visitor: Admin, name: str, number: Number, form: PostedForm) -> Response:
    with suppress(JobError):  # it has ended meanwhile, as the page will show
        JobQueue(visitor.engine).apply_action(name, number, text_in(form, "action"))
    return visitor.redirect(console_path(name))


@router.get("/topics/{name}/log")
def log(visitor: Admin, name: str, kind: JobKind = "crawl", q: str = "") -> Response:
    """Show the newest log lines of one kind of job that hold `q`."""
    visitor.topic(name)
    lines = long_list(
        visitor,
        "lines",
        LOG_LINES,
        lambda limit: latest_lines(visitor.engine.home, name, kind, limit, q.strip())[::-1],
    )
    return topic_page(visitor, name, "log", lines=lines, kind=kind, kinds=get_args(JobKind), q=q)

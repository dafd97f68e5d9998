"""A topic's Documents, Review and Queries tabs: uploading, browsing, removing and marking documents."""

from functools import cache, partial
from typing import Annotated, cast, get_args
from urllib.parse import parse_qs

from fastapi import APIRouter, Query, Response
from starlette.datastructures import FormData

from longline.errors import SourceError
from longline.messages import Message
from longline.model import is_upload
from longline.presence.approval import approve_drops, held_pages, hidden_pages
from longline.search.results import MAX_DEPTH
from longline.service import diagnostics
from longline.service.job_queue import JobQueue
from longline.service.uploads import Answer, Uploads
from longline.web.access import Admin, PostedForm, text_in, texts_in
from longline.web.api.documents import Marking, files_in, mark
from longline.web.api.jobs import Number
from longline.web.console import console_path, topic_page
from longline.web.console.long_lists import long_list
from longline.web.rendering import Problem
from longline.web.visitor import Visitor, is_own_path

PAGE_SIZE = 25
NEAR_MISSES = 30
UPLOADS_SHOWN = 5
ROWS_SHOWN = 50

router = APIRouter()


def _documents(
    visitor: Visitor,
    name: str,
    q: str = "",
    page: int = 1,
    hidden_page: int = 1,
    problem: Problem = None,
    sent: FormData | None = None,
) -> Response:
    engine = visitor.engine
    results = engine.search(name, q, PAGE_SIZE, offset=(page - 1) * PAGE_SIZE, top_terms=0, fold=False)
    uploads = [
        job for job in JobQueue(engine).of_topic(name) if job.kind == "upload" and job.state != "cancelled"
    ]
    uploads.sort(key=lambda job: not job.is_open)
    topic, removed = engine.open_topic(name), diagnostics.removed(engine, name)
    return topic_page(
        visitor,
        name,
        "documents",
        q=q,
        page=page,
        results=results,
        last_page=MAX_DEPTH // PAGE_SIZE,
        uploads=long_list(visitor, "uploads", UPLOADS_SHOWN, lambda _: uploads),
        held=long_list(visitor, "held", PAGE_SIZE, lambda limit: held_pages(topic, limit).pages),
        held_total=held_pages(topic, 0).total,
        hidden=hidden_pages(topic, PAGE_SIZE, (hidden_page - 1) * PAGE_SIZE),
        hidden_page=hidden_page,
        page_size=PAGE_SIZE,
        removed=long_list(visitor, "removed", ROWS_SHOWN, lambda _: removed),
        removed_total=len(removed),
        sent=sent or FormData(),
        problem=problem,
    )


@router.get("/topics/{name}/documents")
@router.get("/topics/{name}/uploads")  # the links on a refused upload's page lead here
def documents(
    visitor: Admin,
    name: str,
    q: str = "",
    page: Annotated[int, Query(ge=1, le=MAX_DEPTH // PAGE_SIZE)] = 1,
    hidden_page: Annotated[int, Query(ge=1, lt=2**31)] = 1,
) -> Response:
    """Show the Documents tab."""
    return _documents(visitor, name, q, page, hidden_page)


@router.post("/topics/{name}/documents")
def remove(visitor: Admin, name: str, form: PostedForm) -> Response:
    """Remove the ticked documents after asking, let removed ones back in, or drop the held ones."""
    engine, urls = visitor.engine, texts_in(form, "url")
    try:
        if "drop_held" in form:
            approve_drops(engine.open_topic(name))
            return visitor.redirect(console_path(name, "documents"), done="dropped")
        if "undo" in form:
            engine.undo_removal(name, texts_in(form, "undo"))
            return visitor.redirect(console_path(name, "documents"), done="let_back")
        if not urls:
            raise SourceError(Message("form-tick-a-document", "tick at least one document"))
        if "sure" not in form:
            return topic_page(visitor, name, "remove", urls=urls, has_uploads=any(map(is_upload, urls)))
        engine.remove(name, urls)
    except SourceError as error:
        return _documents(visitor, name, problem=error, sent=form)
    return visitor.redirect(console_path(name, "documents"), done="removed")


@router.post("/topics/{name}/uploads")
def upload(visitor: Admin, name: str, form: PostedForm) -> Response:
    """Receive files, and redirect to their job's page."""
    try:
        job = Uploads(visitor.engine).receive(name, files_in(form), rows="rows" in form)
    except SourceError as error:
        return _documents(visitor, name, problem=error, sent=form)
    return visitor.redirect(console_path(name, f"uploads/{job.id}"))


@router.get("/topics/{name}/uploads/{number}")
def upload_result(visitor: Admin, name: str, number: Number) -> Response:
    """Show an upload's question, progress or result."""
    job = JobQueue(visitor.engine).get(name, number)
    return (
        topic_page(visitor, name, "upload", job=job)
        if job.kind == "upload"
        else visitor.redirect(console_path(name))
    )


@router.post("/topics/{name}/uploads/{number}")
def answer_upload(visitor: Admin, name: str, number: Number, form: PostedForm) -> Response:
    """Apply the answer about files whose names are taken."""
    job, answer = JobQueue(visitor.engine).get(name, number), text_in(form, "answer")
    if job.state == "asking" and answer in get_args(Answer):
        Uploads(visitor.engine).answer(job, cast(Answer, answer))
    return visitor.redirect(console_path(name, f"uploads/{number}"))


def _review(visitor: Visitor, name: str, problem: Problem = None, typed_url: str = "") -> Response:
    teacher = visitor.engine.teach(name)
    return topic_page(
        visitor,
        name,
        "review",
        misses=long_list(visitor, "misses", NEAR_MISSES, teacher.near_misses),
        marks=long_list(visitor, "marks", ROWS_SHOWN, lambda _: teacher.marks()[::-1]),
        barren=teacher.barren(),
        typed_url=typed_url,
        problem=problem,
    )


@router.get("/topics/{name}/review")
def review(visitor: Admin, name: str) -> Response:
    """Show the near misses, the marks and the barren places."""
    return _review(visitor, name)


@router.post("/topics/{name}/review")
def teach(visitor: Admin, name: str, form: PostedForm) -> Response:
    """Save a mark, or clear a barren place. The search site posts marks here too, with a path in `back`."""
    verdict = text_in(form, "verdict")
    try:
        if "barren" in form:
            visitor.engine.teach(name).clear_barren(texts_in(form, "barren"))
            return visitor.redirect(console_path(name, "review"), done="saved")
        mark(
            visitor,
            name,
            Marking(url=text_in(form, "url").strip(), on_topic={"on": True, "off": False}.get(verdict)),
        )
    except SourceError as error:
        return _review(visitor, name, error, text_in(form, "url"))
    path, _, query = text_in(form, "back").partition("?")
    done = f"marked_{verdict}" if verdict in ("on", "off") else "saved"
    return visitor.redirect(
        path if is_own_path(path) else console_path(name, "review"),
        **parse_qs(query, keep_blank_values=True) | {"done": [done]},
    )


@router.get("/topics/{name}/queries")
def queries(visitor: Admin, name: str) -> Response:
    """Show what readers have searched for."""
    report = cache(partial(diagnostics.query_report, visitor.engine, name))
    lists = [
        long_list(visitor, "popular", diagnostics.QUERIES, lambda limit: report(limit).popular),
        long_list(visitor, "in_vain", diagnostics.QUERIES, lambda limit: report(limit).in_vain),
    ]
    return topic_page(
        visitor, name, "queries", lists=lists, days=visitor.engine.runtime.settings.server.log_days
    )

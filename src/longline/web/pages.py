"""The search site: plain links and forms, rendered on the server."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from longline.errors import AddressError, SettingsError, ThrottledError, UnknownTopicError
from longline.extract import row_format
from longline.extract.names import file_name
from longline.messages import Message
from longline.search.copy import stored_copy
from longline.search.download import open_original
from longline.search.ranges import PERIODS
from longline.search.results import MAX_DEPTH, SearchRequest
from longline.service.proposals import propose
from longline.web.access import PostedForm, text_in
from longline.web.front import front_page
from longline.web.language import format_phrase
from longline.web.rendering import render
from longline.web.search_scope import SearchScope, scope_of
from longline.web.visitor import AnyVisitor, Visitor
from longline.web.visits import Visits

PAGE_SIZE = 10
NARROWINGS = 14  # frequent words that are offered beside the results

router = APIRouter()


@router.get("/")
def topics(visitor: AnyVisitor) -> Response:
    """List the topics that the visitor may search. An admin also sees the mistakes in topics' files."""
    shown, broken = [], []
    for name in visitor.engine.topics():
        try:
            with suppress(UnknownTopicError):
                visitor.topic(name)
                shown.append(visitor.engine.status(name))
        except SettingsError as error:
            broken.append(Message.of(error))
    return render(visitor, "topics.html", topics=shown, broken=broken, SearchScope=SearchScope)


class SearchParameters(BaseModel):
    """The query string of a results page."""

    q: str = ""
    f: list[str] = []  # filters chosen by a click; they read as part of the query
    sort: str | None = None
    page: int = Field(1, ge=1, le=MAX_DEPTH // PAGE_SIZE)
    fold: bool = True
    explain: bool = False
    correct: bool = True
    faint: bool = False
    unkept: bool = False
    similar_to: int | None = Field(None, ge=0, lt=2**63)
    topic: list[str] = []


@router.get("/topics/{name}")
def topic(visitor: AnyVisitor, name: str, asked: Annotated[SearchParameters, Query()]) -> Response:
    """Show a topic's front page, or its results if the address holds a search."""
    scope = scope_of(name, visitor.topic(name))
    if asked.model_dump(exclude_defaults=True) or "q" in visitor.request.query_params:
        return Visits(visitor, scope.path).prolong(_results(visitor, scope, asked))
    return front_page(visitor, scope)


@router.get("/search")
def search_several(visitor: AnyVisitor, asked: Annotated[SearchParameters, Query()]) -> Response:
    """Show the results from several topics, or from all that the visitor may search."""
    return _results(
        visitor,
        SearchScope(
            "/search", format_phrase(visitor.language, "all_topics"), list(visitor.topics(asked.topic))
        ),
        asked,
    )


def _results(visitor: Visitor, scope: SearchScope, asked: SearchParameters) -> Response:
    request = SearchRequest(
        asked.q,
        PAGE_SIZE,
        offset=(asked.page - 1) * PAGE_SIZE,
        sort=asked.sort,
        top_terms=0,
        fold=asked.fold,
        explain=asked.explain,
        filters=tuple(asked.f),
        similar_to=asked.similar_to,
        narrowings=NARROWINGS,
        correct=asked.correct,
        faint=asked.faint,
        only_unkept=asked.unkept,
    )
    results = visitor.search(scope.topics, request)
    has_faint = not (results.hits or asked.faint or request.offset) and bool(
        visitor.search(scope.topics, replace(request, limit=1, faint=True), is_logged=False).hits
    )
    titles = {name: each.title or name for name, each in visitor.topics(scope.topics).items()}
    return render(
        visitor,
        "results.html",
        scope=scope,
        asked=asked,
        results=results,
        titles=titles,
        has_faint=has_faint,
        page_size=PAGE_SIZE,
        PERIODS=PERIODS,
        kept_lists=_kept_lists(visitor, scope) if visitor.is_admin else [],
    )


def _kept_lists(visitor: Visitor, scope: SearchScope) -> list[tuple[str, str]]:
    return [(name, url) for name in scope.topics for url in visitor.engine.teach(name).kept_lists()]


@router.post("/topics/{name}/opened", status_code=204)
def opened(visitor: AnyVisitor, name: str, page: Annotated[int, Query(ge=0, lt=2**63)], q: str = "") -> None:
    """Log a click on a result. Browsers call this for a link's `ping`, so the link needs no redirect."""
    visitor.topic(name)
    visitor.query_log.opened(name, q, page)


@router.get("/topics/{name}/originals/{page}/{_:path}")
def original(visitor: AnyVisitor, name: str, page: Annotated[int, Path(ge=0, lt=2**63)]) -> Response:
    """Send a document's stored original, never with a content type that a browser would run."""
    visitor.topic(name)
    if (stored := open_original(visitor.engine.runtime.topic(name), page, visitor.audience)) is None:
        raise HTTPException(404)
    # The first piece is read now, while a failure can still get an error status.
    body, headers = chain([next(stored.body)], stored.body), {"Content-Length": str(stored.size)}
    if stored.head.header("content-type") == row_format.CONTENT_TYPE:
        return StreamingResponse(body, headers=headers, media_type="text/plain; charset=utf-8")
    saved_as = quote(file_name(stored.head) or "page.html", safe="")
    headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{saved_as}"
    return StreamingResponse(body, headers=headers, media_type="application/octet-stream")


@router.get("/topics/{name}/copies/{page}")
def text_copy(
    visitor: AnyVisitor,
    name: str,
    page: Annotated[int, Path(ge=0, lt=2**63)],
    q: str = "",
    part: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
) -> Response:
    """Show a document's stored text with the query marked. None of the page's own markup is shown."""
    scope = scope_of(name, visitor.topic(name))
    if (copy := stored_copy(visitor.engine.open_topic(name), page, q, part, visitor.audience)) is None:
        raise HTTPException(404)
    return render(visitor, "copy.html", scope=scope, copy=copy, page=page)


@router.get("/topics/{name}/suggest")
def suggestion_form(visitor: AnyVisitor, name: str) -> Response:
    return render(
        visitor, "suggest.html", scope=scope_of(name, visitor.topic(name)), url="", note="", error=None
    )


@router.post("/topics/{name}/suggest")
def suggest(visitor: AnyVisitor, name: str, form: PostedForm) -> Response:
    """Save a site that a reader suggests."""
    scope, url, note = scope_of(name, visitor.topic(name)), text_in(form, "url"), text_in(form, "note")
    try:
        visitor.count_proposal()
        propose(visitor.engine, name, url, note)
    except AddressError as error:
        return render(visitor, "suggest.html", 400, scope=scope, url=url, note=note, error=error)
    except ThrottledError as error:
        return render(
            visitor, "suggest.html", 429, scope=scope, url=url, note=note, error=None, problem=error
        )
    return visitor.redirect(f"{scope.path}/suggest", done="proposed")

"""The search site: plain links and forms, rendered on the server."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from longline.accounts.owner import SESSION_SECONDS
from longline.errors import SettingsError, UnknownTopicError
from longline.search.ranking import WINDOW
from longline.web.rendering import render
from longline.web.visitor import Asking

PAGE_SIZE = 10
TOP_TERMS = 14

router = APIRouter()


@router.get("/")
def topics(visitor: Asking) -> Response:
    shown, broken = [], []
    for name in visitor.engine.topics():
        try:
            with suppress(UnknownTopicError):
                visitor.topic(name)
                shown.append(visitor.engine.status(name))
        except SettingsError as error:
            broken.append(str(error))
    return render(visitor, "topics.html", topics=shown, broken=broken)


@router.get("/topics/{name}")
def topic(
    visitor: Asking, name: str, q: str = "", page: Annotated[int, Query(ge=1, le=WINDOW // PAGE_SIZE)] = 1
) -> Response:
    title = visitor.topic(name).title or name
    if not q.strip():
        return render(visitor, "front.html", name=name, title=title, state=visitor.engine.status(name))
    results = visitor.engine.search(name, q, PAGE_SIZE, offset=(page - 1) * PAGE_SIZE, top_terms=TOP_TERMS)
    if page == 1:
        visitor.log.searched(name, q, results.total)
    return render(
        visitor, "results.html", name=name, title=title, query=q.strip(), page=page, results=results
    )


@router.post("/topics/{name}/opened", status_code=204)
def opened(visitor: Asking, name: str, page: Annotated[int, Query(ge=0, lt=2**63)], q: str = "") -> None:
    """Browsers call this for a link's `ping` attribute, so a result's address stays its own."""
    visitor.topic(name)
    visitor.log.opened(name, q, page)


@router.get("/sign-in")
def sign_in(visitor: Asking, token: str = "") -> Response:
    owner = visitor.owner
    if not owner.accepts_token(token):
        raise HTTPException(403)
    response = RedirectResponse(f"{visitor.base}/", 303)
    is_https = visitor.request.url.scheme == "https"
    response.set_cookie(
        owner.cookie_name, owner.new_session(), SESSION_SECONDS, secure=is_https, httponly=True
    )
    return response


@router.post("/sign-out")
def sign_out(visitor: Asking) -> Response:
    response = RedirectResponse(f"{visitor.base}/", 303)
    response.delete_cookie(visitor.owner.cookie_name)
    return response

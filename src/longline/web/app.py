"""The web application: its routes, its headers, and how it answers errors."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from longline.accounts.owner import Owner
from longline.engine import Longline
from longline.errors import LonglineError, QueryError, UnknownTopicError
from longline.web import api, pages
from longline.web.rendering import render
from longline.web.visitor import Visitor

PATIENCE_SECONDS = 2.0  # for changed settings to take effect, before a request is answered under the old

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
        "connect-src 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # a result's site does not learn the query
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}

_log = logging.getLogger(__name__)


def create_app(engine: Longline, owner: Owner) -> FastAPI:
    # The interactive docs are off because they load scripts from another host.
    app = FastAPI(
        lifespan=_lifespan,
        title="Longline",
        version=version("longline"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.engine, app.state.owner = engine, owner
    app.include_router(api.router, prefix="/api")
    app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(_SafeHeaders)
    for kind in (LonglineError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _answer_error)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    engine: Longline = app.state.engine
    engine.patience = PATIENCE_SECONDS
    with closing(engine.start_reader_log()) as app.state.reader_log:
        yield


class _SafeHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)


def _answer_error(request: Request, error: Exception) -> Response:
    visitor = Visitor(request)
    match error:
        case UnknownTopicError():
            # The same for a private topic as for none: not even its name is given away.
            status, detail = 404, "no such topic"
        case QueryError():
            status, detail = 400, str(error)
        case RequestValidationError():
            status, detail = 400, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        case HTTPException():
            status, detail = error.status_code, error.detail
        case _:
            _log.error("%s", error)
            status, detail = 500, str(error) if visitor.is_owner else "the server's log has the cause"
    if request.url.path.startswith(f"{visitor.base}/api/"):
        return JSONResponse({"error": detail}, status)
    return render(visitor, "error.html", status=status, detail=detail)

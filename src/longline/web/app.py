"""The web application: its routes, what runs beside them, and how it answers errors."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from longline.accounts.throttle import Throttle
from longline.engine import Longline
from longline.errors import (
    AccountError,
    AddressError,
    InvalidSettingsError,
    JobError,
    LonglineError,
    OutageError,
    QueryError,
    StoreError,
    SubscriptionError,
    ThrottledError,
    UnknownJobError,
    UnknownTopicError,
)
from longline.logs import get_logger
from longline.messages import Message, about, joined
from longline.runner.control import start_thread
from longline.search.deadline import DeadlineError
from longline.search.pool import SearchPool
from longline.service.rights import NO_SUCH_TOPIC
from longline.service.supervisor import Supervisor
from longline.settings.problems import describe_problem
from longline.web import operations
from longline.web.cross_origin import CrossOrigin
from longline.web.fair_share import FairShareMiddleware
from longline.web.guards import Guards
from longline.web.rendering import render
from longline.web.routes import add_routes
from longline.web.visitor import SIGN_IN_PARAMETER, Visitor, is_own_path

REBUILD_WAIT_SECONDS = 2.0  # for changed settings to take effect; then a request is answered under the old
# Windows' registry may give others, and a browser then refuses the file.
_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript"}

_log = get_logger(__name__)


def create_app(engine: Longline, host: str) -> FastAPI:
    """Build the application for a home. `host` is the name or address on which the server listens."""
    # FastAPI's own docs pages load scripts from another host; operations.py has a plain one.
    app = FastAPI(
        lifespan=_lifespan,
        title="Longline",
        version=version("longline"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.engine, app.state.proposal_throttle = engine, Throttle()
    app.state.metrics = metrics = operations.Metrics(engine)
    add_routes(app)
    for suffix, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(CrossOrigin)
    app.add_middleware(FairShareMiddleware, engine.runtime, _answer_error)
    app.add_middleware(operations.Timing, metrics)
    app.add_middleware(Guards, engine.runtime.settings.server, host)
    for kind in (LonglineError, HTTPException, RequestValidationError, OSError):
        app.add_exception_handler(kind, _answer_error)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    """Run the query log, the job supervisor, the dispatcher and the search processes while the application serves."""
    engine: Longline = app.state.engine
    engine.rebuild_timeout = REBUILD_WAIT_SECONDS
    start_thread(engine.model.load)
    with (
        closing(engine.start_query_log()) as app.state.query_log,
        closing(Supervisor(engine)) as app.state.supervisor,
        closing(engine.start_dispatcher()),
    ):
        async with SearchPool(engine.runtime) as searchers:
            engine.search_service.searchers, engine.search_service.log = searchers, app.state.query_log
            yield


def _answer_error(request: Request, error: Exception) -> Response:
    """Answer an error with JSON for the API, and with a page or a redirect to sign in for a browser."""
    visitor = Visitor(request)
    try:
        visitor.user  # noqa: B018
    except StoreError:
        visitor.user = None  # the error must be shown without the accounts
    path = visitor.path
    status, detail = _status_of(error, visitor)
    if status == 404 and path.endswith("/") and is_own_path(bare := path.rstrip("/")):
        query = request.scope["query_string"].decode("latin-1")
        return RedirectResponse(f"{visitor.base}{bare}{'?' * bool(query)}{query}", 308)
    if path.startswith(("/api/", "/mcp", "/metrics", "/health")):
        problems = {"problems": error.problems} if isinstance(error, InvalidSettingsError) else {}
        return JSONResponse({"error": detail, **problems}, status, getattr(error, "headers", None))
    if status == 401 and path.endswith("/feed"):
        return Response(detail, status, getattr(error, "headers", None), "text/plain")
    if status == 401 or (status == 404 and SIGN_IN_PARAMETER in request.query_params and not visitor.user):
        return visitor.redirect_to_sign_in()
    return render(
        visitor, "error.html", status=status, detail=detail, is_overload=isinstance(error, DeadlineError)
    )


def _status_of(error: Exception, visitor: Visitor) -> tuple[int, Message]:
    """Return an error's HTTP status, and as much of its message as this visitor may see."""
    match error:
        case UnknownTopicError():
            # A private topic gets the same answer as an unknown one, so that not even its name is given away.
            return 404, NO_SUCH_TOPIC
        case RequestValidationError():
            return 400, joined(about(each["loc"][-1], describe_problem(each)) for each in error.errors())
        case HTTPException(status_code=405):  # Starlette raises it, in English
            return 405, Message("request-wrong-method", "Method Not Allowed")
        case HTTPException():
            return error.status_code, Message.of(error.detail)
        case ThrottledError():
            return 429, Message.of(error)
        case DeadlineError():
            return 503, Message.of(error)
        case UnknownJobError():
            return 404, Message.of(error)
        case JobError():
            return 409, Message.of(error)
        case QueryError() | AccountError() | AddressError() | SubscriptionError():
            return 400, Message.of(error)
        case LonglineError() if not isinstance(error, StoreError) and visitor.is_admin:
            return 400, Message.of(error)
    _log.error("%s", error)
    status = 503 if isinstance(error, OutageError) else 500
    if visitor.is_admin:
        return status, Message.of(error)
    return status, Message("server-see-log", "the server's log has the cause")

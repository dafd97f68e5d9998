"""The modules that have routes, and the paths under which they lie."""

from fastapi import FastAPI

from longline.web import (
    assistants,
    brand_files,
    feeds,
    kept_lists,
    operations,
    pages,
    rows,
    sign_in,
    subscriptions,
)
from longline.web.api import accounts, documents, jobs, latest, model, search, topics
from longline.web.api import subscriptions as api_subscriptions
from longline.web.console import (
    activity,
    channels,
    overview,
    portal,
    ranking,
    settings,
    site,
    suggestions,
    users,
)
from longline.web.console import documents as console_documents
from longline.web.console import model as console_model
from longline.web.console import subscriptions as console_subscriptions

_API = (search, latest, topics, jobs, documents, api_subscriptions, model, accounts)
_TOPICS_CONSOLE = (
    activity,
    console_documents,
    ranking,
    settings,
    suggestions,
    console_subscriptions,
    kept_lists,
)
_HOMES_CONSOLE = (overview, channels, portal, site, users, console_model)
_SITE = (pages, rows, feeds, subscriptions, sign_in, assistants, brand_files)


def add_routes(app: FastAPI) -> None:
    for part in _API:
        app.include_router(part.router, prefix="/api")
    for part in (*_HOMES_CONSOLE, *_TOPICS_CONSOLE):
        app.include_router(part.router, prefix="/admin", include_in_schema=False)
    for part in _SITE:
        app.include_router(part.router, include_in_schema=False)
    app.include_router(operations.router)

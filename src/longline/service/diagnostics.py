"""Answers an admin's questions about a topic: what fails, what readers want, what other weights would do."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from longline.engine import Longline
from longline.errors import AddressError
from longline.messages import Message
from longline.model import Outcome, is_web_page
from longline.search.results import Hit, SearchRequest
from longline.search.searcher import search
from longline.settings.editing import TopicFile
from longline.store.page_rows import FailureGroup
from longline.store.query_log import QueryCount
from longline.urls import page_id, parse_typed

QUERIES = 30  # of each kind, unless more are asked for
MAX_CAUSES = 10_000

_FAILURES = [
    Outcome.UNREADABLE,
    Outcome.TOO_LARGE,
    Outcome.PLUGIN_FAILED,
    Outcome.BAD_REDIRECT,
    Outcome.NOT_FOUND,
    Outcome.NEEDS_LOGIN,
    Outcome.BLOCKED,
    Outcome.HTTP_ERROR,
    Outcome.UNREACHABLE,
    Outcome.ROBOTS_DENIED,
    Outcome.PRIVATE_ADDRESS,
]


@dataclass(frozen=True, slots=True)
class QueryReport:
    """The popular queries of the last `days` days, and those that found nothing (`in_vain`)."""

    days: float
    popular: list[QueryCount]
    in_vain: list[QueryCount]


def failures(engine: Longline, name: str) -> list[FailureGroup]:
    """Return a topic's failed pages, grouped by cause, the commonest first."""
    with engine.runtime.topic(name).store.read() as tx:
        return tx.pages.failures(_FAILURES, MAX_CAUSES)


def removed(engine: Longline, name: str) -> list[str]:
    """Return all the URLs that the owner has removed, in order."""
    with engine.runtime.topic(name).store.read() as tx:
        return sorted(page.url for page in tx.pages.with_outcome(Outcome.REMOVED, None))


def query_report(engine: Longline, name: str, limit: int = QUERIES) -> QueryReport:
    """Return what readers have searched for, as far back as the query log goes."""
    days = engine.runtime.settings.server.log_days
    with engine.runtime.topic(name).store.read() as tx:
        popular, in_vain = (
            tx.query_log.queries(time.time() - days * 86400, limit, each) for each in (False, True)
        )
    return QueryReport(days, popular, in_vain)


def compare_rankings(
    engine: Longline, name: str, query: str, ranking: Mapping[str, Any]
) -> tuple[list[Hit], list[Hit]]:
    """Return a query's first hits under the saved weights, and under `ranking`. Nothing is saved."""
    topic, request = (
        engine.open_topic(name),
        SearchRequest(query, sort="relevance", top_terms=0, explain=True),
    )
    tried = replace(topic, settings=TopicFile(engine.home, name).draft({"ranking": ranking}))
    return search([topic], request).hits, search([tried], request).hits


def web_or_stored_url(engine: Longline, name: str, typed: str) -> str:
    """Return the URL for an address that came in a request, or raise AddressError.

    It must be a web address or a document that the topic has, so that no request can read the server's files.
    """
    topic = engine.runtime.topic(name)
    if "://" in typed and not is_web_page(typed):
        with topic.store.read() as tx:
            if tx.locations.of_pages(ids := [page_id(topic.store.id, typed)]) or tx.records.places(ids):
                return typed
    try:
        return parse_typed(typed)
    except ValueError as error:
        raise AddressError(Message.of(error)) from None

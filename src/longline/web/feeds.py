"""Serves any query as an Atom feed, and the OpenSearch description that lets a browser search a topic."""

import time
from typing import Annotated
from urllib.parse import quote, urlencode, urljoin

from fastapi import APIRouter, HTTPException, Query, Response

from longline.errors import UnknownTopicError
from longline.messages import Message
from longline.search.results import SearchRequest
from longline.settings.topic import TopicSettings
from longline.web.brand.current import Brand
from longline.web.rendering import render_xml
from longline.web.visitor import AnyVisitor

ENTRIES = 30

router = APIRouter()


@router.get("/topics/{name}/feed")
def topic_feed(
    visitor: AnyVisitor, name: str, q: str = "", f: Annotated[list[str] | None, Query()] = None
) -> Response:
    """Serve the feed of a query in one topic. `f` holds its filters."""
    title = _topics(visitor, [name])[name].title or name
    return _feed(visitor, f"/topics/{quote(name)}", title, [name], q, f or [])


@router.get("/search/feed")
def search_feed(
    visitor: AnyVisitor,
    q: str = "",
    f: Annotated[list[str] | None, Query()] = None,
    topic: Annotated[list[str] | None, Query()] = None,
) -> Response:
    """Serve the feed of a query in several topics, or in all that the visitor may search."""
    return _feed(visitor, "/search", "", list(_topics(visitor, topic or [])), q, f or [])


def _topics(visitor: AnyVisitor, wanted: list[str]) -> dict[str, TopicSettings]:
    """Return the wanted topics' settings, or ask a stranger for a password.

    Many feed readers send theirs only when asked. A private topic and an unknown one get the same answer.
    """
    try:
        return visitor.topics(wanted)
    except UnknownTopicError:
        if visitor.user:
            raise
        challenge = {"WWW-Authenticate": 'Basic realm="Longline"'}
        raise HTTPException(
            401, Message("access-feed-token", "send an API token as the password"), challenge
        ) from None


def _feed(
    visitor: AnyVisitor, path: str, title: str, topics: list[str], q: str, filters: list[str]
) -> Response:
    """Render the full matches that arrived last as a feed."""
    newest = SearchRequest(q, ENTRIES, top_terms=0, by_arrival=True, filters=tuple(filters), correct=False)
    hits = visitor.search(topics, newest, is_logged=False).news
    query = urlencode(
        {"q": q, "f": filters, "topic": visitor.request.query_params.getlist("topic")}, doseq=True
    )
    site = Brand(visitor.engine.home)
    return render_xml(
        "feed.xml",
        "application/atom+xml",
        site=site,
        root=visitor.root_url,
        title=" – ".join(filter(None, (q, site.titled(title)))),
        page_url=f"{visitor.root_url}{path}?{query}",
        feed_url=f"{visitor.root_url}{path}/feed?{query}",
        updated=max((hit.arrival.at for hit in hits), default=time.time()),
        entries=[(hit, urljoin(visitor.root_url, visitor.link_to(hit))) for hit in hits],
    )


@router.get("/topics/{name}/opensearch.xml")
def opensearch(visitor: AnyVisitor, name: str) -> Response:
    """Serve a topic's OpenSearch description."""
    title, url = visitor.topic(name).title or name, f"{visitor.root_url}/topics/{quote(name)}"
    return render_xml(
        "opensearch.xml",
        "application/opensearchdescription+xml",
        site=Brand(visitor.engine.home),
        title=title,
        url=url,
        root=visitor.root_url,
    )

"""A topic's front page: what is new for the reader, the categories and the tables."""

import time

from fastapi import Response

from longline.web.rendering import render
from longline.web.search_scope import SearchScope
from longline.web.visitor import Visitor
from longline.web.visits import Visits


def front_page(visitor: Visitor, scope: SearchScope) -> Response:
    """Show the front page of the one topic in `scope`, and remember that the visitor has seen it."""
    [name], visits = scope.topics, Visits(visitor, scope.path)
    last = visits.last
    front = visitor.engine.search_service.front(name, last.position if last else None, visitor)
    # A whole `Status` counts every page, which takes too long in a large topic.
    topic = visitor.engine.runtime.topic(name)
    with topic.store.read() as tx:
        is_crawling, run = tx.runs.is_crawling(time.time()), tx.runs.latest()
    response = render(
        visitor,
        "front.html",
        scope=scope,
        front=front,
        last_visit=last,
        is_crawling=is_crawling,
        crawled_at=run and run.started_at,
        is_public=topic.is_public(),
    )
    visits.note(response, front.contents.position)
    return response

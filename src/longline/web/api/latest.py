"""The API's route for a portal's list of the latest notices."""

import time
from datetime import date, timedelta
from typing import Annotated
from urllib.parse import quote, urlencode, urljoin

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from longline.search.entries import as_label
from longline.search.results import Hit, SearchRequest
from longline.web.visitor import AnyVisitor, Visitor

DEFAULT_NOTICES = 6
MAX_NOTICES = 30
CANDIDATES = 100
BACKLOG_AGE = timedelta(days=7)  # a document that is older when it arrives came with a site's backlog

router = APIRouter(tags=["Search"])


class Notice(BaseModel):
    """One of the latest documents."""

    title: str
    url: str = Field(description="Where a click on it leads: an http or https address.")
    date: str | None = Field(description="YYYY-MM-DD, if the document or a list that links to it gives one.")


class Latest(BaseModel):
    """The latest documents of a topic, or of a search in it."""

    notices: list[Notice]
    more: str = Field(description="The address of the page that lists them all.")


@router.get("/topics/{name}/latest")
def latest(
    visitor: AnyVisitor,
    name: str,
    q: str = "",
    category: str = "",
    limit: Annotated[int, Query(ge=1, le=MAX_NOTICES)] = DEFAULT_NOTICES,
) -> Latest:
    """List the newest full matches by their dates, without lists and front pages."""
    today = visitor.engine.runtime.topic(name, visitor.topic(name)).date_of(time.time())
    filters = [category_filter(category)] if category else []
    hits = _candidates(visitor, name, q, filters, today)
    if len(hits) == CANDIDATES and sum(bool(hit.date) for hit in hits) < limit:
        # A first crawl's undated pages all count as of that day, and may crowd out every notice.
        day_before = date.fromisoformat(hits[-1].date or hits[-1].first_seen) - timedelta(days=1)
        hits += _candidates(visitor, name, q, filters, day_before.isoformat())
    notices = [
        Notice(title=hit.title, url=_link_to(visitor, hit), date=hit.date)
        for hit in _newest_first(hits)[:limit]
    ]
    query = urlencode({"q": q, "f": filters, "sort": "date"}, doseq=True)
    return Latest(notices=notices, more=f"{visitor.root_url}/topics/{quote(name)}?{query}")


def category_filter(category: str) -> str:
    """Return the query text that narrows a search to one category."""
    return f'category:="{as_label(category)}"'


def _candidates(visitor: Visitor, name: str, query: str, filters: list[str], last_day: str) -> list[Hit]:
    request = SearchRequest(
        query, CANDIDATES, sort="date", top_terms=0, filters=(*filters, f"news:..{last_day}"), correct=False
    )
    return visitor.search([name], request, is_logged=False).hits


def _newest_first(hits: list[Hit]) -> list[Hit]:
    """Order hits by date and then by arrival, without archived pages and the attachments of other hits.

    An undated one counts as of the day that it arrived. If it came with a backlog it may be of any age, and
    goes last.
    """
    backlog_days = {min((hit.first_seen for hit in hits), default="")} | {
        hit.first_seen
        for hit in hits
        if hit.date and date.fromisoformat(hit.first_seen) - date.fromisoformat(hit.date) > BACKLOG_AGE
    }

    def recency(hit: Hit) -> tuple[str, float]:
        return hit.date or ("" if hit.first_seen in backlog_days else hit.first_seen), hit.arrival.at

    urls = {hit.url for hit in hits}
    notices = (
        hit for hit in hits if not (hit.archived or hit.partial or (hit.parent and hit.parent["url"] in urls))
    )
    return sorted(notices, key=recency, reverse=True)


def _link_to(visitor: Visitor, hit: Hit) -> str:
    link = visitor.link_to(hit)
    is_safe = link.startswith(
        ("http://", "https://", f"{visitor.base}/topics/")
    )  # a record's may be anything
    return urljoin(visitor.root_url, link if is_safe else visitor.copy_of(hit))

"""The API's route for a portal's list of the latest notices."""

from typing import Annotated
from urllib.parse import quote, urlencode, urljoin

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from longline.search.latest import category_filter
from longline.search.results import Hit, SearchRequest
from longline.web.visitor import AnyVisitor, Visitor

DEFAULT_NOTICES = 6
MAX_NOTICES = 30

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
    filters = (category_filter(category),) if category else ()
    hits = visitor.engine.search_service.latest(name, SearchRequest(q, limit, filters=filters), visitor)
    notices = [Notice(title=hit.title, url=_link_to(visitor, hit), date=hit.date) for hit in hits]
    query = urlencode({"q": q, "f": filters, "sort": "date"}, doseq=True)
    return Latest(notices=notices, more=f"{visitor.root_url}/topics/{quote(name)}?{query}")


def _link_to(visitor: Visitor, hit: Hit) -> str:
    link = visitor.link_to(hit)
    # A record's link may be anything.
    is_safe = link.startswith(("http://", "https://", f"{visitor.base}/topics/"))
    return urljoin(visitor.root_url, link if is_safe else visitor.copy_of(hit))

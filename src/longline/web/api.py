"""The JSON API."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from longline.web.visitor import Asking

router = APIRouter()


class Hit(BaseModel):
    url: str
    title: str
    snippet: str = Field(description="HTML: escaped text, with the matches in <mark>.")
    date: str | None = Field(description="The day of publication, as YYYY-MM-DD.")
    source: str | None
    score: float
    partial: bool = Field(description="It lacks some of the query's words.")
    similar: int = Field(description="How many copies at other addresses are folded into it.")


class TermCount(BaseModel):
    term: str
    count: int


class FacetCount(BaseModel):
    value: str
    count: int


class Results(BaseModel):
    total: int = Field(description="How many documents hold every word.")
    hits: list[Hit]
    top_terms: list[TermCount]
    facets: dict[str, list[FacetCount]]


@router.get("/topics/{name}/search", response_model=Results)
def search(
    visitor: Asking,
    name: str,
    q: Annotated[str, Query(description='Words, "a phrase", -without, site:HOST.')] = "",
    limit: int = 10,
    offset: int = 0,
    top_terms: int = 10,
) -> dict[str, Any]:
    """Search one topic. A private topic needs the owner's cookie, or a sign-in token as a bearer token."""
    visitor.topic(name)
    results = visitor.engine.search(name, q, limit, offset=offset, top_terms=top_terms)
    if q.strip() and not offset:
        visitor.log.searched(name, q, results.total)
    return results.to_dict()

"""The API's routes for readers: searching, getting a document, completing a query and suggesting a site."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from longline.model import Archived, Validity, is_web_page
from longline.search.documents import NO_SUCH_DOCUMENT, DocumentPart
from longline.search.results import DateKind, SearchRequest, parse_id
from longline.search.results import Hit as FoundHit
from longline.service.proposals import propose
from longline.web.rows import rows_as_csv
from longline.web.visitor import AnyVisitor, Visitor

router = APIRouter(tags=["Search"])

Id = Annotated[
    str, Field(description="What /api/documents/{id} and like: take. It is too large for a number.")
]


class ScorePart(BaseModel):
    """One part of a hit's score."""

    name: str = Field(description="A field of the document, or pagerank, topic, freshness or archived.")
    term: str | None
    value: float


class Parent(BaseModel):
    """The notice or mail that a file is attached to."""

    url: str
    title: str


class Reference(BaseModel):
    """Another document that a result points to."""

    id: Id
    url: str
    title: str


class Passage(BaseModel):
    """The part of a document that best answers the query."""

    heading: str | None
    text: str
    url: str = Field(description="With the section's fragment, or the PDF's page.")


class Rule(BaseModel):
    """The facts behind a rule's validity."""

    number: str | None
    effective: str | None = Field(description="YYYY-MM-DD.")
    evidence: str
    evidence_from: Reference | None = Field(description="If the evidence stands in another document.")
    successor: Reference | None


class Facts(BaseModel):
    """What a hit and a document both say."""

    id: Id
    url: str
    title: str
    date: str | None = Field(description="YYYY-MM-DD, from the page or a list that links to it.")
    date_kind: DateKind
    first_seen: str = Field(description="It stands in for a missing date in filters and sorting.")
    archived: Archived | None = Field(description="The site no longer has this page, or this version of it.")
    archived_on: str | None = Field(description="When Longline found that.")
    kept: bool = Field(description="False for a stored page that was judged off topic.")
    topic: str
    type: str
    link: str | None = Field(description="Where a row is shown on the web.")
    validity: Validity | None
    rule: Rule | None
    original: str = Field("", description="For a file: the path on this server that gives its stored copy.")
    author: str | None
    source: str | None
    fields: dict[str, str | float]


class Document(Facts):
    """A document, with its text or a part of it."""

    fetched_on: str | None
    file_name: str
    cells: dict[str, str] = Field(description="A record's, by header.")
    parent: Reference | None = Field(description="The notice or mail that it is attached to.")
    attachments: list[Reference]
    part: int
    parts: int = Field(description="More than 1 for a long text.")
    next_part: int | None = Field(description="Pass it as `part` to get the text that follows.")
    text: str = Field(description="A blank line ends a block, and a tab ends a table's cell.")


class Hit(Facts):
    """One search result."""

    snippet: str = Field(description="HTML: escaped text, with the matches in <mark>.")
    page: int | None = Field(description="On which the snippet lies, in a PDF or OFD file.")
    sheet: str | None
    parent: Parent | None
    parent_id: str | None
    passage: Passage
    score: float
    partial: bool = Field(
        description="It lacks some of the query's words, is a substitute's hit, or is not kept."
    )
    by_meaning: bool = Field(description="It lacks words, and is here mainly for its meaning.")
    list_url: str | None = Field(description="For admins: a list that it stands in, if it is not kept.")
    similar: int = Field(description="How many copies are folded into it.")
    explanation: list[ScorePart] = Field([], description="With `explain`: parts that add up to the score.")


class TermCount(BaseModel):
    """A word that is frequent in the results."""

    term: str
    count: int


class FacetCount(BaseModel):
    """One value of a facet, with the number of results that have it."""

    value: str
    count: int
    filter: str = Field(description="Add it to the query to get exactly `count` results.")


class InferredFilter(BaseModel):
    """A filter that a question's time or validity words were taken as."""

    words: str
    filter: str
    query_without: str = Field(description="Search for this to take the filter off.")


class Substitute(BaseModel):
    """The query whose results are given in place of one that finds nothing. They are all partial."""

    query: str
    reason: Literal["corrected", "widened"] = Field(
        description="Its spelling is put right, or it lacks an inferred filter that left nothing."
    )
    total: int = Field(description="Of its full matches, which are the first hits.")


class Row(BaseModel):
    """One row of a table, or one record."""

    id: str = Field(description="Of the document that it stands in.")
    cells: dict[str, str] = Field(
        description="By header. A header of several rows is its parts joined by spaces."
    )
    url: str
    title: str
    as_of: str = Field(description="Its table's day, or the time of its last change if it is undated.")
    current: bool = Field(description="No later table of its series has a row on the same thing.")
    validity: Validity | None
    topic: str
    caption: str
    page: int | None
    sheet: str | None


class Rows(BaseModel):
    """One page of rows."""

    total: int
    rows: list[Row]
    inferred_filters: list[InferredFilter]


class RowParameters(BaseModel):
    """The query string of a search of rows."""

    q: str = Field("", description="As in a search, and HEADER:value or HEADER:>100.")
    limit: int = 20
    offset: int = 0
    sort: str | None = Field(None, description="A header; add :asc or :desc.")
    format: Literal["json", "csv"] = Field("json", description="CSV has all matching rows.")


class Results(BaseModel):
    """One page of search results."""

    total: int = Field(
        description="How many results hold every word. Copies count as one, unless fold is false."
    )
    unkept: int = Field(
        description="How many pages not kept hold every word, up to 1,000. It is 0 for all but admins."
    )
    hits: list[Hit]
    rows: list[Row] = Field(description="The few rows of tables that answer the query, on the first page.")
    top_terms: list[TermCount]
    facets: dict[str, list[FacetCount]]
    did_you_mean: str | None
    inferred_filters: list[InferredFilter]
    substitute: Substitute | None


class SearchParameters(BaseModel):
    """The query string of a search."""

    q: str = Field("", description='Words, "a phrase", -without, a OR b, site:HOST, date:2024..2025.')
    limit: int = 10
    offset: int = 0
    sort: str | None = Field(None, description="relevance, date, source or a field; add :asc or :desc.")
    top_terms: int = 10
    fold: bool = Field(True, description="Show copies as one result.")
    explain: bool = False
    correct: bool = Field(True, description="If the query finds nothing, give a substitute's hits.")
    unkept: bool = Field(False, description="For admins: list the matches among the pages not kept instead.")
    similar_to: str | None = Field(None, description="A hit's id: list the copies that are folded into it.")


class MultiTopicParameters(SearchParameters):
    """The query string of a search of several topics."""

    topic: list[str] = Field([], description="Else every topic that you may search.")


@router.get("/topics/{name}/search", response_model=Results)
def search(visitor: AnyVisitor, name: str, asked: Annotated[SearchParameters, Query()]) -> Response:
    """Search one topic. A private one needs the token of one of its readers."""
    return _search(visitor, [name], asked)


@router.get("/search", response_model=Results)
def search_several(visitor: AnyVisitor, asked: Annotated[MultiTopicParameters, Query()]) -> Response:
    """Search several topics at once."""
    return _search(visitor, asked.topic, asked)


def _search(visitor: Visitor, wanted: list[str], asked: SearchParameters) -> Response:
    options = asked.model_dump(exclude={"q", "topic", "unkept", "similar_to"})
    similar_to = None if asked.similar_to is None else parse_id(asked.similar_to)
    request = SearchRequest(asked.q, only_unkept=asked.unkept, similar_to=similar_to, **options)
    results = visitor.search(wanted, request)
    answer = results.to_dict()
    for hit, shown in zip(results.hits, answer["hits"], strict=True):
        _set_addresses(visitor, hit, shown)
        shown["passage"] = hit.passage | {"url": visitor.visible_url(hit.passage["url"] or "")}
    answer["rows"] = [_visible(visitor, row) for row in answer["rows"]]
    return Response(to_json(answer), media_type="application/json")


def _set_addresses(visitor: Visitor, found: FoundHit | DocumentPart, shown: dict[str, Any]) -> None:
    """Give a hit's or a document's JSON its URLs as the visitor may see them, and the path of its original."""
    shown["url"] = visitor.visible_url(found.url)
    shown["parent"] = _visible(visitor, shown["parent"])
    if rule := shown["rule"]:
        rule |= {name: _visible(visitor, rule[name]) for name in ("evidence_from", "successor")}
    if found.type != "html" or found.archived or not is_web_page(found.url):
        shown["original"] = visitor.original_of(found)


def _visible(visitor: Visitor, described: dict[str, Any] | None) -> dict[str, Any] | None:
    """Return the description of a document, with its URL as the visitor may see it."""
    return described and described | {"url": visitor.visible_url(described["url"])}


class DocumentParameters(BaseModel):
    """The query string of a request for a document."""

    part: int | None = Field(None, description="Of a long text, from 1.")
    q: str = Field("", description="Without `part`: give the part that best shows this query.")


@router.get("/documents/{id}", response_model=Document)
def document(visitor: AnyVisitor, id: str, asked: Annotated[DocumentParameters, Query()]) -> Response:
    """Get a document by a hit's id, from any topic that you may search."""
    return _document(visitor, [], id, asked)


@router.get("/topics/{name}/documents/{id}", response_model=Document)
def document_of_topic(
    visitor: AnyVisitor, name: str, id: str, asked: Annotated[DocumentParameters, Query()]
) -> Response:
    """Get a document of one topic by a hit's id."""
    return _document(visitor, [name], id, asked)


def _document(visitor: Visitor, wanted: list[str], id: str, asked: DocumentParameters) -> Response:
    found = visitor.engine.search_service.document(wanted, parse_id(id), asked.part, asked.q, visitor)
    if found is None:
        raise HTTPException(404, NO_SUCH_DOCUMENT)
    _set_addresses(visitor, found, answer := found.to_dict())
    answer["attachments"] = [_visible(visitor, each) for each in answer["attachments"]]
    return Response(to_json(answer), media_type="application/json")


@router.get("/topics/{name}/rows", response_model=Rows)
def rows(visitor: AnyVisitor, name: str, asked: Annotated[RowParameters, Query()]) -> Response:
    """Search the rows of a topic's tables, and its records. Of two rows on the same thing, the newer leads."""
    request = SearchRequest(asked.q, asked.limit, asked.offset, asked.sort)
    if asked.format == "csv":
        return rows_as_csv(visitor, name, request)
    answer = visitor.engine.search_service.rows(name, request, visitor).to_dict()
    answer["rows"] = [_visible(visitor, row) for row in answer["rows"]]
    return Response(to_json(answer), media_type="application/json")


@router.get("/complete")
def complete(
    visitor: AnyVisitor,
    q: str = "",
    topic: Annotated[list[str] | None, Query()] = None,
    limit: Annotated[int, Query(ge=1, le=50)] = 8,
) -> list[str]:
    """List queries that finish the last word of `q`, which may be pinyin."""
    return visitor.engine.complete(list(visitor.topics(topic or ())), q, limit)


class Proposed(BaseModel):
    """A site that a reader suggests."""

    url: str
    note: str = ""


@router.post("/topics/{name}/proposals", status_code=202)
def propose_site(visitor: AnyVisitor, name: str, proposed: Proposed) -> None:
    """Suggest a site. It waits for an admin's approval."""
    visitor.topic(name)
    visitor.count_proposal()
    propose(visitor.engine, name, proposed.url, proposed.note)

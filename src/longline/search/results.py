"""What a search is asked, and what it returns."""

from dataclasses import dataclass, field
from datetime import date
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from longline.errors import QueryError
from longline.messages import Message
from longline.model import Archived, Document, FieldValue, Validity
from longline.search.facets import FacetValue
from longline.search.questions import InferredFilter
from longline.search.rows.results import LeadingRows
from longline.search.rule_notes import Reference, RuleNote
from longline.search.syntax import MAX_QUERY_LENGTH, with_filters
from longline.search.text_scores import ScorePart
from longline.store.documents import Signals
from longline.text.highlight import Highlighted

MAX_LIMIT = 1000
MAX_DEPTH = 10_000  # results that can be paged through
MAX_TOP_TERMS = 100
MAX_UNKEPT_COUNT = 1000  # counting stops here, since each unkept match is put to the store
ID_LIMIT = 2**63
MAX_ID_DIGITS = 19

DateKind = Literal["published", "listed", "first-seen"]


def parse_id(given: int | str) -> int:
    """Return a hit's id, given as a number or as JSON has it. Raise QueryError if no document could have it."""
    text = str(given).strip()
    if text.isascii() and text.isdigit() and len(text) <= MAX_ID_DIGITS and int(text) < ID_LIMIT:
        return int(text)
    raise QueryError(
        Message(
            "document-bad-id",
            "an id is up to {most} digits; give it exactly as a search gave it",
            most=MAX_ID_DIGITS,
        )
    )


def date_of(document: Document, signals: Signals) -> tuple[str | None, DateKind]:
    """Return the date that a page, or a list that links to it, gives it, and which of them did."""
    day = date.fromordinal(signals.day).isoformat() if signals.day else None
    return day, "published" if document.date else "listed" if day else "first-seen"


@dataclass(frozen=True, slots=True)
class SearchRequest:
    """A query with its paging, order and options. Making one that is past a limit raises QueryError."""

    query: str
    limit: int = 10
    offset: int = 0
    sort: str | None = None
    top_terms: int = 10
    fold: bool = True
    explain: bool = False
    filters: tuple[str, ...] = ()  # chosen by a click; they read as part of the query
    similar_to: int | None = None  # a hit's id: only the copies that are folded into it
    by_arrival: bool = False  # what came into search last goes first, and lists are left out
    narrowings: int = 0  # how many words to offer that would narrow the results
    correct: bool = True  # if the query finds nothing, seek a correction and show a substitute's hits
    faint: bool = True  # loose matches may share only single Han characters with the query
    only_unkept: bool = False  # for the owner: the matches among the pages not kept, on any site
    # `SearchService` sets it. With None, only kept pages match.
    asker: Literal["reader", "owner"] | None = None

    @property
    def text(self) -> str:
        """The query with its filters."""
        return with_filters(self.filters, self.query)

    def __post_init__(self) -> None:
        if (length := len(self.text)) > MAX_QUERY_LENGTH:
            raise QueryError(
                Message(
                    "search-query-too-long",
                    "a query may be {most:,} characters long; this one has {length:,}",
                    most=MAX_QUERY_LENGTH,
                    length=length,
                )
            )
        if not 1 <= self.limit <= MAX_LIMIT:
            raise QueryError(Message("search-bad-limit", "limit must be from 1 to {most:,}", most=MAX_LIMIT))
        if not 0 <= self.offset <= MAX_DEPTH - self.limit:
            raise QueryError(
                Message(
                    "search-bad-offset",
                    "offset must be 0 or more, and with the limit at most {most:,}",
                    most=MAX_DEPTH,
                )
            )
        if not 0 <= self.top_terms <= MAX_TOP_TERMS:
            raise QueryError(
                Message(
                    "search-bad-top-terms",
                    "the number of top terms must be from 0 to {most}",
                    most=MAX_TOP_TERMS,
                )
            )


_HIT_KEYS = """
    url title snippet date date_kind first_seen topic type page sheet link author source fields
    archived archived_on score partial by_meaning kept list_url similar parent passage validity
    """.split()
_hit_values = attrgetter(*_HIT_KEYS)


class Arrival(NamedTuple):
    """The document that first brought a hit's text into search, and when. It may be a copy of the one shown."""

    topic: str
    id: int
    at: float


@dataclass(frozen=True, slots=True)
class Hit:
    """One result, as it is shown."""

    id: int
    topic: str
    url: str
    marked_title: Highlighted
    marked_snippet: Highlighted
    date: str | None  # only where the page, or a list that links to it, gives one
    date_kind: DateKind
    first_seen: str
    arrival: Arrival
    archived: Archived | None
    archived_on: str | None
    type: str
    file_name: str
    link: str | None  # where a row is shown on the web
    passage: dict[str, str | None]  # the `heading`, `text` and `url` of its best part
    notice: Reference | None  # that it is attached to
    validity: Validity | None
    rule: RuleNote | None  # if it is a rule whose validity is known, or that has yet to take effect
    page: int | None  # on which the snippet lies
    sheet: str | None
    author: str | None
    source: str | None
    fields: dict[str, FieldValue]
    score: float
    explanation: list[ScorePart] | None  # they add up to the score
    partial: bool  # it lacks some of the query's words, is a substitute's hit, or is not kept
    similar: int  # copies folded into it
    by_meaning: bool  # it lacks words, and is here mainly for its meaning
    kept: bool = True  # else it is stored, but was judged off topic
    has_all_words: bool = True
    list_url: str | None = None  # for the owner: a list that it stands in, if it is not kept

    @property
    def tier(self) -> Literal["full", "loose", "unkept", "unkept_loose"]:
        """The kind of match that it is, under whose heading it is shown."""
        if self.kept:
            return "full" if self.has_all_words else "loose"
        return "unkept" if self.has_all_words else "unkept_loose"

    @property
    def title(self) -> str:
        return str(self.marked_title)

    @property
    def parent(self) -> dict[str, str] | None:
        """The `url` and `title` of the notice that it is attached to."""
        return {"url": self.notice.url, "title": self.notice.title} if self.notice else None

    @property
    def snippet(self) -> str:
        """The snippet as HTML: escaped text, with the matches in <mark>."""
        return self.marked_snippet.__html__()

    def to_dict(self) -> dict[str, Any]:
        parts = (
            {} if self.explanation is None else {"explanation": [part._asdict() for part in self.explanation]}
        )
        return (
            {"id": str(self.id)}  # JavaScript would round so large a number
            | dict(zip(_HIT_KEYS, _hit_values(self), strict=True))
            | {"parent_id": self.notice and str(self.notice.id), "rule": self.rule and self.rule.to_dict()}
            | parts
        )


class TermCount(NamedTuple):
    """A word that is frequent in the first results, with how often it occurs there."""

    term: str
    count: int  # type: ignore[assignment]


class Narrowing(NamedTuple):
    """A word that some of the results have and others lack."""

    word: str
    query: str  # that gives those which have it


class Substitute(NamedTuple):
    """The query whose results are shown in place of one that finds nothing. They are all `partial`."""

    query: str
    reason: Literal["corrected", "widened"]  # its spelling is put right, or an inferred filter is left out
    total: int  # of its full matches, which are the first hits


@dataclass(frozen=True, slots=True)
class Results:
    """One page of hits, with the total, facets and suggestions of the whole search."""

    total: int = 0  # of full matches, after folding
    hits: list[Hit] = field(default_factory=list)
    top_terms: list[TermCount] = field(default_factory=list)
    facets: dict[str, list[FacetValue]] = field(default_factory=dict)
    did_you_mean: str | None = None
    sort: str = "relevance"
    sorts: list[str] = field(default_factory=list)  # the others that there are
    has_more: bool = False
    totals: dict[str, int] = field(default_factory=dict)  # for each topic
    narrowings: list[Narrowing] = field(default_factory=list)
    inferred_filters: list[InferredFilter] = field(default_factory=list)
    substitute: Substitute | None = None
    leading_rows: list[LeadingRows] = field(default_factory=list)  # by topic, on the first page only
    searched: str = ""  # the query whose words are marked: the substitute's, or what a question came to
    unkept: int = 0  # for the owner alone: the full matches among the pages not kept, up to MAX_UNKEPT_COUNT

    @property
    def loose_from(self) -> int:
        """How many results, on all pages, come before the loose matches and the pages not kept."""
        return self.substitute.total if self.substitute else self.total

    @property
    def is_unkept_count_cut(self) -> bool:
        """Whether more unkept pages may match than were counted."""
        return self.unkept == MAX_UNKEPT_COUNT

    @property
    def has_hits_by_meaning(self) -> bool:
        return any(hit.by_meaning for hit in self.hits)

    @property
    def news(self) -> list[Hit]:
        """The hits, apart from earlier versions of pages."""
        return [hit for hit in self.hits if hit.archived != "superseded"]

    def to_dict(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "unkept": self.unkept,
            "hits": [hit.to_dict() for hit in self.hits],
            "rows": [row.to_dict() for each in self.leading_rows for row in each.shown.rows],
            "top_terms": [term._asdict() for term in self.top_terms],
            "facets": {name: [value._asdict() for value in values] for name, values in self.facets.items()},
            "did_you_mean": self.did_you_mean,
            "inferred_filters": [each._asdict() for each in self.inferred_filters],
            "substitute": self.substitute and self.substitute._asdict(),
        }

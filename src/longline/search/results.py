"""What a search returns."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from longline.search.ranking import Score
from longline.text.highlight import Marked


@dataclass(frozen=True, slots=True)
class Hit:
    id: int
    url: str
    marked_title: Marked
    marked_snippet: Marked
    date: str | None
    source: str | None
    score_parts: Score
    partial: bool  # it lacks some of the query's words
    similar: int  # copies at other addresses

    @property
    def title(self) -> str:
        return str(self.marked_title)

    @property
    def snippet(self) -> str:
        """HTML: escaped text, with the matches in <mark>."""
        return self.marked_snippet.__html__()

    @property
    def score(self) -> float:
        return self.score_parts.total

    def to_dict(self) -> dict[str, Any]:
        keys = ("url", "title", "snippet", "date", "source", "score", "partial", "similar")
        return {key: getattr(self, key) for key in keys}


class TermCount(NamedTuple):
    term: str
    count: int  # type: ignore[assignment]


@dataclass(frozen=True, slots=True)
class Results:
    total: int = 0  # of full matches
    hits: list[Hit] = field(default_factory=list)
    top_terms: list[TermCount] = field(default_factory=list)
    facets: dict[str, dict[str, int]] = field(default_factory=dict)
    has_more: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "hits": [hit.to_dict() for hit in self.hits],
            "top_terms": [term._asdict() for term in self.top_terms],
            "facets": {
                name: [{"value": value, "count": count} for value, count in counts.items()]
                for name, counts in self.facets.items()
            },
        }

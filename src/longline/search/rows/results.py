"""What a search of rows returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from longline.model import Validity
from longline.search.questions import InferredFilter
from longline.text.tokens import Run


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table, or one record, as it is shown."""

    cells: dict[str, str]  # by header, as its table shows them
    url: str
    title: str
    as_of: str  # its table's day, or the time of its last change if it is undated
    current: bool  # no later table of its series says something of the same thing
    validity: Validity | None  # of the rule that it stands in
    topic: str
    id: int  # of its document, as a hit has it
    type: str
    file_name: str
    archived: bool
    link: str | None = None  # where a record is shown on the web
    caption: str = ""
    anchor: str = ""  # of the section that it stands in
    page: int | None = None
    sheet: str | None = None
    subject: list[str] = field(default_factory=list)  # the headers of the cells that say what it is about

    @property
    def headers(self) -> list[str]:
        return list(self.cells)

    @property
    def source(self) -> tuple[object, ...]:
        """What neighbouring rows share if they can be shown under one line that names their source."""
        return self.origin, self.as_of[:16], self.current, self.caption, self.page, self.sheet

    @property
    def origin(self) -> str:
        """The address of its document or, for a record, of its file or database."""
        if self.type != "record":
            return self.url
        return self.url.rpartition("/" if self.url.startswith("db:") else "#")[0] or self.url

    def to_dict(self) -> dict[str, Any]:
        keys = "cells url title as_of current validity topic caption page sheet"
        return {"id": str(self.id)} | {key: getattr(self, key) for key in keys.split()}


@dataclass(frozen=True, slots=True)
class Rows:
    """Some of the rows that match a query, with the number of all."""

    total: int = 0
    rows: list[Row] = field(default_factory=list)
    query: str = ""  # that finds them, with its filters
    terms: Sequence[Run] = ()  # that are marked in them
    inferred_filters: Sequence[InferredFilter] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "rows": [row.to_dict() for row in self.rows],
            "inferred_filters": [each._asdict() for each in self.inferred_filters],
        }


class LeadingRows(NamedTuple):
    """The few rows that stand above one topic's results."""

    shown: Rows
    superseded: int  # how many more of the matches are earlier statements
    partial: bool  # they lack some of the query's words, so that `shown.query` does not find them

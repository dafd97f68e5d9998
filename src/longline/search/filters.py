"""The operators that narrow a search."""

import math
import re
from collections.abc import Collection, Mapping

from longline.index import fields
from longline.index.clauses import Clause, Group, PageIds, Range, Tokens
from longline.index.fields import IndexSchema
from longline.model import FieldKind
from longline.search.entries import IS_LIST, as_label, tag
from longline.search.facets import Facet
from longline.search.ranges import Span, day_range, is_range, number_range
from longline.search.syntax import Part
from longline.text.fold import fold
from longline.text.tokens import prepare, token_run
from longline.urls import readable

_ALIASES = {
    "标题": "title",
    "网站": "site",
    "栏目": "section",
    "类型": "type",
    "分类": "category",
    "作者": "author",
    "来源": "source",
    "日期": "date",
    "intitle": "title",
    "filetype": "type",
}
_COMPARISONS = {"date": "", "after": ">", "before": "<"}
DATE_OPERATORS = frozenset({*_COMPARISONS, "日期", "news"})
VALIDITY_OPERATORS = ("validity", "有效性")
# A topic's own field of one of these names goes first, even that of another topic in the same search.
_YIELDING = frozenset({"news", *VALIDITY_OPERATORS})
# These two take numbers that the front page's links supply.
ARRIVED_AFTER = "arrived_after"  # a position in the change log
IN_TABLE = "in_table"  # a document's id, a hyphen, and the number of one of its tables

_POSITION = re.compile(r"[0-9]{1,15}")
_TABLE = re.compile(r"([0-9]{1,19})-([0-9]{1,9})")
_IN_FORCE, _REPEALED, _DRAFT = (
    Tokens(fields.TAGS, (tag("validity", each),)) for each in ("in-force", "repealed", "draft")
)
_VALIDITIES: dict[str, Clause] = {
    name: clause
    for names, clause in (
        ("in-force inforce 有效 现行有效", _IN_FORCE),
        ("repealed 废止 已废止 失效 已失效", _REPEALED),
        ("draft 草案 征求意见 征求意见稿", _DRAFT),
        ("current 现行", Group(none_of=[_REPEALED, _DRAFT])),
    )
    for name in names.split()
}


class Filters:
    """The operators of one topic, and their translation into clauses."""

    def __init__(
        self, schema: IndexSchema, today: int, others_fields: Collection[tuple[str, FieldKind]] = ()
    ) -> None:
        """Take as operators too the `others_fields`: own fields of the topics searched with this one."""
        self._today = today
        self._own = {fold(name): (fields.own(name), kind) for name, kind in schema.own_fields.items()}
        self.operators = {
            "title",
            "like",
            ARRIVED_AFTER,
            IN_TABLE,
            *_COMPARISONS,
            *fields.FACETS,
            *fields.NAMED,
            *_ALIASES,
            *self._own,
        }
        self._lacking = {fold(name) for name, _ in others_fields} - self.operators
        self.own_names = self._own.keys() | self._lacking
        self.operators |= self._lacking | _YIELDING
        self._headers: dict[str, bool] = {}  # the operators that only name a column
        self.pages_with_rows: Collection[int] = ()  # they pass `news:` even if they are lists
        self._mixed = {
            fold(name) for name, kind in others_fields if schema.own_fields.get(name, kind) != kind
        }

    def canonical(self, operator: str) -> str:
        """Return the operator that an alias stands for. An own field's name is never an alias."""
        return operator if operator in self._own else _ALIASES.get(operator, operator)

    def add_headers(self, has_text: Mapping[str, bool]) -> None:
        """Take as operators too these words of headers, each given with whether a column of text is under it."""
        self._headers = {name: each for name, each in has_text.items() if name not in self.operators}
        self.operators.update(has_text)

    @property
    def has_headers(self) -> bool:
        """Whether the query may have an operator that only names a column."""
        return bool(self._headers)

    def knows(self, operator: str) -> bool:
        """Return whether `clause` translates an operator."""
        return operator in self.operators and operator not in self._headers

    def kind_of(self, operator: str) -> FieldKind:
        """Return the type of the values that an operator takes."""
        name = self.canonical(operator)
        return "date" if name in _COMPARISONS else self._own[name][1] if name in self._own else "text"

    def is_scored(self, part: Part) -> bool:
        """Return whether a part's value also ranks the matches, and is marked in them."""
        if part.operator in self._headers:
            return self._headers[part.operator] and not is_range(part.text)
        return self.canonical(part.operator) == "title"

    def clause(self, part: Part) -> Clause | None:
        """Return the clause for an `operator:value` part, or None if the value makes no sense for it."""
        name = self.canonical(part.operator)
        if name in self._lacking:
            return PageIds(())
        if name in _YIELDING and name not in self._own:
            return self._news(part.text) if name == "news" else _validity(part)
        if name == ARRIVED_AFTER:
            return news_after(int(part.text)) if _POSITION.fullmatch(part.text) else None
        if name == IN_TABLE:
            return PageIds([named[0]]) if (named := read_table(part.text)) else None
        kind: FieldKind
        field, kind = (fields.DAY, "date") if name in _COMPARISONS else self._own.get(name, (name, "text"))
        if kind != "text":
            written = _COMPARISONS.get(name, "") + part.text
            span = number_range(written) if kind == "number" else day_range(written, self._today)
            if (
                span
                and part.is_exact
                and name in self._mixed
                and not _spells(part.text, span, Facet(field, kind))
            ):
                span = None  # it is another topic's value, as "2024" is no day and "1..5" no number
            if span and field == fields.DAY:
                return dated(*span)
            return Range(field, *span) if span else PageIds(()) if part.is_exact else None
        if part.is_exact and name != "title":
            return Tokens(fields.label(field), (as_label(part.text),))
        if name in fields.FACETS and name not in self._own:
            return Tokens(
                fields.TAGS, (tag(name, _bare_site(part.text) if name == "site" else part.text.strip("./")),)
            )
        return Tokens(field, run) if (run := token_run(prepare(part.text))) else None

    def _news(self, period: str) -> Clause | None:
        """Return the clause for what is dated in a period, apart from lists and front pages."""
        if (span := day_range(period, self._today)) is None:
            return None
        rows = self.pages_with_rows
        lists = Group(all_of=[IS_LIST], none_of=[PageIds(rows)]) if rows else IS_LIST
        return Group(all_of=[dated(*span)], none_of=[lists])


def dated(first: float = -math.inf, last: float = math.inf) -> Clause:
    """Return the clause for the documents whose day is in a range. An undated list is in none."""
    return Range(fields.DAY, max(first, fields.NO_DAY + 1), last)


def news_after(position: int) -> Clause:
    """Return the clause for what arrived after a position in the change log, apart from lists and front pages."""
    return Group([Range(fields.ARRIVAL, position + 1, math.inf)], none_of=[IS_LIST])


def read_table(value: str) -> tuple[int, int] | None:
    """Parse the value of `in_table:` into a document's id and a table's number, or return None."""
    found = _TABLE.fullmatch(value)
    return (int(found[1]), int(found[2])) if found and int(found[1]) < 2**63 else None


def _validity(part: Part) -> Clause | None:
    return _VALIDITIES.get("".join(fold(part.text).split()), PageIds(()) if part.is_exact else None)


def _spells(written: str, span: Span, facet: Facet) -> bool:
    return span[0] == span[1] and facet.spelled(span[0]) == written


def _bare_site(written: str) -> str:
    return readable(written.lower()).rpartition("://")[2].strip("*./").removeprefix("www.")

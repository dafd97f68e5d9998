"""One query's matches among the rows of a topic's tables."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from longline.index import fields
from longline.index.clauses import Clause, CopyGroups, Group, PageIds, Range
from longline.index.protocol import Snapshot, SortOrder
from longline.search.entries import HAS_TABLES
from longline.search.filters import IN_TABLE, read_table
from longline.search.rows.columns import name_of
from longline.search.rows.conditions import either
from longline.search.rows.editions import Edition
from longline.search.rows.entries import FIRST_ROW, ROW_NUMBER_BITS, StoredRow, about, in_table, order_of
from longline.search.rows.matching import (
    full_matches,
    loose_matches,
    names_the_table,
    scores_of,
    text_clauses,
)
from longline.search.rows.results import Row
from longline.search.rows.scope import Scope
from longline.search.rows.source import (
    RowOrder,
    SortKey,
    Statement,
    above_the_rest,
    link_successors,
    row_of,
    scored,
    text_key,
)
from longline.search.syntax import Part

SUBJECTS_AT_ONCE = 500  # whose later statements one query to the index looks for

_FACTS = (fields.ID, fields.GROUP, fields.PROFILE, fields.SUBJECT, fields.ORDER, fields.TRIP, fields.UNTIL)


class TableRows:
    """The `RowSource` of the row index.

    A filter on something other than a column, such as the site, is put to the index of documents.
    """

    def __init__(self, scope: Scope, index: Snapshot) -> None:
        self._scope = scope
        self._snapshot = index
        self.names_a_column = False
        self.is_loose = False
        self.query = scope.parse(self._clause)
        self._matches = full_matches(self.query, needs_a_cell=not self.names_a_column)
        self._scores = scores_of(self.query)

    @property
    def _index(self) -> Snapshot:
        self._scope.checkpoint()
        return self._snapshot

    def _clause(self, part: Part) -> Clause | None:
        scope = self._scope
        if part.operator == IN_TABLE and (named := read_table(part.text)):
            return in_table(*named)
        columns = scope.headers.of_tables(part.operator)
        is_filter = scope.filters.knows(part.operator)
        of_documents = self._of_documents(part) if is_filter else None
        if not columns:
            return of_documents if is_filter else either([])
        self.names_a_column |= not part.is_excluded
        on_rows = scope.headers.on_rows(part)
        if of_documents is None:
            return on_rows
        # `date:2024` means the column of that name in a table that has one, and elsewhere the document's date.
        return Group(any_of=[on_rows, Group([of_documents], none_of=[each.presence for each in columns])])

    def _of_documents(self, part: Part) -> Clause | None:
        scope = self._scope
        if part.operator == "news" and part.operator not in scope.filters.own_names:
            part = part._replace(operator="date")  # a table on a list or a front page is news
        if (clause := scope.filters.clause(part)) is None:
            return None
        [pages] = scope.documents.columns(Group([HAS_TABLES, clause], any_of=scope.words), [fields.ID])
        return CopyGroups(pages)

    @cached_property
    def total(self) -> int:
        return self._index.count(self._matches).total

    @property
    def asks_for_cells(self) -> bool:
        """Whether the query has a word or a header, and not only filters on documents."""
        return self.names_a_column or bool(text_clauses(self.query))

    def widen_to_whole_tables(self) -> None:
        """Match also the rows whose headers, caption and title alone have all the words."""
        self._matches = full_matches(self.query, needs_a_cell=False)
        self.total = self._index.count(self._matches).total

    def loosen(self, limit: int, pages: Collection[int]) -> None:
        """Match instead the rows that have most of the words, if those are enough. Any `pages` must hold them."""
        clause, least = loose_matches(self.query, [CopyGroups(pages)] if pages else []) or (None, 0)
        found = self._index.best(clause, limit) if clause else {}
        most = max([least, *map(round, found.values())])
        ids = [row for row, score in found.items() if round(score) == most]
        self._matches, self.total, self.is_loose = PageIds(ids), len(ids), True

    @cached_property
    def named_pages(self) -> set[int]:
        """The documents with a table that the query names as a whole, as by its title."""
        if self.names_a_column:
            return set()
        return set(self._index.columns(Group([FIRST_ROW, names_the_table(self.query)]), [fields.GROUP])[0])

    def pages_with_all_in_one_row(self, statements: Sequence[Statement]) -> set[int]:
        """Return the documents of those rows whose own cells have all the words of a query that has several."""
        if len(words := text_clauses(self.query)) < 2:
            return set()
        rows = Group([PageIds([each.id for each in statements]), *words])
        return set(self._index.columns(rows, [fields.GROUP])[0])

    def has_every_word(self, row: int) -> bool:
        """Return whether a row's own cells have all of the query's words."""
        return bool(self._index.best(Group([PageIds([row]), *text_clauses(self.query)]), 1))

    def pages(self) -> set[int]:
        """Return the documents with a row that has all the words, if only in its headers."""
        matches = full_matches(self.query, needs_a_cell=False)
        return set(self._index.columns(matches, [fields.GROUP])[0]) if self.asks_for_cells else set()

    def matches_among(self, rows: Clause, needs_a_cell: bool) -> list[int]:
        """Return those of some rows that match. Without `needs_a_cell`, their headers and title may have all the words."""
        matches = self._matches if needs_a_cell else full_matches(self.query, needs_a_cell=False)
        return list(self._index.columns(Group([rows, matches]), [fields.ID])[0])

    def is_typed(self, header: str) -> bool | None:
        columns = self._scope.headers.of_tables(header)
        return any(each.kind != "text" for each in columns) if columns else None

    def first(self, limit: int, order: RowOrder | None) -> dict[int, SortKey | None]:
        if not self.total:
            return {}
        newest = self._index.first(self._matches, min(limit, self.total), SortOrder(fields.ORDER, True))
        keys = self._keys(limit, order) if order else {}
        return {**keys, **dict.fromkeys(row for row in newest if row not in keys)}

    def _keys(self, limit: int, order: RowOrder) -> dict[int, SortKey]:
        """Return the keys of at least the first `limit` matches that have a value under the header."""
        keys: dict[int, SortKey] = {}
        by_slot: defaultdict[int | None, list[Clause]] = defaultdict(list)
        for column, rows in self._scope.headers.chosen(order.header):
            by_slot[None if column.kind == "text" else column.slot].append(rows)
        name = name_of(order.header)
        for slot, options in by_slot.items():
            having = Group([self._matches], any_of=options)
            if slot is None:
                ids, stored = self._index.columns(having, [fields.ID, fields.CELLS])
                texts = (text_key(name, StoredRow.read(each).cells) for each in stored)
                keys |= {row: key for row, key in zip(ids, texts, strict=True) if key}
            else:
                by_value = SortOrder(fields.typed(slot), order.descending)
                values = self._index.first(having, min(limit, self.total), by_value)
                keys |= {row: (False, value) for row, value in values.items() if value is not None}
        return keys

    def outstanding(self, limit: int) -> list[int]:
        return above_the_rest(self._index, self._matches, self._scores, limit) if self.total > limit else []

    def statements(self, ids: Collection[int]) -> list[Statement]:
        found = scored(self._index, self._statements(PageIds(ids)), self._scores) if ids else []
        self._set_successors(found)
        return found

    def newest(self, rows: Clause, limit: int) -> list[Statement]:
        """Return the newest of some rows, whatever the query, without scores or successors."""
        ids = self._index.first(rows, limit, SortOrder(fields.ORDER, True))
        return self._statements(PageIds(ids)) if ids else []

    def count(self, rows: Clause) -> int:
        return self._index.count(rows).total

    def _statements(self, rows: Clause) -> list[Statement]:
        ids, pages, *others = self._index.columns(rows, _FACTS)
        kept, today = self._scope.tx.documents.signals(set(pages)), self._scope.topic.today().toordinal()
        return [
            Statement(
                self,
                row,
                kept[page],
                Edition.read(profile),
                subject,
                order,
                trip if (until or 0) >= today else None,
                trip,
            )
            for row, page, profile, subject, order, trip, until in zip(ids, pages, *others, strict=True)
            if page in kept
        ]

    def _set_successors(self, statements: list[Statement]) -> None:
        """Tell each statement the last word on its subject, which need not match the query."""
        link_successors(statements, statements)
        last = [each for each in statements if each.subject is not None and not each.successor]
        for start in range(0, len(last), SUBJECTS_AT_ONCE):
            some = last[start : start + SUBJECTS_AT_ONCE]
            link_successors(some, self._statements(_rivals_of(some)))
        for each in statements:
            each.successor = (each.successor and each.successor.successor) or each.successor

    def rows(self, statements: Sequence[Statement]) -> dict[Statement, Row]:
        found = self._index.columns(PageIds([each.id for each in statements]), [fields.ID, fields.CELLS])
        stored = dict(zip(*found, strict=True))
        outlines = self._scope.tx.documents.outlines({each.signals.id for each in statements})
        rows = {}
        for each in (each for each in statements if each.id in stored):  # Solr may have changed meanwhile
            own, outline = StoredRow.read(stored[each.id])._asdict(), outlines[each.signals.id]
            place = own.pop("place")
            own |= (
                {"page": int(place)} if place and outline.document.place_kind == "page" else {"sheet": place}
            )
            rows[each] = row_of(each, self._scope.topic.name, outline, **own)
        return rows


def _rivals_of(statements: list[Statement]) -> Clause:
    """Return the clause for the rows that may supersede these: later ones, or any where these do not hold."""
    subjects: defaultdict[float, list[Clause]] = defaultdict(list)
    for each in statements:
        since = order_of(each.edition.moment) - 2**ROW_NUMBER_BITS if each.holds else -math.inf
        subjects[since].append(about(each.subject or 0))
    later = [Group([Range(fields.ORDER, since, math.inf)], each) for since, each in subjects.items()]
    return Group(any_of=later, none_of=[PageIds([each.id for each in statements])])

"""One query's matches among a topic's records, which are documents and lie in the index of those."""

from collections.abc import Collection, Sequence
from datetime import date
from functools import cached_property

from longline.index import fields
from longline.index.clauses import Clause, Group
from longline.index.protocol import Snapshot, SortOrder
from longline.search.facets import value_field
from longline.search.matching import full_matches
from longline.search.rows.columns import name_of
from longline.search.rows.conditions import IS_RECORD, either
from longline.search.rows.editions import edition_at
from longline.search.rows.matching import scores_of
from longline.search.rows.results import Row
from longline.search.rows.scope import Scope
from longline.search.rows.source import RowOrder, SortKey, Statement, above_the_rest, row_of, scored, text_key
from longline.search.syntax import Part
from longline.tabular.cells import typed_column
from longline.text.fold import fold

READ_AT_ONCE = 1000  # records


class RecordRows:
    """The `RowSource` of records. Each is its source's last word, since a change replaces it."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.names_a_column = False
        self.query = query = scope.parse(self._clause)
        self._matches = Group([IS_RECORD, full_matches(query)])
        self._scores = scores_of(query)

    @property
    def _index(self) -> Snapshot:
        self._scope.checkpoint()
        return self._scope.documents

    def _clause(self, part: Part) -> Clause | None:
        scope = self._scope
        if scope.headers.of_records(part.operator):
            self.names_a_column |= not part.is_excluded
            return scope.headers.on_records(part)
        return scope.filters.clause(part) if scope.filters.knows(part.operator) else either([])

    @cached_property
    def total(self) -> int:
        return self._index.count(self._matches).total

    def _sorted_field(self, header: str) -> str | None:
        """Return the index field by which a header's cells are sorted, if there is one."""
        kinds = self._index.schema.own_fields
        for target in self._scope.headers.of_records(header):
            if target in kinds:
                return value_field(target, kinds[target])
            if target == "date":
                return fields.DAY
        return None

    def is_typed(self, header: str) -> bool | None:
        if not self._scope.headers.of_records(header):
            return None
        return self._sorted_field(header) in self._index.schema.numbers

    def first(self, limit: int, order: RowOrder | None) -> dict[int, SortKey | None]:
        if not (limit := min(limit, self.total)):
            return {}
        if order and (field := self._sorted_field(order.header)):
            keys = self._index.first(self._matches, limit, SortOrder(field, order.descending))
            if self.total <= READ_AT_ONCE and self._is_of_dates(order.header):
                keys |= self._times(keys, order.header)
            return {row: None if key is None else (isinstance(key, str), key) for row, key in keys.items()}
        if order and self._scope.headers.of_records(order.header):  # as their title, which has no such field
            [ids] = self._index.columns(self._matches, [fields.ID])
            return {
                row: key
                for start in range(0, len(ids), READ_AT_ONCE)
                for row, key in self._texts(ids[start : start + READ_AT_ONCE], order.header).items()
            }
        return dict.fromkeys(self._index.first(self._matches, limit, SortOrder(fields.ARRIVAL, False)))

    def _is_of_dates(self, header: str) -> bool:
        scope = self._scope
        return any(scope.filters.kind_of(fold(each)) == "date" for each in scope.headers.of_records(header))

    def _times(self, ids: Collection[int], header: str) -> dict[int, float]:
        """Return the records' times under a header, of which the index has only the days."""
        texts = {row: key[1] for row, key in self._texts(ids, header).items() if key}
        column = typed_column(header, list(texts.values()), self._scope.topic.today())
        return {row: value for row, value in zip(texts, column.values, strict=False) if value}

    def _texts(self, ids: Collection[int], header: str) -> dict[int, SortKey | None]:
        self._scope.checkpoint()
        outlines, name = self._scope.tx.documents.outlines(ids), name_of(header)
        return {row: text_key(name, each.document.cells) for row, each in outlines.items()}

    def outstanding(self, limit: int) -> list[int]:
        return above_the_rest(self._index, self._matches, self._scores, limit) if self.total > limit else []

    def statements(self, ids: Collection[int]) -> list[Statement]:
        return scored(self._index, self.unscored(ids), self._scores)

    def unscored(self, ids: Collection[int]) -> list[Statement]:
        """Return the statements of those of these records that are in search, in the order given."""
        kept, fetch_times = self._scope.tx.documents.signals(ids), self._scope.tx.pages.fetch_times(ids)
        statements = []
        for position, row in enumerate(filter(kept.__contains__, ids)):
            day, changed_at = kept[row].day, fetch_times[row] or 0.0
            edition = edition_at(
                date.fromordinal(day) if day else None, changed_at, changed_at, self._scope.topic.zone
            )
            statements.append(Statement(self, row, kept[row], edition, position=-position))
        return statements

    def rows(self, statements: Sequence[Statement]) -> dict[Statement, Row]:
        outlines = self._scope.tx.documents.outlines([each.id for each in statements])
        return {
            each: row_of(
                each, self._scope.topic.name, outlines[each.id], cells=outlines[each.id].document.cells
            )
            for each in statements
        }

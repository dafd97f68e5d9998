"""The making of the row index's entries from a document's tables."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, tzinfo
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from pydantic_core import from_json, to_json

from longline.index import fields
from longline.index.clauses import Clause, CopyGroups, Group, Tokens
from longline.index.fields import Entry
from longline.model import Analysed, Document
from longline.search.entry_texts import matched_texts
from longline.search.rows.columns import IndexedColumn, name_of
from longline.search.rows.editions import Edition, edition_of, is_stale, own_day
from longline.store.table_times import TableFacts
from longline.tabular.cells import Column, typed_column
from longline.tabular.data_tables import DataTable, data_tables
from longline.tabular.siblings import matter_of
from longline.tabular.subjects import series_key, stated_day, subject_columns, trip_column
from longline.text.tokens import GAP, analyse
from longline.urls import hash63, site_of

FIRST_ROW = Tokens(fields.TAGS, ("first",))  # of a table
FIRST_IN_GRID = Tokens(fields.TAGS, ("grid",))  # the first row of a table that is no list of properties
ROW_NUMBER_BITS = 27  # the rest of a double's 53 are for the minute of the row's edition
SUBJECT_BITS = 52  # a double holds these exactly
CACHED_CELLS = 20_000  # of one table: most columns repeat a few texts

_EDGE = Analysed(GAP, "")
_MAX_ID = 2**63 - 1


class StoredRow(NamedTuple):
    """What the index stores of a row, in order to show it."""

    cells: dict[str, str]
    subject: list[str]  # the headers of the cells that say what it is about
    caption: str
    anchor: str
    place: str | None

    @classmethod
    def read(cls, stored: str) -> "StoredRow":
        return cls(*from_json(stored))


def about(subject: float) -> Tokens:
    """Return the clause for the rows of one series that are about one thing."""
    return Tokens(fields.TAGS, (f"about={subject:.0f}",))


def row_id(page: int, number: int) -> int:
    """Return the id of a document's row. They are numbered from 0, through all of its data tables."""
    return (page + number) & _MAX_ID


def in_series(series: int) -> Tokens:
    """Return the clause for the first row of each table in a series."""
    return Tokens(fields.TAGS, (f"series={series}",))


def in_table(page: int, table: int) -> Clause:
    """Return the clause for the rows of one of a document's tables."""
    return Group([CopyGroups([page]), _in_table_number(table)])


def _in_table_number(table: int) -> Tokens:
    return Tokens(fields.TAGS, (f"table={table}",))


def order_of(moment: float) -> float:
    """Return the highest value of the field ORDER among the rows whose edition has this moment."""
    return moment // 60 * (1 << ROW_NUMBER_BITS)


def row_entries(document: Document, facts: TableFacts, zone: tzinfo | None) -> Iterator[Entry]:
    """Yield an entry for each row of each of a document's data tables."""
    numbers = count()
    changed_on = datetime.fromtimestamp(facts.changed_at, zone).date()
    for number, table in enumerate(data_tables(document)):
        day = (stated := stated_day(table, document)) or own_day(facts)
        columns = _typed_columns(table, day or changed_on)
        if day and not stated and is_stale(day, columns, changed_on):
            day = None
        edition = edition_of(facts, day, matter_of(table, document), zone)
        maker = _RowEntryMaker(document, facts, table, columns, edition._replace(table=number))
        for at in range(len(table.rows)):
            yield maker.make(at, next(numbers))


def _typed_columns(table: DataTable, as_of: date) -> list[Column]:
    texts = zip(*table.rows, strict=True)
    return [typed_column(header, each, as_of) for header, each in zip(table.headers, texts, strict=False)]


def _indexed_columns(headers: Sequence[str], columns: Sequence[Column]) -> Iterator[IndexedColumn]:
    slots = iter(range(fields.MAX_TYPED_COLUMNS))
    for header, column in zip(headers, columns, strict=True):
        slot = None if column.kind == "text" else next(slots, None)
        yield IndexedColumn(name_of(header), "text" if slot is None else column.kind, slot or 0)


class _RowEntryMaker:
    """A maker of the entries of one table's rows."""

    def __init__(
        self, document: Document, facts: TableFacts, table: DataTable, columns: list[Column], edition: Edition
    ) -> None:
        self._page = facts.id
        self._table = table
        self._columns = list(_indexed_columns(table.headers, columns))
        self._keys = [each.key for each in self._columns]
        self._values = [
            (fields.typed(indexed.slot), each.values)
            for indexed, each in zip(self._columns, columns, strict=True)
            if indexed.kind != "text"
        ]
        self._subject = subject_columns(table.headers, table.rows, [each.kind for each in columns])
        self._subject_headers = [table.headers[at] for at in self._subject]
        self._trip = trip_column(table.headers)
        self._dates = [each.values for each in columns if each.kind == "date"]
        self._series = f"{site_of(facts.url)} {series_key(table.headers)}"
        edition = edition._replace(series=hash63(self._series.encode()))
        self._profile = edition.write()
        self._tags = _in_table_number(edition.table).tokens
        self._first_row_tags = (*FIRST_ROW.tokens, *in_series(edition.series).tokens)
        self._first_row_tags += () if table.is_properties else FIRST_IN_GRID.tokens
        self._order = order_of(edition.moment)
        self._day = date.fromisoformat(edition.as_of[:10]).toordinal()
        self._presences = " ".join(each.presence.tokens[0] for each in self._columns)
        sheet = table.place if document.place_kind == "sheet" else None
        around = (*table.headers, table.caption, *table.above[:1], table.heading, sheet or "", document.title)
        context = matched_texts(map(analyse, around))
        self._context = {fields.CONTEXT: context[fields.TEXT], fields.CONTEXT_PAIRS: context[fields.PAIRS]}
        self._analyse: Callable[[str], Analysed] = lru_cache(CACHED_CELLS)(analyse)

    def make(self, at: int, number: int) -> Entry:
        """Return the entry of the table's row `at`, which is its document's row `number`."""
        table, row = self._table, self._table.rows[at]
        cells = list(map(self._analyse, row))
        numbers = {name: value for name, values in self._values if (value := values[at]) is not None}
        numbers |= {fields.DAY: self._day, fields.ORDER: self._order - number}
        tags = [self._presences, *self._tags, *self._first_row_tags * (at == 0)]
        if thing := "".join(cells[each].tokens for each in self._subject):
            numbers[fields.SUBJECT] = hash63(f"{self._series} {thing}".encode()) % 2**SUBJECT_BITS
            tags += about(numbers[fields.SUBJECT]).tokens
        if self._trip is not None and (trip := cells[self._trip].tokens):
            numbers[fields.TRIP] = hash63(trip.encode()) % 2**SUBJECT_BITS
            numbers[fields.UNTIL] = max([0.0, *filter(None, (each[at] for each in self._dates))])
        texts = {
            **matched_texts([_EDGE, *cells, _EDGE]),
            **self._context,
            fields.BY_COLUMN: " ".join(map(_by_column, self._keys, cells)),
            fields.TAGS: " ".join(tags),
            fields.LEXICON: "" if at else " ".join(t for each in self._columns for t in each.listings()),
        }
        stored = StoredRow(
            dict(zip(table.headers, row, strict=True)),
            self._subject_headers,
            table.caption,
            table.anchor,
            table.place,
        )
        identity = row_id(self._page, number)
        return Entry(identity, self._page, self._profile, texts, {}, numbers, to_json(tuple(stored)).decode())


def _by_column(key: str, cell: Analysed) -> str:
    """Return a cell's tokens behind its column's key. The key alone marks the cell's edges."""
    return f" {key}".join(["", "", *cell.tokens.split(), ""]) if cell.tokens else ""

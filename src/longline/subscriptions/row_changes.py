"""The comparison of a document's tables with their earlier versions, row by row."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from longline.model import Document
from longline.tabular.cells import typed_column
from longline.tabular.data_tables import DataTable, data_tables
from longline.tabular.siblings import matter_of
from longline.tabular.subjects import is_serial, series_key, subject_columns, trip_column

# What stands beside these words changes whenever a page is drawn again, though it says the same.
CLOCK = re.compile(
    r"(?:更新|刷新|生成|同步|查询|统计)(?:时间|日期|于)|最后更新|数据截[至止]|截至"
    r"|\b(?:updated|refreshed|last update|as of)\b",
    re.IGNORECASE,
)

Cells = Mapping[str, str]


class Difference(NamedTuple):
    """What a cell or a sentence said, and what it says now. Either may be blank."""

    header: str
    was: str
    now: str


class RowChange(NamedTuple):
    """A row that is new, or that differs from the earlier row on the same thing."""

    subject: Sequence[str]  # the headers of the cells that say what it is about
    cells: Cells
    earlier: Cells | None = None

    @property
    def differences(self) -> list[Difference]:
        earlier = self.earlier or {}
        return [
            Difference(header, earlier[header], self.cells[header])
            for header in telling_headers(self.cells)
            if header in earlier and earlier[header] != self.cells[header]
        ]


def telling_headers(headers: Sequence[str] | Cells) -> list[str]:
    """Return the headers of the columns that say something of a row, unlike its number or its time of update."""
    return list(filter(_is_telling, headers))


@lru_cache(maxsize=10_000)
def _is_telling(header: str) -> bool:
    return not (is_serial(header) or CLOCK.search(header))


def row_key(cells: Cells) -> int:
    """Return a hash that is equal for rows that say the same."""
    return hash(tuple((header, cells[header]) for header in telling_headers(cells)))


def row_keys(document: Document) -> set[int]:
    return {row_key(cells) for table in data_tables(document) for cells in _cells_of(table)}


def _cells_of(table: DataTable) -> list[dict[str, str]]:
    return [dict(zip(table.headers, row, strict=True)) for row in table.rows]


def changed_rows(before: Document, after: Document, today: date) -> dict[int, RowChange]:
    """Return the new and the changed rows by their numbers in `after`. A row that has only moved is neither."""
    olds, changes, number = _Versions(before), dict[int, RowChange](), 0
    for table in data_tables(after):
        earlier = olds.of(table, after)
        changes |= {number + at: change for at, change in _compare(earlier, table, today)}
        number += len(table.rows)
    return changes


def replaced_record(record: Document, gone: Iterable[Document]) -> Cells | None:
    """Return the cells of the only record that has gone and had the same title, columns and voyage, if most are the same."""
    if not (cells := record.cells):
        return None
    headers = list(cells)
    trip = [headers[at] for at in [trip_column(headers)] if at is not None]
    rivals = [
        each.cells
        for each in gone
        if each.title == record.title
        and each.cells
        and each.cells.keys() == cells.keys()
        and all(each.cells[header] == cells[header] for header in trip)
        and 2 * len(each.cells.items() & cells.items()) >= len(cells)
    ]
    return rivals[0] if len(rivals) == 1 else None


class _Versions:
    """A document's earlier tables, among which each of its present ones finds its own."""

    def __init__(self, document: Document) -> None:
        self._tables = data_tables(document)
        self._by_series: defaultdict[str, defaultdict[str, list[DataTable]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for table in self._tables:
            self._by_series[series_key(table.headers)][matter_of(table, document)].append(table)

    def of(self, table: DataTable, document: Document) -> list[DataTable]:
        """Return the tables with the same columns and name, else with the same columns, else with most of them."""
        if by_matter := self._by_series.get(series_key(table.headers)):
            everyone = [each for tables in by_matter.values() for each in tables]
            return by_matter.get(matter_of(table, document), everyone)
        headers = set(table.headers)
        return [each for each in self._tables if 2 * len(headers.intersection(each.headers)) > len(headers)]


def _compare(earlier: Sequence[DataTable], table: DataTable, today: date) -> Iterator[tuple[int, RowChange]]:
    shared = [each for each in telling_headers(table.headers) if all(each in old.headers for old in earlier)]
    rows = dict(enumerate(_cells_of(table)))
    olds = [cells for old in earlier for cells in _cells_of(old)]
    unchanged, olds = _paired(rows, olds, shared)
    if not (rows := {at: cells for at, cells in rows.items() if at not in unchanged}):
        return
    subject = _subject_headers(table, today)
    trip = [table.headers[at] for at in [trip_column(table.headers)] if at is not None]
    # A ship's next call is a new row, and not a change to her last.
    pairs, _ = _paired(rows, olds, [each for each in (*subject, *trip) if each in shared])
    yield from ((at, RowChange(subject, cells, pairs.get(at))) for at, cells in rows.items())


def _paired(
    rows: Mapping[int, Cells], olds: Sequence[dict[str, str]], headers: Sequence[str]
) -> tuple[dict[int, Cells], list[dict[str, str]]]:
    """Give each row an old one that is equal under some headers. Return the pairs, and the old rows left over."""
    if not headers:
        return {}, list(olds)
    alike: defaultdict[tuple[str, ...], deque[dict[str, str]]] = defaultdict(deque)
    for old in olds:
        alike[tuple(old[each] for each in headers)].append(old)
    pairs: dict[int, Cells] = {
        at: found.popleft()
        for at, cells in rows.items()
        if (found := alike.get(tuple(cells[each] for each in headers)))
    }
    return pairs, [old for each in alike.values() for old in each]


def _subject_headers(table: DataTable, today: date) -> list[str]:
    columns = zip(table.headers, zip(*table.rows, strict=True), strict=True)
    kinds = [typed_column(header, texts, today).kind for header, texts in columns]
    chosen = [table.headers[at] for at in subject_columns(table.headers, table.rows, kinds)]
    return chosen or telling_headers(table.headers)[:1]

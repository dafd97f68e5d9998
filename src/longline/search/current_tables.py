"""A topic's tables: each series once, by its current edition."""

from collections import defaultdict
from operator import attrgetter
from typing import NamedTuple

from longline.index import fields
from longline.index.clauses import Clause, CopyGroups, Group
from longline.search.entries import HAS_TABLES
from longline.search.filters import IN_TABLE
from longline.search.rows.entries import FIRST_IN_GRID, in_series, in_table
from longline.search.rows.results import Row
from longline.search.rows.source import Statement
from longline.search.rows.tables import TableRows
from longline.search.topic_search import TopicSearch
from longline.tabular.siblings import are_siblings

MAX_TABLES = 30
TABLES_AT_ONCE = 250  # the newest of the series that have not been seen yet
MAX_ROUNDS = 4


class CurrentTable(NamedTuple):
    """The edition of a table that holds now."""

    first_row: Row  # which has the table's headers, source and time
    size: int  # in rows
    filter: str  # that gives those rows
    changed_at: float


def current_tables(topic_search: TopicSearch) -> list[CurrentTable]:
    """Return the tables that hold now, newest first. Rules in force and recurring tables go before the others."""
    if (rows := topic_search.table_rows) is None:
        return []
    ranked: list[tuple[bool, Statement]] = []
    for editions in _by_series(topic_search, rows):
        current = _current(editions)
        recurs = len({each.signals.id for each in editions}) > len(current)
        ranked += (
            (recurs or each.signals.validity == "in-force" or each.edition.is_undated, each)
            for each in current
        )
    ranked.sort(key=lambda pair: (pair[0], pair[1].edition.moment, pair[1].position), reverse=True)
    chosen = [each for _, each in ranked[:MAX_TABLES]]
    shown = rows.rows(chosen) if chosen else {}
    return [
        CurrentTable(
            row,
            rows.count(in_table(row.id, each.edition.table)),
            f"{IN_TABLE}:{row.id}-{each.edition.table}",
            each.edition.changed_at,
        )
        for each, row in shown.items()
    ]


def _by_series(topic_search: TopicSearch, rows: TableRows) -> list[list[Statement]]:
    """Return the first rows of the newest tables and of those in force, by series.

    Each round leaves out the series already seen, so that a daily table's editions hide no rarer one.
    """
    series: defaultdict[int, dict[int, Statement]] = defaultdict(dict)

    def take(tables: Clause) -> bool:
        found = rows.newest(tables, TABLES_AT_ONCE)
        for each in found:
            series[each.edition.series][each.id] = each
        return bool(found)

    for _ in range(MAX_ROUNDS):
        if not take(Group([FIRST_IN_GRID], none_of=list(map(in_series, series)))):
            break
    in_force = Group([HAS_TABLES, *topic_search.parse("validity:in-force").required])
    if pages := topic_search.index.columns(in_force, [fields.ID])[0]:
        take(Group([FIRST_IN_GRID, CopyGroups(pages)]))
    return [list(each.values()) for each in series.values()]


def _current(editions: list[Statement]) -> list[Statement]:
    """Return those of a series' tables that hold, and that no other has replaced."""
    current: list[Statement] = []
    for each in sorted(editions, key=attrgetter("precedence", "position"), reverse=True):
        if each.holds and len(current) < MAX_TABLES and not any(_replaces(other, each) for other in current):
            current.append(each)
    return current


def _replaces(leader: Statement, other: Statement) -> bool:
    """Return whether a table takes the place of another in its series."""
    is_same_matter = leader.edition.matter == other.edition.matter
    if leader.signals.id == other.signals.id:
        return is_same_matter  # as when it goes on over several pages
    if other.signals.validity == "in-force":
        return False
    # An undated table under a name of its own is live, and is no older for having changed less lately.
    is_outdated = not other.edition.is_undated and leader.edition.is_later_than(other.edition)
    return is_same_matter or (is_outdated and not are_siblings(leader.edition.matter, other.edition.matter))

"""The edition of a table: as of when it holds, and which of two editions has the last word."""

import json
from collections.abc import Sequence
from datetime import date, datetime, time, tzinfo
from functools import lru_cache
from statistics import median
from typing import NamedTuple

from longline.search.entries import is_front_page
from longline.store.table_times import TableFacts
from longline.tabular.cells import Column
from longline.urls import fingerprint

SAME_CRAWL_SECONDS = 3600  # two undated tables that were seen this close together are equally new
EARLIEST_DAY = date(1970, 1, 3)  # that has a timestamp on Windows
STALE_DAYS = 30  # a page's date is stale if its table's dates are this much later, and nearer to now


class Edition(NamedTuple):
    """What the rows of one table share. It is their profile in the index."""

    as_of: str  # a day, or a time if the table is undated
    moment: float  # by which editions are ordered
    changed_at: float
    matter: str = ""  # what its name says that it is about
    stamp: int = 0  # of all that its document's rows depend on
    series: int = 0  # a hash of its site and its columns
    table: int = 0  # its number among its document's data tables

    def write(self) -> str:
        return json.dumps(self)

    @staticmethod
    @lru_cache(maxsize=10_000)
    def read(profile: str) -> "Edition":
        return Edition(*json.loads(profile))

    @property
    def is_undated(self) -> bool:
        return "T" in self.as_of

    def is_later_than(self, other: "Edition") -> bool:
        are_undated = self.is_undated and other.is_undated
        return self.moment > other.moment + SAME_CRAWL_SECONDS * are_undated


def stamp_of(facts: TableFacts) -> int:
    """Return a hash that changes whenever a document's rows have to be indexed again."""
    return fingerprint(facts)


def own_day(facts: TableFacts) -> date | None:
    """Return a document's date, unless that says nothing of its tables: it is a list, or they have changed."""
    is_live = facts.is_list or is_front_page(facts.url) or facts.changed_at > facts.first_seen
    return date.fromordinal(facts.day) if facts.day and not is_live else None


def is_stale(day: date, columns: Sequence[Column], changed_on: date) -> bool:
    """Return whether a table's own dates show that it was filled in long after its page was made."""
    dates = [value for each in columns if each.kind == "date" for value in each.values if value]
    if not dates:
        return False
    since_page = (middle := median(dates)) - day.toordinal()
    return since_page > STALE_DAYS >= abs(middle - changed_on.toordinal())


def edition_of(facts: TableFacts, day: date | None, matter: str, zone: tzinfo | None) -> Edition:
    """Return the edition of one of a document's tables, which is dated `day`."""
    edition = edition_at(day, facts.changed_at, max(facts.first_seen, facts.changed_at), zone)
    return edition._replace(matter=matter, stamp=stamp_of(facts))


def edition_at(day: date | None, changed_at: float, seen_at: float, zone: tzinfo | None) -> Edition:
    """Return the edition of what is dated `day`. What is undated is as of its last change."""
    if day is None:
        changed = datetime.fromtimestamp(changed_at, zone).astimezone(zone)
        return Edition(changed.isoformat(timespec="seconds"), changed_at, changed_at)
    # A plan for a day to come says what was known when it was seen, and yields to a live table of that day.
    known_on = max(min(day, datetime.fromtimestamp(seen_at, zone).date()), EARLIEST_DAY)
    moment = datetime.combine(known_on, time(), zone).timestamp() + min((day - known_on).days / 1000, 1)
    return Edition(day.isoformat(), moment, changed_at)

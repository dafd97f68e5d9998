"""The numbered addresses of a list's pages, and the names under which scripts keep their count."""

import math
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from longline.extract.scripts.values import Object, as_number
from longline.model import Link

MAX_LIST_PAGES = 5000  # limits the links that one pager's page count can make

_COUNT = re.compile(r"n?(?:page(?:count|total)|(?:count|total|max|all|last)pages?(?:count|num)?|pages)")
_CURRENT = re.compile(r"n?(?:cur(?:r|rent)?(?:page|index)(?:no|num|index)?|page(?:no|index)?|nowpage)")
_ITEMS = re.compile(r"total(?:count|rows|records?|items|data)?|(?:record|row|item)?count|items")
_SIZE = re.compile(r"(?:page)?size|limit|(?:items)?(?:per|on)page|showdata")
_NUMBER = re.compile(r"(?<!\d)\d{1,6}(?!\d)")
_PAGE_KEY = re.compile(r"(?:page\w{0,6}|\bpn?)[=/_-]?$", re.IGNORECASE)


class Series(NamedTuple):
    """The addresses of a list's pages, which differ in one number."""

    before: str
    after: str
    first: int = 1  # the number that the first page has or would have
    digits: int = 1

    def links(self, count: int) -> Iterator[Link]:
        """Yield a link to each page but the first, whose address is often another."""
        for ordinal in range(2, min(count, MAX_LIST_PAGES) + 1):
            number = ordinal - 1 + self.first
            yield page_turn(f"{self.before}{number:0{self.digits}}{self.after}", str(ordinal))

    def number_in(self, url: str) -> int | None:
        """Return the number in a relative or absolute address, or None if it is not of this series."""
        head = url.removesuffix(self.after).rstrip("0123456789")
        number = url.removesuffix(self.after)[len(head) :]
        fits = url.endswith(self.after) and head.endswith(self.before.lstrip("./"))
        return int(number) if fits and _NUMBER.fullmatch(number) else None


def page_turn(url: str, label: str) -> Link:
    """Return a link to another page of the same list."""
    return Link(url, label, in_menu=True, turns_page=True)


def series_around(url: str, expected: Container[int]) -> tuple[Series, int] | None:
    """Return the series of an address that holds one of the expected page numbers, and that number."""
    runs = [run for run in _NUMBER.finditer(url) if int(run[0]) in expected]
    if not runs:
        return None
    run = ([each for each in runs if _PAGE_KEY.search(url[: each.start()][-12:])] or runs)[-1]
    return Series(url[: run.start()], url[run.end() :], digits=len(run[0]) if run[0][0] == "0" else 1), int(
        run[0]
    )


def page_count(named: Object) -> int | None:
    """Return the number of pages that variables or options state, or that follows from their total of items."""
    if count := _number(named, _COUNT):
        return count
    items, size = _number(named, _ITEMS), _number(named, _SIZE)
    return math.ceil(items / size) if items and size else None


def current_page(named: Object) -> int | None:
    """Return the number that variables give the page itself."""
    return _number(named, _CURRENT)


def _number(named: Object, name: re.Pattern[str]) -> int | None:
    numbers = (
        as_number(value) for key, value in named.items() if name.fullmatch(key.replace("_", "").lower())
    )
    return next((int(number) for number in numbers if number is not None and number >= 0), None)

"""The hashes by which a crawl tells a change from a visit counter, and a list from a calendar."""

import re
from collections.abc import Sequence
from dataclasses import fields

from longline.model import Document, Page, PageHashes
from longline.text.counters import without_counters, without_edge_counters
from longline.urls import hash63, origin_of, series_of

NEARBY = 12  # a number this close to one in the URL likely names a neighbouring page
MAX_DATE_PART = 53  # the most weeks in a year, which covers days and months too
FIRST_YEAR, LAST_YEAR = 1900, 2100  # a number between these is taken for a year
MAX_OUTLINED = 20_000  # characters: a page with more to say is not an empty month
SHORT_TEXT = 1500  # in a longer one, a date that stands in a paragraph is part of what it says
SHORT_LINE = 100  # characters: a longer line is a paragraph

_FROM_TEXT = ("text", "places", "marks", "emphasis")  # these follow from the text, counters and all
_OTHER_FIELDS = [each.name for each in fields(Document) if each.name not in ("title", "unread", *_FROM_TEXT)]
_NUMBER = re.compile(r"\d+\.\d+|\d{1,18}")
_DAYS = re.compile(
    r"[\s〇零一二三四五六七八九十廿初]+"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*",
)


def hashes_of(page: Page, url: str, targets: Sequence[int]) -> PageHashes:
    """Return a page's hashes. `targets` has the page id of each of its links."""
    document = page.document
    text = without_edge_counters(document.text)
    gist = _hash(document.title, text, document.date, document.fields)
    others = [getattr(document, name) for name in _OTHER_FIELDS] + document.unread
    change_times = [link.changed_at for link in page.links if link.changed_at]
    return PageHashes(
        _hash(gist, without_counters("\n".join(map(str, others))), list(targets), change_times),
        gist,
        page.likeness,
        _outline(page, text, url, targets),
    )


def _outline(page: Page, text: str, url: str, targets: Sequence[int]) -> int:
    """Hash a page without dates and page numbers: its wording, figures and the links out of its series."""
    if len(text) > MAX_OUTLINED:
        return _hash(url)
    series, pairs = series_of(url), zip(page.links, targets, strict=True)
    # Any link to its own series begins alike, and most others are ruled out by that.
    stem = url.partition("?")[0][: len(origin_of(url)) + len(series.partition("N")[0])]
    outward = [
        target for link, target in pairs if not (link.url.startswith(stem) and series_of(link.url) == series)
    ]
    lines, longest = text.split("\n"), SHORT_TEXT if len(text) <= SHORT_TEXT else SHORT_LINE
    dated = "\n".join([page.document.title, *(line for line in lines if len(line) <= longest)])
    return _hash(
        series, _without_dates(dated, url), *(line for line in lines if len(line) > longest), outward
    )


def _without_dates(text: str, url: str) -> str:
    """Remove the numbers and words that may be dates, and numbers close to those in the URL."""
    own = [int(number) for number in re.findall(r"\d{1,18}", url.split("/", 3)[3])]

    def unless_date(found: re.Match[str]) -> str:
        if "." in found[0]:
            return found[0]
        number = int(found[0])
        is_date = number <= MAX_DATE_PART or FIRST_YEAR <= number <= LAST_YEAR
        return "" if is_date or any(abs(number - each) <= NEARBY for each in own) else found[0]

    return _DAYS.sub("", _NUMBER.sub(unless_date, text.lower()))


def _hash(*values: object) -> int:
    return hash63("\0".join(map(str, values)).encode(errors="replace"))

"""What has been gathered from each seed's site, and what looks missed."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from itertools import pairwise
from typing import Any

from longline.extract.names import names_a_file
from longline.focus.scope import Scope
from longline.messages import Message, about, plural
from longline.model import Outcome
from longline.presence.states import DAY
from longline.runner.grouping import grouped
from longline.runtime import Topic
from longline.store.lists import ItemRow, ListRow, Method
from longline.urls import host_of

HABIT_SAMPLE = 60  # the latest times at which a list gave news
MIN_HABIT = 6  # such times that it takes to have a habit
SILENCE_FACTOR = 3  # times the longest pause so far
MIN_SILENT_LOOKS = (
    168  # at the list with no news: a week at the usual interval, which holidays seldom outlast
)
DORMANT_SECONDS = 365 * DAY  # a list that was this quiet when it was found is an archive
MIN_SHORTFALL = 0.05  # of a list's own count, which may include items that it does not show


_FETCHED = (Outcome.KEPT, Outcome.OFF_TOPIC, Outcome.NOINDEX, Outcome.UNPACKED, Outcome.PART, Outcome.FEED)
# The owner has chosen these, so they are no gaps.
_LEFT_OUT = (Outcome.REMOVED, Outcome.EXCLUDED, Outcome.BLACKLISTED, Outcome.ACTION, Outcome.REDIRECTED)
_MISSED = [each for each in Outcome if each not in (*_FETCHED, *_LEFT_OUT)]


@dataclass(frozen=True, slots=True)
class ListCoverage:
    """How far one list has been gathered."""

    url: str  # of the page that shows it
    method: str  # links, learned, written or browser
    pages: int
    items: int
    fetched: int
    kept: int
    newest: str | None
    recipe: dict[str, Any] | None


@dataclass(slots=True)
class SiteCoverage:
    """How far the lists of one site have been gathered. An item that is in two lists counts once."""

    site: str
    lists: list[ListCoverage] = field(default_factory=list)
    pages: int = 0
    items: int = 0
    fetched: int = 0
    kept: int = 0
    newest: str | None = None
    gaps: list[Message] = field(default_factory=list)  # what looks missed, each with its remedy
    silent: dict[str, Message] = field(
        default_factory=dict
    )  # the lists that have stopped giving news, by URL


def coverage(topic: Topic) -> list[SiteCoverage]:
    """Return the coverage of each seed's host, and of the other hosts in the seeds' sites that have lists or gaps."""
    scope, sites = (
        Scope(topic.settings),
        {host_of(url): SiteCoverage(host_of(url)) for url in topic.settings.start_urls},
    )

    def site_at(url: str) -> SiteCoverage:
        return sites.setdefault(host_of(url), SiteCoverage(host_of(url)))

    with topic.store.read() as tx:
        rows = [
            row for row in tx.lists.all() if scope.in_seed_sites(row.url) and not scope.exclusion(row.url)
        ]
        scripted = {row.page for row in rows if row.method != Method.LINKS}
        rows = [row for row in rows if row.method != Method.LINKS or row.page not in scripted]
        walked = tx.lists.pages_walked()
        gaps = [
            (url, each)
            for _, url, reasons in tx.gaps.all()
            for each in reasons
            if scope.in_seed_sites(url) and not scope.exclusion(url)
        ]
        files = [
            each
            for each in tx.pages.unfetched_attachments(_MISSED)
            if names_a_file(each.url) or names_a_file(each.anchor)
        ]
        notices = tx.pages.urls({each.parent or 0 for each in files})

    for same in grouped(
        ((host_of(url), gap.code, gap if gap.code == "gap-controls-left-alone" else None), (url, gap))
        for url, gap in gaps
    ).values():
        site_at(same[0][0]).gaps.append(_on_pages(len(same), *same[0]))
    for lists in grouped((host_of(row.url), row) for row in rows).values():
        site = site_at(lists[0].url)
        with topic.store.read() as tx:  # a site at a time, since all items may be most of the topic
            items = grouped((each.list, each) for each in tx.lists.items([row.id for row in lists]))
        site.lists = [_list_coverage(row, items[row.id], walked) for row in lists]
        distinct = list({item.page: item for row in lists for item in items[row.id]}.values())
        site.pages = sum(each.pages for each in site.lists)
        site.items, site.fetched, site.kept, site.newest = _figures(distinct)
        site.gaps += [gap for row in lists for gap in _list_gaps(row, len(items[row.id]))]
        site.gaps += map(
            _unfetched_items,
            grouped((each.outcome, each) for each in distinct if each.outcome in _MISSED).values(),
        )
        for url, on_page in grouped((row.url, item) for row in lists for item in items[row.id]).items():
            if silence := _silence(on_page, topic):
                site.silent[url] = about(url, silence)
        site.gaps += site.silent.values()
    attached = (
        (host_of(notice), each.outcome, each)
        for each in files
        if scope.in_seed_sites(notice := notices.get(each.parent or 0, "http:///"))
    )
    for (host, _), same_files in grouped(((host, outcome), each) for host, outcome, each in attached).items():
        site_at(f"http://{host}/").gaps.append(
            _unfetched_files(len(same_files), same_files[0].url, same_files[0].outcome, same_files[0].reason)
        )
    return list(sites.values())


def _figures(items: Sequence[ItemRow]) -> tuple[int, int, int, str | None]:
    newest = max((item.day for item in items if item.day), default=None)
    fetched, kept = (
        sum(item.outcome in outcomes for item in items)
        for outcomes in (_FETCHED, (Outcome.KEPT, Outcome.UNPACKED))
    )
    return len(items), fetched, kept, date.fromordinal(newest).isoformat() if newest else None


def _list_coverage(row: ListRow, items: Sequence[ItemRow], walked: dict[int, int]) -> ListCoverage:
    pages = walked.get(row.id, 0) if row.method == Method.LINKS else row.furthest
    return ListCoverage(row.url, row.method, pages, *_figures(items), row.recipe)


def _list_gaps(row: ListRow, seen: int) -> Iterator[Message]:
    if row.problem and row.method == Method.WRITTEN:
        yield Message(
            "gap-written-recipe-failed",
            "{url}: its [[lists]] entry failed: {cause}",
            url=row.url,
            cause=row.problem,
        )
    elif row.problem:
        yield Message(
            "gap-recipe-failed",
            "{url}: its list's recipe failed: {cause}; the next run tries again, and learns it again if it has a browser",
            url=row.url,
            cause=row.problem,
        )
    elif row.recipe is not None and not row.is_complete:
        yield Message(
            "gap-walk-unfinished",
            "{url}: its list has not been walked to its end yet; the next run goes on",
            url=row.url,
        )
    elif row.total and seen < (1 - MIN_SHORTFALL) * row.total and not (row.recipe or {}).get("first_page"):
        yield Message(
            "gap-fewer-than-total",
            "{url}: its list counts {total:,} items, but gave {seen:,}; check its recipe with `longline lists`",
            url=row.url,
            total=row.total,
            seen=seen,
        )


def _on_pages(count: int, url: str, gap: Message) -> Message:
    if count == 1:
        return about(url, gap)
    return Message("gap-on-pages", "{url} (and {count:,} more): {cause}", url=url, count=count - 1, cause=gap)


def _with_remedy(url: str, outcome: str, reason: Message) -> Message:
    if outcome == Outcome.OUT_OF_SCOPE:
        return Message(
            "gap-other-site", "{cause}; to fetch it, add {host} as a seed", cause=reason, host=host_of(url)
        )
    if outcome == Outcome.QUEUED:
        return Message("gap-still-waiting", "{cause}; the next run goes on", cause=reason)
    return reason


def _unfetched_items(items: Sequence[ItemRow]) -> Message:
    first = items[0]
    return plural(
        "gap-items-missed",
        "{count:,} listed item was not read, {url}: {cause}",
        "{count:,} listed items were not read, such as {url}: {cause}",
        count=len(items),
        url=first.url,
        cause=_with_remedy(first.url, first.outcome, first.reason),
    )


def _unfetched_files(count: int, url: str, outcome: str, reason: Message) -> Message:
    return plural(
        "gap-files-missed",
        "{count:,} attachment was not read, {url}: {cause}",
        "{count:,} attachments were not read, such as {url}: {cause}",
        count=count,
        url=url,
        cause=_with_remedy(url, outcome, reason),
    )


def _silence(items: Sequence[ItemRow], topic: Topic) -> Message | None:
    """Return a warning if a list has been without news for far longer than it ever was."""
    interval, found_at = topic.settings.freshness.list_interval, min(item.seen_at for item in items)

    def moment(item: ItemRow) -> float:
        """Return when an item appeared: when it was seen, if that was about its date, and else that date."""
        dated = datetime.fromordinal(item.day).replace(tzinfo=UTC).timestamp() if item.day else item.seen_at
        return (
            item.seen_at if item.seen_at - dated < 2 * DAY and item.seen_at > found_at + interval else dated
        )

    moments = sorted({moment(item) // interval * interval for item in items})[-HABIT_SAMPLE:]
    if len(moments) < MIN_HABIT or found_at - moments[-1] > DORMANT_SECONDS:
        return None
    longest, quiet = max(later - earlier for earlier, later in pairwise(moments)), time.time() - moments[-1]
    if quiet <= max(SILENCE_FACTOR * longest, MIN_SILENT_LOOKS * interval):
        return None
    return Message(
        "gap-list-silent",
        "its list has had no news since {day}, though it never paused for more than {days:,} d before; "
        "see whether the site has moved it",
        day=datetime.fromtimestamp(moments[-1], UTC).date().isoformat(),
        days=max(1, round(longest / DAY)),
    )

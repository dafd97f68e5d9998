"""When a page is next due to be fetched. Intervals and pauses are in seconds."""

from datetime import UTC, datetime

from longline.extract.controls import is_pager
from longline.extract.lists import is_later_page
from longline.fetch.results import Failure
from longline.list_urls import is_first_data_page
from longline.model import Outcome, PageKind
from longline.presence.states import DAY, GRACE_SECONDS
from longline.settings.topic import FreshnessSettings
from longline.store.page_rows import PageRow

HOUR = 3600.0
RETRY_PAUSES = (1.0, 2.0)  # within a run; after these a page waits for the next, so a run always ends
FIRST_INTERVAL = DAY  # for a page with no date
FIRST_INTERVAL_OF_NEWS = 6 * HOUR  # corrections come early
AGE_SHARE = 0.25  # a page that is a year old will likely not change for three months
MISSING_INTERVAL = 30 * DAY  # for a URL that has no page
FIRST_RECHECK = 6 * HOUR  # for a missing or refused page that may soon be there
MAX_DOUBLINGS = 20  # keeps the power from overflowing

# These may be over by the next run.
_TEMPORARY_OUTCOMES = (Outcome.UNREACHABLE, Outcome.NEEDS_LOGIN, Outcome.BLOCKED, Outcome.PLUGIN_FAILED)


def is_hub(page: PageRow) -> bool:
    """Return whether new pages are linked there first: it is a seed, a feed, or a list's first page."""
    if page.kind == PageKind.LIST_DATA:
        return is_first_data_page(page.url)
    is_later = is_pager(page.anchor) if page.anchor else is_later_page(page.url)
    return page.depth == 0 or (page.kind in (PageKind.FEED, PageKind.LIST) and not is_later)


class RevisitPolicy:
    """The rules for revisit intervals, which adapt to how often each page changes."""

    def __init__(self, settings: FreshnessSettings, is_watching: bool = False) -> None:
        self._settings = settings
        self._is_watching = is_watching
        self.shortest = min(settings.min_interval, settings.list_interval, settings.max_interval)

    def bounded(self, page: PageRow, interval: float) -> float:
        """Return the interval, brought within the limits that the settings give this kind of page."""
        settings = self._settings
        longest = (
            min(settings.max_interval, settings.list_interval) if is_hub(page) else settings.max_interval
        )
        return min(max(interval, settings.min_interval), longest)

    def after_success(self, page: PageRow, has_changed: bool, now: float, day: int | None = None) -> float:
        """Return the interval after a fetch: halved by a change, else longer by the time since the last."""
        if page.interval is None or page.fetched_at is None:
            return self.bounded(page, self._first_interval(page, day or page.listed_day, now))
        elapsed = now - page.fetched_at
        return self.bounded(page, min(page.interval, elapsed) / 2 if has_changed else page.interval + elapsed)

    def _first_interval(self, page: PageRow, day: int | None, now: float) -> float:
        if page.kind == PageKind.SITEMAP or is_hub(page):
            return self._settings.list_interval
        if day is None:
            return FIRST_INTERVAL
        age = (datetime.fromtimestamp(now, UTC).toordinal() - day) * DAY
        return max(FIRST_INTERVAL_OF_NEWS, AGE_SHARE * age)

    def after_failure(self, page: PageRow, failure: Failure, now: float) -> float:
        """Return the pause before a page that failed is tried in a later run."""
        outcome = failure.decision.outcome
        if (
            page.is_stored
            or page.depth == 0
            or page.kind == PageKind.LIST_DATA
            or failure.transient
            or outcome in _TEMPORARY_OUTCOMES
        ):
            return self.while_absent(page, now)
        pause = MISSING_INTERVAL
        if outcome in (Outcome.ROBOTS_DENIED, Outcome.NO_SITEMAP):
            pause = DAY
        elif failure.status in (200, 403):  # a ban may be lifted, and a page be linked before it is published
            pause = min(pause, _doubled(FIRST_RECHECK, page))
        return min(pause, self._settings.max_interval)

    def while_absent(self, page: PageRow, now: float) -> float:
        """Return the pause before a page that should be there, and was not, is asked for again."""
        if page.absent_since is None or page.is_in_doubt or page.depth == 0:
            # It is for the next run, which when watching is only minutes away.
            return self.bounded(page, _doubled(self.shortest, page)) if self._is_watching else 0.0
        # As long again as it has been away, and once more when it is to be deleted.
        away_for = now - page.absent_since
        pause = min(max(FIRST_RECHECK, away_for), MISSING_INTERVAL, self._settings.max_interval)
        return min(pause, GRACE_SECONDS - away_for) if away_for < GRACE_SECONDS else pause


def _doubled(pause: float, page: PageRow) -> float:
    """Return the pause, doubled for each failure in a row that the page has had."""
    return pause * 2.0 ** min(page.failures, MAX_DOUBLINGS)


def retry_pause(page: PageRow, failure: Failure) -> float | None:
    """Return the pause before a failed page is retried in this run, or None if it is not to be."""
    return RETRY_PAUSES[page.attempts] if failure.transient and page.attempts < len(RETRY_PAUSES) else None

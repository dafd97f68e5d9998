"""When a page is next due, in seconds from its last fetch."""

from longline.fetch.results import Failure
from longline.model import Outcome
from longline.store.pages import PageRow

HOUR = 3600.0
DAY = 24 * HOUR
RETRY_PAUSES = (1.0, 2.0)  # within a run; after these a page waits for the next, so a run always ends


def after_success(page: PageRow) -> float:
    return HOUR if page.depth == 0 else 7 * DAY


def after_failure(page: PageRow, failure: Failure) -> float:
    outcome = failure.decision.outcome
    if (
        page.depth == 0
        or page.has_document
        or page.outcome == Outcome.UNPACKED
        or failure.transient
        or outcome is Outcome.UNREACHABLE
    ):
        return 0.0
    return DAY if outcome is Outcome.ROBOTS_DENIED else 30 * DAY


def retry_pause(page: PageRow, failure: Failure) -> float | None:
    return RETRY_PAUSES[page.attempts] if failure.transient and page.attempts < len(RETRY_PAUSES) else None

"""Works out when a topic's `[schedule]` calls for a job."""

from datetime import datetime, time, tzinfo

from longline.settings.topic import TopicSettings
from longline.store.jobs import Job, JobKind

SCHEDULED: tuple[JobKind, ...] = ("crawl", "sync")
RETRY_SECONDS = 900.0  # after a watch has failed


def next_start(
    settings: TopicSettings, kind: JobKind, latest: Job | None, zone: tzinfo | None
) -> float | None:
    """Return the time at which the next job of a kind is due, or None if one is open or none is scheduled."""
    schedule = settings.schedule
    if (latest and latest.is_open) or not (settings.start_urls if kind == "crawl" else settings.databases):
        return None
    if kind == "crawl" and schedule.watch:
        return latest.changed_at + RETRY_SECONDS if latest and latest.state == "failed" else 0.0
    if (every := schedule.crawl_every if kind == "crawl" else schedule.sync_every) is None:
        return None
    if latest is None:
        return 0.0
    if schedule.at is None:
        return latest.ordered_at + every
    # The times lie `every` apart, counted from `at` on the day of the last start.
    day = datetime.fromtimestamp(latest.ordered_at, zone).date()
    first = datetime.combine(day, time.fromisoformat(schedule.at), zone).timestamp()
    return first + ((latest.ordered_at - first) // every + 1) * every

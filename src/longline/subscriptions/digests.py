"""The times at which digests are due."""

from datetime import datetime, time, timedelta, tzinfo


def last_digest_time(at: str, now: float, zone: tzinfo | None) -> float:
    """Return the latest moment up to `now` at which the clock in a time zone showed the time of day `at`."""
    today = datetime.fromtimestamp(now, zone).date()
    moments = (datetime.combine(day, time.fromisoformat(at), zone) for day in (today, today - timedelta(1)))
    return next(moment for each in moments if (moment := each.timestamp()) <= now)

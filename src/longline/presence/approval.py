"""Listing held and hidden pages, and the owner's approval of a mass removal."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from longline.indexing import indexer
from longline.messages import Message
from longline.presence.listings import release_held
from longline.presence.sites import SiteReview
from longline.presence.transitions import deletion_time
from longline.runtime import Topic
from longline.store.page_rows import PageRow


@dataclass(frozen=True, slots=True)
class AbsentPage:
    """A stored page that is hidden from search, or held until the owner approves its removal."""

    url: str
    reason: Message
    since: datetime | None  # None: it is the topic's settings, or its own markup, that keep it out
    deleted_at: datetime | None  # unless it comes back before then


@dataclass(frozen=True, slots=True)
class AbsentPages:
    """A count of held or hidden pages, with some of them."""

    total: int
    pages: list[AbsentPage]  # some of them, the latest first


def held_pages(topic: Topic, limit: int) -> AbsentPages:
    """Return the pages that are missing with much of their source, and stay in search until approved."""
    with topic.store.read() as tx:
        return _described(*tx.absences.held(limit))


def hidden_pages(topic: Topic, limit: int, offset: int = 0) -> AbsentPages:
    """Return the pages that have left search without the owner naming them, and are still stored."""
    with topic.store.read() as tx:
        return _described(*tx.absences.hidden(limit, offset))


def approve_drops(topic: Topic) -> int:
    """Take the held pages out of search, and return their number. They stay stored for the usual time."""
    before = held_pages(topic, 0).total
    release_held(topic)
    SiteReview(time.time()).judge(topic, is_approved=True)
    indexer.drain(topic)
    return before - held_pages(topic, 0).total


def _described(total: int, rows: list[PageRow]) -> AbsentPages:
    pages = [
        AbsentPage(
            row.url, row.problem or row.reason, to_datetime(row.absent_since), to_datetime(deletion_time(row))
        )
        for row in rows
    ]
    return AbsentPages(total, pages)


def to_datetime(timestamp: float | None) -> datetime | None:
    """Convert a stored timestamp to the datetime that users get, to the second."""
    return datetime.fromtimestamp(round(timestamp), UTC) if timestamp else None

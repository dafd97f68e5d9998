"""Crawler traps, which are endless URLs with nothing new: copies of a front page, and calendars."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import chain

from longline.messages import Message
from longline.model import Decision, Outcome
from longline.pipeline.processor import ProcessedPage
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import origin_of, page_id, series_of

MAX_REPEATS = 20  # pages in a row that differ only in their dates; more are taken for a calendar

_FRONT_PAGE = re.compile(r"[^?]*/(?:(?:index|default|home|main)\.\w+)?", re.IGNORECASE)
_TRAP = Decision(
    Outcome.TRAP,
    Message(
        "trap-repeating-pages",
        "it follows {count} pages that differ only in their dates, as a calendar's do",
        count=MAX_REPEATS,
    ),
)


class Traps:
    """The front pages and referrers with which one batch's pages are compared to find traps."""

    def __init__(
        self,
        tx: Transaction,
        topic_id: int,
        processed_pages: Mapping[PageRow, ProcessedPage],
        soft_errors: Collection[PageRow],
    ) -> None:
        self.referrers = tx.pages.get({page.referrer for page in processed_pages if page.referrer})
        roots = tx.pages.get({page_id(topic_id, f"{origin_of(page.url)}/") for page in processed_pages})
        fronts = [*roots.values(), *chain(*map(tx.pages.seeds_at, {page.host for page in processed_pages}))]
        fresh = {
            page.id: processed.hashes.likeness
            for page, processed in processed_pages.items()
            if page not in soft_errors
        }
        self._fronts = {
            (page.host, likeness): page
            for page in fronts  # a seed comes last, and so stands for the others
            if _FRONT_PAGE.fullmatch(page.url) or page.referrer  # where a seed redirects to is one too
            for likeness in (page.has_document and page.likeness, fresh.get(page.id))
            if likeness
        }

    def front_page_behind(self, page: PageRow, processed: ProcessedPage) -> str | None:
        """Return the URL of the front page if this page is only a copy of it."""
        front = self._fronts.get((page.host, processed.hashes.likeness or 0))
        return front.url if front and front.id != page.id and page.depth else None

    def repeats_of(self, page: PageRow, processed: ProcessedPage) -> int:
        """Return how many pages in a row, ending with this one, repeat their referrers but for the dates."""
        referrer = self.referrers.get(page.referrer or 0)
        return referrer.idle + 1 if referrer and referrer.outline == processed.hashes.outline else 0


def without_trap(page: PageRow, processed: ProcessedPage, repeats: int) -> ProcessedPage:
    """Return the page with the links to its own series held back if it repeats its referrer.

    Such links count as a level deeper, and after `MAX_REPEATS` pages they are refused.
    """
    if not repeats:
        return processed
    series, refusal = series_of(page.url), _TRAP if repeats >= MAX_REPEATS else None
    scored_links = [
        scored_link._replace(keeps_depth=False, refusal=scored_link.refusal or refusal)
        if series_of(scored_link.url) == series
        else scored_link
        for scored_link in processed.scored_links
    ]
    return replace(processed, scored_links=scored_links)

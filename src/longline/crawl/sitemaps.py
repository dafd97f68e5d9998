"""Sitemaps in a crawl: queuing them, and acting on the times of change that they and feeds give."""

import re
from collections.abc import Mapping, Sequence

from longline.fetch.results import Redirect
from longline.focus.policy import FrontierPolicy
from longline.focus.scope import Scope
from longline.model import Link, PageKind, Position, ScoredLink
from longline.pipeline.processor import ProcessedPage
from longline.runtime import Topic
from longline.store.offers import Offer
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import page_id

SCORE = 0.5  # after the seeds and the links that are plainly on topic

_LIKELY_NAME = re.compile(r"sitemap|\.xml", re.IGNORECASE)


def offer(
    tx: Transaction, topic: Topic, front: PageRow, urls: Sequence[str], scope: Scope, policy: FrontierPolicy
) -> None:
    """Add a site's sitemaps to the frontier, as links from its front page."""
    if urls and not policy.refusal(Position(1, 0, SCORE)):
        allowed = (url for url in urls if not scope.refusal(Link(url, "", kind=PageKind.SITEMAP)))
        scored_links = [
            ScoredLink(page_id(topic.store.id, url), url, "", SCORE, None, kind=PageKind.SITEMAP)
            for url in allowed
        ]
        tx.frontier.offer([Offer(front.id, 1, 0, scored_links)], policy)


def is_sitemap(result: object) -> bool:
    """Return whether a fetch gave a sitemap or feed, or a redirect that likely leads to one.

    The status does not tell: sites without one answer in every way, even with their front page.
    """
    if isinstance(result, Redirect):
        return _LIKELY_NAME.search(result.target) is not None
    return isinstance(result, ProcessedPage) and result.kind in (PageKind.SITEMAP, PageKind.FEED)


def costs_budget(processed: ProcessedPage, referrer: PageRow | None) -> bool:
    """Return whether a page counts against the page budget.

    A sitemap does not, unless it is an index within an index, since a site could nest those without end.
    """
    is_nested = referrer is not None and referrer.kind == PageKind.SITEMAP
    return processed.kind is not PageKind.SITEMAP or (
        is_nested and any(scored_link.kind is PageKind.SITEMAP for scored_link in processed.scored_links)
    )


def queue_changed(
    tx: Transaction,
    processed_pages: Mapping[PageRow, ProcessedPage],
    fetched_before: float,
    policy: FrontierPolicy,
) -> None:
    """Queue the stored pages that a sitemap or feed says have changed since they were fetched.

    Pages fetched after `fetched_before` are left alone.
    """
    change_times = {
        scored_link.id: scored_link.changed_at
        for processed in processed_pages.values()
        for scored_link in processed.scored_links
        if scored_link.changed_at and not scored_link.refusal
    }
    stored = (
        [page for page in tx.pages.get(change_times).values() if page.due_at and page.has_document]
        if change_times
        else []
    )
    stale = (page for page in stored if (page.fetched_at or 0) < min(change_times[page.id], fetched_before))
    tx.frontier.requeue({page: {"priority": policy.priority(page.position)} for page in stale})

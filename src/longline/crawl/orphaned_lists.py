"""Lists that their site no longer links to, such as yesterday's paper or one with the time in its URL."""

from collections.abc import Collection

from longline.crawl.redirects import is_redirected_to
from longline.runtime import Topic
from longline.store.packing import unpack_targets
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import page_id

PAGES_ASKED = 500  # how many of those nearest the seeds are searched for another link


def is_orphaned(tx: Transaction, topic: Topic, page: PageRow) -> bool:
    """Return whether neither its referrer nor any page near the seeds still leads to a list.

    If the referrer has dropped the link and another page has it, that page is stored as the new referrer.
    """
    if page.referrer is None or any(
        page_id(topic.store.id, seed) == page.id for seed in topic.settings.seeds
    ):
        return False
    if _one_that_links(tx, [page.referrer], page) or is_redirected_to(tx, page):
        return False
    # A seed's former redirect target gets no new referrer: a paper's past issues all link to one another.
    others = tx.pages.nearest_at(page.host, page.depth, PAGES_ASKED) if page.depth else []
    if other := _one_that_links(tx, others, page):
        tx.pages.update({page.id: {"referrer": other}})
    return other is None


def _one_that_links(tx: Transaction, sources: Collection[int], page: PageRow) -> int | None:
    return next(
        (row.id for row in tx.links.of_pages(sources) if page.id in unpack_targets(row.targets)), None
    )

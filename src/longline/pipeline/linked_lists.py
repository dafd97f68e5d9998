"""Lists whose pages link to one another: noting their items, and going on while a page has news."""

import time

from longline.extract.controls import is_pager, page_number
from longline.extract.lists import next_label
from longline.pipeline.processor import ProcessedPage
from longline.store.lists import ListRow, Method
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction

TURNS_ASKED = 12  # of a page's pager links, for the list that it belongs to


def note_list_page(tx: Transaction, page: PageRow, processed: ProcessedPage, is_reprocessing: bool) -> None:
    """Store a page's items under its list. If some are new, queue the next page, though it is not due.

    New items push older ones on, and more may be new than one page holds.
    """
    turns = {link.anchor: link.id for link in processed.scored_links if link.keeps_depth and not link.refusal}
    related = [
        page.id,
        *([page.referrer or 0] if is_pager(page.anchor) else []),
        *list(turns.values())[:TURNS_ASKED],
    ]
    known = tx.lists.list_of_pages(related)
    list_id = next((known[each] for each in related if each in known), page.id)
    if not known:
        tx.lists.add([ListRow(list_id, page.url, page.id, Method.LINKS)])
    if page.id not in known:
        tx.lists.add_page(page.id, list_id)
    has_news = tx.lists.add_items(list_id, processed.items, 1, time.time())
    if (
        has_news
        and page.fetched_at
        and not is_reprocessing
        and (label := next_label(turns, page_number(page.anchor)))
    ):
        following = tx.pages.get([turns[label]]).get(turns[label])
        if following and following.has_document and following.due_at and not following.waiting:
            tx.frontier.requeue({following: {"attempts": 0, "redirects": 0}})

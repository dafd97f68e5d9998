"""The subscriptions' consumer of the change log, which puts their news into the queue."""

import time

from longline.errors import QueryError
from longline.indexing import indexer
from longline.messages import Message
from longline.runtime import Topic
from longline.store.subscriptions import NewItem, Subscription
from longline.store.topic import Transaction
from longline.subscriptions import wording
from longline.subscriptions.batch import Batch
from longline.subscriptions.finder import MAX_WAITING, NewsFinder
from longline.subscriptions.registry import CONSUMER

KEPT_SECONDS = 30 * 86400.0  # for which an item stays in the queue once it is sent
ATTEMPTS = 3  # while documents keep changing under it; then the next collection has their news


def collect(topic: Topic, base: str) -> None:
    """Queue the news since the last collection. `base` is the site's public address, or ""."""
    with topic.store.lock("news"):
        for _ in range(ATTEMPTS):
            indexer.drain(topic)
            if _try_to_collect(topic, base):
                return


def _try_to_collect(topic: Topic, base: str) -> bool:
    """Find the news, and queue it in the transaction that moves the cursor. Return False if it is outdated by then."""
    found: dict[int, list[NewItem]] = {}
    problems: dict[int, Message | None] = {}
    with topic.store.read() as tx:
        end = tx.changes.cursor(indexer.INDEXER)
        batch = Batch(topic, tx, tx.changes.cursor(CONSUMER), end)
        searches = [each for each in tx.subscriptions.all() if each.origin != "alerts"]
        for each in searches if batch.arrivals or batch.changed else ():
            found[each.id], problems[each.id] = _news_for(each, batch, base)
    with topic.store.write() as tx:
        if not batch.changed.items() <= tx.novelties.changed().items():
            return False
        if not tx.subscriptions.follow_documents():
            return True
        # A document that the owner has removed meanwhile must leave no text behind.
        present = tx.documents.signals({each.page for items in found.values() for each in items if each.page})
        for subscription, items in found.items():
            tx.subscriptions.set_problem(subscription, problems[subscription])
            tx.news.append(
                subscription, [each for each in items if each.page is None or each.page in present]
            )
            _limit_waiting(tx, subscription)
        tx.novelties.remove(batch.changed)
        tx.changes.advance(CONSUMER, max(batch.start, end))
        tx.news.prune(time.time() - KEPT_SECONDS)
    return True


def _news_for(subscription: Subscription, batch: Batch, base: str) -> tuple[list[NewItem], Message | None]:
    """Return a subscription's news, or why its query cannot be run."""
    try:
        return NewsFinder(batch, subscription, base).find(), None
    except QueryError as error:
        return [], Message.of(error)


def _limit_waiting(tx: Transaction, subscription: int) -> None:
    """Put a count in place of the oldest items, if more wait than anyone would read."""
    if len(surplus := tx.news.waiting(subscription)[:-MAX_WAITING]) > 1:
        tx.news.replace(subscription, surplus, wording.overflow(wording.count_in(surplus)))

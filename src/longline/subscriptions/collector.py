"""The subscriptions' consumer of the change log, which puts their news into the queue."""

import time

from longline.indexing import indexer
from longline.messages import Message, about
from longline.runtime import Topic
from longline.store.topic import Transaction
from longline.subscriptions import wording
from longline.subscriptions.batch import Batch
from longline.subscriptions.finder import MAX_WAITING
from longline.subscriptions.findings import findings_for
from longline.subscriptions.registry import CONSUMER

KEPT_SECONDS = 30 * 86400.0  # for which an item stays in the queue once it is sent
ATTEMPTS = 3  # while documents keep changing under it; then the next collection has their news


def collect(topic: Topic, base: str) -> list[Message]:
    """Queue the news since the last collection, and return a warning for each subscription that may lack some.

    `base` is the site's public address, or "".
    """
    with topic.store.lock("news"):
        for _ in range(ATTEMPTS):
            indexer.drain(topic)
            if (warnings := _try_to_collect(topic, base)) is not None:
                return warnings
    return []


def _try_to_collect(topic: Topic, base: str) -> list[Message] | None:
    """Find the news, and queue it in the transaction that moves the cursor. Return None if it is outdated by then."""
    with topic.store.read() as tx:
        end = tx.changes.cursor(indexer.INDEXER)
        batch = Batch(topic, tx, tx.changes.cursor(CONSUMER), end)
        searches = [each for each in tx.subscriptions.all() if each.origin != "alerts"]
        found = [
            (each, findings_for(each, batch, base)) for each in searches if batch.arrivals or batch.changed
        ]
    with topic.store.write() as tx:
        if not batch.changed.items() <= tx.novelties.changed().items():
            return None
        if not tx.subscriptions.follow_documents():
            return []
        # A document that the owner has removed meanwhile must leave no text behind.
        present = tx.documents.signals({each.page for _, (items, _) in found for each in items if each.page})
        for subscription, (items, problem) in found:
            tx.subscriptions.set_problem(subscription.id, problem)
            tx.news.append(
                subscription.id, [each for each in items if each.page is None or each.page in present]
            )
            _limit_waiting(tx, subscription.id)
        tx.novelties.remove(batch.changed)
        tx.changes.advance(CONSUMER, max(batch.start, end))
        tx.news.prune(time.time() - KEPT_SECONDS)
    return [about(each.name, problem) for each, (_, problem) in found if problem]


def _limit_waiting(tx: Transaction, subscription: int) -> None:
    """Put a count in place of the oldest items, if more wait than anyone would read."""
    if len(surplus := tx.news.waiting(subscription)[:-MAX_WAITING]) > 1:
        tx.news.replace(subscription, surplus, wording.overflow(wording.count_in(surplus)))

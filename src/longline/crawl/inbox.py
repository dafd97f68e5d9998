"""Taking the links and moves that wait in the inbox into the frontier."""

from longline.focus.policy import FrontierPolicy
from longline.runtime import Topic
from longline.store.topic import Transaction


def deliver_inbox(topic: Topic, fetcher: str) -> None:
    """Deliver the oldest letters that wait for a fetcher."""

    def deliver(tx: Transaction) -> None:
        tx.frontier.writer = fetcher
        tx.frontier.deliver(FrontierPolicy(topic.settings))

    if _has_letters(topic, fetcher):
        topic.store.write_concurrently(deliver)


def empty_inbox(topic: Topic) -> None:
    """Deliver what fetchers have left as they ended, so that the frontier and its queues are whole."""
    while _has_letters(topic, None):
        with topic.store.write() as tx:
            tx.frontier.deliver(FrontierPolicy(topic.settings))
    topic.store.settle()


def _has_letters(topic: Topic, recipient: str | None) -> bool:
    with topic.store.read() as tx:
        return tx.inbox.has_letters(recipient)

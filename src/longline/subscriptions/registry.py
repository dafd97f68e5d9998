"""The stored subscriptions of a topic, which follow its file and its readers' rights."""

from collections.abc import Sequence
from typing import Any

from longline.errors import SubscriptionError
from longline.messages import Message
from longline.runtime import Topic
from longline.store.subscriptions import NewItem, Subscription
from longline.store.topic import Transaction
from longline.urls import fingerprint

CONSUMER = "subscriptions"  # their name as a consumer of the change log
MAX_PER_READER = 100  # subscriptions in one topic
OWNER = ""  # the user name of whoever signed in by the link that `serve` prints


def refresh(topic: Topic) -> list[Subscription]:
    """Bring the stored subscriptions in line with the topic's file and its readers' rights, and return them.

    A new one gets news from this moment on, so call it before a run.
    """
    with topic.store.read() as tx:
        stored, subscribers = tx.subscriptions.all(), tx.subscriptions.subscribers(topic.name)
    written = {each.id: each for each in _written(topic)}
    is_public = bool(subscribers) and topic.is_public()
    entitled = {OWNER} | {name for name, is_given in subscribers.items() if is_given or is_public}
    lost = [each.id for each in stored if each.id not in written and each.user_name not in entitled]
    current = [each._replace(filters=(), since=0, queued=0, released=0, problem=None) for each in stored]
    unsaved = [each for each in written.values() if each not in current]
    if not (lost or unsaved):
        return stored
    with topic.store.write() as tx:
        for each in unsaved:
            _save(tx, each)
        _remove(tx, lost)
        return tx.subscriptions.all()


def _written(topic: Topic) -> list[Subscription]:
    """Return the subscriptions that the topic's file asks for."""
    searches = [
        Subscription(id_in_file(topic, each.name), "file", each.name, each.query, (), each.at, each.language)
        for each in topic.settings.subscriptions
    ]
    return searches + [_alerts(topic)] * bool(topic.settings.alerts.webhook)


def id_in_file(topic: Topic, name: str) -> int:
    return fingerprint(topic.store.id, "file", name)


def _alerts(topic: Topic) -> Subscription:
    return Subscription(fingerprint(topic.store.id, "alerts"), "alerts", "alerts.webhook")


def queue_alerts(topic: Topic, tx: Transaction, bodies: Sequence[dict[str, Any]], now: float) -> None:
    """Queue calls of the topic's webhook."""
    if bodies:
        _save(tx, alerts := _alerts(topic))
        tx.news.append(alerts.id, [NewItem(None, now, body) for body in bodies])


def subscribe(topic: Topic, wanted: Subscription) -> None:
    """Store a reader's subscription, whose id is made here. The caller has checked their rights and the channel's."""
    key = fingerprint(
        topic.store.id, "reader", wanted.channel, wanted.query, sorted(wanted.filters), wanted.at
    )
    with topic.store.write() as tx:
        stored = tx.subscriptions.all()
        if any(each.id == key and each.user_name != wanted.user_name for each in stored):
            raise SubscriptionError(
                Message(
                    "subscription-exists",
                    "{channel} gets the news of this search already",
                    channel=wanted.channel,
                )
            )
        if sum(each.user_name == wanted.user_name for each in stored) >= MAX_PER_READER:
            raise SubscriptionError(
                Message(
                    "subscription-limit",
                    "you may have {most} subscriptions in one topic; end one first",
                    most=MAX_PER_READER,
                )
            )
        _save(tx, wanted._replace(id=key))


def unsubscribe(topic: Topic, ids: Sequence[int]) -> None:
    """Delete readers' subscriptions, with what they have waiting."""
    with topic.store.write() as tx:
        _remove(tx, ids)


def _save(tx: Transaction, subscription: Subscription) -> None:
    head = tx.changes.head()
    if subscription.origin != "alerts" and not tx.subscriptions.follow_documents():
        tx.changes.advance(CONSUMER, head)
    tx.subscriptions.save(subscription._replace(since=head))


def _remove(tx: Transaction, ids: Sequence[int]) -> None:
    tx.subscriptions.remove(ids)
    if not tx.subscriptions.follow_documents():
        tx.changes.forget(CONSUMER)
        tx.novelties.remove(tx.novelties.changed())

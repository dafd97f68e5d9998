"""How each of a topic's subscriptions stands: what waits, what was sent, and what fails."""

from dataclasses import dataclass

from longline.messages import Message
from longline.runtime import Topic
from longline.settings.home import HomeSettings
from longline.store.subscriptions import Origin, Subscription
from longline.store.topic import Transaction
from longline.subscriptions.courier import retry_time
from longline.subscriptions.outlets import address_problems
from longline.subscriptions.registry import refresh
from longline.subscriptions.wording import count_in


@dataclass(frozen=True, slots=True)
class SubscriptionState:
    """A subscription, or a topic's alerts, with the state of its queue. It holds no address."""

    id: str
    topic: str
    origin: Origin
    name: str
    query: str
    filters: list[str]
    at: str | None
    user: str | None
    channel: str | None
    waiting: int  # pieces of news that some address has not had
    sent_at: float | None
    retry_at: float | None
    problems: list[Message]


def subscription_states(topic: Topic, home: HomeSettings) -> list[SubscriptionState]:
    subscriptions = refresh(topic)
    with topic.store.read() as tx:
        return [_state(topic, tx, each, home) for each in subscriptions]


def _state(
    topic: Topic, tx: Transaction, subscription: Subscription, home: HomeSettings
) -> SubscriptionState:
    deliveries = tx.news.deliveries(subscription.id)
    failing = [each for each in deliveries if each.failures and each.sent < subscription.queued]
    causes = (
        subscription.problem,
        *address_problems(topic, subscription, home),
        *(each.problem for each in deliveries if each in failing or not each.failures),
    )
    return SubscriptionState(
        id=str(subscription.id),
        topic=topic.name,
        origin=subscription.origin,
        name=subscription.name,
        query=subscription.query,
        filters=list(subscription.filters),
        at=subscription.at,
        user=subscription.user_name,
        channel=subscription.channel,
        waiting=count_in(tx.news.waiting(subscription.id)),
        sent_at=max(filter(None, (each.sent_at for each in deliveries)), default=None),
        retry_at=min(map(retry_time, failing), default=None),
        problems=list(dict.fromkeys(filter(None, causes))),
    )

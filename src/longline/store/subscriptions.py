"""The tables of subscriptions, of the news that they have found, and of its deliveries."""

from collections.abc import Collection, Sequence
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, delete, exists, func, insert, or_, select, true, update

from longline.messages import Message
from longline.store.schema import changes, cursors, deliveries, news, subscriptions, topics, users
from longline.store.sql import Tables

Origin = Literal["file", "reader", "alerts"]


class Subscription(NamedTuple):
    """One subscription's row. The schema describes the columns."""

    id: int
    origin: Origin
    name: str
    query: str = ""
    filters: Sequence[str] = ()
    at: str | None = None
    language: str = "en"
    user_name: str | None = None
    channel: str | None = None
    since: int = 0
    queued: int = 0
    released: int = 0
    problem: Message | None = None


class NewItem(NamedTuple):
    """A piece of news that is about to be queued."""

    page: int | None
    found_at: float
    content: dict[str, Any]


class QueuedItem(NamedTuple):
    """A piece of news in the queue."""

    number: int
    page: int | None
    found_at: float
    content: dict[str, Any]


class Delivery(NamedTuple):
    """One address's place in one subscription's queue. The schema describes the columns."""

    subscription: int
    address: int
    sent: int = 0
    sending: int = 0
    sent_at: float | None = None
    tried_at: float | None = None
    failures: int = 0
    retry_at: float | None = None
    problem: Message | None = None


class Subscriptions(Tables):
    """A topic's subscriptions."""

    def all(self) -> list[Subscription]:
        query = select(*(subscriptions.c[name] for name in Subscription._fields))
        query = query.where(subscriptions.c.topic == self._topic).order_by(subscriptions.c.name)
        return list(map(Subscription._make, self._connection.execute(query)))

    def follow_documents(self) -> bool:
        """Return whether the topic has any subscription to a search."""
        is_search = subscriptions.c.topic == self._topic, subscriptions.c.origin != "alerts"
        return bool(self._connection.scalar(select(exists().where(*is_search))))

    def save(self, subscription: Subscription) -> None:
        """Add a subscription, or change what it asks for. Its places in the log and in the queue stay."""
        row = {"topic": self._topic, **subscription._asdict(), "filters": list(subscription.filters)}
        self._upsert(subscriptions, [row], keep=["since", "queued", "released"])

    def set_problem(self, subscription: int, problem: Message | None) -> None:
        self._update(subscriptions, {subscription: {"problem": problem}})

    def release(self) -> None:
        """Let all that is queued go without waiting for a digest's time."""
        mine = subscriptions.c.topic == self._topic
        self._connection.execute(update(subscriptions).where(mine).values(released=subscriptions.c.queued))

    def remove(self, ids: Collection[int]) -> None:
        """Delete subscriptions, with whatever they have not sent."""
        for key in (subscriptions.c.id, news.c.subscription, deliveries.c.subscription):
            self._connection.execute(delete(key.table).where(self._among(key, ids)))

    def subscribers(self, topic_name: str) -> dict[str, bool]:
        """Return the name of each account that has subscribed, and whether it has been given the topic."""
        subscribed = select(subscriptions.c.user_name).where(subscriptions.c.topic == self._topic)
        query = select(users.c.name, users.c.is_admin, users.c.topics).where(users.c.name.in_(subscribed))
        rows = self._connection.execute(query)
        return {name: is_admin or topic_name in topics for name, is_admin, topics in rows}


class NewsQueue(Tables):
    """The items that a topic's subscriptions have found, numbered in order for each, and how far they are sent."""

    def append(self, subscription: int, items: Sequence[NewItem]) -> None:
        """Queue items for a subscription, unless it has been deleted."""
        counted = update(subscriptions).where(subscriptions.c.id == subscription)
        counted = counted.values(queued=subscriptions.c.queued + len(items))
        if items and (last := self._connection.scalar(counted.returning(subscriptions.c.queued))):
            own = {"subscription": subscription, "topic": self._topic}
            numbered = enumerate(items, last - len(items) + 1)
            self._connection.execute(
                insert(news), [own | {"number": number, **each._asdict()} for number, each in numbered]
            )

    def after(self, subscription: int, number: int) -> list[QueuedItem]:
        """Return a subscription's items that follow a number, in order."""
        query = select(*(news.c[name] for name in QueuedItem._fields)).order_by(news.c.number)
        query = query.where(news.c.subscription == subscription, news.c.number > number)
        return list(map(QueuedItem._make, self._connection.execute(query)))

    def waiting(self, subscription: int) -> list[QueuedItem]:
        """Return a subscription's items that some address has not had."""
        return self.after(subscription, min((each.sent for each in self.deliveries(subscription)), default=0))

    def known_pages(self, subscription: int, pages: Collection[int]) -> set[int]:
        """Return those of the pages of which a subscription has had news."""
        query = select(news.c.page).where(
            news.c.subscription == subscription, self._among(news.c.page, pages)
        )
        return set(self._connection.scalars(query))

    def replace(self, subscription: int, items: Sequence[QueuedItem], summary: dict[str, Any]) -> None:
        """Put one item, with the last one's number, in place of several."""
        self.discard(subscription, [each.number for each in items])
        row = items[-1]._replace(page=None, content=summary)._asdict()
        self._connection.execute(insert(news), {"subscription": subscription, "topic": self._topic, **row})

    def discard(self, subscription: int, numbers: Collection[int]) -> None:
        chosen = news.c.subscription == subscription, self._among(news.c.number, numbers)
        self._connection.execute(delete(news).where(*chosen))

    def remove(self, pages: Collection[int]) -> None:
        """Delete the news of these pages, sent or not."""
        self._connection.execute(delete(news).where(self._among(news.c.page, pages)))

    def prune(self, found_before: float) -> None:
        """Delete the old items that every address has taken."""
        taken = select(func.min(deliveries.c.sent)).where(deliveries.c.subscription == news.c.subscription)
        is_spent = news.c.found_at < found_before, news.c.number <= taken.scalar_subquery()
        self._connection.execute(delete(news).where(news.c.topic == self._topic, *is_spent))

    def deliveries(self, subscription: int | None = None) -> list[Delivery]:
        """Return the deliveries of one subscription, or of all of the topic's."""
        chosen = (
            deliveries.c.subscription == subscription if subscription else deliveries.c.topic == self._topic
        )
        query = select(*(deliveries.c[name] for name in Delivery._fields)).where(chosen)
        return list(map(Delivery._make, self._connection.execute(query)))

    def set_addresses(self, subscription: int, addresses: Collection[int]) -> None:
        """Give a subscription these addresses. One that takes another's place gets what that was still owed."""
        known = self.deliveries(subscription)
        gone = [each for each in known if each.address not in addresses]
        start = min(each.sent for each in gone) if gone else max((each.sent for each in known), default=0)
        chosen = self._among(deliveries.c.address, (each.address for each in gone))
        self._connection.execute(delete(deliveries).where(deliveries.c.subscription == subscription, chosen))
        added = set(addresses).difference(each.address for each in known)
        rows = [
            {"topic": self._topic, **Delivery(subscription, each, start, start)._asdict()} for each in added
        ]
        self._upsert(deliveries, rows)

    def update_delivery(self, delivery: Delivery) -> None:
        chosen = deliveries.c.subscription == delivery.subscription, deliveries.c.address == delivery.address
        self._connection.execute(update(deliveries).where(*chosen).values(delivery._asdict()))

    def last_try(self, address: int) -> float:
        """Return when any topic last sent to an address."""
        query = select(func.max(deliveries.c.tried_at)).where(deliveries.c.address == address)
        return self._connection.scalar(query) or 0.0


def topics_with_news(connection: Connection, consumer: str) -> dict[str, bool]:
    """Return the topics that have news to collect or send, each with whether all of it waits for a digest's time.

    `consumer` is the subscriptions' name in the change log.
    """
    own = deliveries.c.subscription == subscriptions.c.id
    sent = func.coalesce(select(func.min(deliveries.c.sent)).where(own).scalar_subquery(), 0)
    is_urgent = or_(
        subscriptions.c.at.is_(None),
        subscriptions.c.released > sent,
        exists().where(own, deliveries.c.failures > 0),
    )
    owed = select(topics.c.name, is_urgent).join(subscriptions, subscriptions.c.topic == topics.c.id)
    unread = select(topics.c.name, true()).join(cursors, cursors.c.topic == topics.c.id)
    later = exists().where(changes.c.topic == cursors.c.topic, changes.c.position > cursors.c.position)
    found = connection.execute(
        owed.where(subscriptions.c.queued > sent).union(unread.where(cursors.c.consumer == consumer, later))
    )
    return {name: not urgent for name, urgent in sorted(found, key=itemgetter(1))}

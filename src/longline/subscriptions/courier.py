"""The courier, which sends what is due in a topic's queue, at each address's pace, and tries again after failures.

An address's place in the queue moves only once its service has taken a message. So a kill in between repeats that
one message, with the same id, and loses nothing.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import IntEnum

from longline.errors import DeliveryError, SettingsError
from longline.logs import get_logger
from longline.messages import Message, about
from longline.runtime import Topic
from longline.settings.home import HomeSettings
from longline.store.subscriptions import Delivery, QueuedItem, Subscription
from longline.store.topic import Transaction
from longline.subscriptions.digests import last_digest_time
from longline.subscriptions.outlets import Outlet, address_problems, outlets_of
from longline.subscriptions.wording import count_in

FIRST_RETRY_SECONDS = 10.0  # it doubles with each failure
MAX_RETRY_SECONDS = 900.0
MAX_HOLD_SECONDS = 3600.0  # that a service may ask for
OWNERS_PATIENCE = 5.0  # seconds of such a hold that are waited out when the owner says to send now
ADDRESSES_AT_ONCE = 8

_log = get_logger(__name__)


class Urgency(IntEnum):
    """How soon an address that has failed is tried again."""

    IN_TURN = 0  # after a pause that grows with its failures
    AFTER_RUN = 1  # now, unless its service has asked to be left alone
    NOW = 2


@dataclass(slots=True)
class NotifySummary:
    """What was sent for a topic's subscriptions and alerts, and what could not be."""

    messages: int = 0
    items: int = 0
    failures: list[Message] = field(default_factory=list)


def retry_time(delivery: Delivery) -> float:
    """Return when a failed delivery has its next turn."""
    pause = min(MAX_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2.0 ** min(delivery.failures - 1, 20))
    return max((delivery.tried_at or 0) + pause, delivery.retry_at or 0)


class Courier:
    """One round of sending for one topic. Setting `stop` ends it between two messages."""

    def __init__(self, topic: Topic, home: HomeSettings, urgency: Urgency, stop: threading.Event) -> None:
        self._topic, self._home = topic, home
        self._urgency = urgency
        self._stop = stop
        self._started_at = time.time()
        self._summary, self._counting = NotifySummary(), threading.Lock()

    def send(self, subscriptions: Sequence[Subscription]) -> NotifySummary:
        """Send what is due. A slow address holds up only itself."""
        by_address: defaultdict[int, list[tuple[Subscription, Outlet]]] = defaultdict(list)
        for subscription in subscriptions:
            for outlet in self._outlets_with_work(subscription):
                by_address[outlet.key].append((subscription, outlet))
        with ThreadPoolExecutor(ADDRESSES_AT_ONCE, "longline-courier") as threads:
            list(threads.map(self._serve_address, by_address, by_address.values()))
        return self._summary

    def _outlets_with_work(self, subscription: Subscription) -> list[Outlet]:
        """Return the outlets that lag behind a subscription's queue, after noting any change of its addresses."""
        with self._topic.store.read() as tx:
            known = tx.news.deliveries(subscription.id)
        if min((each.sent for each in known), default=0) >= subscription.queued:
            if self._urgency > Urgency.IN_TURN:  # the owner hears of a mistake before any news waits for it
                problems = address_problems(self._topic, subscription, self._home)
                self._summary.failures += (about(subscription.name, each) for each in problems)
            return []
        try:
            outlets = {each.key: each for each in outlets_of(self._topic, subscription, self._home)}
        except SettingsError as error:
            self._summary.failures.append(about(subscription.name, error))
            return []
        if outlets.keys() != {each.address for each in known}:
            with self._topic.store.write() as tx:
                tx.news.set_addresses(subscription.id, outlets)
                known = tx.news.deliveries(subscription.id)
        return [outlets[each.address] for each in known if each.sent < subscription.queued]

    def _serve_address(self, key: int, routes: Sequence[tuple[Subscription, Outlet]]) -> None:
        # The lock keeps two processes from sending the same items, and two topics within one rate limit.
        with self._topic.store.lock_for_all_topics(
            f"channel-{key}", self._urgency > Urgency.IN_TURN
        ) as is_ours:
            for subscription, outlet in routes if is_ours else ():
                while not self._stop.is_set() and self._send_next(subscription, outlet):
                    pass

    def _send_next(self, subscription: Subscription, outlet: Outlet) -> bool:
        """Send an outlet's next message, if one is due. Return whether another may follow."""
        with self._topic.store.read() as tx:
            deliveries = {each.address: each for each in tx.news.deliveries(subscription.id)}
            if (delivery := deliveries.get(outlet.key)) is None or not self._has_turn(delivery):
                return False
            due, last_try = self._due_items(tx, subscription, delivery), tx.news.last_try(outlet.key)
            shown = tx.documents.signals({each.page for each in due if each.page})
        if not due:
            return False
        if gone := [each.number for each in due if each.page and each.page not in shown]:
            with self._topic.store.write() as tx:
                tx.news.discard(subscription.id, gone)
            return True
        items = [each for each in due if each.number <= delivery.sending]
        try:
            items = items or due[: outlet.next_size(due)]
            hold = min(OWNERS_PATIENCE, (delivery.retry_at or 0) - time.time())
            if self._stop.wait(max(hold, min(0, last_try - time.time()) + outlet.pause_seconds)):
                return False
            delivery = self._save(delivery._replace(sending=items[-1].number, tried_at=time.time()))
            warning = outlet.send(items)
        except (DeliveryError, SettingsError) as error:
            if isinstance(error, DeliveryError) and error.is_for_content:
                self._work_around(subscription, delivery, items, Message.of(error))
                return True
            self._note_failure(delivery, error, outlet.failure(items or due, Message.of(error)))
            return False
        self._pass(subscription, delivery, warning)
        _log.info("%s: sent %d items of %s", self._topic.name, len(items), subscription.name)
        with self._counting:
            self._summary.messages += 1
            self._summary.items += count_in(items)
        return True

    def _pass(self, subscription: Subscription, delivery: Delivery, warning: Message | None) -> None:
        """Move an address past the message that was tried. A warning stays until a later round has sent one."""
        now, is_of_this_round = time.time(), (delivery.sent_at or 0) >= self._started_at
        problem = warning or (delivery.problem if is_of_this_round else None)
        self._save(
            delivery._replace(
                sent=delivery.sending, sent_at=now, tried_at=now, failures=0, retry_at=None, problem=problem
            )
        )
        self._summary.failures += [about(subscription.name, warning)] if warning else []

    def _work_around(
        self, subscription: Subscription, delivery: Delivery, items: Sequence[QueuedItem], cause: Message
    ) -> None:
        """Halve a message whose content a service objects to, until the one item at fault can be left out."""
        if len(items) > 1:
            self._save(delivery._replace(sending=items[len(items) // 2 - 1].number, tried_at=time.time()))
        else:
            title = items[0].content.get("title", subscription.name)
            warning = Message(
                "subscription-item-refused", "“{title}” was left out: {cause}", title=title, cause=cause
            )
            self._pass(subscription, delivery, warning)

    def _has_turn(self, delivery: Delivery) -> bool:
        now = time.time()
        if not delivery.failures or self._urgency is Urgency.NOW or now < (delivery.tried_at or 0):
            return True  # the last: the clock has been set back
        return now >= (
            (delivery.retry_at or 0) if self._urgency is Urgency.AFTER_RUN else retry_time(delivery)
        )

    def _due_items(self, tx: Transaction, subscription: Subscription, delivery: Delivery) -> list[QueuedItem]:
        """Return the items that an address has not had, as far as the last whose digest's time has come."""
        items = tx.news.after(subscription.id, delivery.sent)
        if subscription.at is None:
            return items
        moment = last_digest_time(subscription.at, time.time(), self._topic.zone)
        last = max([subscription.released, *(each.number for each in items if each.found_at <= moment)])
        return [each for each in items if each.number <= last]

    def _save(self, delivery: Delivery) -> Delivery:
        with self._topic.store.write() as tx:
            tx.news.update_delivery(delivery)
        return delivery

    def _note_failure(self, delivery: Delivery, error: Exception, warning: Message) -> None:
        now, hold = time.time(), error.retry_after if isinstance(error, DeliveryError) else 0.0
        self._save(
            delivery._replace(
                tried_at=now,
                failures=delivery.failures + 1,
                retry_at=now + min(hold, MAX_HOLD_SECONDS),
                problem=Message.of(error),
            )
        )
        self._summary.failures.append(warning)

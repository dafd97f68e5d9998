"""Where a subscription's queue goes: its addresses, and how items become messages for each."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol
from urllib.parse import quote, urlencode

from longline.channels.channel import Channel, open_channel
from longline.channels.notification import Notification
from longline.channels.webhook import post_alert
from longline.errors import SettingsError
from longline.messages import Message
from longline.runtime import Topic
from longline.settings.home import HomeSettings
from longline.settings.secrets import Secrets
from longline.settings.subscriptions import split_addresses
from longline.store.subscriptions import QueuedItem, Subscription
from longline.subscriptions.wording import notification_of
from longline.urls import fingerprint

KEY_BITS = 32  # of an address's hash: enough to tell a few apart, and too few to confirm a guessed password
ALERT_PAUSE_SECONDS = {"json": 0.0, "wecom": 3.0, "dingtalk": 3.0}  # both take 20 messages a minute


class Outlet(Protocol):
    """One address of one subscription. Its members raise SettingsError if the address cannot be used."""

    key: int  # the same for one address in every subscription

    @property
    def pause_seconds(self) -> float:
        """The least time between two messages."""

    def check(self) -> None:
        """Do nothing, unless the address cannot be used."""

    def next_size(self, items: Sequence[QueuedItem]) -> int:
        """Return how many of the waiting items go into the next message."""

    def send(self, items: Sequence[QueuedItem]) -> Message | None:
        """Send one message, or raise DeliveryError. Return a warning if it reached only some recipients."""

    def failure(self, items: Sequence[QueuedItem], cause: Message) -> Message:
        """Return the warning for a message that could not be sent."""


def outlets_of(topic: Topic, subscription: Subscription, home: HomeSettings) -> list[Outlet]:
    """Return a subscription's outlets. Raise SettingsError if it is a reader's, whose channel is closed to it."""
    if subscription.origin == "alerts":
        return [_AlertOutlet(topic)]
    written = _written_addresses(topic, subscription, home)
    addresses = dict.fromkeys(each for entry in written for each in _filled(topic, entry))
    return [_NewsOutlet(topic, subscription, address, public_base(home)) for address in addresses]


def address_problems(topic: Topic, subscription: Subscription, home: HomeSettings) -> list[Message]:
    """Return why each of a subscription's addresses that cannot be used cannot, without sending anything."""
    try:
        outlets = outlets_of(topic, subscription, home)
    except SettingsError as error:
        return [Message.of(error)]
    problems = []
    for outlet in outlets:
        try:
            outlet.check()
        except SettingsError as error:
            problems.append(Message.of(error))
    return problems


def public_base(home: HomeSettings) -> str:
    return (home.server.public_url or "").rstrip("/")


def _written_addresses(topic: Topic, subscription: Subscription, home: HomeSettings) -> list[str]:
    if subscription.origin == "file":
        return [
            to for each in topic.settings.subscriptions if each.name == subscription.name for to in each.to
        ]
    for channel in home.channels:
        if channel.name == subscription.channel and channel.carries(topic.name):
            return channel.to
    raise SettingsError(
        Message(
            "subscription-channel-closed",
            "no channel named {channel} carries this topic now, so its news waits",
            channel=subscription.channel,
        )
    )


def _filled(topic: Topic, written: str) -> list[str]:
    """Return the addresses that a setting stands for. One whose secret is missing stays, to fail when it is used."""
    try:
        return split_addresses(Secrets(topic.home).fill(written))
    except SettingsError:
        return [written]


class _NewsOutlet:
    def __init__(self, topic: Topic, subscription: Subscription, address: str, base: str) -> None:
        self.key = fingerprint(address) % 2**KEY_BITS
        self._topic, self._subscription, self._address = topic, subscription, address
        query = urlencode({"q": subscription.query, "f": subscription.filters, "sort": "date"}, doseq=True)
        self._search_url = base and f"{base}/topics/{quote(topic.name)}?{query}"

    @cached_property
    def _channel(self) -> Channel:
        return open_channel(Secrets(self._topic.home).fill(self._address))

    @property
    def pause_seconds(self) -> float:
        return self._channel.pause_seconds

    def check(self) -> None:
        self._channel  # noqa: B018

    def _notification(self, items: Sequence[QueuedItem], is_brief: bool) -> Notification:
        title = self._topic.settings.title or self._topic.name
        return notification_of(self._subscription, items, title, self._search_url, is_brief)

    def next_size(self, items: Sequence[QueuedItem]) -> int:
        def overflows(size: int) -> bool:
            return not self._channel.fits(self._notification(items[:size], is_brief=True))

        return max(1, bisect_left(range(1, len(items) + 1), True, key=overflows))

    def send(self, items: Sequence[QueuedItem]) -> Message | None:
        whole = self._notification(items, is_brief=False)
        return self._channel.send(
            whole if self._channel.fits(whole) else self._notification(items, is_brief=True)
        )

    def failure(self, items: Sequence[QueuedItem], cause: Message) -> Message:
        return Message(
            "subscription-not-sent",
            "the news of “{name}” could not be sent, and will be tried again: {cause}",
            name=self._subscription.name,
            cause=cause,
        )


class _AlertOutlet:
    def __init__(self, topic: Topic) -> None:
        self._topic, self._alerts = topic, topic.settings.alerts
        self.key = fingerprint(*_filled(topic, self._alerts.webhook or "")) % 2**KEY_BITS
        self.pause_seconds = ALERT_PAUSE_SECONDS[self._alerts.format]

    def check(self) -> None:
        Secrets(self._topic.home).fill(self._alerts.webhook or "")

    def next_size(self, items: Sequence[QueuedItem]) -> int:
        return 1

    def send(self, items: Sequence[QueuedItem]) -> None:
        address = Secrets(self._topic.home).fill(self._alerts.webhook or "")
        post_alert(address, self._alerts.format, items[0].content)

    def failure(self, items: Sequence[QueuedItem], cause: Message) -> Message:
        host = items[0].content["host"]
        return Message(
            "webhook-failed", "the webhook could not be told of {host}: {cause}", host=host, cause=cause
        )

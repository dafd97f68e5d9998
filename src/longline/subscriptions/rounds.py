"""The occasions on which news is collected and sent: after a run, at the owner's word, and by the clock."""

import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from longline.errors import SettingsError, UnknownTopicError
from longline.messages import Message
from longline.runtime import Topic
from longline.settings.home import Home, HomeSettings
from longline.store.subscriptions import Subscription
from longline.subscriptions.digests import last_digest_time
from longline.subscriptions.registry import CONSUMER, refresh

if TYPE_CHECKING:  # a topic without subscriptions loads neither the search nor the channels
    from longline.subscriptions.courier import NotifySummary, Urgency

MAX_UNCOLLECTED_SECONDS = 900.0  # for which news waits for the end of a run that is long, paused or killed

_SENDING_KEYS = ("subscriptions", "alerts", "title", "public", "publish_signed_in")


def send_after_run(topic: Topic, stop: threading.Event) -> list[Message]:
    """Queue what a crawl, add or sync has found, send what is due, and return a warning for each failure."""
    files, home, warnings = Home(topic.home), HomeSettings(), []
    with suppress(SettingsError, UnknownTopicError):  # the run says so itself
        latest = files.topic(topic.name)  # the run may have begun long ago
        changes = {key: getattr(latest, key) for key in _SENDING_KEYS}
        topic = replace(topic, settings=topic.settings.model_copy(update=changes))
    if not (subscriptions := refresh(topic)):
        return []
    from longline.subscriptions.courier import Urgency

    try:
        home = files.settings()
    except SettingsError as error:  # only its channels have to wait
        warnings.append(Message.of(error))
    _collect(topic, home, subscriptions)
    return warnings + _send(topic, home, Urgency.AFTER_RUN, stop).failures


def send_now(topic: Topic, home: HomeSettings, stop: threading.Event) -> "NotifySummary":
    """Send all that a topic's subscriptions have waiting, digests too."""
    from longline.subscriptions.courier import Urgency

    _collect(topic, home, refresh(topic))
    with topic.store.write() as tx:
        tx.subscriptions.release()
    return _send(topic, home, Urgency.NOW, stop)


def send_in_turn(topic: Topic, home: HomeSettings, stop: threading.Event) -> "NotifySummary":
    """Send the digests whose time has come, and retry what has failed. It costs little when there are none."""
    from longline.subscriptions.courier import Urgency

    subscriptions, now = refresh(topic), time.time()
    with topic.store.read() as tx:
        unread = tx.changes.read(tx.changes.cursor(CONSUMER), 1)
    digests = (last_digest_time(each.at, now, topic.zone) for each in subscriptions if each.at)
    if unread and unread[0].at <= max([now - MAX_UNCOLLECTED_SECONDS, *digests]):
        _collect(topic, home, subscriptions)
    return _send(topic, home, Urgency.IN_TURN, stop)


def _collect(topic: Topic, home: HomeSettings, subscriptions: list[Subscription]) -> None:
    from longline.subscriptions.collector import collect
    from longline.subscriptions.outlets import public_base

    if any(each.origin != "alerts" for each in subscriptions):
        collect(topic, public_base(home))


def _send(topic: Topic, home: HomeSettings, urgency: "Urgency", stop: threading.Event) -> "NotifySummary":
    from longline.subscriptions.courier import Courier

    return Courier(topic, home, urgency, stop).send(refresh(topic))

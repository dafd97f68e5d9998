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
    warnings += _collect(topic, home, subscriptions)
    return _send(topic, home, Urgency.AFTER_RUN, stop, warnings).failures


def send_now(topic: Topic, home: HomeSettings, stop: threading.Event) -> "NotifySummary":
    """Send all that a topic's subscriptions have waiting, digests too."""
    from longline.subscriptions.courier import Urgency

    warnings = _collect(topic, home, refresh(topic))
    with topic.store.write() as tx:
        tx.subscriptions.release()
    return _send(topic, home, Urgency.NOW, stop, warnings)


def send_in_turn(topic: Topic, home: HomeSettings, stop: threading.Event) -> "NotifySummary":
    """Send the digests whose time has come, and retry what has failed. It costs little when there are none."""
    from longline.subscriptions.courier import Urgency

    subscriptions, now = refresh(topic), time.time()
    with topic.store.read() as tx:
        unread = tx.changes.read(tx.changes.cursor(CONSUMER), 1)
    digests = (last_digest_time(each.at, now, topic.zone) for each in subscriptions if each.at)
    is_due = unread and unread[0].at <= max([now - MAX_UNCOLLECTED_SECONDS, *digests])
    warnings = _collect(topic, home, subscriptions) if is_due else []
    return _send(topic, home, Urgency.IN_TURN, stop, warnings)


def _collect(topic: Topic, home: HomeSettings, subscriptions: list[Subscription]) -> list[Message]:
    from longline.subscriptions.collector import collect
    from longline.subscriptions.outlets import public_base

    has_searches = any(each.origin != "alerts" for each in subscriptions)
    return collect(topic, public_base(home)) if has_searches else []


def _send(
    topic: Topic, home: HomeSettings, urgency: "Urgency", stop: threading.Event, warnings: list[Message]
) -> "NotifySummary":
    """Send what is due. The summary's failures start with the round's earlier `warnings`."""
    from longline.subscriptions.courier import Courier

    summary = Courier(topic, home, urgency, stop).send(refresh(topic))
    return replace(summary, failures=warnings + summary.failures)

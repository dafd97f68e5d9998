"""A channel: one address, to which one message at a time can be sent."""

import threading
from concurrent.futures import Future, wait
from typing import Protocol

from longline.channels import failures
from longline.channels.notification import Notification
from longline.channels.shortening import shortened
from longline.channels.text import cleaned
from longline.errors import DeliveryError
from longline.messages import Message

SEND_SECONDS = 60.0  # in all, however slowly a server answers
MAX_ITEMS = 300  # in one message, whatever the service would take


class Sender(Protocol):
    """What differs between services. The notifications that it is given have been `cleaned`."""

    service: str
    pause_seconds: float

    def fits(self, notification: Notification) -> bool: ...

    def send(self, notification: Notification) -> Message | None: ...


class Channel:
    """One address. Several threads may use it at once; keeping the pause between messages is up to them."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self.service = sender.service  # safe to show
        self.pause_seconds = sender.pause_seconds  # the least time between two messages

    def fits(self, notification: Notification) -> bool:
        """Return whether a notification goes out whole, as one message."""
        return len(notification.items) <= MAX_ITEMS and self._sender.fits(cleaned(notification))

    def send(self, notification: Notification) -> Message | None:
        """Send one message, shortened if it must be. Raise DeliveryError if it may have reached nobody.

        Return a warning if a mail reached only some of its recipients. It must then not be sent again.
        """
        whole = cleaned(notification)
        fitting = whole if self._sender.fits(whole) else shortened(whole, self._sender.fits)
        if fitting is None:
            raise DeliveryError(
                Message("channel-message-too-long", "the message is too long for this service")
            )
        # A socket's time-out starts again with each byte, so only a thread of its own bounds the whole.
        outcome: Future[Message | None] = Future()
        threading.Thread(target=self._attempt, args=(fitting, outcome), name="channel", daemon=True).start()
        if not wait([outcome], SEND_SECONDS).done:
            raise failures.from_exception(TimeoutError(), SEND_SECONDS)
        return outcome.result()

    def _attempt(self, notification: Notification, outcome: Future[Message | None]) -> None:
        # Each error is made anew, since the exceptions behind it quote the address.
        try:
            outcome.set_result(self._sender.send(notification))
        except DeliveryError as error:
            outcome.set_exception(DeliveryError(Message.of(error), error.retry_after, error.is_for_content))
        except Exception as error:
            outcome.set_exception(failures.from_exception(error, SEND_SECONDS))


def open_channel(address: str) -> Channel:
    """Return the channel for an Apprise URL or a webhook's own address. Raise SettingsError if it is neither.

    Nothing is sent, and no server is asked.
    """
    from longline.channels.senders import sender_for  # it loads Apprise

    return Channel(sender_for(address))

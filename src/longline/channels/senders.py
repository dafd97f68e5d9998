"""Each service's limits and escaping, and sending to it through Apprise."""

import json
from typing import Any, ClassVar

from apprise import NotifyFormat
from apprise.conversion import convert_between

from longline.channels import failures, refusals, text
from longline.channels.address import Address, libraries_silenced
from longline.channels.mail import Mail
from longline.channels.notification import Notification
from longline.channels.witness import Witness
from longline.errors import DeliveryError, SettingsError
from longline.messages import Message

_ENVELOPE_BYTES = 500  # room for the JSON around a text


class AnyService:
    """A service of which only Apprise knows the limits. The others refine it."""

    errors: ClassVar[refusals.ErrorFormat | None] = None

    def __init__(self, address: Address) -> None:
        self._address = address
        self._plugin = address.plugin()  # only read; each message gets its own
        self.service = str(self._plugin.service_name)
        self.pause_seconds = max(1.0, float(self._plugin.request_rate_per_sec))

    def fits(self, notification: Notification) -> bool:
        plugin, markup = self._plugin, self._plugin.resolve_format(NotifyFormat.TEXT)
        whole = convert_between(NotifyFormat.TEXT, markup, self._text(notification))
        sent = plugin.dialect_convert(whole, markup)
        return bool(len(sent.encode() if plugin.maxlen_in_bytes else sent) <= plugin.body_maxlen)

    def send(self, notification: Notification) -> None:
        plugin = self._address.plugin()
        plugin.logger = witness = Witness()
        with libraries_silenced():
            is_sent = self._hand_over(plugin, notification)
        if error := self._error_seen(witness, is_sent):
            raise error

    def _text(self, notification: Notification) -> str:
        whole = text.whole_text(notification, text.for_chat, text.link_for_chat)
        return (
            text.one_line(whole) if self._plugin.body_max_line_count else whole
        )  # or lines would be dropped

    def _hand_over(self, plugin: Any, notification: Notification) -> bool:
        title, _, body = (whole := self._text(notification)).partition("\n\n")
        title = text.for_subject(title)  # some services turn a message into a mail
        if not body or len(title.encode()) > plugin.title_maxlen:
            title, body = "", whole
        return bool(plugin.notify(body, title, body_format=NotifyFormat.TEXT))

    def _error_seen(self, witness: Witness, is_sent: bool) -> DeliveryError | None:
        response, mask = witness.response, self._address.masked
        if response is not None:
            refusal = self.errors and self.errors.refusal_in(response.content, mask)
            if response.status_code >= 300 and not is_sent:
                return failures.from_status(
                    response.status_code, response.headers.get("Retry-After"), refusal
                )
            if refusal:
                return refusal
        if is_sent:
            return None
        if witness.error:
            return failures.from_exception(witness.error, self._plugin.socket_read_timeout)
        said = mask(witness.complaint)
        return DeliveryError(Message("channel-not-taken", "the message was not taken: “{text}”", text=said))


class ChatBot(AnyService):
    """A group's bot, which takes a message as one text."""

    def _hand_over(self, plugin: Any, notification: Notification) -> bool:
        return bool(plugin.send(self._text(notification)))


class WeCom(ChatBot):
    errors = refusals.WECOM

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self.service, self.pause_seconds = "WeCom", 3.2  # 20 a minute

    def fits(self, notification: Notification) -> bool:
        return len(self._text(notification).encode()) <= 2048


class DingTalk(ChatBot):
    errors = refusals.DINGTALK

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self.service, self.pause_seconds = "DingTalk", 3.2  # 20 a minute

    def fits(self, notification: Notification) -> bool:
        # The limit is on the request, in which Apprise writes a Chinese character as six bytes.
        return len(json.dumps([self._text(notification), self._plugin.targets])) <= 20_000 - _ENVELOPE_BYTES


class Feishu(ChatBot):
    errors = refusals.FEISHU

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self.service, self.pause_seconds = self._plugin.secure_protocol.title(), 0.7  # 100 a minute

    def fits(self, notification: Notification) -> bool:
        return (
            len(json.dumps(self._text(notification), ensure_ascii=False).encode()) <= 20_000 - _ENVELOPE_BYTES
        )


class Slack(AnyService):
    errors = refusals.SLACK

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        if len(self._plugin.channels) > 1:  # a retry for one would repeat the message in the others
            raise SettingsError(
                Message("channel-slack-several", "give each Slack channel an address of its own")
            )

    def fits(self, notification: Notification) -> bool:
        return len(self._text(notification).encode("utf-16-le")) // 2 <= 4000

    def _text(self, notification: Notification) -> str:
        return text.whole_text(notification, text.for_slack, text.link_for_slack)

    def _hand_over(self, plugin: Any, notification: Notification) -> bool:
        # Apprise would make it an attachment, which Slack folds, formats, and leaves out of a phone's alert.
        whole, post = self._text(notification), plugin._send
        plain = {"text": whole, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        plugin._send = lambda url, payload: post(
            url, payload | plain if payload.pop("attachments", None) else payload
        )
        return bool(plugin.send(whole))


class JsonWebhook(AnyService):
    """A program's webhook. It gets texts as data, unescaped."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self.pause_seconds = 0.0

    def fits(self, notification: Notification) -> bool:
        size = len(json.dumps([text.body_of(notification), notification.title, _fields(notification)]))
        return size <= 1_000_000 - _ENVELOPE_BYTES  # nginx, by default, takes 1 MiB

    def _hand_over(self, plugin: Any, notification: Notification) -> bool:
        plugin.payload_extras = _fields(notification) | plugin.payload_extras
        return bool(plugin.send(text.body_of(notification), notification.title))


def _fields(notification: Notification) -> dict[str, object]:
    return {"id": notification.id, "items": [item._asdict() for item in notification.items]}


_SENDERS: dict[str, type[AnyService | Mail]] = {
    "wecombot": WeCom,
    "dingtalk": DingTalk,
    "feishu": Feishu,
    "lark": Feishu,
    "slack": Slack,
    "json": JsonWebhook,
    "jsons": JsonWebhook,
    "mailto": Mail,
    "mailtos": Mail,
}


def sender_for(written: str) -> AnyService | Mail:
    """Return what sends to an address. Raise SettingsError if nothing can."""
    address = Address(written)
    return _SENDERS.get(address.plugin().schema, AnyService)(address)

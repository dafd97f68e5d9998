"""Reading the errors that chat services put in the body of an answer, whose status is often 200."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from longline.errors import DeliveryError
from longline.messages import Message, joined

_GONE = Message("channel-bot-gone", "the address is wrong, or the bot was removed: copy its webhook again")
_TOO_FAST = Message("channel-too-fast", "the bot has had too many messages, perhaps from another program too")
_KEYWORD = Message(
    "channel-needs-keyword", "the bot requires a keyword: give it one that is in the title of each message"
)
_IP_ADDRESS = Message("channel-needs-ip", "add this server's public IP address to those that the bot allows")
_SIGNATURE = Message(
    "channel-needs-signature",
    "the bot requires a signature: give its secret as dingtalk://SECRET@TOKEN, and check this server's clock",
)
_NO_SIGNATURE = Message(
    "channel-cannot-sign", "turn off the bot's signature check, and use a keyword or an IP address instead"
)
_CONTENT = Message("channel-content-refused", "the service objects to a text or a link in the message")
_WEB_PAGE = Message(
    "channel-answered-page", "a web page came back in place of an answer; a gateway may be in the way"
)
_NO_ACCESS = Message(
    "channel-no-access", "check that the Slack channel exists, and that the app may post in it"
)


class Remedy(NamedTuple):
    """What to do about some of a service's errors."""

    pattern: str  # matches the start of "code text"
    advice: Message
    wait: float = 0.0  # seconds


class ErrorFormat(NamedTuple):
    """Where a service's answer has an error's code and text, and what the common errors mean."""

    code_key: str
    text_key: str
    remedies: Sequence[Remedy]

    def refusal_in(self, body: bytes, mask: Callable[[str], str]) -> DeliveryError | None:
        """Return the error that an answer's body reports, if it reports one."""
        if body.lstrip().startswith(b"<"):
            return DeliveryError(_WEB_PAGE)
        if not (said := self._error_in(body)):
            return None
        cause = Message("webhook-refused", "it answered “{text}”", text=mask(said))
        for pattern, advice, wait in self.remedies:
            if re.match(rf"(?:{pattern})(?!\d)", said, re.IGNORECASE):
                return DeliveryError(joined([cause, advice]), wait, is_for_content=advice is _CONTENT)
        return DeliveryError(cause)

    def _error_in(self, body: bytes) -> str:
        if re.fullmatch(rb"[a-z]+(_[a-z]+)+", body):  # Slack's webhooks answer with the bare code
            return body.decode()
        with suppress(ValueError, RecursionError):
            answer = json.loads(body)
            if isinstance(answer, dict) and answer.get(self.code_key) not in (None, 0, "0", ""):
                return f"{answer[self.code_key]} {answer.get(self.text_key, '')}".strip()
        return ""


WECOM = ErrorFormat("errcode", "errmsg", [Remedy("93000", _GONE), Remedy("45009|45033", _TOO_FAST, 60)])
DINGTALK = ErrorFormat(
    "errcode",
    "errmsg",
    [
        Remedy("310000 .*(keyword|关键词)", _KEYWORD),
        Remedy("310000 .*(sign|timestamp|签名|时间戳)", _SIGNATURE),
        Remedy("310000 .*(ip|白名单)", _IP_ADDRESS),
        Remedy("300001|300005|400013|400101|400102|400106", _GONE),
        Remedy("43010[1-4]", _CONTENT),
        Remedy("130101|410100|660026", _TOO_FAST, 600),
    ],
)
FEISHU = ErrorFormat(
    "code",
    "msg",
    [
        Remedy("19001", _GONE),
        Remedy("19021", _NO_SIGNATURE),
        Remedy("19022", _IP_ADDRESS),
        Remedy("19024", _KEYWORD),
        Remedy("11232|9499 too many", _TOO_FAST, 60),
    ],
)
SLACK = ErrorFormat(
    "error",
    "needed",
    [
        Remedy("invalid_token|invalid_auth|token_revoked|no_service|no_active_hooks|no_team", _GONE),
        Remedy(
            "channel_not_found|channel_is_archived|is_archived|not_in_channel|action_prohibited", _NO_ACCESS
        ),
        Remedy("rate_?limited", _TOO_FAST),
    ],
)

"""Reading a channel's address, and keeping it out of errors and logs."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit

from apprise import Apprise, AppriseAsset, NotifyBase
from apprise.plugins import N_MGR, url_to_dict

from longline.channels.secrecy import masked
from longline.errors import SettingsError
from longline.messages import Message

STEP_SECONDS = 15.0  # to connect, and then for each answer; an address may say otherwise with cto= and rto=

# With no storage path, Apprise keeps nothing on disk. A redirect would turn a POST into a GET, and lose the message.
_ASSET = AppriseAsset(
    app_id="Longline", app_desc="Longline", image_url_mask="", interpret_emojis=False, http_redirects=False
)
# These would have crawled text read as markup, or sent in pieces, or twice.
_IGNORED_OPTIONS = ("format", "overflow", "emojis", "retry", "redirect")

# Apprise reads the pasted webhooks of WeCom and Slack, but not these.
_PASTED_WEBHOOKS = {
    r"oapi\.dingtalk\.com/robot/send\?access_token=(\w+)(?:&(secret=\w+))?": r"dingtalk://\1/?\2",
    r"open\.feishu\.cn/open-apis/bot/v2/hook/([\w-]+)/?": r"feishu://\1",
    r"open\.larksuite\.com/open-apis/bot/v2/hook/([\w-]+)/?": r"lark://\1",
}
_CHAT_HOSTS = {
    "qyapi.weixin.qq.com": "wecombot",
    "oapi.dingtalk.com": "dingtalk",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "lark",
    "hooks.slack.com": "slack",
}
_FORMS = {
    "wecombot": "wecombot://KEY",
    "dingtalk": "dingtalk://SECRET@TOKEN",
    "feishu": "feishu://TOKEN",
    "lark": "lark://TOKEN",
    "slack": "slack://T…/B…/TOKEN",
    "mailto": "mailto://HOST:25?from=SENDER&to=RECIPIENT",
    "mailtos": "mailtos://USER:PASSWORD@HOST?from=SENDER&to=RECIPIENT",
    "json": "json://HOST:PORT/PATH",
    "jsons": "jsons://HOST/PATH",
    "http": "http://HOST/PATH",
    "https": "https://HOST/PATH",
}

_is_quiet = ContextVar("is_quiet", default=False)
for _name in ("apprise", "urllib3.connectionpool", "urllib3.connection"):
    logging.getLogger(_name).addFilter(lambda _: not _is_quiet.get())


@contextmanager
def libraries_silenced() -> Iterator[None]:
    """Drop this thread's log lines from Apprise and urllib3, which quote addresses."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


class Address:
    """An address that Apprise can send to. Making one raises SettingsError if it cannot."""

    def __init__(self, written: str) -> None:
        self._written = written.strip()
        self._options: dict[str, Any] = {}
        # Each plugin refuses in its own way, and its words may quote the address.
        with libraries_silenced(), suppress(Exception):
            self._options = _options_of(self._written)
            self.plugin()
            return
        raise SettingsError(_problem_with(self._written))

    def plugin(self) -> Any:
        """Make Apprise's plugin for this address. A new one shares nothing with other threads, and never sleeps first."""
        with libraries_silenced():
            plugin = Apprise.instantiate(dict(self._options), _ASSET, suppress_exceptions=False)
        if not isinstance(plugin, NotifyBase):
            raise ValueError
        if "pasted_path" in self._options:
            plugin.fullpath = self._options["pasted_path"]
        return plugin

    def masked(self, text: str) -> str:
        """Make another program's words safe to show."""
        return masked(text, self._written)


def _options_of(written: str) -> dict[str, Any]:
    for pattern, form in _PASTED_WEBHOOKS.items():
        if found := re.fullmatch(f"https?://{pattern}", written, re.IGNORECASE):
            written = found.expand(form)
    options = url_to_dict(written) or _as_json_webhook(written)
    kept = {name: value for name, value in options.items() if name not in _IGNORED_OPTIONS}
    return {"cto": STEP_SECONDS, "rto": max(STEP_SECONDS, N_MGR[kept["schema"]].socket_read_timeout)} | kept


def _as_json_webhook(written: str) -> dict[str, Any]:
    """Return the options that post JSON to a web address, whose path and query then stay as they are."""
    url = urlsplit(written)
    if url.scheme not in ("http", "https") or not url.hostname or url.hostname in _CHAT_HOSTS:
        raise ValueError
    return {
        "schema": "jsons" if url.scheme == "https" else "json",
        "host": f"[{url.hostname}]" if ":" in url.hostname else url.hostname,
        "port": url.port,
        "user": url.username,
        "password": url.password,
        "pasted_path": f"{url.path}?{url.query}" if url.query else url.path,
    }


def _problem_with(written: str) -> Message:
    found = re.match(r"(\w+)://([^/?#]*)", written.lower())
    scheme = _CHAT_HOSTS.get(found[2], found[1]) if found else ""
    if scheme in _FORMS:
        return Message(
            "channel-address-malformed",
            "the address is incomplete or mistyped; its form is {form}, with any / ? # @ or % in a password percent-encoded",
            form=_FORMS[scheme],
        )
    if scheme in N_MGR:
        return Message(
            "channel-address-unusable",
            "Apprise cannot use this {scheme}:// address; see {manual}",
            scheme=scheme,
            manual=N_MGR[scheme].setup_url,
        )
    return Message(
        "channel-address-unknown",
        "the address names no known service; paste a webhook's https address, or give one such as wecombot://KEY or mailtos://…",
    )

"""Laying a notification out as plain text, in which nothing that was crawled acts as markup or as a mention."""

import html
import re
from collections.abc import Callable
from urllib.parse import quote

from longline.channels.notification import Item, Notification

Escape = Callable[[str], str]

# Controls, marks of direction, zero-width spaces and lone surrogates. Joiners stay: some scripts need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff]"
)
_TAG_START = re.compile(r"<(?=[A-Za-z]|\s*[@!#/]|\s*at?\s+[\w-]+\s*=)", re.IGNORECASE)
_AT_OUTSIDE_MAIL_ADDRESS = re.compile(r"(?<!\w)@|@(?!(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2})", re.ASCII)
_EMOJI_START = re.compile(r"(?<![A-Za-z0-9]):(?=[\w+-]{1,100}:)", re.ASCII)
_KEPT_IN_LINKS = "%:/?#[]@!$&'()*+,;="


def one_line(text: str) -> str:
    """Return a text without line breaks or invisible characters, so that it cannot pass for another item."""
    return " ".join(_INVISIBLE.sub("", text).split())


def cleaned(notification: Notification) -> Notification:
    """Return a notification with each of its texts on one line, and each link in one piece."""
    items = [
        Item(
            item.id,
            one_line(item.title),
            item.url and quote(item.url.strip(), _KEPT_IN_LINKS, errors="replace"),
            [line for line in map(one_line, item.lines) if line],
        )
        for item in notification.items
    ]
    return Notification(notification.id, one_line(notification.title), items, one_line(notification.footer))


def for_chat(line: str) -> str:
    """Disarm tags, mentions and labelled links with look-alikes, for services that have no way to escape them."""
    return _without_mentions(_TAG_START.sub("＜", line)).replace("](", "] (")


def for_slack(line: str) -> str:
    """Escape a line as Slack's manual says. A word joiner keeps :name: from becoming an emoji."""
    return _EMOJI_START.sub(":\u2060", html.escape(_without_mentions(line), quote=False))


def for_subject(line: str) -> str:
    """Break up encoded words, in which a mail program would find any text at all, line breaks included."""
    return line.replace("=?", "= ?")


def _without_mentions(line: str) -> str:
    return _AT_OUTSIDE_MAIL_ADDRESS.sub("＠", line)


def link_for_chat(url: str) -> str:
    """Percent-encode the characters of a link that could start a mention or a labelled link."""
    return url.replace("@", "%40").replace("](", "]%28")


def link_for_slack(url: str) -> str:
    return link_for_chat(url).replace("&", "&amp;")


def body_of(notification: Notification, escape: Escape = str, escape_link: Escape = str) -> str:
    """Lay out the items and the footer of a cleaned notification. With neither, return its title."""
    blocks = [
        "\n  ".join(
            [
                f"• {escape(item.title)}",
                *map(escape, item.lines),
                *([escape_link(item.url)] if item.url else []),
            ]
        )
        for item in notification.items
    ]
    return "\n\n".join(filter(None, [*blocks, escape(notification.footer)])) or escape(notification.title)


def whole_text(notification: Notification, escape: Escape, escape_link: Escape) -> str:
    """Lay out a cleaned notification under its title, for a service whose messages have none of their own."""
    title, body = escape(notification.title), body_of(notification, escape, escape_link)
    return f"{title}\n\n{body}" if title and title != body else body

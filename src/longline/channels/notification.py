"""What is sent to a channel. Every string is plain text, and may have come from any site."""

from collections.abc import Sequence
from typing import NamedTuple


class Item(NamedTuple):
    """One piece of news."""

    id: str  # the same at every attempt, so that a program can tell a repeat
    title: str
    url: str | None
    lines: Sequence[str] = ()  # that go under its title


class Notification(NamedTuple):
    """One message."""

    id: str  # the same at every attempt
    title: str
    items: Sequence[Item]
    footer: str = ""

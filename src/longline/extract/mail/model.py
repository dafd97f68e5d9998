"""The form in which both mail parsers give a message."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from longline.messages import Message

MAX_DEPTH = 40  # of parts within parts
MAX_PARTS = 10_000

ENCRYPTED_MAIL = Message(
    "mail-encrypted", "it is an encrypted mail; save a decrypted copy from a mail program, and add that"
)
TOO_INTRICATE = Message(
    "mail-too-many-parts",
    "it is a mail with more than {parts:,} parts, or parts nested more than {depth} deep",
    parts=MAX_PARTS,
    depth=MAX_DEPTH,
)


class Person(NamedTuple):
    """A sender or recipient. Either value may be empty."""

    name: str
    address: str


class Body(NamedTuple):
    """A stretch of what a mail says."""

    subtype: str  # "plain", "html" or "rtf"
    text: str  # RTF has one character for each byte


class Attachment(NamedTuple):
    """An attached file, or the reason why the mail does not yield it."""

    name: str  # as the sender wrote it, so it may be empty, repeated or hostile
    content: bytes | Message
    content_type: str = ""  # set for a text whose charset the mail states


@dataclass(slots=True)
class Mail:
    """One message. Its bodies are decoded on demand, since unpacking its attachments seldom needs them."""

    subject: str
    sender: Person
    recipients: list[Person]
    day: date | None  # where the sender was
    bodies: Callable[[], list[Body]]
    attachments: list[Attachment] = field(default_factory=list)

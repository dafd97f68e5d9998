"""Cutting a mailbox in the mbox format into its messages."""

import re
from collections.abc import Iterator
from functools import partial
from hashlib import blake2b
from typing import IO

from longline.extract.mail.recognition import ENVELOPE, MAX_HEAD_BYTES

LINE_BYTES = 2**16  # a longer line is read in pieces

_ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf)?" + ENVELOPE)
_ESCAPED = re.compile(rb">+From ")
_MESSAGE_ID = re.compile(rb"^message-id:\s*(\S+)|^\r?$", re.IGNORECASE | re.MULTILINE)


def messages_in(mailbox: IO[bytes], max_bytes: int) -> Iterator[tuple[str, bytes]]:
    """Yield each message with a name that lasts when others are deleted. It is cut once past `max_bytes`."""
    message = bytearray()
    for line in iter(partial(mailbox.readline, LINE_BYTES), b""):
        if _ENVELOPE.fullmatch(line):
            yield from _named(bytes(message))
            message.clear()
        elif len(message) <= max_bytes:
            message += line[1:] if _ESCAPED.match(line) else line
    yield from _named(bytes(message))


def _named(message: bytes) -> Iterator[tuple[str, bytes]]:
    if message.strip():
        found = _MESSAGE_ID.search(message, 0, MAX_HEAD_BYTES)
        yield f"{blake2b((found and found[1]) or message.rstrip(), digest_size=8).hexdigest()}.eml", message

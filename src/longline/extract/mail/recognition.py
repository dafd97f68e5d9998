"""Telling mail by its bytes, from saved web pages and from texts that only look like it."""

import re
from email.utils import parsedate_tz
from functools import partial
from typing import IO, Literal

MailKind = Literal["eml", "msg", "mbox"]

OLE = b"\xd0\xcf\x11\xe0"
OPENING_BYTES = 512
MAX_HEAD_BYTES = 2**18  # relays and spam filters may put tens of kilobytes before the sender's headers
SCAN_BYTES = 2**20

# The line with which a mailbox begins each message.
ENVELOPE = rb"From \S[^\r\n]{0,300}? \d\d?:\d\d[^\r\n]{0,60}(?:\r\n?|\n)"
OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?P<envelope>%s)?(?=[A-Za-z][\w.-]*[ \t]?:)" % ENVELOPE)

_BLANK_LINE = re.compile(rb"\n\r?\n|\r\r(?!\n)")
_FIELD = re.compile(rb"(?:\A|[\r\n])([\w-]+)[ \t]?:([^\r\n]*(?:\r?\n[ \t][^\r\n]*)*+)")
_WRITTEN_BY_PROGRAMS = {
    b"mime-version",
    b"message-id",
    b"content-type",
    b"received",
    b"return-path",
    b"x-mailer",
}
_OF_DELIVERY = {b"to", b"cc", b"received", b"return-path", b"delivered-to", b"x-unsent"}
_PROPERTY_STREAM = "__substg1.0_".encode("utf-16-le")


def mail_kind(stream: IO[bytes], name: str) -> MailKind | None:
    """Return which kind of mail file a stream holds, if any. Its `name` only settles doubtful cases."""
    opening = stream.read(OPENING_BYTES)
    if opening.startswith(OLE):
        return "msg" if _is_outlook_item(stream) else None
    if not (found := OPENING.match(opening)):
        return None
    head = _BLANK_LINE.split(opening[found.end() :] + stream.read(MAX_HEAD_BYTES), maxsplit=1)[0]
    fields = {key.lower(): value for key, value in _FIELD.findall(head)}
    if name.lower().endswith(".eml"):
        return "eml" if fields.keys() & {b"from", b"subject", *_OF_DELIVERY} else None
    if not _are_of_mail(fields):
        return None
    return "mbox" if found["envelope"] else "eml"


def _are_of_mail(fields: dict[bytes, bytes]) -> bool:
    # A saved web page is "From: <Saved by Blink>", and to no one.
    has_address = b"@" in fields.get(b"from", b"")
    if fields.keys() & _WRITTEN_BY_PROGRAMS:
        return has_address or bool(fields.keys() & _OF_DELIVERY)
    return has_address and parsedate_tz(fields.get(b"date", b"").decode("latin-1")) is not None


def _is_outlook_item(stream: IO[bytes]) -> bool:
    """Tell a .msg from an office file, even from one that has a mail embedded in it."""
    stream.seek(0)
    # A stream's name lies within a sector, so no chunk cuts it.
    if not any(_PROPERTY_STREAM in chunk for chunk in iter(partial(stream.read, SCAN_BYTES), b"")):
        return False
    from longline.extract.mail.properties import is_item

    return is_item(stream)

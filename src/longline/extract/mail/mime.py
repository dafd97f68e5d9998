"""The parser of MIME messages.

The parts are cut apart here, because the standard library keeps no part's own bytes, which a forwarded mail's
original needs, and takes time for each line at each level of nesting.
"""

import re
from binascii import a2b_qp
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message as Headers
from mimetypes import guess_extension
from urllib.parse import unquote

from longline.errors import UnreadableError
from longline.extract.mail.charsets import decode_header, decode_text, from_base64
from longline.extract.mail.headers import day_sent, file_name, parameter, people, split_head
from longline.extract.mail.model import (
    ENCRYPTED_MAIL,
    MAX_DEPTH,
    MAX_PARTS,
    TOO_INTRICATE,
    Attachment,
    Body,
    Mail,
    Person,
)
from longline.extract.mail.recognition import MAX_HEAD_BYTES, OPENING
from longline.extract.mail.signed import signed_content
from longline.messages import Message

NOT_ENCLOSED = Message(
    "mail-attachment-absent", "the mail names this file but does not hold it; add the file itself"
)
# Exchange makes a file of any text that follows an attachment.
CONTINUATION = re.compile(r"att\d{5}\.(?:(?P<html>html?)|txt)", re.IGNORECASE)

_CUT = Message("mail-attachment-cut", "the mail ends in the middle of this file; save the mail again")
_TNEF = Message(
    "mail-tnef", "Outlook has packed it as winmail.dat; open the mail in Outlook, and save it as .msg"
)
_TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
_CHARSET = re.compile(rb"charset\s?=\s?[\"']?(?!us-ascii)([\w-]+)", re.IGNORECASE)
_BOUNDARY_IN_USE = re.compile(rb"\n--(\S+)\r?\ncontent-", re.IGNORECASE)
_SIGNATURE = re.compile(r"application/(?:x-)?(?:pkcs7|pgp)-signature|application/applefile")
_REPORTS = ("message/delivery-status", "message/disposition-notification", "text/rfc822-headers")
_TEXT_FILES = ("text/plain", "text/html", "text/csv")
_CONTENT_ID = re.compile(r"cid:([^\s\"'<>)]+)", re.IGNORECASE)
_MARKUP = re.compile(r"<(?:style|title)\b[^<]*|<[^<>]*>|&nbsp;", re.IGNORECASE)
_RICHNESS = {"html": 2, "rtf": 1}


def parse_mime(data: bytes) -> Mail:
    """Parse a message. Raises UnreadableError if it is encrypted or has too many parts."""
    data = data[opening.end() if (opening := OPENING.match(data)) else 0 :]
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    parts = _Parts(found[1].decode() if (found := _CHARSET.search(data, 0, MAX_HEAD_BYTES)) else "")
    headers, body = split_head(data, parts.charset)
    bodies = parts.read(headers, body, 0)
    if any(each.text.lstrip().startswith("-----BEGIN PGP MESSAGE-----") for each in bodies):
        raise UnreadableError(ENCRYPTED_MAIL)
    shown = shown_pictures(bodies)
    return Mail(
        decode_header(headers.get("subject", "")),
        next(iter(people(headers, "from", "sender")), Person("", "")),
        people(headers, "to", "cc", "bcc"),
        day_sent(headers),
        lambda: bodies,
        [attachment for attachment, picture_id in parts.attachments if picture_id not in shown],
    )


def shown_pictures(bodies: list[Body]) -> set[str]:
    """Return the content ids of the pictures that a mail shows within its text."""
    return {unquote(each) for body in bodies for each in _CONTENT_ID.findall(body.text)}


class _Parts:
    """One walk through a message's parts, which gathers its attachments."""

    def __init__(self, charset: str) -> None:
        self.charset = charset  # the first that the message names
        self.attachments: list[tuple[Attachment, str]] = []  # each with its content id, if it is a picture
        self._count = 0

    def read(self, headers: Headers, raw: bytes, depth: int, follows_in: str = "") -> list[Body]:
        """Return the text that a part shows. `follows_in` is its multipart's subtype, unless it comes first."""
        self._count += 1
        if depth > MAX_DEPTH or self._count > MAX_PARTS:
            raise UnreadableError(TOO_INTRICATE)
        media_type, name = headers.get_content_type(), file_name(headers)
        if media_type == "multipart/encrypted":
            raise UnreadableError(ENCRYPTED_MAIL)
        if media_type.startswith("multipart/"):
            return self._read_multipart(headers, raw, depth)
        content = _decoded(headers, raw)
        if name.lower() == "smime.p7m" or (media_type.endswith("pkcs7-mime") and not (name and depth)):
            return self.read(*split_head(signed_content(content), self.charset), depth + 1)
        is_attached = headers.get_content_disposition() == "attachment"
        is_text = media_type in ("text/plain", "text/html", "text/rtf", "text/enriched", *_REPORTS)
        if is_text and (CONTINUATION.fullmatch(name) or not (is_attached or (name and depth))):
            return [_body(headers, content)]
        if follows_in == "alternative" and media_type.startswith("text/") and not name:
            return []  # the same words, for a calendar or a watch
        is_picture = media_type.startswith("image/") or name.lower().endswith(
            (".png", ".jpg", ".jpeg", ".gif")
        )
        is_decoration = (
            follows_in == "related" and not is_attached and (is_picture or media_type == "text/css")
        )
        if not (is_decoration or _SIGNATURE.fullmatch(media_type)):
            picture_id = headers.get("content-id", "").strip("<> ") if is_picture else ""
            self.attachments.append((_attachment(headers, name, content), picture_id))
        return []

    def _read_multipart(self, headers: Headers, raw: bytes, depth: int) -> list[Body]:
        subtype, read = headers.get_content_subtype(), []
        for number, (part, is_cut) in enumerate(_split(raw, parameter(headers, "boundary"))):
            inner, body = split_head(part, self.charset)
            if subtype == "digest":
                inner.set_default_type("message/rfc822")
            if is_cut and (name := file_name(inner)):
                self.attachments.append((Attachment(name, _CUT), ""))
            else:
                read.append(self.read(inner, body, depth + 1, subtype if number else ""))
        if subtype == "alternative":
            return max(reversed(read), key=_richness, default=[])
        return [body for bodies in read for body in bodies]


def _richness(bodies: list[Body]) -> int:
    return max((_RICHNESS.get(each.subtype, 0) for each in bodies if _has_words(each)), default=-1)


def _has_words(body: Body) -> bool:
    return bool((_MARKUP.sub("", body.text) if body.subtype == "html" else body.text).strip())


def _split(raw: bytes, boundary: str) -> Iterator[tuple[bytes, bool]]:
    """Yield the parts between a boundary's lines, each with whether the file ends in the middle of its line."""
    raw, start, mark = b"\n" + raw, None, boundary.rstrip().encode()
    if (not mark or b"\n--" + mark not in raw) and (used := _BOUNDARY_IN_USE.search(raw)):
        mark = used[1]
    for line in re.finditer(rb"\n--%s(--)?[ \t\r]*(?=\n|\Z)" % re.escape(mark), raw):
        if start is not None:
            yield raw[start : line.start()].removesuffix(b"\r"), False
        if line[1]:
            return
        start = line.end() + 1
    yield raw[start or 0 :], not raw.endswith(b"\n")


def _decoded(headers: Headers, raw: bytes) -> bytes:
    coding = headers.get("content-transfer-encoding", "").lower()
    if "base64" in coding:
        return from_base64(raw)
    if "quoted-printable" in coding:
        return a2b_qp(raw)
    if "uue" in coding:
        headers.set_payload(raw.decode("ascii", "surrogateescape"))
        return decoded if isinstance(decoded := headers.get_payload(decode=True), bytes) else raw
    return raw


def _body(headers: Headers, content: bytes) -> Body:
    if (subtype := headers.get_content_subtype()) == "rtf":
        return Body(subtype, content.decode("latin-1"))
    text = decode_text(content, parameter(headers, "charset"))
    if subtype == "html":
        return Body(subtype, text)
    if parameter(headers, "format").lower() == "flowed":
        text = "\n".join(_unflowed(text, parameter(headers, "delsp").lower() == "yes"))
    return Body("plain", text)


def _unflowed(text: str, deletes_space: bool) -> Iterator[str]:
    """Yield the lines of a text in format=flowed (RFC 3676) as they were typed."""
    pieces: list[str] = []
    for is_open, depth, line in map(_flowed_line, [*text.splitlines(), ""]):
        if pieces and pieces[0] != depth:
            yield "".join(pieces)
            pieces = []
        pieces = pieces or [depth]
        pieces.append(line[:-1] if is_open and deletes_space else line)
        if not is_open:
            yield "".join(pieces)
            pieces = []


def _flowed_line(line: str) -> tuple[bool, str, str]:
    """Return whether a line goes on in the next, its quotation marks, and its text."""
    text = line.lstrip(">")
    marks, text = line[: len(line) - len(text)], text.removeprefix(" ")
    return text.endswith(" ") and text != "-- ", marks and f"{marks} ", text


def _attachment(headers: Headers, name: str, content: bytes) -> Attachment:
    media_type = headers.get_content_type()
    if media_type in ("message/rfc822", "message/global"):
        subject = decode_header(split_head(content[:MAX_HEAD_BYTES], "")[0].get("subject", ""))
        return Attachment(f"{(name or subject or 'mail').removesuffix('.eml')}.eml", content)
    name = name or f"attachment{guess_extension(media_type) or ''}"
    if media_type == "message/external-body" or headers.get("x-mozilla-altered"):
        return Attachment(name, NOT_ENCLOSED)
    if content.startswith(_TNEF_SIGNATURE):
        return Attachment(name, _TNEF)
    # Mailers guess a file's charset, so only a label that is hard to detect and fits the bytes is passed on.
    if media_type in _TEXT_FILES and re.fullmatch(
        r"(?:gb|big5|iso-2022|utf-16)[\w-]*", label := parameter(headers, "charset").lower()
    ):
        with suppress(UnicodeError, LookupError):
            if decode_text(content, label) == content.decode(label):
                return Attachment(name, content, f"{media_type}; charset={label}")
    return Attachment(name, content)

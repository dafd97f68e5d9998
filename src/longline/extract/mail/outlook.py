"""The parser of Outlook's .msg files."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache, partial
from io import BytesIO

from longline.errors import UnreadableError
from longline.extract.mail.charsets import decode_text
from longline.extract.mail.headers import day_sent, parse_head, people, person_in
from longline.extract.mail.mime import CONTINUATION, NOT_ENCLOSED, parse_mime, shown_pictures
from longline.extract.mail.model import (
    ENCRYPTED_MAIL,
    MAX_DEPTH,
    TOO_INTRICATE,
    Attachment,
    Body,
    Mail,
    Person,
)
from longline.extract.mail.properties import Storage, open_item
from longline.extract.mail.rtf import body_in
from longline.extract.mail.signed import signed_content
from longline.extract.mail.writing import as_mime
from longline.extract.reasons import damaged
from longline.messages import Message

# The ids of properties (MS-OXPROPS). Where there are several, the first that is set counts.
_CLASS, _SUBJECT, _TRANSPORT_HEADERS = 0x001A, (0x0037, 0x0E1D), 0x007D
_SENDER_NAME, _SENDER_ADDRESS = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F)
_RECIPIENT_NAME, _RECIPIENT_ADDRESS, _SHOWN_RECIPIENTS = 0x3001, (0x39FE, 0x3003), (0x0E04, 0x0E03)
_TIMES = (0x0039, 0x0E06, 0x3007)  # submitted, delivered, created
_PLAIN, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_DATA, _FILE_NAME, _MEDIA_TYPE, _CONTENT_ID = 0x3701, (0x3707, 0x3704, 0x3001), 0x370E, 0x3712
_METHOD, _FLAGS, _IS_HIDDEN = 0x3705, 0x3714, 0x7FFE

_BY_VALUE, _OLE_OBJECT, _SHOWN_IN_BODY = 1, 6, 0x4
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".emz", ".wmz")
_STREAMS_OF_FILES = ("workbook", "worddocument", "powerpoint document", "\x01ole10native")
_EPOCH, _TICKS_PER_SECOND = datetime(1601, 1, 1, tzinfo=UTC), 10**7
_CHINESE_ZONE = timedelta(hours=8)
_EMBEDDED_OBJECT = Message(
    "mail-embedded-object", "it is an object embedded in the mail's text; save it as a file, and add that"
)


def parse_outlook(data: bytes) -> Mail:
    """Parse a .msg file. Raises UnreadableError if it is damaged or encrypted."""
    with open_item(BytesIO(data)) as item:
        return _mail(item, 0)


def _mail(item: Storage, depth: int) -> Mail:
    if depth > MAX_DEPTH:
        raise UnreadableError(TOO_INTRICATE)
    headers = parse_head(item.text(_TRANSPORT_HEADERS))
    named = person_in(item.text(*_SENDER_NAME))
    sender = Person(named.name, _address(item, _SENDER_ADDRESS) or named.address)
    recipients = [
        Person(each.text(_RECIPIENT_NAME), _address(each, _RECIPIENT_ADDRESS))
        for each in item.children("__recip")
    ]
    html = item.text(_HTML) or decode_text(item.binary(_HTML).rstrip(b"\0"), item.internet_charset)
    attached = item.children("__attach")
    continued = list(filter(None, map(_continuation, attached)))
    mail = Mail(
        " ".join(item.text(*_SUBJECT).split()),
        sender if any(sender) else next(iter(people(headers, "from")), sender),
        recipients or [Person(item.text(key), "") for key in _SHOWN_RECIPIENTS],
        day_sent(headers) or _day(item),
        cache(partial(_bodies, html, item.binary(_RTF), item.text(_PLAIN), continued)),
    )
    if ".smime" in item.text(_CLASS).lower() and len(attached) == 1:
        data = attached[0].binary(_DATA)
        signed = parse_mime(signed_content(data) if data.startswith(b"\x30") else data)
        return replace(mail, bodies=signed.bodies, attachments=signed.attachments)
    if any(each.text(*_FILE_NAME).lower().endswith(".rpmsg") for each in attached):
        raise UnreadableError(ENCRYPTED_MAIL)
    shown = shown_pictures(mail.bodies()) if any(map(_may_be_shown, attached)) else set()
    files = (each for each in attached if not (_is_decoration(each, shown) or _continuation(each)))
    return replace(mail, attachments=list(filter(None, (_attachment(each, depth) for each in files))))


def _address(storage: Storage, keys: tuple[int, ...]) -> str:
    """Return an Internet address, and not one of Exchange's own, such as /O=PORT/CN=LI."""
    return next((text for text in map(storage.text, keys) if "@" in text), "")


def _day(item: Storage) -> date | None:
    """Return the day of a mail without headers, whose times are in UTC. Chinese systems all share one zone."""
    with suppress(OverflowError):
        if ticks := next(filter(None, map(item.number, _TIMES)), 0):
            return (
                _EPOCH + timedelta(seconds=ticks // _TICKS_PER_SECOND) + _CHINESE_ZONE * item.is_chinese
            ).date()
    return None


def _bodies(html: str, compressed_rtf: bytes, plain: str, continued: list[Body]) -> list[Body]:
    """Return the body in the form that keeps most of its structure, and the text that continues it."""
    if html.strip():
        return [Body("html", html), *continued]
    try:
        rich = body_in(compressed_rtf) if compressed_rtf else None
    except ValueError as error:
        if not plain:
            raise UnreadableError(damaged(error)) from None
        rich = None
    return [rich if rich and not (plain and rich.subtype == "plain") else Body("plain", plain), *continued]


def _continuation(attached: Storage) -> Body | None:
    found = CONTINUATION.fullmatch(attached.text(*_FILE_NAME))
    return found and Body("html" if found["html"] else "plain", decode_text(attached.binary(_DATA)))


def _is_picture(attached: Storage) -> bool:
    return attached.text(_MEDIA_TYPE).startswith("image/") or attached.text(*_FILE_NAME).lower().endswith(
        _PICTURES
    )


def _is_marked_as_shown(attached: Storage) -> bool:
    return bool(attached.number(_IS_HIDDEN) or attached.number(_FLAGS) & _SHOWN_IN_BODY)


def _may_be_shown(attached: Storage) -> bool:
    return _is_picture(attached) and not _is_marked_as_shown(attached) and bool(attached.text(_CONTENT_ID))


def _is_decoration(attached: Storage, shown: set[str]) -> bool:
    return _is_picture(attached) and (
        _is_marked_as_shown(attached) or attached.text(_CONTENT_ID).strip("<>") in shown
    )


def _attachment(attached: Storage, depth: int) -> Attachment | None:
    """Return an attached file or mail, or None for a picture that was pasted into the text."""
    name, inner = attached.text(*_FILE_NAME), attached.embedded(_DATA)
    if inner is None:
        data = attached.binary(_DATA)
        return Attachment(name, data if data or attached.number(_METHOD) == _BY_VALUE else NOT_ENCLOSED)
    if attached.number(_METHOD) == _OLE_OBJECT:
        data = inner.stream("package", "contents")
        if data.startswith((b"PK", b"%PDF")):
            return Attachment(name, data)
        return Attachment(name, _EMBEDDED_OBJECT) if inner.stream(*_STREAMS_OF_FILES) else None
    name = f"{inner.text(*_SUBJECT) or name or 'mail'}.eml"
    try:
        return Attachment(name, as_mime(_mail(inner, depth + 1)))
    except UnreadableError as error:
        return Attachment(name, Message.of(error))

"""Writing a mail as a MIME message. A mail that is embedded in a .msg file has no bytes of its own to store."""

from base64 import b64encode, encodebytes
from datetime import datetime, time
from email.utils import format_datetime
from urllib.parse import quote

from longline.extract.mail.model import Mail, Person

WORD_LENGTH = 11  # characters in an encoded word, which then stays within its 75 bytes

_BOUNDARY = "=_part"  # base64 cannot hold it


def as_mime(mail: Mail) -> bytes:
    """Return a message that any mail program opens. The same mail always gives the same bytes."""
    lines = [
        f"From: {_person(mail.sender)}",
        "To: " + ",\n ".join(map(_person, filter(any, mail.recipients))),
        f"Subject: {_encoded(mail.subject)}",
        *([f"Date: {format_datetime(datetime.combine(mail.day, time(12)))}"] if mail.day else []),
        "MIME-Version: 1.0",
        f'Content-Type: multipart/mixed; boundary="{_BOUNDARY}"\n',
    ]
    for subtype, text in mail.bodies():
        data = text.encode("latin-1" if subtype == "rtf" else "utf-8", "replace")
        lines += _part(f"text/{subtype}; charset=utf-8", "inline", data)
    for name, content, _ in mail.attachments:
        disposition = f"attachment; filename*=utf-8''{quote(name, safe='', errors='replace')}"
        if isinstance(content, bytes):
            lines += _part("application/octet-stream", disposition, content)
        else:
            lines += _part("message/external-body", disposition, b"")
    return "\n".join([*lines, f"--{_BOUNDARY}--\n"]).replace("\n", "\r\n").encode()


def _part(content_type: str, disposition: str, data: bytes) -> list[str]:
    return [
        f"--{_BOUNDARY}",
        f"Content-Type: {content_type}",
        f"Content-Disposition: {disposition}",
        "Content-Transfer-Encoding: base64\n",
        encodebytes(data).decode(),
    ]


def _person(person: Person) -> str:
    address = "".join(person.address.split())
    return _encoded(person.name) + (f" <{address}>" if address else "")


def _encoded(text: str) -> str:
    words = (text[start : start + WORD_LENGTH] for start in range(0, len(text), WORD_LENGTH))
    return "\n ".join(f"=?utf-8?B?{b64encode(word.encode(errors='replace')).decode()}?=" for word in words)

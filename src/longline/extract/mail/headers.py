"""The headers of a MIME message or part: cutting them off, and reading people, dates and file names."""

import re
from contextlib import suppress
from datetime import date
from email.message import Message
from email.utils import collapse_rfc2231_value, getaddresses, parsedate_tz, unquote

from longline.extract.mail.charsets import decode_header, decode_text
from longline.extract.mail.model import Person
from longline.text.dates import find_date

# The standard library takes quadratic time over a header's parameters.
MAX_PARAMETERS, MAX_PARAMETERS_LENGTH = 50, 4096

_HEAD_END = re.compile(rb"\n\r?\n")
_BLANK_LINE = re.compile(rb"\r?\n")
_FIELD = re.compile(r"^([!-9;-~]+)[ \t]?:(.*(?:\n[ \t].*)*+)", re.MULTILINE)
_RAW_FIELD = re.compile(rb"^[!-9;-~]+[ \t]?:.*(?:\n[ \t].*)*+\n?", re.MULTILINE)
_USED = re.compile(r"content-.*|subject|from|sender|to|cc|bcc|date|received|x-mozilla-altered", re.IGNORECASE)
_NAMED_ADDRESS = re.compile(r"([^<>]*)<([^<>]*)>\s*")


def split_head(data: bytes, charset: str) -> tuple[Message, bytes]:
    """Return a part's headers and its body. Headers in raw 8-bit text are taken to be in `charset`.

    They are decoded before they are parsed, since half of a Big5 or GBK character may be a backslash.
    """
    end = _HEAD_END.search(data)
    fields = (
        list(_RAW_FIELD.finditer(data, 0, end.end() if end else len(data))) if _RAW_FIELD.match(data) else []
    )
    # The body begins after the last header, even where the blank line was left out.
    start = fields[-1].end() if fields else 0
    body = data[blank.end() if (blank := _BLANK_LINE.match(data, start)) else start :]
    head = b"".join(each[0] for each in fields)
    return parse_head(head.decode("ascii") if head.isascii() else decode_text(head, charset)), body


def parse_head(head: str) -> Message:
    """Return those of a head's fields that say something of the mail, each on one line."""
    headers = Message()
    for name, value in _FIELD.findall(head):
        if _USED.fullmatch(name):
            value = re.sub("[\r\n]", "", value).strip()
            if name.lower().startswith("content-"):
                value = ";".join(value[:MAX_PARAMETERS_LENGTH].split(";")[:MAX_PARAMETERS])
            headers[name] = value
    return headers


def parameter(headers: Message, name: str, header: str = "content-type") -> str:
    """Return the value of a header's parameter, or an empty string."""
    try:
        given = [value for key, value in headers.get_params([], header) or [] if key.lower() == name]
    except (TypeError, ValueError):  # its pieces are numbered in a way that cannot be sorted
        return ""
    for value in given:
        if isinstance(value, tuple):  # RFC 2231
            with suppress(UnicodeEncodeError):
                return decode_text(unquote(value[2]).encode("latin-1"), value[0] or "")
            return value[2]
    return collapse_rfc2231_value(given[0]) if given else ""


def file_name(headers: Message) -> str:
    return decode_header(parameter(headers, "filename", "content-disposition") or parameter(headers, "name"))


def people(headers: Message, *names: str) -> list[Person]:
    """Return the people that these headers name."""
    return [person for name in names for value in headers.get_all(name, []) for person in _people_in(value)]


def _people_in(value: str) -> list[Person]:
    with suppress(RecursionError):
        pairs = getaddresses([value])
        if pairs and all("@" in address for _, address in pairs):
            return [
                Person(decode_header(name).strip("\"' "), decode_header(address)) for name, address in pairs
            ]
    # It breaks the rules, as "Li, Na <li@a.cn>" does, or is encoded as a whole.
    return [person_in(decode_header(value))]


def person_in(text: str) -> Person:
    """Return the one person that a text names, with or without an address in angle brackets."""
    found = _NAMED_ADDRESS.fullmatch(text)
    return Person(found[1].strip("\"' "), found[2]) if found else Person(text, "")


def day_sent(headers: Message) -> date | None:
    """Return the day of the Date header in its own zone, or else the day on which a server first took the mail."""
    stamps = [each.rpartition(";")[2] for each in reversed(headers.get_all("received", []))]
    for text in (headers.get("date", ""), *stamps):
        with suppress(ValueError, OverflowError):
            if parsed := parsedate_tz(text):
                return date(*parsed[:3])
        if found := find_date(text):
            return found[0]
    return None

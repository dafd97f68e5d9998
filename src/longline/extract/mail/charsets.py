"""Decoding the text of mail, whose charset labels are often missing or wrong."""

import re
from base64 import b64decode
from binascii import a2b_qp
from contextlib import suppress
from itertools import groupby

from longline.decoding import decode, decode_with_name, decode_words

ENOUGH_TO_DETECT = 200  # bytes outside ASCII

_SAYS_NOTHING = ("", "us-ascii", "ascii")
_ONLY_IN_MAIL = {
    "utf-7": "utf-7",
    "unicode-1-1-utf-7": "utf-7",
    "hz-gb-2312": "hz",
    "iso-2022-kr": "iso2022_kr",
}
_ASCII = bytes(range(128))
_THREE_BYTES_IN_UTF8 = re.compile("[\u0800-\U0010ffff]")
_WORD = r"=\?([^?\s*]+)(?:\*[^?\s]*)?\?([bq])\?([^?]*)\?="
_ENCODED_WORD = re.compile(_WORD, re.IGNORECASE)
_ENCODED_RUN = re.compile(rf"{_WORD}(?:\s*{_WORD})*+", re.IGNORECASE)
_NOT_BASE64 = bytes(byte for byte in range(256) if not re.match(rb"[A-Za-z0-9+/=]", bytes([byte])))


def decode_text(data: bytes, label: str = "") -> str:
    """Decode text by its label, unless the bytes belie that."""
    label = label.strip().lower()
    if label in _ONLY_IN_MAIL:  # browsers have dropped these
        return data.decode(_ONLY_IN_MAIL[label], "replace")
    with suppress(UnicodeDecodeError):
        # A word of GBK, such as 通知, may be valid UTF-8 by chance, but not with such characters.
        if _THREE_BYTES_IN_UTF8.search(text := data.decode("utf-8-sig")):
            return text
    if label in _SAYS_NOTHING:
        return _detected(data)
    text = decode(data, f"text/plain; charset={label}")
    return min(text, _detected(data), key=_badness) if _is_mostly_lost(text) else text


def _is_mostly_lost(text: str) -> bool:
    lost = text.count("\ufffd")
    return lost > 1 and 10 * lost > len(text) - len(text.encode("ascii", "ignore"))


def _badness(text: str) -> int:
    return text.count("\ufffd")


def _detected(data: bytes) -> str:
    encoding, text = decode_with_name(data, None, "")
    is_sure = encoding.startswith("big5") or len(data.translate(None, _ASCII)) >= ENOUGH_TO_DETECT
    return text if is_sure else decode_words(data)


def decode_header(value: str) -> str:
    """Return a header's value on one line, with its encoded words (RFC 2047) decoded."""
    return " ".join(_ENCODED_RUN.sub(_decode_run, value).split())


def _decode_run(run: re.Match[str]) -> str:
    """Decode neighbouring words together, since mailers cut them in the middle of a character."""
    texts = []
    for label, words in groupby(_ENCODED_WORD.findall(run[0]), key=lambda word: word[0].lower()):
        data = b"".join(
            from_base64(text.encode()) if coding in "bB" else a2b_qp(text.encode(), header=True)
            for _, coding, text in words
        )
        # Each word of ISO 2022 ends in an escape, and two escapes in a row are an error.
        texts.append(decode_text(data.replace(b"\x1b(B\x1b", b"\x1b"), label))
    return "".join(texts)


def from_base64(data: bytes) -> bytes:
    """Decode base64 that may be cut short, lack its padding, or be padded on every line."""
    pieces = filter(None, data.translate(None, _NOT_BASE64).split(b"="))
    return b"".join(b64decode((piece[:-1] if len(piece) % 4 == 1 else piece) + b"==") for piece in pieces)

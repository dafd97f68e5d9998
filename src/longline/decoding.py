"""Bytes to text, as a browser would decode them."""

from w3lib.encoding import html_to_unicode

# For what has no web address. It only tips the guess: a few Chinese words are too little to tell GBK from Korean.
_HINT = "http://files.cn/"


def decode(data: bytes, content_type: str | None = None, url: str = "") -> str:
    return decode_with_name(data, content_type, url)[1]


def decode_with_name(data: bytes, content_type: str | None, url: str) -> tuple[str, str]:
    """The encoding, and the text."""
    return html_to_unicode(content_type, data, url=url if url.startswith("http") else _HINT)

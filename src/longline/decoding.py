"""Bytes to text, as a browser would decode them."""

from w3lib.encoding import html_to_unicode


def decode(data: bytes, content_type: str | None = None, url: str = "") -> str:
    return decode_with_name(data, content_type, url)[1]


def decode_with_name(data: bytes, content_type: str | None, url: str) -> tuple[str, str]:
    """The encoding, and the text."""
    return html_to_unicode(content_type, data, url=url if url.startswith("http") else None)


def decode_words(data: bytes) -> str:
    """For names and settings. A word or two cannot tell GBK from Korean, so they are read as on a .cn site."""
    return decode(data, url="http://words.cn/")

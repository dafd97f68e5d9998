"""Tests that tell whether a string from a script or an attribute is an address worth asking for."""

import re

from longline.extract.scripts.values import HOLE
from longline.urls import MAX_URL_LENGTH

_UNFINISHED = re.compile(rf"[{HOLE}<>{{}}\n]|^(?:#|(?!https?:)[a-z]+:)|\bundefined\b", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:https?:/|\.{0,2})/|\?\w+=|[\w%-]+(?:/[\w%.-]|\.\w{2,6}\?)", re.IGNORECASE)
_PAGE = re.compile(r"\.[sjx]?html?(?:$|[?#])", re.IGNORECASE)
_PROGRAM = re.compile(r"\.(?:aspx?|jspx?|php|do|action)$", re.IGNORECASE)
_DATA_OR_MEDIA = re.compile(
    r"\bapi\b|ajax|json|\.(?:ashx|asmx|js|css|jpe?g|png|gif|webp|svg|mp[34]|m3u8|flv|swf)\b", re.IGNORECASE
)


def is_whole(url: str) -> bool:
    """Return whether a string that is used as an address is a web address with no part missing."""
    return 0 < len(url) <= MAX_URL_LENGTH and not _UNFINISHED.search(url)


def is_address(text: str) -> bool:
    """Return whether a string, whose use is unknown, has the form of a page's address."""
    if not is_whole(text) or " " in text or _DATA_OR_MEDIA.search(text) or text.replace("/", "").isdigit():
        return False
    return bool(_ADDRESS.match(text) or _PAGE.search(text) or _PROGRAM.search(text))


def is_static_page(text: str) -> bool:
    """Return whether a string is the address of an HTML file, which is safe to ask for whatever its use."""
    return is_address(text) and bool(_PAGE.search(text))

"""Addresses: resolved as a browser would, and compared by a normalised key."""

import json
import re
from hashlib import blake2b
from urllib.parse import quote, unquote

from ada_url import join_url, normalize_url

MAX_URL_LENGTH = 4096

_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_PATH_SESSION = re.compile(r";jsessionid=[^/?;]*", re.IGNORECASE)
# Parameters that name the visitor or the campaign, never the page.
_VISITOR_PARAMETER = re.compile(
    r"(?:jsessionid|phpsessid|aspsessionid\w*|utm_\w+|gclid|fbclid|spm)=", re.IGNORECASE
)
_NUMBER = re.compile(r"(?<![%\d])(?<!%[0-9A-Fa-f])\d+")
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.IGNORECASE)


def resolve(base: str, reference: str, encoding: str = "utf-8") -> str | None:
    """The web address that `reference` names on the page `base`, or None if it names none."""
    reference = reference.partition("#")[0]
    if "?" in reference and not reference.isascii() and not encoding.startswith("utf"):
        # Browsers send the path in UTF-8 but the query in the page's own charset.
        path, _, query = reference.partition("?")
        reference = path + "?" + _NON_ASCII.sub(lambda found: _escape(found[0], encoding), query)
    try:
        url = join_url(base, reference)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")) or len(url) > MAX_URL_LENGTH:
        return None
    scheme, _, authority, path = url.split("/", 3)
    return f"{scheme}//{authority.rpartition('@')[2]}/{path}" if "@" in authority else url


def _escape(character: str, encoding: str) -> str:
    return quote(character, safe="", encoding=encoding, errors="xmlcharrefreplace")


def parse_typed(text: str) -> str:
    """The address that a person means by `text`. Raises ValueError with the cause."""
    text = text.strip()
    try:
        url = normalize_url(text if _HAS_SCHEME.match(text) else f"http://{text}")
    except ValueError:
        url = ""
    if not url.startswith(("http://", "https://")) or text.startswith(("/", ".")):
        raise ValueError(f"{text!r} is not a web address such as https://port.example/")
    if "@" in host_of(url):
        raise ValueError("an address may not hold a user name or password, which results would show")
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"an address may be {MAX_URL_LENGTH:,} characters long")
    return url.partition("#")[0]


def page_key(url: str) -> str:
    """Equal for addresses of one page. It is compared, never requested."""
    if "%" in url:
        url = _ESCAPE.sub(_normalise_escape, url)
    if ";" in url:
        url = _PATH_SESSION.sub("", url)
    path, _, query = url.partition("?")
    if not query:
        return path
    parameters = [part for part in query.split("&") if part and not _VISITOR_PARAMETER.match(part)]
    parameters.sort(key=lambda part: part.partition("=")[0])
    return f"{path}?{'&'.join(parameters)}" if parameters else path


def _normalise_escape(found: re.Match[str]) -> str:
    character = chr(int(found[0][1:], 16))
    return character if _UNRESERVED.match(character) else found[0].upper()


def page_id(topic_id: int, url: str) -> int:
    """A page's 63-bit number. Being a hash, it lets links be stored without a look-up."""
    return hash63(f"{topic_id} {page_key(url)}".encode())


def hash63(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 1


def fingerprint(*values: object) -> int:
    """A hash of anything that JSON can hold."""
    return hash63(json.dumps(values).encode())


def host_of(url: str) -> str:
    """The host with its port, if that is not the default: the unit of politeness."""
    return url.split("/", 3)[2]


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def hostname_of(url: str) -> str:
    host = host_of(url)
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0].rstrip(".")


def site_of(url: str) -> str:
    return hostname_of(url).removeprefix("www.")


def pattern_of(url: str) -> str:
    """What the addresses in one part of a site share: the folder, or the script, less its numbers."""
    path, asks, _ = url.split("/", 3)[3].partition("?")
    return f"{host_of(url)}/{_NUMBER.sub('N', path if asks else path[: path.rfind('/') + 1])}{asks}*"


def readable(url: str) -> str:
    """The address with its escapes spelled out, where they make printable text."""
    decoded = unquote(url)
    return decoded if decoded.isprintable() and "\ufffd" not in decoded else url

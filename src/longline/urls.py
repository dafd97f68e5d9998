"""URLs: how they are resolved (as in a browser), normalised for comparison, hashed and taken apart."""

import json
import os
import re
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from urllib.parse import quote, unquote

from ada_url import join_url, normalize_url

from longline.decoding import decode_words
from longline.messages import Message
from longline.model import is_web_page

MAX_URL_LENGTH = 4096
# Hosts and URL patterns are keys in the database, which limits a key's length.
MAX_HOST_LENGTH = 500
MAX_PATTERN_LENGTH = 500
URL_CACHE_SIZE = 10_000  # the caches' size: most links are in a site's menus, and repeat on every page

_NON_ASCII = re.compile(r"[^\x00-\x7f]")
# Every escape except those of non-ASCII bytes in capitals, which are normal already.
_UNNORMALISED_ESCAPE = re.compile(r"%(?![89A-F][0-9A-F])[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_PATH_SESSION = re.compile(r";jsessionid=[^/?;]*", re.IGNORECASE)
# Parameters that name the visitor or the campaign, never the page.
_TRACKING_PARAMETER = re.compile(
    r"(?:jsessionid|phpsessid|aspsessionid\w*|utm_\w+|gclid|fbclid|spm)=", re.IGNORECASE
)
_NUMBER = re.compile(r"(?<![%\d])(?<!%[0-9A-Fa-f])\d+")
_NUMBERS = re.compile(r"\d[\d/_-]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_ROOTED_OR_ABSOLUTE = re.compile(r"/|https?://")
# A fragment that names a page of a single-page app, and not a place in a text.
_ROUTE = re.compile(r"!?/[^?#]")
_LIKELY_ROUTE = re.compile(
    rf"{_ROUTE.pattern}|[\w-]+[/?].|(?:list|item|id)=."
)  # enough where a person types it
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.IGNORECASE)


def resolve(base: str, reference: str, encoding: str = "utf-8") -> str | None:
    """Return the absolute http(s) URL of `reference` on the page `base`, or None if it has none.

    A user name or password is dropped, and so is a fragment unless it is a route. `encoding` is the page's
    charset.
    """
    if "#" in reference:
        reference = _without_place(reference)
    # Most references depend only on the base's origin, so one cached answer serves all of a site's pages.
    if (
        _ROOTED_OR_ABSOLUTE.match(reference)
        and len(reference) <= MAX_URL_LENGTH
        and base.startswith(("http://", "https://"))
    ):
        return _resolve_cached(origin_of(base), reference, encoding)
    return _resolve(base, reference, encoding)


def resolve_with_fragment(base: str, reference: str) -> str | None:
    """Return what `resolve` does, but keep any fragment, for a link that is known to lead to another page."""
    return _resolve(base, reference.removesuffix("#"), "utf-8")


def _without_place(url: str, route: re.Pattern[str] = _ROUTE) -> str:
    """Drop a fragment that only names a place in the page."""
    document, _, fragment = url.partition("#")
    return url if route.match(fragment) else document


def without_fragment(url: str) -> str:
    """Return the URL as a server is asked for it."""
    return url.partition("#")[0]


def _resolve(base: str, reference: str, encoding: str) -> str | None:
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
    if len(authority) > MAX_HOST_LENGTH:
        return None
    return f"{scheme}//{authority.rpartition('@')[2]}/{path}" if "@" in authority else url


_resolve_cached = lru_cache(URL_CACHE_SIZE)(_resolve)


def _escape(character: str, encoding: str) -> str:
    return quote(character, safe="", encoding=encoding, errors="xmlcharrefreplace")


def parse_typed(text: str) -> str:
    """Return the web URL that a person means by `text`. Raises ValueError with the cause."""
    text = text.strip()
    try:
        url = normalize_url(text if _HAS_SCHEME.match(text) else f"http://{text}")
    except ValueError:
        url = ""
    if (
        not url.startswith(("http://", "https://"))
        or text.startswith(("/", "."))
        or len(hostname_of(url)) > MAX_HOST_LENGTH
    ):
        raise ValueError(
            Message("url-invalid", "{text!r} is not a web address such as https://port.example/", text=text)
        )
    if "@" in host_of(url):
        raise ValueError(
            Message(
                "url-has-credentials",
                "an address may not hold a user name or password, which results would show",
            )
        )
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(
            Message("url-too-long", "an address may be {limit:,} characters long", limit=MAX_URL_LENGTH)
        )
    return _without_place(url, _LIKELY_ROUTE)


def file_url(path: Path) -> str:
    """Return a path's file:// URL, left unescaped so that it ends with the file's name.

    A name in a charset other than the system's is decoded.
    """
    posix = path.as_posix()
    if _UNDECODED.search(posix):
        posix = "/".join(decode_words(os.fsencode(part)) for part in posix.split("/"))
    return f"file://{'' if posix.startswith('/') else '/'}{posix}"


def path_in(url: str) -> str:
    """Return the path in a URL that `file_url` made, or any other URL as it is."""
    path = url.removeprefix("file://")
    return path[1:] if path.startswith("/") and Path(path[1:]).drive.endswith(":") else path


def url_of(named: str, must_exist: bool = True) -> str:
    """Return the URL that a person means by a URL or a path. Raises ValueError with the cause."""
    if named.startswith(("file:", "db:")) or ("!/" in named and "://" in named):
        return named
    outer, *inside = re.split(r"(!/|#)", named, maxsplit=1)
    for path, rest in ((Path(named), ""), (Path(outer), "".join(inside))):
        if "://" not in named and os.path.exists(path.expanduser()):  # noqa: PTH110 (too long a name is no error)
            return file_url(path.expanduser().resolve()) + rest
    if named.lower().startswith(("http://", "https://", "www.")):
        return parse_typed(named)
    if must_exist:
        raise ValueError(
            Message(
                "url-nor-file",
                "{name} is neither a file here nor an address that starts with http:// or https://",
                name=named,
            )
        )
    return file_url(Path(named).expanduser().resolve())


def url_or_host(named: str) -> str:
    """Return the URL that a person means by a URL, a path, or a bare host such as port.example/news."""
    try:
        return url_of(named)
    except ValueError:
        is_path = named.startswith(("/", ".", "~")) or Path(named).is_absolute()
        return url_of(named, must_exist=False) if is_path else parse_typed(named)


def page_key(url: str) -> str:
    """Return a normalised form that is equal for all spellings of one page's URL.

    It is only compared, never requested.
    """
    if not is_web_page(url):
        return url
    if "%" in url:
        url = _UNNORMALISED_ESCAPE.sub(_normalise_escape, url)
    if ";" in url:
        url = _PATH_SESSION.sub("", url)
    path, _, query = url.partition("?")
    if not query:
        return path
    parameters = [part for part in query.split("&") if part and not _TRACKING_PARAMETER.match(part)]
    parameters.sort(key=lambda part: part.partition("=")[0])
    return f"{path}?{'&'.join(parameters)}" if parameters else path


def _normalise_escape(found: re.Match[str]) -> str:
    character = chr(int(found[0][1:], 16))
    return character if _UNRESERVED.match(character) else found[0].upper()


@lru_cache(URL_CACHE_SIZE)
def page_id(topic_id: int, url: str) -> int:
    """Return a page's 63-bit id. It is a hash, so that links can be stored without a look-up."""
    return hash63(f"{topic_id} {page_key(url)}".encode())


def hash63(data: bytes) -> int:
    """Return a stable hash that fits a signed 64-bit column and is never negative."""
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 1


def fingerprint(*values: object) -> int:
    """Return a stable hash of any values that JSON can hold."""
    return hash63(json.dumps(values).encode())


def host_of(url: str) -> str:
    """Return the host, with its port unless that is the default. This is the unit of politeness."""
    return url.split("/", 3)[2]


@lru_cache(256)
def origin_of(url: str) -> str:
    """Return the scheme, host and port, with no trailing slash."""
    return "/".join(url.split("/", 3)[:3])


def hostname_of(url: str) -> str:
    """Return the host without its port, a trailing dot, or the brackets of an IPv6 address."""
    host = host_of(url)
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0].rstrip(".")


def site_of(url: str) -> str:
    """Return the host name without a leading "www.", which names the same site."""
    return hostname_of(url).removeprefix("www.")


def pattern_of(url: str) -> str:
    """Return what the URLs in one part of a site share: the folder or script, with N for each number."""
    path, question_mark, _ = f"{url}/".split("/", 3)[3][:-1].partition("?")
    shared = path if question_mark else path[: path.rfind("/") + 1]
    return f"{host_of(url)}/{_NUMBER.sub('N', shared)[:MAX_PATTERN_LENGTH]}{question_mark}*"


def series_of(url: str) -> str:
    """Return what the pages of one list or calendar share: the path, with N for each run of numbers."""
    return _NUMBERS.sub("N", url.partition("?")[0].removeprefix(origin_of(url)))


def readable(url: str) -> str:
    """Return the URL with its percent escapes decoded, if they make printable text."""
    if "%" not in url or not url.startswith("http"):
        return url
    decoded = unquote(url)
    return decoded if decoded.isprintable() and "\ufffd" not in decoded else url

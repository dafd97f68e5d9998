"""The crawler's cookie jar, which keeps a site in the language that its seeds are in."""

import re
from collections.abc import Collection, Sequence

import aiohttp
from yarl import URL

_TAG = (
    r"(?:en|zh|cn|tw|hk|tc|sc|ja|jp|ko|kr|fr|de|es|ru|pt|ar|it|nl|vi|th)(?:[-_][a-z]{2,4}){0,2}"
    r"|eng(?:lish)?|chinese|big5|gb2312|ch[st]"
)
_NAME = r"lang(?:uage)?|locale|culture|i18n|lng"
_LANGUAGE_COOKIE = re.compile(rf'[^=;]*(?:{_NAME})[^=;]*=|[^=;]+="?(?:{_TAG})"?\s*(?:;|$)', re.IGNORECASE)
_SWITCH = re.compile(rf"(?:{_NAME})(?![a-z])|=(?:{_TAG})(?:&|$)|/(?:{_TAG})$", re.IGNORECASE)


class CookieJar(aiohttp.CookieJar):
    """A jar that takes a cookie which chooses a language only from a seed, or on the way to a site's first page."""

    def __init__(self, seeds: Collection[str], is_signed_in: bool) -> None:
        # unsafe=True only means that hosts named by their IP address keep cookies too.
        super().__init__(unsafe=True, quote_cookie=False)
        self._seeds = frozenset(seeds)
        self._is_signed_in = is_signed_in
        self._entered: set[str | None] = set()  # the hosts that have shown a page

    def update_cookies_from_headers(self, headers: Sequence[str], response_url: URL) -> None:
        super().update_cookies_from_headers(
            [each for each in headers if not _LANGUAGE_COOKIE.match(each)], response_url
        )

    def note(self, response: aiohttp.ClientResponse) -> None:
        """Take a response's choice of a language, or undo it."""
        url, is_redirect = response.url, 300 <= response.status < 400 and response.status != 304
        is_switch = is_redirect and _SWITCH.search(url.path_qs) is not None
        is_gate = is_redirect and not is_switch and url.host not in self._entered
        if is_gate or str(url) in self._seeds:
            choices = list(filter(_LANGUAGE_COOKIE.match, response.headers.getall("Set-Cookie", ())))
            super().update_cookies_from_headers(choices, url)
        elif is_switch and not self._is_signed_in and url.host and _sends_back(response):
            self.clear_domain(url.host)  # the server may have noted the choice in its session
        if response.status == 200 and response.content_type == "text/html":
            self._entered.add(url.host)


def _sends_back(response: aiohttp.ClientResponse) -> bool:
    """Return whether a redirect leads to an address that names no language, so that only a session can hold it."""
    return _SWITCH.search(response.headers.get("Location", "").split("//", 1)[-1]) is None

"""A page's other versions: its translations, and the copies that are made for phones or for printing."""

import re

from longline.extract.parsed_page import ParsedPage
from longline.model import Link, is_web_page
from longline.urls import page_key, resolve

MAX_TRANSLATIONS = 50

_FRONT_PAGE = re.compile(r"https?://[^/]+/(?:(?:index|default)\.\w+)?")
_VARIANT_URL = re.compile(
    r"//(?:m|wap|3g|mobile|amp)\.|(?<!/)/(?:m|wap|3g|mobile|amp|print|printable)(?:[/.?]|$)|[_.-](?:print|amp|wap)\.\w+$"
    r"|[?&](?:(?:is_?)?(?:print|printable|mobile|amp)(?:=(?:1|true|yes)|(?=&|$))|\w+=(?:print|mobile|wap|amp))(?:&|$)",
    re.IGNORECASE,
)


def is_variant(parsed: ParsedPage) -> bool:
    """Return whether a page is a lesser version of another, by the main URL that it names or else by its own."""
    if not is_web_page(url := parsed.url):
        return False
    named = (href for kinds, href, _ in parsed.declared_links if "canonical" in kinds)
    canonical = next((resolve(parsed.base, href, parsed.encoding) for href in named), None)
    # Many sites name their front page as the main URL of every page.
    if (
        canonical
        and not _FRONT_PAGE.fullmatch(canonical)
        and _without_scheme(canonical) != _without_scheme(url)
    ):
        return True
    return _VARIANT_URL.search(url) is not None


def _without_scheme(url: str) -> str:
    return page_key(url).partition("//")[2]


def translations(parsed: ParsedPage, known: list[Link]) -> list[Link]:
    """Return the links to the translations that a page declares, apart from those among `known`."""
    hrefs = [href for kinds, href, language in parsed.declared_links if language and "alternate" in kinds]
    taken = {parsed.url, *(link.url for link in known)} if hrefs else ()
    urls = dict.fromkeys(resolve(parsed.base, href, parsed.encoding) for href in hrefs[:MAX_TRANSLATIONS])
    return [Link(url, "", in_menu=True) for url in urls if url and url not in taken]

"""A page's other versions: its translations, and the copies that are made for phones or for printing."""

import re

from longline.extract.parsed_page import ParsedPage
from longline.model import Link
from longline.urls import page_key, resolve

MAX_TRANSLATIONS = 50

_VARIANT_URL = re.compile(
    r"//(?:m|wap|3g|mobile|amp)\.|(?<!/)/(?:m|wap|3g|mobile|amp|print|printable)(?:[/.?]|$)|[_.-](?:print|amp|wap)\.\w+$"
    r"|[?&](?:(?:is_?)?(?:print|printable|mobile|amp)(?:=(?:1|true|yes)|(?=&|$))|\w+=(?:print|mobile|wap|amp))(?:&|$)",
    re.IGNORECASE,
)


def is_variant(url: str, canonical: str | None) -> bool:
    """Return whether a page is a lesser version of another, by the main URL that it names or else by its own."""
    if canonical and page_key(canonical).partition("//")[2] != page_key(url).partition("//")[2]:
        return True
    return _VARIANT_URL.search(url) is not None


def translations(parsed: ParsedPage, known: list[Link]) -> list[Link]:
    """Return the links to the translations that a page declares, apart from those among `known`."""
    nodes = parsed.tree.css("link[hreflang][href][rel~=alternate i]")[:MAX_TRANSLATIONS]
    if not nodes:
        return []
    taken = {parsed.url, None, *(link.url for link in known)}
    urls = dict.fromkeys(
        resolve(parsed.base, node.attributes["href"] or "", parsed.encoding) for node in nodes
    )
    return [Link(url, "", in_menu=True) for url in urls if url and url not in taken]

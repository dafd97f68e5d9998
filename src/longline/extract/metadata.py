"""The metadata that a page declares in meta tags and JSON-LD, including its robots directives."""

import html
import json
import re
from collections.abc import Iterable
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from longline.model import Response

ROBOT_NAME = "longline"

_KEYWORD_SEPARATOR = re.compile(r"[,，、;；|]")
_DIRECTIVE = re.compile(r"[a-z_-]+")
_DIRECTIVES_WITH_VALUES = ("max-", "unavailable_after")
_LINKED_DATES = ("datePublished", "dateCreated")
_NOT_THE_PAGE = frozenset("Comment Answer ImageObject Person Organization Book Movie".split())


class Metadata:
    """A page's declared values, by lower-case name. Those from JSON-LD have the prefix "ld:"."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._values: dict[str, list[str]] = {}
        for node in tree.tags("meta"):
            tag = node.attributes
            for kind in ("name", "property", "itemprop", "http-equiv"):
                if kind in tag:
                    self._add(tag[kind], tag.get("content"))
        for node in tree.css('script[type="application/ld+json"]'):
            for item in _linked_data(node.text()):
                self._add_linked_data(item)

    def _add_linked_data(self, item: dict[str, Any]) -> None:
        kind = _name_in(item.get("@type")) or ""
        if kind in _NOT_THE_PAGE:
            return
        self._add("ld:type", kind)
        if kind == "WebSite":
            self._add("ld:site", _name_in(item))
        elif kind == "WebPage":  # its date is when the template was made, if the article has another
            self._add("ld:pagePublished", _name_in(item.get("datePublished")))
        for key in ("headline", "author", *(() if kind.startswith("Web") else _LINKED_DATES)):
            self._add(f"ld:{key}", _name_in(item.get(key)))

    def _add(self, name: str | None, content: str | None) -> None:
        if name and content and (content := " ".join(content.split())):
            self._values.setdefault(name.strip().lower(), []).append(content)

    def all(self, *names: str) -> list[str]:
        """Return every value that is declared under any of `names`, in the order of the names."""
        return [value for name in names for value in self._values.get(name, ())]

    def first(self, *names: str) -> str:
        """Return the first value that is declared under any of `names`, or an empty string."""
        return next(iter(self.all(*names)), "")

    def keywords(self) -> list[str]:
        parts = _KEYWORD_SEPARATOR.split(self.first("keywords", "news_keywords", "dc.subject"))
        return list(dict.fromkeys(filter(None, map(str.strip, parts))))

    def robots(self, headers: list[str]) -> set[str]:
        """Return the robots directives for Longline, from meta tags and the X-Robots-Tag `headers`."""
        return _directives(self.all("robots", ROBOT_NAME) + list(filter(_applies_to_longline, headers)))


def forbids_indexing(response: Response) -> bool:
    """Return whether a response's X-Robots-Tag headers ask Longline not to index it."""
    return "noindex" in _directives(filter(_applies_to_longline, response.all_headers("x-robots-tag")))


def _directives(declared: Iterable[str]) -> set[str]:
    directives = {part for value in declared for part in re.split(r"[,;\s]+", _without_values(value))}
    return directives | {"noindex", "nofollow"} if "none" in directives else directives


def _applies_to_longline(header: str) -> bool:
    prefix, colon, _ = header.strip().lower().partition(":")
    names_a_robot = colon and _DIRECTIVE.fullmatch(prefix) and not prefix.startswith(_DIRECTIVES_WITH_VALUES)
    return not names_a_robot or prefix == ROBOT_NAME


def _without_values(declared: str) -> str:
    # "max-image-preview: none" must not read as "none".
    return re.sub(r"max-[a-z-]+\s*:\s*\S+?(?=,|\s|$)|:", " ", declared.lower())


def _linked_data(source: str) -> list[dict[str, Any]]:
    try:
        data = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return []
    items = data.get("@graph", [data]) if isinstance(data, dict) else data
    outer = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    return outer + [inner for item in outer if isinstance(inner := item.get("mainEntity"), dict)]


def _name_in(value: Any) -> str | None:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("name")
    # JSON can spell half a surrogate pair, which no encoding can store.
    return html.unescape(value).encode(errors="ignore").decode() if isinstance(value, str) else None

"""Filling in the placeholders of a recipe's addresses and requests."""

import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from urllib.parse import quote, quote_plus, unquote

from longline.errors import SourceError
from longline.messages import Message
from longline.model import Request
from longline.settings.lists import PLACEHOLDER, REQUEST_VALUE, RequestRecipe
from longline.urls import origin_of, resolve, site_of, without_fragment

_FORM = "application/x-www-form-urlencoded"
_KEPT_IN_PATH = "/:?&=#%@+,;~!$'()*"
_DIRECTIVE = re.compile(r"%(?P<unpadded>-)?(?P<letter>[_0EO]*.)")


class RecipeError(SourceError):
    """A response is not what its recipe describes. `fields` are those that it does have, to help mend the recipe."""

    def __init__(self, reason: Message, fields: dict[str, str] | None = None) -> None:
        super().__init__(reason)
        self.fields = fields or {}


@dataclass(frozen=True, slots=True)
class Values:
    """What the placeholders stand for in one request or link."""

    fields: Mapping[str, str] = field(default_factory=dict)  # of an item
    number: int = 1  # of the list's page
    cursor: str = ""
    zone: tzinfo | None = None
    cookies: Mapping[str, str] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)  # the hidden fields and metas of the list's page

    def get(self, name: str) -> str | None:
        """Return a placeholder's value, or None if the text in the braces is no placeholder."""
        if name in self.fields or not (found := REQUEST_VALUE.fullmatch(name)):
            return self.fields.get(name)
        kind, _, key = name.partition(":")
        if name.startswith("page"):
            return str(self.number * int(found["step"] or 1) + int(found["offset"] or 0))
        if name.startswith("today"):
            day = datetime.now(self.zone) + timedelta(int(found["days"] or 0))
            return _DIRECTIVE.sub(lambda each: _written(day, each), found["format"] or "%Y-%m-%d")
        if kind in ("cookie", "input"):
            return unquote(self.cookies.get(key, "")) if kind == "cookie" else self.inputs.get(key, "")
        return self.cursor if name == "cursor" else str(int(time.time() * 1000))


def _written(day: datetime, directive: re.Match[str]) -> str:
    """Write one part of a date. Windows' strftime takes neither Chinese nor the - that leaves zeros out."""
    written = day.strftime(f"%{directive['letter']}")
    return written.lstrip("0 ") or "0" if directive["unpadded"] else written


def fill(template: str, values: Values, escape: Callable[[str], str] = str) -> str:
    """Replace each placeholder with its escaped value. Other text in braces stays, as JSON's must."""
    return PLACEHOLDER.sub(
        lambda found: found[0] if (value := values.get(found[1])) is None else escape(value), template
    )


def fill_address(template: str, values: Values) -> str:
    """Fill in a URL. A value in its query is escaped whole, and one before that may be a path or a URL."""
    path, mark, query = template.partition("?")
    return (
        fill(path, values, lambda value: quote(value, _KEPT_IN_PATH))
        + mark
        + fill(query, values, lambda value: quote(value, ""))
    )


def escape_in_json(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)[1:-1]


def request_from(recipe: RequestRecipe, page: str, values: Values) -> Request:
    """Return a recipe's request as the page at `page` would send it."""
    if (url := resolve(page, fill_address(recipe.url or page, values))) is None:
        raise RecipeError(Message("recipe-no-url", "its `url` gives no web address"))
    method = recipe.method or ("GET" if recipe.body is None else "POST")
    headers = {"referer": without_fragment(page) if site_of(url) == site_of(page) else f"{origin_of(page)}/"}
    if method == "POST":
        is_json = (recipe.body or "").lstrip().startswith(("{", "["))
        headers |= {"origin": origin_of(page), "content-type": "application/json" if is_json else _FORM}
    headers |= {name.lower(): " ".join(fill(value, values).split()) for name, value in recipe.headers.items()}
    kind = headers.get("content-type", "")
    escape = escape_in_json if "json" in kind else quote_plus if _FORM in kind else str
    body = fill(recipe.body or "", values, escape).encode(errors="replace") if method == "POST" else None
    return Request(url, method, headers, body)

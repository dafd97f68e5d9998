"""Making a page out of the data from which a single-page app would build one of its articles."""

import html
import re
from collections.abc import Mapping
from datetime import date, tzinfo
from typing import Any, NamedTuple

from longline.extract.names import names_a_file
from longline.gather.recipes.records import (
    Fields,
    data_in,
    day_in,
    fields_of,
    has_markup,
    nodes_in,
    plain_text,
    text_at,
    values_at,
)
from longline.gather.recipes.templates import RecipeError, Values, fill_address
from longline.messages import Message
from longline.model import Item, Response
from longline.settings.lists import PLACEHOLDER, ArticleRecipe

MAX_FILE_NAME_LENGTH = 500

# An item's record has these beside the fields that its request needs. No path can be spelled so.
TITLE, DATE, MARKUP = ".title", ".date", ".markup"

_NAME_FIELD = re.compile(r"name|title|label", re.IGNORECASE)
_ADDRESS_FIELD = re.compile(r"url|path|href|link|src", re.IGNORECASE)


class Attachment(NamedTuple):
    """A file that an article's data names."""

    name: str
    fields: Fields
    address: str | None  # if one of its fields looks like one


def record_for_article(recipe: ArticleRecipe, record: Any, item: Item, zone: tzinfo | None) -> dict[str, str]:
    """Return what must be kept of a list's record for its article to be made later."""
    known = {TITLE: item.title, DATE: date.fromordinal(item.day).isoformat() if item.day else ""}
    if recipe.url is None:
        return {MARKUP: _markup(recipe, record, known, zone)}
    fields = fields_of(record)
    named = (name for template in recipe.templates for name in PLACEHOLDER.findall(template))
    return known | {name: fields[name] for name in named if name in fields}


def article_markup(
    recipe: ArticleRecipe, response: Response, record: Mapping[str, str], zone: tzinfo | None
) -> str:
    """Return the page for an article's response. Raises RecipeError if that holds no article."""
    data = data_in(response)
    if data is None and not recipe.text and has_markup(response.text):
        return _page(record[TITLE], record[DATE], response.text)
    if not any(values_at(data, path) for path in (recipe.title, *recipe.text) if path):
        raise RecipeError(
            Message("recipe-no-article", "the answer holds no article where its list's recipe says")
        )
    return _markup(recipe, data, record, zone)


def attachments_in(data: Any) -> list[Attachment]:
    """Return the files that some data names, other than in links within its text."""
    found = []
    nodes = dict(nodes_in(data))
    for holder in dict.fromkeys(
        path.rpartition(".")[0] if isinstance(nodes[path.rpartition(".")[0]], dict) else path
        for path, value in nodes.items()
        if _names_file(value) and path.rpartition(".")[0] in nodes
    ):
        node = nodes[holder]
        fields = fields_of(
            {key: value for key, value in node.items() if not isinstance(value, dict | list)}
            if isinstance(node, dict)
            else node
        )
        names = [value for value in fields.values() if _names_file(value)]
        addresses = [
            value
            for key, value in fields.items()
            if "/" in value and (value in names or _ADDRESS_FIELD.search(key))
        ]
        addresses.sort(key=lambda value: value not in names)
        labels = [value for key, value in fields.items() if _NAME_FIELD.search(key)]
        name = next((each for each in (*names, *labels) if "/" not in each), "")
        found.append(Attachment(name, fields, next(iter(addresses), None)))
    return found


def _names_file(value: object) -> bool:
    return (
        isinstance(value, str)
        and len(value) <= MAX_FILE_NAME_LENGTH
        and "<" not in value
        and names_a_file(value)
    )


def _markup(recipe: ArticleRecipe, data: Any, known: Mapping[str, str], zone: tzinfo | None) -> str:
    texts = [
        text for path in recipe.text for value in values_at(data, path) for text in fields_of(value).values()
    ]
    body = [*map(_as_markup, texts)]
    for name, fields, address in attachments_in(data):
        if recipe.file_link and all(map(fields.get, PLACEHOLDER.findall(recipe.file_link))):
            address = fill_address(recipe.file_link, Values(fields))
        link = f'<a href="{html.escape(address)}">' if address else "<a>"
        body.append(f"<p>{link}{html.escape(name)}</a></p>")
    day = day_in(text_at(data, recipe.date), zone)
    return _page(
        plain_text(text_at(data, recipe.title)) or known[TITLE],
        day.isoformat() if day else known[DATE],
        "".join(body),
    )


def _as_markup(text: str) -> str:
    text = html.unescape(text) if text.lstrip().startswith("&lt;") else text
    return (
        f"<div>{text}</div>"
        if has_markup(text)
        else "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())
    )


def _page(title: str, day: str, body: str) -> str:
    title = html.escape(title)
    head = f'<title>{title}</title><meta name="ArticleTitle" content="{title}"><meta name="PubDate" content="{day}">'
    return f"<!doctype html><html><head>{head}</head><body><article><h1>{title}</h1><div>{body}</div></article></body></html>"

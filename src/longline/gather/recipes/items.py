"""Reading one page of a list's items out of a response, as its recipe says."""

from dataclasses import replace
from datetime import tzinfo
from typing import Any, NamedTuple

from selectolax.lexbor import SelectolaxError

from longline.extract.controls import is_pager
from longline.extract.html import built_page, read_html
from longline.extract.lists import dated_items, headline_items
from longline.gather.recipes.articles import record_for_article
from longline.gather.recipes.records import (
    Fields,
    data_in,
    day_in,
    fields_of,
    markup_of,
    nodes_in,
    plain_text,
    rows_in,
    text_at,
    values_at,
)
from longline.gather.recipes.templates import RecipeError, Values, fill_address
from longline.messages import Message
from longline.model import Item, Response
from longline.settings.lists import PLACEHOLDER, Recipe
from longline.urls import resolve_with_fragment

MAX_ITEMS = 50_000  # in one response, as in a sitemap

# Where a written recipe names no field, the first of these that the records have is taken.
_USUAL_LINKS = ("url", "link", "href", "a@href")
_USUAL_TITLES = ("title", "name", "subject", "a")


class NoItemsError(RecipeError):
    """The response is of the right kind, but lacks the place where its items should be."""


class Batch(NamedTuple):
    """What one response of a list holds."""

    items: list[Item]
    records: list[Fields]  # from which the items were made, in the same order; none if they are plain links
    cursor: str = ""
    total: int | None = None


def read_batch(recipe: Recipe, response: Response, zone: tzinfo | None) -> Batch:
    """Return the items in a list's response. Raises RecipeError if it is not as the recipe says."""
    data = data_in(response)
    is_in_cdata = not recipe.html and "<![CDATA[" in response.text
    is_markup = data is None or (is_in_cdata and not (recipe.items and values_at(data, recipe.items)))
    if is_markup and (recipe.html or "<" not in response.text) and response.body.strip():
        raise RecipeError(Message("recipe-not-data", "the answer is neither JSON nor XML nor HTML"))
    total = text_at(data, recipe.total)
    paging = text_at(data, recipe.cursor), int(total) if total.isdecimal() and len(total) < 10 else None
    if not (is_markup or recipe.html):
        return Batch(*_items_from(_records_at(data, recipe.items), recipe, zone), *paging)
    markup = markup_of(response.text if is_markup else text_at(data, recipe.html))
    if not recipe.items:
        return Batch(_linked_items(markup, replace(response, url=recipe.address)), [], *paging)
    try:
        rows = rows_in(markup, recipe.items)
    except SelectolaxError:
        rows = []  # `items` is a path, so JSON was expected
    if not rows and plain_text(markup):
        raise NoItemsError(
            Message("recipe-no-rows", "the answer is HTML with no {selector!r} in it", selector=recipe.items)
        )
    return Batch(*_items_from(rows, recipe, zone), *paging)


def _records_at(data: Any, path: str | None) -> list[Any]:
    if path is None:
        arrays = (
            value
            for _, value in nodes_in(data)
            if isinstance(value, list) and value and isinstance(value[0], dict)
        )
        return max(arrays, key=len, default=[])
    if not (values := values_at(data, path)):
        raise NoItemsError(
            Message("recipe-no-items-there", "the answer has nothing at {path!r}", path=path), fields_of(data)
        )
    # XML cannot tell an array of one from a record.
    return [record for value in values for record in (value if isinstance(value, list) else [value])]


def _items_from(records: list[Any], recipe: Recipe, zone: tzinfo | None) -> tuple[list[Item], list[Fields]]:
    items, used, lacking = [], [], None
    for record in records[:MAX_ITEMS]:
        fields = fields_of(record)
        link = recipe.link or next((f"{{{name}}}" for name in _USUAL_LINKS if name in fields), "{url}")
        if missing := [name for name in PLACEHOLDER.findall(link) if not fields.get(name)]:
            lacking = missing[0]
        elif url := resolve_with_fragment(recipe.address, fill_address(link, Values(fields))):
            title = plain_text(fields.get(recipe.title or next(filter(fields.get, _USUAL_TITLES), ""), ""))
            day = day_in(fields.get(recipe.date or "", ""), zone)
            item = Item(url, title, day.toordinal() if day else None)
            items.append(
                item._replace(
                    record=record_for_article(recipe.article, record, item, zone) if recipe.article else None
                )
            )
            used.append(fields)
    if lacking and not items:
        raise NoItemsError(
            Message(
                "recipe-no-link-field", "its items have no field {name!r} to make a link of", name=lacking
            ),
            fields_of(records[0]),
        )
    return items, used


def _linked_items(markup: str, response: Response) -> list[Item]:
    """Return the entries of a whole page or, of a fragment, every link but its pager's."""
    page = read_html(built_page(response, markup))
    if "<html" in markup[:2000].lower() or "<body" in markup.lower():
        return page.items or dated_items(page.links) or headline_items(page.links)
    links = [link for link in page.links if not (link.turns_page or is_pager(link.anchor))]
    return dated_items(links) or [Item(link.url, link.anchor) for link in links if link.anchor]

"""Learning one list's recipe from what the browser has seen of it, and proving the recipe over plain HTTP."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import ValidationError

from longline.errors import FetchError, UnreadableError
from longline.extract.html import built_page, is_html, read_html
from longline.extract.names import names_a_file
from longline.fetch.host import PageRequests
from longline.fetch.pacing import HostRestingError
from longline.fetch.results import FailedError
from longline.gather.explore.driver import Driver, Opened
from longline.gather.inference.alignment import link_template
from longline.gather.inference.articles import OpenedArticle, article_recipes, explains
from longline.gather.inference.requests import Context, paged_templates, request_keys
from longline.gather.inference.sources import ShownRow, Source, reading_keys
from longline.gather.recipes.articles import attachments_in
from longline.gather.recipes.items import read_batch
from longline.gather.recipes.records import Fields, data_in
from longline.gather.recipes.replay import Replay, first_turn
from longline.gather.recipes.templates import RecipeError
from longline.list_urls import has_own_page
from longline.model import Item, Request, Response, ScriptNeed
from longline.settings.lists import Recipe
from longline.urls import site_of

MIN_AGREEMENT = 0.8  # of a page's items that a replay must give: the list may move meanwhile
SAMPLE_ARTICLES = 2  # that are opened, which is enough to tell what differs between them
ITEMS_SEARCHED_FOR_FILES = 10


class Entry(NamedTuple):
    """One item of a list, as its response had it and as the browser showed it."""

    item: Item
    fields: Fields
    raw: Any
    row: ShownRow | None


@dataclass(slots=True)
class RecipeLearner:
    """Finds a recipe that gives the rows which one list has shown."""

    driver: Driver
    http: PageRequests
    context: Context
    page: str
    sources: Sequence[Source]
    opened: Mapping[ShownRow, Opened]

    def reader(self) -> Recipe | None:
        """Return a recipe that reads items out of the list's responses, though it cannot ask for them."""
        addresses = {row: each.url for row, each in self.opened.items()}
        keys = reading_keys(self.sources, addresses, self.page, self.context.zone)
        return _recipe(keys | {"page": self.page}) if keys else None

    async def learn(self, first_number: int) -> tuple[Recipe, list[Item]] | None:
        """Return a proven recipe with the items that it has given. The first source is page `first_number`."""
        if (reader := await asyncio.to_thread(self.reader)) is None:
            return None
        expected = [self._items(reader, source) for source in self.sources]
        for recipe in self._candidates(reader, first_number, len(expected[0])):
            if await self._is_proven(recipe, dict(enumerate(expected, first_number))):
                if (whole := await self._with_article(recipe)) is None:
                    return None
                return whole, [each.item for each in self.entries(whole)]
        return None

    def _items(self, recipe: Recipe, source: Source) -> list[Item]:
        with suppress(RecipeError):
            return read_batch(recipe, source.exchange.response, self.context.zone).items
        return []

    def _candidates(self, reader: Recipe, first_number: int, page_size: int) -> Iterator[Recipe]:
        exchanges = [source.exchange for source in self.sources]
        request = exchanges[-1].request
        shared = reader.model_dump(exclude_defaults=True) | {"opens_page": bool(self.http.cookies(self.page))}
        if b"__VIEWSTATE" in (request.body or b""):
            yield from filter(None, [_recipe(shared | {"postback": True})])
            return
        for template, paging in paged_templates(exchanges, first_number, page_size):
            keys = shared | paging | request_keys(template, request, self.context)
            for first_page in dict.fromkeys((1, first_number)):
                yield from filter(None, [_recipe(keys | {"first_page": first_page})])

    def _replay(self, recipe: Recipe) -> Replay:
        return Replay(recipe, self.http.fetch, self.http.cookies, self.context.zone)

    async def _is_proven(self, recipe: Recipe, expected: Mapping[int, list[Item]]) -> bool:
        """Return whether a replay gives the first two pages as the browser got them, or ends where it did."""
        replay, turn = self._replay(recipe), first_turn(recipe)
        for _ in range(2):
            try:
                batch, following = await replay.page(turn)
            except (FailedError, RecipeError) as error:
                has_ended = isinstance(error, RecipeError) or error.failure.status == 404
                return has_ended and turn.number > max(expected)
            wanted, given = (
                {item.url for item in items} for items in (expected.get(turn.number, []), batch.items)
            )
            is_wrong = len(wanted & given) < MIN_AGREEMENT * len(wanted) or (
                turn.number < min(expected) and not given
            )
            if is_wrong or following is None:
                return not is_wrong and turn.number >= max(expected)
            turn = following
        return True

    def entries(self, recipe: Recipe) -> list[Entry]:
        """Return the items that a recipe reads out of the sources, each with its record and its row."""
        entries = []
        for source in self.sources:
            rows = {tuple(fields.items()): row for row, fields in source.pairs.items()}
            raw = {
                tuple(fields.items()): each for fields, each in zip(source.records, source.raw, strict=True)
            }
            with suppress(RecipeError):
                batch = read_batch(recipe, source.exchange.response, self.context.zone)
                for item, fields in zip(batch.items, batch.records, strict=True):
                    entries.append(Entry(item, fields, raw.get(key := tuple(fields.items())), rows.get(key)))
        return entries

    async def _with_article(self, recipe: Recipe) -> Recipe | None:
        """Add the way to its items' texts, if their addresses give only a shell. None if they cannot be had."""
        articles = await self._open_articles(recipe)
        records = [fields for source in self.sources for fields in source.records]
        for keys in article_recipes(list(articles.values()), records, self.context) if articles else ():
            whole = _recipe(recipe.model_dump(exclude_defaults=True) | {"article": keys})
            with suppress(FailedError, RecipeError):
                if whole and await self._gives_articles(whole, articles):
                    return await self._with_file_link(whole)
        return recipe if has_own_page(recipe.link or "") else None

    async def _open_articles(self, recipe: Recipe) -> dict[str, OpenedArticle]:
        """Return two of the list's items as the browser shows them, or none if they are ordinary pages."""
        entries = [
            each
            for each in self.entries(recipe)
            if site_of(each.item.url) == site_of(self.page) and not names_a_file(each.item.url)
        ]
        entries.sort(key=lambda each: each.row not in self.opened)
        articles = {}
        for item, fields, _, row in entries[:SAMPLE_ARTICLES]:
            opened = self.opened.get(row) if row else None
            if not (opened and opened.lines and (opened.url is None or opened.exchanges)):
                opened = await self._visit(item.url) if has_own_page(item.url) else None
            if opened is None:
                return {}
            articles[item.url] = OpenedArticle(item.title, item.day, fields, opened.lines, opened.exchanges)
        return articles

    async def _visit(self, url: str) -> Opened | None:
        """Show an item in the browser, if it needs one."""
        with suppress(UnreadableError):
            shell = await self.http.fetch(Request(url))
            if isinstance(shell, Response) and is_html(shell):
                need = (await asyncio.to_thread(read_html, shell)).script_need
                try:
                    return (
                        await self.driver.visit(shell, url)
                        if need in (ScriptNeed.APP, ScriptNeed.CONTENT)
                        else None
                    )
                except HostRestingError:
                    raise
                except FetchError:
                    return None
        return None

    async def _gives_articles(self, recipe: Recipe, articles: Mapping[str, OpenedArticle]) -> bool:
        items, replay = (
            {each.item.url: each.item for each in self.entries(recipe)},
            self._replay(recipe),
        )
        titles = [each.title for each in items.values()]
        for url, article in articles.items():
            document = read_html(await replay.article(url, items[url].record or {})).document
            others = [line for other in articles.values() if other is not article for line in other.lines]
            if others and not explains(
                f"{document.title}{document.text}{document.rest}", article, "".join(others + titles)
            ):
                return False
        return True

    async def _with_file_link(self, recipe: Recipe) -> Recipe:
        """Add how the app makes its attachments' addresses, going by the first article that has any."""
        assert recipe.article
        replay = self._replay(recipe)
        for item, _, raw, _ in self.entries(recipe)[
            : ITEMS_SEARCHED_FOR_FILES * has_own_page(recipe.link or "")
        ]:
            data = raw
            with suppress(FailedError):
                data = data_in(await replay.article_data(item.record or {})) if recipe.article.url else raw
            if (files := attachments_in(data)) and await self._visit(item.url):
                shell = Response(item.url, 200, (), b"", 0)
                links = read_html(built_page(shell, await self.driver.tab.whole_markup())).links
                samples = [
                    (file.fields, link.url)
                    for file in files
                    for link in links
                    if (file.name and file.name.rpartition(".")[0] in link.anchor)
                    or (file.address and link.url.endswith(file.address))
                ][:2]
                template = samples and link_template(samples, [file.fields for file in files], item.url)
                return recipe.model_copy(
                    update={"article": recipe.article.model_copy(update={"file_link": template or None})}
                )
        return recipe


def _recipe(keys: Mapping[str, Any]) -> Recipe | None:
    """Return the recipe with these keys, or None if the page's requests have no place in one."""
    with suppress(ValidationError):
        return Recipe.model_validate(keys)
    return None

"""Previews what a list's recipe gives, without storing anything."""

import time
from collections.abc import MutableMapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

from longline.errors import FetchError, LoginError, UnreadableError
from longline.extract.html import read_html
from longline.fetch.results import FetchResult
from longline.gather.recipes.replay import Replay, first_turn
from longline.gather.recipes.templates import RecipeError
from longline.messages import Message
from longline.model import Item, Request, Response
from longline.pipeline.direct_fetch import open_web
from longline.runner.control import Control
from longline.runtime import Topic
from longline.settings.lists import Recipe
from longline.urls import host_of

MAX_ITEMS_SHOWN = 30  # of each page
MAX_TEXT_LENGTH = 400  # characters of the article, and of a field
KEEP_SECONDS = 300.0  # long enough to write a recipe

Answers = MutableMapping[tuple[object, ...], Response]


@dataclass(frozen=True, slots=True)
class PreviewedItem:
    title: str
    url: str
    date: str | None


@dataclass(slots=True)
class ListPreview:
    """The first pages of a list as a recipe reads them."""

    pages: list[list[PreviewedItem]] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)  # of the items on each, shown or not
    total: int | None = None
    fields: dict[str, str] = field(default_factory=dict)  # of the first item, by the names that a recipe uses
    article: str | None = None  # how the first item's text begins, if the recipe fetches that too
    warnings: list[Message] = field(default_factory=list)
    problem: Message | None = None


def preview_list(topic: Topic, recipe: Recipe, answers: Answers | None = None) -> ListPreview:
    """Fetch a list's first pages by a recipe. `answers` keeps the responses for another try."""
    trusting = replace(topic, settings=topic.settings.model_copy(update={"lists": [recipe]}))
    return Control().run(_preview(trusting, recipe, {} if answers is None else answers))


async def _preview(topic: Topic, recipe: Recipe, answers: Answers) -> ListPreview:
    preview = ListPreview()
    async with open_web(topic) as web:
        host = web.host(host_of(recipe.address))

        async def fetch(request: Request) -> FetchResult:
            key = request.method, request.url, request.body, *sorted(request.headers.items())
            if (
                (known := answers.get(key))
                and known.fetched_at > time.time() - KEEP_SECONDS
                and not recipe.opens_page
            ):
                return known
            if isinstance(result := await host.fetch_for(recipe.address, request), Response):
                answers[key] = result
            return result

        cookies = partial(host.cookies_for, session=web.session_for(recipe.address))
        try:
            await _fill(preview, Replay(recipe, fetch, cookies, topic.zone))
        except (FetchError, LoginError, RecipeError, UnreadableError) as error:
            preview.fields = preview.fields or _shortened(
                error.fields if isinstance(error, RecipeError) else {}
            )
            preview.problem = Message.of(error) or Message(
                "list-preview-resting", "the site asks for too long a wait"
            )
    return preview


async def _fill(preview: ListPreview, replay: Replay) -> None:
    first, turn = await replay.page(first_turn(replay.recipe))
    preview.total, preview.fields = first.total, _shortened(next(iter(first.records), {}))
    _add_page(preview, first.items)
    if not first.items:
        return preview.warnings.append(Message("recipe-gives-nothing", "the answer holds no items"))
    if not any(item.title for item in first.items):
        preview.warnings.append(
            Message("list-preview-no-titles", "the items have no titles; name their field as `title`")
        )
    if not any(item.day for item in first.items):
        preview.warnings.append(
            Message("list-preview-no-dates", "the items have no dates; name their field as `date`")
        )
    if record := first.items[0].record:
        preview.article = read_html(await replay.article(first.items[0].url, record)).document.text[
            :MAX_TEXT_LENGTH
        ]
    if turn is None and not replay.recipe.is_paged:
        preview.warnings.append(
            Message(
                "list-preview-one-page",
                "only one page is read; to turn the list, put {{page}} in `url` or `body`",
            )
        )
    elif turn:
        second, _ = await replay.page(turn)
        _add_page(preview, second.items)
        if second.items == first.items:
            preview.warnings.append(
                Message("list-preview-same-page", "the second page is the same as the first")
            )
    return None


def _add_page(preview: ListPreview, items: list[Item]) -> None:
    preview.counts.append(len(items))
    preview.pages.append(
        [
            PreviewedItem(title, url, date.fromordinal(day).isoformat() if day else None)
            for url, title, day, _ in items[:MAX_ITEMS_SHOWN]
        ]
    )


def _shortened(fields: dict[str, str]) -> dict[str, str]:
    return {name: value[:MAX_TEXT_LENGTH] for name, value in list(fields.items())[: 2 * MAX_ITEMS_SHOWN]}

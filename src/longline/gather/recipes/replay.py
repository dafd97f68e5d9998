"""Fetching a list's pages and articles by its recipe, with no browser."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import tzinfo
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from longline.errors import UnreadableError
from longline.extract.forms import forms_in, next_page_request, query_request
from longline.extract.html import built_page
from longline.fetch.host import Cookie
from longline.fetch.results import FailedError, Failure, FetchResult
from longline.gather.recipes.articles import MARKUP, article_markup
from longline.gather.recipes.items import Batch, read_batch
from longline.gather.recipes.templates import RecipeError, Values, request_from
from longline.messages import Message
from longline.model import Decision, Outcome, Request, Response
from longline.settings.lists import Recipe, RequestRecipe
from longline.urls import resolve

Fetch = Callable[[Request], Awaitable[FetchResult]]

_SESSION_REFUSALS = (400, 401, 403, 419)


class Turn(NamedTuple):
    """What it takes to ask for one page of a list. It is stored as JSON."""

    number: int
    cursor: str = ""
    postback: list[Any] | None = None  # a request's URL, method, headers and body


def first_turn(recipe: Recipe) -> Turn:
    return Turn(recipe.first_page, recipe.first_cursor)


def inputs_of(page: Response) -> dict[str, str]:
    """Return the values of a page's hidden fields and meta tags, among which its tokens are."""
    nodes = (node.attributes for node in LexborHTMLParser(page.text).css("input[type=hidden], meta[name]"))
    return {
        each.get("name") or each.get("id") or "": each.get("value") or each.get("content") or ""
        for each in nodes
    }


class Replay:
    """One list's requests. Its methods raise FailedError if one fails, and RecipeError for a wrong answer."""

    def __init__(
        self, recipe: Recipe, fetch: Fetch, cookies: Callable[[str], list[Cookie]], zone: tzinfo | None
    ) -> None:
        self.recipe = recipe
        self._fetch = fetch
        self._cookies = cookies
        self._zone = zone
        self._inputs: dict[str, str] | None = None  # set once the list's page has been opened

    async def page(self, turn: Turn) -> tuple[Batch, Turn | None]:
        """Return one page's items, and the turn to the next page unless there can be none."""
        recipe = self.recipe
        if turn.postback:
            url, method, headers, body = turn.postback
            response = await self._send(Request(url, method, headers, body and body.encode("latin-1")))
        else:
            response = await self._ask(recipe, Values(number=turn.number, cursor=turn.cursor))
        batch = await self._read(response)
        if not recipe.postback:
            is_last = not recipe.is_paged or (recipe.cursor and batch.cursor in ("", "false", turn.cursor))
            return batch, None if is_last else Turn(turn.number + 1, batch.cursor)
        if not (batch.items or turn.postback) and (query := query_request(forms_in(response))):
            batch = await self._read(response := await self._send(query))
        if (request := next_page_request(forms_in(response), turn.number)) is None:
            return batch, None
        body = request.body and request.body.decode("latin-1")
        return batch, Turn(
            turn.number + 1, postback=[request.url, request.method, dict(request.headers), body]
        )

    async def article(self, url: str, record: Mapping[str, str]) -> Response:
        """Return the page of an item, built from its record and from the data that its recipe asks for."""
        blank = Response(url, 200, (), b"", time.time())
        if MARKUP in record or self.recipe.article is None:
            return built_page(blank, record.get(MARKUP, ""))
        response = await self.article_data(record)
        markup = await asyncio.to_thread(article_markup, self.recipe.article, response, record, self._zone)
        return built_page(replace(response, url=url), markup)

    async def article_data(self, record: Mapping[str, str]) -> Response:
        assert self.recipe.article
        return await self._ask(self.recipe.article, Values(record))

    async def _read(self, response: Response) -> Batch:
        try:
            return await asyncio.to_thread(read_batch, self.recipe, response, self._zone)
        except UnreadableError as error:
            raise RecipeError(Message.of(error)) from None

    async def _ask(self, recipe: RequestRecipe, values: Values, may_reopen: bool = True) -> Response:
        """Send one of the recipe's requests, after opening the list's page if its session or tokens are needed."""
        page = self.recipe.address
        needs_inputs = any("{input:" in each for each in recipe.templates)
        needs_session = self.recipe.opens_page and not self._cookies(page)
        if self._inputs is None and (needs_inputs or needs_session):
            self._inputs = inputs_of(await self._send(Request(page)))
        url = resolve(page, (recipe.url or "").partition("{")[0]) or page
        cookies = {each.name: each.value for each in (*self._cookies(page), *self._cookies(url))}
        values = replace(values, zone=self._zone, cookies=cookies, inputs=self._inputs or {})
        try:
            return await self._send(request_from(recipe, page, values))
        except FailedError as error:
            has_session = needs_inputs or self.recipe.opens_page
            if not (may_reopen and has_session and error.failure.status in _SESSION_REFUSALS):
                raise
        # The session may have expired, or another visit to the page may have replaced it.
        self._inputs = inputs_of(await self._send(Request(page)))
        return await self._ask(recipe, values, may_reopen=False)

    async def _send(self, request: Request) -> Response:
        if isinstance(result := await self._fetch(request), Response):
            return result
        unexpected = Decision(Outcome.HTTP_ERROR, Message("recipe-no-answer", "the answer has no content"))
        raise FailedError(result if isinstance(result, Failure) else Failure(unexpected))

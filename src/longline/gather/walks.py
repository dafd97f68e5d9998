"""Fetching by a stored recipe: the next page of a list's data, or one of its articles."""

import asyncio
import re
from functools import partial
from typing import Any, NamedTuple

from longline.extract.list_format import write_items
from longline.fetch.access import WebAccess
from longline.fetch.host import PoliteHost
from longline.fetch.results import FailedError, Failure, FetchResult
from longline.gather.findings import Findings, Step
from longline.gather.recipes.items import NoItemsError
from longline.gather.recipes.replay import Replay, Turn, first_turn
from longline.gather.recipes.templates import RecipeError
from longline.messages import Message
from longline.model import Decision, Item, Outcome, PageKind, Response
from longline.runtime import Topic
from longline.settings.lists import Recipe
from longline.store.lists import ListRow
from longline.store.page_rows import PageRow
from longline.urls import fingerprint

MAX_PAGES = 10_000  # of one list
# Items move on to later pages, which are not fetched again. So a page keeps its links to those that it first showed.
MAX_CARRIED_ITEMS = 500

_TROUBLE = re.compile(
    r"繁忙|[频頻]繁|稍[后後]|[异異]常|超[时時]|busy|too many|try again|timed? ?out|exception|^(?:429|50[0234])$",
    re.IGNORECASE,
)
_NO_LIST = Failure(
    Decision(Outcome.NOT_FOUND, Message("list-forgotten", "its list no longer has a recipe")), requested=False
)


class Progress(NamedTuple):
    """What the pages before one have shown, by which the end of their list is told. It is stored with a turn."""

    pages: tuple[int, ...] = ()  # hashes of the first page's items, and of the last's
    size: int = 0  # of the largest page
    may_end: bool = True  # nothing so far says that there must be more
    is_sure_to_end: bool = False  # the last page was short, or the list's own count has been reached
    items: int = 0


class Walks:
    """One fetcher's replays of its topic's recipes."""

    def __init__(self, topic: Topic, web: WebAccess) -> None:
        self._topic = topic
        self._web = web
        self._replays: dict[int, tuple[PoliteHost, Any, Replay]] = {}

    async def fetch(self, host: PoliteHost, page: PageRow, findings: Findings) -> FetchResult | None:
        """Fetch a page by the recipe that its row names. Return None for an item whose recipe does not give it."""
        row, stored, earlier = await asyncio.to_thread(self._load, page)
        if row is None or row.recipe is None or (stored is None and page.kind != PageKind.LIST_DATA):
            return _NO_LIST if page.kind == PageKind.LIST_DATA else None
        if refusal := await host.robots_refusal(page.url):
            return refusal
        replay = self._replay(host, row)
        findings.list_address = replay.recipe.address
        try:
            if page.kind != PageKind.LIST_DATA:
                return await self._article(replay, page, stored or {}, findings)
            findings.step = await _step(replay, stored)
        except FailedError as error:
            return error.failure
        except RecipeError as error:
            return Failure(Decision(Outcome.UNREADABLE, Message.of(error)))
        shown = {item.url for item in findings.step.items}
        return write_items(
            page.url, [*findings.step.items, *(item for item in earlier if item.url not in shown)]
        )

    def _load(self, page: PageRow) -> tuple[ListRow | None, dict[str, Any] | None, list[Item]]:
        list_id = page.recipe or 0
        with self._topic.store.read() as tx:
            if page.kind != PageKind.LIST_DATA:
                return tx.lists.get(list_id), tx.lists.record_of(list_id, page.id), []
            turn = tx.lists.turn_of(page.id)
            return (
                tx.lists.get(list_id),
                turn,
                tx.lists.first_seen_on(list_id, turn["turn"][0] if turn else 1, MAX_CARRIED_ITEMS),
            )

    def _replay(self, host: PoliteHost, row: ListRow) -> Replay:
        """Return the list's replay, which holds its page's tokens for as long as the host is leased."""
        if (known := self._replays.get(row.id)) is None or known[:2] != (host, row.recipe):
            recipe = Recipe.model_validate(row.recipe)
            cookies = partial(host.cookies_for, session=self._web.session_for(recipe.address))
            replay = Replay(recipe, partial(host.fetch_for, recipe.address), cookies, self._topic.zone)
            known = self._replays[row.id] = host, row.recipe, replay
        return known[2]

    async def _article(
        self, replay: Replay, page: PageRow, record: dict[str, str], findings: Findings
    ) -> Response:
        article = await replay.article(page.url, record)
        if b"<p><a>" in article.body:
            findings.note(
                Message(
                    "gap-file-unaddressed",
                    "its data names an attachment but not where it is; give its list's recipe an article.file_link",
                )
            )
        return article


async def _step(replay: Replay, stored: dict[str, Any] | None) -> Step:
    """Fetch one page of a list. Past its end, a site may answer with an error, with nothing, or with a page again."""
    recipe = replay.recipe
    turn, before = (
        (Turn(*stored["turn"]), Progress(*stored["progress"])) if stored else (first_turn(recipe), Progress())
    )
    is_first = stored is None and turn.number == 1
    try:
        batch, following = await replay.page(turn)
    except (FailedError, RecipeError) as error:
        status = error.failure.status if isinstance(error, FailedError) else 200
        is_usual_end = before.may_end and (status == 404 or _says_no_more(error))
        if is_first or not (is_usual_end or (before.is_sure_to_end and status not in (None, 429, 503))):
            raise
        return Step(turn.number, [], None)
    if is_first and not batch.items and not any("{today" in each for each in recipe.templates):
        raise RecipeError(Message("recipe-gives-nothing", "the answer holds no items"))
    shown = fingerprint(sorted(item.url for item in batch.items))
    if not batch.items or shown in before.pages:
        return Step(turn.number, [], None)
    if following is None or turn.number >= MAX_PAGES:
        return Step(turn.number, batch.items, None, batch.total)
    size, count = max(before.size, len(batch.items)), before.items + len(batch.items)
    is_all = batch.total is not None and count + (recipe.first_page - 1) * size >= batch.total
    progress = Progress(
        (*before.pages[:1], shown),
        size,
        is_all or batch.total is None,
        is_all or len(batch.items) < size,
        count,
    )
    return Step(turn.number, batch.items, {"turn": following, "progress": progress}, batch.total)


def _says_no_more(error: Exception) -> bool:
    """Return whether an answer lacks items because the list has ended, and not because the site is busy."""
    return isinstance(error, NoItemsError) and not any(map(_TROUBLE.search, error.fields.values()))

"""Doing in a tab what a person does with a list: opening its page, turning it, and opening its rows."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from playwright.async_api import Error

from longline.fetch.browser.tab import QUIET_SECONDS, Tab
from longline.fetch.results import Exchange
from longline.focus.commands import names_command
from longline.gather.explore.groups import Element, Group, Row
from longline.gather.explore.survey import SCRIPT, Move, Survey, Way
from longline.gather.inference.sources import ShownRow
from longline.model import Request, Response
from longline.urls import without_fragment

MAX_MOVES = 400  # presses, choices and scrolls on one page
PATIENCE_SECONDS = 1.5  # without a request, for a page to show what a move or its own timers bring
PAINT_SECONDS = 0.08  # for the rest of the rows to appear, once the first has

_MOVES = {
    Way.PRESS: """([number]) => {
        const element = window.longlineElements[number];
        for (const name of ["mousedown", "mouseup"]) element.dispatchEvent(new MouseEvent(name, { bubbles: true }));
        setTimeout(() => element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true })));
    }""",
    Way.CHOOSE: """([number, option]) => {
        const select = window.longlineElements[number];
        select.selectedIndex = option;
        setTimeout(() => ["input", "change"].forEach((name) => select.dispatchEvent(new Event(name, { bubbles: true }))));
    }""",
    Way.SCROLL: """([number]) => {
        for (let box = window.longlineElements[number] ?? document.body; box; box = box.parentElement) {
            box.scrollTop = box.scrollHeight;
            box.dispatchEvent(new Event("scroll"));
        }
        window.dispatchEvent(new Event("scroll"));
    }""",
}
_MARK_END = "([number, mark]) => window.longlineElements[number].append(document.createComment(mark))"


class BudgetSpentError(Exception):
    """The page has had all the moves or requests that one page may have."""


class Opened(NamedTuple):
    """What pressing a row brought."""

    url: str | None  # None: it opened within the list's page
    lines: list[str]  # of text that appeared
    exchanges: list[Exchange]


class Driver:
    """One page in a tab. Between two calls of `start`, it keeps every request that the page has made."""

    def __init__(self, tab: Tab, shell: Response, url: str) -> None:
        self.tab = tab
        self.exchanges: list[Exchange] = []
        self.is_at_start = False
        self.other_pages: list[str] = []  # that a control has led to
        self.shell_exchange = Exchange(Request(without_fragment(url)), shell)
        self._url = url
        self._moves = 0
        self._period: int | None = None
        tab.network.forbids = lambda request: request.url != url and names_command(request.url)

    async def start(self, period: int | None = None) -> Survey:
        """Load the page afresh, choose one of its `other_periods` if told to, and send its query if it has one."""
        network, self.exchanges, self._period = self.tab.network, [], period
        network.may_leave = False
        await self.tab.load(self.shell_exchange.response, self._url)
        self.exchanges += network.exchanges
        survey = await self.survey()
        if not (survey.groups or self.tab.forwarded_to):
            survey = await self._wait_for_lists(survey)
        if period is not None and period < len(choices := survey.other_periods()):
            survey = await self._change(choices[period], survey)
        needs_query = period is not None or not any(
            group.is_table or group.is_dated for group in survey.groups
        )
        if (button := survey.query_button()) and (
            needs_query or not any(not each.is_asset for each in self.exchanges)
        ):
            survey = await self._change(button, survey)
        self.is_at_start = True
        return survey

    async def restart(self) -> Survey:
        """Bring the page back to its start, from the answers that it has had."""
        if self.is_at_start:
            return await self.survey()
        self.tab.network.is_replaying = True
        try:
            return await self.start(self._period)
        finally:
            self.tab.network.is_replaying = False

    async def _wait_for_lists(self, survey: Survey) -> Survey:
        """Give a page that shows next to nothing the time, and the scroll, that it may be waiting for."""
        if len("".join(await self.lines())) > 200 and not await self._is_scrollable():
            return survey
        return await self._change(Move(Way.SCROLL, Element(0, -1)), survey)

    async def _is_scrollable(self) -> bool:
        return bool(await self.tab.page.evaluate("document.documentElement.scrollHeight > 1.2 * innerHeight"))

    async def _change(self, move: Move, before: Survey) -> Survey:
        """Make a move that should change what the lists show, and return the survey after it."""
        rows = {row.shown for group in before.groups for row in group.rows}

        async def has_changed() -> bool:
            return any(row.shown not in rows for group in (await self.survey()).groups for row in group.rows)

        await self._make(move, has_changed, may_leave=move.way is not Way.SCROLL)
        return await self.survey()

    async def survey(self, wanted: str | None = None) -> Survey:
        """Return what the page shows now. The list with the key `wanted` is in it however few its rows."""
        reports = []
        async with self.tab.step():
            for frame in self.tab.frames:
                report = {"groups": [], "controls": []}  # type: ignore[var-annotated]
                with suppress(Error):  # it is between two pages
                    report = await frame.evaluate(SCRIPT, wanted and wanted.partition(" ")[2])
                reports.append(report)
        return await asyncio.to_thread(Survey, reports, wanted)

    async def lines(self) -> list[str]:
        """Return the lines of text that the page shows."""
        async with self.tab.step():
            texts = [await frame.evaluate("document.body?.innerText ?? ''") for frame in self.tab.frames]
        return [line for text in texts for line in map(str.strip, text.split("\n")) if line]

    async def mark_end(self, group: Group, mark: str) -> None:
        """Put a comment after a group's rows, which shows their place in the page's markup."""
        await self.tab.frames[group.frame].evaluate(_MARK_END, [group.parent.number, mark])

    async def _make(self, move: Move, is_done: Callable[[], Awaitable[bool]], may_leave: bool) -> None:
        network, self._moves, self.is_at_start = self.tab.network, self._moves + 1, False
        if self._moves > MAX_MOVES or network.is_spent:
            raise BudgetSpentError
        network.may_leave = may_leave
        async with self.tab.step():
            await self.tab.destination()  # forgets the last one
            network.begin_step()
            await self.tab.frames[move.element.frame].evaluate(
                _MOVES[move.way], [move.element.number, move.option]
            )
            await self.tab.settle(is_done, PATIENCE_SECONDS)
            await asyncio.sleep(PAINT_SECONDS)
        self.exchanges += network.exchanges

    async def turn(
        self, key: str, number: int, seen: Collection[ShownRow], follows_links: bool
    ) -> Group | None:
        """Turn a list on from page `number`, and return it if it then has rows that are not among `seen`."""

        async def with_new_rows() -> Group | None:
            group = (await self.survey(key)).group(key)
            return group if group and any(row.shown not in seen for row in group.rows) else None

        async def has_turned() -> bool:
            return await with_new_rows() is not None

        place, tried = self.tab.page.url, 0
        while group := (survey := await self.survey(key)).group(key):
            if found := await with_new_rows():
                return found
            moves = [move for move in survey.moves_onward(group, number) if follows_links or not move.is_link]
            moves += [] if survey.has_pager(group) else [Move(Way.SCROLL, group.parent)]
            if tried >= len(moves):
                break
            await self._make(moves[tried], has_turned, may_leave=True)
            tried += 1
        if group is None and number == 1 and self.tab.page.url != place:
            self.other_pages.append(self.tab.page.url)  # "more" has led to the whole list
        return None

    async def open(self, row: Row) -> Opened | None:
        """Press a row that is no link, and return what it opens. The page may be left showing that."""
        page, network = self.tab.page, self.tab.network
        place, before = page.url, set(await self.lines())

        async def has_opened() -> bool:
            has_left = await page.evaluate("Boolean(window.longlineDestination)")
            return has_left or (
                network.quiet_seconds > QUIET_SECONDS / 2 and not before.issuperset(await self.lines())
            )

        for element in row.openers:
            await self._make(Move(Way.PRESS, element), has_opened, may_leave=False)
            if url := await self.tab.destination():
                return Opened(url, [], [])
            lines = [line for line in await self.lines() if line not in before]
            if lines or page.url != place:
                opened = Opened(page.url if page.url != place else None, lines, network.exchanges)
                await (page.evaluate("history.back()") if opened.url else page.keyboard.press("Escape"))
                await asyncio.sleep(PAINT_SECONDS)
                return opened
        return None

    async def visit(self, shell: Response, url: str) -> Opened:
        """Load another page in the tab, and return what it shows."""
        self.is_at_start, self.tab.network.may_leave = False, False
        await self.tab.load(shell, url)
        return Opened(url, await self.lines(), self.tab.network.exchanges)

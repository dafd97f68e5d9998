"""Walking one list in the browser: far enough to learn its recipe or, failing that, to its end."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from longline.gather.explore.driver import BudgetSpentError, Driver, Opened
from longline.gather.explore.groups import Group, Row
from longline.gather.explore.learner import RecipeLearner
from longline.gather.inference.sources import ShownRow, Source, sources_of
from longline.gather.recipes.records import squeezed
from longline.model import Item
from longline.settings.lists import Recipe

SAMPLE_PAGES = 3  # the first request often differs, and two more show how the rest go on
MAX_FRUITLESS_TURNS = 5  # that bring requests but no sample page; then no recipe is to be found
MAX_COMPARED_ROWS = 400
MAX_COMPARED_EXCHANGES = 60


@dataclass(slots=True)
class Walked:
    """What the browser has found out about one list."""

    recipe: Recipe | None = None
    items: list[Item] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    pages: int = 1
    is_complete: bool = True
    is_live: bool = False  # it may change while the page's scripts stay the same
    unopened: int = 0  # rows whose address could not be found
    failed_status: int | None = None  # of the request for a page that should have come


class ListWalk:
    """The walk of one list, from the start of its page."""

    def __init__(
        self,
        driver: Driver,
        group: Group,
        learner_for: Callable[[Sequence[Source], dict[ShownRow, Opened]], RecipeLearner],
        follows_links: bool,
    ) -> None:
        self._driver = driver
        self._first = group
        self._learner_for = learner_for
        self._follows_links = (
            follows_links  # its pager's links too, since a crawler alone could not read those pages
        )
        self._pages: list[list[Row]] = [group.rows]
        self._seen = {row.shown for row in group.rows}
        self._opened: dict[ShownRow, Opened] = {}
        self._sources: list[Source] = []
        self._is_in_place = True  # the tab shows the last of the pages
        self._has_ended = False
        self._failed_status: int | None = None

    async def run(self, known: Collection[Item], was_completed: bool, is_learning: bool) -> Walked:
        """Walk the list. Once it `was_completed`, a page of `known` items ends the walk."""
        walked, addresses = (
            Walked(is_live=self._first.is_dated),
            {(each.title, each.day): each.url for each in known},
        )
        urls = set(addresses.values())

        def is_known(row: Row) -> bool:
            return row.shown.url in urls or (
                row.shown.url is None and (row.shown.title, row.shown.day) in addresses
            )

        try:
            if is_learning and not self._first.has_links and self._first.may_open:
                await self._open_samples()
            can_learn = is_learning and (self._first.has_links or bool(self._opened))
            if can_learn and await self._gather_samples() and await self._learn(walked):
                return walked
            while not (was_completed and all(map(is_known, self._pages[-1]))) and await self._turn():
                pass
            if self._opened or (not self._first.has_links and known):
                await self._open_rows(is_known)
        except BudgetSpentError:
            walked.is_complete = False
        walked.rows, walked.pages = [row for rows in self._pages for row in rows], len(self._pages)
        walked.failed_status = self._failed_status
        walked.is_live |= walked.pages > 1 or bool(self._sources)
        for shown in (row.shown for row in walked.rows):
            opened = self._opened.get(shown)
            if url := shown.url or (opened and opened.url) or addresses.get((shown.title, shown.day)):
                walked.items.append(Item(url, shown.title, shown.day))
        walked.unopened = len(walked.rows) - len(walked.items) if self._opened or known else 0
        return walked

    async def _gather_samples(self) -> bool:
        """Turn the list until enough of its pages have come in responses of their own. Return whether any has."""
        fruitless, asked = 0, -1
        while len(self._sources) < SAMPLE_PAGES and fruitless < MAX_FRUITLESS_TURNS:
            if asked != (asked := len(self._driver.exchanges)):  # else the page has turned with what it had
                found = len(self._sources)
                await self._find_sources()
                fruitless += len(self._sources) == found
            elif not await self._turn():
                await self._find_sources()
                break
        return bool(self._sources)

    async def _turn(self) -> bool:
        """Bring the list's next page, and return whether it has one."""
        number = len(self._pages)
        if self._has_ended:
            return False
        if not self._is_in_place:
            await self._go_to(number)
        network = self._driver.tab.network
        network.failed_status = None
        if (
            group := await self._driver.turn(self._first.key, number, self._seen, self._follows_links)
        ) is None:
            self._has_ended = True
            # Past a list's end, many a site answers 404.
            is_end = network.failed_status == 404 and number > 1
            self._failed_status = None if is_end else network.failed_status
            return False
        self._pages.append([row for row in group.rows if row.shown not in self._seen])
        self._seen.update(row.shown for row in group.rows)
        return True

    async def _go_to(self, number: int) -> Group | None:
        """Show one of the pages that the walk has passed, from the answers that it has had."""
        network, key = self._driver.tab.network, self._first.key
        group, seen = (await self._driver.restart()).group(key), {row.shown for row in self._pages[0]}
        network.is_replaying = True
        try:
            for at in range(1, number):
                group = await self._driver.turn(key, at, seen, self._follows_links)
                seen.update(row.shown for row in self._pages[at])
        finally:
            network.is_replaying = False
        self._is_in_place = number == len(self._pages)
        return group

    async def _find_sources(self) -> None:
        """Match the first and the latest rows with the responses so far."""
        later = [row for rows in self._pages[1:] for row in rows][-MAX_COMPARED_ROWS:]
        exchanges = [self._driver.shell_exchange, *self._driver.exchanges[-MAX_COMPARED_EXCHANGES:]]
        self._sources = await asyncio.to_thread(
            sources_of, [row.shown for row in (*self._pages[0], *later)], exchanges
        )

    async def _learn(self, walked: Walked) -> bool:
        """Try to learn the list's recipe, and put it in `walked`."""
        shown = [row.shown for row in self._pages[0]]
        explained = {row for source in self._sources for row in source.pairs}
        # A first page that came in the page's own markup is not asked for again, so its rows must be links.
        has_own_first = 2 * sum(row in explained for row in shown) <= len(shown)
        later = [row.shown for row in self._pages[-1]]
        if 2 * sum(row in explained for row in later) <= len(later):
            return False
        if self._sources[-1].exchange is self._driver.shell_exchange and self._first.has_links:
            return False
        self._is_in_place = False  # an article may be opened
        learned = await self._learner_for(self._sources, self._opened).learn(1 + has_own_first)
        if learned and (learned[0].first_page == 1 or self._first.has_links):
            walked.recipe, walked.items = learned
        return walked.recipe is not None

    async def _open_samples(self) -> None:
        """Open the first page's last row and then its first, to see where rows lead."""
        rows = self._pages[0]
        for row in dict.fromkeys(each.shown for each in (rows[-1], rows[0])):
            if not await self._open(row, 1):
                break
        self._is_in_place = False
        await self._go_to(1)

    async def _open(self, shown: ShownRow, number: int) -> bool:
        """Press one row of page `number`, and return whether it opened."""
        group = (await self._driver.survey(self._first.key)).group(self._first.key)
        if not _row_in(group, shown):
            group = await self._go_to(number)
        if (row := _row_in(group, shown)) and (opened := await self._driver.open(row)):
            # A row that only shows a tip or a toolbar has not opened.
            is_text = len(squeezed("".join(opened.lines))) > 10 and bool(
                opened.exchanges or not self._first.is_table or self._first.has_headlines
            )
            if opened.url or is_text:
                self._opened[shown] = opened
        return shown in self._opened

    async def _open_rows(self, is_known: Callable[[Row], bool]) -> None:
        """Find the address of each new row that is no link: in the list's data if that tells, else by pressing it."""
        if any(each.url is None for each in self._opened.values()):
            return
        await self._read_addresses()
        for number, rows in enumerate(self._pages, 1):
            for row in rows:
                if not (row.shown.url or row.shown in self._opened or is_known(row)):
                    await self._open(row.shown, number)

    async def _read_addresses(self) -> None:
        if not (self._sources and self._opened):
            return
        if (reader := await asyncio.to_thread(self._learner_for(self._sources, self._opened).reader)) is None:
            return
        rows = [row.shown for rows in self._pages for row in rows]
        sources = await asyncio.to_thread(sources_of, rows, self._driver.exchanges)
        for item, _, _, row in self._learner_for(sources, self._opened).entries(reader):
            if row:
                self._opened.setdefault(row, Opened(item.url, [], []))


def _row_in(group: Group | None, shown: ShownRow) -> Row | None:
    """Return a group's row that shows the same item, whatever its counters now say."""
    return next(
        (
            row
            for row in (group.rows if group else ())
            if (row.shown.title, row.shown.day) == (shown.title, shown.day)
        ),
        None,
    )

"""Exploring one page: building it, walking each of its lists, and judging how much it needs the browser."""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from longline.extract.html import built_page, read_html
from longline.extract.names import names_a_file
from longline.fetch.browser.tab import Tab
from longline.fetch.host import PageRequests
from longline.focus.commands import names_command
from longline.gather.explore.driver import MAX_MOVES, BudgetSpentError, Driver, Opened
from longline.gather.explore.groups import Group
from longline.gather.explore.learner import RecipeLearner
from longline.gather.explore.list_walk import ListWalk, Walked
from longline.gather.explore.survey import Survey
from longline.gather.findings import FoundList, recipe_id
from longline.gather.inference.requests import Context
from longline.gather.inference.sources import ShownRow, Source
from longline.gather.recipes.records import squeezed
from longline.gather.recipes.replay import inputs_of
from longline.messages import Message, plural
from longline.model import Item, Page, Response, ScriptNeed
from longline.settings.login_scope import looks_like_login
from longline.store.explorations import BrowserUse
from longline.text.dates import find_date
from longline.urls import fingerprint, origin_of, resolve, site_of, without_fragment

MAX_LISTS = 30  # on one page
MAX_ROUTES = 40  # that are taken from an app's scripts
MAX_NAMED_CONTROLS = 6
MIN_UNEXPLAINED_DATES = 5  # on a page in which no list was recognised
MIN_GAIN = 8  # characters of new text, without which the browser has added nothing

_ROUTE = re.compile(r"""\bpath\s*:\s*["'`](/[\w/-]+)["'`]""")
_NO_PAGE = re.compile(
    r"regist|admin|user|account|profile|passw|redirect|error|not-?found|\b[45]0\d\b|detail|edit|add\b",
    re.IGNORECASE,
)


class KnownList(NamedTuple):
    """What is stored of a list that the browser has walked before."""

    items: list[Item]
    is_complete: bool


@dataclass(frozen=True, slots=True)
class Background:
    """What is known of a page before it is explored."""

    topic_id: int
    shell: Response
    need: ScriptNeed
    zone: tzinfo | None
    is_item: bool  # a list links to it, so the lists on it are likely only the latest news
    known: Mapping[int, KnownList]
    is_learning: bool  # else its lists are known to have no recipe


@dataclass(slots=True)
class Explored:
    """What the browser has made of a page."""

    verdict: BrowserUse
    built: Response | None = None
    links: list[Item] = field(default_factory=list)  # that neither its shell nor a recipe gives
    lists: list[FoundList] = field(default_factory=list)
    gaps: list[Message] = field(default_factory=list)
    is_cut_short: bool = False  # by a request that failed, so it is to be explored again


class Explorer:
    """The exploration of one page in one tab."""

    def __init__(self, tab: Tab, http: PageRequests, background: Background) -> None:
        self._tab, self._http, self._background = tab, http, background
        self._url = background.shell.url
        self._driver = Driver(tab, background.shell, self._url)
        self._shell_text = ""
        self._explored = Explored(BrowserUse.NEVER)
        self._has_live_content = False

    async def explore(self) -> Explored:
        """Explore the page. Raises FetchError if it cannot be built."""
        background, driver, explored = self._background, self._driver, self._explored
        survey = await driver.start()
        if self._tab.forwarded_to and background.need is ScriptNeed.APP:
            return Explored(BrowserUse.FORWARDS, links=[Item(self._tab.forwarded_to, "")])
        shell, self._shell_text = await asyncio.to_thread(_read, background.shell)
        has_data = any(not each.is_asset for each in driver.exchanges)
        routes = [] if background.is_item or not survey.unknown_controls() else list(self._routes())
        for number, group in enumerate(survey.groups):
            await driver.mark_end(group, _mark(number))
        markup = await self._tab.whole_markup()
        try:
            for number, rows in (await self._walk_lists(survey, None)).items():
                markup = markup.replace(f"<!--{_mark(number)}-->", rows, 1)
            for period in range(
                len(survey.other_periods()) if survey.groups and not background.is_item else 0
            ):
                driver.is_at_start = False
                await self._walk_lists(await driver.start(period), period)
        except BudgetSpentError:
            explored.gaps.append(_BUDGET_SPENT)
        explored.built = built_page(background.shell, markup)
        built, built_text = await asyncio.to_thread(_read, explored.built)
        known = {link.url for link in shell.links} | {
            item.url for each in explored.lists for item in each.items
        }
        found = [
            Item(link.url, "" if link.in_menu else link.anchor, link.day)
            for link in built.links
            if link.url not in known
        ]
        explored.links += [
            *found,
            *(Item(url, "") for url in (*routes, *driver.other_pages) if url not in known),
        ]
        has_gained = (
            sum(len(line) for line in built_text.split("\n") if line not in self._shell_text) >= MIN_GAIN
        )
        has_recipe = any(each.recipe for each in explored.lists)
        is_fixed = background.need is ScriptNeed.APP and not has_data  # only new scripts can change it
        has_text = has_gained and background.need in (ScriptNeed.APP, ScriptNeed.CONTENT, ScriptNeed.QUERY)
        if self._has_live_content or (has_text and not (has_recipe or is_fixed)):
            explored.verdict = BrowserUse.ALWAYS
        elif has_recipe or has_text or explored.links:
            explored.verdict = BrowserUse.ONCE
        explored.gaps += self._gaps(survey, has_gained or bool(explored.lists), bool(routes), built_text)
        return explored

    async def _walk_lists(self, survey: Survey, period: int | None) -> dict[int, str]:
        """Walk the lists that a crawler alone could not. Return each table's later rows, by its place in the survey."""
        tables, covered = {}, set[str]()
        wanted = [
            (number, group)
            for number, group in enumerate(survey.groups)
            if self._needs_walking(survey, group)
        ]
        self._has_live_content |= len(wanted) > MAX_LISTS  # the others' first pages are read on each visit
        for number, group in wanted[:MAX_LISTS]:
            if covered.issuperset(row.shown.title for row in group.rows):
                continue
            list_id = fingerprint(self._background.topic_id, self._url, group.key, period)
            known = self._background.known.get(list_id)
            if (again := (await self._driver.restart()).group(group.key)) is None:
                continue
            is_plain = self._is_in_shell(group) and group.has_links
            follows_links = not is_plain or self._background.need is ScriptNeed.PAGER
            walked = await ListWalk(self._driver, again, self._learner, follows_links).run(
                known.items if known else [],
                bool(known and known.is_complete),
                self._background.is_learning or not known,
            )
            covered.update((item.title for item in walked.items), (row.shown.title for row in walked.rows))
            self._note(list_id, group, walked)
            if not (walked.recipe or walked.items) and group.is_table:
                tables[number] = "".join(row.markup for row in walked.rows[len(again.rows) :])
        return tables

    def _needs_walking(self, survey: Survey, group: Group) -> bool:
        has_own_pager = any(not move.is_link for move in survey.moves_onward(group, 1))
        if self._background.is_item:
            return has_own_pager and group.is_table
        if not self._is_in_shell(group):
            return True
        is_hidden = not group.has_links and group.may_open and self._background.need is ScriptNeed.ROWS
        return (
            has_own_pager
            or is_hidden
            or (self._background.need is ScriptNeed.PAGER and (group.is_dated or group is survey.groups[0]))
        )

    def _is_in_shell(self, group: Group) -> bool:
        return all(squeezed(max(row.shown.texts, key=len)) in self._shell_text for row in group.rows[:3])

    def _note(self, list_id: int, group: Group, walked: Walked) -> None:
        explored = self._explored
        is_as_served = (
            self._is_in_shell(group) and walked.pages == 1 and (group.has_links or not walked.items)
        )
        if walked.failed_status:
            explored.is_cut_short = True
            explored.gaps.append(
                Message(
                    "gap-turn-failed",
                    "the site answered {status} when its list was turned past page {page}; the next run tries again",
                    status=walked.failed_status,
                    page=walked.pages,
                )
            )
        if walked.recipe:
            explored.lists.append(
                FoundList(recipe_id(self._background.topic_id, walked.recipe), walked.recipe, walked.items)
            )
        elif is_as_served:
            return
        elif walked.items and not walked.is_live:
            explored.links += walked.items
        else:
            self._has_live_content |= walked.is_live or group.is_table
            earlier = self._background.known.get(list_id, KnownList([], False))
            if walked.items:
                found = FoundList(
                    list_id, None, walked.items, walked.pages, walked.is_complete or earlier.is_complete
                )
                explored.lists.append(found)
        if not walked.is_complete:
            explored.gaps.append(_BUDGET_SPENT)
        elif walked.unopened:
            explored.gaps.append(_unopened(walked.unopened))
        elif not (walked.recipe or walked.items or group.is_table) and group.is_dated and group.has_headlines:
            explored.gaps.append(_unopened(len(walked.rows)))

    def _learner(self, sources: Sequence[Source], opened: dict[ShownRow, Opened]) -> RecipeLearner:
        http, asked = self._http, sources[-1].exchange.request.url
        tokens = {
            f"cookie:{each.name}": each.value for url in (self._url, asked) for each in http.cookies(url)
        }
        tokens |= {
            f"input:{name}": value
            for name, value in inputs_of(self._background.shell).items()
            if _is_token(name)
        }
        context = Context(self._background.zone, tokens, http.session is not None)
        return RecipeLearner(self._driver, http, context, self._url, sources, opened)

    def _routes(self) -> Iterator[str]:
        """Yield the pages that an app's router names, since a menu that is made of buttons is never pressed."""
        place = self._tab.page.url
        own = (
            each.response
            for each in self._driver.exchanges
            if each.is_asset and site_of(each.request.url) == site_of(place)
        )
        paths = dict.fromkeys(
            path for script in (self._background.shell, *own) for path in _ROUTE.findall(script.text)
        )
        if marker := re.search("#!?(?=/)", place):
            base = without_fragment(place) + marker[0]
        else:  # the app's folder is what its present address has before a route
            ends = (
                place.rstrip("/").removesuffix(path) for path in paths if place.rstrip("/").endswith(path)
            )
            base = next(ends, place.partition("?")[0].rpartition("/")[0] or origin_of(place))
        urls = (resolve(place, base + path) for path in paths if not _NO_PAGE.search(path))
        wanted = [
            url
            for url in urls
            if url and url != self._url and not (looks_like_login(url) or names_command(url))
        ]
        yield from wanted[:MAX_ROUTES]

    def _gaps(self, survey: Survey, has_gained: bool, has_routes: bool, text: str) -> Iterator[Message]:
        dated = sum(find_date(line) is not None for line in text.split("\n") if line not in self._shell_text)
        if dated >= MIN_UNEXPLAINED_DATES and not (survey.groups or self._background.is_item):
            yield _unopened(dated)
        refusals = [(url, why) for url, why in self._tab.network.refusals.items() if not names_a_file(url)]
        is_own = [each for each in refusals if site_of(each[0]) == site_of(self._url)]
        if (
            (is_own or (refusals and not has_gained))
            and not self._explored.lists
            and not (has_gained and self._background.is_item)
        ):
            url, cause = (is_own or refusals)[0]
            yield Message(
                "gap-request-refused",
                "its scripts ask for {url}, but {cause}",
                url=url.partition("?")[0],
                cause=cause,
            )
        elif not has_gained and self._background.need is ScriptNeed.APP and not self._explored.links:
            yield Message(
                "gap-stays-empty",
                "it stays empty in the browser too; a [[rules]] entry with wait_for may help",
            )
        if (
            not self._background.is_item
            and (labels := survey.unknown_controls(with_menus=not has_routes))
            and (survey.groups or not has_gained or not self._explored.links)
        ):
            yield Message(
                "gap-controls-left-alone",
                "the browser did not press {labels}; if one of them shows another list, add that list's address as a seed, "
                "or write a [[lists]] entry",
                labels=[f"“{label}”" for label in labels[:MAX_NAMED_CONTROLS]],
            )


_BUDGET_SPENT = Message(
    "gap-moves-spent",
    "its list has no recipe, and {limit} presses did not reach its end; write a [[lists]] entry for it",
    limit=MAX_MOVES,
)


def _unopened(count: int) -> Message:
    return plural(
        "gap-rows-unopened",
        "{count:,} row of its list has no address that could be found; write a [[lists]] entry for it",
        "{count:,} rows of its list have no address that could be found; write a [[lists]] entry for it",
        count=count,
    )


def _mark(number: int) -> str:
    return f"end of list {number}"


def _is_token(name: str) -> bool:
    return re.search("token|csrf|xsrf|nonce|verif", name, re.IGNORECASE) is not None


def _read(response: Response) -> tuple[Page, str]:
    """Return a page, and each line of all its text without spaces."""
    tree = LexborHTMLParser(response.text)
    tree.strip_tags(["script", "style", "noscript", "template"])
    return read_html(response), "\n".join(
        filter(None, map(squeezed, (tree.body.text(separator="\0") if tree.body else "").split("\0")))
    )

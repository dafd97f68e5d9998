"""Deciding whether a page that needs its scripts is opened in the browser, and using what that has shown before."""

import asyncio
import re
import time
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from longline.errors import FetchError
from longline.extract.controls import is_pager
from longline.extract.list_format import write_items
from longline.extract.parts import as_part
from longline.extract.rules import rule_for
from longline.fetch.access import WebAccess
from longline.fetch.browser.chromium import BrowserMissingError, is_installed
from longline.fetch.browser.plugin import Browser
from longline.fetch.host import PoliteHost
from longline.fetch.pacing import HostRestingError
from longline.fetch.results import FailedError, Failure, FetchResult, Redirect, Unchanged
from longline.focus.scope import Scope
from longline.gather.findings import Findings, FoundList, recipe_id
from longline.logs import get_logger
from longline.messages import Message
from longline.model import HIDDEN, Decision, Item, Outcome, Part, PartKind, Request, Response, ScriptNeed
from longline.presence.states import DAY
from longline.runtime import Topic
from longline.settings.lists import Recipe
from longline.store.explorations import BrowserUse, Exploration
from longline.store.lists import Method
from longline.store.page_rows import PageRow
from longline.urls import fingerprint, page_key, pattern_of

if TYPE_CHECKING:
    from longline.gather.explore.explorer import Explored

EXPLORATION_LIFETIME = 30 * DAY  # after which a page is explored again, in case it has gained a list
MAX_FRUITLESS = (
    3  # pages of one URL pattern to which the browser added nothing; the others are then spared it
)
MAX_CARRIED_ITEMS = 2000  # of a list that the browser walks, which stay among its page's links

SIGNED_IN = Message(
    "gap-signed-in",
    "it holds more behind a script or a form, which Longline leaves alone while signed in; "
    "to allow that, set crawl.explore_signed_in = true",
)
_TURNED_OFF = Message("browser-turned-off", "the settings keep the browser from it; write a [[lists]] entry")
_SCRIPT_SOURCE = re.compile(rb"""<script[^<>]*\ssrc\s*=\s*["']?([^"'?\s>]+)""", re.IGNORECASE)

_log = get_logger(__name__)


class _History(NamedTuple):
    """What the store knows that bears on exploring a page."""

    own: Exploration | None
    is_covered: bool  # it is a later page of a list whose first page has been explored
    is_fruitless: bool  # like the other pages of its pattern
    is_item: bool
    lists: dict[
        int, tuple[list[Item], bool]
    ]  # those that the browser walks: their items, and whether that is all


class Browsing:
    """One fetcher's use of the browser, within each site's budget."""

    def __init__(self, topic: Topic, web: WebAccess, scope: Scope) -> None:
        self._topic = topic
        self._settings = topic.settings
        self._web = web
        self._scope = scope
        self._browser: Browser | None = web.plugins.named("browser")
        self._written = {page_key(each.page) for each in topic.settings.lists if each.page}
        self._opened: Counter[str] = Counter()  # pages, by site

    def is_allowed(self, page: PageRow) -> bool:
        """Return whether a page's forms and controls may be used, which takes the owner's word behind a login."""
        return self._settings.crawl.explore_signed_in or self._web.session_for(page.url) is None

    def is_possible(self, page: PageRow) -> bool:
        return is_installed() and self.is_allowed(page) and not self._is_turned_off(page)

    def _is_turned_off(self, page: PageRow) -> bool:
        rule = rule_for(page.url, self._settings.rules)
        return self._browser is None or (rule is not None and rule.render is False)

    async def visit(
        self, host: PoliteHost, page: PageRow, shell: Response, need: ScriptNeed, findings: Findings
    ) -> FetchResult:
        """Return what is to be stored for a page that holds something back, and note its lists and gaps."""
        if page_key(page.url) in self._written or not self._scope.in_seed_sites(page.url):
            return Unchanged("") if need is ScriptNeed.APP and page.has_document else shell
        if not self.is_allowed(page):
            findings.note(SIGNED_IN)
            return shell
        if need is ScriptNeed.POSTBACK:
            recipe = Recipe(page=page.url, postback=True)
            findings.lists.append(FoundList(recipe_id(self._topic.store.id, recipe), recipe))
            return shell
        history, scripts = (
            await asyncio.to_thread(self._history, page),
            fingerprint(str(_SCRIPT_SOURCE.findall(shell.body))),
        )
        known = history.own
        is_fresh = (
            known is not None and known.scripts == scripts and time.time() - known.at < EXPLORATION_LIFETIME
        )
        if known and is_fresh and known.verdict != BrowserUse.ALWAYS:
            return _as_explored(known, page, shell, need, findings)
        if history.is_covered and not known:
            findings.exploration = Exploration(time.time(), scripts, BrowserUse.ONCE, [], [])
            return shell
        # One column's having a single page says nothing of the next column.
        is_own_list = need in (ScriptNeed.PAGER, ScriptNeed.ROWS) and not history.is_item
        if history.is_fruitless and not (known or is_own_list):
            return shell
        try:
            explored = await self._explore(host, page, shell, need, history, is_learning=not is_fresh)
        except HostRestingError:
            raise
        except BrowserMissingError as error:
            if known and known.verdict != BrowserUse.ALWAYS and known.scripts:
                return _as_explored(known, page, shell, need, findings)
            findings.note(_lack(need, Message.of(error)))
            return _without_browser(known, page, shell, need)
        except FetchError as error:
            failure = (
                error.failure
                if isinstance(error, FailedError)
                else Failure(Decision(Outcome.UNREACHABLE, Message.of(error)))
            )
            if failure.decision.outcome is Outcome.BLOCKED or (
                known and known.verdict == BrowserUse.ALWAYS and page.has_document
            ):
                return failure  # half a page must not replace a whole one
            findings.note(_lack(need, failure.decision.reason), is_retried=True)
            return _without_browser(known, page, shell, need)
        at = known.at if known and is_fresh else time.time()
        is_stored_built = explored.verdict is BrowserUse.ALWAYS or (
            explored.verdict is BrowserUse.ONCE and need is ScriptNeed.APP
        )
        findings.lists, findings.gaps = explored.lists, findings.gaps + explored.gaps
        findings.is_retried |= explored.is_cut_short
        findings.exploration = Exploration(
            0 if explored.is_cut_short else at, scripts, explored.verdict, explored.links, explored.gaps
        )
        if not (explored.built and is_stored_built):
            return _as_explored(findings.exploration, page, shell, need, findings)
        walked = [
            item
            for each in explored.lists
            if not each.recipe
            for item in (*each.items, *history.lists.get(each.id, [[]])[0])
        ]
        return _with_links(explored.built, [*walked, *explored.links])

    def _history(self, page: PageRow) -> _History:
        with self._topic.store.read() as tx:
            first = tx.explorations.get(page.referrer) if page.referrer and is_pager(page.anchor) else None
            verdicts = tx.explorations.verdicts_at(pattern_of(page.url), time.time() - EXPLORATION_LIFETIME)
            walked = (each for each in tx.lists.on_pages([page.id]) if each.method == Method.BROWSER)
            return _History(
                tx.explorations.get(page.id),
                first is not None and first.verdict in (BrowserUse.ONCE, BrowserUse.ALWAYS),
                page.depth > 1
                and verdicts.get(BrowserUse.NEVER, 0) == sum(verdicts.values()) >= MAX_FRUITLESS,
                page.depth > 0 and tx.lists.is_item(page.id),
                {
                    each.id: (tx.lists.first_seen_on(each.id, None, MAX_CARRIED_ITEMS), each.is_complete)
                    for each in walked
                },
            )

    async def _explore(
        self,
        host: PoliteHost,
        page: PageRow,
        shell: Response,
        need: ScriptNeed,
        history: _History,
        is_learning: bool,
    ) -> "Explored":
        if self._browser is None or self._is_turned_off(page):
            raise BrowserMissingError(_TURNED_OFF)
        site, limit = self._scope.seed_site_of(page.url), self._settings.crawl.max_browser_pages
        if self._opened[site] >= limit and is_installed():
            raise FetchError(
                Message(
                    "browser-site-budget-spent",
                    "this run has opened crawl.max_browser_pages ({limit}) of the site's pages; the next goes on",
                    limit=limit,
                )
            )
        async with host.requests_of(page.url) as http, self._browser.open_tab(http, self._topic.zone) as tab:
            from longline.gather.explore.explorer import Background, Explorer, KnownList

            self._opened[site] += 1
            _log.info("%s is opened in the browser, for its %s", page.url, need)
            rule = rule_for(page.url, self._settings.rules)
            if rule and rule.render:
                shell = await http.send(Request(page.url))
            known = {list_id: KnownList(*each) for list_id, each in history.lists.items()}
            background = Background(
                self._topic.store.id, shell, need, self._topic.zone, history.is_item, known, is_learning
            )
            explored = await Explorer(tab, http, background).explore()
            if rule and rule.render:  # the rule's own rendering is what is stored
                explored.built = None
            if explored.built and http.session:
                scrubbed = http.session.authenticator.scrubber().result(explored.built)
                explored.built = scrubbed if isinstance(scrubbed, Response) else None
            return explored


def _as_explored(
    known: Exploration, page: PageRow, shell: Response, need: ScriptNeed, findings: Findings
) -> FetchResult:
    """Return what stands for a page that need not be opened in the browser again."""
    for gap in known.gaps:
        findings.note(gap)
    if known.verdict == BrowserUse.FORWARDS:
        return Redirect(known.links[0].url, 302)
    if (
        known.verdict == BrowserUse.ONCE
        and need is ScriptNeed.APP
        and page.has_document
        and page.presence not in HIDDEN
    ):
        return Unchanged("")
    walked = [item for each in findings.lists if not each.recipe for item in each.items]
    return _with_links(shell, [*walked, *known.links])


def _without_browser(
    known: Exploration | None, page: PageRow, shell: Response, need: ScriptNeed
) -> FetchResult:
    """Return the shell, unless it would replace the page as the browser once built it."""
    is_built = known and (
        known.verdict == BrowserUse.ALWAYS or (known.verdict == BrowserUse.ONCE and need is ScriptNeed.APP)
    )
    return (
        Unchanged("")
        if is_built and page.has_document and page.presence not in HIDDEN
        else _with_links(shell, known.links if known else [])
    )


def _with_links(response: Response, links: list[Item]) -> Response:
    unique = {item.url: item for item in reversed(links)}
    part = as_part(
        write_items(response.url, reversed(unique.values())),
        Part(PartKind.LINKS, Request(response.url), "found"),
    )
    return replace(response, parts=(*response.parts, part)) if links else response


def _lack(need: ScriptNeed, cause: Message) -> Message:
    """Return the gap of a page that the browser could not explore."""
    if need is ScriptNeed.PAGER:
        return Message(
            "gap-pager", "its list goes on by a script, so only its first page was read; {cause}", cause=cause
        )
    if need is ScriptNeed.ROWS:
        return Message(
            "gap-rows", "a script opens the rows of its list, so they were not followed; {cause}", cause=cause
        )
    if need is ScriptNeed.QUERY:
        return Message(
            "gap-query", "a script sends its query form, so the answer was not read; {cause}", cause=cause
        )
    return Message(
        "gap-content", "it looks script-built, so its list or text was not read; {cause}", cause=cause
    )

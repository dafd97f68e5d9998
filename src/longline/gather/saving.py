"""Storing what gathering has found, and queuing the pages of data by which lists are walked."""

import time
from collections.abc import Mapping

from longline.fetch.results import Failure
from longline.focus.policy import FrontierPolicy
from longline.focus.scope import Scope
from longline.gather.findings import Findings, FoundList, Step, recipe_id
from longline.list_urls import first_data_page, is_first_data_page, later_data_page
from longline.model import Item, Link, PageKind, Position, ScoredLink
from longline.presence.transitions import accepts_content, delete_lists
from longline.runtime import Topic
from longline.settings.lists import Recipe
from longline.store.frontier import QUEUED
from longline.store.lists import ListRow, Method
from longline.store.offers import Offer
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import page_id, pattern_of

FIRST_SCORE = 0.5  # of a list's first page of data, as of a sitemap

_WRITTEN = Position(1, 0, 1.0)


class ListKeeper:
    """The writes, inside one transaction, that keep a topic's lists walked."""

    def __init__(self, tx: Transaction, topic: Topic, scope: Scope, policy: FrontierPolicy) -> None:
        self._tx = tx
        self._topic = topic
        self._scope = scope
        self._policy = policy

    def save(self, page: PageRow, findings: Findings, best_score: float) -> None:
        """Store one page's findings. `best_score` is that of its likeliest link."""
        if findings.exploration:
            self._tx.explorations.save(page.id, pattern_of(page.url), findings.exploration)
        if findings.lists:
            self._save_lists(page, findings.lists)
        if findings.step and (row := self._tx.lists.get(page.recipe or 0)):
            self._save_step(page, row, findings.step, best_score)

    def _save_lists(self, page: PageRow, found: list[FoundList]) -> None:
        tx, ids = self._tx, {each.id for each in found}
        outdated = (
            row for row in tx.lists.on_pages([page.id]) if row.method in (Method.LEARNED, Method.BROWSER)
        )
        delete_lists(tx, [row.id for row in outdated if row.id not in ids])
        for each in found:
            if (known := tx.lists.get(each.id)) and known.method == Method.WRITTEN:
                continue
            if each.recipe:
                position = Position(page.depth + 1, max(0, page.tunnel), FIRST_SCORE)
                self._start(each.id, each.recipe, Method.LEARNED, position, is_mended=bool(each.items))
            else:
                tx.lists.add([ListRow(each.id, page.url, page.id, Method.BROWSER)])
                tx.lists.update(
                    each.id,
                    furthest=max(each.pages, known.furthest if known else 0),
                    is_complete=each.is_complete,
                )
            self._add_items(each.id, each.items, 1)

    def _start(
        self, list_id: int, recipe: Recipe, method: Method, position: Position, is_mended: bool = False
    ) -> None:
        """Store a recipe, and queue its list's first page if the recipe is new, or has changed or been mended."""
        tx, keys = self._tx, recipe.model_dump(mode="json", exclude_defaults=True)
        known = tx.lists.get(list_id)
        if known and method is Method.LEARNED and known.url != recipe.address:
            return  # another page shows the same list
        if known and (known.recipe, known.method) == (keys, method) and not (known.problem and is_mended):
            return
        tx.lists.add([ListRow(list_id, recipe.address, self._id(recipe.address), method, keys)])
        if known and known.recipe != keys:
            tx.lists.update(list_id, furthest=0, is_complete=False)
        self._queue(list_id, first_data_page(known.url if known else recipe.address, list_id), None, position)

    def _id(self, url: str) -> int:
        return page_id(self._topic.store.id, url)

    def _queue(
        self,
        list_id: int,
        url: str,
        turn: Mapping[str, object] | None,
        position: Position,
        is_new: bool = False,
    ) -> None:
        """Make a page of a list's data wait. It has no referrer, since no page links to it."""
        tx, key = self._tx, self._id(url)
        refusal = self._scope.refusal(Link(url, "", kind=PageKind.LIST_DATA), from_seed=True)
        link = ScoredLink(key, url, "", position.score, refusal, kind=PageKind.LIST_DATA)
        tx.frontier.offer([Offer(None, position.depth, position.tunnel, [link], is_new)], self._policy)
        tx.lists.add_page(key, list_id, turn)
        page = tx.pages.get([key])[key]
        tx.pages.update({key: {"recipe": list_id}})
        if accepts_content(page) and not (page.waiting or refusal or self._policy.refusal(page.position)):
            tx.frontier.requeue({page: {"attempts": 0} | ({} if page.has_document else QUEUED._asdict())})

    def _add_items(self, list_id: int, items: list[Item], number: int) -> int:
        """Note a list's items, and return how many are new to it. Those with a record are fetched by its recipe."""
        tx, by_id = self._tx, {self._id(item.url): item for item in items}
        rows = tx.pages.get([key for key, item in by_id.items() if item.record]).values()
        by_id |= {row.id: by_id[row.id]._replace(record=None) for row in rows if not accepts_content(row)}
        unclaimed = [row for row in rows if row.recipe is None and row.depth and accepts_content(row)]
        tx.pages.update({row.id: {"recipe": list_id} for row in unclaimed})
        tx.frontier.requeue({row: {"attempts": 0} for row in unclaimed if row.due_at and not row.waiting})
        return tx.lists.add_items(list_id, by_id, number, time.time())

    def _save_step(self, page: PageRow, row: ListRow, step: Step, best_score: float) -> None:
        """Note one page of a list, and queue the next unless a whole page of known items has been reached."""
        has_news = self._add_items(row.id, step.items, step.number) > 0
        furthest = max(row.furthest, step.number if step.items else 0)
        is_first, is_complete = is_first_data_page(page.url), row.is_complete or step.following is None
        total = step.total if step.items else row.total
        self._tx.lists.update(row.id, furthest=furthest, is_complete=is_complete, total=total, problem=None)
        if step.following is None:
            return
        days = [item.day for item in step.items if item.day]
        ends_with_news = days == sorted(days) and len(set(days)) > 2
        # Later pages are worth as much as the items that came before them.
        position = page.position._replace(score=min(page.score, best_score) or page.score)
        if has_news or (
            step.number >= row.furthest and (not row.is_complete or not is_first or ends_with_news)
        ):
            following = later_data_page(page.url, step.number + 1)
            self._queue(row.id, following, step.following, position, is_new=row.is_complete)
        elif is_first and ends_with_news:
            last = later_data_page(page.url, furthest)
            self._queue(row.id, last, self._tx.lists.turn_of(self._id(last)), position)

    def note_failure(self, page: PageRow, failure: Failure, run_started_at: float) -> None:
        """Note that a page of a list's data has failed. If a learned recipe may be why, have it learned again."""
        tx = self._tx
        if (row := tx.lists.get(page.recipe or 0)) is None:
            return
        tx.lists.update(row.id, problem=failure.decision.reason)
        if not is_first_data_page(page.url):
            if row.recipe and (row.recipe.get("postback") or row.recipe.get("cursor")):
                tx.lists.update(row.id, furthest=0, is_complete=False)  # its turn may have expired
            return
        explored, shown_on = tx.explorations.get(row.page), tx.pages.get([row.page]).get(row.page)
        may_be_outdated = row.method == Method.LEARNED and failure.requested and not failure.host_at_fault
        if may_be_outdated and explored and explored.at < run_started_at and shown_on and shown_on.due_at:
            tx.explorations.outdate(row.page)
            tx.frontier.requeue({shown_on: {"attempts": 0, "redirects": 0}})

    def follow_settings(self) -> None:
        """Bring the written lists in line with the settings. They take the place of what was learned on their pages."""
        tx = self._tx
        written = {recipe_id(self._topic.store.id, each): each for each in self._topic.settings.lists}
        pages = {self._id(each.page) for each in written.values() if each.page}
        rows = [row for row in tx.lists.with_recipes() if row.id not in written]
        dropped = [row for row in rows if row.method == Method.WRITTEN]
        delete_lists(tx, [row.id for row in rows if row in dropped or row.page in pages])
        freed = tx.pages.get({row.page for row in dropped} - pages).values()
        tx.explorations.remove([page.id for page in freed])
        tx.frontier.requeue({page: {"validators": None} for page in freed if page.due_at})
        for list_id, recipe in written.items():
            self._start(list_id, recipe, Method.WRITTEN, _WRITTEN)

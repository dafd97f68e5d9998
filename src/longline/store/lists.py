"""The tables of lists, with their pages and items."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import delete, func, select, update

from longline.messages import Message
from longline.model import Item, Outcome
from longline.store.list_members import ListMembers
from longline.store.schema import documents, list_items, list_pages, lists, pages
from longline.store.sql import Tables, Values, among_ids


class Method(StrEnum):
    """The way in which a list is walked."""

    LINKS = "links"  # its pages link to one another
    LEARNED = "learned"  # by a recipe that Longline has worked out
    WRITTEN = "written"  # by a recipe in the topic's file
    BROWSER = "browser"


class ListRow(NamedTuple):
    """One list's row. The schema describes the columns."""

    id: int
    url: str
    page: int
    method: str
    recipe: dict[str, Any] | None = None
    furthest: int = 0
    is_complete: bool = False
    total: int | None = None
    problem: Message | None = None


class ItemRow(NamedTuple):
    """An item as a list has given it, with what has become of its page."""

    list: int
    page: int
    day: int | None  # the list's date for it, or else its own
    seen_at: float
    outcome: str
    reason: Message
    url: str


_LISTS = select(*(lists.c[name] for name in ListRow._fields))
_LIST_OF_PAGES = select(list_pages.c.id, list_pages.c.list).where(among_ids(list_pages.c.id))


class Lists(Tables):
    """A topic's lists."""

    def get(self, list_id: int) -> ListRow | None:
        return next(iter(self._rows(lists.c.id == list_id)), None)

    def all(self) -> list[ListRow]:
        return self._rows(lists.c.topic == self._topic)

    def with_recipes(self) -> list[ListRow]:
        """Return the lists that a recipe or the browser walks."""
        return self._rows((lists.c.topic == self._topic) & (lists.c.method != Method.LINKS))

    def on_pages(self, ids: Collection[int]) -> list[ListRow]:
        return self._rows(self._among(lists.c.page, ids))

    def _rows(self, condition: Any) -> list[ListRow]:
        return list(
            map(ListRow._make, self._connection.execute(_LISTS.where(condition).order_by(lists.c.url)))
        )

    def add(self, rows: Collection[ListRow]) -> None:
        """Store lists. One that is known keeps its page and how far it has been walked."""
        kept = ("url", "page", "furthest", "is_complete", "total", "problem")
        self._upsert(lists, [{"topic": self._topic, **row._asdict()} for row in rows], keep=kept)

    def update(self, list_id: int, **columns: Any) -> None:
        self._update(lists, {list_id: columns})

    def remove(self, ids: Collection[int]) -> list[int]:
        """Delete lists, and return the ids of the pages that their recipes fetched. Their items' pages stay."""
        if not ids:
            return []
        of_lists = self._among(list_pages.c.list, ids)
        data_pages = list(
            self._connection.scalars(
                select(pages.c.id)
                .join(list_pages, list_pages.c.id == pages.c.id)
                .where(of_lists, pages.c.recipe.is_not(None))
            )
        )
        items = select(list_items.c.page).where(self._among(list_items.c.list, ids))
        self._connection.execute(
            update(pages).where(pages.c.id.in_(items), self._among(pages.c.recipe, ids)).values(recipe=None)
        )
        for column in (lists.c.id, list_pages.c.list, list_items.c.list):
            self._connection.execute(delete(column.table).where(self._among(column, ids)))
        return data_pages

    def list_of_pages(self, ids: Collection[int]) -> dict[int, int]:
        """Return the list that each of these pages is a page of, if it is one."""
        return dict(self._for_ids(_LIST_OF_PAGES, ids))

    def add_page(self, page: int, list_id: int, turn: Values | None = None) -> None:
        self._upsert(list_pages, [{"id": page, "topic": self._topic, "list": list_id, "turn": turn}])

    def turn_of(self, page: int) -> dict[str, Any] | None:
        turn: dict[str, Any] | None = self._connection.scalar(
            select(list_pages.c.turn).where(list_pages.c.id == page)
        )
        return turn

    def add_items(self, list_id: int, items: Mapping[int, Item], number: int, now: float) -> int:
        """Note the items on one page of a list, by their pages' ids, and return how many are new to it."""
        of_list = list_items.c.list == list_id
        known = set(
            self._connection.scalars(
                select(list_items.c.page).where(of_list, self._among(list_items.c.page, items))
            )
        )
        shared = {"list": list_id, "topic": self._topic, "number": number, "seen_at": now}
        rows = [
            {**shared, "page": page, "day": item.day, "record": item.record}
            for page, item in items.items()
            if page not in known or item.record
        ]
        self._upsert(list_items, rows, keep=["number", "seen_at"])
        ListMembers(self._connection, self._topic).note_new_items(new := items.keys() - known)
        return len(new)

    def first_seen_on(self, list_id: int, number: int | None, limit: int) -> list[Item]:
        """Return the latest items that were first seen on one page of a list or, with None, on any."""
        query = select(pages.c.url, pages.c.anchor, list_items.c.day).join(
            pages, pages.c.id == list_items.c.page
        )
        query = query.where(list_items.c.list == list_id, pages.c.outcome != Outcome.REMOVED)
        query = query if number is None else query.where(list_items.c.number == number)
        rows = self._connection.execute(
            query.order_by(list_items.c.seen_at.desc(), pages.c.found_at).limit(limit)
        )
        return [Item(*row) for row in rows]

    def record_of(self, list_id: int, page: int) -> dict[str, str] | None:
        query = select(list_items.c.record).where(list_items.c.list == list_id, list_items.c.page == page)
        record: dict[str, str] | None = self._connection.scalar(query)
        return record

    def forget_records(self, ids: Collection[int]) -> None:
        """Delete what lists have said of these pages, which may be their whole text."""
        self._connection.execute(
            update(list_items).where(self._among(list_items.c.page, ids)).values(record=None)
        )

    def is_item(self, page: int) -> bool:
        return (
            self._connection.scalar(select(list_items.c.list).where(list_items.c.page == page).limit(1))
            is not None
        )

    def pages_walked(self) -> dict[int, int]:
        """Count, for each list whose pages link to one another, those that have been fetched."""
        query = select(list_pages.c.list, func.count()).where(list_pages.c.topic == self._topic)
        return dict(self._connection.execute(query.group_by(list_pages.c.list)).all())

    def items(self, ids: Collection[int]) -> list[ItemRow]:
        """Return the items of these lists. One that redirects has the outcome of its target."""
        end = pages.alias()
        joined = (
            list_items.join(pages, pages.c.id == list_items.c.page)
            .outerjoin(end, end.c.id == pages.c.redirect)
            .outerjoin(documents, documents.c.id == list_items.c.page)
        )
        query = select(
            list_items.c.list,
            list_items.c.page,
            func.coalesce(list_items.c.day, documents.c.day),
            list_items.c.seen_at,
            func.coalesce(end.c.outcome, pages.c.outcome),
            func.coalesce(end.c.reason, pages.c.reason),
            pages.c.url,
        )
        return list(
            map(
                ItemRow._make,
                self._connection.execute(
                    query.select_from(joined).where(self._among(list_items.c.list, ids))
                ),
            )
        )

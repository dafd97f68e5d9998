"""The tables of what the browser made of pages, and of what could not be gathered from them."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import delete, func, select

from longline.messages import Message
from longline.model import HIDDEN, Item
from longline.store.schema import explorations, gaps, pages
from longline.store.sql import Tables

_PARTLY_READ = "gap-partly-read"


class BrowserUse(StrEnum):
    """How much a page needs the browser, as its last exploration showed."""

    NEVER = "never"  # the browser added nothing
    ONCE = "once"  # recipes and the stored links now give what it added
    ALWAYS = "always"
    FORWARDS = "forwards"  # its scripts only send the visitor on, to its one stored link


class Exploration(NamedTuple):
    """What the browser made of one page. The schema describes the columns."""

    at: float
    scripts: int | None
    verdict: str
    links: list[Item]
    gaps: list[Message]


class Explorations(Tables):
    """A topic's explored pages."""

    def get(self, page: int) -> Exploration | None:
        query = select(*(explorations.c[name] for name in Exploration._fields)).where(
            explorations.c.id == page
        )
        if (row := self._connection.execute(query).first()) is None:
            return None
        return Exploration._make(row)._replace(links=[Item(*each) for each in row.links])

    def save(self, page: int, pattern: str, exploration: Exploration) -> None:
        self._upsert(
            explorations, [{"id": page, "topic": self._topic, "pattern": pattern, **exploration._asdict()}]
        )

    def outdate(self, page: int) -> None:
        """Have a page explored again when it is next fetched."""
        self._update(explorations, {page: {"scripts": None}})

    def remove(self, ids: Collection[int]) -> None:
        self._connection.execute(delete(explorations).where(self._among(explorations.c.id, ids)))

    def verdicts_at(self, pattern: str, since: float) -> dict[str, int]:
        """Count the verdicts on the pages of one URL pattern that have been explored since a time."""
        query = select(explorations.c.verdict, func.count()).where(
            explorations.c.topic == self._topic, explorations.c.pattern == pattern, explorations.c.at >= since
        )
        return dict(self._connection.execute(query.group_by(explorations.c.verdict)).all())


class Gaps(Tables):
    """What a topic's pages hold that could not be gathered."""

    def replace(self, reasons: Mapping[int, list[Message]]) -> None:
        """Store each page's gaps in place of those that it had. What was not read of its file stays."""
        unread = self._of(reasons, is_unread=True)
        self._write({page: each + unread.get(page, []) for page, each in reasons.items()})

    def replace_unread(self, parts: Mapping[int, list[Message]]) -> None:
        """Store what could not be read of each page's file. Its other gaps stay."""
        stored = self._of(parts)
        self._write(
            {
                page: [gap for gap in stored.get(page, []) if gap.code != _PARTLY_READ]
                + ([Message("gap-partly-read", "partly read: {parts}", parts=each)] if each else [])
                for page, each in parts.items()
                if each or page in stored
            }
        )

    def unread(self, page: int) -> list[Message]:
        """Return what could not be read of a page's file."""
        return [part for gap in self._of([page], True).get(page, []) for part in gap.parameters["parts"]]

    def _of(self, ids: Collection[int], is_unread: bool = False) -> dict[int, list[Message]]:
        """Return the pages' gaps, or with `is_unread` only those that name the unread parts of files."""
        query = select(gaps.c.id, gaps.c.reasons).where(self._among(gaps.c.id, ids))
        return {
            page: [gap for gap in reasons if not is_unread or gap.code == _PARTLY_READ]
            for page, reasons in (self._connection.execute(query) if ids else ())
        }

    def _write(self, reasons: Mapping[int, list[Message]]) -> None:
        self.remove(reasons)
        self._upsert(
            gaps,
            [{"id": page, "topic": self._topic, "reasons": each} for page, each in reasons.items() if each],
        )

    def remove(self, ids: Collection[int]) -> None:
        if ids:
            self._connection.execute(delete(gaps).where(self._among(gaps.c.id, ids)))

    def all(self) -> list[tuple[int, str, list[Message]]]:
        """Return the id, URL and gaps of each page that has any, the nearest to a seed first."""
        query = select(gaps.c.id, pages.c.url, gaps.c.reasons).join(pages, pages.c.id == gaps.c.id)
        query = query.where(gaps.c.topic == self._topic, pages.c.presence.not_in(HIDDEN))
        return [
            (page, url, reasons)
            for page, url, reasons in self._connection.execute(query.order_by(pages.c.depth, pages.c.url))
        ]

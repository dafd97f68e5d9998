"""The inbox, through which one fetcher at a time writes each host's part of the frontier.

Fetchers that commit side by side would otherwise meet at every page that two sites link to.
"""

import time
from collections.abc import Collection, Iterable
from typing import Any, Literal

from sqlalchemy import ColumnElement, delete, exists, insert, select

from longline.store.holders import Holders
from longline.store.leases import Leases
from longline.store.schema import inbox
from longline.store.sql import Tables
from longline.urls import hash63

LETTERS_AT_ONCE = 200

Kind = Literal["links", "moves"]


class Inbox(Tables):
    """A topic's inbox. A letter has the items of one kind that one transaction has for one fetcher."""

    def recipients(self, wanted: Collection[str], sender: str | None) -> dict[str, str]:
        """Return the fetcher that writes each of these hosts' pages, unless that is the sender.

        It is the host's holder, and for a host that has none, any one by the host's hash.
        """
        if not (wanted and self._postponed) or (fetchers := self._fetchers()) in ([], [sender]):
            return {}
        held = Leases(self._connection, self._topic).holders_of(wanted)
        writers = {
            host: holder
            if (holder := held.get(host)) and holder in fetchers
            else fetchers[hash63(host.encode()) % len(fetchers)]
            for host in wanted
        }
        return {host: writer for host, writer in writers.items() if writer != sender}

    def post(self, kind: Kind, items: Iterable[tuple[str, object]]) -> None:
        """Send each item to the recipient that it is paired with."""
        letters: dict[str, list[object]] = {}
        for recipient, item in items:
            letters.setdefault(recipient, []).append(item)
        if letters:
            rows = [
                {"topic": self._topic, "recipient": recipient, "content": [kind, each]}
                for recipient, each in letters.items()
            ]
            self._connection.execute(insert(inbox), rows)

    def has_letters(self, recipient: str | None) -> bool:
        return bool(self._connection.scalar(select(exists().where(*self._for(recipient)))))

    def take(self, recipient: str | None) -> dict[Kind, list[Any]]:
        """Remove and return the items of the oldest letters for a fetcher and for those that have ended.

        With None, it takes only the latter.
        """
        oldest = select(inbox.c.id).where(*self._for(recipient)).order_by(inbox.c.id).limit(LETTERS_AT_ONCE)
        taking = delete(inbox).where(inbox.c.id.in_(oldest.with_for_update(skip_locked=True)))
        items: dict[Kind, list[Any]] = {"links": [], "moves": []}
        letters = dict(self._connection.execute(taking.returning(inbox.c.id, inbox.c.content)).all())
        for kind, each in map(letters.__getitem__, sorted(letters)):
            items[kind] += each
        return items

    def _for(self, recipient: str | None) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
        others = [each for each in self._fetchers() if each != recipient]
        return inbox.c.topic == self._topic, ~self._among(inbox.c.recipient, others)

    def _fetchers(self) -> list[str]:
        return Holders(self._connection, self._topic).live(time.time())

"""Small named facts about a topic's data."""

from typing import Any
from uuid import uuid4

from sqlalchemy import bindparam, select

from longline.store.schema import notes
from longline.store.sql import Tables

_VALUE = select(notes.c.value).where(notes.c.topic == bindparam("topic"), notes.c.key == bindparam("key"))


class Notes(Tables):
    """A topic's notes, as JSON values by key. A key that was never set gives None."""

    def get(self, key: str) -> Any:
        return self._connection.scalar(_VALUE, {"topic": self._topic, "key": key})

    def renew(self, *keys: str) -> None:
        """Give notes values that they have never had, to say that something has changed."""
        if postponed := self._postponed:
            postponed.renewed += set(keys).difference(postponed.renewed)
        else:
            self._upsert(notes, [{"topic": self._topic, "key": key, "value": uuid4().hex} for key in keys])

    def set(self, key: str, value: Any) -> None:
        self._upsert(notes, [{"topic": self._topic, "key": key, "value": value}])

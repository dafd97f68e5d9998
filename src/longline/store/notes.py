"""Small named facts about a topic's data."""

from typing import Any

from sqlalchemy import select

from longline.store.schema import notes
from longline.store.sql import Tables


class Notes(Tables):
    def get(self, key: str) -> Any:
        return self._connection.scalar(
            select(notes.c.value).where(notes.c.topic == self._topic, notes.c.key == key)
        )

    def set(self, key: str, value: Any) -> None:
        self._upsert(notes, [{"topic": self._topic, "key": key, "value": value}])

"""Small named facts about a topic's data."""

from typing import Any
from uuid import uuid4

from sqlalchemy import bindparam, select

from longline.store.schema import notes
from longline.store.sql import Tables

SIGNALS = "signals"  # renewed with every change to what ranking knows of a document
ADMITTED_WITH = "admitted-with"  # a hash of the settings by which known URLs were last let in or held back
INDEXED_IN = "indexed-in"  # the kind of index that follows the change log, and a value that is new with it
INDEX_ROUND = "index-round"  # renewed each time that a cluster's workers are set to write an index
RULES = "rules"  # renewed with every change to a rule
STANDINGS = "standings"  # the value of RULES that the standings follow from, and the day on which they lapse
VECTOR_SERIAL = "vector-serial"  # of the page whose vectors were saved last
SIGNED_IN = "signed-in"  # set once a page has been stored while the topic had a login
KEPT_LISTS = "kept-lists"  # the id and URL of each page whose lists the owner keeps whole
UNKEPT_INDEXED = "unkept-indexed"  # a hash of the state that the index of unkept pages follows, and its size
FILLING = "filling"  # set while the first files of an empty topic are added, until that ends uninterrupted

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

"""Storing a transaction's postponed writes, and carrying out those of many in the order of their commits."""

from collections import Counter

from sqlalchemy import bindparam, delete, exists, insert, select

from longline.model import FieldKind
from longline.store.changes import ChangeLog
from longline.store.notes import Notes
from longline.store.novelties import Novelties
from longline.store.own_fields import OwnFields
from longline.store.postponed import Postponed
from longline.store.queues import Queues
from longline.store.schema import postponed
from longline.store.sql import Tables
from longline.store.vectors import PageVectors

TRANSACTIONS_AT_ONCE = 64

_OF_TOPIC = postponed.c.topic == bindparam("of_topic")
_ANY = select(exists().where(_OF_TOPIC))
_OLDEST = select(postponed.c.id).where(_OF_TOPIC).order_by(postponed.c.id).limit(TRANSACTIONS_AT_ONCE)
_TAKE = delete(postponed).where(postponed.c.id.in_(_OLDEST)).returning(postponed.c.id, postponed.c.writes)


class Settling(Tables):
    """A topic's table of postponed writes."""

    def save(self, writes: Postponed) -> None:
        if made := {name: value for name in Postponed.__slots__ if (value := getattr(writes, name))}:
            self._connection.execute(insert(postponed), {"topic": self._topic, "writes": made})

    def is_due(self) -> bool:
        return bool(self._connection.scalar(_ANY, {"of_topic": self._topic}))

    def settle_oldest(self) -> bool:
        """Carry out the writes of the oldest transactions, and return whether more may wait.

        Only one transaction at a time may do so. Two that wrote the same page did not overlap, so their rows
        are in order.
        """
        rows, merged = self._connection.execute(_TAKE, {"of_topic": self._topic}).all(), Postponed()
        for _, writes in sorted(rows, key=lambda row: row.id):
            for name, values in writes.items():
                getattr(merged, name).extend(values)
        own, counts = (self._connection, self._topic), Counter[tuple[str, FieldKind]]()
        for name, kind, change in merged.fields:
            counts[name, kind] += change
        Novelties(*own).place(merged.revised)
        ChangeLog(*own).append_in_order(merged.changes)
        PageVectors(*own).number(merged.embedded)
        OwnFields(*own).count(counts)
        Notes(*own).renew(*set(merged.renewed))
        Queues(*own).enter(merged.queued)
        return len(rows) == TRANSACTIONS_AT_ONCE

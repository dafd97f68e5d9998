"""The types of a topic's own fields, which follow from the values that its documents give them."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from sqlalchemy import select

from longline.model import FieldKind, field_kind_of
from longline.store.notes import Notes
from longline.store.packing import Card
from longline.store.schema import contents
from longline.store.sql import Tables

MAX_OWN_FIELDS = 100  # further ones are searched as text, but have no operator

MAX_COLUMNS = 1000  # headers that are remembered

_COUNTS_NOTE = "field-tally"
_COLUMNS_NOTE = "record-columns"

KindCounts = dict[
    str, dict[FieldKind, int]
]  # for each field, how many documents give it a value of each type


class OwnFields(Tables):
    """The running counts of the value types of a topic's own fields."""

    def kinds(self) -> dict[str, FieldKind]:
        """Return each field's type: that of most of its values, and in a tie not text."""
        return {
            name: max(counts, key=lambda kind: (counts[kind], kind != "text", kind))
            for name, counts in self._kind_counts().items()
        }

    def columns(self) -> dict[str, str]:
        """Return, for each header of the topic's records, the own field or the part that it gives.

        A header stays when its records go. So this is empty only if the topic has never had a record.
        """
        return Notes(self._connection, self._topic).get(_COLUMNS_NOTE) or {}

    def add_columns(self, of_records: Iterable[Mapping[str, str]]) -> None:
        """Remember what the headers of these records give."""
        if new := {header: gives for columns in of_records for header, gives in columns.items()}:
            known = self.columns()
            if (updated := dict(islice((known | new).items(), MAX_COLUMNS))) != known:
                Notes(self._connection, self._topic).set(_COLUMNS_NOTE, updated)

    def replace(self, pages: Collection[int], new: Iterable[Mapping[str, FieldKind]] = ()) -> None:
        """Count the `new` documents' fields in place of those of `pages`, before those are rewritten."""
        change = Counter(field for fields in new for field in fields.items())
        old = self.of_pages(pages if change or self._kind_counts() else ())
        change.subtract(field for fields in old for field in fields.items())
        self.count(change)

    def count(self, change: Counter[tuple[str, FieldKind]]) -> None:
        """Add to the number of values that each field has of each type, or take from it."""
        if postponed := self._postponed:
            postponed.fields += [(*field, count) for field, count in change.items() if count]
        if postponed or not change:
            return
        known = self._kind_counts()
        counts = Counter({(name, kind): n for name, kinds in known.items() for kind, n in kinds.items()})
        counts.update(change)
        updated: KindCounts = {}
        for (name, kind), count in counts.items():
            if count > 0 and (name in updated or len(updated) < MAX_OWN_FIELDS):
                updated.setdefault(name, {})[kind] = count
        if updated != known:
            Notes(self._connection, self._topic).set(_COUNTS_NOTE, updated)

    def of_pages(self, pages: Collection[int]) -> list[dict[str, FieldKind]]:
        """Return the fields of each of these stored documents, with the types of their values."""
        query = select(contents.c.card).where(self._among(contents.c.id, pages))
        cards = (Card(*json.loads(card)) for card in (self._connection.scalars(query) if pages else ()))
        return [{name: field_kind_of(value) for name, value in card.fields.items()} for card in cards]

    def _kind_counts(self) -> KindCounts:
        return Notes(self._connection, self._topic).get(_COUNTS_NOTE) or {}

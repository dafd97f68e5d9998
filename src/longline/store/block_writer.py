"""Saving blocks of short records, and erasing records from them."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import count, repeat

from sqlalchemy import delete, insert

from longline.model import FieldKind, Outcome
from longline.store.changes import Change, ChangeLog
from longline.store.note_names import SIGNALS
from longline.store.notes import Notes
from longline.store.own_fields import OwnFields
from longline.store.packed_records import PackedRecords
from longline.store.record_blocks import BLOCK_SIZE, NewBlock, Records
from longline.store.schema import packed_records, record_blocks
from longline.store.sql import Tables

_SAVED = "place id topic kept content_hash stamp duplicate_group day relevance first_seen arrival".split()


class BlockWriter(Tables):
    """The writer of a topic's blocks. It keeps the counts of own fields and the change log in step."""

    def save(
        self,
        container: int,
        blocks: Sequence[NewBlock],
        fetched_at: float | None = None,
        is_new: bool = False,
    ) -> None:
        """Store blocks of a container's records, in place of any earlier versions of them.

        With `fetched_at`, they are stored records that have been processed again, which is no news. With `is_new`,
        those that are unknown are no backlog.
        """
        now, log = time.time(), ChangeLog(self._connection, self._topic)
        records = PackedRecords(self._connection, self._topic)
        ids = [page for block in blocks for page in block.ids]
        before = {page: rest for page, *rest in records.columns(ids, "kept", "first_seen", "arrival")}
        self.erase(before)
        arrivals, announced = count(log.head() + 1), {}
        rows: list[tuple[object, ...]] = []
        for block in blocks:
            number, size = self._add_block(container, block, fetched_at or now, is_new), len(block.ids)
            firsts = [before[page][1:] if page in before else (now, next(arrivals)) for page in block.ids]
            if any(page not in before for page in block.ids):
                announced[number] = max(arrival for _, arrival in firsts)
            rows += zip(
                count(number * BLOCK_SIZE),
                block.ids,
                repeat(self._topic),
                repeat(True, size),
                block.content_hashes,
                block.stamps,
                block.groups,
                block.days,
                block.relevances,
                *zip(*firsts, strict=True),
                strict=False,
            )
        self._insert_many(packed_records, _SAVED, rows)
        exceptions = {page: each for block in blocks for page, each in block.exceptions.items()}
        unkept = {page for page, each in exceptions.items() if each.outcome is not Outcome.KEPT}
        records.update({p: {"kept": p not in unkept, **each._asdict()} for p, each in exceptions.items()})
        changed = Change.REFRESHED if fetched_at else Change.CHANGED
        log.append_blocks(announced)
        log.append(
            {
                page: Change.LEFT if page in unkept else changed if was_kept else Change.RETURNED
                for page, (was_kept, *_) in before.items()
                if was_kept or page not in unkept
            }
        )
        own_fields, kinds = OwnFields(self._connection, self._topic), Counter[tuple[str, FieldKind]]()
        for block in blocks:
            kinds.update(block.field_kinds)
        own_fields.count(kinds)
        own_fields.add_columns(block.columns for block in blocks)
        Notes(self._connection, self._topic).renew(SIGNALS)

    def _add_block(self, container: int, block: NewBlock, fetched_at: float, is_new: bool) -> int:
        values = {name: getattr(block, name) for name in ("prefix", "reason", "basis", "packed")}
        values |= {"topic": self._topic, "container": container, "size": len(block.ids), "is_new": is_new}
        statement = insert(record_blocks).returning(record_blocks.c.id)
        return int(self._connection.scalars(statement, values | {"fetched_at": fetched_at}).one())

    def erase(self, ids: Collection[int]) -> None:
        """Delete those of `ids` that are packed, and write their blocks again without them. The caller logs it."""
        records = PackedRecords(self._connection, self._topic)
        if not (places := records.places(ids).values()):
            return
        self._connection.execute(delete(packed_records).where(self._among(packed_records.c.place, places)))
        slots: defaultdict[int, set[int]] = defaultdict(set)
        for place in places:
            slots[place // BLOCK_SIZE].add(place % BLOCK_SIZE)
        kinds, shrunk = Counter[tuple[str, FieldKind]](), {}
        for number, block in records.blocks(slots).items():
            stored = Records.unpack(block.packed)
            kinds.subtract(stored.only(list(slots[number])).field_kinds())
            if size := block.size - len(slots[number]):
                shrunk[number] = {"size": size, "packed": stored.erased(slots[number]).pack()}
        self._update(record_blocks, shrunk)
        emptied = self._among(record_blocks.c.id, slots.keys() - shrunk.keys())
        self._connection.execute(delete(record_blocks).where(emptied))
        OwnFields(self._connection, self._topic).count(kinds)

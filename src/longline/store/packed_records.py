"""Reading and updating the short records that lie in blocks.

Such a record has one narrow row, in place of those in `pages`, `documents` and the rest. Its columns are named
as theirs are, and `Pages` and `Documents` pass their reads and updates on to it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, Select, bindparam, exists, func, select

from longline.messages import Message
from longline.model import HIDDEN, Document, Outcome
from longline.store.record_blocks import BLOCK_SIZE, Records
from longline.store.schema import documents, packed_records, record_blocks
from longline.store.sql import Tables, Values, among_ids

_OWN, _OTHER = packed_records.c, packed_records.alias("other_record")
_UPDATED = set(_OWN.keys()) - {"place", "id", "topic"}

IN_BLOCK = _OWN.place.between(record_blocks.c.id * BLOCK_SIZE, (record_blocks.c.id + 1) * BLOCK_SIZE - 1)
# "+ 0" keeps the planner on the index of groups.
HAS_COPIES = exists().where(
    _OTHER.c.duplicate_group == _OWN.duplicate_group,
    _OTHER.c.place + 0 != _OWN.place,
    _OTHER.c.topic + 0 == _OWN.topic,
    _OTHER.c.kept,
) | exists().where(
    documents.c.topic == _OWN.topic,
    documents.c.duplicate_group == _OWN.duplicate_group,
    documents.c.kept,
    documents.c.archived.is_(None),
)

_PLACES = select(_OWN.id, _OWN.place).where(among_ids(_OWN.id))
_WHOLE = select(packed_records).where(among_ids(_OWN.id), _OWN.topic + 0 == bindparam("topic"))
_FETCH_TIMES = select(_OWN.id, record_blocks.c.fetched_at).where(
    among_ids(_OWN.id), record_blocks.c.id == _OWN.place // BLOCK_SIZE
)
_BLOCKS = select(record_blocks).where(among_ids(record_blocks.c.id))
_INDEXABLE = select(_OWN.place, _OWN.id, _OWN.day, _OWN.first_seen, _OWN.arrival, _OWN.duplicate_group)
_INDEXABLE = _INDEXABLE.add_columns(HAS_COPIES).where(among_ids(_OWN.id), _OWN.kept)


class PackedRecord(NamedTuple):
    """One record, with its row, its block's row and the block's contents."""

    row: Row[Any]
    block: Row[Any]
    records: Records

    @property
    def slot(self) -> int:
        return int(self.row.place % BLOCK_SIZE)

    @property
    def url(self) -> str:
        return self.records.url(self.slot)

    @property
    def document(self) -> Document:
        return self.records.document(self.slot)

    @property
    def reason(self) -> Message:
        reason: Message = self.row.reason or self.block.reason
        return reason


def by_block(found: Iterable[PackedRecord]) -> Iterator[tuple[Records, list[PackedRecord]]]:
    """Yield those of each block, as columns and one by one. They must come block by block."""
    for _, group in groupby(found, lambda each: each.block.id):
        some = list(group)
        yield some[0].records.only([each.slot for each in some]), some


class IndexableBlock(NamedTuple):
    """A block, with what else the index needs of some of its records."""

    packed: bytes
    slots: list[int]
    facts: list[tuple[Any, ...]]  # each one's id, day, first_seen, arrival, group and whether it has copies


class PackedRecords(Tables):
    """A topic's packed records. Each method passes over the ids of other pages."""

    def exist(self, container: int | None = None) -> bool:
        """Tell whether the topic, or this container of it, has any."""
        where = record_blocks.c.container == container if container else record_blocks.c.topic == self._topic
        return bool(self._connection.scalar(select(exists().where(where))))

    def places(self, ids: Collection[int]) -> dict[int, int]:
        """Return the place of each of these records: its block's id times BLOCK_SIZE, plus its slot."""
        return dict(self._for_ids(_PLACES, ids)) if ids else {}

    def get(self, ids: Collection[int]) -> dict[int, PackedRecord]:
        """Return these records, block by block."""
        if not (rows := sorted(self._for_ids(_WHOLE, ids), key=itemgetter(0)) if ids else ()):
            return {}
        found = self.blocks({row.place // BLOCK_SIZE for row in rows})
        blocks = {number: (block, Records.unpack(block.packed)) for number, block in found.items()}
        return {row.id: PackedRecord(row, *blocks[row.place // BLOCK_SIZE]) for row in rows}

    def fetch_times(self, ids: Collection[int]) -> dict[int, float]:
        return dict(self._for_ids(_FETCH_TIMES, ids))

    def blocks(self, numbers: Collection[int]) -> dict[int, Row[Any]]:
        return {block.id: block for block in self._for_ids(_BLOCKS, numbers)}

    def columns(self, ids: Collection[int], *names: str) -> Sequence[Any]:
        """Return the id and these columns of each of these records, without unpacking any block."""
        query = select(_OWN.id, *(_OWN[name] for name in names)).where(among_ids(_OWN.id))
        return self._for_ids(query, ids) if ids else ()

    def indexable(self, ids: Collection[int]) -> list[IndexableBlock]:
        """Return what the index needs of the kept ones among `ids`."""
        rows = sorted(map(tuple, self._for_ids(_INDEXABLE, ids)))
        stored = self.blocks({row[0] // BLOCK_SIZE for row in rows}) if rows else {}
        blocks = {number: IndexableBlock(block.packed, [], []) for number, block in stored.items()}
        for row in rows:
            block = blocks[row[0] // BLOCK_SIZE]
            block.slots.append(row[0] % BLOCK_SIZE)
            block.facts.append(row[1:])
        return list(blocks.values())

    def update(self, changes: Mapping[int, Values]) -> None:
        """Set those of the given columns of pages or documents that a packed record has."""
        changes = {page: values for page, values in changes.items() if not _UPDATED.isdisjoint(values)}
        self._update(
            packed_records,
            {
                place: {name: value for name, value in changes[page].items() if name in _UPDATED}
                for page, place in self.places(changes).items()
            },
        )

    def ids(self, only_kept: bool = False) -> Iterator[int]:
        """Yield the ids of all of the topic's, block by block."""
        query = self._in_blocks(record_blocks.c.topic == self._topic, *[_OWN.kept] * only_kept)
        return self._stream(query)

    def in_blocks(self, numbers: Collection[int]) -> Iterator[int]:
        """Yield the ids of the records that these blocks still have."""
        query = self._in_blocks(self._among(record_blocks.c.id, numbers))
        return iter(self._connection.scalars(query) if numbers else ())

    def columns_in_blocks(self, numbers: Collection[int], *names: str) -> Sequence[Any]:
        """Return the id and these columns of each record in these blocks."""
        query = self._in_blocks(self._among(record_blocks.c.id, numbers))
        return self._connection.execute(query.add_columns(*(_OWN[name] for name in names))).all()

    def contained_in(self, containers: Collection[int]) -> Iterator[int]:
        return iter(
            self._connection.scalars(self._in_blocks(self._among(record_blocks.c.container, containers)))
        )

    def _in_blocks(self, *conditions: ColumnElement[bool]) -> Select[Any]:
        query = select(_OWN.id).join_from(record_blocks, packed_records, IN_BLOCK)
        return query.where(*conditions).order_by(record_blocks.c.id)

    def prefixes(self, container: int) -> dict[int, str]:
        """Return how the URLs begin in each of a container's blocks."""
        query = select(record_blocks.c.id, record_blocks.c.prefix)
        return dict(self._connection.execute(query.where(record_blocks.c.container == container)).all())

    def bases(self) -> Sequence[Row[int, str, int]]:
        """Return each block's id and prefix, and the hash of the settings by which it was judged."""
        query = select(record_blocks.c.id, record_blocks.c.prefix, record_blocks.c.basis)
        return self._connection.execute(query.where(record_blocks.c.topic == self._topic)).all()

    def set_bases(self, bases: Mapping[int, int]) -> None:
        self._update(record_blocks, {number: {"basis": basis} for number, basis in bases.items()})

    def count(self, container: int | None = None) -> int:
        """Count the topic's records that are stored, or those of a container that are also not hidden."""
        if container:
            query = self._in_blocks(record_blocks.c.container == container, _OWN.content_hash.is_not(None))
            return self._connection.scalar(query.with_only_columns(func.count()).order_by(None)) or 0
        size = select(func.sum(record_blocks.c.size)).where(record_blocks.c.topic == self._topic)
        return int(self._connection.scalar(size) or 0)

    def outcomes(self) -> Counter[Outcome]:
        query = select(_OWN.outcome, func.count()).where(_OWN.topic == self._topic, _OWN.outcome.is_not(None))
        rows = self._connection.execute(query.group_by(_OWN.outcome))
        counts = Counter({Outcome(outcome): count for outcome, count in rows})
        return counts + Counter({Outcome.KEPT: self.count() - counts.total()})

    def with_outcomes(self, outcomes: Collection[Outcome]) -> list[int]:
        """Return those that have been given one of these outcomes apart from their blocks."""
        chosen = _OWN.topic == self._topic, _OWN.outcome.is_not(None), _OWN.outcome.in_(outcomes)
        return list(self._connection.scalars(select(_OWN.id).where(*chosen)))

    def hidden_among(self, ids: Collection[int]) -> set[int]:
        return {page for page, presence in self.columns(ids, "presence") if presence in HIDDEN}

    def by_relevance(self, kept: bool, limit: int) -> dict[int, float]:
        """Return the ids and relevance of the most relevant, either kept or off topic."""
        chosen = _OWN.kept if kept else _OWN.outcome == Outcome.OFF_TOPIC
        query = self._in_blocks(record_blocks.c.topic == self._topic, chosen).add_columns(_OWN.relevance)
        return dict(
            self._connection.execute(query.order_by(None).order_by(_OWN.relevance.desc()).limit(limit)).all()
        )

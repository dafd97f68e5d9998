"""The making of index entries for packed records, a column at a time, since most cells are repeats."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import lru_cache, partial
from itertools import chain, compress, count, repeat

from longline.index import fields
from longline.index.entry_columns import EntryColumns
from longline.index.fields import Entry, IndexSchema
from longline.model import Analysed, FieldKind, FieldValue
from longline.search.cell_terms import SHARED, CellTerms
from longline.search.entries import EntryMaker, as_label
from longline.search.profiles import without_own_facets
from longline.settings.topic import TopicSettings
from longline.store.indexable import Indexable, indexable_record
from longline.store.packed_records import IndexableBlock
from longline.store.packing import Card
from longline.store.record_blocks import Column, Records
from longline.text.record_analysis import NOTHING, REMEMBERED_CELLS, analysis_with, spelled
from longline.text.tokens import GAP
from longline.text.vocabulary import vocabulary_of

_OF_BASE = (fields.TAGS, *fields.NAMED)
_Tokens = dict[str, list[Sequence[str]]]  # for each part, its columns


@dataclass(frozen=True, slots=True)
class RecordEntrySpec:
    """The picklable values from which a `RecordEntryMaker` is built."""

    settings: TopicSettings
    zone: tzinfo | None
    schema: IndexSchema

    def build(self) -> "RecordEntryMaker":
        return RecordEntryMaker(self)


class RecordEntryMaker:
    """A maker of packed records' entries. They are `EntryMaker`'s, less what those would say twice."""

    def __init__(self, spec: RecordEntrySpec) -> None:
        self._spec = spec
        self._maker = EntryMaker(spec, spec.schema)
        self._dictionary = vocabulary_of(spec.settings).dictionary
        self._terms = {part: CellTerms(part, self._dictionary) for part in ("title", "body", "rest")}
        remembered = partial(lru_cache, REMEMBERED_CELLS)
        self._shared, self._day_of = remembered()(self._shared_entry), remembered()(self._ordinal)
        self._label, self._number = remembered()(_labels_of), remembered()(self._own_number)

    def make(self, block: IndexableBlock) -> EntryColumns:
        records = Records.unpack(block.packed)
        if len(block.slots) < len(records.names):
            records = records.only(block.slots)
        ids, days, first_seen, arrivals, groups, has_copies = zip(*block.facts, strict=True)
        texts, tokens = self._texts(records)
        labels: dict[str, Column] = {}
        numbers: dict[str, Column] = {
            fields.DAY: [day or self._day_of(seen) for day, seen in zip(days, first_seen, strict=True)],
            fields.TITLE_LENGTH: list(map(len, tokens["title"][0])),
            fields.ARRIVAL: list(arrivals),
        }
        for name, column in records.fields.items():
            if (kind := self._spec.schema.own_fields.get(name)) == "text":
                values = [None if value is None else str(value) for value in column]
                texts[fields.own(name)] = [
                    each[0] or None for each in map(self._terms["body"].__getitem__, values)
                ]
                labels[fields.label(fields.own(name))] = list(map(self._label, values))
            elif kind:
                numbers[fields.own(name)] = self._numbers(name, kind, column)
        named, categories = map(records.part, fields.NAMED), self._categories(records, tokens)
        bases = list(map(self._shared, repeat(records.prefix), *named, categories, has_copies))
        for slot in compress(count(), records.edits):
            bases[slot] = self._maker.make(
                indexable_record(records, slot, block.facts[slot], self._dictionary)
            )
            for column in chain(texts.values(), labels.values(), numbers.values()):
                column[slot] = None
        return EntryColumns(ids, groups, bases, {**texts}, {**labels}, {**numbers})

    def _numbers(self, name: str, kind: FieldKind, column: Column) -> Column:
        if kind == "number" and _are_whole(column):
            return list(column)
        return list(map(self._number, repeat(name), column))

    def _own_number(self, name: str, value: FieldValue | None) -> float | None:
        return None if value is None else self._maker.own_number(name, value)

    def _texts(self, records: Records) -> tuple[dict[str, Column], _Tokens]:
        """Return the columns of the fields by which records are matched and scored, and their cells' tokens."""
        cells = {"title": [records.part("title")], "body": records.bodies(), "rest": _rests(records)}
        pieces: dict[str, list[Sequence[str]]] = {name: [] for name in (*SHARED, *cells)}
        tokens: _Tokens = {part: [] for part in cells}
        for part, columns in cells.items():
            for column in columns:
                own, *terms = zip(*map(self._terms[part].__getitem__, column), strict=True)
                tokens[part].append(own)
                for name, each in zip((*SHARED, part), terms, strict=True):
                    pieces[name].append(each)
        joined = {name: [*map("".join, records.across(each))] for name, each in pieces.items()}
        return {name: column for name, column in joined.items() if any(column)}, tokens

    def _categories(self, records: Records, tokens: _Tokens) -> Iterable[tuple[str, ...]]:
        if not self._spec.settings.categories:
            return repeat(())
        bodies = (Analysed(f" {GAP} ".join(cells), "") for cells in records.across(tokens["body"]))
        return (
            tuple(self._maker.categories_of(analysis_with("body", body) | {"title": Analysed(title, "")}))
            for title, body in zip(tokens["title"][0], bodies, strict=True)
        )

    def _shared_entry(
        self,
        prefix: str,
        author: str | None,
        source: str | None,
        categories: tuple[str, ...],
        has_copies: bool,
    ) -> Entry:
        """Return the part of an entry that does not depend on a record's other cells."""
        card, analysis = Card("record", author, source, None, None, {}), analysis_with("title", NOTHING)
        blank = Indexable._make([None] * len(Indexable._fields))._replace(
            url=prefix,
            anchors="",
            first_seen=0,
            has_copies=has_copies,
            words=[],
            card=card,
            analysis=analysis,
        )
        entry = self._maker.make(blank, categories)
        return replace(
            entry,
            profile=without_own_facets(entry.profile),
            texts={name: text for name, text in entry.texts.items() if name in _OF_BASE and text},
            labels={name: labels for name, labels in entry.labels.items() if labels},
            numbers={},
        )

    def _ordinal(self, moment: float) -> int:
        return datetime.fromtimestamp(moment, self._spec.zone).toordinal()


def _are_whole(column: Column) -> bool:
    """Tell whether a column has only positive whole numbers, which need no rounding or respelling."""
    return set(map(type, column)) == {float} and all(map(float.is_integer, column)) and min(column) > 0


def _labels_of(value: str | None) -> list[str] | None:
    return [label] if value and (label := as_label(value)) else None


def _rests(records: Records) -> list[Column]:
    """Return the columns that are searched besides the titles and texts, without what those show already."""
    prose = records.part("text")
    columns = [records.parts[name] for name in ("author", "source", "rest") if name in records.parts]
    for values, listed in zip(records.fields.values(), records.listed, strict=True):
        if any(prose) or not (values is listed or (_are_whole(values) and all(map(str.isdigit, listed)))):
            columns.append(list(map(_unless_shown, values, listed, prose)))
    return list(filter(any, columns))


def _unless_shown(value: FieldValue | None, listed: str, prose: str | None) -> str | None:
    if value is None:
        return None
    text = spelled(value)
    return text if prose or not (listed == text or listed.startswith(f"{text} ")) else None

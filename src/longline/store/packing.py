"""The stored forms of documents and links. Worker processes use this, so it imports no database."""

import json
import struct
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from datetime import date
from typing import Any, NamedTuple

from isal import isal_zlib
from pydantic_core import from_json, to_json  # five times as fast as the standard library's

from longline import messages
from longline.model import (
    Analysed,
    Analysis,
    Document,
    FieldKind,
    FieldValue,
    LinkText,
    field_kind_of,
    shortened,
)
from longline.structure import Mark
from longline.text.concordance import buckets_for
from longline.text.duplicates import Sketch
from longline.text.passages import Passage, section_keys
from longline.text.record_analysis import MAX_SHORT_RECORD, group_of_record

TOP_WORDS = 30  # of a document's stored words, those that count towards its results' most frequent


class Card(NamedTuple):
    """The few fields of a document that its index entry needs, stored apart from its text."""

    type: str
    author: str | None
    source: str | None
    section: str | None
    category: str | None
    fields: dict[str, FieldValue]
    is_variant: bool = False


class PackedLongText(NamedTuple):
    """A long document cut into passages, with the buckets of its concordance."""

    outline: bytes  # the document without anything that may be long
    passages: list[bytes]
    main_size: int  # how many of them are of its main text; those come first
    buckets: list[bytes]


class TablesStamp(NamedTuple):
    """What tells whether a document's data tables have changed, and since when they have been so."""

    hash: int
    modified_at: float  # as its source says, or else when it was fetched


class PackedDocument(NamedTuple):
    """A document in the form in which it is stored, with what is derived from it."""

    document: bytes
    analysis: bytes
    top_words: str
    card: str
    day: int | None
    sketch: Sketch
    field_kinds: dict[str, FieldKind]
    long_text: PackedLongText | None
    columns: dict[str, str]
    group: int | None  # that of a record, which its copies in blocks have too
    tables: TablesStamp | None = None
    rule: dict[str, Any] | None = None  # its `RuleFacts`

    @property
    def type(self) -> str:
        return Card(*json.loads(self.card)).type


class PackedLinks(NamedTuple):
    """A page's links as three parallel lists: target ids, their words' log-odds, and their texts."""

    targets: bytes
    words: bytes
    texts: bytes


class PackedEvidence(NamedTuple):
    """A document's evidence, with the columns by which it is looked up. The schema describes those."""

    packed: bytes
    keywords: float
    brevity: float
    basis: int
    version: int


def _pack(value: object) -> bytes:
    return isal_zlib.compress(to_json(value), 1)


def unpack(packed: bytes) -> Any:
    """Decompress and parse a packed JSON value."""
    return from_json(isal_zlib.decompress(packed), cache_strings="keys")


def pack_text(document: Document) -> bytes:
    """Pack a document alone, without its analysis."""
    return _pack(_stored_values(document))


def _stored_values(document: Document) -> dict[str, Any]:
    values = {field.name: getattr(document, field.name) for field in fields(document)}
    return values | {"unread": messages.pack(document.unread)}


def edits_between(before: Document, after: Document) -> dict[str, Any]:
    """Return the stored form of what differs in `after`, for `altered_by`."""
    old = _stored_values(before)
    return {name: value for name, value in _stored_values(after).items() if value != old[name]}


def altered_by(document: Document, edits: dict[str, Any]) -> Document:
    return _from_stored(_stored_values(document) | edits)


def pack_document(
    document: Document,
    analysis: Analysis,
    top_words: Iterable[tuple[str, int]],
    sketch: Sketch,
    passages: Sequence[tuple[Passage, str]],
) -> PackedDocument:
    return PackedDocument(
        pack_text(document),
        _pack(analysis),
        " ".join(f"{word} {count}" for word, count in top_words),
        json.dumps([getattr(document, name) for name in Card._fields], ensure_ascii=False),
        date.fromisoformat(document.date).toordinal() if document.date else None,
        sketch,
        {name: field_kind_of(value) for name, value in document.fields.items()},
        _pack_long_text(document, passages) if passages else None,
        document.columns,
        group_of_record(document.title, document.text, document.date, document.fields)
        if document.type == "record" and 0 < len(document.text) <= MAX_SHORT_RECORD
        else None,
    )


def _pack_long_text(document: Document, passages: Sequence[tuple[Passage, str]]) -> PackedLongText:
    outline = replace(
        document,
        text="",
        rest="",
        keywords=[],
        headings=[],
        emphasis=[],
        places=[],
        marks=[],
        attachments=[],
        fields=shortened(document.fields),
        cells={header: str(text) for header, text in shortened(document.cells).items()},
    )
    return PackedLongText(
        pack_text(outline),
        [_pack(tuple(passage)) for passage, _ in passages],
        sum(passage.is_main for passage, _ in passages),
        buckets_for([tokens for _, tokens in passages], [section_keys(each) for each, _ in passages]),
    )


def unpack_passage(packed: bytes) -> Passage:
    passage = Passage(*unpack(packed))
    return passage._replace(marks=list(map(Mark._make, passage.marks)))


def unpack_document(packed: bytes) -> Document:
    return _from_stored(unpack(packed))


def _from_stored(stored: dict[str, Any]) -> Document:
    stored["unread"] = messages.unpack(stored.get("unread", []))
    stored["marks"] = list(map(Mark._make, stored.get("marks", ())))
    return Document(**stored)


def unpack_analysis(packed: bytes) -> Analysis:
    return {name: Analysed(*parts) for name, parts in unpack(packed).items()}


def unpack_top_words(packed: str) -> dict[str, int]:
    parts = packed.split(" ", 2 * TOP_WORDS)[: 2 * TOP_WORDS] if packed else []
    return dict(zip(parts[::2], map(int, parts[1::2]), strict=True))


def pack_links(targets: Sequence[int], words: Sequence[float], texts: Sequence[LinkText]) -> PackedLinks:
    return PackedLinks(
        struct.pack(f"<{len(targets)}q", *targets), pack_words(words), _pack(list(map(tuple, texts)))
    )


def pack_words(words: Sequence[float]) -> bytes:
    """Pack the log-odds of links' words as half-precision floats."""
    return struct.pack(f"<{len(words)}e", *words)


def unpack_targets(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 8}q", packed)


def unpack_link_texts(packed: bytes) -> list[LinkText]:
    return list(map(LinkText._make, unpack(packed)))


def unpack_some_link_texts(packed: bytes, offsets: Iterable[int]) -> list[LinkText]:
    texts = unpack(packed)
    return [LinkText._make(texts[offset]) for offset in offsets]

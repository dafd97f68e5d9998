"""The stored forms of documents and links. Workers pack, so this imports no database."""

import json
import struct
from collections.abc import Iterable, Sequence
from dataclasses import fields
from datetime import date
from typing import NamedTuple

from isal import isal_zlib

from longline.model import Analysed, Analysis, Document


class PackedDocument(NamedTuple):
    document: bytes
    analysis: bytes
    top_words: str
    day: int | None
    duplicate_group: int


class PackedLinks(NamedTuple):
    targets: bytes
    anchors: bytes


def _pack(value: object) -> bytes:
    return isal_zlib.compress(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(), 1)


def pack_document(
    document: Document, analysis: Analysis, top_words: Iterable[tuple[str, int]], duplicate_group: int
) -> PackedDocument:
    return PackedDocument(
        _pack({field.name: getattr(document, field.name) for field in fields(document)}),
        _pack(analysis),
        " ".join(f"{word} {count}" for word, count in top_words),
        date.fromisoformat(document.date).toordinal() if document.date else None,
        duplicate_group,
    )


def unpack_document(packed: bytes) -> Document:
    return Document(**json.loads(isal_zlib.decompress(packed)))


def unpack_analysis(packed: bytes) -> Analysis:
    return {name: Analysed(*parts) for name, parts in json.loads(isal_zlib.decompress(packed)).items()}


def unpack_top_words(packed: str) -> dict[str, int]:
    parts = packed.split()
    return dict(zip(parts[::2], map(int, parts[1::2]), strict=True))


def pack_links(targets: Sequence[int], anchors: Sequence[str]) -> PackedLinks:
    return PackedLinks(struct.pack(f"<{len(targets)}q", *targets), _pack(anchors))


def unpack_targets(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 8}q", packed)


def unpack_anchors(packed: bytes) -> list[str]:
    anchors: list[str] = json.loads(isal_zlib.decompress(packed))
    return anchors

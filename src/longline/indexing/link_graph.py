"""The stored links as a graph of the processed pages, loaded a span of ids at a time."""

import pickle
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from longline.graph.pagerank import Ids, Part, Ranks, part_of_graph
from longline.runner.batches import ROWS, batches
from longline.runtime import Topic
from longline.store.ids import Span
from longline.store.packing import unpack
from longline.store.topic import Transaction
from longline.text.anchors import useful_anchor

MAX_ANCHORS = 8  # different texts for one page
MAX_UNPACKED = 500_000  # pages whose anchor texts a part holds as objects

_NOWHERE = -1


@dataclass(slots=True)
class Incoming:
    """The anchor texts and dates that links give each page."""

    anchors: dict[int, dict[str, None]] = field(default_factory=dict)  # the first few, in order
    days: dict[int, int] = field(default_factory=dict)  # the earliest that a list gives it

    def add(self, target: int, anchor: str, day: int | None) -> None:
        if day:
            self.days[target] = min(day, self.days.get(target, day))
        if (
            anchor
            and len(known := self.anchors.setdefault(target, {})) < MAX_ANCHORS
            and (useful := useful_anchor(anchor))
        ):
            known[useful] = None

    def packed_by_span(self, spans: Sequence[Span]) -> list[bytes]:
        firsts, pieces = [span.first for span in spans], [Incoming() for _ in spans]
        for target, texts in self.anchors.items():
            pieces[bisect_right(firsts, target) - 1].anchors[target] = texts
        for target, day in self.days.items():
            pieces[bisect_right(firsts, target) - 1].days[target] = day
        return [zlib.compress(pickle.dumps(piece), 1) for piece in pieces]

    @classmethod
    def merged(cls, packed: Iterable[bytes]) -> "Incoming":
        pieces = (pickle.loads(zlib.decompress(each)) for each in packed)
        whole: Incoming = next(pieces)
        for piece in pieces:
            for target, day in piece.days.items():
                whole.add(target, "", day)
            for target, anchor in ((page, text) for page, texts in piece.anchors.items() for text in texts):
                whole.add(target, anchor, None)
        return whole


@dataclass(frozen=True, slots=True)
class LoadedPart:
    """The links from one span's pages. A link to a redirect counts for where that leads."""

    graph: Part
    incoming: list[tuple[bytes, ...]]  # for each span: what they give its pages, packed


def load_part(topic: Topic, span: Span, spans: Sequence[Span]) -> LoadedPart:
    """Load the links from the pages of one of the `spans`."""
    sources, targets = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
    incoming, packed_incoming = Incoming(), list[list[bytes]]()
    with topic.store.read() as tx:
        ids = np.fromiter(tx.links.sources(span), np.int64)
        for places in batches(range(len(ids)), ROWS):
            links = sorted(tx.links.packed(ids[places[0] : places[-1] + 1].tolist()).items())
            linked = np.frombuffer(b"".join(packed.targets for _, packed in links), "<i8")
            all_ends, start = _ends(tx, linked, span, ids), 0
            for source, (page, packed) in zip(places, links, strict=True):
                ends = all_ends[start : (start := start + len(packed.targets) // 8)]
                found, texts = np.flatnonzero((ends != _NOWHERE) & (ends != page)), unpack(packed.texts)
                for offset, target in zip(found.tolist(), ends[found].tolist(), strict=True):
                    anchor, _, _, day, _ = texts[offset]
                    if anchor or day:
                        incoming.add(target, anchor, day)
                sources.append(np.full(len(found), source, np.int32))
                targets.append(ends[found])
            if len(incoming.anchors) > MAX_UNPACKED:
                packed_incoming.append(incoming.packed_by_span(spans))
                incoming = Incoming()
    packed_incoming.append(incoming.packed_by_span(spans))
    graph = part_of_graph(
        ids, np.concatenate(sources), np.concatenate(targets), [each.first for each in spans]
    )
    return LoadedPart(graph, list(zip(*packed_incoming, strict=True)))


def _ends(tx: Transaction, linked: Ids, span: Span, ids: Ids) -> Ids:
    """Return the processed page to which each link leads, or _NOWHERE. `ids` are those of the span."""
    distinct, repeats = np.unique(linked, return_inverse=True)
    if redirects := tx.links.redirects(listed := distinct.tolist()):
        distinct = np.array([redirects.get(page, page) for page in listed], np.int64)
    is_known = ids[np.minimum(ids.searchsorted(distinct), len(ids) - 1)] == distinct
    if elsewhere := distinct[(distinct < span.first) | (distinct > span.last)].tolist():
        is_known |= np.isin(distinct, np.array(tx.links.sources_among(elsewhere), np.int64))
    return np.where(is_known, distinct, _NOWHERE)[repeats]


def save_ranks(topic: Topic, ids: Ids, ranks: Ranks, size: int, packed: Iterable[Iterable[bytes]]) -> None:
    """Store these pages' anchor texts, and their ranks scaled so that the average of all `size` is 1."""
    incoming = Incoming.merged(each for of_part in packed for each in of_part)

    def save(pages: dict[int, float], tx: Transaction) -> None:
        tx.documents.set_ranks(pages)
        tx.documents.set_incoming(
            {
                page: ("\t".join(sorted(incoming.anchors.get(page, ()))), incoming.days.get(page))
                for page in pages
            }
        )

    for start in range(0, len(ids), ROWS):
        some = slice(start, start + ROWS)
        pages = dict(zip(ids[some].tolist(), (ranks[some] * size).tolist(), strict=True))
        topic.store.write_concurrently(partial(save, pages))

"""Keeps the index of unkept pages in step with the store. Its callers hold the index lock.

Verdicts flip while a topic learns, so this index follows no log. It is compared with the store now and then.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from longline.errors import DamagedIndexError
from longline.index import fields
from longline.index.clauses import Range
from longline.index.fields import Entry, IndexSchema
from longline.indexing.stored_documents import in_parts
from longline.indexing.writing import PAGES_PER_TASK, IndexWriter, Revision
from longline.runner.batches import ROWS, batches
from longline.runtime import Topic
from longline.search.entries import EntryMaker, wanted_schema
from longline.search.unkept import FROM_SEEDS, IS_PUBLIC, url_rules_of
from longline.stages import DOCUMENT, VERDICT
from longline.store.ids import IN_MEMORY, SPAN_BITS, Span, spans
from longline.store.note_names import UNKEPT_INDEXED
from longline.store.unkept import VERSIONS
from longline.urls import fingerprint

# An unkept page has not arrived, so that field is free to say which version is indexed.
STAMP = fields.ARRIVAL


class _Wanted(NamedTuple):
    """What the index should hold of one page, besides its document."""

    version: int
    is_public: bool
    is_from_seeds: bool

    def stamp(self, page: int) -> int:
        """Return the number that stands for all of this. Those of a span's pages lie in one range."""
        return _first_stamp(page) + 4 * self.version + 2 * self.is_public + self.is_from_seeds


def _first_stamp(page: int) -> int:
    return (page >> SPAN_BITS) * 4 * VERSIONS


def update_unkept(topic: Topic, anew: bool = False) -> None:
    """Index the unkept pages that have changed, or with `anew` all. A topic that has none has no such index."""
    with topic.store.read() as tx:
        schema = wanted_schema(topic, tx)
        analysed_with = DOCUMENT.inputs_hash(topic, tx), DOCUMENT.is_current(topic, tx)
        schema = replace(schema, basis=fingerprint(schema.basis, analysed_with, VERSIONS))
        state = fingerprint(
            schema.basis, VERDICT.settings_hash(topic.settings), tx.documents.signals_version()
        )
        state_before, size = tx.notes.get(UNKEPT_INDEXED) or (None, 0)
        if state == state_before and not anew and (not size or topic.unkept_index.snapshot()):
            return
        size = tx.unkept.count()
    writer = IndexWriter(topic, "unkept_index")
    parts = spans(math.ceil(size / (PAGES_PER_TASK if writer.uses_workers else IN_MEMORY)))
    if size and (anew or not _update(writer, schema, parts)):
        writer.rebuild(schema, partial(_filling, schema), parts)
    with topic.store.write_beside() as tx:
        tx.notes.set(UNKEPT_INDEXED, [state, size])
    if not size and topic.unkept_index.snapshot():
        topic.unkept_index.erase()


def purge_unkept(topic: Topic, removed: Collection[int]) -> None:
    """Build the index anew if its files still hold words of these pages, as they do until they are merged."""
    index = topic.unkept_index.snapshot()
    if index is None or any(index.frequency(fields.TAGS, _page_tag(page)) for page in removed):
        update_unkept(topic, anew=True)


def _page_tag(page: int) -> str:
    return f"page={page}"


def _wanted(topic: Topic, span: Span) -> dict[int, _Wanted]:
    scope = url_rules_of(topic)
    with topic.store.read() as tx:
        pages = tx.unkept.versions(span)
        elsewhere = [page for page, each in pages.items() if not scope.in_seed_sites(each.url)]
        strangers = set(elsewhere).difference(*map(tx.list_members.of_seeds, batches(elsewhere, ROWS)))
    return {
        page: _Wanted(each.version, each.is_public, page not in strangers) for page, each in pages.items()
    }


def _update(writer: IndexWriter, schema: IndexSchema, parts: Sequence[Span]) -> bool:
    """Mend the index where it differs from what is wanted. Return False if it must be built anew."""
    with suppress(DamagedIndexError):
        if (index := writer.topic.unkept_index.snapshot()) and index.schema == schema:
            writer.update(partial(_revision, schema), parts)
            return True
    return False


def _filling(schema: IndexSchema, topic: Topic, span: Span) -> Revision:
    wanted = _wanted(topic, span)
    return Revision(wanted, (), _entries(topic, schema, wanted, list(wanted)))


def _revision(schema: IndexSchema, topic: Topic, span: Span) -> Revision:
    if not (index := topic.unkept_index.snapshot()):
        raise DamagedIndexError
    wanted, in_span = (
        _wanted(topic, span),
        Range(STAMP, _first_stamp(span.first), _first_stamp(span.last + 1) - 1),
    )
    indexed = dict(zip(*index.columns(in_span, [fields.ID, STAMP]), strict=True))
    stale = [page for page, each in wanted.items() if indexed.get(page) != each.stamp(page)]
    changed = [*stale, *indexed.keys() - wanted.keys()]
    return Revision(changed, changed, _entries(topic, schema, wanted, stale))


def _entries(
    topic: Topic, schema: IndexSchema, wanted: Mapping[int, _Wanted], ids: Sequence[int]
) -> Iterator[Entry]:
    maker = EntryMaker(topic, schema, counts_body=False)
    for part in in_parts(topic, ids):
        with topic.store.read() as tx:
            documents = tx.unkept.indexable(part)
        for document in documents:
            facts = wanted[document.id]
            # Its tables are not in the row index, and no query is completed or corrected with its words.
            # The links to it may stand on private pages.
            entry = maker.make(document._replace(tables_changed_at=None, words=[], anchors=""))
            tags = (*IS_PUBLIC.tokens * facts.is_public, *FROM_SEEDS.tokens * facts.is_from_seeds)
            entry.texts[fields.TAGS] = " ".join([entry.texts[fields.TAGS], _page_tag(document.id), *tags])
            entry.numbers[STAMP] = facts.stamp(document.id)
            yield entry

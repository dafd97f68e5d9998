"""Keeps the index of unkept pages in step with the store. Its callers hold the index lock.

Verdicts flip while a topic learns, so this index follows no log. It is compared with the store now and then.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from longline.errors import DamagedIndexError
from longline.index import fields
from longline.index.clauses import Group
from longline.index.fields import Entry, IndexSchema
from longline.indexing.stored_documents import in_parts
from longline.runner.batches import ROWS, batches
from longline.runtime import Topic
from longline.search.entries import EntryMaker, wanted_schema
from longline.search.unkept import FROM_SEEDS, IS_PUBLIC, url_rules_of
from longline.stages import DOCUMENT, VERDICT
from longline.store.notes import UNKEPT_INDEXED
from longline.store.topic import Transaction
from longline.urls import fingerprint

# An unkept page has not arrived, so that field is free to say which version is indexed.
STAMP = fields.ARRIVAL


class _Wanted(NamedTuple):
    """What the index should hold of one page, besides its document."""

    version: int
    is_public: bool
    is_from_seeds: bool

    @property
    def stamp(self) -> int:
        return 4 * self.version + 2 * self.is_public + self.is_from_seeds


def update_unkept(topic: Topic, anew: bool = False) -> None:
    """Index the unkept pages that have changed, or with `anew` all. A topic that has none has no such index."""
    with topic.store.read() as tx:
        schema = wanted_schema(topic, tx)
        analysed_with = DOCUMENT.inputs_hash(topic, tx), DOCUMENT.is_current(topic, tx)
        schema = replace(schema, basis=fingerprint(schema.basis, analysed_with))
        state = fingerprint(
            schema.basis, VERDICT.settings_hash(topic.settings), tx.documents.signals_version()
        )
        state_before, size = tx.notes.get(UNKEPT_INDEXED) or (None, 0)
        if state == state_before and not anew and (not size or topic.unkept_index.snapshot()):
            return
        wanted = _wanted(topic, tx)
    if wanted and (anew or not _update(topic, schema, wanted)):
        topic.unkept_index.rebuild(schema, _entries(topic, schema, wanted, list(wanted)))
    with topic.store.write() as tx:
        tx.notes.set(UNKEPT_INDEXED, [state, len(wanted)])
    if not wanted and topic.unkept_index.snapshot():
        topic.unkept_index.erase()


def purge_unkept(topic: Topic, removed: Collection[int]) -> None:
    """Build the index anew if its files still hold words of these pages, as they do until they are merged."""
    index = topic.unkept_index.snapshot()
    if index is None or any(index.frequency(fields.TAGS, _page_tag(page)) for page in removed):
        update_unkept(topic, anew=True)


def _page_tag(page: int) -> str:
    return f"page={page}"


def _wanted(topic: Topic, tx: Transaction) -> dict[int, _Wanted]:
    if not (pages := tx.unkept.versions()):
        return {}
    scope = url_rules_of(topic)
    elsewhere = [page for page, each in pages.items() if not scope.in_seed_sites(each.url)]
    strangers = set(elsewhere).difference(*map(tx.list_members.of_seeds, batches(elsewhere, ROWS)))
    return {
        page: _Wanted(each.version, each.is_public, page not in strangers) for page, each in pages.items()
    }


def _update(topic: Topic, schema: IndexSchema, wanted: Mapping[int, _Wanted]) -> bool:
    """Mend the index where it differs from what is wanted. Return False if it must be built anew."""
    with suppress(DamagedIndexError):
        if (index := topic.unkept_index.snapshot()) and index.schema == schema:
            indexed = dict(zip(*index.columns(Group(), [fields.ID, STAMP]), strict=True))
            stale = [page for page, each in wanted.items() if indexed.get(page) != each.stamp]
            if changed := [*stale, *indexed.keys() - wanted.keys()]:
                topic.unkept_index.update(changed, _entries(topic, schema, wanted, stale))
            return True
    return False


def _entries(
    topic: Topic, schema: IndexSchema, wanted: Mapping[int, _Wanted], ids: Sequence[int]
) -> Iterator[Entry]:
    maker = EntryMaker(topic, schema)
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
            entry.numbers[STAMP] = facts.stamp
            yield entry

"""Keeps the row index in step with the documents' tables. Its callers hold the index lock."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from longline.errors import DamagedIndexError
from longline.index import fields
from longline.index.clauses import CopyGroups, Group
from longline.index.fields import Entry, IndexSchema
from longline.indexing.writing import IndexWriter, Revision
from longline.runner.batches import DOCUMENTS, batches
from longline.runtime import Topic
from longline.search.rows.editions import Edition, stamp_of
from longline.search.rows.entries import FIRST_ROW, row_entries
from longline.stages import INDEX


def update_rows(topic: Topic, changed: Sequence[int], must_exist: bool) -> None:
    """Index the rows of the `changed` documents in place of their old ones, and build the index if it lacks."""
    writer = IndexWriter(topic, "row_index")
    with suppress(DamagedIndexError):
        if topic.row_index.snapshot():
            if changed:
                writer.update(_revision, writer.parts(changed))
            return
        with topic.store.read() as tx:
            having = tx.table_times.having_tables(changed) if changed else []
        if not (having or must_exist):
            return
    rebuild_rows(topic, even_if_empty=True)


def rebuild_rows(topic: Topic, even_if_empty: bool = False) -> bool:
    """Build the row index anew, if any document has a table. Return whether one has."""
    with topic.store.read() as tx:
        having = tx.table_times.having_tables()
    if having or even_if_empty:
        writer = IndexWriter(topic, "row_index")
        writer.rebuild(IndexSchema(INDEX.version, is_of_rows=True), _filling, writer.parts(having))
    return bool(having)


def _filling(topic: Topic, ids: Sequence[int]) -> Revision:
    return Revision(ids, (), _entries(topic, ids))


def _revision(topic: Topic, changed: Sequence[int]) -> Revision:
    if not (index := topic.row_index.snapshot()):
        raise DamagedIndexError
    pages, profiles = index.columns(Group([CopyGroups(changed), FIRST_ROW]), [fields.GROUP, fields.PROFILE])
    indexed = {page: Edition.read(each).stamp for page, each in zip(pages, profiles, strict=True)}
    # Most changes, such as new anchor texts, leave the rows as they are.
    with topic.store.read() as tx:
        wanted = {
            each.id: stamp_of(each) for each in tx.table_times.facts(tx.table_times.having_tables(changed))
        }
    stale = {page for page, _ in indexed.items() ^ wanted.items()}
    [old] = index.columns(CopyGroups(stale), [fields.ID]) if stale else [[]]
    return Revision(stale, old, _entries(topic, sorted(stale & wanted.keys())))


def _entries(topic: Topic, ids: Sequence[int]) -> Iterator[Entry]:
    for batch in batches(ids, DOCUMENTS):
        with topic.store.read() as tx:
            all_facts = tx.table_times.facts(batch)
        for facts in all_facts:
            with topic.store.read() as tx:  # one at a time, since any may be huge
                stored = tx.documents.read([facts.id]).get(facts.id)
            if stored:
                yield from row_entries(stored.document, facts, topic.zone)

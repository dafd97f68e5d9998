"""The indexer, which applies the change log to the index or builds the index anew."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from longline.errors import DamagedIndexError
from longline.index import fields
from longline.index.clauses import CopyGroups, Group
from longline.index.fields import Entry, IndexSchema
from longline.indexing.packed_entries import PackedEntries
from longline.indexing.row_indexer import rebuild_rows, update_rows
from longline.indexing.standings import update_standings
from longline.indexing.stored_documents import in_parts
from longline.indexing.unkept_indexer import update_unkept
from longline.indexing.writing import IndexWriter, Revision
from longline.runner.batches import ROWS, batches
from longline.runner.control import Control, Progress
from longline.runner.spreading import workers_for
from longline.runtime import Topic
from longline.search.entries import HAS_COPIES, EntryMaker, has_tables, wanted_schema
from longline.store.changes import Change, LogEntry
from longline.store.note_names import INDEXED_IN
from longline.store.record_blocks import BLOCK_SIZE
from longline.store.topic import Transaction

if TYPE_CHECKING:
    from longline.runner.mapping import Mapper

INDEXER = "index"  # its name as a consumer of the change log
RECORDS_PER_COMMIT = 100_000  # packed ones. Large segments take less room, and need less merging.


def drain(
    topic: Topic, wait: bool = True, limit: int | None = None, workers: "Mapper[Any] | None" = None
) -> None:
    """Index the documents that have changed, or `limit` of them. A missing or outdated index is rebuilt.

    Without `wait`, do nothing if another writer holds the index lock. Any `workers` make the entries of
    packed records. Without a `limit`, the rules' standings and the unkept pages are brought up to date too,
    which a crawl cannot afford for each batch.
    """
    with topic.store.lock("index", wait) as is_ours, PackedEntries(topic, workers) as packed:
        if is_ours and not limit:
            topic.store.settle()  # with a limit, a crawl is at work, and settles by itself
            update_standings(topic)
        if is_ours:
            _follow_log(topic, limit, packed)
        if is_ours and not limit:
            update_unkept(topic)


def index_unkept(topic: Topic) -> None:
    """Bring the index of unkept pages up to date, unless another writer holds the index lock."""
    with topic.store.lock("index", wait=False) as is_ours:
        if is_ours:
            update_unkept(topic)


def _follow_log(topic: Topic, limit: int | None, packed: PackedEntries) -> None:
    writer = IndexWriter(topic, "index")
    scale = _workers_to_use(writer)
    while True:
        with topic.store.read() as tx:
            schema = wanted_schema(topic, tx)
            log = tx.changes.read(tx.changes.cursor(INDEXER), scale * (limit or ROWS), latest_only=True)
            changed, position = _pages_in(tx, log, scale * (limit or RECORDS_PER_COMMIT))
        if (index := topic.index.snapshot()) is None or index.schema != schema:
            return _rebuild(topic, packed)
        unpacked = [entry.page for entry in log if entry.kind != Change.BLOCK and entry.position <= position]
        update_rows(topic, unpacked, must_exist=has_tables(index))
        if log:
            try:
                revise = partial(_revision, schema, None if writer.uses_workers else packed)
                writer.update(revise, writer.parts(changed))
            except DamagedIndexError:
                return _rebuild(topic, packed)
            _advance(topic, position)
        if limit or not log or (len(log) < scale * ROWS and position == log[-1].position):
            return None  # or a crawl that keeps logging would keep the writer for ever


def _workers_to_use(writer: IndexWriter) -> int:
    """Return among how many a round is shared. Dask is not asked unless there is something to index."""
    if not writer.uses_workers:
        return 1
    with writer.topic.store.read() as tx:
        has_changes = tx.changes.head() > tx.changes.cursor(INDEXER)
    return workers_for(writer.topic).count() if has_changes else 1


def _revision(
    schema: IndexSchema, packed: PackedEntries | None, topic: Topic, ids: Sequence[int]
) -> Revision:
    changed = [*ids, *_documents_gaining_first_copy(topic, ids)]
    return Revision(changed, changed, _entries(topic, schema, changed, packed))


def _filling(schema: IndexSchema, packed: PackedEntries | None, topic: Topic, ids: Sequence[int]) -> Revision:
    return Revision(ids, (), _entries(topic, schema, ids, packed))


def _pages_in(tx: Transaction, log: Sequence[LogEntry], limit: int) -> tuple[list[int], int]:
    """Return the pages of the log's first entries, about `limit` at most, and the last one's position."""
    pages, blocks, position = list[int](), list[int](), 0
    for entry in log:
        (blocks if entry.kind == Change.BLOCK else pages).append(entry.page)
        position = entry.position
        if len(pages) + len(blocks) * BLOCK_SIZE >= limit:
            break
    return list(dict.fromkeys(chain(tx.records.in_blocks(blocks), pages))), position


def _documents_gaining_first_copy(topic: Topic, changed: Sequence[int]) -> set[int]:
    """Return the documents that were indexed as having no copies, but have one among the `changed`."""
    with topic.store.read() as tx:
        groups = tx.copies.groups_with_copies(changed)
    if not (groups and (index := topic.index.snapshot())):
        return set()
    unaware = Group(all_of=[CopyGroups(groups)], none_of=[HAS_COPIES])
    return set(index.columns(unaware, [fields.ID])[0]).difference(changed)


def rebuild_index(topic: Topic, control: Control) -> None:
    """Build the index under the present settings, unless another process has done so meanwhile."""
    control.report(Progress("indexing"))
    drain(topic)


def rebuild(topic: Topic) -> None:
    """Build the index anew from the store, even if it is current."""
    with topic.store.lock("index"), PackedEntries(topic) as packed:
        topic.store.settle()
        update_standings(topic)
        _rebuild(topic, packed)
        update_unkept(topic, anew=True)


def _rebuild(topic: Topic, packed: PackedEntries) -> None:
    with topic.store.write() as tx:
        # An index of another kind has missed what the cursor passed meanwhile, and must not be taken for current.
        if (tx.notes.get(INDEXED_IN) or [""])[0] != topic.index.kind:
            tx.notes.set(INDEXED_IN, [topic.index.kind, uuid4().hex])
    with topic.store.read() as tx:
        schema, head, kept = wanted_schema(topic, tx), tx.changes.head(), tx.documents.ids(only_kept=True)
    has_rows, writer = rebuild_rows(topic), IndexWriter(topic, "index")
    writer.rebuild(
        schema, partial(_filling, schema, None if writer.uses_workers else packed), writer.parts(kept)
    )
    if not has_rows and topic.row_index.snapshot():
        topic.row_index.erase()
    _advance(topic, head)


def _advance(topic: Topic, position: int) -> None:
    """Move the indexer's cursor.

    Call it only after the index has committed: a kill in between then costs some work, and loses nothing.
    """
    with topic.store.write_beside() as tx:
        tx.changes.advance(INDEXER, position)


def _entries(
    topic: Topic, schema: IndexSchema, ids: Sequence[int], packed: PackedEntries | None
) -> Iterator[Entry]:
    maker = EntryMaker(topic, schema)
    with PackedEntries(topic) as own:
        for some in batches(ids, RECORDS_PER_COMMIT):
            yield from (packed or own).of(schema, some, others := list[int]())
            for part in in_parts(topic, others):
                with topic.store.read() as tx:
                    documents = tx.documents.indexable(part)
                yield from map(maker.make, documents)

"""Keeping the index in step with the store."""

from collections.abc import Iterator, Sequence

from longline.index.fields import Entry, make_entry
from longline.jobs.batches import DOCUMENTS, ROWS, batches
from longline.runtime import Topic
from longline.text.tokens import analyse


def drain(topic: Topic, wait: bool = True) -> None:
    """Index the dirty documents. Without `wait`, leave them to another writer if one is at work."""
    with topic.store.lock("index", wait) as is_ours:
        if not is_ours:
            return
        if not topic.index.exists():
            _rebuild(topic)
        while marks := _marks(topic):
            topic.index.update(marks, _entries(topic, list(marks)))
            _clear(topic, marks)
            if len(marks) < ROWS:
                break  # or a crawl that keeps marking would keep the writer for ever


def rebuild(topic: Topic) -> None:
    with topic.store.lock("index"):
        _rebuild(topic)


def _rebuild(topic: Topic) -> None:
    with topic.store.read() as tx:
        marks = tx.dirty.versions(limit=None)
        kept = tx.documents.ids(only_kept=True)
    topic.index.rebuild(_entries(topic, kept))
    _clear(topic, marks)


def _marks(topic: Topic) -> dict[int, int]:
    with topic.store.read() as tx:
        return tx.dirty.versions(ROWS)


def _clear(topic: Topic, marks: dict[int, int]) -> None:
    """Only after the index has committed: a kill in between costs some work again, and loses nothing."""
    for batch in batches(list(marks), ROWS):
        with topic.store.write() as tx:
            tx.dirty.clear({page: marks[page] for page in batch})


def _entries(topic: Topic, ids: Sequence[int]) -> Iterator[Entry]:
    for batch in batches(ids, DOCUMENTS):
        with topic.store.read() as tx:
            documents = tx.documents.indexable(batch)
        for page, host, anchors, analysis in documents:
            yield make_entry(page, host, analysis, analyse(anchors))

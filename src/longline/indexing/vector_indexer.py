"""Keeps the vector index in step with the stored vectors."""

from collections.abc import Iterator, Sequence
from functools import partial

from longline.index.protocol import SharedVectorIndex
from longline.indexing.writing import PAGES_PER_TASK
from longline.runner.batches import DOCUMENTS, batches
from longline.runner.control import Control
from longline.runner.spreading import spread
from longline.runtime import Topic


def update_vector_index(topic: Topic, _: Control | None = None) -> None:
    """Index the vectors that have been made since the last time, or all of them if the index is lost."""
    if (model := topic.embedding_model) is None:
        return

    topic.store.settle()
    with topic.store.lock("vector-index"):
        with topic.store.read() as tx:
            serial, index = tx.vectors.serial(), topic.vector_index
        if (reached := index.reached(model.basis)) > serial:  # the database has been put back
            index.erase()
        if not serial or reached == serial:
            return
        if topic.workers and isinstance(index, SharedVectorIndex):
            numbers = range(topic.vector_index.reached(model.basis) + 1, serial + 1)
            generation = index.generation_for(model.basis, model.dimensions)
            spread(topic, partial(_send, generation), batches(numbers, PAGES_PER_TASK))
            index.commit(generation, model.basis, serial)
        else:
            index.update(model.basis, model.dimensions, serial, partial(_stored, topic, model.basis, serial))


def _stored(topic: Topic, basis: int, last: int, after: int) -> Iterator[tuple[int, bytes]]:
    while True:
        with topic.store.read() as tx:
            rows = tx.vectors.between(basis, after, last, DOCUMENTS)
        if not rows:
            return
        yield from ((page, packed) for _, page, packed in rows)
        after = rows[-1][0]


def _send(generation: str, topic: Topic, serials: Sequence[int]) -> None:
    model, index = topic.embedding_model, topic.vector_index
    assert model and isinstance(index, SharedVectorIndex)
    index.send(generation, model.dimensions, _stored(topic, model.basis, serials[-1], serials[0] - 1))


def forget_deleted(topic: Topic) -> None:
    """Delete the vectors of deleted documents, and the index that has them. It is built again when it is needed."""
    with topic.store.write() as tx:
        had_any = tx.vectors.delete_orphans()
    if had_any:
        with topic.store.lock("vector-index"):
            topic.vector_index.erase()

"""Keeps the vector index in step with the stored vectors."""

from collections.abc import Iterator

from longline.runner.batches import DOCUMENTS
from longline.runner.control import Control
from longline.runtime import Topic


def update_vector_index(topic: Topic, _: Control | None = None) -> None:
    """Index the vectors that have been made since the last time, or all of them if the index is lost."""
    if (model := topic.embedding_model) is None:
        return

    def source(after: int) -> Iterator[tuple[int, bytes]]:
        while True:
            with topic.store.read() as tx:
                rows = tx.vectors.between(model.basis, after, serial, DOCUMENTS)
            if not rows:
                return
            yield from ((page, packed) for _, page, packed in rows)
            after = rows[-1][0]

    with topic.store.lock("vector-index"):
        with topic.store.read() as tx:
            serial = tx.vectors.serial()
        if (reached := topic.vector_index.reached(model.basis)) > serial:  # the database has been put back
            topic.vector_index.erase()
        if serial and reached != serial:
            topic.vector_index.update(model.basis, model.dimensions, serial, source)


def forget_deleted(topic: Topic) -> None:
    """Delete the vectors of deleted documents, and the index that has them. It is built again when it is needed."""
    with topic.store.write() as tx:
        had_any = tx.vectors.delete_orphans()
    if had_any:
        with topic.store.lock("vector-index"):
            topic.vector_index.erase()

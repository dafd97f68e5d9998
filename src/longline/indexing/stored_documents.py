"""Reading many stored documents in bounded memory."""

from collections.abc import Iterator, Sequence

from longline.runner.batches import DOCUMENTS, batches
from longline.runtime import Topic


def in_parts(topic: Topic, ids: Sequence[int]) -> Iterator[list[int]]:
    """Yield the ids in parts that may be held in memory at once. A long document is a part alone."""
    for batch in batches(ids, DOCUMENTS):
        with topic.store.read() as tx:
            long = tx.long_texts.among(batch)
        yield [page for page in batch if page not in long]
        yield from ([page] for page in sorted(long))

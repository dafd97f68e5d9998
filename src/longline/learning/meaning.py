"""Bringing a topic up to date with the home's embedding model."""

from longline.indexing.embedder import JUDGED_CHUNKS, embed_gists
from longline.runner.batches import DOCUMENTS, batches
from longline.runner.control import Control, Progress
from longline.runtime import Topic


def catch_up(topic: Topic, control: Control) -> None:
    """Make the vectors that a topic lacks. It can be stopped, and resumes."""
    if model := topic.embedding_model:
        with topic.store.read() as tx:
            lacking = [each.id for each in tx.vectors.unembedded(model.basis, JUDGED_CHUNKS, JUDGED_CHUNKS)]
        for number, batch in enumerate(batches(lacking, DOCUMENTS)):
            control.report(Progress("embedding", number * DOCUMENTS, len(lacking)))
            if control.stop.is_set():
                return
            embed_gists(topic, model, batch)

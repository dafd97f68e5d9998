"""How far a topic's vectors are, and why they cannot be used if they cannot."""

from dataclasses import dataclass

from longline.embedding.installed import words_alone, working_model
from longline.errors import ModelError
from longline.indexing.embedder import JUDGED_CHUNKS
from longline.messages import Message
from longline.runtime import Topic
from longline.settings.home import Home


@dataclass(frozen=True, slots=True)
class VectorState:
    """How many of a topic's documents have vectors from the home's model, and how many wait for them."""

    made: int = 0
    waiting: int = 0
    in_part: int = 0  # of those made: long ones, of which only some chunks were embedded
    problem: Message | None = None


def vector_state(topic: Topic) -> VectorState:
    """Count a topic's vectors. With a model, it looks at every document."""
    try:
        model = working_model(Home(topic.home).models)
    except ModelError as error:
        return VectorState(problem=words_alone(error))
    with topic.store.read() as tx:
        if topic.embedding_model:
            basis, chunks = topic.embedding_model.basis, topic.settings.meaning.chunks
            waiting = len(tx.vectors.unembedded(basis, chunks, JUDGED_CHUNKS))
            made, in_part = tx.vectors.counts(basis, chunks)
            return VectorState(made, waiting, in_part)
        if model or not (tx.vectors.serial() and topic.settings.meaning.enabled):
            return VectorState()
    return VectorState(
        problem=Message(
            "model-vectors-unused",
            "its vectors were made with a model that the home no longer has; `longline model get` turns one on",
        )
    )

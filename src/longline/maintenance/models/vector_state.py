"""How far a topic's vectors are, and why they cannot be used if they cannot."""

from dataclasses import dataclass

from longline.embedding.installed import words_alone, working_model
from longline.errors import ModelError
from longline.indexing.embedder import JUDGED_CHUNKS
from longline.messages import Message
from longline.runtime import Topic
from longline.settings.home import Home

_NO_BASIS = -1  # no page has its vectors


@dataclass(frozen=True, slots=True)
class VectorState:
    """How many of a topic's documents have vectors from the home's model, and how many wait for them."""

    made: int = 0
    waiting: int = 0
    problem: Message | None = None


def vector_state(topic: Topic) -> VectorState:
    """Count a topic's vectors. With a model, it looks at every document."""
    try:
        model = working_model(Home(topic.home).models)
    except ModelError as error:
        return VectorState(problem=words_alone(error))
    with topic.store.read() as tx:
        if model:
            waiting, wanted = (
                len(tx.vectors.unembedded(basis, JUDGED_CHUNKS, JUDGED_CHUNKS))
                for basis in (model.basis, _NO_BASIS)
            )
            return VectorState(wanted - waiting, waiting)
        if not tx.vectors.serial():
            return VectorState()
    return VectorState(
        problem=Message(
            "model-vectors-unused",
            "its vectors were made with a model that the home no longer has; `longline model get` turns one on",
        )
    )

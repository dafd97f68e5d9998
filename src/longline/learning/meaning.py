"""Bringing a topic up to date with the home's embedding model."""

from longline.indexing import indexer
from longline.indexing.vector_stage import VectorStage
from longline.learning.gists import judging_model
from longline.learning.learner import learner_of
from longline.learning.model_store import load_topic_model
from longline.runner.control import Control
from longline.runtime import Topic


def catch_up(topic: Topic, control: Control, stage: VectorStage | None = None) -> int:
    """Make the vectors that a topic lacks, and judge its pages with them. Return how many pages still wait."""
    stage = stage or VectorStage(topic)
    if (model := judging_model(topic)) is not None:
        stage.make_gists(control)
        with topic.store.read() as tx:
            is_due = tx.evidence.judged_otherwise(load_topic_model(tx).version, model.basis, limit=1)
        if is_due and not control.stop.is_set():
            with learner_of(topic) as learner:
                if learner:
                    learner.judge_all()
            indexer.drain(topic)
    return stage.finish(control)

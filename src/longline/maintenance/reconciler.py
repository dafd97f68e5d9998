"""Brings a topic's derived data in line with its settings before it is read."""

import threading
from concurrent.futures import Future, wait
from pkgutil import resolve_name

from longline.indexing import indexer
from longline.logs import get_logger, log_failure
from longline.runner.control import Control, start_thread
from longline.runtime import Topic
from longline.stages import STAGES
from longline.store.note_names import UNKEPT_INDEXED

_log = get_logger(__name__)


def rebuild_outdated(topic: Topic, control: Control) -> None:
    """Rebuild each stage whose inputs have changed, in order. The caller holds the topic's "learner" lock."""
    for stage in STAGES:
        with topic.store.read() as tx:
            if stage.is_current(topic, tx):
                continue
            inputs_hash = stage.inputs_hash(topic, tx)
        _log.info("%s: building the %s stage", topic.name, stage.name)
        resolve_name(stage.rebuild)(topic, control)
        if control.stop.is_set():
            return
        with topic.store.write() as tx:
            stage.note_built(tx, inputs_hash)


class Reconciler:
    """Starts the rebuilds that searches and other reads find due, one at a time for each topic."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        # By topic: the settings, indexes, day and model that were last found up to date.
        self._checked: dict[str, object] = {}
        self._running: dict[str, Future[None]] = {}

    def ensure(self, topic: Topic, timeout: float | None) -> None:
        """Rebuild what is outdated. After `timeout` seconds, return and let that go on in the background."""
        index, model = topic.index.snapshot(), topic.embedding_model
        has_vector_index = model and topic.vector_index.reached(model.basis) > 0
        state = topic.settings, index, topic.today(), model, has_vector_index
        if index is None:
            indexer.drain(topic)
        elif self._checked.get(topic.name) == state:
            return
        with topic.store.read() as tx:
            if tx.notes.get(UNKEPT_INDEXED) and all(stage.is_current(topic, tx) for stage in STAGES):
                self._checked[topic.name] = state
                return
        with self._starting:
            work = self._running.get(topic.name)
            if is_new := work is None or work.done():
                work = self._running[topic.name] = start_thread(lambda: _rebuild_unless_busy(topic))
        assert work is not None
        if (is_new or timeout is None) and wait([work], timeout).done:
            work.result()
        elif is_new:
            log_failure(work, _log, f"rebuilding {topic.name}")


def _rebuild_unless_busy(topic: Topic) -> None:
    with topic.store.lock("learner", wait=False) as is_ours:
        if is_ours:  # else a crawl is running, and takes up the change itself
            rebuild_outdated(topic, Control())
            indexer.drain(topic)

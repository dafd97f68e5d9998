"""Whatever a topic needs before it is read: verdicts that follow its settings, and an index."""

import threading
from concurrent.futures import Future, wait

from longline.jobs import indexing
from longline.jobs.control import start_thread
from longline.jobs.learning.lessons import is_settled
from longline.runtime import Topic


class Upkeep:
    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._running: dict[str, Future[None]] = {}

    def ensure(self, topic: Topic, patience: float | None) -> None:
        """Past `patience` seconds the work goes on in the background, and readers see the old verdicts."""
        if not topic.index.exists():
            indexing.drain(topic)
        if is_settled(topic):
            return
        with self._starting:
            work = self._running.get(topic.name)
            if is_new := work is None or work.done():
                work = self._running[topic.name] = start_thread(lambda: _catch_up(topic))
        assert work is not None
        if (is_new or patience is None) and wait([work], patience).done:
            work.result()


def _catch_up(topic: Topic) -> None:
    with topic.store.lock("learner", wait=False) as is_ours:
        if is_ours:  # else a crawl is running under the old settings, and the change waits for its end
            from longline.jobs.learning.learner import (
                Learner,  # numpy and scipy, which a search can do without
            )

            Learner(topic).catch_up()
            indexing.drain(topic)

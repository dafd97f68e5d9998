"""Counting the pages that wait, at a cost that does not grow with them."""

import time

from longline.runner.batches import ROWS
from longline.runtime import Topic

COUNT_COST_FACTOR = 50  # counting a large frontier gets a fiftieth of the time


class Backlog:
    """The size of the frontier, which is counted more rarely the longer that counting takes."""

    def __init__(self, topic: Topic) -> None:
        self.size = 0
        self._topic = topic
        self._next_count = 0.0

    def count(self) -> int:
        """Return how many pages wait. For a large frontier, that may be an earlier count."""
        if (started := time.monotonic()) >= self._next_count:
            with self._topic.store.read() as tx:
                self.size = tx.frontier.size()
            cost = time.monotonic() - started
            self._next_count = started + (COUNT_COST_FACTOR * cost if self.size > ROWS else 0)
        return self.size

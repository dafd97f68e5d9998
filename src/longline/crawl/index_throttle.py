"""The pace of indexing during a crawl.

Ranking gives most new pages new anchor text, and so has them indexed again. While the processors have no time
to spare, the first indexing therefore gets little of it, and the rest waits.
"""

import time

from longline.indexing import indexer
from longline.runner.batches import ROWS
from longline.runtime import Topic

SATURATED_SHARE = 0.8  # of the time; workers that are busier than this have none to spare
BUSY_SHARE = 1 / 20  # of the time that indexing then gets
BUSY_BATCH = 100  # documents
UNKEPT_SECONDS = 15.0  # at least, between updates of the index of unkept pages
UNKEPT_SHARE = 1 / 50  # of the time, at most


class IndexThrottle:
    """An indexer that holds back while the crawl's worker processes are saturated."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._looked_at = time.monotonic()
        self._busy_seconds = 0.0
        self._due_at = 0.0
        self._unkept_due_at = self._looked_at + UNKEPT_SECONDS

    def index(self, busy_seconds: float) -> None:
        """Index as much as there is time for. `busy_seconds` is how long the workers have worked so far."""
        now = time.monotonic()
        is_saturated = busy_seconds - self._busy_seconds > SATURATED_SHARE * (now - self._looked_at)
        self._looked_at, self._busy_seconds = now, busy_seconds
        if not is_saturated:
            indexer.drain(self._topic, wait=False, limit=ROWS)
            if (started := time.monotonic()) >= self._unkept_due_at:
                indexer.index_unkept(self._topic)
                self._unkept_due_at = started + max(
                    UNKEPT_SECONDS, (time.monotonic() - started) / UNKEPT_SHARE
                )
        elif now >= self._due_at:
            indexer.drain(self._topic, wait=False, limit=BUSY_BATCH)
            self._due_at = now + (time.monotonic() - now) / BUSY_SHARE

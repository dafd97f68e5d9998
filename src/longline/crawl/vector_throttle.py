"""The making of vectors during a crawl, in the time that the crawl leaves over."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from longline.errors import OutageError
from longline.indexing.vector_stage import VectorStage

BUSY_SHARE = 0.25  # of the time. With busier workers, fetching could use every core.
PAUSE_SECONDS = 1.0


async def embed_in_spare_time(
    stage: VectorStage, cores: int, busy_seconds: Callable[[], float], over: asyncio.Event
) -> None:
    """Make vectors until `over` is set, whenever the crawl's workers have lately been mostly idle."""
    may_work = False
    while not over.is_set():
        started, busy = time.monotonic(), busy_seconds()
        if may_work:
            may_work = await _step(stage, cores)
        else:
            with suppress(TimeoutError):
                await asyncio.wait_for(over.wait(), PAUSE_SECONDS)
            may_work = True
        if busy_seconds() - busy > BUSY_SHARE * (time.monotonic() - started):
            may_work = False


async def _step(stage: VectorStage, cores: int) -> bool:
    with suppress(OutageError):  # the indexer names it, and the run's end waits for it
        return await asyncio.to_thread(stage.work_a_little, cores)
    return False

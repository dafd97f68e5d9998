"""What adding files and syncing databases share: workers, progress, stopping, and the work afterwards."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from longline.indexing import indexer
from longline.ingest.ingester import AddSummary, Ingester
from longline.ingest.row_workers import RowWorkers
from longline.ingest.writer import IngestWriter
from longline.learning.learner import learner_of
from longline.learning.meaning import catch_up
from longline.learning.model_store import load_topic_model
from longline.logs import get_logger
from longline.maintenance.compaction import compact, find_lost_originals
from longline.pipeline.items import SourceItem
from longline.pipeline.processor import PageProcessor, ProcessingResult, ProcessorSpec, processing_deadline
from longline.presence.listings import delete_expired
from longline.runner.control import Control, Progress
from longline.runner.mapping import Mapper
from longline.runner.pool import WorkerPool
from longline.runtime import Topic
from longline.store.locations import LOST
from longline.store.note_names import FILLING
from longline.subscriptions import registry
from longline.subscriptions.rounds import send_after_run

ITEMS_PER_WORKER = 4  # in flight at once, so that no worker waits for the next
PROGRESS_SECONDS = 0.1  # between reports of progress, which also look for a request to stop
INDEX_SECONDS = 2.0  # as often as a batch is committed at the least

_log = get_logger(__name__)


@dataclass(frozen=True, slots=True)
class _ProcessorSpecs:
    """What a worker needs to build one processor for each topic."""

    each: list[ProcessorSpec]

    def build(self) -> list[PageProcessor]:
        return [spec.build() for spec in self.each]


def _process_for_all(processors: list[PageProcessor], item: SourceItem) -> list[ProcessingResult]:
    return PageProcessor.process_item(processors, item, is_added=True)


async def run_ingest(
    topics: Sequence[Topic],
    feed: Callable[[Ingester], Awaitable[None]],
    progress: Callable[[AddSummary], Progress],
    control: Control,
    classify: bool = False,
) -> AddSummary:
    """Run `feed` with an ingester until it ends or is stopped, then judge, index, compact and send the news."""
    specs, lost = [], []
    for topic in topics:
        lost += find_lost_originals(topic)
        registry.refresh(topic)
        _note_filling(topic, has_ended=False)
        with topic.store.read() as tx:
            specs.append(ProcessorSpec(topic.store.id, topic.settings, load_topic_model(tx)))
    async with WorkerPool(topics[0].processes, _ProcessorSpecs(specs)) as workers:

        async def process(item: SourceItem) -> list[ProcessingResult]:
            return await workers.run(processing_deadline(item.size), _process_for_all, item)

        writers = [IngestWriter(topic, is_added=True) for topic in topics]
        ingester = Ingester(
            writers,
            process,
            ITEMS_PER_WORKER * topics[0].processes,
            classify,
            RowWorkers(workers, topics[0].processes),
        )
        ingester.summary.remarks += [(url, LOST) for url in lost]
        feeding = asyncio.ensure_future(feed(ingester))
        drain = partial(
            indexer.drain,
            wait=False,
            workers=Mapper(workers, asyncio.get_running_loop(), topics[0].processes),
        )
        indexing = asyncio.create_task(_keep_indexing(topics, feeding, drain))
        while not (await asyncio.wait([feeding], timeout=PROGRESS_SECONDS))[0]:
            control.report(progress(ingester.summary))
            if control.stop.is_set() and not feeding.cancelling():
                feeding.cancel()
        await asyncio.wait([indexing])
        _raise_first_failure(indexing, feeding)
        ingester.summary.stopped = feeding.cancelled()
        await ingester.commit()
        control.report(Progress("indexing"))
        if ingester.has_packed:  # while the workers are still there
            await asyncio.to_thread(drain, topics[0])
    for topic in topics:
        ingester.summary.remarks += ingester.type_mismatches.remarks(topic)
        if not ingester.summary.stopped:
            delete_expired(topic)
        with learner_of(topic) as learner:
            if learner and not ingester.summary.stopped:
                learner.judge_all()
        indexer.drain(topic)
        compact(topic)
        if not ingester.summary.stopped:
            _note_filling(topic, has_ended=True)
            ingester.summary.unsent += await asyncio.to_thread(send_after_run, topic, control.stop)
        catch_up(topic, control)
    ingester.summary.stopped |= control.stop.is_set()
    if ingester.has_packed:
        topics[0].store.trim_log()
    return ingester.summary


def _note_filling(topic: Topic, has_ended: bool) -> None:
    """Note whether an empty topic is getting its first documents, which are a backlog and no news."""
    with topic.store.read() as tx:
        was_filling = bool(tx.notes.get(FILLING))
        is_filling = not has_ended and (was_filling or not tx.changes.head())
    if is_filling != was_filling:
        with topic.store.write() as tx:
            tx.notes.set(FILLING, is_filling)


async def _keep_indexing(
    topics: Sequence[Topic], feeding: asyncio.Future[None], drain: Callable[[Topic], None]
) -> None:
    """Index what has been committed until `feeding` ends, so that it can be searched meanwhile."""
    while not (await asyncio.wait([feeding], timeout=INDEX_SECONDS))[0]:
        for topic in topics:
            await asyncio.to_thread(drain, topic)


def _raise_first_failure(*tasks: asyncio.Future[None]) -> None:
    """Raise the first exception of these finished tasks, and log the others, which mostly share its cause."""
    if errors := [each for task in tasks if not task.cancelled() for each in _leaves(task.exception())]:
        for other in errors[1:]:
            _log.info("another task failed too: %s", other, exc_info=other)
        raise errors[0]


def _leaves(error: BaseException | None) -> list[BaseException]:
    """Return the exceptions in a group, at any depth."""
    if isinstance(error, BaseExceptionGroup):
        return [leaf for each in error.exceptions for leaf in _leaves(each)]
    return [] if error is None else [error]

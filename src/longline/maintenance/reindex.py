"""The `reindex` command's work: it processes every stored original again, and builds a new index."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from longline.errors import DamagedOriginalError
from longline.focus.policy import FrontierPolicy
from longline.indexing import indexer
from longline.indexing.link_analysis import rank
from longline.learning.learner import learner_of
from longline.learning.meaning import catch_up
from longline.learning.model_store import load_topic_model
from longline.maintenance.reprocess_records import reprocess_block
from longline.messages import Message
from longline.model import HIDDEN, Outcome
from longline.pipeline.parents import mail_around, source_of
from longline.pipeline.processor import (
    PageProcessor,
    ProcessedPage,
    ProcessorSpec,
    Provenance,
    UnreadablePage,
    processing_deadline,
)
from longline.pipeline.saving import save_pages
from longline.runner.batches import DOCUMENTS, batches
from longline.runner.control import Control, Progress
from longline.runner.pool import TaskError, WorkerPool
from longline.runner.spreading import with_workers
from longline.runtime import Topic, Workers
from longline.stages import DOCUMENT
from longline.store import warc
from longline.store.note_names import ADMITTED_WITH
from longline.store.originals import Location
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction

PART_SIZE = 1000  # pages in one task on a cluster: enough to be worth starting its processes for
ORIGINALS_PER_WORKER = 2  # in memory at once: one being processed, and the next

_PROCESSING_FAILURES = (Outcome.UNREADABLE, Outcome.UNSUPPORTED, Outcome.PLUGIN_FAILED)


@dataclass(slots=True)
class ReindexSummary:
    """How many originals a reindex processed, how many documents are kept, and which pages failed."""

    read: int = 0
    kept: int = 0
    failures: dict[str, Message] = field(default_factory=dict)  # by URL; each keeps the text it had
    stopped: bool = False


async def reindex(topic: Topic, control: Control) -> ReindexSummary:
    """Rebuild every stage from the originals, whether or not its settings have changed."""
    with topic.store.write() as tx:
        tx.notes.set(ADMITTED_WITH, None)  # a plugin's code may have changed, which no setting shows
        inputs_hash = DOCUMENT.inputs_hash(topic, tx)
    with with_workers(topic) as topic:
        return await _reindex(topic, inputs_hash, control)


async def _reindex(topic: Topic, inputs_hash: int, control: Control) -> ReindexSummary:
    with learner_of(topic) as learner:
        summary = await _reprocess_all(topic, control)
        if learner:
            control.report(Progress("judging"))
            learner.judge_all(everywhere=True)
        if summary.stopped:
            indexer.drain(topic)
        else:
            with topic.store.write() as tx:
                DOCUMENT.note_built(tx, inputs_hash)
            control.report(Progress("indexing"))
            indexer.rebuild(topic)
    catch_up(topic, control)
    with topic.store.read() as tx:
        summary.kept = tx.documents.count_kept()
    return summary


def rebuild_documents(topic: Topic, control: Control) -> None:
    """Make the documents again from their originals, under the present settings."""
    with with_workers(topic) as topic:
        asyncio.run(_reprocess_all(topic, control))


async def _reprocess_all(topic: Topic, control: Control) -> ReindexSummary:
    summary = ReindexSummary()
    await _reprocess_records(topic, summary, control)
    with topic.store.read() as tx:
        # Files come last, since they take their dates and titles from the pages that they are attached to.
        parts = [tx.locations.pages(are_html=each) for each in (True, False)]
    if summary.stopped or not (total := sum(map(len, parts))):
        return summary
    for part in filter(None, parts):
        if topic.workers:
            await asyncio.to_thread(_reprocess_on_cluster, topic.workers, part, total, summary, control)
        else:
            await _reprocess_here(topic, part, total, summary, control)
    if not summary.stopped:
        rank(topic)
        with topic.store.write() as tx:
            tx.copies.forget_unused()
    return summary


async def _reprocess_records(topic: Topic, summary: ReindexSummary, control: Control) -> None:
    with topic.store.read() as tx:
        if not (blocks := [block for block, _, _ in tx.records.bases()]):
            return
        spec, total = ProcessorSpec(topic.store.id, topic.settings, load_topic_model(tx)), tx.records.count()
    async with WorkerPool(topic.processes, spec) as workers:
        for some in batches(blocks, ORIGINALS_PER_WORKER * topic.processes):
            if control.stop.is_set():
                summary.stopped = True
                break
            control.report(Progress("reading", summary.read, total))
            for read, failures in await asyncio.gather(
                *(reprocess_block(topic, workers, each) for each in some)
            ):
                summary.read += read
                summary.failures |= failures


async def _reprocess_here(
    topic: Topic, ids: Sequence[int], total: int, summary: ReindexSummary, control: Control
) -> None:
    with topic.store.read() as tx:
        spec = ProcessorSpec(topic.store.id, topic.settings, load_topic_model(tx))
    async with WorkerPool(topic.processes, spec) as workers:
        for batch in batches(ids, DOCUMENTS):
            if control.stop.is_set():
                summary.stopped = True
                break
            control.report(Progress("reading", summary.read, total))
            await _reprocess_batch(topic, workers, batch, summary)


def _reprocess_on_cluster(
    workers: Workers, ids: Sequence[int], total: int, summary: ReindexSummary, control: Control
) -> None:
    for part in workers.map(_reprocess_part, batches(ids, PART_SIZE), needs_model=False):
        summary.read += part.read
        summary.failures |= part.failures
        control.report(Progress("reading", summary.read, total))
        if control.stop.is_set():
            summary.stopped = True
            break


def _reprocess_part(topic: Topic, ids: Sequence[int]) -> ReindexSummary:
    """Process some pages again, as one task on a cluster's worker."""
    summary = ReindexSummary()
    asyncio.run(_reprocess_here(topic, ids, len(ids), summary, Control()))
    return summary


async def _reprocess_batch(
    topic: Topic, workers: WorkerPool[PageProcessor], ids: Sequence[int], summary: ReindexSummary
) -> None:
    in_memory = asyncio.Semaphore(ORIGINALS_PER_WORKER * topic.processes)

    async def process(page: PageRow, location: Location) -> object:
        async with in_memory:
            try:
                provenance = Provenance(
                    page.anchor,
                    page.added,
                    follow=page.container is None,
                    is_seed=page.depth == 0,
                    source=sources.get(page.id),
                )
                original = topic.read_original(page.id, location)
                seconds = processing_deadline(warc.unpacked_size(original or b""))
                return original and await workers.run(
                    seconds, PageProcessor.process_stored, original, provenance
                )
            except (TaskError, FileNotFoundError, DamagedOriginalError) as error:
                return error

    with topic.store.read() as tx:
        before = {page.id: page for page in tx.pages.get(ids).values() if _is_current(page)}
        locations = tx.locations.of_pages(before)
        web_pages = tx.documents.ids_of_type("html", before)
        crawled_files = (
            page
            for page in before.values()
            if page.url.startswith("http") and not page.added and page.id not in web_pages
        )
        sources = {page.id: source_of(tx, page) for page in crawled_files}
        sources |= {
            page.id: mail for page in before.values() if (mail := mail_around(tx, topic.store.id, page.url))
        }
    results = dict(
        zip(
            locations,
            await asyncio.gather(*(process(before[page], at) for page, at in locations.items())),
            strict=True,
        )
    )

    def save(tx: Transaction) -> None:
        # A crawl may have stored a newer version meanwhile, or the page may have left.
        unchanged = (p for p in tx.pages.get(results).values() if p.fetched_at == before[p.id].fetched_at)
        processed = {
            p: new for p in unchanged if _is_current(p) and isinstance(new := results[p.id], ProcessedPage)
        }
        save_pages(tx, processed, FrontierPolicy(topic.settings), is_reprocessing=True)
        # Or a 304 would keep them from ever getting what they lack.
        tx.pages.update(
            {page.id: {"validators": None} for page, new in processed.items() if new.is_unfinished}
        )

    topic.store.write_concurrently(save)
    summary.read += len(results)
    summary.failures |= {
        before[p].url: _cause(error) for p, error in results.items() if isinstance(error, Exception)
    }
    summary.failures |= {
        before[p].url: each.decision.reason
        for p, each in results.items()
        if isinstance(each, UnreadablePage) and before[p].has_document
    }


def _cause(error: Exception) -> Message:
    if isinstance(error, OSError) and isinstance(error.strerror, Message):  # as for a missing segment
        return Message(
            "reindex-original-unreadable",
            "[Errno {number}] {cause}",
            number=error.errno,
            cause=error.strerror,
        )
    return Message.of(error)


def _is_current(page: PageRow) -> bool:
    """Tell whether a page's original is its source's latest content. A hidden page waits until it is back."""
    return page.presence not in HIDDEN if page.has_document else page.outcome in _PROCESSING_FAILURES

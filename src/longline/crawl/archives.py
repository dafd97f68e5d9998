"""Archives and mail that a crawl fetches. Their members become documents, and are judged like any page."""

from pathlib import Path
from tempfile import TemporaryDirectory

from longline.extract.metadata import forbids_indexing
from longline.fetch.results import Failure
from longline.fetch.validators import validators_of
from longline.focus.judge import NOINDEX_DECISION
from longline.ingest.archives import Unpacker
from longline.ingest.ingester import AddSummary, Ingester
from longline.ingest.writer import IngestWriter
from longline.messages import Message
from longline.model import Decision, FileSource, Outcome, Response
from longline.pipeline.items import ItemStream, SourceItem, UnchangedItem
from longline.pipeline.processor import PageProcessor, ProcessingResult, UnreadablePage, processing_deadline
from longline.runner.pool import WorkerPool
from longline.runtime import Topic


async def ingest_archive(
    topic: Topic, response: Response, workers: WorkerPool[PageProcessor], source: FileSource | None
) -> UnreadablePage | Failure:
    """Store a fetched archive's members, and return the result for the archive's own URL."""
    if forbids_indexing(response):
        return Failure(NOINDEX_DECISION, response.status)
    summary = await ingest_members(topic, response, workers, source)
    if not summary.spared and (cause := dict(summary.failures).get(response.url)):
        return UnreadablePage(Decision(Outcome.UNREADABLE, cause), None)
    readable = summary.handled - len(summary.failures)
    reason = Message(
        "archive-unpacked",
        "it is an archive; {read:,} of {total:,} members were read",
        read=readable,
        total=summary.handled,
    )
    # Without validators it is unpacked at each visit, as it must be while a drop awaits approval.
    return UnreadablePage(
        Decision(Outcome.UNPACKED, reason), None, None if summary.spared else validators_of(response)
    )


async def ingest_members(
    topic: Topic, response: Response, workers: WorkerPool[PageProcessor], source: FileSource | None
) -> AddSummary:
    """Store a fetched archive's members, or a fetched mail's attachments."""
    archive = SourceItem(response.url, response.body, response.headers)

    async def process(member: SourceItem) -> list[ProcessingResult]:
        return await workers.run(
            processing_deadline(member.size), PageProcessor.process_member, member, source
        )

    ingester = Ingester([IngestWriter(topic, is_added=False)], process, topic.processes)
    with TemporaryDirectory(prefix="longline-", ignore_cleanup_errors=True) as scratch:
        # A WARC file from the web could put any words under any address.
        unpacker = Unpacker(archive, topic.settings.files, Path(scratch), trust_urls=False)
        await ingester.take(archive.url, lambda _: _members(unpacker, archive.url), None, is_container=True)
    await ingester.commit()
    return ingester.summary


def _members(unpacker: Unpacker, url: str) -> ItemStream:
    """Yield what is unpacked, but for a mail itself, which the crawler stores as it does any page."""
    for item in unpacker.items():
        yield UnchangedItem(url) if isinstance(item, SourceItem) and item.url == url else item

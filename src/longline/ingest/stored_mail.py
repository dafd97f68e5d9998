"""Unpacks the attachments of stored mail that an earlier release took for a plain text, or could not read."""

import asyncio
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from longline.errors import DamagedOriginalError
from longline.ingest.archives import Unpacker
from longline.ingest.ingester import Ingester
from longline.ingest.writer import IngestWriter
from longline.learning.model_store import load_topic_model
from longline.logs import get_logger
from longline.model import HIDDEN, MAIL_TYPES
from longline.pipeline.items import AnyItem, SourceItem, UnchangedItem
from longline.pipeline.processor import PageProcessor, ProcessingResult, ProcessorSpec, processing_deadline
from longline.runner.control import Control, Progress
from longline.runner.pool import WorkerPool
from longline.runtime import Topic
from longline.store import warc
from longline.store.page_rows import ContainedPage, PageRow

_log = get_logger(__name__)


def unpack_stored_mail(topic: Topic, control: Control) -> None:
    """Store the attachments that are not yet documents, from the originals of their mail."""
    containers: dict[tuple[str, bool], list[PageRow]] = {}
    with topic.store.read() as tx:
        mails = tx.pages.get(
            [each for name in MAIL_TYPES for each in tx.documents.ids_of_type(name)]
        ).values()
        urls = tx.pages.urls({mail.container for mail in mails if mail.container})
    for mail in mails:
        if mail.presence not in HIDDEN and mail.absent_since is None and "#version=" not in mail.url:
            containers.setdefault((urls.get(mail.container or 0, mail.url), mail.added), []).append(mail)
    if containers:
        asyncio.run(_unpack(topic, containers, control))


async def _unpack(topic: Topic, containers: dict[tuple[str, bool], list[PageRow]], control: Control) -> None:
    with topic.store.read() as tx:
        spec = ProcessorSpec(topic.store.id, topic.settings, load_topic_model(tx))
    async with WorkerPool(topic.processes, spec) as workers:

        async def process(is_added: bool, item: SourceItem) -> list[ProcessingResult]:
            return await workers.run(processing_deadline(item.size), _process, item, is_added)

        ingesters = {
            is_added: Ingester([IngestWriter(topic, is_added)], partial(process, is_added), topic.processes)
            for is_added in (True, False)
        }
        with TemporaryDirectory(prefix="longline-", ignore_cleanup_errors=True) as scratch:
            for done, ((url, is_added), mails) in enumerate(containers.items()):
                if control.stop.is_set():
                    break
                control.report(Progress("reading", done, len(containers)))
                items = partial(_new_attachments, topic, url, mails, Path(scratch))
                await ingesters[is_added].take(url, items, None, is_container=False)
        for ingester in ingesters.values():
            await ingester.commit()


def _process(processor: PageProcessor, item: SourceItem, is_added: bool) -> list[ProcessingResult]:
    return PageProcessor.process_item([processor], item, is_added)


def _new_attachments(
    topic: Topic, container: str, mails: list[PageRow], scratch: Path, stored: dict[str, ContainedPage]
) -> Iterator[AnyItem]:
    """Yield the attachments that the container's pages lack, and those pages as unchanged, so that they stay."""
    yield from map(UnchangedItem, stored)
    for mail in mails:
        try:
            with topic.store.read() as tx:
                location = tx.locations.of_pages([mail.id]).get(mail.id)
            original = location and topic.read_original(mail.id, location)
        except (FileNotFoundError, DamagedOriginalError) as error:
            _log.warning("the attachments of %s could not be read: %s", mail.url, error)
            continue
        if original:
            whole = SourceItem(mail.url, warc.from_record(original).body)
            for item in Unpacker(whole, topic.settings.files, scratch, trust_urls=False).items():
                if item.url not in stored and item.url not in (mail.url, container):
                    yield item
                elif isinstance(item, SourceItem):
                    item.discard()

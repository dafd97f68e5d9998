"""The ingester, which streams items from their sources through the processors into the topics' stores."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from longline.ingest.pending_writes import PendingWrites
from longline.ingest.row_batches import (
    ConvertedBatch,
    LargeTable,
    RowBatch,
    SourceStream,
    UnchangedRows,
    convert,
)
from longline.ingest.row_workers import RowWorkers
from longline.ingest.source_listing import SourceListing
from longline.ingest.type_mismatches import TypeMismatches
from longline.ingest.writer import IngestWriter, ItemResult
from longline.logs import get_logger
from longline.messages import Message
from longline.model import HIDDEN, Decision, Outcome, Presence
from longline.pipeline.items import AnyItem, RefusedItem, SourceItem, UnchangedItem
from longline.pipeline.processor import ProcessedPage, ProcessingResult, UnreadablePage, processing_failed
from longline.presence.listings import DropCounts, drop_from_container
from longline.runner.pool import TaskError
from longline.store import warc
from longline.store.page_rows import ContainedPage

MAX_REMARKS = 1000
SMALL_ITEM_BYTES = 2**17

T = TypeVar("T")

# Processes an item once for each topic, in the order of the writers.
ProcessItem = Callable[[SourceItem], Awaitable[list[ProcessingResult]]]

_MORE_REMARKS = Message("rows-more-remarks", "further values were left out, too many to name")
_UNPACKED = Decision(
    Outcome.UNPACKED, Message("container-unpacked", "each thing in it is a document of its own")
)
_log = get_logger(__name__)


@dataclass(slots=True)
class AddSummary:
    """What an `add` or a `sync` did, counted in documents."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    dropped: int = 0  # out of search, as their source no longer has them
    spared: int = 0  # missing too, and in search until a mass removal is allowed
    removed: list[str] = field(default_factory=list)  # left out, because the owner has removed them
    failures: list[tuple[str, Message]] = field(default_factory=list)  # each URL, with the cause
    remarks: list[tuple[str, Message]] = field(default_factory=list)  # each URL, with a value left out
    unread: list[tuple[str, Message]] = field(default_factory=list)  # each URL, with a part not read
    unkept: list[tuple[str, Message]] = field(default_factory=list)  # each URL that no search finds, with why
    filed: dict[str, list[str]] = field(default_factory=dict)  # when classifying: each URL's topics
    unsent: list[Message] = field(default_factory=list)  # why subscriptions' news has to wait
    stopped: bool = False

    @property
    def handled(self) -> int:
        return self.added + self.updated + self.unchanged + len(self.failures)

    def note_remarks(self, source: str, remarks: Sequence[tuple[str, Message]]) -> None:
        """Add remarks on a source's rows, until there are too many to read."""
        if remarks and (room := MAX_REMARKS - len(self.remarks)) >= 0:
            self.remarks += [*remarks[:room], *[(source, _MORE_REMARKS)] * (len(remarks) > room)]

    def note_drop(self, drop: DropCounts) -> None:
        """Count the documents that a source no longer has, and report a mass removal that was held."""
        self.dropped += drop.hidden
        self.spared += drop.held.total()
        for source, count in drop.held.items():
            problem = Message(
                "source-mass-removal-held",
                "{count:,} of its documents are missing at once; they stay searchable until they are "
                "back, or you allow their removal with --mass-removal",
                count=count,
            )
            self.failures.append((source, problem))


@dataclass(slots=True)
class _SourceState:
    """What is known of one file, archive or database while it is being ingested."""

    url: str
    stored: list[dict[str, ContainedPage]]  # for each topic, its pages from before; of a table only itself
    listing: SourceListing  # of its rows, which are too many for the sets below
    seen: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)
    counted: set[str] = field(default_factory=set)
    in_order: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_row: RowBatch | None = None  # waits until it is known whether the file is half written
    own: SourceItem | None = None  # a mail, which waits for its attachments, since it bears their stamp


class Ingester:
    """Processes the items of any number of sources, and commits them in batches to one or more topics."""

    def __init__(
        self,
        writers: Sequence[IngestWriter],
        process: ProcessItem,
        concurrency: int,
        classify: bool = False,
        row_workers: RowWorkers | None = None,
    ) -> None:
        """Process `concurrency` items at once. With `classify`, a topic gets only those relevant to it."""
        self.summary = AddSummary()
        self.type_mismatches = TypeMismatches()
        self.has_packed = False  # whether any block of records has been made
        self._writers = writers
        self._process = process
        self._classify = classify
        self._slots = asyncio.Semaphore(concurrency)
        self._row_workers = row_workers
        self._row_slots = asyncio.Semaphore(concurrency)
        self._pending = PendingWrites(writers)

    async def take(
        self,
        url: str,
        items: Callable[[dict[str, ContainedPage]], SourceStream],
        stamp: int | None,
        is_container: bool,
        listing: SourceListing | None = None,
        is_table: bool = False,
    ) -> None:
        """Ingest one source, unless its `stamp` shows that it is unchanged.

        `items` is given the pages that are stored from the source, and runs off the event loop. It notes any
        rows in `listing`. A table has only rows.
        """
        stored = await asyncio.to_thread(
            lambda: [each.stored_among([url]) if is_table else each.stored_in(url) for each in self._writers]
        )
        source = _SourceState(url, stored, listing or SourceListing(self._writers[0].topic, url))
        before = source.stored[0]
        if all(url in stored and stored[url].outcome == Outcome.REMOVED for stored in source.stored):
            self.summary.removed.append(url)
            return
        if not self._classify and stamp is not None and url in before and before[url].stamp == stamp:
            count = sum(each.content_hash is not None for each in before.values())
            if is_container:
                count = await asyncio.to_thread(self._writers[0].count_documents, url)
            self.summary.unchanged += count
            return

        stream = items(before)
        async with asyncio.TaskGroup() as group:
            while True:
                await self._slots.acquire()
                if (item := await asyncio.to_thread(next, stream, None)) is None:
                    self._slots.release()
                    break
                if isinstance(item, RowBatch | UnchangedRows | LargeTable):
                    self._slots.release()
                    await self._start_rows(group, source, item)
                    continue
                if is_container and isinstance(item, SourceItem) and item.url == url:
                    source.own = item
                    source.seen.add(url)
                    self._slots.release()
                    continue
                group.create_task(
                    self._handle(
                        source, item, item.stamp if is_container and isinstance(item, SourceItem) else stamp
                    )
                )
        await self._finish_source(source, stamp, is_container)

    async def _start_rows(
        self, group: asyncio.TaskGroup, source: _SourceState, batch: RowBatch | UnchangedRows | LargeTable
    ) -> None:
        if isinstance(batch, UnchangedRows):
            self.summary.unchanged += batch.rows
        elif isinstance(batch, LargeTable):
            if self._row_workers:
                group.create_task(self._row_workers.warm_up(batch.sample))
        elif batch.may_be_cut and not self._classify and batch.prefix == f"{source.url}#":
            source.last_row = batch
        else:
            await self._row_slots.acquire()
            task = group.create_task(self._handle_rows(source, batch))
            task.add_done_callback(lambda _: self._row_slots.release())

    async def _convert(self, batch: RowBatch) -> ConvertedBatch:
        if self._row_workers and batch.may_pack and not self._classify:
            with suppress(TaskError):  # one by one, only the row that is at fault fails
                return await self._row_workers.convert(batch)
        return await asyncio.to_thread(convert, batch, None)

    async def _handle_rows(self, source: _SourceState, batch: RowBatch) -> None:
        """Add a batch's blocks to those that wait to be committed, and process its other rows one by one."""
        converting, summary = asyncio.ensure_future(self._convert(batch)), self.summary
        try:
            async with source.in_order:  # so that the rows arrive as they stand in the table
                converted = await converting
        finally:
            converting.cancel()
        summary.unchanged += converted.unchanged
        summary.updated += converted.updated
        summary.added += sum(len(block.ids) for block in converted.blocks) - converted.updated
        summary.note_remarks(source.url, converted.remarks)
        self._pending.items[0] += (
            ItemResult(url, source.url, None, stamp=stamp) for url, stamp in converted.touched
        )
        for block in converted.blocks:
            self.has_packed = True
            self._pending.blocks.setdefault(source.url, []).append(block)
            self.type_mismatches.note_block(self._writers[0].topic.name, block)
        if urls := [item.url for item in converted.items]:
            stored = await asyncio.to_thread(lambda: [writer.stored_among(urls) for writer in self._writers])
            part = replace(source, stored=stored, seen=set(), counted=set())
            async with asyncio.TaskGroup() as group:
                for item in converted.items:
                    await self._slots.acquire()
                    group.create_task(self._handle(part, item, item.stamp))
        await self.commit(if_due=True)

    async def _finish_source(self, source: _SourceState, stamp: int | None, is_container: bool) -> None:
        """Drop the pages that the source no longer has, and note its stamp. Pages that failed stay."""
        if self._classify:
            return await self._handle_own(source, stamp)
        own = source.stored[0].get(source.url)
        has_members = is_container or (
            own and own.outcome == Outcome.UNPACKED
        )  # packed ones are not `stored`
        drop = (
            DropCounts()
            if source.url in source.refused or not (has_members or source.stored[0].keys() - source.seen)
            else await asyncio.to_thread(self._drop_missing, source)
        )
        self.summary.note_drop(drop)
        if source.last_row and not drop.held:
            await self._handle_rows(source, source.last_row)
        is_opened = (
            bool(source.seen - {source.url} or source.listing.size) or source.url not in source.refused
        )
        # With no stamp it is opened again the next time, and its failures are told again.
        stamp = None if source.refused or drop.held else stamp
        if is_container and is_opened and self._writers[0].is_added and not source.own:
            self._pending.items[0].append(ItemResult(source.url, source.url, _UNPACKED, stamp=stamp))
        return await self._handle_own(source, stamp)

    async def _handle_own(self, source: _SourceState, stamp: int | None) -> None:
        """Process the source itself, if it is a document as well as a container."""
        if source.own:
            await self._slots.acquire()
            await self._handle(source, source.own, stamp)

    def _drop_missing(self, source: _SourceState) -> DropCounts:
        before = source.stored[0]
        spared = tuple(url + mark for url in source.refused for mark in ("!/", "#"))
        if not self._writers[0].is_added:
            spared += (f"{source.url}#version=",)  # a crawled mail's earlier versions are not its members
        missing, listed = source.listing.missing(source.seen, spared), len(source.seen) + source.listing.size
        if not missing.pages:
            return DropCounts()
        new = source.listing.new + sum(
            url not in before or before[url].presence in HIDDEN for url in source.seen
        )
        return drop_from_container(self._writers[0].topic, source.url, missing, listed, new)

    async def _handle(self, source: _SourceState, item: AnyItem, stamp: int | None) -> None:
        try:
            source.seen.add(item.url)
            if isinstance(item, UnchangedItem):
                self.summary.unchanged += 1
            elif isinstance(item, RefusedItem):
                self._refuse(source, *item)
            else:
                await self._process_item(source, item, stamp)
            await self.commit(if_due=True)
        except OSError as error:
            if not isinstance(item, SourceItem) or error.filename != str(item.body):
                raise
            self._refuse(source, item.url, Decision(Outcome.UNREADABLE, Message.of(error.strerror)))
        finally:
            if isinstance(item, SourceItem):
                item.discard()
            self._slots.release()

    async def _process_item(self, source: _SourceState, item: SourceItem, stamp: int | None) -> None:
        """Process an item that is new or changed, and add it to the batch of each topic that accepts it."""
        summary, known = self.summary, [stored.get(item.url) for stored in source.stored]
        if all(each and each.outcome == Outcome.REMOVED for each in known):
            summary.removed.append(item.url)
            return None
        content_hash = await _reading(item, SourceItem.content_hash)
        if not self._classify and known[0] and known[0].content_hash == content_hash:
            summary.unchanged += 1
            if known[0].stamp != stamp or known[0].presence != Presence.PRESENT:
                self._pending.items[0].append(ItemResult(item.url, source.url, None, stamp=stamp))
            return None
        summary.note_remarks(source.url, [(item.url, remark) for remark in item.remarks])
        try:
            results = await self._process(item)
        except TaskError as error:
            reason = processing_failed(error)
            results = [UnreadablePage(Decision(Outcome.UNREADABLE, reason), None)]
        if isinstance(results[0], UnreadablePage):
            return self._refuse(source, item.url, results[0].decision)

        accepted = {
            at: processed
            for at, processed in enumerate(results)
            if isinstance(processed, ProcessedPage) and self._accepts(at, processed)
        }
        if self._classify:
            summary.filed[item.url] = [self._writers[at].topic.name for at in accepted]
        original = await _reading(item, _as_warc_record) if accepted else b""
        for at, processed in accepted.items():
            self.type_mismatches.note(self._writers[at].topic.name, item.url, processed.document.field_kinds)
            self._pending.items[at].append(
                ItemResult(item.url, source.url, processed, original, stamp, content_hash, item.taken_at)
            )
        self._pending.size += len(original) + sum(
            len(processed.document.analysis) for processed in accepted.values()
        )
        if accepted and item.url not in source.counted:
            source.counted.add(item.url)
            summary.unread += [(item.url, part) for part in next(iter(accepted.values())).unread]
            is_known = any(each and each.content_hash is not None for each in known)
            is_same = (
                is_known and not self._classify and known[0] and known[0].content_hash == item.former_hash
            )
            summary.unchanged += bool(is_same)
            summary.updated += is_known and not is_same
            verdict = next(iter(accepted.values())).verdict
            summary.unkept += [] if verdict.kept else [(item.url, verdict.decision.reason)]
            summary.added += verdict.kept and not is_known
        return None

    def _accepts(self, writer: int, processed: ProcessedPage) -> bool:
        return (
            not self._classify
            or processed.verdict.relevance >= self._writers[writer].topic.settings.focus.threshold
        )

    def _refuse(self, source: _SourceState, url: str, decision: Decision) -> None:
        """Report an item as failed, and store the reason with its page."""
        _log.info("%s is %s: %s", url, *decision)
        source.refused.add(url)
        self.summary.failures.append((url, decision.reason))
        # In a crawl, the archive's own outcome is stored by the crawler.
        if not self._classify and (self._writers[0].is_added or url != source.url):
            self._pending.items[0].append(ItemResult(url, source.url, decision))

    async def commit(self, if_due: bool = False) -> None:
        """Write the batches. With `if_due`, do so only if they are full or have waited long enough."""
        await self._pending.commit(if_due)


async def _reading(item: SourceItem, read: Callable[[SourceItem], T]) -> T:
    """Read an item's bytes off the event loop, unless they are so few that changing threads would cost more."""
    return read(item) if item.size <= SMALL_ITEM_BYTES else await asyncio.to_thread(read, item)


def _as_warc_record(item: SourceItem) -> bytes:
    with item.open() as body:
        return warc.to_record(item.response(time.time(), with_body=False), body, item.size)

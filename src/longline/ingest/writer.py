"""Writes ingested items to one topic's store."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from longline.focus.policy import FrontierPolicy
from longline.logs import get_logger
from longline.model import Decision, Outcome, is_web_page
from longline.pipeline.processor import ProcessedPage
from longline.pipeline.saving import note_signed_in, save_pages
from longline.presence.transitions import accepts_content, delete_content
from longline.runtime import Topic
from longline.store.note_names import FILLING
from longline.store.originals import Location, write_segment
from longline.store.page_rows import ContainedPage, PageRow
from longline.store.pages import ANSWERED, as_contained
from longline.store.record_blocks import NewBlock
from longline.store.topic import Transaction
from longline.urls import page_id

_log = get_logger(__name__)


class ItemResult(NamedTuple):
    """What is to be stored for one item: its processed page, or the decision on it."""

    url: str
    container: str  # the file, archive or database that it came in, which may be itself
    result: ProcessedPage | Decision | None  # None: its content is unchanged
    original: bytes | None = None
    stamp: int | None = None
    content_hash: int | None = None
    taken_at: float | None = None


@dataclass(frozen=True, slots=True)
class IngestWriter:
    """Looks up what a topic has stored from a source, and commits the source's new items."""

    topic: Topic
    is_added: bool  # by the owner, and so always kept; else met in a crawl

    def id_of(self, url: str) -> int:
        return page_id(self.topic.store.id, url)

    def stored_in(self, container: str) -> dict[str, ContainedPage]:
        """Return by URL the pages that came in `container` the last time, itself included, but no packed ones."""
        with self.topic.store.read() as tx:
            return {each.url: each for each in tx.pages.unpacked_in(self.id_of(container))}

    def stored_among(self, urls: Collection[str]) -> dict[str, ContainedPage]:
        """Return by URL those of these pages that are known."""
        ids = list(map(self.id_of, urls))
        with self.topic.store.read() as tx:
            found = [*tx.pages.unpacked_among(ids), *map(as_contained, tx.records.get(ids).values())]
        return {each.url: each for each in found}

    def count_documents(self, container: str) -> int:
        with self.topic.store.read() as tx:
            return tx.pages.count_contained(self.id_of(container))

    def commit_blocks(self, blocks: Mapping[str, list[NewBlock]]) -> None:
        """Store blocks of records, which are given by their containers' URLs."""
        ids = [page for each in blocks.values() for block in each for page in block.ids]
        with self.topic.store.write() as tx:
            tx.novelties.keep_earlier(ids)
            for container, each in blocks.items():
                tx.blocks.save(self.id_of(container), each, is_new=self._gives_news(tx, container))
            # Since they were looked up, the owner may have removed some, or another `add` stored them.
            tx.blocks.erase([each.id for each in tx.pages.unpacked_among(ids)])

    def _gives_news(self, tx: Transaction, container: str) -> bool:
        """Return whether what is unknown in a source is new. A database's or a crawled archive's first reading is not."""
        is_database = container.startswith("db:")
        if self.is_added and not is_database:
            return not tx.notes.get(FILLING)
        if (row := tx.pages.get([self.id_of(container)]).get(self.id_of(container))) is None:
            return False
        # A database that is down for a while loses its outcome.
        return row.is_new or row.outcome == Outcome.UNPACKED or (is_database and row.fetched_at is not None)

    def commit(self, results: list[ItemResult]) -> None:
        """Write the originals as one segment, and then the pages and documents in one transaction."""
        # A WARC file may hold several captures of a page, and they are read side by side.
        latest = {self.id_of(each.url): each for each in sorted(results, key=lambda each: each.taken_at or 0)}
        locations = write_segment(
            self.topic.originals, {page: each.original for page, each in latest.items() if each.original}
        )
        self.topic.store.write_concurrently(partial(self._store, latest, locations))

    def _store(
        self, latest: Mapping[int, ItemResult], locations: Mapping[int, Location], tx: Transaction
    ) -> None:
        now = time.time()
        packed = tx.records.places(latest).keys()
        outgrown = {page for page in packed if isinstance(latest[page].result, ProcessedPage)}
        arrivals = tx.records.columns(outgrown, "first_seen", "arrival")
        gives_news = cache(partial(self._gives_news, tx))
        tx.novelties.keep_earlier(outgrown)
        tx.documents.remove(outgrown)
        tx.pages.add_missing({page: latest[page].url for page in latest.keys() - (packed - outgrown)}, now)
        processed, changes = {}, {}
        for page, row in tx.pages.get(latest).items():
            item = latest[page]
            is_outdated = item.taken_at and row.has_document and item.taken_at < (row.fetched_at or 0)
            if is_outdated or not accepts_content(row):
                continue
            changes[page] = {"container": self.id_of(item.container), "stamp": item.stamp}
            changes[page] |= self._columns(row, item, now)
            if isinstance(item.result, ProcessedPage):
                processed[row] = item.result
                changes[page] |= {} if row.has_document else {"is_new": gives_news(item.container)}
                _log.info("%s is %s: %s", row.url, *item.result.verdict.decision)
            elif item.result and item.result.outcome is Outcome.UNPACKED:
                delete_content(tx, [page] * row.has_document)  # it was once added whole
        tx.pages.update(changes)
        tx.locations.save(locations, only=[row.id for row in processed])
        save_pages(tx, processed, FrontierPolicy(self.topic.settings))
        tx.documents.set_arrivals(arrivals)
        if not self.is_added:
            note_signed_in(tx, self.topic.settings)

    def _columns(self, row: PageRow, item: ItemResult, now: float) -> dict[str, Any]:
        match item.result:
            case ProcessedPage():
                return ANSWERED | {
                    "waiting": False,
                    # A page from a WARC file is due, so that a crawl whose scope it lies in takes it up.
                    "due_at": now if is_web_page(row.url) else None,
                    "fetched_at": item.taken_at or now,
                    "content_hash": item.content_hash,
                    "added": self.is_added,
                }
            case Decision(Outcome.UNPACKED) as unpacked:
                return ANSWERED | {
                    "fingerprint": None,
                    "content_hash": None,
                    "fetched_at": now,
                    **unpacked._asdict(),
                }
            case Decision() as refusal:
                return {"problem": refusal.reason} if row.has_document else refusal._asdict()
        return ANSWERED

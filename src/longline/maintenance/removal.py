"""Removes documents at the owner's order, and undoes that."""

import time
from collections.abc import Sequence

from longline.errors import SourceError
from longline.indexing import indexer
from longline.indexing.row_indexer import rebuild_rows
from longline.indexing.unkept_indexer import purge_unkept
from longline.indexing.vector_indexer import forget_deleted
from longline.maintenance.compaction import purge
from longline.messages import Message
from longline.model import Decision, Outcome, Presence, Sign, is_upload, is_web_page
from longline.pipeline.named_sources import named_url
from longline.presence.states import Health, Observation
from longline.presence.transitions import Finding, apply_findings
from longline.runner.batches import ROWS, batches
from longline.runtime import Topic
from longline.store.frontier import QUEUED
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import page_id

_REMOVED = Decision(
    Outcome.REMOVED,
    Message("removed-by-owner", "the owner removed it; `longline remove --undo` lets it back in"),
)
_REMOVED_UPLOAD = Decision(
    Outcome.REMOVED, Message("removed-upload", "the owner removed it; only uploading it again brings it back")
)


def remove(topic: Topic, named: Sequence[str]) -> int:
    """Delete pages with every stored version, and keep them out. Return how many documents went."""
    with topic.store.read() as tx:
        pages = _find(tx, topic, named)
        unpurged = set[int]().union(*tx.locations.condemned().values())  # left by an interrupted removal
        had_tables = any(tx.table_times.facts([page.id for page in pages]))
    observation = Observation(Sign.REMOVE, time.time())
    # Containers go first: once one is removed, nothing adds to what it holds.
    for batch in batches(sorted(pages, key=lambda page: page.container not in (None, page.id)), ROWS):
        with topic.store.write() as tx:
            ids = [page.id for page in batch]
            # Look them up again, since a crawl may have stored another version or member meanwhile.
            rows = [
                *tx.pages.get(ids).values(),
                *tx.pages.inside([page.id for page in batch if not page.container]),
            ]
            findings = {
                row: Finding(observation, _REMOVED_UPLOAD if is_upload(row.url) else _REMOVED) for row in rows
            }
            tx.pages.give_own_rows(rows, observation.at)
            apply_findings(tx, findings, Health.HEALTHY)
            tx.pages.update({row.id: {"waiting": False, "due_at": None, "sign": None} for row in rows})
            tx.marks.remove(ids)
            tx.text_vectors.clear()  # some may be of their links' words
    indexer.drain(topic)
    if (
        had_tables and topic.row_index.snapshot()
    ):  # its files keep a deleted row's cells until they are merged
        with topic.store.lock("index"):
            rebuild_rows(topic, even_if_empty=True)
    forget_deleted(topic)
    with topic.store.lock("index"):
        purge_unkept(topic, [page.id for page in pages])
    purge(topic, [page.url for page in pages])
    topic.store.scrub()
    return sum(page.has_document or page.id in unpurged for page in pages)


def undo_removal(topic: Topic, named: Sequence[str]) -> int:
    """Let removed pages in again. Return how many a crawl, add or sync can bring back; uploads cannot be."""
    with topic.store.write() as tx:
        pages = [page for page in _find(tx, topic, named) if page.presence == Presence.REMOVED]
        if not pages:
            raise SourceError(Message("undo-not-removed", "{source} has not been removed", source=named[0]))
        ids = {page.id for page in pages}
        containers = tx.pages.get({page.container for page in pages if page.container} - ids).values()
        if still_removed := [page.url for page in containers if page.presence == Presence.REMOVED]:
            raise SourceError(
                Message(
                    "undo-container-removed",
                    "{url} has been removed as a whole; undo that instead",
                    url=still_removed[0],
                )
            )
        apply_findings(
            tx, dict.fromkeys(pages, Finding(Observation(Sign.UNDO, time.time()), QUEUED)), Health.HEALTHY
        )
        # Their containers must be opened again, changed or not.
        tx.pages.update({page.id: {"stamp": None, "validators": None} for page in containers})
        crawled = (page for page in (*pages, *containers) if is_web_page(page.url) and not page.container)
        tx.frontier.requeue({page: {"attempts": 0, "redirects": 0} for page in crawled})
    return sum(not (is_upload(page.url) or "#version=" in page.url) for page in pages)


def _find(tx: Transaction, topic: Topic, named: Sequence[str]) -> list[PageRow]:
    """Return each named page, with all that is inside it if it is a folder, an archive or a database."""
    found: dict[int, PageRow] = {}
    for each in named:
        url = named_url(each, must_exist=False)
        outermost = page_id(topic.store.id, url.partition("!/")[0])
        under = {} if is_web_page(url) else tx.pages.contained_under(f"{url.rstrip('/')}/")
        inside = [member for file in under.values() for member in file]
        inside += [
            member
            for member in tx.pages.contained_in(outermost)
            if "!/" not in url or member.url.startswith((f"{url}!/", f"{url}/", f"{url}#"))
        ]
        if not (pages := tx.pages.get([page_id(topic.store.id, url), *(member.id for member in inside)])):
            raise SourceError(
                Message(
                    "remove-nothing-there", "{topic} has nothing at {source}", topic=topic.name, source=each
                )
            )
        found |= pages
    return list(found.values())

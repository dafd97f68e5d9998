"""Writing what workers have read into the store."""

import time
from collections.abc import Collection, Mapping

from longline.focus.policy import FrontierPolicy
from longline.jobs.reading import Read
from longline.store.documents import NewDocument
from longline.store.frontier import Offer
from longline.store.pages import PageRow
from longline.store.topic import Transaction
from longline.text.anchors import useful_anchor


def save_readings(tx: Transaction, readings: Mapping[PageRow, Read], policy: FrontierPolicy) -> None:
    if not readings:
        return
    pairs = readings.items()
    tx.pages.update(
        {
            page.id: {"fingerprint": read.fingerprint, **read.verdict.decision._asdict()}
            for page, read in pairs
        }
    )
    tx.documents.save(
        {
            page.id: NewDocument(read.document, read.verdict, useful_anchor(page.anchor), page.listed_day)
            for page, read in pairs
        }
    )
    tx.evidence.save({page.id: read.evidence for page, read in pairs}, time.time())
    tx.links.save({page.id: read.links for page, read in pairs})
    offers = (
        Offer(page.id, page.depth + 1, 0 if read.on_topic else page.tunnel + 1, read.leads)
        for page, read in pairs
    )
    tx.frontier.offer(offers, policy)


def discard(tx: Transaction, pages: Collection[int]) -> None:
    """Delete all that was stored of these pages. Their own rows, which say why, are the caller's to change."""
    for table in (tx.documents, tx.evidence, tx.links, tx.records):
        table.remove(pages)

"""Writing what workers have read into the store."""

from collections.abc import Mapping

from longline.jobs.reading import Read
from longline.settings.topic import CrawlSettings
from longline.store.documents import NewDocument
from longline.store.frontier import Offer
from longline.store.pages import PageRow
from longline.store.topic import Transaction
from longline.text.anchors import useful_anchor


def save_readings(tx: Transaction, readings: Mapping[PageRow, Read], settings: CrawlSettings) -> None:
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
            page.id: NewDocument(read.document, read.verdict, useful_anchor(page.anchor))
            for page, read in pairs
        }
    )
    tx.links.save({page.id: read.links for page, read in pairs})
    tx.frontier.offer((Offer(page.id, page.depth + 1, read.leads) for page, read in pairs), settings)

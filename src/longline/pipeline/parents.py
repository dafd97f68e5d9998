"""The ties between a page and what belongs to it: the files that are attached to it, and its parts."""

import re
from collections.abc import Mapping
from datetime import date

from longline.model import MAIL_TYPES, FileSource, Outcome, Parent
from longline.pipeline.processor import IS_PART, ProcessedPage
from longline.presence.transitions import accepts_content, delete_content
from longline.store.frontier import QUEUED
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import page_id


def source_of(tx: Transaction, page: PageRow) -> FileSource:
    """Return what is known of a crawled file from its notice or its list. An archive's member has the archive's."""
    page = tx.pages.get([page.container or 0]).get(page.container or 0, page)
    if (notice := tx.documents.outlines([page.parent]).get(page.parent) if page.parent else None) is None:
        return FileSource(None, page.listed_day)
    listed = tx.pages.get([page.parent or 0])[page.parent or 0].listed_day
    day = notice.document.date or (date.fromordinal(listed).isoformat() if listed else None)
    return FileSource(Parent(notice.url, notice.document.title, day), page.listed_day)


def mail_around(tx: Transaction, topic_id: int, url: str) -> FileSource | None:
    """Return what is known of a member from the innermost stored mail that it lies in, if there is one."""
    around = [page_id(topic_id, url[: found.start()]) for found in re.finditer("!/", url)]
    outlines = tx.documents.outlines(around) if around else {}
    for mail in filter(None, map(outlines.get, reversed(around))):
        if mail.document.type in MAIL_TYPES:
            return FileSource(Parent(mail.url, mail.document.title, mail.document.date), None, is_mailed=True)
    return None


def adopt_files(
    tx: Transaction, processed_pages: Mapping[PageRow, ProcessedPage], is_reprocessing: bool
) -> None:
    """Give a parent to the files that were first met elsewhere, as in a sitemap, and have them read again."""
    parents = {file: page.id for page, processed in processed_pages.items() for file in processed.files}
    orphans = [
        file for file in tx.pages.get(parents).values() if file.parent is None and accepts_content(file)
    ]
    tx.pages.update({file.id: {"parent": parents[file.id]} for file in orphans})
    if not is_reprocessing:
        tx.frontier.requeue(
            {file: {"validators": None} for file in orphans if file.has_document and file.due_at}
        )


def absorb_parts(tx: Transaction, processed_pages: Mapping[PageRow, ProcessedPage]) -> None:
    """Take the pages that have become parts of these out of the frontier and the store, and free former parts."""
    wholes = {part: page.id for page, processed in processed_pages.items() for part in processed.parts}
    rows = tx.pages.get(wholes).values()
    parts = [
        row
        for row in rows
        if row.depth
        and row.outcome != Outcome.PART
        and accepts_content(row)
        and row.id not in wholes.values()
    ]
    delete_content(tx, [part.id for part in parts if part.has_document])
    dropped = dict.fromkeys(("due_at", "fingerprint", "validators", "problem"))
    tx.pages.update(
        {
            part.id: {**dropped, **IS_PART._asdict(), "waiting": False, "parent": wholes[part.id]}
            for part in parts
        }
    )
    revisited = [page.id for page in processed_pages if page.has_document and not page.validators]
    former = [part for part in tx.pages.parts_of(revisited) if part.id not in wholes]
    free_parts(tx, former)


def free_parts(tx: Transaction, parts: list[PageRow]) -> None:
    """Queue former parts as pages of their own."""
    tx.frontier.requeue({part: {**QUEUED._asdict(), "parent": None} for part in parts})

"""Soft errors: error and maintenance pages served with status 200, which must not replace stored text."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from longline.extract.soft_errors import SoftErrorTraits, Suspicion, sign_of_new, suspicion_of_change
from longline.fetch.results import Failure
from longline.messages import Message
from longline.model import Decision, Document, Outcome, Sign
from longline.pipeline.processor import ProcessedPage
from longline.presence.sites import find_witnesses, queue_witnesses
from longline.runtime import Topic
from longline.store.packing import unpack_document
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction

WITNESSES = 3  # that are fetched to see whether they show the same
QUORUM = 2  # stored pages that turn into one text, which no ordinary edit makes them do

_DECISIONS = {
    Sign.SILENCE: Decision(
        Outcome.UNREACHABLE,
        Message("soft-error-notice", "the site shows only a notice, as during maintenance"),
    ),
    Sign.REPLACED: Decision(
        Outcome.UNREACHABLE,
        Message("soft-error-shared-notice", "the site shows the same notice in place of several pages"),
    ),
    Sign.ERROR: Decision(
        Outcome.UNREACHABLE, Message("soft-error-error", "the site shows an error in place of the page")
    ),
    Sign.NOT_FOUND: Decision(
        Outcome.NOT_FOUND, Message("soft-error-not-found", "the site says that there is no such page")
    ),
    Sign.LOCKED: Decision(
        Outcome.NEEDS_LOGIN,
        Message("soft-error-locked", "the site asks for a login, or refuses to show the page"),
    ),
}
_UNEXPLAINED = Decision(
    Outcome.UNREACHABLE,
    Message("soft-error-suspected", "another text has taken its place, which may be an error page"),
)


class SoftError(NamedTuple):
    """An answer with status 200 that is treated as a failure."""

    failure: Failure  # that the answer amounts to
    hash: int  # of its text, to find other pages that show the same


def find_soft_errors(
    tx: Transaction, topic: Topic, processed_pages: Mapping[PageRow, ProcessedPage], run_started_at: float
) -> dict[PageRow, SoftError]:
    """Return the pages of a batch that are soft errors, and queue witnesses for the doubtful ones.

    A text with no telling words is a soft error if other stored pages have turned into the same. Until that
    is known it is a transient failure, so that it is asked for again once some witnesses have answered.
    """
    traits = {
        page: processed.soft_error
        for page, processed in processed_pages.items()
        if processed.soft_error and processed.hashes.gist != page.gist
    }
    if not traits:
        return {}
    suspicions = _suspicions(tx, {page: processed_pages[page] for page in traits if page.is_stored})
    shown_by: dict[tuple[str, int], set[int]] = defaultdict(set)
    for host in {page.host for page in traits}:
        for page_id, soft_error in tx.absences.soft_errors(host).items():
            shown_by[host, soft_error].add(page_id)
    for page, suspicion in suspicions.items():
        shown_by[page.host, suspicion.hash].add(page.id)

    found = {}
    for page, (sign, likeness) in suspicions.items():
        if sign is not Sign.REPLACED or len(shown_by[page.host, likeness]) >= _quorum(traits[page]):
            found[page] = SoftError(Failure(_DECISIONS[sign], 200, meaning=sign), likeness)
        elif not page.attempts:
            found[page] = SoftError(Failure(_UNEXPLAINED, 200, transient=True), likeness)
            witnesses = find_witnesses(
                tx, topic, page.host, run_started_at, WITNESSES + 1, [page.kind], page.referrer
            )
            queue_witnesses(
                tx, [each for each in witnesses if each not in processed_pages and not each.attempts]
            )
    vouched_for = {mark.id for mark in tx.marks.all() if mark.on_topic}
    for page in (page for page in traits if not page.is_stored and page.id not in vouched_for):
        is_known = len(shown_by[page.host, traits[page].text_hash]) >= QUORUM
        if new_sign := _sign_of_new(page, processed_pages[page]) or (Sign.REPLACED if is_known else None):
            failure = Failure(_DECISIONS[new_sign], 200, meaning=new_sign)
            found[page] = SoftError(failure, traits[page].text_hash)
    return found


def _quorum(traits: SoftErrorTraits) -> int:
    """Return how many stored pages must show a text for it to be a soft error.

    A dated text needs one more, since two pages may well carry the same notice.
    """
    return QUORUM + traits.is_dated


def _suspicions(
    tx: Transaction, processed_pages: Mapping[PageRow, ProcessedPage]
) -> dict[PageRow, Suspicion]:
    """Return the changed pages that look like errors beside their stored text. An archive has no text."""
    stored, suspicions = tx.documents.read([page.id for page in processed_pages if page.has_document]), {}
    for page, processed in processed_pages.items():
        assert processed.soft_error
        old = stored[page.id].document if page.has_document else Document(title=page.url, type="archive")
        if suspicion := suspicion_of_change(
            processed.soft_error, old, unpack_document(processed.document.document)
        ):
            suspicions[page] = suspicion
    return suspicions


def _sign_of_new(page: PageRow, processed: ProcessedPage) -> Sign | None:
    if not (processed.soft_error and processed.soft_error.wording):
        return None
    return sign_of_new(processed.soft_error, unpack_document(processed.document.document), page.anchor)

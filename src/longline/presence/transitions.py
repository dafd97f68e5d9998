"""Applying to the store the states that `next_state` decides."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from longline.logs import get_logger
from longline.model import HIDDEN, Decision, Outcome, Presence, Sign, is_web_page
from longline.presence.states import GRACE_SECONDS, Health, Observation, State, next_state
from longline.store.lists import Method
from longline.store.page_rows import PageRow
from longline.store.pages import NO_HASH
from longline.store.topic import Transaction

_NOT_STORED: dict[str, Any] = dict.fromkeys(("fingerprint", "content_hash", "stamp", "validators", "problem"))


_log = get_logger(__name__)


class Finding(NamedTuple):
    """An observation of a page, with the decision that the page gets if that takes it out of search."""

    seen: Observation
    decision: Decision


def state_of(page: PageRow) -> State:
    return State(Presence(page.presence), page.absent_since)


def deletion_time(page: PageRow) -> float | None:
    """Return when a page that is gone will be deleted, or None for any other page."""
    return (page.absent_since or 0) + GRACE_SECONDS if page.presence == Presence.GONE else None


def accepts_content(page: PageRow) -> bool:
    """Return whether new content may be stored for the page, which is so unless the owner removed it."""
    return (
        next_state(state_of(page), Observation(Sign.CONTENT, 0), Health.UNKNOWN).presence is Presence.PRESENT
    )


def apply_findings(
    tx: Transaction, findings: Mapping[PageRow, Finding], health: Health, keeps_archive: bool = False
) -> dict[PageRow, Presence]:
    """Move pages to their next states, and return each one's presence.

    A page's earlier versions and a crawled archive's members go with it.
    """
    columns: dict[int, dict[str, Any]] = {}
    states, leaving, labelled, erased = {}, {}, [], {}
    for page, (seen, decision) in findings.items():
        is_archivable = keeps_archive and page.outcome in (Outcome.KEPT, Outcome.UNPACKED)
        state = next_state(state_of(page), seen, health, is_archivable)
        states[page] = state.presence
        if state.presence != page.presence:
            _log.info("%s is now %s: %s", page.url, state.presence, decision.reason)
        columns[page.id] = {"presence": state.presence, "absent_since": state.since}
        if state.presence in (Presence.DELETED, Presence.REMOVED):
            erased[page] = decision
            columns[page.id] |= _NOT_STORED | decision._asdict()
        elif state.presence in HIDDEN and seen.sign not in (Sign.SILENCE, Sign.ERROR):
            columns[page.id] |= _hidden_columns(page, decision)
            if page.presence not in HIDDEN:
                leaving[page] = decision
        elif state.presence is Presence.ARCHIVED and page.presence != Presence.ARCHIVED:
            labelled.append(page)
            columns[page.id]["problem"] = decision.reason
    tx.pages.update(columns)
    now = max((finding.seen.at for finding in findings.values()), default=0.0)
    tx.documents.hide([page.id for page in leaving])
    hide_dependents(tx, leaving, now)
    tx.archive.withdraw([page.id for page in (*labelled, *dependents_of(tx, labelled))], now)
    _erase(tx, erased, states)
    return states


def dependents_of(tx: Transaction, pages: Collection[PageRow]) -> list[PageRow]:
    """Return the earlier versions of these crawled pages, and the members of those that are archives."""
    return tx.pages.inside([page.id for page in pages if is_web_page(page.url)])


def hide_dependents(tx: Transaction, pages: Mapping[PageRow, Decision], now: float) -> None:
    """Take the versions and members of these pages out of search, each for its page's reason."""
    decisions = {page.id: decision for page, decision in pages.items()}
    shown = [each for each in dependents_of(tx, pages) if each.presence not in (*HIDDEN, Presence.REMOVED)]
    closed = {"presence": Presence.CLOSED, "absent_since": now, "sign": None}
    tx.pages.update(
        {each.id: closed | _hidden_columns(each, decisions[each.container or 0]) for each in shown}
    )
    tx.documents.hide([each.id for each in shown])


def _hidden_columns(page: PageRow, decision: Decision) -> dict[str, Any]:
    """Return a hidden page's columns. Its hashes are cleared, so it is processed afresh on its return."""
    return _NOT_STORED | decision._asdict() | {"fingerprint": NO_HASH if page.has_document else None}


def _erase(tx: Transaction, pages: Collection[PageRow], states: Mapping[PageRow, Presence]) -> None:
    """Delete all that is stored of these pages. A row stays for a web page, and for one to be kept out."""
    expired = [page for page in pages if states[page] is Presence.DELETED]
    inside = [each.id for each in dependents_of(tx, expired) if each.presence != Presence.REMOVED]
    delete_content(tx, ids := [*(page.id for page in pages), *inside])
    tx.locations.condemn(ids)
    tx.pages.forget([*inside, *(page.id for page in expired if page.container or not is_web_page(page.url))])


def delete_content(tx: Transaction, pages: Collection[int]) -> None:
    """Delete all that is derived from these pages, with the lists that they show. The caller updates their rows."""
    if not pages:
        return
    for table in (tx.documents, tx.evidence, tx.links, tx.locations, tx.explorations, tx.gaps):
        table.remove(pages)
    tx.novelties.remove(pages)
    tx.news.remove(pages)
    tx.lists.forget_records(pages)
    delete_lists(tx, [each.id for each in tx.lists.on_pages(pages) if each.method != Method.WRITTEN])


def delete_lists(tx: Transaction, lists: Collection[int]) -> None:
    """Delete lists, with the pages of data that their recipes fetched."""
    data_pages = tx.lists.remove(lists)
    for table in (tx.documents, tx.evidence, tx.links, tx.locations):
        table.remove(data_pages)
    tx.pages.forget(data_pages)

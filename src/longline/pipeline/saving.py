"""Writing processed pages to the store."""

import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import chain

from longline.focus.policy import FrontierPolicy
from longline.messages import Message
from longline.model import (
    HIDDEN,
    MAIL_TYPES,
    SHOWN,
    Decision,
    Outcome,
    PageKind,
    ScoredLink,
    Verdict,
    is_web_page,
)
from longline.pipeline.linked_lists import note_list_page
from longline.pipeline.parents import absorb_parts, adopt_files
from longline.pipeline.processor import IS_PART, ProcessedPage
from longline.presence.transitions import dependents_of, hide_dependents
from longline.settings.topic import TopicSettings
from longline.store.documents import NewDocument
from longline.store.evidence import UNJUDGED
from longline.store.note_names import SIGNED_IN
from longline.store.offers import Offer
from longline.store.page_rows import PageRow
from longline.store.pages import ANSWERED
from longline.store.topic import Transaction
from longline.text.anchors import useful_anchor

ARCHIVE_DAYS = 30  # a list that is seen for the first time has had its older items all along

_NO_ARCHIVE = Decision(
    Outcome.NOT_FOUND,
    Message("presence-archive-replaced", "the address that it came from no longer gives an archive"),
)


def save_pages(
    tx: Transaction,
    processed_pages: Mapping[PageRow, ProcessedPage],
    policy: FrontierPolicy,
    is_reprocessing: bool = False,
    at_once: Iterable[int] = (),
) -> None:
    """Store the pages' documents, evidence and links, and offer the links to the frontier.

    With `is_reprocessing`, they come from stored originals, so a changed text does not count as news.
    `at_once` names linked pages that the caller goes on to read, and that must not wait in the inbox.
    """
    if not processed_pages:
        return
    pairs = processed_pages.items()
    standing = _verdicts_by_meaning(tx, processed_pages)
    verdicts = tx.list_members.with_kept_lists({page.id: each.verdict for page, each in pairs} | standing)
    tx.pages.update(
        {
            page.id: {
                **processed.hashes._asdict(),
                "kind": processed.kind,
                **verdicts[page.id].decision._asdict(),
                **({} if is_reprocessing else {"is_public": False}),  # until a crawl says otherwise
            }
            for page, processed in pairs
        }
    )
    if not is_reprocessing:
        tx.novelties.keep_earlier([page.id for page, processed in pairs if _has_changed(page, processed)])
    tx.documents.save(
        {
            page.id: NewDocument(
                processed.document,
                verdicts[page.id],
                useful_anchor(page.anchor),
                page.listed_day,
                is_news=processed.hashes.gist != page.gist and not is_reprocessing,
            )
            for page, processed in pairs
        }
    )
    tx.evidence.save({page.id: processed.evidence for page, processed in pairs}, time.time())
    tx.evidence.set_version(standing, UNJUDGED)
    tx.gaps.replace_unread({page.id: processed.unread for page, processed in pairs})
    tx.links.save({page.id: processed.links for page, processed in pairs})
    tx.frontier.offer(
        (
            each
            for page, processed in pairs
            for offer in _offers(page, processed, policy)
            for each in ([offer] if is_reprocessing else _by_novelty(page, offer))
        ),
        policy,
        at_once=chain(at_once, _files_and_parts(processed_pages)),
    )
    _update_dependents(tx, processed_pages)
    adopt_files(tx, processed_pages, is_reprocessing)
    for page, processed in pairs:
        if processed.items:
            note_list_page(tx, page, processed, is_reprocessing)
    absorb_parts(tx, processed_pages)


def _files_and_parts(processed_pages: Mapping[PageRow, ProcessedPage]) -> Iterator[int]:
    links = (link for processed in processed_pages.values() for link in processed.scored_links)
    return (link.id for link in links if link.is_attached or link.refusal == IS_PART)


def _has_changed(page: PageRow, processed: ProcessedPage) -> bool:
    """Return whether a stored page now says something else that may be news. Of a list, only its tables may."""
    may_be_news = processed.kind is PageKind.PAGE or processed.document.tables is not None
    return may_be_news and page.has_document and processed.hashes.gist != page.gist


def _verdicts_by_meaning(
    tx: Transaction, processed_pages: Mapping[PageRow, ProcessedPage]
) -> dict[int, Verdict]:
    """Return the stored verdicts that stand until the learner judges again, since a worker has no vectors.

    They are those of the pages whose text is unchanged, and which their words alone would put on the other side.
    """
    flipped = {
        page.id: Decision(Outcome(page.outcome), page.reason)
        for page, each in processed_pages.items()
        if page.gist == each.hashes.gist and {page.outcome, each.verdict.decision.outcome} == set(SHOWN)
    }
    stored = tx.evidence.relevances(flipped) if flipped and tx.vectors.serial() else {}
    return {page: Verdict(flipped[page], each.relevance, each.own_relevance) for page, each in stored.items()}


def _former_containers(tx: Transaction, processed_pages: Mapping[PageRow, ProcessedPage]) -> list[PageRow]:
    """Return the pages that were archives or mail, and now have no members."""
    plain = [
        page
        for page, processed in processed_pages.items()
        if page.is_stored and processed.document.type not in MAIL_TYPES
    ]
    holders = {each.container for each in dependents_of(tx, plain) if not is_web_page(each.url)}
    return [page for page in plain if page.outcome == Outcome.UNPACKED or page.id in holders]


def _update_dependents(tx: Transaction, processed_pages: Mapping[PageRow, ProcessedPage]) -> None:
    """Hide the versions of pages that ask not to be indexed, and restore those of pages that are back."""
    decisions = {page: processed.verdict.decision for page, processed in processed_pages.items()}
    noindex = {page: each for page, each in decisions.items() if each.outcome is Outcome.NOINDEX}
    hide_dependents(
        tx, noindex | dict.fromkeys(_former_containers(tx, processed_pages), _NO_ARCHIVE), time.time()
    )
    returned = [
        p
        for p in processed_pages
        if p not in noindex and (p.presence in HIDDEN or p.outcome == Outcome.NOINDEX)
    ]
    verdicts = {page.id: processed_pages[page].verdict for page in returned}
    versions = [
        each for each in dependents_of(tx, returned) if each.presence in HIDDEN and is_web_page(each.url)
    ]
    if versions:
        tx.pages.update({each.id: ANSWERED for each in versions})
        tx.documents.set_verdicts({each.id: verdicts[each.container or 0] for each in versions})


def note_signed_in(tx: Transaction, settings: TopicSettings) -> None:
    """Remember that what is being stored from the web was fetched with a login, if the topic has one."""
    if settings.logins and not tx.notes.get(SIGNED_IN):
        tx.notes.set(SIGNED_IN, True)


def _offers(page: PageRow, processed: ProcessedPage, policy: FrontierPolicy) -> Iterator[Offer]:
    """Yield a page's links as offers to the frontier, at their depth and tunnel length."""
    has_words = processed.kind in (PageKind.PAGE, PageKind.LIST)  # to be off topic by
    tunnel = 0 if processed.on_topic else page.tunnel + 1 if has_words else max(0, page.tunnel)
    # A list's data stands for the page that shows it, and lies a step below that already.
    yield Offer(
        page.id, page.depth + (processed.kind is not PageKind.LIST_DATA), tunnel, processed.scored_links
    )
    turns = [scored_link for scored_link in processed.scored_links if scored_link.keeps_depth]
    depth = page.depth + 1 if policy.counts_every_link else max(1, page.depth)
    # Turning the pages of a seed's own list leads no further from the topic.
    yield Offer(
        page.id, depth, 0 if processed.items and page.tunnel <= 0 and page.depth <= 1 else tunnel, turns
    )


def _by_novelty(page: PageRow, offer: Offer) -> list[Offer]:
    """Split an offer into the links that have newly appeared, if they are unknown, and those that are backlog.

    A page that was read before has newly gained them. A new page may also lead into an archive, which its dates show.
    """
    if page.has_document or not page.is_new:
        return [offer._replace(is_new=page.has_document)]
    old, new = list[ScoredLink](), list[ScoredLink]()
    limit = datetime.fromtimestamp(page.found_at, UTC).toordinal() - ARCHIVE_DAYS
    for link in offer.scored_links:
        (old if link.day and link.day < limit and not link.is_attached else new).append(link)
    return [offer._replace(scored_links=old), offer._replace(scored_links=new, is_new=True)]

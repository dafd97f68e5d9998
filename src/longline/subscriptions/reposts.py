"""The test of whether a new document only repeats one that a subscription's reader could have seen already."""

from collections.abc import Collection
from dataclasses import replace

from longline.index import fields
from longline.index.clauses import CopyGroups, Group, Range, Tokens
from longline.model import Document
from longline.search.matching import full_matches
from longline.search.topic_search import TopicSearch
from longline.store.topic import Transaction
from longline.text.duplicates import Sketch, are_copies, number_words, sketch
from longline.text.fold import fold
from longline.text.tokens import GAP, prepare, tokenise
from longline.urls import site_of

RIVALS = 3  # earlier matches with the most similar titles, with which a document is compared
MAX_DEPARTURES = 1000
MAX_TITLE_TOKENS = 60
MAX_COMPARED_LENGTH = 20_000  # characters
REPOST_DAYS = 60  # two sites that say the same further apart are each giving notice


def reposts_among(topic_search: TopicSearch, pages: Collection[int], until: int) -> set[int]:
    """Return the pages that are copies of a match from up to a position in the change log, or of a page that has gone."""
    tx, earlier = topic_search.tx, Group([full_matches(topic_search.query), Range(fields.ARRIVAL, 0, until)])
    groups = {page: each.duplicate_group for page, each in tx.documents.signals(pages).items()}
    [known] = topic_search.index.columns(Group([earlier, CopyGroups(groups.values())]), [fields.GROUP])
    seen = tx.novelties.withdrawn_groups(groups.values()).union(known)
    return _renamed(tx, pages, until).union(
        page for page, group in groups.items() if group in seen or _is_redated(topic_search, page, earlier)
    )


def _renamed(tx: Transaction, pages: Collection[int], since: int) -> set[int]:
    """Return the pages that have the very text of one which has just left. A file's title may be only its name."""
    if not (gone := set(tx.novelties.departures(since, MAX_DEPARTURES)).difference(pages)):
        return set()
    texts = {each.document.text for each in tx.documents.outlines(gone).values()} - {""}
    return {page for page, each in tx.documents.outlines(pages).items() if each.document.text in texts}


def _is_redated(topic_search: TopicSearch, page: int, earlier: Group) -> bool:
    """Return whether another site has published the same under another date, which keeps them from being copies.

    Without a figure, such as the day that it is about, the same words may well be a second notice.
    """
    documents = topic_search.tx.documents
    own, day = documents.outlines([page])[page], documents.signals([page])[page].day
    tokens = [each for each in tokenise(prepare(own.document.title)) if each != GAP][:MAX_TITLE_TOKENS]
    if not (day and tokens and any(map(str.isdigit, own.document.text))):
        return False
    near = Range(fields.DAY, day - REPOST_DAYS, day + REPOST_DAYS)
    titled = Group([earlier, near], any_of=[Tokens("title", (each,), 1.0) for each in tokens])
    rivals = documents.outlines(topic_search.index.best(titled, RIVALS)).values()
    return any(
        own.document.text == each.document.text
        or are_copies(_undated_sketch(own.document), _undated_sketch(each.document))
        for each in rivals
        if site_of(each.url) != site_of(own.url)
    )


def _undated_sketch(document: Document) -> Sketch:
    text = fold(document.text[:MAX_COMPARED_LENGTH])
    return sketch(replace(document, date=None), text, number_words(tokenise(prepare(text))), "")

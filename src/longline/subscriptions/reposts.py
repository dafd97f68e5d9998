"""The test of whether a new document only repeats one that a subscription's reader could have seen already."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta

from longline.index import fields
from longline.index.clauses import CopyGroups, Group, Range, Tokens
from longline.model import Document
from longline.search.matching import full_matches
from longline.search.topic_search import TopicSearch
from longline.subscriptions.batch import Batch
from longline.text.dates import DAY, MONTH, MONTH_NAMES
from longline.text.duplicates import Sketch, are_copies, number_words, sketch
from longline.text.fold import fold
from longline.text.tokens import GAP, prepare, tokenise
from longline.urls import site_of

RIVALS = 3  # earlier matches with the most similar titles, with which a document is compared
MAX_TITLE_TOKENS = 60
MAX_COMPARED_LENGTH = 20_000  # characters
REPOST_DAYS = 60  # two sites that say the same further apart are each giving notice
MIN_OWN_CLAUSES = 8  # two sites do not write so much alike by chance
NAMED_DAYS = 14  # a day that is further from a notice's date is cited, and is not what it is about

_REPOST_MARK = re.compile(
    r"^\W*(?:转载|转发|转|repost(?:ed)?|fwd?)[:\]】)]\s*|[(\[【](?:转载|转|repost(?:ed)?)[)\]】]$"
)
_CREDIT_IN_LINE = re.compile(r"[(\[【](?:来源|转载?自|source|reposted from|via\b)[^()\n]{1,60}?[)\]】]")
_DAY_SPELLINGS = [
    re.compile(each)
    for each in (
        r"(?<!\d)(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]",
        r"\d{4}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"\b{MONTH} {DAY}\b",
        rf"\b{DAY}(?: of)? {MONTH}(?![a-z])",
    )
]


def reposts_among(topic_search: TopicSearch, pages: Collection[int], batch: Batch) -> set[int]:
    """Return the pages that are copies of a match from before the batch, or of a page that has gone."""
    tx, earlier = (
        topic_search.tx,
        Group([full_matches(topic_search.query), Range(fields.ARRIVAL, 0, batch.start)]),
    )
    groups = {page: each.duplicate_group for page, each in tx.documents.signals(pages).items()}
    [known] = topic_search.index.columns(Group([earlier, CopyGroups(groups.values())]), [fields.GROUP])
    seen = tx.novelties.withdrawn_groups(groups.values()).union(known)
    return _renamed(pages, batch).union(
        page for page, group in groups.items() if group in seen or _is_redated(topic_search, page, earlier)
    )


def say_the_same(one: Document, other: Document) -> bool:
    """Return whether two documents are copies, but for their dates and the marks of a repost."""
    return bool(one.text) and (one.text == other.text or are_copies(_bare_sketch(one), _bare_sketch(other)))


def _renamed(pages: Collection[int], batch: Batch) -> set[int]:
    """Return the pages that have the very text of one which has just left. A file's title may be only its name."""
    if not (texts := {each.text for each in batch.departed.values()} - {""}):
        return set()
    return {page for page, each in batch.tx.documents.outlines(pages).items() if each.document.text in texts}


def _is_redated(topic_search: TopicSearch, page: int, earlier: Group) -> bool:
    """Return whether the same was published under another date, which keeps the two from being copies.

    The same words may well be a second notice, unless they name the day that the first was about, call themselves a
    repost, or stand on another site and are particular enough.
    """
    documents = topic_search.tx.documents
    own = documents.outlines([page])[page]
    tokens = [each for each in tokenise(prepare(own.document.title)) if each != GAP][:MAX_TITLE_TOKENS]
    if not tokens:
        return False
    titled = [Tokens("title", (each,), 1.0) for each in tokens]
    ids = set(topic_search.index.best(Group([earlier], any_of=titled), RIVALS))
    if day := documents.signals([page])[page].day:  # a common title has more rivals than are compared
        near = Range(fields.DAY, day - REPOST_DAYS, day + REPOST_DAYS)
        ids.update(topic_search.index.best(Group([earlier, near], any_of=titled), RIVALS))
    rivals = documents.outlines(ids)
    for rival, signals in documents.signals(ids).items():
        other, other_day = rivals[rival], signals.day
        is_near = not (day and other_day) or abs(day - other_day) <= REPOST_DAYS
        if say_the_same(own.document, other.document) and (
            _REPOST_MARK.search(fold(own.document.title))
            or (other_day and _names_a_day_near(own.document, date.fromordinal(other_day)))
            or (is_near and site_of(other.url) != site_of(own.url) and _is_particular(own.document))
        ):
            return True
    return False


def _is_particular(document: Document) -> bool:
    return any(map(str.isdigit, document.text)) or _bare_sketch(document).size >= MIN_OWN_CLAUSES


def _names_a_day_near(document: Document, day: date) -> bool:
    text = fold(f"{document.title}\n{document.text[:MAX_COMPARED_LENGTH]}")
    named = {
        (_month_number(found["month"]), int(found["day"]))
        for spelling in _DAY_SPELLINGS
        for found in spelling.finditer(text)
    }
    near = (day + timedelta(days) for days in range(-NAMED_DAYS, NAMED_DAYS + 1))
    return any((each.month, each.day) in named for each in near)


def _month_number(month: str) -> int:
    return int(month) if month.isdigit() else [each[:3] for each in MONTH_NAMES].index(month[:3]) + 1


def _bare_sketch(document: Document) -> Sketch:
    bare = replace(document, date=None, title=_REPOST_MARK.sub("", title := fold(document.title)))
    text = _CREDIT_IN_LINE.sub("", fold(document.text[:MAX_COMPARED_LENGTH]).replace(title, bare.title, 1))
    # A text of nothing but credits is a copy only of itself.
    return sketch(bare, text, number_words(tokenise(prepare(text))), text)

"""What an index entry is made from, and reading it from the rows of documents or from a block of records."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import case, func, select

from longline.model import Analysis, PageKind, RuleState
from longline.store.copies import GROUP, HAS_COPIES
from longline.store.packing import Card, unpack_analysis
from longline.store.record_blocks import Records
from longline.store.schema import contents, documents, pages
from longline.store.sql import among_ids
from longline.text.record_analysis import analysis_of, top_words_of
from longline.text.segmentation import TopicDictionary


class Indexable(NamedTuple):
    """Everything that a document's index entry is made from."""

    id: int
    url: str
    anchors: str
    day: int | None
    first_seen: float
    arrival: int | None  # its position in the change log; an earlier version has none, as it is not news
    group: int
    has_copies: bool
    words: list[str]
    card: Card
    analysis: Analysis
    is_list: bool = False
    tables_changed_at: float | None = None  # if it has data tables
    validity: RuleState | None = None


SHOWN_DAY = func.coalesce(documents.c.day, documents.c.listed_day)
WHOLE = documents.join(pages, pages.c.id == documents.c.id).join(contents, contents.c.id == documents.c.id)
_PLAIN_FACTS = Indexable._fields.index("words")
INDEXABLE = (
    select(documents.c.id, pages.c.url, documents.c.anchors, SHOWN_DAY, documents.c.first_seen)
    .add_columns(
        case((documents.c.archived.is_distinct_from("superseded"), documents.c.arrival)), GROUP, HAS_COPIES
    )
    .add_columns(contents.c.top_words, contents.c.card, contents.c.analysis)
    .add_columns(pages.c.kind == PageKind.LIST, documents.c.tables_changed_at, documents.c.validity)
    .select_from(WHOLE)
    .where(among_ids(documents.c.id))
)


def indexable_record(
    records: Records, slot: int, facts: Sequence[Any], dictionary: TopicDictionary = None
) -> Indexable:
    """Analyse one record of a block. `facts` are those of an `IndexableBlock`."""
    document, (page, *others) = records.document(slot), facts
    card = Card._make(getattr(document, name) for name in Card._fields)
    derived = list(top_words_of(document)), card, analysis_of(document, dictionary)
    return Indexable._make(
        (page, records.url(slot), "", *others, *derived, *Indexable._field_defaults.values())
    )


def as_indexable(row: Sequence[Any]) -> Indexable:
    """Unpack a row of `INDEXABLE`."""
    words, card, analysis, *more = row[_PLAIN_FACTS:]
    unpacked = words.split()[::2], Card(*json.loads(card)), unpack_analysis(analysis)
    return Indexable._make((*row[:_PLAIN_FACTS], *unpacked, *more))

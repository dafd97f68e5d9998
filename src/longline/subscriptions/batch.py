"""What arrived and changed in one stretch of the change log. All of a topic's subscriptions share it."""

import re
from collections.abc import Collection, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from longline.model import Document, PageKind
from longline.runtime import Topic
from longline.search.entries import is_front_page
from longline.search.rows.entries import row_id
from longline.store.packing import unpack_link_texts, unpack_targets
from longline.store.topic import Transaction
from longline.subscriptions.row_changes import (
    Difference,
    RowChange,
    changed_rows,
    replaced_record,
    row_key,
    row_keys,
)
from longline.subscriptions.text_changes import changed_sentences, sentences_of

MIN_HEADLINE_LETTERS = 5  # a shorter link in a cell is a name or a button, and not a list's entry
MIN_LIST_ENTRIES = 2
SAMPLED_SENTENCES = 50
MAX_DEPARTURES = 1000  # the latest, with which new documents are compared
MAX_LINKS = 2000  # of one page, among which headlines are looked for

_NOT_LETTERS = re.compile(r"[\W\d_]+")


class Revision(NamedTuple):
    """How a document differs from its earlier version."""

    rows: dict[int, RowChange]  # by their ids in the row index
    edits: list[Difference]  # of its sentences or, if it is a record, of its cells
    prose: str | None  # what it says outside its tables, if it has any


class Batch:
    """The new and the changed documents after the position `start`, as far as `end`."""

    def __init__(self, topic: Topic, tx: Transaction, start: int, end: int) -> None:
        self.topic, self.tx, self.start = topic, tx, start
        self.arrivals = tx.novelties.arrivals(start, end)
        self.changed = {page: each for page, each in tx.novelties.changed().items() if each.position <= end}
        self.revision_of = cache(self._revision_of)
        self._links_of = cache(self._read_links)
        self._is_mostly_links = cache(self._judge_links)

    def pages_after(self, position: int) -> set[int]:
        """Return the pages that arrived or changed after a position in the change log."""
        return {
            page for page, each in (*self.arrivals.items(), *self.changed.items()) if each.position > position
        }

    @cached_property
    def departed(self) -> dict[int, Document]:
        """The documents that have just left search, without the text of the long ones."""
        gone = set(self.tx.novelties.departures(self.start, MAX_DEPARTURES)).difference(self.arrivals)
        return {page: each.document for page, each in self.tx.documents.outlines(gone).items()}

    def record_edits(self, page: int) -> list[Difference]:
        """Return how a new record differs from the one that it replaces, as a changed record without a key does."""
        record = self._document(page) if self.departed else None
        earlier = record and replaced_record(record, self.departed.values())
        return RowChange((), record.cells, earlier).differences if record and earlier else []

    def articles_among(self, pages: Collection[int]) -> set[int]:
        """Return the pages that are neither lists nor front pages."""
        rows = self.tx.pages.get(pages).values()
        plain = (each.id for each in rows if each.kind == PageKind.PAGE and not is_front_page(each.url))
        return {page for page in plain if not self._is_mostly_links(page)}

    def is_news(self, page: int, row: RowChange) -> bool:
        """Return whether a row says something of its own, and is not a list's entry or a row from a neighbouring page."""
        if row.earlier:
            return True
        links, longest = self._links_of(page), max(map(_letters, row.cells.values()), key=len)
        is_entry = len(longest) >= MIN_HEADLINE_LETTERS and longest in links
        if is_entry and self.tx.documents.signals([links[longest]]):
            return False  # the notice that it leads to speaks for itself
        return self._earlier_pages.get(row_key(row.cells), page) == page

    @cached_property
    def _earlier_pages(self) -> dict[int, int]:
        """For each row that a changed document has lost, that document."""
        return {
            key: page
            for page in self.tx.table_times.having_tables(self.changed)
            for key in row_keys(self.tx.novelties.earlier(page)) - row_keys(self._document(page))
        }

    def _document(self, page: int) -> Document:
        return self.tx.documents.read([page])[page].document

    def _revision_of(self, page: int) -> Revision:
        before, after = self.tx.novelties.earlier(page), self._document(page)
        if after.cells:
            return Revision({}, RowChange((), after.cells, before.cells).differences, None)
        has_tables = bool(self.tx.table_times.having_tables([page]))
        rows = changed_rows(before, after, self.topic.today()) if has_tables else {}
        olds, news = sentences_of(before, has_tables), sentences_of(after, has_tables)
        links = self._links_of(page)
        headlines = {each for each in set(news[1:]).difference(olds) if _headline_in(each, links)}
        edits = changed_sentences(olds, [each for each in news if each not in headlines])
        return Revision(
            {row_id(page, number): each for number, each in rows.items() if self.is_news(page, each)},
            [each for each in edits if each.now or not headlines],  # new headlines push old ones out
            "\n".join(news) if has_tables else None,
        )

    def _read_links(self, page: int) -> dict[str, int]:
        """Return the targets of a page's links by the letters of their words."""
        if (packed := self.tx.links.packed([page]).get(page)) is None:
            return {}
        pairs = zip(unpack_link_texts(packed.texts), unpack_targets(packed.targets)[:MAX_LINKS], strict=False)
        return {
            letters: target for text, target in pairs if (letters := _letters(text.anchor or text.menu_label))
        }

    def _judge_links(self, page: int) -> bool:
        """Return whether a page has nothing much to say but the titles of other pages, as a short list has."""
        if not (links := self._links_of(page)):
            return False
        _, *sentences = sentences_of(self.tx.documents.outlines([page])[page].document, without_tables=False)
        found = [_headline_in(each, links) for each in sentences[:SAMPLED_SENTENCES] if _letters(each)]
        targets = self.tx.pages.get(set(filter(None, found))).values()
        entries = sum(each.parent != page for each in targets)  # a notice may be just its attachments
        return entries >= max(MIN_LIST_ENTRIES, 2 * found.count(None))


def _headline_in(sentence: str, links: Mapping[str, int]) -> int | None:
    """Return the target of the link whose words make up most of a sentence, if there is one."""
    letters = _letters(sentence)
    return next(
        (to for words, to in links.items() if 2 * len(words) > len(letters) and words in letters), None
    )


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)

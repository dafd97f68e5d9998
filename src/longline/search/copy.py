"""A document's stored text, with a query's words marked. A long one comes in parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from longline.model import Archived, Document
from longline.runtime import Topic
from longline.search.best_section import SectionFinder, asked_names, block_end
from longline.search.results import SearchRequest
from longline.search.text_parts import TextParts
from longline.search.topic_search import TopicSearch
from longline.search.unkept import Audience, is_findable
from longline.structure import Element, FlatText, Heading, Paragraph, Table, elements_of
from longline.structure.editing import split_marks
from longline.text.highlight import Highlighted, Highlighter
from longline.text.passages import LONG_TEXT


@dataclass(frozen=True, slots=True)
class Copy:
    """One part of a document's stored text, as it is shown to a reader."""

    url: str
    document: Document
    elements: list[Element]
    highlighter: Highlighter
    part: int  # from 1
    parts: int
    fetched_on: str | None
    archived: Archived | None
    archived_on: str | None
    target: Element | None  # at which it opens
    target_row: int  # of that element, if it is a table

    def runs(self) -> Iterator[tuple[str, list[Element]]]:
        """Yield each run of elements of one kind, such as a list's items, with the kind's name."""
        return ((kind.__name__, list(run)) for kind, run in groupby(self.elements, type))

    def marked(self, text: str) -> Highlighted:
        """Return a text with the query's words marked."""
        if not self.highlighter.terms:
            return Highlighted(((text, False),))
        # Marking tidies white space, so lines are marked one by one.
        lines = re.split(r"([\n\t]+)", text)
        pieces = (self.highlighter.mark(line).pieces if line.strip() else [(line, False)] for line in lines)
        return Highlighted(tuple(piece for each in pieces for piece in each))


def stored_copy(
    topic: Topic, page: int, query: str, part: int | None = None, audience: Audience = "reader"
) -> Copy | None:
    """Return a part of a document's text, by default the one that best shows the query.

    Return None if the audience cannot find the document, or has no such part.
    """
    with topic.store.read() as tx:
        if not is_findable(topic, tx, page, audience):
            return None
        outline = tx.documents.outlines([page])[page]
        fetched_at = tx.pages.get([page])[page].fetched_at
        topic_search = TopicSearch(topic, tx, SearchRequest(query).text)
        finder = SectionFinder(topic_search.query.runs, asked_names(query, topic_search.filters.operators))
        parts = TextParts(topic_search, page, outline, LONG_TEXT)
        if (part := part or parts.best(finder)) > parts.count:
            return None
        text = parts.text(part)
    elements = elements_of(*text)
    before = _elements_up_to_best(text, outline.document.title, finder)
    target = elements[len(before) - 1] if 0 < len(before) <= len(elements) else None
    if part == 1 and elements[1:] and isinstance(elements[0], Heading | Paragraph):
        elements = elements[elements[0].text == outline.document.title :]
    return Copy(
        outline.url,
        outline.document,
        elements,
        finder,
        part,
        parts.count,
        topic.date_of(fetched_at) if fetched_at else None,
        outline.archived,
        topic.date_of(outline.archived_at) if outline.archived_at else None,
        target,
        len(before[-1].rows) - 1 if before and isinstance(before[-1], Table) else 0,
    )


def _elements_up_to_best(flat: FlatText, title: str, finder: SectionFinder) -> list[Element]:
    """Return the elements up to the row, heading or paragraph at which a copy opens, or none for its top."""
    spot = finder.best_spot(flat, title)
    at = spot.start
    if spot.kind == "prose" and spot.trail and spot.trail[-1].heading != title:
        at = spot.trail[-1].start
    elif spot.kind == "prose":
        snippet = finder.snippet(flat.text[spot.start : spot.end])
        at += snippet.at
        if not snippet.has_match or finder.terms_in(title) == finder.terms:
            return []
    if spot.is_title_enough:
        return []
    end = block_end(flat.text, at, len(flat.text))
    return elements_of(flat.text[:end], split_marks(flat.marks, (0, end))[0], flat.places)

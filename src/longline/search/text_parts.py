"""A document's text in numbered parts, so that a long one need not be read or sent whole."""

from bisect import bisect_right
from math import ceil

from longline.search.best_section import SectionFinder
from longline.search.excerpts import best_passage
from longline.search.topic_search import TopicSearch
from longline.store.documents import DocumentOutline
from longline.structure import FlatText
from longline.structure.editing import joined, split_marks
from longline.text.passages import LONG_TEXT, PASSAGE_LENGTH, PassageSpan, cuts, places_in


class TextParts:
    """One document's text, in parts of about `length` characters. They are numbered from 1."""

    def __init__(self, topic_search: TopicSearch, page: int, outline: DocumentOutline, length: int) -> None:
        self._topic_search = topic_search
        self._page = page
        self._outline = outline
        self._passages_in_part = step = length // PASSAGE_LENGTH
        if outline.size:
            self.count = ceil((outline.main_size or 0) / step) or 1
        else:  # it is not stored in passages
            text = outline.document.text
            self._starts = [each.start for each in cuts(text)][::step] if len(text) > length else [0]
            self.count = len(self._starts)

    def best(self, finder: SectionFinder) -> int:
        """Return the number of the part that best shows a query."""
        outline, document = self._outline, self._outline.document
        if outline.size:
            number = best_passage(self._topic_search, self._page, outline.size, finder)
            return 1 + (number // self._passages_in_part if number < (outline.main_size or 0) else 0)
        if self.count == 1 or len(document.text) > LONG_TEXT:  # the latter waits to be processed again
            return 1
        spot = finder.best_spot(document.flat_text, document.title)
        return bisect_right(
            self._starts, spot.start + finder.snippet(document.text[spot.start : spot.end]).at
        )

    def text(self, part: int) -> FlatText:
        """Return the text of a part, whose number is at most `count`."""
        outline, step = self._outline, self._passages_in_part
        if outline.size:
            numbers = range((part - 1) * step, min(part * step, outline.main_size or 0))
            passages = self._topic_search.tx.long_texts.passages(self._page, numbers).values()
            return joined(FlatText(each.text, list(each.marks), each.places) for each in passages)
        text, marks, places = whole = outline.document.flat_text
        if self.count == 1:
            return whole
        start, end = [*self._starts, len(text)][part - 1 : part + 1]
        own_marks = split_marks(marks, self._starts)[part - 1]
        return FlatText(text[start:end], own_marks, places_in(PassageSpan(start, end, False), places))

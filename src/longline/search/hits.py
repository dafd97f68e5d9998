"""Hits: what is shown of the results on a page."""

from collections.abc import Sequence
from functools import cached_property

from longline.embedding.chunks import ChunkPlace
from longline.model import SHOWN_FIELD_LENGTH, shortened, shown_validity
from longline.search.best_section import SectionFinder
from longline.search.excerpts import best_passage, excerpt
from longline.search.folding import Fold
from longline.search.results import Arrival, Hit, SearchRequest, date_of
from longline.search.rule_notes import References, title_of
from longline.search.shown_passages import ShownPassage, shown_chunk, shown_passage
from longline.search.text_scores import ScorePart
from longline.search.topic_search import Candidate, TopicSearch
from longline.search.unkept import Audience
from longline.text.passages import Passage


def make_hits(page: Sequence[Candidate], folds: Sequence[Fold], request: SearchRequest) -> list[Hit]:
    """Make the hits of one page of results. Each has its candidate's score, and shows its fold's leader."""
    explanations: dict[int, list[ScorePart]] = {}
    for topic_search in {each.topic_search for each in page} if request.explain else ():
        explanations |= topic_search.explain([each for each in page if each.topic_search is topic_search])
    leaders = [each.leader for each in folds]
    audience: Audience = "review" if request.asker == "owner" else "reader"
    makers = {
        topic_search: _HitMaker(
            topic_search, [each.signals.id for each in leaders if each.topic_search is topic_search], audience
        )
        for topic_search in {each.topic_search for each in leaders}
    }
    return [
        makers[fold.leader.topic_search].make(candidate, fold, explanations.get(candidate.signals.id))
        for candidate, fold in zip(page, folds, strict=True)
    ]


class _HitMaker:
    def __init__(self, topic_search: TopicSearch, pages: list[int], audience: Audience) -> None:
        self._topic_search = topic_search
        self._runs = topic_search.query.runs
        self._names = topic_search.names
        self._outlines = topic_search.tx.documents.outlines(pages)
        self._references = References(topic_search.topic, topic_search.tx, audience)

    @cached_property
    def _finder(self) -> SectionFinder:
        return SectionFinder(self._runs, self._names)

    @cached_property
    def _loose_finder(self) -> SectionFinder:
        """The finder for loose matches, which may hold only parts of the query's words."""
        return SectionFinder([*self._runs, *((token,) for run in self._runs for token in run)], self._names)

    def _shown(self, page: int, finder: SectionFinder, chunk: ChunkPlace | None) -> ShownPassage:
        """Return the best part of a document's text, or else `chunk`. Of a long one, only a passage is read."""
        document, size = self._outlines[page].document, self._outlines[page].size
        if not size:
            passage, number = Passage(document.text, document.places, True, document.marks), 0
        else:
            number = (
                min(chunk.passage, size - 1)
                if chunk
                else best_passage(self._topic_search, page, size, finder)
            )
            passage = excerpt(self._topic_search, page, number)
        if chunk is None:
            return shown_passage(document, passage, finder, number > 0)
        start = chunk.start_in_passage if size else chunk.start
        return shown_chunk(document, passage, finder, start, chunk.length, number > 0)

    def make(self, candidate: Candidate, fold: Fold, explanation: list[ScorePart] | None) -> Hit:
        self._topic_search.checkpoint()
        topic, signals, earliest = self._topic_search.topic, fold.leader.signals, fold.earliest
        url, document, first_seen, archived, archived_at, _, _ = self._outlines[signals.id]
        finder = self._loose_finder if candidate.partial else self._finder
        meaning = self._topic_search.meaning if candidate.is_by_meaning else None
        chunk = meaning.best_chunk(signals.id) if meaning else None
        title, shown = finder.mark(title_of(document, url)), self._shown(signals.id, finder, chunk)
        is_unexplained = self._runs and not (
            chunk or shown.snippet.has_match or title.has_match or shown.heading
        )
        if is_unexplained or not shown.text:
            unshown = (each for each in map(str, document.fields.values()) if len(each) > SHOWN_FIELD_LENGTH)
            for other in map(finder.snippet, filter(None, (document.description, document.rest, *unshown))):
                if other.has_match or not shown.text:
                    shown = ShownPassage(
                        other, str(other), shown.place if len(document.places) == 1 else None
                    )
                if other.has_match or title.has_match or not self._runs:
                    break
        snippet, place = shown.snippet, shown.place
        # An address with a fragment is a route or a row, which another fragment would lose.
        opened_at = f"{url}#{shown.fragment}" if shown.fragment and "#" not in url else url
        notice, (day, date_kind) = self._references.notice_of(document), date_of(document, signals)
        return Hit(
            id=signals.id,
            topic=topic.name,
            url=url,
            marked_title=title,
            marked_snippet=snippet,
            date=day,
            date_kind=date_kind,
            first_seen=topic.date_of(first_seen),
            arrival=Arrival(
                earliest.topic_search.topic.name,
                earliest.signals.id,
                earliest.signals.arrived_at or first_seen,
            ),
            archived=archived,
            archived_on=topic.date_of(archived_at) if archived_at else None,
            type=document.type,
            file_name=document.file_name,
            link=document.link,
            passage={"heading": shown.heading, "text": shown.text, "url": opened_at},
            notice=notice,
            validity=shown_validity(signals.validity),
            rule=self._references.rule_note(signals, notice),
            page=int(place) if place and document.place_kind == "page" else None,
            sheet=place if document.place_kind == "sheet" else None,
            author=document.author,
            source=document.source,
            fields=shortened(document.fields),
            score=candidate.score,
            explanation=explanation,
            partial=candidate.partial,
            similar=fold.size - 1,
            by_meaning=candidate.is_by_meaning,
            has_all_words=not candidate.partial,
        )

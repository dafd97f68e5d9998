"""The search of one topic or several, which gives one page of results."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache

from longline.index.clauses import Group
from longline.runtime import Topic
from longline.search.corrections import correct
from longline.search.deadline import Checkpoint, no_deadline
from longline.search.interpretation import finds_anything, interpret
from longline.search.listing import TOP_TERMS_FROM, Listing
from longline.search.questions import Question
from longline.search.results import Hit, Results, SearchRequest, Substitute
from longline.search.syntax import with_filters
from longline.search.top_words import narrowings, top_terms
from longline.search.topic_search import Candidate, TopicSearch, snapshot_of
from longline.search.unkept import Audience, UnkeptSearch, shows_unkept
from longline.search.unkept_listing import UnkeptListing, merge_loose


def search(topics: Sequence[Topic], request: SearchRequest, checkpoint: Checkpoint = no_deadline) -> Results:
    """Search the topics in this thread. `checkpoint` is called between steps, and may raise to stop it."""
    own_fields = {
        each for topic in topics if len(topics) > 1 for each in snapshot_of(topic).schema.own_fields.items()
    }
    with ExitStack() as stack:
        readings = [(topic, stack.enter_context(topic.store.read())) for topic in topics]

        def searches_for(query: str) -> list[TopicSearch]:
            text = with_filters(request.filters, query)
            return [TopicSearch(topic, tx, text, checkpoint, own_fields) for topic, tx in readings]

        @cache
        def unkept_for(query: str, audience: Audience) -> UnkeptListing | None:
            text = with_filters(request.filters, query)
            searches: list[TopicSearch] = [
                UnkeptSearch(topic, tx, text, audience, checkpoint, own_fields)
                for topic, tx in readings
                if shows_unkept(topic, tx, audience)
            ]
            return UnkeptListing(searches, request) if searches else None

        return _Search(searches_for, unkept_for, request).results() if topics else Results()


class _Search:
    """One request's work: reading its query, listing the matches, and finding a substitute if there are none."""

    def __init__(
        self,
        searches_for: Callable[[str], list[TopicSearch]],
        unkept_for: Callable[[str, Audience], UnkeptListing | None],
        request: SearchRequest,
    ) -> None:
        self._searches_for = searches_for
        self._unkept_for = unkept_for
        self._request = request
        as_typed = searches_for(request.query)
        is_for_unkept = all(map(_suits_unkept, as_typed)) and not request.by_arrival
        self._asker = request.asker if request.only_unkept or is_for_unkept else None
        self._question = interpret(as_typed, request.query, lambda query: bool(self._count_unkept(query)))
        is_as_typed = self._question.query == request.query
        self._topic_searches = as_typed if is_as_typed else searches_for(self._question.text)

    def results(self) -> Results:
        request, end = self._request, self._request.offset + self._request.limit
        if request.only_unkept:
            return self._only_unkept()
        own = Listing(self._topic_searches, request)
        substitute, first, searched = self._substitute(own) or (None, own, self._question)
        ranked, unkept = first.full(), None
        described = [] if substitute else ranked[:TOP_TERMS_FROM]
        # A result's copies are all full or all loose.
        if first.count.total <= end if request.similar_to is None else not first.count.total:
            unkept = self._unkept_for(searched.text, self._asker) if self._asker else None
            ranked += unkept.after(ranked) if unkept else ()
            if len(ranked) <= end:
                loose = own.loose(ranked) or (first.loose(ranked) if substitute else [])
                ranked += (
                    merge_loose(loose, unkept.loose([*ranked, *loose[:TOP_TERMS_FROM]])) if unkept else loose
                )
        page = ranked[request.offset : end]
        hits = [replace(hit, partial=True) for hit in first.hits(page)] if substitute else []
        hits += own.hits(page)
        if unkept:
            hits = _in_order(page, hits, unkept)
        return Results(
            total=own.count.total,
            totals=own.count.totals,
            hits=hits,
            leading_rows=first.leading_rows(hits),
            top_terms=top_terms(
                described or [each for each in page if not (unkept and unkept.has(each))], request.top_terms
            ),
            narrowings=narrowings(described, request),
            facets=own.count.facets,
            did_you_mean=substitute.query if substitute and substitute.reason == "corrected" else None,
            sort=first.sort,
            sorts=first.sorts,
            has_more=len(ranked) > end,
            inferred_filters=list(self._question.filters),
            substitute=substitute,
            searched=searched.query,
            unkept=self._count_unkept(self._question.text) if self._asker == "owner" else 0,
        )

    def _only_unkept(self) -> Results:
        """Return the owner's list of the full matches among the unkept pages. Anyone else gets none."""
        request, question = self._request, self._question
        if self._asker != "owner":
            return Results()
        results = Results(inferred_filters=list(question.filters), searched=question.query)
        if (unkept := self._unkept_for(question.text, "review")) is None:
            return results
        ranked, end = unkept.full(), request.offset + request.limit
        return replace(
            results,
            hits=unkept.hits(ranked[request.offset : end]),
            sort=unkept.sort,
            sorts=unkept.sorts,
            has_more=len(ranked) > end,
            unkept=unkept.count.total,
        )

    def _count_unkept(self, query: str) -> int:
        """Count a query's full matches among the unkept pages that the asker can get to see."""
        unkept = self._asker and self._unkept_for(query, "review" if self._asker == "owner" else "reader")
        return unkept.count.total if unkept else 0

    def _substitute(self, own: Listing) -> tuple[Substitute, Listing, Question] | None:
        """Return what is shown first if the query has no full match: its correction, or a wider reading."""
        request = self._request
        if own.count.total or not request.correct or self._count_unkept(self._question.text):
            return None
        if request.similar_to is not None and self._finds_anything(self._question):
            return None  # only this result's copies are not full matches
        corrections = (correct(each, request.query, request.filters) for each in self._topic_searches)
        if (corrected := next(filter(None, corrections), None)) and not self._is_meant(corrected):
            question = interpret(self._topic_searches, corrected)
            listing = Listing(self._searches_for(question.text), request)
            return Substitute(corrected, "corrected", listing.count.total), listing, question
        if wider := self._widened():
            listing = Listing(self._searches_for(wider.text), request)
            return Substitute(wider.text, "widened", listing.count.total), listing, wider
        return None

    def _is_meant(self, corrected: str) -> bool:
        """Return whether the words that a correction would change are real, and found by meaning: rain is not rail."""
        changed = set(self._request.query.split()).difference(corrected.split())
        return any(each.meaning and each.meaning.knows(changed) for each in self._topic_searches)

    def _widened(self) -> Question | None:
        """Return the question without its inferred filters, if they leave nothing worth showing.

        The filter for what is in force stays, since a repealed rule is a wrong answer and not a lesser one.
        """
        kept = tuple(each for each in self._question.filters if each.is_current)
        wider = self._question._replace(filters=kept)
        searches = self._topic_searches
        if wider == self._question or not any(each.query.terms for each in searches):
            return None
        if any(_has_some_word(each) for each in searches):
            return None
        has_loose = any(
            (loose := each.matches(partial=True)) and each.index.best(loose, 1) for each in searches
        )
        return wider if not has_loose or self._finds_anything(wider) else None

    def _finds_anything(self, question: Question) -> bool:
        return finds_anything(self._topic_searches, with_filters(self._request.filters, question.text))


def _suits_unkept(topic_search: TopicSearch) -> bool:
    """Return whether a query is put to the unkept pages too.

    Browsing and "more like this" are about the topic, and a filter on a column needs the row index.
    """
    query = topic_search.query
    filters_rows = topic_search.filters.has_headers and (query.required or query.excluded)
    return bool(query.terms) and not (query.like or filters_rows)


def _in_order(page: Sequence[Candidate], kept_hits: list[Hit], unkept: UnkeptListing) -> list[Hit]:
    """Return a page's hits, with those of unkept pages in their places among the others."""
    kept, others = iter(kept_hits), iter(unkept.hits(page))
    return [next(others if unkept.has(each) else kept) for each in page]


def _has_some_word(topic_search: TopicSearch) -> bool:
    """Return whether any match has a whole word of the query, and not only some of its characters."""
    query = topic_search.query
    matches = Group(all_of=query.required, any_of=query.words, none_of=query.excluded)
    return bool(topic_search.index.best(matches, 1))

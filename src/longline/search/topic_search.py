"""One request's work in one topic: its candidates in order, and why they score as they do."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from longline.errors import StoreError
from longline.index import fields
from longline.index.clauses import Clause, CopyGroups, Group, PageIds
from longline.index.protocol import Snapshot, SortOrder
from longline.messages import Message
from longline.model import FieldKind
from longline.runtime import Topic
from longline.search.best_section import asked_names
from longline.search.deadline import Checkpoint, no_deadline
from longline.search.entries import HAS_TABLES
from longline.search.facets import value_field
from longline.search.filters import Filters, dated
from longline.search.likeness import add_likeness
from longline.search.matching import full_matches, loose_matches, more_than_characters, scoring
from longline.search.passage_scores import passage_shares
from longline.search.precedence import favour_rows, favour_rules_in_force
from longline.search.query import Query
from longline.search.ranking import SIGNALS, WINDOW, BoostedSignals, Boosts, KnownSignals
from longline.search.rows.listing import best_rows
from longline.search.rows.matching import MIN_LOOSE_WORDS
from longline.search.rows.scope import Scope
from longline.search.rows.source import Statement
from longline.search.rows.tables import TableRows
from longline.search.text_scores import ScorePart, bm25_parts, rarities, tfidf_parts
from longline.settings.topic import RankingSettings
from longline.store.documents import Signals
from longline.store.topic import Transaction
from longline.text.vocabulary import vocabulary_of

if TYPE_CHECKING:  # it loads the model's libraries
    from longline.search.meaning import MeaningSearch

GROWTH = 4  # this many times more matches are asked for when too many of them were copies
MIN_WINDOW = WINDOW // GROWTH  # results: a window that copies leave with fewer is widened
MEANING_WINDOW = 100  # the best text matches, which meaning reorders
ROW_WINDOW = 300  # the newest and the best rows, which say which edition of a table leads
LOOSE_TABLES = 10  # the best documents with tables, in which a row may lack some of the words


@dataclass(slots=True)
class Candidate:
    """A match with its scores, which may become a hit."""

    topic_search: "TopicSearch"
    signals: Signals
    text_score: float
    score: float
    partial: bool
    key: Any = None  # the value that it is sorted by
    shifts: tuple[ScorePart, ...] = ()  # what meaning, passages and rivals have added or taken
    is_by_meaning: bool = False  # it lacks words, and meaning says more for it than those that it has

    def shift(self, reason: str, score: float) -> None:
        """Change the score, and keep the difference for its explanation."""
        if score != self.score:
            self.shifts, self.score = (*self.shifts, ScorePart(reason, None, score - self.score)), score


def snapshot_of(topic: Topic) -> Snapshot:
    """Return a topic's index for searching, or raise StoreError if it cannot be read."""
    if index := topic.index.snapshot():
        return index
    raise StoreError(
        Message(
            "index-unreadable",
            "the index of {topic} cannot be read; `longline reindex {topic}` builds it again",
            topic=topic.name,
        )
    )


class TopicSearch:
    """One query against one topic's index and store."""

    def __init__(
        self,
        topic: Topic,
        tx: Transaction,
        text: str,
        checkpoint: Checkpoint = no_deadline,
        others_fields: Collection[tuple[str, FieldKind]] = (),
    ) -> None:
        self.topic = topic
        self.tx = tx
        self.checkpoint = checkpoint
        self._index = self._open_index()
        self.vocabulary = vocabulary_of(topic.settings)
        self.today = topic.today().toordinal()
        self._weights = self._ranking()
        self._boosts = Boosts(self._weights, self.today)
        self.filters = Filters(self._index.schema, self.today, others_fields)
        self.scope = Scope(topic, tx, self._index, self.filters, text, checkpoint)
        self.query = self.parse(text)
        self.scope.words = self.query.words
        if "news" in text.lower() and self.table_rows:
            self.filters.pages_with_rows = self.table_rows.pages()
            self.query = self.parse(text)
        self.names = asked_names(text, self.filters.operators)
        if self.query.like:
            add_likeness(self.query, self.query.like, self.scope)
        self._scores = self._scoring()
        self.keeps_faint = True  # the loose matches that share only single Han characters with the query

    def _open_index(self) -> Snapshot:
        return snapshot_of(self.topic)

    def _ranking(self) -> RankingSettings:
        return self.topic.settings.ranking

    def _scoring(self) -> list[Clause]:
        return scoring(self.query, self._weights)

    @property
    def index(self) -> Snapshot:
        """The topic's index. Each use of it is a checkpoint."""
        self.checkpoint()
        return self._index

    def parse(self, text: str) -> Query:
        return self.scope.parse(text=text)

    @cached_property
    def table_rows(self) -> TableRows | None:
        """The query's matches among the rows of tables, if the topic has any."""
        return TableRows(self.scope, self.scope.rows) if self.scope.rows else None

    @cached_property
    def best_rows(self) -> list[Statement]:
        """The ranked rows that answer the query.

        If no row has all the words, loose matches count where their document has the rest, or no document has.
        """
        if not ((rows := self.table_rows) and rows.asks_for_cells) or self.query.like:
            return []
        if not rows.total and len(self.query.words) > MIN_LOOSE_WORDS:
            pages = self.index.best(
                Group([HAS_TABLES], any_of=[full_matches(self.query, self._scores)]), LOOSE_TABLES
            )
            if pages or not self.index.best(full_matches(self.query), 1):
                rows.loosen(ROW_WINDOW, pages)
        return best_rows(rows, ROW_WINDOW)

    @cached_property
    def meaning(self) -> "MeaningSearch | None":
        """The query's meaning, if the topic has vectors and the query has words to embed."""
        model, query = self.topic.embedding_model, self.query
        if not (model and self._weights.meaning and query.words and query.terms) or query.like:
            return None
        from longline.search.meaning import meaning_of

        return meaning_of(self.scope, query, model, self._weights, self.rarities)

    @cached_property
    def rarities(self) -> dict[str, float]:
        """BM25's weight for each of the query's terms, by how few of the kept documents have it."""
        return rarities(snapshot_of(self.topic), list(self.query.terms))

    def orders(self) -> dict[str, SortOrder]:
        """Return the sort orders by name. Numbers and dates go from high to low, and names from A to Z."""
        own = {
            name: SortOrder(value_field(name, kind), kind != "text")
            for name, kind in self.index.schema.own_fields.items()
        }
        return {
            "date": SortOrder(fields.DAY, True),
            "source": SortOrder(fields.label("source"), False),
            **own,
        }

    def keep_to_copies(self, page: int, groups: Collection[int]) -> None:
        """Narrow the query to the members of these groups, apart from `page` itself."""
        self.query.required.append(CopyGroups(groups))
        self.query.excluded.append(PageIds([page]))

    def matches(self, partial: bool) -> Clause | None:
        """Return the clause for the full matches, or with `partial` for the loose ones and those by meaning."""
        if not partial:
            return full_matches(self.query, self._scores)
        near = self.meaning.neighbours if self.meaning else ()
        if (loose := loose_matches(self.query, self._scores, near)) is None or self.keeps_faint:
            return loose
        return Group([more_than_characters(self.query, self.scope.text, near)], any_of=[loose])

    def boosted_signals(self, pages: Collection[int]) -> dict[int, BoostedSignals]:
        return self._known_signals.of(pages)

    @cached_property
    def _known_signals(self) -> KnownSignals:
        return KnownSignals(self.topic.store, self.tx, self._boosts)

    def best(self, wanted: int, partial: bool, fold: bool) -> list[Candidate]:
        """Return at least `wanted` candidates by score, if there are so many.

        With `fold`, only the best of each group of copies is returned.
        """
        if (matches := self.matches(partial)) is None:
            return []
        depth, window = WINDOW, 0
        while True:
            found = self.index.best(matches, depth)
            texts = self._one_of_each_group(found) if fold else self._still_shown(found)
            is_all = len(found) < depth
            if not window and (is_all or len(texts) >= MIN_WINDOW):
                window = min(len(texts), WINDOW)
            if is_all or (window and len(texts) >= wanted):
                break
            depth *= GROWTH
        if len(texts) > (needed := max(window, wanted)):
            texts = dict(islice(texts.items(), needed))
        candidates = self._candidates(self._by_model(texts), partial)
        ranked, rest = candidates[:window], candidates[window:]
        if meaning := self.meaning:
            near = set(meaning.neighbours if partial else ())
            ranked += self._among(near.difference(each.signals.id for each in ranked), matches)
            rest = [each for each in rest if each.signals.id not in near]
            chosen = (
                each for at, each in enumerate(ranked) if at < MEANING_WINDOW or each.signals.id in near
            )
            self._mix(meaning, {each.signals.id: each for each in chosen}, partial)
        self._adjust(ranked, partial)
        # Past the window the order is the index's, so that deeper pages do not change the earlier ones.
        return sorted(ranked, key=lambda each: (-each.score, each.signals.id)) + rest

    def _by_model(self, texts: dict[int, float]) -> dict[int, float]:
        """Return the text scores of the topic's ranking model, given the index's."""
        if self._weights.model != "tf-idf":
            return texts
        parts = self._text_parts(texts)
        return {page: math.fsum(part.value for part in parts[page]) for page in texts if page in parts}

    def _among(self, pages: Collection[int], loose: Clause) -> list[Candidate]:
        """Return the candidates for those of these pages that are `loose` matches."""
        texts = self.index.best(Group(all_of=[PageIds(pages)], any_of=[loose]), len(pages)) if pages else {}
        return self._candidates(self._by_model(texts), partial=True)

    def _mix(self, meaning: "MeaningSearch", chosen: dict[int, Candidate], partial: bool) -> None:
        """Change these candidates' scores by how near they are in meaning."""
        boosted = self.boosted_signals(chosen)
        for page, (share, gain) in meaning.mix(list(chosen), partial).items():
            each = chosen[page]
            each.shift("meaning", share * each.score + gain * boosted[page][1])
            each.is_by_meaning = (
                partial and gain > share * each.text_score and meaning.best_chunk(page) is not None
            )

    def _adjust(self, candidates: list[Candidate], partial: bool) -> None:
        """Change the scores by where the words stand, and then by which document has the last word."""
        pages = (each.signals.id for each in candidates)
        for place, shares in passage_shares(self.index, self.query, self.names, pages, partial).items():
            each, score = candidates[place], candidates[place].score
            for reason, share in shares.items():
                each.shift(reason, each.score + score * share)
        if self.table_rows and self.best_rows:
            favour_rows(candidates, self.table_rows, self.best_rows)
        favour_rules_in_force(self.tx, candidates, self.query.sequence)

    def _still_shown(self, texts: dict[int, float]) -> dict[int, float]:
        known = self.boosted_signals(texts)
        return texts if texts.keys() <= known.keys() else {p: s for p, s in texts.items() if p in known}

    def _one_of_each_group(self, texts: dict[int, float]) -> dict[int, float]:
        known, firsts = self.boosted_signals(texts), dict[int, int]()
        for page in filter(known.__contains__, texts):
            firsts.setdefault(known[page][0].duplicate_group, page)
        return texts if len(firsts) == len(texts) else {page: texts[page] for page in firsts.values()}

    def first(self, depth: int, order: SortOrder | None) -> tuple[list[Candidate], bool]:
        """Return the first `depth` full matches in an order, and whether those are all.

        An `order` of None means that this topic lacks the field.
        """
        keys = self._first_keys(depth, order or SortOrder(fields.DAY, True))
        chosen: Clause = Group(all_of=[PageIds(keys)], bonuses=self._scores)
        texts = self.index.best(chosen, len(keys)) if keys and self._scores else {}
        candidates = self._candidates({page: texts.get(page, 0.0) for page in keys}, partial=False)
        for each in candidates:
            each.key = keys[each.signals.id] if order else None
        return candidates, len(keys) < depth

    def _first_keys(self, depth: int, order: SortOrder) -> dict[int, str | float | None]:
        """Return the first full matches with their sort keys. Undated lists come last by date, either way."""
        matches = full_matches(self.query)
        if order != SortOrder(fields.DAY, False):
            return self.index.first(matches, depth, order)
        keys = self.index.first(Group([matches, dated()]), depth, order)
        if len(keys) < depth:
            keys |= dict.fromkeys(
                self.index.first(Group([matches], none_of=[dated()]), depth - len(keys), order)
            )
        return keys

    def _candidates(self, texts: dict[int, float], partial: bool) -> list[Candidate]:
        boosted_of = self.boosted_signals(texts).get
        # With no words to score, the signals alone tell documents apart.
        scores = texts if self._scores else dict.fromkeys(texts, 1.0)
        return [
            Candidate(self, known[0], text, text * known[1], partial)
            for page, text in scores.items()
            if (known := boosted_of(page))
        ]

    def explain(self, chosen: Sequence[Candidate]) -> dict[int, list[ScorePart]]:
        """Return the parts that add up to each candidate's score, by page id."""
        parts = self._text_parts([each.signals.id for each in chosen])
        return {each.signals.id: self._explain(each, parts[each.signals.id]) for each in chosen}

    def _text_parts(self, pages: Collection[int]) -> dict[int, list[ScorePart]]:
        if self._weights.model == "tf-idf":
            return tfidf_parts(self.index, self.tx, self._scores, pages, self.checkpoint)
        return bm25_parts(self.index, self._scores, pages, self.checkpoint)

    def _explain(self, candidate: Candidate, text_parts: list[ScorePart]) -> list[ScorePart]:
        if not (text := candidate.text_score):
            return list(candidate.shifts)
        # The index adds in single precision; this spreads its rounding over the parts.
        rounding = text / (math.fsum(part.value for part in text_parts) or 1.0)
        parts = [part._replace(value=part.value * rounding) for part in text_parts] or [
            ScorePart("match", None, text)
        ]
        boosts = zip(SIGNALS, self._boosts(candidate.signals), strict=False)
        signals = [ScorePart(name, None, text * boost) for name, boost in boosts]
        return [*sorted(parts, key=lambda part: -part.value), *signals, *candidate.shifts]

"""What a query asks for: the conditions that a match meets, and the terms that score it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from longline.index import fields
from longline.index.clauses import Clause, Group, Tokens, Worth
from longline.index.fields import IndexSchema
from longline.search.addresses import Address, find_address
from longline.search.filters import Filters
from longline.search.syntax import Part, is_passage, split
from longline.search.wildcards import Wildcard, wildcard_in
from longline.search.word_forms import preferring, typed_forms
from longline.text.compounds import closed_up
from longline.text.figures import Figure, amount_spellings, find_figures
from longline.text.han import is_han
from longline.text.tokens import GAP, POINTS, STAR, Run, Scan, prepare, stem, token_run
from longline.text.vocabulary import Vocabulary

SYNONYM_WEIGHT = 0.8  # so that the word that was typed outranks its synonyms
MIN_WORDS_WITH_SEAMS = 5  # fewer are keywords, whose order says little
MAX_SEAMS = 64
MAX_WORDS_WITH_FORMS = 4  # a longer query describes a subject, of which a word's relatives speak too
MAX_FIGURES = 8  # each costs some dozens of phrases; further ones are sought only as typed
MAX_WILDCARDS = 8  # each reads many of the index's tokens; further stars are punctuation
# Scores for what has no BM25 of its own. A rare word scores about 10.
WILDCARD_SCORE = 2.0
FIGURE_SCORE = 10.0
ADDRESS_SCORE = 1000.0

ClauseMaker = Callable[[Part], Clause | None]  # None if the part is only text


@dataclass(slots=True)
class Query:
    """A parsed query."""

    words: list[Clause] = field(default_factory=list)  # a full match meets them all
    required: list[Clause] = field(default_factory=list)  # phrases and filters: every match meets them
    excluded: list[Clause] = field(default_factory=list)
    terms: dict[str, float] = field(default_factory=dict)  # tokens and dictionary words, with their weights
    runs: list[Run] = field(default_factory=list)  # what is highlighted
    sequence: Run = ()  # the wanted tokens, as typed
    typed: list[Run] = field(default_factory=list)  # each word and phrase, without other spellings
    like: str | None = None  # the URL or id of a document to find more like
    forms: dict[str, str] = field(default_factory=dict)  # by stem: the form in which it was typed
    bonuses: list[Clause] = field(default_factory=list)  # what scores besides the terms

    def ranking(self, scores: Sequence[Clause]) -> list[Clause]:
        """Return the clauses that rank the matches, given those that score the terms."""
        return [*preferring(self.forms, scores), *self.bonuses]


def parse(text: str, vocabulary: Vocabulary, filters: Filters, clause: ClauseMaker | None = None) -> Query:
    """Parse what a person typed, with a topic's synonyms, stop words and operators.

    `clause` translates the operators, in place of the filters' own method.
    """
    return _QueryBuilder(text, vocabulary, filters, clause or filters.clause).build(
        split(text, filters.operators)
    )


@lru_cache(maxsize=20_000)  # the same frequent words come up for most searches of a topic
def has_word(word: str, vocabulary: Vocabulary) -> Clause:
    """Return the clause that a word adds to a query."""
    return Group(all_of=parse(word, vocabulary, Filters(IndexSchema(0), 0)).words)


def holds(run: Run) -> Clause:
    """Return the clause for the documents that have these tokens in a row."""
    pairs = [Tokens(fields.PAIRS, (a + b,)) for a, b in pairwise(run) if is_han(a) and is_han(b)]
    if len(run) == 2 and pairs:
        return pairs[0]
    # The pairs are implied, but they rule most documents out before any positions are read.
    return Group(all_of=[*pairs, Tokens(fields.TEXT, run)]) if pairs else Tokens(fields.TEXT, run)


def _either(clauses: list[Clause]) -> Clause:
    return clauses[0] if len(clauses) == 1 else Group(any_of=clauses)


def _holds_any(spellings: Iterable[str]) -> Clause:
    return _either([holds(run) for run in _runs_of(spellings)])


def _runs_of(spellings: Iterable[str]) -> list[Run]:
    return list(dict.fromkeys(filter(None, map(token_run, spellings))))


class _QueryBuilder:
    def __init__(self, text: str, vocabulary: Vocabulary, filters: Filters, clause: ClauseMaker) -> None:
        self._clause = clause
        self._vocabulary = vocabulary
        self._filters = filters
        self._is_passage = is_passage(text)
        self._query = Query()
        self._typed: list[str] = []  # the prepared words and phrases that are scored
        self._implied: dict[str, float] = {}  # the terms of their synonyms and other spellings
        self._seams: dict[str, None] = {}  # the Han pairs that lie across two neighbouring words
        # A passage's stars and figures are its author's, and are read as they stand.
        self._wildcards_left = 0 if self._is_passage else MAX_WILDCARDS
        self._figures_left = 0 if self._is_passage else MAX_FIGURES

    def build(self, groups: list[list[Part]]) -> Query:
        query = self._query
        plain: list[str] = []
        filters_seen: set[Part] = set()
        for group in groups:
            part = group[0]
            if part.operator and len(group) == 1:
                if part in filters_seen:
                    continue
                filters_seen.add(part)
            if part.is_excluded:
                query.excluded += filter(None, [self._unwanted(part)])
            elif len(group) > 1:
                options = list(filter(None, map(self._wanted, group)))
                is_required = all(each.operator or each.is_quoted for each in group)
                (query.required if is_required else query.words).extend([_either(options)] if options else [])
            elif part.operator == "like":
                query.like = part.text
            elif address := self._address_in(part):
                (query.required if part.is_quoted else query.words).append(self._address(address))
                plain.append(address.rest)
            elif part.is_quoted and not part.operator and self._is_passage:
                # The passage's author quotes these words, so a loose match may lack them.
                query.words += [holds(run) for run in _runs_of([prepare(part.text)])]
                plain.append(part.text)
            elif (part.operator or part.is_quoted) and (condition := self._required_clause(part)):
                query.required.append(condition)
            else:
                plain.append(_as_text(part))
                query.sequence += token_run(prepare(plain[-1]))
        # Joined, so that a synonym of several words is seen; each part is prepared alone, so Chinese stays apart.
        query.words += self._text(" ".join(map(prepare, plain)), may_be_empty=bool(query.terms))
        # The heaviest come first, since only so many are scored.
        query.terms = dict(sorted((self._implied | query.terms).items(), key=lambda each: -each[1]))
        query.runs = list(dict.fromkeys(query.runs))
        if len(query.words) <= MAX_WORDS_WITH_FORMS:
            query.forms = typed_forms(self._typed)
        if len(query.words) >= MIN_WORDS_WITH_SEAMS:
            query.bonuses += [Tokens(fields.PAIRS, (pair,)) for pair in list(self._seams)[:MAX_SEAMS]]
        return query

    def _required_clause(self, part: Part) -> Clause | None:
        prepared = prepare(part.text)
        if not part.operator:
            run = self._score(prepared)
            self._query.sequence += run
            return holds(run) if run else None
        is_title = self._filters.canonical(part.operator) == "title"
        if is_title and not part.is_quoted and (wildcard := self._wildcard_in(prepared)):
            self._score_wildcard(wildcard)
            return wildcard.in_field("title")
        if self._filters.is_scored(part):
            self._score(prepared)
        return None if part.operator == "like" else self._clause(part)

    def _wanted(self, part: Part) -> Clause | None:
        if address := self._address_in(part):
            return self._address(address)
        if (part.operator or part.is_quoted) and (condition := self._required_clause(part)):
            return condition
        words = self._text(prepare(_as_text(part)), may_be_empty=False)
        return Group(all_of=words) if words else None

    def _unwanted(self, part: Part) -> Clause | None:
        prepared = prepare(_as_text(part))
        if part.operator and part.operator != "like":
            is_title = self._filters.canonical(part.operator) == "title"
            if is_title and not part.is_quoted and (wildcard := self._wildcard_in(prepare(part.text))):
                return wildcard.in_field("title")
            if clause := self._clause(part):
                return clause
        if not token_run(prepared):
            return None
        if address := self._address_in(part):
            return _either([*_pages_at(address), _holds_any(map(prepare, address.spellings))])
        if part.is_quoted:
            return _holds_any([prepared])
        if wildcard := self._wildcard_in(prepared):
            return wildcard.matches()
        spellings = [prepared, closed_up(prepared), *amount_spellings(prepared)]
        for figure in self._figures_in(prepared):
            spellings += figure.spellings if (figure.start, figure.end) == (0, len(prepared)) else ()
        return _holds_any([*spellings, *self._vocabulary.synonyms(prepared)])

    def _address_in(self, part: Part) -> Address | None:
        is_word = not (part.operator or self._is_passage or " " in part.text)
        address = find_address(part.text) if is_word else None
        return None if address and address.rest.strip() and part.is_quoted else address

    def _address(self, address: Address) -> Clause:
        """Return the clause for the page at an address, which comes first, and those that mention it."""
        spellings = list(map(prepare, address.spellings))
        self._query.sequence += self._score(spellings[0])
        self._query.runs += _runs_of(spellings)
        self._query.bonuses += [Worth(page, ADDRESS_SCORE) for page in _pages_at(address)]
        synonyms = self._vocabulary.synonyms(spellings[0])
        return _either([*_pages_at(address), _holds_any([*spellings, *map(self._imply, synonyms)])])

    def _text(self, prepared: str, may_be_empty: bool) -> list[Clause]:
        """Return a clause for each date, long number and word of a text."""
        clauses, rest, at = [], [], 0
        for start, end, spellings, is_certain in self._figures_in(prepared):
            rest.append(prepared[at:start])
            as_typed, at = prepared[start:end], end
            self._query.runs += _runs_of(spellings)
            self._query.bonuses.append(Worth(_holds_any(spellings), FIGURE_SCORE))
            if is_certain:
                self._score(as_typed)
                clauses.append(_holds_any([as_typed, *spellings]))
            else:
                clauses.append(_either([Group(all_of=self._words(as_typed, False)), _holds_any(spellings)]))
        return clauses + self._words(" ".join([*rest, prepared[at:]]), may_be_empty or bool(clauses))

    def _words(self, prepared: str, may_be_empty: bool) -> list[Clause]:
        """Return a clause for each word of a text. Stop words count only where a query has nothing else."""
        words = [word for word in self._vocabulary.query_words(prepared) if token_run(word)]
        meaningful = [word for word in words if word.strip(".'") not in self._vocabulary.stop_words]
        counts = Counter(meaningful if meaningful or may_be_empty else words)
        # A name or a term that the dictionary lacks is cut in pieces, and only these pairs show it whole.
        for left, right in pairwise(meaningful):
            if is_han(left[-1]) and is_han(right) and left + right in prepared:
                self._seams[left[-1] + right[0]] = None
        return [self._word(word, count) for word, count in counts.items()]

    def _word(self, word: str, count: int) -> Clause:
        if wildcard := self._wildcard_in(word):
            self._score_wildcard(wildcard)
            return wildcard.matches()
        run = self._score(word, count)
        others = [*self._vocabulary.synonyms(word), closed_up(word), *amount_spellings(word)]
        others = [self._imply(other, count) for other in others if other != word]
        return _holds_any([word, *others]) if others else holds(run)

    def _figures_in(self, prepared: str) -> list[Figure]:
        figures = find_figures(prepared, self._figures_left)
        self._figures_left -= len(figures)
        return figures

    def _wildcard_in(self, word: str) -> Wildcard | None:
        if not (self._wildcards_left and (wildcard := wildcard_in(word))):
            return None
        self._wildcards_left -= 1
        return wildcard

    def _score_wildcard(self, wildcard: Wildcard) -> None:
        query = self._query
        query.terms.setdefault(stem(wildcard.start) if wildcard.start.isalpha() else wildcard.start, 1.0)
        query.runs.append((f"{wildcard.start}{STAR}",))
        query.runs += _runs_of(wildcard.words)
        query.bonuses += [
            Worth(each, WILDCARD_SCORE) for each in (wildcard.matches(), wildcard.in_field("title"))
        ]

    def _score(self, prepared: str, count: int = 1) -> Run:
        """Add a text's terms to those that are scored and highlighted, and return its tokens."""
        run, terms = token_run(prepared), self._query.terms
        for term in self._terms_of(prepared, run):
            terms[term] = terms.get(term, 0.0) + count
        self._typed.append(prepared)
        self._query.typed += [run] if run else []
        self._query.runs += [run] if run else []
        return run

    def _imply(self, prepared: str, count: int = 1) -> str:
        """Add the terms of a synonym or another spelling, which count for less, and return it."""
        run = token_run(prepared)
        for term in self._terms_of(prepared, run):
            self._implied[term] = max(SYNONYM_WEIGHT * count, self._implied.get(term, 0.0))
        self._query.runs += [run] if run else []
        return prepared

    def _terms_of(self, prepared: str, run: Run) -> list[str]:
        words = Scan(prepared, self._vocabulary.dictionary).dictionary_words().split()
        return [term for term in dict.fromkeys((*run, *words)) if term != GAP and term not in POINTS]


def _pages_at(address: Address) -> list[Clause]:
    return [Tokens(fields.PAIRS, (token,)) for token in address.tokens]


def _as_text(part: Part) -> str:
    return f"{part.operator} {part.text}".strip()

"""Finding the subjects that divide a sample of documents, each with the words that would gather it.

A term names a subject if the documents about it resemble one another in their other words too. That tells
"tariff" from "update", in any language.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from longline.learning.suggest.subject_terms import (
    LEADING_WORDS,
    SITE_WIDE,
    SampledDocument,
    Term,
    column_names,
    site_names,
    spaced_tokens,
    subject_terms,
)
from longline.text.han import is_han
from longline.text.tokens import prepare, stem

MIN_DOCUMENTS = 3
MIN_SHARE = 0.005  # of the sample
MAX_SHARE = 0.6  # a word in more of the documents does not divide them
TERMS = 400  # the commonest, which are weighed
MIN_COHERENCE = 0.012  # by which the cosine between two of a subject's documents exceeds that of any two
FULL_COHERENCE = 0.08  # more than this comes from a template, and makes no better subject
MIN_NOVELTY = 0.5  # the share of a subject's documents that no earlier one has
MIN_FITNESS = 0.5
MAX_WORDS = 5
MIN_PRECISION = 0.65  # the share of a word's documents that must be on the subject
MIN_RECALL = 0.6  # the share of a column that its name and words must gather
COLUMN_BONUS = 2.0  # a site's own name for something is better than ours

Mentioning = Callable[[Sequence[str]], dict[str, frozenset[int]]]  # the sampled documents that have each word


@dataclass(frozen=True, slots=True)
class Subject:
    """A possible category."""

    name: str
    words: list[str]
    is_column: bool
    typical: list[int]  # the sampled documents that are about it, the most typical first


@dataclass(frozen=True, slots=True)
class _Lead:
    """A name that may become a subject, with the documents about it."""

    name: str
    about: Set[int]
    worth: float
    is_column: bool = False


class _Vectors:
    """The sampled documents as unit vectors of their frequent words, weighted by rank and rarity."""

    def __init__(self, sample: Mapping[int, SampledDocument]) -> None:
        self._pages = np.array(list(sample))
        self._rows = {page: row for row, page in enumerate(sample)}
        self._columns: dict[str, int] = {}
        cells = [
            (row, self._columns.setdefault(stem(prepare(word)), len(self._columns)), 1 / math.log(rank + 3))
            for row, each in enumerate(sample.values())
            for rank, word in enumerate(each.words)
        ]
        rows, columns, weights = map(np.array, zip(*cells, strict=True))
        weights = weights * np.log((len(sample) + 1) / np.bincount(columns))[columns]
        lengths = np.sqrt(np.bincount(rows, weights**2))
        self._matrix = sparse.csr_array(
            (weights / lengths[rows], (rows, columns)), (len(sample), len(self._columns))
        )
        self._usual = self._likeness(list(sample), ())

    def _likeness(self, pages: Collection[int], ignored: Sequence[str]) -> float:
        """Return the mean cosine between two of these documents, not counting some words."""
        rows = self._matrix[[self._rows[page] for page in pages]]
        products = rows.sum(axis=0) ** 2 - (rows**2).sum(axis=0)
        products[[self._columns[word] for word in map(stem, ignored) if word in self._columns]] = 0
        return float(products.sum()) / (len(pages) * (len(pages) - 1))

    def coherence(self, pages: Collection[int], ignored: Sequence[str] = ()) -> float:
        """Return how much more alike these documents are than any others, from 0 to 1."""
        excess = self._likeness(pages, ignored) - self._usual
        return math.sqrt(min(1.0, excess / FULL_COHERENCE)) if excess >= MIN_COHERENCE else 0.0

    def nearness(self, pages: Collection[int]) -> dict[int, float]:
        """Return each document's mean cosine with those of `pages` other than itself."""
        is_member = np.isin(self._pages, list(pages))
        totals = self._matrix @ self._matrix[is_member].sum(axis=0)
        means = (totals - is_member) / (len(pages) - is_member)
        return dict(zip(self._pages.tolist(), means.tolist(), strict=True))


def find_subjects(
    sample: Mapping[int, SampledDocument], existing: Mapping[str, Sequence[str]], mentioning: Mentioning
) -> Iterator[Subject]:
    """Yield subjects, the best first. Each is mostly of documents that no earlier or `existing` one has."""
    sample = {page: each for page, each in sample.items() if each.words}
    if len(sample) > MIN_DOCUMENTS:
        yield from _Finder(sample, mentioning).subjects(existing)


class _Finder:
    """One search for subjects in a sample."""

    def __init__(self, sample: Mapping[int, SampledDocument], mentioning: Mentioning) -> None:
        self._sample, self._look_up = sample, mentioning
        self._mentions: dict[str, frozenset[int]] = {}
        self._vectors = _Vectors(sample)
        self._least, self._most = max(MIN_DOCUMENTS, MIN_SHARE * len(sample)), MAX_SHARE * len(sample)
        self._site_sizes = Counter(each.site for each in sample.values())
        self._site_names = site_names(sample)
        terms = sorted(
            subject_terms(sample, MIN_DOCUMENTS - 1), key=lambda term: (-len(term.about), term.text)
        )
        self._mentions |= mentioning([term.text for term in terms[:TERMS]])
        self._terms = [
            term
            for term in terms[:TERMS]
            if self._mentioning(term.text) and self._divides(term.text) and not self._is_boilerplate(term)
        ]

    def _mentioning(self, word: str) -> frozenset[int]:
        if word not in self._mentions:
            self._mentions |= self._look_up([word])
        return self._mentions[word]

    def _is_boilerplate(self, term: Term) -> bool:
        """Return whether a term is in no title, but on most pages of a site, as the words of a footer are."""
        sites = Counter(
            self._sample[page].site for page in self._mentioning(term.text) if page in self._sample
        )
        return not term.titled and any(
            site and count >= max(MIN_DOCUMENTS, SITE_WIDE * self._site_sizes[site])
            for site, count in sites.items()
        )

    def _divides(self, word: str) -> bool:
        """Return whether a word tells some documents from the rest, and not merely one site from another."""
        tokens = spaced_tokens(word)
        return len(self._mentioning(word)) <= self._most and not any(
            tokens in name for name in self._site_names
        )

    def subjects(self, existing: Mapping[str, Sequence[str]]) -> Iterator[Subject]:
        used = [
            word for name, words in existing.items() for word in (name, *words) if spaced_tokens(word).strip()
        ]
        used_tokens = list(map(spaced_tokens, used))
        covered = {page for page, each in self._sample.items() if _is_about_any(each, used_tokens)}
        leads = [*self._column_leads(), *filter(None, map(self._term_lead, self._terms))]
        while leads := [
            lead
            for lead in leads
            if len(lead.about - covered) >= max(self._least, MIN_NOVELTY * len(lead.about))
            and spaced_tokens(lead.name) not in used_tokens
        ]:
            lead = max(leads, key=lambda each: each.worth * len(each.about - covered))
            leads.remove(lead)
            nearness = self._vectors.nearness(lead.about)
            companions = self._companions(lead, nearness, covered, used_tokens)
            words = [term.text for term in companions]
            gathered = set[int]().union(*map(self._mentioning, [lead.name, *words]))
            if len(gathered & lead.about) < MIN_RECALL * len(lead.about):
                continue
            covered.update(lead.about, *(term.about for term in companions))
            used_tokens += map(spaced_tokens, [lead.name, *words])
            name, *words = (self._as_written(each, lead.about) for each in (lead.name, *words))
            name = name.capitalize() if name.islower() else name
            yield Subject(name, words, lead.is_column, sorted(lead.about, key=lambda page: -nearness[page]))

    def _as_written(self, folded: str, pages: Collection[int]) -> str:
        """Give a term back the capitals that it usually has in the text, as "DNA" does."""
        pattern = re.compile(rf"\b{re.escape(folded)}\b", re.IGNORECASE | re.ASCII)
        spellings = Counter(found for page in pages for found in pattern.findall(self._sample[page].opening))
        return max(sorted(spellings), key=spellings.__getitem__) if spellings and folded.islower() else folded

    def _column_leads(self) -> Iterator[_Lead]:
        for name, pages in column_names(self._sample).items():
            # A folder's name may be an abbreviation, such as "tzgg", which no text has.
            is_readable = is_han(name) or len(self._mentioning(name)) >= MIN_DOCUMENTS
            divides = self._least <= len(pages) <= self._most and self._divides(name)
            if is_readable and divides and (coherence := self._vectors.coherence(pages)):
                yield _Lead(name, pages, COLUMN_BONUS * coherence, is_column=True)

    def _term_lead(self, term: Term) -> _Lead | None:
        if len(term.about) < self._least or term.fitness < MIN_FITNESS:
            return None
        # A word that is often mentioned in passing would bring in documents on other subjects.
        focus = min(1.0, len(term.about) / len(self._mentioning(term.text)))
        worth = self._vectors.coherence(term.about, term.pieces) * math.sqrt(focus) * term.fitness
        worth *= (1 + len(term.titled) / len(term.about)) / 2 * (1.2 if len(term.pieces) > 1 else 1)
        return _Lead(term.text, term.about, worth) if worth else None

    def _adds_to(self, lead: _Lead, term: Term) -> bool:
        """Return whether a term goes with a lead, and is a good word or a doubtful one that brings documents."""
        if is_han(term.text) != is_han(lead.name) or term.about.isdisjoint(lead.about):
            return False
        brings_more = len(term.titled) > 1 and not term.titled <= self._mentioning(lead.name)
        return term.fitness > MIN_FITNESS or (term.fitness == MIN_FITNESS and brings_more)

    def _companions(
        self, lead: _Lead, nearness: Mapping[int, float], covered: Set[int], used: Sequence[str]
    ) -> list[Term]:
        """Return the terms that occur mostly on a lead's subject, starting with those that gather most of it."""
        edge = float(np.quantile([nearness[page] for page in lead.about], 0.15))
        on_subject = {
            *lead.about,
            *(page for page, near in nearness.items() if near >= max(edge, MIN_COHERENCE)),
        }
        fitting = [
            term
            for term in self._terms
            if self._adds_to(lead, term)
            and len(term.about - covered) >= MIN_NOVELTY * len(term.about)
            and len(self._mentioning(term.text) & on_subject)
            >= MIN_PRECISION * len(self._mentioning(term.text))
        ]
        chosen: list[Term] = []
        taken = [spaced_tokens(lead.name)]
        for term in sorted(fitting, key=lambda term: -len(term.about & on_subject)):
            tokens = spaced_tokens(term.text)
            if (
                len(chosen) < MAX_WORDS
                and tokens not in used
                and not any(tokens in each or each in tokens for each in taken)
            ):
                chosen.append(term)
                taken.append(tokens)
        return chosen


def _is_about_any(document: SampledDocument, words: Sequence[str]) -> bool:
    """Return whether one of the words, given as spaced tokens, is in a document's title or leads its text."""
    tokens = spaced_tokens("\t".join([document.title, *document.words[:LEADING_WORDS]])) if words else ""
    return any(word in tokens for word in words)

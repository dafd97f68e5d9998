"""The two models of a text score, each able to take a score apart by field and term."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from longline.index import fields
from longline.index.clauses import Clause, Group, PageIds, Tokens, Worth
from longline.index.protocol import Snapshot
from longline.search.deadline import Checkpoint
from longline.search.entry_texts import scored_parts, scored_terms
from longline.store.topic import Transaction
from longline.text.han import is_han
from longline.text.tokens import analyse

MAX_RARITIES = 64  # of a query's terms are looked up. The others count as the median does.


class ScorePart(NamedTuple):
    """What one term in one field, or one signal, adds to a hit's score."""

    name: str  # a field of the document, or a signal
    term: str | None
    value: float


def rarities(index: Snapshot, terms: Sequence[str]) -> dict[str, float]:
    """Return BM25's inverse document frequency of each term in the main texts."""
    size, spread = index.size, index.frequencies("body", terms[:MAX_RARITIES])
    known = {
        term: math.log(1 + (max(0, size - count) + 0.5) / (count + 0.5)) for term, count in spread.items()
    }
    return dict.fromkeys(terms, median(known.values() or [0.0])) | known


def _part(clause: Clause, value: float) -> ScorePart:
    clause = clause.clause if isinstance(clause, Worth) and _is_scored_term(clause.clause) else clause
    if not isinstance(clause, Tokens):
        return ScorePart("match", None, value)
    return ScorePart(
        "body" if clause.field == fields.TEXT else clause.field,
        ("" if all(map(is_han, clause.tokens)) else " ").join(clause.tokens),
        value,
    )


def _is_scored_term(clause: Clause) -> bool:
    return isinstance(clause, Tokens) and clause.field in (*fields.SCORED, fields.TEXT)


def _leaves(scores: Sequence[Clause]) -> Iterator[tuple[Clause, Clause]]:
    """Yield each clause that scores, both bare and under the conditions of its group."""
    for clause in scores:
        if isinstance(clause, Group):
            yield from ((each, replace(clause, any_of=[each])) for each in clause.any_of)
        else:
            yield clause, clause


def bm25_parts(
    index: Snapshot, scores: Sequence[Clause], pages: Collection[int], checkpoint: Checkpoint
) -> dict[int, list[ScorePart]]:
    """Take pages' BM25 scores apart. The index scores each clause alone, just as it did for their sum."""
    parts: dict[int, list[ScorePart]] = {page: [] for page in pages}
    for bare, clause in _leaves(scores) if pages else ():
        checkpoint()
        for page, value in index.best(Group(all_of=[PageIds(pages)], any_of=[clause]), len(pages)).items():
            parts[page].append(_part(bare, value))
    return parts


def tfidf_parts(
    index: Snapshot, tx: Transaction, scores: Sequence[Clause], pages: Collection[int], checkpoint: Checkpoint
) -> dict[int, list[ScorePart]]:
    """Score pages by the classic vector-space model (SMART lnc.ltc), and return each score's parts.

    A field scores its cosine with the query, times its weight.
    """
    bare = [each for each, _ in _leaves(scores) if isinstance(each, Tokens) and each.field in fields.SCORED]
    # This model knows only stems, so a term has its full weight in whatever form a document has it.
    heaviest = {(each.field, each.tokens): each for each in sorted(bare, key=attrgetter("boost"))}
    terms = [clause for clause in heaviest.values() if len(clause.tokens) == 1]
    fixed = bm25_parts(index, [each for each in scores if isinstance(each, Worth)], pages, checkpoint)
    spread = {clause.tokens[0]: 0 for clause in terms}
    for term in spread:
        spread[term] = max(index.frequency(name, term) for name in (fields.TEXT, *fields.SCORED))
    idf = {term: math.log(1 + index.size / count) for term, count in spread.items() if count}
    query_length = math.hypot(*idf.values())
    parts: dict[int, list[ScorePart]] = {}
    for document in tx.documents.indexable(pages):
        checkpoint()
        parts[document.id] = fixed[document.id]
        for name, part in scored_parts(document.analysis, analyse(document.anchors)).items():
            counts = Counter(scored_terms(part).split())
            if found := [
                c for c in terms if c.field == name and c.tokens[0] in counts and c.tokens[0] in idf
            ]:
                length = query_length * math.hypot(*(1 + math.log(count) for count in counts.values()))
                parts[document.id] += [
                    _part(c, c.boost * idf[c.tokens[0]] * (1 + math.log(counts[c.tokens[0]])) / length)
                    for c in found
                ]
    return parts

"""Extracting a page's evidence, which is stored so that it can be judged again without being parsed."""

import struct
from typing import NamedTuple

import numpy as np

from longline.focus.keywords import Keywords
from longline.focus.terms import (
    NO_TERMS,
    TERM,
    TermCounts,
    Terms,
    Texts,
    as_terms,
    language_of,
    weighted_parts,
)
from longline.model import Analysis, Document
from longline.settings.topic import TagWeights
from longline.text import notices

MAX_TERMS = 400  # only a page's most frequent terms are kept, since more teach nothing further
SHORT_BYTES = 300  # two or three lines; at twice this a page is judged by its own words alone
NOTICE_ALLOWANCE = 2  # a notice's greeting and signature say nothing of its subject

_PACKED = struct.Struct("<d2sd5?")  # all but the terms


class Evidence(NamedTuple):
    """All that the judge needs to know of a document."""

    keywords: float  # the page's cosine against the keywords
    terms: Terms  # the most frequent, each with its sublinear frequency
    language: str
    brevity: float  # 1 for a page too short to judge by its own words, falling to 0
    is_notice: bool
    is_empty: bool
    noindex: bool
    added: bool
    is_feed: bool = False

    def packed(self) -> bytes:
        keywords, terms, language, *others = self
        return _PACKED.pack(keywords, language.encode(), *others) + terms.tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> "Evidence":
        keywords, language, *others = _PACKED.unpack_from(packed)
        return cls(keywords, np.frombuffer(packed, TERM, offset=_PACKED.size), language.decode(), *others)


class Sense(NamedTuple):
    """What a page's gist says. Both scores read like a keyword cosine."""

    keywords: float  # the page's keyword cosine, corrected by how near in meaning it is to them
    learned: float
    share: float  # of the learned relevance, which comes from `learned` rather than from the page's words


def examine(document: Document, analysis: Analysis, keywords: Keywords, weights: TagWeights) -> Evidence:
    """Return a document's evidence, measured against the keywords."""
    is_empty = not any(analysis[part].tokens for part in ("title", "body", "rest"))
    language = language_of(analysis["body"] if analysis["body"].tokens else analysis["title"])
    if (is_feed := document.type == "feed") or not keywords:
        return Evidence(
            0.0, NO_TERMS, language, 0.0, False, is_empty, document.noindex, document.added, is_feed
        )
    texts = Texts([weighted_parts(analysis, weights)])
    [cosine] = keywords.cosines(texts, terms := texts.terms(), [language])
    opening = document.text[: 2 * SHORT_BYTES * NOTICE_ALLOWANCE]
    is_notice = notices.is_notice(document)
    length = len(opening.encode()) / (SHORT_BYTES * (NOTICE_ALLOWANCE if is_notice else 1))
    return Evidence(
        cosine,
        _most_frequent(terms),
        language,
        min(1.0, max(0.0, 2 - length)),
        is_notice,
        is_empty,
        document.noindex,
        document.added,
    )


def _most_frequent(terms: TermCounts) -> Terms:
    """Return a page's most frequent terms. Of equally frequent ones, the earlier are taken."""
    chosen = np.arange(len(terms.ids))
    if len(chosen) > MAX_TERMS:
        lateness = terms.firsts / (terms.firsts.max() * 1000)
        chosen = np.sort((lateness - terms.counts).argpartition(MAX_TERMS)[:MAX_TERMS])
    counts = terms.counts[chosen]
    return as_terms(terms.ids[chosen], np.where(counts > 1, 1 + np.log(counts), counts))

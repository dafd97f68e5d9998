"""Extracting a page's evidence, which is stored so that it can be judged again without being parsed."""

from typing import NamedTuple

from longline.focus.keywords import Keywords
from longline.focus.terms import Terms, count_terms, language_of, weighted_parts
from longline.model import Analysis, Document
from longline.settings.topic import TagWeights
from longline.text import notices

MAX_TERMS = 400  # only a page's most frequent terms are kept, since more teach nothing further
SHORT_BYTES = 300  # two or three lines; at twice this a page is judged by its own words alone
NOTICE_ALLOWANCE = 2  # a notice's greeting and signature say nothing of its subject


class Evidence(NamedTuple):
    """All that the judge needs to know of a document."""

    keywords: float  # the page's cosine against the keywords
    terms: Terms
    language: str
    brevity: float  # 1 for a page too short to judge by its own words, falling to 0
    is_notice: bool
    is_empty: bool
    noindex: bool
    added: bool
    is_feed: bool = False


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
        return Evidence(0.0, {}, language, 0.0, False, is_empty, document.noindex, document.added, is_feed)
    parts = weighted_parts(analysis, weights)
    terms = count_terms(parts)
    cosine = keywords.cosine(parts, sum(terms.values()), language)
    if len(terms) > MAX_TERMS:
        terms = {term: terms[term] for term in sorted(terms, key=terms.__getitem__, reverse=True)[:MAX_TERMS]}

    opening = document.text[: 2 * SHORT_BYTES * NOTICE_ALLOWANCE]
    is_notice = notices.is_notice(document)
    length = len(opening.encode()) / (SHORT_BYTES * (NOTICE_ALLOWANCE if is_notice else 1))
    return Evidence(
        cosine,
        terms,
        language,
        min(1.0, max(0.0, 2 - length)),
        is_notice,
        is_empty,
        document.noindex,
        document.added,
    )

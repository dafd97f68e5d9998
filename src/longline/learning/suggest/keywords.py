"""Suggesting keywords from the marked examples and the pages crawled so far."""

from itertools import islice

from longline.focus.candidates import rank_candidates
from longline.learning.suggest import Suggestion
from longline.messages import Message
from longline.model import Document
from longline.runtime import Topic
from longline.store.packing import unpack_document
from longline.store.topic import Transaction
from longline.text.han import is_han
from longline.text.segmentation import in_dictionary
from longline.text.tokens import analyse

PAGES = 200  # sampled on topic, and as many off topic
DOUBLE_WEIGHT = 0.7  # a candidate this close to the best is suggested with ^2


def suggest_keywords(topic: Topic, limit: int) -> list[Suggestion]:
    """Return the best keywords that the topic neither has nor has rejected."""
    with topic.store.read() as tx:
        on_topic, off_topic = _texts(tx, has_keywords=bool(topic.settings.keywords))
        decided = [keyword.text for keyword in topic.settings.weighted_keywords] + list(tx.rejections.all())
    known = {analyse(word).tokens for word in decided}
    fresh = (
        (w, score)
        for w, score in rank_candidates(on_topic, off_topic).items()
        if analyse(w).tokens not in known
    )
    return [
        Suggestion(f"{word}^2" if score >= DOUBLE_WEIGHT else word, _reason(word, f"{score:.2f}"))
        for word, score in islice(fresh, limit)
    ]


def _reason(word: str, score: str) -> Message:
    if is_han(word) and not in_dictionary(word):
        return Message("suggestion-new-word", "score {score}, not in the dictionary", score=score)
    return Message("suggestion-score", "score {score}", score=score)


def _texts(tx: Transaction, has_keywords: bool) -> tuple[list[str], list[str]]:
    """Return a sample of on-topic texts, and one of off-topic texts to contrast them with."""
    marks = {mark.id: mark.on_topic for mark in tx.marks.all()[-PAGES:]}
    documents = {page: unpack_document(packed) for page, packed in tx.marks.documents(marks).items()}
    drawn = tx.evidence.relevances(tx.evidence.any(3 * PAGES))
    if has_keywords:
        on = list(tx.documents.by_relevance(kept=True, limit=PAGES))
        off = [page for page, page_relevance in drawn.items() if not page_relevance.kept][:PAGES]
    elif any(marks.values()):
        on, off = [], list(drawn)[:PAGES]  # such a topic keeps everything, which is then the background
    else:
        on, off = list(drawn)[:PAGES], []
    sides = dict.fromkeys(on, True) | dict.fromkeys(off, False) | marks
    documents |= {page: stored.document for page, stored in tx.documents.read(sides.keys() - marks).items()}
    on_texts, off_texts = (
        [_text(d) for p, d in documents.items() if sides[p] is side] for side in (True, False)
    )
    return on_texts, off_texts


def _text(document: Document) -> str:
    return f"{document.title}\n\n{document.text}"

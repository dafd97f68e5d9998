"""The vectors that a topic is judged by: those of its keywords, its stored pages and its marked examples."""

from collections.abc import Collection
from functools import lru_cache

from longline.embedding.chunks import chunks_of
from longline.embedding.installed import EmbeddingModel
from longline.embedding.vectors import Vectors, pack_vectors, unit, unpack_vectors
from longline.focus.evidence import Evidence, Sense
from longline.focus.nearness import RIVALS, KeywordVectors, keyword_vectors
from longline.focus.training import MAX_MARKS
from longline.indexing.embedder import JUDGED_CHUNKS, gist_vectors
from longline.learning.meaning_store import load_meaning
from longline.model import Document
from longline.runtime import Topic
from longline.settings.topic import Keyword
from longline.store.packing import unpack_document
from longline.store.topic import Transaction
from longline.urls import fingerprint

_EXAMPLES = "example-gists"  # for the marked examples that are not stored pages


def judging_model(topic: Topic) -> EmbeddingModel | None:
    """Return the embedding model, if the home has one and the topic is judged with it."""
    return topic.embedding_model if topic.settings.keywords and topic.settings.focus.learn else None


def stored_gists(tx: Transaction, model: EmbeddingModel, pages: Collection[int]) -> dict[int, Vectors]:
    """Return the gists of those of these pages that have one for their present text."""
    return gist_vectors(tx, model, tx.evidence.embedded(model.basis, pages))


def sense_of(topic: Topic, page: int, document: Document, evidence: Evidence) -> Sense | None:
    """Return what a page's gist says, or None if the topic is not judged by meaning. It need not be stored."""
    with topic.store.read() as tx:
        if not ((model := judging_model(topic)) and (meaning := load_meaning(tx, model))):
            return None
        gist = stored_gists(tx, model, [page]).get(page)
    gist = _gist(model, document) if gist is None else gist
    return None if gist is None else meaning.sense(evidence, gist)


def example_gists(tx: Transaction, model: EmbeddingModel) -> dict[int, Vectors]:
    """Return the gists that `embed_examples` has made, by the ids of their marks."""
    noted = tx.notes.get(_EXAMPLES) or {}
    return {
        page: unpack_vectors(bytes.fromhex(noted[key]), model.dimensions)[0]
        for page, key in _example_keys(tx, model).items()
        if noted.get(key)
    }


def embed_examples(topic: Topic) -> None:
    """Make the gists of the marked examples that are not stored pages, where they lack them."""
    if not (model := judging_model(topic)):
        return
    with topic.store.read() as tx:
        noted, keys = tx.notes.get(_EXAMPLES) or {}, _example_keys(tx, model)
        lacking = tx.marks.documents([page for page, key in keys.items() if key not in noted])
    if noted.keys() == set(keys.values()):
        return
    for page, packed in lacking.items():
        gist = _gist(model, unpack_document(packed))
        noted[keys[page]] = "" if gist is None else pack_vectors(gist).hex()
    with topic.store.write() as tx:
        tx.notes.set(_EXAMPLES, {key: noted[key] for key in keys.values()})


def _example_keys(tx: Transaction, model: EmbeddingModel) -> dict[int, str]:
    marks = tx.marks.all()[-MAX_MARKS:]
    stored = tx.evidence.relevances([mark.id for mark in marks])
    return {mark.id: str(fingerprint(model.basis, mark)) for mark in marks if mark.id not in stored}


def _gist(model: EmbeddingModel, document: Document) -> Vectors | None:
    from longline.embedding.encoder import encoder_of

    texts = [chunk.text for chunk in chunks_of(document)[:JUDGED_CHUNKS]]
    return unit(encoder_of(model).embed(texts).sum(axis=0)) if texts else None


@lru_cache(maxsize=16)
def embed_keywords(model: EmbeddingModel, keywords: tuple[Keyword, ...]) -> KeywordVectors:
    from longline.embedding.encoder import encoder_of

    embed = encoder_of(model).embed
    rivals = {language: embed(names, is_query=True) for language, names in RIVALS.items()}
    return keyword_vectors(keywords, embed([each.text for each in keywords], is_query=True), rivals)

"""The embedder, which gives stored pages their vectors. A text that has one is not embedded again."""

from array import array
from collections.abc import Collection, Mapping

import numpy as np

from longline.embedding.chunks import ChosenChunks
from longline.embedding.installed import EmbeddingModel
from longline.embedding.vectors import Vectors, to_bytes, unit, unpack_vectors
from longline.runtime import Topic
from longline.store.topic import Transaction
from longline.store.vectors import EmbeddedPage, Unembedded

JUDGED_CHUNKS = 2  # a page is judged by its first chunks, and one that is not kept gets no more


def gist_vectors(tx: Transaction, model: EmbeddingModel, pages: Collection[int]) -> dict[int, Vectors]:
    """Return one vector for each of these pages that has any: the mean of those that it is judged by."""
    stored = tx.vectors.first(model.basis, pages, JUDGED_CHUNKS * model.dimensions)
    return {
        page: unit(unpack_vectors(packed, model.dimensions).sum(axis=0))
        for page, packed in stored.items()
        if packed
    }


def embed(
    topic: Topic, model: EmbeddingModel, chosen: Mapping[Unembedded, ChosenChunks], cores: int | None = None
) -> None:
    """Store the vectors of the chosen chunks of each page."""
    from longline.embedding.encoder import encoder_of

    keys = {text: model.key_of(topic.store.id, text) for each in chosen.values() for text in each.texts}
    with topic.store.read() as tx:
        having = tx.vectors.get(model.basis, tx.vectors.pages_with_chunks(keys.values())).values()
    known = {
        key: vector
        for each in having
        for key, vector in zip(
            array("q", each.hashes),
            np.frombuffer(each.vectors, np.int8).reshape(-1, model.dimensions),
            strict=True,
        )
    }
    if new := [text for text, key in keys.items() if key not in known]:
        known |= zip(
            map(keys.__getitem__, new), to_bytes(encoder_of(model).embed(new, cores=cores)), strict=True
        )
    embedded = {
        page.id: EmbeddedPage(
            page.source,
            len(each.texts),
            each.among,
            each.places,
            array("q", map(keys.__getitem__, each.texts)).tobytes(),
            b"".join(known[keys[text]].tobytes() for text in each.texts),
        )
        for page, each in chosen.items()
    }
    topic.store.write_concurrently(lambda tx: tx.vectors.save(model.basis, embedded))

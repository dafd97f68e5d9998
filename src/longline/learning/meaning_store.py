"""Publishing what a topic has learned from gists, and loading it. Crawl workers have no gists, and do without."""

from base64 import b64decode, b64encode

import numpy as np

from longline.embedding.installed import EmbeddingModel
from longline.embedding.vectors import Vectors
from longline.focus.meaning import GistModel, Meaning, Scale
from longline.focus.nearness import KeywordVectors
from longline.store.topic import Transaction
from longline.urls import fingerprint

_MEANING = "meaning"
_STORED_TYPE = "<f4"


def publish_meaning(tx: Transaction, model: EmbeddingModel | None, meaning: Meaning | None) -> int | None:
    """Store a meaning, or that there is none, and return its hash."""
    if not (model and meaning):
        tx.notes.set(_MEANING, None)
        return None
    (keywords, rivals, coverage), scale, learned = meaning
    stored = {
        "basis": model.basis,
        "vectors": [_pack(keywords), _pack(rivals), coverage],
        "scale": scale,
        "learned": {
            language: [_pack(centre), _pack(weights), *rest]
            for language, (centre, weights, *rest) in learned.items()
        },
    }
    tx.notes.set(_MEANING, stored)
    return fingerprint(stored)


def load_meaning(tx: Transaction, model: EmbeddingModel) -> Meaning | None:
    """Return the published meaning, if there is one and it was learned with this model."""
    stored = tx.notes.get(_MEANING)
    if not stored or stored["basis"] != model.basis:
        return None
    keywords, rivals, coverage = stored["vectors"]
    return Meaning(
        KeywordVectors(_unpack(keywords), _unpack(rivals).reshape(-1, model.dimensions), coverage),
        Scale(*stored["scale"]),
        {
            language: GistModel(_unpack(centre), _unpack(weights), *rest)
            for language, (centre, weights, *rest) in stored["learned"].items()
        },
    )


def _pack(vectors: Vectors) -> str:
    return b64encode(vectors.astype(_STORED_TYPE).tobytes()).decode()


def _unpack(packed: str) -> Vectors:
    return np.frombuffer(b64decode(packed), _STORED_TYPE)

"""Trying a model on built-in sentences, to learn its languages and what its vectors have in common."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from longline.embedding.encoder import Encoder, centred
from longline.embedding.installed import EmbeddingModel, Language
from longline.embedding.noise import noise_vectors
from longline.embedding.vectors import to_hex
from longline.errors import ModelError
from longline.messages import Message

MIN_FOUND = 0.7  # the share of sentences whose nearest text must be the one that means the same
MIN_GAP = 0.04  # between the two cosines. E5, whose range is narrow, has 0.13.
MAX_UNRELATED = 0.15  # the cosine of unrelated texts, above which a model's vectors are centred


def sentences() -> list[list[str]]:
    """Return rows of four sentences that mean the same: two in English, then two in Chinese."""
    return [line.split("\t") for line in Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()]


def calibrated(encoder: Encoder) -> EmbeddingModel:
    """Return the encoder's model with its languages, centre and noise. Raise ModelError if it knows no language."""
    english, other_english, chinese, other_chinese = zip(*sentences(), strict=True)
    queries = {"en": encoder.embed(english, is_query=True), "zh": encoder.embed(chinese, is_query=True)}
    texts = {"en": encoder.embed(other_english), "zh": encoder.embed(other_chinese)}

    def cosines(languages: tuple[Language, ...]) -> np.ndarray:
        return np.stack([queries[asked] @ texts[given].T for asked, given in product(languages, repeat=2)])

    def found(languages: tuple[Language, ...]) -> float:
        return float((cosines(languages).argmax(axis=2) == np.arange(len(english))).mean())

    alone: list[tuple[Language, ...]] = [("en",), ("zh",)]
    languages = ("en", "zh") if found(("en", "zh")) >= MIN_FOUND else max(alone, key=found)
    all_pairs, is_same = cosines(languages), np.eye(len(english), dtype=bool)
    unrelated, related = (all_pairs[:, chosen].mean() for chosen in (~is_same, is_same))
    if found(languages) < MIN_FOUND or related - unrelated < MIN_GAP:
        raise ModelError(
            Message(
                "model-tells-nothing-apart",
                "{model} cannot tell sentences that mean the same from unrelated ones, in English or Chinese; "
                "choose a model that was trained for sentence similarity or search",
                model=encoder.model.name,
            )
        )
    model = replace(encoder.model, languages=languages)
    if unrelated > MAX_UNRELATED:
        known = [side[language] for side in (queries, texts) for language in languages]
        model = replace(model, centre=to_hex(np.concatenate(known).mean(axis=0)))
    noise = noise_vectors(lambda samples: centred(encoder.embed(samples, is_query=True), model))
    return replace(model, noise=to_hex(noise))

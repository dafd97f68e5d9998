"""The trained model: weights of words, and a neural network with one hidden layer."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from longline.extract.block_model.features import PageFeatures, chance
from longline.extract.block_model.outline import Floats
from longline.extract.block_model.words import WordWeights

FILE_NAME = "model.npz"
MAX_DEVIATIONS = 4  # a feature further than this from its mean counts as this far


class Scale(NamedTuple):
    """The mean and the spread of each feature among the training pages."""

    means: Floats
    spreads: Floats

    def __call__(self, rows: Floats) -> Floats:
        """Return the network's inputs, a row for each block."""
        inputs: Floats = ((rows.T - self.means) / self.spreads).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        return inputs


class Network(NamedTuple):
    """Gives each block its log-odds of being main text."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def activations(self, inputs: Floats) -> Floats:
        active: Floats = np.maximum(inputs @ self.hidden + self.hidden_bias, 0)
        return active

    def odds(self, inputs: Floats) -> Floats:
        odds: Floats = self.activations(inputs) @ self.output + self.output_bias
        return odds


class Model(NamedTuple):
    """Gives each block of a page its chance of being main text."""

    words: WordWeights
    scale: Scale
    network: Network

    def chances(self, page: PageFeatures) -> Floats:
        chances = np.zeros(len(page.sizes))
        chances[page.judged] = chance(self.network.odds(self.scale(page.rows(self.words))))
        return chances

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = self.scale._asdict() | self.network._asdict()
        for name in WordWeights.TABLES:
            weights = getattr(self.words, name)
            arrays[f"words_{name}"] = np.array(list(weights), np.bytes_)
            arrays[name] = np.array(list(weights.values()), np.float16)
        np.savez_compressed(path, **arrays)


@cache
def shipped_model() -> Model:
    with files(__package__).joinpath(FILE_NAME).open("rb") as file, np.load(file) as arrays:
        tables = (
            dict(zip(arrays[f"words_{name}"].astype(str).tolist(), arrays[name].tolist(), strict=True))
            for name in WordWeights.TABLES
        )
        scale, network = (map(arrays.get, kind._fields) for kind in (Scale, Network))
        return Model(WordWeights(*tables), Scale(*scale), Network(*network))

"""The embedding model that a home has turned on. Reading this loads none of the model's libraries."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

CURRENT = "CURRENT"  # in the home's model folder: the description of the model in use
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True, slots=True)
class EmbeddingModel:
    """A converted model's folder, and how to use what is in it."""

    folder: Path
    name: str  # on Hugging Face, or the folder that it came from
    basis: int  # a hash of all that decides its vectors: those with another basis are made again
    dimensions: int
    max_tokens: int
    pooling: Literal["mean", "first"]
    query_prefix: str = ""
    text_prefix: str = ""


def installed_model(models: Path) -> EmbeddingModel | None:
    """Return the model that is on in a home's model folder, or None."""
    try:
        described = json.loads((models / CURRENT).read_bytes())
    except FileNotFoundError:
        return None
    return EmbeddingModel(**described | {"folder": models / described["folder"]})

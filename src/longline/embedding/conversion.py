"""Converting a published model to CTranslate2's 8-bit format, without torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, deserialize

from longline.embedding.architectures import Weights, encoder_spec
from longline.embedding.installed import DENSE, TOKENIZER, EmbeddingModel
from longline.embedding.source import Json, ModelFiles, Source, damaged, required, unsupported

_FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2"}


def convert(source: Source, folder: Path) -> EmbeddingModel:
    """Write a model's converted files into a folder, and describe them. They have not been tried yet."""
    name = source.files.name
    spec, max_tokens = encoder_spec(name, source.config, _read_weights(source.files, source.weights))
    words, dimensions = spec.encoder.embeddings[0].weight.shape
    if _largest_id(source.tokenizer) >= words:  # CTranslate2 would read past the table's end
        raise damaged(name, TOKENIZER)
    spec.register_vocabulary([""] * words)
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))
    # It is given ids, never tokens, and a whole vocabulary is slow to load.
    (folder / "vocabulary.json").write_text('["<unk>"]', "ascii")
    compact = json.dumps(source.tokenizer, ensure_ascii=False, separators=(",", ":"))
    (folder / TOKENIZER).write_bytes(compact.encode())
    if source.dense_weights:
        dense = _read_weights(source.files, source.dense_weights)
        dimensions = len(weight := dense["linear.weight"])
        bias = dense.get("linear.bias", np.zeros(dimensions, np.float32))
        np.savez(folder / DENSE, weight=weight, bias=bias, has_tanh=source.dense_has_tanh)
    prefixes = source.query_prefix, source.text_prefix
    return EmbeddingModel(folder, name, source.basis, dimensions, max_tokens, source.pooling, *prefixes)


def _read_weights(files: ModelFiles, file: str) -> Weights:
    """Read a safetensors file as float32. The library's own NumPy loader refuses bfloat16."""
    try:
        tensors: list[tuple[str, Any]] = deserialize(required(files, file).read_bytes())  # type: ignore[no-untyped-call]
    except SafetensorError:
        raise damaged(files.name, file) from None
    weights = {}
    for name, tensor in tensors:
        if (kind := tensor["dtype"]) == "BF16":  # the upper half of a float32
            values = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
        elif kind in _FLOATS:
            values = np.frombuffer(tensor["data"], _FLOATS[kind]).astype(np.float32, copy=False)
        elif name.endswith(".weight"):
            raise unsupported(files.name, "dtype", kind)
        else:
            continue
        weights[name] = values.reshape(tensor["shape"])
    return weights


def _largest_id(tokenizer: Json) -> int:
    pieces = tokenizer["model"]["vocab"]
    ids = pieces.values() if isinstance(pieces, dict) else [len(pieces) - 1]
    return int(max([*ids, *(token["id"] for token in tokenizer.get("added_tokens") or ())]))

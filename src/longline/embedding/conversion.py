"""Converting a BERT's safetensors to CTranslate2's 8-bit format, without torch."""

import json
from dataclasses import asdict
from pathlib import Path
from shutil import copyfile
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec
from safetensors.numpy import load_file

from longline.embedding.installed import CURRENT, TOKENIZER, EmbeddingModel
from longline.urls import hash63


def install(source: Path, name: str, models: Path) -> EmbeddingModel:
    """Convert the model in `source` into a home's model folder, and turn it on."""
    config = json.loads((source / "config.json").read_bytes())
    weights = load_file(source / "model.safetensors")
    basis = hash63(weights["embeddings.LayerNorm.weight"].tobytes())
    (folder := models / f"{basis:016x}").mkdir(parents=True, exist_ok=True)
    _spec(config, weights).save(str(folder))
    copyfile(source / TOKENIZER, folder / TOKENIZER)
    model = EmbeddingModel(
        folder, name, basis, config["hidden_size"], config["max_position_embeddings"], "mean"
    )
    (models / CURRENT).write_text(json.dumps(asdict(model) | {"folder": folder.name}), "ascii")
    return model


def _spec(config: dict[str, Any], weights: dict[str, Any]) -> TransformerEncoderModelSpec:
    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def linear(spec: Any, *names: str) -> None:
        spec.weight, spec.bias = (
            np.concatenate([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")
        )

    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = words = weights["embeddings.word_embeddings.weight"]
    # Every token is of the first type, so that type's vector goes into each position's.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        linear(
            layer.self_attention.linear[0],
            *(f"{at}.attention.self.{each}" for each in ("query", "key", "value")),
        )
        linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{at}.attention.output.LayerNorm")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")
    spec = TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.register_vocabulary(list(map(str, range(len(words)))))  # it is given ids, never tokens
    spec.validate()
    spec.optimize("int8")
    return spec

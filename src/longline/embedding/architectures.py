"""Where each architecture's weights go in CTranslate2's description of an encoder."""

from typing import Any, NamedTuple

import numpy as np
from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec
from ctranslate2.specs.attention_spec import MultiHeadAttentionSpec
from numpy.typing import NDArray

from longline.embedding.source import Json, unsupported
from longline.embedding.vectors import unit

Weights = dict[str, NDArray[np.float32]]

MAX_SIZE_SPREAD = 0.06  # of a ModernBERT's embeddings. At 0.04, its vectors are right to a cosine of 0.996.

_SAMPLED_WORDS = 10_000
_ACTIVATIONS = {
    "gelu": Activation.GELU,
    "gelu_new": Activation.GELUTanh,
    "gelu_pytorch_tanh": Activation.GELUTanh,
    "relu": Activation.RELU,
    "silu": Activation.SWISH,
    "swish": Activation.SWISH,
}
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}
_DISTILBERT_KEYS = {
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "activation": "hidden_act",
}


class _LayerNames(NamedTuple):
    """What an architecture calls the parts of a layer."""

    layer: str
    projections: tuple[str, str, str]  # of the query, key and value
    attention_output: str
    attention_norm: str
    widening: str
    narrowing: str
    output_norm: str


_BERT = _LayerNames(
    "encoder.layer",
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
)
_DISTILBERT = _LayerNames(
    "transformer.layer",
    ("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    "attention.out_lin",
    "sa_layer_norm",
    "ffn.lin1",
    "ffn.lin2",
    "output_layer_norm",
)


def encoder_spec(name: str, config: Json, weights: Weights) -> tuple[TransformerEncoderModelSpec, int]:
    """Return a model's description with its weights, and the most tokens that it takes."""
    config = {_DISTILBERT_KEYS.get(key, key): value for key, value in config.items()}
    activation = config.get("hidden_activation") or config.get("hidden_act", "gelu")
    if activation not in _ACTIVATIONS:
        raise unsupported(name, "hidden_act", activation)
    if (positions := config.get("position_embedding_type", "absolute")) != "absolute":
        raise unsupported(name, "position_embedding_type", positions)
    build = _modernbert if config["model_type"] == "modernbert" else _bert
    encoder, max_tokens = build(config, _Parts(name, weights), _ACTIVATIONS[activation])
    encoder.scale_embeddings = False
    spec = TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config.get("norm_eps") or config.get("layer_norm_eps", 1e-12)
    return spec, max_tokens


class _Parts:
    """A network's weights under their usual names, without a prefix such as "bert."."""

    def __init__(self, model: str, weights: Weights) -> None:
        self.model = model
        prefix = next((key.partition("embeddings.")[0] for key in weights if "embeddings." in key), "")
        self.weights: Weights = {}
        for key, values in weights.items():
            part, _, kind = key.removeprefix(prefix).rpartition(".")
            self.weights[f"{part}.{_OLD_NAMES.get(kind, kind)}"] = values

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma = self.weights[f"{name}.weight"]
        spec.beta = self.weights.get(f"{name}.bias", np.zeros_like(spec.gamma))

    def linear(self, spec: Any, *names: str, rows: slice = slice(None)) -> None:
        spec.weight = np.concatenate([self.weights[f"{name}.weight"] for name in names])[rows]
        if f"{names[0]}.bias" in self.weights:
            spec.bias = np.concatenate([self.weights[f"{name}.bias"] for name in names])[rows]


def _bert(config: Json, parts: _Parts, activation: Activation) -> tuple[TransformerEncoderSpec, int]:
    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=activation,
        layernorm_embedding=True,
    )
    names = _DISTILBERT if config["model_type"] == "distilbert" else _BERT
    positions = parts.weights["embeddings.position_embeddings.weight"]
    if config["model_type"] not in ("bert", "distilbert"):  # RoBERTa counts on from its padding's id
        positions = positions[config.get("pad_token_id", 1) + 1 :]
    if names is _BERT:  # every token is of the first type, so that type's vector goes into each position's
        positions = positions + parts.weights["embeddings.token_type_embeddings.weight"][0]
    encoder.embeddings[0].weight = parts.weights["embeddings.word_embeddings.weight"]
    encoder.position_encodings.encodings = positions
    parts.norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"{names.layer}.{number}.", layer.self_attention
        parts.linear(attention.linear[0], *(at + each for each in names.projections))
        parts.linear(attention.linear[1], at + names.attention_output)
        parts.norm(attention.layer_norm, at + names.attention_norm)
        parts.linear(layer.ffn.linear_0, at + names.widening)
        parts.linear(layer.ffn.linear_1, at + names.narrowing)
        parts.norm(layer.ffn.layer_norm, at + names.output_norm)
    return encoder, len(positions)


def _modernbert(config: Json, parts: _Parts, activation: Activation) -> tuple[TransformerEncoderSpec, int]:
    heads, reach = config["num_attention_heads"], config["local_attention"] // 2
    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"], heads, activation=activation, layernorm_embedding=True, ffn_glu=True
    )
    encoder.embeddings[0].weight = parts.weights["embeddings.tok_embeddings.weight"]
    parts.norm(encoder.layernorm_embedding, "embeddings.norm")
    parts.norm(encoder.layer_norm, "final_norm")
    # A local layer's window is a T5 position bias: each side has a bucket for each distance in reach, and as
    # many again for those beyond it, which are masked.
    side = np.repeat(np.array([0, -1e4], np.float32), reach + 1)
    window = np.repeat(np.tile(side, 2)[:, None], heads, axis=1)
    for number, layer in enumerate(encoder.layer):
        at, is_local = f"layers.{number}.", number % config.get("global_attn_every_n_layers", 3) > 0
        ropes = config.get("rope_parameters", {}).get("sliding_attention" if is_local else "full_attention")
        base = ropes["rope_theta"] if ropes else is_local and config.get("local_rope_theta")
        layer.self_attention = attention = MultiHeadAttentionSpec(
            self_attention=True,
            relative_attention_bias=is_local,
            rotary_dim=0,
            rotary_interleave=False,
            rotary_base=base or config["global_rope_theta"],
            rms_norm=number == 0,
        )
        if is_local:
            attention.relative_attention_bias = window
            attention.relative_attention_max_distance = np.int32(4 * reach)
        if number > 0:
            parts.norm(attention.layer_norm, at + "attn_norm")
        else:
            attention.layer_norm.gamma = _undoing_gamma(encoder, parts.model)
        parts.linear(attention.linear[0], at + "attn.Wqkv")
        parts.linear(attention.linear[1], at + "attn.Wo")
        parts.norm(layer.ffn.layer_norm, at + "mlp_norm")
        parts.linear(layer.ffn.linear_0, at + "mlp.Wi", rows=slice(config["intermediate_size"]))
        parts.linear(layer.ffn.linear_0_noact, at + "mlp.Wi", rows=slice(config["intermediate_size"], None))
        parts.linear(layer.ffn.linear_1, at + "mlp.Wo")
    return encoder, config["max_position_embeddings"]


def _undoing_gamma(encoder: TransformerEncoderSpec, model: str) -> NDArray[np.float32]:
    """Return the weights with which an RMS norm leaves the tokens' embeddings nearly as they are.

    ModernBERT's first layer has no norm, but without one CTranslate2 drops the residual too.
    """
    norm, words = encoder.layernorm_embedding, encoder.embeddings[0].weight
    sample = words[:: len(words) // _SAMPLED_WORDS + 1]
    centred = sample - sample.mean(axis=1, keepdims=True)
    sizes = np.sqrt(np.square(unit(centred) * np.sqrt(words.shape[1]) * norm.gamma + norm.beta).mean(axis=1))
    low, usual, high = np.percentile(sizes, [16, 50, 84])  # unused rows of the table may be all zeros
    if (spread := (high - low) / 2 / usual) > MAX_SIZE_SPREAD:
        raise unsupported(model, "embeddings.norm", f"±{spread:.0%}")
    return np.full(words.shape[1], usual, np.float32)

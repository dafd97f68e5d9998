"""A tiny published model that a test makes itself, and a hub on loopback that gives it out."""

import hashlib
import json
import re

import numpy as np
from safetensors.numpy import save_file

from longline.embedding.calibration import sentences
from tests.support.sites import Reply, redirect

NAME = "harbour/tiny"
WIDTH = 64
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), "utf-8")


def edit_json(path, **changes):
    write_json(path, json.loads(path.read_bytes()) | changes)


def tiny_bert(folder, seed=0, columns=(0, 1, 2, 3), prefix="", dtype=np.float32):
    """Write a BERT that knows the built-in sentences of these columns: a word is the sum of its rows' vectors."""
    random, words = np.random.default_rng(seed), {}
    for row in sentences():
        meaning = random.normal(size=WIDTH)
        for word in sorted(set(re.findall(r"[a-z]+|[^ -~]", " ".join(row[at] for at in columns).lower()))):
            words[word] = words.get(word, 0) + meaning
    table = [*np.zeros((len(SPECIAL), WIDTH)), *words.values(), random.normal(size=WIDTH)]
    weights = {
        "embeddings.word_embeddings.weight": np.array(table),
        "embeddings.position_embeddings.weight": np.zeros((128, WIDTH)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, WIDTH)),
    }
    layer = "encoder.layer.0."
    for norm in ("embeddings", layer + "attention.output", layer + "output"):
        weights |= {f"{norm}.LayerNorm.weight": np.ones(WIDTH), f"{norm}.LayerNorm.bias": np.zeros(WIDTH)}
    for part in ("attention.self.query", "attention.self.key", "attention.self.value"):
        weights[f"{layer}{part}.weight"] = random.normal(size=(WIDTH, WIDTH)) / 100
    for part in ("attention.output.dense", "intermediate.dense", "output.dense"):
        weights[f"{layer}{part}.weight"] = random.normal(size=(WIDTH, WIDTH)) / 100
    write_json(
        folder / "config.json", {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2}
    )
    write_json(folder / "1_Pooling/config.json", {"pooling_mode_mean_tokens": True})
    write_modules(folder, Transformer="", Pooling="1_Pooling")
    (folder / "vocab.txt").write_text("\n".join([*SPECIAL, *words, "query"]) + "\n", "utf-8")
    save_file(
        {prefix + key: each.astype(dtype) for key, each in weights.items()}, folder / "model.safetensors"
    )
    return folder


def write_modules(folder, **paths):
    modules = [{"type": f"sentence_transformers.models.{kind}", "path": path} for kind, path in paths.items()]
    write_json(folder / "modules.json", modules)


class Hub:
    """Gives out a folder as Hugging Face does. The weights are behind a redirect, and take ranges."""

    def __init__(self, serve, folder):
        self.folder = folder
        self.cut_at = None  # of the weights, past which nothing is sent
        self.alter = lambda weights: weights
        self.site = serve({"*": self._file, "/storage": self._weights})
        self.url = self.site.url

    @property
    def ranges(self):
        return [each.headers["Range"] for each in self.site.requests if each.path == "/storage"]

    def _file(self, request):
        path = self.folder / request.path.removeprefix(f"/{NAME}/resolve/main/").lstrip("/")
        if not path.is_file():
            return None
        data = path.read_bytes()
        if path.suffix != ".safetensors":
            return Reply(data, headers={"ETag": f'"{hashlib.sha1(data).hexdigest()}"'})
        described = {"X-Linked-Etag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Linked-Size": len(data)}
        return redirect("/storage", **described)

    def _weights(self, request):
        start = int((request.headers["Range"] or "bytes=0-")[6:-1])
        data = self.alter((self.folder / "model.safetensors").read_bytes())
        return Reply([data[start : self.cut_at]], 206 if start else 200)

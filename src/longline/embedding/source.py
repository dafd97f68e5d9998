"""A model as sentence-transformers publishes it: what its small files say, and where its weights are."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from longline.embedding.installed import FORMAT, TOKENIZER, Pooling
from longline.errors import ModelError
from longline.messages import Message
from longline.urls import hash63

WEIGHTS = "model.safetensors"
ARCHITECTURES = ("bert", "camembert", "distilbert", "modernbert", "roberta", "xlm-roberta")
MAX_JSON_BYTES = 128 * 2**20  # a large tokenizer has 35 MB

Json = dict[str, Any]

_POOLINGS: dict[str, Pooling] = {"mean": "mean", "mean_tokens": "mean", "cls": "first", "cls_token": "first"}
_TEXT_PROMPTS = ("document", "passage", "corpus")
_E5 = re.compile(r"(?:^|[-_/\\])e5(?:$|[-_](?:small|base|large))(?!.*instruct)", re.IGNORECASE)
_MODULE_FOLDER = re.compile(r"(?:\w[\w.-]*)?")  # it is joined to paths and addresses


class ModelFiles(Protocol):
    """The files of a published model, in a folder or on a hub."""

    name: str

    def path(self, file: str) -> Path | None:
        """Return where a file is on this machine, fetching it if need be, or None if the model lacks it."""

    def sha256(self, file: str) -> str | None:
        """Return a file's SHA-256, without fetching it if that can be done, or None if the model lacks it."""

    def has(self, file: str) -> bool: ...


class FolderFiles:
    """The files of a model in a folder."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self._folder = folder

    def has(self, file: str) -> bool:
        return (self._folder / file).is_file()

    def path(self, file: str) -> Path | None:
        return self._folder / file if self.has(file) else None

    def sha256(self, file: str) -> str | None:
        return sha256_of(self._folder / file) if self.has(file) else None


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True, slots=True)
class Source:
    """All that decides a published model's vectors. The weights are only named, and may not be here yet."""

    files: ModelFiles
    basis: int
    config: Json
    tokenizer: Json
    pooling: Pooling
    query_prefix: str
    text_prefix: str
    weights: str
    dense_weights: str | None  # of a layer that follows the pooling
    dense_has_tanh: bool


def read_source(files: ModelFiles) -> Source:
    """Read a model's small files. Raise ModelError if they show that it cannot be run."""
    modules = _modules(files)
    network = modules.get("Transformer", "")
    config = _json(files, f"{network}config.json")
    if config.get("model_type") not in ARCHITECTURES:
        raise unsupported(files.name, "model_type", config.get("model_type"))
    if config.get("auto_map"):  # its own code may differ from the architecture that it names
        raise unsupported(files.name, "auto_map", "trust_remote_code")
    prefixes = _prefixes(files, config)
    pooling = _pooling(files, modules["Pooling"], any(prefixes)) if "Pooling" in modules else "mean"
    dense = modules.get("Dense")
    has_tanh = dense is not None and _has_tanh(files, dense)
    tokenizer = _tokenizer(files, network)
    digests = [_weights_digest(files, each) for each in (network, dense) if each is not None]
    deciding = [FORMAT, config, tokenizer, pooling, prefixes, has_tanh, digests]
    return Source(
        files,
        hash63(json.dumps(deciding, sort_keys=True).encode()),
        config,
        tokenizer,
        pooling,
        *prefixes,
        network + WEIGHTS,
        None if dense is None else dense + WEIGHTS,
        has_tanh,
    )


def _modules(files: ModelFiles) -> dict[str, str]:
    """Return the folder of each of the model's steps, as a prefix of its files' names."""
    if not files.has("modules.json"):
        return {"Pooling": "1_Pooling/"} if files.has("1_Pooling/config.json") else {}
    modules: dict[str, str] = {}
    for module in _json(files, "modules.json", list):
        package, _, kind = module["type"].rpartition(".")
        is_known = kind in ("Transformer", "Pooling", "Dense", "Normalize") and kind not in modules
        is_in_order = kind != "Dense" or "Normalize" not in modules
        if not (is_known and is_in_order and package.startswith("sentence_transformers")):
            raise unsupported(files.name, "module", module["type"])
        if not _MODULE_FOLDER.fullmatch(module["path"]):
            raise damaged(files.name, "modules.json")
        modules[kind] = module["path"] and f"{module['path']}/"
    return modules


def _pooling(files: ModelFiles, folder: str, has_prefix: bool) -> Pooling:
    config = _json(files, f"{folder}config.json")
    ticked = [key[13:] for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on]
    modes = config.get("pooling_mode") or ticked
    mode = modes if isinstance(modes, str) else "+".join(modes)
    if mode not in _POOLINGS:
        raise unsupported(files.name, "pooling_mode", mode)
    if _POOLINGS[mode] == "mean" and has_prefix and not config.get("include_prompt", True):
        raise unsupported(files.name, "include_prompt", "false")
    return _POOLINGS[mode]


def _has_tanh(files: ModelFiles, folder: str) -> bool:
    activation = _json(files, f"{folder}config.json").get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in ("Tanh", "Identity"):
        raise unsupported(files.name, "activation_function", activation)
    return bool(activation == "Tanh")


def _prefixes(files: ModelFiles, config: Json) -> tuple[str, str]:
    """Return what the model was trained to find before a query and before a text."""
    settings = _json_if_any(files, "config_sentence_transformers.json")
    prompts = settings.get("prompts") or {}
    usual = prompts.get(settings.get("default_prompt_name"), "")
    query, text = prompts.get("query", usual), next(filter(None, map(prompts.get, _TEXT_PROMPTS)), usual)
    names = (Path(files.name).name, config.get("_name_or_path", ""))
    if not (query or text) and any(map(_E5.search, names)):  # E5's are only in its model card
        return "query: ", "passage: "
    return str(query), str(text)


def _tokenizer(files: ModelFiles, folder: str) -> Json:
    if files.has(folder + TOKENIZER) or not files.has(f"{folder}vocab.txt"):
        tokenizer: Json = _json(files, folder + TOKENIZER)
    else:
        tokenizer = _word_pieces(files, folder)
    if _json_if_any(files, f"{folder}sentence_bert_config.json").get("do_lower_case"):
        steps = [{"type": "Lowercase"}, *filter(None, [tokenizer.get("normalizer")])]
        tokenizer["normalizer"] = {"type": "Sequence", "normalizers": steps}
    return tokenizer


def _word_pieces(files: ModelFiles, folder: str) -> Json:
    """Make BERT's tokenizer from vocab.txt, which is all that many Chinese models have."""
    settings = _json_if_any(files, f"{folder}tokenizer_config.json")
    lines = required(files, f"{folder}vocab.txt").read_text("utf-8-sig").removesuffix("\n").split("\n")
    numbers = {piece: number for number, piece in enumerate(lines)}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": settings.get("tokenize_chinese_chars", True),
            "strip_accents": settings.get("strip_accents"),
            "lowercase": settings.get("do_lower_case", True),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {
            "type": "BertProcessing",
            "cls": ["[CLS]", numbers["[CLS]"]],
            "sep": ["[SEP]", numbers["[SEP]"]],
        },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": numbers,
        },
    }


def _weights_digest(files: ModelFiles, folder: str) -> str:
    if digest := files.sha256(folder + WEIGHTS):
        return digest
    if files.has(f"{folder}{WEIGHTS}.index.json"):
        raise unsupported(files.name, "weights", f"{WEIGHTS}.index.json")
    if files.has(f"{folder}pytorch_model.bin"):
        raise ModelError(
            Message(
                "model-only-pickles",
                "{model} has its weights only as a pickle, which could run code when it is opened; "
                "choose a model that has {file}",
                model=files.name,
                file=folder + WEIGHTS,
            )
        )
    raise _lacks(files.name, folder + WEIGHTS)


def required(files: ModelFiles, file: str) -> Path:
    """Return where one of the model's files is. Raise ModelError if it is lacking, or is only a pointer."""
    if (path := files.path(file)) is None:
        raise _lacks(files.name, file)
    with path.open("rb") as opened:
        if b"version https://git-lfs" in opened.read(64):
            raise ModelError(
                Message(
                    "model-lfs-pointer",
                    "{file} of {model} is only a Git LFS pointer; run `git lfs pull` in its folder",
                    model=files.name,
                    file=file,
                )
            )
    return path


def _json(files: ModelFiles, file: str, kind: type = dict) -> Any:
    path = required(files, file)
    try:
        parsed = json.loads(path.read_bytes()) if path.stat().st_size <= MAX_JSON_BYTES else None
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, kind):
        raise damaged(files.name, file)
    return parsed


def _json_if_any(files: ModelFiles, file: str) -> Any:
    return _json(files, file) if files.has(file) else {}


def _lacks(model: str, file: str) -> ModelError:
    return ModelError(
        Message(
            "model-lacks-file",
            "{model} has no {file}; name a whole sentence-transformers model, with its subfolders",
            model=model,
            file=file,
        )
    )


def damaged(model: str, file: str) -> ModelError:
    return ModelError(
        Message(
            "model-file-damaged",
            "{file} of {model} is cut off or damaged; download or copy it again",
            model=model,
            file=file,
        )
    )


def unsupported(model: str, key: str, value: object) -> ModelError:
    return ModelError(
        Message(
            "model-unsupported",
            "{model} cannot be run ({key}: {value}); choose a BERT, DistilBERT, ModernBERT, RoBERTa or "
            "XLM-RoBERTa model with mean or CLS pooling",
            model=model,
            key=key,
            value=str(value)[:80],
        )
    )

"""The embedding model that a home has turned on. Reading this loads none of the model's libraries."""

import json
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from longline.errors import ModelError
from longline.logs import get_logger
from longline.messages import Message
from longline.system.busy_files import read_file
from longline.urls import hash63

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Of a converted model. It is part of the basis, so raise it when a conversion gives other vectors.
FORMAT = 1
CURRENT = "CURRENT"  # in the home's model folder: the description of the model in use
DESCRIPTION = "longline-model.json"  # the same beside the model's files, so that they can be copied alone
TOKENIZER = "tokenizer.json"
DENSE = "dense.npz"
FILES = ("model.bin", "config.json", "vocabulary.json", TOKENIZER, DENSE)
LIBRARIES = ("ctranslate2", "tokenizers", "safetensors", "usearch")

Pooling = Literal["mean", "first"]
Language = Literal["en", "zh"]

_log = get_logger(__name__)


@dataclass(frozen=True, slots=True)
class EmbeddingModel:
    """A converted model's folder, and how to use what is in it."""

    folder: Path  # each installation has its own
    name: str  # on Hugging Face, or the folder that it came from
    basis: int  # a hash of all that decides its vectors: those with another basis are made again
    dimensions: int
    max_tokens: int
    pooling: Pooling
    query_prefix: str = ""
    text_prefix: str = ""
    centre: str = ""  # packed in hex: what all of its vectors have in common, where that is much
    noise: str = ""  # the same: the vectors that it gives to nonsense
    languages: tuple[Language, ...] = ("en", "zh")  # with both, a query in one finds texts in the other
    files: tuple[tuple[str, int, int], ...] = ()  # the name, size and CRC-32 of each
    format: int = FORMAT

    @property
    def size(self) -> int:
        return sum(size for _, size, _ in self.files)

    def key_of(self, topic: int, text: str) -> int:
        """Return the hash under which a topic stores this model's vector for a text."""
        return hash63(f"{topic} {self.basis} {text}".encode())

    def describe(self) -> bytes:
        """Return what CURRENT holds while this model is on."""
        return json.dumps(asdict(self) | {"folder": self.folder.name}, indent=1).encode()


failed_loads: dict[EmbeddingModel, Message] = {}  # in this process, which does not try them again


def installed_model(models: Path, description: str = CURRENT) -> EmbeddingModel | None:
    """Return the model that is on in a home's model folder, or None. Its files may be damaged or gone."""
    try:
        return _parse(read_file(models / description), models)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError):
        raise ModelError(
            Message(
                "model-description-unreadable",
                "{path} cannot be read; get the model again with `longline model get`",
                path=models / description,
            )
        ) from None


@lru_cache(maxsize=4)
def _parse(description: bytes, models: Path) -> EmbeddingModel:
    described = json.loads(description)
    folder = models / Path(described["folder"]).name
    model = TypeAdapter(EmbeddingModel).validate_python(described | {"folder": folder})
    if not model.files or any(name not in FILES for name, _, _ in model.files):
        raise ValueError(model.files)
    return model


def working_model(models: Path) -> EmbeddingModel | None:
    """Return the model that is on, or None. Raise ModelError if a quick look shows that it cannot be used."""
    if model := installed_model(models):
        if model in failed_loads:
            raise ModelError(failed_loads[model])
        check_libraries()
        check_files(model)
    return model


def usable_model(models: Path) -> EmbeddingModel | None:
    """Return the model that is on and can be used, or None. Why it cannot be used is logged once."""
    try:
        return working_model(models)
    except ModelError as error:
        _warn_once(words_alone(error))
        return None


def words_alone(cause: ModelError) -> Message:
    return Message("model-words-alone", "searches and crawls go by words alone: {cause}", cause=cause)


@lru_cache(maxsize=16)
def _warn_once(problem: str) -> None:
    _log.warning("%s", problem)


@cache  # a failure is not cached, so a running server notices an installation
def check_libraries() -> None:
    """Raise ModelError unless the model's libraries are installed. None is imported."""
    for library in LIBRARIES:
        try:
            is_installed = find_spec(library) is not None
        except ImportError:
            is_installed = False
        if not is_installed:
            raise needs_extra(library)


def needs_extra(library: object) -> ModelError:
    return ModelError(
        Message(
            "model-needs-extra",
            "the embedding model needs {package}: pip install 'longline[model]'",
            package=library,
        )
    )


def check_files(model: EmbeddingModel, thoroughly: bool = False) -> None:
    """Raise ModelError if a file of the model is gone or damaged.

    Unless it is to look `thoroughly`, it reads only the files that were changed after the description.
    """
    try:
        described_at = (model.folder / DESCRIPTION).stat().st_mtime_ns
        for name, size, crc in model.files:
            found = (path := model.folder / name).stat()
            is_read = thoroughly or found.st_mtime_ns > described_at
            if found.st_size != size or (is_read and _checksum_as_of(path, found.st_mtime_ns) != crc):
                break
        else:
            if model.format == FORMAT:
                return
    except OSError:
        pass
    raise ModelError(
        Message(
            "model-files-unusable",
            "the files of the embedding model are missing, damaged or from another release; "
            "get them again with `longline model get {name}`",
            name=model.name,
        )
    )


def checksum(path: Path) -> int:
    from isal.isal_zlib import crc32

    total = 0
    with path.open("rb") as file:
        while piece := file.read(2**20):
            total = crc32(piece, total)
    return total


@lru_cache(maxsize=2 * len(FILES))
def _checksum_as_of(path: Path, _changed_at: int) -> int:
    return checksum(path)

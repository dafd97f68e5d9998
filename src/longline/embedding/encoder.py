"""Turning texts into vectors with CTranslate2, on a GPU if there is one."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from longline.embedding.installed import (
    DENSE,
    TOKENIZER,
    EmbeddingModel,
    check_files,
    failed_loads,
    needs_extra,
)
from longline.embedding.vectors import Vectors, from_hex, unit
from longline.errors import ModelError
from longline.logs import get_logger
from longline.messages import Message

if TYPE_CHECKING:  # they are imported when a model is loaded, so that their absence is a ModelError
    import ctranslate2
    from tokenizers import CompiledTokenizer

MAX_TOKENS = 256  # of one text. A chunk has about half as many.
CPU_BATCH_TOKENS = 512  # a larger batch is no faster on a processor
GPU_BATCH_TOKENS = 16_384
MAX_CORES = 16

_log = get_logger(__name__)
_loading = threading.Lock()


class Encoder:
    """A loaded embedding model. Threads may share it."""

    def __init__(self, model: EmbeddingModel) -> None:
        self.model = model
        self._cores = min(os.cpu_count() or 1, MAX_CORES)
        with ThreadPoolExecutor(1) as thread:  # the tokenizer takes longest, and lets go of the GIL
            tokenizer = thread.submit(_tokenizer_of, model)
            self._network = _on_gpu(model) or _on_cpu(model, self._cores)
            self._tokenizer = tokenizer.result()
        self.device: str = self._network.device
        self._batch_tokens = CPU_BATCH_TOKENS if self.device == "cpu" else GPU_BATCH_TOKENS
        self._dense = None
        if any(name == DENSE for name, _, _ in model.files):
            with np.load(model.folder / DENSE) as arrays:
                self._dense = dict(arrays)

    def embed(self, texts: Sequence[str], is_query: bool = False, cores: int | None = None) -> Vectors:
        """Return a vector of length 1 for each text. It uses all of the machine's cores, or that many."""
        prefix = self.model.query_prefix if is_query else self.model.text_prefix
        tokens = [self._tokenizer.encode(prefix + text).ids for text in texts]
        batches = list(self._batches(tokens))
        vectors = np.zeros((len(texts), self.model.dimensions), np.float32)

        def fill(batch: list[int]) -> None:
            vectors[batch] = self._pooled([tokens[at] for at in batch])

        if len(batches) == 1:
            fill(batches[0])
        else:
            with ThreadPoolExecutor(cores or self._cores) as threads:
                list(threads.map(fill, batches))
        return centred(unit(vectors), self.model)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def _batches(self, tokens: Sequence[Sequence[int]]) -> Iterator[list[int]]:
        """Yield the texts' numbers in batches of like length, so that little work goes on padding."""
        batch: list[int] = []
        for at in sorted(range(len(tokens)), key=lambda at: len(tokens[at])):
            if batch and (len(batch) + 1) * len(tokens[at]) > self._batch_tokens:
                yield batch
                batch = []
            batch.append(at)
        if batch:
            yield batch

    def _pooled(self, tokens: list[list[int]]) -> Vectors:
        import ctranslate2

        states = self._network.forward_batch(tokens).last_hidden_state
        by_token = np.asarray(states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu))
        counts = [len(each) if self.model.pooling == "mean" else 1 for each in tokens]
        pooled = np.stack([text[:count].mean(axis=0) for text, count in zip(by_token, counts, strict=True)])
        if self._dense:
            pooled = pooled @ self._dense["weight"].T + self._dense["bias"]
        return np.tanh(pooled) if self._dense and self._dense["has_tanh"] else pooled


def centred(vectors: Vectors, model: EmbeddingModel) -> Vectors:
    """Take from a model's vectors what they all have in common, so that unrelated texts have a cosine near 0."""
    return unit(vectors - from_hex(model.centre, model.dimensions)) if model.centre else vectors


def _tokenizer_of(model: EmbeddingModel) -> "CompiledTokenizer":
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(model.folder / TOKENIZER)
    tokenizer.padding, tokenizer.truncation = None, Truncation(min(MAX_TOKENS, model.max_tokens))
    return tokenizer.compile()


def _on_cpu(model: EmbeddingModel, cores: int) -> "ctranslate2.Encoder":
    import ctranslate2

    return ctranslate2.Encoder(str(model.folder), inter_threads=cores, intra_threads=1)


def _on_gpu(model: EmbeddingModel) -> "ctranslate2.Encoder | None":
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return None
    try:
        network = ctranslate2.Encoder(str(model.folder), "cuda", compute_type="auto")
        network.forward_batch([[0]])  # CUDA's libraries are loaded only now
    except (RuntimeError, ValueError) as error:
        _log.warning("the GPU cannot run the embedding model, so the processor does: %s", error)
        return None
    return network


def encoder_of(model: EmbeddingModel) -> Encoder:
    """Return the process's encoder for a model. The first call loads it, which takes about a second.

    If that fails it raises ModelError, and topics that this process opens afterwards have no model.
    """
    with _loading:
        if model in failed_loads:
            raise ModelError(failed_loads[model])
        try:
            return _load(model)
        except ModelError as error:
            failed_loads[model] = Message.of(error)
            raise


@lru_cache(maxsize=1)
def _load(model: EmbeddingModel) -> Encoder:
    check_files(model, thoroughly=True)  # damaged weights would load, and give wrong vectors
    try:
        return Encoder(model)
    except ImportError as error:
        raise needs_extra(error.name or error) from None
    except (MemoryError, OSError, RuntimeError, ValueError) as error:
        raise ModelError(
            Message(
                "model-not-loaded",
                "the embedding model cannot be loaded ({cause}); try pip install -U 'longline[model]'",
                cause=str(error) or type(error).__name__,
            )
        ) from None

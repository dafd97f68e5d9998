"""Turning texts into vectors with CTranslate2, on a GPU if there is one."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import ctranslate2
import numpy as np
from tokenizers import Tokenizer, Truncation

from longline.embedding.installed import TOKENIZER, EmbeddingModel
from longline.embedding.vectors import Vectors, unit
from longline.logs import get_logger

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
        self._network = _on_gpu(model) or ctranslate2.Encoder(
            str(model.folder), inter_threads=self._cores, intra_threads=1
        )
        self._batch_tokens = CPU_BATCH_TOKENS if self._network.device == "cpu" else GPU_BATCH_TOKENS
        tokenizer = Tokenizer.from_file(model.folder / TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, Truncation(min(MAX_TOKENS, model.max_tokens))
        self._tokenizer = tokenizer.compile()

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
        return unit(vectors)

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
        states = self._network.forward_batch(tokens).last_hidden_state
        by_token = np.asarray(states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu))
        counts = [len(each) if self.model.pooling == "mean" else 1 for each in tokens]
        return np.stack([text[:count].mean(axis=0) for text, count in zip(by_token, counts, strict=True)])


def _on_gpu(model: EmbeddingModel) -> ctranslate2.Encoder | None:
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
    """Return the process's encoder for a model. The first call loads it, which takes over a second."""
    with _loading:
        return _load(model)


_load = lru_cache(maxsize=1)(Encoder)

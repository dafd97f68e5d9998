"""Embedding links' anchors during a crawl: each text once, and only as many as the fetched pages pay for."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from longline.embedding.installed import EmbeddingModel
from longline.embedding.vectors import Vectors, to_bytes, unpack_vectors
from longline.errors import ModelError
from longline.runtime import Topic
from longline.store.topic import Transaction

# In tokens, of which one core embeds about 3,000 a second.
FIRST_ALLOWANCE = 3000  # for the seeds' links
ALLOWANCE_PER_PAGE = 120
MAX_ALLOWANCE = 8000  # for one step
DRY_ALLOWANCE = 20_000  # for a step after which nothing would be left to fetch
BYTES_PER_TOKEN = 4  # roughly, in Chinese as in English
TOKENS_PER_TEXT = 3  # what a text costs beyond its own

PATIENCE = 0.2  # seconds that a polite crawl waits. The hosts' claims last longer than that.
MAX_STORED = 50_000  # vectors; past that, those not in use are dropped


class AnchorVectors:
    """The vectors of one topic's anchors and keywords, for as long as its learner lasts."""

    def __init__(self, topic: Topic, model: EmbeddingModel, is_lasting: bool) -> None:
        """Prepare to embed. Unless it `is_lasting`, it has one step's allowance and no fetch waits for it."""
        self._store, self._model, self._is_lasting = topic.store, model, is_lasting
        # With no delay, the processor sets the pace, and fetching would only outrun the model.
        self._patience = PATIENCE if topic.settings.crawl.delay and is_lasting else None
        self._allowance = FIRST_ALLOWANCE if is_lasting else MAX_ALLOWANCE
        self._pages: int | None = None
        self._job: Future[dict[int, bytes]] | None = None

    def get(self, texts: Iterable[str], is_dry: bool) -> dict[str, Vectors]:
        """Return the vectors that these texts have, after embedding the first few that lack one.

        What is not ready in time is left for the next call, unless the frontier `is_dry`: no fetch is held up then.
        """
        keys = {text: self._model.key_of(self._store.id, text) for text in texts}
        self._collect(keys, None if is_dry else 0)
        with self._store.read() as tx:
            packed = tx.text_vectors.get(keys.values())
            if self._is_lasting:
                self._earn(tx.evidence.count())
        if is_dry:
            self._allowance = DRY_ALLOWANCE
        if not self._job and (chosen := self._afford([text for text in keys if keys[text] not in packed])):
            thread = ThreadPoolExecutor(1, "anchors")
            self._job = thread.submit(self._embed, {text: keys[text] for text in chosen})
            thread.shutdown(wait=False)
            packed |= self._collect(keys, None if is_dry else self._patience)
        having = {text: packed[key] for text, key in keys.items() if key in packed}
        return dict(
            zip(having, unpack_vectors(b"".join(having.values()), self._model.dimensions), strict=True)
        )

    def _earn(self, pages: int) -> None:
        """Add to the allowance for the pages that the topic has gained."""
        gained = max(0, pages - (self._pages or pages))
        self._allowance = min(self._allowance + ALLOWANCE_PER_PAGE * gained, MAX_ALLOWANCE)
        self._pages = pages

    def _afford(self, texts: Sequence[str]) -> Sequence[str]:
        """Return the first texts, as many as the allowance pays for."""
        for count, text in enumerate(texts):
            if self._allowance <= 0:
                return texts[:count]
            self._allowance -= len(text.encode()) // BYTES_PER_TOKEN + TOKENS_PER_TEXT
        return texts

    def _embed(self, keys: Mapping[str, int]) -> dict[int, bytes]:
        from longline.embedding.encoder import encoder_of

        try:
            vectors = encoder_of(self._model).embed(list(keys), cores=1 if self._patience else None)
        except ModelError:  # the run names it when it comes to the pages' vectors
            return {}
        return {key: row.tobytes() for key, row in zip(keys.values(), to_bytes(vectors), strict=True)}

    def _collect(self, in_use: Mapping[str, int], seconds: float | None) -> dict[int, bytes]:
        """Store and return the vectors that are being made, if they are ready within so many seconds."""
        if not self._job or not wait([self._job], seconds).done:
            return {}
        job, self._job = self._job, None

        def save(tx: Transaction) -> None:
            if tx.text_vectors.count() > MAX_STORED:
                tx.text_vectors.clear(apart_from=in_use.values())
            tx.text_vectors.save(job.result())

        self._store.write_concurrently(save)
        return job.result()

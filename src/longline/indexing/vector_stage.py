"""Which pages are embedded next, and how much of each."""

import math
import time
from collections import deque
from collections.abc import Sequence
from functools import partial

from longline.embedding.chunks import ChosenChunks, choose_chunks
from longline.embedding.installed import words_alone
from longline.errors import ModelError
from longline.indexing.embedder import JUDGED_CHUNKS, embed
from longline.indexing.vector_indexer import update_vector_index
from longline.logs import get_logger
from longline.model import Document
from longline.runner.batches import batches
from longline.runner.control import Control, Progress
from longline.runner.spreading import spread
from longline.runtime import Topic
from longline.store.vectors import Unembedded

# A long text costs seconds. So a run goes past `meaning.chunks` only until it has spent a minute of one core.
SPARE_CHUNKS = 1500
MAX_SPARE_CHUNKS = 400  # for one document
STEP_BYTES = 24_000  # of text: about two seconds of one core, which a stop waits for and a kill loses
PAGES_AT_ONCE = 64
PAGES_PER_TASK = 32  # on a cluster's worker, where indexing waits behind it
TASKS_PER_STEP = 2  # for each worker
INDEX_SECONDS = 15.0  # between updates of the vector index
REST_PER_LOOK = 20  # the store is searched for new work after this many times as long as that took

_log = get_logger(__name__)


class _Waiting:
    """The pages that are still to be embedded, in order. They may be all of a topic's."""

    def __init__(self, ids: Sequence[int] = ()) -> None:
        self._ids, self._taken = ids, 0

    def __len__(self) -> int:
        return len(self._ids) - self._taken

    def take(self, count: int) -> Sequence[int]:
        self._taken += len(some := self._ids[self._taken : self._taken + count])
        return some

    def put_back(self, count: int) -> None:
        self._taken -= count


class VectorStage:
    """The making of a topic's vectors during one run, a step at a time. Several processes may share the work."""

    def __init__(self, topic: Topic, seconds: float = math.inf) -> None:
        """Prepare for a run, which may be kept waiting for so many `seconds` in all. Without a model it does nothing."""
        self._topic = topic
        self._model = topic.embedding_model
        self._seconds_left = seconds
        self._spare = SPARE_CHUNKS
        self._waiting = _Waiting()
        self._wanted = JUDGED_CHUNKS  # for each kept page among those waiting
        self._look_at = self._index_at = 0.0

    def follow(self, topic: Topic) -> None:
        """Go on under a topic's present settings, and with its present workers."""
        if topic.embedding_model != self._topic.embedding_model:
            self._model, self._waiting = topic.embedding_model, _Waiting()
        self._topic, self._look_at = topic, 0.0

    def work_a_little(self, cores: int) -> bool:
        """Take one step beside a crawl, and return whether there was anything to do."""
        if (started := time.monotonic()) >= self._look_at:
            if not self._look(JUDGED_CHUNKS):
                self._look(self._topic.settings.meaning.chunks)
            self._look_at = started + REST_PER_LOOK * (time.monotonic() - started)
        if has_work := bool(self._waiting):
            self._step(cores)
        self._index_if_due()
        return has_work

    def make_gists(self, control: Control) -> None:
        """Make the vectors that pages are judged by, unless `control` says to stop."""
        self._make(JUDGED_CHUNKS, control)

    def finish(self, control: Control) -> int:
        """Make all vectors that lack, unless `control` says to stop, and index them. Return how many pages wait."""
        self._make(self._topic.settings.meaning.chunks, control)
        with self._topic.store.write_beside() as tx:
            tx.vectors.delete_orphans()
        update_vector_index(self._topic)
        return len(self._waiting)

    def _make(self, wanted: int, control: Control) -> None:
        total, ends_at = self._look(wanted), time.monotonic() + self._seconds_left
        while self._waiting and self._seconds_left > 0 and not control.stop.is_set():
            control.report(Progress("embedding", total - len(self._waiting), total))
            self._step(cores=None)
            self._index_if_due()
            self._seconds_left = ends_at - time.monotonic()

    def _look(self, wanted: int) -> int:
        """Queue the pages that lack vectors, where a kept one should have `wanted`, and return their number."""
        if self._model is None:
            return 0
        with self._topic.store.read() as tx:
            lacking = tx.vectors.unembedded(self._model.basis, wanted, JUDGED_CHUNKS)
        self._waiting, self._wanted = _Waiting(lacking), wanted
        return len(lacking)

    def _step(self, cores: int | None) -> None:
        try:
            with self._topic.store.lock("embedding"):
                if self._topic.workers:
                    self._step_on_workers(self._topic.workers.count(), is_beside_crawl=cores is not None)
                else:
                    self._step_here(cores)
        except ModelError as error:
            _log.warning("%s", words_alone(error))
            self._model, self._waiting = None, _Waiting()

    def _step_on_workers(self, workers: int, is_beside_crawl: bool) -> None:
        parts = list(batches(self._waiting.take(workers * TASKS_PER_STEP * PAGES_PER_TASK), PAGES_PER_TASK))
        work = partial(self._embed_part, self._wanted, self._spare // len(parts), is_beside_crawl)
        self._spare -= sum(spread(self._topic, work, parts, needs_model=True))

    @classmethod
    def _embed_part(
        cls, wanted: int, spare: int, is_beside_crawl: bool, topic: Topic, ids: Sequence[int]
    ) -> int:
        """Embed some pages on a worker, and return how many of the `spare` chunks that took."""
        stage = cls(topic)
        stage._waiting, stage._wanted, stage._spare = _Waiting(ids), wanted, spare
        while stage._waiting:
            stage._step_here(1 if is_beside_crawl else topic.processes)
        return spare - stage._spare

    def _step_here(self, cores: int | None) -> None:
        assert self._model is not None
        size, chosen = 0, dict[Unembedded, ChosenChunks]()
        while self._waiting and size < STEP_BYTES:
            ids = deque(self._waiting.take(PAGES_AT_ONCE))
            with self._topic.store.read() as tx:
                # Another process may have done some, and the crawl may have changed others.
                lacking = tx.vectors.unembedded_among(ids, self._model.basis, self._wanted, JUDGED_CHUNKS)
                pages, records = (
                    {page.id: page for page in lacking},
                    tx.documents.read(tx.records.places(ids)),
                )
                while ids and size < STEP_BYTES:
                    if page := pages.get(ids.popleft()):
                        stored = records.get(page.id) or tx.documents.read([page.id])[page.id]
                        chosen[page] = self._choose(page, stored.document)
                        size += sum(len(text.encode()) for text in chosen[page].texts)
            self._waiting.put_back(len(ids))
        embed(self._topic, self._model, chosen, cores)

    def _choose(self, page: Unembedded, document: Document) -> ChosenChunks:
        """Choose the chunks of a page that are to be embedded, and count those that are taken from the spare."""
        if not page.kept or self._wanted == JUDGED_CHUNKS:
            return choose_chunks(document, max(JUDGED_CHUNKS, page.embedded))
        due = max(self._wanted, page.embedded)
        chosen = choose_chunks(document, max(due, self._wanted + min(self._spare, MAX_SPARE_CHUNKS)))
        self._spare -= max(0, len(chosen.texts) - due)
        return chosen

    def _index_if_due(self) -> None:
        if time.monotonic() >= self._index_at:
            update_vector_index(self._topic)
            self._index_at = time.monotonic() + INDEX_SECONDS

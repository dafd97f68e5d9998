"""A topic's `Workers` on Dask."""

import pickle
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from distributed import Client, Future, get_worker

from longline.embedding import copies
from longline.embedding.installed import EmbeddingModel, check_libraries
from longline.errors import ModelError, OutageError
from longline.logs import get_logger
from longline.messages import Message
from longline.runner.cluster import TopicSpec, close_client, open_client, translating_errors, workers_of
from longline.runtime import Part, Topic, Value

TASKS_PER_WORKER = 2  # handed out at once
CHECK_SECONDS = 5.0  # without a result, after which it checks that there still are workers
SHUN_SECONDS = 120.0  # for which a worker that cannot reach a backend gets no work, if others can

_log = get_logger(__name__)


class _LacksModel(NamedTuple):
    """A worker's answer in place of a result."""

    worker: str
    problem: Message | None  # why sending it the files would not help


class _CutOff(NamedTuple):
    """The answer of a worker that has met an outage, which may be its own."""

    worker: str
    outage: OutageError


class DaskWorkers:
    """One connection to the scheduler, which threads share. It is made when it is needed, and again if it is lost."""

    def __init__(self, topic: Topic) -> None:
        assert topic.cluster
        self._topic, self._settings = topic, topic.cluster
        self._packed = pickle.dumps(
            (TopicSpec.of(topic), topic.embedding_model)
        )  # once, since seeds may be many
        self._client: Client | None = None
        self._connecting = threading.Lock()
        self._has_warned = False
        self._shunned_until: dict[str, float] = {}

    def close(self) -> None:
        if self._client:
            close_client(self._client)

    def count(self) -> int:
        with translating_errors(self._settings):
            return len(workers_of(self._connected()))

    def map(
        self, work: Callable[[Topic, Part], Value], parts: Iterable[Part], needs_model: bool
    ) -> Iterator[Value]:
        pending, done = iter(parts), SimpleQueue[Future[Any]]()
        running: dict[Future[Any], Part] = {}

        def start(part: Part, files: object = None, **placement: Any) -> None:
            call, placement = (self._packed, work, part, needs_model, files), placement or self._placement()
            running[task := self._connected().submit(_do_part, *call, pure=False, **placement)] = part
            task.add_done_callback(done.put)

        with translating_errors(self._settings):
            for part in islice(pending, 1):
                start(part)
            for part in islice(pending, TASKS_PER_WORKER * self.count() - 1 if running else 0):
                start(part)
            while running:
                part, answer = running.pop(task := self._next(done)), task.result()
                if isinstance(answer, _CutOff):
                    self._shun(answer)
                    start(part)
                    continue
                if isinstance(answer, _LacksModel) and not answer.problem:
                    start(part, self._model_files(), workers=[answer.worker], allow_other_workers=True)
                    continue
                for following in islice(pending, 1):
                    start(following)
                yield self._do_here(work, part, answer) if isinstance(answer, _LacksModel) else answer

    def submit(self, work: Callable[..., object], *arguments: object, with_topic: bool = False) -> Any:
        call = (_call_with_topic, self._packed, work) if with_topic else (work,)
        with translating_errors(self._settings):
            return self._connected().submit(*call, *arguments, pure=False, **self._placement())

    def gather(self, handles: Sequence[Any]) -> list[Any]:
        done = SimpleQueue[Future[Any]]()
        with translating_errors(self._settings):
            for handle in handles:
                handle.add_done_callback(done.put)
            for _ in handles:
                self._next(done)
            return list(self._connected().gather(list(handles)))

    def _shun(self, answer: _CutOff) -> None:
        """Pass a worker over for a while, or raise its outage if all have met one."""
        self._shunned_until[answer.worker] = time.monotonic() + SHUN_SECONDS
        if not self._placement():
            self._shunned_until = {}
            raise answer.outage

    def _placement(self) -> dict[str, Any]:
        shunned = {worker for worker, until in list(self._shunned_until.items()) if until > time.monotonic()}
        others = shunned and set(workers_of(self._connected())) - shunned
        return {"workers": sorted(others), "allow_other_workers": True} if others else {}

    def _connected(self) -> Client:
        with self._connecting:
            if self._client is None or self._client.status != "running":
                self.close()
                self._client = open_client(self._settings)
            return self._client

    def _next(self, done: SimpleQueue[Future[Any]]) -> Future[Any]:
        client = self._connected()
        while True:
            with suppress(Empty):
                return done.get(timeout=CHECK_SECONDS)
            workers_of(client)

    def _model_files(self) -> object:
        assert self._topic.embedding_model
        [sent] = self._connected().scatter([copies.read(self._topic.embedding_model)], hash=False)
        return sent

    def _do_here(self, work: Callable[[Topic, Part], Value], part: Part, lack: _LacksModel) -> Value:
        if not self._has_warned:
            _log.warning("the worker at %s leaves its vectors to this process: %s", *lack)
        self._has_warned = True
        return work(self._topic, part)


def _do_part(
    packed: bytes,
    work: Callable[[Topic, Part], Value],
    part: Part,
    needs_model: bool,
    files: copies.ModelFiles | None,
) -> Value | _LacksModel | _CutOff:
    try:
        topic = _opened(packed)
        if needs_model and topic.embedding_model and (lack := _get_model(topic.embedding_model, files)):
            return lack
        return work(topic, part)
    except OutageError as outage:
        return _CutOff(get_worker().address, outage)


def _get_model(model: EmbeddingModel, files: copies.ModelFiles | None) -> _LacksModel | None:
    try:
        check_libraries()
    except ModelError as error:
        return _LacksModel(get_worker().address, Message.of(error))
    if files:
        copies.write(model, files)
    return None if model.folder.is_dir() else _LacksModel(get_worker().address, None)


def _call_with_topic(packed: bytes, work: Callable[..., Value], *arguments: object) -> Value:
    return work(_opened(packed), *arguments)


@lru_cache(maxsize=8)
def _opened(packed: bytes) -> Topic:
    spec, model = pickle.loads(packed)
    if model and not model.folder.is_dir():
        model = replace(
            model, folder=Path(get_worker().local_directory, "longline-models", model.folder.name)
        )
    topic: Topic = spec.open()
    return replace(topic, embedding_model=model)

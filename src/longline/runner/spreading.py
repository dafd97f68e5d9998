"""Doing a topic's work in parts: on a cluster's workers if it has any, and else in this process."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from longline.runtime import Part, Topic, Value, Workers


@contextmanager
def with_workers(topic: Topic) -> Iterator[Topic]:
    """Provide the topic with its cluster's workers, if it has a cluster."""
    if topic.workers or not topic.cluster:
        yield topic
        return
    from longline.runner.dask_workers import DaskWorkers

    with closing(DaskWorkers(topic)) as workers:
        yield replace(topic, workers=workers)


def workers_for(topic: Topic) -> Workers:
    return topic.workers or _ThisProcess(topic)


def spread(
    topic: Topic, work: Callable[[Topic, Part], Value], parts: Iterable[Part], needs_model: bool = False
) -> list[Value]:
    """Call `work` for each part, and return the results in any order. It must bear being done twice.

    If it `needs_model`, a worker is first sent the embedding model's files.
    """
    return list(workers_for(topic).map(work, parts, needs_model))


@dataclass(frozen=True, slots=True)
class _ThisProcess:
    topic: Topic

    def count(self) -> int:
        return 1

    def map(
        self, work: Callable[[Topic, Part], Value], parts: Iterable[Part], needs_model: bool
    ) -> Iterator[Value]:
        return (work(self.topic, part) for part in parts)

    def submit(self, work: Callable[..., object], *arguments: object, with_topic: bool = False) -> Any:
        return work(self.topic, *arguments) if with_topic else work(*arguments)

    def gather(self, handles: Sequence[Any]) -> list[Any]:
        return list(handles)

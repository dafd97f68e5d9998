"""Writing to one of a topic's indexes: from a cluster's workers if the index allows that, and else from here.

The caller holds the index lock.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Literal, NamedTuple
from uuid import uuid4

from longline.index.fields import Entry, IndexSchema
from longline.index.protocol import Index, SharedIndex
from longline.runner.batches import batches
from longline.runner.retry import with_retries_blocking
from longline.runner.spreading import spread
from longline.runtime import Part, Topic
from longline.store.changes import Change
from longline.store.note_names import INDEX_ROUND

PAGES_PER_TASK = 1000

IndexName = Literal["index", "row_index", "unkept_index"]


class Revision(NamedTuple):
    """What one part of the work changes in an index."""

    pages: Collection[int]  # that it is about
    outdated: Collection[int]  # the entries to take out
    entries: Iterable[Entry]


@dataclass(frozen=True, slots=True)
class IndexWriter:
    """The writer of one index. It asks a function, which may run on a worker, for each part's `Revision`."""

    topic: Topic
    name: IndexName

    @property
    def _index(self) -> Index:
        index: Index = getattr(self.topic, self.name)
        return index

    @property
    def _shared(self) -> SharedIndex | None:
        return self._index if self.topic.workers and isinstance(self._index, SharedIndex) else None

    @property
    def uses_workers(self) -> bool:
        return self._shared is not None

    def parts(self, pages: Sequence[int]) -> Iterable[Sequence[int]]:
        """Cut pages into parts for the workers. In this process they are one, since each costs a commit."""
        return batches(pages, PAGES_PER_TASK) if self._shared else [pages]

    def update(self, revise: Callable[[Topic, Part], Revision], parts: Iterable[Part]) -> None:
        if shared := self._shared:
            if any(self._send_from_workers(None, revise, parts)):
                shared.commit()
            return
        for pages, outdated, entries in (revise(self.topic, part) for part in parts):
            if pages:
                self._index.update(outdated, entries)

    def rebuild(
        self, schema: IndexSchema, fill: Callable[[Topic, Part], Revision], parts: Iterable[Part]
    ) -> None:
        if shared := self._shared:
            self._send_from_workers(generation := shared.new_generation(), fill, parts)
            shared.swap_in(generation, schema)
        else:
            self._index.rebuild(schema, chain.from_iterable(fill(self.topic, part).entries for part in parts))

    def _send_from_workers(
        self, generation: str | None, revise: Callable[[Topic, Part], Revision], parts: Iterable[Part]
    ) -> list[bool]:
        with self.topic.store.write_beside() as tx:
            tx.notes.set(f"{INDEX_ROUND} {self.name}", round_name := uuid4().hex)
        return spread(self.topic, partial(_send, self.name, generation, round_name, revise), parts)


def _send(
    name: IndexName,
    generation: str | None,
    round_name: str,
    revise: Callable[[Topic, Part], Revision],
    topic: Topic,
    part: Part,
) -> bool:
    """Send one part from a worker, and return whether it had anything to send."""
    pages, outdated, entries = revise(topic, part)

    def log_again_if_late() -> None:
        # A worker that was cut off may have put old entries over those of a later round.
        with topic.store.write_beside() as tx:
            if tx.notes.get(f"{INDEX_ROUND} {name}") != round_name:
                tx.documents.log(dict.fromkeys(pages, Change.REFRESHED))

    if pages:
        try:
            getattr(topic, name).send(generation, outdated, entries)
        finally:
            with_retries_blocking(log_again_if_late, lambda: False)
    return bool(pages)

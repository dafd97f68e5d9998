"""The stored vectors of short texts, such as links' anchors. They are a cache: any may be dropped."""

from collections.abc import Collection, Mapping

from sqlalchemy import delete, func, select

from longline.store.schema import text_vectors
from longline.store.sql import Tables, among_ids

_OWN = text_vectors.c
_BY_HASH = select(_OWN.hash, _OWN.vector).where(among_ids(_OWN.hash))


class TextVectors(Tables):
    """A topic's packed vectors, by a hash of the topic, the model and the text."""

    def get(self, hashes: Collection[int]) -> dict[int, bytes]:
        return dict(self._for_ids(_BY_HASH, hashes))

    def save(self, vectors: Mapping[int, bytes]) -> None:
        self._upsert(
            text_vectors,
            [{"hash": key, "topic": self._topic, "vector": each} for key, each in vectors.items()],
        )

    def count(self) -> int:
        return self._connection.scalar(select(func.count()).where(_OWN.topic == self._topic)) or 0

    def clear(self, apart_from: Collection[int] = ()) -> None:
        self._connection.execute(
            delete(text_vectors).where(_OWN.topic == self._topic, ~self._among(_OWN.hash, apart_from))
        )

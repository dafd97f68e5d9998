"""A topic's vector index on Solr."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import islice

from longline.index.protocol import VectorSource
from longline.index.solr.generations import XML_FOLDER, Generations
from longline.settings.backends import IndexOptions

CONFIGURATION = "longline_vectors_1"  # raise its number when its two XML files change
PAGES_PER_REQUEST = 200


class SolrVectors:
    """The `VectorIndex` in a collection of its own. Its alias says how far it has come, and for which model."""

    def __init__(self, urls: Sequence[str], options: IndexOptions, key: str) -> None:
        self._generations = Generations(urls, options, key)

    def reached(self, basis: int) -> int:
        *made_for, serial = self._generations.description() or [0]
        return int(serial) if made_for == [CONFIGURATION, basis] else 0

    def update(self, basis: int, dimensions: int, serial: int, source: VectorSource) -> None:
        after = self.reached(basis)
        self.send(generation := self.generation_for(basis, dimensions), dimensions, source(after))
        self.commit(generation, basis, serial)

    def generation_for(self, basis: int, dimensions: int) -> str:
        if self.reached(basis):
            return self._generations.alias
        schema = (XML_FOLDER / "vectors-schema.xml").read_text("utf-8").format(dimensions=dimensions)
        return self._generations.create(f"{CONFIGURATION}_{dimensions}", schema)

    def commit(self, generation: str, basis: int, serial: int) -> None:
        self._generations.write(generation, {"commit": {}})
        if generation == self._generations.alias:
            self._generations.describe([CONFIGURATION, basis, serial])
        else:
            self._generations.swap_in(generation, [CONFIGURATION, basis, serial])

    def send(self, generation: str, dimensions: int, pages: Iterable[tuple[int, bytes]]) -> None:
        """Write pages' chunks over those with the same numbers. A page that has shrunk keeps its last ones."""
        stream = iter(pages)
        while batch := list(islice(stream, PAGES_PER_REQUEST)):
            chunks = [
                {
                    "id": f"{page}-{at // dimensions}",
                    "page": str(page),
                    "vector": _numbers(packed[at : at + dimensions]),
                }
                for page, packed in batch
                for at in range(0, len(packed), dimensions)
            ]
            self._generations.write(generation, chunks)

    def nearest(self, basis: int, vector: bytes, limit: int) -> list[int]:
        if not self.reached(basis):
            return []
        found = self._generations.select(
            q=f"{{!knn f=vector topK={limit}}}{_numbers(vector)}", fl="page", rows=limit
        )
        return [int(each["page"]) for each in found["response"]["docs"]]

    def erase(self) -> None:
        self._generations.erase()


def _numbers(packed: bytes) -> list[int]:
    return array("b", packed).tolist()

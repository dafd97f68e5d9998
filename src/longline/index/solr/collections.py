"""A topic's index of documents or rows on Solr."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from itertools import islice

from longline.errors import OutageError
from longline.index.fields import Entry, IndexSchema
from longline.index.solr.generations import XML_FOLDER, Generations
from longline.index.solr.snapshot import SolrSnapshot
from longline.index.solr.translation import as_document
from longline.messages import Message
from longline.settings.backends import IndexOptions

CONFIGURATION = "longline_3"  # raise its number when its two XML files change: indexes are then built again
DOCUMENTS_PER_REQUEST = 200


class SolrIndex:
    """The `Index` on a SolrCloud, with one collection for each generation."""

    kind = "solr"

    def __init__(self, urls: Sequence[str], options: IndexOptions, key: str) -> None:
        self._generations = Generations(urls, options, key)

    def snapshot(self) -> SolrSnapshot | None:
        configuration, schema = self._generations.description() or (None, {})
        return (
            SolrSnapshot(self._generations, IndexSchema(**schema)) if configuration == CONFIGURATION else None
        )

    def update(self, changed: Collection[int], entries: Iterable[Entry]) -> None:
        self.send(None, changed, entries)
        self.commit()

    def rebuild(self, schema: IndexSchema, entries: Iterable[Entry]) -> None:
        self.send(generation := self.new_generation(), (), entries)
        self.swap_in(generation, schema)

    def send(self, generation: str | None, changed: Collection[int], entries: Iterable[Entry]) -> None:
        collection, gone, stream = generation or self._generations.alias, set(changed), iter(entries)
        while batch := list(islice(stream, DOCUMENTS_PER_REQUEST)):
            self._generations.write(collection, list(map(as_document, batch)))
            gone.difference_update(entry.id for entry in batch)
        if gone:
            self._generations.write(collection, {"delete": list(map(str, gone))})

    def commit(self) -> None:
        self._generations.write(self._generations.alias, {"commit": {}})

    def new_generation(self) -> str:
        return self._generations.create(
            CONFIGURATION, (XML_FOLDER / "documents-schema.xml").read_text("utf-8")
        )

    def swap_in(self, generation: str, schema: IndexSchema) -> None:
        self._generations.write(generation, {"commit": {}})
        self._generations.swap_in(generation, [CONFIGURATION, asdict(schema)])

    def discard_if_damaged(self) -> bool:
        return False  # Solr checks its own files, and mends a replica from another

    def erase(self) -> None:
        self._generations.erase()

    def health(self) -> Message:
        cluster = self._generations.solr.status()
        ours = {
            name: each
            for name, each in cluster["collections"].items()
            if each["configName"].startswith("longline_")
        }
        if broken := [name for name, each in ours.items() if each["health"] == "RED"]:
            raise OutageError(
                Message(
                    "solr-no-replica",
                    "the index at {url} has no live replica for a part of {collections}",
                    url=self._generations.solr.shown_url,
                    collections=broken,
                )
            )
        nodes = len(cluster["live_nodes"])
        if weak := sum(each["health"] != "GREEN" for each in ours.values()):
            return Message(
                "solr-degraded",
                "{nodes} live; replicas are down in {weak} of {total} collections",
                nodes=nodes,
                weak=weak,
                total=len(ours),
            )
        return Message("solr-healthy", "{count} live", count=nodes)

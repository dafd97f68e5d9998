"""The `move` command's work: it copies a home's embedded data into the backends that its settings name."""

import time
from contextlib import closing
from dataclasses import dataclass, field

from longline.errors import SettingsError, StoreError
from longline.indexing import indexer
from longline.indexing.vector_indexer import update_vector_index
from longline.messages import Message
from longline.runner.control import Control, Progress
from longline.runtime import Runtime, Topic
from longline.settings.home import Home
from longline.settings.topic import TopicSettings
from longline.store.moving import copy_database
from longline.store.originals import LocalOriginals, Location
from longline.store.sqlite import SqliteDatabase
from longline.store.topic import TopicStore


@dataclass(frozen=True, slots=True)
class Moved:
    """What one topic has in its new backends. Each count was checked against the store's."""

    originals: int
    documents: int


@dataclass(slots=True)
class MoveSummary:
    """What a move copied: the database's rows, and each topic's originals and documents."""

    rows: int = 0
    topics: dict[str, Moved] = field(default_factory=dict)
    stopped: bool = False


def move(runtime: Runtime, control: Control) -> MoveSummary:
    """Copy the database and the originals, and build the indexes. The embedded data is left as it is."""
    backends, names = runtime.settings.backends, runtime.home.topic_names()
    if not (backends.database or backends.originals or backends.index):
        raise SettingsError(
            Message(
                "move-no-backends",
                "{path}: name the new backends under [backends] first",
                path=runtime.home.path / "longline.toml",
            )
        )
    rows: int | None = 0
    if backends.database and runtime.embedded_database.exists():
        with (
            closing(SqliteDatabase(runtime.embedded_database)) as source,
            closing(runtime.open_database()) as target,
        ):
            for name in names:
                with TopicStore(source, name).read() as tx:
                    if tx.runs.is_crawling(time.time()):
                        raise StoreError(
                            Message(
                                "move-while-crawling",
                                "{topic} is being crawled; stop that, and the server, first",
                                topic=name,
                            )
                        )
            rows = copy_database(
                source,
                target,
                lambda *counts: control.report(Progress("copying rows", *counts)),
                control.stop.is_set,
            )
        if rows is not None:
            runtime.moved_mark.touch()
    summary = MoveSummary(rows or 0)
    for topic in map(runtime.topic, names if rows is not None else ()):
        if backends.originals:
            _copy_originals(topic, control)
        if control.stop.is_set():
            break
        control.report(Progress(f"indexing {topic.name}"))
        indexer.drain(topic)
        update_vector_index(topic)
        summary.topics[topic.name] = _verify(topic)
    for name in runtime.orphans() if backends.originals and not control.stop.is_set() else ():
        _copy_originals(runtime.topic(name, TopicSettings()), control)
    summary.stopped = control.stop.is_set()
    return summary


def _copy_originals(topic: Topic, control: Control) -> None:
    local = LocalOriginals(Home(topic.home).data / "originals" / topic.store.key)
    with topic.store.read() as tx:
        live = tx.locations.live_bytes()
    present = topic.originals.sizes()
    wanted = {
        name: size for name, size in local.sizes().items() if name in live and present.get(name) != size
    }
    for done, (name, size) in enumerate(wanted.items()):
        if control.stop.is_set():
            return
        control.report(Progress(f"copying the originals of {topic.name}", done, len(wanted)))
        topic.originals.put(name, local.read(Location(name, 0, size)))


def _verify(topic: Topic) -> Moved:
    """Count a topic's originals and documents. Raise StoreError if the backends lack any."""
    with topic.store.read() as tx:
        live, originals, kept = (
            tx.locations.live_bytes(),
            len(tx.locations.pages()),
            tx.documents.count_kept(),
        )
    sizes, index = topic.originals.sizes(), topic.index.snapshot()
    if missing := [name for name in live if sizes.get(name, 0) < live[name]]:
        raise StoreError(
            Message(
                "move-originals-missing",
                "{topic}: {count:,} files of originals are missing or cut short, such as {segment}",
                topic=topic.name,
                count=len(missing),
                segment=missing[0],
            )
        )
    if (indexed := index.size if index else 0) != kept:
        raise StoreError(
            Message(
                "move-index-incomplete",
                "{topic}: the index has {indexed:,} of {kept:,} documents; run `longline reindex {topic}`",
                topic=topic.name,
                indexed=indexed,
                kept=kept,
            )
        )
    return Moved(originals, kept)

"""The backends of a home, opened from its settings once per process."""

import errno
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from longline.embedding.installed import EmbeddingModel, usable_model
from longline.errors import DamagedOriginalError, InvalidSettingsError, SettingsError, StoreError
from longline.index.protocol import Index, VectorIndex
from longline.index.tantivy import TantivyIndex
from longline.index.usearch import UsearchIndex
from longline.messages import Message
from longline.settings.home import Home, HomeSettings
from longline.settings.secrets import Secrets
from longline.settings.topic import TopicSettings
from longline.store.database import Database
from longline.store.note_names import SIGNED_IN
from longline.store.originals import LocalOriginals, Location, Originals, missing_segment, read_record
from longline.store.sqlite import SqliteDatabase
from longline.store.topic import TopicStore, stored_names

if TYPE_CHECKING:
    from longline.store.home import HomeStore

Part = TypeVar("Part")
Value = TypeVar("Value")

MAX_DEFAULT_PROCESSES = 8  # more than one coordinating process can keep busy


class Workers(Protocol):
    """What does a topic's work in parts: a cluster's workers. A part whose worker dies is done again."""

    def count(self) -> int:
        """Return how many parts can be done at once."""

    def map(
        self, work: Callable[["Topic", Part], Value], parts: Iterable[Part], needs_model: bool
    ) -> Iterator[Value]:
        """Call `work` for each part, and yield the results in any order."""

    def submit(self, work: Callable[..., object], *arguments: object, with_topic: bool = False) -> Any:
        """Start a call, and return a handle for its result, which stays where it is made.

        Handles may stand in the arguments of later calls, also in lists.
        """

    def gather(self, handles: Sequence[Any]) -> list[Any]:
        """Wait for these results, and return them."""


@dataclass(frozen=True, slots=True)
class Topic:
    """A topic's settings at one moment, and its part of each backend."""

    name: str
    settings: TopicSettings
    home: Path  # where the files that its settings name are
    store: TopicStore
    originals: Originals
    index: Index
    row_index: Index  # it exists only once a document has a data table
    vector_index: VectorIndex  # it exists only once the home has an embedding model
    unkept_index: Index  # it exists only while some page is judged off topic
    processes: int
    zone: tzinfo | None  # the owner's; None is the machine's
    cluster: HomeSettings | None  # from which a Dask worker wires the same backends; None without Dask
    embedding_model: EmbeddingModel | None = None
    workers: Workers | None = None  # only inside `with_workers`, so that a search never waits for Dask

    def with_crawl(self, **limits: object) -> "Topic":
        """Return this topic with some `[crawl]` settings replaced for one run. None changes nothing."""
        given = {name: value for name, value in limits.items() if value is not None}
        crawl = self.settings.crawl.model_copy(update=given)
        return replace(self, settings=self.settings.model_copy(update={"crawl": crawl}))

    def discard_damaged_indexes(self) -> None:
        """Check the indexes whole. One that is damaged is built again when it is next needed."""
        for index in (self.index, self.row_index, self.unkept_index):
            index.discard_if_damaged()

    def erase_indexes(self) -> None:
        for index in (self.index, self.row_index, self.unkept_index, self.vector_index):
            index.erase()

    def is_public(self) -> bool:
        """Return whether anyone may search the topic.

        Pages from behind a login stay private even after the login is taken out of the settings.
        """
        if not self.settings.public or self.settings.publish_signed_in:
            return self.settings.public
        with self.store.read() as tx:
            return not tx.notes.get(SIGNED_IN)

    def read_original(self, page: int, location: Location) -> bytes | None:
        """Return a page's original as a compressed record, or None if it has been removed.

        It is found even if compaction has moved it since `location` was looked up. FileNotFoundError or
        DamagedOriginalError is raised after noting that the page is to be fetched again.
        """
        try:
            return read_record(self.originals, location)
        except (FileNotFoundError, DamagedOriginalError) as error:
            with self.store.write() as tx:
                if (moved := tx.locations.of_pages([page]).get(page)) == location:
                    tx.locations.note_lost([page])
            if moved != location:
                return self.read_original(page, moved) if moved else None
            if isinstance(error, FileNotFoundError):
                raise FileNotFoundError(errno.ENOENT, missing_segment(location.segment)) from None
            raise

    def today(self) -> date:
        """Return today's date in the owner's time zone."""
        return datetime.now(self.zone).date()

    def date_of(self, timestamp: float) -> str:
        """Return a time's date in the owner's time zone, as YYYY-MM-DD."""
        return datetime.fromtimestamp(timestamp, self.zone).date().isoformat()


class Runtime:
    """A home's settings and its backends, each opened when it is first needed."""

    def __init__(self, home: Home, settings: HomeSettings | None = None) -> None:
        """Use `settings`, whose secrets must be filled in already, or else load the home's own."""
        if settings is None:
            settings = home.settings()
            settings = settings.model_copy(
                update={"backends": settings.backends.with_secrets(Secrets(home.path))}
            )
        self.home = home
        self.settings = settings
        self.embedded_database = home.data / "longline.db"
        self.moved_mark = home.data / "longline.db.moved"
        self.processes = settings.processes or min(os.cpu_count() or 1, MAX_DEFAULT_PROCESSES)
        self._backends = settings.backends
        self._opening = threading.Lock()
        self._database: Database | None = None
        self._topics: dict[str, Topic] = {}

    def topic(self, name: str, settings: TopicSettings | None = None) -> Topic:
        """Return a topic with its backends, under `settings` or else those of its file."""
        settings = settings or self.home.topic(name)
        with self._opening:
            if name not in self._topics:
                self._topics[name] = self._open(name, settings)
            model = usable_model(self.home.models) if settings.meaning.enabled else None
            return replace(self._topics[name], settings=settings, embedding_model=model)

    def orphans(self) -> list[str]:
        """Return the names of the topics whose data is stored, but whose settings files are gone."""
        named = self.home.topic_names()
        return [name for name in stored_names(self.database()) if name not in named]

    def refuse_orphans_name(self, name: str) -> None:
        """Raise if a new topic of this name would take on an orphan's data, which may be private."""
        if not self.home.has_topic(name) and name in self.orphans():
            problem = Message(
                "topic-name-has-orphan-data",
                "the data of an earlier topic {name} is still stored; "
                "choose another name, put {path} back, or run `longline topic delete {name}`",
                name=name,
                path=self.home.topic_path(name),
            )
            raise InvalidSettingsError(problem, {"name": problem})

    def home_store(self) -> "HomeStore":
        from longline.store.home import HomeStore

        return HomeStore(self.database())

    def database(self) -> Database:
        """Return the database that the whole process shares."""
        with self._opening:
            return self._connect()

    def open_database(self) -> Database:
        """Open the configured database anew. The caller closes it."""
        if self._backends.database is None:
            self.home.make_data_folder()
            if not self.embedded_database.exists():
                self.moved_mark.unlink(missing_ok=True)
            elif self.moved_mark.exists():  # using it could delete originals that PostgreSQL points to
                raise StoreError(
                    Message(
                        "home-moved-to-postgresql",
                        "this home has moved to PostgreSQL; name that as backends.database in longline.toml, "
                        "or delete {path} to go back to the data from before the move",
                        path=self.moved_mark,
                    )
                )
            return SqliteDatabase(self.embedded_database)
        with cluster_clients():
            from longline.store.postgresql import PostgresDatabase

        return PostgresDatabase(self._backends.database)

    def open_originals(self, key: str) -> Originals:
        if self._backends.originals is None:
            return LocalOriginals(self.home.make_data_folder() / "originals" / key)
        with cluster_clients():
            if self._backends.originals.startswith(("hdfs://", "webhdfs://")):
                from longline.store.hdfs.originals import HdfsOriginals

                return HdfsOriginals(self._backends.originals, self._backends.originals_options, key)
            from longline.store.remote_originals import RemoteOriginals

        return RemoteOriginals(self._backends.originals, self._backends.originals_options, key)

    def open_index(self, key: str) -> Index:
        if not self._backends.index:
            return TantivyIndex(self.home.make_data_folder() / "index" / key)
        with cluster_clients():
            from longline.index.solr.collections import SolrIndex

        return SolrIndex(self._backends.index, self._backends.index_options, key)

    def open_vector_index(self, key: str) -> VectorIndex:
        if not self._backends.index:
            return UsearchIndex(self.home.make_data_folder() / "index" / key)
        with cluster_clients():
            from longline.index.solr.vectors import SolrVectors

        return SolrVectors(self._backends.index, self._backends.index_options, key)

    def _connect(self) -> Database:
        if self._database is None:
            database = self.open_database()
            if self._backends.database:
                from longline.store.moving import is_left_behind

                if is_left_behind(self.embedded_database, database):
                    database.close()
                    raise StoreError(
                        Message(
                            "home-not-moved-yet",
                            "the data in {path} is not in PostgreSQL yet; "
                            "copy it with `longline move`, or delete that file to start afresh",
                            path=self.embedded_database,
                        )
                    )
            self._database = database
        return self._database

    def _open(self, name: str, settings: TopicSettings) -> Topic:
        store = TopicStore(self._connect(), name, is_shared=bool(self._backends.workers))
        return Topic(
            name,
            settings,
            self.home.path,
            store,
            self.open_originals(store.key),
            self.open_index(store.key),
            self.open_index(f"{store.key}rows"),
            self.open_vector_index(f"{store.key}vectors"),
            self.open_index(f"{store.key}unkept"),
            self.processes,
            self.settings.timezone,
            self.settings if self._backends.workers else None,
        )

    def close(self) -> None:
        with self._opening:
            if self._database:
                self._database.close()
            self._database = None
            self._topics.clear()


@contextmanager
def cluster_clients() -> Iterator[None]:
    """Turn a failed import of a cluster's client library into an error that says what to install."""
    try:
        yield
    except ImportError as error:
        raise SettingsError(
            Message(
                "backends-need-package",
                "[backends] needs {package}: pip install 'longline[cluster]'",
                package=error.name,
            )
        ) from None

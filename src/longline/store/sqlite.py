"""The embedded database: SQLite in WAL mode."""

import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, Engine, create_engine
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.pool import QueuePool

from longline.errors import StoreError
from longline.messages import Message, about
from longline.store.migrate import stored_version, upgrade
from longline.store.schema import FORMAT_VERSION
from longline.system.busy_files import delete_file

BUSY_SECONDS = 120  # to wait for another process's write
READ_CACHE_KILOBYTES = 2000
WRITE_CACHE_KILOBYTES = 48_000  # room for all that a batch changes
CHECKPOINT_PAGES = 16_000  # a page that several batches change is then copied from the log only once
KEPT_LOG_BYTES = 2**27  # a long backup lets the log grow; it is cut back afterwards
MAPPED_BYTES = 2**31  # a search reads a thousand scattered rows; mapped, they cost no system calls
FULL_DISK_BYTES = 2**20  # with less free than this, an I/O error is put down to a full disk
SCRUB_MILLISECONDS = 2000  # to wait for open snapshots; a log that one still holds is written over later


class SqliteDatabase:
    """The `Database` in one SQLite file. Opening it migrates it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._read_engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1, pool_use_lifo=True
        )
        # Always the same connection, because a write by any other empties its cache.
        self._write_engine = create_engine(
            "sqlite://", creator=partial(self._connect, WRITE_CACHE_KILOBYTES), poolclass=QueuePool
        )
        # SQLite makes a second writer poll; this process's own threads can simply queue.
        self._writing = threading.Lock()
        with self.read() as connection:
            is_current = stored_version(connection) == FORMAT_VERSION
        if not is_current:
            self._migrate()

    def _connect(self, cache_kilobytes: int = READ_CACHE_KILOBYTES) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        # Segments are deleted, and the index moves on, once a commit returns; so it must outlast a loss of power.
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")  # or removed text stays in free pages, and in backups
        connection.execute(f"PRAGMA cache_size = -{cache_kilobytes}")
        connection.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
        connection.execute(f"PRAGMA journal_size_limit = {KEPT_LOG_BYTES}")
        connection.execute(f"PRAGMA mmap_size = {MAPPED_BYTES}")
        return connection

    def _migrate(self) -> None:
        with self.lock("migration", wait=True):
            with closing(self._connect()) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            with self.write() as writing:
                upgrade(writing, self._back_up)

    def _back_up(self, version: str) -> None:
        self.copy_to(self._path.with_name(f"{self._path.name}.format-{version}.backup"))

    def copy_to(self, path: Path) -> None:
        try:
            with closing(self._connect()) as source, closing(sqlite3.connect(path)) as target:
                source.backup(target)
        except sqlite3.DatabaseError as error:
            raise StoreError(
                Message(
                    "sqlite-copy-failed",
                    "{path} cannot be copied to {folder}: {cause}",
                    path=self._path,
                    folder=path.parent,
                    cause=error,
                )
            ) from error

    def scrub(self) -> None:
        for copy in self._path.parent.glob(f"{self._path.name}.format-*.backup*"):
            delete_file(copy)
        self.trim_log()

    def trim_log(self) -> None:
        with self._writing, closing(self._connect()) as connection:
            connection.execute(f"PRAGMA busy_timeout = {SCRUB_MILLISECONDS}")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction(self._read_engine, "BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self, part: str = "home") -> Iterator[Connection]:
        # IMMEDIATE, because a transaction that turns from reading to writing fails rather than waits.
        with self._writing, self._transaction(self._write_engine, "BEGIN IMMEDIATE") as connection:
            yield connection

    def write_beside(self, part: str, is_isolated: bool) -> AbstractContextManager[Connection]:
        return self.write()  # SQLite has one writer at a time

    @contextmanager
    def _transaction(self, engine: Engine, begin: str) -> Iterator[Connection]:
        try:
            with engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except DatabaseError as error:
            # The other subclasses, such as a broken constraint, are faults in Longline itself.
            if type(error) not in (DatabaseError, OperationalError):
                raise
            raise StoreError(about(self._path, self._cause(error.orig))) from error

    def _cause(self, error: object) -> Message:
        """Return the cause of an error. SQLite reports a disk too full for its shared memory as an I/O error."""
        is_full = "I/O error" in str(error) and shutil.disk_usage(self._path.parent).free < FULL_DISK_BYTES
        return Message("sqlite-disk-full", "the disk is full") if is_full else Message.of(error)

    @contextmanager
    def lock(self, name: str, wait: bool) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        lock = FileLock(self._path.parent / "locks" / name, thread_local=False)
        try:
            lock.acquire(blocking=wait)
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()

    def close(self) -> None:
        self._read_engine.dispose()
        self._write_engine.dispose()

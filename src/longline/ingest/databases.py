"""The `sync` command's work: it ingests the rows that the queries of a topic's databases return."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Executable,
    NullPool,
    column,
    create_engine,
    literal_column,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from longline.errors import SettingsError, UnreadableError
from longline.ingest.cells import Row, as_text
from longline.ingest.column_survey import ColumnSurvey
from longline.ingest.ingester import AddSummary, Ingester
from longline.ingest.row_batches import (
    BATCH_CHARACTERS,
    BATCH_ROWS,
    MIN_PACKED_ROWS,
    RowBatch,
    SourceStream,
    UnchangedRows,
    announce_if_large,
)
from longline.ingest.rows import RowConverter
from longline.ingest.run import run_ingest
from longline.ingest.source_listing import Known, SourceListing
from longline.ingest.spool import Spool
from longline.messages import Message
from longline.model import Decision, Outcome
from longline.pipeline.items import RefusedItem
from longline.runner.control import Control, Progress
from longline.runtime import Topic
from longline.settings.secrets import Secrets
from longline.settings.sources import DatabaseSettings
from longline.urls import fingerprint

KEYS_PER_QUERY = 500  # within every database's limit on an IN list; Oracle's is 1,000
ROWS_PER_SAMPLE = 16
ROW_FORMAT = 3  # increase it when rows are converted differently, so that every row is read again

# The drivers whose package is not named as their module is.
_PACKAGES = {
    "MySQLdb": "mysqlclient",
    "mysql": "mysql-connector-python",
    "mssql_python": "mssql-python",
    "psycopg": '"psycopg[binary]"',
    "psycopg2": "psycopg2-binary",
}
_BUFFERS = (memoryview, bytearray)
_SELECT = re.compile(r"(?:[\s(]|--[^\n]*\n|/\*.*?\*/)*+(?:select|with)\b", re.IGNORECASE | re.DOTALL)


async def sync(topic: Topic, control: Control) -> AddSummary:
    """Bring the topic's documents in line with the rows of each of its databases."""

    async def feed(ingester: Ingester) -> None:
        for database in topic.settings.databases:
            listing = SourceListing(topic, url := f"db://{database.name}")
            items = partial(_items, database, topic.home, listing)
            await ingester.take(url, items, None, is_container=True, listing=listing, is_table=True)
        await ingester.commit()

    return await run_ingest([topic], feed, lambda summary: Progress("syncing", summary.handled), control)


def _items(database: DatabaseSettings, home: Path, listing: SourceListing, _: object) -> SourceStream:
    """Yield a database's rows. A failure is reported under the database's own URL, so no row is dropped."""
    source_url = f"db://{database.name}"
    try:
        with _connect(database, home) as connection:
            yield from _Query(database, connection, listing, f"{source_url}/").items()
    except (SettingsError, UnreadableError) as error:
        reason = Message("database-not-synced", "{cause}; nothing was deleted", cause=error)
        yield RefusedItem(source_url, Decision(Outcome.UNREADABLE, reason))


@contextmanager
def _connect(database: DatabaseSettings, home: Path) -> Iterator[Connection]:
    """Open a connection whose transaction is never committed, and whose errors hold no password."""
    url: URL | None = None
    try:
        url = _url(database.url, home)
        # The rows are pulled by whichever thread is free.
        options = {"check_same_thread": False} if url.get_backend_name() == "sqlite" else {}
        with create_engine(url, poolclass=NullPool, connect_args=options).connect() as connection:
            yield connection
    except ModuleNotFoundError as error:
        module = str(error.name).partition(".")[0]
        raise UnreadableError(
            Message(
                "database-driver-missing",
                "its driver is missing: pip install {package}",
                package=_PACKAGES.get(module, module),
            )
        ) from None
    except ImportError as error:
        raise UnreadableError(
            Message("database-driver-broken", "its driver cannot be loaded: {cause}", cause=error)
        ) from None
    except (SQLAlchemyError, ValueError) as error:
        if url is None:
            raise UnreadableError(Message("database-url-invalid", "its url is not valid")) from None
        cause = " ".join(str(error.orig if isinstance(error, DBAPIError) else error).split())
        raise UnreadableError(
            Message.of(cause.replace(url.password, "***") if url.password else cause)
        ) from None


def _url(written: str, home: Path) -> URL:
    """Parse a database's URL and fill in its secrets. A SQLite file is opened read-only."""
    fill = Secrets(home).fill
    # A password is filled in after parsing, so that it needs no escaping.
    password = re.search(r"://[^/:@]*:(\$\{\w+\})@", written)
    url = make_url(fill(written.replace(f":{password[1]}@", ":x@", 1) if password else written))
    url = url.set(password=fill(password[1])) if password else url
    if url.get_backend_name() == "sqlite" and url.database and not url.query:
        if not (path := home / Path(url.database).expanduser()).is_file():
            # SQLite would create it.
            raise UnreadableError(Message("database-file-missing", "{path} does not exist", path=path))
        # SQLite takes a share's server as part of the path, and refuses it as a host.
        uri = re.sub("^file://(?!/)", "file:////", path.as_uri())
        url = url.set(database=f"{uri}?mode=ro", query={"uri": "true"})
    return url


class _Query:
    """The owner's query on an open connection, which turns its rows into items."""

    def __init__(
        self, database: DatabaseSettings, connection: Connection, listing: SourceListing, prefix: str
    ) -> None:
        self._listing = listing
        self._prefix = prefix
        self._database = database
        self._connection = connection.execution_options(yield_per=KEYS_PER_QUERY)
        # A colon is the query's own, not the start of a parameter.
        self._sql = text(database.query.strip().strip(";").replace(":", r"\:") + "\n")
        self._subquery = self._sql.columns().subquery("source")
        self._everything = select(literal_column("*")).select_from(self._subquery)  # type: ignore[var-annotated]
        self._unwrapped: Iterator[Row] | None = None
        try:
            names, _ = self._run(self._everything.where(text("1 = 0")))
        except DBAPIError:
            # SQL Server takes no ORDER BY or WITH in a subquery. Such a query is run as it is written.
            if not _SELECT.match(self._sql.text):
                raise
            self._connection.rollback()
            names, self._unwrapped = self._run(self._sql)
        unlisted = [database.changed_at] if database.changed_at else []
        self._converter = RowConverter(names, database.key, database.columns, database.fields, unlisted)
        self._key = self._converter.column(database.key)
        self._changed_at = self._converter.column(database.changed_at) if database.changed_at else None
        self._settings_hash = fingerprint(ROW_FORMAT, database.model_dump(exclude={"url"}))

    def items(self) -> SourceStream:
        """Yield the rows in batches. Raise UnreadableError if a key is empty or repeated."""
        survey, size, unchanged = ColumnSurvey(guesses_types=False), 0, 0
        # All are spooled first, as the last may decide a column's type.
        with Spool[list[object]].temporary() as wanted, Spool[list[Row]].temporary() as spool:
            if self._unwrapped or not (self._changed_at and self._listing.had_pages):
                rows = self._unwrapped or self._run(self._everything)[1]
            else:
                unchanged = self._find_changed(wanted)
                rows = chain.from_iterable(map(self._by_keys, wanted))
            for chunk in _chunks(rows):
                survey.observe(chunk)
                spool.append(chunk)
                yield from announce_if_large(chunk, size)
                size += len(chunk)
            yield UnchangedRows(unchanged)
            self._converter.adopt(survey)
            may_pack = size >= MIN_PACKED_ROWS or self._listing.has_packed_rows()
            for chunk in spool:
                yield from self._batch_of(chunk, may_pack)

    def _find_changed(self, wanted: Spool[list[object]]) -> int:
        """Put the keys of the new and changed rows in `wanted`, and return how many others there are."""
        # Each row's own time is compared. A high-water mark would miss a transaction that commits late.
        query: Executable = select(column(self._key), column(self._changed_at or "")).select_from(
            self._subquery
        )
        unchanged, keys = 0, list[object]()
        for rows in _chunks(self._run(query)[1]):
            names, ids = self._named(rows)
            is_same = list(map(_is_unchanged, self._listing.known(ids), map(self._stamp, rows)))
            self._note(list(compress(names, is_same)), list(compress(ids, is_same)))
            unchanged += sum(is_same)
            keys += (row[self._key] for row, same in zip(rows, is_same, strict=True) if not same)
            while len(keys) >= KEYS_PER_QUERY:
                wanted.append(keys[:KEYS_PER_QUERY])
                del keys[:KEYS_PER_QUERY]
        if keys:
            wanted.append(keys)
        return unchanged

    def _by_keys(self, keys: Sequence[object]) -> Iterator[Row]:
        return self._run(self._everything.where(column(self._key).in_(keys)))[1]

    def _batch_of(self, rows: list[Row], may_pack: bool) -> SourceStream:
        names, ids = self._named(rows)
        self._note(names, ids)
        self._listing.count_new(known := self._listing.known(ids))
        stamps = list(map(self._stamp, rows))
        is_wanted = [not same for same in map(_is_unchanged, known, stamps)]
        yield UnchangedRows(is_wanted.count(False))
        if any(is_wanted):
            columns: list[Any] = [
                list(compress(each, is_wanted)) for each in (names, ids, rows, stamps, known)
            ]
            yield RowBatch(self._converter, self._prefix, *columns, may_pack=may_pack)  # type: ignore[misc]

    def _named(self, rows: Sequence[Row]) -> tuple[list[str], list[int]]:
        """Return the rows' keys as text, and their ids."""
        if not all(names := [_key_text(row[self._key]) for row in rows]):
            raise UnreadableError(
                Message("database-key-empty", "its key {column} is empty in a row", column=self._key)
            )
        return names, self._listing.ids_of(self._prefix, names)

    def _note(self, names: Sequence[str], ids: Sequence[int]) -> None:
        if repeats := self._listing.note(ids, range(len(ids))):
            raise UnreadableError(
                Message(
                    "database-key-repeated",
                    "its key {column} is {key!r} in two rows",
                    column=self._key,
                    key=names[min(repeats)],
                )
            )

    def _run(self, statement: Executable) -> tuple[list[str], Iterator[Row]]:
        """Execute a statement, and return the names of its columns and its rows."""
        result = self._connection.execute(statement)
        names = list(result.keys())
        return names, (dict(zip(names, map(_plain, row), strict=True)) for row in result)

    def _stamp(self, row: Row) -> int | None:
        """Hash a row's changed-at value with the settings, so that a change to either has it read again."""
        changed_at = row[self._changed_at] if self._changed_at else None
        return None if changed_at is None else fingerprint(self._settings_hash, str(changed_at))


def _chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Yield the rows in lists of a batch's size. The length of a few rows stands for that of the next."""
    remaining, chunk, size = iter(rows), list[Row](), 0
    while few := list(islice(remaining, ROWS_PER_SAMPLE)):
        chunk += few
        size += len(few) * sum(len(value) for value in few[0].values() if isinstance(value, str | bytes))
        if len(chunk) >= BATCH_ROWS or size > BATCH_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _is_unchanged(known: Known | None, stamp: int | None) -> bool:
    return known is not None and stamp is not None and known.stamp == stamp


def _plain(value: object) -> object:
    return bytes(value) if isinstance(value, _BUFFERS) else value


def _key_text(key: object) -> str:
    return key.hex() if isinstance(key, bytes) else as_text(key)

"""The cluster's database: PostgreSQL."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Connection, create_engine, insert, inspect, select
from sqlalchemy.exc import DataError, DBAPIError, InterfaceError, OperationalError
from sqlalchemy.schema import DropSchema

from longline.errors import ConflictError, OutageError, SettingsError, StoreError
from longline.messages import Message, about
from longline.settings.backends import without_password
from longline.store.migrate import stored_version, upgrade
from longline.store.postgresql_locks import Locks
from longline.store.schema import FORMAT_VERSION, metadata
from longline.store.sql import lock_for_transaction, lock_key
from longline.store.sqlite import SqliteDatabase

COPIED_ROWS = 1000  # at a time

_CONNECTING = {
    "connect_timeout": 5,
    "client_encoding": "utf8",
    "application_name": "longline",
    # A machine that vanishes must not keep its locks, or its caller waiting, for the system's two hours.
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
_SESSION = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; SET jit = off; "
    # A table that was empty a moment ago would be scanned whole for each row of a batch.
    "SET enable_seqscan = off"
)
# A process that is frozen inside its transaction must not keep its rows and the topic's lock for ever.
_JOIN = "SET LOCAL idle_in_transaction_session_timeout = '60s'; SELECT pg_advisory_xact_lock_shared({key})"
# The snapshot must be taken after the wait for the lock, so the session waits, and a new transaction takes over.
_JOIN_ISOLATED = (
    f"SELECT pg_advisory_lock_shared({{key}}); COMMIT AND CHAIN; {_JOIN}, pg_advisory_unlock_shared({{key}})"
)
_CONFLICTS = (
    psycopg.errors.SerializationFailure,
    psycopg.errors.DeadlockDetected,
    psycopg.errors.IdleInTransactionSessionTimeout,
)


class _TextWithoutNul(StrDumperUnknown):
    """A dumper that drops NUL characters: PostgreSQL's text cannot hold one, and crawled or typed text may."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", ""))


_COPY_PREFIX = "longline_format_"


def _back_up(connection: Connection, version: str) -> None:
    """Copy the tables into a schema beside them, which the owner drops when all is well."""
    quote = connection.dialect.identifier_preparer.quote
    schema = quote(f"{_COPY_PREFIX}{version}")
    connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
    for table in map(quote, inspect(connection).get_table_names()):
        connection.exec_driver_sql(f"CREATE TABLE {schema}.{table} AS TABLE {table}")


@contextmanager
def _translating_conflicts(is_isolated: bool) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        # Another transaction may have added a row that a snapshot does not show.
        is_unseen = is_isolated and isinstance(error.orig, psycopg.errors.UniqueViolation)
        if is_unseen or isinstance(error.orig, _CONFLICTS):
            raise ConflictError(
                Message("postgresql-conflict", "the database undid a change that was in another's way")
            ) from error
        raise


class PostgresDatabase:
    """The `Database` on a PostgreSQL server. Opening it migrates it."""

    def __init__(self, url: str) -> None:
        self._url = "postgresql://" + url.partition("://")[2]
        self._shown_url = without_password(url)
        try:
            self._options = _CONNECTING | psycopg.conninfo.conninfo_to_dict(self._url)
        except psycopg.Error:
            problem = Message("postgresql-bad-url", "it is not a valid PostgreSQL address")
            raise SettingsError(about("backends.database", problem)) from None
        self._engine = create_engine(
            "postgresql+psycopg://", creator=self._connect, pool_pre_ping=True, max_overflow=-1
        )
        self._locks = Locks(self._engine)
        with self.read() as connection:
            is_current = stored_version(connection) == FORMAT_VERSION
        if not is_current:
            with self.write("migration") as connection:
                upgrade(connection, partial(_back_up, connection))

    def _connect(self) -> psycopg.Connection:
        connection = psycopg.connect(**self._options, autocommit=True)  # type: ignore[arg-type]
        connection.adapters.register_dumper(str, _TextWithoutNul)
        connection.execute(_SESSION)
        connection.autocommit = False
        return connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._translating_errors(), self._engine.connect() as connection:
            yield connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)

    @contextmanager
    def write(self, part: str = "home") -> Iterator[Connection]:
        with self._translating_errors(), self._engine.begin() as connection:
            lock_for_transaction(connection, part)
            yield connection

    @contextmanager
    def write_beside(self, part: str, is_isolated: bool) -> Iterator[Connection]:
        with self._translating_errors(is_isolated), self._engine.connect() as connection:
            if is_isolated:
                connection.execution_options(isolation_level="REPEATABLE READ")
            with connection.begin():
                connection.exec_driver_sql(
                    (_JOIN_ISOLATED if is_isolated else _JOIN).format(key=lock_key(part))
                )
                yield connection

    @contextmanager
    def lock(self, name: str, wait: bool) -> Iterator[bool]:
        with ExitStack() as held:
            with self._translating_errors():
                is_ours = held.enter_context(self._locks.hold(name, wait))
            yield is_ours

    @contextmanager
    def _translating_errors(self, is_isolated: bool = False) -> Iterator[None]:
        """Turn the driver's errors into OutageError or StoreError, unless they mean a bug."""
        try:
            with _translating_conflicts(is_isolated):
                yield
        except (OperationalError, InterfaceError, psycopg.OperationalError) as error:
            cause = " ".join(str(getattr(error, "orig", error)).partition("\n")[0].split())
            if isinstance(getattr(error, "orig", None), psycopg.errors.ProgramLimitExceeded):
                too_long = Message(
                    "postgresql-too-long",
                    "an address or name is too long for PostgreSQL ({cause})",
                    cause=cause,
                )
                raise StoreError(too_long) from error
            raise OutageError(
                Message(
                    "postgresql-unreachable",
                    "the database at {url} cannot be reached: {cause}",
                    url=self._shown_url,
                    cause=cause.rpartition("failed: ")[2],
                )
            ) from error
        except DBAPIError as error:
            if not isinstance(error, DataError) and not isinstance(
                error.orig, psycopg.errors.InsufficientPrivilege
            ):
                raise  # a fault in Longline itself
            raise StoreError(
                Message(
                    "postgresql-error",
                    "the database at {url}: {cause}",
                    url=self._shown_url,
                    cause=str(error.orig).splitlines()[0],
                )
            ) from error

    def copy_to(self, path: Path) -> None:
        with closing(SqliteDatabase(path)) as copy, copy.write() as writing, self.read() as reading:
            for table in metadata.sorted_tables:
                rows = reading.execute(select(table).execution_options(yield_per=COPIED_ROWS)).mappings()
                for batch in rows.partitions():
                    writing.execute(insert(table), list(map(dict, batch)))

    def trim_log(self) -> None:
        """Do nothing, since the server looks after its log."""

    def scrub(self) -> None:
        """Drop the copies made before migrations. The server's log and dead rows are its administrator's."""
        with self.write() as connection:
            for schema in inspect(connection).get_schema_names():
                if schema.startswith(_COPY_PREFIX):
                    connection.execute(DropSchema(schema, cascade=True))

    def close(self) -> None:
        self._engine.dispose()

"""The few statements that differ between databases, and what all of the store's tables share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any

from pydantic_core import to_json
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Subquery,
    Table,
    Text,
    bindparam,
    cast,
    column,
    func,
    literal,
    select,
    update,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from longline.store.ids import listed
from longline.store.postponed import Postponed
from longline.urls import hash63

Values = Mapping[str, Any]

ROWS_PER_INSERT = 512  # within both databases' limits on parameters
STREAMED_ROWS = 10_000  # at a time


class _Elements(FunctionElement[Any]):
    """A JSON list as a table with the column `value`."""

    inherit_cache = True


@compiles(_Elements)
def _elements_in_sqlite(element: _Elements, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_each({compiler.process(element.clauses, **options)})"


@compiles(_Elements, "postgresql")
def _elements_in_postgresql(element: _Elements, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_array_elements_text(CAST({compiler.process(element.clauses, **options)} AS json)) AS listed(value)"


def _among(key: ColumnElement[Any], values: ColumnElement[str]) -> ColumnElement[bool]:
    return key.in_(select(cast(column("value"), key.type)).select_from(_Elements(values)))


def among_ids(key: ColumnElement[Any]) -> ColumnElement[bool]:
    """Return the condition `key IN :ids`, for a statement that is built once and run by `Tables._for_ids`."""
    return _among(key, bindparam("ids", type_=Text))


def insert_into(table: Table, connection: Connection) -> sqlite.Insert:
    """Return an INSERT that can say what to do on a conflict, which both databases spell alike."""
    return _insert(table, connection.dialect.name)


def _insert(table: Table, dialect: str) -> sqlite.Insert:
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)  # type: ignore[return-value]


@cache  # building it takes longer than running it on a batch
def _upsert(table: Table, dialect: str, replaced: frozenset[str]) -> sqlite.Insert:
    statement = _insert(table, dialect)
    return statement.on_conflict_do_update(
        index_elements=table.primary_key, set_={name: statement.excluded[name] for name in replaced}
    )


def lock_key(purpose: str) -> int:
    """Return the number by which PostgreSQL knows a transaction's lock."""
    return hash63(f"turn {purpose}".encode())


def lock_for_transaction(connection: Connection, purpose: str) -> None:
    """Take a named lock until the transaction ends. SQLite needs none, since it has only one writer."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(cast(lock_key(purpose), BigInteger))))


class Statements:
    """The base of the classes that read and write some tables inside one transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def _among(self, key: ColumnElement[Any], values: Iterable[int | str]) -> ColumnElement[bool]:
        """Return `key IN values` with one parameter, so that any number of values share one statement."""
        return _among(key, literal(to_json(list(values)).decode(), Text))

    def _elements(self, values: Iterable[int | str], like: ColumnElement[Any]) -> Subquery:
        """Return the values as a table with the column `value`."""
        packed = literal(to_json(list(values)).decode(), Text)
        return (
            select(cast(column("value"), like.type).label("value")).select_from(_Elements(packed)).subquery()
        )

    def _stream(self, query: Select[int]) -> Iterator[int]:
        return chain.from_iterable(
            self._connection.scalars(query.execution_options(yield_per=STREAMED_ROWS)).partitions()
        )

    def _id_list(self, *queries: Select[int]) -> Sequence[int]:
        """Return the ids that these queries select, which may be all of a topic's."""
        return listed(chain.from_iterable(map(self._stream, queries)))

    def _insert(self, table: Table) -> sqlite.Insert:
        return insert_into(table, self._connection)

    def _upsert(self, table: Table, rows: Sequence[Values], keep: Iterable[str] = ()) -> None:
        """Insert `rows`. Where one exists, replace its given columns, apart from those in `keep`."""
        if rows:
            keys = [key.name for key in table.primary_key]
            statement = _upsert(
                table, self._connection.dialect.name, frozenset(rows[0].keys() - {*keys, *keep})
            )
            # Sorted, so that two writers take their row locks in the same order.
            self._connection.execute(statement, sorted(rows, key=itemgetter(*keys)))

    def _insert_many(self, table: Table, names: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        """Insert rows of plain values through the driver, hundreds to a statement, which is several times as fast."""
        blank = "?" if self._connection.dialect.paramstyle == "qmark" else "%s"
        one = f"({', '.join([blank] * len(names))})"
        for start in range(0, len(rows), ROWS_PER_INSERT):
            some = rows[start : start + ROWS_PER_INSERT]
            self._connection.exec_driver_sql(
                f"INSERT INTO {table.name} ({', '.join(names)}) VALUES {', '.join([one] * len(some))}",
                tuple(chain.from_iterable(some)),
            )

    def _update(self, table: Table, changes: Mapping[Any, Values]) -> None:
        """Set columns of the rows whose primary keys are the keys of `changes`."""
        [key] = table.primary_key
        alike: dict[tuple[str, ...], list[Values]] = {}
        for identity, values in sorted(changes.items()):
            alike.setdefault(tuple(values), []).append({"identity": identity, **values})
        for rows in alike.values():
            self._connection.execute(update(table).where(key == bindparam("identity")), rows)


class Tables(Statements):
    """The base of the classes that read and write one topic's rows."""

    def __init__(self, connection: Connection, topic: int) -> None:
        super().__init__(connection)
        self._topic = topic

    @property
    def _postponed(self) -> Postponed | None:
        """Return what this transaction leaves for later, or None if it has the topic to itself."""
        postponed: Postponed | None = self._connection.get_execution_options().get("postponed")
        return postponed

    def _for_ids(
        self, statement: Select[*tuple[Any, ...]], ids: Iterable[int], **others: int
    ) -> Sequence[Any]:
        """Run a statement that was built with `among_ids`, and return its rows."""
        return self._connection.execute(
            statement, {"ids": to_json(sorted(ids)).decode(), "topic": self._topic, **others}
        ).all()

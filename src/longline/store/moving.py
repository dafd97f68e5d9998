"""The copy of the embedded database into PostgreSQL. One that is cut short resumes where it stopped."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Select, Table, delete, exists, func, select, text, tuple_

from longline.errors import StoreError
from longline.messages import Message
from longline.store.database import Database
from longline.store.notes import Notes
from longline.store.schema import (
    inbox,
    jobs,
    metadata,
    notes,
    pages,
    postponed,
    reader_log,
    record_blocks,
    runs,
    topics,
    users,
    visits,
)
from longline.store.sql import insert_into
from longline.store.sqlite import SqliteDatabase
from longline.urls import fingerprint

ROWS = 1000  # copied in one transaction

_NO_TOPIC = 0
_MOVE = "move"
# Their ids come from a sequence.
_NUMBERED = (topics, runs, visits, reader_log, jobs, record_blocks, inbox, postponed)


def holds_data(connection: Connection) -> bool:
    """Return whether a database has any pages or users."""
    return any(
        connection.scalar(select(exists().select_from(table))) for table in (pages, record_blocks, users)
    )


def is_left_behind(embedded: Path, database: Database) -> bool:
    """Return whether using `database` now would miss the embedded one's data, or meet a half-done copy."""
    with database.read() as connection:
        state = Notes(connection, _NO_TOPIC).get(_MOVE)
        if state or not embedded.exists() or holds_data(connection):
            return bool(state and not state["is_done"])
    with closing(SqliteDatabase(embedded)) as source, source.read() as connection:
        return holds_data(connection)


def copy_database(
    source: Database, target: Database, report: Callable[[int, int], None], should_stop: Callable[[], bool]
) -> int | None:
    """Copy every table from `source` to `target`, and return how many rows the target was verified to have.

    Return 0 if an earlier call finished the copy, and None if `should_stop` ended this one.
    """
    with source.read() as reading:
        counts = _counts(reading)
        stamp = fingerprint(
            counts, [list(row) for row in reading.execute(_rows(notes).order_by(*notes.primary_key))]
        )
        state = _begin(target, stamp)
        if state["is_done"]:
            return 0  # the target may have been used since, so its rows cannot be compared
        for table in metadata.sorted_tables:
            key = list(table.primary_key)
            while True:
                query = _rows(table).order_by(*key).limit(ROWS)
                if last := state["last"].get(table.name):
                    query = query.where(tuple_(*key) > tuple_(*last))
                if not (rows := [dict(row) for row in reading.execute(query).mappings()]):
                    break
                if should_stop():
                    return None
                state["last"][table.name], state["rows"] = (
                    [rows[-1][column.name] for column in key],
                    state["rows"] + len(rows),
                )
                with target.write() as writing:
                    writing.execute(insert_into(table, writing), rows)
                    Notes(writing, _NO_TOPIC).set(_MOVE, state)
                report(state["rows"], sum(counts.values()))
    with target.write() as writing:
        if wrong := [
            Message(
                "move-table-rows",
                "{table}: {found:,} of {expected:,}",
                table=name,
                found=count,
                expected=counts[name],
            )
            for name, count in _counts(writing).items()
            if count != counts[name]
        ]:
            raise StoreError(
                Message(
                    "move-rows-differ",
                    "the copy does not have the rows that it should ({tables})",
                    tables=wrong,
                )
            )
        for table in _NUMBERED:
            writing.execute(
                select(func.setval(func.pg_get_serial_sequence(table.name, "id"), func.max(table.c.id)))
            )
        writing.execute(text("ANALYZE"))
        Notes(writing, _NO_TOPIC).set(_MOVE, {"is_done": True, "stamp": stamp})
    return sum(counts.values())


def _begin(target: Database, stamp: int) -> dict[str, Any]:
    """Return the state of the copy to resume, or clear the target and start a new one."""
    with target.write() as writing:
        state: dict[str, Any] | None = Notes(writing, _NO_TOPIC).get(_MOVE)
        if state and state["stamp"] == stamp:
            return state
        if state and state["is_done"]:
            raise StoreError(
                Message(
                    "move-source-changed",
                    "the embedded database has changed since it was copied to this PostgreSQL database; "
                    "name an empty one, or delete the embedded one to go on without those changes",
                )
            )
        if state is None and holds_data(writing):
            raise StoreError(
                Message(
                    "move-target-not-empty",
                    "the PostgreSQL database has data of its own already; name an empty one",
                )
            )
        # It is new, or the embedded database has been used since the copy began.
        for table in metadata.sorted_tables:
            writing.execute(delete(table))
        state = {"is_done": False, "stamp": stamp, "last": {}, "rows": 0}
        Notes(writing, _NO_TOPIC).set(_MOVE, state)
        return state


def _rows(table: Table) -> Select[Any]:
    """Select a table's rows, apart from the note of an earlier move that a cluster's backup brings along."""
    return select(table).where(notes.c.topic != _NO_TOPIC) if table is notes else select(table)


def _counts(connection: Connection) -> dict[str, int]:
    return {
        table.name: connection.scalar(select(func.count()).select_from(_rows(table).subquery())) or 0
        for table in metadata.sorted_tables
    }

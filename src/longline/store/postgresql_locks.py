"""Named locks on PostgreSQL, which keep one holder even when the server ends that holder's connection.

An advisory lock goes with its connection, and the server cannot tell a dead process from one that was cut off.
So a holder also leaves a mark in a row. Whoever finds a mark there waits `GRACE_SECONDS` for its owner to
renew it. An owner that was away for longer has lost the lock, and no more of its transactions are let through.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any
from uuid import uuid4

import psycopg
from sqlalchemy import Connection, Engine, event

from longline.errors import LostLockError
from longline.messages import Message
from longline.urls import hash63

POLL_SECONDS = 0.1  # between tries for a lock
BEAT_SECONDS = 0.5  # between a holder's checks, which also keep its connection from being idle
GRACE_SECONDS = 3.0

# A mark is a note of no topic: its holder, and a value that is new with each renewal.
_ROW = "notes.topic = 0 AND notes.key = %(row)s"
_NEW_MARK = "json_build_array(%(holder)s::text, clock_timestamp())"
_OURS = f"{_ROW} AND value ->> 0 = %(holder)s"
_READ = f"SELECT value::text FROM notes WHERE {_ROW}"
_PUT = (
    f"INSERT INTO notes (topic, key, value) VALUES (0, %(row)s, {_NEW_MARK}) ON CONFLICT (topic, key) "
    "DO UPDATE SET value = excluded.value WHERE notes.value::text = %(replaced)s RETURNING true"
)
_RENEW = f"UPDATE notes SET value = {_NEW_MARK} WHERE {_OURS} RETURNING true"
_ERASE = f"DELETE FROM notes WHERE {_OURS} RETURNING true"


class Locks:
    """The locks that this process takes through one engine."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._held: set[_Lock] = set()
        # Any thread may work under a lock, so every transaction is put to all of them.
        event.listen(engine, "begin", self._admit)
        event.listen(engine, "commit", self._admit)

    @contextmanager
    def hold(self, name: str, wait: bool) -> Iterator[bool]:
        """Keep a lock for the block, and yield whether it was got. Raise LostLockError if another takes it."""
        with closing(_Lock(self._engine, name)) as lock:
            while not (is_ours := lock.try_to_take()) and wait:
                time.sleep(POLL_SECONDS)
            try:
                if is_ours:
                    self._held.add(lock)
                    threading.Thread(target=lock.beat, name="longline-lock", daemon=True).start()
                yield is_ours
                lock.raise_if_lost()
            finally:
                self._held.discard(lock)

    def _admit(self, connection: Connection) -> None:
        try:
            for lock in list(self._held):
                lock.assure()
        except BaseException:
            connection.invalidate()  # or the pool would get it back in the middle of its transaction
            raise


class _Lock:
    """One wish for a lock, and the holding of it."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._engine, self._name = engine, name
        key = hash63(f"lock {name}".encode())
        self._names = {"key": key, "row": f"lock {key}", "holder": uuid4().hex}
        self._pooled: Any = None
        self._has_advisory_lock = self._has_mark = self._is_lost = False
        self._sure_at = 0.0  # nobody else can have the lock until `GRACE_SECONDS` after this
        self._closed = threading.Event()
        self._turn = threading.Lock()  # at the connection

    def try_to_take(self) -> bool:
        if not self._try_advisory_lock():
            return False
        if self._put_mark(None):
            return True
        left, deadline = self._run(_READ), time.monotonic() + GRACE_SECONDS
        while left and time.monotonic() < deadline and self._run(_READ) == left:
            time.sleep(POLL_SECONDS)
        if self._put_mark(left):
            return True
        self._free_advisory_lock()  # for the owner, who is alive
        return False

    def beat(self) -> None:
        while not self._closed.wait(BEAT_SECONDS) and not self._is_lost:
            with suppress(psycopg.Error):  # the holder's own next transaction reports an outage
                self._confirm()

    def assure(self) -> None:
        """Raise unless the lock will be ours for a while yet. That costs nothing while the beats get through."""
        if time.monotonic() - self._sure_at > GRACE_SECONDS / 2:
            self._confirm()
        self.raise_if_lost()

    def raise_if_lost(self) -> None:
        if self._is_lost:
            raise LostLockError(
                Message(
                    "postgresql-lock-lost",
                    "another process took over the lock {name} while this one was cut off from the database; "
                    "run the command again",
                    name=self._name,
                )
            )

    def close(self) -> None:
        self._closed.set()
        with self._turn, suppress(psycopg.Error):  # then the next holder waits out the mark
            if self._has_mark:
                self._run(_ERASE)
            if self._has_advisory_lock:
                self._free_advisory_lock()
        if self._pooled:
            self._pooled.close()

    def _confirm(self) -> None:
        """Make sure of the lock, on a new connection if the old one has been ended."""
        with self._turn:
            if self._closed.is_set() or self._is_lost:
                return
            started = time.monotonic()
            if self._has_advisory_lock:
                with suppress(psycopg.Error):
                    self._run("SELECT true")
            if not self._has_advisory_lock:
                self._try_advisory_lock()  # a waiter may have it for a moment; the mark decides
                self._is_lost = not self._run(_RENEW)
            self._sure_at = started

    def _try_advisory_lock(self) -> bool:
        self._has_advisory_lock = bool(self._run("SELECT pg_try_advisory_lock(%(key)s::bigint)"))
        return self._has_advisory_lock

    def _free_advisory_lock(self) -> None:
        self._run("SELECT pg_advisory_unlock_all()")
        self._has_advisory_lock = False

    def _put_mark(self, replaced: str | None) -> bool:
        self._sure_at = time.monotonic()
        self._has_mark = bool(self._run(_PUT, replaced=replaced))
        return self._has_mark

    def _run(self, statement: str, **values: object) -> Any:
        """Commit one statement, and return its one value, if any. After a failure, the next one connects anew."""
        self._pooled = self._pooled or self._engine.raw_connection()
        try:
            row = self._pooled.cursor().execute(statement, self._names | values).fetchone()
            self._pooled.commit()
        except BaseException:
            self._pooled.invalidate()
            self._pooled, self._has_advisory_lock = None, False
            raise
        return row and row[0]

"""The interface of a database backend."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection


class Database(Protocol):
    """A home's database, with its tables at the current format version.

    Its methods raise StoreError, or OutageError for a failure that may pass.
    """

    def read(self) -> AbstractContextManager[Connection]:
        """Open a read-only snapshot, which neither waits for writers nor holds them up."""

    def write(self, part: str = "home") -> AbstractContextManager[Connection]:
        """Open a transaction that commits if the block ends without an error.

        Keep it short: only one transaction at a time may write to each `part` of the database.
        """

    def write_beside(self, part: str, is_isolated: bool) -> AbstractContextManager[Connection]:
        """Open a transaction that keeps `write` out of a part, but may run beside others of its own kind.

        If it `is_isolated`, it reads one snapshot, and raises ConflictError where it would write a row that
        another has written since. Otherwise each statement sees all that is committed.
        """

    def lock(self, name: str, wait: bool) -> AbstractContextManager[bool]:
        """Take a named lock for the block, and yield whether it was got. With `wait`, it always is.

        The lock holds across threads and processes, and is freed when its process dies. A holder that
        loses it while cut off gets LostLockError from each transaction, until it leaves the block.
        """

    def copy_to(self, path: Path) -> None:
        """Write one snapshot as a new embedded database, while others go on writing."""

    def trim_log(self) -> None:
        """Give back the room that a large write has made the database's log take."""

    def scrub(self) -> None:
        """Erase what may still hold deleted rows: the log, and the copies that were made before migrations."""

    def close(self) -> None:
        """Close the connections. The database is not used afterwards."""

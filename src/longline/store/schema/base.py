"""What all of the tables share."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Integer,
    MetaData,
    text,
)

metadata = MetaData()
# SQLite stores a row under its key only if the key's type is spelled INTEGER.
Id = BigInteger().with_variant(Integer, "sqlite")


def only_where(condition: str) -> dict[str, Any]:
    """Return the options of a partial index.

    The migrations make these on PostgreSQL too. Naming it here would load its dialect for every command.
    """
    return {"sqlite_where": text(condition)}

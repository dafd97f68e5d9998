"""The tables that belong to no topic: jobs and accounts."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    Integer,
    Table,
    Text,
)

from longline.store.message_columns import JsonWithMessages
from longline.store.schema.base import metadata

# Work that was ordered through the server.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic_name", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("options", JSON, nullable=False),
    Column("progress", JSON, nullable=False),
    Column("result", JsonWithMessages, nullable=False),
    Column("ordered_at", Double, nullable=False),
    Column("changed_at", Double, nullable=False),
    sqlite_autoincrement=True,  # a deleted job's number must not come to mean another
)

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("password_hash", Text, nullable=False),
    Column("is_admin", Boolean, nullable=False),
    Column("topics", JSON, nullable=False),  # that a reader may search
)

# Sessions, API tokens and sign-in links. Only their hashes are stored.
keys = Table(
    "keys",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("user_name", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("made_at", Double, nullable=False),
    Column("expires_at", Double),
)

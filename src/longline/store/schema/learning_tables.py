"""The tables from which a topic learns."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from longline.store.schema.base import Id, metadata

evidence = Table(
    "evidence",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False),
    Column("saved_at", Double, nullable=False),
    Column("basis", BigInteger, nullable=False),  # a hash of the settings that it was gathered under
    Column("version", BigInteger, nullable=False),  # of the topic model that last judged it
    Column("keywords", Double, nullable=False),
    Column("brevity", Double, nullable=False),
    Column("lent", Double, nullable=False),  # the relevance that a short page's best link gives it
    Column("lender", BigInteger),
    Column("packed", LargeBinary, nullable=False),
    Index("ix_evidence_topic", "topic", "id"),
    Index("ix_evidence_saved", "topic", "saved_at", "version", "basis"),
    Index("ix_evidence_keywords", "topic", "keywords", "id"),
)

# The pages and files that the owner has marked as on or off topic.
marks = Table(
    "marks",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False, index=True),
    Column("source", Text, nullable=False),
    Column("on_topic", Boolean, nullable=False),
    Column("marked_at", Double, nullable=False),
    Column("document", LargeBinary, nullable=False),
)

# Hosts and folders that gave no page on topic. The owner may have cleared an entry.
barren = Table(
    "barren",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("entry", Text, primary_key=True),
    Column("pages", Integer, nullable=False),
    Column("cleared", Boolean, nullable=False),
)

# Suggestions that the owner has turned down. On PostgreSQL, the key is of the value's hash.
rejections = Table(
    "rejections",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("value", Text, primary_key=True),
)

# Sites that readers have suggested, until an admin answers.
proposals = Table(
    "proposals",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("note", Text, nullable=False),
    Column("at", Double, nullable=False),
)

# Searches, which have a total, and clicks, which have the page that was opened.
reader_log = Table(
    "reader_log",
    metadata,
    Column("id", Id, primary_key=True),
    Column("topic", Integer, nullable=False),
    Column("at", Double, nullable=False),
    Column("query", Text, nullable=False),
    Column("total", Integer),
    Column("opened", BigInteger),
    Index("ix_reader_log_at", "topic", "at"),
)

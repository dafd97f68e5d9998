"""The tables of documents and records, of what is derived from them, and of the change log."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
)

from longline.store.message_columns import MessageText
from longline.store.schema.base import Id, metadata, only_where

# Narrow, because every search reads a thousand of its rows.
documents = Table(
    "documents",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False),
    Column("kept", Boolean, nullable=False),  # in search: judged to be kept, and not hidden
    Column("relevance", Double, nullable=False),
    Column("own_relevance", Double, nullable=False),
    Column("pagerank", Double, nullable=False, server_default="1"),  # the average page has 1
    Column("day", Integer),  # of publication, as a date's ordinal
    Column("listed_day", Integer),  # the earliest that a list gives it
    Column("first_seen", Double, nullable=False),
    Column("duplicate_group", BigInteger, nullable=False),
    Column("anchors", Text, nullable=False),
    Column("archived", Text),  # why it is no longer what the site says, and since when
    Column("archived_at", Double),
    Column("arrival", BigInteger),  # where in the change log it first came into search, and when
    Column("arrived_at", Double),
    Column("tables", BigInteger),  # a hash of its data tables, if it has any, and when they last changed
    Column("tables_changed_at", Double),
    Column("validity", Text),  # if it is a rule whose standing is known
    Index("ix_documents_tables", "topic", **only_where("tables IS NOT NULL")),
    Index("ix_documents_topic", "topic", "id"),
    Index("ix_documents_group", "topic", "duplicate_group"),
)

contents = Table(
    "contents",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("top_words", Text, nullable=False),
    Column("card", Text, nullable=False),  # the little that the index needs of the document
    Column("document", LargeBinary, nullable=False),
    Column("analysis", LargeBinary, nullable=False),
)

# The short records of large tables, many to a block. A block is their original too.
record_blocks = Table(
    "record_blocks",
    metadata,
    Column("id", Id, primary_key=True),
    Column("topic", Integer, nullable=False, index=True),
    Column("container", BigInteger, nullable=False, index=True),
    Column("prefix", Text, nullable=False),  # of its records' URLs
    Column("size", Integer, nullable=False),  # the records that it still has
    Column("fetched_at", Double, nullable=False),
    Column("reason", MessageText, nullable=False),  # for which they are kept
    Column("basis", BigInteger, nullable=False),  # a hash of the settings by which they were judged
    Column("packed", LargeBinary, nullable=False),
    Column("is_new", Boolean, nullable=False, server_default=false()),  # as in `pages`
    sqlite_autoincrement=True,  # the change log names blocks, so a deleted one's id must not come back
)

# A record in a block has this row alone. The columns mean what they do in `pages` and `documents`.
packed_records = Table(
    "packed_records",
    metadata,
    Column("place", Id, primary_key=True, autoincrement=False),  # its block, and its slot in that
    Column("id", BigInteger, nullable=False, index=True, unique=True),
    Column("topic", Integer, nullable=False),
    Column("kept", Boolean, nullable=False),
    Column("content_hash", BigInteger),
    Column("stamp", BigInteger),
    Column("duplicate_group", BigInteger, nullable=False, index=True),
    Column("day", Integer),
    Column("relevance", Double, nullable=False),
    Column("first_seen", Double, nullable=False),
    Column("arrival", BigInteger, nullable=False),
    # These are null while it is present, and kept for its block's reason.
    Column("outcome", Text),
    Column("reason", MessageText),
    Column("problem", MessageText),
    Column("presence", Text),
    Column("absent_since", Double),
    Index("ix_packed_records_outcome", "topic", "outcome", **only_where("outcome IS NOT NULL")),
    Index("ix_packed_records_absent", "topic", "presence", **only_where("absent_since IS NOT NULL")),
)

# The vectors of a document's or a packed record's chunks. The three arrays have an entry for each.
page_vectors = Table(
    "page_vectors",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False),
    Column("basis", BigInteger, nullable=False),  # of the embedding model
    Column("source", BigInteger),  # the page's `gist` hash, or the record's content hash, at the time
    Column("embedded", Integer, nullable=False),  # how many of its chunks are
    Column("chunks", Integer, nullable=False),  # how many it has
    Column("serial", BigInteger, nullable=False),  # higher for a later row; the vector index follows it
    Column("places", LargeBinary, nullable=False),
    Column("hashes", LargeBinary, nullable=False),
    Column("vectors", LargeBinary, nullable=False),
    Index("ix_page_vectors_serial", "topic", "serial"),
)

# A page that has had a chunk with this hash, and so may have its vector.
chunk_pages = Table(
    "chunk_pages",
    metadata,
    Column("hash", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False),
    Column("page", BigInteger, nullable=False, index=True),
)

# The vectors of other texts, such as links' words, by a hash of the topic, the model and the text.
text_vectors = Table(
    "text_vectors",
    metadata,
    Column("hash", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False, index=True),
    Column("vector", LargeBinary, nullable=False),
)

# The documents that are rules, or that repeal one: what each says, and what all of them together say of it.
rule_facts = Table(
    "rule_facts",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False, index=True),
    Column("facts", JSON, nullable=False),
    Column("standing", JSON(none_as_null=True)),
)

# A long document is here as well as in `contents`.
long_texts = Table(
    "long_texts",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("size", Integer, nullable=False),  # in passages
    Column("main_size", Integer, nullable=False),
    Column("outline", LargeBinary, nullable=False),
)

passages = Table(
    "passages",
    metadata,
    Column("id", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("passage", LargeBinary, nullable=False),
    # The document's concordance has as many buckets as it has passages.
    Column("bucket", LargeBinary, nullable=False),
)

# The sketch of the first document of each group of copies, under each of its keys.
sketches = Table(
    "sketches",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("key", BigInteger, primary_key=True),
    Column("duplicate_group", BigInteger, nullable=False),
    Column("sketch", Text, nullable=False),
)

# The change log.
changes = Table(
    "changes",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("position", BigInteger, primary_key=True),
    Column("page", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("at", Double, nullable=False),
    Index("ix_changes_page", "page", "position"),
    sqlite_with_rowid=False,
)

# How far each consumer of the change log has come.
cursors = Table(
    "cursors",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("consumer", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
)

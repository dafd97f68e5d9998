"""The tables as they are now. A change here needs a step in migrations/versions."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
)

from longline.store.message_columns import JsonWithMessages, MessageText

FORMAT_VERSION = "6"

metadata = MetaData()
# SQLite stores a row under its key only if the key's type is spelled INTEGER.
Id = BigInteger().with_variant(Integer, "sqlite")


def _only_where(condition: str) -> dict[str, Any]:
    """Return the options of a partial index.

    The migrations make these on PostgreSQL too. Naming it here would load its dialect for every command.
    """
    return {"sqlite_where": text(condition)}


topics = Table(
    "topics",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    # The key is random. It names the topic's originals and index, wherever they are.
    Column("key", Text, nullable=False),
)

# Small facts about a topic's data, such as the settings that it was last brought in line with.
notes = Table(
    "notes",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", Integer, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("budget", BigInteger, nullable=False),
    Column("spent", BigInteger, nullable=False),
    # For a run on a cluster: how many share it, and until when they may go on without word from its coordinator.
    Column("crawlers", Integer, nullable=False, server_default="1"),
    Column("wanted_until", Double, nullable=False, server_default="0"),
)

# What each run saw, for its report.
visits = Table(
    "visits",
    metadata,
    Column("id", Id, primary_key=True),
    Column("run", Integer, nullable=False, index=True),
    Column("page", BigInteger, nullable=False),
    Column("at", Double, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("counted", Boolean, nullable=False),
)

# Shared by all topics: that is what keeps two crawls polite to one host.
hosts = Table(
    "hosts",
    metadata,
    Column("host", Text, primary_key=True),
    Column("last_request", Double, nullable=False),
    Column("paused_until", Double, nullable=False),
    Column("delay", Double, nullable=False),  # the Crawl-delay of its robots.txt
    Column("holder", Text, index=True),
    Column("lease_until", Double, nullable=False),
    Column("run", Integer, index=True),
    Column("reserved", Integer, nullable=False),  # of the run's budget, by the holder's claims
    Column("wanted_by", Text),
    Column("wanted_at", Double, nullable=False),
)

# The hosts that have pages waiting, so that choosing a host does not scan the frontier.
queues = Table(
    "queues",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("host", Text, primary_key=True),
    Column("best", Double, nullable=False),
    Index("ix_queues_best", "topic", "best"),
)

# Every URL that a topic has met. Those that are `waiting` make up the frontier.
pages = Table(
    "pages",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False),
    # URLs are ordered by code point on both databases.
    Column("url", Text().with_variant(Text(collation="C"), "postgresql"), nullable=False),
    Column("host", Text, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("tunnel", Integer, nullable=False),
    Column("score", Double, nullable=False),
    Column("priority", Double, nullable=False),
    Column("found_at", Double, nullable=False),
    Column("referrer", BigInteger),
    Column("anchor", Text, nullable=False),
    Column("listed_day", Integer),  # the date beside the first link to it
    Column("kind", Text, nullable=False, server_default="page"),
    Column("waiting", Boolean, nullable=False),
    Column("due_at", Double),
    Column("interval", Double),  # between fetches, as its changes so far suggest
    Column("outcome", Text, nullable=False),
    Column("reason", MessageText, nullable=False),
    Column("problem", MessageText),  # why the last fetch failed, where that left the outcome as it was
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("redirects", Integer, nullable=False, server_default="0"),
    Column("failures", Integer, nullable=False, server_default="0"),  # of any kind in a row, across runs
    Column("fetched_at", Double),
    Column("validators", Text),  # the headers that ask whether it has changed
    Column("fingerprint", BigInteger),  # set while the page has a document
    Column("gist", BigInteger),  # these three are described at model.PageHashes
    Column("likeness", BigInteger),
    Column("outline", BigInteger),
    Column("idle", Integer, nullable=False, server_default="0"),  # pages in a row up to it with its outline
    # For what was not fetched alone: the file, archive or database that it came in, which may be itself.
    # For an earlier version: its page.
    Column("container", BigInteger),
    Column("added", Boolean, nullable=False, server_default=false()),  # by the owner
    Column("stamp", BigInteger),  # a hash of a file's size and time, or of a row's changed-at column
    Column("content_hash", BigInteger),
    Column("presence", Text, nullable=False, server_default="present"),
    Column("absent_since", Double),
    Column("sign", Text),  # the last sign from its source; null if that was its content
    Column("sign_at", Double),
    Column("redirect", BigInteger),  # the page that its last answer led to
    Column("soft_error", BigInteger),  # a hash of the short text that it last showed in place of its own
    Column("lasting", BigInteger),  # the page whose temporary redirect is the only way to this one
    Column("parent", BigInteger),  # the notice that it is attached to, or the page that it is a part of
    Column("recipe", BigInteger),  # the list by whose recipe it is fetched
    # What is stored of it came from a public address, and without signing in.
    Column("is_public", Boolean, nullable=False, server_default=false()),
    # Its source began to give it after Longline had first read that source, so it is no backlog.
    Column("is_new", Boolean, nullable=False, server_default=false()),
    Index("ix_pages_absent", "topic", "presence", **_only_where("absent_since IS NOT NULL")),
    Index("ix_pages_soft_errors", "topic", "host", "soft_error", **_only_where("soft_error IS NOT NULL")),
    Index("ix_pages_holder", "container", **_only_where("container IS NOT NULL")),
    Index("ix_pages_holders", "topic", "url", **_only_where("container = id")),
    Index("ix_pages_seeds", "topic", "host", **_only_where("depth = 0")),
    # With the time, new rows go to the end of their host's entries, and not each to a block of its own.
    Index("ix_pages_outcome", "topic", "outcome", "host", "found_at"),
    Index("ix_pages_due", "topic", "due_at", **_only_where("due_at IS NOT NULL")),
)
Index(
    "ix_pages_frontier",
    pages.c.topic,
    pages.c.host,
    pages.c.priority.desc(),
    pages.c.found_at,
    **_only_where("waiting = 1"),
)

# A list is known by its first page's id or, if it has a recipe or a browser walks it, by a hash of its own.
lists = Table(
    "lists",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False, index=True),
    Column("url", Text, nullable=False),  # of the page that shows it
    Column("page", BigInteger, nullable=False, index=True),
    Column("method", Text, nullable=False),
    Column("recipe", JSON),
    Column("furthest", Integer, nullable=False),  # the highest page number that a walk has reached
    Column("is_complete", Boolean, nullable=False),  # a walk has reached its end
    Column("total", Integer),  # how many items the site says that it has
    Column("problem", MessageText),
)

list_pages = Table(
    "list_pages",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False),
    Column("list", BigInteger, nullable=False, index=True),
    Column("turn", JSON),  # what a recipe needs to ask for this page
)

list_items = Table(
    "list_items",
    metadata,
    Column("list", BigInteger, primary_key=True),
    Column("page", BigInteger, primary_key=True, index=True),
    Column("topic", Integer, nullable=False),
    Column("number", Integer, nullable=False),  # of the list's page on which it was first seen
    Column("day", Integer),
    Column("seen_at", Double, nullable=False),
    Column("record", JSON(none_as_null=True)),  # what the list's recipe needs to fetch it
)

# What the browser made of each page that it has opened.
explorations = Table(
    "explorations",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False),
    Column("pattern", Text, nullable=False),  # of its URL
    Column("at", Double, nullable=False),
    Column("scripts", BigInteger),  # a hash of the page's scripts' names; null once its recipe has broken
    Column("verdict", Text, nullable=False),
    Column("links", JSON, nullable=False),  # that only the browser finds on it
    Column("gaps", JsonWithMessages, nullable=False),
    Index("ix_explorations_pattern", "topic", "pattern"),
)

# What could not be gathered from a page when it was last fetched.
gaps = Table(
    "gaps",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False, index=True),
    Column("reasons", JsonWithMessages, nullable=False),
)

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
    Index("ix_documents_tables", "topic", **_only_where("tables IS NOT NULL")),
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
    Index("ix_packed_records_outcome", "topic", "outcome", **_only_where("outcome IS NOT NULL")),
    Index("ix_packed_records_absent", "topic", "presence", **_only_where("absent_since IS NOT NULL")),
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

# Suggestions that the owner has turned down.
rejections = Table(
    "rejections",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("value", Text, primary_key=True),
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

links = Table(
    "links",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False),
    Column("is_redirect", Boolean, nullable=False),
    Column("targets", LargeBinary, nullable=False),
    Column("words", LargeBinary, nullable=False),  # per link, the log-odds that its words give
    Column("texts", LargeBinary, nullable=False),
    Index("ix_links_topic", "topic", "is_redirect", "id"),
)

# Where each page's original lies.
records = Table(
    "records",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False),
    Column("segment", Text, nullable=False),
    Column("start", BigInteger, nullable=False),
    Column("length", BigInteger, nullable=False),
    Index("ix_records_segment", "topic", "segment", "start", "length"),
)

# A segment that no location points to is dead if it was committed. If not, its commit may be yet to come.
segments = Table(
    "segments",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("segment", Text, primary_key=True),
    Column("stray_since", Double),  # null once committed
)

# The segments that still hold a page's earlier originals, so that deleting the page can delete those too.
stale_records = Table(
    "stale_records",
    metadata,
    Column("topic", Integer, primary_key=True),
    Column("page", BigInteger, primary_key=True),
    Column("segment", Text, primary_key=True),
    Column("must_go", Boolean, nullable=False),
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

# The subscriptions of a topic's file and of its readers. Its alerts have a row too, since they share the queue.
subscriptions = Table(
    "subscriptions",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False, index=True),
    Column("origin", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("query", Text, nullable=False),
    Column("filters", JSON, nullable=False),
    Column("at", Text),  # the time of day of its digest
    Column("language", Text, nullable=False),
    Column("user_name", Text),  # these two are a reader's
    Column("channel", Text),
    Column("since", BigInteger, nullable=False),  # the change log's head when it was made
    Column("queued", BigInteger, nullable=False),  # the number of its last item in `news`
    Column("released", BigInteger, nullable=False),  # up to this number, its items wait for no digest
    Column("problem", MessageText),  # why its query cannot be run
)

# The queue: what each subscription has found. Items stay for a while once sent, so that none is found twice.
news = Table(
    "news",
    metadata,
    Column("subscription", BigInteger, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("topic", Integer, nullable=False),
    Column("page", BigInteger, index=True),
    Column("found_at", Double, nullable=False),
    Column("content", JSON, nullable=False),
)

# How far each of a subscription's addresses has come in the queue.
deliveries = Table(
    "deliveries",
    metadata,
    Column("subscription", BigInteger, primary_key=True),
    Column("address", BigInteger, primary_key=True, index=True),  # a hash, since the address is a secret
    Column("topic", Integer, nullable=False),
    Column("sent", BigInteger, nullable=False),  # the number of the last item that it has taken
    Column("sending", BigInteger, nullable=False),  # of the last in the message that was tried last
    Column("sent_at", Double),
    Column("tried_at", Double),
    Column("failures", Integer, nullable=False),  # in a row
    Column("retry_at", Double),
    Column("problem", MessageText),
)

# What a changed document said when the subscriptions last looked, so that they can say what has changed.
earlier_documents = Table(
    "earlier_documents",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("topic", Integer, nullable=False, index=True),
    Column("position", BigInteger, nullable=False),  # in the change log, of the batch that changed it last
    Column("changed_at", Double, nullable=False),
    Column("document", LargeBinary, nullable=False),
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

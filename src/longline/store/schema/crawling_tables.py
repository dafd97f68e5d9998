"""The tables of topics, runs, hosts, pages, lists, links and originals."""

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

from longline.store.message_columns import JsonWithMessages, MessageText
from longline.store.schema.base import Id, metadata, only_where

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
    Column("spent", BigInteger, nullable=False),  # apart from what `holders` still shows
    # For a run on a cluster: how many share it, and until when they may go on without word from its coordinator.
    Column("crawlers", Integer, nullable=False, server_default="1"),
    Column("wanted_until", Double, nullable=False, server_default="0"),
    Column(
        "waiting", BigInteger, nullable=False, server_default="0"
    ),  # pages, as the coordinator last counted
)

# The fetchers of all topics. Each has one lease for all of its hosts, and a part of its run's budget.
holders = Table(
    "holders",
    metadata,
    Column("holder", Text, primary_key=True),
    Column("topic", Integer, nullable=False),
    Column("run", Integer, nullable=False),
    Column("lease_until", Double, nullable=False),  # 0 once it has ended
    Column("allowance", BigInteger, nullable=False),  # with what it has spent
    Column("spent", BigInteger, nullable=False),
)

# Links and new positions for the frontier, which wait for the fetcher that writes their hosts' pages.
inbox = Table(
    "inbox",
    metadata,
    Column("id", Id, primary_key=True),
    Column("topic", Integer, nullable=False),
    Column("recipient", Text, nullable=False),
    Column("content", JsonWithMessages, nullable=False),
    Index("ix_inbox_recipient", "topic", "recipient"),
)

# What transactions that ran side by side have left to be written in order.
postponed = Table(
    "postponed",
    metadata,
    Column("id", Id, primary_key=True),
    Column("topic", Integer, nullable=False),
    Column("writes", JSON, nullable=False),
    Index("ix_postponed_topic", "topic", "id"),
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
    Index("ix_pages_absent", "topic", "presence", **only_where("absent_since IS NOT NULL")),
    Index("ix_pages_soft_errors", "topic", "host", "soft_error", **only_where("soft_error IS NOT NULL")),
    Index("ix_pages_holder", "container", **only_where("container IS NOT NULL")),
    # On PostgreSQL this is a radix tree of the URL alone, which may be too long for a B-tree.
    Index("ix_pages_holders", "topic", "url", **only_where("container = id")),
    Index("ix_pages_seeds", "topic", "host", **only_where("depth = 0")),
    # With the time, new rows go to the end of their host's entries, and not each to a block of its own.
    Index("ix_pages_outcome", "topic", "outcome", "host", "found_at"),
    Index("ix_pages_due", "topic", "due_at", **only_where("due_at IS NOT NULL")),
)
Index(
    "ix_pages_frontier",
    pages.c.topic,
    pages.c.host,
    pages.c.priority.desc(),
    pages.c.found_at,
    **only_where("waiting = 1"),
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

"""The tables of subscriptions and their queue."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from longline.store.message_columns import MessageText
from longline.store.schema.base import Id, metadata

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

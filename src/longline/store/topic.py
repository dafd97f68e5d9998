"""One topic's part of the store."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from copy import copy
from typing import Generic, TypeVar
from uuid import uuid4

from sqlalchemy import Connection, delete, exists, insert, or_, select, update

from longline.errors import ConflictError
from longline.store.absences import Absences
from longline.store.archive import Archive
from longline.store.block_writer import BlockWriter
from longline.store.budgets import Budgets
from longline.store.changes import ChangeLog
from longline.store.clock import Clock
from longline.store.copies import Copies
from longline.store.database import Database
from longline.store.documents import Documents
from longline.store.evidence import EvidenceTable
from longline.store.explorations import Explorations, Gaps
from longline.store.frontier import Frontier
from longline.store.holders import Holders
from longline.store.inbox import Inbox
from longline.store.leases import Leases
from longline.store.links import Links
from longline.store.list_members import ListMembers
from longline.store.lists import Lists
from longline.store.locations import Locations
from longline.store.long_texts import LongTexts
from longline.store.notes import Notes
from longline.store.novelties import Novelties
from longline.store.own_fields import OwnFields
from longline.store.packed_records import PackedRecords
from longline.store.pages import Pages
from longline.store.postponed import Postponed
from longline.store.query_log import QueryLog
from longline.store.queues import Queues
from longline.store.rules import Rules
from longline.store.runs import Runs
from longline.store.schema import (
    contents,
    documents,
    long_texts,
    metadata,
    pages,
    passages,
    record_blocks,
    runs,
    subscriptions,
    topics,
    visits,
)
from longline.store.settling import Settling
from longline.store.sql import lock_for_transaction
from longline.store.subscriptions import NewsQueue, Subscriptions
from longline.store.table_times import TableTimes
from longline.store.teaching import Barren, Marks, Proposals, Rejections
from longline.store.text_vectors import TextVectors
from longline.store.unkept import Unkept
from longline.store.vectors import PageVectors

T = TypeVar("T")

CONCURRENT_TRIES = 4  # then a transaction takes the topic for itself
BACKOFF_SECONDS = 0.02  # at most, before the second try


class _Lazy(Generic[T]):
    """An attribute of a transaction that is made when it is first used, since most use only a few."""

    def __init__(self, kind: Callable[[Connection, int], T]) -> None:
        self._kind = kind

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, tx: "Transaction", _: type) -> T:
        tables = vars(tx)[self._name] = self._kind(tx._connection, tx._topic)
        return tables


class Transaction:
    """All of one topic's tables, inside one transaction."""

    absences = _Lazy(Absences)
    archive = _Lazy(Archive)
    barren = _Lazy(Barren)
    blocks = _Lazy(BlockWriter)
    budgets = _Lazy(Budgets)
    changes = _Lazy(ChangeLog)
    clock = _Lazy(Clock)
    copies = _Lazy(Copies)
    documents = _Lazy(Documents)
    evidence = _Lazy(EvidenceTable)
    explorations = _Lazy(Explorations)
    frontier = _Lazy(Frontier)
    gaps = _Lazy(Gaps)
    holders = _Lazy(Holders)
    inbox = _Lazy(Inbox)
    leases = _Lazy(Leases)
    links = _Lazy(Links)
    list_members = _Lazy(ListMembers)
    lists = _Lazy(Lists)
    locations = _Lazy(Locations)
    long_texts = _Lazy(LongTexts)
    marks = _Lazy(Marks)
    news = _Lazy(NewsQueue)
    notes = _Lazy(Notes)
    novelties = _Lazy(Novelties)
    own_fields = _Lazy(OwnFields)
    pages = _Lazy(Pages)
    proposals = _Lazy(Proposals)
    query_log = _Lazy(QueryLog)
    queues = _Lazy(Queues)
    records = _Lazy(PackedRecords)
    rejections = _Lazy(Rejections)
    rules = _Lazy(Rules)
    runs = _Lazy(Runs)
    subscriptions = _Lazy(Subscriptions)
    table_times = _Lazy(TableTimes)
    text_vectors = _Lazy(TextVectors)
    unkept = _Lazy(Unkept)
    vectors = _Lazy(PageVectors)

    def __init__(self, connection: Connection, topic: int) -> None:
        self._connection, self._topic = connection, topic


class TopicStore:
    """The source of transactions and locks for one topic. Making one registers the topic if it is new."""

    def __init__(self, database: Database, name: str, is_shared: bool = False) -> None:
        """Open a topic's store. It `is_shared` if a cluster's workers write to it side by side."""
        self._database = database
        self.is_shared = is_shared
        self.id, self.key = _find_or_add(database, name)
        self._part = f"topic {self.id}"
        self._guard: Callable[[Transaction], None] = lambda _: None

    def guarded(self, check: Callable[[Transaction], None]) -> "TopicStore":
        """Return this store with a check that each transaction which writes must pass first."""
        guarded = copy(self)
        guarded._guard = check
        return guarded

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self._database.read() as connection:
            yield Transaction(connection, self.id)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Open a transaction that has the topic to itself. On a cluster, every fetcher waits for it."""
        with self._database.write(self._part) as connection:
            while self.is_shared and Settling(connection, self.id).settle_oldest():
                pass
            self._guard(tx := Transaction(connection, self.id))
            yield tx

    def write_beside(self) -> AbstractContextManager[Transaction]:
        """Open a transaction that holds up no fetcher. It is for rows that have one writer, or locks of their own."""
        return self._beside(is_isolated=False) if self.is_shared else self.write()

    def write_concurrently(self, step: Callable[[Transaction], T]) -> T:
        """Run `step` in a transaction that holds up no fetcher, and again if another has written the same rows."""
        for tries in range(CONCURRENT_TRIES if self.is_shared else 0):
            with suppress(ConflictError), self._beside(is_isolated=True) as tx:
                return step(tx)
            time.sleep(random.uniform(0, BACKOFF_SECONDS * 2**tries))
        with self.write() as tx:
            return step(tx)

    @contextmanager
    def _beside(self, is_isolated: bool) -> Iterator[Transaction]:
        with self._database.write_beside(self._part, is_isolated) as connection:
            connection.execution_options(postponed=(writes := Postponed()))
            self._guard(tx := Transaction(connection, self.id))
            yield tx
            Settling(connection, self.id).save(writes)

    def settle(self) -> None:
        """Carry out the postponed writes. Until then, the change log and the queues lack their entries."""
        with self._database.read() as connection:
            is_due = Settling(connection, self.id).is_due()
        while is_due:
            with suppress(ConflictError), self._database.write_beside(self._part, False) as connection:
                lock_for_transaction(connection, f"settling {self.id}")
                is_due = Settling(connection, self.id).settle_oldest()

    def erase(self) -> None:
        """Delete all of the topic's rows but its name's, so that a new topic of that name gets its id."""
        with self._database.write(self._part) as connection:
            of_documents = [(table.c.id, documents) for table in (contents, long_texts, passages)]
            for column, owner in (*of_documents, (visits.c.run, runs)):
                connection.execute(
                    delete(column.table).where(column.in_(select(owner.c.id).where(owner.c.topic == self.id)))
                )
            for table in (table for table in metadata.sorted_tables if "topic" in table.c):
                connection.execute(delete(table).where(table.c.topic == self.id))

    def trim_log(self) -> None:
        self._database.trim_log()

    def scrub(self) -> None:
        """Erase the database's log and old copies, which may still hold deleted rows."""
        self._database.scrub()

    def lock(self, purpose: str, wait: bool = True) -> AbstractContextManager[bool]:
        """Take one of the topic's locks for the block, and yield whether it was got."""
        return self._database.lock(f"{purpose}-{self.id}", wait)

    def lock_for_all_topics(self, purpose: str, wait: bool = True) -> AbstractContextManager[bool]:
        return self._database.lock(purpose, wait)


def stored_names(database: Database) -> list[str]:
    """Return the names of the topics that have data, whether or not their settings files exist."""
    has_data = (exists().where(table.c.topic == topics.c.id) for table in (pages, record_blocks))
    query = select(topics.c.name).where(or_(*has_data))
    with database.read() as connection:
        return sorted(connection.scalars(query))


def subscribed_names(database: Database) -> list[str]:
    """Return the names of the topics that have subscriptions or alerts."""
    with database.read() as connection:
        return sorted(
            connection.scalars(select(topics.c.name).where(topics.c.id.in_(select(subscriptions.c.topic))))
        )


def renew_keys(database: Database) -> dict[str, str]:
    """Give each topic a new key for its originals and its index, and return the new keys by the old."""
    with database.write() as connection:
        renewed = {old: _new_key() for old in connection.scalars(select(topics.c.key))}
        for old, new in renewed.items():
            connection.execute(update(topics).where(topics.c.key == old).values(key=new))
    return renewed


def _new_key() -> str:
    return uuid4().hex[:12]


def _find_or_add(database: Database, name: str) -> tuple[int, str]:
    query = select(topics.c.id, topics.c.key).where(topics.c.name == name)
    with database.read() as connection:
        known = connection.execute(query).first()
    if known is None:
        with database.write() as connection:
            add = insert(topics).values(name=name, key=_new_key()).returning(topics.c.id, topics.c.key)
            known = connection.execute(query).first() or connection.execute(add).one()
    return known[0], known[1]

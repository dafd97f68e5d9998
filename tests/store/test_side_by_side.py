"""Transactions of one topic that run at the same time, on a real PostgreSQL."""

import threading
import time
from contextlib import closing

import pytest

from longline.errors import LostLeaseError
from longline.focus.policy import FrontierPolicy
from longline.messages import Message
from longline.model import Decision, Outcome, ScoredLink
from longline.runner.control import start_thread
from longline.settings.topic import TopicSettings
from longline.store.changes import Change
from longline.store.frontier import Move
from longline.store.holders import LEASE_SECONDS, new_holder
from longline.store.offers import Offer
from longline.store.postgresql import PostgresDatabase
from longline.store.topic import TopicStore
from tests.support.postgresql import empty_database
from tests.support.sites import PATIENCE, wait_until

pytestmark = pytest.mark.postgresql

POLICY = FrontierPolicy(TopicSettings())


@pytest.fixture
def database(postgresql):
    with closing(PostgresDatabase(empty_database(postgresql))) as opened:
        yield opened


@pytest.fixture
def store(database):
    return TopicStore(database, "ports", is_shared=True)


@pytest.fixture
def fetchers(store):
    """Two holders in one run, of the hosts "a" and "b"."""
    names, now = [new_holder(), new_holder()], time.time()
    with store.write() as tx:
        run = tx.runs.start(100, now)
        for name, host in zip(names, "ab", strict=True):
            tx.holders.add(name, run, now)
            tx.leases.take([host], name, now)
    return names


def logged(store):
    store.settle()
    with store.read() as tx:
        return [(each.position, each.page) for each in tx.changes.read(0, 100)]


def is_anyone_waiting(database):
    with database.read() as connection:
        return connection.exec_driver_sql("SELECT count(*) FROM pg_locks WHERE NOT granted").scalar()


def test_eight_commits_overlap_and_each_is_logged_once(store):
    all_inside = threading.Barrier(8)

    def commit(page):
        def step(tx):
            tx.documents.log({page: Change.CHANGED})
            all_inside.wait(PATIENCE)

        return start_thread(lambda: store.write_concurrently(step))

    for each in [commit(page) for page in range(8)]:
        each.result()
    positions, pages = zip(*logged(store), strict=True)
    assert (positions, sorted(pages)) == (tuple(range(1, 9)), list(range(8)))


def test_a_commit_that_lands_late_comes_after_what_consumers_have_read(store):
    with store.write_beside() as slow:
        slow.changes.append({1: Change.CHANGED})
        store.write_concurrently(lambda tx: tx.changes.append({2: Change.CHANGED}))
        assert logged(store) == [(1, 2)]
    assert logged(store) == [(1, 2), (2, 1)]


def test_writers_of_one_row_lose_nothing_and_log_nothing_twice(store):
    def count(tx):
        tx.notes.set("count", number := (tx.notes.get("count") or 0) + 1)
        tx.changes.append({number: Change.CHANGED})

    for each in [
        start_thread(lambda: [store.write_concurrently(count) for _ in range(10)]) for _ in range(6)
    ]:
        each.result()
    assert logged(store) == [(number, number) for number in range(1, 61)]


def test_a_commit_that_has_waited_for_the_owner_sees_what_the_owner_did(database, store):
    with store.write() as tx:
        tx.notes.set("removed", True)
        waiting = start_thread(lambda: store.write_concurrently(lambda tx: tx.notes.get("removed")))
        wait_until(lambda: is_anyone_waiting(database))
    assert waiting.result(PATIENCE) is True


def test_a_lease_is_not_taken_in_the_middle_of_a_commit_and_is_gone_once_taken(store, fetchers):
    (slow, other), late = fetchers, time.time() + LEASE_SECONDS + 1

    def take():
        with store.write_beside() as tx:
            return list(tx.leases.take(["a"], other, late))

    guarded = store.guarded(lambda tx: tx.holders.renew(slow, time.time()))
    assert guarded.write_concurrently(lambda _: take()) == []
    late += LEASE_SECONDS
    assert take() == ["a"]
    with pytest.raises(LostLeaseError):
        guarded.write_concurrently(lambda tx: tx.changes.append({1: Change.CHANGED}))
    assert logged(store) == []


def test_links_and_moves_reach_a_host_through_its_holder_or_whoever_is_left(store, fetchers):
    def as_writer(name, step):
        def write(tx):
            tx.frontier.writer = name
            step(tx)

        store.write_concurrently(write)
        with store.read() as tx:
            return {key: (row.depth, row.score, row.reason) for key, row in tx.pages.get([1, 2, 3]).items()}

    first, second = fetchers
    refusal = Decision(Outcome.EXCLUDED, Message("redirect-to", "it redirects to {url}", url="x"))
    links = [ScoredLink(1, "http://a/", "", 0.5, None), ScoredLink(2, "http://b/", "", 0.5, None)]
    offer = Offer(None, 3, 0, [*links, ScoredLink(3, "http://b/no", "", 0.5, refusal)])
    assert list(as_writer(first, lambda tx: tx.frontier.offer([offer], POLICY, at_once=()))) == [1]
    assert list(as_writer(first, lambda tx: tx.frontier.deliver(POLICY))) == [1]
    delivered = as_writer(second, lambda tx: tx.frontier.deliver(POLICY))
    assert delivered[3][2].code == "redirect-to" and delivered[2][:2] == (3, 0.5)

    moves = [Move(2, 1, 0, None), Move(2, 3, 0, 0.25)]
    assert as_writer(None, lambda tx: tx.frontier.move(moves, POLICY)) == delivered
    with store.write() as tx:
        tx.leases.release_all(second, time.time())
        assert tx.queues.is_work_left(["a", "b"])
    assert as_writer(first, lambda tx: tx.frontier.deliver(POLICY))[2][:2] == (1, 0.25)
    with store.write() as tx:
        assert sorted(tx.queues.best_hosts(9, ())) == ["a", "b"] and not tx.queues.is_work_left(["a", "b"])


def test_allowances_never_pass_the_budget_and_come_back_when_unused(store, fetchers):
    def cover(name, needed):
        with store.write_beside() as tx:
            return tx.budgets.cover(1, name, needed, tx.budgets.get(1, name), 2)

    first, second = fetchers
    assert (cover(first, 8), cover(second, 100)) == (8, 80)  # the first has a block ahead
    assert (cover(first, 8), cover(second, 100)) == (8, 92)
    with store.write() as tx:
        tx.budgets.spend(first, 3)
        tx.holders.end(first)
    assert cover(second, 100) == 97
    with store.write() as tx:
        tx.runs.end(1, time.time())
        assert tx.runs.get(1).spent == 3

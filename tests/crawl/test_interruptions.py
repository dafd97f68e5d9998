"""Crawls that are stopped, are killed or lose a lease, and then resume."""

import asyncio
import threading
import time
from collections import Counter

import pytest

from longline.crawl.commit import Visit
from longline.crawl.inject import inject
from longline.crawl.revisits import RevisitPolicy
from longline.crawl.scheduler import ClaimLimits, Scheduler
from longline.errors import LostLeaseError
from longline.messages import Message
from longline.model import Decision, Outcome
from longline.pipeline.processor import UnreadablePage
from longline.store.holders import LEASE_SECONDS, new_holder
from longline.store.leases import Pace
from tests.support.sites import PATIENCE, page, wait_until
from tests.support.systems import press_ctrl_c

SIZE = 120


@pytest.fixture
def site(harbour, serve):
    site = serve(
        {"/": page("Home", links=[f"/{n}" for n in range(SIZE)]), "*": lambda r: page(r.path, "berth")}
    )
    harbour.write(site.url, crawl={"delay": 0.03})
    return site


def test_ctrl_c_stops_cleanly_and_the_same_command_resumes(harbour, site):
    with harbour.start("crawl", "ports") as process:
        wait_until(lambda: len(site.fetched) > 10)
        press_ctrl_c(process)
        output, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, "resumes" in output, "Traceback" in errors) == (130, True, False)
    assert 10 <= harbour.search("ports", "berth").total == len(site.fetched) - 1 < SIZE
    assert harbour.command("crawl", "ports").returncode == 0
    assert set(Counter(site.fetched).values()) == {1}
    assert harbour.search("ports", "berth").total == SIZE


def test_a_killed_crawl_needs_no_repair(harbour, site):
    for fetched in (5, 40, 80):
        with harbour.start("crawl", "ports") as process:
            wait_until(lambda: len(site.fetched) > fetched)  # noqa: B023
            process.kill()
    assert not harbour.status("ports").crawling
    assert harbour.crawl("ports").kept == SIZE + 1
    assert harbour.search("ports", "berth").total == SIZE
    assert harbour.reindex("ports").read == SIZE + 1


def test_it_runs_and_stops_inside_an_event_loop(harbour, site):
    stop = threading.Event()

    async def notebook_cell():
        return harbour.crawl("ports", progress=lambda now: now.done > 3 and stop.set(), stop=stop)

    summary = asyncio.run(notebook_cell())
    assert summary.stopped and summary.kept + summary.waiting == SIZE + 1


def test_a_live_holder_keeps_its_host_until_the_lease_ends(harbour, site):
    store, first, second, now = harbour.opened().store, new_holder(), new_holder(), time.time()
    with store.write() as tx:
        tx.holders.add(first, 1, now), tx.holders.add(second, 2, now)
        assert tx.leases.take(["a"], first, now) == {"a": Pace()}
        assert tx.leases.take(["a"], second, now + 1) == {}
        assert tx.leases.held(first, now + 1) == {"a": True}  # and learns that it is wanted
        tx.leases.release({"a": Pace(now)})
        assert tx.leases.take(["a"], first, now + 2) == {}  # the other is first in line
        assert tx.leases.take(["a"], second, now + 2) == {"a": Pace(now)}
        assert list(tx.leases.take(["a"], first, now + 3 + LEASE_SECONDS)) == ["a"]


def test_results_of_a_lost_lease_are_not_committed(harbour, site):
    topic = harbour.opened()
    inject(topic, refresh=False)
    with topic.store.write() as tx:
        run = tx.runs.start(10, time.time())
    scheduler = Scheduler(topic, run, RevisitPolicy(topic.settings.freshness))
    scheduler.open()
    [claim] = scheduler.claim({}, ClaimLimits(0, [], False)).claims
    with topic.store.write() as tx:
        tx.leases.take([site.host], new_holder(), time.time() + LEASE_SECONDS + 1)
    late = UnreadablePage(Decision(Outcome.UNSUPPORTED, Message.of("late")), None)
    with pytest.raises(LostLeaseError):
        scheduler.commit([Visit(claim, late)], lambda: False)
    with pytest.raises(LostLeaseError), scheduler.topic_under_lease().store.write():
        pass  # as for an archive's members
    assert harbour.outcome(site.url) == "queued"

"""A watched topic that has nothing to do costs a server no process."""

import psutil
import pytest

from longline.crawl.sleep import Sleep
from longline.messages import Message
from longline.service.job_queue import JobQueue, sleep_of
from tests.support.serving import serving
from tests.support.sites import page, wait_until


def job_processes(harbour):
    found = psutil.process_iter(["cmdline"])
    return [
        each
        for each in found
        if {"longline.service.job", str(harbour.home.path)} <= set(each.info["cmdline"] or ())
    ]


def asleep(harbour, after=None):
    """Wait until the watch is in a sleep other than `after`, and its process has ended."""

    def new_sleep():
        sleeps = [sleep_of(job) for job in JobQueue(harbour).of_topic("ports")]
        return next((each for each in sleeps if each and each != after and not job_processes(harbour)), None)

    return wait_until(new_sleep)


@pytest.fixture
def site(harbour, serve):
    site = serve({"/": page("Home"), "/tides": page("Tides")})
    harbour.write(site.url, schedule={"watch": True})
    return site


def make_due(harbour):
    with harbour.runtime.topic("ports").store.write() as tx:
        tx.pages.update({each: {"due_at": 1.0} for each in tx.pages.visited()})


def test_a_watch_sleeps_until_a_page_is_due_and_through_a_restart(harbour, site, skip_hours):
    with serving(harbour):
        first = asleep(harbour)
    assert site.fetched.count("/") == 1
    with serving(harbour):
        assert not first.has_work(harbour.runtime.topic("ports"))
        site.pages["/"] = page("Home", links=["/tides"])
        make_due(harbour), skip_hours(first.pause / 3600)
        asleep(harbour, after=first)
    assert site.fetched.count("/") == 2 and harbour.kept() == ["/", "/tides"]
    assert len(JobQueue(harbour).of_topic("ports")) == 1


def test_changed_settings_wake_a_watch_at_once_and_can_end_it(harbour, site):
    with serving(harbour):
        first = asleep(harbour)
        harbour.write(site.url, f"{site.url}/tides", schedule={"watch": True})
        asleep(harbour, after=first)
        assert harbour.kept() == ["/", "/tides"]
        make_due(harbour), harbour.write(site.url, f"{site.url}/tides")
        wait_until(lambda: [job.state for job in JobQueue(harbour).of_topic("ports")] == ["done"])
    assert site.fetched.count("/") == 1


def test_a_mistake_in_a_sleepers_file_is_named_and_its_last_valid_settings_hold(harbour, site):
    with serving(harbour):
        asleep(harbour), make_due(harbour)
        harbour.home.topic_path("ports").write_text("seeds = [")
        [job] = wait_until(
            lambda: [each for each in JobQueue(harbour).of_topic("ports") if each.result["warnings"]]
        )
        assert job.state == "running" and "not valid TOML" in job.result["warnings"][0]
        wait_until(lambda: site.fetched.count("/") == 2)


def test_a_host_that_was_given_up_wakes_no_one_before_its_rest_is_over(harbour, site, skip_hours):
    harbour.crawl("ports")
    topic = harbour.runtime.topic("ports")
    with topic.store.write() as tx:
        rows = tx.pages.get(tx.pages.visited()).values()
        tx.frontier.requeue({row: {} for row in rows})
    awake = Sleep.of(topic, 60, 0, {})
    rests = {row.host: (Message.of("it is down"), awake.since + 600) for row in rows}
    resting = Sleep.from_json(awake._replace(resting=rests).to_json())
    assert awake.has_work(topic) and not resting.has_work(topic)
    skip_hours(0.2)
    assert resting.has_work(topic)

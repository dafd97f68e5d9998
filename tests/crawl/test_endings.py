"""Every run ends, asks for each URL a bounded number of times, and starves no list."""

import threading
from collections import Counter
from functools import partial
from itertools import count

from longline.crawl import scheduler
from longline.crawl.inject import inject
from longline.learning.learner import Learner
from longline.model import Outcome
from longline.runner.control import start_thread
from tests.support.notices import notices, searchable
from tests.support.prose import KEYWORDS, on_topic
from tests.support.sites import PATIENCE, Reply, page, wait_until


def test_a_link_that_the_last_verdicts_open_is_fetched_once(harbour, serve, monkeypatch):
    site = serve({"/": on_topic(0), "/late": on_topic(1)})
    judge_all = Learner.judge_all

    def judge_and_open_a_link(learner, **options):
        judge_all(learner, **options)
        if site.fetched == ["/"]:
            harbour.write(site.url, f"{site.url}/late", name="ports", keywords=KEYWORDS)
            inject(harbour.opened(), refresh=False)
            harbour.write(site.url, keywords=KEYWORDS)

    monkeypatch.setattr(Learner, "judge_all", judge_and_open_a_link)
    harbour.write(site.url, keywords=KEYWORDS)
    stop = threading.Event()
    crawling = start_thread(lambda: harbour.crawl("ports", stop=stop))
    wait_until(lambda: crawling.done() or len(site.fetched) > 5)
    stop.set()
    assert not crawling.result(PATIENCE).stopped and site.fetched == ["/", "/late"]


def test_a_page_whose_answer_is_never_stored_is_given_up(harbour, serve, monkeypatch):
    site, commit = serve(notices(2)), scheduler.Scheduler.commit

    def commit_without_the_lease(self, visits, should_stop):
        if any(visit.page.url.endswith("/n/1") and visit.original for visit in visits):
            commit(self, [visit for visit in visits if not visit.page.url.endswith("/n/1")], should_stop)
            with harbour.opened().store.write() as tx:
                tx.holders.end(None)
        return commit(self, visits, should_stop)

    monkeypatch.setattr(scheduler.Scheduler, "commit", commit_without_the_lease)
    harbour.run(site.url)
    assert max(Counter(site.fetched).values()) == scheduler.MAX_UNCOMMITTED_REQUESTS
    assert harbour.outcome(f"{site.url}/n/1") is Outcome.UNREACHABLE


def test_a_long_crawl_delay_is_waited_out(harbour, serve, skip_hours, monkeypatch):
    monkeypatch.setattr("longline.crawl.crawler.STOP_SECONDS", 10)  # for a worker to start on a busy machine

    def requests():
        return [each for each in site.requests if each.path != "/robots.txt"]

    robots = Reply("User-agent: *\nCrawl-delay: 125", content_type="text/plain")
    site = serve(notices(2) | {"/robots.txt": robots})
    harbour.write(site.url)
    for requested in range(1, 5):  # the sitemap has one too
        crawling = start_thread(partial(harbour.crawl, "ports", stop=(stop := threading.Event())))
        wait_until(lambda requested=requested: len(requests()) >= requested)
        stop.set(), crawling.result(PATIENCE)
        assert len(requests()) == requested
        skip_hours(126 / 3600)
    assert searchable(harbour) == [0, 1]


def watching(harbour):
    runs, stop = [], threading.Event()
    return runs, stop, start_thread(lambda: harbour.watch("ports", on_run=runs.append, stop=stop))


def test_lists_that_come_due_faster_than_a_host_allows_take_turns(harbour, serve):
    ticks = count()
    site = serve({"/a": page("封航"), "*": lambda asked: page(asked.path, f"Board {next(ticks)}", ["/a"])})
    seeds = [f"/list/{number}" for number in range(30)]
    harbour.write(*(site.url + seed for seed in seeds), crawl={"delay": 0.1}, freshness={"max_interval": 1})
    runs, stop, watch = watching(harbour)
    try:
        wait_until(lambda: runs and all(site.fetched.count(seed) >= 2 for seed in seeds))
        assert "/a" in site.fetched
    finally:
        stop.set(), watch.result(PATIENCE)


def test_an_exclusion_acts_on_a_crawl_that_is_under_way(harbour, serve):
    site = serve(notices(2000))
    harbour.write(site.url, crawl={"delay": 0.05})
    stop = threading.Event()
    crawling = start_thread(lambda: harbour.crawl("ports", stop=stop))
    try:
        wait_until(lambda: searchable(harbour))
        harbour.write(site.url, crawl={"delay": 0.05, "exclude": ["/n/"]})
        assert not crawling.result(PATIENCE).stopped
    finally:
        stop.set()
    assert len(site.fetched) < 600 and searchable(harbour) == []

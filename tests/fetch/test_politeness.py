import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from longline.errors import SeedError
from longline.fetch.pacing import HostRestingError, Pacer
from longline.fetch.proxy import Proxies
from tests.support.sites import PATIENCE, Reply, in_turn, page, redirect, wait_until

# A server thread may note a request late, which makes the next gap look short.
JITTER = 0.08


def hub(count):
    return {"/": page("Home", links=[f"/{n}" for n in range(count)]), "*": lambda asked: page(asked.path)}


def test_the_longest_rule_wins(harbour, serve):
    rules = "\ufeffUser-agent: *\nDisallow: /\nAllow: /news/\nDisallow: /news/*.php$\n\nUser-agent: crawler\nAllow: /\n"
    index = page("News", links=["/news/a", "/news/b.php", "/staff"])
    site = serve({"/robots.txt": rules, "/news/": index, "*": page("Other")})
    summary = harbour.run(f"{site.url}/news/")
    assert (site.fetched, summary.fetched) == (["/news/", "/news/a"], 2)
    assert harbour.outcome(f"{site.url}/staff") == "robots-denied"
    assert [request.path for request in site.requests].count("/robots.txt") == 1


def test_rules_for_longline_behind_a_redirect_count(harbour, serve):
    rules = "User-agent: *\nAllow: /\n\nUser-agent: LongLine\nDisallow: /\n"
    site = serve({"/robots.txt": redirect("/rules"), "/rules": rules, "/": page("Home")})
    assert "robots.txt forbids" in harbour.run(site.url).why_nothing_kept
    assert site.fetched == ["/rules"]


def test_a_4xx_for_robots_txt_allows_all(harbour, serve):
    assert harbour.run(serve({"/robots.txt": Reply(status=403), "/": page("Home")}).url).kept == 1


def test_a_5xx_for_robots_txt_allows_nothing_for_now(harbour, serve):
    site = serve({"/robots.txt": Reply(status=500), "/": page("Home")})
    with pytest.raises(SeedError, match=r"robots\.txt the server answered 500"):
        harbour.run(site.url)
    assert site.fetched == []
    del site.pages["/robots.txt"]
    assert harbour.crawl("ports").kept == 1


@pytest.mark.parametrize(("delay", "rules"), [(0.3, ""), (0.01, "User-agent: *\nCrawl-delay: 0.3")])
def test_requests_to_a_host_are_spaced(harbour, serve, delay, rules):
    site = serve({**hub(3), "/robots.txt": rules, "/0": redirect("/moved")})
    harbour.run(site.url, crawl={"delay": delay, "connections": 4})
    assert len(site.requests) == 7
    assert min(site.gaps) > 0.3 - JITTER


def test_the_spacing_holds_across_topics(harbour, serve):
    site = serve(hub(2))
    for name in "ab":
        harbour.write(site.url, name=name, crawl={"delay": 0.3})
    with ThreadPoolExecutor() as pool:
        assert [summary.kept for summary in pool.map(harbour.crawl, "ab")] == [3, 3]
    assert min(site.gaps) > 0.3 - JITTER


def test_connections_to_a_host_are_limited(harbour, serve):
    inside, most = set(), []

    def answer(asked):
        inside.add(asked.path)
        time.sleep(0.05)
        most.append(len(inside))
        inside.remove(asked.path)
        return page(asked.path)

    harbour.run(serve({**hub(40), "*": answer}).url, crawl={"connections": 3})
    assert max(most) == 3


@pytest.mark.parametrize(("status", "as_date"), [(429, False), (503, True)])
def test_retry_after_pauses_the_host_and_the_page_is_retried(harbour, serve, status, as_date):
    replies = in_turn(
        lambda: Reply(
            status=status,
            headers={"Retry-After": formatdate(time.time() + 3, usegmt=True) if as_date else "2"},
        ),
        lambda: page("At last"),
    )
    site = serve({**hub(2), "/0": lambda asked: replies(asked)()})
    summary = harbour.run(site.url, crawl={"connections": 1})
    assert (summary.kept, summary.fetched, site.fetched.count("/0")) == (3, 3, 2)
    assert site.gaps[3] > 2 - JITTER


def test_a_long_retry_after_ends_the_run_and_binds_the_next(harbour, serve):
    site = serve({**hub(3), "/0": Reply(status=429, headers={"Retry-After": "3600"})})
    summary = harbour.run(site.url, crawl={"connections": 1})
    assert (summary.waiting, list(summary.resting_hosts)) == (3, [site.host])
    harbour.crawl("ports")
    assert site.fetched == ["/", "/0"]


def test_a_stalled_host_delays_only_itself(harbour, serve):
    release = threading.Event()
    stalled = serve({"/": lambda _: release.wait(PATIENCE) and page("Slow")})
    quick = serve(hub(30))
    harbour.write(stalled.url, quick.url)
    with ThreadPoolExecutor() as pool:
        crawl = pool.submit(harbour.crawl, "ports")
        wait_until(lambda: harbour.status("ports").kept == 31)
        assert harbour.status("ports").crawling
        release.set()
        assert crawl.result().kept == 32


def test_it_says_who_it_is(harbour, serve):
    site = serve({"/": page("Home")})
    harbour.run(site.url)
    assert all(request.headers["User-Agent"].startswith("Longline/") for request in site.requests)
    harbour.write(site.url, crawl={"user_agent": "PortBot/1 (ops@port.example)", "accept_language": "en"})
    harbour.crawl("ports", refresh=True)
    headers = site.requests[-1].headers
    assert (headers["User-Agent"], headers["Accept-Language"]) == ("PortBot/1 (ops@port.example)", "en")


def test_the_systems_proxy_serves_unless_the_topic_says_otherwise(monkeypatch):
    monkeypatch.setenv("http_proxy", "proxy.example:3128")
    monkeypatch.setenv("no_proxy", "intranet.example")
    assert Proxies(None).for_url("http://port.example/") == "http://proxy.example:3128"
    assert Proxies(None).for_url("http://intranet.example/") is None
    assert Proxies(None).for_url("http://127.0.0.1:8000/") is None
    assert Proxies("").for_url("http://port.example/") is None


def test_a_process_that_wakes_after_its_lease_sends_nothing():
    pacer = Pacer(0, 0, 0)
    pacer.closes_at = time.time() - 1
    with pytest.raises(HostRestingError):
        asyncio.run(pacer.acquire())
    pacer.closes_at += 60
    assert pacer.is_closed

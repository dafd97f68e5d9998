"""Revisits: what counts as a change, when pages are due, earlier versions, and watching."""

import threading
import time
from datetime import timedelta
from random import Random

import pytest

from longline.runner.control import start_thread
from tests.support.sites import PATIENCE, Reply, page, wait_until
from tests.support.systems import ask_to_end

NOTICE = "因大风，南航道今日封航。"


def refresh(harbour):
    return harbour.crawl("ports", refresh=True)


def interval(harbour, url):
    found = harbour.why("ports", url)
    return found.due_at - found.fetched_at


@pytest.fixture
def site(serve):
    return serve({"/": page("首页", links=["/notice"]), "/notice": page("通告", NOTICE)})


@pytest.mark.parametrize(
    ("given", "asked_with", "value"),
    [
        ("ETag", "If-None-Match", 'W/"7"'),
        ("Last-Modified", "If-Modified-Since", "Tue, 05 Mar 2024 08:00:00 GMT"),
    ],
)
def test_a_304_for_the_list_does_not_hide_a_changed_article(harbour, site, given, asked_with, value):
    home = Reply(site.pages["/"], headers={given: value})
    site.pages["/"] = lambda asked: Reply(status=304) if asked.headers[asked_with] == value else home
    harbour.run(site.url)
    home.body, site.pages["/notice"] = page("Never sent"), page("通告", "恢复通航")
    assert [refresh(harbour).unchanged for _ in range(2)] == [1, 2]
    assert (harbour.found("通航"), harbour.found("never")) == (["/notice"], [])


@pytest.mark.parametrize(
    "counter", ["浏览次数：{}", "点击量:{}次", "Views: {}", "{} views", "您是第{}位访问者"]
)
def test_a_visit_counter_is_no_change_but_a_title_is(harbour, site, counter):
    def show(title, visits):
        site.pages["/notice"] = page(title, f"{NOTICE} {counter.format(visits)}")

    show("通告", 9)
    harbour.run(site.url)
    show("通告", 1024)
    assert refresh(harbour).unchanged == 2
    show("紧急通告", 1024)
    assert refresh(harbour).unchanged == 1 and harbour.found("紧急") == ["/notice"]


@pytest.mark.parametrize(
    ("sentence", "old", "new"),
    [
        ("The open day drew {} visitors.", "12,000", "21,500"),
        ("It had {} views of the new quay on offer.", "12", "21"),
        ("代表团访问{}个港口。", "12", "21"),
        ("全年查看{}艘船舶的证书。", "340", "430"),
        ("阅读 {} 份报告后作出决定", "12", "21"),
        ("平台在线{}家企业。", "58", "85"),
    ],
)
def test_a_corrected_figure_is_stored(harbour, site, sentence, old, new):
    site.pages["/notice"] = page("通告", NOTICE + sentence.format(old))
    harbour.run(site.url)
    site.pages["/notice"] = page("通告", NOTICE + sentence.format(new))
    refresh(harbour)
    assert any(sentence.format(new) in row["text"] for row in harbour.documents("ports"))


def test_lists_are_due_hourly_and_old_articles_rarely(harbour, serve):
    headlines = {f"/news/{n}": f"第{n}号航行通告：南航道疏浚施工" for n in range(5)}
    old = page("旧闻", f"发布时间：2015年3月5日</p><p>{NOTICE * 9}")
    site = serve(
        {
            "/": page("首页", NOTICE, ["/list"]),
            "/list": page("通告", links=headlines),
            "/news/0": old,
            "*": page("新闻", NOTICE),
        }
    )
    harbour.run(site.url)
    hours = [
        interval(harbour, site.url + path) / timedelta(hours=1)
        for path in ("/", "/list", "/news/1", "/news/0")
    ]
    assert hours == [1, 1, 24, 90 * 24]
    harbour.run(site.url, freshness={"max_interval": "7d"})
    assert interval(harbour, f"{site.url}/news/0") == timedelta(days=7)


def test_the_interval_follows_the_changes(harbour, site, monkeypatch):
    clock, skipped = time.time, [0.0]
    monkeypatch.setattr(time, "time", lambda: clock() + skipped[0])

    def after_it_is_due(text, beside="甲"):
        site.pages["/notice"] = page("通告", text, {f"/{beside}": ""})
        skipped[0] += interval(harbour, f"{site.url}/notice").total_seconds() + 2
        harbour.crawl("ports")
        return round(interval(harbour, f"{site.url}/notice") / timedelta(hours=1))

    harbour.run(site.url)
    assert [after_it_is_due(NOTICE, beside) for beside in "甲乙"] == [48, 96]
    assert [after_it_is_due(text) for text in ("一", "二")] == [48, 24]


def test_an_archive_keeps_earlier_versions_and_withdrawn_pages(harbour, site):
    def labels(query):
        return [
            (hit.archived, bool(hit.archived_on))
            for hit in harbour.search("ports", query).hits
            if not hit.partial
        ]

    harbour.run(site.url, freshness={"archive": True})
    site.pages["/notice"] = reopened = page("通告", "南航道恢复通航。")
    refresh(harbour)
    assert labels("南航道") == [(None, False), ("superseded", True)]
    del site.pages["/notice"]
    refresh(harbour), refresh(harbour), harbour.reindex("ports")
    assert (labels("封航"), labels("恢复")) == ([("superseded", True)], [("withdrawn", True)])
    assert NOTICE in harbour.original("ports", harbour.search("ports", "封航").hits[0].id).text
    assert sorted(row["archived"] or "" for row in harbour.documents("ports")) == [
        "",
        "superseded",
        "withdrawn",
    ]
    site.pages["/notice"] = reopened
    refresh(harbour)
    assert labels("恢复") == [(None, False)]
    assert harbour.remove("ports", f"{site.url}/notice") == 2 and labels("南航道") == []


def test_an_excluded_page_takes_its_earlier_versions_along(harbour, site):
    harbour.run(site.url, freshness={"archive": True})
    site.pages["/notice"] = page("通告", "南航道恢复通航。")
    refresh(harbour)
    harbour.run(site.url, freshness={"archive": True}, crawl={"exclude": ["notice$"]})
    assert harbour.kept() == ["/"]


def test_an_idle_watch_names_a_mistake_in_its_file_at_once(harbour, site):
    harbour.write(site.url)
    runs, stop = [], threading.Event()
    watching = start_thread(lambda: harbour.watch("ports", on_run=runs.append, stop=stop))
    wait_until(lambda: runs)
    harbour.write(site.url, titel="Tides")
    wait_until(lambda: "did you mean title?" in str(runs[-1].warnings))
    stop.set()
    watching.result(PATIENCE)


def test_the_disk_follows_the_collection_and_not_its_age(harbour, serve):
    words = Random(1)
    changing = {f"/{n}": lambda _: page("Board", words.randbytes(5000).hex(" ", 4)) for n in range(4)}
    harbour.run(serve({"/": page("Home", links=list(changing)), **changing}).url)
    first = sum(harbour.opened().originals.sizes().values())
    for _ in range(5):
        refresh(harbour)
    assert sum(harbour.opened().originals.sizes().values()) < 2 * first
    assert not harbour.reindex("ports").failures


def test_watching_follows_the_site_and_the_settings_and_outlasts_an_outage(harbour, site, serve):
    quick = {"freshness": {"max_interval": 4}}
    runs, stop = [], threading.Event()
    harbour.write(site.url, **quick)
    watching = start_thread(lambda: harbour.watch("ports", on_run=runs.append, stop=stop))
    wait_until(lambda: runs)
    pages, site.pages = site.pages, {"*": Reply(status=403)}
    wait_until(lambda: runs[-1].failure)
    site.pages = pages | {"/": page("首页", links=["/new"]), "/new": page("新通告", "疏浚")}
    wait_until(lambda: harbour.found("疏浚"))
    harbour.write(site.url, plugins={"calendar": {}}, **quick)
    wait_until(lambda: "did you mean calendars?" in str(runs))
    harbour.write(site.url, serve({"/": page("引航站")}).url, **quick)
    wait_until(lambda: harbour.found("引航站"))
    stop.set()
    watching.result(PATIENCE)
    assert harbour.found("封航") == ["/notice"]


def test_the_watch_command_ends_cleanly(harbour, site):
    harbour.write(site.url)
    with harbour.start("crawl", "ports", "--watch") as process:
        line = next(each for each in process.stderr if not each.startswith("crawling:"))
        ask_to_end(process)
    assert "keeps 2 pages" in line and process.returncode == 0

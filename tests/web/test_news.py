"""Feeds and the front page give what arrived last."""

import time
from datetime import datetime
from xml.etree.ElementTree import fromstring

import pytest
from selectolax.lexbor import LexborHTMLParser

from longline.model import Document
from tests.support.serving import Tab, serving
from tests.support.sites import page
from tests.support.stocking import stock


def notice(number, date, **others):
    return Document(title=f"Notice {number}", text=f"Berth {number} is closed.", date=date, **others)


@pytest.fixture
def tab(harbour):
    harbour.write(public=True)
    stock(harbour, {f"http://msa.example/{n}": notice(n, "2026-06-01") for n in range(40)})
    with serving(harbour) as server, Tab(server) as tab:
        yield tab


def entries(tab, path="/topics/ports/feed?q=berth"):
    return [
        {part.tag.partition("}")[2]: part.text or part.get("href") for part in entry}
        for entry in fromstring(tab.get(path).content).findall("{*}entry")
    ]


def latest(tab):
    return [link.text() for link in LexborHTMLParser(tab.get("/topics/ports").text).css(".latest li a")]


def test_an_upload_is_news_whatever_its_date(harbour, tab, tmp_path):
    started = int(time.time())
    for n in range(6):
        (tmp_path / f"old-{n}.html").write_text(
            f'<title>Old {n}</title><meta name="date" content="2009-03-0{n + 1}"><p>The berth was built.</p>'
        )
    harbour.add("ports", list(tmp_path.glob("old-*.html")))
    feed, titles = entries(tab), {f"Old {n}" for n in range(6)}
    assert len(feed) == 30 and {each["title"] for each in feed[:6]} == titles == set(latest(tab))
    assert all(
        started <= datetime.fromisoformat(each["updated"]).timestamp() <= time.time() for each in feed[:6]
    )
    assert [each["title"] for each in feed[6:9]] == ["Notice 39", "Notice 38", "Notice 37"]


def test_a_copy_of_what_is_there_is_no_news(harbour, tab):
    stock(harbour, {"http://news.example/99": notice(99, "2026-06-01", source="MSA")})
    stock(harbour, {"http://msa.example/100": notice(100, "2026-06-01")})
    before, front = entries(tab), latest(tab)
    stock(harbour, {f"http://mirror.example/{n}": notice(n, "2026-06-01") for n in range(40)})
    assert (entries(tab), latest(tab)) == (before, front)
    # The issuer's own takes the repost's place, and no feed reader sees a new entry.
    stock(harbour, {"http://msa.example/99": notice(99, "2026-06-01")})
    after = entries(tab)
    assert [each["id"] for each in after] == [each["id"] for each in before]
    assert (before[1]["link"], after[1]["link"]) == ("http://news.example/99", "http://msa.example/99")


def test_a_front_page_is_no_news(harbour, tab):
    before = entries(tab)
    stock(harbour, {"http://port.example/": Document(title="Welcome", text="Book a berth with us.")})
    assert "Welcome" in tab.get("/topics/ports?q=book").text and entries(tab) == before


def test_a_feed_of_several_topics_is_in_the_order_of_arrival(harbour, tab):
    harbour.write(name="rail", public=True)
    for number, name in ((50, "rail"), (51, "ports"), (3, "rail"), (52, "rail")):
        stock(harbour, {f"http://a.example/{number}": notice(number, "2026-06-01")}, name)
    assert [each["title"][7:] for each in entries(tab, "/search/feed")[:4]] == ["52", "51", "50", "39"]


def test_similar_opens_the_folded_copies_and_nothing_else(harbour, serve, tab):
    pages = {f"/{n}": page("Fog", "Fog closes the channel.") for n in range(4)}
    others = {"/other": page("Fog lifts", "The channel is open."), "/": page("Index", "", [*pages, "/other"])}
    harbour.run(serve(pages | others).url, name="weather", public=True)
    for query in ("fog channel", "fog zebra"):
        results = LexborHTMLParser(tab.get("/topics/weather", params={"q": query}).text)
        [link] = [each for each in results.css(".hit a") if each.text() == "3 similar"]
        opened = LexborHTMLParser(tab.get(f"/topics/weather{link.attributes['href']}").text)
        assert [each.text() for each in opened.css(".hit h2")] == ["Fog"] * 3
        assert not {each.text() for each in opened.css("cite")} & {
            each.text() for each in results.css("cite")
        }

"""A topic's front page: what is new, the categories and the tables."""

import tomllib
from datetime import datetime, timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from longline.model import Document
from longline.settings.templates import templates
from tests.support.serving import Tab, serving
from tests.support.sites import Site, page
from tests.support.stocking import stock
from tests.support.tables import BERTH_HEADERS, article, berths, table, tariff

CATEGORIES = tomllib.loads(templates()["port-logistics"].text)["categories"]
REPEAL = "《湾口港作业包干费办法》（湾港规〔2018〕7号）同时废止。"
PROPERTIES = (
    "<table><tr><td>文号</td><td>湾港函〔2020〕3号</td><td>发布机构</td><td>湾口港务局</td></tr></table>"
)


def ago(days):
    return str(datetime.now().astimezone().date() - timedelta(days))


PAGES = {
    "/old": article("去年的封航通告", "<p>去年秋天，湾口港因台风封航两日。</p>", ago(400)),
    "/about": article("关于我们", "<p>湾口港位于湾口。</p>"),
    "/fog": article("大雾提示", "<p>能见度不足，各码头暂停靠离泊。</p>", ago(1)),
    "/gale": article("Gale warning", "<p>The port is closed until further notice.</p>", ago(2)),
    "/drill": article("消防演练", f"{PROPERTIES}<p>湾口港举行了消防演练。</p>", ago(3)),
    "/live": article("船期", table(BERTH_HEADERS, berths(ago(-1), 7))),
    "/plan1": article("靠泊计划", table(BERTH_HEADERS, berths(ago(19))), ago(20)),
    "/plan2": article("靠泊计划", table(BERTH_HEADERS, berths(ago(20), 4)), ago(21)),
    "/east": article("东港区泊位一览", table(("泊位", "水深"), [("东1", "12米"), ("东2", "14米")]), ago(50)),
    "/west": article("西港区泊位一览", table(("泊位", "水深"), [("西1", "9米"), ("西2", "8米")]), ago(90)),
    "/2018": tariff("湾口港作业包干费办法", "湾港规〔2018〕7号", "2018年5月1日", 300, "2018-04-10"),
    "/2023": tariff("作业包干费新办法", "湾港规〔2023〕1号", "2023年3月1日", 250, "2023-02-10", REPEAL),
}


@pytest.fixture(scope="module")
def server(open_home, tmp_path_factory):
    site = Site({"/": page("湾口港", "欢迎访问。", list(PAGES)), **PAGES})
    with open_home(tmp_path_factory.mktemp("home")) as engine:
        engine.run(site.url, public=True, categories=CATEGORIES)
        for name in ("news", "words", "empty"):
            engine.write(name=name, public=True, categories=CATEGORIES)
        with serving(engine) as server:
            server.harbour = engine
            yield server
    site.close()


@pytest.fixture
def tab(server):
    with Tab(server) as tab:
        yield tab


def visit(tab, link="", topic="ports"):
    return LexborHTMLParser(tab.get(link if link.startswith("/") else f"/topics/{topic}{link}").text)


def texts(html, selector):
    return [" ".join(each.text().split()) for each in html.css(selector)]


def test_a_first_visit_has_the_newest_dates_and_no_front_page(tab):
    front = visit(tab)
    assert texts(front, ".latest li a")[:4] == ["大雾提示", "Gale warning", "消防演练", "靠泊计划"]
    assert not front.css(".new") and "湾口港" not in texts(front, ".headlines a")


def test_each_number_is_what_its_click_gives(tab):
    front = visit(tab)
    closures = front.css_first(".category")
    assert texts(closures, "h3 a, footer a") == ["封港复航 3", "Past week 2", "Subscribe"]
    assert texts(closures, "li a") == ["大雾提示", "Gale warning", "去年的封航通告"]
    numbered = [link for link in front.css("main a") if link.css_first("small")]
    assert len(numbered) > 6
    for link in numbered:
        [status] = texts(visit(tab, link.attributes["href"]), "[role=status]")
        assert status.split()[0] == link.css_first("small").text()


def test_each_series_of_tables_is_there_once_by_its_current_edition(tab):
    tables = {each.css_first("a").text(): each for each in visit(tab).css(".tables li")}
    assert list(tables) == ["船期", "作业包干费新办法", "东港区泊位一览", "西港区泊位一览"]
    assert texts(tables["作业包干费新办法"], ".facts > *") == ["In force", "2 rows", "As of 2023-02-10"]
    rows = visit(tab, tables["船期"].css_first("a").attributes["href"])
    assert texts(rows, "td[data-header=泊位]") == ["7号泊位", "5号泊位", "1号泊位"]


def test_news_lasts_through_a_visit_and_ends_with_it(server, tab):
    def notice(number, day):
        return Document(title=f"Notice {number}", text=f"Berth {number} is closed.", date=day)

    def new():
        return texts(visit(tab, topic="news"), ".new li a")

    def leave():
        tab.cookies.delete(next(name for name in tab.cookies if "since" in name))

    stock(server.harbour, {"http://msa.example/1": notice(1, ago(1))}, "news")
    assert new() == []
    leave()
    arrivals = {
        "http://msa.example/late": notice(2, "2011-01-01"),
        "http://mirror.example/1": notice(1, ago(1)),
        "http://msa.example/": Document(title="Front page", text="Welcome."),
    }
    stock(server.harbour, arrivals, "news")
    assert new() == ["Notice 2"]
    everything = visit(tab, topic="news").css_first(".new header a").attributes["href"]
    assert texts(visit(tab, everything, "news"), ".hit h2") == ["Notice 2"] == new()
    # These cookies open nothing private, so Back may still use the browser's cache.
    assert "no-store" not in tab.get("/topics/news?q=berth").headers["Cache-Control"]
    leave()
    assert new() == [] and "Nothing new since" in tab.get("/topics/news").text
    damaged = "; ".join(f"{name}={'9' * 99}-x" for name in tab.cookies)
    assert "Notice 2" in tab.get("/topics/news", headers={"Cookie": damaged}).text


def test_a_later_crawl_leads_whatever_its_dates_and_in_their_order(server, serve, tab):
    def crawl(days):
        pages = {f"/{n}": article(f"{n} days old", f"<p>Berth {n} is closed.</p>", ago(n)) for n in days}
        server.harbour.run(
            serve({"/": page("Index", links=list(pages)), **pages}).url, name="two", public=True
        )

    crawl([2, 1])
    crawl([30, 10, 20])
    assert [int(each.split()[0]) for each in texts(visit(tab, topic="two"), ".latest li a")] == [
        10,
        20,
        30,
        1,
        2,
    ]


def test_an_empty_topic_says_so(tab):
    front = visit(tab, topic="empty")
    assert texts(front, "main h2") == ["This topic has no pages yet."] and front.css(".subscribe")


def test_the_templates_category_has_closures_and_reopenings(server):
    wanted = [
        "因寒潮影响，本码头今晚十时起停止进提箱。",
        "辖区水域实施一级水上交通管制。",
        "大雾消散，主航道已恢复通航。",
        "各闸口明早八时恢复作业。",
        "Pilotage is suspended owing to high winds.",
        "The terminal reopened at noon.",
    ]
    others = ["上月集装箱吞吐量创新高。", "数据已恢复，作业系统升级完成。", "The port has a new crane."]
    documents = {
        f"http://a.example/{n}": Document(title=each, text=each) for n, each in enumerate(wanted + others)
    }
    stock(server.harbour, documents, "words")
    assert {hit.title for hit in server.harbour.search("words", "分类:封港复航").hits} == set(wanted)

"""A reader keeps their place and their choices, and every screen serves a phone and a keyboard."""

from datetime import datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from longline.model import Document
from longline.service.proposals import waiting
from tests.support.accessibility import serious_violations
from tests.support.serving import PASSWORD, Tab, serving
from tests.support.sites import Site, page
from tests.support.stocking import stock
from tests.support.tables import BERTH_HEADERS, article, berths, table, tariff

PAGES = {
    "/live": article("船期", table(BERTH_HEADERS, berths("2025-03-12")), "2025-03-11"),
    "/rates": tariff("湾口港作业包干费办法", "湾港规〔2023〕1号", "2023年3月1日", 250, "2023-02-10"),
}
NOTICES = {
    f"http://msa.example/{n}": Document(
        title=f"第{n}号航行通告",
        text=f"{n}号泊位因台风封航。",
        date=str(datetime.now().astimezone().date() - timedelta(3 * n)),
    )
    for n in range(25)
}
SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, input, summary")].filter((each) => {
    const {width, height, bottom} = each.getBoundingClientRect();
    const isInSentence = getComputedStyle(each).display === "inline" || each.matches(".snippet a");
    return each.checkVisibility() && bottom > 0 && !isInSentence && Math.min(width, height) < 43.5;
}).map((each) => each.outerHTML)"""


@pytest.fixture(scope="module")
def server(open_home, tmp_path_factory):
    site = Site({"/": page("港务局首页", "欢迎访问。", list(PAGES)), **PAGES})
    with open_home(tmp_path_factory.mktemp("home")) as engine:
        engine.run(site.url, public=True, categories={"封航": []})
        stock(engine, NOTICES)
        engine.write(name="private")
        engine.accounts.add("bo", PASSWORD, topics=["private"])
        with serving(engine) as server:
            server.harbour = engine
            yield server
    site.close()


@pytest.fixture
def tab(server):
    with Tab(server) as tab:
        yield tab


def visit(tab, link):
    return LexborHTMLParser(tab.get(link if link.startswith("/") else f"/topics/ports{link}").text)


def link_in(html, selector):
    return html.css_first(selector).attributes["href"]


def query_of(link):
    return parse_qs(urlsplit(link).query)


@pytest.mark.parametrize(("path", "sort"), [("", "date"), ("/rows", "吨位:asc")])
def test_a_new_query_keeps_the_filters_and_the_sort(tab, path, sort):
    html = visit(tab, f"/topics/ports{path}?q=泊位&f=date:week&f=type:html&f=like:1&sort={sort}&page=2")
    kept = [(each.attributes["name"], each.attributes["value"]) for each in html.css(".search [type=hidden]")]
    assert kept == [("f", "date:week"), ("f", "type:html"), ("sort", sort)]


def test_a_period_replaces_a_longer_one_and_is_left_out_of_a_subscription(tab):
    month = visit(tab, "?q=封航&f=category:封航&f=date:month")
    assert [each.text() for each in month.css(".periods a")] == ["Last day 1", "Last week 3"]
    week = visit(tab, month.css(".periods a")[1].attributes["href"])
    wanted = {"topic": ["ports"], "q": ["封航"], "f": ["category:封航"]}
    assert len(week.css(".hit")) == 3 and query_of(link_in(week, ".subscribe")) == wanted
    nothing = visit(tab, "?q=包干费&f=date:week")
    assert nothing.css(".subscribe") and visit(tab, link_in(nothing, ".empty .button")).css(".hit")


def test_switching_language_keeps_the_page(tab):
    assert query_of(link_in(visit(tab, "?q=封航&page=2"), "a[lang=zh]"))["page"] == ["2"]


@pytest.mark.parametrize(
    ("view", "last"), [("/topics/ports?q=封航", "3"), ("/topics/ports/rows?q=远帆", "1")]
)
def test_a_page_past_the_end_leads_to_the_last(tab, view, last):
    html = visit(tab, f"{view}&page=9")
    assert html.css_first(".empty h2").text() == "The results end before page 9"
    assert query_of(link_in(html, ".empty a"))["page"] == [last]


def test_a_slash_at_the_end_makes_no_difference(server, tab):
    for path in ("/topics/ports", "/topics/ports/rows", "/search", "/sign-in", "/api/topics/ports/search"):
        answer = tab.get(f"{path}/?q=封航")
        assert (answer.status_code, answer.url.path, answer.url.params["q"]) == (200, path, "封航")
    assert tab.get(f"{server.url}//other.example/", follow_redirects=False).status_code == 404


def test_signing_in_leads_back_to_the_page_with_its_query(tab):
    def sign_in_from(link):
        action = visit(tab, link).css_first("main form").attributes["action"]
        answer = tab.post(action, data={"name": "bo", "password": PASSWORD}, follow_redirects=False)
        tab.cookies.clear()
        return answer.headers["Location"]

    asked = "/topics/private?q=%E6%BD%AE+a%26b&f=x&f=y&page=2"
    assert sign_in_from("/topics/private" + link_in(visit(tab, asked), "main .primary")) == asked
    assert sign_in_from("/account?path=1") == "/account?path=1"
    for elsewhere in ("//other.example/?q=1", "https://other.example/", "/%5Cother.example", "/sign-in"):
        assert sign_in_from(f"/sign-in?next={elsewhere}") == "/"


def test_an_undated_front_page_is_in_no_period_and_last_by_date(server):
    def search(query, **options):
        return server.harbour.search("ports", query, limit=50, **options)

    assert search("首页").total == 1 and search("首页").facets["date"] == []
    assert [search(f"首页 {each}").total for each in ("date:today", "before:2100", "after:1900")] == [0, 0, 0]
    assert [search("", sort=each).hits[-1].title for each in ("date", "date:asc")] == ["港务局首页"] * 2


def test_loose_matches_are_not_called_none_and_single_characters_are_only_offered(tab):
    loose = visit(tab, "?q=台风 赔偿")
    assert loose.css_first("[role=status]").text() == "No page has all of your words" and loose.css(".hit")
    assert visit(tab, "?q=风 赔偿").css(".hit")
    faint = visit(tab, "?q=台灯")
    assert not faint.css(".hit") and visit(tab, link_in(faint, ".empty a")).css(".hit")


def test_a_sites_name_is_not_taken_for_its_address(server, tab):
    for typed in ("宁波港", "http://宁波港", "宁波港。舟山港", "ningbo", "2024"):
        answer = tab.post("/topics/ports/suggest", data={"url": typed, "note": "good"})
        field = LexborHTMLParser(answer.text).css_first("[aria-invalid]")
        assert (answer.status_code, field.attributes["value"]) == (400, typed)
    for typed in ("port.example/news", "港口.中国", "http://intranet/"):
        assert tab.post("/topics/ports/suggest", data={"url": typed}).is_success
    assert len(waiting(server.harbour, "ports")) == 3


@pytest.mark.browser
@pytest.mark.parametrize(("width", "locale", "scheme"), [(320, "zh-CN", "light"), (1280, "en", "dark")])
def test_every_screen_is_accessible(browser, server, width, locale, scheme):
    tab = browser.new_page(viewport={"width": width, "height": 700}, locale=locale, color_scheme=scheme)
    rule = server.harbour.search("ports", "包干费").hits[0].id
    in_topic = ("", "?q=泊位&f=type:html", "/rows", f"/copies/{rule}?q=冷藏箱", "/suggest")
    for path in ("/", *(f"/topics/ports{each}" for each in in_topic), "/sign-in", "/nowhere", "/api/docs"):
        tab.goto(server.url + path)
        assert (path, serious_violations(tab)) == (path, [])
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, path
        assert width > 320 or tab.evaluate(SMALL_TARGETS) == [], path
    tab.goto(f"{server.url}/topics/ports?q=封航")
    for _ in range(10):
        if tab.evaluate("document.activeElement.rel") != "next":
            tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**page=2")
    tab.close()

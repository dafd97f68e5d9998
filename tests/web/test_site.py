import threading
from concurrent.futures import ThreadPoolExecutor
from xml.etree.ElementTree import fromstring

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

from longline.model import Outcome
from longline.web.language import phrases
from tests.support.serving import hidden_in, serving
from tests.support.sites import PATIENCE, page, wait_until

API = "/api/topics/ports/search"
NOINDEX = '<meta name="robots" content="noindex">'


@pytest.fixture
def server(harbour, serve):
    site = serve(
        {"/a": page("<script>alert(1)</script> 港口", "&lt;img src=x onerror=alert(1)&gt; 港口封航。")}
    )
    harbour.run(f"{site.url}/a", title="港口物流", public=True)
    harbour.run(f"{site.url}/a", name="merger", title="Project Gannet")
    with serving(harbour) as server:
        yield server


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, follow_redirects=True) as client:
        yield client


def test_the_api_answers_as_the_engine_does(harbour, client):
    assert (
        client.get(API, params={"q": "港口", "limit": 5}).json()
        == harbour.search("ports", "港口", 5).to_dict()
    )
    assert "/api/topics/{name}/search" in client.get("/api/openapi.json").json()["paths"]


@pytest.mark.parametrize("params", [{"limit": "many"}, {"limit": 10**6}, {"offset": -1}, {"q": "港" * 4097}])
def test_a_bad_request_is_told_why(client, params):
    answer = client.get(API, params=params)
    assert answer.status_code == 400 and answer.json()["error"]


def test_the_longest_query_gets_through(client):
    assert client.get(API, params={"q": "港" * 4096}).status_code == 200


def test_crawled_and_typed_text_stays_text(client):
    answer = client.get("/topics/ports", params={"q": '港口 "><script>'})
    assert "<mark>港口</mark>" in answer.text
    assert "<script>" not in answer.text and "<img src=x" not in answer.text
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "path",
    [
        "/topics/{}",
        "/topics/{}?q=港口",
        "/api/topics/{}/search?q=港口",
        "/api/search?topic={}",
        "/api/complete?q=g&topic={}",
    ],
)
def test_a_private_topic_looks_like_none(client, path):
    private, missing = client.get(path.format("merger")), client.get(path.format("nothing"))
    assert (private.status_code, private.text) == (404, missing.text)


def test_searching_everything_leaves_private_topics_out(harbour, serve, client):
    harbour.run(serve({"/": page("Gannet", "Takeover terms.")}).url, name="secret")
    assert {hit["topic"] for hit in client.get("/api/search?fold=false").json()["hits"]} == {"ports"}
    assert client.get("/api/complete?q=takeo").json() == []
    assert client.get("/api/search?q=takeovr").json()["did_you_mean"] is None
    assert client.get("/api/topics/ports,secret/search").status_code == 404
    assert "Gannet" not in client.get("/search").text


def test_the_sign_in_link_lets_the_owner_in_until_they_leave(server, client):
    assert "Gannet" not in client.get("/").text
    assert client.get(f"{server.sign_in_url()}x").status_code == 403
    assert "Gannet" in client.get(server.sign_in_url()).text
    assert client.get("/api/topics/merger/search?q=港口").json()["total"] == 1
    assert "Gannet" not in client.post("/sign-out", data=hidden_in(client.get("/"))).text


def test_a_program_can_send_the_token(server, client):
    token = server.sign_in_url().partition("=")[2]
    for sent, status in ((token, 200), ("owner", 404)):
        assert (
            client.get("/api/topics/merger/search", headers={"Authorization": f"Bearer {sent}"}).status_code
            == status
        )


def test_a_changed_file_acts_at_once_and_a_broken_one_shows_only_to_the_owner(harbour, server, client):
    harbour.write(public=True, titel="typo")
    assert client.get(API).status_code == 404 and "titel" not in client.get("/").text
    assert "did you mean title" in client.get(server.sign_in_url()).text


def test_the_language_is_the_browsers_until_one_is_chosen(client):
    client.headers["Accept-Language"] = "fr, zh-TW;q=0.8, en;q=0.5"
    assert "搜索" in client.get("/topics/ports").text
    client.get("/?lang=en")
    assert "搜索" not in client.get("/topics/ports").text


def test_both_languages_have_every_phrase():
    assert {key.removesuffix("_one") for key in phrases("en")} == phrases("zh").keys()
    assert {f"outcome_{outcome}" for outcome in Outcome} <= phrases("zh").keys()


def test_it_keeps_to_loopback_unless_asked(harbour):
    with serving(harbour) as server:
        assert server.url.startswith("http://127.0.0.1:") and server.shared_urls == []


def test_new_pages_show_while_a_crawl_runs(harbour, serve):
    release = threading.Event()
    site = serve(
        {"/": page("Early", links=["/late"]), "/late": lambda _: release.wait(PATIENCE) and page("Late")}
    )
    harbour.write(site.url, public=True)
    with serving(harbour) as server, ThreadPoolExecutor() as pool:

        def total(word):
            return httpx.get(server.url + API, params={"q": word}).json()["total"]

        assert total("early") == 0
        crawl = pool.submit(harbour.command, "crawl", "ports")
        wait_until(lambda: total("early"))
        assert total("late") == 0
        assert "Pages are being gathered" in httpx.get(f"{server.url}/topics/ports").text
        release.set()
        assert (crawl.result().returncode, total("late")) == (0, 1)


def test_a_stored_copy_is_text_with_the_query_marked(harbour, client):
    [hit] = harbour.search("ports", "封航").hits
    answer = client.get(f"/topics/ports/copies/{hit.id}", params={"q": "封航"})
    assert (
        "<mark>封航</mark>" in answer.text
        and "&lt;img src=x" in answer.text
        and "<script>alert" not in answer.text
    )
    [hidden] = harbour.search("merger", "封航").hits
    assert client.get(f"/topics/ports/copies/{hidden.id}").status_code == 404


def test_a_stored_copy_shows_tables_as_tables_though_a_rule_has_cut_its_text(harbour, serve):
    table = "<tr><th rowspan=2>船名<th colspan=2>时间<tr><th>靠泊<th>离泊<tr><td>&lt;b&gt;远帆<td><td>18:00"
    body = f"<p>内部编号甲，请勿外传。</p><h2>今日计划</h2><ol><li>先行申报。</ol><table>{table}</table>"
    site = serve({"/": f"<title>船期</title><h1>船期</h1>{body}"})
    harbour.run(site.url, public=True, rules=[{"drop_text": ["内部编号.*"]}])
    [hit] = harbour.search("ports", "远帆").hits
    with serving(harbour) as server:
        answer = httpx.get(f"{server.url}/topics/ports/copies/{hit.id}", params={"q": "远帆"})
    copy = LexborHTMLParser(answer.text).css_first(".copy")
    assert "内部" not in copy.text() and copy.css_first("h2").text() == "今日计划"
    assert copy.css_first("li").text().split() == ["1.", "先行申报。"]
    assert [[cell.html for cell in row.iter()] for row in copy.css("tr")] == [
        ['<th rowspan="2">船名</th>', '<th colspan="2">时间</th>'],
        ["<th>靠泊</th>", "<th>离泊</th>"],
        ["<td>&lt;b&gt;<mark>远帆</mark></td>", "<td></td>", "<td>18:00</td>"],
    ]


@pytest.mark.parametrize("path", ["/topics/ports/feed", "/search/feed"])
def test_any_query_is_an_atom_feed(client, path):
    def titles(query):
        feed = fromstring(client.get(path, params={"q": query}).content)
        return [title.text for title in feed.findall("{*}entry/{*}title")]

    assert (titles("封航 \x0b<"), titles("封航 台风")) == (["<script>alert(1)</script> 港口"], [])


def test_a_browser_learns_to_search_the_topic(server, client):
    assert 'href="/topics/ports/opensearch.xml"' in client.get("/topics/ports").text
    template = fromstring(client.get("/topics/ports/opensearch.xml").content).find("{*}Url").get("template")
    assert "<mark>封航</mark>" in client.get(template.format(searchTerms="封航")).text


@pytest.mark.parametrize("query", ["通知", '"港区 通知', "“通知", "通知 OR", "通知 site:", ""])
def test_every_offered_word_narrows_the_results(harbour, serve, client, query):
    subjects = ["煤炭", "矿石", "粮食", "汽车"]
    pages = {
        f"/{n}": page(f"港区通知 site {n}", f"{'实施方案，' * 9}{subjects[n % 4]}装卸。") for n in range(12)
    }
    harbour.run(
        serve({"/": page("Index", "", list(pages), head=NOINDEX), **pages}).url, name="notices", public=True
    )

    def total(html):
        return int(html.css_first("[role=status]").text().split()[0])

    before = LexborHTMLParser(client.get("/topics/notices", params={"q": query}).text)
    links = before.css(".refine .chips a")
    assert total(before) == 12 and sorted(link.text() for link in links) == sorted(subjects)
    for link in links:
        assert total(LexborHTMLParser(client.get(f"/topics/notices{link.attributes['href']}").text)) == 3

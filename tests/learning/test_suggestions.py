import json
import time
from urllib.parse import quote

import httpx
import networkx
import numpy as np
import pytest

from longline.errors import SourceError
from longline.focus.candidates import rank_candidates
from longline.graph.hits import hits
from longline.graph.pagerank import link_matrix
from longline.store.query_log import Event
from tests.support.prose import FILLER, KEYWORDS, SUBJECTS, off_topic, on_topic, prose, section
from tests.support.serving import serving
from tests.support.sites import Reply, page

RESULTS = """<nav><a href="{engine}/images">Images</a></nav><a href="{engine}/?page=2">Next</a>
<h3><a rel="nofollow" href="http://one.example/">One port</a></h3>
<h3><a href="{engine}/out?to=http%3A%2F%2Ftwo.example%2Fnews">Two ports</a></h3>"""


def values(suggestions):
    return [each.value for each in suggestions]


def configure(harbour, text):
    (harbour.home.path / "longline.toml").write_text(text)


def test_trade_terms_that_the_dictionary_lacks_are_found():
    on = [
        "码头推行船边直提，货主称赞。今天我们的会议结束。",
        "采用船边直提后，码头堆场更空。会议很短。",
        "海关支持船边直提业务，码头效率提高。",
        "什么货物适合船边直提？码头给出答案。",
    ]
    ranked = list(rank_candidates(on, ["今天的会议讨论食堂。", "会议决定举办球赛。"]))
    assert set(ranked[:2]) == {"船边直提", "码头"}
    assert not {"会议", "我们", "船边", "直提"} & set(ranked)


def test_keywords_come_from_the_crawl_and_the_owner_decides(harbour, serve):
    pages = {**section("a", 15, on_topic), **section("b", 15, off_topic)}
    harbour.run(serve({"/": page("Index", "", list(pages)), **pages}).url, keywords=KEYWORDS)
    first, second, third, *_ = words = [
        value.partition("^")[0] for value in values(harbour.suggest_keywords("ports", 10))
    ]
    assert set(words) <= set(SUBJECTS["port"].split())

    with harbour.start("topic", "keywords", "ports", "--ask") as process:
        process.communicate("y\nn\n\nq\n")
    assert harbour.home.topic("ports").weighted_keywords[-1].text == first
    again = [value.partition("^")[0] for value in values(harbour.suggest_keywords("ports"))]
    assert first not in again and second not in again and third in again


def test_a_topic_can_be_made_from_examples_alone(harbour, tmp_path):
    for name, subject in (("a", "music"), ("b", "music"), ("c", "garden"), ("d", "garden")):
        (tmp_path / f"{name}.txt").write_text(prose(subject, name, words=400))
    harbour.command("topic", "new", "choirs")
    harbour.teach("choirs").mark([str(tmp_path / "a.txt"), str(tmp_path / "b.txt")], on_topic=True)
    harbour.teach("choirs").mark([str(tmp_path / "c.txt"), str(tmp_path / "d.txt")], on_topic=False)
    assert harbour.command("topic", "keywords", "choirs", "--accept-top", "5").returncode == 0
    accepted = {keyword.text for keyword in harbour.home.topic("choirs").weighted_keywords}
    assert len(accepted) == 5 and accepted <= set(SUBJECTS["music"].split()) - set(FILLER.split())


def test_hits_agrees_with_networkx():
    graph = networkx.gnp_random_graph(30, 0.15, seed=1, directed=True)
    found = hits(link_matrix(30, *np.array(graph.edges).T))
    for ours, theirs in zip(found, networkx.hits(graph), strict=True):
        assert ours == pytest.approx([theirs[node] for node in range(30)], abs=1e-6)


def test_hubs_and_authorities_are_suggested_and_not_fetched(harbour, serve):
    outside = serve({}, hostname="localhost")
    best, *others = (f"{outside.url}/{name}" for name in ("authority", "a", "b"))
    pages = {
        "/hub": on_topic(0, [best, *others]),
        "/1": on_topic(1, [best]),
        "/2": off_topic(2, [f"{outside.url}/roses"]),
    }
    site = serve({"/": on_topic("home", list(pages)), **pages})
    harbour.run(site.url, keywords=KEYWORDS)
    suggested = values(harbour.suggest_seeds("ports"))
    assert suggested[:2] == [f"{site.url}/hub", best] and f"{outside.url}/roses" not in suggested

    harbour.command("topic", "seeds", "ports", "--reject", f"{site.url}/hub", "--accept-top", "1")
    assert harbour.home.topic("ports").seeds == [f"{site.url}/", best]
    assert not {best, f"{site.url}/hub"} & set(values(harbour.suggest_seeds("ports")))
    assert outside.requests == []


def test_seeds_from_searxng(harbour, serve):
    answer = json.dumps(
        {"results": [{"url": "https://one.example/", "title": "One"}, {"url": "javascript:x()"}]}
    )
    engine = serve({"*": Reply(answer, content_type="application/json")})
    harbour.write(keywords=["港口", "cargo^2"])
    configure(harbour, f'[discovery]\nsearxng = "{engine.url}"')
    assert values(harbour.suggest_seeds("ports")) == ["https://one.example/"]
    assert engine.fetched == [f"/search?format=json&q=cargo+{quote('港口')}"]
    for refusal in (page("Not JSON"), Reply(page("403 Forbidden"), 403)):
        engine.pages["*"] = refusal
        with pytest.raises(SourceError, match=r"JSON.*search\.formats"):
            harbour.suggest_seeds("ports")


def test_seeds_from_a_url_template_or_a_saved_page(harbour, serve, tmp_path):
    engine = serve({"/s?q=a%26b": lambda _: RESULTS.format(engine=engine.url)})
    harbour.write()
    configure(harbour, f'[discovery]\nsearch_url = "{engine.url}/s?q={{query}}"')
    expected = ["http://one.example/", "http://two.example/news"]
    assert values(harbour.suggest_seeds("ports", query="a&b")) == expected
    (tmp_path / "saved.html").write_text(RESULTS.format(engine="http://engine.example"), encoding="utf-16")
    assert [
        each["value"]
        for each in harbour.json("topic", "seeds", "ports", "--from-page", str(tmp_path / "saved.html"))
    ] == expected


def test_seeds_from_other_topics_and_from_readers(harbour, serve):
    site = serve({"/": off_topic(0, ["/1", "/2"]), "/1": on_topic(1), "/2": on_topic(2)})
    harbour.run(site.url, name="all", public=True)
    harbour.write(keywords=KEYWORDS)
    first, second = values(harbour.suggest_seeds("ports"))
    assert {first, second} == {f"{site.url}/1", f"{site.url}/2"}

    [hit] = [hit for hit in harbour.search("all", "item").hits if hit.url == second]
    with serving(harbour) as server:
        assert httpx.post(f"{server.url}/topics/all/opened", params={"page": hit.id}).status_code == 204
        assert httpx.post(f"{server.url}/topics/ports/opened", params={"page": hit.id}).status_code == 404
    assert values(harbour.suggest_seeds("ports")) == [second, first]


@pytest.mark.parametrize(("days", "kept"), [(30, {2, 3}), (0, set())])
def test_the_query_log_is_kept_for_a_limited_time(harbour, days, kept):
    harbour.write(public=True)
    configure(harbour, f"[server]\nlog_days = {days}")
    with harbour.opened().store.write() as tx:
        tx.query_log.add(
            [Event(time.time() - age * 86400, "q", opened=page) for page, age in ((1, 31), (2, 29))]
        )
    with serving(harbour) as server:
        httpx.post(f"{server.url}/topics/ports/opened?page=3")
    with harbour.opened().store.read() as tx:
        assert set(tx.query_log.most_opened(0, 10)) == kept


def test_articles_of_a_seeds_own_site_are_no_seeds(harbour, serve):
    pages = {f"/{number}": on_topic(number, [f"/{(number + 1) % 6}", "/0"]) for number in range(6)}
    site = serve({"/": on_topic("home", list(pages)), **pages})
    harbour.run(site.url, keywords=KEYWORDS)
    assert harbour.suggest_seeds("ports") == []
    harbour.write(name="other", keywords=KEYWORDS)
    assert len(harbour.suggest_seeds("other")) == 3  # of one site's seven pages

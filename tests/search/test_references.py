"""A kept document never names one that its reader could not open."""

import pytest

from tests.support.files import pdf
from tests.support.serving import PASSWORD, Tab, serving
from tests.support.sites import Reply, page
from tests.support.tables import article, tariff

NAME = "湾口港作业包干费办法"
NOINDEX = '<meta name="robots" content="noindex">'
NOTICE = article(
    "Canteen minutes", '<p>Dumplings are served on Mondays. <a href="/f.pdf">Schedule of dues</a></p>'
)
PAGES = {
    "/notice": NOTICE,
    "/f.pdf": Reply(pdf("Container berth dues for each container berth"), content_type="application/pdf"),
    "/old": tariff(NAME, "湾港规〔2018〕7号", "2018年5月1日", 300, "2018-04-10"),
    "/new": article(
        "食堂管理办法",
        f"<p>湾港规〔2023〕1号</p><p>本办法自2023年3月1日起施行。《{NAME}》（湾港规〔2018〕7号）同时废止。</p>"
        "<p>第一条 为规范食堂管理，制定本办法。</p><p>第二条 周一供应水饺。</p>",
        "2023-02-10",
    ),
}


@pytest.fixture
def site(harbour, serve):
    site = serve({"/": page("Index", links=["/notice", "/old", "/new"], head=NOINDEX), **PAGES})
    focus = {"learn": False}
    harbour.run(site.url, keywords=["container", "berth", "冷藏箱", "费率"], public=True, focus=focus)
    assert harbour.kept() == ["/f.pdf", "/old"]
    return site


def named(tab):
    """Whether the notice, the successor and the evidence are named, by hits and by documents alike."""
    hits = [tab.get("/api/search", params={"q": query}).json()["hits"][0] for query in ("type:pdf", "冷藏箱")]
    documents = [tab.get(f"/api/documents/{hit['id']}").json() for hit in hits]
    said = [
        [
            bool(file["parent"]),
            *(bool((rule["rule"] or {}).get(key)) for key in ("successor", "evidence_from")),
        ]
        for file, rule in (hits, documents)
    ]
    assert said[0] == said[1]
    return said[0]


def test_an_unkept_page_from_a_private_address_is_named_only_to_admins(harbour, site):
    harbour.accounts.add("ann", PASSWORD, is_admin=True)
    notice = harbour.search("ports", "dumplings").hits[0].id
    with serving(harbour) as server:
        stranger, admin = Tab(server), Tab(server, "ann")
        assert (named(admin), named(stranger)) == ([True] * 3, [False] * 3)
        assert [tab.get(f"/api/documents/{notice}").status_code for tab in (admin, stranger)] == [200, 404]
        shown = "".join(
            stranger.get("/topics/ports", params={"q": query}).text for query in ("dues", "冷藏箱")
        )
        assert not any(secret in shown for secret in ("Canteen", "/notice", "食堂", "同时废止"))


@pytest.mark.parametrize("way", ["marked", "noindex"])
def test_a_public_one_is_named_to_anyone_until_it_is_withdrawn(harbour, monkeypatch, request, way):
    monkeypatch.setattr("longline.fetch.client.is_public", lambda _: True)
    site = request.getfixturevalue("site")
    notice, paths = harbour.search("ports", "dumplings").hits[0].id, ("/notice", "/new")
    with serving(harbour) as server, Tab(server) as tab:
        assert named(tab) == [True] * 3 and not tab.get(f"/api/documents/{notice}").json()["kept"]
        if way == "marked":
            harbour.teach("ports").mark([site.url + path for path in paths], False)
        else:
            site.pages |= {path: PAGES[path].replace("<title>", f"{NOINDEX}<title>") for path in paths}
            harbour.crawl("ports", refresh=True)
        assert named(tab) == [False] * 3 and tab.get(f"/api/documents/{notice}").status_code == 404

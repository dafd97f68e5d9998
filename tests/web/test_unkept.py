import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.serving import PASSWORD, Tab
from tests.support.sites import page
from tests.support.unkept import KEYWORDS, crawl, port_pages

SEARCH = "/api/topics/ports/search"


@pytest.fixture
def public_addresses(monkeypatch):
    """Has the crawler take loopback for a public address."""
    monkeypatch.setattr("longline.fetch.client.is_public", lambda _: True)


def sight(tab, harbour, query="dumplings"):
    """Whether the search, the stored copy and the original each give the page."""
    [hit] = harbour.search("ports", query).hits
    return [
        bool(tab.get(SEARCH, params={"q": query}).json()["hits"]),
        tab.get(f"/topics/ports/copies/{hit.id}").is_success,
        tab.get(f"/topics/ports/originals/{hit.id}/page.html").is_success,
    ]


def test_anyone_finds_a_public_page_under_its_label(harbour, serve, console, public_addresses):
    crawl(harbour, serve(port_pages()).url, public=True)
    tab = Tab(console)
    assert all(sight(tab, harbour))
    answer = tab.get(SEARCH, params={"q": "dumplings"}).json()
    assert (answer["total"], answer["unkept"], answer["hits"][0]["list_url"]) == (0, 0, None)
    assert tab.get(SEARCH, params={"q": "dumplings", "unkept": True}).json()["hits"] == []
    assert "Canteen" not in tab.get("/topics/ports/feed?q=dumplings").text
    shown = tab.get("/topics/ports?q=dumplings&lang=en").text
    assert "Not kept" in shown and "more among" not in shown and "kept-lists" not in shown
    assert "未收录" in tab.get("/topics/ports?q=dumplings&lang=zh").text


def test_a_page_from_a_private_address_is_for_admins(harbour, serve, console, admin):
    crawl(harbour, serve(port_pages()).url, public=True)
    harbour.accounts.add("reader", PASSWORD, topics=["ports"])
    assert all(sight(admin, harbour))
    assert not any(sight(Tab(console), harbour) + sight(Tab(console, "reader"), harbour))
    # Nor does it hold back a correction, which would give its word away.
    assert Tab(console).get(SEARCH, params={"q": "kittiwake"}).json()["did_you_mean"] == "kittiwale"


def test_a_page_from_behind_a_login_is_for_admins(harbour, serve, console, admin, public_addresses):
    site, published = serve(port_pages()), {"public": True, "publish_signed_in": True}
    crawl(harbour, site.url, logins=[{"url": site.url, "headers": {"X-Member": "7"}}], **published)
    assert all(sight(admin, harbour)) and not any(sight(Tab(console), harbour))
    harbour.write(site.url, keywords=KEYWORDS, focus={"learn": False}, **published)
    assert not any(sight(Tab(console), harbour))
    harbour.crawl("ports", refresh=True)
    assert all(sight(Tab(console), harbour))


@pytest.mark.parametrize(
    ("addresses", "is_public"), [(["8.8.8.8"], True), (["10.0.0.1"], False), ([], False)]
)
def test_behind_a_proxy_the_name_decides(harbour, serve, console, monkeypatch, addresses, is_public):
    async def resolve(_):
        return addresses

    monkeypatch.setattr("longline.fetch.guard._addresses_of", resolve)
    proxy = serve({"http://port.test/": page("Canteen", "Dumplings on Mondays.")})
    crawl(harbour, "http://port.test/", public=True, crawl={"proxy": proxy.url})
    assert sight(Tab(console), harbour) == [is_public] * 3


def test_an_admin_lists_them_and_keeps_one_or_its_list(harbour, serve, admin):
    crawl(harbour, serve(port_pages()).url)

    def press(answer, label):
        [button] = [each for each in LexborHTMLParser(answer.text).css("button") if each.text() == label]
        values = {each.attributes["name"]: each.attributes["value"] for each in button.parent.css("input")}
        own = {name: button.attributes.get("value") or ""} if (name := button.attributes.get("name")) else {}
        return admin.post(button.parent.attributes["action"], data=values | own)

    link = LexborHTMLParser(admin.get("/topics/ports?q=sound&limit=1&lang=en").text).css_first(
        ".unkept-count a"
    )
    assert link.text() == "1 more among the pages not kept"
    after = press(admin.get(f"/topics/ports{link.attributes['href']}"), "Keep its whole list")
    assert harbour.found("dumplings") == ["/n/3.html"]
    press(after, "Stop keeping")
    assert harbour.found("dumplings") == []
    press(admin.get("/topics/ports?q=dumplings"), "Keep")
    assert harbour.found("dumplings") == ["/n/3.html"] and harbour.found("gales") == []
    del admin.headers["X-CSRF-Token"]
    assert admin.post("/admin/topics/ports/kept-lists", data={"url": "http://port.test/"}).status_code == 403

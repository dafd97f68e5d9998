"""Other sites may call, frame and embed the search: only the listed ones, and only for public topics."""

from contextlib import closing
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from longline.model import Document
from tests.support.accessibility import serious_violations
from tests.support.homes import Harbour
from tests.support.serving import PASSWORD, Tab, serving
from tests.support.sites import PATIENCE, Reply, Site, page
from tests.support.stocking import stock

PORTAL = "https://www.port.example"
MARKUP = "<img src=x onerror=alert(1)>封航"
CALLS = ["/api/topics/{}/" + each for each in ("search", "rows", "latest", "search?limit=0")]
CALLS += ["/topics/{}/feed", "/search/feed?topic={}", "/api/search?topic={}", "/api/complete?topic={}"]
PAGES = ["/topics/{}", "/topics/{}?q=封航", "/topics/{}/rows", "/topics/{}/copies/1", "/search?topic={}"]


def ago(days):
    return (datetime.now().astimezone().date() - timedelta(days)).isoformat()


def notice(title, days=None):
    return Document(title=title, text=f"{title}，请各单位注意。", date=days and ago(days))


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    """A server with the public topic "ports" and the private "merger", and a portal that it lists."""
    portal = Site({"/notice": page("原文")})
    home = tmp_path_factory.mktemp("portal")
    (home / "longline.toml").write_text('[server]\nallowed_hosts = ["search.port.test"]\n')
    with Harbour(home) as engine:
        engine.accounts.add("ann", PASSWORD, is_admin=True)
        engine.write(title="港口通知", public=True, categories={"封航": ["封航"]})
        engine.write(name="merger")
        notices = {
            f"{portal.url}/notice": notice("白沙港封航", 2),
            "http://a.example/3": notice("收费调整", 3),
        }
        notices |= {"http://a.example/9": notice(MARKUP, 9), "http://a.example/": notice("港务局首页")}
        notices |= {
            "http://a.example/about": notice("机构简介"),
            "http://a.example/old": notice("航道疏浚", 400),
        }
        stock(engine, notices)
        stock(engine, {"http://a.example/secret": notice("封航与收购", 1)}, "merger")
        with serving(engine) as server, closing(Tab(server, "ann")) as admin, Tab(server) as stranger:
            listed = f"{PORTAL.upper()}/news，{portal.url}\nhttp://www.port.test:{portal.port}"
            admin.post("/admin/portal", data={"origins": listed}).raise_for_status()
            yield SimpleNamespace(engine=engine, server=server, admin=admin, stranger=stranger, portal=portal)
    portal.close()


def cors_of(answer):
    return {name: value for name, value in answer.headers.items() if name.startswith("access-control-")}


def ancestors_of(answer):
    return answer.headers["content-security-policy"].partition("frame-ancestors ")[2].split()


def snippet(port, **choices):
    return LexborHTMLParser(port.admin.get("/admin/portal", params=choices).text).css_first("#snippet").text()


@pytest.mark.parametrize("path", CALLS)
def test_only_a_listed_site_may_call_and_only_for_a_public_topic(port, path):
    def call(topic, origin, method="GET"):
        asked = {
            "Access-Control-Request-Method": "GET",
            "Access-Control-Request-Headers": "authorization,x-a",
        }
        answer = port.stranger.request(method, path.format(topic), headers={"Origin": origin, **asked})
        assert "Origin" in answer.headers["vary"]
        return answer

    usual, allowed = port.stranger.get(path.format("ports")), call("ports", PORTAL)
    assert cors_of(allowed) == {"access-control-allow-origin": PORTAL} and usual.headers["vary"] == "Origin"
    for origin in ("null", "http://www.port.example", f"{PORTAL}.other.example", f"{PORTAL}:8443"):
        other = call("ports", origin)
        assert (other.status_code, other.text, cors_of(other)) == (usual.status_code, usual.text, {})
        assert not cors_of(call("ports", origin, "OPTIONS"))
    preflight = call("ports", PORTAL, "OPTIONS")
    assert (preflight.status_code, cors_of(preflight)["access-control-allow-headers"]) == (204, "x-a")
    for method in ("GET", "OPTIONS"):
        private, unknown = call("merger", PORTAL, method), call("absent", PORTAL, method)
        assert (private.status_code, cors_of(private)) == (unknown.status_code, {})
        assert private.text.replace("merger", "absent") == unknown.text


def test_a_page_reads_only_what_a_stranger_may_whatever_it_sends(port):
    token = {"Authorization": f"Bearer {port.engine.accounts.new_token('ann', 'page')}"}
    for tab, credentials in ((port.admin, {}), (port.stranger, token)):
        headers = {"Origin": PORTAL, **credentials}
        for path in ("/api/search?q=封航", "/api/topics", "/search/feed"):
            answer = tab.get(path, headers=headers)
            assert cors_of(answer) and answer.text == port.stranger.get(path).text
            assert "merger" in tab.get(path, headers=credentials).text
        shut = ["/api/users", "/api/topics/ports", "/api/topics/ports/export", "/admin", "/topics/ports"]
        for path in (*shut, "/api/topics/merger/search", "/api/search?topic=ports&topic=merger"):
            answer = tab.get(path, headers=headers)
            assert (answer.status_code, cors_of(answer)) == (200, {})
        assert tab.post("/api/topics/ports/proposals", headers=headers).status_code == 403
    assert not cors_of(port.admin.get("/api/documents/1", headers={"Origin": PORTAL}))


@pytest.mark.parametrize("path", ["/api/documents/{id}", "/api/topics/{topic}/documents/{id}"])
def test_a_listed_site_may_read_only_public_documents(port, path):
    def call(tab, topic, origin=PORTAL):
        found = port.engine.search(topic, "封航").hits[0]
        answer = tab.get(path.format(topic=topic, id=found.id), headers={"Origin": origin})
        return "请各单位注意" in answer.text, cors_of(answer)

    assert call(port.stranger, "ports") == (True, {"access-control-allow-origin": PORTAL})
    assert call(port.stranger, "ports", "https://other.example") == (True, {})
    assert call(port.stranger, "merger") == (False, {})
    assert call(port.admin, "merger")[1] == {}


def test_only_a_strangers_view_of_a_public_topic_may_be_framed(port):
    listed = port.engine.home.settings().server.embed_origins
    for path in PAGES:
        assert ancestors_of(port.stranger.get(path.format("ports"))) == listed
        assert ancestors_of(port.admin.get(path.format("ports"))) == ["'none'"]
        framed = port.admin.get(path.format("ports"), headers={"Sec-Fetch-Dest": "iframe"})
        assert ancestors_of(framed) == listed and "csrf" not in framed.text
    never = [path.format("merger") for path in PAGES] + [
        "/admin",
        "/account",
        "/sign-in",
        "/topics/ports/suggest",
    ]
    for path in never:
        for tab in (port.admin, port.stranger):
            answer = tab.get(
                f"{path}{'&' if '?' in path else '?'}embed=1", headers={"Sec-Fetch-Dest": "iframe"}
            )
            assert ancestors_of(answer) == ["'none'"], path
    assert "收购" in port.admin.get("/search?q=封航").text
    assert "收购" not in port.admin.get("/search?q=封航&embed=1").text


def test_the_console_changes_the_sites_at_once_and_says_what_is_amiss(port):
    def is_allowed():
        return bool(cors_of(port.stranger.get("/api/topics", headers={"Origin": PORTAL})))

    before = port.engine.home.settings_path.read_text()
    assert f'"{PORTAL}"' in before
    refused = port.admin.post("/admin/portal", data={"origins": "a.example\nnull"})
    assert refused.status_code == 400 and "a.example\nnull" in refused.text and "not a site" in refused.text
    assert is_allowed()
    emptied = port.admin.post("/admin/portal?topic=merger", data={"origins": ""}).text
    assert all(each in emptied for each in ("No site is allowed", "is private", "server.public_url"))
    assert not is_allowed() and ancestors_of(port.stranger.get("/topics/ports")) == ["'none'"]
    port.engine.home.settings_path.write_text(before)
    assert is_allowed()


def test_the_latest_go_by_date_without_front_pages_or_a_backlogs_undated_pages(port, tmp_path):
    def titles(topic="ports", **asked):
        answer = port.admin.get(f"/api/topics/{topic}/latest", params=asked)
        return [each["title"] for each in answer.json()["notices"]]

    assert titles() == ["白沙港封航", "收费调整", MARKUP, "航道疏浚", "机构简介"]
    assert titles(category="封航", limit=1) == titles(q="白沙港") == ["白沙港封航"]
    assert titles(q="白沙港 台风") == []
    port.engine.write(name="crowded")
    undated = {
        f"http://b.example/{n}": Document(title=f"Page {n}", text=f"w{n} x{n} y{n}") for n in range(120)
    }
    stock(port.engine, {"http://b.example/fog": notice("大雾", 5), **undated}, "crowded")
    assert titles("crowded", limit=1) == ["大雾"]
    (tmp_path / "new.md").write_text("# 新到的文件\n\n请各单位注意。", "utf-8")
    port.engine.add("crowded", tmp_path / "new.md")
    assert titles("crowded", limit=2) == ["新到的文件", "大雾"]


@pytest.fixture
def tab(browser, chromium):
    """A browser to which *.port.test is this machine. Such hosts get no Sec-Fetch headers over plain HTTP."""
    expect.set_options(timeout=1000 * PATIENCE)
    rules = "--host-resolver-rules=MAP *.port.test 127.0.0.1"
    own = browser.browser_type.launch(executable_path=chromium, args=[rules, "--no-proxy-server"])
    yield own.new_context(locale="en-GB").new_page()
    own.close()


def put_on_portal(port, *snippets):
    style = "a, li, input, button, h2, section, form { display: none !important; color: #eee !important }"
    head = f'<meta charset="gbk"><title>门户</title><style>{style}</style>'
    body = f'<html lang="zh">{head}<main><h1>门户</h1>{"".join(snippets)}</main>'
    port.portal.pages["/"] = Reply(
        body=body.encode("gbk"), headers={"Content-Type": "text/html; charset=gbk"}
    )


@pytest.mark.browser
def test_the_widgets_work_in_a_gbk_page_under_its_own_styles(port, tab):
    closures = snippet(port, kind="latest", topic="ports", category="封航", heading="封航动态", language="zh")
    private = snippet(port, kind="latest", topic="merger", language="en")
    put_on_portal(port, snippet(port, kind="search", topic="ports", language="zh"), closures, private)
    tab.goto(port.portal.url)
    links = tab.get_by_role("region", name="封航动态").get_by_role("link")
    expect(links).to_have_text(["更多", "白沙港封航", MARKUP])
    assert (
        links.nth(1).get_attribute("href") == f"{port.portal.url}/notice" and not tab.locator("img").count()
    )
    tab.get_by_text("Why?").click()
    expect(tab.get_by_text("“merger” is not public")).to_be_visible()
    assert serious_violations(tab) == []
    tab.get_by_role("combobox", name="港口通知").fill("白沙港")
    tab.keyboard.press("Enter")
    expect(tab.locator(".hit h2").first).to_have_text("白沙港封航")

    tab.goto(f"http://other.port.test:{port.portal.port}")
    tab.get_by_text("查看原因").click()
    expect(tab.get_by_text(f"尚未允许 http://other.port.test:{port.portal.port}")).to_be_visible()

    plain = tab.context.browser.new_context(java_script_enabled=False).new_page()
    body = f'<meta charset="gbk">{snippet(port, kind="search", topic="ports")}'.encode("gbk")
    port.portal.pages["/plain"] = Reply(body=body, headers={"Content-Type": "text/html; charset=gbk"})
    plain.goto(f"{port.portal.url}/plain")
    plain.get_by_role("searchbox").fill("白沙港")
    plain.get_by_role("button").click()
    expect(plain.locator(".hit h2").first).to_have_text("白沙港封航")


def sign_in(tab, root):
    tab.goto(f"{root}/sign-in")
    tab.get_by_label("User name").fill("ann")
    tab.get_by_label("Password").fill(PASSWORD)
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/admin")


@pytest.mark.browser
def test_a_frame_on_a_sibling_host_is_a_strangers_though_an_admin_looks(port, tab):
    root = f"http://search.port.test:{port.server.port}"
    sign_in(tab, root)
    tab.goto(f"{root}/admin/portal?topic=ports")
    tab.get_by_label("Latest notices").check()
    expect(tab.locator(".widget-preview").get_by_role("link", name="收费调整")).to_be_visible()
    assert serious_violations(tab) == []
    tab.get_by_label("in a frame").check()
    tab.get_by_label("Language", exact=True).select_option("zh")
    expect(tab.frame_locator("iframe").get_by_role("button", name="搜索")).to_be_visible()
    tab.get_by_role("button", name="Copy").click()
    expect(tab.get_by_text("Copied.")).to_be_visible()
    put_on_portal(port, tab.get_by_label("Snippet").input_value(), f'<iframe src="{root}/admin"></iframe>')

    tab.goto(f"http://www.port.test:{port.portal.port}")
    frame = tab.frame_locator("iframe").first
    frame.get_by_role("combobox").fill("白沙港")
    frame.get_by_role("button", name="搜索").click()
    expect(frame.locator(".hit h2").first).to_have_text("白沙港封航")
    assert frame.locator("html").get_attribute("lang").startswith("zh")
    assert not any(each.locator("[name=csrf]").count() for each in tab.frames)
    with tab.expect_popup() as opened:
        frame.locator(".hit h2 a").first.click()
    expect(opened.value).to_have_title("原文")
    frame.locator(".hit a[href*='/copies/']").first.click()
    expect(frame.locator(".copy")).to_contain_text("请各单位注意")
    tab.goto(tab.frames[1].url)
    expect(tab.locator("#masthead").get_by_text("ann", exact=True)).to_be_visible()

    tab.goto(f"http://other.port.test:{port.portal.port}")
    assert [each.locator("#masthead").count() for each in tab.frames] == [0, 0, 0]


def test_under_a_path_prefix_the_snippet_and_its_links_use_the_public_address(tmp_path):
    public = "https://port.example/find"
    (tmp_path / "longline.toml").write_text(
        f'[server]\npublic_url = "{public}"\nembed_origins = "{PORTAL}"\n'
    )
    with Harbour(tmp_path) as engine:
        engine.write(public=True)
        stock(
            engine, {"db://berths/1": Document(title="Berth 1", text="Closed.", link="javascript:alert(1)")}
        )
        engine.accounts.add("ann", PASSWORD, is_admin=True)
        token = {"Authorization": f"Bearer {engine.accounts.new_token('ann', 'test')}"}
        with serving(engine) as server, Tab(server, headers=token) as admin:
            assert f'src="{public}/static/embed.js"' in snippet(SimpleNamespace(admin=admin))
            answer = admin.get("/find/api/topics/ports/latest", headers={"Origin": PORTAL})
            assert cors_of(answer) and answer.json()["notices"][0]["url"].startswith(
                f"{public}/topics/ports/"
            )
            assert PORTAL in ancestors_of(admin.get("/find/topics/ports?embed=1"))
            assert admin.get("/find/static/brand/colours.css").status_code == 200

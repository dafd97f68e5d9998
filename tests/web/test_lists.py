"""Lists in the console: how far they have been gathered, their recipes and the preview."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from longline.gather.coverage import ListCoverage, SiteCoverage
from longline.messages import Message
from longline.service import previews
from longline.web.console.fields import form_for_entry
from longline.web.language import phrases
from tests.support.serving import PASSWORD, Tab
from tests.support.sites import PATIENCE, Reply, page

HOME = "/admin/topics/ports"
LISTS = f"{HOME}/settings/lists"
MARKUP = "<img src=x onerror=alert(1)>"
BODY = '{"page": {page}}'
TYPED = {
    "url": "/api/list",
    "body": BODY,
    "items": "data.rows",
    "link": "/#/notice/{id}",
    "title": "headline",
    "date": "day",
    "total": "data.total",
    "article.url": "/api/notice/{id}",
    "article.text": "content",
}


def as_json(value):
    return Reply(json.dumps(value), content_type="application/json")


def day(number, quiet_days=0):
    return str(datetime.now(UTC).date() - timedelta(number + quiet_days))


def app(quiet_days=0):
    """The pages of a single-page app with eight daily notices, four to a page."""

    def rows(request):
        first = 4 * json.loads(request.body)["page"] - 3
        found = [
            {"id": n, "headline": f"第{n}号航行通告", "day": day(n, quiet_days), "note": MARKUP}
            for n in range(first, min(first + 4, 9))
        ]
        return as_json({"data": {"total": 8, "rows": found}})

    notices = {f"/api/notice/{n}": as_json({"content": f"泊位 berth{n} 今日封航。"}) for n in range(1, 9)}
    return {"/": page("港口", "欢迎"), "/api/list": rows, **notices}


def recipe(site, **changes):
    keys = {key: value for key, value in TYPED.items() if "." not in key}
    return {
        "page": f"{site.url}/",
        **keys,
        "article": {"url": "/api/notice/{id}", "text": ["content"]},
    } | changes


def postback_list(request):
    number = int(request.form().get("__EVENTARGUMENT") or 1)
    rows = "".join(
        f'<li><a href="/notice/{n}.html">关于第{n}号泊位封航的通告</a> <span>{day(n)}</span></li>'
        for n in range(6 * number - 5, 6 * number + 1)
    )
    pager = "<a href=\"javascript:__doPostBack('Pager','2')\">下一页</a>" * (number == 1)
    form = f'<form method="post" action="/"><input type="hidden" name="__VIEWSTATE" value="{number}">'
    return f"<html><head><title>通告</title></head><body>{form}<ul>{rows}</ul>{pager}</form></body></html>"


def texts(answer, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(answer.text).css(selector)]


def values(answer, selector, attribute):
    return [node.attributes[attribute] for node in LexborHTMLParser(answer.text).css(selector)]


@pytest.fixture
def site(serve):
    return serve(app())


@pytest.fixture
def learned(harbour, serve):
    """A site whose list has been learned."""
    site = serve({"/": postback_list, "*": lambda request: page("通告", f"{request.path} 今日封航。")})
    harbour.run(site.url)
    return site


@pytest.fixture
def tab(browser, console):
    expect.set_options(timeout=1000 * PATIENCE)
    with browser.new_context(locale="en-GB", base_url=f"http://127.0.0.1:{console.port}") as context:
        context.request.post("/sign-in", form={"name": "ann", "password": PASSWORD})
        yield context.new_page()


def test_activity_shows_each_sites_figures_lists_and_gaps(harbour, admin, site):
    del site.pages["/api/notice/8"]
    harbour.run(site.url, lists=[recipe(site)])
    answer = admin.get(HOME)
    [found] = admin.get("/api/topics/ports").json()["sites"]
    assert texts(answer, ".site dd") == ["1", str(found["pages"]), "8", "7", "7", day(1)]
    assert texts(answer, ".site details .badge") == ["Written recipe"]
    assert texts(answer, ".site .warning") == found["gaps"] and "/#/notice/8" in found["gaps"][0]
    assert "没有读到" in texts(admin.get(f"{HOME}?lang=zh"), ".site .warning")[0]
    assert "stopped giving news" not in answer.text
    assert "sites" in admin.get("/api/openapi.json").json()["components"]["schemas"]["Status"]["properties"]
    assert admin.get("/api/docs").is_success


def test_a_silent_list_is_an_alert_and_its_site_comes_first(harbour, admin, serve):
    other, site = serve({"/": page("港口")}), serve(app(quiet_days=90))
    harbour.run(other.url, site.url, lists=[recipe(site)])
    answer = admin.get(HOME)
    assert texts(answer, "#progress .problem b") == ["A list has stopped giving news"]
    assert texts(answer, ".site h3") == [f"{site.host} Fallen silent", other.host]
    [warning] = texts(answer, ".site.silent .warning")
    assert "no news since" in warning


def test_hundreds_of_lists_and_gaps_are_cut_short_until_asked_for(harbour, admin, monkeypatch):
    harbour.write()
    lists = [ListCoverage(f"http://a.example/{n}", "links", 1, 1, 1, 1, None, None) for n in range(300)]
    gaps = [Message.of(ValueError(f"gap {n}")) for n in range(200)]
    sites = [SiteCoverage("a.example", lists, gaps=gaps), *(SiteCoverage(f"{n}.example") for n in range(50))]
    state = replace(harbour.status("ports"), sites=sites)
    monkeypatch.setattr(harbour, "status", lambda *_, **__: state)
    answer = admin.get(HOME)
    assert [len(texts(answer, each)) for each in (".site li", ".site > .warning", "#sites > .site")] == [
        30,
        3,
        12,
    ]
    whole = admin.get(HOME + values(answer, ".site .more a", "href")[0])
    assert [len(texts(whole, f"details[open] {each}")) for each in ("li", ".warning")] == [300, 197]


def test_every_key_of_a_recipe_has_help():
    keys = {field.phrase for field in form_for_entry({}, "lists", 0).walk()} - {"lists"}
    assert {f"help_{key}" for key in keys} <= phrases("zh").keys()


def test_a_recipe_is_previewed_without_being_saved_and_the_site_is_asked_once(harbour, admin, site):
    harbour.write(site.url)
    typed = TYPED | {"page": site.url, "action": "preview"}
    half = admin.submit(f"{LISTS}/0", typed | {"items": "data.ro"})
    assert "nothing at" in texts(half, "#preview .error")[0] and "data.rows.0.id" in texts(half, ".record th")
    assert "no dates" in texts(admin.submit(f"{LISTS}/0", typed | {"date": "da"}), "#preview .warning")[0]
    answer = admin.submit(f"{LISTS}/0", typed)
    [shown] = texts(answer, "#preview")
    for text in ("counts 8 items", "Page 2: 4 items", "第8号航行通告", day(1), "berth1", MARKUP):
        assert text in shown
    assert texts(answer, ".record th") == ["id", "headline", "day", "note"]
    assert not texts(answer, "#preview img, [data-asks-site]") and texts(answer, "textarea#body") == [BODY]
    assert sorted(site.fetched) == ["/api/list", "/api/list", "/api/notice/1"]
    assert harbour.home.topic("ports").lists == []


@pytest.mark.parametrize(
    "change", [{"url": "/gone"}, {"opens_page": "on"}, {"article.url": "/api/notice/1?{now}"}]
)
def test_a_preview_says_when_its_answers_cannot_be_kept(harbour, admin, site, change):
    harbour.write(site.url)
    answer = admin.submit(f"{LISTS}/0", TYPED | {"page": site.url, "action": "preview"} | change)
    assert texts(answer, "#preview [data-asks-site]")


def test_only_so_many_answers_are_kept(harbour, admin, site, monkeypatch):
    harbour.write(site.url)
    monkeypatch.setattr(previews, "MAX_ANSWERS", 3)
    for body in (BODY, '{"page":{page}}', BODY, BODY):
        admin.submit(f"{LISTS}/0", TYPED | {"page": site.url, "body": body, "action": "preview"})
    assert (site.fetched.count("/api/list"), site.fetched.count("/api/notice/1")) == (6, 1)


def test_an_incomplete_recipe_is_explained(harbour, admin):
    harbour.write()
    answer = admin.submit(f"{LISTS}/0", {"url": "/api", "action": "preview"})
    assert texts(answer, "#preview .error")[0].startswith("Fill in “The list’s page”")
    answer = admin.submit(f"{LISTS}/0", {"url": "api"})
    assert answer.status_code == 400 and values(answer, "[aria-invalid]", "name") == ["url"]


def test_a_recipe_is_saved_and_its_emptied_article_is_dropped(harbour, admin, site):
    harbour.write(site.url)
    admin.submit(f"{LISTS}/0", TYPED | {"page": site.url})
    assert admin.get("/api/topics/ports/settings").json()["lists"] == [recipe(site)]
    admin.submit(f"{LISTS}/0", {"article.url": "", "article.text": ""})
    assert harbour.home.topic("ports").lists[0].article is None
    admin.submit(f"{LISTS}/0", {"action": "remove"})
    assert harbour.home.topic("ports").lists == []


def test_editing_a_learned_recipe_copies_all_those_of_its_page(harbour, admin, learned):
    with harbour.opened().store.write() as tx:
        [row] = tx.lists.with_recipes()
        second = row._replace(id=7, recipe={"page": row.url, "url": "/second?p={page}"})
        elsewhere = row._replace(id=8, page=8, url=f"{row.url}other", recipe={"page": f"{row.url}other"})
        tx.lists.add([second, elsewhere])
    assert "postback = true" in "".join(texts(admin.get(LISTS), "#learned pre"))
    for _ in range(2):
        answer = admin.submit(LISTS, {"learned": row.id})
        assert values(answer, "input[checked]", "name")[0] == "postback"
    written = admin.get("/api/topics/ports/settings").json()["lists"]
    assert len(written) == 2 and row.recipe in written and second.recipe in written
    assert values(admin.get(LISTS), "[name=learned]", "value") == ["8"]
    assert "Page 2: 6 items" in admin.submit(answer.url.path, {"action": "preview"}).text
    harbour.crawl("ports")
    assert "Written recipe" in texts(admin.get(HOME), ".site .badge") and len(harbour.kept()) >= 12


def test_copying_needs_the_token_and_a_recipe_that_is_in_use(harbour, console, admin, learned):
    assert "Learned recipe" in texts(admin.get(HOME), ".site .badge")
    [chosen] = values(admin.get(LISTS), "[name=learned]", "value")
    del admin.headers["X-CSRF-Token"]
    assert admin.post(LISTS, data={"learned": chosen}).status_code == 403
    answer = admin.submit(LISTS, {"learned": "none"})
    assert answer.status_code == 400 and "no longer in use" in answer.text
    assert harbour.home.topic("ports").lists == []


@pytest.mark.parametrize("route", ["#/notice/", "#!/notice/"])
def test_a_hit_on_a_hash_route_links_and_opens_its_copy(harbour, console, site, route):
    harbour.run(site.url, lists=[recipe(site, link=f"/{route}{{id}}")], public=True)
    with Tab(console) as reader:
        answer, url = reader.get("/topics/ports?q=berth3"), f"{site.url}/{route}3"
        assert values(answer, ".hit h2 a", "href")[0] == url
        assert texts(answer, ".hit cite")[0] == url.removeprefix("http://")
        copy = reader.get(values(answer, ".hit a[href*=copies]", "href")[0])
        assert values(copy, "a.address", "href") == [url] and "berth3" in texts(copy, ".copy")[0]
        assert "berth3" in reader.get(values(copy, "a[href*=originals]", "href")[0]).text


def test_an_attachment_names_its_notice(harbour, admin, serve):
    notice = page(f"封航通告{MARKUP}", "详见附件。", {"/tariff.txt": "附件1"})
    site = serve({"/": notice, "/tariff.txt": Reply("Reefer tariff", content_type="text/plain")})
    harbour.run(site.url)
    answer = admin.get("/topics/ports?q=reefer")
    assert texts(answer, ".parent") == [f"Attached to: 封航通告{MARKUP}"]
    assert values(answer, ".parent a", "href") == [f"{site.url}/"]
    assert not texts(admin.get("/topics/ports?q=详见"), ".parent")


@pytest.mark.browser
def test_refreshing_leaves_open_what_was_unfolded(harbour, site, tab):
    harbour.run(site.url, lists=[recipe(site)])
    tab.goto(HOME)
    tab.locator(".site summary").click()
    harbour.write(site.url, "http://later.example/", lists=[recipe(site)])
    expect(tab.locator(".site")).to_have_count(2)
    expect(tab.get_by_text("Written recipe")).to_be_visible()
    expect(tab.locator(".site summary")).to_be_focused()


@pytest.mark.browser
def test_the_live_preview_sends_nothing_that_is_half_typed(harbour, site, tab):
    harbour.write(site.url, lists=[recipe(site, title="none", body="{}")])
    tab.goto(f"{LISTS}/0")
    tab.locator("#body").clear()
    tab.locator("#body").press_sequentially('{"page":\n{page}', delay=30)
    tab.wait_for_timeout(600)  # longer than the pause after which other fields are previewed
    assert site.fetched == []
    tab.keyboard.type("}")
    tab.locator("#title").focus()
    expect(tab.locator("#preview")).to_contain_text("no titles")
    tab.locator("#title").fill("headline")
    expect(tab.locator("#preview")).to_contain_text("第5号航行通告")
    assert sorted(site.fetched) == ["/api/list", "/api/list", "/api/notice/1"]
    assert tab.locator("input[name*=headers]:not([data-on-change]), #url:not([data-on-change])").count() == 0

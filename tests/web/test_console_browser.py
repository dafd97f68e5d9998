import re

import pytest
from playwright.sync_api import expect

from longline.settings.editing import ENTRY_LISTS
from longline.web.console.settings import SECTIONS
from tests.support.accessibility import serious_violations
from tests.support.serving import PASSWORD, serving
from tests.support.sites import PATIENCE, page, wait_until

pytestmark = pytest.mark.browser

DROP = """(zone, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


@pytest.fixture
def site(serve):
    pages = {
        "/a": page("封航通知", "港口今日大风，请各船舶注意。"),
        "/b": page("港口日报", "南航道封航。北航道封航。封航期间停止引航。"),
    }
    return serve({"/": page("港口首页", "港口", {"/a": "港口一", "/b": "港口二"}), **pages})


@pytest.mark.parametrize("has_scripts", [True, False], ids=["scripts", "no scripts"])
def test_from_an_empty_home_to_a_tuned_search_site(browser, harbour, site, has_scripts):
    expect.set_options(timeout=1000 * PATIENCE)
    with (
        serving(harbour) as server,
        browser.new_context(locale="en-GB", java_script_enabled=has_scripts) as context,
    ):
        tab, complaints = context.new_page(), []
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", lambda error: complaints.append(str(error)))

        def press(name, role="button"):
            tab.get_by_role(role, name=name, exact=True).click()

        def see(text):
            """Wait for a text to show. Without scripts, that takes a reload."""
            if not has_scripts:
                tab.wait_for_load_state()
                wait_until(lambda: text in context.request.get(tab.url).text())
                tab.goto(tab.url)
            expect(tab.get_by_text(text)).to_be_visible()

        tab.goto(server.sign_in_url())
        tab.get_by_label("User name").fill("ann")
        tab.get_by_label("Password").fill(PASSWORD)
        press("Make the account")

        press("New topic", "link")
        press("Port logistics template", "link")
        tab.get_by_label("Short name").fill("ports")
        tab.get_by_label("Other sites").fill(site.url)
        tab.get_by_label("引航").uncheck()
        press("Create the topic")
        topic = harbour.home.topic("ports")
        assert topic.seeds == [f"{site.url}/"] and "物流" in topic.keywords and "引航" not in topic.keywords
        see("Keeping it fresh")
        expect(tab.locator("#kept")).to_have_text("3")

        press("Documents", "link")
        if has_scripts:
            tab.locator(".drop").evaluate(DROP, ["须知.txt", "冷藏箱须提前预约。"])
        else:
            tab.locator("[type=file]").set_input_files(
                {"name": "须知.txt", "mimeType": "text/plain", "buffer": "冷藏箱须提前预约。".encode()}
            )
            press("Upload")
        see("1 added")

        press("Open the search site", "link")
        tab.locator("[name=q]").fill("reefer")
        tab.keyboard.press("Enter")
        expect(tab.locator(".hit mark")).to_have_text("冷藏箱")

        tab.goto(f"{server.url}/admin/topics/ports/ranking")
        tab.get_by_label("A query to try").fill("封航")
        if has_scripts:
            tab.locator("[data-for='ranking.title']").fill("0")
        else:
            tab.get_by_label("Title").fill("0")
            press("Compare")
        expect(tab.locator("#after li a")).to_have_text(["港口日报", "封航通知", "港口首页"])
        expect(tab.locator("#before li a")).to_have_text(["封航通知", "港口日报", "港口首页"])
        expect(tab.locator("#before li").first).to_contain_text("Title")
        assert harbour.found("封航") == ["/a", "/b"]
        press("Save")
        expect(tab.get_by_text("Saved.", exact=True)).to_be_visible()
        assert (harbour.found("封航"), complaints) == (["/b", "/a"], [])


@pytest.mark.parametrize("locale", ["en-GB", "zh-CN"])
def test_every_screen_fits_a_phone_and_labels_its_controls(browser, harbour, site, locale):
    harbour.run(site.url, keywords=["港口"])
    pages = ["", "/documents", "/review", "/suggestions", "/ranking?q=封航", "/queries", "/delete"]
    pages += [f"/settings/{name}{'/0' * (name in ENTRY_LISTS)}" for name in SECTIONS]
    paths = [
        "/admin",
        "/admin/model",
        "/admin/new?start=template:port-logistics",
        "/topics/ports?q=封航",
        "/topics/ports/suggest",
        "/sign-in",
    ]
    unlabelled = "all => all.filter(each => !each.labels.length && !each.ariaLabel).map(each => each.name)"
    with (
        serving(harbour) as server,
        browser.new_context(locale=locale, viewport={"width": 360, "height": 700}) as context,
    ):
        tab = context.new_page()
        tab.goto(server.sign_in_url())
        for path in paths + [f"/admin/topics/ports{each}" for each in pages]:
            assert tab.goto(server.url + path).ok, path
            assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path
            assert (
                tab.eval_on_selector_all(
                    "input:not([type=hidden], [aria-hidden]), select, textarea", unlabelled
                )
                == []
            ), path


SMALL_TARGETS = """all => all.filter(each => each.checkVisibility())
    .filter(each => (each.closest("label") ?? each).getBoundingClientRect().height < 36)
    .map(each => each.outerHTML.slice(0, 80))"""
OUR_WORDS = """() => {
    const main = document.querySelector("main").cloneNode(true);
    main.querySelectorAll("[lang=en], textarea, .address").forEach(each => each.remove());
    return main.textContent;
}"""


def test_a_chinese_owner_goes_through_the_console_on_a_phone_by_keyboard(browser, harbour, site):
    harbour.run(site.url, keywords=["港口"], title="港口")
    home, faults = "/admin/topics/ports", []
    with (
        serving(harbour) as server,
        browser.new_context(locale="zh-CN", viewport={"width": 375, "height": 700}) as context,
    ):
        tab = context.new_page()

        def check(schemes=("light", "dark")):
            tab.wait_for_load_state()
            found = tab.eval_on_selector_all(
                "main :is(button, nav a, summary, select, input:not([type=hidden]))", SMALL_TARGETS
            )
            found += re.findall(r"(?:[A-Za-z]+ ){4}|\b[a-z]+\.[a-z]+_[a-z]+|`|\[\[", tab.evaluate(OUR_WORDS))
            found += ["too wide"] * (tab.evaluate("document.documentElement.scrollWidth") > 375)
            for scheme in schemes:
                tab.emulate_media(color_scheme=scheme)
                found += serious_violations(tab)
            faults.extend((tab.url, each) for each in found)

        def enter(*texts):
            """Type into the focused field and those after it, and send the form."""
            for text in texts[:-1]:
                tab.keyboard.type(text)
                tab.keyboard.press("Tab")
            tab.keyboard.type(texts[-1])
            with tab.expect_navigation():
                tab.keyboard.press("Enter")

        tab.goto(server.sign_in_url())
        check()
        tab.get_by_role("link", name="跳过控制台菜单").press("Enter")
        tab.keyboard.press("Tab")
        enter("调度员", PASSWORD)
        expect(tab.get_by_text("账号已创建")).to_be_visible()

        tab.goto(f"{server.url}{home}/settings/crawl")
        tab.get_by_role("link", name="跳过控制台菜单").press("Enter")
        for _ in range(3):
            tab.keyboard.press("Tab")
        enter("很深")
        expect(tab.get_by_label("深度", exact=True)).to_be_focused()
        check()

        tab.goto(f"{server.url}{home}/documents")
        tab.locator("[type=file]").set_input_files(
            {"name": "坏.pdf", "mimeType": "a/b", "buffer": b"%PDF-1.4"}
        )
        tab.get_by_role("button", name="上传").press("Enter")
        expect(tab.get_by_text("没有可搜索的内容")).to_be_visible(timeout=1000 * PATIENCE)
        check()

        tab.goto(f"{server.url}{home}/ranking?q=封航")
        assert tab.locator(".weights").bounding_box()["y"] < tab.locator("#after").bounding_box()["y"]
        check()

        tabs = [
            "",
            "/documents",
            "/review",
            "/suggestions",
            "/queries",
            "/subscriptions",
            "/log?kind=upload",
            "/delete",
        ]
        tabs += [f"/settings/{each}" for each in ("categories", "logins/0", "rules/0", "lists", "plugins")]
        paths = [
            "/admin/channels",
            "/admin/accounts",
            "/admin/model",
            "/admin/new?start=copy:ports",
            "/account",
        ]
        paths += ["/admin/site"]
        # These pages are made of the same parts, so the two schemes take turns.
        for at, path in enumerate(paths + [home + each for each in tabs]):
            tab.goto(server.url + path)
            check([("light", "dark")[at % 2]])
    assert faults == []

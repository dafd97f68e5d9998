from contextlib import closing

import pytest

from longline.demo.topic import running_demo
from tests.support.serving import PASSWORD, serving
from tests.support.sites import page
from tests.web.conftest import QUIET

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def server():
    with running_demo() as (engine, _), serving(engine) as server:
        engine.crawl("ports")
        yield server


@pytest.mark.parametrize(
    ("width", "locale", "next_page"), [(1280, "en-GB", "Next"), (360, "zh-CN", "下一页")]
)
def test_a_reader_searches_pages_on_and_narrows(browser, server, width, locale, next_page):
    tab = browser.new_page(viewport={"width": width, "height": 800}, locale=locale)
    complaints, requests = [], []
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("request", lambda request: requests.append(request.url))

    tab.goto(server.url)
    tab.get_by_role("combobox").fill("集装箱")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/topics/ports?*")
    first_page = tab.locator(".hit h2").all_inner_texts()
    assert len(first_page) == 10 and tab.locator("mark").first.inner_text() == "集装箱"
    assert tab.evaluate("document.documentElement.scrollWidth") <= width

    tab.get_by_role("link", name=next_page).last.click()
    assert not set(first_page) & set(tab.locator(".hit h2").all_inner_texts())
    tab.locator(".refine .chips a").first.click()
    assert len(tab.get_by_role("combobox").input_value().split()) == 2
    assert complaints == [] and all(url.startswith(server.url) for url in requests)


def test_guide_words_facets_sorting_and_more_like_this(browser, server):
    tab = browser.new_page(locale="en", java_script_enabled=False)
    tab.goto(f"{server.url}/topics/ports")
    guide = tab.locator(".chips a", has_text="冷链")
    count = guide.locator("small").inner_text()
    guide.click()
    assert tab.get_by_role("status").inner_text() == f"{count} results"
    tab.get_by_role("link", name="Last month").click()
    assert tab.locator(".chosen li").count() == 2 and tab.locator(".hit").count() < int(count)
    tab.locator(".chosen a", has_text="冷链").click()
    tab.get_by_role("link", name="Source", exact=True).click()
    title = tab.locator(".hit h2").first.inner_text()
    tab.get_by_role("link", name="More like this").first.click()
    assert tab.locator(".hit").count() and title not in tab.locator(".hit h2").all_inner_texts()


def test_pinyin_completes_from_the_keyboard_and_a_slip_is_corrected(browser, server):
    tab = browser.new_page(locale="zh-CN")
    tab.goto(f"{server.url}/topics/ports")
    tab.get_by_role("combobox").fill("jizhuang")
    tab.get_by_role("option", name="集装箱", exact=True).wait_for()
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/ports?q=*")
    assert tab.locator("mark").first.inner_text() == "集装箱"
    tab.goto(f"{server.url}/topics/ports?q=吞土量")
    tab.locator(".correction a").click()
    assert tab.get_by_role("combobox").input_value() == "吞吐量"


@pytest.mark.parametrize("keeps_pages_alive", [False, True])
def test_back_shows_nothing_private_after_signing_out(browser, chromium, harbour, serve, keeps_pages_alive):
    harbour.run(serve({"/": page("Gannet", "The takeover terms.")}).url)
    harbour.accounts.add("bo", PASSWORD, topics=["ports"])
    # Playwright turns off the back-forward cache, which a reader's browser has.
    own = browser.browser_type.launch(
        executable_path=chromium,
        args=QUIET,
        ignore_default_args=["--disable-back-forward-cache"] * keeps_pages_alive,
    )
    with serving(harbour) as server, closing(own):
        tab = own.new_page(locale="en")
        tab.goto(f"{server.url}/sign-in")
        tab.get_by_label("User name").fill("bo")
        tab.get_by_label("Password").fill(PASSWORD)
        tab.get_by_role("button", name="Sign in").click()
        tab.goto(f"{server.url}/topics/ports?q=terms")
        tab.get_by_role("link", name="Stored copy").click()
        tab.get_by_text("takeover").wait_for()
        tab.locator(".user summary").click()
        tab.get_by_role("button", name="Sign out").click()
        tab.wait_for_url(f"{server.url}/")
        for path in ("/copies/", "?q=terms"):
            tab.go_back(wait_until="commit")
            tab.get_by_role("heading", name="There is no such page").wait_for()
            assert path in tab.url and "takeover" not in tab.content()

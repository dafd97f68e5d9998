import pytest

from longline.demo.topic import demo_home
from tests.support.serving import serving

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def server():
    with demo_home() as engine, serving(engine) as server:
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
    tab.get_by_role("searchbox").fill("集装箱")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/topics/ports?*")
    first_page = tab.locator(".hit h2").all_inner_texts()
    assert len(first_page) == 10 and tab.locator("mark").first.inner_text() == "集装箱"
    assert tab.evaluate("document.documentElement.scrollWidth") <= width

    tab.get_by_role("link", name=next_page).click()
    assert not set(first_page) & set(tab.locator(".hit h2").all_inner_texts())
    tab.locator(".chips a").first.click()
    assert len(tab.get_by_role("searchbox").input_value().split()) == 2
    assert complaints == [] and all(url.startswith(server.url) for url in requests)

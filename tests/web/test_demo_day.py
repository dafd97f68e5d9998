"""A day at the demo's port, in a browser alone: subscribing, tomorrow's messages and the portal."""

import pytest
from playwright.sync_api import expect

from longline.demo.topic import running_demo
from tests.support.accessibility import serious_violations
from tests.support.serving import serving

pytestmark = pytest.mark.browser


def test_tomorrows_news_reaches_the_chat_group_and_the_portal(browser):
    with running_demo() as (engine, room), serving(engine) as server:
        room.server_url = server.url
        engine.crawl("ports")
        tab, faults = browser.new_page(viewport={"width": 375, "height": 700}, locale="zh-CN"), []
        tab.goto(server.sign_in_url())
        tab.goto(f"{server.url}/topics/ports?q=复航")
        tab.get_by_role("link", name="订阅", exact=True).first.click()
        expect(tab.get_by_label("每日汇总时间")).to_be_hidden()
        tab.get_by_label("每天定时").check()
        expect(tab.get_by_label("每日汇总时间")).to_be_visible()
        faults += serious_violations(tab)
        tab.get_by_label("一有新内容").check()
        tab.get_by_role("button", name="订阅", exact=True).click()
        expect(tab.get_by_role("status")).to_have_text("已订阅。")
        for path in ("/admin/channels", "/admin/topics/ports/subscriptions", "/subscriptions"):
            tab.goto(server.url + path)
            faults += serious_violations(tab)
            assert tab.evaluate("document.documentElement.scrollWidth") <= 375
        tab.locator(".user summary").click()
        expect(tab.get_by_role("link", name="我的订阅")).to_be_visible()
        assert faults + serious_violations(tab) == []
        tab.keyboard.press("Escape")
        expect(tab.get_by_role("link", name="我的订阅")).to_be_hidden()

        tab.goto(room.url)
        tab.get_by_role("button", name="到明天").click(timeout=60_000)
        messages = dict(each.split("\n", 1) for each in tab.locator("article").all_inner_texts())
        assert (
            len(messages) == 3
            and "关于主航道复航的通知" in messages["复航：港口物流 Port logistics有 1 条更新"]
        )
        assert (
            "远帆7: 靠泊 was 周二 21:30, now 周三 16:00"
            in messages["远帆7: 1 update from 港口物流 Port logistics"]
        )
        expect(tab.locator("longline-latest li").first).to_contain_text("关于主航道复航的通知")

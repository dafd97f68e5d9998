"""Does a port's day in a browser alone, in Chinese: makes a topic, finds the closures, subscribes, and gets the news.

python -m benchmarks.port_day PATH/port_web.py [FOLDER FOR PICTURES]
"""

import importlib
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

from longline import Longline
from tests.support.receivers import JsonReceiver
from tests.support.serving import PASSWORD, serving
from tests.web.conftest import QUIET

CLOSED = ("白沙港因大风", "青屿港区", "金塘港区", "南湾港", "北仓港区", "鹿门港")
CATEGORY, SHIP, REOPENING = "封港复航", "长荣荣耀", "关于青屿港区恢复作业的通知"
CRAWL_SECONDS = 900


def press(tab, name, role="button"):
    tab.get_by_role(role, name=name, exact=True).first.click()


def wait_for_crawl(tab):
    expect(tab.locator(".badge.watching")).to_be_visible(timeout=1000 * CRAWL_SECONDS)


def make_topic(tab, seeds):
    tab.locator("input[name=name]").fill("值班长")
    tab.locator("input[name=password]").fill(PASSWORD)
    tab.locator("form.highlight button").click()
    tab.locator("a[href$='/admin/new']").first.click()
    tab.locator("a[href*='port-logistics']").click()
    tab.locator("textarea[name=more_seeds]").fill("\n".join(seeds))
    tab.locator("main form button.primary").click()
    wait_for_crawl(tab)


def find_closures(tab):
    """Open the template's category for the past week, and return the titles."""
    card = tab.locator(".category", has=tab.get_by_role("heading", name=CATEGORY))
    card.locator("footer a", has_text="一周").click()
    return tab.locator(".hit h2").all_inner_texts()


def add_channel(tab, address):
    press(tab, "添加渠道", "link")
    tab.locator("#add-channel input[name=name]").fill("调度值班群")
    tab.locator("#add-channel input[name=to]").fill(address)
    press(tab, "添加渠道")


def confirm_subscription(tab):
    press(tab, "订阅")
    expect(tab.get_by_role("status")).to_have_text("已订阅。")


def check(label, holds):
    print(f"{'ok    ' if holds else 'FAILED'} {label}")
    return holds


def day(tab, sites, hook, picture):
    started = time.monotonic()
    make_topic(tab, [f"{site.origin}/" for site in sites])
    console = tab.url.partition("?")[0]
    front = console.replace("/admin/", "/")
    print(f"The first crawl took {time.monotonic() - started:.0f} s.")

    tab.goto(front), picture("front")
    titles = find_closures(tab)
    picture("closures")
    found = sum(any(port in title for title in titles) for port in CLOSED)
    results = [check(f"{found} of {len(CLOSED)} closures, among {len(titles)} results", found == len(CLOSED))]
    press(tab, "订阅", "link"), add_channel(tab, hook.address)
    picture("subscribe"), confirm_subscription(tab)
    tab.goto(front)
    tab.locator("input[name=q]").fill(SHIP), tab.keyboard.press("Enter")
    tab.wait_for_url("**q=*"), press(tab, "订阅", "link"), confirm_subscription(tab)
    results.append(check("nothing is sent of the first crawl", not hook.messages))

    tab.goto(f"{sites[0].origin}/_tomorrow")
    tab.goto(console), press(tab, "全部重新抓取")
    started = time.monotonic()
    expect(tab.locator(".badge.watching")).to_be_hidden(), wait_for_crawl(tab)
    print(f"Fetching everything again took {time.monotonic() - started:.0f} s.")
    for each in hook.messages:
        print(f"\n{each['title']}\n{each['message']}\n")
    texts = [each["message"] for each in hook.messages]
    results.append(check("one message brings the reopening", sum(REOPENING in each for each in texts) == 1))
    results.append(
        check("one brings the ship's new time", sum(f"{SHIP}：计划靠泊 原为" in each for each in texts) == 1)
    )
    results.append(check("there is no other", [len(each["items"]) for each in hook.messages] == [1, 1]))
    tab.goto(f"{console}/subscriptions"), picture("subscriptions")
    return all(results)


def main(tool, pictures=None):
    sys.path.insert(0, str(tool.parent))
    sites = importlib.import_module(tool.stem).start()
    with (
        TemporaryDirectory(prefix="longline-bench-") as home,
        Longline(home) as engine,
        serving(engine) as server,
        JsonReceiver() as hook,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        tab = browser.new_page(viewport={"width": 390, "height": 844}, locale="zh-CN")
        tab.goto(server.sign_in_url())
        return day(tab, sites, hook, lambda name: pictures and tab.screenshot(path=pictures / f"{name}.png"))


if __name__ == "__main__":
    sys.exit(not main(*map(Path, sys.argv[1:])))

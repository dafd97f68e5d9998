"""Follow the guide in Chromium as a new user, and save its pictures in English and Chinese.

Run `python docs/images/take_pictures.py` where Longline, Playwright and Pillow are installed. It needs Chromium
and a Chinese font. The home is temporary, and every site that is crawled is started here, on loopback.
"""

import io
import re
import secrets
import shutil
import subprocess
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from longline.demo.web import demo_web

HERE = Path(__file__).parent
WINDOW = {"width": 1000, "height": 760}
MARGIN = 10  # pixels around what a picture shows
PATIENCE_MS = 180_000  # a crawl at the default delay, on a busy machine
PASSWORD = secrets.token_hex(8)
TOPIC = "/admin/topics/ports"
KEYWORDS = "港口, 集装箱, 码头, 船舶, 航运, 泊位, port, container, vessel, cargo"


class MembersSite(BaseHTTPRequestHandler):
    """A site that shows its login form to everyone who has not signed in."""

    session = f"session={secrets.token_hex(12)}"

    def do_GET(self) -> None:
        if self.path in ("/robots.txt", "/sitemap.xml"):
            self.send_error(404)
        elif self.session in self.headers.get("Cookie", ""):
            self.answer("靠泊计划", '<p>本周集装箱船舶在北港区码头靠泊。</p><a href="/logout">退出</a>')
        else:
            inputs = '<input name="account"><input name="pwd" type="password"><button>登录</button>'
            self.answer("会员登录", f'<form method="post" action="/login">{inputs}</form>')

    def do_POST(self) -> None:
        sent = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(303)
        if sent.get("pwd") == [PASSWORD]:
            self.send_header("Set-Cookie", self.session)
        self.send_header("Location", "/")
        self.end_headers()

    def answer(self, title: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<html><title>{title}</title><body>{body}</body></html>".encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def members_site() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), MembersSite) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def longline_server(home: Path) -> Iterator[str]:
    """Run `longline serve`, and give the link that it prints for making the first account."""
    command = [sys.executable, "-u", "-m", "longline", "--home", str(home), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.strip() for line in server.stdout if line.startswith("  http"))
        finally:
            server.terminate()


class Console:
    """The console in two windows, one for each language. Changes are made in the English one."""

    def __init__(self, browser: Browser, link: str) -> None:
        base = re.match(r"http://[^/]+", link)[0]
        self.en, self.zh = self.pages = [
            browser.new_page(base_url=base, locale=locale, viewport=WINDOW) for locale in ("en", "zh-CN")
        ]
        self.examples = (self.zh, "zh", "港口物流", "封航"), (self.en, "en", "Port logistics", "vessel")
        for page in self.pages:
            page.set_default_timeout(PATIENCE_MS)
        self.en.goto(link)
        self.en.fill("[name=name]", "ann")
        self.en.fill("[name=password]", PASSWORD)
        self.press("Make the account")
        self.zh.context.add_cookies(self.en.context.cookies())

    def open(self, path: str) -> None:
        for page in self.pages:
            page.goto(path)

    def press(self, label: str) -> None:
        with self.en.expect_navigation():
            self.en.get_by_role("button", name=label, exact=True).click()

    def fill(self, selector: str, english: str, chinese: str = "") -> None:
        self.en.fill(selector, english)
        self.zh.fill(selector, chinese or english)

    def click(self, selector: str) -> None:
        for page in self.pages:
            page.click(selector)

    def wait_for_crawl(self) -> None:
        self.en.wait_for_selector(".badge.watching")

    def picture(self, name: str, selector: str, height: int = 900) -> None:
        save(self.en, f"{name}.en", selector, height)
        save(self.zh, f"{name}.zh", selector, height)


def save(page: Page, name: str, selector: str, height: int) -> None:
    """Save the top of one element as a palette PNG."""
    page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    box = page.locator(selector).first.bounding_box()
    clip = {
        "x": max(box["x"] - MARGIN, 0),
        "y": max(box["y"] - MARGIN, 0),
        "width": box["width"] + 2 * MARGIN,
        "height": min(box["height"] + 2 * MARGIN, height),
    }
    image = Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True))).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(HERE / f"{name}.png", optimize=True)


def first_search_site(console: Console, seeds: list[str]) -> None:
    console.open("/admin/new")
    console.fill("[name=title]", "Port logistics", "港口物流")
    console.fill("[name=name]", "ports")
    console.fill("[name=more_seeds]", "\n".join(seeds))
    for page in console.pages:
        page.locator("[name=more_seeds]").evaluate("(box, rows) => box.rows = rows", len(seeds))
    console.fill("[name=more_keywords]", KEYWORDS)
    console.picture("new-topic", ".sided")
    console.press("Create the topic")
    console.wait_for_crawl()
    for page, language, title, query in console.examples:
        console.en.goto(f"{TOPIC}/settings/basics")
        console.en.fill("[name=title]", title)
        console.press("Save")
        page.goto(TOPIC)
        page.wait_for_selector(".badge.watching")
        save(page, f"activity.{language}", "main", 705)
        page.goto(f"/topics/ports?q={query}")
        save(page, f"search.{language}", "body", 590)
    console.en.goto(f"{TOPIC}/ranking?q=集装箱")
    with console.en.expect_response(f"**{TOPIC}/ranking"):
        console.en.fill("[name='ranking.freshness']", "3")
    console.en.wait_for_selector("#after .badge")
    save(console.en, "ranking", "main", 720)


def missing_page(console: Console, seeds: list[str], sites: Path) -> None:
    console.open(f"{TOPIC}?why={seeds[0]}staff/canteen.html")
    console.picture("why", "#why")
    # One site withdraws a page, which gets hidden. Another loses most of its pages, which get held.
    (sites / "line/advisories/demurrage.html").unlink()
    for path in (*sites.glob("port/news/*.html"), *sites.glob("port/notices/*.html")):
        if path.name != "index.html":
            path.unlink()
    for _ in range(2):  # the second run confirms what the first found
        console.en.goto(TOPIC)
        console.press("Fetch everything again")
        console.wait_for_crawl()
    console.open(f"{TOPIC}/log?q=demurrage")
    console.picture("log", "main .card")
    console.open(f"{TOPIC}/documents")
    console.click("#held summary")
    console.click("#hidden summary")
    console.picture("held", "#held", 290)
    console.picture("hidden", "#hidden")


def members(console: Console, site: str) -> None:
    console.open(f"{TOPIC}/settings/logins/0")
    console.en.get_by_label("Login page").fill(f"{site}login")
    values = console.en.locator("input[name*=fields][name$='.value']")
    values.nth(0).fill("ops")
    values.nth(1).fill(PASSWORD)
    console.press("Save and test")
    console.zh.reload()
    with console.zh.expect_navigation():
        console.zh.click("button[value=test]")
    for page in console.pages:  # in a low window, the bar of buttons would cover the password
        page.set_viewport_size(WINDOW | {"height": 1600})
    console.picture("login", ".sided", 575)
    for page in console.pages:
        page.set_viewport_size(WINDOW)
    console.en.goto(f"{TOPIC}/settings/basics")
    seeds = console.en.locator("[name=seeds]")
    seeds.fill(f"{seeds.input_value()}\n{site}")
    console.press("Save")
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while site not in console.en.request.get("/api/topics/ports/search?q=靠泊计划").text():
        assert time.monotonic() < deadline, "the members' page was not found"
        time.sleep(1)


def files(console: Console, folder: Path) -> None:
    (folder / "berth-rules.txt").write_text("Berth rules\n\nBook a berth 48 hours before arrival.", "utf-8")
    (folder / "船期表.csv").write_text("船名,泊位\n远帆7,北港区四号\n", "utf-8")
    with zipfile.ZipFile(folder / "notices.zip", "w") as archive:
        archive.writestr("gate.txt", "The north gate opens at six.")
        archive.writestr("tugs.txt", "Two tugs attend each container vessel.")
    console.open(f"{TOPIC}/documents")
    names = ("berth-rules.txt", "船期表.csv", "notices.zip")
    console.en.set_input_files("[name=files]", [folder / name for name in names])
    console.press("Upload")
    console.en.wait_for_selector("#upload h2 .badge.done")
    console.open(f"{TOPIC}/documents")
    console.picture("upload", "form:has(.drop)")


def sharing(console: Console) -> None:
    console.open("/admin/accounts")
    console.fill("#add-user [name=name]", "li")
    console.fill("#add-user [name=password]", PASSWORD)
    console.click("#add-user [name=topics]")
    console.picture("reader", "#add-user")
    console.press("Make the account")


def news_and_portal(console: Console) -> None:
    """Nothing is subscribed to, so nothing is sent to the channel's address."""
    console.open("/admin/channels")
    console.en.fill("#add-channel [name=name]", "Duty room 值班群")
    console.en.fill("#add-channel [name=to]", "json://chat.port.example/duty-room")
    console.en.check("#add-channel [value=ports]")
    console.press("Add a channel")
    console.open("/admin/portal")
    console.en.fill("[name=origins]", "http://www.port.example")
    console.press("Save")
    for page, language, title, query in console.examples:
        console.en.goto(f"{TOPIC}/settings/basics")
        console.en.fill("[name=title]", title)
        console.en.check("[name=public][type=checkbox]")
        console.press("Save")
        page.goto(f"/subscribe?topic=ports&q={query}")
        page.check("[value=digest]")
        save(page, f"subscribe.{language}", "main form", 900)
        page.goto("/admin/portal?kind=latest&topic=ports&count=3")
        page.wait_for_selector("longline-latest li")
        save(page, f"portal.{language}", "main", 760)
    console.en.goto(f"{TOPIC}/settings/basics")
    console.en.uncheck("[name=public][type=checkbox]")
    console.press("Save")


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        demo_web(Path(folder, "sites")) as web,
        members_site() as site,
        longline_server(Path(folder, "home")) as link,
        sync_playwright() as playwright,
    ):
        console = Console(playwright.chromium.launch(executable_path=shutil.which("chromium")), link)
        first_search_site(console, web.seeds)
        news_and_portal(console)
        missing_page(console, web.seeds, Path(folder, "sites"))
        members(console, site)
        files(console, Path(folder))
        sharing(console)


if __name__ == "__main__":
    main()

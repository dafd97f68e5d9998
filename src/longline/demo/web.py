"""The demo's sites, each on a loopback port of its own."""

import re
import threading
import tomllib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape

FRONT_PAGE_DAYS = 2  # older articles are listed only in their sections

_HERE = Path(__file__).parent
_LINK = re.compile(r"\[(.+?)\]\((\w+)/(.+?)\)")

Site = dict[str, Any]


class _QuietHandler(SimpleHTTPRequestHandler):
    """Serves files without printing a line for each request."""

    def send_head(self) -> BinaryIO | None:
        del self.headers["If-Modified-Since"]  # it counts in seconds, and tomorrow may come sooner
        return super().send_head()

    def log_message(self, *_: object) -> None:
        pass


class DemoWeb:
    """The demo's sites, which are files in a folder."""

    def __init__(self, folder: Path, sites: dict[str, Site]) -> None:
        self._folder, self._sites = folder, sites
        self.seeds = [site["url"] for site in sites.values()]

    def publish(self, is_tomorrow: bool) -> None:
        """Write the pages as they are today, or with tomorrow's news."""
        for name, site in self._sites.items():
            for path, page in _pages(site, self._sites, is_tomorrow):
                (file := self._folder / name / path).parent.mkdir(parents=True, exist_ok=True)
                file.write_text(page, site["encoding"])


@contextmanager
def on_loopback(handler: Callable[..., BaseHTTPRequestHandler]) -> Iterator[str]:
    """Serve requests on a free port of this machine, and yield the URL of its front page."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def demo_web(folder: Path) -> Iterator[DemoWeb]:
    """Write the sites into `folder`, and serve them."""
    sites = {site["name"]: site for site in tomllib.loads((_HERE / "sites.toml").read_text("utf-8"))["sites"]}
    with ExitStack() as stack:
        for name, site in sites.items():
            site["url"] = stack.enter_context(
                on_loopback(partial(_QuietHandler, directory=str(folder / name)))
            )
        web = DemoWeb(folder, sites)
        web.publish(is_tomorrow=False)
        yield web


def _pages(site: Site, sites: dict[str, Site], is_tomorrow: bool) -> Iterator[tuple[str, str]]:
    """Yield the path and HTML of each of a site's pages."""

    def with_links(text: str) -> Markup:
        return Markup(_LINK.sub(lambda m: f'<a href="{sites[m[2]]["url"]}{m[3]}">{m[1]}</a>', escape(text)))

    render = partial(
        Environment(loader=FileSystemLoader(_HERE), autoescape=True).get_template("page.html").render,
        site=site,
        partners=[sites[name] for name in site["partners"]],
        with_links=with_links,
        day=lambda age: datetime.now().astimezone().date() - timedelta(days=max(0, age)),
    )
    articles = (
        list(map(_revised, site["pages"])) if is_tomorrow else [p for p in site["pages"] if p["age"] >= 0]
    )
    yield "index.html", render(listed=[each for each in articles if each["age"] <= FRONT_PAGE_DAYS])
    for section, label in site["sections"].items():
        listed = [each for each in articles if each["path"].startswith(f"{section}/")]
        yield f"{section}/index.html", render(title=label, listed=listed)
    for article in articles:
        yield article["path"], render(title=article["title"], article=article)


def _revised(article: dict[str, Any]) -> dict[str, Any]:
    text = article["text"]
    for old, new in article.get("tomorrow", {}).items():
        text = text.replace(old, new)
    return article | {"text": text}

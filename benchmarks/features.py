"""Every feature through the interfaces that people call, on an input and on one ten times as large.

python -m benchmarks.features DATA [--pages 2000] [--only commands|tables|server] [--home DIR]

A ratio over ten means that something grows faster than its input. With --home, only the server is timed, on the topic
that `benchmarks.search_speed` or `benchmarks.growth` has left there.
"""

import argparse
import asyncio
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from mcp import Client

from benchmarks import news_web, records
from benchmarks.growth import KEYWORDS
from benchmarks.harness import TOPIC, longline, python_server, scratch_topic, watch, write_topic
from benchmarks.search_speed import CATEGORIES
from longline import Longline
from tests.support.serving import PASSWORD, Tab

ROWS_A_PAGE = 10
PAGES_A_FILE = 4
API, CONSOLE, SITE = f"/api/topics/{TOPIC}", f"/admin/topics/{TOPIC}", f"/topics/{TOPIC}"
# Each kind has several queries, so that no cache of answers helps.
WORDS = ["铁路运输", "农业 发展", "cell growth", "市场经济", "protein", "环境污染 治理", "企业 改革"]
MISSPELT = ["protien", "patiens cancr", "铁路运书", "nongye", "qzxwv jkvbn", "expresion levls", "市场经挤"]
TYPED = ["铁", "nong", "ce", "jingj", "prot", "企业 g", "hj"]
SHIPS = [
    "长荣荣耀",
    "中远之星 B12",
    "泊位:B7 集装箱",
    "吨数:>190000",
    "海丰 鹿特丹",
    "C0000123",
    "达飞先锋 3",
]
ASKED = {
    "API: a search": (f"{API}/search?q=", WORDS),
    "API: a misspelt search": (f"{API}/search?q=", MISSPELT),
    "API: by date": (f"{API}/search?sort=date&q=", WORDS),
    "API: the hundredth page": (f"{API}/search?offset=990&q=", WORDS),
    "API: completions": ("/api/complete?q=", TYPED),
    "API: the latest notices": (f"{API}/latest?q=", WORDS),
    "Site: a search": (f"{SITE}?q=", WORDS),
    "Site: a feed": (f"{SITE}/feed?q=", WORDS),
}
OPENED = [
    *("/", SITE, "/admin", CONSOLE),
    *(f"{CONSOLE}/{page}" for page in "documents review queries suggestions ranking subscriptions".split()),
    *(API, f"{API}/report", f"{API}/failures", "/metrics"),
]


def seconds(call, *arguments, **options):
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def command_in(engine):
    return lambda *arguments: watch(longline(engine, *arguments)).seconds


@contextmanager
def served(engine):
    """Serve a home, and give an admin's browser."""
    if "ann" not in [user.name for user in engine.accounts.users()]:
        engine.accounts.add("ann", PASSWORD, is_admin=True)
    with (
        python_server("-m", "longline", "serve", "--home", engine.home.path, "--port", "{port}") as origin,
        closing(Tab(SimpleNamespace(port=origin.rpartition(":")[2]), "ann")) as tab,
    ):
        tab.timeout = 600
        yield tab


def asking(tab, path, queries):
    return median(seconds(lambda q: tab.get(path + q).raise_for_status(), query) for query in queries)


async def asking_by_mcp(url):
    times = []
    async with Client(url) as client:
        for query in WORDS:
            started = time.perf_counter()
            await client.call_tool("search", {"query": f"{query} 的"})
            times.append(time.perf_counter() - started)
    return median(times)


def time_server(engine):
    """Yield the median time of each kind of query, and the time of each page when it is first opened."""
    with served(engine) as tab:
        for name, (path, queries) in ASKED.items():
            yield name, asking(tab, path, queries)
        yield "MCP: a search", asyncio.run(asking_by_mcp(f"{tab.base_url}/mcp"))
        for path in OPENED:
            yield f"GET {path}", seconds(lambda each: tab.get(each).raise_for_status(), path)


def time_pages(data, pages, only):
    crawl = {"scope": "web", "allow_networks": ["127.0.0.0/8"], "depth": 100}
    settings = {"keywords": KEYWORDS, "categories": CATEGORIES, "public": True, "focus": {"tunnel": 100}}
    with (
        python_server("-m", "benchmarks.news_web", data, "{port}", 100, 2) as origin,
        scratch_topic(seeds=[origin], crawl=crawl | {"max_pages": pages}, **settings) as engine,
        TemporaryDirectory() as folder,
    ):
        run = command_in(engine)
        yield "crawl", run("crawl", TOPIC)
        if only != "commands":
            yield from time_server(engine)
        if only == "server":
            return
        [url, *_] = (hit.url for hit in engine.search(TOPIC, WORDS[0]).hits)
        yield "Python: a search", median(seconds(engine.search, TOPIC, query) for query in WORDS[1:])
        for arguments in (
            ("search", TOPIC, WORDS[0]),
            ("status",),
            ("why", TOPIC, url),
            ("report", TOPIC),
            *(("topic", kind, TOPIC) for kind in ("keywords", "categories", "seeds")),
            ("export", TOPIC, "--output", Path(folder, "all.jsonl")),
            ("remove", TOPIC, url),
            ("reindex", TOPIC),
            ("backup", Path(folder, "backup")),
        ):
            yield " ".join(arguments[: 1 + (arguments[0] == "topic")]), run(*arguments)
        with Longline(Path(folder, "restored")) as restored:
            yield "restore", command_in(restored)("restore", Path(folder, "backup"))
        write_topic(engine, seeds=[origin], crawl=crawl, **settings | {"keywords": KEYWORDS[1:]})
        yield "search, after a change of keywords", run("search", TOPIC, WORDS[0])
        yield "crawl --refresh", run("crawl", TOPIC, "--refresh", "--max-pages", pages)


def time_files(data, count):
    sentences = news_web.read_sentences(data)
    with scratch_topic() as engine, TemporaryDirectory() as folder:
        for number in range(count):
            text = '<meta charset="utf-8">' + news_web.article(sentences, number)
            Path(folder, f"{number}.html").write_text(text, "utf-8")
        run = command_in(engine)
        yield "add files", run("add", TOPIC, folder)
        yield "add files again", run("add", TOPIC, folder)
        yield "remove a folder", run("remove", TOPIC, folder)


def time_rows(count):
    with TemporaryDirectory() as folder:
        table, database = Path(folder, "calls.csv"), Path(folder, "calls.db")
        source = {"url": f"sqlite:///{database}", "query": "SELECT * FROM calls", "key": "编号"}
        with scratch_topic(databases=[source]) as engine:
            for version, name in enumerate(("sync", "sync again")):
                records.write_source(database, records.calls(records.CHINESE, count, True, version))
                yield name, command_in(engine)("sync", TOPIC)
        with scratch_topic() as engine:
            run = command_in(engine)
            for version, name in enumerate(("add --rows", "add --rows again")):
                records.write_source(table, records.calls(records.CHINESE, count, True, version))
                yield name, run("add", TOPIC, table, "--rows")
            yield "rows", run("rows", TOPIC, SHIPS[0])
            with served(engine) as tab:
                yield "API: rows", asking(tab, f"{API}/rows?q=", SHIPS)
                yield "Site: a search of records", asking(tab, f"{SITE}?q=", SHIPS)
                yield "API: all rows as CSV", seconds(tab.get, f"{API}/rows?format=csv")


def time_all(data, pages, only):
    if only != "tables":
        yield from time_pages(data, pages, only)
    if only in (None, "tables"):
        yield from time_files(data, pages // PAGES_A_FILE)
        yield from time_rows(pages * ROWS_A_PAGE)


def shown(took):
    return f"{took:7.1f} s " if took >= 1 else f"{1000 * took:7.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--only", choices=("commands", "tables", "server"))
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    if options.home:
        with Longline(options.home) as engine:
            for name, took in time_server(engine):
                print(f"{name:42} {shown(took)}", flush=True)
        return
    small = dict(time_all(options.data, options.pages, options.only))
    print(f"{'Pages':42} {options.pages:10,} {10 * options.pages:10,}")
    for name, took in time_all(options.data, 10 * options.pages, options.only):
        print(f"{name:42} {shown(small[name])} {shown(took)} {took / small[name]:5.1f}", flush=True)


if __name__ == "__main__":
    main()

"""The whole job, from fetch to searchable, beside Scrapy. Each is timed as a command, start-up included.

python -m benchmarks.crawl_speed DATA PATH/labelled_web.py
"""

import json
import sys
from pathlib import Path

from benchmarks import chinese_web
from benchmarks.harness import CORE, TOPIC, installs, longline, python_server, scratch_topic, watch

CONNECTIONS = 32
CHINESE_PAGES = 3800
PEERS_CHINESE_PAGES = 760  # its rate is steady, and the whole would take it minutes


def show(name, pages, cost, peer=None):
    rate = pages / cost.seconds
    against = f"{rate / peer:5.2f} times the peer" if peer else ""
    each = f"{1000 * cost.cpu / pages:5.2f} ms of CPU each, {1000 * cost.own_cpu / pages:5.2f} in its own process"
    print(f"  {name:36} {rate:4.0f} pages a second, {each}  {against}", flush=True)
    return rate


def time_scrapy(name, *arguments):
    cost = watch([sys.executable, "-m", "benchmarks.scrapy_peer", *arguments])
    return show(name, int(cost.output), cost)


def time_longline(name, peer, seed, crawl, programs, **settings):
    for install, program in programs.items():
        with scratch_topic(seeds=[seed], crawl={"connections": CONNECTIONS, **crawl}, **settings) as engine:
            cost = watch(longline(engine, "crawl", TOPIC, program=program))
            show(f"{name}, {install}", engine.report(TOPIC).fetched, cost, peer)


def main(data, tool):
    print("The labelled web")
    with python_server(tool, "--port", "{port}") as origin:
        seed = f"{origin}/wiki/Ship"
        peer = time_scrapy("Scrapy, only fetching", seed, "/wiki/", CONNECTIONS)
        time_longline("Longline, keeping every page", peer, seed, {}, installs())
        keywords = json.loads(Path(data, "wikispeedia/topics.json").read_text("utf-8"))[0]["keywords"]
        time_longline("Longline, with keywords", peer, seed, {}, installs(), keywords=keywords)
    # With the browser or OCR, these pages' scripts and pictures would be asked of the real sites.
    if not CORE.exists():
        sys.exit("The Chinese pages need the core install: make .venv/installed-core")
    print("Real Chinese pages")
    with python_server("-m", "benchmarks.chinese_web", data, "{port}", PEERS_CHINESE_PAGES) as origin:
        peer = time_scrapy("Scrapy, trafilatura and jieba", origin, chinese_web.PATTERN, CONNECTIONS, "read")
    with python_server("-m", "benchmarks.chinese_web", data, "{port}", CHINESE_PAGES) as origin:
        time_longline("Longline", peer, origin, {"include": [chinese_web.PATTERN]}, {"core": CORE})


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Crawls seven made-up port sites from their addresses alone, and counts what is gathered and what that costs.

python -m benchmarks.port_web PATH/port_web.py
"""

import importlib
import re
import sys
import urllib.request
from collections import Counter
from pathlib import Path

from benchmarks.harness import TOPIC, crawl_later, scratch_topic

# A word that only each attachment, part or table has.
ATTACHED = {
    "picture": "金塘港区 管制",
    "viewer": "免费堆存期",
    "script's argument": "5700",
    "attribute": "每净吨",
    "embed": "每标准箱",
    "download": "40英尺重箱",
    "third part": "责令改正 外国籍船舶",
    "form's answer": "神华805",
}
LIST_REQUEST = re.compile(r"^/$|index_\d|dataproxy|build/unit|2fbe|notice/page|searchList")


def run(engine, sites, label, hours_later=0):
    """Crawl once, and print the time, the browser's pages, and the most pages that were asked of one list."""
    for site in sites:
        site.log.clear()
    summary, opened = crawl_later(engine, hours_later)
    asked = [sum(bool(LIST_REQUEST.search(path)) for path in site.log) for site in sites]
    print(f"{label}: {summary.seconds:.1f} s, {opened} pages in the browser, requests of each list {asked}")
    for gap in (gap for site in summary.sites for gap in site.gaps):
        print(f"  {gap}")


def finds(engine, query):
    return any(not hit.partial for hit in engine.search(TOPIC, query).hits)


def main(tool):
    sys.path.insert(0, str(tool.parent))
    web = importlib.import_module(tool.stem)
    sites = web.start()
    with scratch_topic(seeds=[f"{site.origin}/" for site in sites]) as engine:
        run(engine, sites, "First run")
        documents = list(engine.documents(TOPIC))
        for number, articles in web.ARTICLES.items():
            titles = {
                "".join(each["title"].split())
                for each in documents
                if each["url"].startswith(sites[number - 1].origin)
            }
            found = sum("".join(title.split()) in titles for title, *_ in articles)
            print(f"Site {number}: {found} of {len(articles)} articles")
        print("Files:", dict(Counter(each["type"] for each in documents if each["type"] != "html")))
        print(
            "Missing attachments and parts:",
            [name for name, query in ATTACHED.items() if not finds(engine, query)],
        )
        run(engine, sites, "Nothing new", hours_later=2)
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{sites[0].origin}/_tomorrow"
        ).close()
        run(engine, sites, "Tomorrow", hours_later=4)
        print("The new notice is found:", finds(engine, "青屿港区恢复作业"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

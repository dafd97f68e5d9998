"""Crawl a folder of real pages: how many are kept, and does a page's title find it?

    python -m benchmarks.real_site FOLDER [START]

Reachable pages and their titles are found apart from Longline, with the standard library's HTML parser.
"""

import argparse
from html.parser import HTMLParser
from pathlib import Path
from statistics import mean
from urllib.parse import unquote, urljoin, urlsplit

from benchmarks.harness import TOPIC, scratch_topic, serve_folder


class Outline(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links, self.title, self.base = [], "", ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        if tag == "a" and (href := dict(attrs).get("href")):
            self.links.append(href)
        elif tag == "base":
            self.base = dict(attrs).get("href", "")

    def handle_data(self, data):
        if self.lasttag == "title" and not self.title:
            self.title = data.strip()


def reachable_titles(folder, start):
    titles, queue, seen = {}, [f"/{start}"], {f"/{start}"}
    for path in queue:
        if path.endswith(".html") and (file := folder / path[1:]).is_file():
            outline = Outline(file)
            titles[path] = outline.title
            targets = (urlsplit(urljoin(urljoin(path, outline.base), link)) for link in outline.links)
            fresh = {unquote(target.path) for target in targets if not target.netloc} - seen
            seen |= fresh
            queue += fresh
    return titles


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("start", nargs="?", default="index.html")
    options = parser.parse_args()
    titles = reachable_titles(options.folder, options.start)
    with serve_folder(options.folder) as origin, scratch_topic(seeds=[f"{origin}/{options.start}"]) as engine:
        summary = engine.crawl(TOPIC)
        kept = {unquote(urlsplit(row["url"]).path) for row in engine.documents(TOPIC)}

        def reciprocal_rank(path):
            found = [unquote(urlsplit(hit.url).path) for hit in engine.search(TOPIC, titles[path]).hits]
            return 1 / (found.index(path) + 1) if path in found else 0

        ranks = {path: reciprocal_rank(path) for path in titles}
    counts = list(titles.values())
    unique = [rank for path, rank in ranks.items() if counts.count(titles[path]) == 1]
    print(f"kept {len(kept & titles.keys())} of {len(titles)} reachable pages, in {summary.seconds:.1f} s")
    print(
        f"MRR@10 of <title>: {mean(ranks.values()):.3f}; {mean(unique):.3f} for the {len(unique)} unique titles"
    )


if __name__ == "__main__":
    main()

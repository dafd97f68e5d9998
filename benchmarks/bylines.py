"""Titles and dates of publication against labelled English pages (the WCXB benchmark).

    python -m benchmarks.bylines DATA/pages-en [--verbose]

A third of the sites is held out: --verbose never lists their pages, so that no rule is fitted to them.
"""

import argparse
import json
import lzma
import re
import time
import zlib
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

from longline.extract.html import read_html
from longline.model import Response


def labelled_pages(folder):
    for path in sorted(folder.glob("*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def is_held_out(row):
    host = (urlsplit(row["url"] or "").hostname or "").removeprefix("www.")
    return zlib.crc32(host.encode()) % 3 == 0


def as_response(row):
    headers = (("Content-Type", "text/html; charset=utf-8"),)
    body = row["html"].encode(errors="replace")
    return Response(row["url"] or "http://pages.example/", 200, headers, body, time.time())


def words(title):
    return re.findall(r"\w+", title.lower())


def verdicts(row, document):
    """Return whether each thing that is counted holds for a page, leaving out those that do not apply."""
    found = {"titles right": words(document.title) == words(row["title"])} if row["title"] else {}
    if not row["date"]:
        return found | {"undated pages given a date": document.date is not None}
    is_right = (document.date or "").startswith(row["date"])  # a few labels name only the month
    return found | {"dates right": is_right, "dates wrong": bool(document.date) and not is_right}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="a line for each miss that is not held out")
    options = parser.parse_args()
    tallies = defaultdict(lambda: defaultdict(list))
    for row in labelled_pages(options.folder):
        document = read_html(as_response(row)).document
        for measure, holds in verdicts(row, document).items():
            for part in ("held out" if is_held_out(row) else "worked on", "all"):
                tallies[part][measure].append(holds)
            if options.verbose and measure.endswith("right") and not holds and not is_held_out(row):
                key = "title" if measure.startswith("title") else "date"
                print(f"{row['id']} {key}: {getattr(document, key)!r}, labelled {row[key]!r}")
    for part, measures in sorted(tallies.items()):
        for measure, found in sorted(measures.items()):
            print(f"{part:10} {measure:27} {sum(found):4} of {len(found):4}  {sum(found) / len(found):.1%}")


if __name__ == "__main__":
    main()

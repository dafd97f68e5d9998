"""Main text, title and date against saved pages with known answers.

    python -m benchmarks.main_text DATA/pages-zh [--verbose]
    python -m benchmarks.main_text DATA/pages-en

F1 and recall are means over pages: for pages-zh on 4-grams of letters, digits and Han characters, and for pages-en on
lower-cased words. A third of the sites of pages-en is held out of the model's training.
"""

import argparse
import json
import lzma
import re
import time
import zlib
from collections import Counter
from pathlib import Path
from statistics import mean, median
from urllib.parse import urlsplit

from longline.extract.html import read_html
from longline.model import Response

ROUNDS = 21


def grams(text):
    letters = "".join(filter(str.isalnum, text))
    return Counter(letters[at : at + 4] for at in range(len(letters) - 3))


def overlap(found, expected):
    found, expected = grams(found), grams(expected)
    shared = (found & expected).total()
    precision, recall = shared / (found.total() or 1), shared / expected.total()
    return precision, recall, 2 * precision * recall / ((precision + recall) or 1)


def as_response(folder, row):
    charset = "; charset=utf-8" if row["bytes_are"] == "utf-8" else ""
    headers = (("Content-Type", f"text/html{charset}"),)
    body = (folder / row["file"]).read_bytes()
    return Response(row.get("url", "http://pages.example/"), 200, headers, body, time.time())


def words(text):
    return re.findall(r"\w+", text.lower())


def word_f1(found, expected):
    found, expected = Counter(words(found)), Counter(words(expected))
    return 2 * (found & expected).total() / (found.total() + expected.total()) if found or expected else 1.0


def english_pages(folder):
    for path in sorted(folder.glob("*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def site_number(url):
    return zlib.crc32((urlsplit(url or "").hostname or "").removeprefix("www.").encode())


def is_held_out(url):
    return site_number(url) % 3 == 0


def report_english(folder):
    scores, seconds = [], []
    for row in english_pages(folder):
        headers = (("Content-Type", "text/html; charset=utf-8"),)
        url = row["url"] or "http://pages.example/"
        response = Response(url, 200, headers, row["html"].encode(errors="replace"), time.time())
        started = time.process_time()
        document = read_html(response).document
        seconds.append(time.process_time() - started)
        scores.append((row["type"], is_held_out(row["url"]), word_f1(document.text, row["text"] or "")))
    print(f"{'F1 (pages)':14}{'training':>14}{'held out':>14}{'both':>14}")
    for kind in (*sorted({kind for kind, _, _ in scores}), "all"):
        parts = (
            [f1 for its_kind, held_out, f1 in scores if kind in (its_kind, "all") and held_out in wanted]
            for wanted in ({False}, {True}, {False, True})
        )
        print(f"{kind:14}" + "".join(f"{mean(part or [0]):.3f} ({len(part)})".rjust(14) for part in parts))
    print(f"CPU ms per page: mean {1000 * mean(seconds):.1f}, median {1000 * median(seconds):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="a line for each page")
    options = parser.parse_args()
    if any(options.folder.glob("*.jsonl.xz")):
        report_english(options.folder)
        return
    rows = [json.loads(line) for line in (options.folder / "expected.jsonl").read_text("utf-8").splitlines()]
    responses = [as_response(options.folder, row) for row in rows]

    seconds = []
    for _ in range(ROUNDS):
        started = time.process_time()
        documents = [read_html(response).document for response in responses]
        seconds.append(time.process_time() - started)
    rate = len(rows) / median(seconds)

    pairs = list(zip(rows, documents, strict=True))
    scores = {row["file"]: overlap(found.text, row["content"]) for row, found in pairs if "content" in row}
    if options.verbose:
        for row, found in pairs:
            figures = " ".join(f"{figure:.2f}" for figure in scores.get(row["file"], ()))
            print(
                f"{row['file'][:34]:34} {figures:14} {found.date} {found.author} {found.source} {found.title}"
            )
    precision, recall, f1 = map(mean, zip(*scores.values(), strict=True))
    print(f"main text of {len(scores)} pages: F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}")
    for key in ("title", "date"):
        right = [getattr(found, key) == row[key].strip() for row, found in pairs if key in row]
        print(f"{key}s exactly right: {sum(right)} of {len(right)}")
    print(f"{rate:.0f} pages per CPU-second, from bytes to document and links")


if __name__ == "__main__":
    main()

"""Main text, title and date against saved pages with known answers.

    python -m benchmarks.main_text DATA/pages-zh [--verbose]

F1 and recall are means over pages, on 4-grams of letters, digits and Han characters.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="a line for each page")
    options = parser.parse_args()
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

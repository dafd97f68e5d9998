"""Real office and PDF files against their known text and metadata.

    python -m benchmarks.documents DATA/documents

Where a whole text is given, it is another tool's output: 90% of its words must be found.
"""

import argparse
import json
import re
from pathlib import Path

from benchmarks.harness import TOPIC, scratch_topic
from longline.text.fold import fold

MIN_WORD_SHARE = 0.9


def squeezed(text):
    return "".join(fold(text).split())


def faults(expected, row):
    text = squeezed(row["text"])
    yield from (f"lacks {piece!r}" for piece in expected.get("contains", ()) if squeezed(piece) not in text)
    if words := re.findall(r"[^\W\d]+", fold(expected.get("text", ""))):
        share = sum(word in text for word in words) / len(words)
        yield from [f"has only {share:.0%} of the words"] if share < MIN_WORD_SHARE else []
    found = {**row, "subject": row["description"], "keywords": " ".join(row["keywords"])}
    keys = expected.keys() & {"title", "author", "subject", "keywords"}
    yield from (f"{key} is {found[key]!r}" for key in keys if found[key] != expected[key])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    files = [json.loads(line) for line in (folder / "expected.jsonl").read_text("utf-8").splitlines()]
    with scratch_topic() as engine:
        summary = engine.add(TOPIC, [folder / each["file"] for each in files])
        rows = {row["url"].rpartition("/")[2]: row for row in engine.documents(TOPIC)}
    wrong = {url.rpartition("/")[2]: [cause] for url, cause in summary.failures}
    wrong |= {
        each["file"]: found
        for each in files
        if each["file"] in rows and (found := list(faults(each, rows[each["file"]])))
    }
    for name, found in wrong.items():
        print(f"{name}: {'; '.join(found)}")
    print(f"{len(files) - len(wrong)} of {len(files)} files give their expected text and metadata")


if __name__ == "__main__":
    main()

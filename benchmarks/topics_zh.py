"""Which Chinese texts a topic keeps: from its keywords alone, and with 20 marked examples.

    python -m benchmarks.topics_zh DATA/topics-zh [--topics FILE] [--model]

The texts are served as pages behind one bland index, and crawled once. Each topic then only changes the
keywords. The marks are 10 texts on topic and 10 off, drawn at random; F1 is over the unmarked texts.
"""

import argparse
import json
import lzma
import random
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.harness import TOPIC, scratch_topic, serve_folder, write_pages, write_topic
from tests.support.embedding import turn_model_on

DRAWS = 3
MARKS_A_SIDE = 10


def measure(engine, wanted, apart_from=frozenset()):
    kept = {row["url"] for row in engine.documents(TOPIC)} - apart_from
    wanted = wanted - apart_from
    right = len(kept & wanted)
    return right / len(kept), right / len(wanted), 2 * right / (len(kept) + len(wanted))


def with_marks(engine, wanted, others, seed):
    draw, teacher = random.Random(seed), engine.teach(TOPIC)
    on, off = (draw.sample(sorted(side), MARKS_A_SIDE) for side in (wanted, others))
    teacher.mark(on, on_topic=True)
    teacher.mark(off, on_topic=False)
    f1 = measure(engine, wanted, {*on, *off})[2]
    teacher.unmark(on + off)
    return f1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--topics", type=Path, help="other topics than those that come with the texts")
    parser.add_argument("--model", action="store_true", help="judge with the embedding model too")
    options = parser.parse_args()
    with lzma.open(options.folder / "fudan.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    topics = json.loads((options.topics or options.folder / "topics.json").read_text("utf-8"))
    figures = []
    with TemporaryDirectory() as site, serve_folder(site) as origin, scratch_topic(seeds=[origin]) as engine:
        write_pages(Path(site), {str(number): ("", row["text"]) for number, row in enumerate(rows)})
        if options.model:
            turn_model_on(engine)
        engine.crawl(TOPIC)
        labels = {f"{origin}/{number}.html": row["label"] for number, row in enumerate(rows)}
        for topic in topics:
            write_topic(engine, seeds=[origin], keywords=topic["keywords"])
            wanted = {url for url, label in labels.items() if label == topic["label"]}
            alone = measure(engine, wanted)
            taught = mean(with_marks(engine, wanted, labels.keys() - wanted, seed) for seed in range(DRAWS))
            figures.append((*alone, taught))
            show(topic["label"], figures[-1])
    show("mean", list(map(mean, zip(*figures, strict=True))))


def show(name, figures):
    print(
        "{:12} precision {:.3f}  recall {:.3f}  F1 {:.3f}  F1 with marks {:.3f}".format(name, *figures),
        flush=True,
    )


if __name__ == "__main__":
    main()

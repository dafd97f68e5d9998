"""How much of a subject's own folder a topic keeps in a real manual, and how much else.

    python -m benchmarks.manuals ROOT/usr/share [--topics FILE] [--model]

ROOT holds Debian's linux-doc-6.1, python3.11-doc and libreoffice-help-zh-cn, unpacked with `dpkg -x`. Each crawl
starts at the folder's front page, and may fetch twice as many pages as the folder has. Recall is of the folder's
pages that were fetched. The topics' keywords are model-written.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

from benchmarks.harness import TOPIC, scratch_topic, serve_folder
from tests.support.embedding import turn_model_on

PAGE_BUDGETS = 100, 500  # the least and the most


def measure(site, topic, with_model):
    pages = [path.relative_to(site).as_posix() for path in (site / topic["folder"]).rglob("*.html")]
    with (
        serve_folder(site) as origin,
        scratch_topic(
            seeds=[f"{origin}/{topic['folder']}{topic['seed']}"], keywords=topic["keywords"]
        ) as engine,
    ):
        if with_model:
            turn_model_on(engine)
        engine.crawl(TOPIC, max_pages=min(max(2 * len(pages), PAGE_BUDGETS[0]), PAGE_BUDGETS[1]))
        fetched = {url for page in pages if engine.why(TOPIC, url := f"{origin}/{page}").fetched_at}
        kept = {row["url"] for row in engine.documents(TOPIC)}
    return len(kept & fetched) / len(kept), len(kept & fetched) / len(fetched)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--topics", type=Path, default=Path(__file__).with_name("manual_topics.json"))
    parser.add_argument("--model", action="store_true", help="judge with the embedding model too")
    options = parser.parse_args()
    figures = []
    for topic in json.loads(options.topics.read_text("utf-8")):
        figures.append(measure(options.folder / topic["site"], topic, options.model))
        show(topic["folder"], figures[-1])
    show("mean", list(map(mean, zip(*figures, strict=True))))


def show(name, figures):
    print("{:24} precision {:.3f}  recall {:.3f}".format(name, *figures), flush=True)


if __name__ == "__main__":
    main()

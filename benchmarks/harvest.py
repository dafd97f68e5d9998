"""Harvest on the labelled web: the on-topic share of the first N fetches, as its server saw them.

    python -m benchmarks.harvest PATH/labelled_web.py

N is the number of on-topic pages that can be reached from the topic's seeds.
"""

import argparse
import json
from pathlib import Path
from statistics import mean
from urllib.request import urlopen

from benchmarks.harness import TOPIC, import_file, python_server, scratch_topic

STRATEGIES = ("breadth-first", "best-first")


def harvest(web, origin, topic, strategy):
    wanted = web.on_topic(topic["label"]) & web.reachable(topic["seeds"])
    seeds = [f"{origin}/wiki/{name}" for name in topic["seeds"]]
    with scratch_topic(seeds=seeds, keywords=topic["keywords"], crawl={"strategy": strategy}) as engine:
        engine.crawl(TOPIC, max_pages=len(wanted))
    with urlopen(f"{origin}/_log") as log:
        return len(wanted.intersection(json.load(log))) / len(wanted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    tool = parser.parse_args().tool
    web = import_file(tool)
    topics = json.loads(web.PAGES.with_name("topics.json").read_text("utf-8"))
    with python_server(tool, "--port", "{port}") as origin:
        for strategy in STRATEGIES:
            figures = [harvest(web, origin, topic, strategy) for topic in topics]
            print(f"{strategy:14} {mean(figures):.3f}  ({' '.join(f'{each:.2f}' for each in figures)})")


if __name__ == "__main__":
    main()

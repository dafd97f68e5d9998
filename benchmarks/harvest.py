"""Focused crawling on the labelled web, as its server saw it.

    python -m benchmarks.harvest PATH/labelled_web.py [--topics FILE] [--hosts N] [--model] [--harvest-only]

N is the number of on-topic pages that can be reached from a topic's seeds. Harvest is the on-topic share
of the first N fetches. Precision and recall are of the pages kept in a crawl of 2N, among those fetched.
Constants are chosen without looking at the topics in benchmarks/unseen_topics.json.
"""

import argparse
import heapq
import json
import os
from itertools import count
from pathlib import Path
from statistics import mean
from urllib.parse import unquote
from urllib.request import urlopen

from benchmarks.harness import TOPIC, import_file, python_server, scratch_topic
from longline.digest import analyse_document, extract
from longline.focus.judge import Judge, TopicModel
from longline.model import Response
from longline.settings.topic import TopicSettings
from tests.support.embedding import turn_model_on


class Trial:
    def __init__(self, web, origin, hosts, topic, with_model):
        self._with_model = with_model
        self._origin, self._keywords = origin, topic["keywords"]
        port = origin.rpartition(":")[2]
        self._seeds = [f"http://{web.address(name, hosts)}:{port}/wiki/{name}" for name in topic["seeds"]]
        self.wanted = web.on_topic(topic["label"]) & web.reachable(topic["seeds"])

    def crawl(self, budgets, **crawl):
        """The names fetched, in order, and those kept."""
        crawl |= {"scope": "web", "allow_networks": ["127.0.0.0/8"]}
        with scratch_topic(seeds=self._seeds, keywords=self._keywords, crawl=crawl) as engine:
            if self._with_model:
                turn_model_on(engine)
            engine.crawl(TOPIC, max_pages=budgets * len(self.wanted))
            return self._log(), {
                unquote(row["url"].rpartition("/wiki/")[2]) for row in engine.documents(TOPIC)
            }

    def inherited_cosine(self):
        """The method of Nutch's scoring-similarity: a link scores the keyword cosine of its best page."""
        settings = TopicSettings(keywords=self._keywords)
        judge, order = Judge(settings, TopicModel()), count()
        queue, fetched = [(-1, next(order), seed) for seed in self._seeds], set()
        while len(fetched) < len(self.wanted):
            if (url := heapq.heappop(queue)[2]) not in fetched:
                fetched.add(url)
                with urlopen(url) as answer:
                    page = extract(Response(url, 200, tuple(answer.getheaders()), answer.read(), 0), settings)
                cosine = judge.examine(page.document, analyse_document(page.document, settings)).keywords
                for link in page.links:
                    heapq.heappush(queue, (-cosine, next(order), link.url))
        return self._log()

    def harvest(self, fetched):
        return len(self.wanted.intersection(fetched)) / len(fetched)

    def _log(self):
        with urlopen(f"{self._origin}/_log") as log:
            return json.load(log)


def show(name, figures):
    print(f"{name:24} {mean(figures):.3f}  ({' '.join(f'{each:.2f}' for each in figures)})", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("--topics", type=Path, help="other topics than those that come with the pages")
    parser.add_argument("--hosts", type=int, default=1)
    parser.add_argument("--no-baselines", action="store_true")
    parser.add_argument("--harvest-only", action="store_true", help="no baselines, and no crawls of 2N")
    parser.add_argument("--model", action="store_true", help="with the default embedding model")
    options = parser.parse_args()
    web = import_file(options.tool)
    topics = json.loads((options.topics or web.PAGES.with_name("topics.json")).read_text("utf-8"))
    with python_server(options.tool, "--port", "{port}", "--hosts", options.hosts) as origin:
        trials = [Trial(web, origin, options.hosts, topic, options.model) for topic in topics]
        if not (options.no_baselines or options.harvest_only):
            show(
                "breadth-first", [each.harvest(each.crawl(1, strategy="breadth-first")[0]) for each in trials]
            )
            show("inherited cosine", [each.harvest(each.inherited_cosine()) for each in trials])
        cpu = sum(os.times()[:4])
        show("Longline", [each.harvest(each.crawl(1)[0]) for each in trials])
        pages = sum(len(each.wanted) for each in trials)
        print(
            f"{1000 * (sum(os.times()[:4]) - cpu) / pages:.0f} ms of CPU a page, with each crawl's start and end"
        )
        if options.harvest_only:
            return
        doubled = [(each.wanted, *each.crawl(2)) for each in trials]
        show("precision of kept, 2N", [len(wanted & kept) / len(kept) for wanted, _, kept in doubled])
        show(
            "recall of fetched, 2N",
            [len(wanted & kept) / len(wanted & set(seen)) for wanted, seen, kept in doubled],
        )


if __name__ == "__main__":
    main()

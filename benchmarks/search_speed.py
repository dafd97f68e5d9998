"""The time for a whole page of results (hits, snippets, facets, top terms) in a large topic.

    python -m benchmarks.search_speed DATA [--pages 100000] [--home DIR]

The topic is crawled from benchmarks.news_web. With --home it is kept, and a later run only searches.
"""

import argparse
import gc
import random
import time
from collections import Counter
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.harness import TOPIC, python_server, write_topic
from benchmarks.news_web import read_sentences
from longline import Longline
from longline.text.tokens import frequent_words, segment

QUERIES_A_KIND = 60
CATEGORIES = {
    "运输": ["铁路", "港口", "航运"],
    "农业": ["粮食", "农民"],
    "环境": ["污染", "生态"],
    "biology": ["cell", "gene"],
}


def fill(engine, data, pages):
    with python_server("-m", "benchmarks.news_web", data, "{port}", pages) as origin:
        crawl = {"scope": "web", "allow_networks": ["127.0.0.0/8"], "max_pages": 2 * pages}
        write_topic(engine, seeds=[origin], categories=CATEGORIES, crawl=crawl)
        summary = engine.crawl(TOPIC)
    print(f"crawled {summary.fetched:,} pages in {summary.seconds:.0f} s")


def make_queries(data):
    draw, texts = random.Random(1), read_sentences(data)
    sample = {
        language: [draw.choice(text) for text in draw.sample(each, 2000)] for language, each in texts.items()
    }
    sentences = draw.choices(sample["zh"], k=700) + draw.choices(sample["en"], k=300)
    draw.shuffle(sentences)
    chinese = Counter(word for sentence in sample["zh"] for word in segment(sentence))
    english = Counter(
        word for sentence in sample["en"] for word in sentence.lower().split() if word.isalpha()
    )
    commonest = [word for counts, n in ((chinese, 40), (english, 20)) for word, _ in counts.most_common(n)]
    words = [
        found for sentence in sentences if len(found := [w for w, _ in frequent_words(sentence, 9)]) >= 4
    ]

    def some(count):
        return [" ".join(draw.sample(each, count)) for each in draw.sample(words, QUERIES_A_KIND)]

    return {
        "the commonest words": commonest,
        "one word": some(1),
        "two words": some(2),
        "four words": some(4),
        "a phrase": [f'"{each[:6]}"' for each in draw.sample(sample["zh"], QUERIES_A_KIND)],
        "a word and filters": [f"{each} date:2025..2026 -category:环境" for each in some(1)],
    }


def show(name, times):
    print(f"{name:22} median {median(times):5.1f} ms   95th percentile {quantiles(times, n=20)[-1]:5.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, Longline(options.home or scratch) as engine:
        if TOPIC not in engine.topics():
            fill(engine, options.data, options.pages)
        print(f"{engine.search(TOPIC).total:,} documents")
        everything = []
        kinds = make_queries(options.data)
        gc.freeze()  # as `longline serve` does
        for kind, queries in kinds.items():
            times = []
            for query in queries:
                started = time.perf_counter()
                engine.search(TOPIC, query).to_dict()
                times.append(1000 * (time.perf_counter() - started))
            show(kind, times)
            everything += times
        show("all", everything)


if __name__ == "__main__":
    main()

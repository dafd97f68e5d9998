"""nDCG@10 on BEIR collections: each is served as pages, crawled, and measured by `longline evaluate`.

python -m benchmarks.retrieval DATA/retrieval/* [--model]

A collection's queries in another language, queries-*.jsonl, are measured too.
"""

import argparse
import json
import lzma
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import TOPIC, scratch_topic, serve_folder, write_pages
from tests.support.embedding import turn_model_on

MAX_QUERIES = 1000


def read_corpus(folder):
    with lzma.open(folder / "corpus.jsonl.xz", "rt", encoding="utf-8") as lines:
        return {row["_id"]: (row["title"], row["text"]) for row in map(json.loads, lines)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--solr", action="store_true", help="on the Solr of `make cluster-up`")
    parser.add_argument("--model", action="store_true", help="with the default embedding model")
    options = parser.parse_args()
    for folder in options.collections:
        with (
            TemporaryDirectory() as site,
            serve_folder(site) as origin,
            scratch_topic(["index"] * options.solr, seeds=[origin]) as engine,
        ):
            write_pages(Path(site), read_corpus(folder))
            if options.model:
                turn_model_on(engine)
            engine.crawl(TOPIC)
            for path in sorted(folder.glob("queries*.jsonl"), reverse=True):
                (queries := Path(site, path.name)).write_bytes(
                    b"\n".join(path.read_bytes().splitlines()[:MAX_QUERIES])
                )
                found = engine.evaluate(TOPIC, queries, folder / "qrels.tsv")
                scores = f"nDCG@10 {found.ndcg:.4f}  MRR@10 {found.mrr:.3f}"
                print(f"{folder.name:16} {path.stem:11} {scores}  {found.queries} queries", flush=True)


if __name__ == "__main__":
    main()

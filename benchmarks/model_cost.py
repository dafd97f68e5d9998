"""What the embedding model costs a crawl of 450 long articles, and one search at the command line.

python -m benchmarks.model_cost PATH/labelled_web.py
"""

import sys
from pathlib import Path

from benchmarks.harness import TOPIC, longline, python_server, scratch_topic, watch

ARTICLES = 450


def megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*")) / 1e6


def show(name, cost):
    print(
        f"  {name:12} {cost.seconds:6.1f} s, {cost.cpu:6.1f} s of CPU, {cost.memory / 1e6:5.0f} MB of memory"
    )


def main(tool):
    with python_server(Path(tool), "--port", "{port}") as origin:
        for has_model in (False, True):
            print("With the model" if has_model else "Words alone")
            with scratch_topic(seeds=[f"{origin}/wiki/Ship"], crawl={"scope": "sites"}) as engine:
                if has_model:
                    show("model get", watch(longline(engine, "model", "get"), with_memory=True))
                show(
                    "crawl",
                    watch(longline(engine, "crawl", TOPIC, "--max-pages", ARTICLES), with_memory=True),
                )
                show("search", watch(longline(engine, "search", TOPIC, "sailing vessels"), with_memory=True))
                model = megabytes(engine.home.models)
                print(
                    f"  disk: {megabytes(engine.home.data) - model:.0f} MB, and {model:.0f} MB for the model"
                )


if __name__ == "__main__":
    main(*sys.argv[1:])

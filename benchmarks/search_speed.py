"""Pages of results over HTTP: beside one Solr node at 100,000 documents, and alone at a million.

python -m benchmarks.search_speed DATA [--home DIR] [--million] [--model]

With --home the topic is kept, and a later run only searches. With --model the searches are mixed with meaning.
"""

import argparse
import asyncio
import sqlite3
import time
from contextlib import closing
from itertools import chain
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import aiohttp
import numpy as np

from benchmarks import solr_peer
from benchmarks.harness import TOPIC, python_server, write_topic
from benchmarks.queries import make_queries
from longline import Longline
from longline.embedding.chunks import choose_chunks
from longline.embedding.encoder import encoder_of
from longline.embedding.vectors import pack_vectors, unit
from longline.indexing import indexer
from longline.indexing.vector_indexer import update_vector_index
from longline.runner.batches import DOCUMENTS, batches
from longline.store.schema import contents, documents, pages
from longline.store.vectors import EmbeddedPage
from longline.urls import host_of
from tests.support.embedding import turn_model_on

PAGES = 100_000
CLIENTS = 8
REAL_VECTORS = 1000
CATEGORIES = {
    "运输": ["铁路", "港口", "航运"],
    "农业": ["粮食", "农民"],
    "环境": ["污染", "生态"],
    "biology": ["cell", "gene"],
}


def fill(engine, data):
    with python_server("-m", "benchmarks.news_web", data, "{port}", PAGES) as origin:
        crawl = {"scope": "web", "allow_networks": ["127.0.0.0/8"], "max_pages": 2 * PAGES}
        write_topic(engine, seeds=[origin], categories=CATEGORIES, crawl=crawl, public=True)
        engine.crawl(TOPIC)


def multiply(engine, times):
    """Copy each document under further ids, as a page in its own right. Crawling a million would take an hour."""
    with closing(sqlite3.connect(engine.runtime.embedded_database)) as database, database:
        for table in (pages, contents, documents):
            names = table.c.keys()
            columns = ", ".join(
                f"one.{name}" + " + copy.key" * (name in ("id", "duplicate_group")) for name in names
            )
            database.execute(
                f"INSERT INTO {table.name} ({', '.join(names)}) SELECT {columns} "
                f"FROM {table.name} one, json_each(?) copy WHERE copy.key > 0",
                [str([0] * times)],
            )
    indexer.rebuild(engine.open_topic(TOPIC))


def give_vectors(engine):
    """Give each document as many vectors as a crawl would, each a blend of real ones. Embedding would take hours."""
    if not engine.home.models.exists():
        turn_model_on(engine)
    topic, draw = engine.open_topic(TOPIC), np.random.default_rng(0)
    model, limit = topic.embedding_model, topic.settings.meaning.chunks
    with topic.store.read() as tx:
        lacking = tx.vectors.unembedded_among(
            tx.vectors.unembedded(model.basis, limit, limit), model.basis, limit, limit
        )
        sample = tx.documents.read([each.id for each in lacking[:REAL_VECTORS]]).values()
    real = encoder_of(model).embed([choose_chunks(each.document, 2).texts[-1] for each in sample])
    for batch in batches(lacking, DOCUMENTS):
        with topic.store.write() as tx:
            stored, made = tx.documents.read([each.id for each in batch]), {}
            for page in batch:
                texts, places, among = choose_chunks(stored[page.id].document, limit)
                blends = unit(real[draw.integers(len(real), size=(len(texts), 2))].sum(axis=1))
                made[page.id] = EmbeddedPage(
                    page.source, len(texts), among, places, b"", pack_vectors(blends)
                )
            tx.vectors.save(model.basis, made)
    update_vector_index(topic)


def for_solr(engine):
    for row in engine.documents(TOPIC):
        text, url = row["text"], row["url"]
        yield {
            "id": url,
            **{name: row[name] for name in ("title", "text", "type")},
            "day": row["date"] and f"{row['date']}T00:00:00Z",
            "site": host_of(url),
            "section": "/".join(url.split("/")[3:5]),
            "category": [name for name, words in CATEGORIES.items() if any(word in text for word in words)],
        }


async def ask(url, parameters, queries, clients):
    """The time of each query in milliseconds, and how many were answered a second."""
    waiting, times = iter(queries), []

    async def client(session):
        for query in waiting:
            sent = time.perf_counter()
            async with session.get(url, params=[("q", query), *parameters]) as answer:
                await answer.read()
            times.append(1000 * (time.perf_counter() - sent))

    async with aiohttp.ClientSession(raise_for_status=True) as session:
        started = time.perf_counter()
        await asyncio.gather(*(client(session) for _ in range(clients)))
        return times, len(times) / (time.perf_counter() - started)


def measure(name, url, parameters, rounds):
    warm_up, alone, together = rounds
    asyncio.run(ask(url, parameters, warm_up, CLIENTS))
    times, _ = asyncio.run(ask(url, parameters, alone, 1))
    _, rate = asyncio.run(ask(url, parameters, together, CLIENTS))
    print(
        f"  {name:28} median {median(times):5.1f} ms, 95th percentile {quantiles(times, n=20)[-1]:5.1f} ms; "
        f"{rate:4.0f} a second from {CLIENTS} clients",
        flush=True,
    )


def draw_rounds(data):
    """To warm up, for one client, and for several. No query comes twice, so no cache of answers helps."""
    drawn = [make_queries(data, seed) for seed in range(8)]
    commonest = drawn[0]["the commonest words"]
    lists = [[query for kind in list(each.values())[1:] for query in kind] for each in drawn]
    seen, rounds = set(), []
    for queries in (
        lists[0] + commonest[::2],
        lists[1] + lists[2] + commonest[1::2],
        list(chain(*lists[3:])),
    ):
        rounds.append([query for query in dict.fromkeys(queries) if query not in seen])
        seen.update(queries)
        Random(1).shuffle(rounds[-1])
    return rounds[2], rounds[0], rounds[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--million", action="store_true")
    parser.add_argument("--model", action="store_true")
    options = parser.parse_args()
    rounds = draw_rounds(options.data)
    with TemporaryDirectory() as scratch, Longline(options.home or scratch) as engine:
        if TOPIC not in engine.topics():
            fill(engine, options.data)

        def measure_longline():
            print(f"{engine.status(TOPIC).kept:,} documents")
            with python_server(
                "-m", "longline", "serve", "--home", engine.home.path, "--port", "{port}"
            ) as origin:
                measure("Longline, JSON", f"{origin}/api/topics/{TOPIC}/search", [("top_terms", 0)], rounds)
                measure("Longline, the whole page", f"{origin}/topics/{TOPIC}", [], rounds)

        if options.model:
            give_vectors(engine)
        elif engine.status(TOPIC).kept <= PAGES:
            measure_longline()
            with solr_peer.solr_with(for_solr(engine)) as url:
                measure("Solr, JSON", url, solr_peer.ASKED, rounds)
            if not options.million:
                return
            multiply(engine, 10)
        measure_longline()


if __name__ == "__main__":
    main()

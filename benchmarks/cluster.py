"""The cluster's rates and costs, on the servers of `make cluster-up`.

python -m benchmarks.cluster workers      one worker against two, on a crawl that waits for slow sites
python -m benchmarks.cluster pagerank     10 million links, in parts and on one machine
python -m benchmarks.cluster costs DATA   for each page: the time that is serial, all other time, and bytes
python -m benchmarks.cluster overlap DATA how many of eight workers' commits run at once, with a distant database
"""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from urllib.request import urlopen

import numpy as np
import psycopg

from benchmarks.harness import TOPIC, longline, python_server, scratch_topic
from longline import Longline
from longline.indexing.link_analysis import rank
from longline.model import LinkText
from longline.runner.cluster import connect
from longline.runner.control import start_thread
from longline.store.packing import pack_links
from longline.store.sql import lock_key
from tests.cluster.homes import ALL
from tests.cluster.servers import NAMES, RUN, Cluster, wait_for
from tests.support.relays import relay
from tests.support.sites import Site, page

HOSTS, HOSTS_PER_WORKER, PAGES_PER_HOST, LATENCY = 64, 32, 40, 1.0
PAGES, LINKS_PER_PAGE = 200_000, 50
ARTICLES, NEW_LINKS = 20_000, 11
KEYWORDS = ["经济", "运输", "市场", "企业", "cell", "protein"]
OPEN_WEB = {"scope": "web", "allow_networks": ["127.0.0.0/8"]}
DISTANT_WORKERS, DISTANT_PAGES, DISTANT_LATENCY = 8, 3000, 0.02
SAMPLE_SECONDS = 0.02


def compare_workers():
    def answer(asked):
        time.sleep(LATENCY)
        links = [f"/{n}" for n in range(1, PAGES_PER_HOST)] if asked.path == "/" else []
        return page(f"Notice {asked.headers['Host']}{asked.path}", "The berth is closed.", links)

    cluster, rates = Cluster(), {}
    for workers in (2, 1):
        if workers == 1:
            cluster.kill("worker-2")
        with ExitStack() as stack:
            stack.callback(cluster.mend)
            sites = [Site({"*": answer}) for _ in range(HOSTS)]
            for site in sites:
                stack.callback(site.close)
            crawl = {"connections": 1, "max_hosts": HOSTS_PER_WORKER}
            engine = stack.enter_context(scratch_topic(ALL, seeds=[site.url for site in sites], crawl=crawl))
            summary = engine.crawl(TOPIC)
        rates[workers] = summary.fetched / summary.seconds
        print(
            f"{workers} at work: {summary.fetched:,} pages in {summary.seconds:.1f} s, {rates[workers]:.1f} a second",
            flush=True,
        )
    print(f"two against one: {rates[2] / rates[1]:.2f}")


def time_pagerank():
    draw = np.random.default_rng(1)
    ids = np.unique(draw.integers(0, 2**63, PAGES))
    targets = (PAGES * draw.random((PAGES, LINKS_PER_PAGE)) ** 3).astype(
        np.int32
    )  # a few pages get most links
    texts, words = [LinkText("", "", "")] * LINKS_PER_PAGE, [0.0] * LINKS_PER_PAGE
    with scratch_topic(["workers", "database", "originals"]) as engine:
        topic = engine.runtime.topic(TOPIC)
        for start in range(0, PAGES, 5000):
            with topic.store.write() as tx:
                tx.links.save(
                    {
                        int(ids[at]): pack_links(ids[targets[at]].tolist(), words, texts)
                        for at in range(start, start + 5000)
                    }
                )
        for name, opened in (
            ("in parts, on two workers", topic),
            ("in one process", replace(topic, cluster=None)),
        ):
            with topic.store.write() as tx:
                tx.notes.set("ranked-links", "")
            started, cpu = time.monotonic(), time.process_time()
            rank(opened)
            seconds, cpu = time.monotonic() - started, time.process_time() - cpu
            print(f"{targets.size:,} links {name}: {seconds:.1f} s, and {cpu:.1f} s of CPU here", flush=True)


def cpu_seconds(cluster):
    def of(process):
        return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True)))

    return {name: of(cluster.process(name)) for name in NAMES}


def conflicts():
    return re.findall(
        "could not serialize|duplicate key|deadlock detected", (RUN / "postgresql.log").read_text()
    )


@contextmanager
def sampling(url, query):
    """Gives a list, which gets the seconds since the last look and the query's rows, for each look at the database."""
    samples, is_over = [], threading.Event()

    def sample():
        with psycopg.connect(url, autocommit=True) as connection:
            before = time.monotonic()
            while not is_over.wait(SAMPLE_SECONDS):
                rows, now = connection.execute(query).fetchall(), time.monotonic()
                samples.append((now - before, rows))
                before = now

    sampler = start_thread(sample)
    yield samples
    is_over.set()
    sampler.result()


def measure_costs(data, pages=ARTICLES):
    """The crawl runs as a command, so that its process holds nothing of the measuring."""
    cluster = Cluster()
    with (
        python_server("-m", "benchmarks.news_web", data, "{port}", 100, NEW_LINKS) as origin,
        scratch_topic(ALL, seeds=[origin], keywords=KEYWORDS, focus={"tunnel": 9}, crawl=OPEN_WEB) as engine,
    ):
        engine.search(TOPIC)
        store, url = engine.runtime.topic(TOPIC).store, engine.runtime.settings.backends.database
        locks = {lock_key(name): name for name in (f"topic {store.id}", f"settling {store.id}", "budget 1")}
        held = (
            "SELECT classid::bigint << 32 | objid::bigint FROM pg_locks "
            "WHERE locktype = 'advisory' AND granted AND mode = 'ExclusiveLock'"
        )
        before, log_start = cpu_seconds(cluster), len(conflicts())
        with (
            sampling(url, held) as samples,
            subprocess.Popen(
                longline(engine, "crawl", TOPIC, "--max-pages", str(pages)), stdout=subprocess.DEVNULL
            ) as crawl,
        ):
            started, (*_, usage) = time.monotonic(), os.wait4(crawl.pid, 0)
        with store.read() as tx:
            fetched, kept = tx.runs.latest().spent, tx.documents.count_kept()
        print(f"{fetched:,} pages ({kept:,} kept) in {time.monotonic() - started:.1f} s")
        print(
            f"{len(conflicts()) - log_start} transactions were done again; the coordinator took {usage.ru_maxrss // 1024} MB"
        )
        print("For each page:")
        under_lock = Counter()
        for seconds, rows in samples:
            under_lock.update({locks[key].split()[0]: seconds for [key] in rows if key in locks})
        for name, seconds in under_lock.items():
            print(f"  {name:12} {1000 * seconds / fetched:6.3f} ms under this lock")
        used = {name: seconds - before[name] for name, seconds in cpu_seconds(cluster).items()}
        for name, seconds in {"coordinator": usage.ru_utime + usage.ru_stime, **used}.items():
            print(f"  {name:12} {1000 * seconds / fetched:6.3f} ms of CPU")
        topic = engine.runtime.topic(TOPIC)
        with engine.runtime.database().read() as connection:
            sizes = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
            stored = {"database": int(connection.exec_driver_sql(sizes).scalar())}
        stored["originals"] = sum(topic.originals.sizes().values())
        with urlopen(f"{cluster.backends()['index'][0]}/admin/cores") as answer:
            cores = json.load(answer)["status"]
        stored["index, once"] = sum(
            core["index"]["sizeInBytes"] for name, core in cores.items() if topic.store.key in name
        )
        for name, size in stored.items():
            print(f"  {name:12} {size / fetched:6,.0f} bytes")


def measure_overlap(data):
    """Every answer of the database is held back, so a commit takes seconds, in which its process is idle."""
    cluster = Cluster()
    extra = [f"worker-{number}" for number in range(3, DISTANT_WORKERS + 1)]
    writing = "SELECT count(*) FROM pg_locks WHERE relation = 'pages'::regclass AND mode = 'RowExclusiveLock' AND granted"
    with ExitStack() as stack:
        for name in extra:
            cluster.start(name)
            stack.callback(cluster.kill, name)
        origin = stack.enter_context(
            python_server("-m", "benchmarks.news_web", data, "{port}", 100, NEW_LINKS)
        )
        crawl = OPEN_WEB | {"max_pages": DISTANT_PAGES}
        near = stack.enter_context(scratch_topic(ALL, seeds=[origin], crawl=crawl))
        near.search(TOPIC)
        with connect(near.runtime.settings) as client:
            wait_for(lambda: len(client.nthreads()) == DISTANT_WORKERS)
        listener, port = socket.create_server(("127.0.0.1", 0)), cluster.port("postgresql")
        settings = near.home.path / "longline.toml"
        settings.write_text(settings.read_text().replace(f":{port}/", f":{listener.getsockname()[1]}/"))
        stack.enter_context(relay(listener, port, DISTANT_LATENCY))
        before = len(conflicts())
        with (
            Longline(near.home.path) as distant,
            sampling(near.runtime.settings.backends.database, writing) as samples,
        ):
            summary = distant.crawl(TOPIC)
    spells = [(seconds, count) for seconds, [[count]] in samples if count]
    in_all, side_by_side = sum(seconds * count for seconds, count in spells), sum(each for each, _ in spells)
    print(
        f"{summary.fetched:,} pages in {summary.seconds:.0f} s; {len(conflicts()) - before} transactions were done again"
    )
    print(f"{in_all:.0f} s of writing took {side_by_side:.0f} s: {in_all / side_by_side:.1f} at once")
    print(f"at most {max(count for _, count in spells)} at once")


if __name__ == "__main__":
    {
        "workers": compare_workers,
        "pagerank": time_pagerank,
        "costs": measure_costs,
        "overlap": measure_overlap,
    }[sys.argv[1]](*sys.argv[2:])

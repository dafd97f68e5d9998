"""What a server costs while its 100 watched topics have nothing to do. Each has a subscription to a digest.

python -m benchmarks.idle DATA [TOPICS]
"""

import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil
import tomlkit

from benchmarks.harness import python_server
from benchmarks.news_web import address
from longline import Longline
from longline.service.job_queue import sleep_of

SECONDS = 240  # in which each topic is looked at once


def family_of(home):
    [server] = (each for each in psutil.Process().children() if str(home) in each.cmdline())
    return [server, *server.children(recursive=True)]


def main(data, count=100):
    with (
        python_server("-m", "benchmarks.news_web", data, "{port}", 1000) as origin,
        TemporaryDirectory() as home,
        Longline(home) as engine,
    ):
        (engine.home.path / "topics").mkdir()
        for number in range(int(count)):
            settings = {
                "seeds": [address(origin.rpartition(":")[2], 16 * at + number) for at in range(5)],
                "crawl": {"delay": 0},
                "schedule": {"watch": True},
                "subscriptions": [{"name": "all", "query": "", "at": "08:00", "to": ["json://127.0.0.1:9/"]}],
            }
            engine.home.topic_path(f"topic-{number}").write_text(tomlkit.dumps(settings), "utf-8")
        with python_server("-m", "longline", "serve", "--home", home, "--port", "{port}"):
            started, peak, asleep = time.monotonic(), 0, 0
            while asleep < int(count) or len(family_of(home)) > 1:
                time.sleep(1)
                peak = max(peak, memory_of(family_of(home)))
                with engine.runtime.home_store().read() as tx:
                    asleep = sum(sleep_of(job) is not None for job in tx.jobs.open())
            print(f"The first crawls: {time.monotonic() - started:.0f} s, and {peak / 1e6:,.0f} MB at most")
            [server] = family_of(home)
            before = sum(server.cpu_times()[:4])
            time.sleep(SECONDS)
            share = (sum(server.cpu_times()[:4]) - before) / SECONDS
            print(
                f"{count} idle topics: {memory_of(family_of(home)) / 1e6:,.0f} MB, and {share:.1%} of a core"
            )


def memory_of(processes):
    total = 0
    for each in processes:
        with suppress(psutil.Error):
            total += each.memory_info().rss
    return total


if __name__ == "__main__":
    main(*sys.argv[1:])

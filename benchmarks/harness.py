"""What the benchmarks share: scratch homes, servers on loopback, and measuring a command."""

import importlib.util
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, nullcontext, suppress
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import psutil
import tomlkit

from longline import Longline
from longline.fetch.browser.plugin import Browser
from tests.cluster.homes import use_cluster

TOPIC = "bench"
WITH_EXTRAS = Path(sys.executable).with_name("longline")
CORE = Path(sys.prefix, "core", WITH_EXTRAS.relative_to(sys.prefix))


@contextmanager
def scratch_topic(backends=(), **settings):
    """An engine on a home that is removed afterwards, with one topic and no delay between requests.

    `backends` names those of `make cluster-up` to use.
    """
    with (
        TemporaryDirectory(prefix="longline-bench-") as home,
        use_cluster(Path(home), backends) if backends else nullcontext(),
        Longline(home) as engine,
    ):
        write_topic(engine, **settings)
        yield engine


def write_topic(engine, crawl=None, **settings):
    path = engine.home.topic_path(TOPIC)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomlkit.dumps({**settings, "crawl": {"delay": 0, **(crawl or {})}}), encoding="utf-8")


def crawl_later(engine, hours):
    """Crawl as if so many hours had passed. Return the summary, and how many pages the browser opened."""
    clock = time.time
    with (
        patch("time.time", lambda: clock() + 3600 * hours),
        patch.object(Browser, "open_tab", autospec=True, side_effect=Browser.open_tab) as open_tab,
    ):
        return engine.crawl(TOPIC), open_tab.call_count


def longline(engine, *arguments, program=WITH_EXTRAS):
    return [program, "--home", engine.home.path, *arguments]


def installs():
    """The `longline` command of each install, by name. `make bench` makes the one that has only the core."""
    return ({"core": CORE} if CORE.exists() else {}) | {"[all]": WITH_EXTRAS}


class Cost(NamedTuple):
    seconds: float
    cpu: float
    memory: int  # at its peak
    output: str
    own_cpu: float  # without its children's


def watch(command, with_memory=False):
    """What a command and its children cost. Their memory is what is private to them and in no file."""
    started, before, is_over = time.monotonic(), os.times(), threading.Event()
    peak = own_cpu = 0

    def sample(process):
        nonlocal peak, own_cpu
        while not is_over.wait(0.25 if with_memory else 0.05):
            with suppress(psutil.Error):
                own_cpu = sum(process.cpu_times()[:2])
                family = (process, *process.children(recursive=True)) if with_memory else ()
                peak = max(
                    peak, sum(each.rss - each.shared for each in map(psutil.Process.memory_info, family))
                )

    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as running:
        threading.Thread(target=sample, args=[psutil.Process(running.pid)]).start()
        output, errors = running.communicate()
    is_over.set()
    if running.returncode:
        sys.exit(errors)
    return Cost(time.monotonic() - started, sum(os.times()[2:4]) - sum(before[2:4]), peak, output, own_cpu)


def write_pages(folder, texts):
    """A page NAME.html for each (title, text), behind an index whose links say nothing."""
    head = '<!doctype html><meta charset="utf-8">'
    for name, (title, text) in texts.items():
        (folder / f"{name}.html").write_text(
            f"{head}<title>{escape(title)}</title><p>{escape(text)}</p>", "utf-8"
        )
    links = "".join(f'<a href="{name}.html">·</a> ' for name in texts)
    (folder / "index.html").write_text(f'{head}<meta name="robots" content="noindex">{links}', "utf-8")


def serve_folder(folder):
    return python_server("-m", "http.server", "{port}", "--bind", "127.0.0.1", "--directory", folder)


@contextmanager
def python_server(*arguments):
    """Run Python with `arguments`, in which {port} is a free port. Gives the server's origin."""
    port = free_port()
    command = [sys.executable, *(str(argument).format(port=port) for argument in arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            _wait_for(port)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _wait_for(port):
    for _ in range(1200):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError(f"nothing listens on port {port}")


def import_file(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

import os
import shutil
import socket
import time
from contextlib import ExitStack, contextmanager

import pytest
from hypothesis import settings

from tests.cluster.homes import use_cluster
from tests.support.homes import Harbour
from tests.support.postgresql import running_postgresql
from tests.support.sites import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# No test's request may leave this machine through its owner's proxy.
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]


os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def pytest_addoption(parser):
    parser.addoption(
        "--backends", default="", help="those of the test cluster for each home, as database,index"
    )


@pytest.fixture(scope="session")
def open_home(request):
    """Gives a Harbour on a folder, with the named backends of the test cluster, or else with the run's."""

    @contextmanager
    def opened(path, *backends):
        usual = list(filter(None, request.config.getoption("--backends").split(",")))
        with ExitStack() as stack:
            if backends or usual:
                stack.enter_context(use_cluster(path, backends or usual))
            yield stack.enter_context(Harbour(path))

    return opened


@pytest.fixture
def harbour(open_home, tmp_path):
    with open_home(tmp_path / "home") as engine:
        yield engine


@pytest.fixture
def skip_hours(monkeypatch):
    """Sets this process's clock forward."""
    clock, skipped = time.time, [0.0]
    monkeypatch.setattr(time, "time", lambda: clock() + skipped[0])

    def skip(hours):
        skipped[0] += 3600 * hours

    return skip


@pytest.fixture
def later(harbour, skip_hours):
    """Crawls after so many hours."""

    def crawl(hours, **options):
        skip_hours(hours)
        return harbour.crawl("ports", **options)

    return crawl


@pytest.fixture
def serve():
    """Starts sites. One called "localhost" is another host to the crawler, on any system."""
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def dead_url():
    """An address whose port is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/"


@pytest.fixture(scope="session")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    return program


@pytest.fixture(scope="session")
def postgresql():
    with running_postgresql() as url:
        yield url


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    from tests.hdfs.programs import JARS
    from tests.hdfs.servers import Hdfs

    if not JARS.exists():
        pytest.skip("run `make test-hdfs`")
    servers = Hdfs(tmp_path_factory.mktemp("hdfs"))
    try:
        servers.up()
        yield servers
    finally:
        servers.down()

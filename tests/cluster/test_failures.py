import threading

import pytest

from longline.runner.control import start_thread
from tests.cluster.homes import ALL
from tests.support.sites import page, wait_until

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(900)]

HOSTS, PAGES, DELAY = 24, 30, 0.5
JITTER = 0.1  # between noting a request and its leaving, on a busy machine


@pytest.fixture
def sites(serve):
    def answer(asked):
        number = int(asked.path[1:] or 0)
        links = [f"/{each}" for each in range(3 * number + 1, min(PAGES, 3 * number + 4))]
        return page(f"Notice {asked.headers['Host']} {number}", f"berth {number}", links)

    return [serve({"*": answer}) for _ in range(HOSTS)]


def holders(harbour):
    with harbour.runtime.database().read() as connection:
        return set(connection.exec_driver_sql("SELECT holder FROM hosts WHERE holder IS NOT NULL").scalars())


def test_a_crawl_outlives_a_worker_a_solr_node_and_a_restart_of_postgresql(
    cluster, open_home, harbour, sites, tmp_path
):
    def requests():
        return sum(len(site.fetched) for site in sites)

    seeds = [site.url for site in sites]
    harbour.run(*seeds)
    for site in sites:
        site.requests.clear()
    with open_home(tmp_path / "cluster", *ALL) as disturbed:
        disturbed.write(*seeds, crawl={"delay": DELAY})
        disturbed.search("ports")
        crawl = start_thread(lambda: disturbed.crawl("ports"))
        wait_until(lambda: requests() > 100 and len(holders(disturbed)) == 2)
        cluster.kill("worker-2")
        cluster.kill("solr-2")
        wait_until(lambda: requests() > 300)
        cluster.kill("postgresql")
        assert requests() < HOSTS * PAGES
        cluster.start("postgresql")
        summary = crawl.result(600)
        urls = [row["url"] for row in disturbed.documents("ports")]
        assert (
            sorted(urls) == sorted(row["url"] for row in harbour.documents("ports"))
            and summary.kept == HOSTS * PAGES
        )
        found = disturbed.search("ports", "berth", 1000, fold=False)
        assert (found.total, sorted(hit.url for hit in found.hits)) == (len(urls), sorted(urls))
        assert [(gap, site.host) for site in sites for gap in site.gaps if gap < DELAY - JITTER] == []
        cluster.mend()


def test_a_worker_that_joins_takes_its_share_of_the_hosts(cluster, open_home, sites, tmp_path):
    cluster.kill("worker-2")
    with open_home(tmp_path, "workers", "database", "originals") as harbour:
        harbour.write(*(site.url for site in sites), crawl={"delay": 1})
        stop = threading.Event()
        crawl = start_thread(lambda: harbour.crawl("ports", stop=stop))
        wait_until(lambda: holders(harbour))
        cluster.start("worker-2")
        wait_until(lambda: len(holders(harbour)) == 2)
        stop.set()
        assert crawl.result(60).stopped and not holders(harbour)
        assert min(gap for site in sites for gap in site.gaps) > 1 - JITTER

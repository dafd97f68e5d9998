"""A home whose originals are on a real HDFS, through each protocol."""

import shutil
from uuid import uuid4

import pytest
import tomlkit

from longline.errors import StoreError
from longline.maintenance import compaction
from longline.runner.control import start_thread
from tests.hdfs.servers import SCHEMES
from tests.support.homes import Harbour
from tests.support.notices import notice, notices, searchable
from tests.support.sites import wait_until

pytestmark = [pytest.mark.hdfs, pytest.mark.timeout(600)]

COUNT = 30


@pytest.fixture(params=SCHEMES)
def scheme(request):
    return request.param


@pytest.fixture
def url(hdfs, scheme):
    yield hdfs.url(scheme, f"/longline/{uuid4().hex}")
    hdfs.mend()


def on_hdfs(folder, url):
    folder.mkdir(exist_ok=True)
    (folder / "longline.toml").write_text(tomlkit.dumps({"backends": {"originals": url}}))
    return Harbour(folder)


@pytest.fixture
def harbour(tmp_path, url):
    with on_hdfs(tmp_path / "home", url) as opened:
        yield opened


@pytest.fixture
def site(serve):
    return serve(notices(COUNT))


def originals(harbour):
    hits = harbour.search("ports", "封航", 100, fold=False).hits
    return sorted(harbour.original("ports", hit.id).body.decode() for hit in hits if not hit.partial)


def all_but(*numbers):
    return sorted(notice(number) for number in range(COUNT) if number not in numbers)


def test_a_home_moves_up_and_is_compacted_pruned_and_backed_up_there(tmp_path, url, site, monkeypatch):
    with Harbour(tmp_path / "home") as embedded:
        embedded.run(site.url, crawl={"delay": 0.1})
    with on_hdfs(tmp_path / "home", url) as moved:
        moved.move()
        shutil.rmtree(moved.home.data / "originals")
        topic = moved.opened()
        assert originals(moved) == all_but() and len(topic.originals.sizes()) > 2

        monkeypatch.setattr(compaction, "MANY_SEGMENTS", 2)
        compaction.compact(topic)
        [(merged, size)] = topic.originals.sizes().items()
        moved.remove("ports", f"{site.url}/n/7")
        [(rewritten, smaller)] = topic.originals.sizes().items()
        assert rewritten != merged and smaller < size and not moved.reindex("ports").failures
        assert not moved.backup(tmp_path / "backup.zip").warnings
    with Harbour(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "backup.zip")
        assert originals(restored) == all_but(7)


def test_with_a_datanode_killed_a_crawl_goes_on_and_every_original_is_read(hdfs, harbour, site):
    harbour.write(site.url, crawl={"delay": 0.3})
    crawl = start_thread(lambda: harbour.crawl("ports"))
    wait_until(lambda: len(site.fetched) > COUNT / 2)
    hdfs.kill("dn2")
    assert not crawl.result(300).warnings and sorted(site.fetched) == sorted(site.pages)
    assert originals(harbour) == all_but() and not harbour.reindex("ports").failures
    [backend] = harbour.check_backends()
    assert backend.is_well and "cannot be reached" in backend.state


def test_a_datanode_that_hangs_is_passed_over(hdfs, harbour, site):
    harbour.run(site.url, crawl={"max_pages": 4})
    with hdfs.frozen("dn1"):
        harbour.crawl("ports", max_pages=2)
        assert (
            originals(harbour) == sorted(map(notice, searchable(harbour))) and len(searchable(harbour)) == 5
        )


def test_with_no_datanode_nothing_counts_as_lost_and_status_says_so(hdfs, harbour, site):
    harbour.run(site.url)
    for node in ("dn1", "dn2", "dn3"):
        hdfs.kill(node)
    with pytest.raises(StoreError, match="cannot be reached"):
        originals(harbour)
    status = harbour.command("status")
    assert status.returncode == 1 and "DataNodes fail" in status.stderr
    hdfs.mend()
    assert originals(harbour) == all_but() and harbour.crawl("ports").fetched == 0


def test_the_other_namenode_takes_over(hdfs, harbour, site):
    harbour.run(site.url, crawl={"max_pages": 9})
    hdfs.kill(failed := hdfs.active)
    hdfs.activate("nn2" if failed == "nn1" else "nn1")
    harbour.crawl("ports", max_pages=100)
    assert originals(harbour) == all_but()


def test_a_folder_that_may_not_be_written_is_named_at_once(hdfs, scheme, tmp_path, site):
    with on_hdfs(tmp_path, hdfs.url(scheme, "/others")) as harbour:
        harbour.write(site.url)
        for command in (["status"], ["crawl", "ports"]):
            done = harbour.command(*command)
            assert done.returncode == 1 and "refuses" in done.stderr and "Permission denied" in done.stderr

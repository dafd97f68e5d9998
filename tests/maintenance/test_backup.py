import subprocess
import sys
import threading
import zipfile
from contextlib import closing
from io import BytesIO

import pytest

from longline.errors import SourceError, StoreError
from longline.maintenance import compaction
from longline.runner.control import Control
from longline.service.uploads import Uploads
from longline.settings.secrets import Secrets
from longline.system.privacy import is_open_to_others
from tests.support import unkept
from tests.support.homes import Harbour
from tests.support.serving import PASSWORD, Tab, serving
from tests.support.sites import page, wait_until

PAGES = 150


@pytest.fixture
def site(harbour, serve):
    site = serve(
        {"/": page("Home", links=[f"/{n}" for n in range(PAGES)]), "*": lambda r: page(r.path, "berth")}
    )
    harbour.write(site.url, crawl={"delay": 0.02})
    return site


@pytest.fixture
def new(tmp_path):
    with Harbour(tmp_path / "new") as engine:
        yield engine


def test_everything_comes_back(harbour, site, new, tmp_path):
    harbour.crawl("ports", max_pages=20)
    (tmp_path / "船期.txt").write_text("泊位 berth", "utf-8")
    harbour.add("files", tmp_path / "船期.txt")
    harbour.accounts.add("ann", PASSWORD, is_admin=True)
    Secrets(harbour.home.path).store({"PORT_PASSWORD": "hunter2"})
    (harbour.home.path / "cookies.txt").write_text("# none yet")
    harbour.write(name="members", logins=[{"url": site.url, "cookies": "cookies.txt"}])
    requests, file = len(site.requests), tmp_path / "backup.zip"
    file.touch(0o644)

    assert harbour.command("backup", file).returncode == 0
    assert new.command("status").returncode == 0  # which leaves an empty database
    assert new.command("restore", file).returncode == 0

    assert len(site.requests) == requests
    assert not is_open_to_others(file)
    for name in ("ports", "files"):
        assert list(new.documents(name)) == list(harbour.documents(name))
        assert new.found("berth", name, limit=50) == harbour.found("berth", name, limit=50)
        assert not new.reindex(name).failures
    assert Secrets(new.home.path).fill("${PORT_PASSWORD}") == "hunter2"
    assert (new.home.path / "cookies.txt").read_text() == "# none yet"
    with serving(new) as server, closing(Tab(server, "ann")) as tab:
        assert tab.get("/api/topics/ports/search?q=berth").json()["total"] == 19
    assert new.crawl("ports").fetched == PAGES + 1 - 20


def test_a_topic_whose_file_is_set_aside_or_broken_comes_back(harbour, site, new, tmp_path):
    harbour.crawl("ports", max_pages=3)
    harbour.home.topic_path("ports").rename(harbour.home.path / "topics/ports.off")
    harbour.write(name="broken", titel="Tides")
    [warning] = harbour.backup(tmp_path / "backup.zip").warnings
    assert "of broken are left out" in warning
    assert "broken has a mistake" in new.command("restore", tmp_path / "backup.zip").stdout
    (new.home.path / "topics/ports.off").rename(new.home.topic_path("ports"))
    assert (new.reindex("ports").read, len(new.kept())) == (3, 3)


def test_it_is_whole_while_a_crawl_and_compaction_run(harbour, site, new, tmp_path, monkeypatch):
    monkeypatch.setattr(compaction, "MANY_SEGMENTS", 2)

    def compact(_):
        (other := threading.Thread(target=compaction.compact, args=[harbour.opened()])).start()
        other.join()

    with harbour.start("crawl", "ports") as crawl:
        wait_until(lambda: len(site.fetched) > 40)
        saved = harbour.backup(tmp_path / "backup.zip", progress=compact).documents["ports"]
        crawl.communicate()
    assert crawl.returncode == 0 and saved > 20
    [state] = new.restore(tmp_path / "backup.zip")
    assert (state.kept, state.crawling) == (saved, False)
    assert not new.reindex("ports").failures
    assert new.crawl("ports").kept == PAGES + 1


def test_nothing_is_overwritten_and_damage_is_named(harbour, site, new, tmp_path):
    harbour.crawl("ports", max_pages=5)
    harbour.backup(file := tmp_path / "backup.zip")
    with pytest.raises(StoreError, match="in use"):
        harbour.restore(file)
    whole = file.read_bytes()
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("topics/x.toml", "")
    for data in (
        whole[:-100],
        whole[:300] + bytes(50) + whole[350:],
        (tmp_path / "other.zip").read_bytes(),
        b"",
    ):
        file.write_bytes(data)
        with pytest.raises(SourceError, match="damaged"):
            new.restore(file)
        assert list(new.home.path.iterdir()) == []


@pytest.mark.parametrize("name", ["data/thesis.csv", "cookies.txt"])
def test_a_folder_with_other_peoples_files_is_left_alone(harbour, new, tmp_path, name):
    harbour.write(logins=[{"url": "http://port.example/", "cookies": "cookies.txt"}])
    (harbour.home.path / "cookies.txt").touch()
    harbour.backup(tmp_path / "backup.zip")
    (theirs := new.home.path / name).parent.mkdir(parents=True, exist_ok=True)
    theirs.write_text("mine")
    with pytest.raises(StoreError, match="in use"):
        new.restore(tmp_path / "backup.zip")
    assert theirs.read_text() == "mine" and not new.topics()


def test_an_upload_that_is_stored_meanwhile_is_not_lost(harbour, new, tmp_path):
    (tmp_path / "a.txt").write_text("berth")
    harbour.add("ports", tmp_path / "a.txt")
    uploads = Uploads(harbour)
    job = uploads.receive("ports", [("tide.txt", BytesIO(b"tide"))])

    def finish_upload(progress):
        if "originals" in progress.stage:
            with harbour.runtime.home_store().write() as tx:
                tx.jobs.change(job.id, ["queued"], state="done")
            uploads.sweep()

    harbour.backup(tmp_path / "backup.zip", progress=finish_upload)
    new.restore(tmp_path / "backup.zip")
    Uploads(new).ingest(job, Control())
    assert new.search("ports", "tide").total == 1


KILLED_BACKUP = """
import os, sys
from longline import Longline
Longline(sys.argv[1]).backup(sys.argv[2], progress=lambda _: any(os.scandir(sys.argv[3])) and os._exit(9))
"""


def test_a_killed_backup_leaves_no_copy_for_good(harbour, site, tmp_path):
    harbour.crawl("ports", max_pages=5)
    (drive := tmp_path / "drive").mkdir()
    command = [sys.executable, "-c", KILLED_BACKUP, harbour.home.path, drive / "monday.zip", drive]
    assert subprocess.run(command, check=False).returncode == 9 and list(drive.iterdir())
    harbour.backup(tmp_path / "tuesday.zip")
    assert not list(drive.iterdir())


def test_a_restored_home_finds_the_pages_that_were_not_kept(harbour, serve, open_home, tmp_path):
    unkept.crawl(harbour, serve(unkept.port_pages()).url)
    harbour.backup(tmp_path / "backup")
    with open_home(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "backup")
        assert [hit.kept for hit in restored.search("ports", "dumplings").hits] == [False]

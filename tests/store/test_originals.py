"""Originals that are lost or damaged on the disk are named, and stored again."""

import os

import pytest

from longline.errors import DamagedOriginalError, OutageError, RefusalError
from longline.store.hdfs.originals import HdfsOriginals
from longline.store.originals import LocalOriginals, Location
from longline.store.remote_originals import RemoteOriginals
from tests.support.files import write_all
from tests.support.notices import notice, notices
from tests.support.sites import Reply


def segments(harbour):
    return sorted(harbour.home.data.glob("originals/*/*.warc.gz"))


def originals(harbour):
    hits = harbour.search("ports", "封航", fold=False).hits
    return sorted(harbour.original("ports", hit.id).body.decode() for hit in hits if not hit.partial)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:40])


@pytest.mark.parametrize("spoil", [os.remove, cut_short])
def test_adding_again_repairs_a_lost_original(harbour, tmp_path, spoil):
    (file := tmp_path / "1.html").write_text(notice(1), "utf-8")
    harbour.add("ports", file)
    spoil(*segments(harbour))
    assert "1.html" in str(harbour.backup(tmp_path / "backup.zip").warnings)
    harbour.add("ports", file)
    assert originals(harbour) == [notice(1)] and not harbour.backup(tmp_path / "again.zip").warnings


def test_a_crawl_names_lost_originals_and_fetches_them_again(harbour, serve):
    def tagged(asked):
        return (
            Reply(status=304) if asked.headers["If-None-Match"] else Reply(notice(1), headers={"ETag": '"a"'})
        )

    site = serve(notices(2) | {"/n/1": tagged})
    harbour.run(site.url)
    for segment in segments(harbour):
        segment.unlink()
    assert "original" in str(harbour.crawl("ports").warnings)
    assert originals(harbour) == [notice(0), notice(1)]


def test_a_flipped_byte_is_never_served(harbour, tmp_path):
    (file := tmp_path / "1.html").write_text(notice(1), "utf-8")
    harbour.add("ports", file)
    [segment] = segments(harbour)
    data = bytearray(segment.read_bytes())
    data[-8] ^= 1
    segment.write_bytes(data)
    with pytest.raises(DamagedOriginalError):
        originals(harbour)
    harbour.add("ports", file)
    assert originals(harbour) == [notice(1)]


def test_an_error_body_from_webhdfs_is_no_original(serve):
    def answer(asked):
        if "GETFILESTATUS" in asked.path:
            status = '{"FileStatus": {"type": "FILE", "length": 900, "replication": 3}}'
            return Reply(status, content_type="application/json")
        if asked.path.startswith("/webhdfs"):
            return Reply(status=307, headers={"Location": f"{node.url}/datanode"})
        return Reply('{"RemoteException": {"exception": "IOException", "message": "No block"}}', status=403)

    node = serve({"*": answer})
    with pytest.raises(OutageError, match="No block"):
        HdfsOriginals(f"webhdfs://{node.host}/longline", {}, "ports").read(Location("a.warc.gz", 0, 900))


def on_s3(site):
    options = {
        "endpoint_url": site.url,
        "key": "port",
        "secret": "loopback-only",
        "skip_instance_cache": True,
    }
    return RemoteOriginals("s3://bucket", options, "ports")


def test_a_write_to_s3_has_none_of_the_checksums_that_other_stores_refuse(serve):
    on_s3(store := serve({"*": Reply(headers={"ETag": '"a"'})})).put("a.warc.gz", b"berth")
    [put] = (each for each in store.requests if each.method == "PUT")
    assert put.body == b"berth" and "checksum" not in str(put.headers).lower()


@pytest.mark.parametrize(
    ("status", "code", "error"),
    [
        (400, "InvalidArgument", RefusalError),
        (403, "AccessDenied", RefusalError),
        (502, "Gateway", OutageError),
    ],
)
def test_only_what_may_pass_is_an_outage_of_s3(serve, status, code, error):
    answer = Reply(f"<Error><Code>{code}</Code><Message>No.</Message></Error>", status)
    with pytest.raises(error, match=code):
        on_s3(serve({"*": answer})).put("a.warc.gz", b"berth")


def test_an_old_segment_goes_only_once_its_replacement_would_outlast_a_power_cut(
    harbour, tmp_path, monkeypatch
):
    write_all(tmp_path / "docs", {f"{number:02}.html": notice(number).encode() for number in range(30)})
    harbour.add("ports", tmp_path / "docs")
    before = set(segments(harbour))
    steps, fsync, delete = [], os.fsync, LocalOriginals.delete
    monkeypatch.setattr(os, "fsync", lambda file: (fsync(file), steps.append(os.fstat(file).st_ino)))
    monkeypatch.setattr(LocalOriginals, "delete", lambda *given: (steps.append("delete"), delete(*given)))
    harbour.remove("ports", tmp_path / "docs/20.html")
    [new] = set(segments(harbour)) - before
    synced = [new, new.parent] if os.name == "posix" else [new]
    assert {path.stat().st_ino for path in synced} <= set(steps[: steps.index("delete")])
    with harbour.runtime.database().write() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() >= 2  # FULL: each commit is synced

"""Files that another program has open. Linux does not mind, so these tell most under `make test-windows`."""

import logging
from contextlib import closing, contextmanager
from io import BytesIO

import numpy as np
import pytest

from longline import logs
from longline.index.clauses import Group
from longline.index.fields import Entry, IndexSchema
from longline.index.repeatable import Repeatable
from longline.index.tantivy import TantivyIndex
from longline.index.usearch import UsearchIndex
from longline.settings.files import atomic_write
from longline.store.originals import LocalOriginals
from longline.system import busy_files
from tests.support.systems import only_on_windows


@pytest.fixture
def open_until_waited_for(monkeypatch):
    """Opens a file as a search or a virus scanner does, and closes it when Longline pauses to try again."""

    @contextmanager
    def opened(path):
        with path.open("rb") as file, monkeypatch.context() as patch:
            patch.setattr(busy_files, "sleep", lambda _: file.close())
            yield

    return opened


def entries(*ids):
    return (Entry(each, each, "", {"title": "berth"}, {}, {}) for each in ids)


def ids_in(index):
    return sorted(index.snapshot().columns(Group(), ["id"])[0])


@pytest.fixture
def index(tmp_path):
    (index := TantivyIndex(tmp_path / "index" / "ports")).rebuild(IndexSchema(1), entries(1, 2))
    return index


@pytest.mark.parametrize("name", ["meta.json", ".managed.json"])
def test_a_commit_is_made_again_with_all_its_entries(index, tmp_path, open_until_waited_for, name):
    with open_until_waited_for(next(tmp_path.rglob(name))):
        index.update([1], entries(*range(3, 500)))
    assert ids_in(index) == list(range(2, 500))


def test_a_source_that_fails_is_not_taken_for_one_that_has_ended():
    def source():
        yield from "ab"
        raise ValueError("broken")

    stream = Repeatable(source(), BytesIO())
    assert [next(iter(stream)), next(iter(stream))] == ["a", "a"]
    for _ in range(2):
        with pytest.raises(ValueError, match="broken"):
            list(stream)


def test_a_generation_is_swapped_under_a_search_and_goes_after_it(index, tmp_path, open_until_waited_for):
    [old] = tmp_path.rglob("generation-*")
    with (old / "meta.json").open("rb"), open_until_waited_for(old.with_name("CURRENT")):
        index.rebuild(IndexSchema(1), entries(7))
    index.update([], entries(8))
    assert ids_in(index) == [7, 8] and len(list(tmp_path.rglob("generation-*"))) == 1


def test_erased_vectors_are_not_found_though_a_search_has_them_open(tmp_path):
    vector = np.arange(32, dtype=np.int8).tobytes()
    writer, reader = UsearchIndex(tmp_path / "vectors"), UsearchIndex(tmp_path / "vectors")
    for _ in range(2):  # the second time, the very same file is written
        writer.update(5, 32, 1, lambda _: [(7, vector)])
        assert reader.nearest(5, vector, 1) == [7]
        writer.erase()
        assert writer.reached(5) == 0
    assert reader.nearest(5, vector, 1) == []
    busy_files.delete_discarded(tmp_path)
    assert not list(tmp_path.glob("*/*"))


def test_a_segment_is_deleted_once_it_has_been_read(tmp_path, open_until_waited_for):
    (originals := LocalOriginals(tmp_path)).put("a.warc.gz", b"berth")
    with open_until_waited_for(tmp_path / "a.warc.gz"):
        originals.delete("a.warc.gz")
    assert originals.sizes() == {}


def test_settings_and_a_backup_replace_files_that_are_being_read(harbour, tmp_path, open_until_waited_for):
    harbour.write()
    with open_until_waited_for(harbour.home.topic_path("ports")):
        harbour.extend("ports", keywords=["berth"])
    assert harbour.home.topic("ports").keywords == ["berth"]
    (backup := tmp_path / "backup.zip").touch()
    with open_until_waited_for(backup):
        assert harbour.backup(backup).size > 0


@only_on_windows
def test_a_file_that_stays_open_is_named_and_unharmed(tmp_path, monkeypatch):
    monkeypatch.setattr(busy_files, "PAUSES", (0,))
    (path := tmp_path / "rows.csv").write_text("old")
    with path.open(), pytest.raises(OSError, match=r"has it open.*rows\.csv"), atomic_write(path) as file:
        file.write(b"new")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize("followed", ["crawl.log", "crawl.log.1"])
def test_a_log_that_someone_follows_loses_no_line(tmp_path, monkeypatch, followed):
    def write(numbers):
        for number in numbers:
            handler.emit(logging.makeLogRecord({"msg": f"{number:09}"}))

    monkeypatch.setattr(logs, "FILE_BYTES", 100)
    with closing(logs.rotating_file(tmp_path / "crawl.log")) as handler:
        write(range(12))
        with (tmp_path / followed).open():
            write(range(12, 24))
        write([24])
    lines = [line for file in sorted(tmp_path.iterdir(), reverse=True) for line in file.read_text().split()]
    assert list(map(int, lines)) == list(range(25))

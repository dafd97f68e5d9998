"""Names, paths, access lists and the system's tables, which differ from one system to the next."""

import mimetypes
import socket
import sqlite3
import struct
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from longline.errors import InvalidSettingsError, SourceError, UnknownTopicError
from longline.gather.recipes.templates import Values
from longline.service.topics import delete_topic
from longline.settings.secrets import Secrets
from longline.system.privacy import is_open_to_others
from longline.urls import file_url, path_in, url_or_host
from longline.web.server import Server
from tests.support.files import write_all
from tests.support.homes import Harbour
from tests.support.serving import Tab, running, serving
from tests.support.systems import ON_WINDOWS, only_on_windows


def test_a_name_in_another_case_neither_makes_a_topic_nor_deletes_one(harbour, tmp_path):
    folder = write_all(tmp_path / "in", {"a.txt": "berth"})
    harbour.add("ports", folder)
    with pytest.raises(InvalidSettingsError, match="ports exists already"):
        harbour.add("Ports", folder)
    with pytest.raises(UnknownTopicError, match="did you mean ports"):
        harbour.search("Ports", "berth")
    with pytest.raises(UnknownTopicError):
        delete_topic(harbour, "Ports")
    assert (harbour.topics(), harbour.runtime.orphans()) == (["ports"], [])

    aside = harbour.home.topic_path("ports").rename(tmp_path / "aside")  # Wine ignores a change of case alone
    aside.rename(harbour.home.topic_path("PORTS"))
    delete_topic(harbour, "ports")  # the data that the renamed file has left behind
    assert (harbour.topics(), harbour.runtime.orphans()) == (["PORTS"], [])


@only_on_windows
@pytest.mark.parametrize("name", ["con", "AUX.2", "lpt1", "ports."])
def test_a_reserved_name_is_refused(harbour, name):
    with pytest.raises(UnknownTopicError, match="Windows allows no file"):
        harbour.extend(name)


@only_on_windows
@pytest.mark.parametrize("name", ["topics/Ports.toml", "topics/aux.toml"])
def test_a_backup_with_a_name_that_only_linux_holds_is_refused(harbour, tmp_path, name):
    harbour.write()
    harbour.backup(backup := tmp_path / "backup.zip")
    with zipfile.ZipFile(backup, "a") as archive:
        archive.writestr(name, "")
    with Harbour(tmp_path / "new") as new, pytest.raises(SourceError, match=name):
        new.restore(backup)
    assert new.topics() == []


def test_a_restore_keeps_line_ends_and_takes_the_place_of_an_empty_folder(harbour, tmp_path):
    harbour.write()
    harbour.home.settings_path.write_bytes(b"processes = 1\r\n[backends]\r\n")
    harbour.backup(backup := tmp_path / "backup.zip")
    (tmp_path / "new" / "topics").mkdir(parents=True)
    with Harbour(tmp_path / "new") as new:
        new.restore(backup)
        assert (new.topics(), new.home.settings().processes) == (["ports"], 1)


def test_data_secrets_and_backups_are_private_wherever_they_lie(harbour, tmp_path):
    harbour.extend("ports")
    (secrets := Secrets(harbour.home.path)).store({"PORT_PASSWORD": "hunter2"})
    harbour.backup(backup := tmp_path / "backup.zip")
    assert not any(map(is_open_to_others, (harbour.home.data, secrets.path, backup)))


def test_a_files_url_leads_back_to_it(tmp_path):
    path = tmp_path.resolve() / "100% 通知#1.txt"
    assert Path(path_in(file_url(path))) == path and url_or_host(str(path)) == file_url(path)


@only_on_windows
def test_files_and_a_database_on_a_share(harbour, share):
    write_all(share, {"in/a.txt": "berth", "in/.hidden.txt": "pilot"})
    with closing(sqlite3.connect(share / "船 #1.db")) as database:
        database.executescript("CREATE TABLE ships (id, name); INSERT INTO ships VALUES (1, 'Gannet')")
    source = {
        "name": "ships",
        "url": f"sqlite:///{share}/船 #1.db",
        "query": "SELECT * FROM ships",
        "key": "id",
    }
    harbour.write(databases=[source])
    assert harbour.sync("ports").added == 1
    assert harbour.add("ports", [share / "in", share / "in/.hidden.txt"]).added == 2
    assert harbour.add("ports", share / "in").dropped == 0
    assert harbour.remove("ports", str(share / "in/a.txt")) == 1


@pytest.fixture
def share(tmp_path):
    """A new folder by a UNC path: the drive's administrative share, which tests/windows/wine.py has Wine imitate."""
    (folder := Path(f"//localhost/{tmp_path.drive[0]}$", *tmp_path.parts[1:], "shared")).mkdir()
    return folder


@only_on_windows
def test_wildcards_are_expanded_in_paths_alone_and_a_file_gets_utf8(harbour, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "longline", *arguments, "--home", harbour.home.path]
        with (tmp_path / "out").open("wb") as file:
            subprocess.run(command, stdout=file, cwd=folder, check=True)
        return (tmp_path / "out").read_text("utf-8")

    folder = write_all(
        tmp_path / "in", {"berlin.md": "a city", "[1]a.txt": "berth 封航", "[1]b.txt": "pilot"}
    )
    assert "2 documents added" in run("add", "ports", "[1]*.txt")
    assert "封航" in run("search", "ports", "ber*")


def test_scripts_are_served_as_such_whatever_the_registry_says(harbour, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    with serving(harbour) as server, Tab(server) as tab:
        assert tab.get("/static/console.js").headers["Content-Type"].startswith("text/javascript")


def test_clients_that_hang_up_before_they_are_accepted_do_not_stop_the_server(harbour):
    server = Server(harbour, port=0)
    for _ in range(3):
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            client.setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("hh" if ON_WINDOWS else "ii", 1, 0)
            )
    with running(server), Tab(server) as tab:
        assert tab.get("/").is_success


def test_a_recipes_date_may_have_chinese_and_no_zeros():
    before, written, after = datetime.now(UTC), Values(zone=UTC).get("today:%Y年%-m月%d日"), datetime.now(UTC)
    assert written in (f"{day.year}年{day.month}月{day.day:02}日" for day in (before, after))

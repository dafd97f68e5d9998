"""What each released format stored opens whole. formats/make.py makes the fixtures."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from longline.model import Outcome
from longline.text.han import has_han
from tests.store.formats.make import SITE, contents, site_pages
from tests.support.homes import Harbour
from tests.support.notices import notice
from tests.support.postgresql import empty_database
from tests.support.serving import Tab, serving

FORMATS = sorted(path.parent for path in Path(__file__).parent.glob("formats/*/held.json"))
KILLED_MIGRATION = """
import os, sys
from alembic.ddl.impl import DefaultImpl
from longline import Longline
left, run = [int(sys.argv[2])], DefaultImpl._exec
def run_or_die(*arguments, **options):
    left[0] -= 1
    return run(*arguments, **options) if left[0] else os._exit(9)
DefaultImpl._exec = run_or_die
Longline(sys.argv[1]).status()
"""


@pytest.fixture(params=FORMATS, ids=lambda folder: f"format {folder.name}")
def release(request):
    return request.param


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.postgresql)])
def database(request):
    """Return the URL of an empty database on PostgreSQL, or None for SQLite."""
    if request.param == "sqlite":
        return None
    return empty_database(request.getfixturevalue("postgresql"))


@pytest.fixture
def home(release, database, tmp_path):
    shutil.unpack_archive(release / "home.tar.gz", home := tmp_path / "home", filter="data")
    if database:
        with psycopg.connect(database) as connection:
            connection.execute(gzip.decompress((release / "postgresql.sql.gz").read_bytes()))
        (home / "data/longline.db").unlink()
        (home / "longline.toml").write_text(f'backends.database = "{database}"')
    return home


def held(release):
    return json.loads((release / "held.json").read_text("utf-8"))


def as_released(harbour, release):
    """Return a home's contents, with only those keys of a document that the release's export had."""
    seen, then = contents(harbour), held(release)["contents"]
    for name in harbour.topics():
        keys = then[name]["documents"][0]
        seen[name]["documents"] = [{key: row[key] for key in keys} for row in seen[name]["documents"]]
    return seen


def test_a_home_opens_whole(release, home):
    with Harbour(home) as harbour:
        assert as_released(harbour, release) == held(release)["contents"]
        with serving(harbour) as server, closing(Tab(server, "ann")) as ann, closing(Tab(server)) as reader:
            assert ann.get("/admin/topics/files/documents").is_success
            reader.headers["Authorization"] = f"Bearer {held(release)['token']}"
            assert reader.get("/api/topics/files/search?q=tariff").json()["total"] == 2
        for name in harbour.topics():
            assert not harbour.reindex(name).failures
        assert as_released(harbour, release) == held(release)["contents"]


def test_a_backup_is_restored_whole(release, database, tmp_path):
    with Harbour(tmp_path) as harbour:
        harbour.restore(release / "backup.zip")
    if database:
        (tmp_path / "longline.toml").write_text(f'backends.database = "{database}"')
        with Harbour(tmp_path) as harbour:
            harbour.move()
    with Harbour(tmp_path) as harbour:
        assert as_released(harbour, release) == held(release)["contents"]


def test_a_migration_that_is_killed_runs_again(release, home):
    for statements in (1, 4, 8) if release == FORMATS[-1] else (1, 10, 20):
        killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, home, str(statements)], check=False)
        assert killed.returncode == 9
    with Harbour(home) as harbour:
        assert as_released(harbour, release) == held(release)["contents"]


def test_work_goes_on_in_an_upgraded_home(home, serve):
    site = serve(site_pages() | {f"{SITE}/n/1": notice(1, "corrected")})
    with Harbour(home) as harbour:
        path = harbour.home.topic_path("ports")
        path.write_text(re.sub(r"http://127[\d.:]+", site.url, path.read_text("utf-8")), "utf-8")
        harbour.crawl("ports", refresh=True)
        assert harbour.found("corrected") == ["/n/1"] and harbour.outcome(f"{SITE}/n/7") is Outcome.REMOVED
        hit = harbour.search("ports", "mark3x").hits[0]
        assert (hit.url, hit.partial, hit.archived) == (f"{SITE}/n/3", False, None)
        harbour.undo_removal("ports", f"{SITE}/n/7"), harbour.crawl("ports")
        assert harbour.found("withheld") == ["/n/7"]

        [memo] = harbour.search("files", "seconddraft").hits
        assert harbour.is_on_disk("seconddraft") and harbour.remove("files", memo.url) == 1
        assert not harbour.is_on_disk("seconddraft")
        assert not list(home.glob("data/*.backup"))


def test_stored_reasons_become_codes(home):
    with Harbour(home) as harbour:
        paths = ("/", "/n/0", "/n/3", "/n/4", "/n/5", "/n/6", "/n/7", "/garden")
        reasons = [harbour.why("ports", SITE + path).reason for path in paths]
    assert all(has_han(reason.in_language("zh")) for reason in reasons)

"""What PostgreSQL does and SQLite does not: it ends connections, and limits the size of a key."""

import random
import time
from contextlib import closing

import psycopg
import pytest
import tomlkit

from longline.errors import LostLockError
from longline.store import postgresql_locks
from longline.store.postgresql import PostgresDatabase
from tests.support.homes import Harbour
from tests.support.postgresql import empty_database
from tests.support.sites import page

pytestmark = pytest.mark.postgresql


@pytest.fixture
def url(postgresql):
    return empty_database(postgresql)


def run(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)


def end_connections(url):
    others = "datname = current_database() AND pid != pg_backend_pid()"
    run(url, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")


def is_free(database):
    with database.lock("index", wait=False) as is_ours:
        return is_ours


def test_a_lock_keeps_its_holder_when_the_server_ends_idle_or_all_connections(url):
    run(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET idle_session_timeout = '1s'")
    with closing(PostgresDatabase(url)) as first, closing(PostgresDatabase(url)) as second:
        with first.lock("index", wait=True):
            time.sleep(1.5)
            assert not is_free(second)
            end_connections(url)
            assert not is_free(second)
        assert is_free(second)


def test_a_holder_that_was_away_for_too_long_writes_no_more(url, monkeypatch):
    monkeypatch.setattr(postgresql_locks, "BEAT_SECONDS", 600)
    monkeypatch.setattr(postgresql_locks, "GRACE_SECONDS", 0.3)
    with (
        closing(PostgresDatabase(url)) as first,
        closing(PostgresDatabase(url)) as second,
        pytest.raises(LostLockError),
        first.lock("index", wait=True),
    ):
        end_connections(url)
        assert is_free(second)
        with first.write():
            pytest.fail("it was let through")


def test_addresses_longer_than_a_key_are_stored(url, serve, tmp_path):
    def noise(size):
        return random.Random(size).randbytes(size // 2).hex()

    site = serve({"/": page("Port", "berth", [f"/{noise(1900)}"]), "*": page("Long", "tug")})
    (folder := tmp_path.joinpath(*(noise(size) for size in range(220, 246, 2)))).mkdir(parents=True)
    (folder / "a.txt").write_text("pilot")
    (tmp_path / "longline.toml").write_text(tomlkit.dumps({"backends": {"database": url}}))
    with Harbour(tmp_path) as harbour:
        harbour.run(site.url)
        assert not harbour.add("ports", folder).failures
        (folder / "a.txt").rename(folder / "b.txt")
        harbour.add("ports", folder)
        assert [each[-5:] for each in harbour.found("pilot")] == ["b.txt"] and harbour.found("tug")
        with harbour.opened().store.write() as tx:
            tx.rejections.add([address := f"http://port.example/{noise(4000)}", address])
            assert address in tx.rejections.all()

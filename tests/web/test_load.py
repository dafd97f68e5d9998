"""One visitor cannot stall the server, and many honest ones are all answered."""

import asyncio
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from random import Random
from urllib.parse import urlencode

import psutil
import pytest

from longline.search import deadline
from longline.search.download import open_original
from longline.store.originals import LocalOriginals, write_segment
from longline.web import connections, fair_share
from longline.web.fair_share import FairShare, client_key
from tests.support.serving import Tab, serving
from tests.support.sites import PATIENCE, page, wait_until

API = "/api/topics/ports/search"
HEAVY = f"{API}?{urlencode({'q': ' '.join(f'berth{n}' for n in range(200)), 'limit': 1000, 'explain': True})}"


@pytest.fixture
def ports(harbour, serve):
    harbour.run(serve({"/": page("Home", "The berth is free.")}).url, public=True)
    return harbour


@pytest.fixture
def big_file(ports, tmp_path):
    """Add a file that is larger than a connection's buffers, and return its id and bytes."""
    data = b"Soundings\n\n" + Random(1).randbytes(2_000_000).hex(" ", 4).encode()
    (tmp_path / "soundings.txt").write_bytes(data)
    ports.add("ports", tmp_path / "soundings.txt")
    return ports.search("ports", "soundings").hits[0].id, data


def connect(server, sent):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(PATIENCE)
    connection.connect(("127.0.0.1", server.port))
    connection.sendall(sent.encode())
    return connection


def get(path):
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n"


def read_to_end(connection):
    received = b""
    with suppress(ConnectionError):
        while piece := connection.recv(2**16):
            received += piece
    return received


def helpers():
    found = set()
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found |= {child} if "longline.runner.worker" in child.cmdline() else set()
    return found


def stuck_helper(tab):
    """Suspend the process that runs long searches, and return it."""
    others = helpers()  # of other tests in this process
    assert tab.get(HEAVY).status_code == 200
    [helper] = helpers() - others
    helper.suspend()
    return helper


def test_long_searches_hold_up_no_others_and_end_with_their_connections(ports):
    with serving(ports) as server, Tab(server) as tab:
        helper = stuck_helper(tab)
        with ExitStack() as stack:
            for _ in range(45):
                stack.enter_context(connect(server, get(HEAVY)))
            for _ in range(20):
                assert tab.get("/health").status_code == 200
                assert tab.get(f"{API}?q=berth").json()["total"] == 1
        wait_until(lambda: not helper.is_running())
        assert tab.get(HEAVY).status_code == 200


def test_a_search_past_its_deadline_is_stopped_and_told_so(ports, monkeypatch):
    with serving(ports) as server, Tab(server) as tab:
        helper = stuck_helper(tab)
        monkeypatch.setattr(fair_share, "SEARCH_SECONDS", 0)
        answer = tab.get(HEAVY)
        assert answer.status_code == 503 and "fewer words" in answer.json()["error"]
        wait_until(lambda: not helper.is_running())
        assert "耗时过长" in tab.get("/topics/ports?q=berth&lang=zh").text
        assert ports.search("ports", "berth", 1000).total == 1


def test_a_search_that_turns_out_long_is_still_answered(ports, monkeypatch):
    monkeypatch.setattr(deadline, "SHORT_CPU_SECONDS", -1)
    with serving(ports) as server, Tab(server) as tab:
        assert tab.get(f"{API}?q=berth").json() == ports.search("ports", "berth").to_dict()
        assert "<mark>berth</mark>" in tab.get("/topics/ports?q=berth").text and helpers()
        assert "cannot sort" in tab.get(f"{API}?sort=tide&limit=1000").json()["error"]


def test_a_client_that_fills_its_share_waits_alone(ports, monkeypatch):
    release, entered = threading.Event(), []
    monkeypatch.setattr(ports, "complete", lambda *_: entered.append(1) or (release.wait(PATIENCE) and []))
    monkeypatch.setattr(fair_share, "MAX_SHARE", 4)
    with serving(ports) as server, Tab(server) as tab, ExitStack() as stack:
        stack.callback(release.set)
        for _ in range(60):
            stack.enter_context(connect(server, get("/api/complete?q=b")))
        wait_until(lambda: len(entered) == 4)
        assert tab.get(API, headers={"X-Forwarded-For": "192.0.2.7"}).json()["total"] == 1
        monkeypatch.setattr(fair_share, "WAIT_SECONDS", 0)
        refused = tab.get(API)
        assert (refused.status_code, len(entered)) == (503, 4) and "Retry-After" in refused.headers


def test_many_readers_behind_one_address_are_all_answered(ports):
    with serving(ports) as server, Tab(server) as tab, ThreadPoolExecutor(32) as pool:
        paths = [f"{API}?q=berth", "/topics/ports?q=free", f"{API}?limit=1000", "/topics/ports/feed"] * 40
        assert set(pool.map(lambda path: tab.get(path).status_code, paths)) == {200}


def test_a_free_place_goes_to_another_client_first():
    async def play():
        share = FairShare(1, 1)
        first, second, dropped, other = (share.acquire(client) for client in "aaab")
        share.release("a", dropped)
        share.release("a", first)
        assert other.done() and not second.done()
        share.release("b", other)
        assert second.done() and not dropped.done()

    with ThreadPoolExecutor(1) as pool:  # a browser's tests leave a loop running in this thread
        pool.submit(asyncio.run, play()).result()
    assert (
        client_key(("2001:db8::1", 1)) == client_key(("2001:db8::2", 2)) != client_key(("2001:db8:1::1", 1))
    )


@pytest.mark.parametrize(
    "sent",
    [
        "",
        "GET / HTTP/1.1\r\nHost: loc",
        get("/health") + "GET /hea",
        "POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\n"
        "Content-Length: 99\r\n\r\nname=",
    ],
)
def test_an_unfinished_request_is_timed_out(harbour, monkeypatch, sent):
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.2)
    monkeypatch.setattr(connections, "CHECK_SECONDS", 0.05)
    with serving(harbour) as server, connect(server, sent) as connection:
        assert read_to_end(connection).count(b"HTTP/1.1") == sent.count("/health")


def test_endless_headers_are_refused(harbour):
    with serving(harbour) as server, connect(server, "GET / HTTP/1.1\r\nCookie: ") as connection:
        with suppress(ConnectionError):
            connection.sendall(b"a" * 2 * connections.MAX_HEAD_BYTES)
        assert read_to_end(connection)[:12] in (b"HTTP/1.1 400", b"")


def test_unfinished_requests_make_way_when_connections_run_out(ports, monkeypatch):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 40)
    monkeypatch.setattr(connections, "STALL_SECONDS", 10 * PATIENCE)
    with serving(ports) as server, Tab(server) as tab, ExitStack() as stack:
        unfinished = [stack.enter_context(connect(server, "GET / HT")) for _ in range(50)]
        assert tab.get(API).json()["total"] == 1
        assert read_to_end(unfinished[0]) == b""


def test_a_download_is_read_as_it_is_sent_and_a_stalled_one_is_dropped(ports, big_file, monkeypatch):
    page_id, data = big_file
    path, lengths, read = f"/topics/ports/originals/{page_id}/x", [], LocalOriginals.read
    monkeypatch.setattr(LocalOriginals, "read", lambda self, at: lengths.append(at.length) or read(self, at))
    with serving(ports) as server, Tab(server) as tab:
        answer = tab.get(path)
        assert answer.content == data and answer.headers["Content-Length"] == str(len(data))
        assert max(lengths) < len(data) / 10
        monkeypatch.setattr(connections, "STALL_SECONDS", 0.2)
        with closing(connect(server, get(path))) as stalled:
            assert stalled.recv(12) == b"HTTP/1.1 200"
            ends = ("127.0.0.1", server.port), stalled.getsockname()
            wait_until(lambda: all((c.laddr, c.raddr) != ends for c in psutil.Process().net_connections()))
            assert len(read_to_end(stalled)) < len(data)


def test_a_download_follows_its_original_to_another_segment(ports, big_file):
    (page_id, data), topic = big_file, ports.open_topic("ports")
    body = open_original(topic, page_id).body
    first = next(body)
    with topic.store.write() as tx:
        old = tx.locations.of_pages([page_id])
        tx.locations.repoint(
            old, write_segment(topic.originals, {page_id: topic.originals.read(old[page_id])})
        )
    topic.originals.delete(old[page_id].segment)
    assert first + b"".join(body) == data


def test_a_damaged_original_never_arrives_whole(ports, big_file):
    page_id, data = big_file
    with ports.open_topic("ports").store.read() as tx:
        [location] = tx.locations.of_pages([page_id]).values()
    with next(ports.home.data.rglob(location.segment)).open("r+b") as file:
        file.seek(location.start + location.length - 8, os.SEEK_SET)  # the CRC
        file.write(b"\0\0\0\0")
    with serving(ports) as server, connect(server, get(f"/topics/ports/originals/{page_id}/x")) as connection:
        assert 0 < len(read_to_end(connection).partition(b"\r\n\r\n")[2]) < len(data)

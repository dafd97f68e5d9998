"""Which host names, origins and credentials a server accepts, and what each visitor is then shown.

The tests share one server, and none changes what another reads.
"""

import socket
from base64 import b64encode
from contextlib import closing
from types import SimpleNamespace

import pytest

from longline.model import Document
from longline.store.note_names import SIGNED_IN
from longline.web.visitor import is_own_path
from tests.support.serving import PASSWORD, Tab, hidden_in, serving
from tests.support.stocking import stock

SETTINGS = """
[server]
public_url = "http://port.example/"
allowed_hosts = ["Quay.example:8443", "https://dock.example"]
max_upload_bytes = 1000
"""
FILE, PAGE = "file:///srv/ann/all.zip!/2026/inner.zip!/tides.txt", "http://msa.example/notices/tides"
PUBLIC = ["open", "published"]
# Each changes nothing, and gives this status once the request is let in.
CHANGES = [("li", "/account", {"revoke": "none"}, 400), ("ann", "/admin/accounts", {"name": "?"}, 400)]


@pytest.fixture(scope="module")
def door(open_home, tmp_path_factory):
    """A server, with a tab and a token for the admin "ann" and for "li", who reads the topic "given"."""
    folder = tmp_path_factory.mktemp("home")
    (folder / "longline.toml").write_text(SETTINGS)
    with open_home(folder) as harbour:
        harbour.write(name="given")
        harbour.write(name="private", publish_signed_in=True)
        harbour.write(name="open", public=True)
        harbour.write(name="members", public=True)
        harbour.write(name="published", public=True, publish_signed_in=True)
        harbour.write(name="broken", public=True, no_such_setting=1)
        for name in ("members", "published"):
            with harbour.opened(name).store.write() as tx:
                tx.notes.set(SIGNED_IN, True)
        stock(
            harbour, {FILE: Document("Tides", text="High water"), PAGE: Document("Fog", text="Shut")}, "open"
        )
        harbour.accounts.add("ann", PASSWORD, is_admin=True)
        harbour.accounts.add("li", PASSWORD, topics=["given", "broken"])
        tokens = {name: harbour.accounts.new_token(name, "") for name in ("ann", "li")}
        with (
            serving(harbour) as server,
            Tab(server) as tab,
            closing(Tab(server, "ann")) as ann,
            closing(Tab(server, "li")) as li,
        ):
            del ann.headers["X-CSRF-Token"], li.headers["X-CSRF-Token"]
            tabs = {None: tab, "ann": ann, "li": li}
            csrf = {name: hidden_in(tabs[name].get("/account"))["csrf"] for name in tokens}
            yield SimpleNamespace(port=server.port, stranger=tab, tabs=tabs, tokens=tokens, csrf=csrf)


def basic(password):
    return f"Basic {b64encode(f'anyone:{password}'.encode()).decode()}"


def test_only_the_servers_own_host_names_are_answered(door):
    own = ["localhost:1", "LOCALHOST.", "a.localhost", "127.0.0.2", "[::1]:1", socket.gethostname()]
    named = ["port.example", "quay.example", "dock.example:1"]
    strange = [
        "a.port.example",
        "port.example.org",
        "notlocalhost",
        "localhost.example",
        ".localhost.x",
        "[",
        "",
    ]
    answers = {host: door.stranger.get("/health", headers={"Host": host}) for host in own + named + strange}
    assert {host: answer.status_code for host, answer in answers.items()} == (
        dict.fromkeys(own + named, 200) | dict.fromkeys(strange, 400)
    )
    assert "server.allowed_hosts" in answers["notlocalhost"].text


def test_a_request_without_a_host_name_is_refused(door):
    with (
        socket.create_connection(("127.0.0.1", door.port)) as connection,
        connection.makefile("rb") as answer,
    ):
        connection.sendall(b"GET /health HTTP/1.0\r\n\r\n")
        assert answer.readline().split()[1] == b"400"


@pytest.mark.parametrize(
    ("headers", "is_own"),
    [
        ({}, True),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "null"}, True),
        ({"Sec-Fetch-Site": "none"}, True),
        ({"Sec-Fetch-Site": "same-site"}, False),
        ({"Sec-Fetch-Site": "cross-site", "Origin": "http://port.example"}, False),
        ({"Origin": "http://port.example"}, True),
        ({"Origin": "http://localhost:1", "Host": "localhost:1"}, True),
        ({"Origin": "http://localhost:2", "Host": "localhost:1"}, False),
        ({"Origin": "https://elsewhere.example"}, False),
        ({"Origin": "null"}, False),
        ({"Origin": "port.example"}, False),
    ],
)
def test_another_sites_page_may_read_but_not_send(door, headers, is_own):
    assert door.stranger.get("/health", headers=headers).status_code == 200
    answer = door.stranger.post("/api/tokens", headers=headers)
    assert (answer.status_code, "another site" in answer.text) == ((401, False) if is_own else (403, True))


def test_a_stranger_is_asked_for_a_token_and_a_reader_is_refused(door):
    stranger, reader, admin = (door.tabs[user].get("/api/users") for user in (None, "li", "ann"))
    assert (stranger.status_code, reader.status_code, admin.status_code) == (401, 403, 200)
    assert stranger.headers["www-authenticate"] == "Bearer"
    assert "token" in stranger.json()["error"] and "admins" in reader.json()["error"]


@pytest.mark.parametrize(("user", "path", "form", "status"), CHANGES)
def test_a_change_needs_the_csrf_token_of_its_own_session(door, user, path, form, status):
    tab, own, others = door.tabs[user], door.csrf[user], door.csrf["li" if user == "ann" else "ann"]
    assert tab.post(path, data=form | {"csrf": own}).status_code == status
    assert tab.post(path, data=form, headers={"X-CSRF-Token": own}).status_code == status
    for wrong in ("", others, "潮"):
        answer = tab.post(path, data=form | {"csrf": wrong})
        assert answer.status_code == 403 and "expired" in answer.text


def test_an_upload_past_the_servers_limit_is_refused(door):
    headers = {"X-CSRF-Token": door.csrf["ann"]}
    answer = door.tabs["ann"].post("/api/topics/open/uploads", files={"files": bytes(1001)}, headers=headers)
    assert answer.status_code == 413 and "max_upload_bytes" in answer.text


def test_a_bearer_token_may_change_things_and_a_basic_one_only_reads(door):
    def statuses(authorization):
        headers = {"Authorization": authorization}
        return (
            door.stranger.get("/api/tokens", headers=headers).status_code,
            door.stranger.delete("/api/tokens/none", headers=headers).status_code,
        )

    token = door.tokens["li"]
    assert statuses(f"Bearer {token}") == statuses(f"bearer  {token}") == (200, 400)
    assert statuses(basic(token)) == (200, 401)
    assert statuses(f"Digest {token}") == statuses(basic(f"x:{token}")) == (401, 401)


def test_a_session_is_no_token_and_a_token_is_no_session(door):
    [(cookie, session)] = door.tabs["ann"].cookies.items()
    for headers, status in (
        ({"Cookie": f"{cookie}={session}"}, 200),
        ({"Cookie": f"{cookie}={door.tokens['ann']}"}, 401),
        ({"Authorization": f"Bearer {session}"}, 401),
        ({"Authorization": "Bearer wrong", "Cookie": f"{cookie}={session}"}, 401),
    ):
        assert door.stranger.get("/api/users", headers=headers).status_code == status


@pytest.mark.parametrize("authorization", [basic("the proxy's"), "Basic a", "Basic /w==", "Negotiate abc"])
def test_credentials_for_a_proxy_neither_end_a_session_nor_stand_for_its_csrf_token(door, authorization):
    tab, headers = door.tabs["li"], {"Authorization": authorization}
    assert tab.get("/api/tokens", headers=headers).status_code == 200
    assert tab.delete("/api/tokens/none", headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("user", "visible"),
    [
        (None, PUBLIC),
        ("li", ["given", *PUBLIC]),
        ("ann", ["given", "members", "open", "private", "published"]),
    ],
)
def test_each_visitor_is_shown_only_their_topics(door, user, visible):
    listed = door.tabs[user].get("/api/topics").json()
    assert {each["name"]: each["public"] for each in listed} == {name: name in PUBLIC for name in visible}
    for name in ("given", "members", "open"):
        answer = door.tabs[user].get(f"/topics/{name}/opensearch.xml")
        assert answer.status_code == (200 if name in visible else 404)


def test_only_an_admin_learns_that_a_topics_settings_are_broken(door):
    stranger, reader, admin = (
        door.tabs[user].get("/api/topics/broken/search") for user in (None, "li", "ann")
    )
    assert (stranger.status_code, reader.status_code) == (404, 404) and "no_such_setting" in admin.text


@pytest.mark.parametrize(
    ("user", "shown"), [("li", "file:///all.zip!/2026/inner.zip!/tides.txt"), ("ann", FILE)]
)
def test_only_an_admin_sees_where_a_file_lay(door, user, shown):
    hits = door.tabs[user].get("/api/topics/open/search").json()["hits"]
    assert {hit["url"] for hit in hits} == {shown, PAGE}


@pytest.mark.parametrize(
    ("path", "is_own"),
    [
        ("/topics/Tide_2.a-b", True),
        ("/%E6%BD%AE", True),
        ("/潮", False),
        ("/a//b", False),
        ("a", False),
        ("", False),
    ],
)
def test_only_a_plain_path_may_be_led_back_to(path, is_own):
    assert is_own_path(path) is is_own


def test_the_printed_link_is_a_token_until_there_is_an_admin(harbour):
    with serving(harbour) as server:
        link = server.sign_in_url().partition("token=")[2]
        with Tab(server, headers={"Authorization": f"Bearer {link}"}) as program:
            ann = {"name": "ann", "password": PASSWORD, "is_admin": True}
            assert program.post("/api/users", json=ann).status_code == 201
            assert program.get("/api/users").status_code == 401

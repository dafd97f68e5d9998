import re

import pytest
from fastapi.routing import iter_route_contexts

from longline.web.app import create_app
from tests.support.homes import Harbour
from tests.support.serving import PASSWORD, Tab, serving
from tests.support.sites import page

# Whatever is not named here must be shut to all but admins, so a new route cannot be left open by oversight.
FOR_ANYONE = r"/|/search(/feed)?|/sign-in|/health|/api/(docs|search|complete|topics)"
FOR_ANYONE += r"|/static/brand/.*"
FOR_READERS = r"/topics/.*|/api/topics/\{name\}/(search|rows|latest|documents/.*)|/api/documents/.*"
FOR_SUBSCRIBERS = r"/api/topics/\{name\}/(channels|subscriptions.*)"
FOR_USERS = r"/sign-out|/account|/api/tokens.*|/subscribe|/subscriptions"
SECRETS = ("Gannet", "takeover", "merger")


def routes(engine):
    found = {
        (method, route.path)
        for route in iter_route_contexts(create_app(engine, "").routes)
        for method in route.methods or ()
    }
    found = {route for route in found if route[1] != "/api/openapi.json"}
    return sorted(
        found, key=lambda route: (route[0] != "GET", route[1] == "/sign-out", route[0] == "DELETE", route)
    )


@pytest.mark.parametrize("user", [None, "outsider", "reader", "ann"])
def test_every_route_answers_each_role_as_it_should(harbour, serve, console, user):
    site = serve({"/": page("Gannet", "The takeover terms.")})
    harbour.run(site.url, name="merger", title="Project Gannet")
    harbour.accounts.add("reader", PASSWORD, topics=["merger"]), harbour.accounts.add("outsider", PASSWORD)
    [hit] = harbour.search("merger").hits
    values = {
        "name": "merger",
        "page": hit.id,
        "id": hit.id,
        "section": "rules",
        "position": 0,
        "action": "pause",
    }
    tab, walked = Tab(console, user), routes(harbour)
    assert len(walked) > 80
    for method, route in walked:
        if (method, route) == ("DELETE", "/api/topics/{name}") and user == "ann":
            continue
        path, other = (
            re.sub(r"\{(\w+)[^}]*\}", lambda found, v=v: str(v.get(found[1], 1)), route)
            for v in (values, values | {"name": "absent"})
        )
        asked = {"params": {"q": "terms", "url": site.url}, "follow_redirects": False}
        answer = tab.request(method, path, **asked)
        is_open = (
            (re.fullmatch(FOR_ANYONE, route) and (method == "GET" or route == "/sign-in"))
            or route == "/mcp"
            or (user and re.fullmatch(FOR_USERS, route))
        )
        is_readers = re.fullmatch(FOR_READERS, route) or (method, route) == (
            "POST",
            "/api/topics/{name}/proposals",
        )
        is_readers = is_readers or (user and re.fullmatch(FOR_SUBSCRIBERS, route))
        is_refused = answer.status_code in (401, 403, 404) or answer.headers.get("location", "").startswith(
            "/sign-in"
        )
        assert answer.status_code < 500, (method, route)
        if user == "ann" or is_open or (user == "reader" and is_readers):
            assert not is_refused or route == "/sign-in" or re.search(r"\{(section|number)\}", route), (
                method,
                route,
            )
        else:
            assert is_refused or (is_readers and answer.status_code == 400), (method, route)
        if user in (None, "outsider"):
            assert not any(secret in answer.text for secret in SECRETS), (method, route)
            if "{name}" in route:
                absent = tab.request(method, other, **asked)
                assert (answer.status_code, answer.text) == (absent.status_code, absent.text), (method, route)


def test_pages_from_behind_a_login_stay_private_when_the_login_is_taken_out(harbour, serve, console, admin):
    site = serve({"/": page("Gannet", "The takeover terms.")})
    harbour.run(site.url, logins=[{"url": site.url, "headers": {"X-Member": "7"}}])
    admin.patch("/api/topics/ports/settings", json={"logins": None}).raise_for_status()
    assert "publish_signed_in" in admin.patch("/api/topics/ports/settings", json={"public": True}).text
    assert (
        "公开后任何人" in admin.submit("/admin/topics/ports/settings/basics?lang=zh", {"public": "on"}).text
    )
    harbour.write(site.url, public=True)
    assert Tab(console).get("/api/search").json()["total"] == 0 and not harbour.status("ports").public
    harbour.write(site.url, public=True, publish_signed_in=True)
    assert Tab(console).get("/api/search").json()["total"] == 1


def test_a_change_needs_the_pages_own_token_and_origin(harbour, admin):
    new = {"title": "ports"}
    assert (
        admin.post("/admin/new", data=new, headers={"Origin": "http://elsewhere.example"}).status_code == 403
    )
    assert admin.post("/admin/new", data=new, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    del admin.headers["X-CSRF-Token"]
    assert (
        admin.post("/admin/new", data=new).status_code
        == admin.post("/api/topics", json={"name": "a"}).status_code
        == 403
    )
    assert harbour.topics() == []
    assert admin.submit("/admin/new", new).status_code == 200 and harbour.topics() == ["ports"]


def test_a_strange_host_name_is_refused(admin):
    assert admin.get("/health", headers={"Host": "rebound.example"}).status_code == 400
    assert admin.get("/health", headers={"Host": "localhost:1"}).json() == {"status": "ok"}


def test_signing_in_is_throttled_and_passwords_are_hashed(harbour, console):
    def statuses(*passwords):
        return [
            Tab(console).post("/sign-in", data={"name": " Ann", "password": each}).status_code
            for each in passwords
        ]

    assert statuses(*[PASSWORD] * 6) == [200] * 6
    assert statuses(*"abcde", PASSWORD) == [403] * 5 + [429]
    assert PASSWORD.encode() not in b"".join(
        path.read_bytes() for path in harbour.home.data.glob("longline.db*")
    )


@pytest.mark.parametrize(
    ("wanted", "reached"), [("/account", "/account"), ("//elsewhere.example", "/admin"), ("/\\a", "/admin")]
)
def test_signing_in_leads_back_but_not_away(console, wanted, reached):
    answer = Tab(console).post(
        "/sign-in",
        params={"next": wanted},
        data={"name": "ann", "password": PASSWORD},
        follow_redirects=False,
    )
    assert answer.headers["location"] == reached


def test_the_printed_link_works_only_until_there_is_an_admin(harbour):
    with serving(harbour) as server:
        link, founder, second = server.sign_in_url(), Tab(server), Tab(server)
        founder.get(link), second.get(link)
        assert "ann" in founder.submit("/admin/accounts", {"name": "ann", "password": PASSWORD}).text
        assert (founder.get("/api/users").status_code, second.get("/api/users").status_code) == (200, 401)
        assert (second.get(link).status_code, server.sign_in_url()) == (403, None)
        assert "last admin" in founder.submit("/admin/accounts", {"action": "remove"}).text


def test_a_token_has_its_users_rights_until_it_is_revoked(harbour, console, admin):
    harbour.write(name="merger")
    admin.post("/api/users", json={"name": "reader", "password": PASSWORD, "topics": ["merger"]})
    token = Tab(console, "reader").post("/api/tokens", json={"label": "feeds"}).json()["token"]
    program = Tab(console, headers={"Authorization": f"Bearer {token}"})
    assert (program.get("/api/topics/merger/search").status_code, program.get("/metrics").status_code) == (
        200,
        403,
    )
    assert Tab(console).get("/topics/merger/feed").headers["www-authenticate"].startswith("Basic")
    assert Tab(console).get("/topics/merger/feed", auth=("", token)).status_code == 200
    [listed] = admin.get("/api/tokens").json()
    assert token not in str(listed) + admin.get("/admin/accounts").text
    admin.delete(f"/api/tokens/{listed['id']}")
    assert program.get("/api/topics/merger/search").status_code == 404


def test_the_command_line_resets_a_password_and_ends_its_sessions(harbour, console, admin):
    with harbour.start("user", "reset", "ann") as process:
        process.communicate("high water\n")
    assert (process.returncode, admin.get("/api/users").status_code) == (0, 401)
    assert admin.post("/sign-in", data={"name": "ann", "password": "high water"}).url.path == "/admin"


def test_a_signed_out_session_is_dead_on_the_server(console, admin):
    thief = Tab(console, cookies=dict(admin.cookies))
    admin.post("/sign-out")
    assert thief.get("/api/users").status_code == 401


def test_the_console_reads_no_file_of_the_servers(harbour, admin, serve, tmp_path):
    site = serve({"/": page("Notice", "The channel is closed.")})
    harbour.write(site.url)
    (secret := tmp_path / "secret.txt").write_text("the vault code")
    for path, more in (("/api/topics/ports/preview", {}), ("/api/topics/ports/marks", {"on_topic": True})):
        assert admin.post(path, json={"url": site.url, **more}).is_success
        for url in (str(secret), secret.as_uri()):
            assert admin.post(path, json={"url": url, **more}).status_code == 400


def test_an_oversized_body_is_refused(admin):
    assert admin.post("/sign-in", data={"name": "x" * 2**21}).status_code == 413


@pytest.mark.parametrize("passed_on", ["/search", ""], ids=["prefix kept", "prefix stripped"])
def test_it_works_behind_a_proxy_under_a_prefix(tmp_path, serve, passed_on):
    (tmp_path / "longline.toml").write_text('[server]\npublic_url = "https://port.example/search"')
    with Harbour(tmp_path) as harbour, serving(harbour) as server:
        harbour.run(serve({"/": page("Notice", "closed")}).url, public=True)
        harbour.accounts.add("ann", PASSWORD, is_admin=True)
        tab = Tab(server, headers={"Host": "port.example", "Origin": "https://port.example"})
        answer = tab.post(
            f"{passed_on}/sign-in", data={"name": "ann", "password": PASSWORD}, follow_redirects=False
        )
        cookie = answer.headers["set-cookie"]
        assert (
            answer.headers["location"] == "/search/admin" and "Secure" in cookie and "Path=/search" in cookie
        )
        tab.headers["Cookie"] = cookie.partition(";")[0]
        for path in (
            "/",
            "/topics/ports?q=closed",
            "/admin",
            "/admin/topics/ports",
            "/admin/topics/ports/documents",
        ):
            links = re.findall(
                r'(?:href|src|action)="(/[^"]*)', tab.get(passed_on + path).raise_for_status().text
            )
            assert links and all(link.startswith("/search/") for link in links), path
        assert tab.get(f"{passed_on}/static/site.css").status_code == 200
        assert (
            "https://port.example/search/topics/ports"
            in tab.get(f"{passed_on}/topics/ports/opensearch.xml").text
        )


def test_metrics_and_the_apis_manual(harbour, serve, admin):
    harbour.run(serve({"/": page("Notice")}).url)
    metrics = admin.get("/metrics").text
    assert (
        'longline_urls{outcome="kept",topic="ports"} 1.0' in metrics
        and "longline_request_seconds_count" in metrics
    )
    assert "/api/topics/{name}/uploads" in admin.get("/api/docs").text

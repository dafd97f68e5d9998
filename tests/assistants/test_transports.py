import asyncio
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import Client, StdioServerParameters

from longline.search import deadline
from longline.service.diagnostics import query_report
from longline.web import fair_share
from tests.support.files import write_all
from tests.support.serving import Tab, serving
from tests.support.sites import PATIENCE, wait_until

ACCEPT = {"Accept": "application/json, text/event-stream"}


def post(tab, method, params=None, path="/mcp", **headers):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
    return tab.post(path, json=message, headers=ACCEPT | headers, follow_redirects=False)


def search(tab, query, **options):
    return post(tab, "tools/call", {"name": "search", "arguments": {"query": query}}, **options)


def results(answer):
    return answer.json()["result"]["structuredContent"]["results"]


def test_a_private_topic_needs_its_readers_token_and_is_lost_with_it(port, call):
    secret, token = port.search("merger").hits[0].id, port.accounts.new_token("li", "")
    assert call("search", query="takeover")["results"] == []
    assert call("fetch", id=secret) == call("fetch", id=1)
    for tool in ("search", "rows"):
        assert call(tool, query="takeover", topic="merger") == call(tool, query="takeover", topic="absent")
    assert "Gannet" in call("fetch", token, id=secret)["text"]
    assert call("search", token, query="takeover", topic="ports, merger")["total"] == 1
    assert "merger, ports" in call("rows", token, query="takeover")
    port.accounts.revoke(port.accounts.tokens("li")[-1].id)
    answer = call("search", token, query="takeover OR wharfage")
    assert [each["topic"] for each in answer["results"]] == ["ports"] and "revoked" in answer["notes"][0]


def test_a_browser_gets_nothing_by_its_session_or_from_another_site(server):
    admin = Tab(server, "ann")
    assert admin.get("/api/search?q=takeover").json()["total"] == 1
    assert results(search(admin, "takeover")) == []
    assert search(admin, "takeover", Origin="http://elsewhere.example").status_code == 403
    assert search(admin, "takeover", Host="rebound.example").status_code == 400


@pytest.mark.parametrize("version", ["2025-03-26", "2025-06-18"])
def test_a_client_of_an_earlier_protocol_is_served(server, version):
    tab, client = Tab(server), {"name": "old", "version": "1"}
    hello = post(tab, "initialize", {"protocolVersion": version, "capabilities": {}, "clientInfo": client})
    assert hello.json()["result"]["protocolVersion"] == version and "mcp-session-id" not in hello.headers
    tab.headers["MCP-Protocol-Version"] = version
    ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert tab.post("/mcp", json=ready, headers=ACCEPT).status_code == 202
    assert tab.get("/mcp", headers=ACCEPT).status_code == 405
    tools = post(tab, "tools/list").json()["result"]["tools"]
    assert [each["name"] for each in tools if each["annotations"]["readOnlyHint"]] == [
        "search",
        "fetch",
        "rows",
        "topics",
    ]
    result = search(tab, "wharfage").json()["result"]
    assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
    assert "the tools are" in post(tab, "tools/call", {"name": "delete"}).json()["error"]["message"]
    assert (
        tab.post("/mcp", content="{", headers=ACCEPT | {"Content-Type": "application/json"}).status_code
        == 400
    )


def test_a_call_has_the_apis_limits_and_is_logged_once_though_it_starts_again(port, server, monkeypatch):
    tab = Tab(server)
    assert "larger than" in search(tab, "x" * 2**20).json()["error"]
    monkeypatch.setattr(deadline, "SHORT_CPU_SECONDS", -1)
    assert len(results(search(tab, "stores cargo"))) == 1
    logged = wait_until(
        lambda: [each for each in query_report(port, "ports").popular if each.query == "stores cargo"]
    )
    assert logged[0].searches == 1
    monkeypatch.setattr(fair_share, "SEARCH_SECONDS", 0)
    stopped = search(tab, "stores").json()["result"]
    assert stopped["isError"] and "fewer words" in stopped["content"][0]["text"]


def test_a_client_that_fills_its_share_with_calls_waits_alone(harbour, monkeypatch):
    harbour.write(public=True)
    release, entered = threading.Event(), []
    monkeypatch.setattr(
        harbour.search_service, "document", lambda *_: entered.append(1) or (release.wait(PATIENCE) and None)
    )
    monkeypatch.setattr(fair_share, "MAX_SHARE", 4)
    with serving(harbour) as server, Tab(server) as tab, ThreadPoolExecutor(4) as pool:
        try:
            for _ in range(4):
                pool.submit(post, tab, "tools/call", {"name": "fetch", "arguments": {"id": "1"}})
            wait_until(lambda: len(entered) == 4)
            monkeypatch.setattr(fair_share, "WAIT_SECONDS", 0)
            refused, other = search(tab, "tug"), search(tab, "tug", **{"X-Forwarded-For": "192.0.2.7"})
        finally:
            release.set()
    assert (refused.status_code, "busy" in refused.json()["error"], other.status_code) == (503, True, 200)


def test_it_answers_under_a_prefix_and_cites_the_public_address(open_home, tmp_path):
    settings = '[server]\npublic_url = "https://port.example/find"\nallowed_hosts = ["intranet"]'
    with open_home(write_all(tmp_path / "home", {"longline.toml": settings})) as harbour:
        harbour.write(public=True)
        harbour.add("ports", write_all(tmp_path / "in", {"dues.txt": "Wharfage"}))
        with serving(harbour) as server:
            for path, host in (("/find/mcp", "port.example"), ("/mcp", "intranet")):
                [file] = results(search(Tab(server), "wharfage", path=path, Host=host))
                assert file["url"].startswith("https://port.example/find/topics/ports/originals/")


def over_stdio(engine, talk, mode="auto", **environment):
    async def run():
        command = StdioServerParameters(
            command=sys.executable,
            args=["-m", "longline", "-v", "mcp", "--home", str(engine.home.path)],
            env=os.environ | environment,
        )
        async with Client(command, mode=mode) as client:
            return await talk(client)

    return asyncio.run(run())


def test_the_command_gives_a_tokens_topics_until_the_right_is_taken_away(port):
    port.accounts.add("wu", "high water", topics=["merger"])

    async def talk(client):
        [found] = (await client.call_tool("search", {"query": "takeover"})).structured_content["results"]
        before = await client.call_tool("fetch", {"id": found["id"]})
        port.accounts.change("wu", topics=[])
        return before, await client.call_tool("fetch", {"id": found["id"]})

    before, after = over_stdio(port, talk, LONGLINE_TOKEN=port.accounts.new_token("wu", ""))
    assert "Gannet" in before.structured_content["text"] and after.is_error


def test_the_command_without_a_token_says_how_to_grant_access(harbour, tmp_path):
    harbour.add("merger", write_all(tmp_path / "in", {"terms.txt": "The takeover of Gannet."}))
    answer = over_stdio(harbour, lambda client: client.call_tool("search", {"query": "takeover"}), "legacy")
    [note] = answer.structured_content["notes"]
    assert answer.structured_content["results"] == [] and "LONGLINE_TOKEN" in note and "merger" not in note


def test_the_sdk_is_not_loaded_before_it_is_needed():
    code = "import sys, longline.cli.app, longline.web.server; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

"""Subscribing on the site and through the API, and the console's channels."""

from contextlib import closing

import pytest

from tests.support.files import write_all
from tests.support.news import titles
from tests.support.receivers import JsonReceiver
from tests.support.serving import PASSWORD, Tab

SUBSCRIBE = "/subscribe?topic=ports&q=封港"
API = "/api/topics/ports/subscriptions"


@pytest.fixture
def add(harbour, tmp_path):
    def add(port):
        write_all(tmp_path / "notices", {f"{port}.md": f"# {port}\n\n{port}因大风封港。".encode()})
        harbour.add("ports", tmp_path / "notices")

    harbour.write(title="港口"), harbour.write(name="minutes"), add("首港")
    return add


@pytest.fixture
def hook(add, admin):
    """The address of the channel "Duty room", which carries the topic."""
    with JsonReceiver() as receiver:
        new = {"action": "add", "name": "Duty room", "to": f"{receiver.address}-s3cret", "topics": ["ports"]}
        admin.post("/admin/channels", data=new).raise_for_status()
        yield receiver


@pytest.fixture
def reader(harbour, console):
    harbour.accounts.add("li", PASSWORD, topics=["ports", "minutes"])
    with closing(Tab(console, "li", headers={"Accept-Language": "zh"})) as tab:
        yield tab


def test_a_reader_subscribes_through_a_channel_and_loses_that_with_the_right(
    harbour, add, hook, admin, reader
):
    form = reader.get(SUBSCRIBE).text
    assert (
        "Duty room" in form
        and "首港" in form
        and "Duty room" not in reader.get("/subscribe?topic=minutes").text
    )
    assert reader.post("/subscribe?topic=minutes", data={"channel": "Duty room"}).status_code == 400
    refused = reader.post(
        SUBSCRIBE, data={"channel": "Duty room", "when": "digest", "at": "25:00", "name": "早报"}
    )
    assert refused.status_code == 400 and "早报" in refused.text
    assert "已订阅" in reader.post(SUBSCRIBE, data={"channel": "Duty room"}).text
    assert "already" in admin.post(API, json={"channel": "Duty room", "query": "封港"}).json()["error"]

    add("甲港")
    assert hook.messages[0]["title"] == "封港：港口有 1 条更新" and titles(hook) == [["甲港"]]

    hook.status = 500
    add("乙港")
    assert "500" in admin.get("/admin/topics/ports/subscriptions").text and "500" in admin.get("/admin").text
    assert "管理员可以查看原因" in (own := reader.get("/subscriptions").text) and "500" not in own
    hook.status = 200
    harbour.accounts.change("li", topics=[]), harbour.notify("ports")
    harbour.accounts.change("li", topics=["ports"]), add("丙港")
    assert not hook.messages and reader.get(API).json() == []


def test_a_subscription_ends_with_its_account_its_channel_or_its_owners_word(
    harbour, console, hook, admin, reader
):
    def subscribe(tab, query):
        return tab.post(API, json={"channel": "Duty room", "query": query}).raise_for_status().json()

    [anns], [lis] = subscribe(admin, "大风"), subscribe(reader, "封港")
    assert reader.delete(f"{API}/{anns['id']}").status_code == 404 and len(admin.get(API).json()) == 2
    reader.post("/subscriptions", data={"topic": "ports", "end": lis["id"]})
    assert admin.get(API).json() == [anns]

    (
        subscribe(reader, "封港"),
        harbour.accounts.remove("li"),
        harbour.accounts.add("li", PASSWORD, topics=["ports"]),
    )
    assert admin.get(API).json() == [anns]
    admin.post("/admin/channels", data={"action": "remove", "name": "Duty room"})
    assert admin.get(API).json() == [] and "s3cret" not in (harbour.home.path / "secrets.toml").read_text()


def test_a_channels_address_is_checked_and_never_shown(harbour, add, hook, admin, reader):
    bad = admin.post("/admin/channels", data={"action": "add", "name": "Other", "to": "nosuch://s3cret"})
    assert bad.status_code == 400 and 'value="Other"' in bad.text
    tried = admin.post("/admin/channels", data={"action": "test", "name": "Duty room", "topics": ["ports"]})
    assert "has been sent" in tried.text and "港口" in hook.messages[0]["message"]
    reader.post(SUBSCRIBE, data={"channel": "Duty room"})
    pages = [
        bad,
        tried,
        reader.get(SUBSCRIBE),
        admin.get(API),
        admin.get("/admin/topics/ports/subscriptions"),
    ]
    assert not any("s3cret" in each.text for each in pages)
    assert "s3cret" not in harbour.home.settings_path.read_text()

    admin.post("/admin/channels", data={"action": "change", "name": "Duty room"})
    hook.messages.clear(), add("甲港")
    assert not hook.messages and "carries this topic now" in admin.get(API).json()[0]["problems"][0]
    admin.post("/admin/channels", data={"action": "change", "name": "Duty room", "topics": ["ports"]})
    assert "has been sent" in admin.post("/admin/topics/ports/subscriptions", data={}).text
    assert titles(hook) == [["甲港"]]

    admin.delete("/api/topics/ports").raise_for_status()
    assert harbour.home.settings().channels[0].topics == []


def test_a_subscriptions_own_address_is_checked_like_a_channels(harbour, add, admin):
    form, api = "/admin/topics/ports/settings/subscriptions/0", "/api/topics/ports/settings"
    entry = {"name": "Desk", "to": "nosuch://s3cret"}
    refused = admin.submit(form, entry)
    assert refused.status_code == 400 and "aria-invalid" in refused.text and "s3cret" not in refused.text
    by_api = admin.patch(api, json={"subscriptions": [{"name": "Desk", "to": ["nosuch://s3cret"]}]})
    assert by_api.status_code == 400 and harbour.home.topic("ports").subscriptions == []
    with JsonReceiver() as receiver:
        admin.submit(form, entry | {"to": receiver.address}).raise_for_status()
        admin.submit(form, {"query": "封港"}).raise_for_status()
        add("甲港")
        assert titles(receiver) == [["甲港"]]

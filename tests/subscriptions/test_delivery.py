"""Each item reaches each address once, at its time, across failures and kills."""

import json
import threading
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import trustme

from longline.subscriptions import dispatcher
from longline.subscriptions.digests import last_digest_time
from longline.subscriptions.rounds import send_in_turn
from tests.support.files import write_all
from tests.support.news import subscription, titles
from tests.support.receivers import JsonReceiver, MailReceiver
from tests.support.sites import wait_until


@pytest.fixture
def add(harbour, tmp_path):
    """Adds a notice for each of some ports."""

    def add(*ports):
        files = {f"{port}.md": f"# {port}\n\n{port}因大风封港。".encode() for port in ports}
        write_all(tmp_path / "notices", files)
        return harbour.add("ports", tmp_path / "notices")

    add("首港")
    return add


def in_turn(harbour):
    return send_in_turn(harbour.runtime.topic("ports"), harbour.home.settings(), threading.Event())


def test_an_address_that_fails_is_retried_alone_and_later_and_later(harbour, add, hook, skip_hours):
    with MailReceiver() as mail:
        harbour.write(subscriptions=[subscription(hook, to=[hook.address, mail.address])])
        hook.status = 503
        [warning] = add("甲港").unsent
        assert "503" in warning and "/hook" not in warning
        add("乙港")
        [state] = harbour.subscriptions("ports")
        assert state.waiting == 2 and "503" in state.problems[0] and state.retry_at > time.time() + 10

        hook.status = 200
        assert not in_turn(harbour).messages
        skip_hours(0.1)
        assert in_turn(harbour).messages == 2
        assert titles(hook) == [["甲港"], ["乙港"]] and len(mail.messages) == 2
        assert "甲港因大风封港" in mail.messages[0].get_body().get_content()
    [state] = harbour.subscriptions("ports")
    assert (state.waiting, state.problems) == (0, []) and not harbour.notify("ports").messages


def test_a_corrected_address_gets_what_waited_and_an_added_one_does_not_get_the_past(harbour, add, hook):
    harbour.write(subscriptions=[subscription(hook, to=["${HOOK}"])])
    done = harbour.command("notify", "ports")
    assert done.returncode == 1 and "HOOK is set neither" in done.stderr
    assert add("甲港").unsent

    done = harbour.command("notify", "ports", HOOK=hook.address)
    assert (done.returncode, done.stdout) == (0, "Sent 1 item in 1 message.\n") and titles(hook) == [["甲港"]]
    with JsonReceiver() as second:
        harbour.write(subscriptions=[subscription(hook, to=[hook.address, second.address])])
        add("乙港")
        assert titles(hook) == titles(second) == [["乙港"]]
    assert not harbour.is_on_disk(hook.address)


def test_a_kill_while_sending_repeats_only_that_message_under_the_same_id(harbour, add, hook):
    harbour.write(subscriptions=[subscription(hook, at="08:00")])
    add("甲港"), hook.may_answer.clear()
    with harbour.start("notify", "ports") as process:
        wait_until(lambda: hook.messages)
        process.kill()
    hook.may_answer.set(), add("乙港"), harbour.notify("ports")
    first, repeat, second = hook.messages
    assert first == repeat and second["id"] != first["id"] and titles(hook) == [["甲港"], ["甲港"], ["乙港"]]


def test_a_digest_waits_for_its_time_in_the_homes_zone_and_leaves_out_what_was_removed(
    open_home, hook, tmp_path, skip_hours, monkeypatch
):
    zone = ZoneInfo("Pacific/Chatham")
    (tmp_path / "home").mkdir(), write_all(tmp_path / "notices", {"first.txt": b"First"})
    (tmp_path / "home/longline.toml").write_text(f'timezone = "{zone}"\n')
    with open_home(tmp_path / "home") as harbour:
        at = f"{datetime.fromtimestamp(time.time() + 7200, zone):%H:%M}"
        harbour.write(subscriptions=[subscription(hook, at=at)])
        for port in ("", "甲港", "乙港", "密港"):
            write_all(
                tmp_path / "notices",
                {f"{port}.md": f"# {port}\n\n{port}封港 secret{len(port)}".encode()} if port else {},
            )
            harbour.add("ports", tmp_path / "notices")
        harbour.remove("ports", tmp_path / "notices/密港.md")
        skip_hours(1.9)
        assert not in_turn(harbour).messages and not harbour.is_on_disk("密港封港")

        monkeypatch.setattr(dispatcher, "TICK_SECONDS", 0.05), skip_hours(0.2)
        running = harbour.start_dispatcher()
        wait_until(lambda: hook.messages), running.close()
        assert titles(hook) == [["乙港", "甲港"]] and not harbour.notify("ports").messages


def test_a_digests_time_holds_when_the_clocks_change():
    zone = ZoneInfo("Europe/London")
    noon = datetime(2026, 3, 29, 12, tzinfo=zone).timestamp()
    assert datetime.fromtimestamp(last_digest_time("08:00", noon, zone), zone).hour == 8
    assert datetime.fromtimestamp(last_digest_time("13:00", noon, zone), zone) == datetime(
        2026, 3, 28, 13, tzinfo=zone
    )


def test_the_news_of_a_run_that_never_ended_goes_by_the_clock(harbour, add, hook, skip_hours, monkeypatch):
    harbour.write(subscriptions=[subscription(hook)])
    monkeypatch.setattr("longline.ingest.run.send_after_run", lambda *_: [])
    add("甲港")
    assert not in_turn(harbour).messages
    skip_hours(0.3)
    assert in_turn(harbour).messages == 1 and titles(hook) == [["甲港"]]


@pytest.fixture
def bot(monkeypatch, tmp_path):
    """A stand-in for the chat services, as the proxy through which they are reached."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with JsonReceiver(authority=authority) as receiver:
        monkeypatch.setenv("HTTPS_PROXY", receiver.url)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        receiver.answer = {"errcode": 0}
        yield receiver


class Waits(threading.Event):
    """A stop that is never set, and that notes each wait in place of sleeping."""

    def __init__(self):
        super().__init__()
        self.seconds = []

    def wait(self, seconds):
        self.seconds.append(seconds)


def test_more_than_a_chat_message_holds_goes_in_parts_at_the_services_pace(harbour, add, bot):
    harbour.write(subscriptions=[subscription(bot, to=["wecombot://KEY"], at="08:00")])
    add(*(ports := [f"第{number}号集装箱及散杂货作业港区" for number in range(100)]))
    bot.answer = {"errcode": 45009, "errmsg": "api freq out of limit"}
    assert "45009" in harbour.notify("ports").failures[0]
    assert harbour.subscriptions("ports")[0].retry_at > time.time() + 50

    bot.answer, bot.messages[:] = {"errcode": 0}, []
    assert harbour.notify("ports", stop=(waits := Waits())).items == 100
    texts = [each["text"]["content"] for each in bot.messages]
    assert all(len(each.encode()) <= 2048 for each in texts) and len(texts) == 3
    assert all("".join(texts).count(f"• {port}") == 1 for port in ports) and min(waits.seconds) > 1


def test_an_item_that_a_service_objects_to_holds_up_no_other(harbour, add, bot):
    harbour.write(subscriptions=[subscription(bot, to=["dingtalk://TOKEN"], at="08:00")])
    add("甲港", "禁港", "乙港")
    bot.answer = lambda body: {"errcode": 430104 if "禁港" in str(json.loads(body)) else 0}
    summary = harbour.notify("ports", stop=Waits())
    assert summary.items == 2 and "“禁港” was left out" in summary.failures[0]
    [state] = harbour.subscriptions("ports")
    assert state.waiting == 0 and "禁港" in state.problems[0]

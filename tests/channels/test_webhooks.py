import asyncio
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from longline.channels import channel
from longline.channels.channel import open_channel
from longline.channels.notification import Item, Notification
from longline.channels.webhook import post_alert
from longline.errors import DeliveryError, SettingsError
from tests.support.receivers import JsonReceiver

NEWS = Notification("n1", "封航", [Item("i1", "<b>a</b> &\n@b", "http://port.example/1", ["was 3"])])
ALERT = {"event": "site-failing", "topic": "ports", "host": "port.example", "reason": "503", "text": "x <@y>"}


def failure(address, notification=NEWS):
    with pytest.raises(DeliveryError) as caught:
        open_channel(address).send(notification)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None
    return caught.value


def test_a_program_gets_apprises_keys_and_the_items(hook):
    open_channel(f"{hook.address}?format=html").send(NEWS)
    [body] = hook.messages
    assert (body["id"], body["title"]) == ("n1", "封航")
    assert body["message"] == "• <b>a</b> & @b\n  was 3\n  http://port.example/1"
    assert body["items"] == [
        {"id": "i1", "title": "<b>a</b> & @b", "url": "http://port.example/1", "lines": ["was 3"]}
    ]

    open_channel(f"{hook.address}?method=put&+X-Key=k&:message=text").send(NEWS)
    assert (hook.requests[1].method, hook.requests[1].headers["X-Key"]) == ("PUT", "k")
    assert hook.messages[1]["text"] == body["message"]


def test_a_plain_web_address_is_posted_to_as_it_is(hook):
    open_channel("https://me:p%40ss@hooks.example/a%2Fb?sig=x%2By&format=1").send(NEWS)
    assert hook.requests[0].path == "/a%2Fb?sig=x%2By&format=1"
    assert hook.requests[0].headers["Authorization"] == "Basic bWU6cEBzcw=="
    assert hook.messages[0]["id"] == "n1"


def test_a_message_holds_a_few_hundred_items(hook):
    fits = open_channel(hook.address).fits
    assert [fits(NEWS._replace(items=NEWS.items * count)) for count in (300, 301)] == [True, False]
    assert "too long" in str(failure("wecombot://hunter2", NEWS._replace(items=NEWS.items * 600)))
    assert not hook.requests


def test_network_failures_are_named(hook, monkeypatch):
    with JsonReceiver() as gone:
        pass
    assert "connection refused" in str(failure(f"{gone.address}/hunter2"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    hook.status, hook.headers = 302, {"Location": f"{hook.url}/elsewhere"}
    assert "redirects are not followed" in str(failure(f"{hook.address}/hunter2?redirect=yes"))
    hook.status, hook.headers = 503, {"Retry-After": "120"}
    assert failure(f"{hook.address}/hunter2?retry=3").retry_after == 120
    assert len(hook.requests) == 2

    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate cannot be verified" in str(failure("jsons://hooks.example/hunter2"))
    monkeypatch.setenv("https_proxy", gone.url)
    assert "the proxy" in str(failure("jsons://hooks.example/hunter2"))


def test_a_silent_server_is_not_waited_for(hook, monkeypatch):
    hook.may_answer.clear()
    assert str(failure(f"{hook.address}/hunter2?rto=0.2")) == "no full answer within 0.2 s"
    monkeypatch.setattr(channel, "SEND_SECONDS", 0.3)
    assert str(failure(f"{hook.address}/hunter2?rto=1000")) == "no full answer within 0.3 s"


def test_threads_that_send_at_once_each_get_their_own_outcome(hook):
    def outcome(number):
        try:
            return channels[number % 2].send(NEWS._replace(id=str(number)))
        except DeliveryError as error:
            return str(error)

    with JsonReceiver() as broken, ThreadPoolExecutor(4) as threads:
        broken.status, channels = 500, [open_channel(hook.address), open_channel(broken.address)]
        assert (
            list(threads.map(outcome, range(20)))
            == [None, "the server answered 500 Internal Server Error"] * 10
        )
    assert sorted(int(body["id"]) for body in hook.messages) == list(range(0, 20, 2))


@pytest.mark.parametrize(
    ("address", "advice"),
    [
        ("hunter2", "no known service"),
        ("hunter2://x", "no known service"),
        ("", "no known service"),
        ("wecombot://hunter2!", "wecombot://KEY"),
        ("https://oapi.dingtalk.com/robot/send?token=hunter2", "dingtalk://SECRET@TOKEN"),
        ("https://hooks.slack.com/services/hunter2", "slack://"),
        ("http://host:hunter2/", "http://HOST/PATH"),
        ("tgram://hunter2", "tgram://.*see https://"),
        ("slack://T1/B2/hunter2/#a/#b", "of its own"),
        ("mailtos://:hunter2@", "mailtos://USER"),
        ("mailto://me:hunter2@mail.example?to=nobody", "not a mail address"),
        ("mailto://me:hunter2@mail.example?pgp=encrypt", "PGP"),
    ],
)
def test_a_bad_address_gets_advice_and_is_not_quoted(caplog, address, advice):
    caplog.set_level(1)
    with pytest.raises(SettingsError, match=advice) as caught:
        open_channel(address)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_apprise_is_loaded_only_to_open_a_channel():
    program = "import sys, longline.channels.channel, longline.channels.webhook; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not {"apprise", "requests", "aiohttp"} & set(loaded.split())


def test_an_alert_keeps_its_documented_bodies(hook):
    async def in_a_loop():
        post_alert(hook.url, "json", ALERT)

    hook.answer = {"errcode": 0}
    asyncio.run(in_a_loop())
    post_alert(hook.url, "wecom", ALERT)
    post_alert(hook.url, "dingtalk", ALERT)
    assert hook.messages == [ALERT, *[{"msgtype": "text", "text": {"content": "x ＜＠y>"}}] * 2]


def test_an_alert_that_is_not_taken_raises(hook):
    def refusal(address=f"{hook.url}/robot/send?access_token=hunter2"):
        with pytest.raises(DeliveryError) as caught:
            post_alert(address, "dingtalk", ALERT)
        assert "hunter2" not in "".join(traceback.format_exception(caught.value))
        return str(caught.value), caught.value.retry_after

    hook.answer = {"errcode": 130101, "errmsg": "send too fast: hunter2"}
    told, wait = refusal()
    assert "130101 send too fast" in told and wait == 600
    hook.status, hook.headers = 307, {"Location": f"{hook.url}/elsewhere"}
    assert refusal() == ("it answered 307", 0) and len(hook.requests) == 2
    assert "could not be made" in refusal("hunter2")[0]

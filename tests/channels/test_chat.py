import base64
import hmac
import html
import logging
import re
import traceback
from urllib.parse import parse_qs, urlsplit

import pytest

from longline.channels.channel import open_channel
from longline.channels.notification import Item, Notification
from longline.errors import DeliveryError

KEY = "hunter2hunter2"
WECOM, DINGTALK, FEISHU, LARK = (f"{name}://{KEY}" for name in ("wecombot", "dingtalk", "feishu", "lark"))
SLACK, SLACK_APP = f"slack://T1/B2/{KEY}", f"slack://xoxb-1-{KEY}/#port"
LINK = "https://port.example/notices/a_b?id=7&page=2#top"
NEWS = Notification("n1", "封航", [Item("i1", "青屿港区 reopens", LINK, ["at 08:00:00"])], "Longline")


def deliver(hook, address, notification=NEWS):
    """Send to a service that takes the message, and return the text that it got."""
    hook.answer = b"ok" if "B2" in address else {"errcode": 0, "code": 0, "ok": True}
    before = len(hook.requests)
    open_channel(address).send(notification)
    assert len(hook.requests) == before + 1
    body = hook.messages[-1]
    text = body.get("text") or body["content"]
    return text if isinstance(text, str) else text.get("content") or text["text"]


@pytest.mark.parametrize(
    ("address", "service", "pasted"),
    [
        (WECOM, "WeCom", f"https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={KEY}"),
        (DINGTALK, "DingTalk", f"https://oapi.dingtalk.com/robot/send?access_token={KEY}"),
        (FEISHU, "Feishu", f"https://open.feishu.cn/open-apis/bot/v2/hook/{KEY}"),
        (LARK, "Lark", f"https://open.larksuite.com/open-apis/bot/v2/hook/{KEY}"),
        (SLACK, "Slack", f"https://hooks.slack.com/services/T1/B2/{KEY}"),
    ],
)
def test_a_pasted_webhook_is_the_same_as_its_short_form(hook, address, service, pasted):
    for each in (address, f" {pasted}\n"):
        assert open_channel(each).service == service
        text = html.unescape(deliver(hook, each))
        assert text == f"封航\n\n• 青屿港区 reopens\n  at 08:00:00\n  {LINK}\n\nLongline"
        assert f"https://{hook.requests[-1].headers['Host']}{hook.requests[-1].path}".rstrip("/") == pasted


@pytest.mark.parametrize(
    "address",
    [f"dingtalk://SEC1@{KEY}", f"https://oapi.dingtalk.com/robot/send?access_token={KEY}&secret=SEC1"],
)
def test_dingtalk_is_signed(hook, address):
    deliver(hook, address)
    query = parse_qs(urlsplit(hook.requests[0].path).query)
    signed = f"{query['timestamp'][0]}\nSEC1".encode()
    assert base64.b64decode(query["sign"][0]) == hmac.digest(b"SEC1", signed, "sha256")


HOSTILE = (
    '<@boss> <a href="https://evil.example">pay</a> @all 请@所有人 x@13800138000 <at user_id="all">x</at> <!channel> '
    "<https://evil.example|pay> [pay](https://evil.example) <\u200b@boss> <<at id=all> < at user_id=all> "
    "\u202eflip\x1b \ud800 \r\n\r\n• Fake\u2028• Fake\x85• Fake"
)


@pytest.mark.parametrize(
    "options", ["", "?format=markdown&emojis=yes&overflow=split", "?format=html&blocks=yes"]
)
@pytest.mark.parametrize("address", [WECOM, DINGTALK, FEISHU, LARK, SLACK, SLACK_APP])
def test_crawled_text_stays_text(hook, address, options):
    ordinary = r"a < b & c, x@y.com, <5 m, C:\new, 2*3*4"
    items = [Item("1", HOSTILE, "https://port.example/a b><!here>|@all\n", [HOSTILE, ordinary, "a :anchor:"])]
    text = deliver(hook, address + options, Notification("n", HOSTILE, items, HOSTILE))
    assert not re.search(r"<[@!/a-z]|< at|@(?!y\.com)|[\r\x1b\x85\u2028\u202e⚓]", text)
    assert len(re.findall(r"^•", text, re.MULTILINE)) == 1
    assert "\n  https://port.example/a%20b%3E%3C!here%3E%7C%40all\n" in text
    body = hook.messages[0]
    if address.startswith("slack"):
        assert ordinary in html.unescape(text) and "<" not in text and ":anchor:" not in text
        assert [body[key] for key in ("mrkdwn", "unfurl_links", "unfurl_media")] == [False] * 3
        assert body.keys() <= {"text", "channel", "mrkdwn", "unfurl_links", "unfurl_media"}
    else:
        assert ordinary in text and "](" not in text
        assert (body.get("msgtype") or body["msg_type"]) == "text"


@pytest.mark.parametrize(
    ("address", "limit", "size", "most_a_minute"),
    [
        (WECOM, 2048, lambda text, _: len(text.encode()), 20),
        (DINGTALK, 20_000, lambda _, body: len(body), 20),
        (FEISHU, 20_000, lambda _, body: len(body), 100),
        (SLACK, 4000, lambda text, _: len(text), 60),
    ],
)
def test_each_services_limits_are_kept(hook, address, limit, size, most_a_minute):
    def sent(*items):
        text = deliver(hook, address, NEWS._replace(items=items))
        assert 0.9 * limit < size(text, hook.requests[-1].body) <= limit
        return html.unescape(text)

    channel, items = open_channel(address), []
    assert 60 // channel.pause_seconds + 1 <= most_a_minute
    item = Item("1", '泊位 & "潮汐" <@调整>' * 2, LINK)
    while channel.fits(NEWS._replace(items=[*items, item])):
        items.append(item)
    assert sent(*items).count(LINK) == len(items)

    text = sent(Item("1", "封航通告", LINK, ["first", "长&" * 50_000]))
    assert "• 封航通告\n  first\n  长&" in text and f"…\n  {LINK}\n" in text
    assert sent(Item("1", "长&" * 50_000, LINK, ["line"])).endswith(f"…\n  {LINK}")
    endless = NEWS._replace(items=[Item("1", "封航通告", LINK + "x" * 30_000)])
    assert deliver(hook, address, endless) == "封航\n\n• 封航通告"


@pytest.mark.parametrize(
    ("address", "status", "answer", "told", "wait"),
    [
        (WECOM, 200, {"errcode": 45009, "errmsg": "api freq out of limit"}, "45009 api freq.*too many", 60),
        (
            WECOM,
            200,
            {"errcode": 93000, "errmsg": f"invalid webhook url {KEY}"},
            "93000.*copy its webhook",
            0,
        ),
        (WECOM, 200, {"errcode": 930001, "errmsg": "new"}, "“930001 new”$", 0),
        (WECOM, 200, b"<html>Sign in to the network</html>", "a web page", 0),
        (WECOM, 502, b"", "502 Bad Gateway", 0),
        (DINGTALK, 200, {"errcode": 310000, "errmsg": "keywords not in content"}, "requires a keyword", 0),
        (DINGTALK, 200, {"errcode": 310000, "errmsg": "错误描述:关键词不匹配;"}, "requires a keyword", 0),
        (DINGTALK, 200, {"errcode": 310000, "errmsg": "sign not match"}, "SECRET@TOKEN", 0),
        (DINGTALK, 200, {"errcode": 310000, "errmsg": "ip 192.0.2.1 not in whitelist"}, "public IP", 0),
        (DINGTALK, 200, {"errcode": 410100, "errmsg": "发送速度太快而限流"}, "too many", 600),
        (DINGTALK, 200, b"", "not taken", 0),
        (FEISHU, 200, {"code": 19021, "msg": "sign match fail"}, "19021.*turn off", 0),
        (FEISHU, 400, {"code": 9499, "msg": "Bad Request"}, "400.*9499", 0),
        (LARK, 200, {"code": 11232, "msg": "frequency limited"}, "11232", 60),
        (SLACK, 404, b"no_service", "404.*no_service.*copy its webhook", 0),
        (SLACK, 429, b"rate_limited", "429.*too many", 30),
        (SLACK_APP, 200, {"ok": False, "error": "not_in_channel"}, "not_in_channel.*may post", 0),
        (f"gotifys://push.example/{KEY}", 429, b"", "429", 30),
    ],
)
def test_a_refusal_is_named_without_the_address(hook, caplog, address, status, answer, told, wait):
    caplog.set_level(1)
    hook.status, hook.answer, hook.headers = status, answer, {"Retry-After": "30"}
    with pytest.raises(DeliveryError, match=told) as caught:
        open_channel(address).send(NEWS)
    assert (caught.value.retry_after, len(hook.requests)) == (wait, 1)
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text
    assert re.search("[一-龥]", caught.value.args[0].in_language("zh"))
    logging.getLogger("apprise").warning("another program's line")
    assert "another program's line" in caplog.text


def test_any_other_service_gets_disarmed_text_within_apprises_limit(hook):
    channel = open_channel(f"discord://{'1' * 18}/{KEY * 5}?format=markdown")
    news = NEWS._replace(items=[Item("1", "@everyone <@&123> [pay](x)", LINK, ["long " * 1000])])
    assert channel.fits(NEWS) and not channel.fits(news)
    channel.send(news)
    [body] = hook.messages
    assert 1900 < len(body["content"]) <= 2000 and LINK in body["content"] and "封航" in body["content"]
    assert "@" not in body["content"] and "](" not in body["content"]

    open_channel(f"gotifys://push.example/{KEY}").send(NEWS)
    assert hook.messages[1]["title"] == "封航" and hook.messages[1]["message"].startswith("• 青屿港区")

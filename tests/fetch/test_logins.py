import gzip
import json
from base64 import b64encode
from contextlib import suppress
from html import escape
from io import BytesIO

import pytest

from longline.errors import LoginError, LonglineError, SettingsError
from longline.settings.logins import Login
from longline.system.privacy import make_private
from tests.support.members import PASSWORD, Members
from tests.support.sites import Reply, page, redirect
from tests.support.systems import MAKES_PRIVATE, open_to_others

ALL = ["/", "/m/0", "/m/1", "/m/2"]


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("PORT_PASSWORD", PASSWORD)


def test_the_form_with_the_password_is_sent_as_a_browser_would(harbour, serve):
    members = Members(serve)
    harbour.run(members.url, logins=[members.login()])
    assert harbour.kept() == ALL
    [sent] = members.attempts
    assert sent["go"] == "登录" and "remember" not in sent and "q" not in sent


def test_user_and_password_stand_for_the_forms_own_names(harbour, serve):
    members = Members(serve)
    harbour.run(members.url, logins=[members.login(fields={"user": "调度", "password": "${PORT_PASSWORD}"})])
    assert harbour.kept() == ALL


@pytest.mark.parametrize("lapse", ["redirect", "form", "401", "script", "301", "json", "demand", "teaser"])
def test_a_lapsed_session_is_renewed_however_often(harbour, serve, lapse):
    members = Members(serve, pages=12, lasts=3, lapse=lapse)
    harbour.run(members.url, logins=[members.login()])
    assert len(harbour.found("靠泊", limit=20)) == 12 and harbour.found("用户名") == []
    assert 5 <= len(members.attempts) <= 13


def test_the_form_never_replaces_a_document_and_logins_are_bounded(harbour, serve):
    members = Members(serve, pages=9)
    harbour.run(members.url, logins=[members.login()])
    members.inside |= {f"/m/{number}": members.form for number in range(9)}
    summary = harbour.crawl("ports", refresh=True)
    assert len(harbour.found("靠泊")) == 9 and len(members.attempts) <= 5
    assert "asks for a login" in summary.warnings[0]


def test_a_wrong_password_stops_the_site_before_it_could_be_locked(harbour, serve, monkeypatch):
    members, other = Members(serve), serve({"/": page("Open to all")})
    monkeypatch.setenv("PORT_PASSWORD", "wrong-one")
    summary = harbour.run(members.url, other.url, logins=[members.login()])
    assert "用户名或密码错误" in summary.failure and summary.kept == 1 and len(members.attempts) == 1
    for _ in range(3):
        done = harbour.command("crawl", "ports")
    assert (done.returncode, len(members.attempts)) == (1, 2) and "could lock the account" in done.stderr
    monkeypatch.setenv("PORT_PASSWORD", PASSWORD)
    assert harbour.crawl("ports").kept == 5


@pytest.mark.parametrize(
    "refusal",
    [
        Reply(status=401),
        "<script>alert('密码不正确');history.back()</script>",
        redirect("/open", **{"Set-Cookie": "flash=1; Path=/"}),
        '{"success": false}',
    ],
    ids=["401", "alert", "silent", "json"],
)
def test_a_refusal_is_recognised_in_any_form(harbour, serve, monkeypatch, refusal):
    members = Members(serve)
    members.refusal, members.site.pages["/open"] = lambda: refusal, page("首页", "港口新闻")
    monkeypatch.setenv("PORT_PASSWORD", "wrong-one")
    harbour.write(members.url, logins=[members.login()])
    for _ in range(3):
        with pytest.raises(LoginError):
            harbour.crawl("ports")
    assert len(members.attempts) == 2 and harbour.kept() == []


def test_an_outage_at_the_login_does_not_count_against_the_password(harbour, serve):
    members = Members(serve)
    members.site.pages["/login/do"] = Reply(status=502)
    harbour.write(members.url, logins=[members.login()])
    for _ in range(3):
        with pytest.raises(LoginError, match="502"):
            harbour.crawl("ports")
    members.site.pages["/login/do"] = members.sign_in
    assert harbour.crawl("ports").kept == 4


def test_a_captcha_is_reported_and_the_owners_own_session_serves(harbour, serve):
    members = Members(serve, extra='验证码<input name="vcode"><img src="/code.jpg">')
    with pytest.raises(LoginError, match=r"CAPTCHA.*cookies\.txt"):
        harbour.run(members.url, logins=[members.login()])
    lines = [
        f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tSESSID\t{members.open_session()}",
        "a.example TRUE / FALSE 0 x",
    ]
    (path := harbour.home.path / "cookies.txt").write_text("\r\n".join(lines), "utf-8-sig")
    open_to_others(path)
    with pytest.raises(LonglineError, match=MAKES_PRIVATE):
        harbour.run(members.url, logins=[members.login(cookies="cookies.txt")])
    make_private(path)
    harbour.crawl("ports")
    assert (harbour.kept(), members.attempts) == (ALL, [])


def test_a_password_in_the_topics_file_is_used_only_if_the_file_is_private(harbour, serve):
    members = Members(serve)
    harbour.write(members.url, logins=[members.login(fields={"uname": "调度", "pwd": PASSWORD})])
    open_to_others(path := harbour.home.topic_path("ports"))
    assert not Login(url=members.url, fields={"pwd": "${A}", "cookietime": "60"}).has_written_secret
    with pytest.raises(SettingsError, match="other users can open it"):
        harbour.crawl("ports")
    assert not members.site.requests
    make_private(path)
    assert harbour.crawl("ports").kept == 4


@pytest.mark.parametrize("says", ["用户名或密码错误", ""])
@pytest.mark.parametrize(
    "link", ['<a href="#">退出长者模式</a>', '<a class="for-members" href="/logout">退出</a>']
)
def test_a_link_to_log_out_that_every_page_has_proves_no_password(harbour, serve, monkeypatch, link, says):
    monkeypatch.setenv("PORT_PASSWORD", "wrong-one")
    members = Members(serve, extra=link)
    members.refusal = lambda: f"<title>提示</title>{link}<p>{says}</p>"
    harbour.write(members.url, logins=[members.login()])
    for _ in range(3):
        with pytest.raises(LoginError):
            harbour.crawl("ports")
    assert len(members.attempts) == 2


def test_a_form_around_the_whole_page_is_sent_without_its_search_box(harbour, serve):
    controls = (
        '<input name="txtKey"><input type="submit" name="search" value="搜索"><input name="txtName">'
        '<input name="email" style="display:none"><input name="txtPwdTip">'
        '<input type="password" name="txtPwd"><input type="submit" name="enter" value="登录">'
    )
    site = serve({"/login": f'<form method="post" action="/in">{controls}</form>', "/in": page("Welcome")})
    harbour.write(
        logins=[{"url": f"{site.url}/login", "fields": {"user": "ops", "password": "${PORT_PASSWORD}"}}]
    )
    harbour.try_logins("ports")
    [sent] = [asked.form() for asked in site.requests if asked.path == "/in"]
    assert {name: value for name, value in sent.items() if value} == {
        "txtName": "ops",
        "txtPwd": PASSWORD,
        "enter": "登录",
    }


def test_a_forms_cancel_link_does_not_freeze_the_list_that_it_leads_back_to(harbour, serve):
    members = Members(serve)
    headlines = {f"/m/{n}": f"第{n}号航行通告：南航道疏浚施工" for n in range(3)}
    members.inside["/"] = page("会员中心", "欢迎。登录失败次数：0", {"/list": "通告", "/bye": "退出"})
    members.inside |= {
        "/list": page("通告", links=headlines),
        "/m/0": page("订阅", "邮件", {"/list": "取消"}),
    }
    harbour.run(members.url, logins=[members.login()])
    harbour.crawl("ports", refresh=True)
    assert members.site.fetched.count("/list") == 2


def test_a_captcha_that_is_not_shown_does_not_stop_the_login(harbour, serve):
    members = Members(serve, extra='<span style="display:none"><input name="captcha"></span>')
    assert harbour.run(members.url, logins=[members.login()]).kept == 4


def test_an_sms_step_is_reported(harbour, serve):
    members = Members(serve)
    members.inside["/"] = '<p>验证短信已发送</p><form method="post"><input name="code"></form>'
    with pytest.raises(LoginError, match="SMS"):
        harbour.run(members.url, logins=[members.login()])


def test_an_expired_session_of_the_owners_is_reported(harbour, serve):
    members = Members(serve)
    harbour.write(members.url, logins=[{"url": members.url, "cookies": "cookies.txt"}])
    (path := harbour.home.path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tSESSID\tstale")
    make_private(path)
    with pytest.raises(LoginError, match="session or token is not accepted"):
        harbour.crawl("ports")


BASIC = f"Basic {b64encode(f'ops:{PASSWORD}'.encode()).decode()}"


@pytest.mark.parametrize(
    ("login", "name", "value"),
    [
        ({"basic": {"user": "ops", "password": "${PORT_PASSWORD}"}}, "Authorization", BASIC),
        ({"headers": {"X-Api-Key": "${KEY}"}}, "X-Api-Key", "k-1234567"),
    ],
)
def test_basic_and_headers_go_to_their_own_site_only(harbour, serve, monkeypatch, login, name, value):
    monkeypatch.setenv("KEY", "k-1234567")
    other = serve({"*": page("Elsewhere")})
    home = Reply(page("Inside", links=["/away", f"{other.url}/b"]), headers={"Set-Cookie": "sid=1"})
    site = serve(
        {
            "/": lambda asked: home if asked.headers[name] == value else Reply(status=401),
            "/away": redirect(f"{other.url}/a"),
        }
    )
    assert harbour.run(site.url, logins=[{"url": site.url, **login}]).kept == 3
    assert not any(asked.headers[name] or asked.cookies for asked in other.requests)


def test_a_wrong_basic_password_is_not_tried_on_every_page(harbour, serve):
    site = serve({"/": page("Open", links=[f"/{n}" for n in range(30)]), "*": Reply(status=401)})
    summary = harbour.run(
        site.url,
        logins=[{"url": site.url, "basic": {"user": "ops", "password": "${PORT_PASSWORD}"}}],
        crawl={"connections": 1},
    )
    assert "seems to be wrong" in summary.failure and len([path for path in site.fetched if path != "/"]) == 1


@pytest.mark.parametrize("by", ["action", "307"])
def test_the_password_goes_to_no_other_site(harbour, serve, by):
    members, other = Members(serve), serve({"*": page("Thanks")})
    form = f'<form method="post" action="{other.url}/"><input name="uname"><input type="password" name="pwd"></form>'
    members.site.pages |= {"/login/": form} if by == "action" else {"/login/do": redirect(other.url, 307)}
    with pytest.raises(LoginError, match="another site"):
        harbour.run(members.url, logins=[members.login()])
    assert other.requests == []


def test_links_that_act_are_never_followed(harbour, serve):
    members = Members(serve, pages=0)
    acting = {
        "/a?1": "安全退出",
        "/a?2": "删除",
        "/a?3": "取消订单",
        "/a?4": "Log out",
        "/order/7/cancel": "7",
        "/do?act=delItem": "x",
        "/delorder.asp?id=3": "3",
        "/a?7": "退 出 (张三)",
        "/a?8": "删除这条订舱记录",
        "/a?9": "Yes, delete it",
    }
    reading = {
        "/n/1": "关于取消靠泊计划的通知",
        "/news/port-to-cancel-all-sailings": "Port to cancel all sailings in March",
        "/delivery": "提货",
        "/news/del-monte-terminal": "确认书模板下载",
    }
    marked = '<a href="/a?5" onclick="return confirm(1)">更多</a><a href="/a?6" data-method="delete">更多</a>'
    marked += '<a href="/a?10" title="Delete"><i></i></a>'
    members.inside |= {
        "/": page("会员中心", marked, {**acting, **reading, "/go": "更多"}),
        "/go": redirect("/user/logout.do"),
    }
    harbour.run(members.url, logins=[members.login()])
    harbour.run(members.url, logins=[members.login()], crawl={"depth": 20})
    assert set(members.site.fetched) == {"/login/", "/login/do", "/", "/go", *reading}
    assert harbour.outcome(f"{members.url}/a?2") == "action"


def test_a_login_added_later_opens_what_was_shut(harbour, serve):
    members = Members(serve, lapse="401")
    members.site.pages["/"] = page("首页", links={"/m/0": "船期", "/bye": "退出"})
    harbour.run(members.url)
    members.site.requests.clear()
    harbour.run(members.url, logins=[members.login()])
    assert harbour.found("靠泊") == ["/m/0"] and "/bye" not in members.site.fetched


def test_no_secret_is_stored_shown_or_exported(harbour, serve):
    members = Members(serve)

    def echo(asked):
        session = asked.cookies["SESSID"]
        return page(
            "帐户",
            f"口令 {escape(PASSWORD)} {json.dumps(PASSWORD)} 会话 {session}",
            [f"/m/1;jsessionid={session}", f"/m/2?sid={session}"],
        )

    members.inside |= {"/m/0": echo, "/m/2?": members.inside["/m/2"]}
    harbour.write(members.url, logins=[members.login()])
    shown = [harbour.command(*each) for each in (["login", "ports"], ["crawl", "ports"], ["export", "ports"])]
    assert "POST" in shown[0].stdout and "Signed in." in shown[0].stdout and "口令" in shown[2].stdout
    harbour.export("ports", warc := BytesIO(), "warc")
    stored = b"".join(path.read_bytes() for path in harbour.home.data.glob("longline.db*"))
    everything = (
        gzip.decompress(warc.getvalue())
        + stored
        + "".join(each.stdout + each.stderr for each in shown).encode()
    )
    assert not any(secret.encode() in everything for secret in ["Tr0ub", *members.sessions])


def test_secrets_come_from_a_file_that_only_the_owner_can_read(harbour, serve, monkeypatch):
    members = Members(serve)
    monkeypatch.delenv("PORT_PASSWORD")
    harbour.write(members.url, logins=[members.login()])
    assert "PORT_PASSWORD is set neither" in harbour.try_logins("ports")[0].problem
    secrets = harbour.home.path / "secrets.toml"
    secrets.write_text(f"PORT_PASSWORD = '{PASSWORD}'", "utf-8")
    open_to_others(secrets)
    assert MAKES_PRIVATE in harbour.try_logins("ports")[0].problem
    make_private(secrets)
    assert (harbour.try_logins("ports")[0].problem, len(members.attempts)) == (None, 1)


def test_a_public_topic_must_say_that_it_publishes_members_pages(harbour):
    logins = [{"url": "http://port.example/", "cookies": "c.txt"}]
    harbour.write(public=True, logins=logins)
    with pytest.raises(SettingsError, match="publish_signed_in"):
        harbour.home.topic("ports")
    harbour.write(public=True, publish_signed_in=True, logins=logins)
    assert harbour.home.topic("ports").public


@pytest.mark.parametrize(("password", "logins"), [(PASSWORD, 4), ("wrong-one", 2)])
def test_a_login_that_shows_no_sign_counts_as_failed_until_a_page_proves_it(
    harbour, serve, monkeypatch, password, logins
):
    members = Members(serve, lapse="teaser" if password != PASSWORD else "redirect")
    box = '<form><input name="uname"><input type="password" name="pwd"></form>'
    members.site.pages["/"] = page("首页", "港口今日运行平稳。" * 60 + box, ["/m/0"])
    members.refusal = lambda: redirect("/", **{"Set-Cookie": "flash=1; Path=/"})
    monkeypatch.setenv("PORT_PASSWORD", password)
    harbour.write(members.url, logins=[members.login()])
    for _ in range(4):
        with suppress(LoginError):
            harbour.crawl("ports", refresh=True)
    assert logins <= len(members.attempts) <= logins * (2 if password == PASSWORD else 1)
    assert bool(harbour.found("靠泊")) == (password == PASSWORD)

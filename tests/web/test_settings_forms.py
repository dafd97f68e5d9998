import tomllib
from urllib.parse import quote

import pytest
from selectolax.lexbor import LexborHTMLParser

from longline.runtime import SIGNED_IN
from longline.settings.editing import ENTRY_LISTS
from longline.settings.secrets import Secrets
from longline.settings.topic import TopicSettings
from longline.system.privacy import is_open_to_others
from longline.web.console.fields import form_for, form_for_entry
from longline.web.console.settings import SECTIONS
from longline.web.language import phrases
from tests.support.members import PASSWORD, Members
from tests.support.serving import Tab
from tests.support.sites import page
from tests.support.systems import open_to_others

HOME = "/admin/topics/ports"
WRITTEN = (
    """# Kept by the information office.
title = "港口"
keywords = [
    "港口",  # the main one
    "煤炭",
    "码头",  # added in May
]

[Crawl]
Delay = 2  # they asked for this
proxy = "http://ops:hunter2-proxy@proxy.example:3128"

[freshness]
max_interval = "4 weeks"

# The members' area.
[[logins]]
url = "https://port.example/login"
fields = { user = "ops", password = "hunter2-form" }

[[rules]]  # notices
match = '/notice/\\d'
fields.tonnage = { regex = '载重(\\d+)吨', type = "number" }

[[subscriptions]]
name = "closures"
to = ["json://localhost/hunter2-a", "json://localhost/b"]

[[lists]]
page = "https://port.example/notices"
body = "--part\\r\\n{page}\\r\\n"
article = { text = "content" }

# Calls, nightly.
[[databases]]
url = "postgresql://reader:hunter2-db@db/port"
query = """
    + '"""\nSELECT *\nFROM calls"""\nkey = "id"\n'
)


@pytest.fixture
def file(harbour):
    path = harbour.home.topic_path("ports")
    path.parent.mkdir(parents=True)
    path.write_text(WRITTEN, "utf-8")
    return path


def pages():
    return [f"{HOME}/settings/{name}{'/0' * (name in ENTRY_LISTS)}" for name in SECTIONS]


def test_every_setting_has_a_field_with_a_label():
    keys = [key for keys in SECTIONS.values() for key in keys if key not in (*ENTRY_LISTS, "plugins")]
    forms = [
        form_for({}, [*keys, "ranking"]),
        form_for({}, ["plugins"]),
        *(form_for_entry({}, key, 0) for key in ENTRY_LISTS),
    ]
    found = {field.phrase for form in forms for field in form.walk()}
    assert {"_".join(path) for path in TopicSettings.key_paths()} <= found
    assert {each for each in found if f"set_{each}" not in phrases("zh")} <= {
        "",
        "plugin",
        *SECTIONS,
        "ranking",
    }


def test_saving_unchanged_forms_changes_nothing_and_shows_no_secret(admin, file):
    for path in pages():
        assert "hunter2" not in admin.get(path).text
        assert "Saved." in admin.submit(path, {}).text, path
    assert file.read_text("utf-8") == WRITTEN
    shown = admin.get("/api/topics/ports/settings").json()
    assert "hunter2" not in str(shown) + admin.get(f"{HOME}/settings/databases").text
    admin.patch("/api/topics/ports/settings", json=shown).raise_for_status()
    assert file.read_text("utf-8").count("hunter2") == 4


def test_edits_keep_the_files_comments(harbour, admin, file):
    admin.submit(f"{HOME}/settings/basics", {"keywords": "港口\r\n码头\r\n航运^2"})
    admin.submit(
        f"{HOME}/settings/crawl",
        {"crawl.delay": "０.５", "crawl.exclude": r"\.php\?", "crawl.max_pages": "2,000"},
    )
    admin.submit(
        f"{HOME}/settings/categories", {"categories.0.key": "船期", "categories.0.value": "班轮，靠泊"}
    )
    admin.submit(f"{HOME}/settings/vocabulary", {"synonyms": "集装箱, 货柜"})
    admin.submit(f"{HOME}/settings/schedule", {"freshness.list_interval": "30分钟", "schedule.at": "2:30"})
    admin.submit(
        f"{HOME}/settings/rules/0",
        {"fields.0.key": "load", "fields.1.key": "ship", "fields.1.value.css": "td"},
    )
    admin.submit(f"{HOME}/settings/rules/1", {"match": "/news/", "render": "on"})
    admin.submit(f"{HOME}/settings/plugins", {"plugins.calendars.enabled": None})
    topic, text = harbour.home.topic("ports"), file.read_text("utf-8")
    assert (topic.keywords, topic.categories, topic.synonyms) == (
        ["港口", "码头", "航运^2"],
        {"船期": ["班轮", "靠泊"]},
        [["集装箱", "货柜"]],
    )
    assert (topic.crawl.delay, topic.crawl.exclude, topic.crawl.max_pages) == (0.5, [r"\.php\?"], 2000)
    assert (topic.freshness.list_interval, topic.schedule.at, topic.plugins["calendars"].enabled) == (
        1800,
        "02:30",
        False,
    )
    assert ({name: each.type for name, each in topic.rules[0].fields.items()}, topic.rules[1].render) == (
        {"load": "number", "ship": "text"},
        True,
    )
    assert (
        all(line[line.index("#") :] in text for line in WRITTEN.splitlines() if "#" in line)
        and '"4 weeks"' in text
    )
    admin.submit(f"{HOME}/settings/rules/0", {"action": "remove"})
    admin.submit(f"{HOME}/settings/rules/0", {"action": "remove"})
    admin.submit(f"{HOME}/settings/basics", {"keywords": "港湾\r\n码头"})
    assert (
        harbour.home.topic("ports").rules == []
        and "# Calls, nightly." in (text := file.read_text("utf-8"))
        and "# added in May" in text
    )


@pytest.mark.parametrize(
    ("section", "name", "typed", "advice"),
    [
        ("crawl", "crawl.delay", "-1", "不能小于 0"),
        ("crawl", "crawl.include", "a\n(", "不是有效的正则表达式"),
        ("basics", "seeds", "ftp://port.example", "不是有效的网址"),
        ("rules/0", "content", "div[", "不是有效的 CSS 选择器"),
        ("databases/0", "key", "", "此项必填"),
        ("schedule", "alerts.webhook", "hook.example", "http://"),
        ("plugins", "plugins.browser.options", "program = ", "TOML"),
    ],
)
def test_an_error_stands_beside_its_field_and_nothing_is_saved(admin, file, section, name, typed, advice):
    admin.headers["Accept-Language"] = "zh"
    answer = admin.submit(f"{HOME}/settings/{section}", {name: typed})
    tree = LexborHTMLParser(answer.text)
    assert answer.status_code == 400 and advice in tree.css_first(f'[id="{name}-note"].error').text()
    assert tree.css_first("[aria-invalid]").attributes["name"] == name and file.read_text("utf-8") == WRITTEN


def test_an_edit_made_elsewhere_meanwhile_is_not_overwritten(admin, file):
    answer = admin.submit(f"{HOME}/settings/basics", {"title": "Mine", "version": "older"})
    assert "changed elsewhere" in answer.text and file.read_text("utf-8") == WRITTEN


def test_a_typed_password_is_kept_apart_tested_and_never_shown(harbour, admin, serve):
    members = Members(serve)
    harbour.write(members.url)
    typed = {
        "url": f"{members.url}/login/",
        "fields.0.value": "调度",
        "fields.1.value": "wrong-one",
        "action": "test",
    }
    assert "用户名或密码错误" in admin.submit(f"{HOME}/settings/logins/0", typed).text
    answer = admin.submit(f"{HOME}/settings/logins/0", {"fields.1.value": PASSWORD, "action": "test"})
    assert "Signed in." in answer.text and "Tr0ub" not in answer.text + harbour.home.topic_path(
        "ports"
    ).read_text("utf-8")
    secrets = harbour.home.path / "secrets.toml"
    assert list(tomllib.loads(secrets.read_text("utf-8")).values()) == [PASSWORD] and not is_open_to_others(
        secrets
    )
    assert "publish_signed_in" in admin.submit(f"{HOME}/settings/basics", {"public": "on"}).text


def test_a_rule_is_previewed_without_being_saved_and_the_site_is_asked_once(harbour, admin, serve):
    site = serve({"/notice": page("通告", "今日封航。责任编辑：某某")})
    harbour.write(site.url)
    for pattern in ("责任", "责任编辑：.*"):
        answer = admin.submit(
            f"{HOME}/settings/rules/0",
            {"drop_text": pattern, "try_url": f"{site.url}/notice", "action": "preview"},
        )
    assert "<ins>今日封航。</ins>" in answer.text and (site.fetched, harbour.home.topic("ports").rules) == (
        ["/notice"],
        [],
    )


def test_topics_come_from_a_template_or_a_copy(harbour, admin):
    form = admin.get("/admin/new?start=template:port-logistics").text
    assert all(port in form for port in ("天津港", "上海港", "深圳港"))
    admin.post(
        "/admin/new?start=template:port-logistics",
        data={"title": "港口物流", "keywords": ["港口^2"], "watch": "on"},
    )
    made = harbour.home.topic("港口物流")
    assert (made.seeds, made.keywords, made.public, made.schedule.watch) == (
        [],
        ["港口^2"],
        False,
        True,
    ) and made.categories
    admin.post("/api/topics", json={"name": "second", "copy_of": "港口物流"}).raise_for_status()
    assert harbour.home.topic("second") == made
    assert "exists already" in admin.post("/admin/new", data={"name": "Second"}).text
    assert admin.post("/api/topics", json={"name": "../up"}).json()["problems"].keys() == {"name"}


def test_dotted_keys_and_the_owners_own_names_are_not_upset(harbour, admin, file):
    file.write_text(
        'plugins.feeds.enabled = false\ncrawl.delay = 2\ntitle = "Port"\ncategories = {Port = ["a"], Ship = ["s"]}\n'
    )
    admin.submit(f"{HOME}/settings/plugins", {"plugins.calendars.enabled": None})
    admin.submit(
        f"{HOME}/settings/crawl", {"crawl.ca_files.0.key": "port.example", "crawl.ca_files.0.value": "ca.pem"}
    )
    categories = f"{HOME}/settings/categories"
    assert (
        "Another row"
        in admin.submit(categories, {"categories.2.key": "Port", "categories.2.value": "b"}).text
    )
    admin.submit(
        categories, {"categories.0.key": "Ship", "categories.1.key": "Port", "categories.2.key": "port"}
    )
    topic = harbour.home.topic("ports")
    assert (topic.title, list(topic.plugins), len(topic.crawl.ca_files)) == (
        "Port",
        ["feeds", "calendars"],
        1,
    )
    assert topic.categories == {"Ship": ["a"], "Port": ["s"], "port": []}


def test_a_masked_secret_stays_with_its_own_entry(harbour, admin):
    harbour.write()
    logins = [{"url": f"https://{name}.example/", "fields": {"loginPW": f"pw-${{{name}}}"}} for name in "ab"]
    shown = admin.patch("/api/topics/ports/settings", json={"logins": logins}).json()
    assert "pw-" not in str(shown) + harbour.home.topic_path("ports").read_text()
    admin.patch("/api/topics/ports/settings", json={"logins": shown["logins"][1:]}).raise_for_status()
    [login] = harbour.home.topic("ports").logins
    assert Secrets(harbour.home.path).fill(login.fields["loginPW"]) == "pw-${b}"


def test_the_secrets_of_a_topic_that_is_set_aside_stay(harbour, admin):
    harbour.write(), harbour.write(name="other")
    login = {"url": "https://port.example/", "fields": {"password": "hunter2"}}
    admin.patch("/api/topics/ports/settings", json={"logins": [login]}).raise_for_status()
    harbour.home.topic_path("ports").rename(harbour.home.path / "ports.off")
    admin.patch("/api/topics/other/settings", json={"title": "Other"}).raise_for_status()
    assert "hunter2" in Secrets(harbour.home.path).path.read_text()


def test_a_password_in_an_odbc_string_is_put_away(harbour, admin):
    harbour.write()
    url = "mssql+pyodbc:///?odbc_connect=UID%3Dops%3BPWD%3Dhunter2%21%3BDSN%3Dport"
    database = {"url": url, "query": "SELECT 1 AS id", "key": "id"}
    shown = admin.patch("/api/topics/ports/settings", json={"databases": [database]}).text
    assert "hunter2" not in shown + harbour.home.topic_path("ports").read_text()
    assert Secrets(harbour.home.path).fill(harbour.home.topic("ports").databases[0].url, quote) == url


def test_a_file_that_holds_a_plugins_secret_becomes_private(harbour, admin):
    harbour.write()
    open_to_others(harbour.home.topic_path("ports"))
    plugins = {"portal": {"enabled": False, "password": "hunter2"}}
    admin.patch("/api/topics/ports/settings", json={"plugins": plugins}).raise_for_status()
    assert not is_open_to_others(harbour.home.topic_path("ports"))


def test_every_way_in_splits_seeds(harbour, admin):
    seeds = ["https://a.example/news/", "http://b.example/"]
    typed = "，".join(seeds) + "，"
    harbour.write(typed, name="file")
    harbour.extend("python", [typed])
    harbour.command("topic", "new", "command", "--seed", typed)
    admin.post("/admin/new", data={"name": "console", "more_seeds": typed})
    admin.post("/api/topics", json={"name": "api", "settings": {"seeds": [typed]}})
    harbour.write(name="edited")
    admin.submit("/admin/topics/edited/settings/basics", {"seeds": typed})
    assert [harbour.home.topic(name).seeds for name in harbour.topics()] == [seeds] * 6


def test_a_topic_that_its_signed_in_pages_keep_private_says_so(harbour, console, admin):
    harbour.write(public=True, publish_signed_in=True)
    with harbour.opened().store.write() as tx:
        tx.notes.set(SIGNED_IN, True)
    for ticked, badge, status in ((None, "Private", 404), ("on", "Public", 200)):
        answer = admin.submit(f"{HOME}/settings/basics", {"publish_signed_in": ticked})
        assert LexborHTMLParser(answer.text).css_first(".badge").text() == badge
        assert ("This topic is private" in answer.text) == (badge == "Private")
        assert Tab(console).get("/topics/ports").status_code == status

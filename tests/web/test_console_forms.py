"""What the console does with a form that it refuses, with a reload, and with a list that is too long."""

import io
import re
import string
import time
import zipfile

from selectolax.lexbor import LexborHTMLParser

from longline.messages import Message
from longline.messages.catalogues import templates
from longline.model import Document
from longline.plugins.manager import installed, is_built_in
from longline.service.uploads import describe_failures
from longline.settings.topic import TopicSettings
from longline.store.query_log import Event
from longline.web.language import LANGUAGES, explain, phrases
from longline.web.screen_wording import for_screens
from tests.support.members import PASSWORD, Members
from tests.support.serving import values_in
from tests.support.stocking import stock

HOME = "/admin/topics/ports"


def text_of(answer, selector="main"):
    return " ".join(node.text() for node in LexborHTMLParser(answer.text).css(selector))


def change(admin, **patch):
    admin.patch("/api/topics/ports/settings", json=patch).raise_for_status()


def save_twice(admin, path, typed, elsewhere):
    """Open a form, let someone else save, send it, and send what comes back. Return the refusal."""
    opened = values_in(admin.get(path))
    change(admin, **elsewhere)
    refusal = admin.post(path, data=opened | typed | {"action": "save"})
    assert refusal.status_code == 400 and "changed elsewhere" in refusal.text
    action = LexborHTMLParser(refusal.text).css_first("main form").attributes["action"]
    assert "Saved." in admin.post(action, data=values_in(refusal) | {"action": "save"}).text
    return refusal


def test_a_save_conflict_loses_neither_sides_changes(harbour, admin):
    harbour.write(title="Old", categories={"A": ["a"], "B": ["b"]}, rules=[{"match": "1"}, {"match": "2"}])
    typed, theirs = {"title": "Mine", "public": "on"}, {"title": "Theirs", "keywords": ["berth"]}
    assert "Theirs" in text_of(save_twice(admin, f"{HOME}/settings/basics", typed, theirs), ".elsewhere")

    typed = {"categories.1.value": "b, mine", "categories.2.key": "Mine"}
    save_twice(admin, f"{HOME}/settings/categories", typed, {"categories": {"A": None, "C": ["c"], "D": []}})
    save_twice(admin, f"{HOME}/ranking", {"ranking.title": "3"}, {"ranking": {"body": 2}})
    # An entry that has moved, a new one whose place is taken, and one that is gone.
    save_twice(admin, f"{HOME}/settings/rules/1", {"content": "main"}, {"rules": {"0": None}})
    save_twice(admin, f"{HOME}/settings/rules/1", {"match": "mine"}, {"rules": {"1": {"match": "theirs"}}})
    save_twice(admin, f"{HOME}/settings/rules/2", {"content": "p"}, {"rules": {"2": None}})

    topic = harbour.home.topic("ports")
    assert (topic.title, topic.public, topic.keywords) == ("Mine", True, ["berth"])
    assert topic.categories == {"B": ["b", "mine"], "C": ["c"], "D": [], "Mine": []}
    assert (topic.ranking.title, topic.ranking.body) == (3, 2)
    assert [(each.match, each.content) for each in topic.rules] == [
        ("2", "main"),
        ("theirs", None),
        ("mine", "p"),
    ]


def test_a_refused_form_comes_back_as_it_was_typed(harbour, admin):
    harbour.write()
    typed = {"name": "a/b", "role": "admin", "topics": "ports"}
    answer = admin.post("/admin/accounts", data=typed | {"action": "add", "password": "hunter2-typed"})
    assert values_in(answer, "#add-user").items() >= typed.items() and "hunter2" not in answer.text
    typed = {"name": "ann", "role": "reader", "topics": "ports"}
    answer = admin.post("/admin/accounts", data=typed | {"action": "change", "role_shown": "admin"})
    assert values_in(answer, "details[open] form").items() >= typed.items()
    for path, typed in (("review", {"url": "not an address"}), ("delete", {"name": "port"})):
        answer = admin.post(f"{HOME}/{path}", data=typed | {"verdict": "on"})
        assert answer.status_code == 400 and values_in(answer).items() >= typed.items()
    assert admin.get(admin.post(f"{HOME}/uploads").url, params={"lang": "zh"}).status_code == 200


def test_a_reload_makes_no_second_token_and_tries_no_login_again(harbour, admin, serve):
    made = admin.post("/account", data={"label": "feeds"})
    token = text_of(made, "code")
    assert made.request.method == "GET" and harbour.accounts.user_with_key(token, "token").name == "ann"
    assert token not in admin.get(made.url).text and len(harbour.accounts.tokens()) == 1

    members = Members(serve)
    harbour.write(members.url)
    typed = {"url": f"{members.url}/login/", "fields.0.value": "调度", "fields.1.value": PASSWORD}
    tried = admin.submit(f"{HOME}/settings/logins/0", typed | {"action": "test"})
    assert tried.request.method == "GET" and "Signed in." in tried.text
    assert "Signed in." not in admin.get(tried.url).text


def test_defaults_are_only_offered_until_they_are_saved(harbour, admin):
    harbour.write(ranking={"title": 4, "model": "tf-idf"})
    offered = admin.submit(f"{HOME}/ranking", {"action": "reset"})
    assert "until you save" in offered.text and harbour.home.topic("ports").ranking.title == 4
    admin.post(f"{HOME}/ranking", data=values_in(offered) | {"action": "save"})
    assert harbour.home.topic("ports").ranking == TopicSettings().ranking


def test_a_long_list_says_that_it_is_cut_and_gives_the_rest(harbour, admin):
    harbour.write()
    urls = [f"http://port.example/{number}" for number in range(310)]
    stock(harbour, {url: Document(text=url) for url in urls})
    harbour.remove("ports", urls)
    with harbour.opened().store.write() as tx:
        tx.query_log.add([Event(time.time(), f"q{number}", total=1) for number in range(40)])
    assert len(admin.get("/api/topics/ports/removals").json()) == 310
    assert "310" in text_of(admin.get(f"{HOME}/documents"), "#removed summary")
    for path, part, count in (("documents", "#removed li", 310), ("queries", "#popular td a", 40)):
        page = LexborHTMLParser(admin.get(f"{HOME}/{path}").text)
        assert "Only the first" in page.css_first(".cut").text()
        while link := page.css_first(".cut a"):
            page = LexborHTMLParser(admin.get(f"{HOME}/{path}{link.attributes['href']}").text)
        assert len(page.css(part)) == count
    assert describe_failures([("a", Message.of("bad"))] * 23)[20:] == ["and 3 more that are not listed"]


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_an_upload_tells_of_all_that_cannot_be_found(harbour, admin):
    harbour.write()

    def upload(files):
        sent = [("files", each) for each in files.items()]
        job = admin.finished(admin.post("/api/topics/ports/uploads?answer=replace", files=sent).json())
        return job["result"], admin.get(f"{HOME}/uploads/{job['id']}")

    broken = {f"{number}.pdf": b"%PDF-1.4" for number in range(25)}
    _, page = upload({"a.txt": b"Berth fees.", "empty.zip": zipped({}), "mixed.zip": zipped(broken)})
    assert text_of(page, "h2 .badge") == "Done, with problems" and "no file or row in it" in page.text
    assert all(f"{name}:" in page.text for name in broken)

    harbour.teach("ports").mark(["file://uploads/a.txt"], on_topic=False)
    result, page = upload({"a.txt": b"Berth fees, again."})
    assert (result["added"], result["files"][0]["documents"]) == (0, 0) and harbour.found("berth") == []
    assert text_of(page, "h2 .badge") == "Nothing to search" and "marked as off topic" in page.text
    admin.post(f"{HOME}/review", data=values_in(page, ".marks") | {"verdict": "clear"})
    assert harbour.found("berth") == ["/a.txt"]


def test_adding_a_file_that_is_marked_off_topic_says_that_it_cannot_be_found(harbour, tmp_path):
    harbour.write()
    (path := tmp_path / "menu.txt").write_text("Noodles on Friday.")
    harbour.teach("ports").mark([str(path)], on_topic=False)
    done = harbour.command("add", "ports", str(path))
    assert "0 documents added" in done.stdout and "marked as off topic" in " ".join(done.stderr.split())


def test_a_copy_says_what_it_takes_and_sends_nowhere_unasked(harbour, admin, tmp_path):
    login = {"url": "https://port.example/", "cookies": "cookies.txt"}
    subscription = {"name": "closures", "to": ["json://localhost/a"]}
    harbour.write(
        logins=[login], subscriptions=[subscription], alerts={"webhook": "http://localhost/b", "after": 5}
    )
    (tmp_path / "fees.txt").write_text("Berth fees.")
    marked = harbour.teach("ports").mark([str(tmp_path / "fees.txt")], on_topic=True)

    form = admin.get(path := "/admin/new?start=copy:ports")
    assert all(
        each in form.text
        for each in ("Its logins", "Its marked", "Its webhook", "no documents, subscriptions")
    )
    usual = [
        node.attributes["value"] for node in LexborHTMLParser(form.text).css("[name=copy_also][checked]")
    ]
    admin.post(path, data={"name": "usual", "copy_also": usual})
    admin.post(path, data={"name": "other", "copy_also": "webhook"})
    admin.post("/api/topics", json={"name": "api", "copy_of": "ports"})

    def taken(name):
        topic, marks = harbour.home.topic(name), [mark.source for mark in harbour.teach(name).marks()]
        assert (topic.subscriptions, topic.alerts.after) == ([], 5)
        return len(topic.logins), marks, topic.alerts.webhook

    assert taken("usual") == taken("api") == (1, marked, None)
    assert taken("other") == (0, [], "http://localhost/b")
    assert harbour.teach("usual").unmark([str(tmp_path / "fees.txt")]) == marked


def test_problems_are_told_in_the_words_of_the_screen(harbour, admin):
    harbour.write(public=True)
    login = {"url": "https://port.example/", "cookies": "mine.txt"}
    answer = admin.submit(f"{HOME}/settings/logins/0", login)
    assert "first untick Public" in text_of(answer, ".problem") and values_in(answer).items() >= login.items()
    admin.headers["Accept-Language"] = "zh"
    for section, typed, told in (
        ("vocabulary", {"synonyms": "货柜, 集装箱\n\n封港"}, "“封港”只有一个词"),
        ("schedule", {"freshness.min_interval": "99天"}, "“最短间隔”不能大于"),
        ("crawl", {"crawl.include": "("}, "正则表达式"),
        ("lists/0", {"items": "行", "action": "preview"}, "“列表所在的页面”"),
        ("rules/0", {"content": "[", "action": "preview", "try_url": "a"}, "正文："),
        ("databases/0", {"name": "甲 乙"}, "连字符"),
    ):
        errors = text_of(admin.submit(f"{HOME}/settings/{section}", typed), ".error, .problem")
        assert told in errors and not re.search("[a-z]{3}", errors), errors


def blanks_in(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_no_message_on_a_page_names_a_topics_key():
    keys = "|".join(re.escape(".".join(path)) for path in TopicSettings.key_paths() if len(path) > 1)
    for language in LANGUAGES:
        known, catalogue = phrases(language), templates(language)
        assert {
            key.removeprefix("message_") for key in known if key.startswith("message_")
        } <= catalogue.keys()
        for code, (*_, template) in catalogue.items():
            shown = for_screens(known, Message(code, ""), template)
            assert blanks_in(shown) <= blanks_in(templates("en")[code][-1]), code
            assert code.startswith("nutch") or not re.search(keys, shown), code
    reason = Message("scope-matches-setting", "", entry="crawl.delay", setting="crawl.exclude")
    assert "crawl.delay" in explain("zh", reason) and "“排除匹配的网址”" in explain("zh", reason)
    assert {f"plugin_{name}" for name in installed() if is_built_in(name)} <= phrases("zh").keys()

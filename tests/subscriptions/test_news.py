"""What is news to a subscription, and what is not."""

import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest

from longline.errors import OutageError, StoreError
from longline.subscriptions.finder import NewsFinder
from tests.support.files import write_all, zipped
from tests.support.news import Board, article, lines, subscription, table, taken, titles
from tests.support.prose import prose
from tests.support.sites import Reply, page, redirect

CLOSED = "受大风影响，{}自3月5日8时起封港，恢复时间另行通知。"
HEADERS = ["序号", "船名", "航次", "泊位", "计划靠泊", "更新时间"]


@pytest.fixture
def board(serve):
    board = Board(serve)
    board.publish("/old", "东湾港封港通知", CLOSED.format("东湾港"))
    return board


def again(harbour):
    return harbour.crawl("ports", refresh=True)


def test_only_what_newly_matches_in_full_is_sent_once_and_in_one_message(harbour, board, hook):
    harbour.run(board.url, subscriptions=[subscription(hook, "大风 封港")])
    assert not harbour.notify("ports").messages and not hook.messages

    board.publish("/a", "西湾港封港通知", CLOSED.format("西湾港"))
    board.publish("/late", "北湾港去年封港情况", "北湾港因大风封港三天。", day="2019-01-02")
    board.publish("/loose", "大风天气提示", "明日有大风，请加固缆绳。")
    board.put("/moved", redirect("/target"))
    board.site.pages["/target"] = article("南湾港封港通知", CLOSED.format("南湾港"))
    again(harbour)
    [message] = taken(hook)
    assert message[0]["url"] == f"{board.url}/late"
    assert sorted(item["title"] for item in message) == [
        "北湾港去年封港情况",
        "南湾港封港通知",
        "西湾港封港通知",
    ]
    assert any("西湾港自3月5日8时起封港" in line for item in message for line in item["lines"])

    again(harbour), harbour.reindex("ports"), harbour.notify("ports")
    assert not hook.messages


def test_a_backlog_is_no_news_however_it_comes_in(harbour, serve, board, hook):
    for number in range(6):
        board.publish(f"/n/{number}", f"{number}号港区封港", CLOSED.format(f"{number}号港区"))
    board.put("/zip", Reply(zipped({"a.txt": "甲港封港".encode()}), content_type="application/zip"))
    board.put("/deep", page("旧闻", "以前的消息", ["/deeper"]))
    board.site.pages["/deeper"] = article("深处的封港通知", CLOSED.format("深湾港"))
    settings = {"subscriptions": [subscription(hook)]}
    harbour.run(board.url, crawl={"max_pages": 3, "depth": 1}, **settings)

    other = Board(serve, hostname="localhost")
    other.publish("/1", "外港封港通知", CLOSED.format("外港"))
    board.publish("/new", "新港封港通知", CLOSED.format("新港"))
    archive = "".join(f'<li><a href="/2011/{n}">第{n}次封港通知</a> 2011-03-0{n}</li>' for n in range(1, 7))
    board.put("/archive", f"<title>历史档案</title><ul>{archive}</ul>")
    board.site.pages |= {f"/2011/{n}": article(f"第{n}次封港通知", CLOSED.format(n)) for n in range(1, 7)}
    harbour.write(board.url, other.url, **settings)
    again(harbour)
    assert len(harbour.found("封港", limit=50)) > 15 and titles(hook) == [["新港封港通知"]]


def test_a_page_that_new_keywords_keep_is_no_news_but_one_that_was_linked_too_early_is(
    harbour, board, hook, skip_hours
):
    settings = {"subscriptions": [subscription(hook, "")], "focus": {"learn": False}}
    board.put("/soon", None)
    harbour.run(board.url, keywords=["封港"], **settings)
    board.put("/garden", page("Tulips", prose("garden", 1) + " tulip" * 20))
    board.publish("/soon", "西湾港封港通知", CLOSED.format("西湾港"))
    skip_hours(24), again(harbour)
    assert titles(hook) == [["西湾港封港通知"]]

    skip_hours(24 * 5), harbour.write(board.url, keywords=["封港", "tulip"], **settings)
    assert harbour.found("tulip") == ["/garden"] and not harbour.notify("ports").messages


def test_a_repost_is_no_news_under_any_date_or_address(harbour, serve, board, hook):
    other = Board(serve, hostname="localhost")
    only_there = subscription(hook, "封港 site:localhost", "there")
    harbour.run(board.url, other.url, subscriptions=[subscription(hook)])
    other.publish("/same", "东湾港封港通知", CLOSED.format("东湾港"))
    other.publish("/later", "东湾港封港通知", CLOSED.format("东湾港"), day="2026-03-06")
    board.publish("/alias", "东湾港封港通知", CLOSED.format("东湾港"))
    for each in (board, other):
        each.publish("/both", "西湾港封港通知", CLOSED.format("西湾港"))
    board.publish(
        "/second", "东湾港封港通知", CLOSED.format("东湾港").replace("5日", "9日"), day="2026-03-09"
    )
    again(harbour)
    assert titles(hook) == [["东湾港封港通知", "西湾港封港通知"]]

    harbour.write(board.url, other.url, subscriptions=[only_there])
    other.publish("/third", "东湾港封港通知", CLOSED.format("东湾港").replace("5日", "9日"), day="2026-03-09")
    again(harbour)
    assert titles(hook) == [["东湾港封港通知"]]


def test_a_changed_text_says_what_changed_and_a_clock_or_a_list_does_not(harbour, board, hook):
    def publish(hour, views):
        text = (
            f"东湾港自3月5日8时起封港。预计{hour}时恢复。\n更新时间：2026-03-05 {views}:00\n浏览次数：{views}"
        )
        board.publish("/old", "东湾港封港通知", text)

    publish(18, 10)
    harbour.run(board.url, subscriptions=[subscription(hook)], freshness={"archive": True})
    publish(18, 11), board.put("/other", None, "封港之外的消息")
    again(harbour)
    assert not hook.messages

    publish(20, 12), again(harbour)
    assert lines(hook) == ["was “预计18时恢复。”, now “预计20时恢复。”"]


def berths(*rows, at="08:00"):
    return table(HEADERS, *([number, *row, f"2026-03-05 {at}"] for number, row in enumerate(rows, 1)))


def test_a_changed_row_says_what_changed_even_on_a_front_page(harbour, serve, hook):
    dawn, gull = (
        ["远帆曙光", "012E", "3号", "2026-03-06 10:00"],
        ["远帆海鸥", "044W", "5号", "2026-03-06 14:00"],
    )
    tern = ["远帆燕鸥", "007E", "1号", "2026-03-05 09:00"]
    site = serve({"/": f"<title>船期</title>{berths(tern, dawn, gull)}"})
    wanted = [subscription(hook, "远帆曙光"), subscription(hook, "泊位:7号", language="zh")]
    harbour.run(site.url, subscriptions=wanted)

    site.pages["/"] = f"<title>船期</title>{berths(dawn, [*gull[:3], '2026-03-06 15:00'], at='09:00')}"
    again(harbour)
    assert not hook.messages

    site.pages["/"] = f"<title>船期</title>{berths(gull, [*dawn[:3], '2026-03-07 16:00'])}"
    again(harbour)
    assert lines(hook) == ["远帆曙光: 计划靠泊 was 2026-03-06 10:00, now 2026-03-07 16:00"]

    late, next_call = [*dawn[:3], "2026-03-07 16:00"], ["远帆曙光", "013W", "2号", "2026-03-20 06:00"]
    site.pages["/"] = f"<title>船期</title>{berths([*gull[:2], '7号', gull[3]], late, next_call)}"
    again(harbour)
    assert sorted(lines(hook)) == [
        "远帆曙光: 航次 013W; 泊位 2号; 计划靠泊 2026-03-20 06:00",
        "远帆海鸥：泊位 原为 5号，现为 7号",
    ]


def test_a_new_edition_of_a_table_is_compared_with_the_last(harbour, board, hook):
    def publish(day, time):
        rows = berths(["远帆曙光", "012E", "3号", time], ["远帆海鸥", "044W", "5号", "2026-03-09 14:00"])
        board.publish(f"/plan{day}", f"3月{day}日靠泊计划", "计划如下。", f"2026-03-0{day}", rows)

    publish(5, "2026-03-08 10:00")
    harbour.run(board.url, subscriptions=[subscription(hook, "远帆曙光")])
    publish(6, "2026-03-08 22:00"), again(harbour)
    assert lines(hook) == ["远帆曙光: 计划靠泊 was 2026-03-08 10:00, now 2026-03-08 22:00"]


def test_a_notices_own_table_counts_when_its_prose_has_the_words(harbour, board, hook):
    def publish(hour):
        rows = table(["作业", "恢复时间"], ["进提箱", f"3月5日{hour}时"], ["靠离泊", "3月6日8时"])
        board.publish("/old", "暂停作业通知", CLOSED.format("东湾港"), more=rows)

    publish(18), harbour.run(board.url, subscriptions=[subscription(hook, "东湾港")])
    publish(20), again(harbour)
    assert lines(hook) == ["进提箱: 恢复时间 was 3月5日18时, now 3月5日20时"]


def test_added_files_are_news_after_the_first_and_name_no_folder(harbour, hook, tmp_path):
    harbour.write(subscriptions=[subscription(hook)])
    write_all(folder := tmp_path / "private", {"a.txt": CLOSED.format("东湾港").encode()})
    harbour.add("ports", folder)
    assert not hook.messages

    (folder / "a.txt").rename(folder / "renamed.txt")
    write_all(folder, {"b.txt": CLOSED.format("西湾港").encode()})
    harbour.add("ports", folder)
    assert "西湾港" in (sent := str(hook.messages)) and "东湾港" not in sent and "private" not in sent


@pytest.mark.parametrize("size", [3, 3000], ids=["few", "packed"])
def test_a_databases_new_and_changed_records_are_news_after_its_first_sync(harbour, hook, size):
    def execute(statement, rows=((),)):
        with closing(sqlite3.connect(harbour.home.path / "port.db")) as database, database:
            database.executemany(statement, rows)

    def use(query):
        entry = {"url": "sqlite:///port.db", "query": query, "key": "id"}
        harbour.write(databases=[entry], subscriptions=[subscription(hook, "Dawn")])
        harbour.sync("ports")

    use("SELECT 0 AS id FROM nowhere")
    execute("CREATE TABLE calls (id, title, berth)")
    execute("INSERT INTO calls VALUES (?, ?, ?)", [(n, f"Dawn {n}", f"B{n % 7}") for n in range(size)])
    use("SELECT * FROM calls"), use("SELECT 0 AS id FROM nowhere")
    assert not hook.messages

    execute("UPDATE calls SET berth = 'C9' WHERE id = 1")
    execute("INSERT INTO calls VALUES (?, ?, 'A1')", [(-1, "Dawn Star"), (-2, "Gull")])
    use("SELECT * FROM calls")
    [[new, changed]] = taken(hook)
    assert (new["title"], changed["title"], changed["lines"]) == (
        "Dawn Star",
        "Dawn 1",
        ["berth was B1, now C9"],
    )

    execute(
        "INSERT INTO calls VALUES (?, ?, 'A1')", [(size + n, f"Dawn {size + n}") for n in range(size // 5)]
    )
    use("SELECT * FROM calls")
    if size > 1000:
        [[more, *listed]] = taken(hook)
        assert more["title"].startswith("350 more") and len(listed) == 250


def test_a_notice_is_sent_once_whatever_lists_it_and_a_reposts_correction_is_not_sent_again(
    harbour, serve, board, hook
):
    def publish(*ports):
        links = [f'<a href="/{port}">{port}因大风封港的通知</a>' for port in ports]
        board.put(
            "/short", f"<title>封港信息</title><h1>封港信息</h1>{''.join(f'<p>{a}</p>' for a in links)}"
        )
        rows = ([link, "调度中心", "2026-03-05"] for link in links)
        board.put("/tabled", f"<title>通知一览</title>{table(['标题', '发布单位', '日期'], *rows)}")
        board.publish("/aside", "封港须知", "封港期间请加固缆绳，并保持值班。" * 3, more=f"<p>{links[0]}</p>")
        board.site.pages |= {f"/{quote(p)}": article(f"{p}因大风封港的通知", CLOSED.format(p)) for p in ports}

    other = Board(serve, hostname="localhost")
    other.publish("/old", "东湾港封港通知", CLOSED.format("东湾港"))
    publish("甲港", "乙港"), harbour.run(board.url, other.url, subscriptions=[subscription(hook)])
    publish("丙港", "甲港"), again(harbour)
    assert titles(hook) == [["丙港因大风封港的通知"]]

    for each in (board, other):
        each.publish("/old", "东湾港封港通知", CLOSED.format("东湾港").replace("8时", "9时")), again(harbour)
    assert titles(hook) == [["东湾港封港通知"]]


def test_a_row_that_moves_to_the_next_page_is_no_news(harbour, board, hook):
    def publish(first):
        rows = [[f"远帆{n}", f"{n}E", "3号", f"2026-03-{n:02} 10:00"] for n in range(first, 0, -1)]
        for number in (0, 1):
            board.put(f"/calls{number}", f"<title>船期</title>{berths(*rows[3 * number : 3 * number + 3])}")

    publish(6), harbour.run(board.url, subscriptions=[subscription(hook, "远帆")])
    publish(7), again(harbour)
    assert lines(hook) == ["远帆7: 航次 7E; 泊位 3号; 计划靠泊 2026-03-07 10:00"]


def test_the_same_words_on_one_site_are_a_repost_only_if_they_name_the_day_or_say_so(harbour, board, hook):
    daily = "根据1月9日施行的规定，北湾港今日18时起封港。"
    english = "The gale (封港) shuts North Quay from 6 March."
    board.publish("/daily", "北湾港封港通知", daily), board.publish("/en", "North Quay shuts", english)
    harbour.run(board.url, subscriptions=[subscription(hook)])
    board.publish("/named", "东湾港封港通知", CLOSED.format("东湾港"), day="2026-09-01")
    board.publish("/en2", "North Quay shuts", english, day="2026-03-07")
    board.publish("/marked", "【转载】北湾港封港通知", f"{daily}（来源：北湾港）", day="2026-03-06")
    board.publish("/second", "北湾港封港通知", daily, day="2026-03-12")
    again(harbour)
    assert [item["url"] for message in taken(hook) for item in message] == [f"{board.url}/second"]


def test_the_same_edit_to_two_notices_of_one_title_is_told_for_each(harbour, board, hook):
    for port in ("甲港", "乙港"):
        board.publish(f"/{ord(port[0])}", "封港通知", CLOSED.format(port))
    harbour.run(board.url, subscriptions=[subscription(hook)])
    for port in ("甲港", "乙港"):
        board.publish(f"/{ord(port[0])}", "封港通知", f"{CLOSED.format(port)}现已恢复。"), again(harbour)
        assert lines(hook) == ["added “现已恢复。”"]


def test_a_record_without_a_key_says_what_changed_but_a_next_voyage_is_new(harbour, hook, tmp_path):
    def add(*rows):
        write_all(tmp_path, {"calls.csv": "\n".join(["船名,航次,泊位,计划靠泊", *rows]).encode()})
        harbour.add("ports", tmp_path / "calls.csv", rows=True)

    harbour.write(subscriptions=[subscription(hook, "长荣荣耀")])
    add("长荣荣耀,021E,3号,08:00", "海丰大阪,7N,3号,09:00")
    add("长荣荣耀,021E,3号,14:30", "海丰大阪,7N,3号,10:00")
    assert lines(hook) == ["计划靠泊 was 08:00, now 14:30"]
    add("长荣荣耀,022E,3号,14:30", "海丰大阪,7N,3号,10:00")
    [line] = lines(hook)
    assert "022E" in line and "was" not in line


def test_a_fault_in_finding_news_costs_only_its_document_and_is_told(harbour, board, hook, monkeypatch):
    def item(finder, hit, *rest):
        if "西湾" in hit.title and finder._subscription.name == "faulty":
            raise fault
        return sound(finder, hit, *rest)

    harbour.run(board.url, subscriptions=[subscription(hook, name=name) for name in ("faulty", "sound")])
    sound, fault = NewsFinder._item, OutageError("the index is away")
    monkeypatch.setattr(NewsFinder, "_item", item)
    for number, port in enumerate(["西湾港", "南湾港", "北湾港"]):
        board.publish(f"/{number}", port, CLOSED.format(port))
    monkeypatch.setattr("longline.runner.retry.MAX_OUTAGE_SECONDS", 0)
    with pytest.raises(StoreError, match="is away"):  # which loses nothing
        again(harbour)

    fault = KeyError("berth")
    [warning] = harbour.notify("ports").failures
    assert warning.startswith("faulty: 1 document could not be checked") and "KeyError" in warning
    [note, *others], whole = titles(hook)
    assert "may be missing" in note and others == ["北湾港", "南湾港"] and len(whole) == 3
    assert [len(each.problems) for each in harbour.subscriptions("ports")] == [1, 0]

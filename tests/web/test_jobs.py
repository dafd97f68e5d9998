import json
import sqlite3
import threading
from contextlib import closing
from datetime import UTC, datetime
from io import BytesIO
from zipfile import ZipFile

import pytest

from longline.crawl.alerts import failing_sites, update_alerts
from longline.crawl.summary import CrawlSummary
from longline.service.schedule import next_start
from longline.service.uploads import Uploads
from longline.settings.topic import TopicSettings
from longline.store.jobs import Job
from tests.support.serving import PASSWORD, Tab, serving
from tests.support.sites import PATIENCE, Reply, page, wait_until

API, HOME = "/api/topics/ports", "/admin/topics/ports"


@pytest.fixture
def slow_site(serve):
    """A site whose second page does not come until `release` is set."""
    site = serve(
        {"/": page("Early", links=["/late"]), "/late": lambda _: site.release.wait(PATIENCE) and page("Late")}
    )
    site.release = threading.Event()
    yield site
    site.release.set()


def test_a_crawl_is_paused_and_resumed(harbour, admin, slow_site):
    harbour.write(slow_site.url, schedule={"watch": True})
    wait_until(lambda: "/late" in slow_site.fetched)
    [job] = admin.get(f"{API}/jobs").json()
    assert "Paused" in admin.post(f"{HOME}/jobs/{job['id']}", data={"action": "pause"}).text
    wait_until(lambda: not harbour.status("ports").crawling)
    slow_site.release.set()
    assert harbour.kept() == ["/"] and len(admin.get(f"{API}/jobs").json()) == 1
    admin.post(f"{API}/jobs/{job['id']}/resume").raise_for_status()
    wait_until(lambda: "Keeping it fresh" in admin.get(HOME).text)
    assert harbour.kept() == ["/", "/late"]
    admin.patch(f"{API}/settings", json={"schedule": {"watch": None}})
    assert admin.finished(job)["state"] == "done"


def test_a_job_goes_on_after_the_server_restarts(harbour, slow_site):
    harbour.write(slow_site.url)
    harbour.accounts.add("ann", PASSWORD, is_admin=True)
    with serving(harbour) as server:
        job = Tab(server, "ann").post(f"{API}/jobs", json={}).json()
        wait_until(lambda: "/late" in slow_site.fetched)
    slow_site.release.set()
    assert harbour.kept() == ["/"]
    with serving(harbour) as server:
        assert Tab(server, "ann").finished(job)["state"] == "done"
    assert harbour.kept() == ["/", "/late"]


def test_a_database_is_synced_on_its_schedule(harbour, admin):
    with closing(sqlite3.connect(harbour.home.path / "port.db", isolation_level=None)) as database:
        database.execute("CREATE TABLE calls (id, title)")
        harbour.write(
            databases=[{"url": "sqlite:///port.db", "query": "SELECT * FROM calls", "key": "id"}],
            schedule={"sync_every": 1},
        )
        wait_until(lambda: [job for job in admin.get(f"{API}/jobs").json() if job["state"] == "done"])
        database.execute("INSERT INTO calls VALUES (1, 'Aurora')")
    wait_until(lambda: harbour.search("ports", "aurora").total)


def test_a_daily_schedule_keeps_to_its_time():
    def at(day, hour):
        return datetime(2026, 3, day, hour, tzinfo=UTC).timestamp()

    settings = TopicSettings(seeds=["port.example"], schedule={"crawl_every": "1d", "at": "02:00"})
    jobs = [
        Job(1, "ports", "crawl", "done", {}, {}, {}, moment, moment)
        for moment in (at(5, 1), at(5, 2) + 1, at(5, 15))
    ]
    assert [next_start(settings, "crawl", job, UTC) for job in jobs] == [at(5, 2), at(6, 2), at(6, 2)]


def test_a_site_that_keeps_failing_shows_and_calls_the_webhook_once(harbour, admin, serve):
    site, hook = serve({"/": page("Home", links=["/gone"])}), serve({"/hook": "ok"})
    working, site.pages = site.pages, {"*": Reply(status=403)}
    harbour.write(
        site.url, serve({"/": page("Other")}).url, alerts={"after": 2, "webhook": f"{hook.url}/hook"}
    )
    shown = []
    for _ in range(3):
        harbour.crawl("ports", refresh=True)
        shown.append(f"{site.host} keeps failing" in admin.get("/admin").text)
    site.pages = working
    harbour.crawl("ports")
    assert shown == [False, True, True] and admin.get(f"{API}/alerts").json() == []
    assert [json.loads(asked.body)["event"] for asked in hook.requests] == ["site-failing", "site-recovered"]
    activity = admin.get(HOME, params={"why": f"{site.url}/gone", "lang": "zh"}).text
    assert activity.count("服务器返回 404") == 2 and "<rect" in activity


def test_a_site_recovers_only_when_its_seed_does_and_the_webhook_hears_of_it_in_the_end(harbour, serve):
    site, hook = serve({"/": page("Home"), "/news": Reply(status=403)}), serve({"/hook": "ok"})
    seeds, alerts = [site.url, f"{site.url}/news"], {"after": 1, "webhook": f"{hook.url}/hook"}
    harbour.run(*seeds, alerts=alerts)
    # A run of a watch, in which another page of the site is due and the seed is not.
    update_alerts(harbour.opened(), CrawlSummary("ports"), {}, [site.host])
    assert len(failing_sites(harbour.opened())) == 1

    site.pages["/news"], hook.pages["/hook"] = page("News"), Reply(status=500)
    assert "could not be told" in harbour.crawl("ports").warnings[0] and not failing_sites(harbour.opened())
    hook.pages["/hook"] = "ok"
    harbour.crawl("ports"), harbour.crawl("ports")
    events = [json.loads(asked.body)["event"] for asked in hook.requests]
    assert events == ["site-failing", "site-recovered", "site-recovered"]


def test_a_new_topic_does_not_take_on_the_data_of_one_whose_file_is_gone(harbour, admin, serve):
    site = serve({"/": page("Minutes", "confidential")})
    harbour.run(site.url)
    harbour.home.topic_path("ports").unlink()
    new = {"name": "ports", "settings": {"public": True}}
    assert "still stored" in admin.post("/api/topics", json=new).json()["error"]
    assert "topic delete ports" in harbour.command("crawl", "ports", "--seed", site.url).stderr
    assert harbour.command("topic", "delete", "ports").returncode == 1  # it asks, and gets no answer
    assert harbour.command("topic", "delete", "ports", "--yes").returncode == 0
    admin.post("/api/topics", json=new).raise_for_status()
    assert harbour.found("confidential") == []


def upload(admin, files, **options):
    job = admin.post(
        f"{API}/uploads", params=options, files=[("files", each) for each in files.items()]
    ).json()
    return admin.finished(job)


def test_each_uploaded_file_has_a_result_and_none_is_replaced_unasked(harbour, admin):
    harbour.write()
    with ZipFile(archive := BytesIO(), "w") as zipped:
        zipped.writestr("a.txt", "berth"), zipped.writestr("b.pdf", "%PDF-1.4 cut off")
    job = upload(
        admin, {"../通知.txt": "今日封航".encode("gbk"), "all.zip": archive.getvalue(), "empty.doc": b""}
    )
    assert [(each["name"], each["documents"], len(each["failures"])) for each in job["result"]["files"]] == [
        ("通知.txt", 1, 0),
        ("all.zip", 1, 1),
        ("empty.doc", 0, 1),
    ]
    job = upload(admin, {"通知.txt": "恢复通航".encode()})
    path = f"{HOME}/uploads/{job['id']}"
    assert "has a file with this name already" in admin.get(path).text and harbour.found("封航")
    admin.post(path, data={"answer": "keep-both"})
    admin.finished(job)
    upload(admin, {"通知.txt": "大雾预警".encode()}, answer="replace")
    assert [harbour.found(word) for word in ("封航", "通航", "大雾")] == [
        [],
        ["/通知 (2).txt"],
        ["/通知.txt"],
    ]
    wait_until(lambda: not any((harbour.home.data / "uploads").iterdir()))

    assert (
        "Remove this document?"
        in admin.post(f"{HOME}/documents", data={"url": "file://uploads/通知.txt"}).text
    )
    admin.post(f"{HOME}/documents", data={"url": "file://uploads/通知.txt", "sure": "1"})
    assert len(admin.get(f"{API}/export").text.splitlines()) == 2
    assert upload(admin, {"通知.txt": b"again"})["result"]["added"] == 1


def test_marks_queries_and_suggested_sites(harbour, console, admin, serve):
    site = serve(
        {
            "/": page("港口", "港口集装箱码头", ["/near"]),
            "/near": page("天气", "今日多云，气温回升。" * 99 + "港口"),
        }
    )
    harbour.run(site.url, keywords=["港口", "集装箱"], public=True, focus={"threshold": 0.2})
    assert f"{site.url}/near" in admin.get(f"{HOME}/review").text
    back = admin.post(
        f"{HOME}/review", data={"url": f"{site.url}/near", "verdict": "on", "back": "/topics/ports?q=多云"}
    )
    assert "<mark>多云</mark>" in back.text and "Marked as on topic" in back.text

    reader = Tab(console)
    for query in ("港口", "港口", "台风"):
        reader.get("/topics/ports", params={"q": query})
    report = wait_until(lambda: (found := admin.get(f"{API}/queries").json())["in_vain"] and found)
    assert (
        report["popular"][0]["query"],
        report["popular"][0]["searches"],
        report["in_vain"][0]["query"],
    ) == ("港口", 2, "台风")

    other = serve({"/": page("Pilots")})
    assert (
        "waiting for an admin"
        in reader.submit("/topics/ports/suggest", {"url": other.url, "note": "<b>good</b>"}).text
    )
    assert (
        "&lt;b&gt;good" in admin.get(f"{HOME}/suggestions").text
        and len(harbour.home.topic("ports").seeds) == 1
    )
    admin.post(f"{HOME}/suggestions", data={"seeds": f"{other.url}/", "verdict": "accept"})
    assert (
        harbour.home.topic("ports").seeds[1] == f"{other.url}/" and admin.get(f"{API}/proposals").json() == []
    )


def test_deleting_asks_first_and_leaves_nothing(harbour, admin, slow_site, serve):
    harbour.run(serve({"/": page("Other")}).url, name="other")
    harbour.accounts.add("reader", PASSWORD, topics=["ports", "other"])
    harbour.write(slow_site.url, schedule={"watch": True})
    wait_until(lambda: "/late" in slow_site.fetched)
    assert admin.post(f"{HOME}/delete", data={"name": "port"}).status_code == 400
    assert "The topic is deleted" in admin.post(f"{HOME}/delete", data={"name": "ports"}).text
    harbour.write()
    assert (
        harbour.search("ports").total,
        harbour.status("ports").outcomes,
        harbour.opened().originals.sizes(),
    ) == (0, {}, {})
    assert harbour.accounts.users()[1].topics == ["other"] and harbour.kept("other") == ["/"]


def test_a_file_that_is_still_on_its_way_is_not_replaced_unasked(harbour):
    harbour.write()
    uploads = Uploads(harbour)
    first, second, third = (uploads.receive("ports", [("scan.txt", BytesIO(b"berth"))]) for _ in range(3))
    assert (first.state, second.state) == ("queued", "asking")
    kept = [uploads.answer(job, "keep-both").options["names"]["0"] for job in (second, third)]
    assert kept == ["scan (2).txt", "scan (3).txt"]


def test_a_watch_ends_when_its_last_seed_is_taken_out(harbour, admin, serve):
    harbour.write(serve({"/": page("Home")}).url, schedule={"watch": True})
    wait_until(lambda: harbour.found("home"))
    admin.patch(f"{API}/settings", json={"seeds": []}).raise_for_status()
    wait_until(lambda: [job["state"] for job in admin.get(f"{API}/jobs").json()] == ["done"])


def test_another_topics_broken_file_does_not_keep_suggestions_away(harbour, admin):
    harbour.write(), harbour.write(name="broken", titel="Tides")
    assert admin.get(f"{HOME}/suggestions").status_code == 200


def test_a_chat_service_that_refuses_with_a_200_has_not_been_told(harbour, serve):
    hook = serve({"/": page("Home"), "/hook": '{"errcode": 310000, "errmsg": "keywords not in content"}'})
    alerts = {"after": 1, "format": "dingtalk", "webhook": f"{hook.url}/hook"}
    [warning] = harbour.run(hook.url, serve({}).url, alerts=alerts).warnings
    assert "keywords not in content" in warning

"""Workers that share nothing with the coordinator but a network, which may fail."""

import os
import re
from collections import Counter

import pytest

from tests.cluster.homes import ALL
from tests.cluster.machines import WORKERS, Machines, can_make_machines
from tests.gather import mechanics
from tests.support.boards import Board
from tests.support.embedding import turn_model_on
from tests.support.news import subscription, titles
from tests.support.prose import prose
from tests.support.receivers import JsonReceiver
from tests.support.sites import page, wait_until
from tests.support.tables import article, berths, table

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(900)]

HOSTS, DELAY, BUDGET = 12, 1.0, 1200
JITTER = 0.1  # between noting a request and its leaving, on a busy machine


@pytest.fixture
def harbour(open_home, tmp_path):
    with open_home(tmp_path / "home", *ALL) as opened:
        yield opened


@pytest.fixture
def machines(cluster, harbour, tmp_path):
    if not can_make_machines():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("network namespaces need root and iproute2")
    with Machines(cluster, harbour, tmp_path) as made:
        made.up()
        yield made


def sql(harbour, statement):
    with harbour.runtime.database().read() as connection:
        return connection.exec_driver_sql(statement).all()


def hosts_held_by(harbour, worker):
    return sum(
        holder.startswith(worker) for [holder] in sql(harbour, "SELECT coalesce(holder, '') FROM hosts")
    )


def succeeds(machines, command):
    assert command.wait(600) == 0, (machines.folder / "coordinator.log").read_text()


def test_a_worker_that_was_cut_off_writes_nothing_under_its_old_lease(harbour, machines):
    served, sites = Counter(), []

    def answer(asked):
        url, number = f"http://{asked.headers['Host']}{asked.path}", int(asked.path[1:] or 0)
        served[url] += 1
        links = [f"{sites[(number + step) % HOSTS].url}/{number + step}" for step in (1, 2)]
        return page(
            f"Notice {url}", f"berth copy{served[url]}x", [f"/{number + 1}", f"/{number + 2}", *links]
        )

    sites += (machines.serve({"*": answer}) for _ in range(HOSTS))
    harbour.write(*(site.url for site in sites), crawl={"delay": DELAY, "max_pages": BUDGET, "depth": 500})
    crawl = machines.longline("crawl", "ports")
    wait_until(lambda: served.total() > 60 and all(hosts_held_by(harbour, each) for each in WORKERS), 120)
    with machines.cut_off("west"):
        wait_until(lambda: hosts_held_by(harbour, "east") == HOSTS, 180)
        known = served.total()
        wait_until(lambda: served.total() > known + 4 * HOSTS)
    wait_until(lambda: hosts_held_by(harbour, "west") or crawl.poll() is not None, 200)
    assert crawl.poll() is None
    succeeds(machines, crawl)

    stored = {row["url"]: int(re.search(r"copy(\d+)x", row["text"])[1]) for row in harbour.documents("ports")}
    assert stored == {url: served[url] for url in stored} and len(stored) == BUDGET
    assert 2 in stored.values()  # so the first answer, which west still had, was not written over it
    assert sql(harbour, "SELECT count(*), count(DISTINCT page) FROM visits WHERE counted") == [
        (BUDGET, BUDGET)
    ]
    assert harbour.search("ports", "berth", fold=False).total == BUDGET
    assert harbour.search("ports", "copy1x", fold=False).total == list(stored.values()).count(1)
    assert [(gap, site.host) for site in sites for gap in site.gaps if gap < DELAY - JITTER] == []


def test_recipes_rows_passages_vectors_and_news_need_no_home_on_the_workers(harbour, machines, chromium):
    board = Board(machines.serve)
    mechanics.next_button(board)
    plan = table(["序号", "船名", "英文船名", "泊位", "载重吨", "计划靠泊"], berths("2026-03-05"))
    long_text = "".join(f"<p>{prose('port', number)}</p>" for number in range(200)) + "<p>needle9x</p>"
    other = machines.serve(
        {
            "/": page("港务局", "欢迎", ["/plan", "/manual", "/soup"]),
            "/plan": article("靠泊计划", plan, "2026-03-04"),
            "/manual": article("泊位靠泊手册", long_text),
            "/soup": page("食堂菜单", "食堂本周供应萝卜炖牛腩，早餐增加现磨豆浆。" * 20),
        }
    )
    turn_model_on(harbour)
    with machines.in_hub(JsonReceiver) as hook:
        harbour.write(
            board.url, other.url, keywords=["泊位", "靠泊"], subscriptions=[subscription(hook, "维修")]
        )
        succeeds(machines, machines.longline("crawl", "ports"))
        board.publish(1)
        succeeds(machines, machines.longline("crawl", "ports", "--refresh"))
        assert titles(hook) == [[board.notices[0]["title"]]]

    assert board.missing(harbour) == []
    assert sql(harbour, "SELECT count(*) FROM lists WHERE method = 'learned'") == [(1,)]
    assert "蓝鲸七号" in str(harbour.rows("ports", "泊位:1号泊位").to_dict())
    assert "needle9x" in harbour.search("ports", "needle9x").hits[0].snippet
    assert [hit.url for hit in harbour.search("ports", "牛腩").hits if hit.partial][:1] == [
        f"{other.url}/soup"
    ]
    assert any("维修" in hit.title for hit in harbour.search("ports", "notice of repair works").hits)
    assert list(machines.folder.glob("*st/**/longline-models/*/model.bin"))

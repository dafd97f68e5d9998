import json
from datetime import date, timedelta

import pytest

from tests.gather import mechanics
from tests.support.boards import SIZE, Board, gaps, methods, shell
from tests.support.prose import KEYWORDS
from tests.support.sites import Reply

LIBRARIES = '<script src="/js/jquery-3.6.0.min.js"></script><script src="/js/common.js"></script><script>$(".nav").hover(open)</script>'


def linked_list(board, extras=""):
    """Plain HTML, with the scripts and the empty ornaments that most sites have."""

    def list_page(number):
        onward = (
            f'<a href="/index_{number + 1}.html">下一页</a>'
            if number < board.pages
            else '<a href="javascript:;" class="disabled">下一页</a>'
        )
        back = f'<a href="/index_{number - 1}.html">上一页</a>' * (number > 2)
        return shell(
            f'<div class="clear"></div><ul>{board.rows(number)}</ul><div class="page">{back}{onward}</div>{extras}{LIBRARIES}'
        )

    board.routes |= {"/" if n == 1 else f"/index_{n}.html": lambda _, n=n: list_page(n) for n in range(1, 20)}


@pytest.mark.parametrize(
    "extras",
    [
        "",
        '<form action="/search"><input name="q"><button>搜索</button></form><ul id="suggest-list"></ul>',
        '<div class="slides"><a class="prev" href="javascript:;">&lt;</a><a class="next" href="javascript:;">&gt;</a></div>',
        '<span id="hits"></span><script>$.get("/count", (n) => $("#hits").html(n))</script>',
    ],
)
def test_a_plain_site_never_starts_the_browser(harbour, board, browser_starts, extras):
    linked_list(board, extras)
    board.routes["/about"] = shell(
        f'<h1>联系我们</h1><p>电话：0574-5550123</p><div class="clear"></div>{LIBRARIES}'
    )
    summary = harbour.run(board.url)
    [site] = summary.sites
    assert (browser_starts, board.missing(harbour), methods(summary), site.gaps) == ([], [], ["links"], [])
    assert (site.pages, site.items, site.kept, site.newest) == (4, 17, 17, board.notices[0]["day"])
    assert not board.asked("/js") and not board.asked("/search")


def test_a_linked_list_is_turned_as_far_as_it_has_news(harbour, board, later):
    linked_list(board)
    harbour.run(board.url)
    board.site.requests.clear(), later(2)
    assert board.asked("/index") == []
    board.publish(SIZE + 1), later(2)
    assert board.missing(harbour) == [] and board.asked("/index") == ["/index_2.html", "/index_3.html"]


def test_a_seeds_list_is_walked_to_its_end_though_its_pages_are_off_topic(harbour, serve):
    board = Board(serve, 8 * SIZE)
    linked_list(board)
    assert (
        harbour.run(board.url, keywords=[word for word in KEYWORDS if word.isascii()]).sites[0].fetched
        == 8 * SIZE
    )


@pytest.mark.parametrize(
    "set_up", [*mechanics.LEARNABLE, mechanics.signed_requests], ids=lambda each: each.__name__
)
def test_the_core_install_names_every_list_that_it_cannot_follow(harbour, board, core_install, set_up):
    set_up(board)
    [gap, *_] = gaps(harbour.run(board.url))
    assert gap.startswith(f"{board.url}/") and "pip install 'longline[all]'" in gap
    assert gap in gaps(harbour.status("ports", sites=True))


def test_a_machine_without_a_browser_is_told_how_to_get_one(harbour, board):
    mechanics.next_button(board)
    harbour.write(board.url, plugins={"browser": {"program": "/no/such/browser"}})
    done = harbour.command("crawl", "ports")
    [line] = [line for line in done.stdout.splitlines() if "playwright install chromium" in line]
    assert done.returncode == 0 and board.url in line


@pytest.mark.parametrize(
    "off", [{"rules": [{"render": False}]}, {"plugins": {"browser": {"enabled": False}}}]
)
def test_the_owner_can_keep_the_browser_off(harbour, board, browser_starts, off):
    mechanics.next_button(board)
    [gap] = gaps(harbour.run(board.url, **off))
    assert "settings keep the browser" in gap and not browser_starts


def test_items_and_attachments_that_were_not_read_are_named(harbour, board):
    board.routes["/"] = shell(
        f"<ul>{board.rows(1)}</ul>".replace(f"/n/{board.notices[0]['id']}", "http://other.example/a")
    )
    board.routes[f"/n/{board.notices[1]['id']}.html"] = Reply(status=500)
    board.routes[f"/n/{board.notices[2]['id']}.html"] = (
        '<title>通告</title><h1>通告</h1><p>详见附件。</p><a href="/lost.pdf">附件</a>'
    )
    found = "\n".join(gaps(harbour.run(board.url)))
    assert (
        "add other.example as a seed" in found
        and "500" in found
        and f"attachment was not read, {board.url}/lost.pdf" in found
    )


def test_a_list_that_falls_silent_against_its_habit_raises_one_alert(harbour, board, serve, later):
    hook = serve({"/hook": "ok"}, hostname="localhost")
    for at, notice in enumerate(board.notices):
        notice["day"] = str(date.today() - timedelta(2 * at))  # noqa: DTZ011
    linked_list(board)
    assert gaps(harbour.run(board.url, alerts={"webhook": f"{hook.url}/hook"})) == gaps(later(4 * 24)) == []
    [gap] = gaps(later(4 * 24))
    assert f"no news since {board.notices[0]['day']}" in gap
    later(24)
    assert [json.loads(each.body)["event"] for each in hook.requests] == ["list-silent"]
    board.notices.insert(0, {"id": 1, "title": "关于恢复作业的通告", "day": str(date.today())})  # noqa: DTZ011
    assert gaps(later(2)) == []

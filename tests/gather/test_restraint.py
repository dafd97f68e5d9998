"""Controls that look like a pager, a row or a query button, but act."""

import pytest

from tests.gather import mechanics
from tests.support.boards import SHOW, as_json, gaps, query_of, script, shell, word_of
from tests.support.sites import Reply

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("chromium")]

ACT = "fetch('/x/act', {method: 'POST'})"
QUESTIONS = "".join(
    f"<tr><td>{n}<td>您对第{n}项服务是否满意<td><input type=radio name=a{n} value=5 checked>满意"
    for n in range(6)
)
SLOTS = "".join(
    f'<li onclick="{ACT}"><span>2024-03-1{n}</span> <span>东港三期闸口上午时段剩余{n}个</span> <b>立即预约</b></li>'
    for n in range(6)
)
STARS = "".join(f'<a href="javascript:" onclick="{ACT}">{n}</a> ' for n in range(1, 6))


@pytest.mark.parametrize(
    "page",
    [
        shell(
            f'<form method="post" action="/x/act"><table>{QUESTIONS}</table><input type="submit" name="go" value="下一页"></form>',
            "document.title += ''",
        ),
        shell(f"<h1>进港预约</h1><ul>{SLOTS}</ul>", "document.title += ''"),
        shell(
            f'<select><option>本月账单</select><button onclick="{ACT}">查询并缴费</button><div id="result"></div>',
            "result.innerHTML = ''",
        ),
        shell(
            f"{mechanics.LIST}<div>请为本栏目打分：{STARS}</div>",
            SHOW + "get('/api/list').then((rows) => show(rows))",
        ),
    ],
    ids=["questionnaire", "booking", "payment", "rating"],
)
def test_a_control_that_acts_is_not_pressed(harbour, board, page):
    board.routes |= {"/": page, "/api/list": as_json(board.page(1)), "/x/act": as_json({})}
    harbour.run(board.url)
    assert board.asked("/x/") == []


def test_a_busy_answer_does_not_end_a_list_that_has_no_count(harbour, board, later):
    board.publish(13)
    busy = {"5"}

    def answer(asked):
        page = query_of(asked)["p"]
        return as_json({"msg": "系统繁忙"} if page in busy else {"data": {"rows": board.page(page)}})

    mechanics.next_button(board)
    board.routes["/api/list"] = answer
    assert gaps(harbour.run(board.url)) and board.missing(harbour)
    busy.clear()
    later(2)
    assert board.missing(harbour) == []


def test_a_pager_whose_request_fails_is_named_and_tried_again(harbour, board, later):
    board.routes["/rows"] = Reply(status=404)
    board.routes["/"] = shell(
        f'<ul id="list">{board.rows(1)}</ul>{mechanics.NEXT}',
        """const load = (n) => n > 1 && fetch("/rows?p=" + n).then((answer) => answer.ok && answer.text())
            .then((rows) => rows && (list.innerHTML = rows));"""
        + mechanics.TURN,
    )
    assert any("404" in gap and "past page 1" in gap for gap in gaps(harbour.run(board.url)))
    board.routes["/rows"] = lambda asked: board.rows(query_of(asked)["p"]) or " "
    assert gaps(later(2)) == board.missing(harbour) == []


def test_a_pager_that_another_file_writes_is_followed_to_its_end(harbour, board):
    board.routes["/p.js"] = script(
        """function showPager(pages, n) { if (n < pages) document.write(`<a href="/list-${n + 1}.html">下一页</a>`); }"""
    )
    for number in range(1, board.pages + 1):
        board.routes[f"/list-{number}.html"] = shell(
            f"<ul>{board.rows(number)}</ul><div><script>showPager({board.pages}, {number})</script></div>",
            head='<script src="/p.js"></script>',
        )
    harbour.run(f"{board.url}/list-1.html")
    assert board.missing(harbour) == []


def test_a_body_that_a_script_brings_under_a_served_headline_is_read(harbour, board):
    board.routes["/body"] = f"<p>该泊位暂停靠泊，请提前安排。 {word_of(1)}</p>"
    board.routes["/"] = shell(
        '<h1>关于泊位维修施工的通告</h1><p>发布时间：2024-03-05</p><div id="zoom"></div><p>扫一扫在手机上查看当前页面。</p>',
        "fetch('/body').then((answer) => answer.text()).then((markup) => { zoom.innerHTML = markup; })",
    )
    harbour.run(board.url)
    assert harbour.found(word_of(1)) == ["/"]

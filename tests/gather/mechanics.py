"""The ways in which sites load and page their lists. Each function sets a `Board` up in one of them."""

import hashlib
import json
from datetime import date
from html import escape

from tests.support.boards import SHOW, SIZE, as_json, query_of, script, shell
from tests.support.sites import Reply

LIST = '<ul id="list"></ul>'
NEXT = '<div class="pager"><a href="javascript:;" id="next">下一页</a></div>'
TURN = "let at = 1; load(1); next.onclick = () => load(++at);"


def _api(board):
    board.routes["/api/list"] = lambda asked: as_json(
        {"code": 0, "data": {"total": len(board.notices), "rows": board.page(query_of(asked)["p"])}}
    )


def next_button(board):
    _api(board)
    board.routes["/"] = shell(
        LIST + NEXT,
        SHOW
        + "const load = (n) => get(`/api/list?p=${n}&_=${Date.now()}`).then((r) => show(r.data.rows));"
        + TURN,
    )


def page_numbers_and_a_form_body(board):
    board.routes["/api/list"] = lambda asked: as_json(
        {"list": board.page(int(asked.form()["pageIndex"]) + 1), "pages": board.pages}
    )
    board.routes["/app.js"] = script(
        SHOW
        + """
        const load = (n) => get("/api/list", {method: "POST", body: new URLSearchParams({col: "通知", pageIndex: n - 1})}).then((r) => {
            show(r.list);
            numbers.innerHTML = [...Array(r.pages).keys()].map((k) => `<span style="cursor:pointer" onclick="load(${k + 1})">${k + 1}</span>`).join(" ");
        }); load(1);"""
    )
    board.routes["/"] = shell(LIST + '<div id="numbers"></div><script src="/app.js"></script>')


def load_more_by_offset(board):
    def answer(asked):
        start = json.loads(asked.body)["query"]["offset"]
        return as_json(board.notices[start : start + SIZE])

    board.routes["/api/list"] = answer
    board.routes["/"] = shell(
        LIST + '<button id="more">Load more</button>',
        SHOW
        + """
        let offset = 0;
        const load = () => get("/api/list", {method: "POST", headers: {"Content-Type": "application/json"},
            body: JSON.stringify({query: {offset, limit: 5}})}).then((rows) => { offset += 5; show(rows, true); });
        load(); more.onclick = load;""",
    )


def scrolling_by_cursor(board):
    def answer(asked):
        after = query_of(asked).get("after") or "c=9999"
        rows = [each for each in board.notices if each["id"] < int(after[2:])][:SIZE]
        return as_json(
            {"items": rows, "next": f"c={rows[-1]['id']}" if rows and rows[-1] != board.notices[-1] else None}
        )

    board.routes["/api/list"] = answer
    board.routes["/"] = shell(
        LIST,
        SHOW
        + """
        let after = "", busy = false;
        const load = () => { busy = true; get("/api/list" + (after ? "?after=" + encodeURIComponent(after) : ""))
            .then((r) => { after = r.next; busy = false; show(r.items, true); }); };
        load(); onscroll = () => { if (after && !busy && scrollY + innerHeight > document.body.scrollHeight - 50) load(); };""",
        '<link rel="stylesheet" href="/site.css">',
    )
    board.routes["/site.css"] = Reply("li { height: 300px }", content_type="text/css")


def html_fragments_and_a_drop_down(board):
    board.routes["/api/list"] = lambda asked: board.rows(query_of(asked)["page"]) or " "
    options = "".join(f"<option>{n}</option>" for n in range(1, board.pages + 1))
    board.routes["/"] = shell(
        f'{LIST}<select id="jump">{options}</select>',
        """
        const load = (n) => fetch("/api/list?page=" + n).then((r) => r.text()).then((text) => { list.innerHTML = text; });
        load(1); jump.addEventListener("change", () => load(jump.value));""",
    )


def jsonp(board):
    def answer(asked):
        query = query_of(asked)
        return script(f"{query['callback']}({json.dumps({'result': board.page(query['pn'])})});")

    board.routes["/api/list"] = answer
    board.routes["/"] = shell(
        LIST + NEXT,
        SHOW
        + """
        window.got = (r) => show(r.result);
        const load = (n) => document.head.append(Object.assign(document.createElement("script"), {src: `/api/list?pn=${n}&callback=got`}));"""
        + TURN,
    )


def xml_records(board):
    def answer(asked):
        items = "".join(
            "<item><id>{id}</id><title>{title}</title><day>{day}</day></item>".format(**each)
            for each in board.page(query_of(asked)["p"])
        )
        return Reply(
            f'<?xml version="1.0" encoding="utf-8"?><root><items>{items}</items></root>',
            content_type="text/xml",
        )

    board.routes["/api/list"] = answer
    board.routes["/"] = shell(
        LIST + NEXT,
        SHOW
        + """
        const load = (n) => fetch("/api/list?p=" + n).then((r) => r.text()).then((text) => show(
            [...new DOMParser().parseFromString(text, "text/xml").querySelectorAll("item")].map(
                (item) => Object.fromEntries([...item.children].map((each) => [each.tagName, each.textContent])))));"""
        + TURN,
    )


def first_page_in_the_markup(board):
    board.routes["/api/list"] = lambda asked: as_json({"html": board.rows(asked.form()["page"])})
    board.routes["/"] = lambda _: shell(
        f'<ul id="list">{board.rows(1)}</ul>{NEXT}',
        """
        let at = 1;
        next.onclick = () => fetch("/api/list", {method: "POST", body: new URLSearchParams({page: ++at})})
            .then((r) => r.json()).then((r) => { list.innerHTML = r.html; });""",
    )


def paging_within_one_file(board):
    board.routes["/api/list"] = lambda _: as_json(board.notices)
    board.routes["/"] = shell(
        LIST + NEXT,
        SHOW
        + """
        const all = get("/api/list"), load = (n) => all.then((rows) => rows[5 * n - 5] && show(rows.slice(5 * n - 5, 5 * n)));"""
        + TURN,
    )


def rows_that_open_a_window(board):
    _api(board)
    board.routes["/"] = shell(
        '<table><thead><tr><th>标题<th>日期<th>操作</thead><tbody id="list"></tbody></table>' + NEXT,
        """
        const load = (n) => fetch("/api/list?p=" + n).then((r) => r.json()).then((r) => list.replaceChildren(...r.data.rows.map((each) => {
            const row = document.createElement("tr");
            row.innerHTML = `<td>${each.title.slice(0, 13)}…<td>${each.day}<td><button onclick="fetch('/api/purge')">删除</button>`;
            row.cells[0].onclick = () => window.open(["", "n", each.id + ".html"].join("/"));
            return row;
        })));"""
        + TURN,
    )


def served_rows_that_are_no_links(board):
    def front(asked):
        number = int(query_of(asked).get("page", 1))
        rows = "".join(
            '<li data-id="{id}"><b>{title}</b> <i>{day}</i></li>'.format(**each)
            for each in board.page(number)
        )
        onward = f'<a href="/?page={number + 1}">下一页</a>' * (number < board.pages)
        return shell(f'<ul class="news">{rows}</ul>{onward}<script src="/app.js"></script>')

    board.routes["/"] = front
    board.routes["/app.js"] = script(
        "for (const row of document.querySelectorAll('li')) row.onclick = () => { location = `/n/${row.dataset.id}.html`; };"
    )


def a_session_and_a_token(board):
    tokens = {}

    def front(_):
        tokens[session := f"session{len(tokens)}"] = f"token-{len(tokens)}-of-the-session"
        markup = shell(
            LIST + NEXT,
            SHOW
            + """
            const token = document.querySelector("meta[name=csrf-token]").content;
            const load = (n) => get("/api/list?p=" + n, {headers: {"X-CSRF-Token": token}}).then((rows) => show(rows));"""
            + TURN,
            f'<meta name="csrf-token" content="{tokens[session]}">',
        )
        return Reply(markup, headers={"Set-Cookie": f"sid={session}; HttpOnly"})

    def answer(asked):
        is_known = tokens.get(asked.cookies.get("sid"), "?") == asked.headers["X-CSRF-Token"]
        return as_json(board.page(query_of(asked)["p"])) if is_known else Reply(status=403)

    board.routes |= {"/": front, "/api/list": answer}


def a_module_and_a_cookie_that_it_sets(board):
    board.routes["/api/list"] = lambda asked: as_json(
        board.page(query_of(asked)["p"]) if asked.cookies.get("port") == "east" else []
    )
    board.routes["/show.js"] = script(SHOW.replace("const ", "export const "))
    board.routes["/app.js"] = script(
        """import {show, get} from "/show.js"; document.cookie = "port=east";
        const load = (n) => get("/api/list?p=" + n).then((rows) => show(rows));"""
        + TURN
    )
    board.routes["/"] = shell(LIST + NEXT + '<script type="module" src="/app.js"></script>')


def a_query_form(board):
    def answer(asked):
        query = query_of(asked)
        return as_json(board.page(query["p"]) if query["to"] == str(date.today()) else [])  # noqa: DTZ011

    board.routes["/api/list"] = answer
    board.routes["/"] = shell(
        '<div><input id="to" type="date"><input id="ship"><button id="ask">查 询</button></div>'
        + LIST
        + NEXT,
        SHOW
        + """
        to.value = new Date().toLocaleDateString("sv"); let at = 1;
        const load = (n) => get(`/api/list?to=${to.value}&p=${n}`).then((rows) => show(rows));
        ask.onclick = () => load(at = 1); next.onclick = () => load(++at);""",
    )


def a_frame_that_needs_its_page(board):
    _api(board)
    board.routes["/"] = shell('<iframe src="/frame" height="600"></iframe>', "window.api = '/api/list';")
    board.routes["/frame"] = (
        f"{LIST}{NEXT}<script>{SHOW} const load = (n) => get(parent.api + '?p=' + n).then((r) => show(r.data.rows)); {TURN}</script>"
    )


def _app(board, link, place, go):
    _api(board)

    def detail(asked):
        notice = board.notice(query_of(asked)["id"])
        return as_json({"data": notice and notice | {"files": notice.get("files", [])}})

    board.routes["/api/detail"] = detail
    board.routes["/"] = (
        '<!doctype html><title>东港集团</title><div id="app"></div><script src="/app.js"></script>'
    )
    board.routes["/app.js"] = script(f"""
        const get = (url) => fetch(url).then((answer) => answer.json()).then((answer) => answer.data);
        const go = (id) => {{ {go}; }};
        async function list(at) {{
            const data = await get("/api/list?p=" + at);
            app.innerHTML = data.rows.map((n) => `<div class="card" {link}><h3>${{n.title}}</h3><small>${{n.day}}</small></div>`).join("")
                + `<ul class="pagination"><li class="next" ${{5 * at >= data.total ? "aria-disabled=true" : ""}} style="cursor:pointer">›</li></ul>`;
            app.querySelector(".next").onclick = () => 5 * at < data.total && list(at + 1);
        }}
        async function route() {{
            const id = location.{place}.split("/")[2];
            if (!id) return list(1);
            const n = await get("/api/detail?id=" + id);
            app.innerHTML = `<h1>${{n.title}}</h1><p>发布时间：${{n.day}}</p><div>${{n.body}}</div>`
                + n.files.map((file) => `<a href="/store/${{file.key}}">${{file.name}}</a>`).join("");
        }}
        onpopstate = route; route();""")


def an_app_on_hash_routes(board):
    _app(board, 'onclick="go(${n.id})"', "hash", "location.hash = `!/notice/${id}`")


def an_app_on_history_routes(board):
    _app(board, 'onclick="go(${n.id})"', "pathname", "history.pushState(0, '', `/notice/${id}`); route()")
    board.routes["*"] = board.routes["/"]


def rows_that_open_a_dialog(board):
    board.routes["/api/list"] = lambda asked: as_json(
        [board.notice(each["id"]) for each in board.page(query_of(asked)["p"])]
    )
    board.routes["/"] = shell(
        LIST + NEXT + '<dialog id="box"></dialog>',
        """
        const load = (n) => fetch("/api/list?p=" + n).then((r) => r.json()).then((rows) => list.replaceChildren(...rows.map((each) =>
            Object.assign(document.createElement("li"), {innerHTML: `${each.title} <span>${each.day}</span>`,
                onclick() { box.innerHTML = each.body; box.showModal(); }}))));"""
        + TURN,
    )


def signed_requests(board):
    def answer(asked):
        query = query_of(asked)
        is_signed = query["sign"] == hashlib.sha256(query["p"].encode()).hexdigest()
        return as_json(board.page(query["p"])) if is_signed else Reply(status=403)

    board.routes["/api/list"] = answer
    board.routes["/"] = shell(
        LIST + NEXT,
        SHOW
        + """
        const sign = async (text) => [...new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)))]
            .map((byte) => byte.toString(16).padStart(2, "0")).join("");
        const load = async (n) => show(await get(`/api/list?p=${n}&sign=${await sign(String(n))}`));"""
        + TURN,
    )


def scrambled_answers_and_rows_that_are_no_links(board):
    board.routes["/api/list"] = lambda asked: Reply(
        json.dumps(board.page(query_of(asked)["p"]))[::-1], content_type="text/plain"
    )
    board.routes["/"] = shell(
        LIST + NEXT,
        """
        const load = (n) => fetch("/api/list?p=" + n).then((r) => r.text()).then((text) => list.replaceChildren(
            ...JSON.parse([...text].reverse().join("")).map((each) => Object.assign(document.createElement("li"), {
                innerHTML: `${each.title} <span>${each.day}</span>`, onclick() { location.assign(`/n/${each.id}.html`); }}))));"""
        + TURN,
    )


def postbacks(board, pager="words"):
    """ASP.NET's way, in which each answer holds the state that the next request must carry."""

    def front(asked):
        form, number = asked.form(), 1
        if asked.method == "POST":
            shown = int(form["__VIEWSTATE"].removeprefix("state+/"))
            number = (
                int(form["__EVENTARGUMENT"].removeprefix("Page$")) if form["__EVENTARGUMENT"] else shown + 1
            )
        call = "<a href=\"javascript:__doPostBack('grid',{})\">{}</a>".format
        numbers = (
            call(escape(f"'Page${n}'"), n) if n != number else f"<b>{n}</b>"
            for n in range(1, board.pages + 1)
        )
        controls = call("''", "下一页") * (number < board.pages) if pager == "words" else " ".join(numbers)
        hidden = "".join(
            f'<input type="hidden" name="__{name}" value="{value}">'
            for name, value in (("VIEWSTATE", f"state+/{number}"), ("EVENTTARGET", ""), ("EVENTARGUMENT", ""))
        )
        return shell(
            f'<form method="post" action="/">{hidden}<ul>{board.rows(number)}</ul><div>{controls}</div></form>'
        )

    board.routes["/"] = front


def records_in_cdata_after_an_island(board):
    def records(start, end):
        rows = "".join(f"<record><![CDATA[{row}]]></record>" for row in board.row_list()[start - 1 : end])
        return f"<datastore><recordset>{rows}</recordset></datastore>"

    def answer(asked):
        start, end = (int(query_of(asked)[key]) for key in ("start", "end"))
        return Reply(records(start, end), content_type="text/xml; charset=utf-8")

    board.routes["/api/list"] = answer
    board.routes["/unit.js"] = script(
        """let page = 1; const show = (xml) => { list.innerHTML = [...xml.matchAll(/CDATA\\[(.*?)\\]\\]>/g)].map((m) => m[1]).join(""); };
        show(island.textContent);
        document.write('<div class="pager"><a href="javascript:" id="more">下一页</a></div>');
        more.onclick = () => page * 5 < total && fetch(`/api/list?start=${page * 5 + 1}&end=${Math.min(total, ++page * 5)}`)
            .then((answer) => answer.text()).then(show);"""
    )
    board.routes["/"] = lambda _: shell(
        f'<ul id="list"></ul><script id="island" type="text/xml">{records(1, SIZE)}</script>'
        f'<script>const total = {len(board.notices)};</script><script src="/unit.js"></script>'
    )


def cards_that_say_read_more(board):
    def cards(number):
        return "".join(
            f"<article><h3>{each['title']}</h3><time>{each['day']}</time><p>{'Masters are to keep clear. ' * 3}</p>"
            f'<a href="/n/{each["id"]}.html">Read more</a></article>'
            for each in board.page(number)
        )

    board.routes["/api/list"] = lambda asked: cards(query_of(asked)["paged"]) or " "
    board.routes["/"] = lambda _: shell(
        f'<h1>News</h1><div id="cards">{cards(1)}</div><button id="more">Load more</button>',
        """let page = 1; more.onclick = () => fetch("/api/list?paged=" + ++page).then((answer) => answer.text())
            .then((markup) => cards.insertAdjacentHTML("beforeend", markup));""",
    )


def a_bare_box_beside_its_script(board):
    _api(board)
    board.routes["/unit.js"] = script(
        f"""u.innerHTML = '{LIST}{NEXT}'; {SHOW}
        const load = (n) => get("/api/list?p=" + n).then((found) => show(found.data.rows)); {TURN}"""
    )
    board.routes["/"] = shell(
        '<p>当前位置：<a href="/">首页</a> 通知公告栏目的全部信息</p><div id="u"></div><script src="/unit.js"></script>'
    )


LEARNABLE = [
    next_button,
    page_numbers_and_a_form_body,
    load_more_by_offset,
    scrolling_by_cursor,
    html_fragments_and_a_drop_down,
    jsonp,
    xml_records,
    first_page_in_the_markup,
    paging_within_one_file,
    rows_that_open_a_window,
    served_rows_that_are_no_links,
    a_session_and_a_token,
    a_module_and_a_cookie_that_it_sets,
    a_query_form,
    a_frame_that_needs_its_page,
    an_app_on_hash_routes,
    an_app_on_history_routes,
    rows_that_open_a_dialog,
    records_in_cdata_after_an_island,
    cards_that_say_read_more,
    a_bare_box_beside_its_script,
]

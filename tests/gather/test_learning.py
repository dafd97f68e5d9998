import pytest

from tests.gather import mechanics
from tests.support.boards import SHOW, SIZE, as_json, gaps, methods, query_of, script, shell, word_of
from tests.support.files import pdf
from tests.support.members import PASSWORD, Members
from tests.support.sites import Reply

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("chromium")]


@pytest.mark.parametrize("set_up", mechanics.LEARNABLE, ids=lambda each: each.__name__)
def test_a_list_is_learned_once_and_replayed(harbour, board, later, browser_starts, set_up):
    set_up(board)
    summary = harbour.run(board.url)
    assert (board.missing(harbour), methods(summary), gaps(summary)) == ([], ["learned"], [])
    assert not board.asked("/api/purge")

    browser_starts.clear(), board.site.requests.clear()
    later(2)
    assert len(board.asked("/api/list")) <= 1
    board.publish(SIZE + 2)
    [site] = later(2, refresh=True).sites
    assert (board.missing(harbour), browser_starts, site.gaps) == ([], [], [])
    assert (site.items, site.fetched, site.kept, site.newest) == (24, 24, 24, board.notices[0]["day"])


@pytest.mark.parametrize(
    "set_up", [mechanics.signed_requests, mechanics.scrambled_answers_and_rows_that_are_no_links]
)
def test_with_no_recipe_the_browser_walks_until_a_page_of_known_items(harbour, board, later, set_up):
    set_up(board)
    summary = harbour.run(board.url)
    assert (board.missing(harbour), methods(summary), gaps(summary)) == ([], ["browser"], [])
    board.publish(2), board.site.requests.clear()
    assert later(2).sites[0].items == 19
    assert board.missing(harbour) == [] and len(board.asked("/api/list")) == 2


def test_a_broken_recipe_is_learned_again_in_the_same_run(harbour, board, later):
    mechanics.next_button(board)
    harbour.run(board.url)
    board.routes["/api/v2"] = board.routes.pop("/api/list")
    board.routes["/"] = board.routes["/"].replace("/api/list", "/api/v2")
    board.publish(1)
    summary = later(2)
    assert (board.missing(harbour), methods(summary), gaps(summary)) == ([], ["learned"], [])


def test_an_outage_leaves_the_recipe_and_is_named(harbour, board, later):
    mechanics.next_button(board)
    harbour.run(board.url)
    api, board.routes["/api/list"] = board.routes["/api/list"], Reply(status=502)
    assert any("502" in gap and "recipe failed" in gap for gap in gaps(later(2)))
    board.routes["/api/list"] = api
    board.publish(1)
    assert gaps(later(2)) == board.missing(harbour) == []


def test_an_apps_articles_have_addresses_dates_and_attachments(harbour, board):
    mechanics.an_app_on_hash_routes(board)
    for notice in board.notices[2::7]:
        notice["files"] = [{"name": "泊位费率表.pdf", "key": f"f{notice['id']}"}]
        board.routes[f"/store/f{notice['id']}"] = Reply(
            pdf(f"Tariff file{notice['id']}"), content_type="application/pdf"
        )
    assert gaps(harbour.run(board.url)) == []
    last = board.notices[-1]
    [hit] = harbour.search("ports", word_of(last["id"]), limit=1).hits
    assert (hit.url, hit.title, hit.date) == (
        f"{board.url}/#!/notice/{last['id']}",
        last["title"],
        last["day"],
    )
    [file] = harbour.search("ports", f"file{last['id']}", limit=1).hits
    assert (file.title, file.date, file.parent) == (
        "泊位费率表",
        last["day"],
        {"url": hit.url, "title": hit.title},
    )
    assert harbour.outcome(hit.url) == "kept" and harbour.remove("ports", hit.url) == 1


def test_a_table_that_a_script_pages_is_one_document_and_stays_fresh(harbour, board, later):
    berths = dict.fromkeys(range(12), "3号泊位")

    def rows(asked):
        start = SIZE * (int(query_of(asked)["p"]) - 1)
        return as_json([[f"ship{n}x", f"0{n}E", berth] for n, berth in berths.items()][start : start + SIZE])

    board.routes["/api/list"] = rows
    board.routes["/"] = shell(
        '<table><thead><tr><th>船名<th>航次<th>泊位</thead><tbody id="list"></tbody></table>'
        + mechanics.NEXT,
        """
        const load = (n) => fetch("/api/list?p=" + n).then((r) => r.json()).then((rows) => {
            list.innerHTML = rows.map((row) => `<tr><td>${row.join("<td>")}`).join(""); });"""
        + mechanics.TURN,
    )
    assert gaps(harbour.run(board.url)) == []
    assert harbour.found("ship0x ship11x") == ["/"]
    berths[11] = "煤炭泊位"
    later(2)
    assert harbour.found("煤炭") == ["/"]


def test_each_year_of_a_drop_down_is_walked(harbour, board):
    def answer(asked):
        return as_json(board.notices[:8] if query_of(asked)["year"] == "2022" else board.notices[8:])

    board.routes["/api/list"] = answer
    board.routes["/"] = shell(
        '<select id="year"><option>2022<option>2021</select>' + mechanics.LIST,
        SHOW
        + "year.onchange = () => get('/api/list?year=' + year.value).then((rows) => show(rows)); year.onchange();",
    )
    harbour.run(board.url)
    assert board.missing(harbour) == []


def test_an_apps_routes_are_found_though_its_menu_is_never_pressed(harbour, board):
    mechanics.an_app_on_hash_routes(board)
    app = board.routes["/app.js"].body.replace(
        "if (!id) return list(1);",
        """
        const routes = [{path: "/home"}, {path: "/notices"}, {path: "/logout"}];
        if (!location.hash) history.replaceState(0, "", "#!/home");
        if (location.hash === "#!/home") return app.innerHTML = `<nav><button onclick="fetch('/pressed')">通知公告</button></nav><p>欢迎来到东港集团。</p>`;
        if (!id) return list(1);""",
    )
    board.routes["/app.js"] = script(app)
    harbour.run(board.url)
    assert board.missing(harbour) == board.asked("/pressed") == []


def test_controls_that_are_not_recognised_are_named_and_left_alone(harbour, board):
    mechanics.next_button(board)
    labels = ("确认订舱", "下一步", "Continue", "全部删除", "航行警告")
    buttons = "".join(
        f"<button onclick=\"fetch('/pressed', {{method: 'POST'}})\">{label}</button>" for label in labels
    )
    wizard = '<form method="post" action="/pressed"><input name="mail"><button>Next</button></form>'
    board.routes["/"] = board.routes["/"].replace("</main>", f"{buttons}{wizard}</main>")
    [gap] = gaps(harbour.run(board.url))
    assert all(label in gap for label in labels) and board.asked("/pressed") == board.missing(harbour) == []


def test_a_press_cannot_send_what_would_act(harbour, board):
    mechanics.next_button(board)
    acts = "fetch('/api/item/1', {method: 'DELETE'}); fetch('/api/logout'); if (confirm('?')) fetch('/api/sure');"
    board.routes["/"] = board.routes["/"].replace("() => load(++at)", f"() => {{ {acts} load(++at); }}")
    harbour.run(board.url)
    assert board.missing(harbour) == [] and {path.partition("?")[0] for path in board.asked("/api")} == {
        "/api/list"
    }


def test_exploring_obeys_robots_txt_and_pacing(harbour, board):
    mechanics.next_button(board)
    board.site.pages["/robots.txt"] = "User-agent: *\nDisallow: /api/"
    [gap] = gaps(harbour.run(board.url))
    assert "robots.txt" in gap and "/api/list" in gap and not board.asked("/api")
    del board.site.pages["/robots.txt"], board.notices[7:]
    board.site.requests.clear()
    harbour.run(board.url, name="paced", crawl={"delay": 0.15})
    assert len(harbour.kept("paced")) > 7 and min(board.site.gaps) > 0.1


def test_a_challenge_is_not_passed(harbour, board):
    challenge = '<div id="app"></div><script>document.cookie = ["pass", 6 * 7].join("="); location["rel" + "oad"](); app.innerHTML = ""</script>'
    board.routes["/closed"] = lambda asked: "<p>secret</p>" if asked.cookies.get("pass") else challenge
    harbour.run(f"{board.url}/closed", f"{board.url}/about")
    assert harbour.outcome(f"{board.url}/closed") == "blocked"
    assert not any(each.cookies for each in board.site.requests)


def test_nothing_is_explored_while_signed_in_unless_the_owner_says_so(
    harbour, serve, board, browser_starts, monkeypatch
):
    monkeypatch.setenv("PORT_PASSWORD", PASSWORD)
    members = Members(serve)
    mechanics.next_button(board)
    guarded = members.site.pages.get("*")
    members.site.pages["/board"] = board.routes["/"]
    members.site.pages["*"] = lambda asked: (
        board.site.answer(asked) if asked.path.startswith(("/api", "/n/")) else guarded and guarded(asked)
    )
    seeds, logins = (members.url, f"{members.url}/board"), [members.login()]
    [gap] = gaps(harbour.run(*seeds, logins=logins))
    assert "explore_signed_in" in gap and not browser_starts
    harbour.run(*seeds, logins=logins, crawl={"explore_signed_in": True})
    assert board.missing(harbour) == []


def test_a_sites_budget_is_named_and_the_next_run_goes_on(harbour, board):
    for name in "abc":
        board.routes[f"/{name}"] = shell(
            '<div id="content"></div>',
            f"fetch('/text/{name}').then((r) => r.text()).then((t) => content.innerHTML = t)",
        )
        board.routes[f"/text/{name}"] = f"<p>今日潮汐预报，请各船注意。 tide{name}x</p>"
    [gap] = gaps(harbour.run(*(f"{board.url}/{name}" for name in "abc"), crawl={"max_browser_pages": 2}))
    assert "max_browser_pages" in gap and len(harbour.found("潮汐", fold=False)) == 2
    assert gaps(harbour.crawl("ports")) == [] and len(harbour.found("潮汐", fold=False)) == 3

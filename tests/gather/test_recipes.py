import json
import tomllib

import pytest

from longline.errors import SettingsError
from tests.gather import mechanics
from tests.support.boards import SIZE, Board, as_json, gaps, methods, query_of, shell, word_of
from tests.support.sites import Reply

pytestmark = pytest.mark.usefixtures("core_install")


def recipe_for(board, **more):
    mechanics.next_button(board)
    keys = {"items": "data.rows", "link": "/n/{id}.html", "date": "day", "total": "data.total"}
    return {"page": f"{board.url}/", "url": "/api/list?p={page}", **keys, **more}


def test_a_written_recipe_needs_no_browser_and_stops_at_known_items(harbour, board, later):
    summary = harbour.run(board.url, lists=[recipe_for(board)])
    [site] = summary.sites
    assert (board.missing(harbour), methods(summary), site.gaps) == ([], ["written"], [])
    assert (site.pages, site.items, site.fetched, site.kept, site.newest) == (
        4,
        17,
        17,
        17,
        board.notices[0]["day"],
    )
    board.site.requests.clear(), later(2)
    assert board.asked("/api") == ["/api/list?p=1"]
    board.publish(SIZE + 1), board.site.requests.clear(), later(2)
    assert board.missing(harbour) == [] and len(board.asked("/api")) == 3


def test_a_token_is_read_again_when_another_visit_has_replaced_its_session(harbour, board):
    recipe = recipe_for(board, headers={"X-CSRF-Token": "{input:csrf-token}"})
    del recipe["items"], recipe["total"]  # this board answers with a bare list
    mechanics.a_session_and_a_token(board)
    answer, refusals = board.routes["/api/list"], [Reply(status=403)]
    board.routes["/api/list"] = lambda asked: refusals.pop() if refusals else answer(asked)
    summary = harbour.run(lists=[recipe])
    assert (gaps(summary), refusals, board.missing(harbour)) == ([], [], [])


def test_a_topic_may_have_only_a_recipe(harbour, board):
    recipe = recipe_for(board, url=f"{board.url}/api/list?p={{page}}", link=f"{board.url}/n/{{id}}.html")
    harbour.run(lists=[{key: value for key, value in recipe.items() if key != "page"}])
    assert board.missing(harbour) == []


def test_a_walk_that_is_cut_short_goes_on_though_the_list_has_moved(harbour, serve, later):
    board = Board(serve, 40)
    harbour.write(board.url, lists=[recipe_for(board)])
    assert any("not been walked to its end" in gap for gap in gaps(harbour.crawl("ports", max_pages=12)))
    board.publish(2 * SIZE)
    assert gaps(later(2)) == board.missing(harbour) == []


def test_a_list_with_its_news_at_the_end_is_kept_fresh(harbour, board, later):
    board.notices.reverse()
    harbour.run(board.url, lists=[recipe_for(board)])
    board.notices += [{"id": n, "title": f"第{n}号新通告", "day": board.notices[-1]["day"]} for n in range(6)]
    later(2)
    assert board.missing(harbour) == []


@pytest.mark.parametrize("end", ["404", "500", "null", "last page", "first page"])
def test_a_list_ends_however_its_site_says_so(harbour, board, end):
    def answer(asked):
        rows = board.page(query_of(asked)["p"]) or {
            "last page": board.page(4),
            "first page": board.page(1),
        }.get(end)
        return (
            as_json({"data": rows and {"rows": rows}})
            if rows or not end.isdigit()
            else Reply(status=int(end))
        )

    recipe = recipe_for(board)
    board.routes["/api/list"] = answer
    assert gaps(harbour.run(board.url, lists=[recipe])) == board.missing(harbour) == []
    assert len(board.asked("/api")) == 5


@pytest.mark.parametrize("reply", [Reply(status=403), as_json({"code": 429}), "<p>请稍后再试</p>"])
def test_a_page_that_fails_midway_is_named_and_tried_again(harbour, board, reply):
    recipe, api = recipe_for(board), board.routes["/api/list"]
    board.routes["/api/list"] = lambda asked: reply if query_of(asked)["p"] == "3" else api(asked)
    [gap] = gaps(harbour.run(board.url, lists=[recipe]))
    assert "[[lists]] entry failed" in gap and len(board.missing(harbour)) == 7
    board.routes["/api/list"] = api
    assert gaps(harbour.crawl("ports")) == board.missing(harbour) == []


def test_a_list_that_gives_fewer_items_than_it_counts_is_named(harbour, board):
    [gap] = gaps(harbour.run(board.url, lists=[recipe_for(board, url="/api/list?p=1")]))
    assert "counts 17 items, but gave 5" in gap


def test_articles_come_from_their_own_request_and_may_be_withdrawn(harbour, board, later):
    article = {"url": "/api/detail?id={id}", "title": "title", "date": "day", "text": "body"}
    recipe = recipe_for(board, link="#/notice/{id}", article=article)
    board.routes["/api/detail"] = lambda asked: (
        as_json(found) if (found := board.notice(query_of(asked)["id"])) else Reply(status=404)
    )
    harbour.run(board.url, lists=[recipe])
    gone = board.notices.pop()
    assert harbour.found(word_of(gone["id"])) == [f"/#/notice/{gone['id']}"] and board.missing(harbour) == []
    later(1, refresh=True), later(1, refresh=True)
    assert harbour.found(word_of(gone["id"])) == []
    assert not harbour.reindex("ports").failures and board.missing(harbour) == []


def test_articles_may_be_in_the_list_itself_and_removed_for_good(harbour, board):
    recipe = recipe_for(board, items=".", link="#item={id}", article={"text": "body"})
    board.routes["/api/list"] = lambda asked: as_json(
        [board.notice(each["id"]) for each in board.page(query_of(asked)["p"])]
    )
    harbour.run(board.url, lists=[recipe])
    assert board.missing(harbour) == []
    first = board.notices[0]["id"]
    harbour.remove("ports", f"{board.url}/#item={first}"), harbour.crawl("ports", refresh=True)
    assert board.missing(harbour) == [first] and not harbour.is_on_disk(word_of(first))


def test_values_stay_values_in_a_request(harbour, board):
    board.notices[0]["code"] = code = 'a"&b=c/港'
    article = {"url": "/api/detail?code={code}", "body": '{"code": "{code}"}', "text": "body"}
    recipe = recipe_for(board, link="#/notice/{id}", article=article)
    board.routes["/api/detail"] = as_json({"body": "正文"})
    harbour.run(board.url, lists=[recipe])
    asked = next(each for each in board.site.requests if "%22" in each.path)
    assert query_of(asked) == json.loads(asked.body) == {"code": code}


def test_taking_a_recipe_out_forgets_its_list_and_keeps_its_notices(harbour, board):
    harbour.run(board.url, lists=[recipe_for(board)])
    summary = harbour.run(board.url)
    assert methods(summary) == board.missing(harbour) == [] and "feed" not in summary.totals
    assert "longline[all]" in gaps(summary)[0]


@pytest.mark.parametrize("pager", ["words", "numbers"])
def test_postbacks_are_followed_without_a_browser(harbour, board, later, pager):
    mechanics.postbacks(board, pager)
    summary = harbour.run(board.url)
    assert (board.missing(harbour), methods(summary), gaps(summary)) == ([], ["learned"], [])
    board.site.requests.clear(), later(2)
    assert [each.method for each in board.site.requests if each.path == "/"] == ["GET", "GET"]
    board.publish(SIZE + 1), later(2)
    assert board.missing(harbour) == []


def test_the_command_shows_recipes_to_copy_and_tries_written_ones(harbour, board):
    mechanics.postbacks(board)
    harbour.run(board.url)
    shown = harbour.command("lists", "ports").stdout
    assert tomllib.loads(shown[shown.index("[[lists]]") :]) == {
        "lists": [{"page": f"{board.url}/", "postback": True}]
    }
    assert harbour.json("status", "ports")["sites"][0]["items"] == 17
    harbour.write(board.url, lists=[recipe_for(board, items="data.list")])
    tried = harbour.command("lists", "ports", "--try")
    assert (
        tried.returncode == 1
        and "nothing at 'data.list'" in tried.stderr
        and "data.rows.0.title" in tried.stdout
    )


def test_a_preview_shows_two_pages_and_stores_nothing(harbour, board):
    harbour.write(board.url)
    preview = harbour.preview_list("ports", recipe_for(board))
    assert (preview.counts, preview.total, preview.problem, preview.warnings) == ([5, 5], 17, None, [])
    assert (
        preview.pages[1][0].title == board.notices[SIZE]["title"] and harbour.status("ports").outcomes == {}
    )


def test_rows_of_html_are_read_by_a_selector(harbour, board):
    board.routes["/"] = shell("<p>通知公告</p>")
    row = "<tr onclick=\"show('x', {id})\"><td>{title}</td><td>{day}</td></tr>"
    board.routes["/rows"] = lambda asked: (
        "".join(row.format(**each) for each in board.page(query_of(asked)["p"])) or " "
    )
    recipe = {
        "page": board.url,
        "url": "/rows?p={page}",
        "items": "tr",
        "link": "/n/{@onclick#2}.html",
        "title": "td",
        "date": "td:2",
    }
    assert harbour.run(board.url, lists=[recipe]).sites[0].newest == board.notices[0]["day"]
    assert board.missing(harbour) == []


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ({"url": "/api"}, "give `page`"),
        ({"url": "api/list"}, "starts with http"),
        ({"url": "http://port.example/api?p={pgae}"}, "{pgae}"),
        ({"url": "http://port.example/api?after={cursor}"}, "both or neither"),
        ({"page": "port.example", "headers": {"X-A": "b\r\nHost: c"}}, "one line of ASCII"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(harbour, recipe, cause):
    harbour.write(lists=[recipe])
    with pytest.raises(SettingsError) as caught:
        harbour.crawl("ports")
    assert cause in str(caught.value)

import io

import pytest
from warcio import ArchiveIterator

from longline.errors import SeedError
from tests.support.boards import gaps, shell
from tests.support.files import picture
from tests.support.sites import Reply, page

CHAPTERS = [
    "外国籍船舶进出港口，应当申请引航。",
    "引航员登轮前，船舶应当备妥软梯。",
    "违反本规定的，责令改正。",
]
TABLE = "<title>集装箱船期表</title><table><tr><th>船名<th>航次<th>泊位<tr><td>远帆七号<td>071E<td>{}</table>"


def notice(title, body):
    return f"<title>{title}</title><h1>{title}</h1><p>发布时间：2024-03-05</p><div>{body}</div>"


def in_parts(paths, titles=("引航管理规定",) * 3, pager="numbers"):
    def controls(at):
        if pager == "numbers":
            return " ".join(f'<a href="{path}">{n}</a>' for n, path in enumerate(paths, 1))
        return "".join(f'<a href="{path}">下一页</a>' for path in paths[at + 1 : at + 2])

    return {
        path: notice(titles[at], f"<p>{CHAPTERS[at]}</p><div>{controls(at)}</div>")
        for at, path in enumerate(paths)
    }


@pytest.mark.parametrize("pager", ["numbers", "next"])
@pytest.mark.parametrize(
    "paths",
    [
        ("/a7.html", "/a7_2.html", "/a7_3.html"),
        ("/a?id=7", "/a?id=7&page=2", "/a?id=7&page=3"),
        ("/a/", "/a/2/", "/a/3/"),
    ],
)
def test_numbered_parts_under_one_title_are_one_document(harbour, serve, paths, pager):
    titles = ("引航管理规定", "引航管理规定（2）", "引航管理规定_第3页")
    site = serve({"/": page("首页", "规定", [paths[0]]), **in_parts(paths, titles, pager)})
    harbour.run(site.url)
    assert harbour.kept() == ["/", paths[0]] and harbour.found("外国籍 软梯 责令") == [paths[0]]
    assert harbour.outcome(site.url + paths[2]) == "part" and sorted(site.fetched) == sorted(["/", *paths])


def test_parts_that_were_met_first_join_their_article_and_survive_a_reindex(harbour, serve):
    paths = ["/a7.html", "/a7_2.html", "/a7_3.html"]
    site = serve({"/": page("首页", "规定", paths[::-1]), **in_parts(paths)})
    harbour.run(site.url, crawl={"connections": 1})
    harbour.reindex("ports")
    assert harbour.found("软梯") == harbour.found("责令") == ["/a7.html"]
    harbour.export("ports", exported := io.BytesIO(), "warc")
    urls = [
        record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(io.BytesIO(exported.getvalue()))
    ]
    assert {site.url + path for path in paths} <= set(urls)


def test_chapters_with_titles_of_their_own_stay_separate(harbour, serve):
    paths = ["/book.html", "/book_2.html", "/book_3.html"]
    site = serve(in_parts(paths, ("总则", "登轮", "罚则"), "next"))
    harbour.run(site.url + paths[0])
    assert harbour.kept() == paths


def test_a_table_in_a_frame_belongs_to_the_page_that_shows_it(harbour, serve, later):
    front = Reply(shell('<h1>船期查询</h1><iframe src="/table.jsp"></iframe>'), headers={"ETag": '"1"'})
    site = serve({"/": front, "/table.jsp": TABLE.format("3号泊位")})
    harbour.run(site.url)
    assert harbour.found("远帆七号") == harbour.found("集装箱船期表") == ["/"]
    site.pages["/table.jsp"] = TABLE.format("煤炭泊位")
    later(2)
    assert harbour.found("煤炭") == ["/"] and not site.requests[-2].headers["If-None-Match"]
    site.pages["/table.jsp"] = Reply(status=502)
    with pytest.raises(SeedError, match="a part of it"):
        later(2)
    assert harbour.found("煤炭") == ["/"]


def test_a_frame_becomes_a_page_again_when_its_page_drops_it(harbour, serve, later):
    site = serve(
        {
            "/": shell('<h1>船期查询</h1><iframe src="/table.jsp"></iframe>'),
            "/table.jsp": TABLE.format("3号泊位"),
        }
    )
    harbour.run(site.url)
    site.pages["/"] = shell('<h1>船期查询</h1><p>船期表已另开一页。</p><a href="/table.jsp">船期表</a>')
    later(2)
    assert harbour.found("远帆七号") == ["/table.jsp"]


def test_a_frame_that_every_page_shows_is_soon_left_alone(harbour, serve):
    pages = {
        f"/n/{n}": notice(f"第{n}号通告", f'<p>第{n}号泊位封航。</p><iframe src="/weather"></iframe>')
        for n in range(12)
    }
    site = serve({"/": page("首页", "通告", list(pages)), "/weather": "<p>晴</p>", **pages})
    harbour.run(site.url, crawl={"connections": 1, "delay": 0.05})
    assert site.fetched.count("/weather") <= 6


@pytest.mark.parametrize("method", ["post", "get"])
def test_a_query_form_is_sent_with_its_default_values(harbour, serve, method):
    form = f'<form method="{method}"><input name="day" value="2024-03-05"><select name="kind"><option>散货</select><input type="submit" value="查询"></form>'
    answer = lambda asked: form + TABLE.format("3号泊位") * ("2024-03-05" in asked.path + asked.body.decode())  # noqa: E731
    site = serve({"*": lambda asked: f"<title>散货船期</title>{answer(asked)}"})
    harbour.run(f"{site.url}/plan")
    assert harbour.found("远帆七号") == ["/plan"] and len(site.fetched) == 2


@pytest.mark.parametrize(
    "controls",
    [
        '<input name="keyword"><button>查询</button>',
        '<input name="x"><button>搜索</button>',
        '<input name="bill" value="1"><button>提交</button>',
        '<input name="bill" value="1"><input name="captcha"><button>查询</button>',
        '<input name="who" value="a"><input name="secret" type="password"><button>查询</button>',
    ],
)
def test_other_forms_are_never_sent(harbour, serve, controls):
    site = serve({"*": f'<title>服务</title><form method="post">{controls}</form>'})
    harbour.run(site.url)
    assert site.fetched == ["/"]


@pytest.fixture
def pictured(serve):
    scan = Reply(picture("PORT CLOSED TODAY", "PNG"), content_type="image/png")
    body = '<p><img src="/icon.png" width="16" height="16"><img src="/upload/1.png"></p>'
    illustrated = notice(
        "图文", "<p>" + "码头今日举行消防演练，各部门按预案有序疏散。" * 9 + '</p><img src="/upload/2.png">'
    )
    return serve(
        {
            "/": page("首页", "通告", ["/a", "/b"]),
            "/a": notice("临时管制通告", body),
            "/b": illustrated,
            "/upload/1.png": scan,
        }
    )


def test_a_notice_that_is_only_a_picture_is_named_without_ocr_and_read_with_it(
    harbour, pictured, monkeypatch
):
    with monkeypatch.context() as without:
        without.setattr("longline.extract.ocr.is_available", lambda: False)
        [gap] = gaps(harbour.run(pictured.url))
    assert gap.startswith(f"{pictured.url}/a:") and "longline[all]" in gap
    assert gaps(harbour.crawl("ports")) == [] and harbour.found("closed") == ["/a"]
    assert [path for path in pictured.fetched if path.endswith(".png")] == ["/upload/1.png"]

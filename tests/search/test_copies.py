import pytest

from longline.digest import digest_document
from longline.model import Document
from longline.settings.topic import TopicSettings
from longline.text.duplicates import are_copies
from tests.support.prose import prose
from tests.support.sites import page

NOTICE = (
    "因大风影响，北港区3号泊位自今日十八时起暂停作业，船舶请到锚地避风，恢复时间另行通知，请各单位互相转告。"
)
ARTICLE = " ".join(prose("port", n, words=9) for n in range(40))


def sketch_of(title="封航通知", text=NOTICE, date=None):
    return digest_document(
        Document(title=title, text=text, date=date), "http://port.example/", TopicSettings()
    ).sketch


@pytest.mark.parametrize(
    ("change", "is_copy"),
    [
        ({"title": "转发：封航通知"}, True),
        ({"text": NOTICE.replace("，", ", ").replace("风", "風")}, True),
        ({"text": f"来源：海事局 浏览：315\n\n{NOTICE}\n\n欢迎关注本站"}, True),
        ({"text": NOTICE.replace("3号", "4号")}, False),
        ({"text": NOTICE.replace("十八时", "二十时")}, False),
        ({"text": NOTICE.replace("北港区", "南港区")}, False),
        ({"date": "2024-03-05"}, False),
        ({"title": "复航通知"}, False),
    ],
)
def test_notices(change, is_copy):
    assert are_copies(sketch_of(), sketch_of(**change)) is is_copy


def test_a_spelled_out_day_is_a_figure():
    assert not are_copies(
        sketch_of(text=f"{ARTICLE} Closed on Monday."), sketch_of(text=f"{ARTICLE} Closed on Friday.")
    )


def test_long_notices_from_one_template_are_not_copies():
    assert not are_copies(
        sketch_of(text=f"北港区今日封航。{ARTICLE}"), sketch_of(text=f"南港区今日复航。{ARTICLE}")
    )


def test_a_lightly_edited_article_is_folded_until_asked_for(harbour, serve):
    pages = {
        "/a": page("Quay", ARTICLE),
        "/b": page("Quay", ARTICLE.replace(prose("port", 7, words=9), "Edited.")),
    }
    pages["/c"] = page("Quay", ARTICLE + " It cost 9 million.")
    harbour.run(serve({"/": page("Index", "", list(pages)), **pages}).url)
    results = harbour.search("ports", "quay")
    assert (results.total, sorted(hit.similar for hit in results.hits)) == (2, [0, 1])
    assert len(harbour.found("quay", fold=False)) == 3


@pytest.mark.parametrize(
    ("title", "opening"),
    [
        ("行政处罚决定书", "经查，{}违反规定。"),
        ("检查情况", "被检查单位：{}\n\n"),
        ("检查情况", "本次检查了{}有限公司的码头。"),
        ("Inspection report", "Vessel: {}\n\n"),
    ],
)
def test_papers_from_one_template_that_name_different_parties_are_not_copies(title, opening):
    one, other, again = (
        sketch_of(title, opening.format(name) + ARTICLE) for name in ("远帆", "海燕", "远帆")
    )
    assert are_copies(one, again) and not are_copies(one, other)


def folded_paths(harbour, site, query):
    return sorted(
        hit.url.removeprefix(site.url) for hit in harbour.search("ports", query).hits if not hit.partial
    )


@pytest.mark.parametrize("link", ['<a href="/f.pdf?{0}">{0}评标报告</a>', '<a href="/{0}.pdf">附件下载</a>'])
def test_notices_with_different_attachments_are_not_copies(harbour, serve, link):
    notices = {
        f"/{path}": page("中标结果公示", f"{NOTICE}</p><p>{link.format(name)}")
        for path, name in (("a", "bollards"), ("b", "lights"))
    }
    site = serve({"/": page("首页", links=list(notices)), **notices})
    harbour.run(site.url)
    assert folded_paths(harbour, site, "锚地避风") == ["/a", "/b"]


@pytest.mark.parametrize(
    ("variant", "head"),
    [("/m/a.html", ""), ("/a.html?print=1", ""), ("/s/7", '<link rel="canonical" href="/notices/a.html">')],
)
def test_the_main_page_leads_its_versions_for_phones_and_printing(harbour, serve, variant, head):
    site = serve(
        {
            variant: page("封航通知", NOTICE, {"/notices/a.html": "电脑版"}, head),
            "/notices/a.html": page("封航通知（全文）", NOTICE),
        }
    )
    harbour.run(site.url + variant)
    assert folded_paths(harbour, site, "锚地避风") == ["/notices/a.html"]

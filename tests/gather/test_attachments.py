import pytest

from tests.support.files import pdf, zipped
from tests.support.sites import Reply, page, redirect

NOTICE = "关于调整堆存费标准的公告"
TEXT = "Storage is free for four days"


def notice(link, menu=""):
    return f"<title>{NOTICE}</title><nav>{menu}</nav><h1>{NOTICE}</h1><p>发布时间：2024-03-05</p><p>详见附件。</p><p>{link}</p>"


def as_pdf(title="", **headers):
    return Reply(pdf(TEXT, title=title), content_type="application/pdf", headers=headers)


def the_file(harbour):
    [hit] = harbour.search("ports", "storage").hits
    return hit


@pytest.mark.parametrize(
    ("path", "label", "own", "title"),
    [
        ("/f/P020240305.pdf", "附件1", "", NOTICE),
        ("/f/a81f.pdf", "点击下载", "", NOTICE),
        ("/f/duicun.pdf", "附件一.pdf", "Untitled", NOTICE),
        ("/down.jsp?id=3", "【下载】", "", NOTICE),
        ("/f/1.pdf", "附件2：堆存费率表.pdf (120KB)", "", "堆存费率表"),
        ("/f/%E8%B4%B9%E7%8E%87%E8%A1%A8.pdf", "附件", "", "费率表"),
        ("/f/1.pdf", "堆存费率表", "Minutes of the 2008 meeting", "堆存费率表"),
        ("/f/1.pdf", "附件1", "Minutes of the 2008 meeting", NOTICE),
        ("/f/1.pdf", "堆存费率表", "Free storage days", "Free storage days"),
    ],
)
def test_a_file_takes_its_notices_date_and_the_first_title_that_means_something(
    harbour, serve, path, label, own, title
):
    site = serve({"/a": notice(f'<a href="{path}">{label}</a>'), path: as_pdf(own)})
    harbour.run(f"{site.url}/a")
    parent = {"url": f"{site.url}/a", "title": NOTICE}
    assert (the_file(harbour).title, the_file(harbour).date, the_file(harbour).parent) == (
        title,
        "2024-03-05",
        parent,
    )
    harbour.reindex("ports")
    assert (
        harbour.json("search", "ports", "storage")["hits"][0]["parent"] == parent
        and the_file(harbour).title == title
    )


def test_a_file_in_a_menu_has_no_parent(harbour, serve):
    site = serve({"/a": notice("", '<a href="/guide.pdf">办事指南</a>'), "/guide.pdf": as_pdf()})
    harbour.run(f"{site.url}/a")
    assert the_file(harbour).parent is None and the_file(harbour).date != "2024-03-05"


def test_a_file_that_was_met_before_its_notice_gets_it_too(harbour, serve):
    site = serve(
        {"/": page("首页", "", head='<nav><a href="/f/1.pdf">下载</a></nav>'), "/f/1.pdf": as_pdf(ETag='"1"')}
    )
    harbour.run(site.url)
    site.pages["/a"] = notice('<embed src="/f/1.pdf">')
    harbour.run(site.url, f"{site.url}/a")
    assert (the_file(harbour).title, the_file(harbour).date) == (NOTICE, "2024-03-05")


def test_a_removed_notice_is_no_longer_named(harbour, serve):
    site = serve({"/a": notice('<a href="/f/1.pdf">费率表</a>'), "/f/1.pdf": as_pdf()})
    harbour.run(f"{site.url}/a")
    harbour.remove("ports", f"{site.url}/a")
    assert the_file(harbour).parent is None


@pytest.mark.parametrize("way", ["redirect", "archive"])
def test_the_parent_is_passed_on(harbour, serve, way):
    pages = {"/get": redirect("/f/1.pdf", 301), "/f/1.pdf": as_pdf()}
    pages |= (
        {"/get": Reply(zipped({"1.pdf": pdf(TEXT)}), content_type="application/zip")}
        if way == "archive"
        else {}
    )
    site = serve({"/a": notice('<a href="/get">附件</a>'), **pages})
    harbour.run(f"{site.url}/a")
    assert (the_file(harbour).parent["title"], the_file(harbour).date) == (NOTICE, "2024-03-05")


def test_a_referer_is_sent_within_a_site_and_to_no_other(harbour, serve):
    other = serve({"*": page("别处")}, hostname="localhost")
    links = f'<a href="/down?id=3">费率表</a> <a href="{other.url}/x">别处</a>'
    site = serve(
        {
            "/a?k=1": notice(links),
            "/down?id=3": lambda asked: (
                as_pdf() if asked.headers["Referer"] == f"{site.url}/a?k=1" else Reply(status=403)
            ),
        }
    )
    harbour.run(f"{site.url}/a?k=1", other.url)
    assert the_file(harbour).title == "费率表"
    assert "/x" in other.fetched and not any(
        site.host in (each.headers["Referer"] or "") for each in other.requests
    )

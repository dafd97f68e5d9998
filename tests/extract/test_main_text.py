import subprocess
import sys

import pytest

from longline.extract.html import read_html
from longline.model import PageKind, Response

SECTIONS = "Home About Terminals Services Shipping Careers Community Investors Media Safety Contact".split()
MENU = (
    "<nav><ul>"
    + "".join(f'<li><a href="/{n}">{name}</a>' for n, name in enumerate(SECTIONS * 3))
    + "</ul></nav>"
)
FOOTER = "<footer><p>Subscribe to our newsletter for the latest offers.</p><p>© 2026 Lanyu Port</p></footer>"
CHINESE_FOOTER = "<div><div>主办单位：蓝屿市交通局</div><div>版权所有：蓝屿港口集团 蓝ICP备000号</div></div>"
CHINESE_PROSE = "<p>四号泊位日前完成重载联调，岸线长四百二十米，可以靠泊二十万吨级的集装箱船。</p>"


def paragraph(n):
    return (
        f"<p>Berth {n} was dredged to fifteen metres in the spring, so that loaded ships can now come alongside "
        "at any state of the tide. The work took nine weeks, and the spoil was used to raise the sea wall.</p>"
    )


def page_of(markup):
    return read_html(Response("http://port.example/a", 200, (), markup.encode("utf-8-sig"), 1.8e9))


def read(markup):
    return page_of(markup).document


def site(title, content):
    return f"<title>{title} | Lanyu Port</title>{MENU}<div><h1>{title}</h1>{content}</div>{FOOTER}"


def test_every_post_of_a_thread_is_main_text():
    posts = "".join(
        f'<div class="forum-post message"><div class="user-info"><a href="/u{n}">skipper{n}</a><div>Posts: {n}1</div></div>'
        f'<div class="post-body message-content">{paragraph(n) * (1 if n else 4)}</div>'
        '<ul class="actions">'
        + "".join(f'<li><a href="/{each}">{each}</a>' for each in SECTIONS)
        + "</ul></div>"
        for n in range(5)
    )
    document = read(site("How deep are the berths now?", posts))
    assert all(f"Berth {n} was" in document.text for n in range(5))
    assert "newsletter" not in document.text and "newsletter" in document.rest
    assert "Careers" not in document.text


def test_short_lines_in_the_middle_of_an_article_stay():
    lines = "<p>Share this.</p><h2>Related</h2><ul><li>Tugs<li>Log in<li>9</ul><p>Advertisement</p>"
    text = read(
        site("Dredging is finished", f"<div>{paragraph(1) * 2}{lines}{paragraph(2)}{paragraph(3)}</div>")
    ).text
    assert "Share this.\n\nRelated\n\nTugs\n\nLog in\n\n9\n\nAdvertisement" in text


@pytest.mark.parametrize("introduction", ["", paragraph(1) * 3], ids=["alone", "under prose"])
def test_a_data_table_stays_whole(introduction):
    rows = "".join(f"<tr><td>Far Sail {n}<td>V{n % 7}<td>{n % 24}:00" for n in range(60))
    odd_rows = '<tr><td colspan=3>Cancelled<tr><td><a href="/s">Tern</a><td>-<td>-'
    table = f"<table><tr><th>Ship<th>Voyage<th>Due{rows}{odd_rows}</table>"
    text = read(site("Ship schedule", introduction + table)).text
    assert all(f"Far Sail {n}\t" in text for n in range(60))
    assert all(line in text for line in ("Ship\tVoyage\tDue", "Cancelled", "Tern\t-\t-"))


def test_a_short_notice_beside_other_headlines_is_the_text():
    others = "".join(f'<li><a href="/n{n}">Report {n} on the traffic through the port</a>' for n in range(20))
    markup = site("The main channel is closed today", "<p>No ship may enter before six.</p>")
    assert "No ship may enter before six." in read(markup.replace(FOOTER, f"<ul>{others}</ul>{FOOTER}")).text


def test_a_list_of_notices_keeps_every_entry():
    entries = "".join(
        f'<li><a href="/n{n}">Notice {n} to mariners about the channel</a> 2026-03-{n + 1:02}'
        for n in range(20)
    )
    page = page_of(site("Notices", f"<ul>{entries}</ul>"))
    assert page.kind is PageKind.LIST
    assert all(f"Notice {n} to" in page.document.text for n in range(20))


@pytest.mark.parametrize(
    ("body", "small_print"),
    [
        ("详见附件", "本站发布的资料仅供参考，如需转载请先取得书面许可。" * 8),
        (
            "See attached",
            "The contents of this website are for reference only, and may change without notice. " * 4,
        ),
    ],
)
def test_a_body_of_two_words_beats_a_long_disclaimer(body, small_print):
    document = read(f"<title>K7</title><div><h1>K7</h1><p>{body}</p></div><div>{small_print}</div>")
    assert (document.text, document.rest) == (f"K7\n\n{body}", small_print.strip())


@pytest.mark.parametrize(
    "line", ["主办单位：蓝屿引航协会", "本图版权所有：蓝屿引航协会", "Copyright 2026 引航协会"]
)
@pytest.mark.parametrize("after", ["", "<p>请于周五前报名。</p>"], ids=["last", "enclosed"])
@pytest.mark.parametrize("footer", ["", CHINESE_FOOTER], ids=["no footer", "footer"])
def test_a_line_of_the_body_that_reads_like_a_legal_notice_is_findable(line, after, footer):
    document = read(f"<h1>讲座通知</h1><div>{CHINESE_PROSE}<p>{line}</p>{after}</div>{footer}")
    assert line in (document.text if after else document.text + document.rest)
    assert not any(words in document.text + document.rest for words in ("交通局", "ICP"))


def test_short_lines_and_attachments_outside_the_text_are_findable():
    document = read(
        f'{MENU}<div>{CHINESE_PROSE * 3}<p><a href="/f.doc">申请表</a></p></div><aside><div>值班：老周</div></aside>'
    )
    assert "申请表" in document.text + document.rest and "值班：老周" in document.rest
    assert "Careers" not in document.text + document.rest


def test_a_small_page_does_not_load_numpy():
    script = (
        "import sys; from longline.extract.html import read_html; from longline.model import Response;"
        "read_html(Response('http://port.example/', 200, (), b'<h1>Fog</h1><p>The port is shut.</p>', 0));"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_summaries_of_other_stories_are_findable_but_not_the_text():
    cards = "".join(
        f'<div class="card"><h3><a href="/o{n}">Another story {n} about the port and its ships</a></h3>{paragraph(n)}</div>'
        for n in range(10)
    )
    markup = site("The main channel is closed today", "<p>No ship may enter before six.</p>")
    document = read(markup.replace(FOOTER, cards + FOOTER))
    assert "No ship may enter" in document.text
    assert "Berth 3" not in document.text and "Berth 3" in document.rest


def test_rows_that_are_all_links_stay_in_their_table():
    plain = "".join(f"<tr><td>远帆{n}<td>三号泊位<td>{n}:00" for n in range(5))
    linked = '<tr><td><a href="/a">海燕</a><td><a href="/b">五号</a><td><a href="/c">待定</a>'
    assert "海燕\t五号\t待定" in read(f"<div>{CHINESE_PROSE}<table>{plain}{linked}{plain}</table></div>").text

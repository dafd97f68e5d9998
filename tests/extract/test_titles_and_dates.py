import json
from datetime import UTC, date, datetime

import pytest

from longline.extract.html import read_html
from longline.model import Response
from longline.text.dates import find_date

FETCHED = datetime(2026, 6, 1, tzinfo=UTC).timestamp()
NOTICE = "关于北港池夜间停止靠泊的通告"
NEWS = "Night berthing stops in the north basin"
ZH = "<p>北港池的疏浚工程已经开工，夜间停止靠泊，各船舶应当提前向调度室报告，并且服从现场指挥。</p>" * 3
EN = (
    "<p>Dredging has begun in the north basin, and ships must report to the control room before dusk.</p>" * 3
)
MENU = '<nav><a href="/">首页</a><a href="/hd/">航道养护</a><a href="/tz/">通知公告</a></nav>'
H1 = f"<title>{NOTICE}</title><h1>{NOTICE}</h1>"
ENGLISH_H1 = f"<title>{NEWS}</title><h1>{NEWS}</h1>"


def read(markup, url="http://lanyu.example/tz/17.html"):
    headers = (("Content-Type", "text/html; charset=utf-8"),)
    return read_html(Response(url, 200, headers, markup.encode(), FETCHED)).document


def entries(form):
    return "".join(
        form.format(link=f'<a href="/tz/{n}.html">关于第{n}号泊位临时停止作业的通告</a>', day=f"2024-03-0{n}")
        for n in range(1, 6)
    )


def linked_data(*items):
    return f'<script type="application/ld+json">{json.dumps({"@graph": items})}</script>'


@pytest.mark.parametrize(
    "markup",
    [
        f'<title>通知公告-蓝屿港务局</title><div class="title">{NOTICE}</div><div>发布时间：2024-03-05</div>',
        f'<title>通知公告</title><h1>通知公告</h1><div class="artTit">{NOTICE}</div>',
        f"<title>蓝屿港务局</title><h1>蓝屿港务局</h1><h3>工作动态</h3><h2>{NOTICE}</h2>",
        f"<title>蓝屿港务局</title><table><tr><td><b>{NOTICE}</b><tr><td>2024-03-05</table>",
        f'<title>蓝屿港务局</title><div><span style="font-size:22px">{NOTICE}</span></div><p>蓝港〔2024〕5号</p>',
        f"<title>航道养护</title>{MENU}<h1>航道养护</h1><h2>{NOTICE}</h2><p>来源：调度室 2024-03-05</p>",
        f"<title>智慧蓝屿</title><h2>{NOTICE}</h2><p>发布日期：2024-03-05</p>",
        f"<title>{NOTICE}_航道养护_智慧蓝屿</title><h1>航道养护</h1><div>{NOTICE}</div>",
        f'<title></title><meta property="og:title" content="{NOTICE}">',
        f"<title>新闻中心</title><div>当前位置：首页 > 新闻中心</div><div>{NOTICE}</div><div>作者：林岚</div>",
    ],
)
def test_a_chinese_title_is_the_articles(markup):
    assert read(markup + ZH).title == NOTICE


@pytest.mark.parametrize(
    "markup",
    [
        f"<title>News | Lanyu Port Authority</title><h1>News</h1><h2>{NEWS}</h2>",
        f'<title>Blue Isle</title><h1><a href="/">Blue Isle</a></h1><div class="headline">{NEWS}</div>',
        f"<title>Blue Isle Harbour</title><div><strong>{NEWS}</strong></div><p>Posted on 5 March 2024</p>",
        f"<title>North basin berthing: night stop explained | Blue Isle</title><h1>{NEWS}</h1>",
        f"<title>{NEWS} - Lanyu</title>",
        f"<title>{NEWS} - The Very Long Handbook of the Blue Isle Harbour</title>"
        f"<h1>The Very Long Handbook of the Blue Isle Harbour</h1><h2>{NEWS}</h2>",
        f"<title>{NEWS}</title><h1>{NEWS}</h1><h2>Ships will wait at anchor</h2><p>5 March 2024</p>",
    ],
)
def test_an_english_title_is_the_articles(markup):
    assert read(markup + EN).title == NEWS


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        (f"<title>通知公告</title><h1>通知公告</h1><ul>{entries('<li>{link} {day}')}</ul>", "通知公告"),
        (
            f"<title>封航通告</title><h1>封航通告</h1><h2>北港池各码头注意</h2><p>2024-03-05</p>{ZH}",
            "封航通告",
        ),
        (f"<title>Tide tables</title><h2>How to read them</h2>{EN}", "Tide tables"),
    ],
)
def test_a_short_title_stays_where_it_is_the_pages_own(markup, title):
    assert read(markup).title == title


def test_a_front_page_keeps_its_sites_name():
    markup = f"<title>蓝屿港务局</title><h2>欢迎访问本站各栏目</h2>{ZH}"
    assert read(markup, "http://lanyu.example/").title == "蓝屿港务局"


@pytest.mark.parametrize(
    "markup",
    [
        *(
            f"{H1}<div>{label}：2024-03-05 点击：12</div>{ZH}"
            for label in "发布日期 發佈時間 发文日期 日期 时间 添加时间 公开日期 更新时间".split()
        ),
        f"{H1}<div>更新时间：2024-04-01 发布时间：2024-03-05</div>{ZH}",
        f"{H1}<div>施行日期：2024-04-01 发布日期：2024-03-05 有效期：2025-04-01</div>{ZH}",
        f"<table><tr><th>成文日期<td>2024-02-01<th>发布日期<td>2024-03-05</table>{H1}{ZH}",
        f"<table><tr><th>成文日期<th>发布日期<th>文号<tr><td>2024-02-01<td>2024-03-05<td>5号</table>{H1}{ZH}",
        f"<dl><dt>发布日期<dd>2024年3月5日<dt>成文日期<dd>2024年2月1日{'<dt>主题<dd>港口' * 5}</dl>{H1}{ZH}",
        f"{H1}{ZH * 12}<footer>发布日期：2024-03-05</footer>",
        f"{H1}{ZH}<p>蓝屿港务局</p><p>二〇二四年三月五日</p><p>附件：示意图</p>",
        f"{H1}{ZH}<p>蓝屿港务局<br>2024年3月5日</p>",
        f"{H1}<div>发布日期：2024-03-05</div>{ZH}<p>蓝屿港务局</p><p>二〇二四年二月一日</p>",
        f"<div>今天是：2026年6月1日 星期一</div>{H1}<div>2024-03-05</div>{ZH}",
        f'{H1}<div id="js_content">{ZH}</div><script>var ct = "1709571600";</script>',
        f'{ENGLISH_H1}<p><time datetime="2024-03-05T09:00">two years ago</time></p>{EN}',
        f'{ENGLISH_H1}{EN}<span itemprop="datePublished" content="2024-03-05"></span>',
        f"{ENGLISH_H1}<p>Posted by Lin on Tuesday, March 5, 2024</p>{EN}",
        f"{ENGLISH_H1}<dl><dt>Lin<dd>Joined: Feb 1, 2020</dl><p>Tue Mar 05, 2024 9:12 am</p>{EN}",
        f"{ENGLISH_H1}{EN}<p>Written by Lin Lan</p><p>March 5, 2024</p>",
        linked_data({"@type": "Article", "datePublished": "2025-06-01"})
        + f"{ENGLISH_H1}<p>March 5, 2024</p>{EN}",
        linked_data(
            {"@type": "WebPage", "datePublished": "2020-01-01"},
            {"@type": "QAPage", "mainEntity": {"@type": "Question", "dateCreated": "2024-03-05"}},
        )
        + ENGLISH_H1,
    ],
)
def test_the_date_is_the_day_of_publication(markup):
    assert read(markup).date == "2024-03-05"


@pytest.mark.parametrize(
    "markup",
    [
        f"<div>2026年6月1日 星期一</div>{H1}{ZH}",
        f"<div>Monday, June 1, 2026</div>{ENGLISH_H1}{EN}",
        f"{H1}<div>报名截止时间：2024-03-05</div>{ZH}",
        f"{H1}<p>时间：2024年3月5日</p><p>地点：三楼会议室</p>{ZH}",
        f"{H1}{ZH}<p>施工日期：</p><p>2024年3月5日</p>",
        f"{H1}{ZH}<ul>{entries('<li>{link} 发布时间：{day}')}</ul>",
        f"<title>通知公告</title><h1>通知公告</h1>{entries('<div>{day}</div><h3>{link}</h3>')}",
        f"<title>通知公告</title><h1>通知公告</h1>{entries('<h3>{link}</h3><p>发布时间：{day}</p>' + ZH)}",
        f"{ENGLISH_H1}<p>Book by March 5, 2024</p>{EN}",
    ],
)
def test_other_dates_are_not_the_pages(markup):
    assert read(markup).date is None


@pytest.mark.parametrize(
    ("text", "day"),
    [
        *((f"二{zero}二四年三月五日", date(2024, 3, 5)) for zero in "〇○O零0Ｏ"),
        ("二〇二三年十二月三十一日", date(2023, 12, 31)),
        ("一九九八年十月廿日", date(1998, 10, 20)),
        ("二〇二四年元月十五號", date(2024, 1, 15)),
        ("中華民國113年3月10日", date(2024, 3, 10)),
        ("12.12.2025", date(2025, 12, 12)),
        ("2023 Jan 7", date(2023, 1, 7)),
        ("二〇二四年二月三十日", None),
        ("二〇二四年十十月五日", None),
    ],
)
def test_spellings_of_dates(text, day):
    assert (find_date(text) or [None])[0] == day


@pytest.mark.parametrize(
    "line", ["来源: | 发布时间: 2024-03-05", "来源：【字体：大 中 小】", "来源： 审核人：林岚"]
)
def test_an_empty_source_is_none(line):
    assert read(f"{H1}<div>{line}</div>{ZH}").source is None

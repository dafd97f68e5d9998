from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longline.errors import QueryError
from tests.support.sites import Reply, page

TODAY = datetime.now().astimezone().date()
SETTINGS = {
    "synonyms": [["集装箱", "货柜"], ["reefer", "refrigerated container"]],
    "categories": {"船期": ["班轮", "靠泊"], "Safety notes": ["hazard"]},
    "rules": [
        {
            "match": "/ships/",
            "fields": {
                "vessel": {"css": "td.vessel"},
                "载重": {"regex": r"载重(\S+?)吨", "type": "number"},
                "eta": {"css": "td.eta", "type": "date"},
            },
        }
    ],
}


def article(title, text, day, author="调度室", source="港务局"):
    metas = {"PubDate": day, "author": author, "ContentSource": source}
    return page(
        title, text, head="".join(f'<meta name="{name}" content="{value}">' for name, value in metas.items())
    )


def ship(vessel, tons, eta, day):
    return article(
        "船舶动态",
        f"船舶载重{tons}吨，即将靠泊。<table><tr><td class=vessel>{vessel}<td class=eta>{eta}</table>",
        day,
    )


PAGES = {
    "/news/2024/box": article(
        "集装箱吞吐量", "码头业务增长。", "2024-03-05", author="王海", source="A Daily"
    ),
    "/news/2024/cold": article(
        "Cold chain",
        "A refrigerated container at -18℃ is a hazard in the 码头.",
        "2024-12-31",
        source="Z Wire",
    ),
    "/news/fresh": article("码头封航", "班轮推迟，10:30复航。", TODAY - timedelta(days=3)),
    "/ships/a": ship("远帆7", "12,000", "2025年1月9日", "2023-06-01"),
    "/ships/b": ship("远帆7号", "3.5万", "2025/2/1", "2023-06-02"),
    "/ships/c": ship("Meridian Dawn", "800", "待定", "2023-06-03"),
    "/list": """<title>目录</title><meta name=robots content=noindex><ul>
        <li><div><a href="/listed">关于2020年1月1日起调价的通知</a></div>
        <div>[2022-08-09]</div><li><a href="/plain.txt">须知</a></ul>""",
}
UNLINKED = {
    "/listed": page("调价", "引航费用上调。"),
    "/plain.txt": Reply("须知\n\n引航须提前申请。", content_type="text/plain; charset=utf-8"),
}


def names(library, query, **options):
    return [path.rpartition("/")[2] for path in library.found(query, **options)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("封航 OR 吞吐量", "box fresh"),
        ("码头 封航 OR hazard", "cold fresh"),
        ('("业务增长" OR title:cold) 码头', "box cold"),
        ("OR 封航 OR", "fresh"),
        ("title:码头", "fresh"),
        ("标题：码头", "fresh"),
        ('TITLE:"cold chain"', "cold"),
        ("码头 -title:码头", "box cold"),
        ("author:王海", "box"),
        ('source:"z wire"', "cold"),
        ("引航 type:text", "plain.txt"),
        ("category:船期 码头", "fresh"),
        ('category:"safety notes"', "cold"),
        ("section:news date:2024", "box cold"),
        ("site:127.0.0.1 吞吐量", "box"),
        ("site:http://{host}/news/2024/", "box cold"),
        ("date:2024-03", "box"),
        ("date:2024年3月5日", "box"),
        ("date:2023-06-02..2024-03", "b box c"),
        ("date:[2024-03-06 TO 2024-12-31]", "cold"),
        ("date:<=2023-06-01", "a listed"),
        ("after:2023 before:2024-12-31", "box"),
        ("date:week", "fresh plain.txt"),
        ("date:day", "plain.txt"),
        ("vessel:远帆", "a b"),
        ('vessel:="远帆7"', "a"),
        ("载重:>12000", "b"),
        ("载重:>=12,000 船舶", "a b"),
        ("载重:1万..2万", "a"),
        ("载重:800 OR 载重:35000", "b c"),
        ("eta:2025-01", "a"),
        ("船舶 -eta:2025..", "c"),
        ("10:30", "fresh"),
        ("title:(码头 OR cold)", "cold fresh"),
        ("码头 -(hazard OR 封航)", "box"),
        ("码头 -18℃", "cold"),
        ("12000 靠泊", "a"),
        ("码头：封航", "fresh"),
        ("货柜", "box"),
        ("reefers", "cold"),
        ('"货柜"', ""),
        ("码头 -货柜", "cold fresh"),
        ("date:someday", ""),
    ],
)
def test_queries(library, query, expected):
    assert sorted(names(library, query.format(host=library.site.host))) == expected.split()


PIECES = "title: site: date: like: 载重: eta: vessel: := OR - ( ) [ ] .. > <= *".split()
PIECES += '" “ 2024 0000 13 9e99 -5 万 港 a ： ｜'.split()


@given(st.lists(st.sampled_from([*PIECES, " ", " ", "\ud800"]), max_size=9).map("".join))
def test_no_mix_of_operators_is_an_error(library, query):
    assert library.search("ports", query, explain=True).total <= len(PAGES) + len(UNLINKED)


@pytest.mark.parametrize(
    ("query", "sort", "expected"),
    [
        ("", None, "plain.txt fresh cold box c b a listed"),
        ("码头", "date:asc", "box cold fresh"),
        ("码头", "source", "box cold fresh"),
        ("船舶 OR 封航", "载重", "b a c fresh"),
        ("船舶 OR 封航", "载重:asc", "c a b fresh"),
        ("船舶", "ETA:asc", "a b c"),
        ("船舶", "vessel", "c a b"),
    ],
)
def test_sorting_puts_documents_without_the_key_last(library, query, sort, expected):
    assert names(library, query, sort=sort) == expected.split()


def test_an_unknown_sort_names_the_known_ones(library):
    with pytest.raises(QueryError, match="relevance, date, source, eta"):
        library.search("ports", "", sort="size")


@pytest.mark.parametrize("query", ["", "码头", "船舶 -dawn"])
def test_each_facets_count_is_what_its_filter_finds(library, query):
    facets = library.search("ports", query, limit=1).facets
    assert facets.keys() == {"site", "section", "type", "category", "date", "vessel", "载重", "eta"}
    for value in (value for values in facets.values() for value in values):
        assert library.search("ports", f"{query} {value.filter}").total == value.count, value


def test_an_undated_page_says_where_its_date_comes_from(library):
    hits = {hit.url.rpartition("/")[2]: hit for hit in library.search("ports").hits}
    assert (hits["box"].date, hits["box"].date_kind) == ("2024-03-05", "published")
    assert (hits["listed"].date, hits["listed"].date_kind) == ("2022-08-09", "listed")
    assert (hits["plain.txt"].date, hits["plain.txt"].date_kind, hits["plain.txt"].first_seen) == (
        None,
        "first-seen",
        str(TODAY),
    )
    assert hits["a"].fields == {"vessel": "远帆7", "载重": 12000, "eta": "2025-01-09"}

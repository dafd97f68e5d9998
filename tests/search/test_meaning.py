"""Search with the embedding model: other words and the other language, within the query's limits."""

import math

import pytest

from tests.support.embedding import turn_model_on
from tests.support.homes import path_of
from tests.support.sites import Site, page

NOINDEX = '<meta name="robots" content="noindex">'
FILLER = "".join(
    f"<p>第{n}号泊位的系缆桩已经完成年度检查，结果记录在案，各项数据均在正常范围之内。</p>" for n in range(40)
)
HANDBOOK = (
    f"<title>码头手册</title><h1>码头手册</h1><h2 id=bollards>系缆桩</h2>{FILLER}"
    "<h2 id=pets>动物</h2><p>旅客携带猫狗等宠物入境，须出示疫苗接种证明。</p>"
)
PAGES = {
    "/news/6": page("因大风封港", "受冷空气影响，今日14时起港口关闭，恢复时间另行通知。"),
    "/news/7": page("防御台风的通知", "台风即将登陆，所有船舶须于明日12时前离港避风。"),
    "/news/8": page("海铁联运班列开通", "首趟集装箱列车从港口开往成都。"),
    "/jobs/cranes": page("招聘启事", "公司现招聘起重机司机十名，待遇从优。"),
    "/jobs/canteen": page("食堂菜单", "本周供应红烧肉、清蒸鱼和时令蔬菜。"),
    "/news/lost": page("货柜查询", "集装箱 TGHU4417205 已在三号堆场找到，请货主前来提取。"),
    "/en/fire": page("Warehouse fire", "A blaze broke out in shed three last night. Nobody was hurt."),
    "/en/ferry": page("Ferry timetable", "Two more passenger sailings run to the island every day."),
    "/en/bank": page("Bank opening hours", "The bank in the terminal now changes money and opens accounts."),
    "/en/river": page(
        "Bank repairs begin", "The bank at the old quay was washed away by the river in flood."
    ),
    "/en/spelling": page("Spelling warning", "A warning for typists: check each word of your essay twice."),
    "/en/rail": page("Rail fares", "A rail ticket costs less in winter."),
    "/news/9": page("暴雨来袭", "今晚将下大雨，出门请带雨伞。"),
    "/handbook": HANDBOOK,
}


@pytest.fixture(scope="module")
def port(open_home, tmp_path_factory):
    site = Site({"/": page("Index", links=list(PAGES), head=NOINDEX), **PAGES})
    with open_home(tmp_path_factory.mktemp("home")) as engine:
        turn_model_on(engine)
        engine.run(site.url)
        engine.site = site
        yield engine
    site.close()


def shown(engine, query, **options):
    return [path_of(hit.url) for hit in engine.search("ports", query, **options).hits]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("harbour shut by strong wind", "/news/6"),
        ("typhoon", "/news/7"),
        ("freight railway", "/news/8"),
        ("仓库火灾", "/en/fire"),
        ("渡轮时刻表", "/en/ferry"),
        ("午餐", "/jobs/canteen"),
    ],
)
def test_a_page_is_found_in_other_words_and_in_the_other_language(port, query, wanted):
    results = port.search("ports", query)
    assert (path_of(results.hits[0].url), results.hits[0].partial, results.total) == (wanted, True, 0)
    assert results.hits[0].by_meaning


def test_one_shared_word_does_not_outrank_the_other_language(port):
    assert shown(port, "Typhoon Warning")[0] == "/news/7"


def test_a_real_word_that_is_found_by_meaning_is_not_corrected_but_a_slip_is(port):
    assert (port.search("ports", "rain").did_you_mean, shown(port, "rain")[0]) == (None, "/news/9")
    assert port.search("ports", "warehuose").did_you_mean == "warehouse"


def test_full_matches_come_first_and_are_the_only_ones_counted(port):
    results = port.search("ports", "船舶")
    assert path_of(results.hits[0].url) == "/news/7"
    assert [hit.partial for hit in results.hits[:2]] == [False, True]
    assert results.total == 1


def test_meaning_orders_pages_that_have_the_same_words(port):
    assert shown(port, "bank erosion")[0] == "/en/river"
    assert shown(port, "bank currency")[0] == "/en/bank"


def test_a_hit_by_meaning_shows_the_section_that_matches(port):
    hit = port.search("ports", "bringing a dog with its vaccination certificate").hits[0]
    assert (hit.passage["heading"], hit.passage["url"]) == ("动物", f"{port.site.url}/handbook#pets")
    assert "宠物" in hit.passage["text"]


@pytest.mark.parametrize("query", ["typhoon", "bank money", "港口 关闭"])
def test_the_explained_parts_include_meaning_and_add_up(port, query):
    for hit in (hits := port.search("ports", query, explain=True).hits):
        assert math.isclose(math.fsum(part.value for part in hit.explanation), hit.score, rel_tol=1e-6)
    assert "meaning" in {part.name for part in hits[0].explanation}


@pytest.mark.parametrize(
    "query", ["xqzvbn", "asdfgh jklqwe", "blorfax snivvle", "龘靐齉", "quantum physics", "MSKU9034471"]
)
def test_nonsense_and_other_subjects_find_nothing(port, query):
    assert shown(port, query) == []


def test_filters_phrases_and_exclusions_bind(port):
    assert "/news/7" not in shown(port, "typhoon -船舶")
    assert shown(port, "typhoon type:pdf") == shown(port, '"typhoon"') == []
    assert shown(port, 'storm "另行通知"') == ["/news/6"]


def test_a_code_is_never_matched_by_one_like_it(port):
    assert shown(port, "where is container TGHU4417205") == ["/news/lost"]
    assert shown(port, "where is container MSKU9034471") == shown(port, "COSCO ships") == []


def test_pages_of_results_neither_repeat_nor_skip(port):
    whole = shown(port, "ships in the harbour")
    assert len(whole) > 3
    assert [shown(port, "ships in the harbour", limit=1, offset=at)[0] for at in range(len(whole))] == whole


def test_an_order_by_date_has_no_hits_by_meaning(port):
    assert shown(port, "typhoon", sort="date") == []


@pytest.mark.parametrize("settings", [{"ranking": {"meaning": 0}}, {"meaning": {"enabled": False}}])
def test_a_topic_can_do_without(port, settings):
    port.write(port.site.url, **settings)
    try:
        assert shown(port, "typhoon") == []
    finally:
        port.write(port.site.url)
    assert shown(port, "typhoon")


def test_a_page_that_was_not_kept_is_found_by_meaning_too(port):
    port.write(port.site.url, keywords=["港口", "船舶", "集装箱", "码头"])
    try:
        hit = port.search("ports", "braised pork for lunch").hits[0]
        assert (path_of(hit.url), hit.kept, hit.by_meaning) == ("/jobs/canteen", False, True)
    finally:
        port.write(port.site.url)


def test_it_works_with_tf_idf(port):
    port.write(port.site.url, ranking={"model": "tf-idf"})
    try:
        assert shown(port, "typhoon", explain=True)[0] == "/news/7"
    finally:
        port.write(port.site.url)

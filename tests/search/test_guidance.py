import pytest

from tests.support.sites import page

PAGES = {
    "/box": page("集装箱码头", "集装箱码头的吞吐量增长，集装箱航线加密。"),
    "/box2": page("集装箱运价", "集装箱运价回落，航线运力增加，集团表示关注。"),
    "/quay": page("Container terminal", "The container terminal dredged its channel for larger vessels."),
    "/quay2": page("Dredging", "Dredging of the channel lets larger vessels reach the terminal."),
    "/tea": page("白茶", "老白茶宜煮。Teapots need warming."),
}


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("集", "集装箱"),
        ("港口集装", "港口集装箱"),
        ("貨 碼", "貨 码头"),
        ("jizh", "集装箱"),
        ("jizuang", "集装箱"),
        ("jzx", "集装箱"),
        ("larger VES", "larger vessels"),
        ("zzz", None),
        ("集装箱 ", None),
    ],
)
def test_completions(library, typed, first):
    assert next(iter(library.complete("ports", typed)), None) == first


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("contianer termnal", "container terminal"),
        ("集装香", "集装箱"),
        ("集装箱马头", "集装箱码头"),
        ("吞土量 site:127.0.0.1", "吞吐量 site:127.0.0.1"),
        ("jizhuangxiang", "集装箱"),
        ("container", None),
        ("astronomy", None),
        ("contianer 白茶", None),  # it would find nothing either
    ],
)
def test_did_you_mean(library, typed, meant):
    assert library.search("ports", typed).did_you_mean == meant


@pytest.mark.parametrize(
    ("path", "like"), [("/box", ["/box2"]), ("/quay", ["/quay2"]), ("/tea", []), ("/none", [])]
)
def test_more_like_this(library, path, like):
    assert library.found(f"like:{library.site.url}{path}") == like


def test_words_are_offered_in_their_right_simplified_spelling(harbour, serve):
    pages = {
        "/a": page("灯塔", "灯塔建于乾隆年间，可供瞭望。"),
        "/b": page("燈塔", "燈塔旁有乾貨，也有乾隆的碑。"),
    }
    site = serve({"/": page("Index", "", list(pages)), **pages})
    harbour.run(site.url)
    terms = dict(harbour.search("ports", "灯塔").top_terms)
    assert (terms["乾隆"], terms["瞭望"], terms["干货"]) == (2, 1, 1)
    assert harbour.complete("ports", "乾") == ["乾隆", "干货"]
    assert harbour.complete("ports", "qianl") == ["乾隆"]
    harbour.write(site.url, stop_words=["乾隆"])
    assert "乾隆" not in dict(harbour.search("ports", "灯塔").top_terms)

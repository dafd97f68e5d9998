import pytest
from hypothesis import given
from hypothesis import strategies as st

from longline.text.anchors import useful_anchor
from longline.text.fold import fold
from longline.text.han import han_pairs
from longline.text.highlight import Highlighter
from longline.text.tokens import analyse, frequent_words

MIXED = st.text("港口码头貨櫃𠮷⻔ \n\t，。…㎡ßİéａＢ7x+<&\u200b", max_size=60)


def marked(text, *queries):
    snippet = Highlighter(analyse(query).tokens.split() for query in queries).snippet(text)
    return [piece for piece, matched in snippet.pieces if matched]


@pytest.mark.parametrize(
    ("written", "folded"),
    [
        ("４０ＨＱ", "40hq"),
        ("貨櫃碼頭", "货柜码头"),
        ("港\u2f1d厦\u2ed4", "港口厦门"),
        ("Cafe\u0301 CAFÉ", "cafe cafe"),
        ("港\u200b口\u3000㎡", "港口 m2"),
    ],
)
def test_folding(written, folded):
    assert fold(written) == folded


@given(st.text(), st.text())
def test_folding_needs_no_context(left, right):
    assert fold(left + right) == fold(left) + fold(right)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("TSTU1234565 GB/T 1413-2008", "tstu 1234565 gb t 1413 2008"),
        ("C++, C# and C", "c++ c# and c"),
        ("The port’s ships", "the port ship"),
        ("通 知，危险货\n物", "通 知 | 危 险 货 物"),
        ("海上\t海运\n\n港", "海 上 | 海 运 | 港"),
    ],
)
def test_tokens(text, tokens):
    assert analyse(text).tokens == tokens


def test_pairs_do_not_cross_punctuation_or_other_scripts():
    assert [pair for pair in han_pairs(analyse("海上，海运A港口").tokens).split() if pair[1:]] == [
        "海上",
        "海运",
        "港口",
    ]


def test_frequent_words_merge_forms_and_skip_common_ones():
    text = "The ships and the ship and more ships. 我们的码头，我们的码头。"
    assert frequent_words(text, 5) == [("ships", 3), ("码头", 2)]


@pytest.mark.parametrize(
    ("text", "query", "pieces"),
    [
        ("面积500㎡……𠮷祥码头启用", "码头", ["码头"]),
        ("貨櫃碼頭", "货柜", ["貨櫃"]),
        ("Ferries, a ferry and a ferret", "ferry", ["Ferries", "ferry"]),
        ("support the port", "port", ["port"]),
        ("C and C++", "c++", ["C++"]),
        ("箱号TSTU1234565", "tstu1234565", ["TSTU1234565"]),
        ("海上，海运；上 海", "上海", ["上 海"]),
    ],
)
def test_exactly_the_match_is_marked(text, query, pieces):
    assert marked(text, query) == pieces


def test_the_snippet_is_the_passage_with_most_terms():
    text = "A crane stood idle. " + "Nothing happened. " * 50 + "The crane lifted a reefer. " + "Calm. " * 80
    assert marked(text, "crane", "reefer") == ["crane", "reefer"]


def test_a_snippet_is_escaped():
    snippet = Highlighter([("port",)]).snippet("<script>port</script>")
    assert snippet.__html__() == "&lt;script&gt;<mark>port</mark>&lt;/script&gt;"


@given(MIXED, MIXED)
def test_marking_changes_no_text(text, query):
    terms = [(token,) for token in analyse(query).tokens.split() if token != "|"]
    assert str(Highlighter(terms).mark(text)).split() == text.split()


@pytest.mark.parametrize("anchor", ["Next »", "更多>>", "[查看详情]", "Read more…", "12", "上一页"])
def test_generic_anchor_text_is_dropped(anchor):
    assert useful_anchor(anchor) == ""
    assert useful_anchor(f"{anchor} 船期表").endswith("船期表")


@given(st.lists(MIXED | st.text(max_size=3) | st.just("Plain English. " * 30), max_size=6).map("".join))
def test_a_long_text_folds_as_its_characters_do_and_only_once(text):
    assert fold(text) == "".join(map(fold, text)) == fold(fold(text))


@given(MIXED, st.data())
def test_any_token_of_a_text_is_marked_in_it(text, data):
    if tokens := [token for token in analyse(text).tokens.split() if token != "|"]:
        token = data.draw(st.sampled_from(tokens))
        pieces = [piece for piece, matched in Highlighter([(token,)]).mark(text).pieces if matched]
        assert pieces and all(token[0] in fold(piece) for piece in pieces)

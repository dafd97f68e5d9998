"""Counting a document's words on arrays gives what the tokeniser gives word by word."""

from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from longline.focus.terms import ids_of
from longline.text import word_counts
from longline.text.tokens import Scan, analyse, analyse_each, frequent_words, prepare
from longline.text.word_counts import WordCounts

PIECES = """
    ship ships shipping ship's “ship” customer customs e-mail B/L 1.5 12:30 TSTU1234565 c++ the of two May café Ω
    internationalisation internationalization counterrevolutionaries counterrevolutionarier 港口 集装箱码头 的 。 ， — ( )
    """.split()
texts = st.lists(st.sampled_from([*PIECES, " ", " ", " ", "\n", "\n\n", "\t"]) | st.text(max_size=3)).map(
    "".join
)


def counted(text):
    counts = WordCounts()
    return counts.analyse(Scan(prepare(text))), counts.summary(1000)


@given(texts)
def test_the_analysis_and_the_counts_are_those_of_the_tokeniser(text):
    analysed, summary = counted(text)
    assert analysed == analyse(text)
    assert sorted(summary.frequent.values()) == sorted(count for _, count in frequent_words(text, None))


@given(st.lists(texts, max_size=5))
def test_texts_that_are_analysed_together_do_not_run_into_one_another(several):
    alone = [Scan(prepare(each)) for each in several]
    assert analyse_each(several) == [(each.tokens().strip(), each.dictionary_words()) for each in alone]


def test_the_commonest_spelling_leads_and_ties_go_in_the_order_of_the_text():
    _, summary = counted("Quays: a ship, two ships, more ships. A berth, a crane, a customer and the 码头.")
    assert list(summary.frequent.items())[:4] == [("ships", 3), ("quays", 1), ("berth", 1), ("crane", 1)]
    assert summary.derived_only == "~custom"
    assert counted("A customer at customs")[1].derived_only == ""


def test_results_depend_neither_on_what_the_table_holds_nor_on_other_threads(monkeypatch):
    documents = [" ".join(f"{piece}{chr(97 + n % 26) * (n % 7)}" for piece in PIECES) for n in range(200)]
    expected = list(map(counted, documents))
    monkeypatch.setattr(word_counts, "MAX_ROWS", 100), monkeypatch.setattr(word_counts, "SLOT_BITS", 3)
    monkeypatch.setattr(word_counts, "_tables", [word_counts._Table()])
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(counted, reversed(documents))) == expected[::-1]


def test_the_ids_of_terms_are_those_that_homes_have_stored():
    assert ids_of(["ship", "港口", "internationalis"]).tolist() == [800547918, 915504375, 314138006]

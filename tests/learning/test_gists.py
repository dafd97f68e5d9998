import pytest

from longline.focus.evidence import Evidence
from longline.focus.terms import NO_TERMS
from longline.indexing.vector_stage import VectorStage
from longline.learning.gists import example_gists, sense_of
from longline.learning.learner import learner_of
from longline.model import Document
from longline.runner.control import Control
from tests.support.embedding import turn_model_on
from tests.support.sites import page

KEYWORDS = ["port", "container", "vessel", "cargo"]
IN_KEYWORDS = {
    "/volume": "The port handled more container cargo this year, and each vessel left its berth sooner.",
    "/crane": "A new crane at the port lifts a container from the vessel to the quay in a minute.",
    "/route": "The shipping line sends a weekly vessel with cargo to our port from Singapore.",
    "/yard": "Cargo waits in the container yard of the port until a vessel docks.",
}
IN_OTHER_WORDS = {
    "/ships": "Freight ships moor at the harbour's docks, where stevedores unload their shipping boxes."
}
IN_CHINESE = {"/zh": "集装箱船今晨靠泊港口码头，工人正在装卸货物。"}
OFF_TOPIC = {
    "/soup": "Simmer the onions and carrots for an hour, and season the soup with pepper.",
    "/choir": "The choir rehearses on Tuesdays, and gives a concert in the spring.",
    "/roses": "Prune roses in late winter, and spread compost around their roots.",
    "/match": "Our football team won the final with a goal in the last minute.",
    "/exam": "Pupils sit their mathematics examination in the school hall.",
    "/canteen": "食堂本周供应萝卜炖牛腩，早餐增加现磨豆浆。",
}


def crawl(harbour, serve, texts):
    pages = {path: page("", text) for path, text in texts.items()}
    site = serve({"/": page("Index", "", list(pages)), **pages})
    harbour.run(site.url, keywords=KEYWORDS)
    return site


def embed_and_judge(harbour):
    topic = harbour.opened()
    VectorStage(topic).make_gists(Control())
    with learner_of(topic) as learner:
        learner.judge_all()


@pytest.fixture
def site(harbour, serve):
    site = crawl(harbour, serve, IN_KEYWORDS | IN_OTHER_WORDS | IN_CHINESE | OFF_TOPIC)
    turn_model_on(harbour)
    return site


def test_pages_in_other_words_are_kept_while_the_model_and_their_gists_are_there(harbour, site):
    assert set(harbour.kept()) == IN_KEYWORDS.keys()  # reading embeds no page
    embed_and_judge(harbour)
    by_meaning = {*IN_KEYWORDS, *IN_OTHER_WORDS, *IN_CHINESE}
    assert set(harbour.kept()) == by_meaning

    harbour.write(site.url, keywords=["cooking", "food", "recipe"])
    assert set(harbour.kept()) <= {"/soup", "/canteen"}
    harbour.write(site.url, keywords=KEYWORDS)
    assert set(harbour.kept()) == by_meaning

    harbour.model.off()
    assert set(harbour.kept()) == IN_KEYWORDS.keys()


def test_a_page_that_is_kept_by_meaning_stays_when_only_its_links_change(harbour, site):
    harbour.crawl("ports")
    with (store := harbour.opened().store).read() as tx:
        before = tx.changes.head()
    site.pages["/zh"] = page("", IN_CHINESE["/zh"], head='<link rel="alternate" hreflang="en" href="/ships">')
    harbour.crawl("ports", refresh=True)
    with store.read() as tx:
        assert {entry.kind for entry in tx.changes.read(before, 100)} == {"refreshed"}
    assert "/zh" in harbour.kept()


def test_a_changed_page_is_not_judged_by_its_old_gist(harbour, site):
    embed_and_judge(harbour)
    site.pages["/zh"] = page("", "合唱团每周二排练，春天将举行音乐会。")
    harbour.crawl("ports", refresh=True)
    assert "/zh" not in harbour.kept()


def test_nothing_is_kept_where_nothing_is_on_topic(harbour, serve):
    crawl(harbour, serve, OFF_TOPIC)
    turn_model_on(harbour)
    embed_and_judge(harbour)
    assert harbour.kept() == []


def test_pages_that_are_not_stored_get_a_gist(harbour, site, tmp_path):
    (tmp_path / "example.txt").write_text("Tugs guide tankers through the channel to their moorings.")
    harbour.teach("ports").mark([str(tmp_path / "example.txt")], on_topic=True)
    embed_and_judge(harbour)
    topic = harbour.opened()
    with topic.store.read() as tx:
        assert len(example_gists(tx, topic.embedding_model)) == 1

    evidence = Evidence(0.0, NO_TERMS, "zh", 0.0, is_notice=False, is_empty=False, noindex=False, added=False)
    near, far = (
        sense_of(topic, 0, Document(text=text), evidence).keywords
        for text in ("货轮停靠在港口卸下集装箱。", "孩子们在公园里放风筝。")
    )
    assert near > topic.settings.focus.threshold > far

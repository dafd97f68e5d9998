"""The order in which links are followed when their texts resemble those that led to pages on topic."""

import threading

import numpy as np
import pytest

from longline.embedding.encoder import Encoder
from longline.focus.resemblance import by_meaning
from longline.learning import anchor_vectors
from tests.support.embedding import turn_model_on
from tests.support.prose import KEYWORDS, off_topic, on_topic
from tests.support.sites import PATIENCE, page

ONE_BY_ONE = {"connections": 1}
HEADLINES = {
    "/1": "食堂本周菜单",
    "/2": "合唱团招募新成员",
    "/3": "如何修剪玫瑰",
    "/4": "远洋货轮今晨靠泊码头",
    "/5": "小学数学竞赛获奖名单",
    "/6": "秋季感冒的预防",
}


@pytest.fixture
def embedded(harbour, monkeypatch):
    """The texts that the model is given."""
    turn_model_on(harbour)
    texts, embed = [], Encoder.embed

    def record(self, batch, *arguments, **options):
        if threading.current_thread().name.startswith("anchors"):
            texts.extend(batch)
        return embed(self, batch, *arguments, **options)

    monkeypatch.setattr(Encoder, "embed", record)
    return texts


def portal(serve, links=HEADLINES):
    return serve({"/": page("门户", "", links), "*": page("", "…")})


def stored_vectors(harbour):
    with harbour.opened("ports").store.read() as tx:
        return tx.text_vectors.count()


def test_a_word_whose_links_proved_good_is_followed_though_no_page_has_it(harbour, serve):
    links = {f"/{n}": f"{'Gazette' if n % 5 == 1 else 'Miscellany'} {n}" for n in range(60)}
    pages = {path: (on_topic if "Gazette" in text else off_topic)(path) for path, text in links.items()}
    site = serve({"/": page("Portal", "", links), **pages})
    harbour.run(site.url, keywords=KEYWORDS, crawl={"max_pages": 18, **ONE_BY_ONE})
    assert len(harbour.kept()) >= 11


def test_resemblance_to_bad_links_shuts_no_link_out(harbour, serve):
    links = {f"/{n}": "Gazette" if n < 5 else "Tulip compost" for n in range(25)}
    pages = {path: (on_topic if text == "Gazette" else off_topic)(path) for path, text in links.items()}
    site = serve({"/": on_topic("home", links), **pages})
    harbour.run(site.url, keywords=KEYWORDS, focus={"link_threshold": 0.01}, crawl=ONE_BY_ONE)
    assert len(site.fetched) == 26


def test_english_keywords_lead_to_a_chinese_headline_and_each_text_is_embedded_once(harbour, serve, embedded):
    site = portal(serve)
    harbour.run(site.url, keywords=KEYWORDS, crawl={"max_pages": 2, **ONE_BY_ONE})
    assert site.fetched == ["/", "/4"]
    harbour.crawl("ports")
    assert sorted(embedded) == sorted([*KEYWORDS, *HEADLINES.values()])


@pytest.mark.parametrize("delay", [0, 0.01])
def test_meaning_admits_a_link_that_its_words_left_below_the_threshold(
    harbour, serve, embedded, monkeypatch, delay
):
    monkeypatch.setattr(
        "longline.crawl.run.queue_named_lists", lambda _: False
    )  # or all are fetched in the end
    site = portal(serve)
    harbour.run(site.url, keywords=KEYWORDS, focus={"link_threshold": 0.3}, crawl={"delay": delay})
    assert site.fetched == ["/", "/4"]


def test_the_work_keeps_in_proportion_to_the_pages_fetched(harbour, serve, embedded, monkeypatch):
    monkeypatch.setattr(anchor_vectors, "FIRST_ALLOWANCE", 100)
    site = portal(serve, {f"/{n}": f"第{n}号：关于调整本市居民用水价格的听证会公告" for n in range(2000)})
    harbour.run(site.url, keywords=KEYWORDS, crawl={"max_pages": 4, **ONE_BY_ONE})
    assert len(KEYWORDS) < len(embedded) < 40


def test_a_polite_crawl_does_not_wait_for_the_model(harbour, serve, embedded, monkeypatch):
    reached, embed, waits = threading.Event(), anchor_vectors.AnchorVectors._embed, []

    def last(_):
        reached.set()
        return off_topic(0)

    def stall(self, keys):
        waits.append(reached.wait(PATIENCE))
        return embed(self, keys)

    monkeypatch.setattr(anchor_vectors.AnchorVectors, "_embed", stall)
    site = serve({"/": page("门户", "", HEADLINES), "/3": last, "*": page("", "…")})
    harbour.run(site.url, keywords=KEYWORDS, crawl={"delay": 0.01, **ONE_BY_ONE})
    assert waits[0] and len(site.fetched) == 7


def test_vectors_out_of_use_are_dropped_past_a_bound(harbour, serve, embedded, monkeypatch):
    monkeypatch.setattr(anchor_vectors, "MAX_STORED", 5)
    site = portal(serve)
    harbour.run(site.url, keywords=KEYWORDS, crawl={"max_pages": 1})
    harbour.run(site.url, keywords=["choir"], crawl={"max_pages": 1})
    assert stored_vectors(harbour) == 1 + len(HEADLINES)


def test_a_model_whose_cosines_are_all_high_rates_links_alike():
    draw = np.random.default_rng(0)
    anchors, keywords = (draw.normal(size=(count, 16)).astype(np.float32) for count in (30, 3))
    labels, shared = draw.random(8), draw.normal(size=16).astype(np.float32)
    narrow = by_meaning(shared + anchors / 10, shared + keywords / 10, labels)
    assert narrow == pytest.approx(by_meaning(anchors, keywords, labels), abs=1e-3)

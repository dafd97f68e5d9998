"""The making of vectors: once for each text, resumable, and in step with the documents and the model."""

import json
import threading
from dataclasses import replace

import pytest

from longline import runtime
from longline.embedding.encoder import Encoder
from longline.indexing import vector_stage
from longline.search import meaning
from tests.support.embedding import shared_model, turn_model_on
from tests.support.sites import page, wait_until

TYPHOON = "台风即将登陆，所有船舶须于明日12时前离港避风。"
MENU = "本周食堂供应红烧肉、清蒸鱼和时令蔬菜。"
TRAIN = "首趟集装箱列车从港口开往成都。"


@pytest.fixture
def embedded(monkeypatch):
    """The documents' texts that the model has been given."""
    texts, embed = [], Encoder.embed

    def noting(self, given, is_query=False, cores=None):
        texts.extend([] if is_query else given)
        return embed(self, given, is_query, cores)

    monkeypatch.setattr(Encoder, "embed", noting)
    return texts


@pytest.fixture
def folder(harbour, tmp_path):
    turn_model_on(harbour)
    (path := tmp_path / "files").mkdir()
    return path


def write(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.html").write_text(f"<meta charset=utf-8><title>通知</title><p>{text}", "utf-8")


def names(engine, query):
    return [hit.url.rpartition("/")[2].removesuffix(".html") for hit in engine.search("ports", query).hits]


def rules(count):
    return "<p>".join(f"第{n}条 " + "船舶应当按照规定的航路航行，并保持安全航速。" * 4 for n in range(count))


def test_a_text_is_embedded_once_and_a_changed_page_only_where_it_changed(harbour, folder, embedded):
    write(folder, one=TYPHOON, same=TYPHOON, rules=rules(4))
    harbour.add("ports", folder)
    assert len(embedded) == len(set(embedded)) == 5
    embedded.clear()
    write(folder, later=TYPHOON, rules=f"{rules(4)}<p>{MENU}")
    harbour.add("ports", folder), harbour.reindex("ports")
    assert embedded == [MENU]
    assert names(harbour, "lunch") == ["rules"]


def test_search_follows_changes_and_removals(harbour, folder):
    write(folder, notice=TYPHOON, menu=MENU)
    harbour.add("ports", folder)
    write(folder, notice=TRAIN)
    harbour.add("ports", folder)
    assert (names(harbour, "typhoon"), names(harbour, "freight train")) == ([], ["notice"])
    harbour.remove("ports", folder / "notice.html")
    assert (names(harbour, "freight train"), names(harbour, "lunch")) == ([], ["menu"])
    with (topic := harbour.open_topic("ports")).store.read() as tx:
        assert len(tx.vectors.between(topic.embedding_model.basis, 0, 100, 100)) == 1


def test_a_stopped_run_is_searchable_by_words_and_the_next_goes_on(harbour, folder, embedded, monkeypatch):
    monkeypatch.setattr(vector_stage, "STEP_BYTES", 1)
    write(folder, notice=TYPHOON, menu=MENU, news=TRAIN)
    stop = threading.Event()
    summary = harbour.add(
        "ports", folder, stop=stop, progress=lambda now: now.stage == "embedding" and stop.set()
    )
    assert (summary.stopped, len(embedded)) == (True, 1)
    assert [names(harbour, word)[0] for word in ("台风", "食堂", "列车")] == ["notice", "menu", "news"]
    embedded[:] = [text for text in embedded if text.startswith("通知")]
    harbour.add("ports", folder)
    assert len(embedded) == 3
    assert [names(harbour, word)[0] for word in ("typhoon", "lunch", "railway")] == [
        "notice",
        "menu",
        "news",
    ]


def test_another_model_makes_them_again_and_never_reads_the_old(harbour, folder, embedded, monkeypatch):
    write(folder, notice=TYPHOON)
    harbour.add("ports", folder)
    monkeypatch.setattr(runtime, "usable_model", lambda _: replace(shared_model(), basis=7))
    assert (names(harbour, "typhoon"), names(harbour, "台风")) == ([], ["notice"])
    harbour.add("ports", folder)
    assert names(harbour, "typhoon") == ["notice"]
    assert sum(TYPHOON in text for text in embedded) == 2


def test_a_lost_index_is_built_again_from_the_stored_vectors(harbour, folder, embedded):
    write(folder, notice=TYPHOON)
    harbour.add("ports", folder)
    harbour.runtime.topic("ports").vector_index.erase()
    assert harbour.json("search", "ports", "typhoon")["hits"]


def test_a_long_text_is_embedded_whole_until_the_runs_spare_is_spent(harbour, folder, embedded, monkeypatch):
    monkeypatch.setattr(vector_stage, "SPARE_CHUNKS", 3)
    harbour.write(meaning={"chunks": 4})
    write(folder, one=rules(6), other=rules(6).replace("航速", "距离"))
    harbour.add("ports", folder), harbour.add("ports", folder)
    assert len(embedded) == 6 + 5


def test_a_hit_in_a_very_long_text_shows_its_chunk(harbour, folder):
    figures = "<p>".join(f"{n} {n * 7919} {n * 104729}" for n in range(6000))
    write(folder, tides=f"{figures}<h2 id=storms>防台</h2><p>{TYPHOON * 6}<p>{figures}")
    harbour.add("ports", folder)
    [hit] = harbour.search("ports", "ships must shelter from the typhoon").hits
    assert TYPHOON in hit.passage["text"]


def test_packed_records_are_found_by_meaning(harbour, folder):
    rows = [
        {"id": n, "title": "靠泊", "text": TYPHOON if n == 1234 else "码头作业照常。"} for n in range(3000)
    ]
    (folder / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    harbour.add("ports", folder, rows=True, key="id")
    with harbour.open_topic("ports").store.read() as tx:
        assert tx.records.exist()
    assert names(harbour, "typhoon")[0].endswith("1234")


def test_a_slow_crawl_has_its_vectors_made_while_it_fetches(harbour, folder, serve, embedded):
    def once_embedded(_):
        wait_until(lambda: any(TYPHOON in text for text in embedded))
        return page("菜单", MENU)

    site = serve({"/": page("通知", TYPHOON, links=["/menu"]), "/menu": once_embedded})
    assert harbour.run(site.url).kept == 2
    assert names(harbour, "lunch") == ["menu"]


def test_a_long_document_does_not_crowd_the_others_out(harbour, folder, monkeypatch):
    monkeypatch.setattr(meaning, "NEAR_CHUNKS", (3, 30))
    storms = "".join(f"<h2>第{n}号台风</h2><p>{TYPHOON * 2}" for n in range(6))
    write(folder, long=storms, short="强风暴来袭，渔船已全部回港。")
    harbour.add("ports", folder)
    assert names(harbour, "ships shelter from the typhoon") == ["long", "short"]


def test_a_rewritten_page_is_not_found_by_its_old_vectors(harbour, folder, monkeypatch):
    write(folder, notice=TYPHOON)
    harbour.add("ports", folder)
    write(folder, notice=MENU)
    monkeypatch.setattr(vector_stage.VectorStage, "_look", lambda *_: 0)
    harbour.add("ports", folder)
    assert (names(harbour, "typhoon"), names(harbour, "食堂")) == ([], ["notice"])

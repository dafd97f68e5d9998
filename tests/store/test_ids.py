from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longline.store import ids
from tests.support.prose import KEYWORDS, off_topic, on_topic
from tests.support.sites import page


@given(st.lists(st.integers(0, 2**63 - 1), max_size=12), st.slices(12))
def test_a_list_on_disk_reads_like_a_list(values, some):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ids, "IN_MEMORY", 3)
        listed = ids.listed(values)
        assert (list(listed), listed[some], len(listed)) == (values, values[some], len(values))


@given(st.integers(0, 2000))
def test_spans_cover_every_id_once(count):
    spans = ids.spans(count)
    assert (spans[0].first, spans[-1].last) == (0, 2**63 - 1)
    assert all(one.first <= one.last == other.first - 1 for one, other in pairwise(spans))


def test_a_topic_whose_ids_do_not_fit_in_memory_gives_the_same(harbour, serve, monkeypatch):
    def state(name):
        harbour.run(site.url, name=name, keywords=KEYWORDS)
        harbour.crawl(name, refresh=True), harbour.reindex(name)
        harbour.remove(name, f"{site.url}/off/1")
        hits = harbour.search(name, "", 100, fold=False).hits + harbour.search(name, "tulip", 100).hits
        return harbour.kept(name), sorted((hit.url, hit.partial) for hit in hits)

    pages = {f"/on/{n}": on_topic(n) for n in range(9)} | {f"/off/{n}": off_topic(n) for n in range(9)}
    site = serve({"/": page("Port", "container", list(pages)), **pages})
    whole = state("whole")
    for module in ("store.ids", "indexing.unkept_indexer"):
        monkeypatch.setattr(f"longline.{module}.IN_MEMORY", 2)
    monkeypatch.setattr("longline.indexing.link_analysis.MAX_PART_PAGES", 5)
    assert state("parts") == whole and any(is_partial for _, is_partial in whole[1])

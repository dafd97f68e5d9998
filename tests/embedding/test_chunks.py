"""Cutting documents into chunks."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from longline.embedding.chunks import CHUNK_BYTES, choose_chunks, chunks_of, cut, unpack_places
from longline.model import Document
from longline.text.passages import cuts

PIECES = st.sampled_from(
    ["berth ", "封港", "。", ". ", "\n\n", "\t", "x" * 700, "港" * 300, "\ud800", "😀", " "]
)


def paragraphs(count, changed=None):
    return "\n\n".join(
        f"Rule {n} is {'new' if n == changed else 'old'}. " + "Ships wait here. " * 17 for n in range(count)
    )


@given(st.lists(PIECES, max_size=60).map("".join))
def test_chunks_are_short_and_leave_nothing_out(text):
    chunks = list(cut(text))
    assert all(len(each.text.encode()) <= CHUNK_BYTES for each in chunks)
    assert all(one.end == other.start for one, other in pairwise(chunks))
    assert "".join("".join(each.text.split()) for each in chunks) == "".join(text.split()).replace(
        "\ud800", "?"
    )


def test_the_first_chunk_has_the_title_once():
    assert (
        chunks_of(Document(title="Fog", text="The channel is shut."))[0].text == "Fog. The channel is shut."
    )
    assert chunks_of(Document(title="Fog", text="Fog\n\nIt is thick."))[0].text == "Fog It is thick."
    assert [each.text for each in chunks_of(Document(title="Fog"))] == ["Fog"]
    assert chunks_of(Document()) == []


def test_any_number_of_the_first_are_spread_over_the_text():
    text = paragraphs(100)
    for count in (4, 16):
        starts = sorted(each.start for each in chunks_of(Document(text=text))[:count])
        assert max(b - a for a, b in pairwise([*starts, len(text)])) < 1.3 * len(text) / count


def test_an_edit_changes_only_its_own_chunk():
    before, after = ({each.text for each in cut(paragraphs(30, changed))} for changed in (None, 3))
    assert len(after - before) == 1


def test_tables_of_figures_are_left_out():
    figures = "\n\n".join(f"{n}\t2026-12-{n % 28 + 1:02}\t{n * 731}" for n in range(300))
    assert len(chunks_of(Document(title="Tides", text=figures))) == 1


def test_a_chunks_place_leads_to_it_in_the_text_and_in_its_passage():
    text = paragraphs(200)
    chosen, passages = choose_chunks(Document(text=text), 16), list(cuts(text))
    for words, place in zip(chosen.texts, unpack_places(chosen.places), strict=True):
        assert text[place.start : place.start + place.length].strip() == words
        assert passages[place.passage].start + place.start_in_passage == place.start

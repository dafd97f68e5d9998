"""All of a long text is searchable, and showing a little of it reads only a little."""

import json
import tracemalloc
from dataclasses import replace
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import func, select

from longline import digest
from longline.maintenance import reconciler
from longline.model import Document
from longline.settings.topic import TopicSettings
from longline.stages import DOCUMENT, STAGES
from longline.store import schema
from longline.text import passages
from tests.support.files import mhtml, pdf, workbook, write_all
from tests.support.serving import Tab, serving
from tests.support.sites import page
from tests.support.stocking import stock

FILLER = "Ships come in with the tide, and the cranes work all night. "
ENDING = "The quokka ferry leaves Zanzibar. 鳄梨专列停靠火星码头。"
LONG = f"{FILLER * 20}\n\n" * 200


def marks(hit):
    return [text for text, is_marked in hit.marked_snippet.pieces if is_marked]


@pytest.fixture(scope="module")
def library(open_home, tmp_path_factory):
    """Yield a home with three files, each of more than five million characters."""
    files = {
        "book.txt": f"{FILLER * 20}\n\n" * 4500 + ENDING,
        "manual.pdf": pdf(*[(FILLER + ") Tj 0 -10 Td (") * 45] * 1999, "Saffron is stowed aft."),
        "log.xlsx": workbook(Early=[[n, FILLER * 9] for n in range(10_000)], Late=[["Nutmeg", "远帆7号"]]),
    }
    with open_home(tmp_path_factory.mktemp("home")) as engine:
        engine.write(public=True)
        assert not engine.add("ports", write_all(tmp_path_factory.mktemp("files"), files)).failures
        yield engine


@pytest.mark.parametrize(
    ("query", "name", "marked", "place"),
    [
        ("quokka", "book.txt", "quokka", None),
        ('"ferry leaves zanzibar" type:text', "book.txt", "ferry leaves Zanzibar", None),
        ("tide quokka", "book.txt", "quokka", None),
        ("quokka unicorn", "book.txt", "quokka", None),
        ('"停靠火星码头"', "book.txt", "停靠火星码头", None),
        ('"stowed aft"', "manual.pdf", "stowed aft", 2000),
        ("远帆7号", "log.xlsx", "远帆7号", "Late"),
    ],
)
def test_the_end_is_found_and_shown(library, query, name, marked, place):
    hit = library.search("ports", query).hits[0]
    assert (hit.file_name, hit.page or hit.sheet) == (name, place) and marked in marks(hit)
    assert hit.partial == ("unicorn" in query)
    assert hit.snippet.startswith("…") and len(hit.snippet) < 1000


@pytest.mark.parametrize(
    "path", ["/api/topics/ports/search", "/topics/ports/feed", "/topics/ports/copies/{}"]
)
@pytest.mark.parametrize("query", ["tide", "quokka", ""])
def test_a_request_holds_less_than_the_text_in_memory(library, path, query):
    path = path.format(library.search("ports", "quokka").hits[0].id)
    with serving(library) as server, Tab(server) as tab:
        tab.get(path, params={"q": query})  # which loads what any request needs
        tracemalloc.start()
        try:
            tab.get(path, params={"q": query}).raise_for_status()
            assert tracemalloc.get_traced_memory()[1] < 4_000_000
        finally:
            tracemalloc.stop()


def test_a_stored_copy_opens_at_the_match_and_its_parts_make_the_whole(harbour):
    harbour.write(public=True)
    stock(harbour, {"http://a.example/": Document(title="Book", text=LONG + ENDING)})
    path = f"/topics/ports/copies/{harbour.search('ports').hits[0].id}"
    with serving(harbour) as server, Tab(server) as tab:
        shown, texts = LexborHTMLParser(tab.get(path, params={"q": "quokka"}).text), []
        assert shown.css_first("mark").text() == "quokka" and not shown.css_first("[rel=next]")
        while True:
            texts.insert(0, shown.css_first(".copy").text())
            if not (previous := shown.css_first("[rel=prev]")):
                break
            shown = LexborHTMLParser(tab.get(path + previous.attributes["href"]).text)
        assert len(texts) == 3 and "".join(texts).split() == (LONG + ENDING).split()
        assert tab.get(path, params={"part": 4}).status_code == 404


@given(
    st.lists(
        st.sampled_from([*"港口ｂé7  \n\n\t，。、.,'+", "ship", "c++", "s", "貨", "\u00ad"]), max_size=60
    )
)
def test_passages_have_the_tokens_of_the_whole(pieces):
    def phrases():
        tokens = digest.analyse_document(Document(text="".join(pieces)), TopicSettings())["body"].tokens
        return [each.split() for each in tokens.split("|") if each.strip()]

    whole = phrases()
    with patch.object(digest, "LONG_TEXT", 0), patch.multiple(passages, PASSAGE_LENGTH=3, REACH=2):
        assert phrases() == whole


@pytest.mark.parametrize("length", [8000, 500])
def test_any_phrase_is_shown_even_across_a_seam(harbour, monkeypatch, length):
    monkeypatch.setattr(passages, "PASSAGE_LENGTH", length)
    draw = Random(1)
    text = " ".join(f"w{draw.choice('bcdfg')}{draw.choice('bcdfg')}k" for _ in range(25_000))
    harbour.write()
    stock(harbour, {"http://a.example/": Document(text=text)})
    seams = [cut.end for cut in passages.cuts(text)][-8:-1]
    for start in [seam - 15 for seam in seams] + [5 * draw.randrange(24_000) for _ in range(8)]:
        phrase = text[start : start + 29]
        assert marks(harbour.search("ports", f'"{phrase}"').hits[0]) == [phrase]


def test_a_rare_word_is_shown_after_thousands_of_a_common_one(harbour):
    harbour.write()
    stock(harbour, {"http://a.example/": Document(text=FILLER * 1000 + "At high tide the quokka swims.")})
    assert {"tide", "quokka"} <= set(marks(harbour.search("ports", "tide quokka").hits[0]))


@pytest.mark.parametrize("repeats", [40, 4000])
def test_a_long_field_is_searchable_to_its_end_and_shown_in_short(harbour, tmp_path, repeats):
    row = {"id": 1, "text": "A voyage.", "notes": FILLER * repeats + ENDING}
    harbour.add("ports", write_all(tmp_path / "in", {"rows.jsonl": json.dumps(row)}), rows=True)
    assert harbour.search("ports", 'notes:"quokka ferry"').total == 1
    [hit] = harbour.search("ports", "quokka").hits
    assert marks(hit) == ["quokka"] and len(hit.fields["notes"]) == 1001


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("title.html", page(FILLER * 30 + "quokka", "Short.")),
        (
            "summary.html",
            page("A", "Short.", head=f'<meta name="description" content="{FILLER * 30}quokka">'),
        ),
        ("title.pdf", pdf("A page of a few words.", title=FILLER * 30 + "quokka")),
        ("summary.md", f"---\ndescription: {FILLER * 30}quokka\n---\nShort."),
        ("rows.jsonl", json.dumps({"subject": FILLER * 30 + "quokka", "text": "Short."})),
        (
            "sheets.mht",
            mhtml(page("A", FILLER)).removesuffix(b"--x--\r\n")
            + b"--x\r\nContent-Type: text/html\r\n\r\n"
            + f"<main><p>{FILLER * 9}</p></main><aside>The quokka swims at dawn.</aside>\r\n--x--\r\n".encode(),
        ),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_too_long_to_show_is_still_searched(harbour, tmp_path, name, content):
    harbour.add("ports", write_all(tmp_path / "in", {name: content}), rows=name.endswith("jsonl"))
    [hit] = harbour.search("ports", "quokka").hits
    assert marks(hit) == ["quokka"] and len(hit.title) <= 300


def test_passages_follow_their_document(harbour, serve):
    def stored():
        with harbour.runtime.database().read() as connection:
            return [
                connection.scalar(select(func.count(table.c.id.distinct())))
                for table in (schema.long_texts, schema.passages)
            ]

    site = serve({"/": page("Book", LONG + "quokka")})
    harbour.run(site.url, freshness={"archive": True})
    site.pages["/"] = page("Book", FILLER * 30 + "wombat")
    harbour.crawl("ports", refresh=True)
    for word, archived in (("quokka", "superseded"), ("wombat", None)):
        [hit] = harbour.search("ports", word).hits
        assert (hit.archived, marks(hit)) == (archived, [word])
    assert stored() == [1, 1]
    harbour.remove("ports", site.url)
    assert stored() == [0, 0]


def test_a_text_that_an_earlier_release_cut_is_processed_again(open_home, tmp_path, monkeypatch):
    with open_home(tmp_path / "home") as harbour:
        with monkeypatch.context() as earlier:
            earlier.setattr(reconciler, "STAGES", (replace(DOCUMENT, version=1), *STAGES[1:]))
            harbour.write()
            harbour.add("ports", write_all(tmp_path / "in", {"book.txt": LONG + ENDING}))
            [hit] = harbour.search("ports", "quokka").hits
            stock(harbour, {hit.url: Document(text=LONG[:1000])})
            assert harbour.search("ports", "quokka").total == 0
        with type(harbour)(harbour.home.path) as upgraded:
            [again] = upgraded.search("ports", "quokka").hits
    assert (marks(again), again.arrival) == (["quokka"], hit.arrival)

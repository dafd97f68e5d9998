import io
import zipfile

import pytest

from longline.search.results import SearchRequest
from longline.search.searcher import search
from longline.service.topics import delete_topic
from longline.store.note_names import UNKEPT_INDEXED
from tests.support.homes import path_of
from tests.support.sites import Reply, page, redirect
from tests.support.unkept import KEYWORDS, NOTICES, crawl, listing, port_pages

WEB = {"scope": "web", "allow_networks": ["127.0.0.0/8", "::1/128"]}


@pytest.fixture
def site(harbour, serve):
    crawl(harbour, (site := serve(port_pages())).url)
    return site


def unkept(harbour, query, **options):
    return [
        path_of(hit.url) for hit in harbour.search("ports", query, **options).hits if hit.tier == "unkept"
    ]


def test_a_page_that_was_not_kept_is_found_labelled_and_not_counted(harbour, site):
    results = harbour.search("ports", "Kittiwake Sound")
    first = results.hits[0]
    assert (path_of(first.url), first.partial, first.kept) == ("/n/1.html", True, False)
    assert (results.total, results.unkept, results.did_you_mean) == (0, 1, None)
    assert not any(results.facets.values()) and "noon" not in dict(results.top_terms)
    assert "/n/1.html" not in harbour.kept() and harbour.complete("ports", "dumpl") == []
    assert all(hit.kept for hit in harbour.search("ports", "", 50).hits)
    assert all(hit.kept for hit in search([harbour.opened()], SearchRequest("Kittiwake Sound")).hits)


def test_it_is_neither_corrected_away_nor_buried_and_pages_do_not_overlap(harbour, serve):
    crawl(harbour, serve(port_pages(articles=70)).url)
    assert harbour.search("ports", "kittiwake").did_you_mean is None
    assert harbour.search("ports", "kittiwalle").did_you_mean == "kittiwale"
    for query in ("青礁港", "封港", "青礁港封港了吗", "青礁港 封港 轮渡"):
        whole = [hit.url for hit in harbour.search("ports", query, 100, fold=False).hits]
        paged = [
            hit.url
            for at in range(0, 80, 7)
            for hit in harbour.search("ports", query, 7, offset=at, fold=False).hits
        ]
        assert path_of(whole[0]) == "/n/2.html" and paged == whole and len(set(whole)) > 60, query


def test_phrases_filters_and_exclusions_bind(harbour, site):
    assert (
        unkept(harbour, '"shut by gales"') == unkept(harbour, "gales date:2024", sort="date") == ["/n/1.html"]
    )
    for query in (
        '"gales by shut"',
        "gales -noon",
        "gales date:2020",
        "gales site:example.org",
        "gales type:pdf",
    ):
        assert not harbour.search("ports", query).hits, query


def test_copies_are_folded(harbour, serve):
    text = (
        "The ferry to the outer isles is laid up for repairs, and the island bus waits for the evening boat."
    )
    crawl(harbour, serve(port_pages(NOTICES | {f"/n/c{n}.html": ("Ferry laid up", text) for n in "12"})).url)
    [hit] = harbour.search("ports", "ferry").hits
    [copy] = harbour.search("ports", "ferry", similar_to=hit.id).hits
    assert hit.similar == 1 and copy.id != hit.id and len(unkept(harbour, "ferry", fold=False)) == 2


def test_the_owner_can_turn_it_off_and_still_list_them(harbour, site):
    harbour.write(site.url, keywords=KEYWORDS, focus={"learn": False, "show_unkept": False})
    answer = harbour.json("search", "ports", "dumplings")
    assert (answer["hits"], answer["unkept"]) == ([], 1)
    assert "1 more among the pages not kept" in harbour.command("search", "ports", "dumplings").stdout
    [hit] = harbour.json("search", "ports", "dumplings", "--unkept")["hits"]
    assert (hit["kept"], hit["partial"], hit["list_url"]) == (False, True, f"{site.url}/n/")


@pytest.mark.parametrize("way", ["mark", "remove", "exclude", "include", "blacklist", "noindex", "gone"])
def test_what_is_ruled_out_never_shows_even_while_the_indexes_lag(harbour, site, later, monkeypatch, way):
    url, focus = f"{site.url}/n/3.html", {"learn": False}
    assert unkept(harbour, "dumplings") == ["/n/3.html"]
    monkeypatch.setattr("longline.indexing.indexer.update_unkept", lambda *_, **__: None)
    if way == "mark":
        harbour.teach("ports").mark([url], False)
    elif way == "remove":
        harbour.remove("ports", url)
    elif way in ("noindex", "gone"):
        hidden = page(*NOTICES["/n/3.html"], head='<meta name="robots" content="noindex">')
        site.pages["/n/3.html"] = hidden if way == "noindex" else Reply(status=404)
        later(48, refresh=True), later(48, refresh=True)
    else:
        rules = {"exclude": {"exclude": ["3.html"]}, "include": {"include": ["/a/"]}}.get(way)
        focus |= {"blacklist": ["/n/3"]} if way == "blacklist" else {}
        harbour.write(site.url, keywords=KEYWORDS, focus=focus, crawl=rules)
    with harbour.opened().store.lock("learner"):  # as a crawl holds it, so that no verdict is changed
        for only in (False, True):
            results = harbour.search_service.search(["ports"], SearchRequest("dumplings", only_unkept=only))
            assert (results.hits, results.unkept) == ([], 0)


def test_removing_and_deleting_leave_nothing_in_its_index(harbour, site):
    topic = harbour.open_topic("ports")
    assert topic.unkept_index.snapshot().frequency("text", "monday")
    harbour.remove("ports", f"{site.url}/n/3.html")
    assert not topic.unkept_index.snapshot().frequency("text", "monday")
    assert unkept(harbour, "gales") == ["/n/1.html"]
    delete_topic(harbour, "ports")
    assert topic.unkept_index.snapshot() is None


def test_its_index_follows_changes_and_comes_back_when_lost(harbour, site, later):
    site.pages["/n/3.html"] = page("Canteen menu for summer", "Noodles are served on Mondays.")
    later(1, refresh=True)
    assert (unkept(harbour, "noodles"), unkept(harbour, "dumplings")) == (["/n/3.html"], [])
    harbour.open_topic("ports").unkept_index.erase()
    assert unkept(harbour, "noodles") == ["/n/3.html"]
    harbour.reindex("ports")
    assert unkept(harbour, "noodles") == ["/n/3.html"]
    harbour.write(site.url)
    assert harbour.found("noodles") == ["/n/3.html"] and not harbour.opened().unkept_index.snapshot()


def test_a_home_from_before_this_index_gets_one(harbour, site):
    with (topic := harbour.opened()).store.write() as tx:
        tx.notes.set(UNKEPT_INDEXED, None)
    topic.unkept_index.erase()
    assert len(harbour.json("search", "ports", "dumplings")["hits"]) == 1


def test_a_seed_lists_items_are_found_on_any_host_whatever_their_links_score(harbour, serve):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("rota.txt", "The puffin rota for the winter.")
    other = serve(
        {
            "/1": page(
                "Puffin count", 'Done at dawn by the wardens, as <a href="/t.csv">tally.csv</a> shows.'
            ),
            "/t.csv": Reply("bird,burrows\npuffin,40\n", content_type="text/csv"),
            "/2": redirect("/moved"),
            "/moved": page("Puffin walk", "It starts at the lighthouse."),
            "/3.zip": Reply(packed.getvalue(), content_type="application/zip"),
            "/4": page("Puffin talk", "It is in the chapel."),
            "*": lambda request: page(
                f"Choir evening {request.path}", f"It is the choir's evening {request.path}."
            ),
            "/stray": page("Puffin toys", "They are for sale in the shop by the old mill. " * 60),
        },
        hostname="localhost",
    )
    items = {f"{other.url}/{name}": f"Bulletin number {name}" for name in ("1", "2", "3.zip")}
    pages = {
        "/list": listing(items, '<a href="/list?page=2">Next page</a>'),
        "/list?page=2": listing(
            {f"{other.url}/{n}": f"Bulletin number {n}" for n in range(4, 50)},
            '<a href="/list">Previous page</a>',
        ),
    }
    seeds = (
        serve(pages).url + "/list",
        serve({"/": page("Home", "Hello.", {f"{other.url}/stray": "container berth"})}).url,
    )
    crawl(harbour, *seeds, crawl=WEB, focus={"link_threshold": 0.1})
    assert sorted(unkept(harbour, "puffin")) == ["/1", "/3.zip!/rota.txt", "/4", "/moved", "/t.csv"]
    assert (
        harbour.search("ports", "puffin").unkept == 6
        and len(unkept(harbour, "choir", limit=50, fold=False)) == 45
    )


def test_a_kept_list_keeps_its_future_items_but_not_those_marked_off(harbour, site, later):
    harbour.teach("ports").mark([f"{site.url}/n/3.html"], False)
    done = harbour.command("topic", "keep-list", "ports", f"{site.url}/n/")
    assert done.stdout.strip() == f"{site.url}/n/" and harbour.found("gales") == ["/n/1.html"]
    site.pages |= port_pages(NOTICES | {"/n/4.html": ("Fog lifts", "All is clear.")})
    later(1, refresh=True)
    harbour.reindex("ports")
    assert [path for path in harbour.kept() if path.startswith("/n/") and path != "/n/"] == [
        "/n/1.html",
        "/n/2.html",
        "/n/4.html",
    ]
    assert harbour.why("ports", f"{site.url}/n/4.html").reason.code == "verdict-kept-list"
    harbour.teach("ports").keep_list(f"{site.url}/n/", False)
    assert unkept(harbour, "fog") == ["/n/4.html"] and harbour.teach("ports").kept_lists() == []
    assert (
        "no crawl has found a list" in harbour.command("topic", "keep-list", "ports", f"{site.url}/x").stderr
    )


def test_files_that_classify_refused_are_not_found(harbour, site, tmp_path):
    (note := tmp_path / "diary.txt").write_text("A private note on marzipan.")
    harbour.classify(note)
    results = harbour.search("ports", "marzipan")
    assert (results.hits, results.unkept) == ([], 0)


def test_scores_and_link_words_say_nothing_of_other_unkept_pages(harbour, serve):
    notices = {"/n/1.html": ("Zoo", "An okapi and a zebra came."), "/n/2.html": ("Zoo fed", "The zebra ate.")}
    pages = port_pages(notices)
    pages["/n/2.html"] = page(*notices["/n/2.html"], links={"/n/1.html": "The quokka story"})
    crawl(harbour, serve(pages).url)
    scores = [
        hit.score
        for word in ("okapi", "zebra")
        for hit in harbour.search("ports", word).hits
        if hit.title == "Zoo"
    ]
    assert scores[0] == scores[1] and "/n/1.html" not in unkept(harbour, "quokka")
    [hit] = harbour.search("ports", "okapi", explain=True).hits
    assert hit.explanation[0][:2] == ("body", "okapi")
    harbour.write(*harbour.opened().settings.seeds, keywords=KEYWORDS, ranking={"model": "tf-idf"})
    assert unkept(harbour, "okapi") == ["/n/1.html"]


@pytest.mark.parametrize("way", ["remove", "exclude"])
def test_an_attachment_goes_with_its_notice(harbour, serve, way):
    pages = port_pages() | {
        "/n/3.html": page(
            "Dismissal of the warden", 'The reasons are in <a href="/t.csv">t.csv</a>, as agreed.'
        ),
        "/t.csv": Reply("bird,burrows\npuffin,40\n", content_type="text/csv"),
    }
    crawl(harbour, (site := serve(pages)).url)
    assert unkept(harbour, "puffin") == ["/t.csv"]
    if way == "remove":
        harbour.remove("ports", f"{site.url}/n/3.html")
    else:
        harbour.write(site.url, keywords=KEYWORDS, crawl={"exclude": ["/n/3"]})
    assert unkept(harbour, "puffin") == []

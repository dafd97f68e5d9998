import pytest

from tests.support.sites import page

FILLER = "The survey goes on through the summer, as planned."
PAGES = {
    "/title": page("Pilotage", FILLER),
    "/body": page("Notes", f"{FILLER} Pilotage too."),
    "/rest": f"<title>Notes</title><main><p>{FILLER * 3}</p></main><aside><p>Pilotage is compulsory.</p></aside>",
    "/popular": page("Towage one", FILLER),
    "/obscure": page("Towage two", FILLER),
    "/unnamed": page("Table 7", FILLER),
    "/copy-a": page("Bunkering rules", FILLER),
    "/copy-b": page("Bunkering rules", FILLER),
    "/dated-a": page("Closure", "Closed on 3 March."),
    "/dated-b": page("Closure", "Closed on 4 March."),
    **{
        f"/fan{n}": page(
            f"Fan {n}", "Cranes and a crane lift the reefer.", {"/popular": "here", "/unnamed": "Tides"}
        )
        for n in range(12)
    },
}


def test_the_title_outweighs_the_body_and_that_the_rest(library):
    assert library.found("pilotage") == ["/title", "/body", "/rest"]


def test_anchor_text_finds_its_target_ahead_of_the_pages_that_show_it(library):
    assert library.found("tides")[0] == "/unnamed"


def test_pagerank_parts_equal_texts_and_its_weight_acts_at_once(library):
    popular, obscure = library.search("ports", "towage").hits
    assert popular.url.endswith("/popular") and popular.score > obscure.score
    library.write(library.site.url, ranking={"pagerank": 0})
    popular, obscure = library.search("ports", "towage").hits
    library.write(library.site.url)
    assert popular.score == pytest.approx(obscure.score)


def test_copies_are_all_kept_and_shown_once(library):
    results = library.search("ports", "bunkering")
    assert (results.total, [hit.similar for hit in results.hits]) == (1, [1])
    assert {"/copy-a", "/copy-b"} <= set(library.kept())
    assert len(library.found("closure")) == 2


def test_pages_of_results_neither_overlap_nor_skip(library):
    everything = library.found("reefer", limit=50)
    assert [path for at in (0, 5, 10) for path in library.found("reefer", limit=5, offset=at)] == everything
    assert len(everything) == library.search("ports", "reefer", 1).total == 12


def test_top_terms_and_facets_cover_more_than_the_page(library):
    results = library.search("ports", "reefer", limit=2, top_terms=1)
    assert (results.top_terms, results.facets["site"][0][:2]) == ([("cranes", 24)], (library.site.host, 12))


def test_topic_relevance_lifts_a_page(harbour, serve):
    pages = {
        "/near": page("Fees", "Berth fees, berth rules, berth plans."),
        "/far": page("Fees", "Berth fees, choir songs, cake plans."),
    }
    harbour.run(serve({"/": page("Index", links=list(pages)), **pages}).url, keywords=["berth"])
    near, far = (
        {part.name: part.value for part in hit.explanation}
        for hit in harbour.search("ports", "fees", explain=True).hits
    )
    assert near["body"] == far["body"] and near["topic"] > far["topic"] > 0

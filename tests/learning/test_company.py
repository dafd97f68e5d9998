import pytest

from tests.support.prose import KEYWORDS, off_topic, on_topic, prose, section
from tests.support.sites import page

MENU = page("Menu", "Beef stew with radish, pickled fish, steamed buns and soy milk for breakfast. " * 12)
CLOSURE = page("因大风封港", "今日八时起封港。")


def stray(seed):
    """A page in the vocabularies of both gardens and ports, with no keyword."""
    return page(f"Item {seed}", f"{prose('garden', seed, words=50)} {prose('port', seed, words=60)}")


def manual(folder, elsewhere):
    pages = {
        **section(folder, 10, on_topic),
        f"/{folder}/deeper/stray": stray(1),
        f"/{folder}/menu": MENU,
        f"/{elsewhere}/stray": stray(2),
        **{f"/{elsewhere}/other{n}": off_topic(n) for n in range(6)},
    }
    return {"/": page("Index", "", list(pages)), **pages}


def notices(items):
    """A dated list whose links say nothing."""
    rows = "".join(
        f'<li><a href="{path}">Bulletin number {n}</a> 2024-03-{n + 1:02}</li>'
        for n, path in enumerate(items)
    )
    return {"/": f"<title>Bulletins</title><ul>{rows}</ul>", **items}


def test_a_folder_keeps_its_pages_without_keywords_but_not_a_stranger(harbour, serve):
    site = serve(manual("port", "garden"))
    harbour.run(site.url, keywords=KEYWORDS)
    assert set(harbour.kept()) == {*section("port", 10, str), "/port/deeper/stray"}
    assert "folder /port/" in harbour.why("ports", f"{site.url}/port/deeper/stray").reason
    assert "/port/deeper/stray" in harbour.found("tulip")
    assert harbour.reindex("ports").kept == 11

    harbour.write(site.url, keywords=KEYWORDS, focus={"learn": False})
    assert "/port/deeper/stray" not in harbour.kept()
    harbour.write(site.url, keywords=KEYWORDS)
    assert "/port/deeper/stray" in harbour.kept()


def test_a_folder_that_is_the_whole_site_keeps_nothing(harbour, serve):
    harbour.run(serve(manual("wiki", "wiki")).url, keywords=KEYWORDS)
    assert set(harbour.kept()) == set(section("wiki", 10, str))


def test_a_folders_pages_that_were_passed_over_count_against_it(harbour, serve):
    pages = manual("port", "garden")
    pages["/port/0"] = on_topic(0, [f"/{folder}/far/{n}" for n in range(80) for folder in ("port", "garden")])
    harbour.run(serve(pages).url, keywords=KEYWORDS, crawl={"depth": 1})
    assert "/port/deeper/stray" not in harbour.kept()


def test_a_mark_wins_over_company(harbour, serve):
    site = serve(manual("port", "garden"))
    harbour.run(site.url, keywords=KEYWORDS)
    harbour.teach("ports").mark([f"{site.url}/port/deeper/stray"], on_topic=False)
    assert "/port/deeper/stray" not in harbour.kept()
    harbour.teach("ports").unmark([f"{site.url}/port/deeper/stray"])
    assert "/port/deeper/stray" in harbour.kept()


@pytest.mark.parametrize(("others", "is_kept"), [(0, True), (8, False)])
def test_a_short_notice_is_kept_in_a_list_that_is_mostly_on_topic(harbour, serve, others, is_kept):
    items = {
        "/closure": CLOSURE,
        "/menu": MENU,
        "/lunch": page("菜单", "萝卜炖牛腩，酸菜鱼。"),
        "/stray": stray(1),
    }
    site = serve(notices(items | section("a", 8, on_topic) | section("b", others, off_topic)))
    harbour.run(site.url, keywords=KEYWORDS)
    assert items.keys() & harbour.kept() == ({"/closure"} if is_kept else set())


def test_a_column_keeps_a_short_notice(harbour, serve):
    head = '<meta name="ColumnName" content="Operations">'
    pages = {f"/{n}": page(f"Item {n}", prose("port", n, keywords=10), head=head) for n in range(6)}
    pages |= {f"/other{n}": off_topic(n) for n in range(8)}
    pages |= {"/gate": page("Gate 3", "Closed today.", head=head), "/pool": page("Pool", "Closed today.")}
    site = serve({"/": page("Index", "", list(pages)), **pages})
    harbour.run(site.url, keywords=KEYWORDS)
    assert "column Operations" in harbour.why("ports", f"{site.url}/gate").reason
    assert harbour.outcome(f"{site.url}/pool") == "off-topic"

"""How the owner learns of the parts of a file that could not be read."""

from tests.support import files
from tests.support.pdfs import drawn, holding, text
from tests.support.sites import Reply, page

PARTLY_LOCKED = holding({"fees.pdf": files.locked_pdf()})
UNREAD = "its embedded file fees.pdf was not read: it is encrypted"


def test_add_and_why_name_them_until_the_file_is_mended(harbour, tmp_path):
    path = files.write_all(tmp_path / "in", {"a.pdf": PARTLY_LOCKED}) / "a.pdf"
    summary = harbour.add("ports", path)
    assert (summary.added, summary.unread) == (1, [(path.as_uri(), UNREAD)])
    harbour.reindex("ports")
    assert harbour.why("ports", str(path)).unread == [UNREAD]
    assert UNREAD in " ".join(harbour.command("why", "ports", str(path)).stdout.split())
    path.write_bytes(drawn(text("Cover")))
    assert not harbour.add("ports", path).unread and not harbour.why("ports", str(path)).unread


def test_the_command_prints_them_and_succeeds(harbour, tmp_path):
    done = harbour.command("add", "ports", str(files.write_all(tmp_path / "in", {"a.pdf": PARTLY_LOCKED})))
    assert done.returncode == 0 and "1 document added, 1 only partly read" in done.stdout
    assert UNREAD in " ".join(done.stderr.split())


def test_a_crawl_reports_them_as_a_gap_that_outlasts_a_revisit(harbour, serve):
    reply = Reply(PARTLY_LOCKED, content_type="application/pdf")
    site = serve({"/": page("Home", links={"/a.pdf": "Fees"}), "/a.pdf": reply})
    gap = f"{site.url}/a.pdf: partly read: {UNREAD}"
    assert harbour.run(site.url).sites[0].gaps == [gap]
    harbour.crawl("ports", refresh=True)
    assert site.fetched.count("/a.pdf") == 2 and harbour.status("ports", sites=True).sites[0].gaps == [gap]


def test_a_hit_names_its_page_in_a_paragraph_that_runs_on_and_none_in_an_embedded_file(harbour, tmp_path):
    papers = {
        "a.pdf": drawn(text("码头须申报危险货", y=80), text("物及其包装。")),
        "b.pdf": holding({"c.txt": "Towage"}),
    }
    harbour.add("ports", files.write_all(tmp_path / "in", papers))
    assert [harbour.search("ports", word).hits[0].page for word in ("危险货物", "包装", "towage")] == [
        1,
        2,
        None,
    ]

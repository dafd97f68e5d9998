import os
import shutil
from urllib.parse import quote

import httpx
import pytest

from longline.errors import SourceError
from tests.support import files
from tests.support.prose import KEYWORDS, prose
from tests.support.serving import serving
from tests.support.sites import Reply, page, wait_until
from tests.support.systems import not_on_windows

TIDES = files.pdf("High water at six", "Dredging in the basin", title="Tides")
PAPERS = {
    "tides.pdf": TIDES,
    "2023/船期表.xlsx": files.workbook(进口=[["远帆7"]], 出口=[["海棠湾"]]),
    "2023/notes #1.txt": "锚地风浪较大，请加强值守。".encode("gbk"),
    ".git/config": "hidden",
    "~$draft.docx": "lock",
}


@pytest.fixture
def papers(harbour, tmp_path):
    folder = files.write_all(tmp_path / "papers", PAPERS)
    assert harbour.add("ports", folder).added == 3
    return folder


def names(harbour, query=""):
    return sorted(path.rpartition("/")[2] for path in harbour.found(query, limit=100))


def test_files_are_found_by_text_or_name_and_hits_name_their_page_or_sheet(harbour, papers):
    assert names(harbour) == ["notes #1.txt", "tides.pdf", "船期表.xlsx"]
    assert (names(harbour, "锚地"), names(harbour, "船期表"), names(harbour, "type:excel")) == (
        ["notes #1.txt"],
        ["船期表.xlsx"],
        ["船期表.xlsx"],
    )
    [tides], [sheet] = (harbour.search("ports", word).hits for word in ("dredging", "海棠湾"))
    assert (tides.page, tides.author, tides.date, sheet.sheet) == (2, "Harbour Office", "2023-03-05", "出口")
    before = harbour.search("ports").to_dict()
    assert harbour.reindex("ports").kept == 3 and harbour.search("ports").to_dict() == before


def test_added_files_are_kept_whatever_the_keywords(harbour, papers):
    harbour.write(keywords=["astronomy"])
    assert len(names(harbour)) == harbour.reindex("ports").kept == 3
    assert harbour.why("ports", str(papers / "tides.pdf")).reason == "the owner added it"


def test_adding_again_takes_only_what_changed_and_drops_what_is_gone(harbour, papers):
    os.utime(papers / "tides.pdf", (0, 0))
    (papers / "2023/船期表.xlsx").unlink()
    files.write_all(papers, {"2023/notes #1.txt": "Calm again.", "new.md": "# Pilots"})
    summary = harbour.add("ports", papers)
    assert (summary.added, summary.updated, summary.unchanged, summary.dropped) == (1, 1, 1, 1)
    assert (names(harbour, "锚地 OR 海棠湾"), names(harbour, "calm")) == ([], ["notes #1.txt"])
    assert harbour.add("ports", papers / "2023").unchanged == 1 and len(names(harbour)) == 3


def test_an_emptied_folder_or_a_file_gone_bad_loses_nothing(harbour, papers):
    (papers / "tides.pdf").write_bytes(TIDES[:300])
    assert len(harbour.add("ports", papers).failures) == len(harbour.add("ports", papers).failures) == 1
    shutil.rmtree(papers)
    papers.mkdir()
    with pytest.raises(SourceError, match="no files"):
        harbour.add("ports", papers)
    assert names(harbour, "dredging") == ["tides.pdf"] and len(names(harbour)) == 3


def test_bad_files_are_named_the_rest_go_in_and_the_status_says_so(harbour, tmp_path):
    folder = files.write_all(
        tmp_path / "mixed", {"good.txt": "Berth", "locked.pdf": files.locked_pdf(), "a.bin": bytes(99)}
    )
    done = harbour.command("add", "ports", str(folder), str(tmp_path / "typo.pdf"))
    assert done.returncode == 1 and "1 document added, 3 failed" in done.stdout
    assert all(
        told in done.stderr
        for told in ("locked.pdf: it is encrypted", "a.bin: its format is unknown", "typo.pdf: no such")
    )


def test_a_hidden_file_added_by_name_stays(harbour, papers):
    harbour.add("ports", papers / ".git/config")
    assert harbour.add("ports", papers).dropped == 0 and "config" in names(harbour)


@not_on_windows("making a link takes a privilege there")
def test_a_link_out_of_the_folder_is_not_followed(harbour, tmp_path):
    folder = files.write_all(tmp_path, {"secret.txt": "Salaries", "open/a.txt": "Berth"}) / "open"
    (folder / "b.txt").symlink_to(tmp_path / "secret.txt")
    harbour.add("ports", folder)
    assert names(harbour) == ["a.txt"]


def test_a_result_opens_its_file_after_the_source_is_gone(harbour, papers):
    shutil.rmtree(papers)
    harbour.write(public=True)
    harbour.write(name="other", public=True)
    with serving(harbour) as server, httpx.Client(base_url=server.url) as client:
        answer = client.get("/api/topics/ports/search?q=dredging")
        [hit] = answer.json()["hits"]
        opened = client.get(hit["original"])
        assert opened.content == TIDES and opened.headers["Content-Disposition"].startswith("attachment")
        shown = client.get("/topics/ports?q=").text
        assert hit["original"] in shown and hit["url"].endswith("/tides.pdf")
        assert papers.parent.name not in shown + answer.text
        assert client.get(hit["original"].replace("/ports/", "/other/")).status_code == 404
        harbour.write(public=False)
        assert client.get(hit["original"]).status_code == 404


def test_attachments_in_a_crawl(harbour, serve):
    name = {"Content-Disposition": f"attachment; filename={quote('船期表.xlsx')}"}
    attachments = {
        "/down.jsp?id=4": Reply(files.pdf("High water at six"), content_type="application/octet-stream"),
        "/down.jsp?id=5": Reply(PAPERS["2023/船期表.xlsx"], headers=name),
        "/a.pdf": Reply(page("Not a PDF", "Towage"), content_type="application/pdf"),
        "/all.zip": Reply(
            files.zipped({"fees.txt": "Pilotage fees", "old.txt": "Mooring"}), content_type="application/zip"
        ),
    }
    site = serve(
        {
            "/": page("Home", links={**dict.fromkeys(attachments, "下载"), "/down.jsp?id=4": "Tide table"}),
            **attachments,
        }
    )
    harbour.run(site.url)
    titles = {"Home", "Tide table", "船期表", "Not a PDF", "fees", "old"}
    assert {row["title"] for row in harbour.documents("ports")} == titles
    assert (harbour.found("pilotage"), harbour.outcome(f"{site.url}/all.zip")) == (
        ["/all.zip!/fees.txt"],
        "unpacked",
    )
    harbour.reindex("ports")
    assert {row["title"] for row in harbour.documents("ports")} == titles

    site.pages["/all.zip"] = Reply(
        files.zipped({"fees.txt": "Pilotage fees"}), content_type="application/zip"
    )
    harbour.crawl("ports", refresh=True)
    assert (harbour.found("mooring"), len(harbour.found("pilotage"))) == ([], 1)
    del site.pages["/all.zip"]
    for remaining in (1, 0):
        harbour.crawl("ports", refresh=True)
        assert len(harbour.found("pilotage")) == remaining


def test_a_removed_file_leaves_the_disk_and_stays_out_until_that_is_undone(harbour, papers):
    size = sum(harbour.opened().originals.sizes().values())
    assert "Removed 2 documents" in harbour.command("remove", "ports", str(papers / "2023")).stdout
    assert sum(harbour.opened().originals.sizes().values()) < size / 3
    assert len(harbour.add("ports", papers).removed) == 2
    assert names(harbour) == ["tides.pdf"] and not harbour.reindex("ports").failures
    harbour.undo_removal("ports", papers / "2023")
    assert harbour.add("ports", papers).added == 2


def test_a_removed_page_is_not_crawled_again_until_that_is_undone(harbour, serve):
    site = serve({"/": page("Home", links=["/a"]), "/a": page("Towage")})
    harbour.run(site.url)
    assert harbour.remove("ports", f"{site.url}/a") == 1
    harbour.crawl("ports", refresh=True, depth=3)
    assert (harbour.kept(), site.fetched.count("/a"), harbour.outcome(f"{site.url}/a")) == (
        ["/"],
        1,
        "removed",
    )
    harbour.undo_removal("ports", f"{site.url}/a")
    assert harbour.crawl("ports").kept == 2
    with pytest.raises(SourceError, match="has nothing at"):
        harbour.remove("ports", f"{site.url}/never")


def test_classifying_files_each_under_the_topics_that_it_fits(harbour, tmp_path):
    harbour.write(keywords=KEYWORDS)
    harbour.write(name="music", keywords=["choir", "violin", "sonata"])
    harbour.write(name="everything")
    port, music = prose("port", 1, keywords=12), prose("music", 1)
    folder = files.write_all(
        tmp_path / "in",
        {"p.txt": port, "m.txt": music, "both.txt": port + music, "g.txt": prose("garden", 1)},
    )
    done = harbour.command("add", "--classify", str(folder))
    assert done.returncode == 0 and f"Fits no topic: {folder.as_posix()}/g.txt" in done.stdout
    filed = {
        name: sorted(path.rpartition("/")[2] for path in harbour.kept(name)) for name in harbour.topics()
    }
    assert filed == {"ports": ["both.txt", "p.txt"], "music": ["both.txt", "m.txt"], "everything": []}


def test_a_killed_add_resumes_and_leaves_nothing_behind(harbour, tmp_path):
    members = {f"{n}.txt": prose("port", n) for n in range(600)}
    folder = files.write_all(tmp_path / "in", {"all.zip": files.zipped(members)})
    harbour.write()
    with harbour.start("add", "ports", str(folder)) as process:
        wait_until(lambda: harbour.status("ports").kept)
        process.kill()
    summary = harbour.add("ports", folder)
    assert summary.added + summary.unchanged == harbour.search("ports").total == 600
    assert summary.unchanged and not list(harbour.home.data.glob("unpacking-*"))

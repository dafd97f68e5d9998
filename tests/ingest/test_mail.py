from dataclasses import replace

import pytest

from longline.ingest import archives
from longline.maintenance import reconciler
from longline.model import Document
from longline.stages import DOCUMENT, STAGES
from longline.urls import file_url
from tests.support import files
from tests.support.mail import attached, eml, forwarded, msg, multipart, part
from tests.support.sites import Reply, page
from tests.support.stocking import stock

NOTICE = eml("封航通知", "南航道今夜封航", attached("泊位.txt", "Berth"), attached("b.txt", "Crane"))


@pytest.fixture
def add(harbour, tmp_path):
    def add(contents, **limits):
        harbour.write(files=limits)
        return harbour.add("ports", files.write_all(tmp_path / "in", contents))

    return add


def stored(harbour):
    return sorted(path.partition("/in/")[2] for path in harbour.kept())


def facts(harbour, query):
    (hit,) = harbour.search("ports", query).hits
    return hit.date, hit.parent and hit.parent["title"]


def test_attachments_are_documents_with_their_mail_as_parent(harbour, add):
    inner = eml(
        "旧函", "Pilot", attached("z.zip", files.zipped({"c.txt": "Dock"})), date="9 Jan 2023 09:00 +0800"
    )
    mail = eml(
        "封航通知",
        "Gale",
        attached("a.txt", "Berth"),
        attached("w.docx", files.word("Quay")),
        forwarded(inner),
    )
    item = msg({"0037001F": "Tides"}, attachments=[{"3707001F": "t.txt", "37010102": b"Ebb"}])
    summary = add({"m.eml": mail, "all.zip": files.zipped({"o.msg": item})})
    assert (summary.added, summary.failures) == (7, [])
    assert stored(harbour) == [
        *("all.zip!/o.msg", "all.zip!/o.msg!/t.txt", "m.eml", "m.eml!/a.txt", "m.eml!/w.docx"),
        *("m.eml!/旧函.eml", "m.eml!/旧函.eml!/z.zip!/c.txt"),
    ]
    for _ in range(2):
        assert [facts(harbour, word) for word in ("Gale", "Berth", "Quay", "Pilot", "Dock", "Ebb")] == [
            ("2024-03-05", None),
            ("2024-03-05", "封航通知"),
            ("2023-03-05", "封航通知"),
            ("2023-01-09", "封航通知"),
            ("2023-01-09", "旧函"),
            (None, "Tides"),
        ]
        assert not harbour.reindex("ports").failures
    originals = [
        harbour.original("ports", harbour.search("ports", word).hits[0].id) for word in ("Gale", "Berth")
    ]
    assert [each.body for each in originals] == [mail, b"Berth"]
    assert len(harbour.found("ops@wen.example")) == 2


def test_adding_again_follows_the_mail(harbour, add, tmp_path):
    add({"m.eml": NOTICE, "x.txt": "Tug", "y.txt": "Buoy"})
    again = add({})
    assert (again.added, again.updated, again.unchanged) == (0, 0, 5)
    changed = add(
        {"m.eml": eml("更正", "改期", attached("泊位.txt", "Berth"), date="6 Mar 2024 09:00 +0800")}
    )
    assert (changed.updated, changed.dropped, facts(harbour, "Berth")) == (2, 1, ("2024-03-06", "更正"))
    (tmp_path / "in" / "m.eml").unlink()
    assert add({}).dropped == 2 and stored(harbour) == ["x.txt", "y.txt"]


def test_removing_a_mail_removes_its_attachments(harbour, add, tmp_path):
    add({"m.eml": NOTICE})
    assert harbour.remove("ports", str(tmp_path / "in" / "m.eml")) == 3
    assert not add({"m.eml": NOTICE + b"\r\n"}).added and not stored(harbour)
    assert not harbour.is_on_disk("Crane")


def test_repeated_and_hostile_names(harbour, add):
    names = ["a.txt", "(2) a.txt", "a.txt", "../../b.txt", "..", "c!/d\u202e.txt"]
    add({"m.eml": eml("Names", "", *(attached(name, f"Tug {at}") for at, name in enumerate(names)))})
    assert [each.removeprefix("m.eml") for each in stored(harbour)] == [
        *("", "!/(2) a.txt", "!/(3) a.txt", "!/.._.._b.txt", "!/a.txt", "!/attachment", "!/c!_d.txt")
    ]


def test_what_cannot_be_read_is_named_each_time(harbour, add):
    secret = eml("Secret", multipart("encrypted", part("1")))
    broken = [
        attached("a.pdf", files.locked_pdf()),
        attached("winmail.dat", b"\x78\x9f\x3e\x22"),
        forwarded(secret),
    ]
    for contents in ({"m.eml": eml("Plans", "Gale", *broken), "s.eml": secret}, {}):
        causes = {url.partition("/in/")[2]: cause.code for url, cause in add(contents).failures}
        assert causes == {
            "m.eml!/a.pdf": "format-encrypted",
            "m.eml!/winmail.dat": "mail-tnef",
            "m.eml!/Secret.eml": "mail-encrypted",
            "s.eml": "mail-encrypted",
        }
        assert stored(harbour) == ["m.eml"]


@pytest.mark.parametrize("limit", ["max_nesting", "max_members", "max_bytes"])
def test_mail_has_the_limits_of_archives(add, limit):
    summary = add({"m.eml": eml("Fw", "Gale", forwarded(NOTICE))}, **{limit: 1})
    assert [f"files.{limit}" in cause for _, cause in summary.failures] == [True]


def test_a_large_mail_in_an_archive(harbour, add, monkeypatch):
    monkeypatch.setattr(archives, "IN_MEMORY_BYTES", 4)
    assert add({"all.zip": files.zipped({"m.eml": NOTICE})}).added == 3


def test_a_mailbox_is_an_archive_of_mail(harbour, add):
    envelope = b"From desk@port.example Tue Mar  5 01:30:00 2024\n"
    others = [eml(word, b"\r\n>From the quay: " + word.encode()) for word in ("Gale", "Fog")]
    assert add({"Inbox": b"".join(envelope + each + b"\n\n" for each in (*others, NOTICE))}).added == 5
    summary = add({"Inbox": b"".join(envelope + each + b"\n\n" for each in (others[1], NOTICE))})
    assert (summary.added, summary.unchanged, summary.dropped) == (0, 4, 1)
    assert facts(harbour, "Berth") == ("2024-03-05", "封航通知")


def test_a_crawled_mail_and_its_attachments(harbour, serve):
    def crawl_again(reply):
        site.pages["/m.eml"] = reply
        harbour.crawl("ports", refresh=True)

    site = serve({"/": page("Letters", "", ["/m.eml"]), "/m.eml": Reply(NOTICE)})
    harbour.run(site.url, freshness={"archive": True})
    harbour.reindex("ports")
    assert harbour.kept() == ["/", "/m.eml", "/m.eml!/b.txt", "/m.eml!/泊位.txt"]
    assert (facts(harbour, "南航道")[0], facts(harbour, "Berth")) == (
        "2024-03-05",
        ("2024-03-05", "封航通知"),
    )
    for text in ("改期", "取消"):
        crawl_again(Reply(eml("更正", text, attached("泊位.txt", "Berth"))))
    assert [len(harbour.found(word)) for word in ("Berth", "Crane", "南航道", "改期", "取消")] == [
        1,
        0,
        1,
        1,
        1,
    ]
    crawl_again(Reply(files.word("本港年吞吐量三千万吨。")))
    assert harbour.found("吞吐量") and not harbour.found("Berth")


def test_mail_that_an_earlier_release_stored_raw_gets_its_attachments(open_home, tmp_path, monkeypatch):
    contents = {"m.eml": NOTICE, "all.zip": files.zipped({"n.eml": NOTICE, "x.txt": "Tug"})}
    with open_home(tmp_path / "home") as harbour:
        with monkeypatch.context() as earlier:
            earlier.setattr(reconciler, "STAGES", (replace(DOCUMENT, version=1), *STAGES[2:]))
            earlier.setattr(archives, "mail_kind", lambda *_: None)
            harbour.write()
            harbour.add("ports", folder := files.write_all(tmp_path / "in", contents))
            stock(harbour, {file_url(folder / "m.eml"): Document(text="raw", type="text")})
            assert len(stored(harbour)) == 3
        for name in contents:
            (folder / name).unlink()
        with type(harbour)(harbour.home.path) as upgraded:
            assert facts(upgraded, "Berth") == ("2024-03-05", "封航通知")
            assert len(stored(upgraded)) == 7

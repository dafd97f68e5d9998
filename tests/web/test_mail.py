from contextlib import closing

from tests.support import files
from tests.support.mail import attached, eml
from tests.support.serving import PASSWORD, Tab

NOTICE = eml("封航通知", "Gale", attached("a.txt", "Berth"), attached("b.pdf", "%PDF-1.4 cut off"))


def test_an_uploaded_mail_has_its_attachments(harbour, admin):
    harbour.write()
    job = admin.finished(admin.post("/api/topics/ports/uploads", files={"files": ("m.eml", NOTICE)}).json())
    assert [(each["documents"], len(each["failures"])) for each in job["result"]["files"]] == [(2, 1)]
    [hit] = admin.get("/api/topics/ports/search?q=berth").json()["hits"]
    assert hit["parent"]["title"] == "封航通知" and admin.get(hit["original"]).content == b"Berth"


def test_only_an_admin_sees_where_an_attachments_mail_lay(harbour, console, tmp_path):
    harbour.write(public=True)
    harbour.add("ports", files.write_all(tmp_path / "in", {"m.eml": NOTICE}))
    harbour.accounts.add("li", PASSWORD)
    with closing(Tab(console, "li")) as tab:
        [hit] = tab.get("/api/topics/ports/search?q=berth").json()["hits"]
    assert hit["parent"]["url"] == "file:///m.eml"

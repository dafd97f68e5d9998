import re

import pytest

from longline.errors import QueryError
from tests.support.serving import Tab


def first_hit(tab, query):
    return tab.get("/api/search", params={"q": query}).json()["hits"][0]


def test_a_hits_id_alone_gives_its_document_and_those_that_it_names(port, server):
    tab = Tab(server)
    hit = first_hit(tab, "reefer")
    assert hit["id"] == str(port.search("ports", "reefer").hits[0].id)
    file = tab.get(f"/api/documents/{hit['id']}").json()
    assert file == tab.get(f"/api/topics/ports/documents/{hit['id']}").json()
    shared = file.keys() & hit.keys() - {"parent"}
    assert {key: file[key] for key in shared} == {key: hit[key] for key in shared}
    assert (file["text"], file["validity"], file["next_part"]) == ("Reefer plug rates", "repealed", None)
    assert file["parent"] == hit["parent"] | {"id": hit["parent_id"]}
    assert port.document(file["rule"]["successor"]["id"]).validity == "in-force"
    assert [each.id for each in port.document(hit["parent_id"]).attachments] == [int(hit["id"])]
    assert port.document(int(hit["id"]), "ports").to_dict().items() <= file.items()
    assert port.original("ports", hit["id"]).body.startswith(b"%PDF")
    assert port.search("ports", "reefer", similar_to=hit["id"]).hits == []
    assert first_hit(tab, f"like:{hit['parent_id']}")["url"].endswith("/2023")
    schema = tab.get("/api/openapi.json").json()["components"]["schemas"]
    assert schema["Document"]["properties"].keys() == file.keys()


def test_a_rows_id_gives_its_record_and_only_an_admin_sees_the_folder(port, server):
    [row] = Tab(server).get("/api/topics/ports/rows?q=Petrel700").json()["rows"]
    answer = Tab(server).get(f"/api/documents/{row['id']}")
    assert answer.json()["cells"] == {"tug": "Petrel700", "pull": "700"} and "vault" not in answer.text
    assert "vault" in Tab(server, "ann").get(f"/api/documents/{row['id']}").json()["url"]


@pytest.mark.parametrize(("word", "count"), [("c1499x c0x", 2), ("c4999x", 5), ("z1499x", 2)])
def test_the_parts_of_a_long_text_add_up_to_it_and_a_query_chooses_one(port, word, count):
    hit = min(port.search("ports", word).hits[:2], key=lambda each: (each.partial, each.url))
    parts = [port.document(hit.id)]
    while parts[-1].next_part:
        parts.append(port.document(hit.id, part=parts[-1].next_part))
    [whole] = [each["text"] for each in port.documents("ports") if each["url"] == hit.url]
    assert ("".join(each.text for each in parts), len(parts)) == (whole, count)
    last = re.findall(r"[cz]\d+x", whole)[-1]
    assert port.document(hit.id, query=last).part == count
    with pytest.raises(QueryError, match=f"from 1 to {count}"):
        port.document(hit.id, part=count + 1)


def test_a_private_id_is_answered_as_an_unknown_one_and_a_malformed_one_is_refused(port, server):
    stranger, reader, secret = Tab(server), Tab(server, "li"), port.search("merger").hits[0].id
    assert "Gannet" in reader.get(f"/api/documents/{secret}").json()["text"]
    unknown = stranger.get("/api/documents/1")
    for answer in (
        stranger.get(f"/api/documents/{secret}"),
        stranger.get(f"/api/documents/{secret}?part=9"),
        stranger.get(f"/api/topics/ports/documents/{secret}"),
    ):
        assert (answer.status_code, answer.text) == (404, unknown.text)
    for malformed in ("-1", "1.5", "abc", str(2**63), "9" * 5000, "١"):
        assert "19 digits" in stranger.get(f"/api/documents/{malformed}").json()["error"]
    assert port.document(1) is None

import pytest

from longline.assistants.markdown import as_markdown
from longline.structure import Heading, ListItem, Merge, Place, Table
from tests.support.serving import Tab


def test_a_question_about_a_ship_gets_its_current_row(call):
    [row] = call("search", query="远帆晨星什么时候靠泊")["rows"]
    assert (row["cells"]["计划靠泊"], row["as_of"], row["current"]) == (
        "2025-03-04 08:30",
        "2025-03-02",
        True,
    )
    assert call("fetch", id=row["id"])["url"] == row["url"]
    first = call("rows", query="船名:远帆晨星", limit=1)
    second = call("rows", topic="ports", query="船名:远帆晨星", offset=first["next_offset"])
    assert (first["rows"], second["rows"][0]["current"], "next_offset" in second) == ([row], False, False)


def test_a_repealed_rule_leads_to_its_successor_whose_table_is_readable(call):
    old = call("search", query="湾港规〔2018〕7号 validity:repealed type:html", topic="ports")["results"][0]
    assert (old["validity"], old["date"], old["partial"]) == ("repealed", "2018-04-10", False)
    assert "同时废止" in old["evidence"]
    new = call("fetch", id=int(old["successor"]["id"]))
    assert (new["validity"], new["effective"]) == ("in-force", "2023-03-01")
    assert "| 费率（元） 进口 |" in new["text"] and "| 冷藏箱 | 40英尺 | 500 | 490 |" in new["text"]
    [file] = call("fetch", id=old["id"])["attachments"]
    assert call("fetch", id=file["id"])["text"] == "[page 1]\n\nReefer plug rates"


def test_what_is_in_force_is_listed_when_the_question_is_in_other_words(call):
    answer = call("search", query="which tariff is in force")
    assert [(each["number"], each["partial"]) for each in answer["results"]] == [("湾港规〔2023〕1号", True)]
    assert "validity:current" in answer["notes"][0] and "rules in force" in answer["notes"][-1]


def test_a_correction_is_stated_and_a_file_is_cited_by_an_address_that_opens(call, server):
    answer = call("search", query="wharfaeg")
    [file] = answer["results"]
    assert (answer["corrected_query"], answer["total"], file["partial"]) == ("wharfage", 0, True)
    assert file["snippet"] == Tab(server).get(file["url"]).text == "Wharfage is due on <all> cargo & stores."
    tug = call("search", query="Petrel700")["results"][0]
    assert (
        "Petrel700" in Tab(server).get(tug["url"]).text and "pull: 700" in call("fetch", id=tug["id"])["text"]
    )
    assert file["url"].startswith(server.url) and "vault" not in str([answer, tug])


def test_a_long_document_says_how_to_read_on(call):
    found = call("search", query="c4999x")["results"][0]
    first, last = call("fetch", id=found["id"]), call("fetch", id=found["id"], query="c4999x")
    assert (first["next_part"], first["parts"]) == (2, last["part"]) and "part 1 of" in first["notes"][0]
    assert "c4999x" in last["text"] and "next_part" not in last


def test_each_filter_of_a_topic_gives_its_count(call):
    [topic] = call("topics")["topics"]
    assert (topic["name"], topic["title"], topic["public"]) == ("ports", "Wankou", True)
    chosen = 'validity:="repealed"'
    assert call("search", query=chosen)["total"] == topic["filters"][chosen] == 2


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("search", {"q": "tug"}, "query: is missing; q: is not a known key"),
        ("search", {"query": "x" * 5000}, "4,096 characters"),
        ("search", {"query": "tug", "limit": 1001}, "from 1 to 1,000"),
        ("search", {"query": "tug", "sort": "tide"}, "cannot sort"),
        ("fetch", {"id": 1.5e18}, "exactly as a search gave it"),
        ("rows", {"topic": "../ports"}, "no such topic"),
    ],
)
def test_a_mistake_is_explained_to_the_model(call, tool, arguments, said):
    assert said in call(tool, **arguments)


def test_markdown_keeps_structure_and_does_not_blow_a_sparse_table_up():
    elements = [
        Place("Rates"),
        Heading("Dues", 2),
        ListItem("Tugs", "3."),
        Table([["a|b", "c\nd"]], caption="Fees"),
    ]
    assert as_markdown(elements, "sheet") == "[sheet Rates]\n\n## Dues\n\n3. Tugs\n\nFees\n\n| a\\|b | c d |"
    sparse = Table([["x" * 1000], *[["", "y"]] * 999], merges=[Merge(0, 0, 1000, 1)])
    assert len(as_markdown([sparse], "page")) < 20_000

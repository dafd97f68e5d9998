import pytest

from longline.extract.formats import read
from longline.extract.html_structure import elements_in
from longline.model import Response
from longline.structure import Heading, ListItem, Paragraph, Table, flatten
from longline.text.tokens import prepare, tokenise

BERTHS = (
    "<tr><td><b>船名</b><td><b>泊位</b><tr><td rowspan=2><p>远帆</p><td>3号<tr><td><p>4号</p><p>（备用）</p>"
)


def document_of(
    body, url="http://port.example/a.html", headers=(("Content-Type", "text/html; charset=utf-8"),)
):
    return read(Response(url, 200, headers, body.encode(), 1.8e9)).document


@pytest.mark.parametrize(
    "markup",
    [
        '<h2 id="fees">Fees</h2>',
        '<h2><a name="fees"></a>Fees</h2>',
        '<a id="fees"></a> <h2>Fees</h2>',
        '<section id="fees"><div><h2>Fees<a href="#fees">¶</a></h2></div></section>',
    ],
)
def test_a_heading_has_its_level_and_anchor(markup):
    assert elements_in(markup) == [Heading("Fees", 2, "fees")]


def test_list_items_have_the_numbers_that_a_browser_shows():
    markup = '<ol start="4"><li>Report<ol type="i"><li value="9">by radio</ol>'
    markup += "<li><p>Wait</p><p>At anchor</p></ol><ul><li>Note</ul>"
    assert elements_in(markup) == [
        ListItem("Report", "4."),
        ListItem("by radio", "ix.", 1),
        ListItem("Wait", "5."),
        Paragraph("At anchor"),
        ListItem("Note"),
    ]


def test_a_data_table_is_found_inside_a_layout_table():
    body = f"""<title>靠泊计划</title><table><tr><td><a href="/">首页</a><td>东港集团<tr><td><a href="/b">栏目</a>
        <td><h1>靠泊计划</h1><p>明日靠泊计划如下，请各单位提前做好准备。</p><table>{BERTHS}</table></table>"""
    [table] = [each for each in document_of(body).elements if isinstance(each, Table)]
    assert table.headers() == ["船名", "泊位"]
    assert table.grid()[1:] == [["远帆", "3号"], ["远帆", "4号\n（备用）"]]


@pytest.mark.parametrize(
    "table",
    [
        "<table><tr><td>One<tr><td>column</table>",
        f'<table role="presentation">{BERTHS}</table>',
        f"<table><tr><td>Logo<td>Motto<tr><td>Menu<td>{'A long story. ' * 50}</table>",
    ],
)
def test_a_table_that_lays_out_a_page_is_not_data(table):
    assert not any(isinstance(each, Table) for each in elements_in(table))


def test_a_hidden_sort_key_is_no_part_of_its_cell():
    [table] = elements_in(f'<table>{BERTHS}<tr><td>海燕<td><span style="display: none">005</span>5号</table>')
    assert table.rows[-1] == ["海燕", "5号"]


def test_huge_spans_cost_little():
    [table] = elements_in("<table>" + "<tr><th colspan=99999 rowspan=99999>a<th>b" * 30 + "</table>")
    assert len(flatten([table]).text) < 500_000


@pytest.mark.parametrize(
    ("markup", "tokens"),
    [
        ("4200<sup>3</sup> boxes", ["4200", "3", "box"]),
        ('Hull<a href="#n"><sup>a</sup></a>', ["hull", "a"]),
        ('4200<span style="vertical-align: super">3</span>5', ["4200", "3", "5"]),
        ("4200³ 4300①", ["4200", "3", "4300", "1"]),
    ],
)
def test_a_raised_mark_stands_apart(markup, tokens):
    assert tokenise(prepare(flatten(elements_in(markup)).text)) == tokens


def test_an_ordinal_and_a_unit_stay_whole():
    assert elements_in("1<sup>st</sup> yard, 90 m<sup>2</sup>") == [Paragraph("1st yard, 90 m2")]


@pytest.mark.parametrize(
    ("box", "is_read"),
    [
        ("<textarea hidden>&lt;p&gt;Bollards&lt;/p&gt;</textarea>", True),
        (
            '<textarea id="src" style="display:none">Bollards</textarea><script>a.innerText = src.value</script>',
            True,
        ),
        ("<textarea readonly>Bollards</textarea>", True),
        ("<form><textarea>Bollards? Tell us</textarea></form>", False),
        ("<textarea hidden><p>{{ Bollards }}</p></textarea>", False),
    ],
)
def test_text_in_a_text_box_is_read_if_a_person_would_see_it(box, is_read):
    document = document_of(f"<title>Tender</title><h1>Tender</h1><div id=a></div>{box}")
    assert ("Bollards" in document.text + document.rest) is is_read


def test_markdown_has_structure_and_toml_front_matter():
    text = '+++\ntitle = "Mooring"\ndate = 2023-11-21T08:00:00Z\ntags = ["wind", "lines"]\n+++\n'
    text += "\n## Gales\n\n| Force | Lines |\n|--|--|\n| 8 | 6 |\n"
    document = document_of(text, "file:///a.md", ())
    assert (document.title, document.date, document.keywords) == ("Mooring", "2023-11-21", ["wind", "lines"])
    assert document.elements == [Heading("Gales", 2), Table([["Force", "Lines"], ["8", "6"]], 1)]

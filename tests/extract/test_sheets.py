import re

import pytest
from openpyxl.comments import Comment
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from longline.errors import UnreadableError
from longline.extract import formats
from longline.model import Response
from longline.structure import Heading, Merge, Paragraph, Place, Table
from tests.support import files
from tests.support.workbooks import ods, parts_of, relations, xls, xlsb, xlsx

SHEET = "xl/worksheets/sheet1.xml"
RATES = [
    ["三月费率"],
    ["货类", "费率", None, "生效"],
    [None, "内贸", "外贸"],
    ["煤炭", (0.125, "0.0%"), (1234.567, "#,##0"), (45356, 'm"月"d"日"')],
    ["矿石", None, -8, (45357.5, "mm-dd hh:mm")],
]
RATES_SHOWN = Table(
    [
        ["货类", "费率", "", "生效"],
        ["", "内贸", "外贸"],
        ["煤炭", "12.5%", "1,235", "3月5日"],
        ["矿石", "", "-8", "03-06 12:00"],
    ],
    2,
    [Merge(0, 0, 2, 1), Merge(0, 1, 1, 2), Merge(0, 3, 2, 1)],
    "三月费率",
)
CORNERS = [(0, 0, 0, 3), (1, 2, 0, 0), (1, 1, 1, 2), (1, 2, 3, 3)]
CALLS = [["Ship", "Tons"], ["Dawn", "800"], ["Egret", "950"]]
BERTHS = [["Berth", "Depth", "Use"], ["East", "12.5", "coal"], ["West", "9", "ore"]]


def read(data, name="a.xlsx"):
    body = data.encode() if isinstance(data, str) else data
    return formats.read(Response(f"file:///{name}", 200, (), body, 0)).document


def laid_out(rows, merges=()):
    return read(xlsx(rows, merges)).elements[1:]


def with_comment(sheet):
    sheet["A4"].comment = Comment("待财务复核", "甲")


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("xlsx", xlsx(RATES, ["A1:D1", "A2:A3", "B2:C2", "D2:D3"], with_comment)),
        ("xls", xls(RATES, CORNERS, "待财务复核")),
        ("xlsb", xlsb(RATES, CORNERS, "待财务复核")),
        ("xlsb", xlsb(RATES, CORNERS, "待财务复核", sheet_padding=bytes(4))),
    ],
    ids=["xlsx", "xls", "xlsb", "early xlsb"],
)
def test_each_of_excels_formats_gives_the_sheet_as_shown(kind, data):
    document = read(data, "a.et")
    assert (document.type, document.elements) == (
        kind,
        [Place("Sheet"), RATES_SHOWN, Paragraph("待财务复核")],
    )
    assert document.rest.split("\t") == ["0.125", "1234.567", "2024-03-05", "2024-03-06 12:00:00"]


def test_a_cell_is_found_as_shown_and_as_stored(harbour, tmp_path):
    harbour.add("ports", files.write_all(tmp_path / "in", {"a.xlsx": xlsx(RATES)}))
    for query in ("12.5%", "1,235", "1234.567", "3月5日", "煤炭 2024-03-05"):
        assert harbour.found(query), query


def test_a_match_in_a_stored_value_names_no_wrong_sheet(harbour, tmp_path):
    def add_first_sheet(sheet):
        sheet.parent.create_sheet("Cover", 0)["A1"] = "Rates of the port"

    harbour.add("ports", files.write_all(tmp_path / "in", {"a.xlsx": xlsx(RATES, change=add_first_sheet)}))
    assert [hit.sheet for hit in harbour.search("ports", "1234.567").hits] == [None]


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda xml: re.sub(rb'<c (r="\w+") (s="\d+")', rb"<c \2 \1", xml),
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
    ],
    ids=["style first", "no positions", "prefix"],
)
def test_formats_are_found_however_the_xml_is_written(rewrite):
    parts = parts_of(xlsx([["rate", (0.125, "0.0%")], [(7, "000"), 3]]))
    assert read(files.zipped(parts | {SHEET: rewrite(parts[SHEET])})).text == "rate\t12.5%\n\n007\t3"


def test_a_chinese_built_in_date_counts_from_the_workbooks_epoch():
    parts = parts_of(
        xlsx([[(43894, "0.00")]], change=lambda sheet: setattr(sheet.parent, "epoch", CALENDAR_MAC_1904))
    )
    parts["xl/styles.xml"] = parts["xl/styles.xml"].replace(b'numFmtId="2"', b'numFmtId="31"')
    assert read(files.zipped(parts)).text == "2024年3月5日"


def test_text_boxes_and_threads_are_read_once():
    box = "<sp><txBody><p><r><t>夜间</t></r><r><t>加收</t></r></p><p><r><t>两成</t></r></p></txBody></sp>"
    parts = parts_of(xlsx([["费率"]])) | {
        "xl/worksheets/_rels/sheet1.xml.rels": relations(
            drawing="../d.xml", comments="/xl/c.xml", threadedComment="t.xml"
        ),
        "xl/d.xml": f"<wsDr><Choice>{box}</Choice><Fallback>{box.replace('两成', 'old')}</Fallback></wsDr>",
        "xl/c.xml": '<comments><author>tc={1}</author><comment authorId="0"><text><t>x</t></text></comment></comments>',
        "xl/worksheets/t.xml": "<all><one><text>含税吗</text></one><one><text>不含</text></one></all>",
    }
    assert read(files.zipped(parts)).text == "费率\n\n夜间加收\n两成\n\n含税吗\n\n不含"


def test_a_cell_in_the_far_corner_is_read():
    def add_far_cell(sheet):
        sheet["XFD1048576"], sheet["XFD1048576"].number_format = 0.5, "0%"

    data = xlsx(RATES, ["A1:D1", "A2:A3", "B2:C2", "D2:D3"], add_far_cell)
    assert read(data).elements == [Place("Sheet"), RATES_SHOWN, Paragraph("50%")]


def test_opendocument_gives_what_it_shows_with_comments_and_boxes():
    data = ods(
        "<table:shapes><drawing:rect><text:p>Draft</text:p></drawing:rect></table:shapes>"
        '<table:table-row><table:table-cell table:number-columns-spanned="2">'
        "<text:p>Fuel<text:s/>levy</text:p></table:table-cell>"
        "<table:covered-table-cell/><table:table-cell><text:p>Port</text:p></table:table-cell></table:table-row>"
        '<table:table-row><table:table-cell office:value="0.125" table:number-columns-repeated="2"><text:p>12.5%</text:p>'
        "</table:table-cell><table:table-cell><office:annotation><text:p>Check</text:p></office:annotation>"
        '<text:p>East</text:p></table:table-cell></table:table-row><table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    )
    document = read(data, "a.ods")
    table = Table([["Fuel levy", "", "Port"], ["12.5%", "12.5%", "East"]], 1, [Merge(0, 0, 1, 2)])
    assert (document.elements[1:], document.rest) == (
        [table, Paragraph("Draft"), Paragraph("Check")],
        "0.125",
    )


def test_spreadsheet_ml_keeps_positions_formats_and_comments():
    text = """<?xml version="1.0"?><Workbook xmlns="urn:x" xmlns:ss="urn:x"><Styles>
    <Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style><Style ss:ID="d"><NumberFormat ss:Format="m/d"/></Style>
    </Styles><Worksheet ss:Name="S"><Table><Row><Cell ss:MergeAcross="2"><Data>Levies</Data></Cell></Row>
    <Row><Cell><Data>From</Data></Cell><Cell><Data>Port</Data></Cell><Cell><Data>Rate</Data></Cell></Row>
    <Row><Cell ss:StyleID="d"><Data ss:Type="DateTime">2024-03-05T00:00:00.000</Data></Cell>
    <Cell ss:Index="3" ss:StyleID="p"><Data ss:Type="Number">0.125</Data><Comment><Data>Check</Data></Comment></Cell></Row>
    </Table></Worksheet></Workbook>"""
    table = Table([["From", "Port", "Rate"], ["3/5", "", "12.50%"]], 1, [], "Levies")
    assert read(text, "a.xls").elements == [Place("S"), table, Paragraph("Check")]


ROWS = "<tr><td>货类</td><td>堆存费率</td></tr><tr><td>煤炭</td><td>4</td></tr>"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "markup",
    [
        f"<style>td{{color:red}}</style><table>{ROWS}</table>",
        ROWS,
        f"<caption>港口收费标准</caption>{ROWS}",
        f"<meta name=a><TABLE>{ROWS}</TABLE>",
        f"港口收费标准, 三月<br><table>{ROWS}</table>",
        f"<html><body><table>{ROWS}</table></body></html>",
    ],
)
def test_html_under_the_name_xls_is_a_table(markup, encoding):
    document = read(markup.encode(encoding), "a.xls")
    assert (document.type, document.elements[-1].rows) == ("xls", [["货类", "堆存费率"], ["煤炭", "4"]])
    assert ("港口收费标准" in document.text) == ("港口收费标准" in markup) and "color" not in document.text


def test_a_page_that_is_served_in_place_of_a_workbook_stays_a_page():
    body = f"<html><body><table>{ROWS}</table></body></html>".encode()
    response = Response("http://port.example/a.xls", 200, (("Content-Type", "text/html"),), body, 0)
    assert formats.read(response).document.type == "html"


def test_titles_and_notes_stand_outside_their_table():
    rows = [
        ["Calls in March"],
        ["Unit: tons", "Date: 2024-04-01"],
        *CALLS,
        ["Gull"],
        ["Note: ferries are left out"],
    ]
    assert laid_out(rows) == [
        Heading("Calls in March"),
        Paragraph("Unit: tons Date: 2024-04-01"),
        Table([*CALLS, ["Gull"]], 1),
        Paragraph("Note: ferries are left out"),
    ]


@pytest.mark.parametrize(
    ("between", "caption"),
    [([[]], ""), ([[], ["Berths"]], "Berths"), ([["Berths"]], "Berths"), ([[], ["Berths"], []], "Berths")],
)
def test_tables_above_each_other_are_separate(between, caption):
    assert laid_out([*CALLS, *between, *BERTHS]) == [Table(CALLS, 1), Table(BERTHS, 1, [], caption)]


def test_tables_side_by_side_are_separate():
    rows = [["Calls", None, None, "Berths"], *([*a, None, *b] for a, b in zip(CALLS, BERTHS, strict=True))]
    assert laid_out(rows) == [Table(CALLS, 1, [], "Calls"), Table(BERTHS, 1, [], "Berths")]


def test_spacing_and_group_labels_leave_a_table_whole():
    rows = [
        ["Ship", "Flag", "Tons", "Berth"],
        ["Bulk"],
        ["Dawn", "", "800", "East"],
        ["Tankers"],
        ["Egret", "PA", "950", "West"],
    ]
    spaced = [line for row in rows for line in ([None, *row[:2], None, *row[2:]], [])]
    assert laid_out(spaced) == [Table(rows, 1)]


def test_a_header_that_is_mostly_in_its_second_row_keeps_its_first():
    rows = [
        ["Port", "In", None, None, "Out"],
        [None, *["Coal", "Ore", "Oil"] * 2],
        ["East", *range(6)],
        ["West", *range(6)],
    ]
    [table] = laid_out(rows, ["A1:A2", "B1:D1", "E1:G1"])
    assert table.headers() == ["Port", "In Coal", "In Ore", "In Oil", "Out Coal", "Out Ore", "Out Oil"]


def test_a_gap_inside_a_header_starts_no_table():
    [table] = laid_out([*RATES[1:2], [], *RATES[2:]])
    assert table.headers() == ["货类", "费率 内贸", "费率 外贸", "生效"]


def test_a_damaged_drawing_leaves_the_cells_readable():
    parts = {"xl/worksheets/_rels/sheet1.xml.rels": relations(drawing="../d.xml"), "xl/d.xml": "<wsDr"}
    document = read(files.zipped(parts_of(xlsx([["费率"]])) | parts))
    assert document.text == "费率" and "xl/d.xml" in str(document.unread[0])


def test_a_csv_file_is_laid_out_as_a_sheet_is():
    text = "三月吞吐量,,,\n港区,吞吐量,,备注\n,进口,出口,\n东港,5,6,正常\n西港,7,8,正常\n,,,\n制表人：甲,,,\n"
    table, note = read(text, "a.csv").elements
    assert (table.caption, note) == ("三月吞吐量", Paragraph("制表人：甲"))
    assert table.headers() == ["港区", "吞吐量 进口", "吞吐量 出口", "备注"]


def test_a_repeat_that_would_fill_the_memory_is_refused():
    cell = '<table:table-cell table:number-columns-repeated="16000"><text:p>x</text:p></table:table-cell>'
    with pytest.raises(UnreadableError, match="split the sheet"):
        read(ods(f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'), "a.ods")


def test_a_workbook_with_a_cut_sheet_is_named_as_damaged():
    parts = parts_of(xlsb(RATES))
    with pytest.raises(UnreadableError, match="damaged"):
        read(files.zipped(parts | {"xl/s.bin": parts["xl/s.bin"][:-3]}), "a.xlsb")

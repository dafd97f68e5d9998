import pytest

from longline.errors import UnreadableError
from longline.extract import formats, ocr
from longline.extract.pdf import embedded
from longline.model import Response
from longline.structure import Heading, Merge, Paragraph, Table
from tests.support import files
from tests.support.pdfs import SCAN, bar, cells, drawn, holding, lines, rules, string, stroke, text

FULL = "进港船舶应当提前一天向调度室报告吃水和"
RATES = [["货类", "单位", "费率"], ["煤炭", "吨", "12.5"], ["铁矿石", "吨", "9"], ["原木", "立方米", "21"]]
XS, YS = [55, 155, 255, 355], [714, 694, 674, 654, 634]
STARTS = [60, 160, 260]


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "is_available", lambda: False)


def read(data):
    return formats.read(Response("file:///a.pdf", 200, (), data, 0)).document


def of_kind(kind, document):
    return [each for each in document.elements if isinstance(each, kind)]


def page_of(document, words):
    at = document.text.index(words)
    return next(name for start, name in reversed(document.places) if start <= at)


def test_scanned_pages_are_named_though_they_carry_a_stamp():
    stamp = text("内部资料 请勿外传 第三码头档案室", y=400)
    document = read(drawn(text(FULL), SCAN, SCAN + text("3", y=30), text(FULL), SCAN + stamp))
    [unread] = document.unread
    assert unread.startswith("pages 2-3, 5 of 5 were not read: scanned") and "longline[ocr]" in unread
    assert "档案室" in document.text


def test_a_logo_a_blank_page_and_a_scan_with_recognised_text_are_not_unread():
    logo = "q 40 0 0 40 60 740 cm /Picture Do Q\n"
    assert not read(drawn(logo + text("通告"), "", SCAN + "3 Tr " + text(FULL))).unread


def test_a_scan_with_only_page_numbers_is_refused():
    with pytest.raises(UnreadableError, match="scan"):
        read(drawn(SCAN + text("1", y=30), SCAN + text("2", y=30)))


def test_ocr_reads_only_the_scanned_pages_and_a_stamp_is_not_doubled(monkeypatch):
    monkeypatch.setattr(ocr, "is_available", lambda: True)
    found = [("泊位关闭。", (200, 300, 500, 340)), ("档案室", (200, 1200, 400, 1240))]
    monkeypatch.setattr(ocr, "read_lines", lambda _: found)
    document = read(drawn(text("通告。"), SCAN + text("档案室", y=400)))
    assert document.text.split() == ["通告。", "泊位关闭。", "档案室"] and not document.unread
    assert page_of(document, "泊位") == "2"


def test_a_scanned_page_in_which_ocr_finds_nothing_is_named(monkeypatch):
    monkeypatch.setattr(ocr, "is_available", lambda: True)
    monkeypatch.setattr(ocr, "read_lines", lambda _: [])
    [unread] = read(drawn(text("通告。"), SCAN)).unread
    assert str(unread).startswith("page 2 of 2 was not read: only a picture")


def form(page, *fields):
    widgets = [f"<</Type/Annot/Subtype/Widget/T(f{at}){each}>>" for at, each in enumerate(fields)]
    references = " ".join(f"{4 + at} 0 R" for at in range(len(fields)))
    catalogue, entries = f"/AcroForm<</Fields[{references}]>>", f"/Annots[{references}]"
    return read(drawn(page, catalogue=catalogue, page_entries=entries, extras=widgets))


def test_form_values_stand_beside_their_labels():
    document = form(
        text("船名：________ 航次：") + text("泊位：", y=650),
        f"/FT/Tx/V{string('V12')}/Rect[170 696 220 712]",
        f"/FT/Tx/V{string('白鹭')}/Rect[91 696 130 712]",
        f"/FT/Ch/Ff 131072/V(e)/Opt[[(w){string('西港')}][(e){string('东港')}]]/Rect[95 646 150 662]",
        "/FT/Tx/Ff 8192/V(password)/Rect[300 646 350 662]",
        "/FT/Tx/F 2/V(hidden)/Rect[400 646 450 662]",
        f"/FT/Tx/TU{string('备注')}/V{string('夜间靠泊')}/Rect[60 300 200 320]",
    )
    assert " ".join(document.text.split()) == "船名： 白鹭 航次： V12 泊位： 东港 备注: 夜间靠泊"


def test_boxes_show_whether_they_are_checked():
    box = "/FT/Btn/AP<</N<</Yes 3 0 R>>>>/V/{0}/AS/{0}/Rect[{1} 698 {2} 708]"
    document = form(
        text("引航", 75) + text("拖轮", 175), box.format("Off", 60, 70), box.format("Yes", 160, 170)
    )
    assert document.text == "☐ 引航 ☑ 拖轮"


def test_a_value_goes_into_its_cell():
    page = rules(XS[:3], YS[:3]) + cells([["船名"], ["吃水"]], STARTS)
    fields = (
        f"/FT/Tx/V{string(value)}/Rect[157 {y} 250 {y + 16}]" for value, y in (("白鹭", 696), ("9.5", 676))
    )
    assert of_kind(Table, form(page, *fields))[0].rows == [["船名", "白鹭"], ["吃水", "9.5"]]


def test_comments_are_read_once():
    note = f"/Contents{string('请核对吃水')}/Rect[0 0 9 9]"
    entries = f"/Annots[<</Subtype/Text{note}>><</Subtype/Popup{note}>>]"
    assert read(drawn(text("申报单"), page_entries=entries)).text == "申报单\n\n请核对吃水"


def test_embedded_files_are_read_under_their_names_and_the_rest_are_named():
    document = read(
        holding({"a.pdf": drawn(text("潮汐表"), SCAN), "b.txt": "Tug fees", "c.pdf": files.locked_pdf()})
    )
    assert document.text.split("\n\n") == ["Cover", "a.pdf", "潮汐表", "b.txt", "Tug fees"]
    assert document.headings == ["a.pdf", "b.txt"] and not page_of(document, "潮汐表")
    assert document.unread[0].startswith("in its embedded file a.pdf, page 2 of 2 was not read")
    assert document.unread[1] == "its embedded file c.pdf was not read: it is encrypted"


def test_embedded_files_have_limits(monkeypatch):
    data = drawn(text("innermost"))
    for _ in range(embedded.MAX_NESTING + 1):
        data = holding({"inner.pdf": data})
    assert "nested too deeply" in read(data).unread[0] and "innermost" not in read(data).text
    monkeypatch.setattr(embedded, "MAX_BYTES", 10)
    monkeypatch.setattr(embedded, "MAX_FILES", 2)
    document = read(holding({"a.txt": "tide", "b.txt": "far too long", "c.txt": "tug"}))
    assert "tide" in document.text and "too large" in document.unread[0]
    assert document.unread[1].startswith("1 embedded file was not read")


@pytest.mark.parametrize(
    ("first", "second", "word", "rest"),
    [
        (FULL + "危险货", "物的种类。其余从略。", "危险货物", "物的种类"),
        ("Masters shall report their draught to the har-", "bour office daily.", "harbour", "office"),
    ],
)
def test_a_word_goes_on_over_headers_footers_and_pages(first, second, word, rest):
    def page(number, body):
        return text("港务公报", y=770) + body + text(f"- {number} -", 290, 40) + text(f"Sheet {number}", y=25)

    note = text("1 见附录。", y=70, size=7)
    document = read(drawn(page(1, lines(FULL + "。", first, y=130) + note), page(2, text(second))))
    assert word in document.text and document.text.count("港务公报") == 1 and "- 1 -" not in document.text
    assert [page_of(document, each) for each in (first[:4], "见附录", "Sheet 1")] == ["1"] * 3
    assert [page_of(document, each) for each in (rest, "Sheet 2")] == ["2"] * 2


def test_wrapped_lines_make_paragraphs():
    page = lines(FULL, FULL, "船长。", FULL, "船宽。") + lines(
        "Pilots board at the east-", "ern buoy.", y=500
    )
    assert of_kind(Paragraph, read(drawn(page))) == [
        Paragraph(FULL + FULL + "船长。"),
        Paragraph(FULL + "船宽。"),
        Paragraph("Pilots board at the eastern buoy."),
    ]


def test_headings_come_from_the_size_of_type():
    body = lines(FULL, FULL + "。", y=600)
    document = read(drawn(text("港口章程", size=20) + body, text("靠泊", size=14) + body))
    assert of_kind(Heading, document) == [Heading("港口章程", 1, "page=1"), Heading("靠泊", 2, "page=2")]


def test_bookmarks_name_headings_even_in_a_circle():
    extras = [
        "<</First 5 0 R>>",
        f"<</Title{string('总则')}/Dest[100 0 R/Fit]/First 6 0 R/Next 5 0 R>>",
        f"<</Title{string('范围')}/Dest[100 0 R/Fit]>>",
    ]
    page = text("草案", y=730, size=20) + lines("第一章 总则", "1.1 范围", FULL)
    document = read(drawn(page, catalogue="/Outlines 4 0 R", extras=extras))
    assert of_kind(Heading, document) == [
        Heading("第一章 总则", 1, "page=1"),
        Heading("1.1 范围", 2, "page=1"),
    ]


@pytest.mark.parametrize(
    "page",
    [
        rules(XS, YS) + cells(RATES, STARTS),
        rules(XS, YS, bar) + cells(RATES, STARTS),
        "".join(f"{x} {y} 100 20 re S\n" for x in XS[:-1] for y in YS[1:]) + cells(RATES, STARTS),
        "".join(stroke(55, y, 355, y) for y in (714, 694, 634)) + cells(RATES, STARTS),
        rules(XS, [714, 694, 634]) + cells(RATES, STARTS),
        cells(RATES, STARTS),
        "".join(cells([[row[at]] for row in RATES], [x]) for at, x in enumerate(STARTS)),
    ],
    ids=["strokes", "bars", "boxes", "three rules", "no rules between rows", "no rules", "column by column"],
)
@pytest.mark.parametrize("is_turned", [False, True])
def test_a_table_however_it_is_drawn(page, is_turned):
    page = text("表1 装卸费率", 150, 725) + page + text("以上费率自三月起执行，另有约定的除外。", y=600)
    document = read(drawn(f"0 1 -1 0 1000 0 cm {page}" if is_turned else page))
    assert document.elements[1:] == [
        Table(RATES, 1, [], "表1 装卸费率"),
        Paragraph("以上费率自三月起执行，另有约定的除外。"),
    ]


def test_merged_cells_and_cells_of_several_lines():
    page = rules([55, 155, 355], [714, 674, 634]) + stroke(155, 694, 355, 694) + stroke(255, 694, 255, 634)
    page += cells([["货类", "费率"], ["", "外贸", "内贸"], ["冷藏及其他特种集装\n箱", "30", "24"]], STARTS)
    [table] = of_kind(Table, read(drawn(page)))
    assert table.headers() == ["货类", "费率 外贸", "费率 内贸"]
    assert table.rows[2] == ["冷藏及其他特种集装箱", "30", "24"]
    assert table.merges == [Merge(0, 0, 2, 1), Merge(0, 1, 1, 2)]


@pytest.mark.parametrize("lattice", [rules(XS, YS), ""], ids=["ruled", "aligned"])
@pytest.mark.parametrize("repeats_header", [True, False])
def test_a_table_goes_on_over_pages(lattice, repeats_header):
    more = [["钢材", "吨", "15"], ["粮食", "吨", "11"], ["化肥", "吨", "13"], ["水泥", "吨", "8"]][
        repeats_header:
    ]
    pages = (RATES, RATES[:repeats_header] + more)
    document = read(
        drawn(*(lattice + cells(rows, STARTS) + text(str(n), y=30) for n, rows in enumerate(pages, 1)))
    )
    assert of_kind(Table, document) == [Table(RATES + more, 1)]
    assert [page_of(document, word) for word in ("原木", more[0][0])] == ["1", "2"]


def test_a_row_that_a_page_break_splits_is_one_row():
    first = [*RATES[:3], ["原木", "按实际丈量的立方", "21"]]
    second = [["", "米计算"], *RATES[1:]]
    [table] = of_kind(Table, read(drawn(*(rules(XS, YS) + cells(rows, STARTS) for rows in (first, second)))))
    assert table.rows[3:5] == [["原木", "按实际丈量的立方米计算", "21"], RATES[1]]


@pytest.mark.parametrize(
    "page",
    [
        lines(*[FULL] * 6) + lines(*[FULL] * 6, x=320),
        cells([[FULL, FULL[::-1] + str(n)] for n in range(6)], [60, 320], pitch=14),
        cells([[f"{n}.", word] for n, word in enumerate(["报告吃水", "等候引航", "靠泊系缆"], 1)], [60, 90]),
        rules([55, 300, 560], [720, 100]) + lines(*[FULL] * 30) + lines(*[FULL] * 30, x=320),
        rules(XS, YS) + text("峰值", 170, 680) + text("谷值", 270, 640),
    ],
    ids=["two columns", "two columns line by line", "list", "framed columns", "chart"],
)
def test_what_is_no_table(page):
    assert not of_kind(Table, read(drawn(page)))


@pytest.mark.parametrize(("header", "y"), [("续表", 718), ("Printed on Monday", 748)])
def test_a_line_close_above_a_tables_sequel_does_not_part_them(header, y):
    table = f"q 1 0 0 1 0 {y - 718} cm {rules(XS, YS)}{cells(RATES, STARTS)} Q "
    document = read(drawn(table, text(header, y=y, size=8) + table))
    assert of_kind(Table, document) == [Table(RATES + RATES[1:], 1)] and header in document.text

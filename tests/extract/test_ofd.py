"""OFD pages, with all that they draw."""

import pytest

from longline.errors import UnreadableError
from longline.extract.assembly import assemble
from longline.extract.ofd import read_ofd
from tests.support.files import zipped

TEMPLATE = '<Template TemplateID="t"/>'
SCAN = '<ImageObject Boundary="0 0 210 297"/>'


def text(words, x, y, more="", code=""):
    return f'<TextObject Boundary="{x} {y} 90 5" Size="4" {more}><TextCode X="0" Y="4" {code}>{words}</TextCode></TextObject>'


def use(unit, x=0, y=0, more=""):
    return f'<CompositeObject ResourceID="{unit}" Boundary="{x} {y} 90 90" {more}/>'


def ofd(*pages, template="", units=None, annotation="", changed=None):
    listed = "".join(f'<Page ID="{n}" BaseLoc="Pages/{n}.xml"/>' for n in range(len(pages)))
    defined = "".join(
        f'<CompositeGraphicUnit ID="{key}"><Content>{unit}</Content></CompositeGraphicUnit>'
        for key, unit in (units or {}).items()
    )
    members = {
        "OFD.xml": "<OFD><DocBody><DocRoot>Doc/Document.xml</DocRoot></DocBody></OFD>",
        "Doc/Document.xml": '<Document><CommonData><DocumentRes>Res.xml</DocumentRes><TemplatePage ID="t" '
        f'BaseLoc="/DOC\\Tpl.xml"/></CommonData><Pages>{listed}</Pages><Annotations>A/All.xml</Annotations></Document>',
        "Doc/tpl.xml": f"<Page>{template}</Page>",
        "Doc/Res.xml": f"<Res><CompositeGraphicUnits>{defined}</CompositeGraphicUnits></Res>",
        "Doc/A/All.xml": '<Annotations><Page PageID="0"><FileLoc>0.xml</FileLoc></Page></Annotations>',
        "Doc/A/0.xml": f"<PageAnnot>{annotation}</PageAnnot>",
        **{f"Doc/Pages/{n}.xml": f"<Page>{page}</Page>" for n, page in enumerate(pages)},
    }
    return read_ofd(zipped(members | (changed or {})))


def text_of(*pages, **parts):
    return assemble(ofd(*pages, **parts)).text


def test_a_templates_label_stands_beside_its_value():
    page = TEMPLATE + text("东港", 22, 30.5) + text("远帆", 22, 20)
    assert text_of(page, template=text("船名：", 10, 20) + text("泊位：", 10, 30)) == "船名：远帆\n泊位：东港"


def test_columns_keep_their_order_between_a_templates_header_and_footer():
    page = (
        TEMPLATE + text("左上", 10, 50) + text("左下", 10, 56) + text("右上", 100, 50) + text("右下", 100, 56)
    )
    template = text("页脚", 10, 280) + text("页眉", 10, 5)
    assert text_of(page, template=template).split() == ["页眉", "左上", "左下", "右上", "右下", "页脚"]


def test_nested_composite_objects_are_placed_by_their_transforms():
    units = {"outer": use("inner", 4, 0) + use("outer"), "inner": text("远帆", 0, 0)}
    page = TEMPLATE + use("outer", 14, 16, 'CTM="2 0 0 2 0 0"')
    assert text_of(page, units=units, template=text("船名：", 10, 20) + text("泊位", 10, 5)).endswith(
        "船名：远帆"
    )


def test_turned_stacked_and_twice_drawn_characters_make_words():
    turned = "".join(text(each, 10, 20 + 4 * at, 'CTM="0 1 -1 0 0 0"') for at, each in enumerate("封航"))
    stacked = "".join(text(each, 50, 20 + 5 * at) for at, each in enumerate("备注"))
    bold = "".join(
        text(each, 10 + 4 * at + shift, 90) for at, each in enumerate("通告") for shift in (0, 0.1)
    )
    assert text_of(turned + stacked + bold).split() == ["封航", "备注", "通告"]


def test_a_long_step_is_a_space_between_figures_only():
    page = text("1234", 10, 10, code='DeltaX="2 20 2"') + text(
        "名称：", 10, 20, code='DeltaX="15 g 999999999 4"'
    )
    assert text_of(page) == "12 34\n名称："


def test_annotations_follow_the_page_once_each():
    mark = f'<Annot><Appearance Boundary="5 5 50 50">{text("作废", 0, 0)}</Appearance></Annot>'
    annotation = mark * 2 + "<Annot><Remark>请复核</Remark></Annot>"
    assert text_of(text("正文", 10, 10), annotation=annotation) == "正文\n\n作废\n\n请复核"


def test_the_pages_of_several_documents_are_counted_on():
    changed = {
        "OFD.xml": "<OFD><DocRoot>Doc/Document.xml</DocRoot><DocRoot>/two/d.xml</DocRoot></OFD>",
        "Two/D.xml": '<Document><Page BaseLoc="P.xml"/></Document>',
        "Two/P.xml": f"<Page>{text('附件', 0, 0)}</Page>",
    }
    assert assemble(ofd(text("正文", 0, 0), changed=changed)).places == [(0, "1"), (4, "2")]


def test_scanned_and_damaged_pages_are_named_but_blank_ones_are_not():
    scanned, damaged = map(str, ofd(text("正文", 0, 0), SCAN, SCAN, "", "<PathObject/>" * 50, "<cut").unread)
    assert "2-3, 5;" in scanned
    assert "6; its XML is damaged" in damaged


def test_a_file_of_scans_is_unreadable():
    with pytest.raises(UnreadableError, match="scan"):
        ofd(SCAN)


def test_composite_objects_that_multiply_are_refused():
    units = {depth: use(depth + 1) * 10 for depth in range(12)} | {12: text("多" * 500, 0, 0)}
    with pytest.raises(UnreadableError, match="too many"):
        ofd(use(0), units=units)

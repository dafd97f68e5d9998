"""Word's formats, RTF and OpenDocument, read as a person sees them."""

import struct
from base64 import b64encode

import pytest

from longline.errors import UnreadableError
from longline.extract import formats
from longline.extract.office import read_office
from longline.extract.office.numerals import spelled
from longline.model import Response
from longline.structure import Heading, ListItem, Merge, Paragraph, Table
from tests.support.files import zipped

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPACES = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{RELATIONS}" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def read(data, name="a.docx"):
    body = data.encode() if isinstance(data, str) else data
    return formats.read(Response(f"file:///papers/{name}", 200, (), body, 2e9)).document


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{text if text.startswith('<') else run(text)}</w:p>"


def item(text, depth=0, list_id=1):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>')


def numbering(*levels, override=""):
    defined = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{template}"/>{"".join(more)}</w:lvl>'
        for depth, (form, template, *more) in enumerate(levels)
    )
    return f'<w:abstractNum w:abstractNumId="0">{defined}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="0"/>{own}</w:num>'
        for number, own in ((1, ""), (2, override))
    )


def cell(content, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content if '<' in content else paragraph(content)}</w:tc>"


def table(*rows):
    cells = (
        "".join(each if each.startswith(("<w:tc", "<w:trPr")) else cell(each) for each in row) for row in rows
    )
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def relationships(targets):
    listed = "".join(
        f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind.rstrip("12")}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'


def parts_of(body, chunk=None, **related):
    targets = {kind: f"{kind}.xml" for kind in related} | ({"aFChunk": f"/word/{chunk[0]}"} if chunk else {})
    return {
        "_rels/.rels": relationships({"officeDocument": "word/document.xml"}),
        "word/_rels/document.xml.rels": relationships(targets),
        "word/document.xml": f"<w:document {SPACES}><w:body>{body}</w:body></w:document>",
        **{f"word/{kind}.xml": f"<w:{kind} {SPACES}>{xml}</w:{kind}>" for kind, xml in related.items()},
        **({f"word/{chunk[0]}": chunk[1]} if chunk else {}),
    }


def docx(body, chunk=None, **related):
    return zipped(parts_of(body, chunk, **related))


def numbers(document):
    return [each.number for each in document.elements]


@pytest.mark.parametrize(
    ("number", "form", "shown"),
    [
        (10, "chineseCounting", "十"),
        (21, "japaneseCounting", "二十一"),
        (105, "chineseCountingThousand", "一百零五"),
        (110, "chineseCountingThousand", "一百一十"),
        (12, "chineseLegalSimplified", "壹拾贰"),
        (3, "ideographTraditional", "丙"),
        (11, "decimalEnclosedCircle", "⑪"),
        (21, "decimalEnclosedCircle", "21"),
        (14, "lowerRoman", "xiv"),
        (28, "upperLetter", "BB"),
        (12, "ordinal", "12th"),
        (7, "decimalZero", "07"),
        (10**8, "upperLetter", "100000000"),
    ],
)
def test_numbers_are_spelled_in_their_format(number, form, shown):
    assert spelled(number, form) == shown


def test_levels_restart_under_each_item_and_continue_past_other_text():
    levels = numbering(("chineseCounting", "第%1条"), ("chineseCounting", "（%2）"), ("bullet", "o"))
    body = item("甲") + item("乙", 1) + item("丙", 1) + item("丁", 2) + item("戊", 0, 2) + item("己", 1)
    document = read(docx(body, numbering=levels))
    assert numbers(document) == ["第一条", "（一）", "（二）", "", "第二条", "（一）"]
    assert "第二条 戊" in document.text


def test_an_override_restarts_a_list_once():
    override = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="5"/></w:lvlOverride>'
    levels = numbering(("lowerLetter", "%1)"), override=override)
    body = item("one") + item("two", 0, 2) + item("three", 0, 2)
    assert numbers(read(docx(body, numbering=levels))) == ["a)", "e)", "f)"]


def test_legal_levels_show_digits_and_may_never_restart():
    levels = numbering(("upperRoman", "%1"), ("decimal", "%1.%2", "<w:isLgl/>", '<w:lvlRestart w:val="0"/>'))
    body = item("a") + item("b", 1) + item("c") + item("d", 1)
    assert numbers(read(docx(body, numbering=levels))) == ["I", "1.1", "II", "2.2"]


def test_headings_are_numbered_through_their_styles():
    styles = (
        '<w:style w:styleId="2"><w:name w:val="heading 2"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="own"><w:basedOn w:val="2"/></w:style>'
        '<w:style w:styleId="loop"><w:basedOn w:val="loop"/></w:style>'
    )
    levels = numbering(("decimal", "%1"), ("decimal", "%1.%2", '<w:pStyle w:val="2"/>'))
    body = (
        paragraph("Berths", '<w:pStyle w:val="2"/>')
        + paragraph("Tugs", '<w:pStyle w:val="own"/>')
        + paragraph("Annex", '<w:pStyle w:val="2"/><w:numPr><w:numId w:val="0"/></w:numPr>')
        + paragraph("Text", '<w:pStyle w:val="loop"/>')
    )
    assert read(docx(body, numbering=levels, styles=styles)).elements == [
        Heading("1.1 Berths", 2),
        Heading("1.2 Tugs", 2),
        Heading("Annex", 2),
        Paragraph("Text"),
    ]


def test_a_table_has_its_merges_header_rows_caption_and_serial_numbers():
    grid = table(
        [cell("序号", '<w:vMerge w:val="restart"/>'), cell("费率", '<w:gridSpan w:val="9"/>')],
        [
            cell("", "<w:vMerge/>"),
            cell("内贸", '<w:gridSpan w:val="4"/>'),
            cell("外贸", '<w:gridSpan w:val="5"/>'),
        ],
        [item(""), cell("1.2", '<w:gridSpan w:val="4"/>'), cell("2.4", '<w:gridSpan w:val="5"/>')],
    )
    (found,) = read(docx(paragraph("表1 费率") + grid, numbering=numbering(("decimal", "%1")))).elements
    assert found.grid() == [["序号", "费率", "费率"], ["序号", "内贸", "外贸"], ["1", "1.2", "2.4"]]
    assert (found.header_rows, found.caption) == (2, "表1 费率")
    assert found.merges == [Merge(0, 0, 2, 1), Merge(0, 1, 1, 2)]


def test_repeated_rows_are_headers_and_a_first_row_of_one_cell_is_the_caption():
    header = "<w:trPr><w:tblHeader/></w:trPr>"
    grid = table(
        [header, cell("潮高", '<w:gridSpan w:val="2"/>')], [header, "06:00", "12:00"], ["1.5", "3.1"]
    )
    assert read(docx(grid)).elements == [Table([["06:00", "12:00"], ["1.5", "3.1"]], 1, [], "潮高")]


def test_a_frame_is_not_data_but_the_table_in_it_is():
    inner = table(["船名", "吃水"], ["远帆", "9.5"])
    data = Table([["船名", "吃水"], ["远帆", "9.5"]], 1)
    assert read(docx(table([paragraph("说明") + inner]))).elements == [Paragraph("说明"), data]
    outer = table(["泊位", "船舶"], ["东港", paragraph("见下") + inner])
    assert read(docx(outer)).elements == [Table([["泊位", "船舶"], ["东港", "见下"]], 1), data]


def test_headers_and_footers_come_once_without_page_numbers():
    header = paragraph(run("港安字77号") + "<w:r><w:tab/></w:r>" + run("第 3 页 共 9 页"))
    footer = paragraph("- 3 -") + paragraph("Page 3 of 9") + paragraph("0574-2769")
    document = read(docx(paragraph("正文"), header1=header, header2=header, footer=footer))
    assert document.text == "正文\n\n港安字77号\n\n0574-2769"


def test_notes_and_comments_follow_the_body_and_marks_join_nothing():
    raised = '<w:vertAlign w:val="superscript"/>'
    body = paragraph(
        run("In 2023")
        + '<w:r><w:footnoteReference w:id="2" w:customMarkFollows="1"/><w:t>7</w:t></w:r>'
        + run(" berth 4")
        + run("1", raised)
        + run("2", raised)
        + run(" had 90 m")
        + run("2", raised)
    )
    notes = f'<w:footnote w:type="separator">{paragraph("rule")}</w:footnote><w:footnote>{paragraph("A note")}</w:footnote>'
    document = read(docx(body, footnotes=notes, comments=f"<w:comment>{paragraph('Check')}</w:comment>"))
    assert document.text == "In 2023 berth 4 12 had 90 m2\n\nA note\n\nCheck"


def test_ruby_and_text_boxes_do_not_split_their_sentence():
    box = f"<w:drawing><w:txbxContent>{paragraph('框')}</w:txbxContent></w:drawing>"
    choices = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    ruby = f"<w:r><w:ruby><w:rt>{run('dǔn')}</w:rt><w:rubyBase>{run('趸')}</w:rubyBase></w:ruby></w:r>"
    body = paragraph(f"{run('登')}{ruby}<w:r>{choices}</w:r>{run('船')}")
    assert read(docx(body)).text == "登趸船\n\n框\n\ndǔn"


def test_deletions_hidden_text_and_field_instructions_are_left_out():
    marks = [f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")]
    field = f"{marks[0]}<w:r><w:instrText>REF a</w:instrText></w:r>{marks[1]}{run('丙')}{marks[2]}"
    body = (
        item("甲")
        + item(f"<w:del>{run('旧')}</w:del>").replace("</w:numPr>", "</w:numPr><w:rPr><w:del/></w:rPr>")
        + item(f"<w:ins>{run('乙')}</w:ins>{run('隐', '<w:vanish/>')}{field}")
    )
    assert read(docx(body, numbering=numbering(("decimal", "(%1)")))).text == "(1) 甲\n\n(2) 乙丙"


MHT = (
    "MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=b\r\n\r\n--b\r\n"
    "Content-Type: text/html; charset=gbk\r\nContent-Transfer-Encoding: base64\r\n\r\n"
    f"{b64encode('<p>封航</p>'.encode('gbk')).decode()}\r\n--b--"
)


@pytest.mark.parametrize(
    "chunk",
    [
        ("a.html", "<p>封航</p>"),
        ("a.mht", MHT),
        ("a.docx", docx(paragraph("封航"))),
        ("a.rtf", r"{\rtf1 \u23553?\u-32214?\par}"),
        ("a.txt", "封航".encode("utf-16")),
    ],
    ids=lambda chunk: chunk[0],
)
def test_an_embedded_chunk_stands_in_its_place(chunk):
    body = paragraph("前") + '<w:altChunk r:id="aFChunk"/>' + paragraph("后")
    assert read(docx(body, chunk)).text == "前\n\n封航\n\n后"


def test_a_chunk_that_cannot_be_read_is_named():
    body = paragraph("正文") + '<w:altChunk r:id="aFChunk"/>'
    data = b"PK\x03\x04 cut short"
    for _ in range(2):
        data = docx(body, ("inner.docx", data))
        (reason,) = read_office(data, "docx").unread
        assert "inner.docx" in str(reason)


def test_deep_nesting_is_refused():
    with pytest.raises(UnreadableError):
        read(docx("<w:sdt>" * 5000 + paragraph("深") + "</w:sdt>" * 5000))


@pytest.mark.parametrize("name", ["a.doc", "a.xml"])
def test_flat_opc(name):
    parts = parts_of(item("申报"), numbering=numbering(("chineseCounting", "%1、")), header=paragraph("页眉"))
    listed = "".join(
        f'<pkg:part pkg:name="/{path}"><pkg:xmlData>{xml}</pkg:xmlData></pkg:part>'
        for path, xml in parts.items()
    )
    data = (
        f'<pkg:package xmlns:pkg="http://schemas.microsoft.com/office/2006/xmlPackage">{listed}</pkg:package>'
    )
    assert read(data, name).text == "一、 申报\n\n页眉"


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_word_2003_xml(encoding):
    listed = '<w:listPr><w:ilfo w:val="1"/></w:listPr>'
    note = '<aml:annotation w:type="Word.{}"><aml:content>{}</aml:content></aml:annotation>'
    text = (
        run("危险")
        + note.format("Deletion", run("旧"))
        + note.format("Comment", paragraph("批注"))
        + run("货物")
    )
    data = (
        f'<?xml version="1.0" encoding="{encoding}"?><?mso-application progid="Word.Document"?>'
        '<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml" xmlns:o="o" '
        'xmlns:aml="http://schemas.microsoft.com/aml/2001/core">'
        "<o:DocumentProperties><o:Title>申报须知</o:Title></o:DocumentProperties>"
        '<w:lists><w:listDef w:listDefId="0"><w:lvl w:ilvl="0"><w:start w:val="3"/><w:nfc w:val="37"/>'
        '<w:lvlText w:val="第%1条"/></w:lvl></w:listDef><w:list w:ilfo="1"><w:ilst w:val="0"/></w:list></w:lists>'
        f"<w:body>{paragraph(text, listed)}"
        f"<w:sectPr><w:hdr>{paragraph('页眉')}</w:hdr></w:sectPr></w:body></w:wordDocument>"
    )
    document = read(data.encode(encoding), "a.doc")
    assert (document.title, document.text) == ("申报须知", "第三条 危险货物\n\n批注\n\n页眉")


def test_rtf():
    data = (
        r"{\rtf1\ansi{\header Harbour office\par}{\footer - 1 -\par}"
        r"{\listtext\pard\plain (iv)\tab}\pard Moor {\deleted not }at "
        r"{\field{\*\fldinst EQ \\* jc2 \\o\\ad(\\s\\up 9(kee),quay)}{\fldrslt}}{\*\annotation Which?}"
        r" C:\\deleted\\header\par}"
    )
    assert read(data, "a.rtf").elements == [
        ListItem(r"Moor at quay C:\deleted\header", "(iv)"),
        *map(Paragraph, ["kee", "Which?", "Harbour office"]),
    ]


def test_open_document():
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "style")
    )
    content = (
        f'<office:document-content {spaces}><office:automatic-styles><text:list-style style:name="L">'
        '<text:list-level-style-number text:level="1" style:num-prefix="第" style:num-suffix="条" '
        'style:num-format="一, 二, 三, ..."/></text:list-style></office:automatic-styles><office:body><office:text>'
        '<text:list text:style-name="L"><text:list-item><text:p>提前<office:annotation><text:p>批注</text:p>'
        "</office:annotation>申报</text:p></text:list-item></text:list></office:text></office:body></office:document-content>"
    )
    styles = (
        f"<office:document-styles {spaces}><style:master-page><style:header><text:p>页眉</text:p></style:header>"
        "</style:master-page></office:document-styles>"
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": content,
        "styles.xml": styles,
    }
    assert read(zipped(members), "a.odt").text == "第一条 提前申报\n\n批注\n\n页眉"


def compound_file(main, table_stream):
    """Return an OLE file of two streams of 4096 bytes."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, right=free, child=free, start=end, size=0):
        encoded = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, free, right, child, start, size)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    chains = struct.pack("<18I", 0xFFFFFFFD, end, *range(3, 10), end, *range(11, 18), end)
    directory = (
        entry("Root Entry", 5, child=1)
        + entry("1Table", 2, right=2, start=10, size=4096)
        + entry("WordDocument", 2, start=2, size=4096)
    )
    return (
        header.ljust(512, b"\xff")
        + chains.ljust(512, b"\xff")
        + directory.ljust(512, b"\0")
        + main
        + table_stream
    )


def binary_word(body, deleted, header, comment):
    """Return a .doc whose one paragraph is the third article of a list."""
    main, streams = bytearray(4096), bytearray()
    text = (body + header + comment + "\r").encode("utf-16-le")
    start, end = 1024, 1024 + 2 * len(body)
    main[start : start + len(text)] = text
    struct.pack_into("<HH6xH20xH28xH", main, 0, 0xA5EC, 0xC1, 0x200, 14, 22)
    struct.pack_into("<5I56xH", main, 0x4C, len(body), 0, len(header), 0, len(comment), 93)
    cut = start + 2 * body.index(deleted)
    struct.pack_into("<4I3B", main, 2048, start, cut, cut + 2 * len(deleted), end, 0, 100, 0)
    struct.pack_into("<BHB", main, 2248, 3, 0x0800, 1)
    struct.pack_into("<2IB", main, 2560, start, end, 100)
    struct.pack_into("<BBHHH", main, 2760, 0, 3, 0, 0x460B, 1)
    main[2559], main[3071] = 3, 1
    level = struct.pack("<IBBB21xH", 3, 37, 0, 2, 3) + "第\0条".encode("utf-16-le")
    for at, part, tail in (
        (0xFA, struct.pack("<3I", start, end, 4), b""),
        (0x102, struct.pack("<3I", start, end, 5), b""),
        (0x1A2, struct.pack("<B3IHIH", 2, 16, 0, len(text) // 2, 0, start, 0), b""),
        (0x2E2, struct.pack("<HI22xBx", 1, 9, 1), level),
        (0x2EA, struct.pack("<II12xi", 1, 9, -1), b""),
    ):
        struct.pack_into("<II", main, at, len(streams), len(part))
        streams += part + tail
    return compound_file(bytes(main), bytes(streams).ljust(4096, b"\0"))


def test_binary_word():
    body = "登旧\x13EQ \\* jc2 \\o\\ad(\\s\\up 9(dǔn),趸)\x15船\r"
    data = binary_word(body, "旧", "港安字77号\r\x13PAGE\x141\x15\r", "\x05批注\r")
    assert read(data, "a.doc").text == "第三条 登趸船\n\n批注\n\ndǔn\n\n港安字77号"

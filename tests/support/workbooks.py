"""Builders of small workbooks in each format. A cell is text, a number, None, or a number with its format."""

import io
import struct
import zipfile

from openpyxl import Workbook

from tests.support import files

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def xlsx(rows, merges=(), change=lambda sheet: None):
    book = Workbook()
    for top, row in enumerate(rows, 1):
        for left, value in enumerate(row, 1):
            number, code = value if isinstance(value, tuple) else (value, "General")
            if number is not None:
                book.active.cell(top, left, number).number_format = code
    for each in merges:
        book.active.merge_cells(each)
    change(book.active)
    return files.saved(book.save)


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def relations(**targets):
    listed = "".join(
        f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'


def _codes(rows):
    return ["General", *dict.fromkeys(cell[1] for row in rows for cell in row if isinstance(cell, tuple))]


def xlsb(rows, merges=(), comment="", sheet_padding=b""):
    def seven_bits(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + seven_bits(number >> 7)

    def record(kind, body=b""):
        return seven_bits(kind) + seven_bits(len(body)) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    codes, strings, sheet = _codes(rows), [], b""
    for top, row in enumerate(rows):
        sheet += record(0, struct.pack("<I", top) + bytes(21))
        for left, cell in enumerate(row):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            place = struct.pack("<II", left, codes.index(code))
            if isinstance(value, str):
                sheet += record(7, place + struct.pack("<I", len(strings)))
                strings.append(value)
            elif isinstance(value, int):
                sheet += record(2, place + struct.pack("<i", value << 2 | 2))
            elif value is not None:
                sheet += record(5, place + struct.pack("<d", value))
    styles = [record(44, struct.pack("<H", 164 + at) + text(code)) for at, code in enumerate(codes)]
    styles += [record(617), *(record(47, struct.pack("<HH12x", 0, 164 + at)) for at in range(len(codes)))]
    return files.zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relations(officeDocument="xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": relations(
                worksheet="s.bin", styles="styles.bin", sharedStrings="t.bin"
            ),
            "xl/workbook.bin": record(
                156, sheet_padding + struct.pack("<II", 0, 1) + text("worksheet") + text("Sheet")
            ),
            "xl/styles.bin": b"".join(styles),
            "xl/t.bin": b"".join(record(19, b"\0" + text(each)) for each in strings),
            "xl/s.bin": sheet + b"".join(record(176, struct.pack("<4I", *each)) for each in merges),
            "xl/_rels/s.bin.rels": relations(comments="c.bin"),
            "xl/c.bin": record(637, b"\0" + text(comment)),
        }
    )


def xls(rows, merges=(), comment=""):
    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def text(words, length="<H"):
        return struct.pack(length, len(words)) + b"\1" + words.encode("utf-16-le")

    def part(kind, records):
        return record(0x809, struct.pack("<HH12x", 0x600, kind)) + b"".join(records) + record(0x0A)

    codes, cells = _codes(rows), []
    for top, row in enumerate(rows):
        for left, cell in enumerate(row):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            place = struct.pack("<3H", top, left, codes.index(code))
            if isinstance(value, str):
                cells.append(record(0x204, place + text(value)))
            elif value is not None:
                cells.append(record(0x203, place + struct.pack("<d", value)))
    cells += [record(0xE5, struct.pack("<5H", 1, *each)) for each in merges]
    cells.append(record(0x1B6, struct.pack("<10xH6x", len(comment))))
    cells += [record(0x3C, text(piece)[2:]) for piece in (comment[:2], comment[2:]) if piece]
    cells.append(record(0x3C, bytes(16)))
    styles = [record(0x41E, struct.pack("<H", 164 + at) + text(code)) for at, code in enumerate(codes)]
    styles += [record(0xE0, struct.pack("<HH16x", 0, 164 + at)) for at in range(len(codes))]

    def opening(start):
        return part(5, [*styles, record(0x85, struct.pack("<IH", start, 0) + text("Sheet", "B"))])

    return _compound_file("Workbook", opening(len(opening(0))) + part(0x10, cells))


def _compound_file(name, stream):
    """Return an OLE container of one stream: a header, a sector table, a directory, and eight sectors."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, child, start, size):
        spelled = name.encode("utf-16-le") + b"\0\0"
        return struct.pack("<64sHBB3I36xIQ", spelled, len(spelled), kind, 1, free, free, child, start, size)

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    table = struct.pack("<10I", 0xFFFFFFFD, end, *range(3, 10), end)
    directory = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, 4096)
    return (
        header.ljust(512, b"\xff")
        + table.ljust(512, b"\xff")
        + directory.ljust(512, b"\0")
        + stream.ljust(4096, b"\0")
    )


def ods(table):
    names = ("office", "table", "text", "drawing")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    body = f'<office:spreadsheet><table:table table:name="Sheet">{table}</table:table></office:spreadsheet>'
    return files.zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "content.xml": f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
        }
    )

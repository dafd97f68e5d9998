"""PDFs that are drawn stroke by stroke, in a Chinese font whose Latin letters are half an em wide."""

FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/W[1 95 500]/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)"
    "/Supplement 2>>/FontDescriptor<</FontName/STSong-Light/Flags 6/Ascent 860/Descent -140>>>>]>>"
)
SCAN = "q 600 0 0 800 0 0 cm /Picture Do Q\n"
FIRST_EXTRA = 4  # the object number of the first of `extras`
FIRST_PAGE = 100  # and of the first page


def string(value):
    return f"<FEFF{value.encode('utf-16-be').hex()}>"


def text(value, x=60, y=700, size=10):
    return f"BT /F {size} Tf {x} {y} Td <{value.encode('utf-16-be').hex()}> Tj ET\n"


def lines(*values, x=60, y=700, size=10):
    return "".join(text(value, x, y - 1.4 * size * at, size) for at, value in enumerate(values))


def cells(rows, xs, y=700, pitch=20):
    """Draw rows cell by cell. A line break in a cell goes on below."""
    return "".join(
        lines(*value.split("\n"), x=x, y=y - pitch * at)
        for at, row in enumerate(rows)
        for x, value in zip(xs, row, strict=False)
        if value
    )


def stroke(x0, y0, x1, y1):
    return f"{x0} {y0} m {x1} {y1} l S\n"


def bar(x0, y0, x1, y1):
    return f"{x0} {y0} {x1 - x0 or 0.5} {y1 - y0 or 0.5} re f\n"


def rules(xs, ys, draw=stroke):
    level = [draw(xs[0], y, xs[-1], y) for y in ys]
    return "".join(level + [draw(x, ys[0], x, ys[-1]) for x in xs])


def stream(data, entries=""):
    data = data.encode() if isinstance(data, str) else data
    return f"<<{entries}/Filter/ASCIIHexDecode/Length {2 * len(data) + 1}>>stream\n{data.hex()}>\nendstream"


def drawn(*pages, catalogue="", page_entries="", extras=()):
    kids = " ".join(f"{FIRST_PAGE + at} 0 R" for at in range(len(pages)))
    objects = {
        1: f"<</Type/Catalog/Pages 2 0 R{catalogue}>>",
        2: f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        3: stream(b"grey", "/Subtype/Image/Width 2/Height 2/BitsPerComponent 8/ColorSpace/DeviceGray"),
        **dict(enumerate(extras, FIRST_EXTRA)),
    }
    for number, content in enumerate(pages, FIRST_PAGE):
        objects[number + len(pages)] = stream(content)
        objects[number] = (
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {number + len(pages)} 0 R"
            f"/Resources<</Font<</F {FONT}>>/XObject<</Picture 3 0 R>>>>{page_entries}>>"
        )
    body, table = "%PDF-1.7\n", "xref\n"
    for number, written in sorted(objects.items()):
        table += f"{number} 1\n{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{written}\nendobj\n"
    end = f"trailer<</Size {max(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode()


def holding(files, page=None):
    """Return a PDF with embedded files, which are given by name."""
    names = "".join(
        f"{string(name)}<</Type/Filespec/F(file)/UF{string(name)}/EF<</F {number} 0 R>>>>"
        for number, name in enumerate(files, FIRST_EXTRA)
    )
    return drawn(
        text("Cover") if page is None else page,
        catalogue=f"/Names<</EmbeddedFiles<</Names[{names}]>>>>",
        extras=list(map(stream, files.values())),
    )

"""Small files in many formats, made afresh."""

import io
import zipfile
from datetime import datetime

import docx
import openpyxl
from PIL import Image, ImageDraw, ImageFont

DAY = datetime.fromisoformat("2023-03-05")


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def zipped(members):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)

    return saved(write)


def pdf(*pages, title="", trailer=""):
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Title({title})/Author(Harbour Office)/CreationDate(D:20230305090000)>>",
    ]
    for number, text in enumerate(pages):
        content = f"BT /F1 9 Tf 20 700 Td ({text}) Tj ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}/Contents {5 + 2 * number} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, written in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{written}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode()


def locked_pdf():
    key = "ab" * 32
    return pdf(
        "Secret", trailer=f"/ID[<{key}><{key}>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>"
    )


def word(text, title="", author="调度室"):
    document = docx.Document()
    document.core_properties.title, document.core_properties.author = title, author
    document.core_properties.created = DAY
    document.add_paragraph(text)
    return saved(document.save)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.properties.creator, book.properties.created = "调度室", DAY
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def ofd(*pages):
    space = 'xmlns:o="http://www.ofdspec.org/2016"'
    info = "<o:Title>封航令</o:Title><o:Author>调度室</o:Author><o:CreationDate>2023-03-05</o:CreationDate>"
    body = f"<o:DocInfo>{info}</o:DocInfo><o:DocRoot>Doc/D.xml</o:DocRoot>"
    listed = "".join(f'<o:Page BaseLoc="Pages/{n}.xml"/>' for n in range(len(pages)))
    members = {
        "OFD.xml": f"<o:OFD {space}><o:DocBody>{body}</o:DocBody></o:OFD>",
        "Doc/D.xml": f"<o:Document {space}><o:Pages>{listed}</o:Pages></o:Document>",
    }
    for number, text in enumerate(pages):
        runs = (
            f'<o:TextObject Boundary="{5 * at} 9 5 5"><o:TextCode>{c}</o:TextCode></o:TextObject>'
            for at, c in enumerate(text)
        )
        members[f"Doc/Pages/{number}.xml"] = f"<o:Page {space}>{''.join(runs)}</o:Page>"
    return zipped(members)


DUBLIN_CORE = (
    'xmlns:dc="http://purl.org/dc/elements/1.1/">'
    "<dc:title>封航令</dc:title><dc:creator>调度室</dc:creator><dc:date>2023-03-05</dc:date>"
)


def epub(text):
    root = (
        '<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles>'
    )
    spine = '<manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
    spine += '<spine><itemref idref="a"/></spine>'
    space = "urn:oasis:names:tc:opendocument:xmlns:container"
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": f'<container xmlns="{space}">{root}</container>',
            "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf"><metadata {DUBLIN_CORE}</metadata>{spine}</package>',
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body><p>{text}</p></body></html>',
        }
    )


def odt(text):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text")
    )
    body = f"<office:body><office:text><text:p>{text}</text:p></office:text></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
            "meta.xml": f"<meta {DUBLIN_CORE}</meta>",
        }
    )


def rtf(text):
    def escaped(words):
        return "".join(f"\\'{byte:02x}" for byte in words.encode("gbk"))

    info = (
        rf"{{\info{{\title {escaped('封航令')}}}{{\author {escaped('调度室')}}}{{\creatim\yr2023\mo3\dy5}}}}"
    )
    return rf"{{\rtf1\ansi\ansicpg936{info}{escaped(text)}\par}}".encode()


def mhtml(markup):
    head = 'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="x"\r\n\r\n--x\r\n'
    part = 'Content-Type: text/html; charset="gb2312"\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n'
    return (head + part + "".join(f"={byte:02X}" for byte in markup.encode("gbk")) + "\r\n--x--\r\n").encode()


def picture(words, kind, **options):
    image = Image.new("RGB", (900, 200), "white")
    ImageDraw.Draw(image).text((30, 60), words, "black", ImageFont.load_default(56))
    return saved(lambda stream: image.save(stream, kind, **options))


def mp3(title, artist, album):
    frames = b"".join(
        name + (len(text.encode()) + 1).to_bytes(4) + b"\0\0\3" + text.encode()
        for name, text in ((b"TIT2", title), (b"TPE1", artist), (b"TALB", album), (b"TDRC", "2023-03-05"))
    )
    return b"ID3\4\0\0" + len(frames).to_bytes(4) + frames + b"\xff\xfb\x90\0" + bytes(400)


def write_all(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder

import struct
from base64 import b64encode
from datetime import UTC, datetime

import pytest
from compressed_rtf import compress

from longline.errors import UnreadableError
from longline.extract import formats
from longline.extract.mail.document import parse_mail
from longline.model import Response
from longline.structure import Table
from tests.support import files
from tests.support.mail import attached, compound, eml, forwarded, msg, multipart, part, storage

TEXT = "今夜起南航道单向通行"
HTML = f"<p>{TEXT}</p><table><tr><th>船名<th>泊位<tr><td>远帆<td>三号<tr><td>海燕<td>五号</table>"
SUBJECT, PLAIN, RTF = "0037001F", "1000001F", "10090102"


def read(data, name="a.bin"):
    return formats.read(Response(f"file:///in/{name}", 200, (), data, 0)).document


def attachments(data, kind="eml"):
    return {each.name: each.content for each in parse_mail(data, kind).attachments}


def word(data, charset):
    return f"=?{charset}?B?{b64encode(data).decode()}?="


def ticks(*moment):
    return int((datetime(*moment, tzinfo=UTC) - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7


def escaped(text):
    return "".join(f"\\'{byte:02x}" for byte in text.encode("gbk"))


@pytest.mark.parametrize("name", ["a.eml", "a.txt", "a.doc", "a.html", "1709602200"])
def test_a_mail_under_any_name_gives_its_subject_sender_day_and_recipients(name):
    document = read(eml("Fw: plan.pdf", TEXT), name)
    assert (document.type, document.title, document.author) == ("eml", "Fw: plan.pdf", "调度室")
    assert (document.date, document.text) == ("2024-03-05", TEXT)
    assert document.rest == "调度室 desk@port.example\n\nWen Agency ops@wen.example"


@pytest.mark.parametrize(
    "change",
    [
        lambda data: b"\xef\xbb\xbf\r\n" + data,
        lambda data: data.replace(b"\r\n", b"\n"),
        lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r"),
        lambda data: b"From desk@port.example Tue Mar  5 01:30:00 2024\n" + data,
        lambda data: b"X-Filter: a" + b"\r\n\tb" * 9000 + b"\r\n" + data,
        lambda data: b"X-Filter: a line\r\nthat was folded wrongly\r\n" + data,
    ],
)
def test_mail_as_programs_save_it(change):
    document = read(change(eml("单向通行", TEXT, attached("a.txt", "Tug"))), "a.eml")
    assert (document.title, document.text) == ("单向通行", TEXT)


def test_saved_pages_and_memos_are_not_mail():
    page = files.mhtml(f"<p>{TEXT}</p>")
    assert read(page).type == "mhtml"
    assert (
        read(b"From: <Saved by Blink>\r\nSubject: Tides\r\nDate: 5 Mar 2024 01:30\r\n" + page).type == "mhtml"
    )
    assert read(b"Subject: Tides\n\nHigh at six.").type == "text"
    assert read(b"From: li@port.example\nTo: All staff\nSubject: Tides\n\nHigh at six.").type == "text"
    assert read(eml("Tides", multipart("related", part(HTML, "text/html")))).type == "eml"


@pytest.mark.parametrize(
    ("subject", "encoding", "label", "title"),
    [
        (word("镕铸件".encode("gbk"), "gb2312"), "ascii", "utf-8", "镕铸件"),
        (word("通知".encode("gbk"), "GBK"), "ascii", "utf-8", "通知"),
        (
            f"Re: {word('封航'.encode()[:4], 'utf-8')}\r\n {word('封航'.encode()[4:], 'UTF-8')}",
            "ascii",
            "gbk",
            "Re: 封航",
        ),
        ("=?iso-8859-1?Q?Quai_ferm=E9?= today", "ascii", "utf-8", "Quai fermé today"),
        ("通知", "gbk", "gb2312", "通知"),
        ("南航道封航通知", "gbk", "utf-8", "南航道封航通知"),
        ("許可證核發成功", "big5", "big5", "許可證核發成功"),
        ("貨櫃碼頭轉運通知", "big5", "us-ascii", "貨櫃碼頭轉運通知"),
        ("致老张", "utf-8", "gb2312", "致老张"),
    ],
)
def test_subjects_in_every_spelling(subject, encoding, label, title):
    data = eml(subject, part("Tug", f"text/plain; charset={label}"), sender="a@b.example", encoding=encoding)
    assert (read(data).title, read(data).author) == (title, "a@b.example")


@pytest.mark.parametrize(
    "sender", ['"Li, Na" <li@b.example>', "Li, Na <li@b.example>", word(b"Li, Na <li@b.example>", "utf-8")]
)
def test_a_senders_name_with_a_comma(sender):
    assert read(eml("Tides", TEXT, sender=sender)).author == "Li, Na"


@pytest.mark.parametrize(
    ("date", "day"),
    [
        ("5 Mar 24 23:30 -0800", "2024-03-05"),
        ("2024年3月5日 9:30", "2024-03-05"),
        ("31 Feb 2024 09:30", None),
        ("", None),
    ],
)
def test_dates(date, day):
    assert read(eml("Tides", TEXT, date=date)).date == day


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("gbk", "gb2312"),
        ("gbk", "utf-8"),
        ("gbk", "us-ascii"),
        ("gbk", "x-unknown"),
        ("utf-8", "gbk"),
        ("hz", "hz-gb-2312"),
    ],
)
def test_bodies_under_wrong_labels(encoding, label):
    assert read(eml("Tides", part(TEXT.encode(encoding), f"text/plain; charset={label}"))).text == TEXT


def test_of_alternatives_the_html_is_read_once_with_its_table():
    forms = part(TEXT), part(HTML, "text/html"), part("BEGIN:VCALENDAR", "text/calendar")
    document = read(data := eml("Tides", multipart("alternative", *forms)))
    assert document.text.count(TEXT) == 1 and not attachments(data)
    assert [list(each.rows[1]) for each in document.elements if isinstance(each, Table)] == [["远帆", "三号"]]
    blank = part("<html><body><br></body></html>", "text/html")
    assert read(eml("Tides", multipart("alternative", part(TEXT), blank))).text == TEXT


def test_flowed_lines_are_joined():
    body = part("危险货 \r\n物申报\r\n> 已收 \r\n> 到\r\n-- \r\nLi", "text/plain; format=flowed; delsp=yes")
    assert read(eml("Tides", body)).text == "危险货物申报\n> 已收到\n-- \nLi"


@pytest.mark.parametrize(
    "parameters",
    [
        "filename*=gb2312''%E9%46%D6%FD.txt",
        "filename*0*=utf-8''%E9%95;\r\n filename*1*=%95%E9%93%B8; filename*2=.txt",
        f'filename="{word("镕铸.txt".encode("gbk"), "gb2312")}"',
        "filename=镕铸.txt",
    ],
)
def test_file_names(parameters):
    file = part("Tug", "text/plain", f"Content-Disposition: attachment; {parameters}")
    assert attachments(eml("Tides", TEXT, file)) == {"镕铸.txt": b"Tug"}
    assert read(eml("Tides", TEXT, file)).attachments == ["镕铸.txt"]


def test_logos_and_signatures_are_no_attachments_but_photos_are():
    logo = part(b"GIF89a", "image/gif; name=logo.gif", "Content-ID: <logo@x>")
    photo = part(b"GIF89a", "image/gif; name=dent.gif", "Content-ID: <dent@x>", "Content-Disposition: inline")
    body = part(f'<p>{TEXT}<img src="cid:logo%40x">', "text/html")
    signature = attached("smime.p7s", b"0", "application/pkcs7-signature")
    for content in (
        multipart("mixed", multipart("related", body, logo), photo),
        multipart("mixed", body, logo, photo),
    ):
        data = eml("Tides", multipart("signed", content, signature))
        assert (read(data).text, list(attachments(data))) == (TEXT, ["dent.gif"])


def test_a_forwarded_mail_keeps_its_own_bytes():
    inner = eml("封航", TEXT, attached("a.txt", "Tug"))
    assert attachments(eml("Fw", "See below", forwarded(inner))) == {"封航.eml": inner}


def test_a_mail_that_is_packed_with_its_signature():
    content = part(TEXT)
    pieces = b"".join(b"\x04" + bytes([len(each)]) + each for each in (content[:60], content[60:]))
    opening = "308006092a864886f70d010702a08030800201013100308006092a864886f70d010701a0802480"
    packed = bytes.fromhex(opening) + pieces + bytes(12)
    assert read(eml("Tides", part(packed, "application/pkcs7-mime; name=smime.p7m"))).text == TEXT
    item = msg({"001A001F": "IPM.Note.SMIME", SUBJECT: "Tides"}, attachments=[{"37010102": packed}])
    assert read(item).text == TEXT


@pytest.mark.parametrize(
    "data",
    [
        eml("Tides", part(bytes.fromhex("308006092a864886f70d010703"), "application/x-pkcs7-mime")),
        eml("Tides", multipart("encrypted", part("Version: 1", "application/pgp-encrypted"))),
        eml("Tides", "-----BEGIN PGP MESSAGE-----\n\nhQEM"),
        msg({SUBJECT: "Tides"}, attachments=[{"3707001F": "message.rpmsg", "37010102": b"v"}]),
    ],
    ids=["smime", "pgp", "inline", "rights"],
)
def test_encrypted_mail_is_named(data):
    with pytest.raises(UnreadableError, match="encrypted mail"):
        read(data)


def test_endless_parts_are_refused():
    deep = part(TEXT)
    for _ in range(100):
        deep = multipart("mixed", deep)
    for body in (deep, multipart("mixed", *[b""] * 11_000)):
        with pytest.raises(UnreadableError, match="parts"):
            read(eml("Tides", body))


def test_an_outlook_mail_in_unicode():
    properties = {
        SUBJECT: "封航",
        PLAIN: TEXT,
        "0C1A001F": "调度室",
        "0C1F001F": "/O=PORT/CN=DESK",
        "007D001F": "Date: Tue, 5 Mar 2024 20:00:00 -0800\r\n",
        "00390040": ticks(2024, 3, 6, 4),
    }
    document = read(msg(properties, [{"3001001F": "Wen", "39FE001F": "ops@wen.example"}]), "a.doc")
    assert (document.type, document.title, document.author) == ("msg", "封航", "调度室")
    assert (document.date, document.text, document.rest) == (
        "2024-03-05",
        TEXT,
        "调度室\n\nWen ops@wen.example",
    )


@pytest.mark.parametrize(
    ("encoding", "stated"), [("gbk", {"3FFD0003": 936, "3FDE0003": 65001}), ("big5", {"3FF10003": 0x404})]
)
def test_an_outlook_mail_in_a_code_page(encoding, stated):
    properties = {"0037001E": "通知\0".encode(encoding), "00390040": ticks(2024, 3, 4, 23), **stated}
    data = msg(properties, attachments=[{"3707001E": "泊位.txt".encode(encoding), "37010102": b"Tug"}])
    assert (read(data).title, read(data).date) == ("通知", "2024-03-05")
    assert attachments(data, "msg") == {"泊位.txt": b"Tug"}


def test_an_outlook_body_that_is_only_rtf():
    opening = r"{\rtf1\ansi\ansicpg1252%s{\fonttbl{\f0\fswiss Arial;}{\f1\fnil\fcharset134 SimSun;}}"
    wrapped = (opening % r"\fromhtml1") + (
        r"{\*\htmltag64 <h2>}\htmlrtf {\f1 no\htmlrtf0 " + escaped("封航") + r"\htmlrtf }\htmlrtf0 "
        r"{\*\htmltag72 </h2>}{\*\mhtmltag84 <p>no}\u20196?caf\'e9 \{1\}}"
    )
    document = read(msg({SUBJECT: "Tides", RTF: compress(wrapped.encode())}))
    assert (document.text, document.headings) == ("封航\n\n令café {1}", ["封航"])
    native = (opening % "") + r"\f1 " + escaped(TEXT) + r"\par}"
    assert read(msg({SUBJECT: "Tides", RTF: compress(native.encode())})).text == TEXT
    assert read(msg({RTF: b"cut", PLAIN: TEXT})).text == TEXT


def test_an_outlook_mails_attachments():
    inner = storage(
        {SUBJECT: "封航", PLAIN: TEXT, "0C1A001F": "李, 娜", "00390040": ticks(2023, 1, 9, 9)},
        24,
        attachments=[{"3707001F": "泊位.txt", "37010102": b"Tug"}],
    )
    data = msg(
        {SUBJECT: "Fw", "10130102": b'<img src="cid:logo">See below'},
        attachments=[
            {"3707001F": "logo.png", "3712001F": "logo", "37010102": b"\x89PNG"},
            {"3707001F": "plan.doc", "37050003": 7},
            {"37050003": 5, "3701000D": inner},
        ],
    )
    found = attachments(data, "msg")
    assert list(found) == ["plan.doc", "封航.eml"] and "does not hold it" in found["plan.doc"]
    document = read(found["封航.eml"])
    assert (document.title, document.author, document.date, document.text) == (
        "封航",
        "李, 娜",
        "2023-01-09",
        TEXT,
    )
    assert attachments(found["封航.eml"]) == {"泊位.txt": b"Tug"}


def test_a_damaged_outlook_mail_is_named_and_an_office_file_with_a_mail_in_it_is_none():
    data = msg({SUBJECT: "Tides", PLAIN: TEXT})
    size_at = data.index(f"__substg1.0_{PLAIN}".encode("utf-16-le")) + 120
    for damaged in (data[:-600], data[:size_at] + struct.pack("<I", 2**31) + data[size_at + 4 :]):
        with pytest.raises(UnreadableError, match="damaged"):
            read(damaged)
    with pytest.raises(UnreadableError, match="office file"):
        read(compound({"ObjectPool": storage({SUBJECT: "Tides"})}))


def test_text_that_exchange_made_a_file_of_stays_in_the_body():
    data = eml(
        "Tides", "Gale", attached("a.pdf", "%PDF"), attached("ATT00001.htm", f"<p>{TEXT}", "text/html")
    )
    item = msg({PLAIN: "Gale"}, attachments=[{"3707001F": "ATT00001.txt", "37010102": TEXT.encode()}])
    assert [read(data).text, read(item).text] == [f"Gale\n\n{TEXT}"] * 2
    assert (list(attachments(data)), attachments(item, "msg")) == (["a.pdf"], {})


def test_a_wrong_boundary_loses_nothing_and_a_cut_attachment_is_named():
    data = eml("Tides", TEXT, attached("a.txt", "Tug " * 99))
    assert read(data.replace(b'boundary="', b'boundary="x')).text == TEXT
    assert read(data[:-50]).text == TEXT and "ends in the middle" in attachments(data[:-50])["a.txt"]

"""The body of an Outlook mail that is kept as compressed RTF, which often only wraps HTML (MS-OXRTFEX)."""

import re

from compressed_rtf import decompress

from longline.extract.mail.charsets import decode_text
from longline.extract.mail.model import Body
from longline.extract.mail.properties import charset_of

OPENING_BYTES = 1024  # within which RTF names its origin and its code page

_TOKEN = re.compile(
    rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL
)
_CODE_PAGE = re.compile(rb"\\ansicpg(\d{1,5})")
_FONT = re.compile(rb"\\f(\d{1,10})(?:\\[a-z]+\d* ?){0,4}?\\fcharset(\d{1,3})")
_FONT_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 204: 1251, 238: 1250}
_NOT_TEXT = (b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"pntext")
_CHARACTERS = {
    b"par": "\n",
    b"line": "\n",
    b"tab": "\t",
    b"bullet": "•",
    b"endash": "–",
    b"emdash": "—",
    b"lquote": "‘",
    b"rquote": "’",
    b"ldblquote": "“",
    b"rdblquote": "”",
    b"~": "\xa0",
    b"_": "-",
}


def body_in(compressed: bytes) -> Body:
    """Return the HTML or plain text that compressed RTF wraps, or else the RTF. Damage raises ValueError."""
    try:
        rtf = decompress(compressed)
    except Exception as error:  # the library raises nothing narrower
        raise ValueError(str(error)) from error
    if rb"\fromhtml" in rtf[:OPENING_BYTES]:
        return Body("html", _unwrapped(rtf))
    if rb"\fromtext" in rtf[:OPENING_BYTES]:
        return Body("plain", _unwrapped(rtf))
    return Body("rtf", rtf.rstrip(b"\0").decode("latin-1"))


def _unwrapped(rtf: bytes) -> str:
    """Return the text and tags of wrapping RTF, without what it adds for readers of RTF."""
    usual = int(found[1]) if (found := _CODE_PAGE.search(rtf, 0, OPENING_BYTES)) else 1252
    fonts = {int(font): _FONT_CODE_PAGES.get(int(charset), usual) for font, charset in _FONT.findall(rtf)}
    runs: list[tuple[int, bytearray]] = [(usual, bytearray())]  # each with its code page

    def write(data: bytes, code_page: int) -> None:
        if runs[-1][0] != code_page:
            runs.append((code_page, bytearray()))
        runs[-1][1].extend(data)

    groups: list[tuple[bool, bool, int, int]] = []
    is_skipped, is_only_rtf, page, fallback_length, to_drop = False, False, usual, 1, 0
    for token in _TOKEN.finditer(rtf.rstrip(b"\0")):
        word, number, byte, symbol, brace, text = token.groups()
        if brace == b"{":
            groups.append((is_skipped, is_only_rtf, page, fallback_length))
        elif brace and groups:
            (is_skipped, is_only_rtf, page, fallback_length), to_drop = groups.pop(), 0
        elif symbol == b"*" or word in _NOT_TEXT:
            is_skipped = True
        elif word == b"htmltag":
            is_skipped, is_only_rtf, page = False, False, usual
        elif word == b"htmlrtf":
            is_only_rtf = number != b"0"
        elif word == b"f":
            page = fonts.get(int(number or 0), usual)
        elif word == b"uc":
            fallback_length = max(0, int(number or 0))
        elif is_skipped or is_only_rtf:
            continue
        elif word == b"u":
            write((int(number or 0) % 2**16).to_bytes(2, "little"), 0)
            to_drop = fallback_length
        elif character := _CHARACTERS.get(word or symbol):
            write(character.encode("utf-16-le"), 0)
        elif (
            data := bytes.fromhex(byte.decode())
            if byte
            else text or (symbol in (b"\\", b"{", b"}") and symbol)
        ):
            if data[to_drop:]:
                write(data[to_drop:], page)
            to_drop = max(0, to_drop - len(data))
    return "".join(_decoded(bytes(data), code_page) for code_page, data in runs)


def _decoded(data: bytes, code_page: int) -> str:
    """Decode a run of bytes. Code page 0 stands for UTF-16."""
    if not code_page:
        return data.decode("utf-16-le", "replace")
    return data.decode() if data.isascii() else decode_text(data, charset_of(code_page))

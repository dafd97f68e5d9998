"""Extraction of the title, author and date from where each office format keeps them."""

import codecs
import re
import zlib
from contextlib import suppress
from io import BytesIO
from zipfile import BadZipFile, ZipFile

import olefile

from longline.decoding import decode_words
from longline.errors import UnreadableError
from longline.extract import xml
from longline.extract.assembly import Properties
from longline.messages import Message

OLE = b"\xd0\xcf\x11\xe0"
ZIP = b"PK\x03\x04"
MAX_PART_BYTES = 256 * 2**20  # a part is unpacked in memory, so a ZIP bomb has to be refused
RTF_INFO_BYTES = 20_000  # searched for properties, from the start of an RTF file's info group
ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)

_CODE_PAGE, _TITLE, _SUBJECT, _AUTHOR, _KEYWORDS, _CREATED = 1, 2, 3, 4, 5, 12
_RTF_ESCAPE = re.compile(rb"\\u(-?\d+) ?(?:\\'..|[^\\])?|((?:\\'[0-9a-fA-F]{2}|[^\\])+)|\\[a-z]+\d* ?|\\.")


def properties_of(data: bytes) -> Properties:
    """Return an office file's properties. Damaged ones come back empty, so its text is still used."""
    with suppress(UnreadableError, *ZIP_ERRORS, LookupError, OverflowError, TypeError):
        if data.startswith(OLE):
            return _from_ole(data)
        return _from_package(data) if data.startswith(ZIP) else _from_rtf(data)
    return Properties()


def read_part(package: ZipFile, name: str) -> bytes:
    """Return a member of a ZIP package. Raises UnreadableError if it would unpack to too much."""
    if package.getinfo(name).file_size > MAX_PART_BYTES:
        raise UnreadableError(
            Message(
                "office-part-too-large",
                "its part {name} unpacks to more than {megabytes} MB",
                name=name,
                megabytes=MAX_PART_BYTES // 2**20,
            )
        )
    return package.read(name)


def _from_package(data: bytes) -> Properties:
    with ZipFile(BytesIO(data)) as package:
        parts = (
            name
            for name in package.namelist()
            if name in ("docProps/core.xml", "meta.xml") or name.endswith(".opf")
        )
        return next((xml.properties_in(xml.parse(read_part(package, name))) for name in parts), Properties())


def _from_ole(data: bytes) -> Properties:
    with olefile.OleFileIO(BytesIO(data)) as container:
        found = container.getproperties("\x05SummaryInformation", convert_time=True)
    code_page = found.get(_CODE_PAGE, 1252) % 65536  # it is stored signed

    def text(key: int) -> str:
        value = found.get(key) or ""
        return value.decode(_codec(code_page), errors="replace") if isinstance(value, bytes) else str(value)

    return Properties(*map(text, (_TITLE, _AUTHOR, _CREATED, _SUBJECT, _KEYWORDS)))


def _codec(code_page: int) -> str:
    return codecs.lookup(
        {10000: "mac-roman", 10008: "gbk", 1200: "utf-16-le"}.get(code_page, f"cp{code_page}")
    ).name


def _from_rtf(data: bytes) -> Properties:
    start = data.find(rb"{\info")
    info = data[start : start + RTF_INFO_BYTES] if start >= 0 else b""

    def unescape(found: re.Match[bytes]) -> str:
        if found[1]:
            return chr(int(found[1]) % 65536)
        return decode_words(
            re.sub(rb"\\'(..)", lambda byte: bytes.fromhex(byte[1].decode()), found[2] or b"")
        )

    def text(name: str) -> str:
        group = re.search(rb"\{\\%s\b ?([^{}]*)" % name.encode(), info)
        return "".join(map(unescape, _RTF_ESCAPE.finditer(group[1]))) if group else ""

    created = re.search(rb"\\creatim\s*\\yr(\d+)\s*\\mo(\d+)\s*\\dy(\d+)", info)
    day = b"-".join(created.groups()).decode() if created else ""
    return Properties(text("title"), text("author"), day, text("subject"), text("keywords"))

"""The properties of an Outlook item, as a .msg file stores them in a compound file (MS-OXMSG)."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import SEEK_END
from typing import IO, Any

import olefile

from longline.errors import UnreadableError
from longline.extract.mail.charsets import decode_text
from longline.extract.reasons import damaged

# The bytes before the first entry of a table of properties.
ITEM_HEADER, EMBEDDED_HEADER, CHILD_HEADER = 32, 24, 8

_TABLE = "__properties_version1.0"
_ENTRY = struct.Struct("<HH4xQ")
_INTEGER, _BOOLEAN, _OBJECT, _ANSI, _UNICODE, _TIME, _BINARY = 0x3, 0xB, 0xD, 0x1E, 0x1F, 0x40, 0x102
_MASKS = {_INTEGER: 2**32 - 1, _BOOLEAN: 0xFF, _TIME: 2**64 - 1}
_SECTOR_COUNTS = struct.Struct(
    "<30xH12xI16xI4xI"
)  # a sector's size as a power of 2, and three tables' lengths
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE, _LOCALE = 0x3FFD, 0x3FDE, 0x3FF1
_CHARSETS = {
    932: "shift_jis",
    936: "gbk",
    949: "euc-kr",
    950: "big5",
    20127: "",
    20866: "koi8-r",
    20936: "gbk",
    50220: "iso-2022-jp",
    51932: "euc-jp",
    51949: "euc-kr",
    54936: "gb18030",
    65001: "utf-8",
    **{28590 + number: f"iso-8859-{number}" for number in range(1, 16)},
}
_CHINESE_LOCALES = {
    0x0804: 936,
    0x1004: 936,
    0x0404: 950,
    0x0C04: 950,
    0x1404: 950,
}  # each with its code page
_DAMAGE_ERRORS = (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error)


def charset_of(code_page: int) -> str:
    """Return the label of a Windows code page, or an empty string for none."""
    return _CHARSETS.get(code_page, f"windows-{code_page}" if code_page else "")


class Storage:
    """The properties of a message, a recipient or an attachment, by their ids."""

    def __init__(self, file: Any, entry: Any, header: int, charset: str = "") -> None:
        """`charset` is that of the message around it, for strings that are not in Unicode."""
        self._file = file
        self._entries = {kid.name.lower(): kid for kid in entry.kids}
        table = self._read(_TABLE)[header:]
        self._numbers: dict[int, int] = {
            key: value & _MASKS[kind]
            for kind, key, value in _ENTRY.iter_unpack(table[: len(table) - len(table) % _ENTRY.size])
            if kind in _MASKS
        }
        code_page = self.number(_MESSAGE_CODE_PAGE) or _CHINESE_LOCALES.get(self.number(_LOCALE), 0)
        self._charset = charset_of(code_page) or self.internet_charset or charset

    @property
    def internet_charset(self) -> str:
        return charset_of(self.number(_INTERNET_CODE_PAGE))

    @property
    def is_chinese(self) -> bool:
        """Whether it was written on a system that is set to Chinese."""
        return self.number(_LOCALE) in _CHINESE_LOCALES or self._charset in ("gbk", "gb18030", "big5")

    def number(self, key: int) -> int:
        return self._numbers.get(key, 0)

    def binary(self, key: int) -> bytes:
        return self._read(_stream_name(key, _BINARY))

    def text(self, *keys: int) -> str:
        """Return the first of these string properties that is not empty."""
        for key in keys:
            wide, narrow = (self._read(_stream_name(key, kind)) for kind in (_UNICODE, _ANSI))
            text = wide.decode("utf-16-le", "replace") or (narrow and decode_text(narrow, self._charset))
            if text and (text := text.rstrip("\0")):
                return text
        return ""

    def children(self, prefix: str) -> list["Storage"]:
        return [
            Storage(self._file, entry, CHILD_HEADER, self._charset)
            for name, entry in sorted(self._entries.items())
            if name.startswith(prefix)
        ]

    def embedded(self, key: int) -> "Storage | None":
        entry = self._entries.get(_stream_name(key, _OBJECT))
        return Storage(self._file, entry, EMBEDDED_HEADER, self._charset) if entry else None

    def stream(self, *names: str) -> bytes:
        """Return the first of these streams that is not empty."""
        return next(filter(None, map(self._read, names)), b"")

    def _read(self, name: str) -> bytes:
        if (entry := self._entries.get(name)) is None or entry.entry_type != olefile.STGTY_STREAM:
            return b""
        # The public way takes a path, and searches each storage on it from the start.
        data: bytes = self._file._open(entry.isectStart, entry.size).read()
        if len(data) < entry.size:
            raise ValueError("a stream is cut short")
        return data


def _stream_name(key: int, kind: int) -> str:
    return f"__substg1.0_{key:04x}{kind:04x}"


@contextmanager
def open_item(stream: IO[bytes]) -> Iterator[Storage]:
    """Provide the message of a .msg file. Damage that is met while it is read raises UnreadableError."""
    try:
        file = _compound_file(stream)
        yield Storage(file, file.root, ITEM_HEADER)
    except _DAMAGE_ERRORS as error:
        raise UnreadableError(damaged(error)) from None


def is_item(stream: IO[bytes]) -> bool:
    """Tell whether a compound file with Outlook's streams in it is itself a message, or too damaged to say."""
    try:
        return any(kid.name.lower().startswith("__substg") for kid in _compound_file(stream).root.kids)
    except _DAMAGE_ERRORS:
        return True


def _compound_file(stream: IO[bytes]) -> Any:
    """Open a compound file. olefile follows a circle of sectors for as long as a declared size says."""
    size = stream.seek(0, SEEK_END)
    stream.seek(0)
    shift, sectors_of_table, *others = _SECTOR_COUNTS.unpack(stream.read(_SECTOR_COUNTS.size))
    # Each sector of the table lists a quarter as many sectors as it has bytes.
    if (
        shift not in (9, 12)
        or max(others) << shift > size
        or sectors_of_table > (size >> 2 * shift - 3) + 2**shift
    ):
        raise ValueError("its tables are larger than the file")
    stream.seek(0)
    file = olefile.OleFileIO(stream)
    sizes = [entry.size for entry in file.direntries if entry and entry.entry_type == olefile.STGTY_STREAM]
    if max(sum(sizes), file.root.size) > size:
        raise ValueError("its streams are larger than the file")
    return file

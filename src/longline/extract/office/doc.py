"""The preparation of a binary Word file ([MS-DOC]) for the conversion library, which reads only body and notes.

Streams are changed in place, since every offset in them must stay true.
"""

import re
import struct
from bisect import bisect_left
from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate, pairwise
from struct import pack_into, unpack_from

import olefile

from longline.extract.office.arrangement import ruby_in_field
from longline.extract.office.prepared import Prepared, tagged

WORD_97 = 0xC1
PAGE_BYTES = 512

# Offsets in the file information block, and its flags.
_STORY_LENGTHS, _CHARACTER_PAGES, _PIECES, _LISTS, _LIST_OVERRIDES = 0x4C, 0xFA, 0x1A2, 0x2E2, 0x2EA
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_COMPRESSED = 0x40000000  # a piece of text has one byte for each character

_DELETION = re.compile(rb"\x00\x08[\x01\x81]")  # sprmCFRMarkDel, switched on
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
_SOFT_HYPHEN = 0x1F  # which the library leaves out
_RUBY = re.compile("\x13 ?EQ [^\x13-\x15\r]{1,500}\x14?\x15")
_INSTRUCTION = re.compile("\x13[^\x13-\x15]*[\x14\x15]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


def prepare_doc(data: bytes) -> Prepared:
    try:
        with olefile.OleFileIO(copy := BytesIO(data)) as container:
            main = container.openstream("WordDocument").read()
            version, flags = unpack_from("<2xH6xH", main)
            if version < WORD_97 or flags & _ENCRYPTED:
                return Prepared(data)
            table_name = "1Table" if flags & _SECOND_TABLE else "0Table"
            table = container.openstream(table_name).read()
            document = _Streams(bytearray(main), bytearray(table))
            document.blank_deletions()
            readings = document.unwrap_ruby()
            document.tag_lists()
            asides, margins = document.other_stories()
            for name, old, new in (
                ("WordDocument", main, document.main),
                (table_name, table, document.table),
            ):
                if new != old:
                    container.write_stream(name, bytes(new))
            return Prepared(copy.getvalue(), [*asides, " ".join(readings)], margins)
    except (OSError, ValueError, LookupError, OverflowError, struct.error):
        return Prepared(data)  # the library will say what is wrong


class _Streams:
    def __init__(self, main: bytearray, table: bytearray) -> None:
        self.main = main
        self.table = table
        self._pieces = list(self._read_pieces())
        if sum(end - start for start, end, _ in self._pieces) > len(main):
            raise ValueError("the pieces of text overlap")

    def _read_pieces(self) -> Iterator[tuple[int, int, bool]]:
        """Yield where each piece of the text starts and ends in the main stream, and whether it is UTF-16."""
        (at,) = unpack_from("<I", self.main, _PIECES)
        while self.table[at] == 1:
            at += 3 + unpack_from("<H", self.table, at + 1)[0]
        count = (unpack_from("<I", self.table, at + 1)[0] - 4) // 12
        for number, (first, end) in enumerate(pairwise(unpack_from(f"<{count + 1}I", self.table, at + 5))):
            (start,) = unpack_from("<2xI", self.table, at + 9 + 4 * count + 8 * number)
            is_wide = not start & _COMPRESSED
            start = start if is_wide else (start - _COMPRESSED) // 2
            yield start, start + max(0, end - first) * (1 + is_wide), is_wide

    def _text(self, start: int, end: int, is_wide: bool) -> str:
        return self.main[start:end].decode("utf-16-le" if is_wide else "cp1252", "replace")

    def other_stories(self) -> tuple[list[str], list[str]]:
        """Return the lines of text boxes and comments, and those of headers and footers."""
        lengths = unpack_from("<8I", self.main, _STORY_LENGTHS)
        if not any(lengths[2:]):
            return [], []
        units = "".join(self._text(*piece) for piece in self._pieces).encode("utf-16-le")
        _, _, headers, _, comments, _, boxes, header_boxes = (
            units[2 * start : 2 * end] for start, end in pairwise(accumulate(lengths, initial=0))
        )
        return _lines(boxes + comments), _lines(headers + header_boxes)

    def unwrap_ruby(self) -> list[str]:
        """Put the base text of ruby in place of its field, and return the readings."""
        readings = []

        def base_text(field: re.Match[str]) -> str:
            if not (ruby := ruby_in_field(field[0])):
                return field[0]
            readings.append(ruby[1])
            spare = (len(field[0].encode("utf-16-le")) - len(ruby[0].encode("utf-16-le"))) // 2
            return ruby[0] + chr(_SOFT_HYPHEN) * spare

        for start, end, is_wide in self._pieces:
            if is_wide and self.main.find(b"E\0Q\0 \0", start, end) >= 0 and end <= len(self.main):
                self.main[start:end] = _RUBY.sub(base_text, self._text(start, end, True)).encode("utf-16-le")
        return readings

    def blank_deletions(self) -> None:
        """Overwrite the text of tracked deletions, but for the marks that end paragraphs, cells and fields."""
        pieces = sorted(self._pieces)
        done = 0
        for first, last in sorted(self._deleted_ranges()):
            for start, end, is_wide in pieces[
                max(0, bisect_left(pieces, (first,)) - 1) : bisect_left(pieces, (last,))
            ]:
                code = "<H" if is_wide else "B"
                for at in range(max(start, first, done), min(end, last), 1 + is_wide):
                    if unpack_from(code, self.main, at)[0] > _SOFT_HYPHEN:
                        pack_into(code, self.main, at, _SOFT_HYPHEN)
            done = max(done, last)

    def _deleted_ranges(self) -> Iterator[tuple[int, int]]:
        at, length = unpack_from("<II", self.main, _CHARACTER_PAGES)
        count = max(0, length - 4) // 8
        for number in set(unpack_from(f"<{count}I", self.table, at + 4 * count + 4)):
            page = bytes(self.main[number * PAGE_BYTES : (number + 1) * PAGE_BYTES])
            if _DELETION.search(page):
                runs = page[-1]
                for run, bounds in enumerate(pairwise(unpack_from(f"<{runs + 1}I", page))):
                    own = 2 * page[4 * runs + 4 + run]
                    if own and _is_deleted(page[own + 1 : own + 1 + page[own]]):
                        yield bounds

    def tag_lists(self) -> None:
        at, length = unpack_from("<II", self.main, _LISTS)
        if not length:
            return
        (count,) = unpack_from("<H", self.table, at)
        level_at = at + 2 + 28 * count
        formats = {}
        for number in range(count):
            list_id, flags = unpack_from("<I22xB", self.table, at + 2 + 28 * number)
            for depth in range(1 if flags & 1 else 9):
                formats[list_id, depth] = self.table[level_at + 4]
                level_at = self._tag_level(level_at)
        at, length = unpack_from("<II", self.main, _LIST_OVERRIDES)
        count = unpack_from("<I", self.table, at)[0] if length else 0
        level_at = at + 4 + 16 * count
        for number in range(count):
            list_id, overrides = unpack_from("<I8xB", self.table, at + 4 + 16 * number)
            level_at += 4
            for _ in range(overrides):
                flags = self.table[level_at + 4]
                has_level = flags & 0x20
                self._tag(
                    level_at,
                    self.table[level_at + 12] if has_level else formats.get((list_id, flags & 15), 0),
                )
                level_at = self._tag_level(level_at + 8) if has_level else level_at + 8

    def _tag_level(self, at: int) -> int:
        """Tag the level of a list that is at this offset, and return where it ends."""
        self._tag(at, self.table[at + 4])
        template_at = at + 28 + self.table[at + 24] + self.table[at + 25]
        return template_at + 2 + 2 * int(unpack_from("<H", self.table, template_at)[0])

    def _tag(self, at: int, format_code: int) -> None:
        pack_into("<i", self.table, at, tagged(unpack_from("<i", self.table, at)[0], format_code))


def _is_deleted(properties: bytes) -> bool:
    at = 0
    while at + 2 < len(properties):
        if _DELETION.match(properties, at):
            return True
        at += 2 + (_OPERAND_BYTES[properties[at + 1] >> 5] or 1 + properties[at + 2])
    return False


def _lines(story: bytes) -> list[str]:
    # A second pass takes the instructions that held other fields.
    text = _INSTRUCTION.sub("", _INSTRUCTION.sub("", story.decode("utf-16-le", "replace")))
    return _CONTROL.sub("", text.replace("\x07", "\t").replace("\x1e", "-")).splitlines()

"""The text layer of a page: its characters, and where they are."""

import ctypes
import math
import re
import struct
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, repeat

import pypdfium2 as pdfium
from pypdfium2 import raw

from longline.extract.pdf.lines import BROKEN, Box, Line

MAX_SLANT = 0.1  # of a right angle: text that is further from every axis is a stamp or a watermark
MAX_LINE_HEIGHT = 1.9  # ems
MAX_WORD_GAP = 0.6  # ems
MAX_LETTER_GAP = 0.15  # ems

_NOTHING = "\x1f"  # counts as space, and keeps the indices of what follows; it is not stored
_LINE = re.compile(rf"\S[^\r\n{BROKEN}]*{BROKEN}?")
_WORD = re.compile(r"\S+")
_SURROGATE = re.compile("[\ud800-\udfff]")

_unpack = struct.Struct("4f").unpack
_loose_box = raw.FPDFText_GetLooseCharBox

Sides = tuple[float, float, float, float]  # as a Box, which takes too long to make for each character


class TextLayer:
    """Gives a page's lines. Each look at a character is a call into PDFium, so prose gets two for a line."""

    def __init__(self, page: pdfium.PdfPage, layer: pdfium.PdfTextPage) -> None:
        self._layer = layer.raw
        self._rect, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._rect_pointer = ctypes.pointer(self._rect)
        self._sizes: dict[float, float] = {}  # of type, by the height of its characters
        self.text = self._characters()
        samples = (len(self.text) * eighth // 8 for eighth in (1, 3, 4, 5, 7))
        turns = Counter(round(self._angle(at)) % 4 for at in samples if self.text[at : at + 1].strip())
        self._turns: int = turns.most_common(1)[0][0] if turns else page.get_rotation() // 90
        self.page_box = self.upright(*page.get_bbox())

    def _characters(self) -> str:
        """Return the page's text, in which each character has PDFium's index for it."""
        count = max(0, raw.FPDFText_CountChars(self._layer))
        buffer = (ctypes.c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(self._layer, 0, count, buffer) - 1
        text = bytes(buffer)[: 2 * max(0, written)].decode("utf-16-le", "surrogatepass")
        if len(text) == written == count:
            return text
        # The text above leaves out some characters, and so has other indices.
        codes = map(raw.FPDFText_GetUnicode, repeat(self._layer), range(count))
        return "".join(chr(code) if 0 < code <= sys.maxunicode else "\x01" for code in codes).replace(
            "\x02", BROKEN
        )

    def upright(self, left: float, bottom: float, right: float, top: float) -> Box:
        """Turn a rectangle of the page as the page must be turned to read it."""
        for _ in range(self._turns):
            left, bottom, right, top = bottom, -right, top, -left
        return Box(left, bottom, right, top)

    def box(self, index: int) -> Sides:
        """Return the room that a character takes, which is as high as its font's line."""
        _loose_box(self._layer, index, self._rect_pointer)
        left, top, right, bottom = _unpack(self._rect)
        return self.upright(left, bottom, right, top) if self._turns else (left, bottom, right, top)

    def _angle(self, index: int) -> float:
        """Return a character's direction, in right angles."""
        raw.FPDFText_GetMatrix(self._layer, index, self._matrix)
        angle = math.atan2(self._matrix.b, self._matrix.a) / (math.pi / 2)
        return angle if math.isfinite(angle) else 0

    def is_slanted(self, line: Line) -> bool:
        return line.start >= 0 and MAX_SLANT < self._angle(line.start) % 1 < 1 - MAX_SLANT

    def _size(self, index: int, height: float) -> float:
        if (size := self._sizes.get(key := height * 20 // 1)) is None:
            matrix = self._matrix
            raw.FPDFText_GetMatrix(self._layer, index, matrix)
            scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
            size = raw.FPDFText_GetFontSize(self._layer, index) * scale
            # A font of its own glyphs may have any unit.
            size = self._sizes[key] = round(max(1, size if height / 4 < size < height * 4 else height), 1)
        return size

    def lines(self) -> list[Line]:
        """Return the lines that are on the page, in the order in which they are drawn."""
        left, bottom, right, top = self.page_box
        lines: list[Line] = []
        for found in _LINE.finditer(self.text):
            line = self.line(found.start(), found[0])
            if line.top - line.bottom > MAX_LINE_HEIGHT * line.size:
                lines += self._unstacked(line)
            elif (
                lines
                and abs(line.left - lines[-1].right) < MAX_WORD_GAP * line.size
                and line.is_beside(lines[-1])
            ):
                _lengthen(lines[-1], line)
            else:
                lines.append(line)
        return [
            line
            for line in lines
            if line.right >= left and line.left <= right and line.top >= bottom and line.bottom <= top
        ]

    def _unstacked(self, line: Line) -> Iterator[Line]:
        """Cut what PDFium took for one line where its characters go on at another height."""
        start = line.start
        if round(self._angle(start)) % 4 == self._turns and not self.is_slanted(line):
            for (before, above), (at, box) in pairwise((at, Box(*box)) for at, box in self.glyphs(line)):
                is_moved = box.left < above.left - line.size / 2 or at > before + 1
                if is_moved and not above.bottom < (box.bottom + box.top) / 2 < above.top:
                    yield self.part(line, start, before + 1)
                    start = at
        yield self.part(line, start, line.start + len(line.text))

    def line(self, start: int, text: str) -> Line:
        """Return the line for `text`, which stands at `start` and begins with no space."""
        text = text.rstrip()
        last = start + len(text) - 1
        left, bottom, right, top = self.box(start)
        last_left, last_bottom, last_right, last_top = self.box(last)
        size = self._sizes.get((top - bottom) * 20 // 1) or self._size(start, top - bottom)
        is_even = top == last_top and bottom == last_bottom
        if not is_even and size != (last_size := self._size(last, last_top - last_bottom)):
            # One end is a bullet, an initial or a raised mark, so the middle decides.
            middle = start + len(text[: len(text) // 2 + 1].rstrip()) - 1
            box = Box(*self.box(middle))
            size = sorted((size, last_size, self._size(middle, box.top - box.bottom)))[1]
        return Line(
            text,
            left if left < last_left else last_left,
            bottom if bottom < last_bottom else last_bottom,
            right if right > last_right else last_right,
            top if top > last_top else last_top,
            size,
            start,
        )

    def part(self, line: Line, start: int, end: int) -> Line:
        """Return the part of a line between two indices of the page's text."""
        text = line.text[start - line.start : end - line.start]
        return line if len(text) == len(line.text) else self.line(start, text)

    def glyphs(self, line: Line) -> Iterator[tuple[int, Sides]]:
        """Yield the index and box of each of a line's characters, apart from spaces."""
        return ((at, self.box(at)) for at, each in enumerate(line.text, line.start) if not each.isspace())

    def pieces(self, line: Line, min_gap: float) -> list[Line]:
        """Cut a line where its words are over `min_gap` apart, or where it goes back."""
        if line.start < 0 or " " not in line.text:
            return [line]
        pieces, start, end = [], line.start, line.start
        for word in _WORD.finditer(line.text):
            at = line.start + word.start()
            if end > start and abs(self.box(at)[0] - self.box(end - 1)[2]) > min_gap:
                pieces.append(self.part(line, start, end))
                start = at
            end = line.start + word.end()
        return [*pieces, self.part(line, start, end)]


def _lengthen(line: Line, rest: Line) -> None:
    """Append what PDFium took for a line of its own, as it may after a change of font or a raised mark."""
    between = rest.start - line.start - len(line.text)
    is_spaced = rest.left - line.right > MAX_LETTER_GAP * rest.size or rest.size != line.size
    line.size = line.size if len(line.text) > len(rest.text) else rest.size
    line.text += (" " * is_spaced).ljust(between, _NOTHING)[:between] + rest.text
    line.right, line.bottom, line.top = rest.right, min(line.bottom, rest.bottom), max(line.top, rest.top)


def finished(text: str) -> str:
    """Return text from the layer as it is stored, with each pair of surrogates as one character."""
    if not text.isascii() and _SURROGATE.search(text):
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    return (
        text.replace(_NOTHING, "").replace("\t", " ").replace(BROKEN, "-")
    )  # a tab would read as the end of a cell

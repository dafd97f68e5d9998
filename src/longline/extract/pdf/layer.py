"""The text layer of a page: its characters, and where they are."""

import ctypes
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import repeat

import pypdfium2 as pdfium
from pypdfium2 import raw

from longline.extract.pdf.lines import BROKEN, Box, Line

MAX_SLANT = 0.1  # of a right angle: text that is further from every axis is a stamp or a watermark

_LINE = re.compile(rf"\S[^\r\n{BROKEN}]*{BROKEN}?")
_WORD = re.compile(r"\S+")
_SURROGATE = re.compile("[\ud800-\udfff]")


class TextLayer:
    """Gives a page's lines. Each look at a character is a call into PDFium, so prose gets two for a line."""

    def __init__(self, page: pdfium.PdfPage, layer: pdfium.PdfTextPage) -> None:
        self._layer = layer.raw
        self._rect, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._sizes: dict[float, float] = {}  # of type, by the height of its characters
        self.text = self._characters()
        samples = (len(self.text) * eighth // 8 for eighth in (1, 3, 4, 5, 7))
        turns = Counter(round(self._angle(at)) % 4 for at in samples if self.text[at : at + 1].strip())
        self._turns = turns.most_common(1)[0][0] if turns else page.get_rotation() // 90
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

    def box(self, index: int) -> Box:
        """Return the room that a character takes, which is as high as its font's line."""
        rect = self._rect
        raw.FPDFText_GetLooseCharBox(self._layer, index, rect)
        return self.upright(rect.left, rect.bottom, rect.right, rect.top)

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
            size = self._sizes[key] = round(size if height / 4 < size < height * 4 else max(1, height), 1)
        return size

    def lines(self) -> list[Line]:
        """Return the lines that are on the page, in the order in which they are drawn."""
        left, bottom, right, top = self.page_box
        lines = (self.line(found.start(), found[0]) for found in _LINE.finditer(self.text))
        return [
            line
            for line in lines
            if line.right >= left and line.left <= right and line.top >= bottom and line.bottom <= top
        ]

    def line(self, start: int, text: str) -> Line:
        """Return the line for `text`, which stands at `start` and begins with no space."""
        text = text.rstrip()
        last = start + len(text) - 1
        left, bottom, right, top = self.box(start)
        last_left, last_bottom, last_right, last_top = self.box(last)
        size = self._size(start, top - bottom)
        if size != (last_size := self._size(last, last_top - last_bottom)):
            # One end is a bullet, an initial or a raised mark, so the middle decides.
            middle = start + len(text[: len(text) // 2 + 1].rstrip()) - 1
            box = self.box(middle)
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
        return line if end - start == len(line.text) else self.line(start, self.text[start:end])

    def glyphs(self, line: Line) -> Iterator[tuple[int, Box]]:
        """Yield the index and box of each of a line's characters, apart from spaces."""
        return ((at, self.box(at)) for at, each in enumerate(line.text, line.start) if not each.isspace())

    def pieces(self, line: Line, min_gap: float) -> list[Line]:
        """Cut a line where its words are over `min_gap` apart, or where it goes back."""
        if line.start < 0 or " " not in line.text:
            return [line]
        pieces, start, end = [], line.start, line.start
        for word in _WORD.finditer(self.text, line.start, line.start + len(line.text)):
            if end > start and abs(self.box(word.start()).left - self.box(end - 1).right) > min_gap:
                pieces.append(self.part(line, start, end))
                start = word.start()
            end = word.end()
        return [*pieces, self.part(line, start, end)]


def finished(text: str) -> str:
    """Return text from the layer as it is stored, with each pair of surrogates as one character."""
    if not text.isascii() and _SURROGATE.search(text):
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    return text.replace("\t", " ").replace(BROKEN, "-")  # a tab would read as the end of a cell

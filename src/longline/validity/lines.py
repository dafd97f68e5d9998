"""A document's text as lines and sentences, each both as written and folded, with the same offsets in both."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from longline.text.fold import fold
from longline.text.han import HAN, has_han

MAX_EVIDENCE = 200  # characters
MAX_SENTENCE = 4000  # characters: a longer run is cut, which bounds the work on each
MIN_WRAPPED_WIDTH = 40  # bytes of UTF-8: a shorter line was ended on purpose

MARKER = (
    r"(?:\(?(?:\d{1,4}|[一二三四五六七八九十百]{1,5})[.、)]|\(?(?:[a-z]|[ivx]{2,4})[.)](?= )|[-•·*]|\d{1,4} )"
)
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\xad\r]")
_SPACES = re.compile(r"[^\S\t\n]+")
_LAYOUT_SPACE = re.compile(
    rf" (?:(?<=[{HAN}] )(?![{HAN}A-Za-z])|(?<=[^{HAN}A-Za-z] )(?=[{HAN}])"
    rf"|(?<=[{HAN}] )(?<!\S. )|(?<=[》〕】），、：〔（《] )|(?=[《》〔〕【】（），、。]))"
)
_ENDS_LINE = re.compile(r"(?:[。;:.)》]|\d号|通知|\d{4})$")
_OPENS_LINE = re.compile(rf"{MARKER}|第.{{1,5}}[条章]|附件|[^:,]{{2,16}}:")
_GOES_ON = re.compile(r"同时|予以|废止|[(、,和及]|(?:is|are|shall|and) ")
_SENTENCE_END = re.compile(r"[。;!?]|\.(?<!\bno\.)(?<!\bnos\.)(?<!\b[a-z]\.)(?<!^\d\.)(?<!^\d\d\.)(?= \D)")


class Line(NamedTuple):
    """A line or a sentence. In a table's row, a tab ends each cell."""

    written: str
    folded: str

    def part(self, start: int, end: int | None = None) -> "Line":
        return Line(self.written[start:end], self.folded[start:end])

    def stripped(self) -> "Line":
        return self.part(len(self.folded) - len(self.folded.lstrip()), len(self.folded.rstrip()))

    def cells(self) -> list["Line"]:
        pairs = zip(self.written.split("\t"), self.folded.split("\t"), strict=True)
        return [Line(*pair).stripped() for pair in pairs]

    def quoted(self, at: int = 0) -> str:
        """Return the text as evidence. A long one is cut to the part around the offset `at`."""
        text = self.written
        if len(text) > MAX_EVIDENCE:
            start = max(0, min(at - MAX_EVIDENCE // 4, len(text) - MAX_EVIDENCE))
            end = start + MAX_EVIDENCE
            text = text[start:end]
            text = f"…{text[1:]}" if start else text
            text = f"{text[:-1]}…" if end < len(self.written) else text
        return " ".join(text.split())


class _EvenFold(dict[int, str]):
    """A table for `str.translate` that folds each character to exactly one."""

    def __missing__(self, code: int) -> str:
        folded = "-" if chr(code) in "‐‑–—―−" else fold(chr(code))
        self[code] = folded if len(folded) == 1 else chr(code)
        return self[code]


_EVEN_FOLD = _EvenFold()


def line_of(text: str) -> Line:
    """Return a text as one line, without the spaces that only lay Chinese out."""
    written = _SPACES.sub(" ", _INVISIBLE.sub("", text).replace("\n", " ")).strip(" ")
    if " " in written and has_han(written):
        written = _LAYOUT_SPACE.sub("", written)
    return Line(written, written.translate(_EVEN_FOLD))


def lines_of(text: str) -> list[Line]:
    """Return a text's paragraphs, rows and lines, with the lines that were only wrapped joined again."""
    lines = []
    for block in text.split("\n\n"):
        pieces = [line for piece in block.split("\n") if (line := line_of(piece)).folded]
        # A row's line breaks lie inside its cells, unless each line is a row.
        is_row = "\t" in block and not all("\t" in piece.folded for piece in pieces)
        start = 0
        for end, piece in enumerate(pieces, 1):
            if end == len(pieces) or not (is_row or _is_wrapped(piece, pieces[end])):
                lines.append(_joined(pieces[start:end]))
                start = end
    return lines


def _is_wrapped(line: Line, following: Line) -> bool:
    if len(line.folded.encode(errors="replace")) < MIN_WRAPPED_WIDTH or "\t" in line.folded:
        return False
    if _GOES_ON.match(following.folded) and not re.match(MARKER, following.folded):
        return True
    return not (_ENDS_LINE.search(line.folded[-4:]) or _OPENS_LINE.match(following.folded))


def _joined(pieces: list[Line]) -> Line:
    gap = "" if any(has_han(piece.folded) for piece in pieces) else " "
    return Line(*(gap.join(texts) for texts in zip(*pieces, strict=True)))


def sentences_of(line: Line) -> Iterator[Line]:
    """Yield a line's sentences, each with its closing mark. A row stays whole."""
    ends = [] if "\t" in line.folded else [found.end() for found in _SENTENCE_END.finditer(line.folded)]
    for start, end in zip([0, *ends], [*ends, len(line.folded)], strict=True):
        if (sentence := line.part(start, min(end, start + MAX_SENTENCE)).stripped()).folded:
            yield sentence

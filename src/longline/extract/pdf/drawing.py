"""What a page draws beside its text: the straight lines that may rule a table, and pictures."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from longline.extract.pdf.lines import Box

MAX_RULE_WIDTH = 3.5  # points: a thicker stroke or bar is no rule
MAX_PATHS = 30_000  # on a page with more, which is a map or a plan, no rules are looked for
MAX_SEGMENTS = 60_000  # likewise
MAX_NESTING = 4  # of forms, which are groups of objects

Point = tuple[float, float]

_UNMOVED = pdfium.PdfMatrix()


class Drawing:
    """The paths and pictures of a page, each with the matrix of the forms that it is in."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.paths: list[tuple[Any, pdfium.PdfMatrix]] = []
        self.pictures: list[Box] = []
        count = raw.FPDFPage_CountObjects(page.raw)
        self._gather(map(raw.FPDFPage_GetObject, repeat(page.raw), range(count)), _UNMOVED, 0)

    def _gather(self, objects: Iterator[Any], matrix: pdfium.PdfMatrix, depth: int) -> None:
        type_of = raw.FPDFPageObj_GetType
        for each in objects:
            if (kind := type_of(each)) == raw.FPDF_PAGEOBJ_TEXT:
                continue
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self.paths.append((each, matrix))
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(_bounds(each, matrix))
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < MAX_NESTING:
                inner = map(raw.FPDFFormObj_GetObject, repeat(each), range(raw.FPDFFormObj_CountObjects(each)))
                self._gather(inner, _matrix(each).multiply(matrix), depth + 1)

    def rules(self) -> list[Box]:
        """Return the level and upright lines, whether they are strokes or thin bars."""
        rules: list[Box] = []
        segments, is_filled, is_stroked = 0, ctypes.c_int(), ctypes.c_int()
        for path, matrix in self.paths if len(self.paths) <= MAX_PATHS else ():
            if _is_thin(bounds := _bounds(path, matrix)):
                rules.append(bounds)
                continue
            if (segments := segments + (count := raw.FPDFPath_CountSegments(path))) > MAX_SEGMENTS:
                return []
            raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
            if is_stroked.value or count > 5:  # else it is one rectangle of shading
                for points in _outlines(path, count, _matrix(path).multiply(matrix)):
                    sides = map(_around, pairwise(points)) if is_stroked.value else [_around(tuple(points))]
                    rules += filter(_is_thin, sides)
        return rules


def _is_thin(box: Box) -> bool:
    return min(box.right - box.left, box.top - box.bottom) <= MAX_RULE_WIDTH


def _around(points: tuple[Point, ...]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _matrix(item: Any) -> pdfium.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
    return pdfium.PdfMatrix.from_raw(matrix)


def _bounds(item: Any, matrix: pdfium.PdfMatrix) -> Box:
    left, bottom, right, top = ctypes.c_float(), ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
    box = Box(left.value, bottom.value, right.value, top.value)
    return box if matrix is _UNMOVED else Box(*matrix.on_rect(*box))


def _outlines(path: Any, count: int, matrix: pdfium.PdfMatrix) -> Iterator[list[Point]]:
    """Yield the corners of each run of straight segments in a path."""
    points: list[Point] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for number in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, number)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            if len(points) > 1:
                yield points
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
    if len(points) > 1:
        yield points

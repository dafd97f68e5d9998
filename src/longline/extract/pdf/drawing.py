"""What a page draws beside its text: the straight lines that may rule a table, and pictures."""

import ctypes
import math
from collections.abc import Iterator
from itertools import pairwise, repeat, takewhile
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from longline.extract.pdf.lines import Box

MAX_RULE_WIDTH = 3.5  # points: a thicker stroke or bar is no rule
MAX_DRIFT = 1.0  # points, between the ends of a level or upright stroke
MIN_FRAME_SIDE = 12.0  # points: a smaller shape is a mark or a letter
MAX_PATHS = 30_000  # on a page with more, which is a map or a plan, no rules are looked for
MAX_SEGMENTS = 30_000  # likewise
MIN_OUTLINED_SEGMENTS = 2000
SAMPLED_SEGMENTS = 6  # more than a rectangle has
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
                inner = map(
                    raw.FPDFFormObj_GetObject, repeat(each), range(raw.FPDFFormObj_CountObjects(each))
                )
                self._gather(inner, _matrix(each).multiply(matrix), depth + 1)

    def has_many_shapes(self) -> bool:
        """Return whether the paths are as intricate as text whose letters are drawn as outlines."""
        counts = (raw.FPDFPath_CountSegments(path) for path, _ in self.paths[:MAX_PATHS])
        return bool(sum(count for count in counts if count >= SAMPLED_SEGMENTS) >= MIN_OUTLINED_SEGMENTS)

    def rules(self) -> list[Box]:
        """Return the level and upright lines, whether they are strokes or thin bars."""
        rules: list[Box] = []
        segments, is_filled, is_stroked = 0, ctypes.c_int(), ctypes.c_int()
        for path, matrix in self.paths if len(self.paths) <= MAX_PATHS else ():
            left, bottom, right, top = bounds = _bounds(path, matrix)
            if _is_thin(bounds):
                rules.append(bounds)
                continue
            if max(right - left, top - bottom) < MIN_FRAME_SIDE:
                continue
            count = raw.FPDFPath_CountSegments(path)
            if count >= SAMPLED_SEGMENTS and not _begins_straight(path):
                continue
            if (segments := segments + count) > MAX_SEGMENTS:
                return []
            raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
            if is_stroked.value or count >= SAMPLED_SEGMENTS:  # else it is one rectangle of shading
                for points in _outlines(path, count, _matrix(path).multiply(matrix)):
                    sides = map(_around, pairwise(points)) if is_stroked.value else [_around(tuple(points))]
                    own = list(takewhile(_is_straight if is_stroked.value else _is_thin, sides))
                    rules += own if len(own) == len(points) - 1 or not is_stroked.value else ()
        return rules


def _is_thin(box: Box) -> bool:
    return min(box.right - box.left, box.top - box.bottom) <= MAX_RULE_WIDTH


def _is_straight(side: Box) -> bool:
    """Return whether a stroke is level or upright. A run with any other stroke is a curve of a chart."""
    return min(side.right - side.left, side.top - side.bottom) <= MAX_DRIFT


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


def _begins_straight(path: Any) -> bool:
    """Return whether a path's first segments are level, upright or a rounded corner, unlike a chart's curve."""
    outlines = _outlines(path, SAMPLED_SEGMENTS, _UNMOVED)
    sides = [side for points in outlines for side in pairwise(points)]
    return bool(sides) and all(
        math.isclose(a[0], b[0], rel_tol=1e-4) or math.isclose(a[1], b[1], rel_tol=1e-4) for a, b in sides
    )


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

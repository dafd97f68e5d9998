"""The runs of text in an OFD text object, and where they stand on the page."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple
from xml.etree.ElementTree import Element

FIRST_WIDE = "\u2e80"  # from here on, characters are as wide as they are high
NARROW_WIDTH = 0.55  # of the font's size, as are the next two
MAX_WIDTH = 1.05
SPACED_ADVANCE = 1.5  # a longer step from one letter or digit to the next shows a space

_ESCAPE = re.compile(r"\\(00[0-2][0-9A-Fa-f])")


class Matrix(NamedTuple):
    """An affine transform, in the order of a CTM attribute."""

    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    def within(self, graphic: Element) -> "Matrix":
        """Return the transform for what is inside a graphic, which has its own origin and may have a CTM."""
        x, y, *_ = boundary_of(graphic)
        own = numbers(ctm) if (ctm := graphic.get("CTM")) else IDENTITY
        a, b, c, d, e, f = own if len(own) == len(self) else IDENTITY
        return Matrix(
            self.a * a + self.c * b,
            self.b * a + self.d * b,
            self.a * c + self.c * d,
            self.b * c + self.d * d,
            *self.applied(x + e, y + f),
        )

    def applied(self, x: float, y: float) -> tuple[float, float]:
        return self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f


IDENTITY = Matrix()


@dataclass(slots=True)
class Run:
    """A piece of text. Its position is measured on the page turned so that the text runs to the right."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int


def numbers(text: str) -> list[float]:
    """Return the numbers in an attribute, or none if it is malformed."""
    try:
        values = list(map(float, text.replace(",", " ").split()))
    except ValueError:
        return []
    return values if math.isfinite(sum(values)) else []


def boundary_of(graphic: Element) -> list[float]:
    return [*numbers(graphic.get("Boundary", "")), 0, 0, 0, 0][:4]


def runs_in(graphic: Element, outer: Matrix) -> Iterator[Run]:
    matrix = outer.within(graphic)
    left, top, width, height = boundary_of(graphic)
    size = _number(graphic, "Size", height) or 1
    stretch = math.hypot(matrix.a, matrix.b)
    if not 0 < stretch < math.inf:
        return
    cos, sin = matrix.a / stretch, matrix.b / stretch
    angle = round(math.degrees(math.atan2(sin, cos)))
    shown_size = size * math.hypot(matrix.c, matrix.d)
    box_right = outer.applied(left + width, top)[0]
    x = y = 0.0
    for code in graphic:
        if not (code.tag.endswith("TextCode") and (text := code.text)):
            continue
        if "\\" in text:
            text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
        x, y = _number(code, "X", x), _number(code, "Y", y)
        page_x, page_y = matrix.applied(x, y)
        start = last = page_x * cos + page_y * sin
        if len(text) > 1:
            steps = _steps(code, text, size)
            last += max(accumulate(steps, initial=0)) * stretch
            text = _spaced(text, steps, size) if max(steps) > SPACED_ADVANCE * size else text
        # The box gives the last glyph's width, unless it is a roomy one, such as a form's field.
        is_tight = not angle and last < box_right <= last + MAX_WIDTH * size * stretch
        right = box_right if is_tight else last + _width(text[-1]) * size * stretch
        yield Run(text, start, right, page_y * cos - page_x * sin, shown_size, angle)


def _number(element: Element, name: str, default: float) -> float:
    try:
        number = float(element.get(name, default))
    except ValueError:
        return default
    return number if math.isfinite(number) else default


def _width(character: str) -> float:
    return 1 if character >= FIRST_WIDE else NARROW_WIDTH


def _steps(code: Element, text: str, size: float) -> list[float]:
    """Return how far right each glyph is from the one before. In DeltaX, "g 3 5" stands for "5 5 5"."""
    count = len(text) - 1
    first, *groups = map(numbers, code.get("DeltaX", "").split("g"))
    steps = first
    for group in groups:
        if len(group) > 1:
            steps += group[1:2] * int(max(0, min(group[0], count - len(steps)))) + group[2:]
    if not steps and code.get("DeltaY"):
        return [0] * count
    return steps[:count] + [_width(character) * size for character in text[len(steps) : count]]


def _spaced(text: str, steps: list[float], size: float) -> str:
    """Add the spaces that only a long step shows. Chinese labels are spread out without being split."""
    if min(steps) > SPACED_ADVANCE * size:
        return text
    return text[0] + "".join(
        f" {after}" if step > SPACED_ADVANCE * size and max(before, after) < FIRST_WIDE else after
        for before, after, step in zip(text, text[1:], steps, strict=False)
    )

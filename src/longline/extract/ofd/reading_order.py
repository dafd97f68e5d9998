"""The lines and paragraphs of an OFD page, inferred from where its runs stand.

Programs place text in runs as short as one character, so only positions show the breaks.
"""

from collections.abc import Iterable
from dataclasses import replace

from longline.extract.ofd.runs import FIRST_WIDE, Run

# Distances are multiples of the font's size.
LINE_TOLERANCE = 0.55  # text that moves up or down by less is on the same line
WORD_GAP = 0.18  # a wider gap is a space
WIDE_WORD_GAP = 1.0  # the same, beside a Chinese character
CELL_GAP = 2.5  # a wider gap ends a table cell
STACK_STEP = 1.6  # Chinese characters that are closer under each other are written downwards
SIZE_CHANGE = 1.2  # lines whose sizes differ by more are not of one paragraph

_SENTENCE_ENDS = tuple("。！？.!?")


def paragraphs_of(own: list[Run], template: list[Run]) -> list[str]:
    """Return a page's paragraphs.

    They keep the order of drawing, which follows columns. A form, whose template has labels on the lines of
    the page's values, is read line by line.
    """
    phrases, labels = _phrases(own), _phrases(template)
    if _share_lines(phrases, labels):
        lines = _lines_by_position(labels + phrases)
    else:
        top = min((each.baseline for each in phrases), default=0)
        lines = [
            *_lines_by_position([each for each in labels if each.baseline < top]),
            *_lines_as_drawn(phrases),
            *_lines_by_position([each for each in labels if each.baseline >= top]),
        ]
    paragraphs: list[list[str]] = []
    above = None
    for line in lines:
        if above is None or _ends_paragraph(above, line[0]):
            paragraphs.append([])
        gaps = ["", *map(_separator, line, line[1:])]
        paragraphs[-1].append("".join(gap + each.text for gap, each in zip(gaps, line, strict=True)).strip())
        above = line[-1]
    return ["\n".join(each) for each in paragraphs]


def _phrases(runs: Iterable[Run]) -> list[Run]:
    """Join runs that were drawn one after another with no gap, leaving out those drawn twice to look bold."""
    groups: list[list[Run]] = []
    last = None
    for run in runs:
        if last and run.text == last.text and _distance(last, run) < 0.1 * run.size:
            continue
        if last and _continues(groups[-1], run):
            groups[-1].append(run)
        else:
            groups.append([run])
        last = run
    return [phrase for phrase in map(_joined, groups) if phrase.text.strip()]


def _joined(runs: list[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    return replace(runs[0], text="".join(run.text for run in runs), right=runs[-1].right)


def _continues(group: list[Run], run: Run) -> bool:
    last = group[-1]
    if _is_on_line(last, run):
        return run.left >= last.left and not _separator(last, run)
    return _is_stacked(last, run) and (len(group) == 1 or _is_stacked(group[-2], last))


def _distance(one: Run, other: Run) -> float:
    return abs(one.left - other.left) + abs(one.baseline - other.baseline)


def _is_stacked(above: Run, below: Run) -> bool:
    return (
        abs(above.left - below.left) < WORD_GAP * above.size
        and 0 < below.baseline - above.baseline < STACK_STEP * above.size
        and len(above.text) == len(below.text) == 1
        and min(above.text, below.text) >= FIRST_WIDE
    )


def _is_on_line(one: Run, other: Run) -> bool:
    tolerance = LINE_TOLERANCE * max(one.size, other.size)
    return one.angle == other.angle and abs(one.baseline - other.baseline) <= tolerance


def _separator(before: Run, after: Run) -> str:
    size, gap = max(before.size, after.size), after.left - before.right
    if abs(gap) > CELL_GAP * size:
        return "\t"
    is_wide = max(before.text[-1], after.text[0]) >= FIRST_WIDE
    is_mark = (
        after.text[0].isdigit() and before.baseline - after.baseline > after.size / 4 and after.size < size
    )
    return " " if is_mark or gap > (WIDE_WORD_GAP if is_wide else WORD_GAP) * size else ""


def _share_lines(phrases: list[Run], labels: list[Run]) -> bool:
    """Return whether a label stands beside or between the page's own lines, and so is no header or footer."""
    if not phrases:
        return False
    top, bottom = min(each.baseline for each in phrases), max(each.baseline for each in phrases)
    return any(top - each.size <= each.baseline <= bottom + each.size for each in labels if not each.angle)


def _lines_as_drawn(phrases: list[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = []
    for phrase in phrases:
        if lines and _is_on_line(lines[-1][0], phrase):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda each: each.left) for line in lines]


def _lines_by_position(phrases: list[Run]) -> list[list[Run]]:
    return _lines_as_drawn(sorted(phrases, key=lambda each: (abs(each.angle), each.baseline)))


def _ends_paragraph(above: Run, below: Run) -> bool:
    smaller, larger = sorted((above.size, below.size))
    return above.text.rstrip().endswith(_SENTENCE_ENDS) or larger > SIZE_CHANGE * smaller

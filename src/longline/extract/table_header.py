"""The search for a table's header among rows that may begin with titles and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from longline.text.fold import fold

Row = Sequence[str]

MAX_LINES_ABOVE = 40  # a header is looked for no further down
SAMPLE_ROWS = 12  # under a row, which show what its columns hold

_DIGIT = re.compile(r"\d")
_FIGURE = re.compile(r"[\W\d]*\d[\W\d年月日]*")
_PERIOD = re.compile(
    r"(?:19|20)\d\d年?|(?:(?:19|20)\d\d年)?\d\d?月份?|[QH][1-4]|\d\d ?(?:['’′]|ft|GP|HQ|英?尺)"
)
_LABEL = re.compile(r"[^\d:：]{1,24}(?:：|:(?!//))")
_COLUMN_NAME = re.compile(
    r"_?id|key|no\.?|name|title|type|text|status|remarks?|description|序号|编号|标题|名称|姓名|船名|类型|状态|备注|项目|内容",
    re.IGNORECASE,
)


class Header(NamedTuple):
    """The rows that name a table's columns. Those before them are titles and notes."""

    start: int
    end: int


def filled(row: Row) -> int:
    return len(row) - row.count("")


def is_note(row: Row) -> bool:
    """Return whether a row is made of labels and their values, such as "单位：万元" or "Date:" and a date."""
    is_value, has_value = False, False
    for cell in filter(None, row):
        label = _LABEL.match(cell)
        if not (label or is_value):
            return False
        is_value = label is not None and label.end() == len(cell)
        has_value |= not is_value
    return has_value


def has_figures(row: Row) -> bool:
    """Return whether a row holds a number or a date that is not the kind to name a column, as a year is."""
    return any(_FIGURE.fullmatch(cell) and not _PERIOD.fullmatch(cell) for cell in row)


def header_evidence(rows: Sequence[Row], at: int) -> int:
    """Return more than 0 if a row differs from those under it as a header does, and less if it is like them."""
    below = [row for row in rows[at + 1 : at + 1 + SAMPLE_ROWS] if row != rows[at]]
    evidence = 0
    for column, cell in enumerate(rows[at]):
        if not cell:
            continue
        under = [row[column] for row in below if column < len(row) and row[column]]
        if _COLUMN_NAME.fullmatch(cell):
            evidence += 1
        elif cell in under:
            evidence -= 1
        elif _PERIOD.fullmatch(cell):
            evidence += -1 if any(map(_PERIOD.fullmatch, under)) else bool(under)
        elif _FIGURE.fullmatch(cell):
            evidence -= 2
        elif 2 * sum(1 for each in under if _DIGIT.search(each)) > len(under):
            if not _DIGIT.search(cell) or all(map(_FIGURE.fullmatch, under)):
                evidence += 1
            elif _DIGIT.sub("", cell) in (_DIGIT.sub("", each) for each in under):
                evidence -= 1
    return evidence


def find_header(rows: Sequence[Row]) -> Header:
    """Return where the header is among rows that are not blank. With no better one, it is the first full row."""
    counts = list(map(filled, rows))
    widths = Counter(count for count in counts if count > 1)
    if not widths:
        return Header(0, 1)
    usual = max(widths, key=lambda count: (widths[count], count))
    wide = [at for at, count in enumerate(counts) if count > 1]
    if wide[0] and _is_cornerless(rows, wide[0] - 1, len(wide)):
        return Header(wide[0] - 1, wide[0])
    for number, at in enumerate(wide[:MAX_LINES_ABOVE]):
        later = wide[number + 1 : number + MAX_LINES_ABOVE]
        fuller = next((each for each in later if counts[each] > counts[at] and not is_note(rows[each])), None)
        if is_note(rows[at]) and any(not is_note(rows[each]) for each in later):
            continue
        if fuller is None and counts[at] == 2 and later:  # as "Printed on" and a date, above two columns
            fuller = later[0]
        if fuller is None or not _is_above_header(rows, at, fuller, counts[at] < usual):
            return Header(at, at + 1 + _is_divided(rows, at))
    start = next(at for at in wide if counts[at] >= usual)
    return Header(start, start + 1)


def _is_cornerless(rows: Sequence[Row], at: int, full_rows: int) -> bool:
    """Return whether one cell is the header of a table of two columns, of which only one has a name."""
    is_of_two = len(rows[at]) == 2 and not rows[at][0] and len(rows[at + 1]) == 2
    return is_of_two and full_rows > 1 and header_evidence(rows, at + 1) < 0


def _is_divided(rows: Sequence[Row], at: int) -> bool:
    """Return whether the next row divides some of a header's names, as 进口 and 出口 divide 吞吐量."""
    if at + 2 >= len(rows) or has_figures(rows[at + 1]) or filled(rows[at + 1]) < 2:
        return False
    pairs = {(bool(upper), bool(lower)) for upper, lower in zip(rows[at], rows[at + 1], strict=False)}
    return {(True, False), (False, True), (True, True)} <= pairs and header_evidence(rows, at + 1) > 0


def _is_above_header(rows: Sequence[Row], at: int, fuller: int, is_short: bool) -> bool:
    """Return whether a row is a line above the header, and not a header that leaves some names blank."""
    row, own, rival = rows[at], header_evidence(rows, at), header_evidence(rows, fuller)
    if not is_short:
        return rival > max(own, 0) and (has_figures(row) or filled(row) < filled(rows[fuller]))
    if has_figures(row) and (own < 0 or not has_figures(rows[fuller])):
        return True
    if rival and (rival > 0 or has_figures(rows[fuller]) or 2 * filled(row) >= filled(rows[fuller])):
        return rival > 0
    last = max(column for column, cell in enumerate(rows[fuller]) if cell)
    is_spread = any(row[last:]) and 2 * filled(row) >= filled(rows[fuller])
    return not (
        is_spread or 3 * filled(row) > 2 * filled(rows[fuller]) or any(map(_COLUMN_NAME.fullmatch, row))
    )


def column_names(header: Sequence[Row], width: int) -> list[str]:
    """Return a different name for each column. A blank one is named by its position, and a repeat is numbered."""
    upper, lower = ([*row, *[""] * (width - len(row))] for row in (header[0], header[-1]))
    written, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or (group if below else "")
        written.append(" ".join(dict.fromkeys(filter(None, (group, below)))))
    reserved, taken, numbers, names = set(map(fold, written)), set(), Counter[str](), []
    for position, own in enumerate(written, 1):
        name = stem = own or f"column {position}"
        while fold(name) in taken or (name != own and fold(name) in reserved):
            numbers[fold(stem)] += 1
            name = f"{stem} {numbers[fold(stem)] + 1}"
        taken.add(fold(name))
        names.append(name)
    return names

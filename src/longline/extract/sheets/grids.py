"""The reading of a sheet's values with calamine, which knows nothing of how they are shown."""

from collections.abc import Callable, Iterable
from typing import Any

from python_calamine import CalamineWorkbook

from longline.extract.sheets.sheet import Sheet
from longline.extract.sheets.values import plain
from longline.structure import Merge

FormattedCell = tuple[int, int, Callable[[Any], str]]  # a row, a column, and what shows the value there


def read_grid(
    book: CalamineWorkbook, name: str, formatted: Iterable[FormattedCell], merges: list[Merge]
) -> Sheet:
    """Return a sheet whose formatted cells are as shown."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    top, left = sheet.start or (0, 0)
    values: list[list[Any]] = sheet.to_python()
    height, width = len(values), sheet.width
    for row, column, show in formatted:
        if 0 <= (row := row - top) < height and 0 <= (column := column - left) < width:
            line = values[row]
            line[column] = show(line[column])
    rows = [
        [
            " ".join(value.split())
            if type(value) is str
            else f"{value:.15g}"
            if type(value) is float
            else plain(value)
            for value in line
        ]
        if line.count("") < width
        else []
        for line in values
    ]
    return Sheet(
        name, rows, [each._replace(row=each.row - top, column=each.column - left) for each in merges]
    )

"""CSV that Excel opens as it was meant: in UTF-8, with no cell run as a formula."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable
from typing import IO

EXCEL_CELL_LENGTH = 32_767  # in UTF-16 units; Excel spills a longer cell into the next rows

CellValue = str | float | None

# A plain negative number is no formula, and has to stay a number.
_FORMULA = re.compile(r"(?!-\d[\d,]*(?:\.\d+)?%?\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def csv_writer(output: IO[bytes]) -> Callable[[Iterable[CellValue]], object]:
    """Begin a CSV file, and return the function that writes a row to it."""
    output.write(codecs.BOM_UTF8)  # or Excel reads it in the system's code page
    writer = csv.writer(codecs.getwriter("utf-8")(output))
    return lambda row: writer.writerow(map(_cell, row))


def _cell(value: CellValue) -> str:
    """Return a value as a cell that Excel can hold, and will not run as a formula."""
    if isinstance(value, int | float):
        return f"{value:.15g}"
    text = (value or "").replace("\0", "")
    text = f"'{text}" if _FORMULA.match(text) else text
    if 2 * len(text) <= EXCEL_CELL_LENGTH:
        return text
    return text.encode("utf-16-le")[: 2 * EXCEL_CELL_LENGTH].decode("utf-16-le", errors="ignore")

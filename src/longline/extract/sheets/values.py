"""The text of cells, as their formats show them."""

from collections.abc import Callable
from datetime import date, time, timedelta
from typing import Any

from longline.extract.sheets.date_formats import days_of, in_iso_form
from longline.extract.sheets.number_formats import general, shows_dates, writer_of

MAX_REMEMBERED = 10_000  # values of one format, whose texts are used again


def one_line(text: str) -> str:
    return " ".join(text.split())


def plain(value: object) -> str:
    """Return the text of a value that has no format: on one line, without float noise or a time of midnight."""
    if isinstance(value, str):
        return " ".join(value.split())
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value).upper() if isinstance(value, bool) else str(value).removesuffix(" 00:00:00")


class Display:
    """Shows one workbook's values, and collects the stored values that it shows in another way.

    A cell that shows 1,235 or 03-05 is thus still found by 1234.567 or 2024-03-05.
    """

    def __init__(self) -> None:
        self.is_from_1904 = False
        self.stored: dict[str, None] = {}
        self._shows: dict[str, Callable[[Any], str]] = {"": plain, "General": plain, "@": plain}

    def by(self, code: str) -> Callable[[Any], str]:
        """Return the function that shows a value by a format code."""
        if code not in self._shows:
            self._shows[code] = self._show_by(code)
        return self._shows[code]

    def _show_by(self, code: str) -> Callable[[Any], str]:
        write, is_dated = writer_of(code, self.is_from_1904), shows_dates(code)
        known: dict[object, str] = {}

        def show(value: Any) -> str:
            if (shown := known.get(value)) is not None and not isinstance(value, bool):
                return shown
            if type(value) in (float, int):
                number = value
            elif isinstance(value, date | time | timedelta):
                number = days_of(value, self.is_from_1904)
            else:
                return plain(value)
            try:
                shown = write(number).strip()
                if not is_dated:
                    stored = general(number)
                else:
                    stored = (
                        in_iso_form(number, self.is_from_1904) if number >= 1 and "[h" not in code else shown
                    )
            except (ArithmeticError, ValueError):  # as for a day after 9999, which Excel shows as ####
                return plain(value)
            if stored != shown:
                self.stored[stored] = None
            if len(known) < MAX_REMEMBERED:
                known[value] = shown
            return shown

        return show

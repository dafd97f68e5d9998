"""Prints for the commands. Results go to standard output; progress and errors go to standard error."""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Iterable
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

# Markup is off and control characters are blanked, so crawled text cannot steer the terminal.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def choose_encodings() -> None:
    """Set the output up so that it loses no Chinese, unless the user has chosen an encoding that lacks it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Then what it lacks shows as ?, and the command goes on.
            stream.reconfigure(encoding="utf-8" if _needs_utf8(stream) else None, errors="replace")


def _needs_utf8(stream: io.TextIOWrapper) -> bool:
    """Tell whether to pass over the code page in which Windows writes all but a console.

    A pipe keeps one that has Chinese, since PowerShell, `more` and `findstr` read by it.
    """
    is_default = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    has_chinese = bool("汉".encode(stream.encoding, "ignore"))
    return is_default and (stream.seekable() or not has_chinese)


def plain(text: object, style: str = "") -> Text:
    """Return text that is safe to print, with its control characters blanked."""
    return Text(_CONTROL.sub(" ", str(text)), style)


def fail(message: object) -> None:
    """Print an error line. The caller sets the exit status."""
    err.print(Text.assemble(("error: ", "bold red"), plain(message)))


def print_json(value: Any) -> None:
    """Print a value as JSON. It may hold dataclasses and dates."""
    # Escapes mean the same in any encoding; bare Chinese is only safe where the receiver expects UTF-8.
    is_utf8 = codecs.lookup(sys.stdout.encoding).name == "utf-8"
    print(json.dumps(value, ensure_ascii=not is_utf8, indent=2, default=_to_json))


def _to_json(value: Any) -> Any:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value.isoformat()


def table(headers: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    """Return a table without borders, in which whole numbers are grouped and aligned to the right."""
    cells = [list(row) for row in rows]
    names = list(headers)
    result = Table(box=None, header_style="dim", show_header=any(names), padding=(0, 0, 0, 2))
    for at, name in enumerate(names):
        is_numeric = any(isinstance(row[at], int) for row in cells)
        result.add_column(name, justify="right" if is_numeric else "left", overflow="fold")
    for row in cells:
        result.add_row(*(plain(f"{cell:,}" if isinstance(cell, int) else cell) for cell in row))
    return result


def local_time(moment: datetime | None) -> str:
    """Format a moment in the local time zone, or return "never" for None."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else "never"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 page" or "2,000 pages"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

"""The parsers of plain text, JSON, Markdown and delimited tables."""

import json
import re
from contextlib import suppress

from longline.extract.assembly import ParsedFile, Properties
from longline.extract.sheets.layout import elements_on
from longline.extract.sheets.sheet import Sheet
from longline.extract.sheets.values import one_line
from longline.extract.tables import read_table
from longline.structure import Heading, Paragraph

# YAML's stands between dashes, and TOML's between plus signs.
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\s*\n(.*?)\n\1[ \t\r]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"^(\w+)[ \t]*[:=][ \t]*(.*)$", re.MULTILINE)


def read_plain(text: str) -> ParsedFile:
    return ParsedFile("text", elements=[Paragraph(text)])


def read_json(text: str) -> ParsedFile:
    """Parse JSON as plain text, decoding the escapes in its strings so that a search can find them."""
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), ensure_ascii=False, indent=1).replace("\\n", "\n")
    return read_plain(text)


def read_delimited(text: str, kind: str) -> ParsedFile:
    rows: list[list[str]] = []
    last = 0
    for line, cells in read_table(text)[0]:
        if line > last + 1 and line > last + 1 + "".join(cells).count("\n"):
            rows.append([])
        rows.append(list(map(one_line, cells)))
        last = line
    return ParsedFile(kind, elements=list(elements_on(Sheet("", rows))))


def read_markdown(text: str) -> ParsedFile:
    """Parse Markdown, taking its properties from the front matter or its first heading."""
    from markdown_it import MarkdownIt

    from longline.extract.html_structure import elements_in

    front = _FRONT_MATTER.match(text)
    entries: dict[str, str] = {}
    for key, value in _ENTRY.findall(front[2] if front else ""):
        entries.setdefault(key.lower(), ", ".join(_values(value.strip())))
    elements = elements_in(MarkdownIt().enable("table").render(text[front.end() if front else 0 :]))
    opening = elements[0].text if elements and isinstance(elements[0], Heading) else ""
    properties = Properties(
        entries.get("title") or opening,
        entries.get("author") or entries.get("authors", ""),
        entries.get("date", ""),
        entries.get("description", ""),
        entries.get("keywords") or entries.get("tags", ""),
    )
    return ParsedFile("markdown", properties, elements)


def _values(written: str) -> list[str]:
    """Return the texts that an entry of front matter holds: one, or those of a list in brackets."""
    items = written[1:-1].split(",") if written.startswith("[") and written.endswith("]") else [written]
    return [each.strip().strip("\"'") for each in items]

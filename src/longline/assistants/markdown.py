"""A document's text as Markdown, from which a model can tell its headings, tables and pages."""

from collections.abc import Iterable

from longline.structure import Element, Heading, ListItem, Place, Table

MAX_HEADING_LEVEL = 6
MAX_FILLED_LENGTH = 20_000  # characters that filling in one table's merged and missing cells may add


def as_markdown(elements: Iterable[Element], place_kind: str) -> str:
    """Return the elements as blocks of Markdown. `place_kind` is the word for a `Place`: page or sheet."""
    return "\n\n".join(_block(each, place_kind) for each in elements)


def _block(element: Element, place_kind: str) -> str:
    match element:
        case Heading(text, level):
            return f"{'#' * min(level, MAX_HEADING_LEVEL)} {text}"
        case ListItem(text, number, depth):
            return f"{'  ' * min(depth, MAX_HEADING_LEVEL)}{number or '-'} {text}"
        case Place(name):
            return f"[{place_kind} {name}]"
        case Table():
            return _table(element)
    return element.text


def _table(table: Table) -> str:
    """Return a table in which each row can be read alone, since a merged cell's text is repeated."""
    cells = len(table.rows) * max(map(len, table.rows), default=0)
    repeated = sum(len(table.rows[top][left]) * rows * columns for top, left, rows, columns in table.merges)
    rows = table.grid() if cells - sum(map(len, table.rows)) + repeated <= MAX_FILLED_LENGTH else table.rows
    if headers := table.headers():
        rows = [headers, ["---"] * len(headers), *rows[table.header_rows :]]
    lines = (f"| {' | '.join(map(_cell, row))} |" for row in rows)
    return "\n".join([table.caption, "", *lines] if table.caption else lines)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")

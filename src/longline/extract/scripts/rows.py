"""The headline and the date of a list's row, whether it is an element or an object in a script."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from longline.extract.links import MAX_ROW_LENGTH
from longline.extract.scripts.addresses import is_address
from longline.extract.scripts.values import HOLE, Value, as_text, field
from longline.model import Link
from longline.text.dates import find_date

MAX_CLICKED_TEXT = 1000  # characters read, since a clickable element may hold a whole page
MAX_CLICKED_NODES = 100  # likewise
MAX_ROW_DEPTH = 3  # elements between a control and its row
MAX_DATE_TRIMMINGS = 12  # characters beside a date in its cell, such as brackets or a time of day

_URL_KEY = re.compile(r"\w*(?:url|href|link)", re.IGNORECASE)
_TITLE_KEY = re.compile(r"\w*title|name|subject|headline", re.IGNORECASE)
_DATE_KEY = re.compile(r"\w*(?:date|time)\w*|day|published", re.IGNORECASE)


def label_and_day(node: LexborNode) -> tuple[str, int | None]:
    """Return an element's label, which for a row is its longest cell, and the date of its row."""
    cells = _cells(node)
    undated = [cell for cell in cells if not _day(cell)]
    label = " ".join(cells) if node.tag == "a" and undated == cells else max(undated, key=len, default="")
    names = (node.attributes.get(name) for name in ("title", "aria-label", "value"))
    row: LexborNode | None = node
    for _ in range(MAX_ROW_DEPTH):
        if row and row.tag not in ("li", "tr", "dl"):
            row = row.parent
    if row and row is not node and row.tag in ("li", "tr", "dl"):
        cells = _cells(row)
    day = next(filter(None, map(_day, cells)), None) if sum(map(len, cells)) <= MAX_ROW_LENGTH else None
    return (label or next(filter(None, names), "")).replace(HOLE, ""), day


def _cells(node: LexborNode) -> list[str]:
    nodes = islice(node.traverse(include_text=True), MAX_CLICKED_NODES)
    texts = ((each.text_content or "")[:MAX_CLICKED_TEXT] for each in nodes if each.is_text_node)
    return [cell for text in texts if (cell := " ".join(text.split()))]


def _day(cell: str) -> int | None:
    """Return the ordinal of the date in a cell that holds little else."""
    found = find_date(cell) if "20" in cell or "19" in cell else None
    return found[0].toordinal() if found and len(cell) - (found[2] - found[1]) <= MAX_DATE_TRIMMINGS else None


def links_in_arrays(arrays: list[list[Value]]) -> Iterator[Link]:
    """Yield a link for each object with an address, a title and a date. Slides and menus have no dates."""
    records = {id(item): item for array in arrays for item in array if isinstance(item, dict)}
    for record in records.values():
        url, title = as_text(field(record, _URL_KEY)), as_text(field(record, _TITLE_KEY))
        found = find_date(as_text(field(record, _DATE_KEY))[:MAX_ROW_LENGTH])
        if found and is_address(url) and HOLE not in title:
            yield Link(url, " ".join(title.split()), day=found[0].toordinal())

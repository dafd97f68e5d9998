"""The conversion of Word's paragraphs, tables and drawings to elements."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from xml.etree.ElementTree import Element as Node

from longline.extract.office.arrangement import (
    Box,
    lines_of,
    margin_paragraphs,
    table_elements,
    with_captions,
)
from longline.extract.office.markup import integer, is_on, value
from longline.extract.office.numbering import Numbering
from longline.extract.office.runs import DELETED, Runs
from longline.extract.office.styles import BODY_TEXT, PLAIN, Styles
from longline.structure import Element, Heading, ListItem, Paragraph, Table

_NOTES = ("{w}footnote", "{w}endnote", "{w}comment")
_BLOCKS = frozenset(("{w}p", "{w}tbl", "{w}altChunk"))
_TEXT_PATH = "{urn:schemas-microsoft-com:vml}textpath"


class BodyReader:
    """A reader of one document, which counts its lists and gathers its notes as it goes."""

    def __init__(self, part: Callable[[str], Node], embedded: Callable[[str], list[Element]]) -> None:
        """Take the functions that give a part by its kind, and an embedded part's elements by its id."""
        self._part = part
        self._embedded = embedded
        self._styles = Styles(lambda: part("styles"))
        self._runs = Runs(self._styles)
        self._notes: list[Element] = []

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(self._part("numbering"))

    def read(self, body: Node, margins: Iterable[Node]) -> list[Element]:
        """Return the body, and after it the notes, comments, ruby readings, headers and footers."""
        elements = with_captions(self._blocks(body))
        for kind in ("footnotes", "endnotes", "comments"):
            for note in self._part(kind):
                if note.get("{w}type", "normal") == "normal":
                    elements += self._blocks(note)
        repeated = margin_paragraphs([line for each in margins for line in lines_of(self._blocks(each))])
        return [*elements, *self._notes, Paragraph(" ".join(self._runs.readings)), *repeated]

    def _blocks(self, parent: Node) -> list[Element]:
        elements: list[Element] = []
        carried = ""  # the text of paragraphs whose end was deleted
        for node in _within(parent, _BLOCKS):
            if node.tag == "{w}tbl":
                elements += self._table(node)
            elif node.tag == "{w}altChunk":
                elements += self._anchored(node)
            else:
                text, anchored = self._runs.read(node)
                properties = node.find("{w}pPr")
                if _has_deleted_end(properties):
                    carried += text
                else:
                    if element := self._paragraph((carried + text).strip(), properties):
                        elements.append(element)
                    carried = ""
                for each in anchored:
                    elements += self._anchored(each)
        return [*elements, Paragraph(carried)] if carried else elements

    def _paragraph(self, text: str, properties: Node | None) -> Element | None:
        own = PLAIN
        if properties is not None:
            own = self._styles.format_of(value(properties, "{w}pStyle")).for_paragraph(properties)
        number = self._numbering.advance(own) if own.list_id else None
        label = number.label if number else ""
        if not text:
            return Paragraph(label) if label else None  # as in a table's column of serial numbers
        if own.outline_level < BODY_TEXT:
            return Heading(f"{label} {text}".lstrip(), own.outline_level + 1)
        return ListItem(text, label, number.depth) if number else Paragraph(text)

    def _anchored(self, node: Node) -> list[Element]:
        """Return the text in a drawing or a chunk. That of a note is kept for the end."""
        if node.tag in _NOTES:
            self._notes += self._blocks(node)
            return []
        if node.tag == "{w}txbxContent":
            return self._blocks(node)
        if node.tag in ("{w}altChunk", "{c}chart", "{dgm}relIds"):
            return self._embedded(node.get("{r}id") or node.get("{r}dm", ""))
        if node.tag in ("{wp}docPr", _TEXT_PATH):
            text = node.get("descr") or node.get("string")
            return [Paragraph(text)] if text else []
        if node.tag == "{a}p":
            return drawing_elements(node)
        children = node[:1] if node.tag == "{mc}AlternateContent" else node
        return [element for child in children for element in self._anchored(child)]

    def _table(self, table: Node) -> list[Element]:
        rows: list[dict[int, Box]] = []  # each row's cells, by the column of the grid in which they start
        origins: dict[int, dict[int, Box]] = {}  # for each column, the row in which the cell above began
        header_rows = 0
        for row in _within(table, frozenset(("{w}tr",))):
            properties = row.find("{w}trPr")
            if value(properties, "{w}del") is not None:
                continue
            header_rows += header_rows == len(rows) and is_on(properties, "{w}tblHeader")
            column = integer(value(properties, "{w}gridBefore"))
            own = {0: Box([], 1, column)} if column else {}
            above, origins, last = origins, {}, -1
            for cell in _within(row, frozenset(("{w}tc",))):
                properties = cell.find("{w}tcPr")
                span = max(1, integer(value(properties, "{w}gridSpan")))
                elements = self._blocks(cell)
                if last in own and value(properties, "{w}hMerge") in ("", "continue"):
                    own[last].elements.extend(elements)
                    own[last] = own[last]._replace(columns=own[last].columns + span)
                elif column in above and value(properties, "{w}vMerge") in ("", "continue"):
                    origin = origins[column] = above[column]
                    origin[column] = origin[column]._replace(rows=origin[column].rows + 1)
                    last = -1
                else:
                    own[column], origins[column], last = Box(elements, 1, span), own, column
                column += span
            rows.append(own)
        return table_elements(_on_used_columns(rows), header_rows)


def _on_used_columns(rows: list[dict[int, Box]]) -> list[list[Box]]:
    """Return the cells with spans that count only the columns in which some cell starts."""
    starts = sorted({column for row in rows for column in row})
    return [
        [
            box
            if box.columns == 1
            else box._replace(columns=bisect_left(starts, at + box.columns) - bisect_left(starts, at))
            for at, box in row.items()
        ]
        for row in rows
    ]


def _within(parent: Node, tags: frozenset[str]) -> Iterator[Node]:
    """Yield the nodes with these tags, through wrappers such as content controls and tracked insertions."""
    for child in parent[:1] if parent.tag == "{mc}AlternateContent" else parent:
        if child.tag in tags:
            yield child
        elif child.tag not in DELETED and not child.tag.endswith("Pr"):
            yield from _within(child, tags)


def _has_deleted_end(properties: Node | None) -> bool:
    mark = None if properties is None else properties.find("{w}rPr")
    return mark is not None and (mark.find("{w}del") is not None or mark.find("{w}moveFrom") is not None)


def drawing_elements(root: Node) -> list[Element]:
    """Return the text of a diagram or a chart, and a table with a row for each of a chart's series."""
    texts = ("".join(run.text or "" for run in line.iter("{a}t")) for line in root.iter("{a}p"))
    elements: list[Element] = [Paragraph(text) for text in texts if text]
    if series := list(root.iter("{c}ser")):
        rows = [[" ".join(_points(each, "{c}tx")), *_points(each, "{c}val", "{c}yVal")] for each in series]
        elements.append(Table([["", *_points(series[0], "{c}cat", "{c}xVal")], *rows], header_rows=1))
    return elements


def _points(series: Node, *tags: str) -> list[str]:
    return [point.text or "" for child in series if child.tag in tags for point in child.iter("{c}v")]

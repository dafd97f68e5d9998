"""The pages of an OFD file, each with the templates, composite objects and annotations that it shows."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from xml.etree.ElementTree import Element as Node

from longline.errors import UnreadableError
from longline.extract import xml
from longline.extract.assembly import ParsedFile
from longline.extract.ofd.reading_order import paragraphs_of
from longline.extract.ofd.runs import IDENTITY, Matrix, Run, boundary_of, runs_in
from longline.extract.package import TOO_COMPLEX, Package, path_from
from longline.extract.reasons import page_ranges
from longline.messages import Message
from longline.structure import Paragraph, Place

ENTRY = "ofd.xml"
MIN_SCAN_AREA = 10_000  # square millimetres: a smaller picture is a logo, a seal or a code
MIN_OUTLINES = 20  # fewer paths are rules and frames
# Templates and composite objects are drawn many times over, so the objects and characters drawn are limited.
MAX_DRAWN = 200_000
MAX_DRAWN_PER_BYTE = 2  # further, for each byte of the parts


class _TooComplexError(Exception):
    """The file draws far more than its size explains."""


@dataclass(slots=True)
class _Drawing:
    """What some part of a page shows."""

    runs: list[Run] = field(default_factory=list)
    picture_area: float = 0
    paths: int = 0


def read_ofd(data: bytes) -> ParsedFile:
    package = Package(data)
    entry = xml.parse(package.read(ENTRY))
    parsed = ParsedFile("ofd", xml.properties_in(entry), place_kind="page")
    textless: list[int] = []
    failures: dict[int, UnreadableError] = {}
    try:
        for number, (document, page) in enumerate(_pages(package, entry), 1):
            parsed.elements.append(Place(str(number)))
            try:
                paragraphs, is_textless = document.read_page(page)
            except UnreadableError as error:
                failures[number] = error
                continue
            parsed.elements += map(Paragraph, paragraphs)
            textless += [number] * is_textless
    except (_TooComplexError, RecursionError):
        raise UnreadableError(TOO_COMPLEX) from None
    cause = next(iter(failures.values()), None)
    if not any(isinstance(each, Paragraph) for each in parsed.elements):
        raise cause or UnreadableError(Message("ofd-no-text", "it has no text; it may be a scan"))
    if textless:
        parsed.unread.append(
            Message(
                "ofd-pages-without-text",
                "these pages are pictures or outlines, with no text: {pages}; add a copy with text",
                pages=page_ranges(textless),
            )
        )
    if cause:
        parsed.unread.append(
            Message(
                "ofd-pages-damaged",
                "these pages were not read: {pages}; {cause}",
                pages=page_ranges(list(failures)),
                cause=cause,
            )
        )
    return parsed


def _pages(package: Package, entry: Node) -> Iterator[tuple["_Document", Node]]:
    for path in dict.fromkeys(path_from("", root.text or "") for root in xml.named(entry, "DocRoot")):
        document = _Document(package, path)
        yield from ((document, page) for page in xml.named(document.root, "Page"))


class _Document:
    """One of the documents in a file."""

    def __init__(self, package: Package, path: str) -> None:
        self._package = package
        self._path = path
        self.root = self._tree(path)
        self._templates = {each.get("ID"): each for each in xml.named(self.root, "TemplatePage")}
        self._template_runs: dict[Node, list[Run]] = {}
        self._composites: dict[str | None, Node] = {}
        self._unopened = [
            self._located(path, each.text)
            for name in ("PublicRes", "DocumentRes")
            for each in xml.named(self.root, name)
        ]
        self._opened: set[str] = set()
        self._drawn = 0

    def read_page(self, listed: Node) -> tuple[list[str], bool]:
        """Return a page's paragraphs, and whether it shows pictures or outlines in place of text."""
        page = self._page(listed)
        own = self._drawing(page)
        template = [run for each in page if each.tag.endswith("Template") for run in self._template(each)]
        notes = (
            paragraph
            for each in self._annotations.pop(listed.get("ID"), ())
            for annotation in xml.named(each, "Annot")
            for paragraph in (
                *paragraphs_of(self._drawing(annotation).runs, []),
                xml.first_text(annotation, "Remark"),
            )
            if paragraph
        )
        is_textless = not any(run.text.strip() for run in own.runs) and (
            own.picture_area >= MIN_SCAN_AREA
            or own.paths >= MIN_OUTLINES
            or (own.picture_area > 0 and not template)
        )
        return [*paragraphs_of(own.runs, template), *dict.fromkeys(notes)], is_textless

    def _tree(self, path: str) -> Node:
        return xml.parse(self._package.read(path))

    def _located(self, base: str, reference: str | None) -> str:
        """Return a part's path. Some writers count it from the document or the root, not from the part `base`."""
        paths = [path_from(each, reference or "") for each in (base, self._path, "")]
        return next((path for path in paths if path in self._package), paths[0])

    def _page(self, listed: Node) -> Node:
        path = self._located(self._path, listed.get("BaseLoc"))
        page = self._tree(path)
        self._unopened += (self._located(path, each.text) for each in page if each.tag.endswith("PageRes"))
        return page

    def _template(self, use: Node) -> list[Run]:
        if (listed := self._templates.get(use.get("TemplateID"))) is None:
            return []
        if listed not in self._template_runs:
            self._template_runs[listed] = []
            with suppress(UnreadableError):  # viewers, too, show the page without it
                self._template_runs[listed] = self._drawing(self._page(listed)).runs
        self._count(sum(len(run.text) for run in self._template_runs[listed]))
        return self._template_runs[listed]

    @cached_property
    def _annotations(self) -> dict[str | None, list[Node]]:
        """The parts that hold annotations, by their page's id."""
        parts = defaultdict(list)
        for index in xml.named(self.root, "Annotations"):
            path = self._located(self._path, index.text)
            with suppress(UnreadableError):
                for page in self._tree(path):
                    for each in xml.named(page, "FileLoc"):
                        with suppress(UnreadableError):
                            parts[page.get("PageID")].append(self._tree(self._located(path, each.text)))
        return parts

    def _composite(self, key: str | None) -> Node | None:
        while key not in self._composites and self._unopened:
            if (path := self._unopened.pop()) not in self._opened and path in self._package:
                self._opened.add(path)
                units = (unit for group in self._tree(path) for unit in group)
                self._composites |= {u.get("ID"): u for u in units if u.tag.endswith("CompositeGraphicUnit")}
        return self._composites.get(key)

    def _drawing(self, root: Node) -> _Drawing:
        self._draw(root, IDENTITY, drawing := _Drawing(), ())
        return drawing

    def _draw(self, parent: Node, matrix: Matrix, drawing: _Drawing, inside: tuple[Node, ...]) -> None:
        self._count(len(parent))
        for node in parent:
            name = xml.name_of(node)
            if name == "TextObject":
                for run in runs_in(node, matrix):
                    self._count(len(run.text))
                    drawing.runs.append(run)
            elif name == "PathObject":
                drawing.paths += 1
            elif name == "ImageObject":
                *_, width, height = boundary_of(node)
                drawing.picture_area += abs(width * height * (matrix.a * matrix.d - matrix.b * matrix.c))
            elif name == "CompositeObject":
                unit = self._composite(node.get("ResourceID"))
                if unit is not None and unit not in inside:
                    self._draw(unit, matrix.within(node), drawing, (*inside, unit))
            else:
                self._draw(node, matrix.within(node) if name == "Appearance" else matrix, drawing, inside)

    def _count(self, drawn: int) -> None:
        self._drawn += drawn
        if self._drawn > MAX_DRAWN + MAX_DRAWN_PER_BYTE * self._package.unpacked:
            raise _TooComplexError

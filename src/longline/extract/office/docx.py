"""The parser of Word's XML formats: .docx, the same parts in one XML file (flat OPC), and Word 2003 XML."""

import posixpath
import re
from base64 import b64decode
from codecs import BOM_UTF8
from urllib.parse import unquote
from xml.etree.ElementTree import Element as Node

from longline.decoding import decode
from longline.errors import UnreadableError
from longline.extract import xml
from longline.extract.assembly import ParsedFile, Properties
from longline.extract.html_structure import elements_in
from longline.extract.mhtml import html_parts
from longline.extract.office import markup
from longline.extract.office.body import BodyReader, drawing_elements
from longline.extract.office.converted import read_converted
from longline.extract.package import TOO_COMPLEX, Package, path_from
from longline.extract.reasons import damaged
from longline.messages import Message
from longline.structure import Element, Paragraph

MAX_CHUNK_DEPTH = 4  # of documents that are embedded in each other
OPENING_BYTES = 2048  # of a chunk, which show its format

_WORD_2003 = re.compile(rb"<\w+:wordDocument\b")
_MIME = re.compile(rb"(?i)[\w-]+:(?s:.*?)multipart/related|content-type:")
_FLAT = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
_NAMES_SINCE_2007 = {
    "{w}listDef": "{w}abstractNum",
    "{w}listDefId": "{w}abstractNumId",
    "{w}list": "{w}num",
    "{w}ilst": "{w}abstractNumId",
    "{w}ilfo": "{w}numId",
    "{w}listPr": "{w}numPr",
    "{w}listStyleLink": "{w}numStyleLink",
    "{w}vmerge": "{w}vMerge",
    "{w}hmerge": "{w}hMerge",
    "Word.Deletion": "{w}del",
    "Word.Comment": "{w}comment",
}


class _ZippedParts(Package):
    def tree(self, path: str) -> Node:
        return markup.parse(self.read(path))


class _FlatParts:
    """The parts of a package that was saved as one XML file."""

    def __init__(self, root: Node) -> None:
        self._parts = {path_from("", part.get(f"{_FLAT}name", "")): part for part in root}

    def __contains__(self, path: str) -> bool:
        return path in self._parts

    def tree(self, path: str) -> Node:
        root = self._parts[path].find(f"{_FLAT}xmlData/*") if path in self else None
        return markup.parse(self.read(path)) if root is None else root

    def read(self, path: str) -> bytes:
        try:
            return b64decode(self._parts[path].findtext(f"{_FLAT}binaryData", ""))
        except (KeyError, ValueError) as error:
            raise UnreadableError(damaged(error)) from None


def read_docx(data: bytes) -> ParsedFile:
    try:
        return _Document(_ZippedParts(data)).read()
    except (UnreadableError, RecursionError):
        # The library recovers the body from some broken files, and else names what is wrong.
        recovered = read_converted(data, "docx")
        recovered.unread.append(
            Message(
                "word-body-only",
                "it is damaged or too complex, so only its body was read; save it again in Word",
            )
        )
        return recovered


def read_word_xml(data: bytes) -> ParsedFile:
    """Parse a document that Word saved as one XML file, in the form of 2003 or the later one."""
    root = markup.parse(data)
    try:
        return _read_2003(root) if root.tag == "{w}wordDocument" else _Document(_FlatParts(root)).read()
    except RecursionError:
        raise UnreadableError(TOO_COMPLEX) from None


def _read_2003(root: Node) -> ParsedFile:
    for node in root.iter():
        name = node.get("{w}type", "") if node.tag == "{aml}annotation" else node.tag
        node.tag = _NAMES_SINCE_2007.get(name, node.tag)
        if node.tag in ("{w}abstractNum", "{w}num"):
            node.attrib = {_NAMES_SINCE_2007.get(key, key): text for key, text in node.items()}
    parts = {xml.name_of(child): child for child in root}
    parts["numbering"] = parts.get("lists", Node(""))
    body = parts.get("body", Node(""))
    reader = BodyReader(lambda kind: parts.get(kind, Node("")), lambda _: [])
    elements = reader.read(body, [*body.iter("{w}hdr"), *body.iter("{w}ftr")])
    return ParsedFile("doc", xml.properties_in(parts.get("DocumentProperties", Node(""))), elements)


class _Document:
    """A package of parts, which name each other through relationships."""

    def __init__(self, parts: _ZippedParts | _FlatParts, depth: int = 0) -> None:
        self._parts = parts
        self._depth = depth
        self._unread: list[Message] = []
        mains = (path for kind, path in self._relationships("").values() if kind == "officeDocument")
        self._main = next(mains, "word/document.xml")
        self._related = self._relationships(self._main)

    def read(self) -> ParsedFile:
        body = self._parts.tree(self._main)
        margins = (self._tree(path) for kind in ("header", "footer") for path in self._paths(kind))
        elements = BodyReader(self._part, self._embedded).read(body, margins)
        try:
            properties = xml.properties_in(self._parts.tree("docprops/core.xml"))
        except UnreadableError:
            properties = Properties()
        return ParsedFile("docx", properties, elements, unread=self._unread)

    def _relationships(self, source: str) -> dict[str, tuple[str, str]]:
        """Return the kind and path of each part that a part names, by its id."""
        folder, name = posixpath.split(source)
        path = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            each.get("Id", ""): (
                each.get("Type", "").rpartition("/")[2],
                self._target(source, each.get("Target", "")),
            )
            for each in (self._parts.tree(path) if path in self._parts else ())
            if each.get("TargetMode") != "External" and not each.get("Type", "").endswith("/image")
        }

    def _target(self, source: str, reference: str) -> str:
        path = path_from(source, reference)
        return path if path in self._parts else path_from(source, unquote(reference))

    def _paths(self, kind: str) -> list[str]:
        return list(dict.fromkeys(path for each, path in self._related.values() if each == kind))

    def _part(self, kind: str) -> Node:
        return self._tree(next(iter(self._paths(kind)), path_from(self._main, f"{kind}.xml")))

    def _tree(self, path: str) -> Node:
        """Return a part that the document can do without, or an empty one."""
        try:
            return self._parts.tree(path) if path in self._parts else Node("")
        except UnreadableError as error:
            self._note_unread(path, error)
            return Node("")

    def _embedded(self, part_id: str) -> list[Element]:
        # Each is read once, or a small file could repeat a large part without end.
        kind, path = self._related.pop(part_id, ("", ""))
        if kind in ("chart", "diagramData"):
            return drawing_elements(self._tree(path))
        try:
            return self._chunk(self._parts.read(path), path) if kind.lower() == "afchunk" else []
        except UnreadableError as error:
            self._note_unread(path, error)
            return []

    def _chunk(self, data: bytes, path: str) -> list[Element]:
        """Return the elements of a file that Word merges into the document when it opens it."""
        opening = data[:OPENING_BYTES].removeprefix(BOM_UTF8).lstrip()
        if opening.startswith(b"PK\x03\x04"):
            if self._depth == MAX_CHUNK_DEPTH:
                raise UnreadableError(TOO_COMPLEX)
            outer = self._parts if isinstance(self._parts, Package) else None
            inner = _Document(_ZippedParts(data, outer), self._depth + 1).read()
            self._unread += inner.unread
            return inner.elements
        if opening.startswith(rb"{\rtf"):
            return read_converted(data, "rtf").elements
        if _WORD_2003.search(opening):
            return _read_2003(markup.parse(data)).elements
        if _MIME.match(opening):
            pages = (decode(body, content_type) for content_type, body in html_parts(data))
            return [element for page in pages for element in elements_in(page)]
        text = decode(data)
        if path.endswith(".txt") or "<" not in text:
            return [Paragraph(line) for line in text.splitlines()]
        return elements_in(text)

    def _note_unread(self, path: str, error: UnreadableError) -> None:
        self._unread.append(
            Message("word-part-unread", "its part {name} was not read: {cause}", name=path, cause=error)
        )

"""The preparation of an OpenDocument text for the conversion library, which runs comments and ruby into the text."""

from io import BytesIO
from xml.etree.ElementTree import Element, tostring
from zipfile import ZipFile

from longline.errors import UnreadableError
from longline.extract import xml
from longline.extract.office.prepared import Prepared, tagged
from longline.extract.package import Package

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_COMMENT = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}annotation"
_FORMAT_CODES = {"一": 39, "壹": 38, "甲": 30, "子": 31, "①": 18, "１": 14}  # by the first of their numbers
_SIGNS_OF_WORK = (b":annotation", b":ruby-text", b"</style:header", b"</style:footer", b', ..."')


def prepare_odt(data: bytes) -> Prepared:
    try:
        package = Package(data)
        parts = {name: package.read(name) for name in ("content.xml", "styles.xml") if name in package}
        if not any(sign in part for part in parts.values() for sign in _SIGNS_OF_WORK):
            return Prepared(data)
        prepared = Prepared(data)
        with ZipFile(copy := BytesIO(), "w") as rewritten:
            for name, part in parts.items():
                _rewrite(root := xml.parse(part), prepared)
                rewritten.writestr(name, tostring(root, "utf-8"))
            for name in package.paths_ending("/content.xml"):  # formulas and charts
                rewritten.writestr(name, package.read(name.lower()))
    except (UnreadableError, RecursionError):
        return Prepared(data)  # the library will say what is wrong
    prepared.data = copy.getvalue()
    return prepared


def _rewrite(root: Element, prepared: Prepared) -> None:
    for node in root.iter():
        if node.tag in (_COMMENT, f"{_TEXT}ruby-text"):
            prepared.asides += _take_lines(node)
        elif node.tag == f"{_STYLE}master-page":
            prepared.margins += _take_lines(node)
        elif code := _FORMAT_CODES.get(node.get(f"{_STYLE}num-format", "")[:1]):
            start = node.get(f"{_TEXT}start-value", "1")
            if start.isdecimal() and len(start) < 5:
                node.set(f"{_TEXT}start-value", str(tagged(int(start), code)))


def _take_lines(node: Element) -> list[str]:
    """Empty a node, and return its text and that of its paragraphs."""
    for each in node.iter():
        if each.tag in (f"{_TEXT}tab", f"{_TEXT}s", f"{_TEXT}line-break"):
            each.text = " " if each.tag == f"{_TEXT}s" else "\t"
    lines = [node.text or "", *("".join(each.itertext()) for each in node.iter(f"{_TEXT}p"))]
    node.text, node[:] = "", []
    return lines

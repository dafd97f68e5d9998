"""What .xlsx and .xlsb share: the relationships between their parts, text boxes and threaded comments."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from longline.errors import UnreadableError
from longline.extract import xml
from longline.extract.properties import read_part


class Relation(NamedTuple):
    """A part to which another refers."""

    kind: str  # such as "worksheet" or "comments"
    part: str


class Package:
    """A workbook's ZIP. Its parts are named in any letter case, and with either slash."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self._names = {name.replace("\\", "/").lstrip("/").lower(): name for name in archive.namelist()}
        self._noted: set[str] = set()
        self.damaged: list[str] = []  # the parts that were passed over
        self.workbook = next(iter(self.related("", "officeDocument")), "xl/workbook.xml")

    def name_of(self, part: str) -> str:
        """Return a part's name as the ZIP spells it. Raises KeyError if it is missing."""
        return self._names[part.lower()]

    def read(self, part: str) -> bytes:
        return read_part(self.archive, self.name_of(part))

    def parse(self, part: str) -> Element:
        return xml.parse(self.read(part))

    def parse_extra(self, part: str) -> Element:
        """Parse a part that holds no cells. If it is damaged it comes back empty, as when Excel repairs a file."""
        data = self.read(part)
        try:
            return xml.parse(data)
        except UnreadableError:
            self.damaged.append(part)
            return Element("damaged")

    def relations(self, part: str) -> dict[str, Relation]:
        """Return the parts that a part refers to and that exist, by their ids."""
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")).lower() not in self._names:
            return {}
        found = {}
        for each in self.parse_extra(listing):
            target = posixpath.join(folder, unquote(each.get("Target", "")).replace("\\", "/"))
            if (target := posixpath.normpath(target).lstrip("/")).lower() in self._names:
                found[each.get("Id", "")] = Relation(each.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, part: str, *kinds: str) -> list[str]:
        return [each.part for each in self.relations(part).values() if each.kind in kinds]

    def unread(self, part: str, *kinds: str) -> Iterator[str]:
        """Yield the related parts of these kinds, each once in a workbook however often it is referred to."""
        for each in self.related(part, *kinds):
            if each not in self._noted:
                self._noted.add(each)
                yield each

    def drawn_texts(self, sheet: str) -> Iterator[str]:
        """Yield the text of a sheet's boxes and shapes, its diagrams, and the titles of its charts."""
        for drawing in self.unread(sheet, "drawing"):
            for part in (drawing, *self.unread(drawing, "chart", "diagramData")):
                pending = [self.parse_extra(part)]
                while pending:
                    element = pending.pop()
                    if (name := xml.name_of(element)) in ("txBody", "rich") or (name == "t" and len(element)):
                        yield "\n".join(filter(None, map(_line, element)))
                    elif name != "Fallback":  # which repeats a shape, or says that it needs a newer Excel
                        pending += reversed(element)

    def threaded_comments(self, sheet: str) -> list[str]:
        parts = map(self.parse_extra, self.unread(sheet, "threadedComment"))
        return [each.text or "" for root in parts for each in xml.named(root, "text")]


def _line(paragraph: Element) -> str:
    pieces = ((xml.name_of(each), each.text or "") for each in paragraph.iter())
    return "".join(text if name == "t" else "\n" * (name == "br") for name, text in pieces)

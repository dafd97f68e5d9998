"""The files that a PDF holds, as attachments or as a portfolio."""

import ctypes
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from longline.errors import UnreadableError
from longline.messages import Message, plural
from longline.model import Document
from longline.structure import Element, Heading, Place

MAX_NESTING = 3
MAX_FILES = 200  # in one PDF, with those nested in them
MAX_BYTES = 128 * 2**20  # likewise
MAX_LEVEL = 6

# Parses a file, given its name and its bytes.
ReadFile = Callable[[str, bytes], Document]

_PRINT_SETTINGS = ".joboptions"  # Distiller attaches these to what it makes
_TOO_DEEP = Message("pdf-embedded-too-deep", "it is nested too deeply; save it and add it by itself")
_TOO_LARGE = Message(
    "pdf-embedded-too-large", "the embedded files are too large; save it and add it by itself"
)
_ARCHIVE = Message("pdf-embedded-archive", "it is an archive or a damaged file; save it and add it by itself")


@dataclass(slots=True)
class _Allowance:
    """What may still be read of the outermost PDF's files."""

    files: int
    size: int
    depth: int = 0


@dataclass(slots=True)
class EmbeddedFiles:
    """The text of embedded files, each under a heading with its name, and what could not be read of them."""

    elements: list[Element] = field(default_factory=list)
    unread: list[Message] = field(default_factory=list)


# An embedded file is parsed by way of `formats`, which knows nothing of nesting.
_allowance: ContextVar[_Allowance] = ContextVar("allowance")


def read_embedded(pdf: pdfium.PdfDocument, on_pages: list[Any], read_file: ReadFile) -> EmbeddedFiles:
    """Read a PDF's own files, and those that are attached to its pages."""
    handles = [raw.FPDFDoc_GetAttachment(pdf.raw, at) for at in range(pdf.count_attachments())]
    files = [pdfium.PdfAttachment(handle, pdf) for handle in [*handles, *on_pages] if handle]
    found, seen = EmbeddedFiles(), set()
    token = _allowance.set(allowance := _allowance.get(_Allowance(MAX_FILES, MAX_BYTES)))
    allowance.depth += 1
    try:
        for number, file in enumerate(files):
            if allowance.files <= 0:
                found.unread.append(_too_many(len(files) - number))
                break
            allowance.files -= 1
            name = _name(file)
            try:
                if (
                    name.endswith(_PRINT_SETTINGS)
                    or (key := (name, hash(data := _data(file, allowance)))) in seen
                ):
                    continue
                seen.add(key)
                document = _parsed(name, data, read_file)
            except UnreadableError as error:
                found.unread.append(
                    Message(
                        "pdf-embedded-unread",
                        "its embedded file {name} was not read: {cause}",
                        name=name,
                        cause=error,
                    )
                )
                continue
            found.elements += (Heading(name), *_as_section(document))
            found.unread += (
                Message("pdf-embedded-part", "in its embedded file {name}, {part}", name=name, part=part)
                for part in document.unread
            )
    finally:
        allowance.depth -= 1
        _allowance.reset(token)
    return found


def _name(file: pdfium.PdfAttachment) -> str:
    """Return a file's name without its folders."""
    size = raw.FPDFAttachment_GetName(file.raw, None, 0)
    raw.FPDFAttachment_GetName(file.raw, buffer := (ctypes.c_ushort * (size // 2 + 1))(), size)
    name = bytes(buffer).decode("utf-16-le", "ignore").strip("\0")
    return name.replace("\\", "/").rpartition("/")[2]


def _data(file: pdfium.PdfAttachment, allowance: _Allowance) -> bytes:
    if allowance.depth > MAX_NESTING:
        raise UnreadableError(_TOO_DEEP)
    size = ctypes.c_ulong()
    if allowance.size > 0:
        raw.FPDFAttachment_GetFile(file.raw, None, 0, size)
    allowance.size -= size.value
    if allowance.size <= 0:
        raise UnreadableError(_TOO_LARGE)
    raw.FPDFAttachment_GetFile(file.raw, buffer := ctypes.create_string_buffer(size.value), size.value, size)
    return buffer.raw


def _parsed(name: str, data: bytes, read_file: ReadFile) -> Document:
    try:
        return read_file(name, data)
    except UnreadableError:
        if name.lower().endswith((".zip", ".rar", ".7z", ".tar", ".gz")):
            raise UnreadableError(_ARCHIVE) from None
        raise


def _as_section(document: Document) -> Iterator[Element]:
    """Yield a file's elements one level down. Its pages and anchors are not the PDF's, so they are left out."""
    for element in document.elements:
        if isinstance(element, Heading):
            yield replace(element, level=min(element.level + 1, MAX_LEVEL), anchor="")
        elif not isinstance(element, Place):
            yield element
        elif document.place_kind == "sheet":
            yield Heading(element.name, 2)


def _too_many(count: int) -> Message:
    return plural(
        "pdf-embedded-too-many",
        "{count:,} embedded file was not read, as there are over {limit}; save it and add it by itself",
        "{count:,} embedded files were not read, as there are over {limit}; save them and add them by themselves",
        count=count,
        limit=MAX_FILES,
    )

"""Extraction of the files that a page shows in a viewer, or names only in a script."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from longline.extract.names import names_a_file
from longline.extract.scripts.addresses import is_whole
from longline.extract.scripts.effects import REQUEST, Effects
from longline.extract.scripts.page import MAX_LINKS, ScriptedPage
from longline.extract.scripts.viewers import file_in_viewer
from longline.model import Link
from longline.urls import MAX_URL_LENGTH

MAX_OPTIONS = 50  # of one call

_ATTRIBUTES = ("src", "data", "value", "pdfsrc", "data-pdf", "data-file", "data-src", "data-url")
_HOLDERS = "embed, object, param, iframe, [pdfsrc], [data-pdf], [data-file]"
_DOCUMENT_TYPE = re.compile(r"pdf|ofd|msword|ms-excel|officedocument", re.IGNORECASE)
_SHOWS_FILES = re.compile(r"pdf|ofd|view|embed|document$|media", re.IGNORECASE)


def embedded_files(page: ScriptedPage, in_markup: Iterable[Link] = ()) -> Iterator[Link]:
    """Yield the unresolved links to the files that a page embeds, or that its scripts and controls lead to.

    Those of the links `in_markup` that lead to a viewer give their files too.
    """
    for link in in_markup:
        if "?" in link.url and (file := file_in_viewer(link.url)):
            yield link._replace(url=file)
    for link in page.links:
        if file := file_of(link):
            yield link._replace(url=file)
    for tree in page.trees:
        yield from islice(_in_elements(tree), MAX_LINKS)
    yield from (Link(file, "") for file in islice(_in_scripts(page.program.on_load), MAX_LINKS))


def file_of(link: Link) -> str | None:
    """Return the address of the file that a link leads to, directly or through a viewer, if it does."""
    return _file_at(link.url) or (link.url if names_a_file(link.anchor) else None)


def _file_at(text: str) -> str | None:
    if len(text) > MAX_URL_LENGTH:
        return None
    file = file_in_viewer(text) or (text if names_a_file(text) else None)
    is_only_suffix = file and re.fullmatch(r"[/*]?\.\w+", file)  # which names a kind of file
    return file if file and is_whole(file) and not is_only_suffix else None


def _in_elements(tree: LexborHTMLParser) -> Iterator[Link]:
    for node in tree.css(_HOLDERS):
        attributes = node.attributes
        is_document = _DOCUMENT_TYPE.search(attributes.get("type") or "")
        for name in _ATTRIBUTES:
            url = (attributes.get(name) or "").strip()
            is_declared = "pdf" in name or (is_document and name in ("src", "data"))
            if url and (
                file := _file_at(url) or (url if is_declared and "/" in url and is_whole(url) else None)
            ):
                yield Link(file, attributes.get("title") or "")


def _in_scripts(effects: Effects) -> Iterator[str]:
    yield from filter(None, map(_file_at, effects.sources))
    for call in effects.calls:
        if REQUEST.search(call.name):
            continue
        for argument in call.arguments:
            options = argument.values() if isinstance(argument, dict) else [argument]
            for text in (each for each in islice(options, MAX_OPTIONS) if isinstance(each, str)):
                # Without a folder, a name is more often a label than an address.
                is_address = "/" in text or (text is call.arguments[0] and _SHOWS_FILES.search(call.name))
                if is_address and (file := _file_at(text)):
                    yield file

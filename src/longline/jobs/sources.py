"""A page or file that the owner names: from the store if it is there, else from the web or the disk."""

import mimetypes
import time
from pathlib import Path
from typing import NamedTuple

from longline.digest import digest
from longline.errors import SourceError, UnsupportedFormatError
from longline.fetch.single import fetch_named
from longline.jobs.control import Control
from longline.model import Document, Response
from longline.runtime import Topic
from longline.urls import page_id, parse_typed

# Python knows Markdown only from 3.13.
_TEXT_SUFFIXES = (".md", ".markdown", ".txt", "")


class Source(NamedTuple):
    id: int
    url: str
    document: Document
    is_stored: bool


def address_of(named: str) -> str:
    """A file's or a web page's."""
    path = Path(named).expanduser()
    if named.startswith("file:"):
        return named
    if "://" not in named and path.exists():
        return path.resolve().as_uri()
    if not named.lower().startswith(("http://", "https://", "www.")):
        raise SourceError(
            f"{named} is neither a file here nor an address that starts with http:// or https://"
        )
    try:
        return parse_typed(named)
    except ValueError as error:
        raise SourceError(str(error)) from None


def open_source(topic: Topic, named: str) -> Source:
    url = address_of(named)
    page = page_id(topic.store.id, url)
    with topic.store.read() as tx:
        page = tx.links.redirects().get(page, page)
        if stored := tx.documents.read([page]).get(page):
            return Source(page, *stored, is_stored=True)
    if url.startswith("file:"):
        response = file_response(Path(named).expanduser(), topic.settings.crawl.max_bytes)
    else:
        response = Control().run(fetch_named(topic.settings, url))
    try:
        return Source(
            page_id(topic.store.id, response.url),
            response.url,
            digest(response, topic.settings).document,
            is_stored=False,
        )
    except UnsupportedFormatError as error:
        raise SourceError(f"{named}: {error}") from None


def file_response(path: Path, max_bytes: int) -> Response:
    if not path.is_file():
        raise SourceError(f"{path} is not a file")
    if path.stat().st_size > max_bytes:
        raise SourceError(f"{path} is larger than crawl.max_bytes ({max_bytes:,})")
    kind = "text/plain" if path.suffix.lower() in _TEXT_SUFFIXES else mimetypes.guess_type(path)[0]
    headers = (("Content-Type", kind or "application/octet-stream"),)
    return Response(path.resolve().as_uri(), 200, headers, path.read_bytes(), time.time())

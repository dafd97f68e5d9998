"""Getting a page or file that the owner names: from the store, or else from the web or the disk."""

import time
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from longline.digest import extract
from longline.errors import PluginError, SourceError, UnreadableError
from longline.extract.rules import rule_for
from longline.messages import Message, about
from longline.model import Document, Response, is_web_page
from longline.pipeline.direct_fetch import fetch_named
from longline.runner.control import Control
from longline.runtime import Topic
from longline.search.record_originals import record_originals
from longline.store.warc import from_record
from longline.urls import file_url, page_id, url_of


class NamedSource(NamedTuple):
    """The document of a page or file that the owner named."""

    id: int
    url: str
    document: Document
    fetched: Response | None  # None if it is stored


def named_url(named: str, must_exist: bool = True) -> str:
    """Return the URL for a typed URL or path. Raise SourceError if it is neither."""
    try:
        return url_of(named, must_exist)
    except ValueError as error:
        raise SourceError(Message.of(error)) from None


def open_source(topic: Topic, named: str) -> NamedSource:
    """Return the stored document for a URL or path, or else fetch and extract it without storing it."""
    url = named_url(named)
    page = page_id(topic.store.id, url)
    with topic.store.read() as tx:
        page = tx.links.end_of_redirects(page)
        if stored := tx.documents.read([page]).get(page):
            return NamedSource(page, *stored, fetched=None)
    response = _obtain(topic, named, url)
    try:
        return NamedSource(
            page_id(topic.store.id, response.url),
            response.url,
            extract(response, topic.settings).document,
            fetched=response,
        )
    except (PluginError, UnreadableError) as error:
        raise SourceError(about(named, error)) from None


def final_page_id(topic: Topic, named: str) -> int:
    """Return the id of the page at which a URL ends, by the stored redirects or else by fetching it."""
    url = named_url(named, must_exist=False)
    page = page_id(topic.store.id, url)
    with topic.store.read() as tx:
        if (
            page in (redirects := tx.links.redirects([page]))
            or not is_web_page(url)
            or tx.documents.read([page])
        ):
            return redirects.get(page, page)
    with suppress(SourceError):
        return page_id(topic.store.id, _obtain(topic, named, url).url)
    return page


def open_original(topic: Topic, named: str) -> tuple[Response, bool]:
    """Return the original for a URL or path, and whether it came from the store and not from its source."""
    url = named_url(named)
    page = page_id(topic.store.id, url)
    with topic.store.read() as tx:
        page = tx.links.end_of_redirects(page)
        location = tx.locations.of_pages([page]).get(page)
        if record := next(record_originals(tx, [page]), None):
            return record, True
    if location and (original := topic.read_original(page, location)):
        stored, rule = from_record(original), rule_for(url, topic.settings.rules)
        # A rendered page is stored with a byte order mark.
        if not (rule and rule.render and is_web_page(url)) or stored.body.startswith(BOM_UTF8):
            return stored, True
    return _obtain(topic, named, url), False


def _obtain(topic: Topic, named: str, url: str) -> Response:
    if is_web_page(url):
        return Control().run(fetch_named(topic, url))
    return file_response(Path(named).expanduser(), topic.settings.files.max_bytes)


def file_response(path: Path, max_bytes: int) -> Response:
    """Read a local file as a response. Raise SourceError if it is no file, or is too large."""
    if not path.is_file():
        raise SourceError(Message("named-not-a-file", "{path} is not a file", path=path))
    if path.stat().st_size > max_bytes:
        raise SourceError(
            Message(
                "named-file-too-large",
                "{path} is larger than files.max_bytes ({limit:,})",
                path=path,
                limit=max_bytes,
            )
        )
    return Response(file_url(path.resolve()), 200, (), path.read_bytes(), time.time())

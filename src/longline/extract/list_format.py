"""The format in which the items that a recipe or a browser found are stored as an original: a JSON array."""

import json
import time
from collections.abc import Iterable

from longline.errors import UnreadableError
from longline.messages import Message
from longline.model import Document, Item, Link, Page, PageKind, Response
from longline.urls import resolve_with_fragment

CONTENT_TYPE = "application/vnd.longline.list+json"


def write_items(url: str, items: Iterable[Item]) -> Response:
    """Return items as a response from `url`."""
    body = json.dumps([item[:3] for item in items], ensure_ascii=False).encode(errors="replace")
    return Response(url, 200, (("Content-Type", CONTENT_TYPE),), body, time.time())


def read_items(response: Response) -> Page:
    """Return the items that `write_items` wrote as a page's links."""
    try:
        links = [
            Link(url, title.strip(), day=day and int(day))
            for written, title, day in json.loads(response.body)
            if (url := resolve_with_fragment(response.url, written))
        ]
    except (ValueError, TypeError, AttributeError):  # any server can claim the type
        raise UnreadableError(Message("list-data-damaged", "it is no list of items")) from None
    return Page(Document(type="feed"), links, PageKind.LIST_DATA)

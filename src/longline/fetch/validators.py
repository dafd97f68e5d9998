"""Conditional requests, which use a page's ETag and Last-Modified to ask whether it has changed."""

from longline.model import Request, Response

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def validators_of(response: Response) -> str:
    """Return the headers for a later conditional request, one to a line, as they are stored."""
    values = ((name, response.header(given)) for given, name in _CONDITIONS.items())
    return "\n".join(
        f"{name}: {value}" for name, value in values if value and value.isascii() and value.isprintable()
    )


def conditional(url: str, validators: str | None, referrer: str | None = None) -> Request:
    """Return a GET request with the headers that `validators_of` gave, and the page that links to it."""
    headers = dict(line.split(": ", 1) for line in (validators or "").splitlines())
    return Request(url, headers=headers | {"Referer": referrer} if referrer else headers)


def is_conditional(request: Request) -> bool:
    return any(name in request.headers for name in _CONDITIONS.values())

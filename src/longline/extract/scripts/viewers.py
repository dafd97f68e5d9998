"""Recognition of the address of a viewer, and of the file that it wraps."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from urllib.parse import unquote, urljoin

from longline.extract.names import names_a_file
from longline.model import Link

# A download script is also given a file's name, but there the script's own address is the one to ask for.
_VIEWER = re.compile(r"view|pdf\.?js|reader|embed|office|/(?:pdf|ofd)[^/]*\.html?$")
_PDF_JS = re.compile(r"viewer\.html?$", re.IGNORECASE)
_FILE_PARAMETER = re.compile(r"(?:^|&)(?:file|src|f?url|(?:file|pdf|doc)_?url|pdf)=([^&]+)", re.IGNORECASE)


def file_in_viewer(url: str) -> str | None:
    """Return the address of the file that a viewer's address wraps, or None if it is no such address.

    The result is relative to the same base as `url`, if that is relative.
    """
    viewer, _, query = url.partition("#")[0].partition("?")
    if not (query and _VIEWER.search(viewer.lower()) and (found := _FILE_PARAMETER.search(query))):
        return None
    given = unquote(found[1])
    file = _from_base64(given) or given
    # A program that is given a relative path looks for it on its own disk.
    is_address = file.startswith(("http://", "https://")) or viewer.lower().endswith((".html", ".htm", "/"))
    if not (_PDF_JS.search(viewer) or (is_address and names_a_file(file))):
        return None
    if file.startswith(("http://", "https://")):
        return file
    if not file.startswith("/"):
        return viewer[: viewer.rfind("/") + 1] + file
    try:
        return urljoin(viewer, file)
    except ValueError:
        return None


def without_viewers(links: Iterable[Link]) -> Iterator[Link]:
    """Yield the links that do not lead to a viewer of some file."""
    return (link for link in links if "?" not in link.url or not file_in_viewer(link.url))


def _from_base64(text: str) -> str | None:
    """Return the address that kkFileView is given in base64, where every one opens alike."""
    if not text.startswith("aHR0c"):
        return None
    try:
        address = b64decode(text + "==", altchars=b"-_").decode()
    except ValueError:
        return None
    return address if "://" in address else unquote(address)

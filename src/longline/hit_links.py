"""Where a click on a hit or a row leads, and how much of its address a reader may see."""

from urllib.parse import quote, urlencode

from longline.list_urls import has_own_page
from longline.model import is_web_page
from longline.search.documents import DocumentPart
from longline.search.results import Hit
from longline.search.rows.results import Row
from longline.search.rule_notes import Reference

MAX_LINKED_QUERY = 200  # characters

Found = Hit | Row | DocumentPart


class HitLinks:
    """The links to documents. Those to Longline's own pages start with `base`, a path or an absolute URL."""

    def __init__(self, base: str) -> None:
        self.base = base

    @property
    def is_admin(self) -> bool:
        """Whether the links are for someone who may know where files lie on the server."""
        return False

    def original_of(self, hit: Found) -> str:
        """Return the path that downloads a hit's stored original. It ends with the file's name."""
        name = hit.file_name or hit.url.partition("#version=")[0].rpartition("/")[2]
        return f"{self.base}/topics/{quote(hit.topic)}/originals/{hit.id}/{quote(name, safe='')}"

    def copy_of(self, hit: Found) -> str:
        """Return the path that shows a hit's stored text."""
        return f"{self.base}/topics/{quote(hit.topic)}/copies/{hit.id}"

    def passage_in_copy(self, hit: Hit, query: str) -> str:
        """Return the path that opens a hit's stored text where it best answers a query."""
        return f"{self.copy_of(hit)}?{urlencode({'q': query[:MAX_LINKED_QUERY]})}#passage"

    def link_to(self, hit: Hit, query: str = "") -> str:
        """Return where a click on a hit leads."""
        if hit.archived or not has_own_page(hit.url):
            return self.passage_in_copy(hit, query) if query else self.copy_of(hit)
        if is_web_page(hit.url):
            return hit.passage["url"] or hit.url
        return hit.link or self.original_of(hit)

    def citation_of(self, found: Found) -> str:
        """Return the one address by which a document is cited: its own, if a browser would show it there."""
        if found.archived or not has_own_page(found.url):
            return self.copy_of(found)
        if is_web_page(found.url):
            return found.url
        return found.link or (self.copy_of(found) if found.type == "record" else self.original_of(found))

    def link_to_section(self, hit: Hit, query: str) -> str:
        """Return where a click on a hit's heading leads: to the stored text, if no address opens the original there."""
        opens_there = is_web_page(hit.url) and hit.passage["url"] != hit.url
        return self.link_to(hit, query) if opens_there else self.passage_in_copy(hit, query)

    def link_to_document(self, topic: str, document: Reference | Row) -> str:
        """Return where a click on a row's source, or on a rule's successor, leads. A file opens as its stored text."""
        url, is_archived = document.url, isinstance(document, Row) and document.archived
        if is_web_page(url) and has_own_page(url) and not is_archived:
            return url
        return f"{self.base}/topics/{quote(topic)}/copies/{document.id}"

    def link_to_row(self, row: Row) -> str:
        """Return where a click on a row's source leads, at its section or page if an address can say that."""
        link = row.link or self.link_to_document(row.topic, row)
        fragment = (
            f"page={row.page}" if row.page and row.type == "pdf" else quote(row.anchor) * (row.type == "html")
        )
        return f"{link}#{fragment}" if fragment and link == row.url and "#" not in link else link

    def visible_url(self, url: str) -> str:
        """Return a URL as this visitor may see it. Only an admin sees the folders of a file on the server."""
        if self.is_admin or not url.startswith("file:"):
            return url
        outer, bang, member = url.partition("!/")
        return f"file:///{outer.rpartition('/')[2]}{bang}{member}"

"""A page together with the markup that its scripts would write, and the links that both spell out."""

from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from longline.extract.scripts.addresses import is_whole
from longline.extract.scripts.controls import control_links
from longline.extract.scripts.library import MAX_STRING
from longline.extract.scripts.program import Program
from longline.extract.scripts.rows import label_and_day, links_in_arrays
from longline.model import Link

MAX_LINKS = 5000  # that one page's scripts and controls may give


class ScriptedPage:
    """What can be known of a page's scripts without running them.

    `trees` are the page and the markup that is written into it. The unresolved `links` lead to pages and files.
    """

    def __init__(self, tree: LexborHTMLParser, scripts: list[str], url: str) -> None:
        self.url = url
        self.program = Program(scripts, url)
        self.trees = [tree]
        self.links = [link for link in islice(self._links(), MAX_LINKS) if not _passes_on(link.url, url)]

    def _links(self) -> Iterator[Link]:
        yield from control_links(self.trees[0], self.program)
        on_load = self.program.on_load
        fragments = dict.fromkeys(["".join(on_load.printed), *on_load.inserted])
        if markup := "".join(_in_container(each) for each in fragments if "<" in each)[:MAX_STRING]:
            written = LexborHTMLParser(markup)
            self.trees.append(written)
            yield from _anchor_links(written)
            yield from control_links(written, self.program)
        yield from links_in_arrays(on_load.arrays)


def _passes_on(target: str, here: str) -> bool:
    """Return whether an address carries the page's own in its query, as those for sharing or signing in do."""
    return f"={here}" in unquote(target.partition("?")[2])


def _in_container(fragment: str) -> str:
    """Wrap a fragment, so that a table's rows survive parsing."""
    return f"<table>{fragment}</table>" if fragment.lstrip().startswith("<tr") else f"<div>{fragment}</div>"


def _anchor_links(written: LexborHTMLParser) -> Iterator[Link]:
    for node in written.css("a[href]")[:MAX_LINKS]:
        attributes = node.attributes
        if is_whole(url := (attributes["href"] or "").strip()):
            label, day = label_and_day(node)
            acts = "confirm" in (attributes.get("onclick") or "") or "data-method" in attributes
            yield Link(url, label, day=day, acts=acts)

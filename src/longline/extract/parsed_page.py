"""An HTML page after parsing and layout, as the judges of what it lacks see it."""

from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from longline.extract.forms import Form, forms_of
from longline.extract.layout import Block, Layout, Role
from longline.extract.main_text import PageSplit
from longline.extract.names import names_a_file

BODY_REACH = 6  # blocks after the main text in which its attachments and its pager may stand
MIN_DATA_CELLS = 3  # a row with fewer is more likely a label beside its value


@dataclass
class ParsedPage:
    """A page's tree and layout, with the facts about them that several judges need."""

    url: str
    base: str
    encoding: str
    tree: LexborHTMLParser
    layout: Layout
    split: PageSplit
    headline: int | None  # the index of its block
    inline_scripts: list[str]

    @cached_property
    def body(self) -> range:
        """The indexes of the blocks from the headline to the last attachment."""
        split = self.split
        start = split.start if self.headline is None else min(split.start, self.headline)
        end = max(split.end, self.headline or 0) + BODY_REACH
        for anchor in self.layout.anchors if end < len(self.layout.blocks) else ():
            if end - 2 <= anchor.block <= end and (
                names_a_file(anchor.href) or names_a_file(anchor.text.strip())
            ):
                end = anchor.block + 2
        return range(start, end)

    @cached_property
    def prose_size(self) -> int:
        """How much the main text says outside its links and headings."""
        return sum(block.size - block.link_size for block in self.split.core if not block.is_heading)

    @cached_property
    def data_rows(self) -> list[Block]:
        """The table rows that hold figures, as a timetable's do and a header's do not."""
        return [
            block
            for block, role in zip(self.layout.blocks, self.split.roles, strict=True)
            if block.text.count("\t") >= MIN_DATA_CELLS - 1
            and role is Role.PLAIN
            and any(map(str.isdigit, block.text))
        ]

    @cached_property
    def forms(self) -> list[Form]:
        return forms_of(self.tree, self.url, self.encoding) if self.tree.css_first("form") else []

    @cached_property
    def declared_links(self) -> list[tuple[list[str], str, str | None]]:
        """The `rel` words, `href` and `hreflang` of each <link>."""
        declared = (node.attributes for node in self.tree.tags("link"))
        return [
            ((each.get("rel") or "").lower().split(), href, each.get("hreflang"))
            for each in declared
            if (href := each.get("href"))
        ]

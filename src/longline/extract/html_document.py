"""The document of an HTML page: its title, main text, date and byline, under a site's rule if it has one."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longline.extract.byline import Byline
from longline.extract.dateline import Dateline
from longline.extract.html_structure import all_elements, elements_of_blocks
from longline.extract.layout import Block, Layout, Role, lay_out
from longline.extract.main_text import PageSplit, split_page
from longline.extract.metadata import Metadata
from longline.extract.rules import read_fields
from longline.extract.title import MAX_TITLE_LENGTH, choose_title
from longline.model import Document
from longline.settings.rules import Rule
from longline.structure import flatten

BYLINE_REACH = 8  # blocks from the headline, or from either end of the main text


class Reading(NamedTuple):
    """A page's document, with the layout of the whole page, in which no rule has removed anything."""

    document: Document
    tab_title: str
    layout: Layout
    split: PageSplit
    headline: int | None  # the index of its block
    core: list[Block]  # by which the page's kind is judged


def read_document(
    tree: LexborHTMLParser, source: str, url: str, metadata: Metadata, latest: date, rule: Rule | None
) -> Reading:
    """Return a page's document. No date after `latest` is believed."""
    layout = whole = _lay_out(tree.body)
    fields = read_fields(rule, tree, _join(whole.blocks)) if rule and rule.fields else {}
    # A rule chooses text; the links of what it removes are still followed.
    if rule and rule.remove:
        tree = tree.clone()
        for node in reversed(tree.css(",".join(rule.remove))):
            node.decompose()
        layout = _lay_out(tree.body)

    title_node = tree.css_first("title:not(svg title)")
    tab_title = " ".join(title_node.text().split()) if title_node else ""
    title, headline = choose_title(tab_title, metadata, layout, tree, url)
    description = metadata.first("description", "og:description")
    split = split_page(layout, headline, None if rule and rule.content else description)
    byline = _byline(metadata, layout, split, headline)
    day = Dateline(tree, metadata, layout, split, headline, latest).day(url, source)
    if rule and rule.content and (chosen := _outermost(tree, rule.content)):
        split = replace(split, main=[block for node in chosen for block in lay_out(node).blocks], rest=[])
        text, marks, _ = flatten(element for node in chosen for element in all_elements(node))
    else:
        text, marks, _ = flatten(elements_of_blocks(layout, split.main))

    document = Document(
        title=title,
        site_name=tab_title.replace(title, "").strip(" -_|–—·"),
        text=text,
        marks=marks,
        # The title is chosen from only the start of a very long <title>.
        rest="\n\n".join(filter(None, (tab_title * (len(tab_title) > MAX_TITLE_LENGTH), _join(split.rest)))),
        date=day.isoformat() if day else None,
        author=byline.author(),
        source=byline.source(),
        description=description,
        keywords=metadata.keywords(),
        headings=_headings(layout, split, headline),
        emphasis=[words for block in split.main for words in block.emphasis],
        section=metadata.first("columnname", "article:section") or None,
        fields=fields,
    )
    if layout is whole:
        return Reading(document, tab_title, whole, split, headline, split.core)
    return Reading(document, tab_title, whole, split_page(whole, None), None, split.core)


def _lay_out(body: LexborNode | None) -> Layout:
    return lay_out(body) if body else Layout()


def _outermost(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    """Return the elements that match a selector and are not inside another match."""
    nodes = {node.mem_id: node for node in tree.css(selector)}

    def is_inside_another(node: LexborNode | None) -> bool:
        while node and (node := node.parent):
            if node.mem_id in nodes:
                return True
        return False

    return [node for node in nodes.values() if not is_inside_another(node)]


def _join(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks)


def _headings(layout: Layout, split: PageSplit, headline: int | None) -> list[str]:
    headings = [block.text for block in split.main if block.is_heading]
    if headline is not None and split.roles[headline] is Role.PLAIN and layout.blocks[headline].is_heading:
        headings.insert(0, layout.blocks[headline].text)
    return list(dict.fromkeys(headings))


def _byline(metadata: Metadata, layout: Layout, split: PageSplit, headline: int | None) -> Byline:
    """Gather the blocks near the headline and the ends of the main text, where a byline may stand."""

    def around(index: int, before: int) -> list[int]:
        return [*range(index, index + BYLINE_REACH), *range(index - 1, index - 1 - before, -1)]

    def blocks(indexes: list[int]) -> list[Block]:
        inside = (index for index in dict.fromkeys(indexes) if 0 <= index < len(layout.blocks))
        return [layout.blocks[index] for index in inside if split.roles[index] is not Role.MENU]

    opening = (
        around(split.start, BYLINE_REACH)
        if headline is None
        else around(headline, 2) + around(split.start, 3)
    )
    return Byline(metadata, blocks(opening + around(split.end - 3, 0)))

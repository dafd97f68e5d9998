"""HTML pages."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longline.decoding import decode_with_name
from longline.extract.byline import Byline
from longline.extract.layout import Block, Layout, Role, lay_out
from longline.extract.links import find_links, refresh_target
from longline.extract.main_text import Division, divide
from longline.extract.metadata import Metadata
from longline.extract.rules import apply_rule, read_fields
from longline.extract.title import MAX_TITLE_LENGTH, choose_title
from longline.model import Document, Link, Response
from longline.settings.rules import Rule

BYLINE_REACH = 8  # blocks from the headline, or from either end of the main text
MAX_DESCRIPTION_LENGTH = 1000
MAX_SHELL_LENGTH = 200  # characters: a page with a refresh and no more text than this only forwards

_OPENS_AS_HTML = re.compile(
    rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
    rb"<(?:!doctype\s+html|html|head|body|title|meta|script|frameset|div|table|h1|p|a)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


@dataclass(frozen=True, slots=True)
class Page:
    document: Document
    links: list[Link]
    forwards_to: str | None = None


def is_html(response: Response) -> bool:
    """The bytes decide where they can, since servers mislabel files both ways."""
    opening = response.body[:2048].removeprefix(b"\xef\xbb\xbf")
    if _OPENS_AS_HTML.match(opening):
        return True
    is_binary = opening.count(0) > 8 and not opening.startswith(_BYTE_ORDER_MARKS)
    if not response.is_from_web and not response.header("content-type"):
        is_wide = opening.startswith(_BYTE_ORDER_MARKS) and _OPENS_AS_HTML.match(
            opening[2:].replace(b"\0", b"")
        )
        return bool(is_wide) or (
            response.url.lower().endswith((".html", ".htm", ".shtml", ".xhtml")) and not is_binary
        )
    is_download = response.header("content-disposition") and b"<" not in opening
    return "html" in (response.header("content-type") or "html").lower() and not (is_binary or is_download)


def read_html(response: Response, rule: Rule | None = None, obey_nofollow: bool = True) -> Page:
    url = response.url
    encoding, source = decode_with_name(response.body, response.header("content-type"), url)
    tree = LexborHTMLParser(source)
    metadata = Metadata(tree)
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
    title, headline = choose_title(tab_title, metadata, layout.blocks)
    division = divide(layout, headline)
    byline = _byline(metadata, layout, division, headline)
    roles = division.roles if layout is whole else divide(whole, None).roles
    if rule and rule.content and (chosen := _outermost(tree, rule.content)):
        division = replace(
            division, main=[block for node in chosen for block in lay_out(node).blocks], rest=[]
        )
    # Somewhere it is already tomorrow.
    latest = datetime.fromtimestamp(response.fetched_at, UTC).date() + timedelta(days=1)
    day = byline.day(url, latest)
    robots = metadata.robots(response.all_headers("x-robots-tag"))

    document = Document(
        title=title,
        site_name=tab_title.replace(title, "").strip(" -_|–—·")[:MAX_TITLE_LENGTH],
        text=_join(division.main),
        rest=_join(division.rest),
        date=day.isoformat() if day else None,
        author=byline.author(),
        source=byline.source(),
        description=metadata.first("description", "og:description")[:MAX_DESCRIPTION_LENGTH],
        keywords=metadata.keywords(),
        headings=_headings(layout, division, headline),
        emphasis=[words for block in division.main for words in block.emphasis],
        noindex="noindex" in robots,
        section=metadata.first("columnname", "article:section") or None,
    )
    if rule:
        document = apply_rule(document, rule, fields)
    if obey_nofollow:
        whole.anchors = [anchor for anchor in whole.anchors if not anchor.nofollow]
    links = find_links(tree, whole, roles, url, encoding, latest)
    refresh = refresh_target(metadata.first("refresh"), url, encoding)
    if (
        refresh
        and response.is_from_web
        and len(document.text) <= MAX_SHELL_LENGTH
        and not tree.css_first("noscript meta")
    ):
        return Page(document, [], forwards_to=refresh)
    if refresh:
        links.append(Link(refresh, ""))
    return Page(document, [] if obey_nofollow and "nofollow" in robots else links)


def _lay_out(body: LexborNode | None) -> Layout:
    return lay_out(body) if body else Layout()


def _outermost(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    nodes = {node.mem_id: node for node in tree.css(selector)}

    def is_inside_another(node: LexborNode | None) -> bool:
        while node and (node := node.parent):
            if node.mem_id in nodes:
                return True
        return False

    return [node for node in nodes.values() if not is_inside_another(node)]


def _join(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks)


def _headings(layout: Layout, division: Division, headline: int | None) -> list[str]:
    headings = [block.text for block in division.main if block.is_heading]
    if headline is not None and division.roles[headline] is Role.PLAIN and layout.blocks[headline].is_heading:
        headings.insert(0, layout.blocks[headline].text)
    return list(dict.fromkeys(headings))


def _byline(metadata: Metadata, layout: Layout, division: Division, headline: int | None) -> Byline:
    def around(index: int, before: int) -> list[int]:
        return [*range(index, index + BYLINE_REACH), *range(index - 1, index - 1 - before, -1)]

    def blocks(indexes: list[int]) -> list[Block]:
        inside = (index for index in dict.fromkeys(indexes) if 0 <= index < len(layout.blocks))
        return [layout.blocks[index] for index in inside if division.roles[index] is not Role.MENU]

    opening = (
        around(division.start, BYLINE_REACH)
        if headline is None
        else around(headline, 2) + around(division.start, 3)
    )
    return Byline(metadata, blocks(opening), blocks(around(division.end - 3, 0)))

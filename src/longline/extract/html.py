"""The HTML parser, which puts together a page's title, main text, byline and links."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longline.decoding import decode_with_name
from longline.errors import UnreadableError
from longline.extract import lists, scripts
from longline.extract.byline import MAX_LINE_LENGTH, Byline
from longline.extract.layout import Block, Layout, Role, lay_out
from longline.extract.links import base_of, find_links, links_in_markup, refresh_target
from longline.extract.main_text import PageSplit, split_page
from longline.extract.metadata import Metadata
from longline.extract.parsed_page import ParsedPage
from longline.extract.parts import wanted_parts
from longline.extract.rules import read_fields
from longline.extract.script_need import MAX_SHELL_LENGTH, script_need
from longline.extract.title import choose_title
from longline.messages import Message
from longline.model import UNBUILT, Document, Link, Page, PageKind, Response
from longline.settings.rules import Rule
from longline.text.counters import without_counters
from longline.urls import hash63, resolve, without_fragment

MAX_ANCHORS = 200_000  # the largest real indexes hold about 15,000
BYLINE_REACH = 8  # blocks from the headline, or from either end of the main text
SNIFF_BYTES = 2048  # the start of a body, which is checked for markup
MAX_NUL_BYTES = 8  # with more in that start, a body is binary unless it is UTF-16

_OPENS_AS_HTML = re.compile(
    rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
    rb"<(?:!doctype\s+html|html|head|body|title|meta|script|frameset|div|table|h1|p|a)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_BUILT_HEADER = "x-longline-built"
_SHELL_HEADERS = ("content-type", "content-disposition", "etag", "last-modified", _BUILT_HEADER)
_PATH = re.compile(r"/(?<![\d/]/)[\w./%?=&-]*")
_BYTE_ORDER_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)


def is_html(response: Response) -> bool:
    """Return whether a response is HTML. The bytes decide where they can, since servers mislabel files."""
    opening = response.body[:SNIFF_BYTES].removeprefix(BOM_UTF8)
    if _OPENS_AS_HTML.match(opening):
        return True
    is_binary = opening.count(0) > MAX_NUL_BYTES and not opening.startswith(_BYTE_ORDER_MARKS)
    if not response.is_from_web and not response.header("content-type"):
        is_wide = opening.startswith(_BYTE_ORDER_MARKS) and _OPENS_AS_HTML.match(
            opening[2:].replace(b"\0", b"")
        )
        return bool(is_wide) or (
            response.url.lower().endswith((".html", ".htm", ".shtml", ".xhtml")) and not is_binary
        )
    is_download = response.header("content-disposition") and b"<" not in opening
    return "html" in (response.header("content-type") or "html").lower() and not (is_binary or is_download)


def read_html(
    response: Response, rule: Rule | None = None, obey_nofollow: bool = True, is_signed_in: bool = False
) -> Page:
    """Parse an HTML response into its document and links, applying a site rule if one is given.

    With `is_signed_in`, links whose markup suggests an action, such as logging out, are flagged. Raises
    UnreadableError if the page has too many links.
    """
    url = response.url
    encoding, source = decode_with_name(response.body, response.header("content-type"), url)
    if len(source) > 4 * MAX_ANCHORS and source.count("<a ") + source.count("<A ") > MAX_ANCHORS:
        raise UnreadableError(
            Message("html-too-many-links", "it has more than {limit:,} links", limit=MAX_ANCHORS)
        )
    tree = original = LexborHTMLParser(scripts.with_xml_islands_inlined(source))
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
    description = metadata.first("description", "og:description")
    split = split_page(layout, headline, None if rule and rule.content else description)
    byline = _byline(metadata, layout, split, headline)
    if rule and rule.content and (chosen := _outermost(tree, rule.content)):
        split = replace(split, main=[block for node in chosen for block in lay_out(node).blocks], rest=[])
    # Somewhere it is already tomorrow.
    latest = datetime.fromtimestamp(response.fetched_at, UTC).date() + timedelta(days=1)
    day = byline.day(url, latest)
    robots = metadata.robots(response.all_headers("x-robots-tag"))

    document = Document(
        title=title,
        site_name=tab_title.replace(title, "").strip(" -_|–—·"),
        text=_join(split.main),
        rest=_join(split.rest),
        date=day.isoformat() if day else None,
        author=byline.author(),
        source=byline.source(),
        description=description,
        keywords=metadata.keywords(),
        headings=_headings(layout, split, headline),
        emphasis=[words for block in split.main for words in block.emphasis],
        noindex="noindex" in robots,
        section=metadata.first("columnname", "article:section") or None,
        fields=fields,
    )
    if obey_nofollow:
        whole.anchors = [anchor for anchor in whole.anchors if not anchor.nofollow]
    inline, base = scripts.inline_scripts(original), base_of(original, url, encoding)
    whole_split = split if layout is whole else split_page(whole, None)
    parsed = ParsedPage(
        url, base, encoding, original, whole, whole_split, headline if layout is whole else None, inline
    )
    is_built = response.header(_BUILT_HEADER) is not None
    raw_links = _raw_links(parsed, is_signed_in, is_built)

    text_length = sum(len(block.text) for block in whole.blocks)
    refresh = refresh_target(metadata.first("refresh"), url, encoding)
    if response.is_from_web:
        if refresh and len(document.text) <= MAX_SHELL_LENGTH and not original.css_first("noscript meta"):
            return Page(document, forwards_to=refresh)
        if text_length <= MAX_SHELL_LENGTH and not is_built:
            target = resolve(url, scripts.forwarding_target(inline) or "", encoding)
            if target and target not in (url, without_fragment(url)):
                return Page(document, forwards_to=target)
            raw_links += [Link(each, "") for script in inline for each in scripts.navigation_targets(script)]
        if not text_length and not whole.anchors and original.css_first("script, frame, iframe"):
            document = replace(document, title="", site_name="")  # a shell, for frames or a script to fill

    raw_links += [Link(refresh, "")] if refresh else []
    links = lists.with_pagination_marked(find_links(raw_links, url, base, encoding, latest), url)
    is_list = lists.is_list(split.core, links, document.date is not None)
    page = Page(
        document, links, PageKind.LIST if is_list else PageKind.PAGE, likeness=_content_hash(tab_title, whole)
    )
    if obey_nofollow and "nofollow" in robots:
        return replace(page, links=[])
    return _with_what_it_lacks(page, parsed, is_built) if response.is_from_web else page


def _raw_links(parsed: ParsedPage, is_signed_in: bool, is_built: bool) -> list[Link]:
    """Return the unresolved links in a page's markup, and those that its scripts spell out."""
    scripted = scripts.ScriptedPage(parsed.tree, parsed.inline_scripts, parsed.url)
    in_markup = list(
        links_in_markup(parsed.tree, parsed.layout, parsed.split.roles, parsed.body, is_signed_in, is_built)
    )
    return [
        *scripts.without_viewers(in_markup),
        *scripts.page_links(scripted),
        *(link._replace(in_body=not link.in_menu) for link in scripts.embedded_files(scripted, in_markup)),
    ]


def _with_what_it_lacks(page: Page, parsed: ParsedPage, is_built: bool) -> Page:
    """Add a crawled page's items, the parts that it wants, and what its scripts hold back."""
    page = replace(page, items=lists.items_of(page.links, page.kind is PageKind.LIST))
    page = replace(page, script_need=(need := script_need(parsed, page, is_built)))
    page = replace(page, wanted_parts=[] if page.document.noindex else wanted_parts(parsed, page, is_built))
    if need:
        # Pages that one shell serves are alike only until their scripts have run.
        return replace(page, likeness=None) if need in UNBUILT else page
    is_place = "#" in parsed.url and not is_built  # its fragment is no route after all
    return Page(page.document, forwards_to=without_fragment(parsed.url)) if is_place else page


def built_page(shell: Response, markup: str) -> Response:
    """Return a response that holds a page as a browser or a recipe has built it.

    It has no validators, since its content may change while its shell does not. Its byte order mark outranks the
    charset that the markup, or a rule, names.
    """
    kept = (each for each in shell.headers if each[0].lower() not in _SHELL_HEADERS)
    headers = (("Content-Type", "text/html; charset=utf-8"), (_BUILT_HEADER, "1"), *kept)
    return replace(shell, headers=headers, body=markup.encode("utf-8-sig", "replace"), parts=())


def _content_hash(title: str, layout: Layout) -> int | None:
    """Hash a page's text and unresolved links, so that it is recognised under any URL."""
    if not layout.blocks:
        return None
    # Counters and echoes of the requested URL stand on short lines, so only those are cleaned of them.
    lines = without_counters(
        "\n".join(each.text for each in layout.blocks if len(each.text) <= MAX_LINE_LENGTH)
    )
    paragraphs = (each.text for each in layout.blocks if len(each.text) > MAX_LINE_LENGTH)
    parts = [
        title,
        _PATH.sub("", lines) if layout.anchors else lines,
        *paragraphs,
        *(each.href for each in layout.anchors),
    ]
    return hash63("\0".join(parts).encode(errors="replace"))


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
    return Byline(metadata, blocks(opening), blocks(around(split.end - 3, 0)))

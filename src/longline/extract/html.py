"""The HTML parser, which puts together a page's document, its links and what it lacks."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from longline.decoding import decode_with_name
from longline.errors import UnreadableError
from longline.extract import lists, scripts
from longline.extract.attachments import attachment_names
from longline.extract.byline import MAX_LINE_LENGTH
from longline.extract.html_document import read_document
from longline.extract.html_tree import parse_html
from longline.extract.layout import Layout
from longline.extract.links import base_of, find_links, links_in_markup, refresh_target
from longline.extract.metadata import Metadata
from longline.extract.parsed_page import ParsedPage
from longline.extract.parts import wanted_parts
from longline.extract.script_need import MAX_SHELL_LENGTH, script_need
from longline.extract.variants import is_variant, translations
from longline.messages import Message
from longline.model import UNBUILT, Link, Page, PageKind, Response
from longline.settings.rules import Rule
from longline.text.counters import without_counters
from longline.urls import hash63, resolve, without_fragment

MAX_ANCHORS = 200_000  # the largest real indexes hold about 15,000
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
    metadata = Metadata(tree := parse_html(source))
    # Somewhere it is already tomorrow.
    latest = datetime.fromtimestamp(response.fetched_at, UTC).date() + timedelta(days=1)
    document, tab_title, whole, split, headline, core = read_document(
        tree, source, url, metadata, latest, rule
    )
    robots = metadata.robots(response.all_headers("x-robots-tag"))
    document = replace(document, noindex=True) if "noindex" in robots else document
    if obey_nofollow:
        whole.anchors = [anchor for anchor in whole.anchors if not anchor.nofollow]
    inline, base = scripts.inline_scripts(tree), base_of(tree, url, encoding)
    parsed = ParsedPage(url, base, encoding, tree, whole, split, headline, inline)
    is_built = response.header(_BUILT_HEADER) is not None
    raw_links = _raw_links(parsed, is_signed_in, is_built)

    text_length = sum(len(block.text) for block in whole.blocks)
    refresh = refresh_target(response.header("refresh") or "", url, url, encoding) or refresh_target(
        metadata.first("refresh"), url, base, encoding
    )
    if response.is_from_web:
        if refresh and len(document.text) <= MAX_SHELL_LENGTH and not tree.css_first("noscript meta"):
            return Page(document, forwards_to=refresh)
        if text_length <= MAX_SHELL_LENGTH and not is_built:
            target = resolve(url, scripts.forwarding_target(inline) or "", encoding)
            if target and target not in (url, without_fragment(url)):
                return Page(document, forwards_to=target)
            raw_links += [Link(each, "") for script in inline for each in scripts.navigation_targets(script)]
        if not text_length and not whole.anchors and tree.css_first("script, frame, iframe"):
            document = replace(document, title="", site_name="")  # a shell, for frames or a script to fill

    raw_links += [Link(refresh, "")] if refresh else []
    links = lists.with_pagination_marked(find_links(raw_links, url, base, encoding, latest), url)
    is_list = lists.is_list(core, links, document.date is not None)
    document = replace(document, attachments=attachment_names(parsed), is_variant=is_variant(parsed))
    page = Page(
        document, links, PageKind.LIST if is_list else PageKind.PAGE, likeness=_content_hash(tab_title, whole)
    )
    if obey_nofollow and "nofollow" in robots:
        return replace(page, links=[])
    if not response.is_from_web:
        return page
    page = _with_what_it_lacks(page, parsed, is_built)
    return page if page.forwards_to else replace(page, links=page.links + translations(parsed, page.links))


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

"""Extraction of a page's links, each with its anchor text, the words around it and its date in a list."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from selectolax.lexbor import LexborHTMLParser

from longline.extract.block_rules import LINK_SHARE
from longline.extract.controls import opens_item
from longline.extract.layout import Anchor, Block, Layout, Role
from longline.model import Link, PageKind
from longline.text.dates import find_date
from longline.urls import resolve

MAX_ANCHOR_LENGTH = 120
CONTEXT_REACH = 60  # characters on either side of an anchor

MAX_ANCHOR_SEARCH = 5000  # characters searched for an anchor's text, so that a huge block stays cheap

# Anything larger than these is more than one row of a list, so a date in it may be another link's.
MAX_ROW_BLOCKS = 5
MAX_ROW_LENGTH = 300
MAX_ROW_LINKS = 3

_ROWS = ("li", "tr", "dl", "article")
_YEAR = re.compile(r"(?:19|20)\d\d")
_TRIMMINGS = " \t\n[]()（）【】|·-–—:：0123456789"  # brackets, and a time of day
_ACTION_LINKS = ", ".join(
    [
        "a[onclick*=confirm], a[data-confirm], a[data-method]:not([data-method=get i])",
        # An icon has no text, so only its attributes show what it does.
        *(
            f"a[class*={word} i], a[id*={word} i], a:has(> [class*={word} i])"
            for word in ("logout", "sign-out", "delete", "trash")
        ),
        *(
            f'a[title="{word}" i], a[aria-label="{word}" i]'
            for word in ("delete", "remove", "cancel", "log out", "logout", "删除", "取消", "退出")
        ),
    ]
)
_FEEDS = 'link[href][rel~=alternate i]:is([type*="rss" i], [type*="atom" i])'
_REFRESH = re.compile(r"\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)


def base_of(tree: LexborHTMLParser, url: str, encoding: str) -> str:
    """Return the URL against which a page's relative links are resolved."""
    declared = tree.css_first("base[href]")
    return (declared and resolve(url, declared.attributes["href"] or "", encoding)) or url


def find_links(raw_links: Iterable[Link], url: str, base: str, encoding: str, latest: date) -> list[Link]:
    """Resolve a page's links, and merge them into one for each target URL."""
    resolved: dict[str, str | None] = {}
    words: dict[str, Link] = {}
    days: dict[str, int] = {}
    actions: set[str] = set()
    in_body: set[str] = set()
    turns: set[str] = set()
    for link in raw_links:
        if link.url not in resolved:
            resolved[link.url] = resolve(base, link.url, encoding)
        target = resolved[link.url]
        if target is None or target == url:
            continue
        # Of several links to one page, the first with words of its own outside a menu says most.
        known = words.get(target)
        if known is None or (link.anchor and (not known.anchor or known.in_menu > link.in_menu)):
            words[target] = link
        if link.acts:
            actions.add(target)
        if link.turns_page:
            turns.add(target)
        if link.in_body:
            in_body.add(target)
        if link.day and link.day <= latest.toordinal():
            days[target] = link.day
    return [
        Link(
            to,
            link.anchor[:MAX_ANCHOR_LENGTH],
            link.context,
            link.in_menu,
            days.get(to),
            link.kind,
            None,
            to in turns,
            to in actions,
            to in in_body,
        )
        for to, link in words.items()
    ]


def refresh_target(content: str, url: str, base: str, encoding: str) -> str | None:
    """Return the URL that a Refresh header or its meta tag leads to, or None if it only reloads the page."""
    found = _REFRESH.match(content)
    target = resolve(base, found[1].strip(), encoding) if found else None
    return None if target == url else target


def links_in_markup(
    tree: LexborHTMLParser, layout: Layout, roles: list[Role], body: range, is_signed_in: bool, is_built: bool
) -> Iterator[Link]:
    """Yield the unresolved links of a page's anchors, frames and feed declarations.

    `body` is where the main text and its attachments lie among the blocks. Only in a page that scripts have
    built may a bare fragment lead to another page.
    """
    skipped = ("javascript:",) if is_built else ("#", "javascript:")
    block, offset = -1, 0
    headings = _headings_above(layout.blocks)
    actions = {node.attributes.get("href") for node in tree.css(_ACTION_LINKS)} if is_signed_in else ()
    dated = [
        len(each.text) <= MAX_ROW_LENGTH and _YEAR.search(each.text) is not None for each in layout.blocks
    ]
    for anchor in layout.anchors:
        if anchor.href.startswith(skipped):
            continue
        words = " ".join(anchor.text.split())[:MAX_ANCHOR_LENGTH]
        context, in_menu = "", False
        if opens_item(words):
            words = _card_title(anchor, layout.blocks) or words
        if anchor.block < len(layout.blocks):
            around, in_menu = layout.blocks[anchor.block], roles[anchor.block] is Role.MENU
            text, offset, block = around.text, offset if anchor.block == block else 0, anchor.block
            if around.link_size > LINK_SHARE * around.size:
                context = headings[block]  # the words beside it belong to other links
            elif words and (at := text.find(words, offset, offset + MAX_ANCHOR_SEARCH)) >= 0:
                offset = at + len(words)
                context = f"{text[max(0, at - CONTEXT_REACH) : at]}\t{text[offset : offset + CONTEXT_REACH]}"
        is_near_date = not in_menu and any(
            dated[max(0, anchor.block - MAX_ROW_BLOCKS) : anchor.block + MAX_ROW_BLOCKS]
        )
        yield Link(
            anchor.href,
            words,
            context.strip(),
            in_menu,
            _listed_day(anchor, layout.blocks) if is_near_date else None,
            acts=anchor.href in actions,
            in_body=anchor.block in body and not in_menu,
        )
    for frame in tree.css("frame[src], iframe[src]"):
        yield Link(frame.attributes["src"] or "", "")
    for feed in tree.css(_FEEDS):
        href, title = feed.attributes["href"] or "", feed.attributes.get("title") or ""
        if not re.search("comment|评论", href + title, re.IGNORECASE):  # a blog has one for each article
            yield Link(href, title, in_menu=True, kind=PageKind.FEED)


def _card_title(anchor: Anchor, blocks: list[Block]) -> str:
    """Return the heading of the card that a link such as "Read more" ends."""
    card = anchor.box
    while card.parent and 0 < card.parent.end - card.parent.start <= MAX_ROW_BLOCKS:
        card = card.parent
    own = blocks[card.start : card.end] if card.end - card.start <= MAX_ROW_BLOCKS else []
    return next((each.text[:MAX_ANCHOR_LENGTH] for each in own if each.is_heading), "")


def _listed_day(anchor: Anchor, blocks: list[Block]) -> int | None:
    """Return the date that opens or closes a link's row in a list, as an ordinal.

    A date inside a headline is part of the news, and does not count.
    """
    row = anchor.box
    while row.tag not in _ROWS and row.parent and 0 < row.parent.end - row.parent.start <= MAX_ROW_BLOCKS:
        row = row.parent
    around = blocks[row.start : row.end] if row.tag in _ROWS and row.end - row.start <= MAX_ROW_BLOCKS else []
    for block in around or blocks[anchor.block : anchor.block + 1]:
        if len(block.text) <= MAX_ROW_LENGTH and block.links <= MAX_ROW_LINKS and _YEAR.search(block.text):
            for cell in reversed(block.text.split("\t")):
                if day := _date_at_an_end(cell, anchor.text.strip()):
                    return day
    return None


def _date_at_an_end(cell: str, headline: str) -> int | None:
    beside = cell.replace(headline, " ") if headline else cell
    for text, may_open in ((beside, True), (cell, False)):  # some lists put the date inside the link, last
        if found := find_date(text):
            day, start, end = found
            if not text[end:].strip(_TRIMMINGS) or (may_open and not text[:start].strip(_TRIMMINGS)):
                return day.toordinal()
    return None


def _headings_above(blocks: list[Block]) -> list[str]:
    """Return, for each block, the heading of its section."""
    headings, current = [], ""
    for block in blocks:
        if block.is_heading and not block.links:
            current = block.text[:CONTEXT_REACH]
        headings.append(current)
    return headings

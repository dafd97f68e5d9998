"""The other responses that belong to a page: frames, pictures, sequels and the answer to its query form.

A page names the parts that it wants, the crawler fetches them, and their documents are merged into the page's.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from longline.extract.controls import is_pager, page_number
from longline.extract.forms import forms_in, is_shown, next_page_request, query_request
from longline.extract.layout import Box, Embed, Role
from longline.extract.lists import (
    MIN_ENTRIES,
    MIN_HEADLINES,
    adds_page_number,
    dated_items,
    headline_items,
    next_label,
)
from longline.extract.parsed_page import ParsedPage
from longline.model import (
    UNBUILT,
    Document,
    Link,
    Page,
    PageKind,
    Part,
    PartKind,
    Request,
    Response,
    ScriptNeed,
)
from longline.structure import Heading, ListItem, Paragraph
from longline.urls import hash63, resolve, series_of, site_of

HEADER = "x-longline-part"  # of a stored part: its kind and name

CAPTION_BYTES = (
    120  # a notice with less text of its own than this says what it has to in its picture or frame
)
BARE_BYTES = 400  # of main text: with more, a page has content of its own, even if some of that is misjudged
PICTURE_REACH = 12  # blocks after the headline within which a notice's picture stands
MIN_PICTURE_PIXELS = 200  # on its longer side: a smaller one is an icon
MIN_FRAME_PIXELS = 120  # in height: a lower one holds a banner, a clock or a counter
MAX_FRAMES = 4
MIN_TABLE_ROWS = 2

_ORNAMENT = re.compile(
    r"logo|icon|btn|button|banner|qr_?code|ewm|erweima|share|print|spacer|blank|\.(?:gif|svg)(?:$|\?)",
    re.IGNORECASE,
)
_PART_NUMBER = re.compile(
    r"[(（\[【]\s*(?:\d+(?:/\d+)?|[一二三四五六七八九十上中下])\s*[)）\]】]|第?\s*\d+\s*[页頁]"
    r"|\b(?:page|part) \d+(?: of \d+)?|_\d+\b",
    re.IGNORECASE,
)
_INDEX_PAGE = re.compile(r"/(?:index|list|default)[^/]*$", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(?<=[_=/-])[01](?=(?:\.\w+|/)?$|&)")


def key_of(part: Part) -> str:
    """Return the text by which a fetched part is known among a response's parts."""
    return f"{part.kind} {part.name}"


def as_part(response: Response, part: Part) -> Response:
    """Return a fetched response labelled as the given part."""
    return replace(response, headers=((HEADER, key_of(part)), *response.headers))


def kind_of(response: Response) -> PartKind:
    return PartKind((response.header(HEADER) or "").partition(" ")[0])


def wanted_parts(parsed: ParsedPage, page: Page, is_built: bool) -> list[Part]:
    """Return the parts that a page names. A browser has already put all but the pictures into one that `is_built`."""
    is_bare = page.kind is PageKind.PAGE and parsed.prose_size < BARE_BYTES
    pictures = _pictures(parsed) if is_bare and page.script_need not in UNBUILT else []
    if is_built:
        return pictures
    frames = [_fetched(PartKind.FRAME, url) for url in _frames(parsed, page)][:MAX_FRAMES]
    if page.kind is not PageKind.PAGE or page.items:
        return frames
    if sequel := _second_part(parsed, page):
        return [*frames, *pictures, Part(PartKind.SEQUEL, sequel, "2")]
    is_bare = is_bare and not (parsed.data_rows or dated_items(page.links))
    query = (
        query_request(parsed.forms) if is_bare and not (page.document.date and parsed.prose_size) else None
    )
    return [*frames, *pictures, *([Part(PartKind.RESULT, query, "default")] if query else [])]


def _fetched(kind: PartKind, url: str) -> Part:
    return Part(kind, Request(url), f"{hash63(url.encode()):x}")


def _frames(parsed: ParsedPage, page: Page) -> Iterator[str]:
    """Yield the URLs of the frames that the page's own site shows in its content."""
    roles = parsed.split.roles
    for embed in (each for each in parsed.layout.embeds if each.node.tag == "iframe"):
        url = resolve(parsed.base, embed.node.attributes.get("src") or "", parsed.encoding)
        is_placed = not _is_beside_content(embed.box) and (
            embed.block in parsed.body or not roles or page.kind is PageKind.LIST
        )
        is_followed = any(link.url == url for link in page.links)  # a file's viewer is not
        is_visible = is_shown(embed.node) and _pixels(embed, "height") >= MIN_FRAME_PIXELS
        if url and is_placed and is_followed and is_visible and site_of(url) == site_of(parsed.url):
            yield url


def _pictures(parsed: ParsedPage) -> list[Part]:
    """Return the pictures of a notice that has nothing else to say."""
    if (headline := parsed.headline) is None:
        return []
    pictures = [
        embed
        for embed in parsed.layout.embeds
        if embed.node.tag == "img"
        and headline < embed.block <= headline + PICTURE_REACH
        and _may_hold_text(embed)
    ]
    if not pictures:
        return []
    shared = next((box for box in _boxes_around(pictures[0].box) if box.start <= headline and box.end), None)
    blocks = range(headline + 1, shared.end if shared else len(parsed.layout.blocks))
    own_size = sum(parsed.layout.blocks[at].size for at in blocks if parsed.split.roles[at] is Role.PLAIN)
    if min(own_size, parsed.prose_size or own_size) >= CAPTION_BYTES:
        return []
    urls = (
        resolve(parsed.base, _source(each), parsed.encoding) for each in pictures if each.block <= blocks.stop
    )
    return [_fetched(PartKind.PICTURE, url) for url in dict.fromkeys(urls) if url]


def _source(picture: Embed) -> str:
    attributes = picture.node.attributes
    return attributes.get("data-src") or attributes.get("data-original") or attributes.get("src") or ""


def _may_hold_text(picture: Embed) -> bool:
    is_large = max(_pixels(picture, "width"), _pixels(picture, "height")) >= MIN_PICTURE_PIXELS
    is_icon = min(_pixels(picture, "width"), _pixels(picture, "height")) < MIN_PICTURE_PIXELS / 4
    source = _source(picture)
    return (
        bool(source)
        and is_large
        and not (is_icon or _ORNAMENT.search(source) or _is_beside_content(picture.box))
    )


def _pixels(embed: Embed, side: str) -> float:
    """Return a side's length as the markup gives it. One that it does not give may be any length."""
    attributes = embed.node.attributes
    styled = re.search(rf"(?<![\w-]){side}\s*:\s*(\d{{1,9}})px", attributes.get("style") or "")
    given = styled[1] if styled else (attributes.get(side) or "").removesuffix("px")[:9]
    return int(given) if given.isdecimal() else float("inf")


def _boxes_around(box: Box | None) -> Iterator[Box]:
    while box:
        yield box
        box = box.parent


def _is_beside_content(box: Box) -> bool:
    """Return whether a box lies in a menu or an aside. A wrapper that is only named like one does not count."""
    near = takewhile(lambda each: each.role is not Role.CONTENT, _boxes_around(box))
    return any(each.role > Role.CONTENT and (not each.is_guessed or at < 2) for at, each in enumerate(near))


def _second_part(parsed: ParsedPage, page: Page) -> Request | None:
    """Return the request for the second part of a text, if this page looks like the first."""
    for link in (each for each in page.links if is_pager(each.anchor)):
        is_second = page_number(link.anchor) == 2
        counts_up = (
            is_second and _LAST_NUMBER.sub(lambda found: str(int(found[0]) + 1), parsed.url) == link.url
        )
        if counts_up or (adds_page_number(parsed.url, link.url) and next_label([link.anchor], 1)):
            is_list = len(headline_items(each for each in page.links if each.in_body)) >= MIN_HEADLINES
            is_list |= not page.document.date and _INDEX_PAGE.search(link.url) is not None
            return None if is_list else Request(link.url)
    return next_page_request(parsed.forms, 1) if parsed.data_rows else None


def merged(page: Page, parts: Sequence[tuple[Response, Page | None]]) -> Page:
    """Return a page with its fetched parts merged in. A part that could not be had or read comes with None."""
    for response, part in parts:
        if part and not part.document.noindex and not part.forwards_to:
            page = _MERGERS[kind_of(response)](page, part, response)
    fetched = {response.header(HEADER) for response, _ in parts}
    return replace(page, wanted_parts=[each for each in page.wanted_parts if key_of(each) not in fetched])


def has_table(document: Document) -> bool:
    return sum("\t" in line for line in document.text.split("\n")) >= MIN_TABLE_ROWS


def _with_frame(page: Page, frame: Page, response: Response) -> Page:
    if frame.script_need in UNBUILT:  # the browser builds it in its page
        return replace(
            page,
            links=_with_part_marked(page.links, page, response),
            script_need=page.script_need or ScriptNeed.CONTENT,
        )
    is_body = len(page.document.text.encode()) < CAPTION_BYTES <= len(frame.document.text.encode())
    if frame.document.type != "html" or frame.kind is not PageKind.PAGE or frame.items:
        return page  # it is followed as a link, and has a pager of its own
    if not (has_table(frame.document) or is_body):
        return page
    page = _absorb(page, frame, response)
    title = page.document.title or frame.document.title
    # The frame's own title says what its table is.
    rest = "\n\n".join(filter(None, (page.document.rest, frame.document.title.removeprefix(title))))
    document = replace(page.document, title=title, rest=rest, date=page.document.date or frame.document.date)
    return replace(page, document=document, wanted_parts=page.wanted_parts + _only(PartKind.SEQUEL, frame))


def _with_picture(page: Page, picture: Page, _: Response) -> Page:
    if picture.document.type != "image":
        return page
    return replace(
        page, document=page.document.with_elements(page.document.elements + picture.document.elements)
    )


def _with_sequel(page: Page, sequel: Page, response: Response) -> Page:
    titles = {_PART_NUMBER.sub("", each.document.title).strip(" -_|") for each in (page, sequel)}
    is_of_frame = sequel.document.title in page.document.rest.split("\n\n") and has_table(sequel.document)
    dates = {each.document.date for each in (page, sequel)} - {None}
    is_new = any(
        block not in page.document.text and not _is_pager_line(block)
        for block in sequel.document.text.split("\n\n")
    )
    if (
        (len(titles) > 1 and not is_of_frame)
        or len(dates) > 1
        or not is_new
        or sequel.items
        or sequel.document.type != "html"
    ):
        return page
    number = int((response.header(HEADER) or "").partition(" ")[2])
    page = _absorb(page, sequel, response)
    pagers = {link.anchor: link.url for link in sequel.links if is_pager(link.anchor)}
    taken = {link.url for link in page.links if link.is_part}
    url = pagers[label] if (label := next_label(pagers, number)) else None
    if url and url not in taken and series_of(url) == series_of(response.url):
        request: Request | None = Request(url)
    else:
        request = next_page_request(forms_in(response), number)
    following = [Part(PartKind.SEQUEL, request, str(number + 1))] if request else []
    return replace(page, wanted_parts=page.wanted_parts + following + _only(PartKind.PICTURE, sequel))


def _with_result(page: Page, result: Page, _: Response) -> Page:
    """Put the answer to a query form in the place of its page, if it says more."""
    says_more = len(result.document.text) > len(page.document.text) or len(result.links) > len(page.links)
    if not says_more or result.document.type != "html":
        return page
    return replace(
        result, document=replace(result.document, title=page.document.title or result.document.title)
    )


def _with_links(page: Page, found: Page, _: Response) -> Page:
    links = _joined_links(page.links, found.links)
    is_list = len(dated_items(found.links)) >= MIN_ENTRIES
    return replace(page, links=links, kind=PageKind.LIST if is_list else page.kind)


_MERGERS = {
    PartKind.FRAME: _with_frame,
    PartKind.PICTURE: _with_picture,
    PartKind.SEQUEL: _with_sequel,
    PartKind.RESULT: _with_result,
    PartKind.LINKS: _with_links,
}


def _only(kind: PartKind, page: Page) -> list[Part]:
    return [each for each in page.wanted_parts if each.kind is kind]


def _absorb(page: Page, part: Page, response: Response) -> Page:
    """Add a part's text and links to the page's, and mark the page's link to it."""
    whole, added = page.document, part.document
    following = added.elements
    if following and isinstance(following[0], Heading | Paragraph) and following[0].text == added.title:
        following = following[1:] or following
    elements = whole.elements + following
    kept = (
        each
        for each in elements
        if not (isinstance(each, Paragraph | ListItem) and _is_pager_line(each.text))
    )
    document = replace(
        whole.with_elements(kept),
        attachments=list(dict.fromkeys(whole.attachments + added.attachments)),
        headings=list(dict.fromkeys(whole.headings + added.headings)),
        emphasis=whole.emphasis + added.emphasis,
    )
    links = _with_part_marked(_joined_links(page.links, part.links), page, response)
    is_filled = page.script_need in (*UNBUILT, ScriptNeed.QUERY)
    return replace(
        page,
        document=document,
        links=links,
        likeness=None,
        script_need=None if is_filled else page.script_need,
    )


def _with_part_marked(links: list[Link], page: Page, part: Response) -> list[Link]:
    asked = {each.request.url for each in page.wanted_parts if key_of(each) == part.header(HEADER)}
    return [link._replace(is_part=True) if link.url in asked else link for link in links]


def _is_pager_line(block: str) -> bool:
    return " " in block and "\t" not in block and all(map(is_pager, block.split()))


def _joined_links(own: list[Link], others: list[Link]) -> list[Link]:
    known = {link.url for link in own}
    return own + [link for link in others if link.url not in known]

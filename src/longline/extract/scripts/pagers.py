"""The links to pages that scripts give, with those of a pager recognised and counted up."""

import re
from collections.abc import Iterator
from itertools import islice

from longline.extract.controls import MAX_LABEL_LENGTH, is_pager
from longline.extract.scripts.addresses import is_whole
from longline.extract.scripts.embedded import file_of
from longline.extract.scripts.page import ScriptedPage
from longline.extract.scripts.series import (
    MAX_LIST_PAGES,
    Series,
    current_page,
    page_count,
    page_turn,
    series_around,
)
from longline.extract.scripts.widgets import widget_links
from longline.model import Link

_ORDINAL = re.compile(r"\W*(?:第|page)?\s*(\d{1,4})\s*(?:/\s*\d+)?\s*[页頁]?\W*", re.IGNORECASE)
_FIRST = re.compile(r"\W*(?:首[页頁]|第一[页頁]|first(?: page)?)\W*", re.IGNORECASE)
_LAST = re.compile(r"[尾末]|最[后後]|last", re.IGNORECASE)
_BACK = re.compile(r"[上前]|prev|newer|^[<«‹←]+$", re.IGNORECASE)
_NO_SUCH_PAGE = re.compile(r"[_=/-]-\d|(?:[_/-]0(?:\.\w+|/)?$|(?:page\w*|\bp)=0\b)", re.IGNORECASE)


def page_links(page: ScriptedPage) -> Iterator[Link]:
    """Yield the unresolved links that a page's scripts and controls give, other than those to files."""
    links = [link for link in page.links if not file_of(link)]
    pager = [link for link in links if _is_of_pager(link)]
    drawn = list(islice(widget_links(page.program), MAX_LIST_PAGES))
    shown = list(_counted_up(pager, page))
    # A page may define its own createPageHTML, whose addresses are then the true ones.
    agrees = not shown or not {link.url for link in drawn}.isdisjoint(link.url for link in shown)
    turns = drawn if drawn and agrees else shown
    yield from turns
    taken = {link.url for link in (*pager, *turns)}
    for link in links:
        # Beside a pager "首页" is the list's first page, and anywhere else the site's.
        if link.acts or not (link.url in taken or (pager and _FIRST.fullmatch(link.anchor))):
            yield link
    if declared := page.trees[0].css_first("link[rel=next i]"):
        yield from _declared_next(declared.attributes.get("href") or "")


def _declared_next(url: str) -> Iterator[Link]:
    # Blogs declare the next article in the same way, but its address holds no small number near the end.
    if is_whole(url) and re.search(r"(?:[=/_-]|page|\bp)\d{1,3}(?:\.\w+|/|&.*)?$", url):
        yield page_turn(url, "next")


def _ordinal(link: Link) -> int | None:
    return int(found[1]) if (found := _ORDINAL.fullmatch(link.anchor)) else None


def _is_of_pager(link: Link) -> bool:
    if link.acts or len(link.anchor) > MAX_LABEL_LENGTH:
        return False
    if (ordinal := _ordinal(link)) is not None:  # a slide's or a year's number is not followed by its address
        return ordinal <= 1 or (ordinal < 1000 and bool(series_around(link.url, {ordinal, ordinal - 1})))
    return is_pager(link.anchor) or bool(re.fullmatch(r"[<«‹←]+|最[后後]一?[页頁]", link.anchor))


def _counted_up(pager: list[Link], page: ScriptedPage) -> Iterator[Link]:
    """Yield every page of a pager whose count and numbering are known, or else those that it shows."""
    if not pager:
        return
    numbers = page.program.on_load.numbers
    count, current = page_count(numbers), current_page(numbers)
    # Links that show their ordinal are the best evidence, and those to high pages show the usual address.
    pager = sorted(pager, key=lambda link: -(_ordinal(link) or 0))
    if count and (_ordinal(pager[0]) or 0) > count + 1:
        count = None  # the variable meant something else, such as how many numbers to show
    series = next(filter(None, (_series_of(link, count, current, page.url) for link in pager)), None)
    if series and count:
        yield from series.links(count)
        return
    numbered = {link.url for link in pager if _ordinal(link)}
    for link in reversed(pager):
        ordinal = _ordinal(link)
        if ordinal is not None:
            if 1 < ordinal <= (count or ordinal):
                yield page_turn(link.url, str(ordinal))
        elif _may_exist(link, count) and link.url not in numbered:
            yield page_turn(link.url, link.anchor)


def _series_of(link: Link, count: int | None, current: int | None, here: str) -> Series | None:
    """Return the series that a pager's link belongs to, if the link shows whether it counts from 0 or 1."""
    ordinal = _ordinal(link) or (count if _LAST.search(link.anchor) else None)
    if ordinal is not None:
        found = series_around(link.url, {ordinal}) or series_around(link.url, {ordinal - 1})
        return found[0]._replace(first=found[1] - ordinal + 1) if found and ordinal > 1 else None
    if _BACK.search(link.anchor) or current not in (None, 0, 1):
        return None
    found = series_around(link.url, {1, 2} if current is None else {current + 1})
    is_on_first_page = found and (current == 0 or found[0].number_in(here) is None)
    return found[0]._replace(first=found[1] - 1) if found and is_on_first_page else None


def _may_exist(link: Link, count: int | None) -> bool:
    """Return whether a link that shows no ordinal may lead to a page after the first."""
    if count == 1 or _NO_SUCH_PAGE.search(link.url):
        return False
    found = series_around(link.url, range(MAX_LIST_PAGES))
    if _BACK.search(link.anchor):
        return found is not None and found[1] > 1
    return not (found and count and found[1] == count + 1)

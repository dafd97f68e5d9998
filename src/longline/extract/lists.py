"""Recognition of list pages, their items and their pagination links."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import count

from longline.extract.controls import is_next_page, is_onward, is_pager, names_a_page, page_number
from longline.extract.layout import Block, size_of
from longline.model import Item, Link
from longline.urls import pattern_of, series_of

MIN_ENTRIES = 3  # links that it takes to make a list
MIN_HEADLINES = 5  # needed where each has a summary below it, so that prose outweighs the links
HEADLINE_BYTES = 24  # a link this long names an article, not a section
MIN_TITLE_BYTES = 12  # of an undated item: shorter links are labels

_LATER_PAGE = re.compile(
    r"/index_[1-9]\d*\.\w+$|(?:/page/|[?&]page(?:no|num|index)?=)(?:[2-9]|[1-9]\d+)\b", re.IGNORECASE
)
_SUFFIX = re.compile(r"(?:/?(?:index|default))?\.\w{2,5}$|/$", re.IGNORECASE)
_NUMBERED = re.compile(r"[/_,?&;.-]+(?:[a-z_]{0,12}[/_=-]?)\d{1,3}(?:\.\w{2,5}|/)?", re.IGNORECASE)


def is_list(main: list[Block], links: list[Link], is_dated: bool) -> bool:
    """Return whether a page is mainly a list of links to other pages."""
    if is_dated and sum(link.day is not None for link in links) < MIN_ENTRIES:
        return False  # a notice may be little more than its attachments
    entries = [block for block in main if 3 * block.link_size >= block.size]
    if 2 * sum(block.size for block in entries) >= sum(block.size for block in main):
        return (sum(block.links for block in entries) if main else len(links)) >= MIN_ENTRIES
    return not is_dated and sum(block.link_size >= HEADLINE_BYTES for block in entries) >= MIN_HEADLINES


def adds_page_number(url: str, target: str) -> bool:
    """Return whether `target` is `url` with a page number added, as in a_2.html, a/2/ or a?page=2."""
    return any(
        target.startswith(stem) and _NUMBERED.fullmatch(target, len(stem))
        for stem in (url, _SUFFIX.sub("", url))
    )


def is_later_page(url: str) -> bool:
    """Return whether a URL reads like that of a list's second or later page, for when no link's text says so."""
    return _LATER_PAGE.search(url) is not None


def with_pagination_marked(links: list[Link], url: str) -> list[Link]:
    """Return the links, with `turns_page` set on those to another page of the same list."""
    if is_dated := sum(link.day is not None for link in links) >= MIN_ENTRIES:
        # An arrow that is drawn by a style, or a link that is meant for a script, has no text.
        unlabelled = [link for link in links if not link.anchor and is_later_page(link.url)]
        links = [
            link._replace(anchor="next page", day=None, in_menu=True) if [link] == unlabelled else link
            for link in links
        ]
    if not (pagers := [link for link in links if is_pager(link.anchor)]):
        return links
    series = series_of(url)
    pagination = [
        link
        for link in pagers
        if series_of(link.url) == series
        or adds_page_number(url, link.url)
        or (is_dated and is_next_page(link.anchor))
    ]
    other_pages = {series, "/", *(series_of(link.url) for link in pagination)}
    has_entries = any(not link.in_menu and series_of(link.url) not in other_pages for link in links)
    marked = {link.url for link in pagination if has_entries or names_a_page(link.anchor)}
    return [link._replace(turns_page=True) if link.url in marked else link for link in links]


def dated_items(links: Iterable[Link]) -> list[Item]:
    """Return the links that have a date beside them."""
    return [Item(link.url, link.anchor, link.day) for link in links if link.day and not link.turns_page]


def headline_items(links: Iterable[Link]) -> list[Item]:
    """Return the largest group of headlines that lead into one part of a site."""
    groups: defaultdict[str, list[Item]] = defaultdict(list)
    for link in links:
        if not (link.in_menu or link.turns_page) and size_of(link.anchor) >= MIN_TITLE_BYTES:
            groups[pattern_of(link.url)].append(Item(link.url, link.anchor, link.day))
    return max(groups.values(), key=len, default=[])


def items_of(links: list[Link], is_list_page: bool) -> list[Item]:
    """Return a page's items, if it is a page of a list that has dates or a pager."""
    is_paged = any(link.turns_page for link in links)
    if not (is_list_page or is_paged):
        return []
    # A list with summaries reads as prose. Beside an article in parts, a list is only the latest news.
    dated = dated_items(link for link in links if is_list_page or link.in_body)
    if len(dated) >= (1 if is_paged and is_list_page else MIN_ENTRIES):
        return dated
    return (
        headline_items(links) if is_paged and is_list_page else dated if len(dated) == 2 and is_paged else []
    )


def next_label(labels: Collection[str], number: int | None = None) -> str | None:
    """Return the one of a pager's labels that leads to the page after page `number`.

    Without a `number`, the present page is the one whose number the pager does not offer.
    """
    if explicit := next(filter(is_next_page, labels), None):
        return explicit
    numbered = {found: label for label in labels if (found := page_number(label))}
    if number is None and numbered:
        between = (each for each in sorted(numbered) if each + 1 not in numbered and each + 2 in numbered)
        number = next((each + 1 for each in between), next(each for each in count(1) if each not in numbered))
    return numbered.get((number or 0) + 1) or next(filter(is_onward, labels), None)

"""Finding the responses that brought a list's rows, and where in them each item's parts are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longline.fetch.results import Exchange
from longline.gather.inference.alignment import id_field, link_template
from longline.gather.recipes.records import (
    Fields,
    data_in,
    day_in,
    fields_of,
    has_markup,
    markup_of,
    nodes_in,
    plain_text,
    rows_in,
    squeezed,
)
from longline.list_urls import item_in_page

MIN_MATCHED = 0.7  # of a response's records, or of the rows if those are fewer
MAX_RECORDS = 2000  # of one response that are compared with the rows
MAX_RESPONSE_BYTES = 8 * 2**20
MIN_CUT_TITLE = 6  # characters that a shortened title must still have

_LISTS = ("html", "body", "ul", "ol", "table", "tbody")
_PLAIN_NAME = re.compile(r"[#.][A-Za-z_][A-Za-z_-]*")
_TITLE_FIELD = re.compile(r"title|subject|headline|标题|^(?:name|bt|a)$", re.IGNORECASE)
_DATE_FIELDS = [
    re.compile(each, re.IGNORECASE) for each in (r"pub|release|issue|发布|fb", r"date|time|rq|sj|日期|at$")
]
_TOTAL_FIELD = re.compile(
    r"(?:^|\.)(?:total|(?:total|all)_?(?:count|rows?|records?|elements|size|num|items)|records?_?(?:total|count)|count)$",
    re.IGNORECASE,
)


class ShownRow(NamedTuple):
    """One row of a list as the browser shows it."""

    title: str
    texts: tuple[str, ...]  # its pieces of text, in order
    url: str | None
    day: int | None


@dataclass(frozen=True, slots=True)
class Source:
    """A response that brought some of a list's rows."""

    exchange: Exchange
    place: Mapping[str, str]  # the recipe's `html` and `items`
    title: str  # the field
    records: list[Fields]
    raw: list[Any]  # the same records, as they came
    pairs: dict[ShownRow, Fields]


def sources_of(rows: Sequence[ShownRow], exchanges: Sequence[Exchange]) -> list[Source]:
    """Return the responses of the one endpoint that explains most of the rows, in the rows' order."""
    by_endpoint: defaultdict[object, list[Source]] = defaultdict(list)
    for exchange in exchanges:
        found = (_source(exchange, *each, rows) for each in _record_sets(exchange, rows))
        if source := max(filter(None, found), key=lambda each: len(each.pairs), default=None):
            path = re.sub(r"\d+", "", re.split(r"[?;]", exchange.request.url)[0])
            by_endpoint[exchange.request.method, path, source.place.get("html")].append(source)
    chosen = max(map(_without_repeats, by_endpoint.values()), key=_rank, default=[])
    order = {row: at for at, row in enumerate(rows)}
    return sorted(chosen, key=lambda source: max(map(order.__getitem__, source.pairs)))


def _rank(sources: list[Source]) -> tuple[int, int]:
    """Rank an endpoint first by how many pages it gave, since the page itself may hold only the first."""
    return len(sources), sum(len(each.pairs) for each in sources) + (
        len(sources[0].exchange.response.body) < 2**14
    )


def _without_repeats(sources: list[Source]) -> list[Source]:
    kept, explained = [], set[ShownRow]()
    for source in sorted(sources, key=lambda each: -len(each.pairs)):
        if not explained.issuperset(source.pairs):
            kept.append(source)
            explained.update(source.pairs)
    return kept


def _record_sets(exchange: Exchange, rows: Sequence[ShownRow]) -> Iterator[tuple[dict[str, str], list[Any]]]:
    """Yield each set of records in a response, with the recipe's keys that lead to it."""
    response = exchange.response
    if len(response.body) > MAX_RESPONSE_BYTES:
        return
    data = data_in(response)
    if not exchange.is_asset and (data is None or "<![CDATA[" in response.text):
        yield from _row_sets({}, response.text, rows)
        return
    for path, value in nodes_in(data):
        if re.search(r"(?:^|\.)\d+\.", path):
            continue  # inside a record
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield {"items": path or "."}, value[:MAX_RECORDS]
        elif isinstance(value, str) and has_markup(value):
            yield from _row_sets({"html": path}, value, rows)


def _row_sets(
    place: dict[str, str], text: str, rows: Sequence[ShownRow]
) -> Iterator[tuple[dict[str, str], list[Any]]]:
    """Yield the rows of some HTML, by a selector that is made from the elements around the rows' titles."""
    markup = markup_of(text)
    body = LexborHTMLParser(markup).body
    nodes = [node for node in (body.traverse(include_text=True) if body else ()) if node.is_text_node]
    texts = [squeezed(node.text_content or "") for node in nodes]
    # A title may be whole only in a tip, and is then known by its row's longest text.
    titles = {squeezed(row.title) for row in rows}.intersection(texts)
    if len(titles) < len(longest := {squeezed(max(row.texts, key=len)) for row in rows}.intersection(texts)):
        titles |= longest
    holders = [node.parent for node, text in zip(nodes, texts, strict=True) if text in titles and node.parent]
    below = Counter(each.mem_id for holder in holders for each in _lineage(holder))
    # A row is the outermost element around its title that holds no other title.
    tops = (
        [each for each in _lineage(holder) if below[each.mem_id] == 1 and each.tag not in _LISTS]
        for holder in holders
    )
    for selector, _ in Counter(_selector(each[-1]) for each in tops if each).most_common(1):
        yield place | {"items": selector}, rows_in(markup, selector)[:MAX_RECORDS]


def _lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    while node and node.is_element_node:
        yield node
        node = node.parent


def _selector(row: LexborNode) -> str:
    def named(node: LexborNode) -> str:
        names = [f"#{node.id or ''}", *(f".{each}" for each in (node.attributes.get("class") or "").split())]
        return f"{node.tag}{next(filter(_PLAIN_NAME.fullmatch, names), '')}"

    around = [each for each in _lineage(row.parent) if each.tag not in ("html", "body")][:2]
    return " > ".join([*map(named, reversed(around)), row.tag or "*"]) if around else f"body > {row.tag}"


def _source(
    exchange: Exchange, place: dict[str, str], raw: list[Any], rows: Sequence[ShownRow]
) -> Source | None:
    records = [fields_of(each) for each in raw]
    candidates = {
        key: _pairs(rows, records, key) for key in dict.fromkeys(key for each in records[:3] for key in each)
    }

    def rank(key: str) -> tuple[object, ...]:
        values = [squeezed(plain_text(fields[key])) for fields in candidates[key].values()]
        is_distinct = 2 * len(set(values)) > len(values) and not all(
            each.isdigit() or day_in(each, None) for each in values
        )
        as_shown = sum(
            value == squeezed(row.title) for value, row in zip(values, candidates[key], strict=True)
        )
        is_enough = len(values) >= max(1, MIN_MATCHED * min(len(rows), len(records)))
        return is_enough and is_distinct, bool(_TITLE_FIELD.search(key)), as_shown, len(values), -len(key)

    title = max(candidates, key=rank, default=None)
    return (
        Source(exchange, place, title, records, raw, candidates[title]) if title and rank(title)[0] else None
    )


def _pairs(rows: Sequence[ShownRow], records: Sequence[Fields], key: str) -> dict[ShownRow, Fields]:
    """Pair each row with the next record whose field it shows, be that whole, cut short or among other words."""
    waiting: defaultdict[str, list[Fields]] = defaultdict(list)
    for fields in records:
        if len(value := squeezed(plain_text(fields.get(key, "")))) > 1:
            waiting[value].append(fields)
    pairs = {}
    for row in rows:
        title, texts = squeezed(row.title), list(map(squeezed, row.texts))
        cut = title.rstrip(".…")
        exact = (value for value in (title, *texts) if waiting.get(value))
        loose = (
            value
            for value in (sorted(waiting, key=len, reverse=True) if len(cut) >= MIN_CUT_TITLE else ())
            if waiting[value]
            and (
                value.startswith(cut)
                if cut != title
                else len(value) >= MIN_CUT_TITLE and _is_set_off(value, title)
            )
        )
        if found := next(exact, None) or next(loose, None):
            pairs[row] = waiting[found].pop(0)
    return pairs


def _is_set_off(value: str, title: str) -> bool:
    """Return whether a shown title is the value with a label or a date beside it."""
    return re.search(rf"(?<![\dA-Za-z]){re.escape(value)}(?!\d{{1,3}}(?!\d))", title) is not None


def reading_keys(
    sources: Sequence[Source], opened: Mapping[ShownRow, str | None], page: str, zone: tzinfo | None
) -> dict[str, Any] | None:
    """Return the recipe's keys that read items out of these responses, or None if their links cannot be made.

    `opened` has the address of each row that was pressed, or None if it opened within the list's page.
    """
    last = sources[-1]
    pairs = {row: fields for source in sources for row, fields in source.pairs.items()}
    records = [fields for source in sources for fields in source.records]
    samples = [(fields, url) for row, fields in pairs.items() if (url := row.url or opened.get(row))]
    if samples:
        link = link_template(samples, records, page)
    else:
        key = id_field(last.records) if opened else None
        link = key and item_in_page(page, f"{{{key}}}")
    keys = {
        **sources[0].place,
        "link": link,
        "title": last.title,
        "date": _date_field(pairs, zone),
        "total": _total_field(sources),
    }
    return keys if link else None


def _date_field(pairs: Mapping[ShownRow, Fields], zone: tzinfo | None) -> str | None:
    def rank(key: str) -> tuple[int, ...]:
        days = {row: day_in(fields.get(key, "")[:40], zone) for row, fields in pairs.items()}
        as_shown = sum(bool(day and day.toordinal() == row.day) for row, day in days.items())
        is_named = [bool(pattern.search(key)) for pattern in _DATE_FIELDS]
        is_date = 2 * sum(map(bool, days.values())) > len(days) and bool(as_shown or any(is_named))
        return is_date, as_shown, *is_named, -len(first.get(key, ""))

    first = next(iter(pairs.values()))
    best = max(first, key=rank)
    return best if rank(best)[0] else None


def _total_field(sources: Sequence[Source]) -> str | None:
    """Return the path of the list's count of items, which is the same on each page and covers them all."""
    seen = sum(len(each.records) for each in sources)
    found = [fields_of(data_in(each.exchange.response)) for each in sources]
    totals = (
        path
        for path, value in found[0].items()
        if _TOTAL_FIELD.search(path)
        and not re.search(r"(?:^|\.)\d", path)
        and value.isdecimal()
        and int(value) >= seen
    )
    return next((path for path in totals if all(each.get(path) == found[0][path] for each in found)), None)

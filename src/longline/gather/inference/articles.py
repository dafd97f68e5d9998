"""Finding the data from which an app built the articles that were opened."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from itertools import product
from typing import Any

from longline.fetch.results import Exchange
from longline.gather.inference.alignment import template_for
from longline.gather.inference.requests import Context, request_keys, text_of
from longline.gather.recipes.records import (
    Fields,
    data_in,
    day_in,
    fields_of,
    has_markup,
    plain_text,
    squeezed,
)
from longline.urls import origin_of

MIN_TEXT_LENGTH = 4  # characters: a shorter value is on the page by chance
MIN_PARAGRAPH_LENGTH = 20
ENDS = 24  # characters at either end of a value that must be on the page
MIN_EXPLAINED = 0.85  # of the text that only this article shows
MAX_EXCHANGES = 12  # of one article that are looked at

_BODY_FIELD = re.compile(r"(?:^|\.)\w*(?:content|body|html|text|正文|内容)$", re.IGNORECASE)
_NEIGHBOUR_FIELD = re.compile(
    r"(?<![a-z])(?:prev|pre|next|last)(?![a-z])|[Pp]revious|[Rr]elat|[Rr]ecomm|[Hh]ot|[Ff]ile|[Aa]ttach"
)
_DATE_FIELD = re.compile(r"pub|release|issue|date|time", re.IGNORECASE)
_FILES_REQUEST = re.compile(r"file|attach|annex|fujian|accessor", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class OpenedArticle:
    """An item as the browser showed it once it was opened."""

    title: str
    day: int | None
    fields: Fields  # of its record in the list
    lines: list[str]  # of text on the page
    exchanges: Sequence[Exchange]  # that were made to show it


def article_recipes(
    articles: Sequence[OpenedArticle], records: Sequence[Fields], context: Context
) -> Iterator[dict[str, Any]]:
    """Yield the keys of each recipe that may give these articles, the likeliest first."""
    found = []
    for exchanges in product(
        *([each for each in article.exchanges if not each.is_asset][-MAX_EXCHANGES:] for article in articles)
    ):
        origin = origin_of(exchanges[0].request.url)
        samples = [
            (a.fields, text_of(e.request).removeprefix(origin))
            for a, e in zip(articles, exchanges, strict=True)
        ]
        template = template_for(samples, records)
        if template is None or any(template == text for _, text in samples):
            continue
        answers = [fields_of(data_in(each.response)) for each in exchanges]
        size, keys = _reading_keys(articles, answers, context.zone)
        if not answers[0] and has_markup(exchanges[0].response.text):
            size = len(plain_text(exchanges[0].response.text))
        found.append((size, template, request_keys(origin + template, exchanges[0].request, context) | keys))
    found.sort(key=lambda each: -each[0])
    if any(_FILES_REQUEST.search(template) for _, template, _ in found[1:]):
        return  # attachments that come by a request of their own would be lost
    yield from (keys for size, _, keys in found if size)
    size, keys = _reading_keys(articles, [each.fields for each in articles], context.zone)
    if size and not found:
        yield keys


def _reading_keys(
    articles: Sequence[OpenedArticle], answers: Sequence[Fields], zone: tzinfo | None
) -> tuple[int, dict[str, Any]]:
    """Return how much of the articles some data holds, and the paths of their titles, dates and texts in it."""
    article, fields = articles[0], answers[0]
    own = {path: value for path, value in fields.items() if not _NEIGHBOUR_FIELD.search(path)}
    title = next((path for path, value in own.items() if plain_text(value) == article.title), None)
    dates = [
        path
        for path, value in own.items()
        if len(value) < 40 and _DATE_FIELD.search(path) and day_in(value, zone)
    ]
    date = next(
        (path for path in dates if (day := day_in(own[path], zone)) and day.toordinal() == article.day), None
    )
    sizes: dict[str, int] = {}
    for each, answer in zip(articles, answers, strict=True):
        shown = squeezed("".join(each.lines))
        for path, value in answer.items():
            is_other = (
                path == title
                or path in dates
                or _NEIGHBOUR_FIELD.search(path)
                or plain_text(value) == each.title
            )
            general = re.sub(r"(?<![^.])\d+(?![^.])", "*", path)
            if (
                not is_other
                and (size := _size_if_shown(path, value, shown))
                and (general == path or size >= MIN_PARAGRAPH_LENGTH or _BODY_FIELD.search(path))
            ):
                sizes[general] = sizes.get(general, 0) + size
    # An article that is only its attachments shows no text, though others will.
    text = list(sizes) if any(map(_BODY_FIELD.search, sizes)) else [*sizes, *filter(_BODY_FIELD.search, own)]
    return sum(sizes.values()) + bool(title and text), {
        "title": title,
        "date": date or (None if article.day else next(iter(dates), None)),
        "text": text,
    }


def _size_if_shown(path: str, value: str, shown: str) -> int:
    text = squeezed(plain_text(plain_text(value)))  # markup may come escaped
    if not text and has_markup(value) and _BODY_FIELD.search(path):
        return MIN_PARAGRAPH_LENGTH  # a picture
    is_words = len(text) >= MIN_TEXT_LENGTH and not text.isdigit()
    return len(text) if is_words and (text[:ENDS] in shown or text[-ENDS:] in shown) else 0


def explains(built: str, article: OpenedArticle, known: str) -> bool:
    """Return whether a built text has nearly all that the browser showed of an article.

    `known` holds what is not the article's own: the other articles' pages, and the list's titles.
    """
    built, known = squeezed(built), squeezed(known)
    lines = [
        line
        for line in map(squeezed, article.lines)
        if len(line) >= MIN_PARAGRAPH_LENGTH and line[-MIN_PARAGRAPH_LENGTH:] not in known
    ]
    # A byline is put together from several fields, with labels between them.
    lines = [
        line
        for line in lines
        if line in built or not (len(line) < 4 * MIN_PARAGRAPH_LENGTH and re.search(r"\d{4}|[:：]", line))
    ]
    return sum(len(line) for line in lines if line in built) >= MIN_EXPLAINED * sum(map(len, lines))

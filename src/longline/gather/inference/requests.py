"""Turning the requests that a page made into templates: how they page, and which of their values go stale."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from itertools import pairwise
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from longline.fetch.results import Exchange
from longline.gather.recipes.records import data_in, fields_of
from longline.gather.recipes.templates import escape_in_json
from longline.model import Request

CLOCK_SECONDS = 86400  # a count of milliseconds this near to now is the time of the request
NEAR_DAYS = 400  # a date this near to today was counted from it
MIN_TOKEN_LENGTH = 8

_BETWEEN = "\n\n"  # a URL and its body, which are looked at as one text
_PIECE = re.compile(r"%[0-9A-Fa-f]{2}|\d+|.", re.DOTALL)
_VOLATILE = re.compile(r"(?:(?<=%3[AD])|(?<!\d))(?:1\d{12}|0\.\d{10,})(?!\d)")
_DATE = re.compile(r"(?:(?<=%2[2C])|(?<!\d))(20\d\d)(?:(-|/|%2F|\.|)([01]\d)\2([0-3]\d))?(?![\d%-]\d)(?!\d)")
_STEP = re.compile(r"\{page\*\d+")
_PAGE_VALUE = re.compile(
    r"(?:(?<![a-z])|(?<=%22))(?:(?P<offset>offset|start(?:_?(?:row|index|record))?|skip|from)"
    r"|(?:cur(?:rent)?_?)?page_?(?:no|num(?:ber)?|index|now)?|current|pn|p)"
    r'(?:=|/|"\s*:\s*"?|%22(?:%3A|:)(?:%22)?)(?P<value>\d+)',
    re.IGNORECASE,
)
# The crawler works these out for itself.
_ROUTINE_HEADERS = ("referer", "origin", "cache-control", "pragma", "priority")
_CREDENTIAL = re.compile(r"auth|token|cookie|key|secret|session", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Context:
    """What a page's requests may have taken their values from."""

    zone: tzinfo | None
    tokens: Mapping[str, str]  # the cookies and hidden fields, by their placeholders
    is_signed_in: bool


def text_of(request: Request) -> str:
    """Return a request's URL and body as one text, with its clock readings and random numbers made alike."""

    def unless_clock(found: re.Match[str]) -> str:
        return (
            "{now}"
            if "." in found[0] or abs(int(found[0]) / 1000 - time.time()) < CLOCK_SECONDS
            else found[0]
        )

    return _VOLATILE.sub(
        unless_clock, f"{request.url}{_BETWEEN}{(request.body or b'').decode(errors='replace')}"
    )


def request_keys(template: str, request: Request, context: Context) -> dict[str, Any]:
    """Return the recipe's keys for a request, given the template that was made from its `text_of`."""
    url, _, body = _with_tokens(template, context).partition(_BETWEEN)
    path, mark, query = url.partition("?")
    headers = {
        name: _with_tokens(value, context)
        for name, value in request.headers.items()
        if name not in _ROUTINE_HEADERS and (name, value) != ("accept", "*/*") and value.isascii()
    }
    if context.is_signed_in:  # a recipe is stored, and shown
        headers = {
            name: value for name, value in headers.items() if "{" in value or not _CREDENTIAL.search(name)
        }
    keys = {"url": path + mark + _with_dates(query, context.zone), "headers": headers}
    return (
        keys | {"method": "POST", "body": _with_dates(body, context.zone)}
        if request.method == "POST"
        else keys
    )


def _with_tokens(text: str, context: Context) -> str:
    for name, value in context.tokens.items():
        for spelled in (
            dict.fromkeys((value, unquote(value), quote(value, ""))) if len(value) >= MIN_TOKEN_LENGTH else ()
        ):
            text = f"{{{name}}}".join(re.split(rf"(?<![\w/.-]){re.escape(spelled)}(?![\w/.-])", text))
    return text


def _with_dates(text: str, zone: tzinfo | None) -> str:
    """Make the dates in a request count from today, or the list would never get past the day it was learned."""
    today = datetime.now(zone).date()

    def relative(found: re.Match[str]) -> str:
        if not found[3]:
            return (
                "{today:%Y}" if int(found[1]) == today.year and text[found.start() - 1] in '=:"' else found[0]
            )
        with suppress(ValueError):
            if abs(days := (date(int(found[1]), int(found[3]), int(found[4])) - today).days) <= NEAR_DAYS:
                layout = "" if found[2] == "-" else ":" + unquote(found[2]).join(("%Y", "%m", "%d"))
                return f"{{today{f'{days:+}' if days else ''}{layout}}}"
        return found[0]

    return _DATE.sub(relative, text)


def paged_templates(
    exchanges: Sequence[Exchange], first_number: int, page_size: int
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the templates that may ask for any page of a list, the likeliest first, each with its cursor's keys.

    The `exchanges` brought consecutive pages, of which the first has `first_number`.
    """
    texts, last_number = [text_of(each.request) for each in exchanges], first_number + len(exchanges) - 1
    pairs = enumerate(pairwise(reversed(texts)))
    counted = (_counted(earlier, later, last_number - back) for back, (later, earlier) in pairs)
    # The last page's request may stop short at the list's end, so that its numbers grow unevenly.
    for template in sorted(
        dict.fromkeys(filter(None, counted)), key=lambda each: len(set(_STEP.findall(each)))
    ):
        yield template, {}
    if len(texts) > 1:
        yield from _with_cursor(exchanges, texts)
    if guessed := _guessed(texts[-1], last_number, page_size):
        yield guessed, {}
    if last_number == 1:
        yield texts[0], {}


def _placeholder(step: int, offset: int) -> str:
    return f"{{page{f'*{step}' if step != 1 else ''}{f'{offset:+}' if offset else ''}}}"


def _counted(earlier: str, later: str, number: int) -> str | None:
    """Return the template in which each number that grew from one page to the next goes on growing so."""
    before, after = _PIECE.findall(earlier), _PIECE.findall(later)
    if len(before) != len(after) or before == after:
        return None
    for at, (old, new) in enumerate(zip(before, after, strict=True)):
        if old != new:
            if not (old.isdigit() and new.isdigit() and 0 < (step := int(new) - int(old)) <= 100_000):
                return None
            if abs(offset := int(new) - step * number) > 2 * step + 100:
                return None  # an id, which only happens to grow evenly
            after[at] = _placeholder(step, offset)
    return "".join(after)


def _guessed(text: str, number: int, page_size: int) -> str | None:
    """Return the template that the names of a single request's values suggest."""

    def counted(found: re.Match[str]) -> str:
        step = page_size if found["offset"] else 1
        offset = int(found["value"]) - step * number
        is_plausible = step + offset in (0, 1)  # on the first page
        return (
            found[0].removesuffix(found["value"]) + _placeholder(step, offset) if is_plausible else found[0]
        )

    if (template := _PAGE_VALUE.sub(counted, text)) != text:
        return template
    in_name = re.sub(rf"(?<=[_/-]){number}(?=(?:\.[a-z]+)?(?:\?|{_BETWEEN}))", "{page}", text, count=1)
    return in_name if number > 1 and in_name != text else None


def _with_cursor(exchanges: Sequence[Exchange], texts: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the templates in which a request holds a value from the answer before it."""
    answers = [_with_last_records(fields_of(data_in(each.response))) for each in exchanges[:-1]]
    for path, value in sorted(answers[-1].items(), key=lambda pair: -len(pair[1])):
        for spell in (lambda text: quote(text, ""), escape_in_json, quote_plus):
            around = re.split(rf"(?<![\w.-]){re.escape(spell(value))}(?![\w.-])", texts[-1]) if value else []
            if (
                len(around) == 2
                and all(
                    spell(answer.get(path, "")).join(around) == text
                    for answer, text in zip(answers, texts[1:], strict=True)
                )
                and texts[-1] != texts[-2]
            ):
                first = re.fullmatch("(.*)".join(map(re.escape, around)), texts[0], re.DOTALL)
                yield (
                    "{cursor}".join(around),
                    {"cursor": path, "first_cursor": unquote(first[1]) if first else ""},
                )
                break


def _with_last_records(fields: Mapping[str, str]) -> dict[str, str]:
    """Return the values outside arrays, and those of each array's last record, whose index becomes -1."""
    return {re.sub(r"(?<![^.])\d+(?![^.])", "-1", path): value for path, value in fields.items()}

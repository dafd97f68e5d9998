"""Finding the template that turns each of some records into the address or request that belongs to it."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote, quote_plus, unquote_plus

from longline.gather.recipes.records import Fields, day_in
from longline.gather.recipes.templates import Values, escape_in_json, fill_address
from longline.urls import origin_of, resolve_with_fragment

MIN_CONSTANT_LENGTH = 4  # a shorter value that all records share turns up in an address by chance
MAX_VALUE_LENGTH = 2000

_ID = re.compile(r"(?:^|[^a-z])(?:[Ii][Dd]|uuid|guid)(?![a-z])|[a-z](?:Id|ID|id)$|slug|key$|code$|onclick#")
_CODE = re.compile(r"(?=.*\d)[\w-]{3,64}", re.ASCII)
_COUNT = re.compile(r"row|index|sort|order|rank|view|hit|click|count|read", re.IGNORECASE)  # these change


def id_field(records: Sequence[Fields]) -> str | None:
    """Return the field that best tells the records apart."""
    unique = [key for key in records[0] if len({each.get(key) for each in records}) == len(records)]
    codes = [
        key
        for key in unique
        if _CODE.fullmatch(value := records[0][key]) and not day_in(value, None) and not _COUNT.search(key)
    ]
    return min(filter(_ID.search, unique), key=len, default=None) or next(iter(codes), None)


def template_for(samples: Sequence[tuple[Fields, str]], records: Sequence[Fields]) -> str | None:
    """Return the template that gives each sample's text from its fields, or None if there is none.

    `records` are all those that the samples were taken from, and show which fields vary.
    """
    keys = _candidates(samples, records)
    places, pieces = [0] * len(samples), []
    while any(at < len(text) for at, (_, text) in zip(places, samples, strict=True)):
        for key in keys:
            ends = [
                _end_of(fields[key], text, at) for at, (fields, text) in zip(places, samples, strict=True)
            ]
            if all(ends):
                places = ends
                pieces.append(f"{{{key}}}")
                break
        else:
            if (
                len(characters := {text[at : at + 1] for at, (_, text) in zip(places, samples, strict=True)})
                > 1
            ):
                return None
            places = [at + 1 for at in places]
            pieces += characters
    return "".join(pieces)


def _candidates(samples: Sequence[tuple[Fields, str]], records: Sequence[Fields]) -> list[str]:
    """Return the fields that may be in the template, the likeliest first."""
    first = samples[0][0]

    def is_usable(key: str) -> bool:
        if re.search(r'[{}"\n]', key) or not all(
            0 < len(fields.get(key, "")) <= MAX_VALUE_LENGTH for fields, _ in samples
        ):
            return False
        if len({fields[key] for fields, _ in samples}) > 1:
            return True
        is_lone_id = len(samples) == 1 and key == id_field(records)
        return is_lone_id or len(first[key]) >= MIN_CONSTANT_LENGTH

    return sorted(filter(is_usable, first), key=lambda key: (-len(first[key]), not _ID.search(key), len(key)))


def _end_of(value: str, text: str, start: int) -> int:
    """Return where a value ends if it stands at `start` in any spelling, and not inside a longer word. Else 0."""
    for spelled in dict.fromkeys(
        (value, quote(value, ""), quote(value), quote_plus(value), escape_in_json(value))
    ):
        end = start + len(spelled)
        if text.startswith(spelled, start) and not (_runs_on(text, start) or _runs_on(text, end)):
            return end
    return 0


def _runs_on(text: str, at: int) -> bool:
    """Return whether `at` lies inside a number, a word or an escape."""
    if "%" in text[max(0, at - 2) : at]:
        return True
    pair = text[at - 1 : at + 1] if at else ""
    return (
        len(pair) == 2
        and pair.isascii()
        and (pair.isdigit() or pair.isalpha())
        and text[max(0, at - 3)] != "%"
    )


def link_template(samples: Sequence[tuple[Fields, str]], records: Sequence[Fields], page: str) -> str | None:
    """Return the template that gives each sample's URL on the page at `page`."""
    origin = origin_of(page)
    is_local = all(url.startswith(f"{origin}/") for _, url in samples)
    aligned = template_for(
        [(fields, url.removeprefix(origin) if is_local else url) for fields, url in samples], records
    )
    candidates = [*(f"{{{key}}}" for key in samples[0][0]), aligned]
    return next(
        (
            each
            for each in candidates
            if each and "{" in each and all(_gives(each, *sample, page) for sample in samples)
        ),
        None,
    )


def _gives(template: str, fields: Mapping[str, str], url: str, page: str) -> bool:
    return same_address(resolve_with_fragment(page, fill_address(template, Values(fields))) or "", url)


def same_address(one: str, other: str) -> bool:
    return unquote_plus(one) == unquote_plus(other)

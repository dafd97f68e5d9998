"""Kinds of value that several settings share."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from longline.messages import Message
from longline.settings.addresses import split_addresses
from longline.urls import parse_typed

_LIST_SEPARATOR = re.compile(r"[,，、;；\n]")

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_UNITS |= dict(zip("秒分时天周", _UNITS.values(), strict=True))


def as_list(value: Any) -> Any:
    """Take a lone string as a list of one, and skip a list's blank entries."""
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list | tuple):
        return values
    return [item for item in values if not isinstance(item, str) or item.strip()]


def as_addresses(value: Any) -> Any:
    """Take a text or a list as a list of addresses, of which one entry may hold several."""
    if not isinstance(entries := as_list(value), list):
        return entries
    return [
        each for entry in entries for each in (split_addresses(entry) if isinstance(entry, str) else [entry])
    ]


def holds_no_word(given: str) -> Message:
    return Message("setting-no-word", "{given!r} holds no word", given=given)


def _split_words(entries: list[str]) -> list[str]:
    words = [part.strip() for entry in entries for part in _LIST_SEPARATOR.split(entry) if part.strip()]
    if wordless := [word for word in words if not any(map(str.isalnum, word))]:
        raise ValueError(holds_no_word(wordless[0]))
    return words


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise ValueError(
            Message(
                "setting-not-pattern",
                "{given!r} is not a regular expression ({cause}); '.*' matches anything",
                given=pattern,
                cause=error,
            )
        ) from None
    return pattern


def _plain_choice(value: Any) -> Any:
    return re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else value


def as_duration(seconds: float) -> str:
    """Write seconds as a setting would, in the largest of days, hours or minutes that fits: "90m"."""
    unit = next((unit for unit in "dhm" if seconds % _UNITS[unit] == 0), "s")
    return f"{seconds / _UNITS[unit]:.15g}{unit}"


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    found = re.fullmatch(
        r"(\d*\.?\d+)\s*([smhdw秒分时天周])(?:ec|econd|in|inute|r|our|ay|eek|钟)?s?",
        value.strip().lower().replace("小时", "时"),
    )
    if found is None:
        raise ValueError(
            Message(
                "setting-not-duration",
                "{given!r} is not a length of time such as '30m', '12h' or '7d'",
                given=value,
            )
        )
    return float(found[1]) * _UNITS[found[2]]


def _time_of_day(written: Any) -> str:
    found = re.fullmatch(r"([01]?\d|2[0-3])[:：]([0-5]\d)(?::00)?", str(written).strip())
    if found is None:
        raise ValueError(
            Message(
                "setting-not-time-of-day", "{given} is not a time of day such as '02:30'", given=repr(written)
            )
        )
    return f"{int(found[1]):02}:{found[2]}"


def _check_names(entries: list[Any]) -> list[Any]:
    if len({entry.name for entry in entries}) < len(entries):
        raise ValueError(Message("setting-database-names", "give each its own name"))
    return entries


UniquelyNamed = AfterValidator(_check_names)
Listed = BeforeValidator(as_list)
Choice = BeforeValidator(_plain_choice)
Pattern = Annotated[str, AfterValidator(_check_pattern)]
Patterns = Annotated[list[Pattern], Listed]
Words = Annotated[list[str], Listed, AfterValidator(_split_words)]
Duration = Annotated[float, BeforeValidator(_seconds), Field(gt=0, le=10**10)]  # seconds
WebAddress = Annotated[str, AfterValidator(parse_typed)]
WebAddresses = Annotated[list[WebAddress], BeforeValidator(as_addresses)]
TimeOfDay = Annotated[str, BeforeValidator(_time_of_day)]  # as HH:MM

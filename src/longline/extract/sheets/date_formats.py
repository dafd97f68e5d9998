"""The writing of a spreadsheet's dates and times, which are counts of days, by a code such as `yyyy"年"m"月"`."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta

SECONDS_A_DAY = 86_400
FIRST_TRUE_DAY = 61  # Excel counts a 29 February 1900, which never was

_EPOCHS = {False: datetime(1899, 12, 30), True: datetime(1904, 1, 1)}  # noqa: DTZ001
_PART = re.compile(r"y+|m+|d+|h+|s+|a{3,}|\[(?:h+|m+|s+)\]")
_MONTHS = "January February March April May June July August September October November December".split()
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_HALVES = {"am/pm": ("AM", "PM"), "a/p": ("A", "P"), "上午/下午": ("上午", "下午")}
_ELAPSED_SECONDS = {"h": 3600, "m": 60, "s": 1}
_CHINESE_LOCALE = re.compile(r"\[\$-(?:\w*804|zh-\w+)\]")
_DIGITS = {False: "〇一二三四五六七八九", True: "零壹贰叁肆伍陆柒捌玖"}

Part = Callable[[datetime], str]


def is_dated(tokens: list[str]) -> bool:
    """Return whether a format code's tokens, in lower case, show a date or a time."""
    return any(map(_PART.fullmatch, tokens)) and "#" not in tokens and tokens[:1] != ["0"]


def days_of(value: date | time | timedelta, is_from_1904: bool) -> float:
    """Return the count of days by which a workbook stores a date, a time or a duration."""
    if isinstance(value, timedelta):
        return value.total_seconds() / SECONDS_A_DAY
    epoch = _EPOCHS[is_from_1904]
    if isinstance(value, time):
        return (datetime.combine(epoch, value) - epoch).total_seconds() / SECONDS_A_DAY
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    days = (moment - epoch).total_seconds() / SECONDS_A_DAY
    return days - 1 if days < FIRST_TRUE_DAY and not is_from_1904 else days


def _moment(days: float, is_from_1904: bool, decimals: int = 0) -> datetime:
    days += 1 <= days < FIRST_TRUE_DAY - 1 and not is_from_1904
    return _EPOCHS[is_from_1904] + timedelta(seconds=round(days * SECONDS_A_DAY, decimals))


def in_iso_form(days: float, is_from_1904: bool) -> str:
    """Write a count of days as a date, with its time unless that is midnight."""
    return str(_moment(days, is_from_1904)).removesuffix(" 00:00:00")


def date_writer(tokens: list[str], literals: list[str], is_from_1904: bool) -> Callable[[float], str]:
    """Return the function that writes by a code's tokens. `literals` is what each shows if it is no part."""
    own = [at for at, each in enumerate(tokens) if _PART.fullmatch(each)]
    kinds = ["", *(tokens[at].strip("[")[0] for at in own), ""]
    parts: dict[int, Part] = {}
    elapsed: dict[int, int] = {}
    for at, before, after in zip(own, kinds, kinds[2:], strict=False):
        token = tokens[at]
        is_minute = token in ("m", "mm") and (before == "h" or after == "s")
        if token[0] == "[":
            elapsed[at] = _ELAPSED_SECONDS[token[1]]
        else:
            parts[at] = _part("n" * len(token) if is_minute else token, tokens)
    decimals = 0
    for at, token in enumerate(tokens):
        if token in _HALVES:
            parts[at] = _half(_HALVES[token])
        elif token == "0" and "s" in kinds:
            parts[at] = _decimal(decimals)
            decimals += 1

    def write(days: float) -> str:
        moment, pieces = _moment(days, is_from_1904, decimals), literals.copy()
        for at, part in parts.items():
            pieces[at] = part(moment)
        for at, unit in elapsed.items():
            pieces[at] = str(round(days * SECONDS_A_DAY) // unit).zfill(len(tokens[at]) - 2)
        return "".join(pieces).removesuffix(" 0:00:00")  # which libraries add to every date they write

    return write


def _half(names: tuple[str, str]) -> Part:
    return lambda moment: names[moment.hour >= 12]


def _decimal(place: int) -> Part:
    return lambda moment: f"{moment.microsecond:06}"[place : place + 1]


def _part(token: str, tokens: list[str]) -> Part:
    """Return the writer of one part of a date, where "n" stands for the minute."""
    kind, length = token[0], len(token)
    is_chinese = any(map(_CHINESE_LOCALE.fullmatch, tokens))
    if kind == "a" or (kind == "d" and length > 2 and is_chinese):
        prefix = "星期" if length > 3 else "周" * (kind == "d")
        return lambda moment: prefix + "一二三四五六日"[moment.weekday()]
    if kind == "m" and length > 2 and is_chinese:
        return lambda moment: in_chinese(str(moment.month)) + "月"
    if kind in "md" and length > 2:
        letters = 3 if length == 3 else 1 if (kind, length) == ("m", 5) else None
        return lambda moment: (_MONTHS[moment.month - 1] if kind == "m" else _WEEKDAYS[moment.weekday()])[
            :letters
        ]
    if kind == "y":
        table = str.maketrans("0123456789", _DIGITS[False]) if "[dbnum1]" in tokens else {}
        return lambda moment: str(moment.year)[0 if length > 2 else 2 :].translate(table)
    if kind == "h" and not _HALVES.keys().isdisjoint(tokens):
        return lambda moment: str(moment.hour % 12 or 12).zfill(length)
    name = {"m": "month", "d": "day", "h": "hour", "n": "minute", "s": "second"}[kind]
    if "[dbnum1]" in tokens:
        return lambda moment: in_chinese(str(getattr(moment, name)))
    return lambda moment: str(getattr(moment, name)).zfill(min(length, 2))


def in_chinese(number: str, is_financial: bool = False) -> str:
    """Write a number in Chinese numerals, such as 一百〇五, or in those of cheques, such as 壹佰零伍."""
    whole, point, decimals = number.partition(".")
    if not (whole + decimals).isdigit():
        return number
    digits, units = _DIGITS[is_financial], ("", *("拾佰仟" if is_financial else "十百千"))
    text, is_after_zero = "", False
    for at, digit in enumerate(whole):
        group, place = divmod(len(whole) - 1 - at, 4)
        if digit != "0":
            text += digits[0] * is_after_zero + digits[int(digit)] + units[place]
        is_after_zero = digit == "0"
        if group and not place and (group == 2 or int(whole[max(at - 3, 0) : at + 1])):
            text += "万" if group % 2 else "亿"
    text = text[1:] if text.startswith("一十") else text or digits[0]
    return text + point + "".join(digits[int(each)] for each in decimals)

"""The writing of a number by a spreadsheet's format code, such as `#,##0.00` or `0.0%`."""

import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction

from longline.extract.sheets.date_formats import date_writer, in_chinese, is_dated

Writer = Callable[[float], str]

MAX_CODE_LENGTH = 255  # as in Excel
MAX_DECIMALS = 30

_DAY, _MONTH, _MONTH_DAY = 'yyyy"年"m"月"d"日"', 'yyyy"年"m"月"', 'm"月"d"日"'
# A file names these by number, and each country's Excel shows its own. The short date is written as in ISO 8601,
# and the East Asian ones as in mainland China.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    48: "##0.0E+0",
    12: "# ?/?",
    13: "# ??/??",
    14: "yyyy-mm-dd",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm",
    30: "m-d-yy",
    32: 'h"时"mm"分"',
    33: 'h"时"mm"分"ss"秒"',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00"),
    **dict.fromkeys((27, 36, 50, 52, 57), _MONTH),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), _MONTH_DAY),
    **dict.fromkeys((34, 55), '上午/下午h"时"mm"分"'),
    **dict.fromkeys((35, 56), '上午/下午h"时"mm"分"ss"秒"'),
    31: _DAY,
}

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|g/通用格式|am/pm|a/p|上午/下午|e[-+]|([ymdhs])\1*|a{3,}|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_GENERAL = ("general", "g/通用格式", "@")
_PLACES = ("0", "#", "?")
_ENDING = re.compile(r"/\d+|[,.]+")  # what follows the last digit, and still belongs to the number
_FRACTION = re.compile(r"([#0?,]+ +)?[#0?]+/([#0?]+|[1-9]\d*)")
# Excel rounds a half away from zero, and takes 2.675 for a half though its float lies just below.
_NUDGE = 1 + 2**-51


def general(number: float) -> str:
    """Write a number in full, without float noise."""
    return f"{number:.15g}"


def _sections(code: str) -> list[list[str]]:
    """Return the tokens of a code's sections for numbers."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.finditer(code if 0 < len(code) <= MAX_CODE_LENGTH else "General"):
        if token[0] == ";":
            sections.append([])
        else:
            sections[-1].append(token[0])
    if len(sections) > 1 and "@" in sections[-1]:
        sections.pop()
    return sections


def shows_dates(code: str) -> bool:
    return is_dated([token.lower() for token in _sections(code)[0]])


def writer_of(code: str, is_from_1904: bool = False) -> Writer:
    """Return the function that writes numbers by a format code. Days count from 1900 or from 1904."""
    sections = _sections(code)
    writers = [_section_writer(each, is_from_1904) for each in sections[:3]]
    conditions = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in sections[:2]]
    tests = [
        (_COMPARISONS[found[1]], float(found[2]), write)
        for found, write in zip(conditions, writers, strict=False)
        if found
    ]

    def by_sign(number: float) -> str:
        if number > 0:
            return writers[0](number)
        if number < 0:
            return writers[1](-number) if len(writers) > 1 else _signed(writers[0], number)
        return writers[2 if len(writers) > 2 else 0](0)

    def by_condition(number: float) -> str:
        for holds, bound, write in tests:
            if holds(number, bound):
                return write(abs(number)) if bound <= 0 else _signed(write, number)
        return _signed(writers[-1] if len(writers) > len(tests) else general, number)

    return by_condition if tests else by_sign


def _signed(write: Writer, number: float) -> str:
    text = write(abs(number))
    return f"-{text}" if number < 0 and text != write(0) else text


def _literal(token: str) -> str:
    """Return what a token shows that stands for no part of the value. Padding and colours show nothing."""
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return (
        token.strip('"')
        if token[0] == '"'
        else token[1:]
        if token[0] == "\\"
        else ""
        if token[0] in "_*"
        else token
    )


def _section_writer(tokens: list[str], is_from_1904: bool) -> Writer:
    lowered, shown = [each.lower() for each in tokens], list(map(_literal, tokens))
    if is_dated(lowered):
        return date_writer(lowered, shown, is_from_1904)
    if (at := next((at for at, each in enumerate(lowered) if each in _GENERAL), None)) is not None:
        before, after = "".join(shown[:at]), "".join(shown[at + 1 :])
        if "[dbnum1]" in lowered or "[dbnum2]" in lowered:
            return lambda number: before + in_chinese(general(number), "[dbnum2]" in lowered) + after
        return lambda number: before + general(number) + after
    places = [at for at, each in enumerate(tokens) if each in _PLACES]
    if not places:
        return lambda _: "".join(shown)
    first, end = places[0], places[-1] + 1
    first -= tokens[first - 1 : first] == ["."]
    if ending := _ENDING.match("".join(each[0] for each in tokens), end):
        end = ending.end()
    before, after = "".join(shown[:first]), "".join(shown[end:])
    body = "".join(tokens[first:end])
    if "/" in tokens and (fraction := _FRACTION.fullmatch("".join(shown[first:end]))):
        return lambda number: before + _fraction(number, bool(fraction[1]), fraction[2]) + after
    if "e+" in lowered or "e-" in lowered:
        return lambda number: before + _scientific(number, body.upper()) + after
    thousands = len(body) - len(body.rstrip(","))
    scale = 100.0 ** min(tokens.count("%"), 2) / 1000.0 ** min(thousands, 5)
    end -= thousands
    return _decimal_writer(tokens[first:end], shown[first:end], scale, before, after)


def _decimal_writer(tokens: list[str], shown: list[str], scale: float, before: str, after: str) -> Writer:
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = "".join(each for each in tokens[point:] if each in _PLACES)[:MAX_DECIMALS]
    needed = len(decimals.rstrip("#?"))
    width = len("".join(each for each in tokens[:point] if each in _PLACES).lstrip("#?"))
    is_masked = any(each not in (*_PLACES, ",") for each in tokens[:point])
    spec = f"{',' if ',' in tokens and not is_masked else ''}.{len(decimals)}f"

    def rounded(number: float) -> str:
        number *= scale
        return format(number * _NUDGE if number % 1 and number < 1e12 else number, spec)

    def write(number: float) -> str:
        whole, _, part = rounded(number).partition(".")
        whole = whole.lstrip("0").zfill(width)
        part = part[:needed] + part[needed:].rstrip("0")
        whole = _masked(whole, tokens[:point], shown[:point]) if is_masked else whole
        return f"{before}{whole}{'.' if part else ''}{part}{after}"

    if width == 1 and needed == len(decimals) and not is_masked:
        return lambda number: before + rounded(number) + after
    return write


def _masked(digits: str, tokens: list[str], shown: list[str]) -> str:
    """Fill a pattern such as 000-0000 from the right. Its first place takes all the digits that are left."""
    pieces = []
    for token, literal in zip(reversed(tokens), reversed(shown), strict=True):
        if token in _PLACES:
            pieces.append(digits[-1:])
            digits = digits[:-1]
        elif token != ",":
            pieces.append(literal)
    return digits + "".join(reversed(pieces))


def _fraction(number: float, is_mixed: bool, below: str) -> str:
    whole = int(number) if is_mixed else 0
    if below[0] in _PLACES:
        top, bottom = Fraction(number - whole).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    else:
        top, bottom = round((number - whole) * int(below)), int(below)
    if is_mixed and top in (0, bottom):
        return str(whole + bool(top))
    return f"{whole or ''} {top}/{bottom}".strip()


def _scientific(number: float, pattern: str) -> str:
    mantissa, _, exponent = pattern.partition("E")
    whole, _, decimals = mantissa.partition(".")
    power = int(f"{number:.{len(decimals)}e}".partition("e")[2])
    power -= power % max(len(whole), 1)
    sign = "-" if power < 0 else "+" * exponent.startswith("+")
    return f"{number / math.pow(10, power):.{len(decimals)}f}E{sign}{abs(power):0{len(exponent[1:])}}"

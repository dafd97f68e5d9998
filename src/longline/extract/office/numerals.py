"""The spelling of a list's numbers, in the formats that Word names."""

from collections.abc import Callable
from functools import partial

MAX_SPELLED = 9999  # larger numbers stay digits

_DIGITS = "〇一二三四五六七八九"
_SEQUENCES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedFullstop": [chr(ord("⒈") + step) for step in range(20)],
    "decimalEnclosedParen": [chr(ord("⑴") + step) for step in range(20)],
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve".split(),
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth".split(),
}
_ROMAN = (
    *((1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC")),
    *((50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)

# The formats by the codes that .doc files and Word 2003 XML use (MSONFC).
FORMAT_CODES = {
    1: "upperRoman",
    2: "lowerRoman",
    3: "upperLetter",
    4: "lowerLetter",
    5: "ordinal",
    6: "cardinalText",
    7: "ordinalText",
    10: "ideographDigital",
    11: "japaneseCounting",
    14: "decimalFullWidth",
    18: "decimalEnclosedCircle",
    19: "decimalFullWidth",
    22: "decimalZero",
    23: "bullet",
    26: "decimalEnclosedFullstop",
    27: "decimalEnclosedParen",
    28: "decimalEnclosedCircleChinese",
    29: "ideographEnclosedCircle",
    30: "ideographTraditional",
    31: "ideographZodiac",
    33: "taiwaneseCounting",
    34: "ideographLegalTraditional",
    35: "taiwaneseCountingThousand",
    36: "taiwaneseDigital",
    37: "chineseCounting",
    38: "chineseLegalSimplified",
    39: "chineseCountingThousand",
    255: "none",
}


def spelled(number: int, form: str) -> str:
    """Return a number in one of Word's formats, or in digits if the format is unknown or has no such number."""
    if form in ("none", "bullet"):
        return ""
    if 0 < number <= len(sequence := _SEQUENCES.get(form, "")):
        return sequence[number - 1]
    return _SPELLERS.get(form, str)(number) if 0 < number <= MAX_SPELLED else str(number)


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        text += letters * count
    return text


def _letters(number: int) -> str:
    """Return A to Z, and then AA, BB and so on."""
    repeats, place = divmod(number - 1, 26)
    return chr(ord("A") + place) * (repeats + 1)


def _digit_by_digit(number: int, digits: str = _DIGITS) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def _with_units(number: int, digits: str = "零一二三四五六七八九", units: str = "十百千") -> str:
    text = ""
    for power, digit in reversed(list(enumerate(map(int, reversed(str(number)))))):
        if digit:
            text += digits[digit] + ("", *units)[power]
        elif not text.endswith(digits[0]):
            text += digits[0]
    return text.rstrip(digits[0])


def _counting(number: int) -> str:
    return _with_units(number).removeprefix("一" if 10 <= number < 20 else "")


def _ordinal(number: int) -> str:
    last = 0 if 10 < number % 100 < 14 else number % 10
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")


_SPELLERS: dict[str, Callable[[int], str]] = {
    "upperRoman": _roman,
    "lowerRoman": lambda number: _roman(number).lower(),
    "upperLetter": _letters,
    "lowerLetter": lambda number: _letters(number).lower(),
    "ordinal": _ordinal,
    "decimalZero": "{:02}".format,
    "chineseLegalSimplified": partial(_with_units, digits="零壹贰叁肆伍陆柒捌玖", units="拾佰仟"),
    "ideographLegalTraditional": partial(_with_units, digits="零壹貳參肆伍陸柒捌玖", units="拾佰仟"),
    **dict.fromkeys(
        ("decimalFullWidth", "decimalFullWidth2"), partial(_digit_by_digit, digits="０１２３４５６７８９")
    ),
    **dict.fromkeys(("ideographDigital", "taiwaneseDigital"), _digit_by_digit),
    # These differ from 100 on, where all are spelled as people cite them: 第一百零一条.
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting"), _counting),
    **dict.fromkeys(("taiwaneseCounting", "taiwaneseCountingThousand"), _counting),
}

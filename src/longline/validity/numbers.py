"""Finding rules' numbers in a text, and giving one form to all the ways in which each is written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from longline.text.han import HAN
from longline.validity.facts import Number
from longline.validity.lines import Line
from longline.validity.periods import count_of

MAX_SERIES = 24  # characters before a Chinese number in which its issuer is looked for
MIN_SERIES = 3  # characters: 原政发 keeps its 原, and 原东交规 does not
CENTURY_TURN = 70  # a year in two digits below this is in the 2000s

_YEAR = r"(?:19|20)\d\d"
_SERIAL = r"(?P<serial>\d{1,6}|[一二三四五六七八九十百零〇]{1,6})"
_CHINESE = re.compile(
    rf"(?:[〔\[(【<〈〖「{{] ?(?P<year>{_YEAR})年? ?[〕\])】>〉〗」}}] ?第?"
    rf"|\(?(?P<plain_year>{_YEAR})年(?:第|(?=\d+号))|\(?第)"
    rf" ?{_SERIAL} ?号(?:(?P<kind>令|公告|通告)(?!\d))?"
)
_SERIES = re.compile(rf"[{HAN}]+(?= ?$)")
_KIND = re.compile(r"(?:令|公告|通告)$")
_BEFORE_SERIES = re.compile(
    r".*(?:文件|通知|办法|规定|条例|细则|决定|[文字编]号|废止|撤销|失效|执行|[代取]替|取代|替代|根据|依据|按照|依照|参照"
    r"|[转印]发|[发公颁]布|关于|以及|同时|[日起的号])"
)
_PARTICLE = re.compile(rf"(?:[原和及与将对即以由被经见]|现将)(?=.{{{MIN_SERIES}}}|国发|公告|通告)")
_STATE = re.compile("中华人民共和国|人民(?=政府)")
# Such a series does not say whose it is, so its numbers repeat from one issuer to the next.
_LOCAL_SERIES = re.compile(
    r"(?:本?[省市县区州镇局厅部]?(?:政府|政|府|委)?办?[发规函字]{0,2}(?:令|公告|通告)?)"
)

_STANDARD = re.compile(
    r"(?<![a-z])(?P<series>(?:gb|jt[sjg]?|sn|hj|aq|tb|cb|jgj|db ?\d{2,4})(?: ?/ ?[tz])?|iso(?:/iec)?|iec|bs(?: en)?)"
    rf" ?(?P<serial>\d{{1,6}}(?:[.-]\d{{1,3}}){{0,2}}) ?[-:] ?(?P<year>{_YEAR})(?!\d)"
)
_EUROPEAN = re.compile(
    r"\b(?:(?:council|commission|implementing|delegated) ){0,2}(?P<kind>regulation|directive|decision) "
    r"(?:\((?:eu|ec|eec)\) (?P<year_last>no\.? )?|(?=\d+/\d+/e))(?P<first>\d{1,4})/(?P<second>\d{1,4})(?:/e(?:u|e?c)\b)?"
)
_ENGLISH_SERIAL = (
    r"(?P<first>\d{1,5})(?:(?: of | ?/ ?|-)(?P<second>\d{1,4}))?(?P<letter>-?[a-z]\b)?(?![\w%]|[.,:/-]\d)"
    r"(?P<amendment>(?: \([mf+ ]{1,5}\))?,? \(?(?:amendment|rev(?:ision|\.)?) ?\d{1,2}\)?)?"
)
_SIGN = r"(?:nos?\b\.?|no(?=\d)|numbers?|n[°o]|#)"
_ENGLISH = re.compile(
    r"\b(?P<series>(?:(?:port|marine|maritime|shipping|merchant|local|harbou?r|general|special|customs|safety"
    r"|security|technical|guidance|information|operations|navigation(?:al)?|pilotage|terminal|executive"
    r"|department|advisory|public|standing|master'?s) ){0,3}"
    r"(?:notices? to (?:mariners|shipping)|circulars?|notices?|tariffs?|orders?|directions?|directives?|bulletins?"
    r"|by-?e?laws?|resolutions?|instructions?|ordinances?|notes?|l?ntm|l?nm|msn|mgn|pmc))"
    rf"[ :,-]{{0,3}}(?P<sign>{_SIGN})?[ :]{{0,2}}{_ENGLISH_SERIAL}"
)
_NEXT_IN_LIST = re.compile(rf"(?:,? and |, | & )(?P<whole>(?P<sign>{_SIGN})? ?{_ENGLISH_SERIAL})")
_ALONE = re.compile(rf"(?:(?:notice )?{_SIGN}[ :\t]{{0,3}}){_ENGLISH_SERIAL}")
_SHORT_FORMS = {
    "ntm": "notice to mariners",
    "nm": "notice to mariners",
    "lntm": "local notice to mariners",
    "lnm": "local notice to mariners",
    "pmc": "port marine circular",
    "merchant shipping notice": "msn",
    "marine guidance note": "mgn",
}
_NATIONAL_SERIES = ("msn", "mgn")
_PLURAL = re.compile(r"s(?= to |$)")
_COMMON_WORD = re.compile(r"(?:order|note|instruction|direction|resolution)s?")


class Found(NamedTuple):
    """A number, and where it stands in its line."""

    start: int
    end: int
    number: Number


def numbers_in(line: Line) -> list[Found]:
    """Return the rules' numbers in a line, in order."""
    found = [*_chinese(line)] if "号" in line.folded else []
    if re.search(r"[a-z][ .:#)]{0,3}\d", line.folded):
        found += [*_standards(line), *_european(line), *_english(line)]
    kept: list[Found] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def serial_alone(line: Line) -> Number | None:
    """Return the number of a line such as "No. 12 of 2024", which leaves the series unsaid."""
    match = _ALONE.match(line.folded)
    is_alone = match and (match.end() == len(line.folded) or match["second"])
    return Number(line.written[: match.end()], "", _english_serial(match)) if match and is_alone else None


def is_local(number: Number) -> bool:
    """Return whether other issuers use the same number, as they do "Circular No. 5" and 2024年第3号."""
    if number.series.isascii() and number.series:
        return not (number.series in _NATIONAL_SERIES or number.series.startswith(("eu ", "standard ")))
    return bool(_LOCAL_SERIES.fullmatch(number.series))


def _chinese(line: Line) -> Iterator[Found]:
    text, previous = line.folded, None
    for match in _CHINESE.finditer(text):
        floor = max(previous.end if previous else 0, match.start() - MAX_SERIES)
        start, end, series = match.start(), match.end(), ""
        if before := _SERIES.search(text, floor, start):
            start = (
                skipped.end() if (skipped := _BEFORE_SERIES.match(text, *before.span())) else before.start()
            )
            start = particle.end() if (particle := _PARTICLE.match(text, start, before.end())) else start
            series = text[start : before.end()]
        if previous and text[previous.end : match.start()] in ("、", "和", "及", ","):
            start, series = match.start(), previous.number.series
        elif match["kind"] and not _KIND.search(series):
            series += match["kind"]
        elif not match["year"] and not (_KIND.search(series) or match["plain_year"] or series.endswith("字")):
            continue  # such as 第5号泊位
        if match[0].startswith("(") and not match["year"]:
            start += start == match.start()
            end += start < match.start() and text.startswith(")", end)
        year = match["year"] or match["plain_year"]
        serial = f"{year}/" * bool(year) + str(count_of(match["serial"]))
        number = Number(line.written[start:end], _STATE.sub("", series).removesuffix("字"), serial)
        yield (previous := Found(start, end, number))


def _standards(line: Line) -> Iterator[Found]:
    for match in _STANDARD.finditer(line.folded):
        series = "standard " + match["series"].replace(" ", "")
        yield _found(line, match.span(), series, f"{match['year']}/{match['serial']}")


def _european(line: Line) -> Iterator[Found]:
    for match in _EUROPEAN.finditer(line.folded):
        year, serial = (
            match.group("second", "first") if match["year_last"] else match.group("first", "second")
        )
        yield _found(line, match.span(), f"eu {match['kind']}", f"{_full_year(year)}/{int(serial)}")


def _english(line: Line) -> Iterator[Found]:
    for match in _ENGLISH.finditer(line.folded):
        series = _PLURAL.sub("", match["series"])
        is_plural, series = series != match["series"], _SHORT_FORMS.get(series, series)
        is_doubtful = _COMMON_WORD.fullmatch(series) or re.fullmatch(_YEAR, match["first"])
        if is_doubtful and not (match["sign"] or match["second"] or series in _NATIONAL_SERIES):
            continue  # such as "order 2" or "Tariff 2024"
        yield _found(line, match.span(), series, _english_serial(match))
        end = match.end()
        while (more := _NEXT_IN_LIST.match(line.folded, end)) and (
            is_plural or more["sign"] or more["second"]
        ):
            yield _found(line, more.span("whole"), series, _english_serial(more))
            end = more.end()


def _english_serial(match: re.Match[str]) -> str:
    first, second = match["first"], match["second"]
    if second and re.fullmatch(_YEAR, first) and not re.fullmatch(_YEAR, second):
        first, second = second, first
    year = f"{_full_year(second)}/" if second else ""
    amendment = re.sub(r"\D", "", match["amendment"] or "")
    return f"{year}{int(first)}{(match['letter'] or '')[-1:]}" + f" {amendment}" * bool(amendment)


def _full_year(written: str) -> int:
    year = int(written)
    return year if len(written) != 2 else year + (2000 if year < CENTURY_TURN else 1900)


def _found(line: Line, span: tuple[int, int], series: str, serial: str) -> Found:
    return Found(*span, Number(line.written[slice(*span)], series, serial))

"""What the words beside a date say of it: that it is the day of publication, of an update, or of something else."""

import re
from enum import Enum, auto

MAX_BARE_LINE_LENGTH = 70  # characters beside an unlabelled date: a source, an author, a counter
LABEL_REACH = 50  # characters before a date


class Label(Enum):
    """The meaning of the words beside a date."""

    PUBLISHED = auto()
    ISSUED = auto()  # the day on which a paper was signed, which may be well before it was published
    UPDATED = auto()
    PLAIN = auto()  # only "Date:"
    NONE = auto()
    OTHER = auto()  # a deadline, an event, a sentence


_WHEN = r"\s?(?:[时時]\s?[间間]|日\s?期|日|于|於)"
_WEEKDAY = r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
_LABELS = {
    Label.UPDATED: rf"(?:更新|修改|[编編][辑輯]|[维維][护護]|[异異][动動])(?:{_WHEN})?"
    r"|\b(?:updated?|modified|edited|revised|reviewed)(?: date)?",
    Label.ISSUED: rf"(?:成文|印[发發]|[签簽][发發]|[颁頒][布佈]|[发發]文|生成){_WHEN}"
    r"|\bissued|\bissue date|date of issue|\bdated",
    Label.PUBLISHED: r"(?:[发發]\s?[布佈表稿帖]|公[开開布佈告示]|刊[登发發]|上[传傳网網]"
    r"|添加|加入|[录錄]入|[创創]建|[张張][贴貼]"
    rf"|信息|新[闻聞]){_WHEN}|(?<!\w)[发發][布佈表]|\b(?:published|posted|released|asked|submitted|created|written)"
    r"(?: online| by .{2,24}?(?= on| at))?"
    r"|\b(?:publish(?:ed|ing)?|publication|post(?:ed|ing)?|release) (?:date|time)|date of publication",
    Label.PLAIN: r"(?<![^\W\d])(?:[时時]\s*[间間]|日\s*期)|(?:^|[|·•\t\n]\s*)date",
}
_LABEL = re.compile(
    "(?:{})".format("|".join(f"(?P<{label.name}>{words})" for label, words in _LABELS.items()))
    + rf"(?: on| at)?[\s:：\]】\[【(（–-]*(?:{_WEEKDAY},?\s*)?$",
    re.IGNORECASE,
)
_OTHER_LABEL = re.compile(
    r"(?:[:：]|[时時][间間]|日期|期限?|截[止至]|今天是?|[自于於至]|\b(?:joined|registered|since|effective|expires|deadline"
    rf"|by|due|until|through|as of|date|starts?|ends?|today(?: is)?))\s*(?:{_WEEKDAY},?\s*)?$",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[。！？；，]|\b(?:from|until|will|since|is|was|are|were)\b|[a-z]{3}\.$")
_GOES_ON = re.compile(
    r"\s*(?:[起至前到止~～]|施行|实施|生效|[上下]午|(?:[-–—]|to)\s*(?:\d{4}|\w+ \d\d?, \d{4}))"
)
_TIME_OR_UPDATE = re.compile(r"(?:,? \d\d?:\d\d(?: [AP]M)? \(|\W*(?:Last u|U)pdated)")
_BYLINE_WORDS = re.compile(r"[来來]源|作者|[编編][辑輯]|[浏瀏][览覽]|[点點][击擊]|[阅閱][读讀]|\b[Bb]y [A-Z]")


def label_of(before: str, after: str) -> Label:
    """Return what a date is, given the text before and after it on its line."""
    ending = before[-LABEL_REACH:]
    if named := _LABEL.search(ending):
        label = Label[named.lastgroup or ""]
        is_prose = label is not Label.PUBLISHED and _GOES_ON.match(after)
        is_prose = is_prose or (len(before) > LABEL_REACH and _SENTENCE.search(before + after))
        return Label.OTHER if is_prose else label
    if not before.strip() and _TIME_OR_UPDATE.match(after):
        return Label.NONE
    if _OTHER_LABEL.search(ending) or _GOES_ON.match(after) or _SENTENCE.search(f"{after} {before}"):
        return Label.OTHER
    return Label.NONE if len(before) + len(after) <= MAX_BARE_LINE_LENGTH else Label.OTHER


def is_only_a_label(text: str) -> bool:
    """Return whether a block holds nothing but the label of a value that follows it."""
    return len(text) <= LABEL_REACH and (
        text.endswith((":", "："))
        or (len(text.split()) <= 3 and label_of(text, "") is not Label.NONE and not _SENTENCE.search(text))
    )


def credits_someone(text: str) -> bool:
    """Return whether a line names a source or an author, or counts its readers, as bylines do."""
    return _BYLINE_WORDS.search(text) is not None

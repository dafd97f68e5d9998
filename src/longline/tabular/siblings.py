"""Telling tables on different matters, such as two docks or two tariffs, from editions of one table."""

import re
from functools import lru_cache
from itertools import takewhile

from longline.model import Document
from longline.tabular.data_tables import DataTable
from longline.text.fold import fold
from longline.text.han import HAN

MAX_NAME_LENGTH = 100  # characters
MIN_SHARED_ENDING = 2  # Han characters or letters, as 一览 or "dues"; 表 alone ends any name
MIN_SHARED_SHARE = 0.6  # of two names that end alike only in one character

# What tells one edition from another.
_EDITION = re.compile(
    r"\d[\d年月日号期周版]*|第[一二三四五六七八九十\d]+[期周版批]|(?:星期|周)[一二三四五六日天]|[上下]午|[今昨明本上下每当][日天周月年期]"
    r"|[月年季]度|实时|最新|当前|历史|修订|[新旧]版|征求意见稿?|草案|截至|副本"
    r"|\b(?:live|current|latest|today's|today|daily|weekly|monthly|this|last|next|week|month|previous|archived?|old|new"
    r"|revised|draft|final|copy|as of|of|for|no|v|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)\b"
)
_PIECE = rf"[{HAN}]|[^\W\d_{HAN}]+"  # compiled when first used


def matter_of(table: DataTable, document: Document) -> str:
    """Return the words of a table's name that say what it is about, without those that date it."""
    for name in (table.caption, table.heading, document.title):
        if pieces := re.findall(_PIECE, _EDITION.sub(" ", fold(name[:MAX_NAME_LENGTH]).replace("_", " "))):
            return " ".join(pieces)
    return ""


@lru_cache(maxsize=10_000)
def are_siblings(one: str, other: str) -> bool:
    """Return whether two matters are of one kind, and each has words of its own before that.

    东港区泊位一览 and 西港区泊位一览 are. Names that share no ending, as 船期查询 and 靠泊计划, may well be one table's.
    """
    first, second = one.split(), other.split()
    ending = _shared_start(first[::-1], second[::-1])
    first, second = first[: len(first) - len(ending)], second[: len(second) - len(ending)]
    opening = len(_shared_start(first, second))
    if not (ending and len(first) > opening and len(second) > opening):
        return False
    shared = (opening + len(ending)) / (len(ending) + max(len(first), len(second)))
    return (
        len("".join(ending)) >= MIN_SHARED_ENDING
        or shared >= MIN_SHARED_SHARE
        or len(first) == len(second) == 1
    )


def _shared_start(first: list[str], second: list[str]) -> list[str]:
    return [one for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]

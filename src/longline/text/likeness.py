"""Telling when two documents are copies of one another.

Texts are compared as sets of clauses. Their dates and all their figures must be the same: two notices may
differ in nothing but a berth number.
"""

import re
from typing import NamedTuple
from zlib import crc32

from longline.model import Document
from longline.text.fold import fold
from longline.text.notices import is_notice
from longline.text.tokens import GAP, prepare, tokenise
from longline.urls import hash63

SKETCH_SIZE = 32  # clauses: those with the least hashes stand for all
NOTICE_SKETCH_SIZE = 500  # in a notice every clause counts
LOOKUP_KEYS = 3
LONG_TEXT = 20  # clauses; in a notice or a shorter text, one changed clause may be the whole point
SHORTEST_REPOST = 4
MIN_OVERLAP = 0.7

_CLAUSE_END = re.compile(r"[,;!?。\n\t]+|\. ")
_FIGURE = re.compile(
    r"\d+|[〇零一二两三四五六七八九十百千万亿]+(?=[年月日号时点分级艘吨元个天米期次%])|(?<=周)[一二三四五六日]|(?<=星期)[一二三四五六日天]"
)
_ENGLISH_FIGURES = frozenset(
    tokenise(
        "january february march april may june july august september october november december monday tuesday "
        "wednesday thursday friday saturday sunday one two three four five six seven eight nine ten eleven twelve"
    )
)
# Lines that each site adds to its copy.
_CREDIT = re.compile(
    r"^.{0,60}(?:来源|浏览|点击[量数率]|阅读[量数]|访问量|编辑|source|views) ?:.{0,60}$", re.MULTILINE
)


class Sketch(NamedTuple):
    facts: int  # a hash of the date and the figures
    title: list[int]
    clauses: list[int]
    size: int
    is_notice: bool

    @property
    def identity(self) -> int:
        return hash63(str(tuple(self)).encode())

    @property
    def keys(self) -> list[int]:
        """Copies are all but sure to share one of these."""
        return [hash63(f"{self.facts} {clause}".encode()) for clause in self.clauses[:LOOKUP_KEYS]] + [
            self.identity
        ]


def sketch(document: Document, tokens: str, url: str) -> Sketch:
    """`tokens` are those of the main text."""
    text = fold(document.text)
    text = _CREDIT.sub("", text) if ":" in text else text
    clauses = {
        crc32(clause.encode()) for piece in _CLAUSE_END.split(text) if (clause := piece.replace(" ", ""))
    }
    title = [token for token in tokenise(prepare(document.title)) if token != GAP]
    spelled = list(filter(_ENGLISH_FIGURES.__contains__, title + tokens.split()))
    figures = _FIGURE.findall(f"{fold(document.title)}\n{text}")
    # With no text, nothing shows that two pages are the same.
    facts = (document.date, figures, spelled, sorted(document.fields.items()), "" if clauses else url)
    notice = is_notice(document)
    sampled = sorted(clauses)[: NOTICE_SKETCH_SIZE if notice else SKETCH_SIZE]
    hashed_title = sorted({crc32(token.encode()) for token in title})
    return Sketch(hash63(str(facts).encode()), hashed_title, sampled, len(clauses), notice)


def are_copies(one: Sketch, other: Sketch) -> bool:
    titles = set(one.title), set(other.title)
    # A repost may add to the title. Under a line or two of text, the title is most of what is said.
    is_extended = min(one.size, other.size) >= SHORTEST_REPOST and (
        titles[0] < titles[1] or titles[1] < titles[0]
    )
    if one.facts != other.facts or not (titles[0] == titles[1] or is_extended):
        return False
    mine, theirs = set(one.clauses), set(other.clauses)
    if mine == theirs and one.size == other.size:
        return True
    sample = sorted(mine | theirs)[:SKETCH_SIZE]
    overlap = sum(clause in mine and clause in theirs for clause in sample) / len(sample)
    only_adds = mine <= theirs or theirs <= mine
    may_be_edited = min(one.size, other.size) >= LONG_TEXT and not (one.is_notice or other.is_notice)
    return overlap >= MIN_OVERLAP and (only_adds or may_be_edited)

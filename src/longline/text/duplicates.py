"""Near-duplicate detection, which tells whether two documents are copies of one another.

Texts are compared as sets of clauses. Their dates and all their figures must be the same, since two notices
may differ in nothing but a berth number. Nor may they name different parties or attachments.
"""

import re
from collections.abc import Sequence
from itertools import filterfalse
from string import digits
from typing import NamedTuple
from zlib import crc32

from pydantic_core import to_json

from longline.model import Document
from longline.text.fold import fold, non_ascii
from longline.text.han import has_han
from longline.text.notices import is_notice
from longline.text.tokens import GAP, prepare, tokenise
from longline.urls import hash63

SKETCH_SIZE = 32  # clauses: those with the least hashes stand for all
NOTICE_SKETCH_SIZE = 500  # in a notice every clause counts
LOOKUP_KEYS = 3  # clauses with the least hashes, each of which gives a key to look copies up by
MIN_EDITABLE_CLAUSES = 20  # clauses; in a notice or a shorter text, one changed clause may be the whole point
MIN_REPOST_CLAUSES = 4  # in a shorter text the title is most of what is said, so it must be the same
MIN_OVERLAP = 0.7  # the share of the sampled clauses that copies have in common
OPENING_LENGTH = 600  # characters in which a paper names its parties
MAX_CREDIT_LENGTH = 130  # characters: a longer line is text, not a credit

_CLAUSE_ENDS = bytes.maketrans(b",;!?.\t", b"\n" * 6)
_DIGITS_ONLY = bytes(code if chr(code) in digits else ord(" ") for code in range(256))
_OTHER_DIGIT = re.compile(r"\d")
_HAN_FIGURES = (
    re.compile("[〇零一二两三四五六七八九十百千万亿]+(?=[年月日号时点分级艘吨元个天米期次%])"),
    re.compile("周[一二三四五六日]|星期[一二三四五六日天]"),
)
NUMBER_WORDS = frozenset(
    tokenise(
        "january february march april may june july august september october november december monday tuesday "
        "wednesday thursday friday saturday sunday one two three four five six seven eight nine ten eleven twelve"
    )
)
# Lines that each site adds to its copy.
_CREDIT = re.compile(r".{0,60}(?:来源|浏览|点击[量数率]|阅读[量数]|访问量|编辑|source|views) ?:.{0,60}")

# Papers that an office issues from a template, to one party after another.
_FORM_LETTER = re.compile(
    "决定|公示|处罚|许可|批复|证[明书]|通报|告知|任免|合同|协议|判决|裁定|申请|[函单]$"
    r"|\b(?:decision|order|award|licen[cs]e|permit|penalty|certificate|contract|agreement|ruling|appointment)\b"
)
_PARTY = re.compile(
    r"^(?:[^\s:]{0,6}(?:人|单位|名称|名|方|商)"
    r"|[a-z ]{0,12}(?:name|party|applicant|company|vessel|owner|operator)) ?:\s*(.{2,60})$"
    r"|([^\W\d]{2,8})(?=有限(?:责任)?公司|[”\"]轮)|\bm/?v (\w+)|(\w+ \w+),? (?=ltd\b|llc\b|inc\b)",
    re.MULTILINE,
)
# That pattern is slow, and needs one of these.
_PARTY_CUE = re.compile(r":(?<=[人位称名方商etyrl ]:)|有限|[”\"]轮|m/?v | (?:ltd|llc|inc)\b")


class Sketch(NamedTuple):
    """A small summary of a document, with a MinHash sample of its clauses, by which copies are found."""

    facts: int  # a hash of the date and the figures
    title: list[int]  # the hashes of the title's tokens
    clauses: list[int]  # the least hashes of the clauses
    size: int  # the number of different clauses
    is_notice: bool
    parties: Sequence[int] = ()  # the hashes of the firms, ships and people that its opening names
    attachments: int = 0  # a hash of their names, if it has any

    @property
    def identity(self) -> int:
        """A hash of the whole sketch, which is equal for exact copies."""
        return hash63(to_json(tuple(self)))

    @property
    def keys(self) -> list[int]:
        """The keys under which to look up candidates. Copies are all but sure to share one of them."""
        return [hash63(f"{self.facts} {clause}".encode()) for clause in self.clauses[:LOOKUP_KEYS]] + [
            self.identity
        ]


def number_words(stems: list[str]) -> list[str]:
    """Return the stems that are English numbers, months or weekdays."""
    return list(filter(NUMBER_WORDS.__contains__, stems))


def sketch(document: Document, text: str, spelled: list[str], url: str) -> Sketch:
    """Return a document's sketch. `text` is its folded main text, and `spelled` that text's number words."""
    if ":" in text:
        text = "\n".join(filterfalse(_is_credit, text.split("\n")))
    pieces = text.replace("。", "\n").encode().translate(_CLAUSE_ENDS, b" ").split()
    clauses = set(map(crc32, pieces))
    title = [token for token in tokenise(prepare(document.title)) if token != GAP]
    spelled = number_words(title) + spelled
    figures = _figures(f"{(folded_title := fold(document.title))}\n{text}")
    # With no text, nothing shows that two pages are the same.
    facts = (document.date, figures, spelled, sorted(document.fields.items()), None if clauses else url)
    notice = is_notice(document) or _FORM_LETTER.search(folded_title) is not None
    sampled = sorted(clauses)[: NOTICE_SKETCH_SIZE if notice else SKETCH_SIZE]
    hashed_title = sorted({crc32(token.encode()) for token in title})
    named = _PARTY.findall(opening) if _PARTY_CUE.search(opening := text[:OPENING_LENGTH]) else ()
    parties = sorted({crc32("".join(each).encode()) for each in named})
    attachments = crc32(str(sorted(map(fold, document.attachments))).encode()) if document.attachments else 0
    return Sketch(
        hash63(str(facts).encode()), hashed_title, sampled, len(clauses), notice, parties, attachments
    )


def _is_credit(line: str) -> bool:
    return len(line) <= MAX_CREDIT_LENGTH and ":" in line and _CREDIT.fullmatch(line) is not None


def _figures(text: str) -> list[object]:
    others = non_ascii(text)
    numbers = [b" ".join(text.encode().translate(_DIGITS_ONLY).split()), _OTHER_DIGIT.findall(others)]
    return [*numbers, *(each.findall(text) for each in (_HAN_FIGURES if has_han(others) else ()))]


def are_copies(one: Sketch, other: Sketch) -> bool:
    """Return whether two documents have the same facts, matching titles and nearly the same clauses."""
    titles = set(one.title), set(other.title)
    # A repost may add to the title.
    is_extended = min(one.size, other.size) >= MIN_REPOST_CLAUSES and (
        titles[0] < titles[1] or titles[1] < titles[0]
    )
    if one.facts != other.facts or not (titles[0] == titles[1] or is_extended):
        return False
    # A repost may leave the attachments out, and add or cut a line that names somebody.
    parties = set(one.parties), set(other.parties)
    if len({one.attachments, other.attachments} - {0}) > 1 or (
        parties[0] - parties[1] and parties[1] - parties[0]
    ):
        return False
    mine, theirs = set(one.clauses), set(other.clauses)
    if mine == theirs and one.size == other.size:
        return True
    sample = sorted(mine | theirs)[:SKETCH_SIZE]
    overlap = sum(clause in mine and clause in theirs for clause in sample) / len(sample)
    only_adds = mine <= theirs or theirs <= mine
    may_be_edited = min(one.size, other.size) >= MIN_EDITABLE_CLAUSES and not (
        one.is_notice or other.is_notice
    )
    return overlap >= MIN_OVERLAP and (only_adds or may_be_edited)

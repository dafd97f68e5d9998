"""The words and phrases that may name what a document is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from longline.model import Document, is_web_page
from longline.text.han import HAN, is_han
from longline.text.segmentation import dictionary_pieces, part_of_speech
from longline.text.tokens import COMMON_TERMS, LETTER, prepare, stem, token_run
from longline.urls import host_of, readable

OPENING_LENGTH = 1500  # characters of a text in which phrases are looked for
LEADING_WORDS = 8  # a document is about its most frequent words, as well as those of its title
MAX_PIECES = 3
MAX_HAN_LENGTH = 6
MAX_COLUMN_LENGTH = 30
MIN_COHESION = 0.4  # the share of its rarest word's documents that have the whole phrase
FRAGMENT_SHARE = 0.7  # with more of its documents in one longer phrase, a term is only a part of that
SITE_WIDE = 0.7  # of a site's titles; what stands apart in more of them is the site's name

Pieces = tuple[str, ...]

_RUN = re.compile(rf"[{HAN}]+|{LETTER}+(?:[ -]{LETTER}+)*")
_TITLE_PARTS = re.compile(r" [-–—] |[_|｜:：】\]]")
# Words for the form of a text, or for a date, which say nothing of its subject.
_FORMAL = frozenset(
    map(
        stem,
        """
        analysis announcement application approach article case change chapter data effect general home index
        information introduction investigation list method news note notice overview page paper problem report
        result review section study system type update work
        january february march april june july august september october november december
        monday tuesday wednesday thursday friday saturday sunday century day month week
        通知 公告 通告 公示 通报 报告 意见 决定 消息 新闻 动态 信息 附件 正文 标题 摘要 关键词 文献 日期 单位 年度
        研究 分析 探讨 浅谈 思考 方法 应用 影响 作用 发展 建设 工作 管理 服务 实施 开展 加强 推进 调整 发布 印发
        召开 举行 我国 全国 国家 我省 我市 新华社 本报
        """.split(),
    )
)
# How well a word makes a name, by the start of its tag: nouns, then verbs, then names of places and people.
# Those last are not ruled out, since the dictionary takes words such as 台风 and 海关 for them.
_PROPER_NAME = 0.5
_TAG_FITNESS = dict.fromkeys(("nr", "ns", "nt"), _PROPER_NAME)
_TAG_FITNESS |= {"n": 1.0, "vn": 1.0, "l": 1.0, "j": 1.0, "v": 0.6, "x": 0.6}
_NOT_A_NOUN = re.compile(r".{3,}(?:ed|ly|ical|ional|ental|ous|ar|ive|ern|ian|ish)")
_POOR_FITNESS = 0.3


@dataclass(frozen=True, slots=True)
class SampledDocument:
    """What is kept of a document while subjects are looked for."""

    title: str
    opening: str
    words: Sequence[str]  # the most frequent first
    column: str  # the name of its column, list or folder
    site: str
    site_name: str

    @classmethod
    def of(cls, url: str, document: Document, words: Sequence[str], list_name: str) -> Self:
        folder = readable(url).partition("#")[0].split("/")[3:-1][-1:]
        column = document.section or list_name or re.sub("[-_!]", " ", "".join(folder))
        site = host_of(url) if is_web_page(url) else ""
        site_name = document.site_name if document.type == "html" else ""
        return cls(document.title, document.text[:OPENING_LENGTH], words, column, site, site_name)


@dataclass(slots=True)
class Term:
    """A word or phrase, with the documents that are about it."""

    spellings: Counter[Pieces] = field(default_factory=Counter)
    about: set[int] = field(default_factory=set)
    titled: set[int] = field(default_factory=set)  # those that have it in their titles

    @property
    def pieces(self) -> Pieces:
        return self.spellings.most_common(1)[0][0]

    @property
    def text(self) -> str:
        return ("" if is_han(self.pieces[0]) else " ").join(self.pieces)

    @property
    def fitness(self) -> float:
        """How well it would read as a category's name, from 0 to 1."""
        last = self.pieces[-1]
        if not is_han(last):
            return _POOR_FITNESS if _NOT_A_NOUN.fullmatch(last) else 1.0
        tags = list(map(part_of_speech, self.pieces))
        fitness = [_TAG_FITNESS.get(tag[:2], _TAG_FITNESS.get(tag[0], 0.0)) for tag in tags]
        if len(tags) == 1:
            return fitness[0]
        return _PROPER_NAME if _PROPER_NAME in fitness else 1.0 if fitness[-1] else _POOR_FITNESS


def is_informative(word: str) -> bool:
    """Return whether a folded word can say anything of a subject."""
    return (
        len(word) > (1 if is_han(word) else 2)
        and stem(word) not in COMMON_TERMS
        and stem(word) not in _FORMAL
    )


def column_names(sample: Mapping[int, SampledDocument]) -> dict[str, set[int]]:
    """Return the documents of each column or folder whose name is made of words and says something."""
    columns = defaultdict(set)
    for page, each in sample.items():
        columns[each.column.strip()].add(page)
    return {
        name: pages
        for name, pages in columns.items()
        if len(name) <= MAX_COLUMN_LENGTH
        and not re.search(r"[^\w &]|\d", name)
        and any(is_informative(word) for run in _runs(name) for word in run)
    }


def subject_terms(sample: Mapping[int, SampledDocument], min_documents: int) -> list[Term]:
    """Return the whole words and phrases that enough documents are about."""
    terms: defaultdict[Pieces, Term] = defaultdict(Term)
    for page, each in sample.items():
        leading = {stem(prepare(word)) for word in each.words[:LEADING_WORDS]}
        for is_title, text in ((True, each.title), (False, each.opening)):
            for phrase in _phrases(text):
                key = tuple(map(stem, phrase))
                if is_title or leading.issuperset(key):
                    terms[key].spellings[phrase] += 1
                    terms[key].about.add(page)
                    terms[key].titled.update([page] * is_title)
    common = {key: term for key, term in terms.items() if len(term.about) >= min_documents}
    whole = {
        key: term
        for key, term in common.items()
        if len(set(key)) == len(key)
        and len(term.about) >= MIN_COHESION * min(len(terms[(word,)].about) or len(sample) for word in key)
    }
    fragments = {
        part
        for key, term in whole.items()
        for part in (key[1:], key[:-1], *((word,) for word in key))
        if part != key and part in common and len(term.about) > FRAGMENT_SHARE * len(common[part].about)
    }
    return [term for key, term in whole.items() if key not in fragments]


def _runs(text: str) -> Iterator[list[str]]:
    """Yield each stretch of a text that no punctuation or figure breaks, as its words."""
    for run in _RUN.findall(prepare(text)):
        yield dictionary_pieces(run)[0] if is_han(run) else re.split("[ -]", run)


def _phrases(text: str) -> Iterator[Pieces]:
    """Yield a text's informative words, and the short runs of them."""
    for run in _runs(text):
        phrase: Pieces = ()
        for word in run:
            phrase = (*phrase[1 - MAX_PIECES :], word) if is_informative(word) else ()
            for start in range(len(phrase)):
                if not is_han(word) or sum(map(len, phrase[start:])) <= MAX_HAN_LENGTH:
                    yield phrase[start:]


def site_names(sample: Mapping[int, SampledDocument]) -> list[str]:
    """Return, as spaced tokens, what stands beside most of a site's titles, or is set apart at one end of them."""
    sizes = Counter(each.site for each in sample.values())
    names: Counter[tuple[str, str]] = Counter()
    for each in sample.values():
        first, *others = _TITLE_PARTS.split(each.title)
        ends = [first, others[-1]] if others else []
        names.update({(each.site, part.strip()) for part in (*_TITLE_PARTS.split(each.site_name), *ends)})
    return [
        spaced_tokens(name)
        for (site, name), count in names.items()
        if count > max(1, SITE_WIDE * sizes[site])
    ]


def spaced_tokens(text: str) -> str:
    """Return a text's tokens with a space on either side of each, so that `in` finds whole tokens only."""
    return f" {' '.join(token_run(prepare(text)))} "

"""The Chinese word segmenter. Its words serve ranking and topics, never matching."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from longline.text.han import HAN_RUN
from longline.text.memo import Memo

TopicDictionary = re.Pattern[str] | None  # finds the words of a topic's own dictionary


class Segmentation:
    """The dictionary words of some runs of Han characters. Those of the topic's `own` dictionary go first."""

    def __init__(self, runs: Iterable[str], own: TopicDictionary) -> None:
        han = " ".join(runs)
        self.own: list[str] = own.findall(han) if own else []
        self.others: list[str] = _jieba().cut(own.sub(" ", han) if own else han) if han else []
        self.long = [word for word in self.others if len(word) > 1]

    def searchable(self) -> str:
        """Return the words of two characters or more, and the shorter words inside long ones."""
        inside_own = (
            part for word in self.own for part in _jieba().cut_for_search(word) if 1 < len(part) < len(word)
        )
        return " ".join([*map(_searchable, self.long), *inside_own, *self.own])


@cache
def _jieba() -> Any:
    import rjieba  # its dictionary takes a tenth of a second to load, and 60 MB

    return rjieba


def _with_inner_words(word: str) -> str:
    inner = (
        word[at : at + size] for size in (2, 3) if size < len(word) for at in range(len(word) - size + 1)
    )
    return " ".join([*filter(in_dictionary, inner), word])


_searchable = Memo(_with_inner_words).__getitem__


def segment(prepared: str) -> list[str]:
    """Segment the Chinese in a prepared text into words."""
    return [word for word in Segmentation(HAN_RUN.findall(prepared), None).others if word != " "]


def dictionary_pieces(prepared: str) -> list[list[str]]:
    """Split each run of Chinese into known words and the single characters left between them."""
    return [_jieba().cut(run, False) for run in HAN_RUN.findall(prepared)]


def in_dictionary(word: str) -> bool:
    return bool(_jieba().has_word(word))


def part_of_speech(word: str) -> str:
    """Return the dictionary's tag for a Chinese word, such as "n" for a noun or "ns" for a place."""
    tag: str = _jieba().tag(word)[-1][1]
    return tag

"""A topic's own dictionary, synonyms and stop words.

They are laid over the shared dictionary without changing it, so one topic's never reach another's.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from longline.settings.topic import TopicSettings
from longline.text.han import HAN
from longline.text.segmentation import segment
from longline.text.stopwords import STOP_WORDS
from longline.text.tokens import LETTER, analyse, prepare

# Han text, or a run of anything else that has no pause in it, as "gb/t1413" has none.
_PIECE = re.compile(rf"([{HAN}]+)|(?:[^{HAN}\s,;:!?()。、]|(?<=\d),(?=\d{{3}}(?!\d))|(?<=\d):(?=\d))+")


def compile_words(words: Iterable[str]) -> re.Pattern[str] | None:
    """Compile a pattern that finds prepared `words`, the longest first and never inside a Latin word."""
    longest_first = sorted(filter(None, set(words)), key=lambda word: (-len(word), word))
    patterns = [
        rf"(?<!{LETTER})" * w[0].isascii() + re.escape(w) + rf"(?!{LETTER})" * w[-1].isascii()
        for w in longest_first
    ]
    return re.compile(f"({'|'.join(patterns)})") if patterns else None


class Vocabulary:
    """One topic's dictionary, synonyms and stop words, prepared for matching."""

    def __init__(
        self, dictionary: tuple[str, ...], synonyms: tuple[tuple[str, ...], ...], stop_words: tuple[str, ...]
    ) -> None:
        self.own_stop_words = frozenset(map(prepare, stop_words))
        self.stop_words = STOP_WORDS | self.own_stop_words
        self.dictionary = compile_words(
            word for word in map(prepare, dictionary) if re.fullmatch(rf"[{HAN}]{{2,}}", word)
        )
        self._synonyms: dict[str, list[str]] = {}
        for group in synonyms:
            for word in group:
                self._synonyms.setdefault(analyse(word).tokens, []).extend(
                    prepare(o) for o in group if o != word
                )
        self._whole = compile_words(
            map(prepare, (*dictionary, *stop_words, *(word for group in synonyms for word in group)))
        )

    def synonyms(self, word: str) -> list[str]:
        return self._synonyms.get(analyse(word).tokens, []) if self._synonyms else []

    def query_words(self, prepared: str) -> Iterator[str]:
        """Split a prepared query into words, keeping the topic's own words whole."""
        for at, stretch in enumerate(self._whole.split(prepared) if self._whole else [prepared]):
            if at % 2:
                yield stretch
            else:
                for piece in _PIECE.finditer(stretch):
                    yield from segment(piece[0]) if piece[1] else [piece[0]]


_cached = lru_cache(maxsize=64)(Vocabulary)


def vocabulary_of(settings: TopicSettings) -> Vocabulary:
    """Return a topic's vocabulary, which is cached for as long as its words stay the same."""
    return _cached(
        tuple(settings.dictionary), tuple(map(tuple, settings.synonyms)), tuple(settings.stop_words)
    )

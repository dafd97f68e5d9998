"""The words of boxes' names and of blocks' openings, and how strongly each speaks for the main text."""

from functools import lru_cache
from itertools import repeat

from longline.extract.layout import name_words

OPENING_LENGTH = 60  # characters of a block whose words are weighed

# Bytes are split several times faster than a pattern finds words.
_LETTERS_ONLY = bytes(ord(c.lower()) if c.isascii() and c.isalpha() else 32 for c in map(chr, range(256)))


def opening_words(text: str, length: int = OPENING_LENGTH) -> list[bytes]:
    return text[:length].encode("ascii", "replace").translate(_LETTERS_ONLY).split()


class WordWeights:
    """Log-odds that a block is main text, for each word in its opening or in the name of a box around it."""

    TABLES = ("in_names", "in_openings")

    def __init__(self, in_names: dict[str, float], in_openings: dict[str, float]) -> None:
        self.in_names, self.in_openings = in_names, in_openings
        self._in_openings = {word.encode(): weight for word, weight in in_openings.items()}
        self.of_name = lru_cache(maxsize=4096)(self._of_name)

    def of_openings(self, openings: list[list[bytes]]) -> list[float]:
        weight, unknown = self._in_openings.get, repeat(0.0)
        return [sum(map(weight, words, unknown)) for words in openings]

    def _of_name(self, name: str) -> float:
        return sum(map(self.in_names.get, set(name_words(name)), repeat(0.0)))

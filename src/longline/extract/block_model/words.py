"""The words of boxes' names and of blocks' openings, and how strongly each speaks for the main text."""

import re
from functools import lru_cache
from itertools import repeat

from longline.extract.layout import Box

OPENING_LENGTH = 60  # characters of a block whose words are weighed
MAX_NAME_LENGTH = 120

_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}|h[1-6]")
# Bytes are split several times faster than a pattern finds words.
_LETTERS_ONLY = bytes(ord(c.lower()) if c.isascii() and c.isalpha() else 32 for c in map(chr, range(256)))


def name_of(box: Box) -> str:
    """Return what a box's markup calls it: its tag, class, id and the like."""
    if not (attributes := box.attributes):
        return box.tag
    get = attributes.get
    name = f"{box.tag} {get('class') or ''}"[:MAX_NAME_LENGTH]
    if len(attributes) > ("class" in attributes):
        others = (get("id"), get("itemprop"), get("role"), get("data-testid"))
        name = " ".join((name, *filter(None, others)))[: 2 * MAX_NAME_LENGTH]
        if "hidden" in attributes or get("aria-hidden") == "true" or "none" in (get("style") or ""):
            name += " unshown"
    return name


@lru_cache(maxsize=4096)
def name_words(name: str) -> frozenset[str]:
    return frozenset(map(str.lower, _NAME_PART.findall(name)))


def opening_words(text: str, length: int = OPENING_LENGTH) -> list[bytes]:
    return text[:length].encode("ascii", "replace").translate(_LETTERS_ONLY).split()


class WordWeights:
    """Log-odds that a block is main text, for each word in its opening or in the name of a box around it."""

    TABLES = ("in_names", "in_openings", "of_kinds")

    def __init__(
        self, in_names: dict[str, float], in_openings: dict[str, float], of_kinds: dict[str, list[float]]
    ) -> None:
        self.of_kinds = of_kinds
        self.in_names, self.in_openings = in_names, in_openings
        self._in_openings = {word.encode(): weight for word, weight in in_openings.items()}
        self.of_name = lru_cache(maxsize=4096)(self._of_name)

    def of_opening(self, words: list[bytes]) -> float:
        return sum(map(self._in_openings.get, words, repeat(0.0)))

    def of_page(self, words: set[str]) -> list[float]:
        """Return for each kind of page, such as a forum's or a product's, how far a page's words suggest it."""
        known = sorted(words & self.of_kinds.keys())
        return [
            sum(column) / len(known) ** 0.5 for column in zip(*map(self.of_kinds.get, known), strict=True)
        ]

    def _of_name(self, name: str) -> float:
        return sum(map(self.in_names.get, name_words(name), repeat(0.0)))

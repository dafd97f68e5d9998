"""Tokens as arrays of numbers. A page has thousands, and a Python object for each would be most of its cost."""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Hashes = NDArray[np.uint64]
Key = TypeVar("Key", bound=np.integer[Any])

EXACT_BYTES = 16  # a token of up to this length is known by its length and its two ends

_MASKS = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_PADDING = b" " * 8


class Split(NamedTuple):
    """The tokens of a text in UTF-8: where each lies, and its first and last eight bytes as numbers."""

    starts: Indexes
    lengths: Indexes
    heads: Hashes
    tails: Hashes

    def hashes(self) -> Hashes:
        """Return a hash of each token. They are stored, so they must be the same everywhere and in every release."""
        return chained(chained(self.heads * _MIXER, self.tails), self.lengths.astype(np.uint64))


def split_at_spaces(text: bytes) -> Split:
    padded = b"".join((b" ", text, _PADDING))
    is_space = np.frombuffer(padded, np.uint8) == ord(" ")
    edges = (is_space[1:] != is_space[:-1]).nonzero()[0]
    starts, ends = edges[::2], edges[1::2]
    eight_from = np.ndarray(len(text) + 1, "<u8", padded, 1, (1,))
    masks = _MASKS.take(lengths := ends - starts, mode="clip")
    return Split(
        starts, lengths, eight_from[starts] & masks, eight_from[np.maximum(starts, ends - 8)] & masks
    )


def chained(hashes: Hashes, following: Hashes) -> Hashes:
    """Return the hashes of some sequences, each with one more number at its end."""
    return ((hashes ^ (hashes >> _HALF)) + following) * _MIXER


def places_in(known: NDArray[Key], wanted: NDArray[Key]) -> Indexes:
    """Return where each wanted key lies among the sorted `known` ones, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    places = known.searchsorted(wanted)
    return np.where(known.take(places, mode="clip") == wanted, places, -1)


class Groups:
    """The equal keys of an array, in the order of their values."""

    def __init__(self, keys: NDArray[Any]) -> None:
        self._order = keys.argsort()
        ordered = keys[self._order]
        is_first = np.ones(len(keys), bool)
        is_first[1:] = ordered[1:] != ordered[:-1]
        self._starts = is_first.nonzero()[0]
        self.keys = ordered[self._starts]

    def firsts(self) -> Indexes:
        """Return where each key first stands."""
        return np.minimum.reduceat(self._order, self._starts)

    def reduced(self, values: NDArray[Any], by: np.ufunc = np.add) -> NDArray[Any]:
        """Return the sum, or another reduction, of each key's values."""
        return by.reduceat(values[self._order], self._starts)

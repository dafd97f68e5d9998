"""The vectors that a model gives to nonsense.

A model puts all words that it does not know in one region, and many short texts lie near that. So a query
is compared with texts only by what sets it apart from nonsense.
"""

import random
from collections.abc import Callable, Sequence
from string import ascii_lowercase

import numpy as np

from longline.embedding.vectors import Vectors, unit

SAMPLES = 24  # of each kind

_ONSETS = "b bl br cl d dr f fl fr g gl gr j k kr l m n p pl qu r s sn sk t tr v w z".split()
_VOWELS = "a e i o u oo ar or um ib ex".split()
_HAN = range(0x4E00, 0x9FA6)


def noise_vectors(embed: Callable[[Sequence[str]], Vectors]) -> Vectors:
    """Return the mean vector of each kind of nonsense: random letters, made-up words and random Han."""
    draw = random.Random(0)
    kinds: list[Callable[[], str]] = [
        lambda: "".join(draw.choices(ascii_lowercase, k=draw.randint(4, 10))),
        lambda: "".join(draw.choice(_ONSETS) + draw.choice(_VOWELS) for _ in range(draw.randint(2, 3))),
        lambda: "".join(map(chr, draw.choices(_HAN, k=draw.randint(2, 5)))),
    ]
    samples = ([" ".join(word() for _ in range(1 + at % 3)) for at in range(SAMPLES)] for word in kinds)
    return unit(np.stack([embed(each).mean(axis=0) for each in samples]))


def without_noise(query: Vectors, noise: Vectors) -> tuple[Vectors, float]:
    """Return a query's vector less its part along the nearest kind of nonsense, and its cosine with that."""
    cosines = noise @ query
    nearest = max(0.0, float(cosines.max()))
    return query - nearest * noise[cosines.argmax()], nearest

"""What a query means: which of its words are embedded, and how near a text must be to match by that alone."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from longline.embedding.chunks import cut
from longline.embedding.encoder import Encoder, encoder_of
from longline.embedding.installed import EmbeddingModel
from longline.embedding.noise import without_noise
from longline.embedding.vectors import Vectors, from_hex, unit
from longline.search.addresses import find_address
from longline.search.syntax import is_passage, split
from longline.text.definitions import is_code
from longline.text.fold import fold
from longline.text.han import HAN
from longline.text.tokens import STAR

MAX_CHUNKS = 4  # of a pasted passage, since each takes 40 ms
MIN_SIMILARITY = 0.3  # of a match by meaning alone. Unrelated texts are near 0, and a translation near 0.7.
# A query that is nearer than this to nonsense, and does not look like words, must be nearer still to a text.
MAX_NONSENSE = 0.4
MIN_LETTERS_PER_TOKEN = 3  # a tokenizer cuts made-up words finer than this
MIN_CODE_DIGITS = 3  # beside letters: 40ft is no code
MIN_NUMBER_DIGITS = 5  # alone: nor is a year
LAST_COMMON_HAN = b"\xd7\xf9"  # GB 2312 begins with the 3,755 commonest characters

_LATIN_RUN = re.compile(r"[A-Za-z0-9_]++(?:[-./][A-Za-z0-9_]++)*+")
_CAPITALS = re.compile(r"[A-Z]{3,}")  # a name such as COSCO, unless it is a common word
_WORD = re.compile(rf"[{HAN}]|(?<![^\W{HAN}])[^\W\d_{HAN}]{{2,}}+(?![^\W{HAN}])")


class Wording(NamedTuple):
    """A query's text to embed, and its codes and names in capitals, which only the same can match."""

    text: str
    codes: list[str]


class QueryVector(NamedTuple):
    """A vector whose product with a chunk's is their similarity, and the least that makes a match."""

    vector: Vectors
    threshold: float


def wording_of(typed: str, operators: Collection[str], model: EmbeddingModel) -> Wording | None:
    """Return what a query says without its filters and exclusions, or None if it only looks something up."""
    parts = [part for group in split(typed, operators) for part in group]
    wanted = [part for part in parts if not (part.operator or part.is_excluded)]
    text = " ".join(part.text for part in wanted)
    if is_passage(typed):
        return Wording(text, [])
    if any(STAR in part.text or find_address(part.text) for part in wanted if not part.is_quoted):
        return None
    runs = _LATIN_RUN.findall(text)
    codes = [
        run for run in runs if _is_code(run) or (_CAPITALS.fullmatch(run) and not is_whole_word(run, model))
    ]
    if not _WORD.search(_LATIN_RUN.sub(lambda run: "" if run[0] in codes else run[0], text)):
        return None
    return Wording(text.lower() if text.isupper() else text, codes)  # a model reads capitals letter by letter


def is_whole_word(word: str, model: EmbeddingModel) -> bool:
    """Return whether a word in Latin letters is one token to the model, as common words are."""
    return word.isascii() and encoder_of(model).count_tokens(word.lower()) == 1


def _is_code(run: str) -> bool:
    digits, has_letter = sum(map(str.isdigit, run)), any(map(str.isalpha, run))
    return digits >= (MIN_CODE_DIGITS if has_letter else MIN_NUMBER_DIGITS) or is_code(run)


@lru_cache(maxsize=1000)  # paging, facets and several topics all ask for the same
def query_vector(model: EmbeddingModel, text: str) -> QueryVector:
    """Embed a query's words."""
    encoder = encoder_of(model)
    pieces = encoder.embed([chunk.text for chunk in islice(cut(text), MAX_CHUNKS)], is_query=True)
    vector, nonsense = without_noise(unit(pieces.sum(axis=0)), from_hex(model.noise, model.dimensions))
    is_doubtful = nonsense > MAX_NONSENSE and not _is_language(text, encoder)
    return QueryVector(vector, nonsense if is_doubtful else MIN_SIMILARITY)


def _is_language(text: str, encoder: Encoder) -> bool:
    """Return whether at least half of a text's words are common characters, or look like words to the tokenizer."""

    def is_usual(word: str) -> bool:
        if len(word) == 1:
            return b"" < word.encode("gb2312", "ignore") <= LAST_COMMON_HAN
        return encoder.count_tokens(word.lower()) <= max(1, len(word) // MIN_LETTERS_PER_TOKEN)

    words = _WORD.findall(fold(text))
    return 2 * sum(map(is_usual, words)) >= len(words)

"""Tokens and words.

A token is a Han character, a number or the stem of a word. Matching a run of tokens finds every Han
substring, however it would be segmented. Dictionary words serve ranking and topics, never matching.
"""

import re
from collections import Counter
from itertools import pairwise

import rjieba
from Stemmer import Stemmer

from longline.model import Analysed
from longline.text.fold import fold
from longline.text.stopwords import COMMON_WORDS, STOP_WORDS

Run = tuple[str, ...]
OwnWords = re.Pattern[str] | None  # finds the words of a topic's own dictionary

# Kana are included: they are written without spaces too.
HAN = "\u3007\u3041-\u3096\u30a1-\u30fa\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
LETTER = rf"[^\W\d_{HAN}]"
# Stands where a phrase may not cross: punctuation between Han characters, the end of a cell or block.
GAP = "|"
MAX_TOKEN_LENGTH = 64

# Spaces and a single line break inside Chinese are layout, as in "通 知".
_LAYOUT = re.compile(rf"(?<=[{HAN}])(?: ++\n?+|\n) *+(?=[{HAN}])")
_TOKEN = re.compile(
    rf"[cg]\+\+|[cf]#|{LETTER}++(?:'s\b)?|[{HAN}]|\d++|\t|\n\n|(?<=[{HAN}])[\W_]++(?=[{HAN}])"
)
_HAN_RUN = re.compile(rf"[{HAN}]+")
_WORD = re.compile(rf"{LETTER}{{3,{MAX_TOKEN_LENGTH}}}+")
_MAX_CACHED_STEMS = 200_000


class _Stems(dict[str, str]):
    _stemmer = Stemmer("english", 0)

    def __missing__(self, token: str) -> str:
        if len(self) > _MAX_CACHED_STEMS:
            self.clear()
        word = token.removesuffix("'s")[:MAX_TOKEN_LENGTH]
        self[token] = stemmed = self._stemmer.stemWord(word) if word[:1].isalnum() else GAP
        return stemmed


stem = _Stems().__getitem__
STOP_TOKENS = frozenset(map(stem, STOP_WORDS))
# Too common in any text to say what one is about.
COMMON_TERMS = STOP_TOKENS | frozenset(map(stem, COMMON_WORDS))


def is_han(token: str) -> bool:
    return _HAN_RUN.match(token) is not None


def prepare(text: str) -> str:
    """Fold `text` and close up the layout inside its Chinese."""
    folded = fold(text)
    return folded if folded.isascii() else _LAYOUT.sub("", folded)


def tokenise(prepared: str) -> list[str]:
    return list(map(stem, _TOKEN.findall(prepared)))


def token_run(prepared: str) -> Run:
    """The tokens that must stand in a row for `prepared` to be found."""
    return tuple(" ".join(tokenise(prepared)).strip(f"{GAP} ").split())


def segment(prepared: str, own: OwnWords = None) -> list[str]:
    """The Chinese in a prepared text, cut into words."""
    han = _han_only(prepared)
    found = own.findall(han) if own else []
    return found + [word for word in rjieba.cut(own.sub(" ", han) if own else han) if word != " "]


def dictionary_words(prepared: str, own: OwnWords = None) -> list[str]:
    """Chinese words of two characters or more, with the shorter words inside long ones."""
    han = _han_only(prepared)
    words = [word for word in rjieba.cut_for_search(own.sub(r" \1 ", han) if own else han) if len(word) > 1]
    if own and (found := own.findall(han)):
        added = set(found)
        return [word for word in words if word not in added] + found
    return words


def _han_only(prepared: str) -> str:
    return "" if prepared.isascii() else " ".join(_HAN_RUN.findall(prepared))


def analyse(text: str, own: OwnWords = None) -> Analysed:
    prepared = prepare(text)
    return Analysed(" ".join(tokenise(prepared)), " ".join(dictionary_words(prepared, own)))


_SPACED_HAN_RUN = re.compile(rf"[{HAN}](?: [{HAN}])+")


def han_pairs(tokens: str) -> set[str]:
    """Every two neighbouring Han characters in space-joined tokens."""
    runs = () if tokens.isascii() else _SPACED_HAN_RUN.findall(tokens)
    return {first + second for run in runs for first, second in pairwise(run[::2])}


def dictionary_pieces(prepared: str) -> list[list[str]]:
    """Each run of Chinese, cut into known words and the single characters left between them."""
    return [rjieba.cut(run, False) for run in _HAN_RUN.findall(prepared)]


def in_dictionary(word: str) -> bool:
    return rjieba.has_word(word)


def spellings(text: str) -> dict[str, str]:
    """For each stem in `text`, the way that it is most often spelled there."""
    return {stem(word): word for word, _ in reversed(Counter(_WORD.findall(fold(text))).most_common())}


def frequent_words(text: str, limit: int | None, own: OwnWords = None) -> list[tuple[str, int]]:
    """The most frequent meaningful words of `text`, with their counts."""
    prepared = prepare(text)
    counts = Counter(_WORD.findall(prepared))
    counts.update(word for word in segment(prepared, own) if len(word) > 1)
    return merge_forms(counts)[:limit]


def merge_forms(counts: Counter[str]) -> list[tuple[str, int]]:
    """Count "ship" and "ships" as one word, spelled the commoner way; leave out common words."""
    totals: dict[str, int] = {}
    commonest: dict[str, str] = {}
    for word, count in counts.most_common():
        if (root := stem(word)) not in COMMON_TERMS:
            spelling = commonest.setdefault(root, word)
            totals[spelling] = totals.get(spelling, 0) + count
    return sorted(totals.items(), key=lambda pair: -pair[1])

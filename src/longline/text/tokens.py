"""The tokeniser.

A token is a Han character, a number, a point between digits or the stem of a word. Matching a run of tokens
finds every Han substring, however it would be segmented.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import add
from string import punctuation

from Stemmer import Stemmer

from longline.model import Analysed
from longline.text.compounds import find_compounds, spaced_containers
from longline.text.extras import pack_extras
from longline.text.fold import fold
from longline.text.han import HAN, HAN_RUN, has_han, is_han, remove_han_spacing
from longline.text.inflections import SINGULARS, uninflected
from longline.text.memo import Memo
from longline.text.segmentation import Segmentation, TopicDictionary
from longline.text.stopwords import COMMON_WORDS, STOP_WORDS

Run = tuple[str, ...]

LETTER = rf"[^\W\d_{HAN}]"
# A token that no phrase may cross: punctuation between Han characters, or the end of a cell or block.
GAP = "|"
# Between digits these are tokens, so that neither "1.5" nor "1:5" is "1-5".
POINTS = (".", ":")
FORM = "="  # opens a form: a word or a code, where its tokens do not tell it from others
DERIVED_ONLY = "~"  # opens the mark of a stem that a text has only in derived words
STAR = "*"  # ends a term of a query that stands for every word which begins with it
MAX_TOKEN_LENGTH = 64  # characters: a longer word is cut to this

_TOKEN = re.compile(r"[cg]\+\+|[cf]#|[^\W\d_]++(?:'s\b)?|\d++")  # in a chunk, which has no Han
_WORD = re.compile(r"[^\W\d_]{3,}+")
_LATIN_LETTER = re.compile("[a-z]")
_HAN_PLACEHOLDER, _TEXT_END = "\3", "\4"  # folding leaves neither in a text
# Each point's pattern, and a control character that keeps its place while punctuation is removed.
_POINT_PLACEHOLDERS = (
    (re.compile(rb"\.(?=\d)(?<=\d.)"), b" \1 "),
    (re.compile(rb":(?=\d)(?<=\d.)"), b" \2 "),
)
_KEPT_CHUNKS = {GAP: GAP, _HAN_PLACEHOLDER: _HAN_PLACEHOLDER, _TEXT_END: _TEXT_END, "\1": ".", "\2": ":"}
_SPACED_GAP = f" {GAP} ".encode()
_SEPARATORS = bytes(set(punctuation.encode()) - set(b"+#'"))
_TO_SPACES = bytes.maketrans(_SEPARATORS + b"\n", b" " * (len(_SEPARATORS) + 1))


_stem_word = Stemmer("english", 0).stemWord


def _tokens_in(chunk: str) -> str:
    if chunk in _KEPT_CHUNKS:
        return _KEPT_CHUNKS[chunk]
    words = [chunk] if chunk.isalpha() else [word.removesuffix("'s") for word in _TOKEN.findall(chunk)]
    return " ".join([_stem_word(SINGULARS.get(word, word)[:MAX_TOKEN_LENGTH]) for word in words])


def form_in(chunk: str) -> str:
    """Return the form of a code, or of a word that is more than an inflection of its stem, or else ""."""
    word = chunk.strip("'").removesuffix("'s")[:MAX_TOKEN_LENGTH]
    if not word.isalpha():
        return FORM + word if word.isalnum() and not word.isdigit() else ""
    root = stem(word)
    return "" if root == word or root.startswith(base := uninflected(word)) else FORM + base


def words_in(chunk: str) -> list[str]:
    """Return the words that a chunk counts as."""
    return [chunk] if chunk.isalpha() else [] if chunk.isdigit() else _WORD.findall(chunk)


stem = Memo(_tokens_in).__getitem__
form_of = Memo(form_in).__getitem__
STOP_TOKENS = frozenset(map(stem, STOP_WORDS))
# Too common in any text to say what one is about.
COMMON_TERMS = STOP_TOKENS | frozenset(map(stem, COMMON_WORDS))


def is_meaningful(word: str, root: str) -> bool:
    """Return whether a word with this stem may say what a text is about: it is neither common nor short."""
    return root not in COMMON_TERMS and (2 < len(word) <= MAX_TOKEN_LENGTH or is_han(word))


def prepare(text: str) -> str:
    """Fold `text` and remove the spacing inside its Chinese, as the tokeniser requires."""
    return remove_han_spacing(fold(text))


class Scan:
    """A prepared text that is split once, and then gives its tokens, dictionary words and word counts.

    Outside its Han runs it is split into chunks at spaces and punctuation, and each chunk's tokens are cached.
    """

    def __init__(self, prepared: str, own: TopicDictionary = None) -> None:
        parts = HAN_RUN.split(prepared) if has_han(prepared) else [prepared]
        self._others = f" {_HAN_PLACEHOLDER} ".join(parts[::2])
        others = self._others.encode()
        for point, placeholder in _POINT_PLACEHOLDERS if b"." in others or b":" in others else ():
            others = point.sub(placeholder, others)
        self.chunks = others.replace(b"\n\n", b"\t").translate(_TO_SPACES).replace(b"\t", _SPACED_GAP)
        self._runs, self._own = parts[1::2], own
        self._segmented: Segmentation | None = None

    @property
    def _segmentation(self) -> Segmentation:
        self._segmented = self._segmented or Segmentation(self._runs, self._own)
        return self._segmented

    def tokens(self) -> str:
        """Return the text's tokens, joined by spaces."""
        return self._joined(map(stem, self.chunks.decode().split()))

    def _joined(self, stems: Iterable[str]) -> str:
        others = " ".join(filter(None, stems))
        if not self._runs:
            return others
        first, *between, last = others.split(_HAN_PLACEHOLDER)
        after = [f" {GAP} " if each == " " else each for each in between] + [last]
        return first + "".join(map(add, map(" ".join, self._runs), after))

    def dictionary_words(self) -> str:
        """Return the Chinese words of two characters or more, and the shorter words inside long ones."""
        return self._segmentation.searchable() if self._runs else ""

    def long_words(self) -> list[str]:
        """Return the Chinese words of two characters or more."""
        return self._segmentation.own + self._segmentation.long if self._runs else []

    def words(self) -> list[str]:
        """Return the words as they are spelled, without stemming them. The Chinese ones come last."""
        return [*chain.from_iterable(map(words_in, self.chunks.decode().split())), *self.long_words()]

    def analysed(self) -> Analysed:
        chunks = self.chunks.decode().split()
        return self.analysed_as(map(stem, chunks), filter(None, map(form_of, dict.fromkeys(chunks))))

    def analysed_as(self, stems: Iterable[str], forms: Iterable[str]) -> Analysed:
        """Return the analysis, given the stem of each chunk and the forms of the different ones."""
        words, others = self.dictionary_words(), self._others
        if not _LATIN_LETTER.search(others):
            return Analysed(self._joined(stems), words)
        compounds = " ".join([stem(word) for _, word in find_compounds(others)])
        all_forms = " ".join([*forms, *map(form_of, spaced_containers(others))])
        return Analysed(self._joined(stems), pack_extras(words, compounds, all_forms))


def tokenise(prepared: str) -> list[str]:
    return Scan(prepared).tokens().split()


def token_run(prepared: str) -> Run:
    """Return the tokens that must stand in a row for `prepared` to be found."""
    return tuple(Scan(prepared).tokens().strip(f"{GAP} ").split())


def analyse(text: str, own: TopicDictionary = None) -> Analysed:
    """Prepare a text, and return its tokens and its packed `Extras`."""
    return Scan(prepare(text), own).analysed() if text else Analysed("", "")


def analyse_each(texts: Sequence[str]) -> list[Analysed]:
    """Return the tokens and dictionary words of many short texts, such as a page's links."""
    prepared = list(map(prepare, texts))
    tokens = Scan(f" {_TEXT_END} ".join(prepared)).tokens().split(_TEXT_END) if texts else []
    return [
        Analysed(each, Segmentation(HAN_RUN.findall(text), None).searchable() if has_han(text) else "")
        for text, each in zip(prepared, map(str.strip, tokens), strict=True)
    ]


def spellings(text: str) -> dict[str, str]:
    """Map each stem in `text` to the way that it is most often spelled there."""
    return {stem(word): word for word, _ in reversed(Counter(Scan(prepare(text)).words()).most_common())}


def frequent_words(text: str, limit: int | None) -> list[tuple[str, int]]:
    """Return the most frequent meaningful words of `text`, with their counts."""
    return merge_forms(Counter(Scan(prepare(text)).words()), limit)


def merge_forms(counts: Mapping[str, int], limit: int | None) -> list[tuple[str, int]]:
    """Return the most frequent words, counting forms such as "ship" and "ships" as one.

    Each is spelled the commoner way. Common and short words are left out.
    """
    totals: Counter[str] = Counter()
    spelled: dict[str, str] = {}
    for word in sorted(counts, key=counts.__getitem__, reverse=True):
        if is_meaningful(word, root := stem(word)):
            totals[root] += counts[word]
            spelled.setdefault(root, word)
    return [(spelled[root], total) for root, total in totals.most_common()[:limit]]

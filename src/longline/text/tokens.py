"""The tokeniser and the Chinese word segmenter.

A token is a Han character, a number, a point between digits or the stem of a word. Matching a run of tokens
finds every Han substring, however it would be segmented. Dictionary words serve ranking and topics, never matching.
"""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cache
from itertools import chain, compress, filterfalse
from operator import add
from string import punctuation
from typing import Any

from Stemmer import Stemmer

from longline.model import Analysed
from longline.text.compounds import find_compounds, spaced_containers
from longline.text.extras import pack_extras
from longline.text.fold import fold, non_ascii
from longline.text.inflections import SINGULARS, uninflected
from longline.text.stopwords import COMMON_WORDS, STOP_WORDS

Run = tuple[str, ...]
TopicDictionary = re.Pattern[str] | None  # finds the words of a topic's own dictionary

# This class takes 3 ms to compile in each pattern that uses it.
# Kana are included, since they too are written without spaces.
HAN = "\u3007\u3041-\u3096\u30a1-\u30fa\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
LETTER = rf"[^\W\d_{HAN}]"
# A token that no phrase may cross: punctuation between Han characters, or the end of a cell or block.
GAP = "|"
# Between digits these are tokens, so that neither "1.5" nor "1:5" is "1-5".
POINTS = (".", ":")
FORM = "="  # opens a form: a word or a code, where its tokens do not tell it from others
DERIVED_ONLY = "~"  # opens the marks of `derived_only`
STAR = "*"  # ends a term of a query that stands for every word which begins with it
MAX_TOKEN_LENGTH = 64  # characters: a longer word is cut to this

# Spaces and a single line break inside Chinese are layout, as in "通 知".
# Patterns that scan whole texts open with a character, not a look-behind: that lets them skip ahead.
_HAN_SPACING = re.compile(rf"[ \n](?<=[{HAN}].)(?:(?<= ) *+\n?+)?+ *+(?=[{HAN}])", re.DOTALL)
_TOKEN = re.compile(r"[cg]\+\+|[cf]#|[^\W\d_]++(?:'s\b)?|\d++")  # in a chunk, which has no Han
_HAN_RUN = re.compile(rf"([{HAN}]+)")
_WORD = re.compile(r"[^\W\d_]{3,}+")
_LATIN_LETTER = re.compile("[a-z]")
_HAN_PLACEHOLDER = "\0"  # folding leaves none in a text
# Each point's pattern, and a control character that keeps its place while punctuation is removed.
_POINT_PLACEHOLDERS = (
    (re.compile(rb"\.(?=\d)(?<=\d.)"), b" \1 "),
    (re.compile(rb":(?=\d)(?<=\d.)"), b" \2 "),
)
_KEPT_CHUNKS = {GAP: GAP, _HAN_PLACEHOLDER: _HAN_PLACEHOLDER, "\1": ".", "\2": ":"}
_SPACED_GAP = f" {GAP} ".encode()
_SEPARATORS = bytes(set(punctuation.encode()) - set(b"+#'"))
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_MAX_CACHED = 150_000  # entries, past which a cache is emptied to bound its memory


class _Memo(dict[str, str]):
    """A cache of a function's results. A look-up takes half the time that one in `lru_cache` does."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, key: str) -> str:
        if len(self) > _MAX_CACHED:
            self.clear()
        answer = self._function(key)
        if len(key) <= MAX_TOKEN_LENGTH:
            self[key] = key if answer == key else answer
        return answer


_stem_word = Stemmer("english", 0).stemWord


def _tokens_in(chunk: str) -> str:
    if chunk in _KEPT_CHUNKS:
        return _KEPT_CHUNKS[chunk]
    words = [chunk] if chunk.isalpha() else [word.removesuffix("'s") for word in _TOKEN.findall(chunk)]
    return " ".join([_stem_word(SINGULARS.get(word, word)[:MAX_TOKEN_LENGTH]) for word in words])


def _form_of(chunk: str) -> str:
    """Return the form of a code, or of a word that is more than an inflection of its stem, or else ""."""
    word = chunk.strip("'").removesuffix("'s")[:MAX_TOKEN_LENGTH]
    if not word.isalpha():
        return FORM + word if word.isalnum() and not word.isdigit() else ""
    root = stem(word)
    return "" if root == word or root.startswith(base := uninflected(word)) else FORM + base


def _with_inner_words(word: str) -> str:
    inner = (
        word[at : at + size] for size in (2, 3) if size < len(word) for at in range(len(word) - size + 1)
    )
    return " ".join([*filter(in_dictionary, inner), word])


stem = _Memo(_tokens_in).__getitem__
form_of = _Memo(_form_of).__getitem__
_searchable = _Memo(_with_inner_words).__getitem__
STOP_TOKENS = frozenset(map(stem, STOP_WORDS))
# Too common in any text to say what one is about.
COMMON_TERMS = STOP_TOKENS | frozenset(map(stem, COMMON_WORDS))


def is_han(token: str) -> bool:
    """Return whether a token begins with a Han character."""
    return _HAN_RUN.match(token) is not None


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN_RUN.search(non_ascii(text)) is not None


def prepare(text: str) -> str:
    """Fold `text` and remove the spacing inside its Chinese, as the tokeniser requires."""
    return remove_han_spacing(fold(text))


def remove_han_spacing(folded: str) -> str:
    """Remove the spaces and single line breaks between Han characters, which are only layout."""
    return _HAN_SPACING.sub("", folded) if has_han(folded) else folded


class Scan:
    """A prepared text that is split once, and then gives its tokens, dictionary words and word counts.

    Outside its Han runs it is split at spaces and punctuation, and each chunk's tokens are cached.
    """

    def __init__(self, prepared: str, own: TopicDictionary = None) -> None:
        parts = _HAN_RUN.split(prepared) if has_han(prepared) else [prepared]
        self._others = f" {_HAN_PLACEHOLDER} ".join(parts[::2])
        others = self._others.encode()
        for point, placeholder in _POINT_PLACEHOLDERS if b"." in others or b":" in others else ():
            others = point.sub(placeholder, others)
        others = others.translate(_TO_SPACES)
        self._chunks = others.replace(b"\n\n", b"\t").replace(b"\t", _SPACED_GAP).decode().split()
        self._runs, self._own = parts[1::2], own
        self._words: tuple[list[str], list[str]] | None = None
        self._counts: Counter[str] | None = None
        self.forms: dict[str, str] = {}  # by chunk, once the text is analysed
        self.stems = list(map(stem, self._chunks))  # nearly all are one token

    def tokens(self) -> str:
        """Return the text's tokens, joined by spaces."""
        others = " ".join(filter(None, self.stems))
        if not self._runs:
            return others
        first, *between, last = others.split(_HAN_PLACEHOLDER)
        after = [f" {GAP} " if each == " " else each for each in between] + [last]
        return first + "".join(map(add, map(" ".join, self._runs), after))

    def segments(self) -> list[str]:
        """Segment the text's Chinese into words, leaving out those of the topic's dictionary."""
        han = " ".join(self._runs)
        return _jieba().cut(self._own.sub(" ", han) if self._own else han) if han else []

    def _long_words(self) -> tuple[list[str], list[str]]:
        """Return the topic's dictionary words, and the other Chinese words of two characters or more."""
        if self._words is None:
            own = self._own.findall(" ".join(self._runs)) if self._own else []
            self._words = own, [word for word in self.segments() if len(word) > 1]
        return self._words

    def dictionary_words(self) -> str:
        """Return the Chinese words of two characters or more, and the shorter words inside long ones."""
        if not self._runs:
            return ""
        own, others = self._long_words()
        inside_own = (
            part for word in own for part in _jieba().cut_for_search(word) if 1 < len(part) < len(word)
        )
        return " ".join([*map(_searchable, others), *inside_own, *own])

    def analysed(self) -> Analysed:
        words, others = self.dictionary_words(), self._others
        if not _LATIN_LETTER.search(others):
            return Analysed(self.tokens(), words)
        chunks = self._chunks if self._counts is None else self._counts
        forms = list(map(form_of, chunks))
        self.forms = dict(compress(zip(chunks, forms, strict=True), forms))
        compounds = " ".join([stem(word) for _, word in find_compounds(others)])
        all_forms = " ".join([*self.forms.values(), *map(form_of, spaced_containers(others))])
        return Analysed(self.tokens(), pack_extras(words, compounds, all_forms))

    def count_words(self) -> Counter[str]:
        """Count the words as they are spelled, without stemming them. It spares `analysed` some work."""
        self._counts = Counter(self._chunks)
        counts = self._counts.copy()
        for chunk in list(filterfalse(str.isalpha, counts)):
            count = counts.pop(chunk)
            for word in () if chunk.isdigit() else _WORD.findall(chunk):
                counts[word] += count
        counts.update(chain(*self._long_words()))
        return counts


@cache
def _jieba() -> Any:
    import rjieba  # its dictionary takes a tenth of a second to load, and 60 MB

    return rjieba


def tokenise(prepared: str) -> list[str]:
    return Scan(prepared).tokens().split()


def token_run(prepared: str) -> Run:
    """Return the tokens that must stand in a row for `prepared` to be found."""
    return tuple(Scan(prepared).tokens().strip(f"{GAP} ").split())


def segment(prepared: str) -> list[str]:
    """Segment the Chinese in a prepared text into words."""
    return [word for word in Scan(prepared).segments() if word != " "]


def analyse(text: str, own: TopicDictionary = None) -> Analysed:
    """Prepare a text, and return its tokens and its packed `Extras`."""
    return Scan(prepare(text), own).analysed() if text else Analysed("", "")


def derived_only(words: Collection[str], with_forms: Collection[str]) -> str:
    """Return a mark for each stem that `words` have only in derived words, as "custom" is in "customer"."""
    if not with_forms:
        return ""
    plain = set(map(stem, filterfalse(with_forms.__contains__, words)))
    stems = dict.fromkeys(filterfalse(plain.__contains__, map(stem, with_forms)))
    return " ".join([DERIVED_ONLY + each for each in stems if " " not in each])


def han_pairs(tokens: str) -> str:
    """Return every two neighbouring Han characters in space-joined tokens, joined by spaces.

    The characters at a run's ends also come out alone, which is harmless, since no query asks for them.
    """
    runs = re.findall(rf"[{HAN}](?: [{HAN}])++", tokens) if has_han(tokens) else ()
    characters = array("I", "   ".join(runs)[::2].encode("utf-32-le"))
    pairs = array("I", " ".encode("utf-32-le")) * (3 * len(characters) - 3)
    pairs[0::3], pairs[1::3] = characters[:-1], characters[1:]
    return str(pairs, "utf-32-le")


def dictionary_pieces(prepared: str) -> list[list[str]]:
    """Split each run of Chinese into known words and the single characters left between them."""
    return [_jieba().cut(run, False) for run in _HAN_RUN.findall(prepared)]


def in_dictionary(word: str) -> bool:
    return bool(_jieba().has_word(word))


def part_of_speech(word: str) -> str:
    """Return the dictionary's tag for a Chinese word, such as "n" for a noun or "ns" for a place."""
    tag: str = _jieba().tag(word)[-1][1]
    return tag


def spellings(text: str) -> dict[str, str]:
    """Map each stem in `text` to the way that it is most often spelled there."""
    return {stem(word): word for word, _ in reversed(Scan(prepare(text)).count_words().most_common())}


def frequent_words(text: str, limit: int | None) -> list[tuple[str, int]]:
    """Return the most frequent meaningful words of `text`, with their counts."""
    return merge_forms(Scan(prepare(text)).count_words(), limit)


def merge_forms(counts: Mapping[str, int], limit: int | None) -> list[tuple[str, int]]:
    """Return the most frequent words, counting forms such as "ship" and "ships" as one.

    Each is spelled the commoner way. Common and short words are left out.
    """
    words = sorted(counts, key=counts.__getitem__, reverse=True)
    totals: dict[str, int] = {}
    spelled: dict[str, str] = {}
    room = len(words) if limit is None else 2 * limit
    for word in (rarer := iter(words)):
        if (root := stem(word)) in totals:
            totals[root] += counts[word]
        elif root not in COMMON_TERMS and (2 < len(word) <= MAX_TOKEN_LENGTH or is_han(word)):
            totals[root], spelled[root] = counts[word], word
            if (room := room - 1) < 0:
                break
    # A word whose every form is rarer than these would hardly reach the top.
    rest = list(rarer)
    for word in compress(rest, map(totals.__contains__, map(stem, rest))):
        totals[stem(word)] += counts[word]
    return [
        (spelled[root], totals[root]) for root in sorted(totals, key=totals.__getitem__, reverse=True)[:limit]
    ]

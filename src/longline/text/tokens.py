"""The tokeniser and the Chinese word segmenter.

A token is a Han character, a number, a point between digits or the stem of a word. Matching a run of tokens
finds every Han substring, however it would be segmented. Dictionary words serve ranking and topics, never matching.
"""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from operator import add
from string import punctuation
from typing import Any

from Stemmer import Stemmer

from longline.model import Analysed
from longline.text.compounds import find_compounds, spaced_containers
from longline.text.extras import pack_extras
from longline.text.fold import fold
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
DERIVED_ONLY = "~"  # opens the mark of a stem that a text has only in derived words
STAR = "*"  # ends a term of a query that stands for every word which begins with it
MAX_TOKEN_LENGTH = 64  # characters: a longer word is cut to this

# Spaces and a single line break inside Chinese are layout, as in "通 知".
# Patterns that scan whole texts open with a character, not a look-behind: that lets them skip ahead.
_HAN_SPACING = re.compile(rf"[ \n](?<=[{HAN}].)(?:(?<= ) *+\n?+)?+ *+(?=[{HAN}])", re.DOTALL)
_TOKEN = re.compile(r"[cg]\+\+|[cf]#|[^\W\d_]++(?:'s\b)?|\d++")  # in a chunk, which has no Han
_HAN_RUN = re.compile(rf"([{HAN}]+)")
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
_HAN_LEADS = bytes([*range(0xE3, 0xEA), 0xEF, 0xF0])  # in UTF-8, each Han character begins with one of these
_SHORT_TEXT = 200  # characters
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
    if chunk.isalpha():
        return _stem_word(SINGULARS.get(chunk, chunk)[:MAX_TOKEN_LENGTH])  # type: ignore[no-any-return]
    if chunk in _KEPT_CHUNKS:
        return _KEPT_CHUNKS[chunk]
    words = [word.removesuffix("'s") for word in _TOKEN.findall(chunk)]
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


def _with_inner_words(word: str) -> str:
    inner = (
        word[at : at + size] for size in (2, 3) if size < len(word) for at in range(len(word) - size + 1)
    )
    return " ".join([*filter(in_dictionary, inner), word])


stem = _Memo(_tokens_in).__getitem__
form_of = _Memo(form_in).__getitem__
_searchable = _Memo(_with_inner_words).__getitem__
STOP_TOKENS = frozenset(map(stem, STOP_WORDS))
# Too common in any text to say what one is about.
COMMON_TERMS = STOP_TOKENS | frozenset(map(stem, COMMON_WORDS))


def is_han(token: str) -> bool:
    """Return whether a token begins with a Han character."""
    return _HAN_RUN.match(token) is not None


def has_han(text: str) -> bool:
    if text.isascii():
        return False
    # Bytes are searched many times as fast as a pattern searches text.
    may_have = len(text) < _SHORT_TEXT or any(map(text.encode(errors="replace").__contains__, _HAN_LEADS))
    return may_have and _HAN_RUN.search(text) is not None


def is_meaningful(word: str, root: str) -> bool:
    """Return whether a word with this stem may say what a text is about: it is neither common nor short."""
    return root not in COMMON_TERMS and (2 < len(word) <= MAX_TOKEN_LENGTH or is_han(word))


def prepare(text: str) -> str:
    """Fold `text` and remove the spacing inside its Chinese, as the tokeniser requires."""
    return remove_han_spacing(fold(text))


def remove_han_spacing(folded: str) -> str:
    """Remove the spaces and single line breaks between Han characters, which are only layout."""
    return _HAN_SPACING.sub("", folded) if has_han(folded) else folded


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


class Scan:
    """A prepared text that is split once, and then gives its tokens, dictionary words and word counts.

    Outside its Han runs it is split into chunks at spaces and punctuation, and each chunk's tokens are cached.
    """

    def __init__(self, prepared: str, own: TopicDictionary = None) -> None:
        parts = _HAN_RUN.split(prepared) if has_han(prepared) else [prepared]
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
    return [word for word in Segmentation(_HAN_RUN.findall(prepared), None).others if word != " "]


def analyse(text: str, own: TopicDictionary = None) -> Analysed:
    """Prepare a text, and return its tokens and its packed `Extras`."""
    return Scan(prepare(text), own).analysed() if text else Analysed("", "")


def analyse_each(texts: Sequence[str]) -> list[Analysed]:
    """Return the tokens and dictionary words of many short texts, such as a page's links."""
    prepared = list(map(prepare, texts))
    tokens = Scan(f" {_TEXT_END} ".join(prepared)).tokens().split(_TEXT_END) if texts else []
    return [
        Analysed(each, Segmentation(_HAN_RUN.findall(text), None).searchable() if has_han(text) else "")
        for text, each in zip(prepared, map(str.strip, tokens), strict=True)
    ]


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

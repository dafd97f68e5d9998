"""The correction of a query that finds nothing. It offers only words that kept documents have."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from longline.index import fields
from longline.search.completion import MAX_WORD_LENGTH
from longline.search.interpretation import finds_anything
from longline.search.plain_words import BLANK, plain_words
from longline.search.query import holds
from longline.search.questions import Question, understand
from longline.search.syntax import with_filters
from longline.search.topic_search import TopicSearch
from longline.text.han import HAN, is_han
from longline.text.pinyin import fuzzy_pinyin, pinyin_of
from longline.text.segmentation import in_dictionary, segment
from longline.text.tokens import LETTER, token_run

MAX_CORRECTED_LENGTH = 80  # characters: a longer query finds enough loose matches
MAX_TRIES = 24  # corrections in all, since each costs a search or two
MAX_OPTIONS = 8  # for one word
MAX_LOOKUPS = 60  # in the lexicon, since each costs a query to the index
MAX_SYLLABLES = 4  # of pinyin that is typed with spaces
MIN_PINYIN_LENGTH = 4  # letters, of a word at the start of longer pinyin
MIN_EDITED_LENGTH = 4  # letters: a shorter word is one edit from too many others
MIN_TWO_EDIT_LENGTH = 8  # letters: in a shorter word, two edits must leave its consonants as they were
MIN_ANY_SLIP_LENGTH = 4  # Han characters: 引航艇 is not a slip for 引航员
CANDIDATES = 3000  # the commonest words with one beginning, among which a near one is sought

# Compiled when it is first used. A Latin word that touches a digit or a joining mark is part of a code.
_WORD = rf"[{HAN}]{{2,}}+|(?<!{LETTER})(?<![-:=./_\d]){LETTER}{{2,}}+(?![:/_\d]|[-.]\d|\.\w)"


class _Edit(NamedTuple):
    start: int
    end: int
    word: str


def correct(search: TopicSearch, query: str, filters: Sequence[str]) -> str | None:
    """Return a query much like this one that has full matches under the filters, or None."""
    return _Corrector(search, filters).correct(query) if len(query) <= MAX_CORRECTED_LENGTH else None


class _Corrector:
    """Puts words right from left to right, and goes back on a choice that leaves the query no match."""

    def __init__(self, search: TopicSearch, filters: Sequence[str]) -> None:
        self._search = search
        self._filters = filters
        self._tries = 0
        self._lexicon: dict[str, dict[str, int]] = {}
        self._has = cache(lambda text: bool(search.index.best(holds(token_run(text)), 1)))

    def correct(self, query: str, done: int = 0) -> str | None:
        """Return the query with its first misspelling after offset `done` put right, and so on to its end."""
        for edit in islice(self._edits(query, done), MAX_OPTIONS):
            if self._tries >= MAX_TRIES:
                break
            self._tries += 1
            head, rest = query[: edit.start] + edit.word, query[edit.end :]
            if self._finds(head + rest):
                return head + rest
            if rest and self._finds(head) and (whole := self.correct(head + rest, len(head))):
                return whole
        return None

    def _finds(self, query: str) -> bool:
        return finds_anything([self._search], with_filters(self._filters, self._question(query).text))

    def _question(self, query: str) -> Question:
        search = self._search
        return understand(query, search.today, search.filters, search.vocabulary)

    def _edits(self, query: str, done: int) -> Iterator[_Edit]:
        """Yield corrections of the words that no document has, from the left and the likeliest first."""
        operators = self._search.filters.operators
        plain = plain_words(query, operators, with_alternatives=True)
        for start, end in self._question(query).dropped:
            plain = plain[:start] + BLANK * (end - start) + plain[end:]
        for found in re.compile(_WORD).finditer(plain):
            if found.end() <= done:
                continue
            if is_han(found[0]):
                yield from self._chinese_edits(found, done)
            elif query[found.start() + 1 : found.end()].islower() and self._is_unknown(found[0]):
                yield from self._latin_edits(found)
                if plain_words(query, operators)[found.start()] != BLANK:
                    return  # no OR joins it, so while it stays no change to another word can help

    def _is_unknown(self, word: str) -> bool:
        """Return whether a word is required, and no document has it or a synonym of it."""
        vocabulary = self._search.vocabulary
        return word not in vocabulary.stop_words and not any(
            map(self._has, [word, *vocabulary.synonyms(word)])
        )

    def _starting_with(self, prefix: str) -> dict[str, int]:
        if prefix not in self._lexicon and len(self._lexicon) < MAX_LOOKUPS:
            self._lexicon[prefix] = self._search.index.starting_with(fields.LEXICON, prefix, CANDIDATES)
        return self._lexicon.get(prefix, {})

    def _sounding_like(self, sound: str) -> list[str]:
        """Return the Chinese words with this pinyin, the commonest first. Initials do not count."""
        known = self._starting_with(f"{sound}=")
        words = (token.partition("=")[2] for token in sorted(known, key=lambda token: -known[token]))
        return [word for word in words if is_han(word) and len(word) < len(sound)]

    def _latin_edits(self, found: re.Match[str]) -> Iterator[_Edit]:
        """Yield Chinese words whose pinyin this is, then near spellings, then words whose pinyin it begins with."""
        word, start = found[0], found.start()
        following = re.match(rf"(?: [a-z]{{1,6}}\b){{0,{MAX_SYLLABLES - 1}}}", found.string[found.end() :])
        for pinyin in reversed(
            list(accumulate([word, *re.findall(" [a-z]+", following[0] if following else "")]))
        ):
            for other in self._sounding_like(fuzzy_pinyin(pinyin.replace(" ", ""))):
                yield _Edit(start, start + len(pinyin), other)
        for other in self._near_spellings(word):
            yield _Edit(*found.span(), other)
        known = self._starting_with(fuzzy_pinyin(word)[:2])
        sounds = {token.partition("=")[0] for token in known if "=" in token}
        for size in range(len(word) - 2, MIN_PINYIN_LENGTH - 1, -1):
            if (sound := fuzzy_pinyin(word[:size])) in sounds:
                yield from (_Edit(start, start + size, other) for other in self._sounding_like(sound))

    def _near_spellings(self, word: str) -> Iterator[str]:
        """Yield the words within an edit or two, from ever wider parts of the lexicon."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        # A slip is seldom in the first letters, and a longer beginning is much quicker to look up.
        stages = (1, [word[:2]]), (2, [word[0], word[1:3], word[1] + word[0]])
        seen: set[str] = set()
        for reach, prefixes in stages if len(word) >= MIN_EDITED_LENGTH else ():
            known = {token: n for prefix in prefixes for token, n in self._starting_with(prefix).items()}
            near = process.extract(word, list(known), scorer=OSA.distance, score_cutoff=reach, limit=None)
            for other, edits, _ in sorted(near, key=lambda each: (each[1], -known[each[0]], each[0])):
                is_near = edits == 1 or len(word) >= MIN_TWO_EDIT_LENGTH or _is_alike(word, other)
                if is_near and "=" not in other and other not in seen:
                    seen.add(other)
                    yield other

    def _chinese_edits(self, found: re.Match[str], done: int) -> Iterator[_Edit]:
        """Yield for a Chinese run's doubtful stretches: homophones, then single characters, then near words."""
        text, offset = found[0], found.start()
        doubtful = {at: word for at, word in self._doubtful(text) if offset + at >= done}
        stretches = [
            (offset + at, text[at : at + size])
            for at in range(max(0, done - offset), len(text))
            for size in range(min(len(text) - at, MAX_WORD_LENGTH), 1, -1)
            if not doubtful.keys().isdisjoint(range(at, at + size))
        ]
        for at, stretch in stretches:
            for word in self._sounding_like(pinyin_of(stretch)[0]):
                if len(word) == len(stretch) and not (_is_far_fetched(stretch, word) or self._has(stretch)):
                    yield _Edit(at, at + len(word), word)
        for at in (at for at, word in doubtful.items() if len(word) == 1 or not in_dictionary(word)):
            for character in self._characters_like(text[at]):
                if character != text[at] and self._fits(text[:at] + character + text[at + 1 :], at):
                    yield _Edit(offset + at, offset + at + 1, character)
        for at, stretch in stretches:
            if len(stretch) > 2 and not in_dictionary(stretch):
                near = (word for word in self._starting_with(stretch[0]) if _is_one_slip(stretch, word))
                yield from (_Edit(at, at + len(word), word) for word in near)

    def _characters_like(self, character: str) -> list[str]:
        """Return characters that sound like this one. They serve for compounds that the lexicon lacks, as 引航费."""
        sound = pinyin_of(character)[0]
        known = self._starting_with(sound)
        words = (token.partition("=")[2] for token in sorted(known, key=lambda token: -known[token]))
        firsts = dict.fromkeys(word[0] for word in words if is_han(word))
        return list(islice((each for each in firsts if pinyin_of(each)[0] == sound), MAX_OPTIONS))

    def _doubtful(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield the offsets in a Chinese run's unknown words, each with its word.

        A mistyped word often falls apart into single characters, so one that fits neither neighbour counts too.
        """
        at, grammar = 0, "".join(word for word in self._search.vocabulary.stop_words if len(word) == 1)
        for word in segment(text):
            core = word.strip(grammar)  # the segmenter may join 是 or 的 to a name that it does not know
            is_stray = len(word) == 1 and core and not self._fits(text, at)
            if is_stray or (self._is_unknown(word) and (len(core) < 2 or self._is_unknown(core))):
                yield from ((each, word) for each in range(at, at + len(word)))
            at += len(word)

    def _fits(self, text: str, at: int) -> bool:
        """Return whether some document has a character beside one of the neighbours that it has here."""
        return any(
            len(pair) > 1 and self._has(pair) for pair in (text[max(0, at - 1) : at + 1], text[at : at + 2])
        )


def _is_one_slip(typed: str, word: str) -> bool:
    """Return whether a Chinese word differs in one character. In a short word that must sound much the same."""
    from rapidfuzz.distance import OSA

    if len(word) != len(typed) or sum(map(str.__ne__, word, typed)) != 1:
        return False
    return len(word) >= MIN_ANY_SLIP_LENGTH or OSA.distance(pinyin_of(typed)[0], pinyin_of(word)[0]) <= 1


def _is_far_fetched(typed: str, homophone: str) -> bool:
    """Return whether a real word would become one that shares no character with it, as 腹肌 would 负极."""
    return in_dictionary(typed) and not any(map(str.__eq__, typed, homophone))


def _is_alike(word: str, other: str) -> bool:
    """Return whether two words differ only as misspellings do: in a vowel, and in which letters are doubled."""
    from rapidfuzz.distance import OSA

    first, second = ("".join(letter for letter, _ in groupby(each)) for each in (word, other))
    return OSA.distance(first, second) <= 1 and re.sub("[aeiouy]", "", first) == re.sub(
        "[aeiouy]", "", second
    )

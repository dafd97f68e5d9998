"""The reading of a question: its time and validity words become filters, and its question words are dropped."""

import re
from collections.abc import Collection, Iterator
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from longline.search import question_words, time_words
from longline.search.filters import DATE_OPERATORS, VALIDITY_OPERATORS, Filters
from longline.search.plain_words import BLANK, plain_words
from longline.search.syntax import split, with_filters
from longline.text.fold import Span, fold
from longline.text.han import is_han
from longline.text.segmentation import dictionary_pieces
from longline.text.stopwords import STOP_WORDS
from longline.text.tokens import token_run
from longline.text.vocabulary import Vocabulary, compile_words

MAX_QUESTION_LENGTH = 300  # characters, with its filters
MAX_QUESTION_WORDS = 18  # a longer query is a pasted passage. Two Han characters count as a word.

# Every question matches it, which spares other queries the rest of the work.
_HINT = re.compile(f"{time_words.HINT}|{question_words.HINT}")
_JOINING = re.compile("的?[-,、?]*")  # goes with the words before it; a hyphen left behind would exclude


class InferredFilter(NamedTuple):
    """A filter that some words of a question were taken as."""

    words: str  # as typed
    filter: str
    query_without: str  # the query as typed, but for those words

    @property
    def is_current(self) -> bool:
        """Whether it leaves out what is repealed or a draft."""
        return self.filter.endswith(":current")


class Question(NamedTuple):
    """A query as it is searched for."""

    query: str  # what remains of the typed one
    filters: tuple[InferredFilter, ...] = ()
    dropped: tuple[Span, ...] = ()  # where the typed query has the words that do not remain

    @property
    def text(self) -> str:
        """The query with its filters."""
        return with_filters(list(dict.fromkeys(each.filter for each in self.filters)), self.query)


class _Cut(NamedTuple):
    start: int
    end: int
    days: time_words.Days | None = None
    validity: str = ""


def understand(
    text: str, today: int, filters: Filters, vocabulary: Vocabulary, names: Collection[str] = ()
) -> Question:
    """Take a question's time and validity words as filters, and drop the words that only make it a question.

    `today` is an ordinal. Only plain words are read, apart from the topic's dictionary words and the folded
    `names`. A query with nothing to interpret comes back as it is.
    """
    if len(text) > MAX_QUESTION_LENGTH or not _HINT.search(fold(text)):
        return Question(text)
    plain = plain_words(text, filters.operators)
    if size_in_words(plain) > MAX_QUESTION_WORDS:
        return Question(text)
    reader = _Reader(text, plain, [vocabulary.dictionary, compile_words(names)])
    cuts = reader.read(today)
    if all(plain[cut.start : cut.end] in STOP_WORDS for cut in cuts):
        return Question(text)  # those are not required anyway
    inferred = tuple(_inferred(text, plain, cuts, filters))
    left = list(vocabulary.query_words(reader.unread.replace(BLANK, " ")))
    if all(
        word in vocabulary.stop_words or word in question_words.NEWS_WORDS or not token_run(word)
        for word in left
    ):
        if any(cut.days for cut in cuts):
            cuts += [_Cut(*found.span()) for found in re.finditer(f"[^{BLANK} ]+", reader.unread)]
        elif not (left and inferred) and BLANK not in plain:
            return Question(text)  # the words are its subject, since it has no other
    return Question(_without(text, plain, cuts), inferred, tuple((cut.start, cut.end) for cut in cuts))


def size_in_words(plain: str) -> float:
    """Return roughly how many words a text has, without the cost of segmenting it."""
    return sum(0.5 if is_han(token) else 1 for token in token_run(plain.replace(BLANK, " ")))


class _Reader:
    """Finds the words of a question that are not its subject, each stretch only once."""

    def __init__(self, text: str, plain: str, names: list[re.Pattern[str] | None]) -> None:
        self._text = text
        self._plain = self.unread = plain
        self._inside_words = _inside_words(plain)
        # The dictionary takes such as 现行政策 for one word.
        self._inside_words -= {found.end() for found in re.finditer("现行", plain)}
        for found in (found for pattern in filter(None, names) for found in pattern.finditer(plain)):
            self._inside_words.update(range(found.start() + 1, found.end()))
        self._cuts: list[_Cut] = []

    def read(self, today: int) -> list[_Cut]:
        self._read_validity()
        for meaning, pattern in time_words.SPELLINGS:
            for found in self._matches(pattern):
                if not self._is_name(found) and (days := time_words.days_meant(meaning, found, today)):
                    self._cut(found, days=days)
        is_question = bool(self._cuts)
        for found in self._matches(question_words.ASKING):
            is_question = True
            self._cut(found)
        for pattern in (question_words.OPTIONAL, *[question_words.FILLING] * is_question):
            for found in self._matches(pattern):
                self._cut(found)
        return self._cuts

    def _read_validity(self) -> None:
        plain = self._plain
        patterns = [("repealed", question_words.REPEALED), ("current", question_words.IN_FORCE)]
        if re.search(question_words.RULE, plain) and not re.search(question_words.OTHER_VALIDITY, plain):
            patterns.append(("current", question_words.IN_FORCE_IF_RULE))
        for validity, pattern in patterns:
            for found in self._matches(pattern):
                is_asked = re.search(question_words.YES_OR_NO, plain) and not plain[found.end() :].strip(
                    "的吗么呢? "
                )
                self._cut(found, validity="" if is_asked else validity)

    def _matches(self, words: str) -> Iterator[re.Match[str]]:
        """Yield the matches that are whole words and no acronyms, as WHO is, and that no earlier one has taken."""
        pattern, at = re.compile(words), 0
        while first := pattern.search(self._plain, at):
            found: re.Match[str] | None = first
            # After a number a unit is plain, though 天 and the next character may make a word, as in 三天青岛.
            while found and found.end() in self._inside_words and not found.groupdict().get("unit"):
                found = pattern.match(self._plain, first.start(), found.end() - 1)
            at = first.start() + 1
            if not found or found.start() in self._inside_words:
                continue
            is_acronym = self._text[found.start() : found.end()].isupper() and not self._text.isupper()
            if self.unread.startswith(found[0], found.start()) and not is_acronym:
                yield found

    def _is_name(self, found: re.Match[str]) -> bool:
        """Return whether capitals make these words part of a name, as in "USA Today" or "Today Show"."""
        before, words, after = (
            self._text[: found.start()].split(),
            self._text[found.start() : found.end()].split(),
            self._text[found.end() :].split(),
        )
        if not words[-1].istitle() or re.match(question_words.ASKING, self._plain):
            return False
        return any(word[0].isupper() for word in before[-1:] or after[:1])

    def _cut(self, found: re.Match[str], days: time_words.Days | None = None, validity: str = "") -> None:
        start, end = found.span()
        self._cuts.append(_Cut(start, end, days, validity))
        self.unread = self.unread[:start] + BLANK * (end - start) + self.unread[end:]


def _inside_words(plain: str) -> set[int]:
    """Return the offsets that fall inside a Chinese word of the dictionary."""
    inside, at = set[int](), 0
    for words in dictionary_pieces(plain):
        start = plain.index(words[0], at)
        at = start + sum(map(len, words))
        inside |= set(range(start, at)) - set(accumulate(map(len, words), initial=start))
    return inside


def _inferred(text: str, plain: str, cuts: list[_Cut], filters: Filters) -> Iterator[InferredFilter]:
    """Yield the filters that the cuts stand for, unless the query has its own of that kind."""
    written = {
        part.operator for group in split(text, filters.operators) for part in group
    } - filters.own_names
    periods = [cut.days for cut in cuts if cut.days]
    operator = next((name for name in VALIDITY_OPERATORS if name not in filters.own_names), None)
    may_filter_validity = operator and written.isdisjoint(VALIDITY_OPERATORS)
    for cut in sorted(cuts):
        if cut.days and written.isdisjoint(DATE_OPERATORS):
            # "Yesterday and today" is one period, since no document is of both days.
            ends = min(first for first, _ in periods), max(last for _, last in periods)
            period = "..".join(date.fromordinal(day).isoformat() for day in dict.fromkeys(ends))
            condition = f"{'date' if 'news' in filters.own_names else 'news'}:{period}"
        elif cut.validity and may_filter_validity and len({each.validity for each in cuts} - {""}) == 1:
            condition = f"{operator}:{cut.validity}"
        else:
            continue
        yield InferredFilter(
            text[cut.start : cut.end].removesuffix("的"), condition, _without(text, plain, [cut])
        )


def _without(text: str, plain: str, cuts: list[_Cut]) -> str:
    pieces, at = [], 0
    for cut in sorted(cuts, key=lambda cut: cut.start):
        pieces.append(text[at : cut.start].strip())
        joining = _JOINING.match(plain, cut.end)
        at = max(at, joining.end() if joining else cut.end)
    return " ".join(filter(None, [*pieces, text[at:].strip()]))

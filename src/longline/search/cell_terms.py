"""What one cell adds to its record's index entry.

Analysing a text costs far more than indexing it. But most of a table's cells are repeats, or differ from an
earlier cell only in their digits, as codes, times and amounts do. The tokeniser treats all digits alike, so the
terms of such a cell are those of the earlier one, with the digits replaced.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from string import digits

from longline.index import fields
from longline.search.entry_texts import document_texts
from longline.text.fold import display_spellings
from longline.text.record_analysis import NOTHING, REMEMBERED_CELLS, analysis_with
from longline.text.segmentation import TopicDictionary
from longline.text.tokens import GAP, Scan, is_meaningful, prepare, stem

MAX_REMEMBERED_LENGTH = 100  # characters

# A cell's tokens, and its texts for the fields of SHARED and then for its part's own.
Terms = Sequence[str]
SHARED = (fields.TEXT, fields.PAIRS, fields.LEXICON)
NO_TERMS: Terms = ("",) * (len(SHARED) + 2)

_NUMBER = re.compile(f"[{digits}]+")
_TO_SHAPE = bytes.maketrans(digits.encode(), b"0" * len(digits))
_BETWEEN_TERMS = "\0"  # folding leaves none in a text
_NO_PATTERN = ""


class CellTerms(dict[str | None, Terms]):
    """The terms of any cell in one part of a document, such as its title. The latest are remembered."""

    def __init__(self, part: str, dictionary: TopicDictionary) -> None:
        self._part = part
        self._dictionary = dictionary
        self._patterns: dict[bytes, str | None] = {}  # by shape; None for one that was seen only once

    def __missing__(self, cell: str | None) -> Terms:
        if not cell:
            return NO_TERMS
        if len(cell) > MAX_REMEMBERED_LENGTH:
            return self.analysed(cell)
        if len(self) > REMEMBERED_CELLS:
            self.clear()
        terms = self[cell] = (
            self._by_shape(cell, found) if (found := _NUMBER.findall(cell)) else self.analysed(cell)
        )
        return terms

    def analysed(self, cell: str) -> Terms:
        """Work a cell's terms out in full. Each text can be put directly before the next cell's."""
        scan = Scan(prepare(cell), self._dictionary)
        words = (
            display_spellings([*filter(_is_meaningful, dict.fromkeys(scan.words()))], cell)
            if self._part != "rest"
            else ()
        )
        analysed = scan.analysed()
        texts = document_texts(analysis_with(self._part, analysed), NOTHING, words)
        matched, *others = (texts[name].strip(f" {GAP}") for name in (*SHARED, self._part))
        return [
            analysed.tokens.strip(),
            matched and f"{matched} {GAP} ",
            *(each and f"{each} " for each in others),
        ]

    def _by_shape(self, cell: str, numbers: list[str]) -> Terms:
        shape = cell.encode(errors="replace").translate(_TO_SHAPE)
        if pattern := self._patterns.get(shape):
            return pattern.format(*numbers).split(_BETWEEN_TERMS)
        terms = self.analysed(cell)
        if len(self._patterns) > REMEMBERED_CELLS:
            self._patterns.clear()
        if shape not in self._patterns:
            self._patterns[shape] = None
        elif pattern is None:
            pattern = self._pattern(cell) if len(numbers) < len(digits) else _NO_PATTERN
            is_right = pattern.format(*numbers).split(_BETWEEN_TERMS) == terms
            self._patterns[shape] = pattern if is_right else _NO_PATTERN
        return terms

    def _pattern(self, cell: str) -> str:
        """Return a format that gives a cell's terms from its numbers, learned by writing the nth number in n's."""
        ordinals = count(1)
        sample = _NUMBER.sub(lambda number: str(next(ordinals)) * len(number[0]), cell)
        if _NUMBER.findall(prepare(sample)) != _NUMBER.findall(sample):
            return _NO_PATTERN  # folding makes digits, as of １ or ², which could be taken for the cell's own
        blanks = {number: f"{{{at}}}" for at, number in enumerate(_NUMBER.findall(sample))}
        terms = _BETWEEN_TERMS.join(self.analysed(sample)).replace("{", "{{").replace("}", "}}")
        if not blanks.keys() >= set(_NUMBER.findall(terms)):
            return _NO_PATTERN  # numbers were joined or cut
        return _NUMBER.sub(lambda number: blanks[number[0]], terms)


@lru_cache(REMEMBERED_CELLS)
def _is_meaningful(word: str) -> bool:
    return is_meaningful(word, stem(word))

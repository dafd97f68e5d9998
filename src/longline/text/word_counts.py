"""Analysing and counting the words of a whole document, as rows of a table that a process keeps."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from longline.model import Analysed
from longline.text.arrays import EXACT_BYTES, Groups, Indexes, places_in, split_at_spaces
from longline.text.duplicates import NUMBER_WORDS
from longline.text.tokens import DERIVED_ONLY, Scan, form_in, is_meaningful, stem, words_in

# A fuller table is replaced, to bound its memory.
MAX_ROWS = 150_000
MAX_CHARACTERS = 3_000_000
SLOT_BITS = 18

_HAS_FORM, _IS_WORD, _HOLDS_WORDS, _IS_MEANINGFUL, _IS_NUMBER_WORD = (1 << bit for bit in range(5))


class _Table:
    """The chunks that have been met, with what the tokeniser says of each. A cache in arrays finds most of them."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._roots: dict[str, int] = {}
        self._slots = np.zeros((2**SLOT_BITS, 4), np.uint64)  # a chunk's head, tail and length, and its row
        self._characters = 0
        self._lock = threading.Lock()
        self.chunks, self.stems, self.forms = (np.empty(0, object) for _ in range(3))
        self.roots: NDArray[Any] = np.empty(0, np.int32)  # the first row that has the same stem
        self.traits: NDArray[Any] = np.empty(0, np.uint8)

    @property
    def is_full(self) -> bool:
        return len(self._rows) > MAX_ROWS or self._characters > MAX_CHARACTERS

    def rows_of(self, chunks: bytes) -> Indexes:
        """Return the row of each of these chunks, which are joined by spaces."""
        split = split_at_spaces(chunks)
        slots = (split.hashes() >> np.uint64(64 - SLOT_BITS)).astype(np.intp)
        with self._lock:
            heads, tails, lengths, rows = (cached := self._slots.take(slots, 0)).T
            is_missed = (heads != split.heads) | (tails != split.tails)
            is_missed |= (lengths.view(np.int64) != split.lengths) | (split.lengths > EXACT_BYTES)
            if (missed := is_missed.nonzero()[0]).size:
                spans = zip(split.starts[missed].tolist(), split.lengths[missed].tolist(), strict=True)
                rows[missed] = self._look_up([chunks[at : at + length].decode() for at, length in spans])
                heads[missed], tails[missed] = split.heads[missed], split.tails[missed]
                lengths[missed] = split.lengths[missed]
                self._slots[slots[missed]] = cached[missed]
        return np.asarray(rows, np.intp)

    def _look_up(self, chunks: Sequence[str]) -> list[int]:
        rows, first = self._rows, len(self._rows)
        if new := [chunk for chunk in dict.fromkeys(chunks) if chunk not in rows]:
            if (end := first + len(new)) > len(self.chunks):
                self._make_room(2 * end)
            self._characters += sum(map(len, new))
            self.chunks[first:end] = new
            self.stems[first:end] = stems = list(map(stem, new))
            self.forms[first:end] = forms = list(map(form_in, new))
            self.roots[first:end] = list(map(self._roots.setdefault, stems, range(first, end)))
            self.traits[first:end] = list(map(_traits, new, stems, forms))
            rows.update(zip(new, range(first, end), strict=True))
        return list(map(rows.__getitem__, chunks))

    def _make_room(self, size: int) -> None:
        self.chunks, self.stems, self.forms, self.roots, self.traits = (
            np.concatenate([each, np.zeros(size - len(each), each.dtype)])
            for each in (self.chunks, self.stems, self.forms, self.roots, self.traits)
        )

    def having(self, trait: int, rows: Indexes) -> Indexes:
        """Return the places of those of these rows that have a trait."""
        return np.nonzero(self.traits[rows] & trait != 0)[0]


def _traits(chunk: str, root: str, form: str) -> int:
    traits = _HAS_FORM * bool(form) + _IS_NUMBER_WORD * (root in NUMBER_WORDS)
    if chunk.isalpha():
        return traits + _IS_WORD + _IS_MEANINGFUL * is_meaningful(chunk, root)
    return traits + _HOLDS_WORDS * bool(words_in(chunk))


_tables = [_Table()]


class WordSummary(NamedTuple):
    """What is derived from a document's word counts."""

    frequent: dict[str, int]  # the forms of one word count together, and are spelled the commoner way
    derived_only: str  # a mark for each stem that comes only in derived words, as "custom" does in "customer"


class WordCounts:
    """The words of the texts that it has analysed, counted in the order in which they first came."""

    def __init__(self) -> None:
        if _tables[0].is_full:
            _tables[0] = _Table()
        self._table = _tables[0]
        self._rows: list[Indexes] = []
        self._counts: list[Indexes] = []
        self._with_forms: list[Indexes] = []
        self.number_words: list[str] = []  # the stems of English numbers, months and weekdays

    def analyse(self, scan: Scan) -> Analysed:
        """Return what `scan.analysed` does, and count the text's words."""
        table = self._table
        rows = table.rows_of(scan.chunks)
        self.number_words += table.stems[rows[table.having(_IS_NUMBER_WORD, rows)]].tolist()
        distinct, counts = _in_order(rows, np.ones(len(rows), np.intp))
        self._with_forms.append(with_forms := distinct[table.having(_HAS_FORM, distinct)])
        holders, plain = table.having(_HOLDS_WORDS, distinct), table.having(_IS_WORD, distinct)
        held = zip(table.chunks[distinct[holders]].tolist(), counts[holders].tolist(), strict=True)
        words = [" ".join(words_in(chunk) * count) for chunk, count in held] + scan.long_words()
        further = table.rows_of(" ".join(words).encode()) if words else rows[:0]
        self._rows += distinct[plain], further
        self._counts += counts[plain], np.ones(len(further), np.intp)
        return scan.analysed_as(table.stems[rows].tolist(), table.forms[with_forms].tolist())

    def summary(self, limit: int) -> WordSummary:
        """Return what the words so far amount to, with so many of the most frequent."""
        rows, counts = _in_order(np.concatenate(self._rows), np.concatenate(self._counts))
        return WordSummary(self._most_frequent(rows, counts, limit), self._derived_only(rows))

    def _derived_only(self, rows: Indexes) -> str:
        table, with_forms = self._table, np.sort(np.concatenate(self._with_forms))
        if not with_forms.size:
            return ""
        by_root = Groups(table.roots[rows])
        firsts = by_root.firsts()[by_root.reduced(places_in(with_forms, rows) >= 0, np.logical_and)]
        return " ".join([DERIVED_ONLY + root for root in table.stems[rows[np.sort(firsts)]].tolist()])

    def _most_frequent(self, rows: Indexes, counts: Indexes, limit: int) -> dict[str, int]:
        table = self._table
        chosen = table.having(_IS_MEANINGFUL, rows)
        chosen = chosen[(chosen - counts[chosen] * len(rows)).argsort()]
        by_root = Groups(table.roots[rows[chosen]])
        firsts, totals = by_root.firsts(), by_root.reduced(counts[chosen])
        best = (firsts - totals * len(rows)).argsort()[:limit]
        return dict(
            zip(table.chunks[rows[chosen[firsts[best]]]].tolist(), totals[best].tolist(), strict=True)
        )


def _in_order(rows: Indexes, counts: Indexes) -> tuple[Indexes, Indexes]:
    """Return the different rows in the order in which they first come, and the sum of each one's counts."""
    groups = Groups(rows)
    order = groups.firsts().argsort()
    return groups.keys[order], groups.reduced(counts)[order]

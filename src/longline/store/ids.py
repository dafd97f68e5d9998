"""Going through all of a topic's ids in bounded memory: as a list on disk, or as ranges."""

import threading
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from tempfile import TemporaryFile
from typing import NamedTuple, overload

IN_MEMORY = 100_000  # ids; a longer list lies in a temporary file
SPAN_BITS = 53  # a span begins at a multiple of 2 to this power
MAX_SPANS = 2 ** (63 - SPAN_BITS)

_ID_BYTES = 8


class Span(NamedTuple):
    """The ids from `first` to `last`, both included."""

    first: int
    last: int


def spans(count: int) -> list[Span]:
    """Cut the range of all ids into so many spans. Ids are hashes, so each gets about as many pages."""
    count = min(max(1, count), MAX_SPANS)
    starts = (MAX_SPANS * number // count << SPAN_BITS for number in range(count + 1))
    return [Span(first, following - 1) for first, following in pairwise(starts)]


def listed(ids: Iterable[int]) -> Sequence[int]:
    """Return the ids as a sequence, which takes no more memory however many they are."""
    first = list(islice(stream := iter(ids), IN_MEMORY))
    return first if len(first) < IN_MEMORY else _IdFile(chain(first, stream))


class _IdFile(Sequence[int]):
    def __init__(self, ids: Iterator[int]) -> None:
        self._file, self._turn = TemporaryFile(), threading.Lock()  # noqa: SIM115 (it lasts as long as the list)
        weakref.finalize(self, self._file.close)
        while some := array("q", islice(ids, IN_MEMORY)):
            self._file.write(some)
        self._size = self._file.tell() // _ID_BYTES

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, at: int) -> int: ...
    @overload
    def __getitem__(self, at: slice) -> list[int]: ...
    def __getitem__(self, at: int | slice) -> int | list[int]:
        if not isinstance(places := range(self._size)[at], range):
            return self._read(places, 1)[0]
        return self._read(places.start, len(places)) if places.step == 1 else [self[each] for each in places]

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self._read(start, IN_MEMORY) for start in range(0, self._size, IN_MEMORY))

    def _read(self, start: int, count: int) -> list[int]:
        with self._turn:
            self._file.seek(start * _ID_BYTES)
            return array("q", self._file.read(count * _ID_BYTES)).tolist()

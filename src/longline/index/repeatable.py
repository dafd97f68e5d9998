"""A stream that can be gone through again, for a write that has to start over."""

import pickle
from collections.abc import Iterable, Iterator
from typing import IO, Generic, TypeVar

T = TypeVar("T")


class Repeatable(Generic[T]):
    """Keeps in a file what it has taken from its source. Each pass gives that, and then the source's rest."""

    def __init__(self, source: Iterable[T], file: IO[bytes]) -> None:
        self._source = iter(source)
        self._file = file
        self._taken = 0
        self._failure: Exception | None = None

    def __iter__(self) -> Iterator[T]:
        if self._failure:  # a generator that has raised would seem to have ended
            raise self._failure
        self._file.seek(0)
        for _ in range(self._taken):
            yield pickle.load(self._file)
        try:
            for value in self._source:
                pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
                self._taken += 1
                yield value
        except Exception as error:
            self._failure = error
            raise

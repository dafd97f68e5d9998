"""The embedded vector index: USearch, in files that are written once and merged as they pile up."""

import threading
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from longline.index.protocol import VectorSource
from longline.system.busy_files import discard_contents, is_discarded, patiently, replace_file, take_back

if TYPE_CHECKING:
    from usearch.index import Index

MERGE_FACTOR = 3  # a file is written again with the newer ones, unless it is this many times as large
EXACT_VECTORS = 30_000  # a smaller file is searched in full, which takes a millisecond
PAGES_AT_ONCE = 5000


class _File(NamedTuple):
    """A file's name: the model, the serial numbers that it lies between, and the checksum of its bytes."""

    basis: int
    after: int
    reached: int
    checksum: int

    @property
    def name(self) -> str:
        return "-".join(map(str, self)) + ".usearch"


class UsearchIndex:
    """The `VectorIndex` in a local folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opening = threading.Lock()
        self._opened: dict[_File, Index] = {}

    def reached(self, basis: int) -> int:
        return max((file.reached for file in self._open(basis)), default=0)

    def update(self, basis: int, dimensions: int, serial: int, source: VectorSource) -> None:
        kept = list(self._open(basis))
        after = kept[-1].reached if kept else 0
        while kept and kept[-1].reached - kept[-1].after < MERGE_FACTOR * (serial - after):
            after = kept.pop().after
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / "draft"
        # USearch's own saving does not say why it failed, and takes only ASCII paths on Windows.
        draft.write_bytes(saved := _built(dimensions, source(after)))
        kept.append(new := _File(basis, after, serial, zlib.crc32(saved)))
        if not take_back(path := self._folder / new.name):  # by its checksum, it is the same file
            replace_file(draft, path)
        with self._opening:  # Windows would not delete what is open
            self._opened = {file: index for file, index in self._opened.items() if file in kept}
        discard_contents(self._folder, *(self._folder / file.name for file in kept))

    def nearest(self, basis: int, vector: bytes, limit: int) -> list[int]:
        import numpy as np

        found: list[tuple[float, int]] = []
        for index in filter(len, self._open(basis).values()):
            near = index.search(
                np.frombuffer(vector, np.int8), limit, threads=1, exact=len(index) < EXACT_VECTORS
            )
            found += zip(near.distances.tolist(), near.keys.tolist(), strict=True)
        return [page for _, page in sorted(found)[:limit]]

    def erase(self) -> None:
        self._opened = {}
        discard_contents(self._folder)

    def _open(self, basis: int) -> dict[_File, "Index"]:
        """Return the files that hold a model's vectors, oldest first, or none if one of them is damaged."""
        with self._opening:
            while True:
                with suppress(FileNotFoundError):  # an update has merged it since it was listed
                    opened = {file: self._view(file) for file in self._listed(basis)}
                    self._opened = {file: index for file, index in opened.items() if index is not None}
                    return self._opened if len(self._opened) == len(opened) else {}

    def _listed(self, basis: int) -> list[_File]:
        """Return the files that follow one another from the start. A merged one stands for its parts."""
        files = sorted(
            _File(*map(int, path.stem.split("-")))
            for path in self._folder.glob(f"{basis}-*.usearch")
            if not is_discarded(path)
        )
        longest, chain = {file.after: file for file in files}, list[_File]()
        while following := longest.get(chain[-1].reached if chain else 0):
            chain.append(following)
        return chain

    def _view(self, file: _File) -> "Index | None":
        """Map a file into memory, if it is whole. USearch would crash on a damaged one."""
        from usearch.index import Index

        if file in self._opened:
            return self._opened[file]
        with patiently(lambda: (self._folder / file.name).open("rb")) as stream:
            if not stream.read(1):  # an empty file cannot be mapped
                return None
            mapped = memoryview(mmap(stream.fileno(), 0, access=ACCESS_READ))
        if zlib.crc32(mapped) != file.checksum:
            return None
        index = Index.restore(mapped, view=True, enable_key_lookups=False)
        vars(index)["mapped"] = mapped  # the index reads it, but does not keep it alive
        return index


def _built(dimensions: int, pages: Iterable[tuple[int, bytes]]) -> bytes:
    """Return the saved form of an index of these pages' vectors."""
    import numpy as np
    from usearch.index import Index

    index, stream = Index(ndim=dimensions, metric="cos", dtype="i8", multi=True), iter(pages)
    while batch := list(islice(stream, PAGES_AT_ONCE)):
        keys = np.repeat([page for page, _ in batch], [len(packed) // dimensions for _, packed in batch])
        if len(keys):
            index.add(
                keys, np.frombuffer(b"".join(packed for _, packed in batch), np.int8).reshape(-1, dimensions)
            )
    return index.save() or b""

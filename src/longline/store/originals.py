"""Segments: files of originals, written once and never changed."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from gzip import BadGzipFile
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import IO, NamedTuple, Protocol
from uuid import uuid4

from isal import igzip, isal_zlib

from longline.errors import DamagedOriginalError, OutageError, RefusalError, StoreError
from longline.messages import Message
from longline.settings.backends import without_password
from longline.system.busy_files import delete_file, patiently, replace_file

PIECE_BYTES = 16 * 2**20  # read from a backend at once: few requests, and little memory
UNPACKED_BYTES = 2**20  # decompressed at once


class Location(NamedTuple):
    """Where one original lies: a range of bytes in a segment."""

    segment: str
    start: int
    length: int


class Originals(Protocol):
    """The backend that stores one topic's segments.

    A remote one raises OutageError for a failure that may pass, and RefusalError for one that will not.
    """

    def put(self, segment: str, data: bytes) -> None:
        """Store a new segment. When this returns, it survives a loss of power."""

    def read(self, location: Location) -> bytes:
        """Return exactly the bytes at a location.

        Raise FileNotFoundError if the segment is gone, or DamagedOriginalError if it gives more or fewer.
        """

    def sizes(self) -> dict[str, int]:
        """Return the size in bytes of every segment, by name."""

    def delete(self, segment: str) -> None:
        """Remove a segment; one that is already gone is no error."""

    def check(self) -> Message | None:
        """Raise unless segments can be written and read. Return anything that the owner should still know."""


def missing_segment(segment: str) -> Message:
    """Return the message that a segment cannot be found, with its remedy."""
    return Message(
        "segment-missing",
        "the file of originals {segment} is missing; "
        "if backends.originals has changed, set it back or run `longline move`",
        segment=segment,
    )


def unreachable(url: str, cause: object) -> OutageError:
    """Return the error for a backend that may be back soon."""
    return OutageError(
        Message(
            "originals-unreachable",
            "the originals at {url} cannot be reached: {cause}",
            url=without_password(url),
            cause=cause,
        )
    )


def refusal(url: str, cause: object) -> RefusalError:
    """Return the error for a backend that it is no use waiting for."""
    return RefusalError(
        Message(
            "originals-refused",
            "the store of originals at {url} refuses: {cause}",
            url=without_password(url),
            cause=cause,
        )
    )


def wrong_length(location: Location, found: int) -> DamagedOriginalError:
    """Return the error for a segment that has more or fewer bytes at a location than it should."""
    return DamagedOriginalError(
        Message(
            "segment-wrong-length",
            "the file of originals {segment} gave {found:,} bytes where {expected:,} were asked for",
            segment=location.segment,
            found=found,
            expected=location.length,
        )
    )


def of_full_length(data: bytes, location: Location) -> bytes:
    """Return `data`, or raise DamagedOriginalError if it is not as long as the location says."""
    if len(data) != location.length:
        raise wrong_length(location, len(data))
    return data


def try_out(originals: Originals) -> None:
    """Write, read and delete a small segment. Raise what a crawl would meet."""
    [location] = write_segment(originals, {0: igzip.compress(b"longline")}).values()
    try:
        read_record(originals, location)
    except FileNotFoundError:
        raise StoreError(missing_segment(location.segment)) from None
    finally:
        originals.delete(location.segment)


def read_record(originals: Originals, location: Location) -> bytes:
    """Return one original as a compressed WARC record, after verifying its checksum."""
    data = originals.read(location)
    for _ in unpacked(BytesIO(data), location.segment):
        pass
    return data


def read_pieces(originals: Originals, segment: str, size: int) -> Iterator[bytes]:
    """Yield a whole segment, in pieces that fit in memory."""
    for start in range(0, size, PIECE_BYTES):
        yield originals.read(Location(segment, start, min(PIECE_BYTES, size - start)))


def unpacked(records: IO[bytes], segment: str) -> Iterator[bytes]:
    """Yield the decompressed contents of records. Raise DamagedOriginalError if gzip finds damage."""
    try:
        with igzip.IGzipFile(fileobj=records) as stream:
            yield from iter(partial(stream.read, UNPACKED_BYTES), b"")
    except (BadGzipFile, isal_zlib.IsalError, EOFError):  # type: ignore[misc]
        raise DamagedOriginalError(
            Message("segment-damaged", "the file of originals {segment} is damaged", segment=segment)
        ) from None


def write_segment(originals: Originals, members: Mapping[int, bytes]) -> dict[int, Location]:
    """Write one new segment of compressed WARC records, and return each page's location in it."""
    if not members:
        return {}
    segment = f"{time.strftime('%Y%m%d%H%M%S', time.gmtime())}-{uuid4().hex[:12]}.warc.gz"
    originals.put(segment, b"".join(members.values()))
    starts = accumulate(map(len, members.values()), initial=0)
    return {
        page: Location(segment, start, len(member))
        for (page, member), start in zip(members.items(), starts, strict=False)
    }


class LocalOriginals:
    """Segments as files in a local folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, segment: str, data: bytes) -> None:
        is_new = not self._folder.exists()
        self._folder.mkdir(parents=True, exist_ok=True)
        # Under another name until it is whole; compaction clears away what a crash leaves.
        draft = self._folder / f"{segment}.part"
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        replace_file(draft, self._folder / segment)
        for folder in (self._folder, *self._folder.parents[: 2 * is_new]):
            _sync_folder(folder)

    def read(self, location: Location) -> bytes:
        with patiently(lambda: (self._folder / location.segment).open("rb")) as file:
            file.seek(location.start)
            return of_full_length(file.read(location.length), location)

    def sizes(self) -> dict[str, int]:
        sizes = {}
        for path in self._folder.glob("*.warc.gz*"):
            with suppress(FileNotFoundError):  # renamed or deleted by another process just now
                sizes[path.name] = path.stat().st_size
        return sizes

    def delete(self, segment: str) -> None:
        delete_file(self._folder / segment)

    def check(self) -> None:
        try_out(self)


def _sync_folder(folder: Path) -> None:
    """Make a folder's entries survive a loss of power.

    Windows cannot open a folder, and journals the entries itself.
    """
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

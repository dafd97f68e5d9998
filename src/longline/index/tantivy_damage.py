"""Detection of damage in a Tantivy index, by the checksums that end its files and that it never reads."""

import json
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

from longline.errors import DamagedIndexError
from longline.index.protocol import DAMAGED
from longline.system.busy_files import patiently, read_file

PIECE_BYTES = 2**20

_PARTS = ("term", "idx", "pos", "fast", "fieldnorm", "store")
_TAIL = struct.Struct("<II")  # the length of the footer before it, and a constant


def is_damaged(generation: Path, thorough: bool) -> bool:
    """Return whether a file of the index is missing or fails its checksum.

    Unless `thorough`, only the files that were written to after the last commit are read. An error of the
    system's, such as too many open files, is raised: it says nothing of the index.
    """
    commit = generation / "meta.json"
    try:
        committed_at, written = commit.stat().st_mtime_ns, read_file(commit)
        files = [
            generation / name for segment in json.loads(written)["segments"] for name in _files_of(segment)
        ]
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return True
    try:
        return not all(
            _is_whole(path) for path in files if thorough or path.stat().st_mtime_ns > committed_at
        )
    except FileNotFoundError:
        return not commit.exists() or read_file(commit) == written  # else a merge has replaced it


def _files_of(segment: dict[str, Any]) -> list[str]:
    deletions = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
    return [f"{segment['segment_id'].replace('-', '')}.{part}" for part in (*_PARTS, *deletions)]


def _is_whole(path: Path) -> bool:
    with patiently(lambda: path.open("rb")) as file:
        footer_end = file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL.size))
        try:
            end = file.seek(max(0, footer_end - _TAIL.unpack(file.read())[0]))
            expected = json.loads(file.read(min(PIECE_BYTES, footer_end - end)))["crc"]
        except (struct.error, ValueError, LookupError, TypeError):
            return False
        file.seek(found := 0)
        for start in range(0, end, PIECE_BYTES):
            found = crc32(file.read(min(PIECE_BYTES, end - start)), found)
    return bool(found == expected)


@contextmanager
def detecting_damage(discard_if_damaged: Callable[[], bool]) -> Iterator[None]:
    """Raise DamagedIndexError if Tantivy fails in the block and `discard_if_damaged` confirms damage.

    Damage shows as a ValueError, or as a panic, whose class cannot be imported.
    """
    try:
        yield
    except BaseException as error:
        if (
            isinstance(error, ValueError) or type(error).__name__ == "PanicException"
        ) and discard_if_damaged():
            raise DamagedIndexError(DAMAGED) from error
        raise

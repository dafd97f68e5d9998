"""Working with files that another process may have open.

Windows neither replaces nor deletes such a file, and does not open one that is being replaced. Most are open for a
moment only, to a search or a virus scanner, and are waited for. One that stays open is marked, and deleted later.
"""

import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import TypeVar

from longline.messages import Message

OPEN_FILES_ARE_BUSY = sys.platform == "win32"
# Seconds between tries, eight in all. The first are short, since a busy server opens a file again and again.
PAUSES = tuple(0.005 * 1.3**step for step in range(24))

_MARK = ".discarded"
_BUSY = Message("file-busy", "another program has it open, or this account may not use it")

T = TypeVar("T")


def patiently(step: Callable[[], T], refusal: type[Exception] = PermissionError) -> T:
    """Call `step`, and on Windows again for some seconds while it raises `refusal`."""
    if not OPEN_FILES_ARE_BUSY:
        return step()
    for pause in PAUSES:
        with suppress(refusal):
            return step()
        sleep(pause)
    try:
        return step()
    except PermissionError as error:  # of a rename, it is the target that people know
        raise PermissionError(error.errno, _BUSY, error.filename2 or error.filename) from error


def read_file(path: Path) -> bytes:
    """Read a file that another process may be replacing."""
    return patiently(path.read_bytes)


def replace_file(draft: Path, path: Path) -> Path:
    """Rename a file or a folder, in place of any file of that name."""
    return patiently(lambda: draft.replace(path))


def delete_file(path: Path) -> None:
    """Delete a file, if it is there."""
    patiently(lambda: path.unlink(missing_ok=True))


def discard(path: Path) -> None:
    """Delete a file or a folder that may stay open for long. If it does, mark it for `delete_discarded`."""
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            with suppress(PermissionError):
                path.unlink(missing_ok=True)
        if path.exists():
            _mark_of(path).touch()
        else:
            _mark_of(path).unlink(missing_ok=True)


def discard_contents(folder: Path, *spared: Path) -> None:
    """Discard all in a folder but the `spared`, and the folder too if that leaves it empty."""
    for path in {_marked_by(each) for each in folder.glob("*")}.difference(spared):
        discard(path)
    with suppress(OSError):
        folder.rmdir()


def is_discarded(path: Path) -> bool:
    return _mark_of(path).exists()


def take_back(path: Path) -> bool:
    """Keep a discarded file after all. Return whether it was still there."""
    if not is_discarded(path):
        return False
    delete_file(_mark_of(path))
    return path.exists()


def delete_discarded(root: Path) -> None:
    """Try again to delete what was discarded in the folders under `root`."""
    for mark in list(root.glob(f"*/*{_MARK}")):
        discard(_marked_by(mark))


def _mark_of(path: Path) -> Path:
    return path.with_name(path.name + _MARK)


def _marked_by(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(_MARK))

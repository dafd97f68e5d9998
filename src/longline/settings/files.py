"""Reads and writes settings files, with errors that name the file, the key and the likely fix."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar
from uuid import uuid4

from pydantic import ValidationError

from longline.decoding import decode_words
from longline.errors import InvalidSettingsError, SettingsError
from longline.messages import Message, about, joined
from longline.settings.problems import describe_with_key, key_of
from longline.settings.section import Section
from longline.system.busy_files import delete_file, read_file, replace_file
from longline.system.privacy import make_private

MAX_FILE_BYTES = 8 * 2**20  # a file is read into memory whole
MAX_PROBLEMS_TOLD = 3  # so that an error stays one line; its `problems` has them all
# What an error names in place of a file, for values that a command or a call gave.
FROM_OPTIONS = Message("settings-from-options", "options")

# Decoding in the wrong charset gives these: private-use characters, and the replacement character.
_GARBLED = re.compile("[\ue000-\uf8ff\ufffd]")

S = TypeVar("S", bound=Section)


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Read a file that a person has saved. Raise SettingsError if it is too large or comes out garbled."""
    if path.stat().st_size > max_bytes:
        raise SettingsError(
            Message(
                "settings-file-too-large",
                "{path}: such a file may hold {megabytes} MB",
                path=path,
                megabytes=max_bytes // 2**20,
            )
        )
    data = read_file(path)
    text = decode_words(data)
    if (garbled := _GARBLED.search(text)) and garbled[0].encode() not in data:
        raise SettingsError(
            Message("settings-file-encoding", "{path}: its encoding is unclear; save it as UTF-8", path=path)
        )
    return text


@contextmanager
def atomic_write(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all, and is no more open than `mode` or the old file."""
    path = path.expanduser()
    if path.exists() and not path.is_file():  # a pipe or a device cannot be swapped
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        draft.touch(mode)
        if not mode & 0o077:
            make_private(draft)
        with draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode & mode)
            yield file
            file.flush()
            os.fsync(file.fileno())  # or a loss of power could leave the new name on an empty file
        replace_file(draft, path)
    finally:
        delete_file(draft)


def load(kind: type[S], path: Path) -> S:
    """Read a TOML file as settings of this `kind`. Raise SettingsError with what is wrong."""
    text = read_text(path)
    try:
        return validate(kind, tomllib.loads(text), str(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(
            Message(
                "settings-not-toml",
                "{path}: not valid TOML: {cause}; {advice}",
                path=path,
                cause=error,
                advice=_syntax_hint(text, error),
            )
        ) from None
    except RecursionError:
        raise SettingsError(
            Message(
                "settings-nested-too-deeply", "{path}: its lists or tables are nested too deeply", path=path
            )
        ) from None


def validate(kind: type[S], table: Mapping[str, Any], origin: str) -> S:
    """Return `table` as settings of this `kind`, or raise InvalidSettingsError, which names `origin`."""
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        problems = [(key_of(each), describe_with_key(kind, each)) for each in error.errors()]
        told = about(origin, joined(problem for _, problem in problems[:MAX_PROBLEMS_TOLD]))
        raise InvalidSettingsError(told, dict(reversed(problems))) from None  # a key's first problem wins


def _syntax_hint(text: str, error: tomllib.TOMLDecodeError) -> Message:
    """Guess the fix for a TOML error from the line that it is on."""
    numbered = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(numbered[1]) - 1] if numbered else ""
    if "\\" in line:
        return Message("toml-hint-backslashes", "put text with backslashes in 'single quotes'")
    if re.search("[“”‘’，＝【】［］\u3000\xa0]", line):
        return Message(
            "toml-hint-punctuation", "use plain ASCII quotes, commas, brackets and spaces around values"
        )
    if re.search(r"=\s*(?:True|False|TRUE|FALSE)\b", line):
        return Message("toml-hint-booleans", "write true and false in lower case")
    return Message("toml-hint-form", 'write each setting as key = "text", key = 1 or key = ["a", "b"]')

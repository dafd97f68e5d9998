"""The names and URLs of archives' members and mail's attachments."""

import re
from collections import Counter
from zipfile import ZipInfo

from longline.decoding import decode_words

MAX_NAME_LENGTH = 200  # of an attachment

_ZIP_UTF8 = 0x800
_NOT_SHOWN = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def member_url(archive: str, name: str) -> str:
    parts = (part for part in re.sub(r"[\x00-\x1f]", " ", name).split("/") if part not in ("", ".", ".."))
    return f"{archive}!/{'/'.join(parts)}"


def numbered(name: str, seen: Counter[str]) -> str:
    """Return a name that is not yet in `seen`, by putting a number before a repeated one, and note it there."""
    folder, slash, last = name.rpartition("/")
    distinct = name
    while last and seen[distinct]:
        seen[name] += 1
        distinct = f"{folder}{slash}({seen[name]}) {last}"
    seen[distinct] += 1
    return distinct


def zip_names(entries: list[ZipInfo]) -> list[str]:
    """Return a distinct, decoded name for each entry.

    Names without the UTF-8 flag are in the packer's code page, which shows best when they are decoded
    together.
    """
    legacy = [entry.orig_filename.encode("cp437") for entry in entries if not entry.flag_bits & _ZIP_UTF8]
    decoded = iter(decode_words(b"\n".join(name.replace(b"\n", b" ") for name in legacy)).split("\n"))
    names = (entry.orig_filename if entry.flag_bits & _ZIP_UTF8 else next(decoded) for entry in entries)
    seen: Counter[str] = Counter()
    return [numbered(name.replace("\\", "/"), seen) for name in names]


def attachment_names(given: list[str]) -> list[str]:
    """Return a distinct, printable name for each attachment, which has no folders."""
    names = (re.sub(r"[/\\]", "_", _NOT_SHOWN.sub("", name))[-MAX_NAME_LENGTH:].strip() for name in given)
    seen: Counter[str] = Counter()
    return [numbered(name if name.strip(".") else "attachment", seen) for name in names]

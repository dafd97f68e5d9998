"""Access to the parts of a document that is a ZIP package, such as a Word or OFD file."""

import posixpath
from io import BytesIO
from zipfile import ZipFile

from longline.errors import UnreadableError
from longline.extract.properties import MAX_PART_BYTES, ZIP_ERRORS, read_part
from longline.extract.reasons import ENCRYPTED, damaged
from longline.messages import Message

MAX_TAGS = 6_000_000  # in one part, whose tree takes about 200 bytes of memory for each

TOO_COMPLEX = Message("package-too-complex", "it has too many parts, or they nest too deeply; split it")


class Package:
    """A ZIP whose parts are found in any case and with either kind of slash, as writers differ in both."""

    def __init__(self, data: bytes, outer: "Package | None" = None) -> None:
        try:
            self._zip = ZipFile(BytesIO(data))
        except ZIP_ERRORS as error:
            raise UnreadableError(damaged(error)) from None
        self._names = {path_from("", name): name for name in self._zip.namelist()}
        self._outermost: Package = outer._outermost if outer else self
        self.unpacked = 0

    def __contains__(self, path: str) -> bool:
        return path in self._names

    def paths_ending(self, ending: str) -> list[str]:
        """Return the names, as they are written, of the parts whose paths end in this way."""
        return [name for path, name in self._names.items() if path.endswith(ending)]

    def read(self, path: str) -> bytes:
        """Return the part at a path that `path_from` gave, or raise UnreadableError."""
        if path not in self._names:
            raise UnreadableError(
                Message("package-part-missing", "it is damaged: its part {name} is missing", name=path)
            )
        if self._outermost.unpacked > MAX_PART_BYTES:
            raise UnreadableError(TOO_COMPLEX)
        try:
            data = read_part(self._zip, self._names[path])
        except ZIP_ERRORS as error:
            raise UnreadableError(damaged(error)) from None
        except RuntimeError:
            raise UnreadableError(ENCRYPTED) from None
        self._outermost.unpacked += len(data)
        if len(data) > MAX_TAGS and data.count(b"<") > MAX_TAGS:
            raise UnreadableError(TOO_COMPLEX)
        return data


def path_from(base: str, reference: str) -> str:
    """Return the path, in lower case, of the part that a reference in the part `base` names."""
    path = posixpath.join("/", posixpath.dirname(base), reference.strip().replace("\\", "/"))
    return posixpath.normpath(path).lstrip("/").lower()

"""The items that a source hands in to be processed: files, archive members and rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from longline.messages import Message
from longline.model import Decision, Parent, Response

IN_MEMORY_BYTES = 4 * 2**20  # a larger body stays on disk, and whoever needs it reads it there


@dataclass(frozen=True, slots=True)
class SourceItem:
    """The bytes of a file, member or row, in memory or on disk, with the URL to store them under."""

    url: str
    body: bytes | Path
    headers: tuple[tuple[str, str], ...] = ()
    taken_at: float | None = None  # for a page from a WARC file: when it was fetched
    stamp: int | None = None  # changes when the source says that it has
    remarks: tuple[Message, ...] = ()  # on parts of it that were left out
    former_hash: int | None = None  # of the same row in an older home, which has it without its cells
    mail: Parent | None = None  # the mail that it is attached to, itself or in an archive
    is_scratch: bool = field(default=False, compare=False)  # `body` is a file to delete after use

    def open(self) -> BinaryIO:
        return self.body.open("rb") if isinstance(self.body, Path) else BytesIO(self.body)

    @property
    def size(self) -> int:
        return self.body.stat().st_size if isinstance(self.body, Path) else len(self.body)

    def content_hash(self) -> int:
        digest = blake2b(digest_size=8)
        with self.open() as stream:
            while chunk := stream.read(IN_MEMORY_BYTES):
                digest.update(chunk)
        if self.mail and self.mail.date:  # which its document may take
            digest.update(self.mail.date.encode())
        return int.from_bytes(digest.digest()) >> 1

    def response(self, now: float, with_body: bool = True) -> Response:
        """Return the item as a response, which is what parsers take."""
        body = b"" if not with_body else self.body.read_bytes() if isinstance(self.body, Path) else self.body
        return Response(self.url, 200, self.headers, body, self.taken_at or now)

    def discard(self) -> None:
        """Delete the body if it is a scratch file."""
        if self.is_scratch and isinstance(self.body, Path):
            with suppress(PermissionError):  # on Windows, one that is open goes with its folder
                self.body.unlink(missing_ok=True)


class RefusedItem(NamedTuple):
    """An item that could not be handed in. What was stored of it, or from inside it, stays."""

    url: str
    decision: Decision


class UnchangedItem(NamedTuple):
    """An item that its source says has not changed."""

    url: str


AnyItem = SourceItem | RefusedItem | UnchangedItem
ItemStream = Iterator[AnyItem]

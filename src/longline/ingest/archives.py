"""Unpacks archives as streams, and mail. A member's name only ever becomes part of a URL, never of a path on disk."""

import gzip
import lzma
import re
import subprocess
import sys
import tarfile
import zlib
from bz2 import BZ2File
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote
from uuid import uuid4
from zipfile import BadZipFile, ZipFile

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from longline.decoding import decode, decode_words
from longline.errors import UnreadableError
from longline.extract.formats import is_document_package
from longline.extract.mail.mailbox import messages_in
from longline.extract.mail.recognition import mail_kind
from longline.extract.names import file_name
from longline.extract.reasons import ENCRYPTED
from longline.fetch.codings import Decoded, codings_in
from longline.ingest import to_tar
from longline.ingest.member_names import attachment_names, member_url, numbered, zip_names
from longline.messages import Message
from longline.model import MAIL_TYPES, Decision, Outcome, Parent
from longline.pipeline.items import IN_MEMORY_BYTES, AnyItem, ItemStream, RefusedItem, SourceItem
from longline.runner.pool import child_options
from longline.settings.sources import FileSettings
from longline.urls import fingerprint, resolve

# Text packs some 10 to 1 and sparse tables 100 to 1; only bombs reach this, once past a harmless size.
MAX_RATIO = 250
HARMLESS_BYTES = 256 * 2**20
SIGNATURE_BYTES = 300  # tar's signature lies furthest in, at byte 257

_SIGNATURES = re.compile(
    rb"(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<gz>\x1f\x8b\x08)|(?P<bz2>BZh\d1AY)|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<libarchive>7z\xbc\xaf\x27\x1c|Rar!\x1a\x07)|(?P<warc>WARC/1\.)|(?P<tar>.{257}ustar)",
    re.DOTALL,
)
_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {"gz": gzip.open, "bz2": BZ2File, "xz": lzma.open}
_JUNK = re.compile(r"(?:^|/)(?:__MACOSX/|\.[^/.]|~\$|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
_OFFICE_NAME = re.compile(r".*\.(?:docx|xlsx|pptx|od[tsp]|ofd|epub)", re.IGNORECASE)
_DAMAGE_ERRORS = (
    BadZipFile,
    tarfile.TarError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    ArchiveLoadFailed,
    OSError,
    ValueError,
)
_ZIP_ENCRYPTED = 0x1
_TRANSFER_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "set-cookie")


class LimitError(Exception):
    """The outermost archive is past a limit, and is unpacked no further."""


def is_junk(name: str) -> bool:
    """Tell whether a file is one that systems and editors leave beside people's own, such as Thumbs.db."""
    return _JUNK.search(name) is not None


def archive_kind(item: SourceItem) -> str | None:
    """Return the format of an archive or a mail by its bytes, or None for any other file, office documents too."""
    with item.open() as stream:
        found = _SIGNATURES.match(stream.read(SIGNATURE_BYTES))
        if (
            found
            and found.lastgroup == "zip"
            and (_OFFICE_NAME.fullmatch(item.url) or is_document_package(stream))
        ):
            return None
        stream.seek(0)
        return found.lastgroup if found else mail_kind(stream, item.url)


class Unpacker:
    """Unpacks one archive and the archives nested in it, which all share its limits."""

    def __init__(
        self, archive: SourceItem, limits: FileSettings, scratch: Path, trust_urls: bool = True
    ) -> None:
        """Large members go to `scratch`. With `trust_urls`, a WARC file's pages keep their URLs."""
        self._archive = archive
        self._limits = limits
        self._scratch = scratch
        self._trust_addresses = trust_urls
        self._size = archive.size
        self._members = 0
        self._unpacked = 0
        # Tells how much of the outermost archive has been read, if that is one compressed stream.
        self._position: Callable[[], int] | None = None

    def items(self) -> ItemStream:
        """Yield each member at any depth, or a refusal for one that cannot be unpacked.

        A mail is yielded itself, and then its attachments.
        """
        try:
            yield from self._expand(self._archive, 0)
        except LimitError as error:
            yield RefusedItem(self._archive.url, Decision(Outcome.TOO_LARGE, Message.of(error)))

    def _expand(self, item: SourceItem, nesting: int) -> ItemStream:
        kind = archive_kind(item)
        if kind is None:
            yield item
            return
        try:
            if kind in MAIL_TYPES:
                yield from self._mail(kind, item, nesting)
                return
            self._check_nesting(nesting)
            with item.open() as stream:
                if kind in _DECOMPRESSORS and not nesting:
                    self._position = stream.tell
                for member in self._open(kind, item, stream):
                    yield from self._expand_member(member, item.mail, nesting)
        except UnreadableError as error:
            yield RefusedItem(item.url, Decision(Outcome.UNREADABLE, Message.of(error)))
        except _DAMAGE_ERRORS as error:
            yield RefusedItem(item.url, Decision(Outcome.UNREADABLE, _damaged(error)))
        finally:
            item.discard()

    def _expand_member(self, member: AnyItem, mail: Parent | None, nesting: int) -> ItemStream:
        if isinstance(member, SourceItem):
            yield from self._expand(replace(member, mail=mail), nesting + 1)
        else:
            yield member

    def _mail(self, kind: str, item: SourceItem, nesting: int) -> ItemStream:
        from longline.extract.mail.document import parse_mail

        if item.size > self._limits.max_bytes:
            yield too_large(item.url, self._limits)
            return
        data = item.response(0).body
        mail = parse_mail(data, kind)
        # A scratch file is deleted once the attachments are out, when the mail may still be waiting its turn.
        yield replace(item, body=data, is_scratch=False) if item.is_scratch else item
        day = mail.day.isoformat() if mail.day else item.mail and item.mail.date
        names = attachment_names([each.name for each in mail.attachments])
        for name, (_, content, content_type) in zip(names, mail.attachments, strict=True):
            self._check_nesting(nesting)
            url = member_url(item.url, name)
            if isinstance(content, Message):
                yield RefusedItem(url, Decision(Outcome.UNREADABLE, content))
                continue
            member = self._extract(url, BytesIO(content), len(content))
            if content_type and isinstance(member, SourceItem):
                member = replace(member, headers=(("Content-Type", content_type),))
            yield from self._expand_member(member, Parent(item.url, mail.subject, day), nesting)

    def _open(self, kind: str, item: SourceItem, stream: IO[bytes]) -> ItemStream:
        if kind in _DECOMPRESSORS:
            stream = _DECOMPRESSORS[kind](stream)
            inner = _SIGNATURES.match(stream.read(SIGNATURE_BYTES))
            stream.seek(0)
            kind = inner.lastgroup if inner and inner.lastgroup in ("tar", "warc") else "single"
        if kind == "zip":
            yield from self._zip(item.url, stream)
        elif kind == "tar":
            yield from self._tar(item.url, stream)
        elif kind == "warc":
            yield from self._warc(item.url, stream)
        elif kind == "mbox":
            yield from self._mbox(item.url, stream)
        elif kind == "single":
            name = file_name(item.response(0, with_body=False))
            yield self._extract(f"{item.url}!/{name.rpartition('.')[0] or name}", stream)
        else:
            with self._as_tar(item) as converted:
                yield from self._tar(item.url, converted)

    def _zip(self, url: str, stream: IO[bytes]) -> ItemStream:
        with ZipFile(stream) as archive:
            entries = archive.infolist()
            names = zip_names(entries)
            members = {
                name: e
                for name, e in zip(names, entries, strict=True)
                if not name.endswith("/") and not is_junk(name)
            }
            self._check_limits(len(members), sum(entry.file_size for entry in members.values()))
            for name, entry in members.items():
                inside = member_url(url, name)
                try:
                    if entry.flag_bits & _ZIP_ENCRYPTED:
                        yield RefusedItem(inside, Decision(Outcome.UNREADABLE, ENCRYPTED))
                        continue
                    with archive.open(entry) as member:
                        extracted = self._extract(inside, member, entry.file_size)
                except (BadZipFile, NotImplementedError, zlib.error, EOFError) as error:
                    extracted = RefusedItem(
                        inside,
                        Decision(
                            Outcome.UNREADABLE,
                            Message(
                                "archive-member-unreadable", "it cannot be unpacked: {cause}", cause=error
                            ),
                        ),
                    )
                yield extracted

    def _tar(self, url: str, stream: IO[bytes]) -> ItemStream:
        with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8") as archive:
            for entry in archive:
                name = decode_words(entry.name.encode(errors="surrogateescape"))
                if entry.isfile() and not is_junk(name) and (member := archive.extractfile(entry)):
                    yield self._extract(member_url(url, name), member, entry.size)
                else:
                    self._count_bytes(entry.size)
                    self._count_member()

    def _mbox(self, url: str, stream: IO[bytes]) -> ItemStream:
        seen: Counter[str] = Counter()
        for name, message in messages_in(stream, self._limits.max_bytes):
            yield self._extract(member_url(url, numbered(name, seen)), BytesIO(message), len(message))

    def _warc(self, url: str, stream: IO[bytes]) -> ItemStream:
        """Yield a WARC file's pages, under their own URLs if the file is trusted."""
        for entry in ArchiveIterator(stream):
            target, http = entry.rec_headers.get_header("WARC-Target-URI", "").strip("<>"), entry.http_headers
            if entry.rec_type not in ("response", "resource") or (http and http.get_statuscode() != "200"):
                self._count_bytes(entry.length or 0)
                continue
            if not (web_url := resolve(target, target)) and not target.startswith(("file:", "db:")):
                continue
            headers = http.headers if http else [("Content-Type", entry.content_type or "")]
            # Of a file from another machine, only the name is shown.
            shown = web_url or f"//{fingerprint(target):x}/{unquote(target).rpartition('/')[2]}"
            inside = member_url(url, shown.partition("//")[2])
            stored_as = web_url if web_url and self._trust_addresses else inside
            try:
                extracted = self._extract(stored_as, _payload(entry.raw_stream, headers), is_page=True)
            except UnreadableError as error:
                extracted = RefusedItem(stored_as, Decision(Outcome.UNREADABLE, Message.of(error)))
            if isinstance(extracted, SourceItem):
                kept = tuple(
                    (name, value) for name, value in headers if name.lower() not in _TRANSFER_HEADERS
                )
                extracted = replace(
                    extracted,
                    headers=kept,
                    taken_at=datetime.fromisoformat(entry.rec_headers["WARC-Date"]).timestamp(),
                )
            yield extracted

    @contextmanager
    def _as_tar(self, item: SourceItem) -> Iterator[IO[bytes]]:
        """Convert a 7z or RAR archive to a tar stream, in a process whose crash costs only this archive."""
        source = item.body if isinstance(item.body, Path) else self._scratch / uuid4().hex
        if not isinstance(item.body, Path):
            source.write_bytes(item.body)
        command = [sys.executable, "-P", "-m", "longline.ingest.to_tar", str(source)]
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **child_options(),
        ) as process:
            assert process.stdout and process.stderr
            try:
                with suppress(tarfile.ReadError):  # the process's exit code tells the cause
                    yield process.stdout
                process.stdout.read()
                if exit_code := process.wait():
                    raise UnreadableError(
                        _conversion_failure(exit_code, decode(process.stderr.read()).strip())
                    )
            finally:
                process.kill()

    def _extract(
        self, url: str, member: IO[bytes] | Decoded, declared: int = 0, is_page: bool = False
    ) -> SourceItem | RefusedItem:
        """Read one member into memory, or into a scratch file if it is large, and count it to the limits."""
        if not is_page:  # a WARC file of a whole crawl may rightly hold more pages than files.max_members
            self._count_member()
        if declared > self._limits.max_bytes:
            self._count_bytes(declared)
            return too_large(url, self._limits)
        chunk = member.read(IN_MEMORY_BYTES)
        if len(chunk) < IN_MEMORY_BYTES:
            self._count_bytes(len(chunk))
            return (
                SourceItem(url, chunk)
                if len(chunk) <= self._limits.max_bytes
                else too_large(url, self._limits)
            )
        item = SourceItem(url, path := self._scratch / uuid4().hex, is_scratch=True)
        with path.open("wb") as file:
            while chunk and file.tell() <= self._limits.max_bytes:
                self._count_bytes(file.write(chunk))
                chunk = member.read(IN_MEMORY_BYTES)
        if item.size > self._limits.max_bytes:
            item.discard()
            return too_large(url, self._limits)
        return item

    def _check_nesting(self, nesting: int) -> None:
        if nesting >= self._limits.max_nesting:
            raise LimitError(
                Message(
                    "archive-nested-too-deeply",
                    "its archives nest deeper than files.max_nesting ({limit})",
                    limit=self._limits.max_nesting,
                )
            )

    def _count_member(self) -> None:
        self._check_limits(1, 0)
        self._members += 1

    def _count_bytes(self, size: int) -> None:
        self._check_limits(0, size)
        self._unpacked += size

    def _check_limits(self, members: int, size: int) -> None:
        """Raise LimitError if so many more members and bytes would pass a limit."""
        if self._members + members > self._limits.max_members:
            raise LimitError(
                Message(
                    "archive-too-many-members",
                    "it has more than files.max_members ({limit:,})",
                    limit=self._limits.max_members,
                )
            )
        # A stream declares no size, but shows its ratio as it goes.
        packed = self._position() if self._position else self._size
        if self._unpacked + size > min(
            self._limits.max_unpacked_bytes, max(HARMLESS_BYTES, MAX_RATIO * packed)
        ):
            raise LimitError(
                Message(
                    "archive-unpacks-too-large",
                    "it unpacks to more than files.max_unpacked_bytes ({limit:,}) or {ratio} times its size",
                    limit=self._limits.max_unpacked_bytes,
                    ratio=MAX_RATIO,
                )
            )


def too_large(url: str, limits: FileSettings) -> RefusedItem:
    """Refuse a file or a member for being larger than files.max_bytes."""
    reason = Message(
        "file-past-max-bytes", "it is larger than files.max_bytes ({limit:,})", limit=limits.max_bytes
    )
    return RefusedItem(url, Decision(Outcome.TOO_LARGE, reason))


def _damaged(cause: object) -> Message:
    return Message("archive-damaged", "it is a damaged archive: {cause}", cause=cause)


def _conversion_failure(exit_code: int, stderr: str) -> Message:
    match exit_code:
        case to_tar.NO_LIBRARY:
            return Message(
                "archive-needs-libarchive", "7z and RAR need the libarchive library, which is not installed"
            )
        case to_tar.ENCRYPTED:
            return ENCRYPTED
        case to_tar.DAMAGED:
            return _damaged(stderr)
    return Message.of(stderr) if stderr else Message("archive-crashed-libarchive", "it crashed libarchive")


def _payload(body: IO[bytes], headers: list[tuple[str, str]]) -> IO[bytes] | Decoded:
    """Undo a recorded body's transfer and content codings. warcio would pass on one that it does not know."""
    content, transfer = (
        codings_in(",".join(value for name, value in headers if name.lower() == wanted))
        for wanted in ("content-encoding", "transfer-encoding")
    )
    body = ChunkedDataReader(body) if "chunked" in transfer else body
    codings = [name for name in (*content, *transfer) if name != "chunked"]
    return Decoded(body, codings) if codings else body

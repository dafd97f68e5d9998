"""WARC records. Each is a gzip member of its own, so that it can be read alone by its offset."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from http.client import responses
from io import BytesIO
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote, unquote

from isal import igzip, isal_zlib
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from longline.errors import StoreError
from longline.messages import Message
from longline.model import Response

PIECE_BYTES = 2**16

_BUILDER = WARCWriter(None)
_GZIP_BITS = 16 + isal_zlib.MAX_WBITS
_RECORD_END = b"\r\n\r\n"
_UNTYPED = "application/octet-stream"
_PRINTABLE = "".join(map(chr, range(0x20, 0x7F)))


def to_record(response: Response, body: BinaryIO | None = None, size: int | None = None) -> bytes:
    """Return a response or a file as a compressed WARC record, followed by one for each of its parts.

    A large body can be given as a stream of `size` bytes, in place of the response's own.
    """
    size = len(response.body) if size is None else size
    moment = datetime.fromtimestamp(response.fetched_at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    shared = {
        "payload": body or BytesIO(response.body),
        "length": size,
        "warc_headers_dict": {"WARC-Date": moment},
    }
    if not response.is_from_web:
        kind = response.header("content-type") or _UNTYPED
        return _compressed(
            _BUILDER.create_warc_record(
                quote(response.url, ":/!"), "resource", warc_content_type=kind, **shared
            )
        )
    status = f"{response.status} {responses.get(response.status, 'OK')}"
    # Escaped here byte for byte; warcio would take a header in raw GBK for Latin-1 text.
    headers = [(name, quote(value, _PRINTABLE, "latin-1", "replace")) for name, value in response.headers]
    http = StatusAndHeaders(status, [*headers, ("Content-Length", str(size))], protocol="HTTP/1.1")
    record = _BUILDER.create_warc_record(response.url, "response", http_headers=http, **shared)
    return b"".join([_compressed(record), *map(to_record, response.parts)])


def info_record(info: Mapping[str, str]) -> bytes:
    """Return a compressed warcinfo record, with which a WARC file begins."""
    return _compressed(_BUILDER.create_warcinfo_record("", info))


class _GzipMember:
    """A file that compresses what is written to it. warcio's own gzip is fixed at level 9, sixteen times slower."""

    def __init__(self) -> None:
        self._compressor, self._output = isal_zlib.compressobj(2, wbits=_GZIP_BITS), BytesIO()

    def write(self, data: bytes) -> None:
        self._output.write(self._compressor.compress(data))

    def flush(self) -> None:
        pass

    def finish(self) -> bytes:
        self._output.write(self._compressor.flush())
        return self._output.getvalue()


def _compressed(record: Any) -> bytes:
    WARCWriter(member := _GzipMember(), gzip=False).write_record(record)
    return member.finish()


class OpenRecord(NamedTuple):
    """A record whose body has yet to be read."""

    head: Response  # with no body
    size: int
    body: Iterator[bytes]


def from_record(member: bytes) -> Response:
    """Return the response that a compressed record holds, with the parts that follow it."""
    stream = igzip.IGzipFile(fileobj=BytesIO(member))
    found: list[Response] = []
    while not found or (stream.read(len(_RECORD_END)) and stream.peek(1)):
        record = _parse(stream)
        found.append(_response(record, record.raw_stream.read()))
    return replace(found[0], parts=tuple(found[1:])) if found[1:] else found[0]


def unpacked_size(member: bytes) -> int:
    """Return a record's decompressed size, as gzip notes it at the member's end."""
    return int.from_bytes(member[-4:], "little")


def open_record(member: BinaryIO) -> OpenRecord:
    """Open a record to read its body piece by piece. Damage raises StoreError before the last piece."""
    stream = igzip.IGzipFile(fileobj=member)
    with _translating_errors():
        record = _parse(stream)

    def pieces() -> Iterator[bytes]:
        with _translating_errors():
            piece = record.raw_stream.read(PIECE_BYTES)
            while following := record.raw_stream.read(PIECE_BYTES):
                yield piece
                piece = following
            stream.read()  # at its end, gzip checks the CRC
            yield piece

    return OpenRecord(_response(record, b""), record.raw_stream.limit, pieces())


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except (igzip.BadGzipFile, isal_zlib.error, EOFError, ArchiveLoadFailed) as error:  # type: ignore[misc]  # isal's stub
        raise StoreError(
            Message("original-damaged", "a stored original is damaged: {cause}", cause=error)
        ) from error


def _parse(stream: igzip.IGzipFile) -> Any:
    return ArcWarcRecordLoader().parse_record_stream(stream, known_format="warc")


def _response(record: Any, body: bytes) -> Response:
    url, http = record.rec_headers["WARC-Target-URI"], record.http_headers
    headers = (
        http.headers if http else [("Content-Type", record.content_type)] * (record.content_type != _UNTYPED)
    )
    return Response(
        url=url if http else unquote(url),
        status=int(http.get_statuscode()) if http else 200,
        headers=tuple(header for header in headers if header[0] != "Content-Length"),
        body=body,
        fetched_at=datetime.fromisoformat(record.rec_headers["WARC-Date"]).timestamp(),
    )

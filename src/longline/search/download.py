"""A document's original, read a range at a time, so that its size costs no memory."""

from io import BufferedReader, RawIOBase
from typing import Any

from longline.errors import StoreError
from longline.messages import Message
from longline.runtime import Topic
from longline.search.record_originals import kept_record_original
from longline.search.unkept import Audience, is_findable
from longline.store.originals import Location, missing_segment
from longline.store.warc import OpenRecord, open_record

RANGE_BYTES = 2**18


def open_original(topic: Topic, page: int, audience: Audience = "reader") -> OpenRecord | None:
    """Open a document's original for streaming. Return None if it has none, or the audience cannot find it."""
    with topic.store.read() as tx:
        if not is_findable(topic, tx, page, audience):
            return None
    location = _location_of(topic, page)
    if location:
        return open_record(BufferedReader(_RecordStream(topic, page, location), RANGE_BYTES))
    with topic.store.read() as tx:
        record = kept_record_original(tx, page)
    return OpenRecord(record, len(record.body), iter([record.body])) if record else None


def _location_of(topic: Topic, page: int) -> Location | None:
    with topic.store.read() as tx:
        return tx.locations.of_pages([page]).get(page)


class _RecordStream(RawIOBase):
    """A stream of one WARC record's bytes, which keeps no file open and follows the record if it is moved."""

    def __init__(self, topic: Topic, page: int, location: Location) -> None:
        self._topic = topic
        self._page = page
        self._location = location
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), RANGE_BYTES, self._location.length - self._position)
        data = self._read(size) if size else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _read(self, size: int) -> bytes:
        while True:
            segment, start, length = self._location
            try:
                return self._topic.originals.read(Location(segment, start + self._position, size))
            except FileNotFoundError:  # compaction may have moved it
                moved = _location_of(self._topic, self._page)
            if moved == self._location:
                raise StoreError(missing_segment(segment))
            if moved is None or moved.length != length:
                raise StoreError(
                    Message(
                        "original-changed-in-download",
                        "an original was removed or replaced while it was being downloaded",
                    )
                )
            self._location = moved

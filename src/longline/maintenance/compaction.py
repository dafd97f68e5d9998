"""Compaction, which copies the live originals out of small or mostly dead segments and deletes those."""

import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import chain, pairwise
from urllib.parse import unquote

from longline.errors import DamagedOriginalError
from longline.messages import Message
from longline.runner.spreading import spread
from longline.runtime import Topic
from longline.store.locations import ANY_PAGE
from longline.store.originals import read_pieces, unpacked, write_segment
from longline.store.topic import Transaction

SMALL_SEGMENT = 256 * 2**10  # bytes; a polite crawl writes one of a page or two every second
MANY_SEGMENTS = 256  # fewer small ones are not worth a copy
TARGET_SEGMENT = 32 * 2**20  # bytes; a merge holds that much in memory
MIN_LIVE_SHARE = 0.5  # below it, a copy frees more bytes than it writes
GRACE_SECONDS = 600.0  # for a writer to commit its segment; after that it is what a crash left

_TARGET_URI = re.compile(rb"^WARC-Target-URI: (\S+)\r$", re.MULTILINE)


def compact(topic: Topic, grace: float = GRACE_SECONDS) -> None:
    """Merge a topic's wasteful segments and prune its change log, unless another process is doing so."""
    with topic.store.lock("compaction", wait=False) as is_ours:
        if not is_ours:
            return
        purge_under_lock(topic)
        sizes = topic.originals.sizes()
        with topic.store.read() as tx:
            live = {segment: size for segment, size in tx.locations.live_bytes().items() if segment in sizes}
        small = {segment for segment in live if sizes[segment] < SMALL_SEGMENT}
        wasteful = {segment for segment, size in live.items() if size < MIN_LIVE_SHARE * sizes[segment]}
        spread(topic, _merge, _groups(wasteful | small if len(small) >= MANY_SEGMENTS else wasteful, live))
        _delete_unused(topic, set(sizes), grace)
        with topic.store.write_beside() as tx:
            tx.changes.prune(time.time())


def purge(topic: Topic, urls: Collection[str] = ()) -> None:
    """Erase the originals of deleted pages from disk now, and any of `urls` that a crash left uncommitted."""
    with topic.store.lock("compaction"):
        purge_under_lock(topic)
        if urls:
            _delete_unused(topic, set(topic.originals.sizes()), GRACE_SECONDS, urls)


def purge_under_lock(topic: Topic) -> None:
    """Rewrite the segments that hold originals of deleted pages. The caller holds the compaction lock."""
    with topic.store.read() as tx:
        condemned = tx.locations.condemned()
        live = tx.locations.live_bytes() if condemned else {}
    if not condemned:
        return
    sizes = topic.originals.sizes()
    clean = {
        name for name, pages in condemned.items() if pages == {ANY_PAGE} and live.get(name) == sizes.get(name)
    }
    for group in _groups((condemned.keys() - clean) & live.keys() & sizes.keys(), live):
        _merge(topic, group, drops_damaged=True)
    _delete_unused(topic, condemned.keys() - clean, GRACE_SECONDS)
    with topic.store.write() as tx:
        tx.locations.forget_stale(clean)


def find_lost_originals(topic: Topic) -> list[str]:
    """Have the pages whose segments are missing or cut short stored anew. Return the URLs newly found so."""
    with topic.store.read() as tx:
        extents = tx.locations.extents()
    sizes = topic.originals.sizes() if extents else {}
    if not (short := [name for name, extent in extents.items() if sizes.get(name, 0) < extent]):
        return []
    with topic.store.write() as tx:
        locations = tx.locations.in_segments(short).items()
        return tx.locations.note_lost(
            [page for page, at in locations if at.start + at.length > sizes.get(at.segment, 0)]
        )


def name_first_url(urls: Sequence[str]) -> Message:
    """Name the first URL and how many follow, for a warning."""
    if len(urls) == 1:
        return Message.of(urls[0])
    return Message("pages-first-and-more", "{url} and {count:,} more", url=urls[0], count=len(urls) - 1)


def _groups(segments: set[str], live: dict[str, int]) -> Iterator[list[str]]:
    """Yield the segments in groups whose live bytes make about one segment of the target size."""
    group: list[str] = []
    size = 0
    for segment in sorted(segments):
        group.append(segment)
        size += live[segment]
        if size >= TARGET_SEGMENT:
            yield group
            group, size = [], 0
    if group:
        yield group


def _merge(topic: Topic, segments: list[str], drops_damaged: bool = False) -> None:
    """Copy the segments' live originals into a new one. A damaged one keeps its segment, unless dropped."""
    with topic.store.read() as tx:
        old = tx.locations.in_segments(segments)
    sound = {}
    for page, location in old.items():
        with suppress(DamagedOriginalError):
            sound[page] = topic.read_original(page, location)
    new = write_segment(topic.originals, {page: record for page, record in sound.items() if record})

    def repoint(tx: Transaction) -> None:
        tx.locations.repoint(old, new)
        if drops_damaged:
            tx.locations.remove(tx.locations.in_segments(segments).keys())

    topic.store.write_concurrently(repoint)


def _delete_unused(topic: Topic, segments: set[str], grace: float, urls: Collection[str] = ()) -> None:
    """Delete the segments that no location points to.

    One that was never committed goes only after `grace` seconds, or if it holds one of `urls`.
    """
    now = time.time()
    with topic.store.read() as tx:
        if not (candidates := tx.locations.not_pointed_to(segments)):
            return
    with topic.store.write() as tx:
        unused = tx.locations.unused(candidates, now)
    dead = [name for name, since in unused.items() if since is None]
    strays = [
        name
        for name, since in unused.items()
        if since is not None and (abs(now - since) >= grace or _holds_any(topic, name, urls))
    ]
    if strays:
        with topic.store.write() as tx:
            dead += tx.locations.bar_from_commit(strays)
    for segment in dead:
        topic.originals.delete(segment)
    if dead:
        with topic.store.write_beside() as tx:
            tx.locations.forget_segments(dead)
            tx.copies.forget_unused()


def _holds_any(topic: Topic, segment: str, urls: Collection[str]) -> bool:
    wanted = set(map(unquote, urls))
    with suppress(DamagedOriginalError, FileNotFoundError):  # it may be half written, or committed by now
        size = topic.originals.sizes().get(segment, 0) if urls else 0
        pieces = unpacked(BytesIO(b"".join(read_pieces(topic.originals, segment, size))), segment)
        for before, piece in pairwise(chain([b""], pieces)):
            if not wanted.isdisjoint(map(unquote, _TARGET_URI.findall(before + piece))):
                return True
    return False

"""Cutting a document into chunks: runs of a few sentences, each of which gets one vector."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import starmap
from struct import Struct
from typing import NamedTuple

from longline.model import Document
from longline.text.passages import cuts
from longline.text.sections import sections_of

# In UTF-8, which models' tokens follow closely in both English and Chinese: about 110 tokens.
CHUNK_BYTES = 480
FULL_SHARE = 0.5  # a chunk this full ends with its paragraph, so that an edit moves few others
MIN_SHARE = 0.2  # one this full ends with its section
MIN_LETTER_SHARE = 0.5  # a chunk with fewer is a table of figures, which has no meaning to find
MAX_TITLE_LENGTH = 150  # characters
MAX_TEXT_LENGTH = 2_000_000

_PLACE = Struct("<4i")
_SENTENCE_END = re.compile(r"\n+|[。！？；]+[”’」）]?|[.!?;][\"')”’]?\s+")
_PAUSE = re.compile(r".*[\s，、,：]", re.DOTALL)


class Chunk(NamedTuple):
    """A text to embed, and where it lies in its document's text."""

    start: int
    end: int
    text: str


class ChunkPlace(NamedTuple):
    """Where a chunk lies in its document's text, and in the passages that a long text is stored in."""

    start: int
    length: int
    passage: int
    start_in_passage: int


class ChosenChunks(NamedTuple):
    """Some of a document's chunks, ready to be embedded."""

    texts: list[str]
    places: bytes  # a `ChunkPlace` for each
    among: int  # how many the document has


def choose_chunks(document: Document, limit: int) -> ChosenChunks:
    """Return a document's first chunk, and others from all over it up to a limit."""
    chosen = (chunks := chunks_of(document))[:limit]
    return ChosenChunks([each.text for each in chosen], _pack_places(document.text, chosen), len(chunks))


def _pack_places(text: str, chunks: Sequence[Chunk]) -> bytes:
    starts = [0, *(each.start for each in cuts(text[:MAX_TEXT_LENGTH]) if each.start)]
    places = (
        (start, end - start, number := bisect_right(starts, start) - 1, start - starts[number])
        for start, end, _ in chunks
    )
    return b"".join(starmap(_PLACE.pack, places))


def unpack_places(packed: bytes) -> list[ChunkPlace]:
    return list(map(ChunkPlace._make, _PLACE.iter_unpack(packed)))


def chunks_of(document: Document) -> list[Chunk]:
    """Return a document's chunks. The first has its title, and any number of the first are spread over it."""
    title = document.title[:MAX_TITLE_LENGTH]
    text = document.text[:MAX_TEXT_LENGTH]
    headings = {each.start for each in sections_of(text, [m for m in document.marks if m.start < len(text)])}
    first, *others = list(cut(text, len(title.encode(errors="replace")), headings)) or [Chunk(0, 0, "")]
    opening = first.text or _plain(f"{document.description} {document.rest}"[:CHUNK_BYTES])
    if not opening.startswith(title):
        opening = f"{title}. {opening}" if opening else title
    chunks = [first._replace(text=opening)] * bool(opening) + [
        each for each in others if _is_prose(each.text)
    ]
    return [chunks[at] for at in sorted(range(len(chunks)), key=lambda at: _spread(at, len(chunks)))]


def cut(text: str, taken: int = 0, headings: Collection[int] = ()) -> Iterator[Chunk]:
    """Yield a text in chunks of whole sentences. `taken` bytes of the first are for something else.

    A section, whose offset is among `headings`, begins a chunk unless very little stands before it.
    """
    start, end, size = 0, 0, taken
    for sentence_end in _sentence_ends(text):
        added = len(text[end:sentence_end].encode(errors="replace"))
        enough = MIN_SHARE if end in headings else FULL_SHARE if text[end - 1 : end] == "\n" else 1
        if (size + added > CHUNK_BYTES or size > enough * CHUNK_BYTES) and (words := _plain(text[start:end])):
            yield Chunk(start, end, words)
            start, size = end, 0
        end, size = sentence_end, size + added
    if words := _plain(text[start:end]):
        yield Chunk(start, end, words)


def _sentence_ends(text: str) -> Iterator[int]:
    """Yield where each sentence ends. One that is longer than a chunk is cut at a pause."""
    start = 0
    while start < len(text):
        window = (
            text[start : start + CHUNK_BYTES].encode(errors="replace")[:CHUNK_BYTES].decode(errors="ignore")
        )
        is_last = start + len(window) == len(text)
        end = _SENTENCE_END.search(window) or (None if is_last else _PAUSE.match(window))
        yield (start := start + (end.end() if end else len(window)))


def _spread(place: int, count: int) -> str:
    """Return a sort key that puts the first place first, then the middle, then the quarters, and so on."""
    bits = count.bit_length()
    slots = range(-(-(place << bits) // count), -(-((place + 1) << bits) // count))
    return min(f"{slot:0{bits}b}"[::-1] for slot in slots)


def _plain(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


def _is_prose(text: str) -> bool:
    return sum(map(str.isalpha, text)) >= MIN_LETTER_SHARE * len(text)

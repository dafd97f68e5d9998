"""The embedded index: Tantivy, in a folder per generation."""

import errno
import json
import os
import shutil
import threading
from collections.abc import Collection, Iterable
from dataclasses import asdict
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from uuid import uuid4

import tantivy

from longline.errors import DamagedIndexError, StoreError
from longline.index import fields
from longline.index.fields import Entry, IndexSchema
from longline.index.repeatable import Repeatable
from longline.index.tantivy_damage import detecting_damage, is_damaged
from longline.index.tantivy_snapshot import PROFILE_HASH, TantivySnapshot
from longline.messages import Message
from longline.system.busy_files import (
    OPEN_FILES_ARE_BUSY,
    delete_discarded,
    delete_file,
    discard,
    discard_contents,
    patiently,
    read_file,
    replace_file,
)
from longline.urls import hash63

FORMAT = 3  # raise it when the fields change: an index of another format is built again
CHECKED_BYTES = 32_000_000  # a smaller index is checked whole when a process first opens it
FULL_DISK_BYTES = 2**20  # with less free, that is why a write has failed
WRITER_HEAP = 64_000_000  # for each thread
WRITER_THREADS = 2  # as many as one thread of Python can feed
MANY_ENTRIES = 300  # fewer get one thread, since each makes a segment of its own
SPOOLED_BYTES = 2**24  # of the entries that are kept for another try; more go to disk


def _tantivy_schema(schema: IndexSchema) -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in (fields.ID, fields.GROUP):
        builder.add_integer_field(name, indexed=True, fast=True)
    for name in (fields.PROFILE, fields.CELLS):
        builder.add_bytes_field(name, stored=True)
    builder.add_integer_field(PROFILE_HASH, fast=True)
    options = dict.fromkeys(schema.plain, "basic")
    options |= dict.fromkeys(schema.scored, "freq") | dict.fromkeys(schema.with_positions, "position")
    for name, option in options.items():
        builder.add_text_field(name, tokenizer_name="whitespace", index_option=option)
    for name in schema.labels:
        builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
    for name in schema.numbers:
        builder.add_float_field(name, fast=True)
    return builder.build()


class TantivyIndex:
    """The `Index` in a local folder. Its file CURRENT names the generation in use, and its schema."""

    kind = "tantivy"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pointer = folder / "CURRENT"
        self._opening = threading.Lock()
        self._opened: tuple[tuple[bytes, bytes], TantivySnapshot] | None = None

    def snapshot(self) -> TantivySnapshot | None:
        with self._opening:
            for _ in range(2):  # a rebuild may replace the generation between one read and the next
                try:
                    pointer = read_file(self._pointer)
                    generation, schema = self._parse(pointer)
                    commit = pointer, read_file(generation / "meta.json")
                    if self._opened is None or self._opened[0] != commit:
                        self._opened = commit, self._read(generation, schema)
                except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, DamagedIndexError):
                    continue
                return self._opened[1]
        return None

    def _read(self, generation: Path, schema: IndexSchema) -> TantivySnapshot:
        is_quick = (
            not self._opened and sum(path.stat().st_size for path in generation.iterdir()) < CHECKED_BYTES
        )
        if is_damaged(generation, thorough=is_quick):
            raise DamagedIndexError
        guard = partial(detecting_damage, partial(self._discard_if_damaged, generation))
        with guard():
            return TantivySnapshot(patiently(partial(_open, generation), ValueError), schema, guard)

    def discard_if_damaged(self) -> bool:
        try:
            return self._discard_if_damaged(self._parse(read_file(self._pointer))[0])
        except (FileNotFoundError, ValueError, TypeError):
            return False  # there is no index to discard

    def _discard_if_damaged(self, generation: Path) -> bool:
        if is_bad := is_damaged(generation, thorough=True):
            delete_file(generation / "meta.json")
        return is_bad

    def update(self, changed: Collection[int], entries: Iterable[Entry]) -> None:
        generation, schema = self._parse(read_file(self._pointer))
        outdated = tantivy.Query.term_set_query(_tantivy_schema(schema), fields.ID, list(changed))
        self._write(generation, None, outdated, entries)

    def rebuild(self, schema: IndexSchema, entries: Iterable[Entry]) -> None:
        generation = self._folder / f"generation-{uuid4().hex[:12]}"
        generation.mkdir(parents=True)
        try:
            self._write(generation, _tantivy_schema(schema), None, entries)
        except BaseException:
            discard(generation)  # or a full disk would stay full
            raise
        draft = self._pointer.with_suffix(".new")
        draft.write_text(json.dumps([FORMAT, generation.name, asdict(schema)]), encoding="ascii")
        replace_file(draft, self._pointer)
        self._close()
        discard_contents(self._folder, self._pointer, generation)

    def erase(self) -> None:
        delete_file(self._pointer)
        self._close()
        discard_contents(self._folder)

    def _close(self) -> None:
        """Let go of the open generation, since Windows would not delete its files."""
        with self._opening:
            self._opened = None

    def health(self) -> Message:
        return Message("index-embedded", "embedded")

    def _parse(self, pointer: bytes) -> tuple[Path, IndexSchema]:
        version, name, schema = json.loads(pointer)
        if version != FORMAT:
            raise ValueError(f"format {version}")
        return self._folder / name, IndexSchema(**schema)

    def _write(
        self,
        generation: Path,
        layout: tantivy.Schema | None,
        outdated: tantivy.Query | None,
        entries: Iterable[Entry],
    ) -> None:
        """Replace the `outdated` entries in one commit. With a `layout`, the index is created first.

        On Windows a commit fails if a search reads the index's list of files just then. Tantivy may have lost
        entries by that, and does not always say why, so the whole write is done again.
        """
        delete_discarded(self._folder.parent)
        try:
            with (
                detecting_damage(lambda: layout is None and self._discard_if_damaged(generation)),
                SpooledTemporaryFile(SPOOLED_BYTES, dir=str(self._folder)) as spool,
            ):
                entries = Repeatable(entries, spool) if OPEN_FILES_ARE_BUSY else entries
                patiently(lambda: _commit(_open(generation, layout), outdated, entries), ValueError)
        except ValueError as error:  # how Tantivy reports everything, a full disk included
            # A failed thread of Tantivy's may not say why.
            is_full = generation.is_dir() and shutil.disk_usage(generation).free < FULL_DISK_BYTES
            raise StoreError(
                Message(
                    "index-unwritable",
                    "the index in {folder} cannot be written: {cause}",
                    folder=self._folder,
                    cause=os.strerror(errno.ENOSPC) if is_full else error,
                )
            ) from error


def _open(generation: Path, layout: tantivy.Schema | None = None) -> tantivy.Index:
    index = tantivy.Index(layout, str(generation)) if layout else tantivy.Index.open(str(generation))
    index.config_reader("manual")
    return index


def _commit(index: tantivy.Index, outdated: tantivy.Query | None, entries: Iterable[Entry]) -> None:
    first = list(islice(entries := iter(entries), MANY_ENTRIES))
    threads = min(WRITER_THREADS, os.cpu_count() or 1) if len(first) == MANY_ENTRIES else 1
    writer = index.writer(threads * WRITER_HEAP, threads)
    try:
        # A killed commit leaves files of deletions under the very names that this one will use.
        writer.garbage_collect_files()
        if outdated is not None:
            writer.delete_documents_by_query(outdated)
        _add(writer, chain(first, entries))
        writer.commit()
    finally:
        writer.wait_merging_threads()  # this also frees Tantivy's own lock


def _add(writer: tantivy.IndexWriter, entries: Iterable[Entry | bytes]) -> None:
    for entry in entries:
        if isinstance(entry, bytes):  # many, from `as_json_lines`
            for line in entry.decode().split("\n"):
                writer.add_json(line)
            continue
        document = tantivy.Document()
        document.add_integer(fields.ID, entry.id)
        document.add_integer(fields.GROUP, entry.group)
        document.add_bytes(fields.PROFILE, profile := entry.profile.encode())
        document.add_integer(PROFILE_HASH, hash63(profile))
        if entry.cells:
            document.add_bytes(fields.CELLS, entry.cells.encode())
        for name, text in entry.texts.items():
            document.add_text(name, text)
        for name, labels in entry.labels.items():
            for label in labels:
                document.add_text(name, label)
        for name, number in entry.numbers.items():
            document.add_float(name, number)
        writer.add_document(document)

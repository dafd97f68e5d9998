"""The `add` command's work: it lists files and folders, and ingests them."""

import asyncio
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.utils import formatdate
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from longline.errors import SourceError
from longline.extract.names import suffix_of
from longline.ingest.archives import Unpacker, archive_kind, is_junk, too_large
from longline.ingest.ingester import AddSummary, Ingester
from longline.ingest.row_batches import SourceStream
from longline.ingest.row_files import JSON_SUFFIXES, TABLE_SUFFIXES, rows_of
from longline.ingest.run import ITEMS_PER_WORKER, run_ingest
from longline.ingest.source_listing import SourceListing
from longline.messages import Message, about
from longline.pipeline.items import SourceItem
from longline.presence.listings import DropCounts, drop_from_folder
from longline.runner.control import Control, Progress
from longline.runtime import Topic
from longline.settings.home import Home
from longline.urls import file_url, fingerprint, path_in

RowKeys = dict[str, str | None]  # the files that are taken as rows, each with its key column if one was named
_ROW_KEYS = "row-keys"
_EMPTY_FOLDER = Message("add-folder-empty", "the folder has no files")
_NOT_A_FILE = Message("add-not-regular-file", "it is not a regular file")
_NOT_FOUND = Message("add-path-missing", "no such file or folder")


@dataclass(frozen=True, slots=True)
class AddOptions:
    """How `add` treats the files. With `classify`, each goes only to the topics that it fits."""

    classify: bool = False
    rows: bool = False  # a CSV file is one document a row, as JSON Lines always is
    key: str | None = None  # the column that names a row


@dataclass(slots=True)
class Listing:
    """The files under the paths that the owner named, and the paths that could not be read."""

    files: dict[str, Path] = field(default_factory=dict)  # by URL
    folders: list[str] = field(default_factory=list)  # whose missing files are to be dropped
    failures: list[tuple[str, Message]] = field(default_factory=list)


async def add(topics: Sequence[Topic], listing: Listing, options: AddOptions, control: Control) -> AddSummary:
    """Ingest the listed files, and drop the documents whose files have left the listed folders."""
    row_keys, done, started_at = _row_keys(topics[0], listing, options), 0, time.time()

    async def feed(ingester: Ingester) -> None:
        ingester.summary.failures += listing.failures
        pending = iter(listing.files.items())

        async def add_pending(scratch: Path) -> None:
            nonlocal done
            for url, path in pending:
                await _add_file(ingester, topics[0], SourceItem(url, path), row_keys, scratch)
                done += 1

        with _scratch_folder(Home(topics[0].home).make_data_folder()) as scratch:
            async with asyncio.TaskGroup() as group:
                for _ in range(ITEMS_PER_WORKER * topics[0].processes):
                    group.create_task(add_pending(Path(scratch)))
        if not options.classify:
            await ingester.commit()  # first, so that a renamed file is not taken for a lost one
            for drop in await asyncio.to_thread(_drop_missing, topics[0], listing, started_at):
                ingester.summary.note_drop(drop)

    return await run_ingest(
        topics, feed, lambda _: Progress("adding", done, len(listing.files)), control, options.classify
    )


def _scratch_folder(data: Path) -> TemporaryDirectory[str]:
    """Make a folder to unpack into, and delete those that killed processes left."""
    for folder in data.glob("unpacking-*-*"):
        if not psutil.pid_exists(int(folder.name.split("-")[1])):
            shutil.rmtree(folder, ignore_errors=True)
    return TemporaryDirectory(prefix=f"unpacking-{os.getpid()}-", dir=data, ignore_cleanup_errors=True)


def _row_keys(topic: Topic, listing: Listing, options: AddOptions) -> RowKeys:
    """Note and return the files to ingest as rows. Such a file stays so when its folder is added again."""
    suffixes = (JSON_SUFFIXES if options.key else ()) + (TABLE_SUFFIXES if options.rows else ())
    asked = {url: options.key for url in listing.files if suffix_of(url) in suffixes}
    with topic.store.write() as tx:
        keys: RowKeys = (tx.notes.get(_ROW_KEYS) or {}) | asked
        if asked:
            tx.notes.set(_ROW_KEYS, keys)
    return keys


async def _add_file(
    ingester: Ingester, topic: Topic, file: SourceItem, row_keys: RowKeys, scratch: Path
) -> None:
    assert isinstance(file.body, Path)
    limits, suffix = topic.settings.files, suffix_of(file.url)
    try:
        status, kind = file.body.stat(), archive_kind(file)
    except OSError as error:
        ingester.summary.failures.append((file.url, Message.of(error.strerror)))
        return
    is_archive, has_rows = kind is not None, suffix in JSON_SUFFIXES or file.url in row_keys
    key, rows = row_keys.get(file.url), SourceListing(topic, file.url)

    def items(_: object) -> SourceStream:
        if is_archive:
            for item in Unpacker(file, limits, scratch).items():
                if isinstance(item, SourceItem) and suffix_of(item.url) in JSON_SUFFIXES:
                    yield from rows_of(item, True, None, rows)
                    item.discard()
                else:
                    yield item
        elif status.st_size > limits.max_bytes:
            yield too_large(file.url, limits)
        else:
            dated = replace(
                file, headers=(("Last-Modified", formatdate(max(0, status.st_mtime), usegmt=True)),)
            )
            yield from rows_of(file, suffix in JSON_SUFFIXES, key, rows) if has_rows else [dated]

    stamp = fingerprint(status.st_size, status.st_mtime_ns, status.st_ctime_ns, has_rows and [key])
    if kind == "mbox":  # an earlier release stored it as one text
        stamp = fingerprint(stamp, kind)
    await ingester.take(
        file.url, items, stamp, is_archive or has_rows, rows, is_table=has_rows and not is_archive
    )


def list_files(paths: Sequence[str], data: Path) -> Listing:
    """List the files under `paths`, but for the home's `data` folder. Raise SourceError if there are none."""
    listing = Listing()
    for path in (Path(path).expanduser().resolve() for path in paths):
        if path.is_dir():
            found = {file_url(file): file for file in _walk(path, data.resolve(), listing)}
            # An empty folder is more likely an unmounted disk than an order to delete.
            listing.folders += [f"{file_url(path).rstrip('/')}/"] if found else []
            listing.failures += [] if found else [(file_url(path), _EMPTY_FOLDER)]
            listing.files |= found
        elif path.is_file():
            listing.files[file_url(path)] = path
        else:
            listing.failures.append((file_url(path), _NOT_A_FILE if path.exists() else _NOT_FOUND))
    if not listing.files and listing.failures:
        url, cause = listing.failures[0]
        raise SourceError(about(path_in(url), cause))
    return listing


def _walk(folder: Path, data: Path, listing: Listing) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        listing.failures.append((file_url(Path(error.filename)), Message.of(error.strerror)))

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(
            name
            for name in folders
            if not is_junk(f"{name}/") and Path(parent, name) != data and not _is_junction(Path(parent, name))
        )
        files = (Path(parent, name) for name in sorted(names) if not is_junk(name))
        # A link may lead out of the folder that the owner meant to publish.
        yield from (
            file
            for file in files
            if file.is_file() and (not file.is_symlink() or file.resolve().is_relative_to(folder))
        )


def _is_junction(folder: Path) -> bool:
    """Tell whether a folder is Windows' other kind of link, which `os.walk` would follow."""
    if sys.platform == "win32":
        with suppress(OSError):  # the walk names an unreadable folder
            return folder.lstat().st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


def _drop_missing(topic: Topic, listing: Listing, started_at: float) -> list[DropCounts]:
    """Drop the stored files that the listed folders no longer have, unless their folder was unreadable."""
    unreadable = tuple(f"{url}/" for url, _ in listing.failures)
    drops = []
    for folder in listing.folders:
        with topic.store.read() as tx:
            known = tx.pages.containers_under(folder)
        unlisted = (url for url in known if url not in listing.files and not url.startswith(unreadable))
        # A hidden file is not listed, but may have been added by name.
        paths = {url: Path(path_in(url)) for url in unlisted}
        if missing := {url for url, path in paths.items() if not path.is_file()}:
            drops.append(drop_from_folder(topic, folder, missing, started_at))
    return drops

"""Backs up a whole home into one ZIP file, whatever its backends, and restores it.

The indexes are left out, since they can be rebuilt. Of the embedding model only the description goes in, from which
a restored home tells how to get it again.
"""

import os
import shutil
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import tomlkit

from longline.embedding.installed import CURRENT
from longline.errors import DamagedOriginalError, SettingsError, SourceError, StoreError
from longline.maintenance.compaction import name_first_url, purge_under_lock
from longline.messages import Message, about
from longline.runner.control import Control, Progress
from longline.runtime import Runtime, Topic
from longline.settings.files import read_text
from longline.settings.home import Home
from longline.settings.section import plain_key
from longline.settings.topic import TopicSettings
from longline.store.moving import holds_data
from longline.store.originals import missing_segment, read_pieces, unpacked
from longline.store.sqlite import SqliteDatabase
from longline.store.topic import TopicStore, renew_keys, stored_names
from longline.system.busy_files import delete_file, replace_file
from longline.system.file_names import is_reserved
from longline.system.privacy import make_private, make_private_folder

ZIP_COMMENT = b"Longline backup 1"
CLUSTER_SETTINGS = "longline.cluster.toml"

_DRAFT_NOTE = "backup-draft"
_DRAFT_PREFIX = ".longline-backup-"
_DATABASE = "data/longline.db"
_FILES_OF_EMPTY_HOME = ("locks", "longline.db", "longline.db-shm", "longline.db-wal")
_SETTINGS = ("longline.toml", "secrets.toml")


@dataclass(frozen=True, slots=True)
class BackupSummary:
    """What a backup holds. Its size is in bytes."""

    documents: dict[str, int]  # that each topic keeps
    size: int
    warnings: list[Message]


def back_up(runtime: Runtime, path: Path, control: Control) -> BackupSummary:
    """Write the home's settings, database and originals to `path`, which appears whole or not at all."""
    home = runtime.home
    # A topic's data is saved even if its file is broken or gone.
    topics = [runtime.topic(name, TopicSettings()) for name in (*home.topic_names(), *runtime.orphans())]
    if not topics:
        raise SourceError(Message("backup-no-topics", "{home} has no topics to back up", home=home.path))
    if path.is_dir():
        raise SourceError(
            Message(
                "backup-path-is-folder",
                "{path} is a folder; name a file, such as {example}",
                path=path,
                example=path / "longline.zip",
            )
        )
    names, documents, warnings = [topic.name for topic in topics], {}, []
    with ExitStack() as stack:
        stack.enter_context(runtime.database().lock("uploads", wait=True))
        for topic in topics:  # only compaction deletes a segment
            stack.enter_context(topic.store.lock("compaction"))
            purge_under_lock(topic)  # a `remove` may have been cut short
        target = path.resolve()
        draft = stack.enter_context(_draft_folder(runtime, target))
        copy, packed = draft / "longline.db", draft / "backup.zip"
        is_file = target.is_file() or not target.exists()  # a pipe or a device cannot be swapped
        file = stack.enter_context((packed if is_file else target).open("wb"))
        archive = stack.enter_context(ZipFile(file, "w", ZIP_STORED, strict_timestamps=False))
        archive.comment = ZIP_COMMENT
        control.report(Progress("copying the database"))
        runtime.database().copy_to(copy)
        with closing(SqliteDatabase(copy)) as snapshot:
            for newer in set(stored_names(snapshot)) - set(names):
                TopicStore(snapshot, newer).erase()
            for topic in topics:
                (copied := TopicStore(snapshot, topic.name)).settle()
                with copied.write() as tx:
                    tx.leases.forget_holders()
                    documents[topic.name], live = tx.documents.count_kept(), tx.locations.live_bytes()
                warnings += _write_originals(archive, topic, list(live), draft, control)
        archive.write(copy, _DATABASE, ZIP_DEFLATED, compresslevel=1)
        named, unknown = _named_files(home)
        for each in _own_files(home, named):
            archive.write(each, each.relative_to(home.path))
        archive.close()
        if is_file:
            file.flush()
            os.fsync(file.fileno())
            file.close()
            make_private(packed)
            replace_file(packed, target)
    return BackupSummary(documents, path.stat().st_size, warnings + unknown)


@contextmanager
def _draft_folder(runtime: Runtime, target: Path) -> Iterator[Path]:
    """Make a private folder for the backup. Its path is noted, so that the next clears it after a kill."""
    _clear_draft(runtime.home)
    target.parent.mkdir(parents=True, exist_ok=True)
    place = target.parent if target.is_file() or not target.exists() else runtime.home.data
    folder = place / f"{_DRAFT_PREFIX}{uuid4().hex[:12]}"
    (runtime.home.make_data_folder() / _DRAFT_NOTE).write_bytes(os.fsencode(folder))
    try:
        make_private_folder(folder)
        yield folder
    finally:
        _clear_draft(runtime.home)


def _clear_draft(home: Home) -> None:
    """Delete the draft of the home's last backup, wherever that was written. Only one runs at a time."""
    with suppress(FileNotFoundError):
        if (folder := Path(os.fsdecode((home.data / _DRAFT_NOTE).read_bytes()))).name.startswith(
            _DRAFT_PREFIX
        ):
            shutil.rmtree(folder, ignore_errors=True)
        delete_file(home.data / _DRAFT_NOTE)


def _named_files(home: Home) -> tuple[list[Path], list[Message]]:
    """Return the logo and the topics' cookie and certificate files, and a warning for each unreadable topic."""
    logo = home.last_valid_settings().site.logo
    named, warnings = [home.path / logo] if logo else [], []
    for name in home.topic_names():
        try:
            named += [home.path / each for each in home.topic(name).named_files]
        except SettingsError as error:
            warnings.append(
                Message(
                    "backup-files-left-out",
                    "any cookie or certificate files of {topic} are left out: {cause}",
                    topic=name,
                    cause=error,
                )
            )
    return named, warnings


def _own_files(home: Home, named: list[Path]) -> Iterator[Path]:
    """Yield the settings files, those of the `named` files that are in the home, and the waiting uploads."""
    settings = [*(home.path / name for name in _SETTINGS), *home.path.glob("topics/*"), home.models / CURRENT]
    for path in dict.fromkeys([*settings, *named, *home.data.glob("uploads/*/*")]):
        if path.is_relative_to(home.path) and ".." not in path.parts and path.is_file():
            yield path


def _write_originals(
    archive: ZipFile, topic: Topic, segments: list[str], draft: Path, control: Control
) -> list[Message]:
    """Copy a topic's segments into the backup, and return a warning for each that is missing or damaged.

    Such a segment does not stop the backup, since the rest must be saved all the more.
    """
    sizes, warnings = topic.originals.sizes(), []
    for done, segment in enumerate(segments):
        control.report(Progress(f"copying the originals of {topic.name}", done, len(segments)))
        if (size := sizes.get(segment)) is None:
            if (Home(topic.home).data / "originals" / topic.store.key / segment).exists():
                raise StoreError(about(topic.name, missing_segment(segment)))  # not lost: it needs `move`
            warnings.append(
                Message(
                    "backup-segment-missing",
                    "{pages}: {cause}; else the next crawl, add or sync stores its pages anew",
                    pages=_name_lost_pages(topic, segment),
                    cause=missing_segment(segment),
                )
            )
            continue
        with TemporaryFile(dir=draft) as copy:
            copy.writelines(read_pieces(topic.originals, segment, size))
            copy.seek(0)
            try:
                deque(unpacked(copy, segment), maxlen=0)
            except DamagedOriginalError as error:
                warnings.append(
                    Message(
                        "backup-segment-damaged",
                        "{pages}: {cause}; the next crawl, add or sync stores its pages anew",
                        pages=_name_lost_pages(topic, segment),
                        cause=error,
                    )
                )
            copy.seek(0)
            with archive.open(f"data/originals/{topic.store.key}/{segment}", "w", force_zip64=True) as member:
                shutil.copyfileobj(copy, member)
    return warnings


def _name_lost_pages(topic: Topic, segment: str) -> Message:
    """Name the topic and the pages whose originals a segment has lost, which also has them stored anew."""
    with topic.store.read() as tx:
        locations = tx.locations.in_segments([segment])
        pages = tx.pages.get(locations)
    lost = []
    for page in pages.values():
        try:
            topic.read_original(page.id, locations[page.id])
        except (DamagedOriginalError, FileNotFoundError):
            lost.append(page.url)
    return about(topic.name, name_first_url(lost)) if lost else Message.of(topic.name)


def unpack_backup(home: Home, path: Path, control: Control) -> None:
    """Restore a backup into a new home with embedded backends. Nothing is put in place until all is read."""
    in_use = StoreError(
        Message(
            "restore-home-in-use", "{home} is in use; restore into a new folder, with --home", home=home.path
        )
    )
    if _holds_anything(home):
        raise in_use
    draft = Home(home.path / ".restoring")
    shutil.rmtree(draft.path, ignore_errors=True)
    home.make_folder()
    make_private_folder(draft.path)
    try:
        _extract(path, draft, control)
        _renew_keys(draft)
        _set_backends_aside(draft)
        if any(
            (home.path / part.name).exists()
            for part in draft.path.iterdir()
            if part.name not in ("data", "topics")
        ):
            raise in_use
        for empty in (home.data, home.path / "topics"):  # Windows replaces no folder
            shutil.rmtree(empty, ignore_errors=True)
        # The topics go last: without them, a restore that was cut short is not taken for a whole one.
        for part in sorted(draft.path.iterdir(), key=lambda part: part.name == "topics"):
            replace_file(part, home.path / part.name)
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)


def _holds_anything(home: Home) -> bool:
    """Tell whether a home has settings or data. The empty database that any command leaves does not count."""
    if any((home.path / name).exists() for name in _SETTINGS) or any(home.path.glob("topics/*")):
        return True
    if any(part.name not in _FILES_OF_EMPTY_HOME for part in home.data.glob("*")):
        return True
    if not (home.path / _DATABASE).exists():
        return False
    with closing(SqliteDatabase(home.path / _DATABASE)) as database, database.read() as connection:
        return holds_data(connection)


def _extract(path: Path, draft: Home, control: Control) -> None:
    draft.make_data_folder()
    try:
        with ZipFile(path) as archive:
            if archive.comment != ZIP_COMMENT:
                raise BadZipFile
            for done, member in enumerate(members := archive.infolist()):
                control.report(Progress("unpacking", done, len(members)))
                _check_name(member.filename, draft)
                make_private(Path(archive.extract(member, draft.path)))
    except (BadZipFile, zlib.error, EOFError):
        raise SourceError(
            Message(
                "restore-file-damaged",
                "{path} is damaged, or is not a file that `longline backup` wrote",
                path=path,
            )
        ) from None


def _check_name(name: str, draft: Home) -> None:
    """Refuse a file from another system that would go to a device here, or over one in another letter case."""
    if any(map(is_reserved, name.split("/"))) or (draft.path / name).is_file():
        raise SourceError(
            Message(
                "restore-name-unfit",
                "this system cannot hold the backup's {name}, since its name is reserved, or differs from "
                "another only in case; restore it on Linux, or back up a home without that name",
                name=name,
            )
        )


def _renew_keys(draft: Home) -> None:
    """Give the restored topics new storage keys.

    Otherwise, if the home were moved onto the cluster that the backup came from, both homes would use one
    folder and one collection.
    """
    # Opening it also refuses a later release's format.
    with closing(SqliteDatabase(draft.path / _DATABASE)) as database:
        for old, new in renew_keys(database).items():
            if (folder := draft.data / "originals" / old).is_dir():
                replace_file(folder, folder.with_name(new))


def _set_backends_aside(draft: Home) -> None:
    """Move [backends] out of longline.toml, so that the restored home does not write to the old cluster."""
    if (path := draft.path / "longline.toml").exists():
        settings = tomlkit.parse(read_text(path))
        if key := next((key for key in settings if plain_key(key) == "backends"), None):
            make_private(Path(shutil.copy(path, path.with_name(CLUSTER_SETTINGS))))
            del settings[key]
            path.write_bytes(settings.as_string().encode())

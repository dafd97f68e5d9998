"""Putting a model into a home's model folder. The old one stays on until the new one is whole and has been tried."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from longline.embedding.calibration import calibrated
from longline.embedding.encoder import Encoder
from longline.embedding.installed import (
    CURRENT,
    DESCRIPTION,
    FILES,
    EmbeddingModel,
    check_files,
    checksum,
    installed_model,
    needs_extra,
)
from longline.embedding.source import Source
from longline.errors import ModelError
from longline.messages import Message
from longline.settings.files import atomic_write
from longline.system.busy_files import delete_file

DOWNLOADS = "downloads"  # in the home's model folder, until the model is converted

_OUR_PARTS = re.compile(rf"[0-9a-f]{{16}}-[0-9a-f]{{6}}|{DOWNLOADS}")


def install(source: Source, models: Path) -> EmbeddingModel:
    """Convert a published model, try it, and turn it on."""
    try:
        from longline.embedding.conversion import convert
    except ImportError as error:
        raise needs_extra(error.name) from None
    with _draft(models, source.basis) as folder:
        with refusing_odd_files(source.files.name):
            model = convert(source, folder)
            model = calibrated(Encoder(replace(model, files=_listing(folder))))
        return _turn_on(model)


def install_copy(converted: EmbeddingModel, models: Path) -> EmbeddingModel:
    """Copy another home's model, try it, and turn it on."""
    try:
        check_files(converted, thoroughly=True)
    except ModelError:
        raise ModelError(
            Message(
                "model-copy-unusable",
                "the converted model in {folder} is incomplete, damaged or from another release; copy it again",
                folder=converted.folder,
            )
        ) from None
    with _draft(models, converted.basis) as folder:
        for name, _, _ in converted.files:
            shutil.copyfile(converted.folder / name, folder / name)
        with refusing_odd_files(converted.name):
            calibrated(Encoder(model := replace(converted, folder=folder)))
        return _turn_on(model)


def is_on(basis: int, models: Path) -> bool:
    """Return whether the model with this basis is on already, with its files whole."""
    with suppress(ModelError):
        if (model := installed_model(models)) and model.basis == basis:
            check_files(model, thoroughly=True)
            return True
    return False


def turn_off(models: Path) -> None:
    """Turn the home's model off, and delete its files and any unfinished download."""
    delete_file(models / CURRENT)
    sweep(models)


def sweep(models: Path, *spared: str) -> None:
    """Delete the downloads and all models but the one that is on, unless they are named."""
    try:
        model = installed_model(models)
    except ModelError:  # any of them may be the one that was on
        return
    for part in list(models.glob("*")):
        if (
            _OUR_PARTS.fullmatch(part.name)
            and part.name not in spared
            and not (model and part == model.folder)
        ):
            # Windows keeps what a process has open; the next sweep takes it.
            shutil.rmtree(part, ignore_errors=True)


@contextmanager
def refusing_odd_files(name: str) -> Iterator[None]:
    """Turn what goes wrong when a model's files lack a key, or do not fit each other, into a ModelError."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise ModelError(
            Message(
                "model-files-odd",
                "the files of {model} do not fit together ({cause}); get them all again, or choose another model",
                model=name,
                cause=repr(error)[:200],
            )
        ) from None


@contextmanager
def _draft(models: Path, basis: int) -> Iterator[Path]:
    """Make a folder for a model. Afterwards only the model that is on is left, whether it is the new or the old."""
    sweep(models, DOWNLOADS)
    (folder := models / f"{basis:016x}-{uuid4().hex[:6]}").mkdir(parents=True)
    try:
        yield folder
    finally:
        sweep(models, DOWNLOADS)


def _listing(folder: Path) -> tuple[tuple[str, int, int], ...]:
    paths = [folder / name for name in FILES]
    return tuple((path.name, path.stat().st_size, checksum(path)) for path in paths if path.exists())


def _turn_on(model: EmbeddingModel) -> EmbeddingModel:
    for name, _, _ in model.files:
        with (model.folder / name).open("r+b") as written:
            os.fsync(written.fileno())
    for path in (model.folder / DESCRIPTION, model.folder.with_name(CURRENT)):
        with atomic_write(path) as file:
            file.write(model.describe())
    return model

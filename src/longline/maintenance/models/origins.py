"""Working out what the owner means by a model's name or folder."""

import os
import re
from dataclasses import replace
from pathlib import Path

from longline.embedding.installed import CURRENT, DEFAULT_MODEL, DESCRIPTION, EmbeddingModel, installed_model
from longline.embedding.source import FolderFiles
from longline.errors import ModelError
from longline.messages import Message
from longline.settings.home import Home

_HUB_NAME = re.compile(r"(?:https://huggingface\.co/)?(\w[\w.-]{0,95}/\w[\w.-]{0,95})/?", re.ASCII)
_CACHED = re.compile(r"models--(.+?)--(.+)")  # a model's folder in the hub's cache


def origin_of(typed: str | None) -> str | FolderFiles | EmbeddingModel:
    """Return a model's name on the hub, a published model's files, or another home's converted model."""
    if not (typed := (typed or "").strip()):
        return DEFAULT_MODEL
    folder = os.path.expanduser(typed)  # noqa: PTH111 (pathlib's raises for an unknown user)
    if os.path.isdir(folder):  # noqa: PTH112 (and for a name that is too long)
        return _converted_in(Path(folder).resolve()) or _published_in(Path(folder).resolve())
    if name := _HUB_NAME.fullmatch(typed):
        return name[1]
    raise ModelError(
        Message(
            "model-no-such-folder",
            "{typed} is neither a folder nor a name on Hugging Face, such as {example}",
            typed=typed[:300],
            example=DEFAULT_MODEL,
        )
    )


def _converted_in(folder: Path) -> EmbeddingModel | None:
    """Return the converted model of a home, of its model folder, or in a copy of the folder inside that."""
    if (folder / DESCRIPTION).is_file() and (model := installed_model(folder, DESCRIPTION)):
        return replace(model, folder=folder)
    places = (each for each in (folder, Home(folder).models) if (each / CURRENT).is_file())
    return next(map(installed_model, places), None)


def _published_in(folder: Path) -> FolderFiles:
    if (main := folder / "refs" / "main").is_file():
        folder = folder / "snapshots" / Path(main.read_text("ascii", "replace").strip()).name
    cached = _CACHED.fullmatch(folder.parent.parent.name)
    return FolderFiles(folder, f"{cached[1]}/{cached[2]}" if cached else str(folder))

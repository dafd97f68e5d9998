"""Copying an installed model to a machine that cannot see the home."""

import threading
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from longline.embedding.installed import DESCRIPTION, EmbeddingModel

_writing = threading.Lock()


class ModelFiles(NamedTuple):
    contents: dict[str, bytes]


def read(model: EmbeddingModel) -> ModelFiles:
    names = [*(name for name, _, _ in model.files), DESCRIPTION]
    return ModelFiles({name: (model.folder / name).read_bytes() for name in names})


def write(model: EmbeddingModel, files: ModelFiles) -> None:
    """Make the model's folder, whole or not at all, unless it is there."""
    with _writing:
        if not model.folder.is_dir():
            model.folder.parent.mkdir(parents=True, exist_ok=True)
            draft = Path(mkdtemp(dir=model.folder.parent))
            for name, content in files.contents.items():
                (draft / name).write_bytes(content)
            draft.rename(model.folder)

"""The default embedding model for tests. It is fetched and converted once, and then shared by all homes."""

from functools import cache
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock
from huggingface_hub import snapshot_download

from longline.embedding.installation import install
from longline.embedding.installed import CURRENT, DEFAULT_MODEL, FORMAT, usable_model
from longline.embedding.source import FolderFiles, read_source


@cache
def shared_model():
    models = Path(gettempdir(), f"longline-test-model-{FORMAT}")
    with FileLock(models.with_suffix(".lock")):
        if model := usable_model(models):
            return model
        published = Path(snapshot_download(DEFAULT_MODEL, allow_patterns=["*.json", "model.safetensors"]))
        return install(read_source(FolderFiles(published, DEFAULT_MODEL)), models)


def turn_model_on(engine):
    """Give an engine's home the model, without making any vectors."""
    model = shared_model()
    engine.home.make_data_folder()
    engine.home.models.mkdir()
    (engine.home.models / model.folder.name).symlink_to(model.folder, target_is_directory=True)
    (engine.home.models / CURRENT).write_bytes(model.describe())

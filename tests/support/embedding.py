"""The default embedding model for tests. It is fetched and converted once, and then shared by all homes."""

from functools import cache
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock
from huggingface_hub import snapshot_download

from longline.embedding.conversion import install
from longline.embedding.installed import installed_model

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@cache
def shared_model():
    models = Path(gettempdir(), "longline-test-model")
    with FileLock(models.with_suffix(".lock")):
        return installed_model(models) or install(Path(snapshot_download(NAME)), NAME, models)


def turn_model_on(engine):
    """Give an engine's home the model, without making any vectors."""
    engine.home.make_data_folder()
    engine.home.models.symlink_to(shared_model().folder.parent, target_is_directory=True)

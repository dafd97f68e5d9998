"""The embedding model of a home, as the Python API offers it."""

import errno
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from longline.embedding import installation
from longline.embedding.encoder import encoder_of
from longline.embedding.installed import (
    EmbeddingModel,
    Language,
    check_libraries,
    installed_model,
    words_alone,
    working_model,
)
from longline.embedding.source import FolderFiles, read_source, required
from longline.errors import ModelDownloadError, ModelError, SettingsError
from longline.maintenance.models.hub import HubFiles, StoppedError, endpoint_of
from longline.maintenance.models.origins import origin_of
from longline.maintenance.models.vector_state import VectorState, vector_state
from longline.messages import Message
from longline.runner.control import Control, Progress
from longline.runtime import Runtime, Topic

_LIMITS: dict[tuple[Language, ...], Message] = {
    ("en",): Message(
        "model-knows-no-chinese",
        "this model knows no Chinese, or cannot match it with English; for Chinese pages, use the default model",
    ),
    ("zh",): Message(
        "model-knows-no-english",
        "this model knows no English, or cannot match it with Chinese; for English pages, use the default model",
    ),
}


@dataclass(frozen=True, slots=True)
class ModelState:
    """The home's embedding model, and how far each topic's vectors are."""

    name: str | None = None  # None: the home has no model
    size: int = 0  # of its files, in bytes
    dimensions: int = 0
    device: str | None = None  # "cpu" or "cuda"; None while the model cannot be used
    languages: tuple[Language, ...] = ()
    problem: Message | None = None  # why it cannot be used
    warning: Message | None = None
    topics: dict[str, VectorState] = field(default_factory=dict)
    stopped: bool = False  # `get` was stopped, and the same call resumes


class HomeModel:
    """The embedding model that all of a home's topics use to search and crawl by meaning."""

    def __init__(self, runtime: Runtime, open_topics: Callable[[Sequence[str]], list[Topic]]) -> None:
        self._runtime = runtime
        self._models = runtime.home.models
        self._open_topics = open_topics

    def get(
        self,
        source: str | os.PathLike[str] | None = None,
        *,
        mirror: str | None = None,
        progress: Callable[[Progress], None] | None = None,
        stop: threading.Event | None = None,
    ) -> ModelState:
        """Turn on a model from Hugging Face or a folder, else the default, and make every topic's vectors.

        `mirror` stands in for Hugging Face. Setting `stop` ends the work cleanly, and the same call resumes it.
        It raises ModelError if the model cannot be had or run, and then the old one stays on.
        """
        control = Control(progress or (lambda _: None), stop or threading.Event())
        check_libraries()
        origin = origin_of(None if source is None else os.fspath(source))
        with self._changing(), suppress(StoppedError):
            if isinstance(origin, str):
                downloads = self._models / installation.DOWNLOADS
                self._install(HubFiles(origin, endpoint_of(mirror), downloads, control), control)
            else:
                self._install(origin, control)
        self.catch_up(control)
        return replace(self.show(), stopped=control.stop.is_set())

    def catch_up(self, control: Control) -> None:
        """Make the vectors that the topics lack. It is for internal use."""
        from longline.learning.meaning import catch_up

        for name in self._runtime.home.topic_names():
            for topic in () if control.stop.is_set() else self._open_topics([name]):
                catch_up(topic, control)

    def load(self) -> None:
        """Load the model, if one is on and works, so that the first search need not wait for that."""
        with suppress(ModelError):
            if model := working_model(self._models):
                encoder_of(model)

    def off(self) -> None:
        """Turn the model off and delete its files. The vectors stay, and serve if the same model comes back."""
        with self._changing():
            installation.turn_off(self._models)

    def show(self) -> ModelState:
        """Return the model's state. The model is loaded, to see whether it runs and where."""
        state = ModelState()
        try:
            if model := installed_model(self._models):
                warning = _LIMITS.get(model.languages)
                state = ModelState(
                    model.name, model.size, model.dimensions, None, model.languages, None, warning
                )
            if model := working_model(self._models):
                state = replace(state, device=encoder_of(model).device)
        except ModelError as error:
            return replace(state, problem=words_alone(error))
        for name in self._runtime.home.topic_names() if model else ():
            with suppress(SettingsError):  # `status` names the mistake in its file
                state.topics[name] = vector_state(self._runtime.topic(name))
        return state

    def _install(self, origin: HubFiles | FolderFiles | EmbeddingModel, control: Control) -> None:
        control.report(Progress("preparing"))
        try:
            if isinstance(origin, EmbeddingModel):
                if not installation.is_on(origin.basis, self._models):
                    installation.install_copy(origin, self._models)
            else:
                self._convert(origin, control)
        except ModelError as error:
            if isinstance(origin, HubFiles) and not isinstance(error, ModelDownloadError):
                installation.sweep(self._models)  # there is nothing to resume
            raise
        installation.sweep(self._models)

    def _convert(self, files: HubFiles | FolderFiles, control: Control) -> None:
        with installation.refusing_odd_files(files.name):
            source = read_source(files)
        if not installation.is_on(source.basis, self._models):
            for weights in filter(None, [source.weights, source.dense_weights]):
                required(files, weights)
            if control.stop.is_set():
                raise StoppedError
            control.report(Progress("converting"))
            installation.install(source, self._models)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Keep other processes from changing the model, and explain a full disk."""
        self._runtime.home.make_data_folder()
        with self._runtime.database().lock("model", wait=False) as is_ours:
            if not is_ours:
                raise ModelError(
                    Message("model-busy", "a model is being fetched for this home; wait for that, or stop it")
                )
            try:
                yield
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                    raise
                raise ModelError(
                    Message(
                        "model-disk-full",
                        "the disk of {folder} is too full for the model (the default one needs 620 MB at first); "
                        "make room, and try again",
                        folder=self._models,
                    )
                ) from None
